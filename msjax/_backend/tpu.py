"""What a TPU lacks: general eigenvalues, Complex128, and quick 64-bit integers."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._backend import extend, rewriting
from msjax._backend.eager import ways

_INDEXED = (lax.gather_p, lax.scatter_p, lax.scatter_add_p, lax.scatter_mul_p, lax.scatter_min_p, lax.scatter_max_p)
_FARTHEST = 2**30  # an index beyond this is out of range in either width, also with a window added


def is_in_use() -> bool:
    """Whether kernels run on a TPU."""
    return ways.default_device().platform == "tpu"


def cannot_run(closed: extend.Jaxpr) -> bool:
    """Whether an eager kernel has to run on the CPU. Every Fourier transform of Float64 involves Complex128."""
    eqns = list(extend.equations([closed.jaxpr]))
    types = {getattr(atom.aval, "dtype", None) for eqn in eqns for atom in (*eqn.invars, *eqn.outvars)}
    return np.dtype(np.complex128) in types or any(eqn.primitive is lax.linalg.eig_p for eqn in eqns)


def _eig_on_host(x: jax.Array, **params: Any) -> Any:
    eig = functools.partial(lax.linalg.eig_p.bind, **params)

    def on_cpu(values: Any) -> list[np.ndarray]:
        matrices = np.asarray(values)
        is_finite = np.isfinite(matrices).all((-2, -1))  # NumPy would raise for the others, where JAX gives NaN
        found = np.linalg.eig(np.where(is_finite[..., None, None], matrices, 0))
        parts = zip(found, types, strict=False)
        return [np.where(is_finite.T, part.T, np.nan).T.astype(kind.dtype) for part, kind in parts]

    types = jax.eval_shape(eig, x)
    return jax.pure_callback(on_cpu, types, x)


def _has_wide_indices(x: Any, indices: Any, *_: Any, **__: Any) -> bool:
    return indices.dtype == np.int64 and max(x.shape, default=0) < _FARTHEST


def _with_narrow_indices(primitive: Any, x: jax.Array, indices: jax.Array, *updates: Any, **params: Any) -> jax.Array:
    return primitive.bind(x, jnp.clip(indices, -_FARTHEST, _FARTHEST).astype(np.int32), *updates, **params)


RULES: rewriting.Rules = {
    lax.linalg.eig_p: (_eig_on_host, lambda _, *, compute_left_eigenvectors, **__: not compute_left_eigenvectors),
    **{each: (functools.partial(_with_narrow_indices, each), _has_wide_indices) for each in _INDEXED},
}
rewritten = rewriting.rewriter("tpu", RULES)
