"""Probability distributions and bijectors as Cells."""

from msjax.nn.probability import bijector as bijector, distribution as distribution
