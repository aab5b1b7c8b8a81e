"""MindSpore 1's transforms of any column."""

from msjax.dataset.transforms import (
    Compose as Compose,
    Concatenate as Concatenate,
    Duplicate as Duplicate,
    Fill as Fill,
    Mask as Mask,
    OneHot as OneHot,
    PadEnd as PadEnd,
    RandomApply as RandomApply,
    RandomChoice as RandomChoice,
    Relational as Relational,
    Slice as Slice,
    TensorOperation as TensorOperation,
    TypeCast as TypeCast,
    Unique as Unique,
)
