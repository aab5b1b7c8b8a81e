"""`Cell`."""

import inspect
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

from msjax import nn, ops
from msjax._compat.members import fixed, fresh, give_attributes, lent_to, second_name
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax._transforms.autodiff.linearize import no_grad


def _hooks(kind: str) -> property:
    """Read-only, so that a write fails instead of going unnoticed."""

    def listed(cell: nn.Cell) -> Mapping[int, Callable[..., Any]]:
        return MappingProxyType({id(hook): hook.function for hook in cell._hooks_of_(kind)})

    return property(listed)


@lent_to(nn.Cell)
class _Cell:
    _forward_pre_hook, _forward_hook = _hooks("forward_pre"), _hooks("forward")
    _backward_pre_hook, _backward_hook = _hooks("backward_pre"), _hooks("backward")
    _phase, _param_prefix = second_name("phase"), second_name("param_prefix")

    def _get_name(self: nn.Cell) -> str:
        return self.cls_name

    def _run_construct(self: nn.Cell, *args: Any, **kwargs: Any) -> Any:
        return self._run_(*args, **kwargs)

    def run_construct(self: nn.Cell, cast_inputs: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """`construct`, with the hooks."""
        return self._run_(*cast_inputs, **kwargs)

    def _recompute(self: nn.Cell, should_add_flag: bool = True, output_recompute: bool = False) -> None:
        self.recompute()

    def _get_attr_from_cell(self: nn.Cell, network: Any) -> None:
        if isinstance(network, nn.Cell):
            self._amp_level = network._amp_level
            if network._jit_config_ is not None:
                self.set_jit_config(network._jit_config_)

    def _named_members(
        self: nn.Cell,
        get_members_fn: Callable[[nn.Cell], Iterable[tuple[str, Any]]],
        prefix: str = "",
        recurse: bool = True,
        remove_duplicate: bool = True,
    ) -> Iterator[tuple[str, Any]]:
        seen = set()
        for path, cell in self.cells_and_names(name_prefix=prefix) if recurse else [(prefix, self)]:
            for name, member in get_members_fn(cell):
                if member is not None and not (remove_duplicate and id(member) in seen):
                    seen.add(id(member))
                    yield f"{path}.{name}" if path else name, member

    def _apply(self: nn.Cell, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> nn.Cell:
        with no_grad():
            for parameter in self.get_parameters(recurse):
                value = fn(parameter)
                parameter.set_dtype(value.dtype)
                parameter.set_data(value, slice_shape=True)
        for _, cell in self.cells_and_names() if recurse else [("", self)]:
            cell._buffers.update({name: fn(buffer) for name, buffer in cell._buffers.items() if buffer is not None})
        return self

    def to_empty(self: nn.Cell, *, device: str | None = None, recurse: bool = True) -> nn.Cell:
        """Forget the values of all Parameters and buffers."""
        return self._apply(lambda tensor: Tensor(ops.zeros_like(tensor), device=device), recurse)

    def _update_local_parameters_name(self: nn.Cell, prefix: str = "", recurse: bool = True) -> None:
        given = set(getattr(self, "_parameters", ()))  # an optimizer's weights are not its own
        for path, parameter in self.parameters_and_names(expand=recurse):
            if parameter not in given:
                parameter.name = prefix + path

    def parameters_broadcast_dict(self: nn.Cell, recurse: bool = True) -> OrderedDict[str, Parameter] | None:
        """The Parameters that all ranks share, by name, or `None` if there are none."""
        return OrderedDict((p.name, p) for p in self.get_parameters(recurse) if not p.layerwise_parallel) or None

    def set_broadcast_flag(self: nn.Cell, mode: bool = True) -> nn.Cell:
        """Set the flag "broadcast_flag". Only `set_auto_parallel_context` decides whether weights are broadcast."""
        return self.add_flags_recursive(broadcast_flag=mode)

    def update_cell_type(self: nn.Cell, cell_type: Any) -> None:
        """Set `cell_type`, by which quantization tools mark Cells."""
        self.cell_type = cell_type

    def offload(self: nn.Cell, backward_prefetch: str | int = "Auto") -> None:
        """Ignored: it moves activations to the host to save memory, with the same results."""

    def generate_scope(self: nn.Cell) -> None:
        """Ignored: scopes name the nodes in MindSpore's graph dumps."""

    def get_scope(self: nn.Cell) -> None:
        """`None`, as before MindSpore has compiled the Cell."""

    def _mp_comm_recompute(self: nn.Cell, *args: Any, **kwargs: Any) -> None:
        pass

    _parallel_optimizer_comm_recompute = _recompute_slice_activation = _add_attr = _mp_comm_recompute


give_attributes(
    nn.Cell,
    **dict.fromkeys(["_amp_level", "arguments_key"], fixed("")),
    **dict.fromkeys(["bprop_debug", "compiled", "grad_ops_label", "is_top_cell"], fixed(False)),
    **dict.fromkeys(["_recompute_cell", "_scope", "cell_type", "compile_phase", "mixed_precision_type"], fixed(None)),
    **dict.fromkeys(["_jit_config_dict", "parallel_parameter_merge_net_dict", "parameter_layout_dict"], fresh(dict)),
    **dict.fromkeys(["compile_cache", "exist_names", "exist_objs"], fresh(set)),
    **dict.fromkeys(["_params_list", "phase_cache"], fresh(OrderedDict)),
    _construct_sig=lambda cell: inspect.signature(cell.construct),
    _func_graph_flags=nn.Cell.get_flags,
    _user_parameters=lambda cell: [weight.name for weight in getattr(cell, "_parameters", ())],
    create_time=fresh(time.time_ns),
    has_bprop=lambda cell: hasattr(cell, "bprop"),
    parallel_parameter_name_list=fixed(()),
)


class _LaterMethod:
    """A method that Cells got after 2.0. Older programs may have a child or a Parameter of its name, which wins."""

    def __init__(self, name: str) -> None:
        self._name, self._function = name, getattr(nn.Cell, name)
        self._function._gives_way_ = True

    def __get__(self, cell: nn.Cell | None, cls: type) -> Any:
        if cell is not None and any(self._name in vars(cell).get(kind, ()) for kind in ("_cells", "_params")):
            return cell.__getattr__(self._name)
        return self._function.__get__(cell, cls)


for _name in ("buffers", "offload", "to"):
    setattr(nn.Cell, _name, _LaterMethod(_name))
