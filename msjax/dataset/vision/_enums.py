"""The choices that image transforms take."""

import enum


class Inter(enum.IntEnum):
    """How to interpolate. `ANTIALIAS` (Lanczos) and `PILCUBIC` are Pillow's filters, and `AREA` is OpenCV's.

    Examples:
        >>> vision.Resize((1, 4), vision.Inter.NEAREST)(np.uint8([[0, 9]])).tolist()
        [[0, 0, 9, 9]]
    """

    NEAREST, ANTIALIAS, BILINEAR, BICUBIC, AREA, PILCUBIC = range(6)
    LINEAR, CUBIC = BILINEAR, BICUBIC


class Border(enum.StrEnum):
    """How to pad. The values are the modes of `numpy.pad`."""

    CONSTANT = "constant"
    EDGE = "edge"
    REFLECT = "reflect"
    SYMMETRIC = "symmetric"


class ConvertMode(enum.IntEnum):
    """The conversions of `ConvertColor`, numbered as in OpenCV."""

    COLOR_BGR2BGRA = COLOR_RGB2RGBA = 0
    COLOR_BGRA2BGR = COLOR_RGBA2RGB = 1
    COLOR_BGR2RGBA = COLOR_RGB2BGRA = 2
    COLOR_RGBA2BGR = COLOR_BGRA2RGB = 3
    COLOR_BGR2RGB = COLOR_RGB2BGR = 4
    COLOR_BGRA2RGBA = COLOR_RGBA2BGRA = 5
    COLOR_BGR2GRAY = 6
    COLOR_RGB2GRAY = 7
    COLOR_GRAY2BGR = COLOR_GRAY2RGB = 8
    COLOR_GRAY2BGRA = COLOR_GRAY2RGBA = 9
    COLOR_BGRA2GRAY = 10
    COLOR_RGBA2GRAY = 11


class ImageBatchFormat(enum.IntEnum):
    """The layout of a batch of images."""

    NHWC = 0
    NCHW = 1


class ImageReadMode(enum.IntEnum):
    """The channels that `read_image` gives."""

    UNCHANGED = 0
    GRAYSCALE = 1
    COLOR = 2


class SliceMode(enum.IntEnum):
    """What `SlicePatches` does with the pixels that are left over."""

    PAD = 0
    DROP = 1


class AutoAugmentPolicy(enum.StrEnum):
    """The data on which a policy of `AutoAugment` was learnt."""

    IMAGENET = "imagenet"
    CIFAR10 = "cifar10"
    SVHN = "svhn"
