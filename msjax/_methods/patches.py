"""Tensor's methods for sliding patches."""

from msjax.ops._functions import patches


class PatchMethods:
    """They take the same arguments as the functions of `ops`."""

    col2im = patches.col2im
    fold = patches.fold
    unfold = patches.unfold
