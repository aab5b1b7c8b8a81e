"""Invertible elementwise maps, which turn one distribution into another."""

from msjax.nn.probability._bijector import Bijector as Bijector
from msjax.nn.probability.bijector._maps import (
    Exp as Exp,
    GumbelCDF as GumbelCDF,
    Invert as Invert,
    PowerTransform as PowerTransform,
    ScalarAffine as ScalarAffine,
    Softplus as Softplus,
)
