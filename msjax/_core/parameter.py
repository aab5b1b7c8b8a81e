"""`Parameter`, a named Tensor that Cells register and optimizers train."""

import copy
import dataclasses
import functools
import itertools
import weakref
from collections.abc import Iterable
from typing import Any, Self

import jax

from msjax._backend import tracing
from msjax._backend.eager import deferring
from msjax._backend.eager.held import Held, as_weight, exported, sent
from msjax._core import dtypes, faults, writes
from msjax._core.arguments import check_bool, check_type, reject
from msjax._core.initializers import initializer
from msjax._core.scope import ROOT, current, thread
from msjax._core.tensor import Tensor, as_tensor, wrap
from msjax._core.tracked import Tracked
from msjax._core.unfilled import is_unfilled, source_of
from msjax._core.views import alias

_UNNAMED = "Parameter#"
_ACCUMULATORS = "accu_grads"  # MindSpore's compiler knows them by this prefix
_numbers = itertools.count(1)


class _Flags(Tracked):
    """The settings of a Parameter that compiled programs depend on."""

    def __init__(self, requires_grad: bool) -> None:
        self.requires_grad = requires_grad
        self.hooks: tuple[Any, ...] = ()


@dataclasses.dataclass
class _Place:
    """Where a Parameter belongs in a parallel mode. Clones, such as an optimizer's slots, share it."""

    axes: tuple[tuple[str, ...], ...] = ()  # of a mesh of `devices`, for each dimension
    devices: int = 1
    stage: int | None = None
    is_served: bool = False  # whether a parameter server would hold it
    table_axis: int | None = None  # along which an embedding table asks to be split
    accumulates: bool = False  # whether its gradient comes from micro-batches, and so is added to the `accumulators`
    accumulators: tuple["weakref.ref[Parameter]", ...] = ()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"accumulators": ()}


