"""Conversions to sparse formats."""

from msjax.ops import _api as ops


class SparseMethods:
    """They keep the nonzero elements, and run eagerly."""

    to_coo = ops.dense_to_sparse_coo
    to_csr = ops.dense_to_sparse_csr
