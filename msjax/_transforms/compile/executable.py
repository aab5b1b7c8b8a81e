"""From a program's jaxpr to what runs it."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax

from msjax._backend import compiler, disk_cache, extend, gathering, lowering, ordering
from msjax._backend.eager import ways
from msjax._backend.eager.held import exported
from msjax._distributed import exchange


class StaleProgram(Exception):
    """Some state no longer has the shape or dtype that the program was traced for."""


class Condition:
    """What an `if` on a Tensor asked, as a jaxpr of the inputs at `places`, and the answer that a program assumes."""

    def __init__(self, jaxpr: extend.Jaxpr) -> None:
        self.jaxpr, self.answer = jaxpr, False
        self.places: list[int] = []

    @property
    def is_repeatable(self) -> bool:
        """Whether computing it once more, ahead of the program, goes unnoticed."""
        return not (reaches_outside(self.jaxpr) or holds_tracers(self.jaxpr))

    @functools.cached_property
    def _executable(self) -> Callable[..., list[jax.Array]]:
        return compiled_piece(self.jaxpr)

    def holds_for(self, inputs: Sequence[Any]) -> bool:
        """The answer for these arrays."""
        with extend.in_trace(extend.EAGER_TRACE), jax.enable_x64(True):
            return bool(self._executable(*[exported(extend.concrete_value(each)) for each in inputs])[0].item())


def holds_tracers(jaxpr: extend.Jaxpr) -> bool:
    """Whether it has closed over a value of some JAX transform."""
    return any(isinstance(constant, jax.core.Tracer) for constant in jaxpr.consts)


def reaches_outside(jaxpr: extend.Jaxpr) -> bool:
    """Whether it prints, calls Python or communicates."""
    names = extend.primitive_names(jaxpr)
    return bool(jaxpr.effects) or any("callback" in name or name == exchange.primitive.name for name in names)


def compiled(
    jaxpr: extend.Jaxpr,
    order: Sequence[int],
    donated: int = 0,
    weights: Mapping[int, Any] | None = None,
    **options: Any,
) -> Callable[..., list[jax.Array]]:
    """With outputs in that `order`, of which the first take the buffers of as many `donated` inputs.

    On a mesh, `weights` has the shardings of the state by its places among the inputs.
    """
    jaxpr = lowering.rewritten(gathering.late(jaxpr, weights) if weights else jaxpr)
    jaxpr = ordering.overwriting_last(jaxpr, enumerate(order[:donated]))
    is_split = not all(sharding.is_fully_replicated for sharding in (weights or {}).values())
    options["donate_argnums"] = (0,) if donated else ()
    disk_cache.prepare(on_accelerator=ways.is_accelerated())
    lowering.keep_scratch_memory()

    def program(updated: list[jax.Array], others: list[jax.Array]) -> list[jax.Array]:
        # JAX retraces when a type changes, so checking here costs a cached call nothing.
        outputs = extend.evaluate(jaxpr, checked(jaxpr, [*updated, *others]))
        return [outputs[index] for index in order]

    return jax.jit(program, compiler_options=compiler.options(jaxpr, splits_weights=is_split), **options)


def compiled_piece(jaxpr: extend.Jaxpr) -> Callable[..., list[jax.Array]]:
    """One that takes its inputs as they come, and donates none."""
    program = compiled(jaxpr, range(len(jaxpr.out_avals)))
    return lambda *inputs: program([], list(inputs))


def checked(jaxpr: extend.Jaxpr, inputs: Sequence[jax.Array]) -> Sequence[jax.Array]:
    """`inputs`, if they have the types that `jaxpr` was traced for."""
    if any((a.shape, a.dtype) != (b.shape, b.dtype) for a, b in zip(inputs, jaxpr.in_avals, strict=True)):
        raise StaleProgram
    return inputs
