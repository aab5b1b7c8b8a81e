"""Image transforms. Arrays go through OpenCV and Pillow images through Pillow, as in MindSpore."""

from typing import TYPE_CHECKING

from msjax._support.modules import submodule_getter
from msjax.dataset.vision._boxes import (
    BoundingBoxAugment as BoundingBoxAugment,
    RandomCropWithBBox as RandomCropWithBBox,
    RandomHorizontalFlipWithBBox as RandomHorizontalFlipWithBBox,
    RandomResizedCropWithBBox as RandomResizedCropWithBBox,
    RandomResizeWithBBox as RandomResizeWithBBox,
    RandomVerticalFlipWithBBox as RandomVerticalFlipWithBBox,
    ResizeWithBBox as ResizeWithBBox,
)
from msjax.dataset.vision._codecs import (
    Decode as Decode,
    encode_jpeg as encode_jpeg,
    encode_png as encode_png,
    get_image_num_channels as get_image_num_channels,
    get_image_size as get_image_size,
    read_file as read_file,
    read_image as read_image,
    write_file as write_file,
    write_jpeg as write_jpeg,
    write_png as write_png,
)
from msjax.dataset.vision._colors import (
    AdjustBrightness as AdjustBrightness,
    AdjustContrast as AdjustContrast,
    AdjustGamma as AdjustGamma,
    AdjustHue as AdjustHue,
    AdjustSaturation as AdjustSaturation,
    AdjustSharpness as AdjustSharpness,
    AutoContrast as AutoContrast,
    Equalize as Equalize,
    GaussianBlur as GaussianBlur,
    Grayscale as Grayscale,
    Invert as Invert,
    Posterize as Posterize,
    RandomAdjustSharpness as RandomAdjustSharpness,
    RandomAutoContrast as RandomAutoContrast,
    RandomColor as RandomColor,
    RandomColorAdjust as RandomColorAdjust,
    RandomEqualize as RandomEqualize,
    RandomGrayscale as RandomGrayscale,
    RandomInvert as RandomInvert,
    RandomLighting as RandomLighting,
    RandomPosterize as RandomPosterize,
    RandomSharpness as RandomSharpness,
    RandomSolarize as RandomSolarize,
    Solarize as Solarize,
)
from msjax.dataset.vision._cropping import (
    CenterCrop as CenterCrop,
    Crop as Crop,
    FiveCrop as FiveCrop,
    HorizontalFlip as HorizontalFlip,
    Pad as Pad,
    PadToSize as PadToSize,
    RandomCrop as RandomCrop,
    RandomCropDecodeResize as RandomCropDecodeResize,
    RandomHorizontalFlip as RandomHorizontalFlip,
    RandomResize as RandomResize,
    RandomResizedCrop as RandomResizedCrop,
    RandomVerticalFlip as RandomVerticalFlip,
    Resize as Resize,
    ResizedCrop as ResizedCrop,
    SlicePatches as SlicePatches,
    TenCrop as TenCrop,
    VerticalFlip as VerticalFlip,
)
from msjax.dataset.vision._enums import (
    AutoAugmentPolicy as AutoAugmentPolicy,
    Border as Border,
    ConvertMode as ConvertMode,
    ImageBatchFormat as ImageBatchFormat,
    ImageReadMode as ImageReadMode,
    Inter as Inter,
    SliceMode as SliceMode,
)
from msjax.dataset.vision._formats import (
    HWC2CHW as HWC2CHW,
    ConvertColor as ConvertColor,
    HsvToRgb as HsvToRgb,
    LinearTransformation as LinearTransformation,
    Normalize as Normalize,
    NormalizePad as NormalizePad,
    Rescale as Rescale,
    RgbToHsv as RgbToHsv,
    ToNumpy as ToNumpy,
    ToPIL as ToPIL,
    ToTensor as ToTensor,
    ToType as ToType,
)
from msjax.dataset.vision._mixing import (
    CutMixBatch as CutMixBatch,
    CutOut as CutOut,
    Erase as Erase,
    MixUp as MixUp,
    MixUpBatch as MixUpBatch,
    RandomErasing as RandomErasing,
)
from msjax.dataset.vision._policies import (
    AutoAugment as AutoAugment,
    RandAugment as RandAugment,
    RandomSelectSubpolicy as RandomSelectSubpolicy,
    TrivialAugmentWide as TrivialAugmentWide,
    UniformAugment as UniformAugment,
)
from msjax.dataset.vision._warping import (
    Affine as Affine,
    Perspective as Perspective,
    RandomAffine as RandomAffine,
    RandomPerspective as RandomPerspective,
    RandomRotation as RandomRotation,
    Rotate as Rotate,
)

if not TYPE_CHECKING:
    __getattr__ = submodule_getter(__name__)
