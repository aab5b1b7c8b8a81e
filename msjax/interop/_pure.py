"""Any Cell as a pure function of plain dicts of arrays."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jax
import numpy as np

from msjax._core import arrays, random, writes
from msjax._core.arguments import check_type
from msjax._core.parameter import Parameter
from msjax._core.scope import Scope, current
from msjax._core.tensor import Tensor, as_tensor, wrap
from msjax._support import errors
from msjax._transforms.compile.guards import holds_tensors
from msjax._transforms.compile.statements.swapping import compiling_statements_of
from msjax._transforms.lift import boundary
from msjax._transforms.paths import explore
from msjax._transforms.tree import Skeleton, as_tensors, join, map_tensors, split
from msjax.nn._cell import Cell, join_path

_ARRAYS = jax.Array | np.ndarray

Arrays = dict[str, jax.Array]
Modes = dict[tuple[int, str], bool]


class _Attribute(NamedTuple):
    """An attribute that holds a plain Tensor or a tuple of them, and the keys that those have in the state."""

    owner: Cell
    name: str
    keys: list[str]
    skeleton: Skeleton


class Inventory:
    """All the arrays of a Cell, by key."""

    def __init__(self, net: Cell) -> None:
        net.check_names_and_refresh_name()
        self.net = net
        self.parameters: Mapping[str, Parameter] = net.parameters_dict()
        self.attributes: list[_Attribute] = []
        self.tensors: dict[str, Tensor] = dict(self.parameters)
        for path, cell in net.cells_and_names():
            for name in [name for name, value in vars(cell).items() if holds_tensors(value)]:
                value, key = getattr(cell, name), join_path(path, name)
                leaves, skeleton = split(value, keep_parameters=True)
                keys = [key] if isinstance(value, Tensor) else [f"{key}.{index}" for index in range(len(leaves))]
                self.attributes.append(_Attribute(cell, name, keys, skeleton))
                self.tensors.update(zip(keys, leaves, strict=True))

    def modes(self, training: bool | None = None) -> Modes:
        """The mode of each Cell: as it is now, or else `training`."""
        cells = [cell for _, cell in self.net.cells_and_names()]
        return {(id(cell), "training"): cell.training if training is None else training for cell in cells}

    def arrays(self) -> tuple[Arrays, Arrays]:
        """Copies of the trainable arrays, and of the others."""
        values = dict(zip(self.tensors, arrays.copies([_array(t) for t in self.tensors.values()]), strict=True))
        return {name: values.pop(name) for name, p in self.parameters.items() if p.requires_grad}, values

    def check(self, owner: str, values: Mapping[str, Any], complete: bool) -> None:
        """Raise one error that lists every unknown key and wrong shape, and if `complete` every missing key."""
        faults = [f"'{key}' is missing" for key in self.tensors if complete and key not in values]
        for key, value in values.items():
            if key not in self.tensors:
                faults.append(f"'{key}' is unknown")
            elif np.shape(value) != self.tensors[key].shape:
                faults.append(f"'{key}' has shape {np.shape(value)} instead of {self.tensors[key].shape}")
        if faults:
            raise ValueError(f"For '{owner}', params and state do not fit the Cell: {'; '.join(faults)}.")


class _Pure(Scope):
    """Holds one call's arrays. The caller's JAX settings rule, as they do under the caller's own transforms."""

    def __init__(self, parent: Scope, draw_key: Callable[[], jax.Array | None]) -> None:
        super().__init__(parent)
        self.narrow, self.abstract, self.carries_faults = True, True, False
        self._draw_key = draw_key
        self.consulted: set[tuple[int, str]] = set()

    def discover(self, tensor: Tensor) -> Any:
        if tensor is not random.generator():
            return super().discover(tensor)
        with self.resumed():
            key = self._draw_key()
            if key is not None:
                return self.values.setdefault(tensor, _key_data(key))
        message = "This Cell draws random numbers, so pass a key: apply(params, state, x, key=jax.random.key(0))."
        raise errors.explained(ValueError, message)

    def discover_attribute(self, owner: object, name: str) -> Any:
        self.consulted.add((id(owner), name))
        return super().discover_attribute(owner, name)


def _array(value: Any) -> jax.Array:
    return arrays.narrowed(as_tensor(value)._read())


def _key_data(key: jax.Array) -> jax.Array:
    data = jax.random.key_data(key)
    return data if data.shape == (2,) else jax.random.bits(key, (2,), np.uint32)


