"""The last step before XLA: replacing the primitives that it runs slowly, or not at all, on some device."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax import lax

from msjax._backend import callbacks, extend, rewriting, tpu
from msjax._kernels.cpu import batches, convolution, pooling, products

_WITH_BARRIERS = ("optimization_barrier", "checkpoint", "remat", "msjax_")  # how those primitives' names begin
_FOR_MEMORY = "CPU_SCHEDULER_TYPE_MEMORY_OPTIMIZED"  # each call gets its scratch memory anew, page by page


def _keeps_all_bits(x: Any, *, exponent_bits: int, mantissa_bits: int) -> bool:
    """`jax.checkpoint` rounds what it saves to its own type, which for Float32 is nothing but a copy."""
    return x.dtype == np.float32 and exponent_bits >= 8 and mantissa_bits >= 23


_for_cpu = rewriting.rewriter(
    "cpu",
    {
        lax.conv_general_dilated_p: (convolution.convolve, lambda *_, **__: True),
        lax.dot_general_p: (products.product, products.is_slow),
        lax.reduce_window_max_p: (pooling.max_pool, pooling.is_small_pool),
        lax.select_and_scatter_add_p: (pooling.max_pool_gradient, pooling.is_small_pool),
        lax.reduce_precision_p: (lambda x, **_: x, _keeps_all_bits),
        **{each: (functools.partial(batches.one_by_one, each), batches.is_shared_out) for each in batches.ROUTINES},
    },
)


def rewritten(jaxpr: extend.Jaxpr) -> extend.Jaxpr:
    """What XLA is given. It can no longer be differentiated or batched."""
    return callbacks.for_any_devices((tpu.rewritten if tpu.is_in_use() else _for_cpu)(jaxpr))


def compiler_options(jaxpr: extend.Jaxpr | None = None, *, splits_weights: bool = False) -> dict[str, str] | None:
    """On CPU, what keeps optimization barriers in force, for recomputation and the replacements, and saves memory.

    Before JAX 0.12, XLA on CPU drops them early. It then merges a recomputed value with the first, and fuses a
    replacement into each of its users. Its quick code for tiny loops aborts on a barrier that was kept, so only a
    `jaxpr` known to have none gets that code. A program that `splits_weights` reduces their gradients one by one, since
    each is whole until then.
    """
    device = jax.default_device.value or jax.default_backend()
    if getattr(device, "platform", device) != "cpu":
        return None
    names = () if jaxpr is None else extend.primitive_names(jaxpr)
    if jaxpr is not None and not (splits_weights or any(name.startswith(_WITH_BARRIERS) for name in names)):
        return None
    passes = ["cse_barrier_expander", *["small-while-loop-hoisting"] * (jax.__version_info__ < (0, 12))]
    passes += ["cpu-all-reduce-combiner"] * splits_weights
    return {"xla_disable_hlo_passes": ",".join(passes), "xla_cpu_scheduler_type": _FOR_MEMORY}


@functools.cache
def keep_scratch_memory() -> None:
    """Spare a step on CPU the page faults of getting its scratch memory from the system at every call.

    glibc gives back free memory beyond twice the largest block that was ever freed, if that had at most 32 MiB. So this
    frees one of that size, which it never touches.
    """
    np.empty(2**25 - 2**16, np.uint8)


def final_jit(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """`jax.jit` with the replacements, for a function that no other transform will see."""

    @functools.wraps(function, updated=())
    def final(*args: Any) -> Any:
        jaxpr, types = jax.make_jaxpr(function, return_shape=True)(*args)
        return jax.tree.unflatten(jax.tree.structure(types), extend.evaluate(rewritten(jaxpr), jax.tree.leaves(args)))

    return jax.jit(final, compiler_options=compiler_options(), **options)


def for_concrete_arrays(jitted: Callable[..., Any]) -> Callable[..., Any]:
    """The `final_jit` of a jitted function, which is kept with it."""
    fields = vars(jitted)
    return fields.get("_final") or fields.setdefault("_final", final_jit(jitted))
