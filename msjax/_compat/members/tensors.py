"""`Tensor`, `Parameter`, `Initializer`, `Generator` and `Primitive`."""

import copy
from typing import Any, Self

from msjax._compat.members import explain_lacking, fresh, give_attributes, lent_to, second_name
from msjax._core import dtypes
from msjax._core.initializers import Initializer
from msjax._core.parameter import Parameter
from msjax._core.random import Generator, host_generator
from msjax._core.tensor import Tensor
from msjax._transforms.autodiff.custom import hooks_of
from msjax.ops._primitives.primitive import Primitive


class ParamInfo:
    """Notes on a Parameter for MindSpore's parallel planner. Optimizers copy them to their state; msjax reads none."""

    is_in_pynative_shard = is_param_init = is_pipeline_shared_param = is_quant_int4 = False
    cache_enable = parallel_optimizer_comm_recompute = use_persistent_storage = False
    comm_fusion, key, requires_aggr = 1, -1, True

    def __init__(self, **facts: Any) -> None:
        vars(self).update({"param_strategy": [], "device_matrix": [], "tensor_map": []} | facts)

    def clone(self) -> Self:
        """A copy, without the list of Parameters that were cloned from this one."""
        twin = copy.copy(self)
        vars(twin).pop("cloned_obj", None)
        return twin


@lent_to(Tensor)
class _Tensor:
    init = symbolic_shape = param_info = None  # msjax fills Tensors when they are made
    const_arg = init_flag = is_meta = virtual_flag = False
    init_finished = True
    _shape, _dtype, _size = second_name("shape"), second_name("dtype"), second_name("size")
    _itemsize, _nbytes, _requires_grad = second_name("itemsize"), second_name("nbytes"), second_name("requires_grad")

    @staticmethod
    def _make_subclass(kind: type[Tensor], data: Tensor, *_: Any, **__: Any) -> Tensor:
        made = object.__new__(kind)
        Tensor.__init__(made, data)
        return made

    def hooks(self: Tensor) -> list[Any]:
        """The gradient hooks."""
        return [hook.func for hook in hooks_of(self)]

    def set_cast_dtype(self: Tensor, dtype: Any = None) -> None:
        """Ignored: `Cell.to_float` converts Parameters where they are used."""


@lent_to(Parameter)
class _Parameter:
    init_mode = inited_param = None
    is_default_input_init = is_in_parallel = is_init = parallel_optimizer_comm_recompute = sliced = False
    comm_fusion, key, requires_aggr = 1, -1, True
    unique = False  # as in MindSpore, this hides the method of Tensors

    def add_pipeline_stage(self: Parameter, stage: int) -> None:
        """Ignored: a Parameter belongs to the first stage that uses it, and other stages are sent a copy."""


@lent_to(Primitive)
class _Primitive:
    def _namesake_(self: Any) -> Any:
        from msjax._compat.ops.by_name import namesake  # it needs all of `ops`, which is still being imported

        return namesake(self)

    def add_attr(self: Primitive, name: str, value: Any) -> None:
        """`add_prim_attr`."""
        self.add_prim_attr(name, value)

    def del_prim_attr(self: Primitive, name: str) -> Primitive:
        """Remove what `add_prim_attr` stored."""
        vars(self).pop(name, None)
        return self

    def get_attr_dict(self: Primitive) -> dict[str, Any]:
        """The settings, by name."""
        return self.attrs

    def _hint(self: Primitive, *args: Any, **kwargs: Any) -> Primitive:
        """Ignored: it instructs MindSpore's compiler, and changes no result."""
        return self

    _offload = place = set_const_input_indexes = set_const_prim = set_instance_name = set_stage = _hint


def _info(parameter: Parameter) -> ParamInfo:
    names = ("name", "requires_grad", "layerwise_parallel", "parallel_optimizer")
    return ParamInfo(parameter_shape=list(parameter.shape), **{name: getattr(parameter, name) for name in names})


give_attributes(Parameter, cache_shape=fresh(list), param_info=_info)
give_attributes(Initializer, seed=lambda _: tuple(host_generator().integers(1, 2**31, 2).tolist()))
give_attributes(Primitive, init_attrs=lambda primitive: primitive.attrs)
explain_lacking(Tensor, "Tensor")


@lent_to(Generator)
class _Generator:
    def _step(self: Any, step: Tensor) -> tuple[Tensor, Tensor]:
        """A seed and an offset for one draw, which are the two words of its key. The stream moves on."""
        key = self._next_key().astype(dtypes.int64)
        return key[0], key[1]
