"""Unconstrained minimisation."""

import collections
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from msjax._core.arguments import check_choice, check_int, check_type, refuse_unless
from msjax._core.tensor import Tensor
from msjax.ops._reducing import check_rank
from msjax.scipy.optimize._objective import Objective
from msjax.scipy.optimize._wolfe import FOUND, Search

_CONVERGED, _OUT_OF_ITERATIONS, _LINE_SEARCH_FAILED, _UNDEFINED = 0, 1, 2, -1
_LEAST_CURVATURE = 1e-10


class OptimizeResults(NamedTuple):
    """What `minimize` found. `status` is 0 on success, 1 at `maxiter`, 3 or 5 if a search failed and -1 for NaN."""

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

    The gradient is `jac(x, *args)`, or else automatic. `options` may hold `maxiter`, `line_search_maxiter`, and `gtol`,
    which bounds the `norm` of the gradient at the end; also, for LBFGS, `history_size`.
    """
    unsupported = {"hess": hess, "hessp": hessp, "bounds": bounds, "tol": tol, "callback": callback}
    for name, value in unsupported.items():
        refuse_unless("minimize", name, value, None)
    refuse_unless("minimize", "constraints", constraints, ())
    x0 = check_rank("minimize", "x0", x0, 1)
    objective = Objective(func, jac, check_type("minimize", "args", args, tuple), x0)
    limited = check_choice("minimize", "method", str(method).upper(), ("BFGS", "LBFGS")) == "LBFGS"
    settings = dict(options or {})
    guide = _History(settings.pop("history_size", 20)) if limited else _InverseHessian(objective.array(x0))
    for name in settings:
        check_choice("minimize", "options", name, ("maxiter", "gtol", "norm", "line_search_maxiter"))
    return _descend(objective, objective.array(x0), guide, **settings)


class _InverseHessian:
    """BFGS's estimate."""

    def __init__(self, x: np.ndarray) -> None:
        self.matrix = np.eye(x.size, dtype=x.dtype)

    def learn(self, step: np.ndarray, change: np.ndarray) -> None:
        scaled = step / (change @ step)
        half = self.matrix - np.outer(scaled, change @ self.matrix)
        self.matrix = half - np.outer(half @ change, scaled) + np.outer(scaled, step)

    def __matmul__(self, gradient: np.ndarray) -> np.ndarray:
        return self.matrix @ gradient


class _History:
    """LBFGS's estimate: the last steps, each with the change of the gradient."""

    def __init__(self, size: int) -> None:
        self._pairs = collections.deque[tuple[np.ndarray, np.ndarray]](
            maxlen=check_int("minimize", "history_size", size, 1)
        )

    def learn(self, step: np.ndarray, change: np.ndarray) -> None:
        if change @ step > _LEAST_CURVATURE:
            self._pairs.append((step, change))

    def __matmul__(self, vector: np.ndarray) -> np.ndarray:
        shares = []
        for step, change in reversed(self._pairs):
            shares.append(step @ vector / (change @ step))
            vector = vector - shares[-1] * change
        if self._pairs:
            step, change = self._pairs[-1]
            vector = vector * (change @ step / (change @ change))
        for step, change in self._pairs:
            vector = vector + (shares.pop() - change @ vector / (change @ step)) * step
        return vector


def _descend(
    objective: Objective,
    x: np.ndarray,
    guide: _InverseHessian | _History,
    maxiter: int | None = None,
    gtol: float = 1e-5,
    norm: float = math.inf,
    line_search_maxiter: int = 10,
) -> OptimizeResults:
    value, gradient = objective(x)
    earlier, count, most = value + np.linalg.norm(gradient) / 2, 0, 200 * x.size if maxiter is None else maxiter
    status = _CONVERGED if np.linalg.norm(gradient, norm) < gtol else _OUT_OF_ITERATIONS
    while status == _OUT_OF_ITERATIONS and count < most:
        direction = -(guide @ gradient)
        trial, outcome = Search(objective, x, direction).run(value, gradient, earlier, line_search_maxiter)
        if outcome != FOUND:
            status = _UNDEFINED if np.isnan(value) else _LINE_SEARCH_FAILED + outcome
            break
        step, change = trial.step * direction, trial.gradient - gradient
        x, earlier, value, gradient = x + step, value, trial.value, trial.gradient
        if np.linalg.norm(gradient, norm) < gtol:
            status = _CONVERGED
        else:
            guide.learn(step, change)
            count += 1
    return OptimizeResults(
        x=Tensor(x, objective.dtype),
        success=status == _CONVERGED,
        status=status,
        fun=float(value),
        jac=Tensor(gradient, objective.dtype),
        hess_inv=Tensor(guide.matrix, objective.dtype) if isinstance(guide, _InverseHessian) else None,
        nfev=objective.calls,
        njev=objective.calls,
        nit=count,
    )
