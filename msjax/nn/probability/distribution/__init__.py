"""Distributions whose parameters are given once, or with each call."""

from msjax.nn.probability._bijector import TransformedDistribution as TransformedDistribution
from msjax.nn.probability._distribution import Distribution as Distribution
from msjax.nn.probability.distribution._continuous import Gumbel as Gumbel, Normal as Normal, Uniform as Uniform
from msjax.nn.probability.distribution._discrete import Bernoulli as Bernoulli, Categorical as Categorical
