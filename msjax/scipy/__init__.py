"""The SciPy-like spellings of linear algebra, optimisation and cosine transforms."""

from typing import TYPE_CHECKING

from msjax._support.modules import submodule_getter
from msjax.scipy import fft as fft, linalg as linalg, optimize as optimize

if not TYPE_CHECKING:
    __getattr__ = submodule_getter(__name__)
