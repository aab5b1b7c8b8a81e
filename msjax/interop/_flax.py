"""Cells inside Flax models, and Flax modules inside Cells. Importing this imports Flax."""

from typing import Any

import jax

from msjax._core import random
from msjax._core.parameter import Parameter, ParameterTuple
from msjax._core.tensor import Tensor
from msjax._kernels.random import as_key
from msjax._transforms.foreign import call_jax
from msjax.interop._pure import Inventory, run_pure
from msjax.nn import Cell

try:
    from flax import nnx as nnx
except (ImportError, AttributeError, TypeError) as error:  # Flax reaches into JAX, whose newest release can break it
    remedy = 'pip install "msjax[flax]" chooses versions that fit'
    raise ImportError(f"Flax cannot be imported with JAX {jax.__version__}. {remedy}.") from error


class CellModule(nnx.Module):
    """What `to_nnx` gives. `params` and `state` hold variables under the keys that `msjax.pure` uses."""

    def __init__(self, cell: Cell, rngs: nnx.Rngs | None) -> None:
        self._inventory = Inventory(cell)
        params, state = self._inventory.arrays()
        self.params = nnx.Dict({name: nnx.Param(value) for name, value in params.items()})
        self.state = nnx.Dict({name: nnx.BatchStat(value) for name, value in state.items()})
        self.rngs = (rngs or nnx.Rngs(as_key(random.next_key()._read())))["dropout"].fork()
        self.deterministic = not cell.training  # the attribute that Flax's train() and eval() set
        self._first_modes = tuple(self._inventory.modes().items()), self.deterministic

    def set_view(self, deterministic: bool | None = None, **kwargs: Any) -> dict[str, Any]:
        """Flax's protocol for `nnx.view`."""
        self.deterministic = self.deterministic if deterministic is None else deterministic
        return kwargs

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # In the Cell's own mode, layers that were frozen one by one stay so.
        first_modes, was_deterministic = self._first_modes
        modes = (
            dict(first_modes)
            if self.deterministic == was_deterministic
            else self._inventory.modes(not self.deterministic)
        )
        params, state = (
            {name: variable[...] for name, variable in group.items()} for group in (self.params, self.state)
        )
        result, after = run_pure(self._inventory, modes, params, state, self.rngs, args, kwargs)
        for name, value in after.items():
            if value is not state[name]:
                self.state[name][...] = value
        return result


class ModuleCell(Cell):
    """What `from_nnx` gives. Its Parameters are named by the paths of the module's variables."""

    def __init__(self, module: nnx.Module) -> None:
        super().__init__()
        parts: Any = nnx.split(module, nnx.RngState, ...)
        self._graph, self._streams, variables = parts
        flat = nnx.to_flat_state(variables)
        self._structure = jax.tree.structure(variables)
        self.variables = ParameterTuple(
            Parameter(Tensor(variable[...]), ".".join(map(str, path)), isinstance(variable, nnx.Param))
            for path, variable in flat
        )

    def construct(self, *args: Any, **kwargs: Any) -> Any:
        key = random.next_key() if self._streams else None
        result, changed = call_jax(self._call_module, list(self.variables), key, self.training, args, kwargs)
        for index, value in changed.items():
            self.variables[index].set_data(value)
        return result

    def _call_module(
        self, values: list[jax.Array], key: jax.Array | None, training: bool, args: Any, kwargs: Any
    ) -> Any:
        module = nnx.merge(self._graph, self._streams, jax.tree.unflatten(self._structure, values), copy=True)
        module.train() if training else module.eval()
        if key is not None:  # msjax's generator, unlike a key in a variable, is carried by every transform
            for number, (_, stream) in enumerate(nnx.to_flat_state(nnx.state(module, nnx.RngKey))):
                stream[...] = jax.random.split(jax.random.fold_in(as_key(key), number), stream.shape)
        result = module(*args, **kwargs)
        after = jax.tree.leaves(nnx.state(module, nnx.Not(nnx.RngState)))
        return result, {i: new for i, (new, old) in enumerate(zip(after, values, strict=True)) if new is not old}
