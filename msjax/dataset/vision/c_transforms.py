"""MindSpore 1's transforms of arrays. Two numbers of padding are (left and top, right and bottom) here."""

from msjax._core.arguments import refuse_unless
from msjax.dataset import vision
from msjax.dataset.vision import (
    HWC2CHW as HWC2CHW,
    AdjustGamma as AdjustGamma,
    AutoAugment as AutoAugment,
    AutoAugmentPolicy as AutoAugmentPolicy,
    AutoContrast as AutoContrast,
    Border as Border,
    BoundingBoxAugment as BoundingBoxAugment,
    CenterCrop as CenterCrop,
    ConvertColor as ConvertColor,
    ConvertMode as ConvertMode,
    Crop as Crop,
    CutMixBatch as CutMixBatch,
    CutOut as CutOut,
    Equalize as Equalize,
    GaussianBlur as GaussianBlur,
    HorizontalFlip as HorizontalFlip,
    ImageBatchFormat as ImageBatchFormat,
    Inter as Inter,
    Invert as Invert,
    MixUpBatch as MixUpBatch,
    Normalize as Normalize,
    NormalizePad as NormalizePad,
    RandomAdjustSharpness as RandomAdjustSharpness,
    RandomAffine as RandomAffine,
    RandomAutoContrast as RandomAutoContrast,
    RandomColor as RandomColor,
    RandomColorAdjust as RandomColorAdjust,
    RandomCropDecodeResize as RandomCropDecodeResize,
    RandomEqualize as RandomEqualize,
    RandomHorizontalFlip as RandomHorizontalFlip,
    RandomHorizontalFlipWithBBox as RandomHorizontalFlipWithBBox,
    RandomInvert as RandomInvert,
    RandomLighting as RandomLighting,
    RandomPosterize as RandomPosterize,
    RandomResize as RandomResize,
    RandomResizedCrop as RandomResizedCrop,
    RandomResizedCropWithBBox as RandomResizedCropWithBBox,
    RandomResizeWithBBox as RandomResizeWithBBox,
    RandomRotation as RandomRotation,
    RandomSelectSubpolicy as RandomSelectSubpolicy,
    RandomSharpness as RandomSharpness,
    RandomSolarize as RandomSolarize,
    RandomVerticalFlip as RandomVerticalFlip,
    RandomVerticalFlipWithBBox as RandomVerticalFlipWithBBox,
    Rescale as Rescale,
    Resize as Resize,
    ResizeWithBBox as ResizeWithBBox,
    Rotate as Rotate,
    SliceMode as SliceMode,
    SlicePatches as SlicePatches,
    UniformAugment as UniformAugment,
    VerticalFlip as VerticalFlip,
)


class Decode(vision.Decode):
    """Decodes to an RGB array."""

    def __init__(self, rgb: bool = True) -> None:
        refuse_unless("Decode", "rgb", rgb, True)
        super().__init__()


class RgbToBgr(vision.ConvertColor):
    """Reverses the channels."""

    def __init__(self) -> None:
        super().__init__(ConvertMode.COLOR_RGB2BGR)


class Pad(vision.Pad):
    """`vision.Pad`, with this module's reading of two numbers."""

    def _sides(self, widths: tuple[int, ...]) -> tuple[int, ...]:
        return (widths[0], widths[0], widths[1], widths[1]) if len(widths) == 2 else super()._sides(widths)


class RandomCrop(vision.RandomCrop, Pad):
    """`vision.RandomCrop`, with this module's reading of two numbers."""


class RandomCropWithBBox(vision.RandomCropWithBBox, Pad):
    """`vision.RandomCropWithBBox`, with this module's reading of two numbers."""
