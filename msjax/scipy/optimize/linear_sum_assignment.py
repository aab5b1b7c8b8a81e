"""Matching rows to columns."""

import sys

import numpy as np

from msjax._core.arguments import check_bool, check_int
from msjax._core.tensor import Tensor
from msjax.ops._reducing import Pair, check_rank
from msjax.scipy.optimize._objective import on_host


def linear_sum_assignment(cost_matrix: Tensor, maximize: bool, dimension_limit: Tensor | int = sys.maxsize) -> Pair:
    """The rows and columns of the cheapest or dearest matching.

    Only the first `dimension_limit` columns take part, and the Int64 results are padded with -1.
    """
    import scipy.optimize

    owner = "linear_sum_assignment"
    costs = on_host(check_rank(owner, "cost_matrix", cost_matrix, 2))
    allowed = costs[:, : check_int(owner, "dimension_limit", dimension_limit, 1)]
    matching = np.array(
        scipy.optimize.linear_sum_assignment(allowed, check_bool(owner, "maximize", maximize)), np.int64
    )
    rows, columns = np.pad(matching, ((0, 0), (0, min(costs.shape) - min(allowed.shape))), constant_values=-1)
    return Tensor(rows), Tensor(columns)
