"""The search for a step length."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from msjax._core.tensor import Tensor
from msjax.ops._reducing import check_rank
from msjax.scipy.optimize._objective import Objective, on_host

Count = int


class LineSearchResults(NamedTuple):
    """What `line_search` found."""

    failed: bool  # no step meets the conditions
    nit: Count  # iterations
    nfev: Count  # evaluations of the function
    ngev: Count  # evaluations of its gradient
    k: Count  # the number of the next iteration
    a_k: float  # the step length
    f_k: float  # the value after that step
    g_k: Tensor  # the gradient there
    status: int  # 0 for success


def line_search(
    f: Callable[..., Any],
    xk: Tensor,
    pk: Tensor,
    jac: Callable[..., Any] | None = None,
    gfk: Tensor | None = None,
    old_fval: float | None = None,
    old_old_fval: float | None = None,
    c1: float = 1e-4,
    c2: float = 0.9,
    maxiter: int = 20,
) -> LineSearchResults:
    """A step from `xk` along `pk` that meets the strong Wolfe conditions. If there is none, `a_k` is 0."""
    import scipy.optimize

    objective = Objective(f, jac, (), check_rank("line_search", "xk", xk, 1))
    start, direction = on_host(xk), on_host(pk)
    slope = objective.gradient(start) if gfk is None else on_host(gfk)
    value = objective.value(start) if old_fval is None else float(old_fval)
    before, calls = None if old_old_fval is None else float(old_old_fval), objective.values
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The line search|Rounding errors")  # `failed` says so
        step, _, _, new_value, _, new_slope = scipy.optimize.line_search(
            objective.value, objective.gradient, start, direction, slope, value, before, c1=c1, c2=c2, maxiter=maxiter
        )
    failed, trials = new_slope is None, objective.values - calls
    step, value, slope = (0.0, value, slope) if failed else (float(step), float(new_value), new_slope)
    gradient = Tensor(slope, objective.dtype)
    return LineSearchResults(
        failed, trials, objective.values, objective.gradients, trials + 1, step, value, gradient, int(failed)
    )
