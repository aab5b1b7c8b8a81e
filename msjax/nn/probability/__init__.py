"""Probability distributions and bijectors as Cells."""

from typing import TYPE_CHECKING

from msjax._support.modules import submodule_getter
from msjax.nn.probability import bijector as bijector, distribution as distribution

if not TYPE_CHECKING:
    __getattr__ = submodule_getter(__name__)
