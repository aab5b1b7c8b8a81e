"""Unconstrained minimisation."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from msjax._core.arguments import check_choice, check_type, refuse_unless
from msjax._core.tensor import Tensor
from msjax.ops._reducing import check_rank
from msjax.scipy.optimize._objective import Objective, on_host

_CONVERGED, _OUT_OF_ITERATIONS, _LINE_SEARCH_FAILED, _UNDEFINED = 0, 1, 3, -1


class OptimizeResults(NamedTuple):
    """What `minimize` found. `status` is 0 on success, 1 at `maxiter`, 3 if a line search failed and -1 for NaN."""

    x: Tensor
    success: bool
    status: int
    fun: float
    jac: Tensor
    hess_inv: Tensor | None
    nfev: int
    njev: int
    nit: int


def minimize(
    func: Callable[..., Any],
    x0: Tensor,
    args: tuple[Any, ...] = (),
    method: str | None = None,
    jac: Callable[..., Any] | None = None,
    hess: None = None,
    hessp: None = None,
    bounds: None = None,
    constraints: tuple[()] = (),
    tol: None = None,
    callback: None = None,
    options: Mapping[str, Any] | None = None,
) -> OptimizeResults:
    """A local minimum of `func(x, *args)` near the vector `x0`, by the method "BFGS" or "LBFGS".

    The gradient is `jac(x, *args)`, or else automatic. `options` may hold `maxiter`, and `gtol`, which bounds the
    gradient at the end; also, for BFGS, the `norm` in which it does, and for LBFGS, `history_size` and
    `line_search_maxiter`.
    """
    import scipy.optimize

    unsupported = {"hess": hess, "hessp": hessp, "bounds": bounds, "tol": tol, "callback": callback}
    for name, value in unsupported.items():
        refuse_unless("minimize", name, value, None)
    refuse_unless("minimize", "constraints", constraints, ())
    x0 = check_rank("minimize", "x0", x0, 1)
    objective = Objective(func, jac, check_type("minimize", "args", args, tuple), x0)
    limited = check_choice("minimize", "method", str(method).upper(), ("BFGS", "LBFGS")) == "LBFGS"
    settings = _solver_options(dict(options or {}), limited, x0.size)
    found = scipy.optimize.minimize(
        objective.value,
        on_host(x0),
        method="L-BFGS-B" if limited else "BFGS",
        jac=objective.gradient,
        options=settings,
    )
    failure = _UNDEFINED if math.isnan(found.fun) else _OUT_OF_ITERATIONS if found.status == 1 else _LINE_SEARCH_FAILED
    return OptimizeResults(
        x=Tensor(found.x, objective.dtype),
        success=bool(found.success),
        status=_CONVERGED if found.success else failure,
        fun=float(found.fun),
        jac=Tensor(found.jac, objective.dtype),
        hess_inv=None if limited else Tensor(found.hess_inv, objective.dtype),
        nfev=objective.values,
        njev=objective.gradients,
        nit=found.nit,
    )


def _solver_options(options: dict[str, Any], limited: bool, size: int) -> dict[str, Any]:
    """MindSpore's options and defaults under SciPy's names."""
    for name in options:
        check_choice(
            "minimize", "options", name, ["maxiter", "gtol", "norm", "line_search_maxiter"] + ["history_size"] * limited
        )
    maxiter, norm, tries = options.get("maxiter"), options.get("norm", math.inf), options.get("line_search_maxiter", 10)
    common = {"maxiter": 200 * size if maxiter is None else maxiter, "gtol": options.get("gtol", 1e-5)}
    if limited:
        refuse_unless("minimize", "norm", norm, math.inf)
        return common | {"maxcor": options.get("history_size", 20), "maxls": tries, "ftol": 0}
    refuse_unless("minimize", "line_search_maxiter", tries, 10)
    return common | {"norm": norm}
