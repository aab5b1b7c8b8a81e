"""What update rules are built from, and how one is run on arrays that are kept outside it.

A rule is an `optax.GradientTransformation`. The leaves of its state are an optimizer's checkpointed Parameters, in the
order that the rule's docstring gives. Optax is imported on first use, since it is slow to import.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import jax
import jax.numpy as jnp

from msjax._kernels.spec import accumulator_dtype, precise, require_integers, require_rank

if TYPE_CHECKING:
    from optax import GradientTransformation

    Rule: TypeAlias = GradientTransformation
else:
    Rule = Any

Scalar = jax.Array | float
Step = tuple[jax.Array, ...]
Start = float | Callable[[jax.Array], jax.Array]


def per_weight(step: Callable[..., Sequence[jax.Array]], *starts: Start) -> Rule:
    """The rule that maps `step(weight, gradient, *slots) -> (update, *slots)` over the weights.

    Each of `starts` is the number that fills a slot at first, or a function from the weight to the slot.
    """
    import optax

    def init(params: Any) -> tuple[Any, ...]:
        def filled(start: Start) -> Any:
            return jax.tree.map(start if callable(start) else lambda w: jnp.full_like(w, start), params)

        return tuple(map(filled, starts))

    def update(grads: Any, state: tuple[Any, ...], params: Any) -> tuple[Any, tuple[Any, ...]]:
        rows = map(jax.jit(step, inline=True), *map(jax.tree.leaves, (params, grads, *state)))
        updates, *slots = (jax.tree.unflatten(jax.tree.structure(grads), column) for column in zip(*rows, strict=True))
        return updates, tuple(slots)

    return optax.GradientTransformation(init, update)


def timed(make: Callable[..., Rule], start: tuple[float, ...], tick: Callable[..., tuple[Any, ...]]) -> Rule:
    """The rule `make(*clock)`, for a clock that `tick` advances before each step. State: the clock, then the rule's."""
    import optax

    def init(params: Any) -> tuple[Any, Any]:
        clock = tuple(map(jnp.asarray, start))
        return clock, make(*tick(*clock)).init(params)

    def update(grads: Any, state: tuple[Any, Any], params: Any) -> tuple[Any, tuple[Any, Any]]:
        clock = tick(*state[0])
        updates, inner = make(*clock).update(grads, state[1], params)
        return updates, (clock, inner)

    return optax.GradientTransformation(init, update)


def counted(make: Callable[[jax.Array], Rule], start: int = 0) -> Rule:
    """The rule `make(t)` for t = 1, 2, ... State: a count of the steps from `start`, then the rule's."""
    return timed(lambda count: make((count - start).astype(jnp.float32)), (start,), lambda count: (count + 1,))


def run(rule: Rule, weights: Any, gradients: Any, slots: Sequence[jax.Array]) -> list[jax.Array]:
    """One step of `rule`, whose state has the leaves `slots`: the new weights and then the new slots."""
    before = [*jax.tree.leaves(weights), *slots]
    weights = jax.tree.map(precise, weights)  # an epsilon or a small step would vanish in half precision
    gradients = jax.tree.map(lambda g, w: g.astype(w.dtype), gradients, weights)
    expected, structure = jax.tree.flatten(jax.eval_shape(rule.init, weights))
    slots = [precise(slot) if jnp.issubdtype(slot.dtype, jnp.floating) else slot for slot in slots]
    leaves = [slot.reshape(leaf.shape) for slot, leaf in zip(slots, expected, strict=True)]
    updates, state = rule.update(gradients, jax.tree.unflatten(structure, leaves), weights)
    after = jax.tree.leaves((jax.tree.map(jnp.add, weights, updates), state))
    return [new.astype(old.dtype).reshape(old.shape) for new, old in zip(after, before, strict=True)]


def _made(rule: Callable[..., Rule], numbers: Sequence[jax.Array], flags: tuple[Any, ...], like: jax.Array) -> Rule:
    return rule(*(number.reshape(()).astype(accumulator_dtype(like)) for number in numbers), *flags)


def update(
    variables: Sequence[jax.Array],
    gradient: jax.Array,
    numbers: Sequence[jax.Array],
    *,
    rule: Callable[..., Rule],
    flags: tuple[Any, ...],
) -> list[jax.Array]:
    """One step of `rule(*numbers, *flags)` on a weight and its slots."""
    weight, *slots = variables
    return run(_made(rule, numbers, flags, weight), weight, gradient, slots)


def update_rows(
    variables: Sequence[jax.Array],
    gradient: jax.Array,
    indices: jax.Array,
    numbers: Sequence[jax.Array],
    *,
    rule: Callable[..., Rule],
    flags: tuple[Any, ...],
    lazy: bool,
) -> list[jax.Array]:
    """`update` with a gradient for the rows `indices`, where repeats add up. If `lazy`, only those rows change."""
    require_integers(indices, "indices")
    require_rank(indices, 1, "indices")
    size = variables[0].shape[0]
    indices = jnp.where(indices < 0, size, indices)
    if not lazy:
        return update(variables, jax.ops.segment_sum(gradient, indices, size), numbers, rule=rule, flags=flags)
    rows, owners = jnp.unique(indices, return_inverse=True, size=indices.shape[0], fill_value=size)
    summed = jax.ops.segment_sum(gradient, owners, indices.shape[0])
    stepped = update([x.at[rows].get(mode="fill") for x in variables], summed, numbers, rule=rule, flags=flags)
    return [x.at[rows].set(new, mode="drop") for x, new in zip(variables, stepped, strict=True)]