class Parameter(Tensor):
    """A Tensor with a name, which a Cell registers and which keeps its identity when its value changes.

    Args:
        default_input: The first value: a Tensor, an array, a number or a list.
        name: The key in checkpoints. A Cell that is given the Parameter may rename it.
        requires_grad: Whether `trainable_params` lists it.
        layerwise_parallel: Each rank has its own, so it is neither broadcast nor are its gradients reduced.
        parallel_optimizer: Whether `enable_parallel_optimizer` shards its optimizer state.
        storage_format: A layout hint for Ascend, which is ignored.
        device: As for `Tensor`.

    Examples:
        >>> weight = ms.Parameter(ops.ones(3), name="weight")
        >>> print(ms.grad(lambda: (weight * weight).sum(), None, weight)())
        [2. 2. 2.]
    """

    _is_clone = False
    _sharding: Any = None  # where the last compiled program has put it
    cache_enable = False
    """Whether a parameter server caches it, which checkpointing callbacks in the wild ask."""

    def __init__(
        self,
        default_input: Any,
        name: str | None = None,
        requires_grad: bool = True,
        layerwise_parallel: bool = False,
        parallel_optimizer: bool = True,
        storage_format: str = "",
        device: str | None = None,
    ) -> None:
        super().__init__(default_input, dtypes.int32 if type(default_input) is int else None, device=device)
        if isinstance(default_input, Tensor):
            self._array, self._view = tracing.constant(self._stored()), None
        if source_of(self._array) is None:
            self._array = exported(self._array)  # a weight lies on the device, and is never padded
        self.name = f"{_UNNAMED}{next(_numbers)}" if name is None else check_type("Parameter", "name", name, str)
        self.layerwise_parallel = layerwise_parallel
        self.parallel_optimizer = parallel_optimizer
        self._flags = _Flags(check_bool("Parameter", "requires_grad", requires_grad))
        if current().compiling and not isinstance(self._array, jax.core.Tracer):
            self._home = ROOT  # as a local of the trace, its value would be baked into the program

    @property
    def requires_grad(self) -> bool:
        """Whether `trainable_params` lists it. If not, its gradient is zero, except in graph code."""
        return self._flags.requires_grad

    @requires_grad.setter
    def requires_grad(self, value: bool) -> None:
        self._flags.requires_grad = check_bool("Parameter", "requires_grad", value)

    @property
    def data(self) -> Tensor:
        """A plain Tensor for the same elements, which is a constant to differentiation. Assigning is `set_data`."""
        data = self._alias()
        vars(data)["set_data"] = self.set_data  # up to MindSpore 2.5, `data` was the Parameter itself
        return data

    @data.setter
    def data(self, value: Any) -> None:
        self.set_data(value)

    @functools.cached_property
    def _place(self) -> _Place:
        return _Place()

    @property
    def _is_unnamed(self) -> bool:
        return self.name.startswith(_UNNAMED)

    def _alias(self) -> Tensor:
        return alias(self, is_constant=True)

    def _overwrite(self, array: Any) -> None:
        if thread.precision is not None and array.dtype != self.dtype.dtype:  # it was computed from a converted copy
            array = wrap(array).astype(self.dtype)._stored()
        if source_of(array) is not None and current() is ROOT:
            super()._overwrite(array)
            return
        if array is not self._array and current() is ROOT:
            faults.heed()
            array = deferring.as_state(array, self._array)
        super()._overwrite(array if array is self._array or deferring.is_deferred(array) else sent(array))

    _write = _overwrite

    def _adopt(self, array: Any) -> None:
        self._array = as_weight(array) if type(array) is Held else array

    def value(self) -> Tensor:
        """A plain Tensor with the present values, through which gradients flow."""
        return Tensor.copy(self)

    def copy(self) -> Tensor:
        """`clone()`, or in graph code `value()`."""
        return self.value() if thread.in_graph else self.clone()

    def set_data(self, data: Tensor | float, slice_shape: bool = False) -> Self:
        """Give the Parameter a copy of `data`, in its own dtype. The shape may change only with `slice_shape`.

        Views, aliases and NumPy arrays that were taken from the Parameter keep the old values.
        """
        value = as_tensor(data)
        if value.shape != self.shape and not slice_shape:
            if value.size != 1 or self.size != 1:
                reject(ValueError, "set_data", "data", f"of shape {self.shape}, like '{self.name}'", value)
            value = value.reshape(self.shape)
        writes.replace(self, value.astype(self.dtype))
        return self

    def init_data(self, layout: Any = None, set_sliced: bool = False) -> Self:
        """The Parameter itself, which is filled now if it was made under `no_init_parameters`."""
        if layout is not None:
            reject(NotImplementedError, "init_data", "layout", "None in msjax", layout)
        if is_unfilled(self._array):
            self._array.promise.run()
        return self

    def set_param_ps(self, init_in_server: bool = False) -> None:
        """Split it over the workers under `set_ps_context(enable_ps=True)`, whatever `init_in_server` is."""
        self._place.is_served = True

    def clone(self, init: Any = "same") -> Self:  # type: ignore[override]
        """An independent Parameter with the same name, holding the same values or those of `init`."""
        twin = copy.copy(self)
        twin._place, twin._is_clone = self._place, True
        if not (isinstance(init, str) and init == "same"):
            twin.set_data(initializer(init, self.shape, self.dtype))
        return twin

    def _twin(self, array: Any) -> Self:
        twin = super()._twin(array)
        twin._flags = _Flags(self.requires_grad)
        vars(twin).pop("_place", None)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.__copy__()

    def __repr__(self) -> str:
        details = f"shape={self.shape}, dtype={self.dtype}, requires_grad={self.requires_grad}"
        return f"Parameter (name={self.name}, {details})"

    def __format__(self, spec: str) -> str:
        return super().__format__(spec) if spec else repr(self)


class ParameterTuple(tuple[Parameter, ...]):
    """A tuple of Parameters. Unlike a plain one, it registers its members with the Cell that holds it.

    Examples:
        >>> weights = ms.ParameterTuple(nn.Dense(2, 3).trainable_params())
        >>> [p.name for p in weights.clone("moment", "zeros")]
        ['moment.weight', 'moment.bias']
    """

    def __new__(cls, iterable: Iterable[Parameter]) -> Self:
        members = tuple(iterable)
        by_name: dict[str, Parameter] = {}
        for member in members:
            check_type("ParameterTuple", "iterable", member, Parameter)
            if by_name.setdefault(member.name, member) is not member:
                raise ValueError(f"Two Parameters of a ParameterTuple are named '{member.name}'. Name them apart.")
        return super().__new__(cls, members)

    def clone(self, prefix: str, init: Any = "same") -> "ParameterTuple":
        """Clones of the members, each named `prefix`, a dot and the original's name."""
        twins = [member.clone(init) for member in self]
        for twin in twins:
            twin.name = f"{prefix}.{twin.name}"
            if prefix == _ACCUMULATORS:
                twin._place.accumulators += (weakref.ref(twin),)
        return ParameterTuple(twins)


def like_parameter(array: Any, name: str, requires_grad: bool) -> Parameter:
    """A Parameter around `array`, with no conversion and no check."""
    parameter = wrap(array, Parameter)
    vars(parameter).update(name=name, layerwise_parallel=False, parallel_optimizer=True, _flags=_Flags(requires_grad))
    return parameter


jax.tree_util.register_pytree_node(
    Parameter,
    lambda p: ((p._read(),), (p.name, p.requires_grad)),
    lambda settings, leaves: like_parameter(leaves[0], *settings),
)
