"""Operations on Tensors, as functions and as primitive classes."""

from msjax.ops._api import *  # noqa: F403
