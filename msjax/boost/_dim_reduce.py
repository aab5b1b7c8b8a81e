"""Quasi-Newton steps in the few directions along which earlier checkpoints vary."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from msjax import nn
from msjax._core import dtypes
from msjax._core.arguments import refuse_unless, reject
from msjax._core.parameter import Parameter, ParameterTuple
from msjax._core.tensor import Tensor
from msjax.checkpoint import load_checkpoint
from msjax.ops import _api as ops
from msjax.ops._functions.state import advance


def principal_directions(folder: str | None, count: int, weights: Sequence[Parameter]) -> np.ndarray:
    """The first `count` principal components of `weights` over the checkpoints in `folder`, as rows."""
    paths = sorted(Path(folder).glob("*.ckpt")) if folder else []
    if len(paths) < count:
        reject(ValueError, "AutoBoost", "weight_load_dir", f"a folder with at least {count} checkpoints", folder)
    saved = (load_checkpoint(str(path)) for path in paths)
    points = np.stack([np.concatenate([found[w.name].asnumpy().ravel() for w in weights]) for found in saved])
    return np.linalg.svd(points - points.mean(0), full_matrices=False).Vh[:count]


class DimReduce(nn.Cell):
    """Takes a BFGS step in a subspace of the weights, and a small momentum step outside it.

    Args:
        network: A Cell from a batch to the loss, for the line search.
        optimizer: Plain descent at the rate 1.
        weight: The Parameters.
        pca_mat_local: The subspace: a row for each direction, over all weights laid end to end.
        n_components: The number of rows.
        rho: The step length to try if 1 does not lower the loss enough.
        gamma: The momentum outside the subspace.
        alpha: The rate outside the subspace.
        sigma: The share of the predicted fall in loss that a step must reach.
        rank: Only 0 is supported.
        rank_size: Only 1 is supported.
    """

    def __init__(
        self,
        network: nn.Cell,
        optimizer: nn.Cell,
        weight: Sequence[Parameter],
        pca_mat_local: np.ndarray,
        n_components: int,
        rho: float,
        gamma: float,
        alpha: float,
        sigma: float,
        rank: int,
        rank_size: int,
    ) -> None:
        super().__init__(auto_prefix=False)
        refuse_unless(self.cls_name, "rank_size", rank_size, 1)
        refuse_unless(self.cls_name, "rank", rank, 0)
        self._ends = tuple(itertools.accumulate(each.size for each in weight))
        self.basis = Tensor(pca_mat_local, dtypes.float32)
        if self.basis.shape != (n_components, self._ends[-1]):
            reject(ValueError, self.cls_name, "pca_mat_local", f"of shape {(n_components, self._ends[-1])}", self.basis)
        self.network, self.optimizer = network, optimizer
        self.rho, self.gamma, self.alpha, self.sigma = rho, gamma, alpha, sigma
        self.gk_last, self.sk = (Parameter(ops.zeros((n_components, 1)), name) for name in ("gk_last", "sk"))
        self.bk = Parameter(ops.eye(n_components), "bk")
        self.grad_res_momentum = ParameterTuple(weight).clone("grad_res_momentum", "zeros")

    def _lifted(self, coordinates: Tensor, weights: Sequence[Tensor]) -> list[Tensor]:
        flat = (coordinates.T @ self.basis)[0]
        return [flat[end - w.size : end].reshape(w.shape) for w, end in zip(weights, self._ends, strict=True)]

    def _inverse_hessian(self, gk: Tensor) -> Tensor:
        """The BFGS update for the last step. Before the first, `sk` is zero and nothing changes."""
        change = gk - self.gk_last
        curvature = (change * self.sk).sum()
        projection = ops.eye(len(gk)) - change @ self.sk.T / curvature
        return ops.where(
            curvature > 1e-20, projection.T @ self.bk @ projection + self.sk @ self.sk.T / curvature, self.bk
        )

    def construct(
        self,
        loss: Tensor,
        old_grad: Sequence[Tensor],
        loss_scale: Tensor | float,
        weight: Sequence[Parameter],
        weight_clone: Sequence[Parameter],
        *inputs: Any,
    ) -> Tensor:
        gradients = [g.astype(dtypes.float32) / loss_scale for g in old_grad]
        gk = self.basis @ ops.cat([g.reshape(-1, 1) for g in gradients])
        bk = self._inverse_hessian(gk)
        dk = -bk @ gk
        direction, start, length = self._lifted(dk, weight), [w * 1 for w in weight], Tensor(0.0)
        for trial in (self.rho, 1.0):  # the longest step that lowers the loss enough wins
            for w, origin, d in zip(weight, start, direction, strict=True):
                advance(w, origin + trial * d)
            length = ops.where(self.network(*inputs) < loss + self.sigma * trial * (gk * dk).sum(), trial, length)
        for state, value in ((self.sk, length * dk), (self.gk_last, gk), (self.bk, bk)):
            advance(state, ops.where(length > 0, value, state))
        for momentum, g, inside in zip(self.grad_res_momentum, gradients, self._lifted(gk, weight), strict=True):
            advance(momentum, self.gamma * momentum + g - inside)
        for w, origin in zip(weight, start, strict=True):
            advance(w, origin)
        self.optimizer(
            tuple(self.alpha * m - length * d for m, d in zip(self.grad_res_momentum, direction, strict=True))
        )
        for clone, w in zip(weight_clone, weight, strict=False):
            advance(clone, w)
        return loss