def _refuse_lost_changes(scope: _Pure, inventory: Inventory, trained: Mapping[str, Any]) -> None:
    carried = {p for name, p in inventory.parameters.items() if name not in trained} | {random.generator()}
    lost = [vars(tensor).get("name", "a Tensor") for tensor in scope.written if tensor not in carried]
    lost += [f"{type(owner).__name__}.{key[1]}" for key, owner in scope.assigned.items() if key in scope.consulted]
    if lost:
        raise RuntimeError(
            f"The Cell changes {', '.join(lost)}, which apply() cannot return because it is not in 'state'. "
            "Make it a Tensor attribute or an untrainable Parameter of the Cell, or move its entry to 'state'."
        )


def run_pure(
    inventory: Inventory,
    modes: Modes,
    params: Arrays,
    state: Arrays,
    draw_key: Callable[[], jax.Array | None],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> tuple[Any, Arrays]:
    """Call the Cell with the given arrays in place of its own. `draw_key` is called only if a key is needed."""
    inventory.check("apply", {**params, **state}, complete=True)
    scope = _Pure(current(), draw_key)
    with compiling_statements_of(*[inventory.net, args] if current().abstract else ()), scope.entered():
        given = {name: _array(value) for name, value in {**params, **state}.items()}
        scope.values.update({parameter: given[name] for name, parameter in inventory.parameters.items()})
        scope.attributes.update(modes)
        for owner, name, keys, skeleton in inventory.attributes:
            scope.attributes[id(owner), name] = join(skeleton, (wrap(given[each]) for each in keys))
        args, kwargs = as_tensors((args, kwargs), _ARRAYS)
        result = explore(scope, lambda: inventory.net(*args, **kwargs))
        _refuse_lost_changes(scope, inventory, params)
        after: dict[str, Tensor] = dict(inventory.parameters)
        for owner, name, keys, _ in inventory.attributes:
            after.update(zip(keys, split(getattr(owner, name), keep_parameters=True)[0], strict=True))
        return map_tensors(_array, result), {name: _array(after[name]) for name in state}


def pure(net: Cell) -> tuple[Callable[..., tuple[Any, Arrays]], Arrays, Arrays]:
    """Split a Cell into a pure function and its arrays, for `jax.jit`, `jax.grad`, `lax.scan` and Optax.

        apply, params, state = msjax.pure(net)
        out, state = apply(params, state, x, key=key)

    `params` has the trainable Parameters by checkpoint name. `state` has the others, and the Tensor attributes by
    path. Both are copies, in the widths that JAX's x64 setting allows. `apply` takes and returns JAX arrays, needs
    `key` only if the Cell draws random numbers, and keeps the `set_train` mode that the Cell has now.

    Examples:
        >>> apply, params, state = ms.pure(nn.Dense(2, 1, "ones", "zeros"))
        >>> grads = jax.grad(lambda params: apply(params, state, np.ones((3, 2), np.float32))[0].sum())(params)
        >>> print(grads["weight"])
        [[3. 3.]]
    """
    inventory = Inventory(check_type("pure", "net", net, Cell))
    modes = inventory.modes()

    @boundary
    def apply(params: Arrays, state: Arrays, /, *args: Any, key: jax.Array | None = None, **kwargs: Any) -> Any:
        return run_pure(inventory, modes, params, state, lambda: key, args, kwargs)

    return apply, *inventory.arrays()


def write_back(net: Cell, params: Mapping[str, Any], state: Mapping[str, Any] | None = None) -> None:
    """Copy arrays, keyed as `pure` keys them, into `net`. If a key or a shape is wrong, nothing is copied.

    Examples:
        >>> net = nn.Dense(2, 1, "ones", "zeros")
        >>> _, params, state = ms.pure(net)
        >>> _ = ms.write_back(net, jax.tree.map(lambda x: x * 3, params), state)
        >>> print(net.weight.value())
        [[3. 3.]]
    """
    inventory, given = Inventory(check_type("write_back", "net", net, Cell)), {**params, **(state or {})}
    inventory.check("write_back", given, complete=False)
    # Copies, since the caller may go on to donate its own.
    values = arrays.copies([Tensor(value, inventory.tensors[name].dtype)._read() for name, value in given.items()])
    for name, value in zip(given, values, strict=True):
        writes.replace(inventory.tensors[name], wrap(value))
