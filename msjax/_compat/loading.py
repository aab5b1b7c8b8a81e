"""The steps of `load_param_into_net`, from which libraries build loaders of their own."""

from collections.abc import Mapping

from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax.checkpoint._matching import _keys_by_prefix, _mismatch
from msjax.nn import Cell


def _update_param(param: Parameter, new_param: Tensor, strict_load: bool) -> None:
    if fault := _mismatch(param, new_param, strict_load):
        raise RuntimeError(f"The checkpoint does not fit: '{param.name}' {fault}.")
    param.set_data(new_param, slice_shape=True)


def _load_dismatch_prefix_params(
    net: Cell, parameter_dict: Mapping[str, Tensor], param_not_load: list[str], strict_load: bool
) -> None:
    """Load those of `param_not_load` that the checkpoint has behind a prefix, and strike them off that list."""
    parameters = net.parameters_dict()
    for name, key in _keys_by_prefix(param_not_load, parameter_dict).items():
        _update_param(parameters[name], parameter_dict[key], strict_load)
        param_not_load.remove(name)
