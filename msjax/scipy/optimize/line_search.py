"""The search for a step length."""

from collections.abc import Callable
from typing import Any, NamedTuple

from msjax._core.tensor import Tensor
from msjax.ops._reducing import check_rank
from msjax.scipy.optimize._objective import Objective
from msjax.scipy.optimize._wolfe import FOUND, Search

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
    """A step from `xk` along `pk` that meets the strong Wolfe conditions. If it `failed`, `a_k` means nothing."""
    objective = Objective(f, jac, (), check_rank("line_search", "xk", xk, 1))
    start = objective.array(xk)
    is_known = old_fval is not None and gfk is not None
    value, gradient = (objective.number(old_fval), objective.array(gfk)) if is_known else objective(start)
    search = Search(objective, start, objective.array(pk), c1, c2)
    found, status = search.run(
        value, gradient, None if old_old_fval is None else objective.number(old_old_fval), maxiter
    )
    counts = search.rounds, objective.calls, objective.calls, search.rounds + 1
    return LineSearchResults(
        status != FOUND, *counts, float(found.step), float(found.value), Tensor(found.gradient, objective.dtype), status
    )
