"""Distributions whose parameters are given once, or with each call."""

from msjax.nn.probability._bijector import TransformedDistribution as TransformedDistribution
from msjax.nn.probability._distribution import Distribution as Distribution
from msjax.nn.probability.distribution._continuous import Gumbel as Gumbel, Normal as Normal, Uniform as Uniform
from msjax.nn.probability.distribution._discrete import (
    Bernoulli as Bernoulli,
    Categorical as Categorical,
    Geometric as Geometric,
    Poisson as Poisson,
)
from msjax.nn.probability.distribution._heavy import (
    Cauchy as Cauchy,
    Laplace as Laplace,
    Logistic as Logistic,
    StudentT as StudentT,
)
from msjax.nn.probability.distribution._positive import (
    Beta as Beta,
    Exponential as Exponential,
    Gamma as Gamma,
    HalfNormal as HalfNormal,
    LogNormal as LogNormal,
)
