"""Initializers. The underscored helpers are MindSpore's too, and scripts import them."""

from msjax._core.initializers import (
    Constant as Constant,
    Dirac as Dirac,
    HeNormal as HeNormal,
    HeUniform as HeUniform,
    Identity as Identity,
    Initializer as Initializer,
    Normal as Normal,
    One as One,
    Orthogonal as Orthogonal,
    Sparse as Sparse,
    TruncatedNormal as TruncatedNormal,
    Uniform as Uniform,
    VarianceScaling as VarianceScaling,
    XavierNormal as XavierNormal,
    XavierUniform as XavierUniform,
    Zero as Zero,
    _calculate_correct_fan as _calculate_correct_fan,
    _calculate_fan_in_and_fan_out as _calculate_fan_in_and_fan_out,
    _calculate_gain as _calculate_gain,
    initializer as initializer,
)
