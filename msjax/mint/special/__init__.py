"""The PyTorch-like spellings of special functions."""

from msjax.mint._functions.activation import log_softmax as log_softmax
from msjax.mint._functions.special import round as round
from msjax.ops import erfc as erfc, exp2 as exp2, expm1 as expm1, log1p as log1p, sinc as sinc
