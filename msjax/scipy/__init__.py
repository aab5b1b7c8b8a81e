"""The SciPy-like spellings of linear algebra, optimisation and cosine transforms."""

from msjax.scipy import fft as fft, linalg as linalg, optimize as optimize
