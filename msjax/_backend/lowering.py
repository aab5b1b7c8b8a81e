"""The last step before XLA: replacing the primitives that it runs slowly, differently or not at all on some device."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax import lax

from msjax._backend import callbacks, compiler, extend, gpu, rewriting, tpu
from msjax._backend.precision import switches
from msjax._kernels.cpu import batches, pooling, products, reductions
from msjax._kernels.cpu.convolution.choice import convolve


def _keeps_all_bits(x: Any, *, exponent_bits: int, mantissa_bits: int) -> bool:
    """`jax.checkpoint` rounds what it saves to its own type, which for Float32 is nothing but a copy."""
    return x.dtype == np.float32 and exponent_bits >= 8 and mantissa_bits >= 23


_for_cpu = rewriting.rewriter(
    "cpu",
    {
        lax.conv_general_dilated_p: (convolve, lambda *_, **__: True),
        lax.dot_general_p: (products.product, products.is_slow),
        lax.reduce_window_max_p: (pooling.max_pool, pooling.is_small_pool),
        lax.select_and_scatter_add_p: (pooling.max_pool_gradient, pooling.is_small_pool),
        lax.reduce_precision_p: (lambda x, **_: x, _keeps_all_bits),
        **{
            each: (functools.partial(reductions.reduce, each), functools.partial(reductions.needs_care, each))
            for each in reductions.PRIMITIVES
        },
        **{each: (functools.partial(batches.one_by_one, each), batches.is_shared_out) for each in batches.ROUTINES},
    },
)


def rewritten(jaxpr: extend.Jaxpr) -> extend.Jaxpr:
    """What XLA is given. It can no longer be differentiated or batched."""
    rewrite = {"gpu": gpu.rewritten, "tpu": tpu.rewritten}.get(compiler.platform(), _for_cpu)
    return callbacks.for_any_devices(rewrite(jaxpr))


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

    return jax.jit(final, compiler_options=compiler.options(), **options)


def for_concrete_arrays(jitted: Callable[..., Any]) -> Callable[..., Any]:
    """The `final_jit` of a jitted function, which is kept with it."""
    finals, key = vars(jitted).setdefault("_finals", {}), (jax.default_device.value, switches.value)
    return finals.get(key) or finals.setdefault(key, final_jit(jitted))
