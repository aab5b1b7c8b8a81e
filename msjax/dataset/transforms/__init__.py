"""Transforms of any column, and those that combine transforms."""

from msjax.dataset.transforms._arrays import (
    Concatenate as Concatenate,
    Duplicate as Duplicate,
    Fill as Fill,
    Mask as Mask,
    OneHot as OneHot,
    PadEnd as PadEnd,
    Relational as Relational,
    Slice as Slice,
    TypeCast as TypeCast,
    Unique as Unique,
)
from msjax.dataset.transforms._base import (
    Compose as Compose,
    Implementation as Implementation,
    PyTensorOperation as PyTensorOperation,
    RandomApply as RandomApply,
    RandomChoice as RandomChoice,
    RandomOrder as RandomOrder,
    TensorOperation as TensorOperation,
)
