"""Giving loaded values to the Parameters of a Cell."""

from collections.abc import Collection, Mapping
from typing import Any

from msjax import log
from msjax._core.arguments import check_bool, check_type
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax._distributed import mesh, settings
from msjax.checkpoint import _shards
from msjax.nn import Cell


def _keys_by_prefix(missing: list[str], keys: Collection[str]) -> dict[str, str]:
    """Keys for names that the checkpoint has only behind some prefix, such as that of a wrapper."""
    found: dict[str, str] = {}
    for name in missing:
        key = None if name in found else next((key for key in keys if key.endswith(name)), None)
        if key is not None:
            prefix = key.removesuffix(name)
            found |= {other: prefix + other for other in missing if other not in found and prefix + other in keys}
    return found


def _mismatch(parameter: Parameter, value: Tensor | str, strict: bool) -> str | None:
    if isinstance(value, str):
        return "is text in the checkpoint"
    shape, extra = value.shape[: parameter.ndim], value.shape[parameter.ndim :]
    is_slice = value.shape == _shards.slice_shape(parameter)
    if not is_slice and (shape != parameter.shape or (extra and (not shape or set(extra) != {1}))):
        advice = "; compile the net before it loads slices" * (mesh.spans_ranks() and parameter._sharding is None)
        return f"has shape {parameter.shape} in the net, but {value.shape} in the checkpoint{advice}"
    both = (parameter.dtype, value.dtype)
    convertible = all(t.is_floating_point for t in both) or all(t.dtype.kind == "i" for t in both)
    if parameter.dtype is not value.dtype and (strict or not convertible):
        return f"has dtype {parameter.dtype} in the net, but {value.dtype} in the checkpoint"
    return None


def load_param_into_net(
    net: Cell, parameter_dict: Mapping[str, Any], strict_load: bool = False, remove_redundancy: bool = False
) -> tuple[list[str], list[str]]:
    """Copy values into the Parameters of `net` that have their names. If any does not fit, none is copied.

    Unless `strict_load`, a name may have an extra prefix in `parameter_dict`, and floats or signed integers are
    converted to the net's width. Returns the net's names that got no value, and the keys that are not its names.
    A net that has been compiled over several ranks also takes this rank's slices. With `remove_redundancy` the ranks,
    which must all call this, pass each other those that they lack.

    Examples:
        >>> ms.load_param_into_net(nn.Dense(2, 3, has_bias=False), nn.Dense(2, 3).parameters_dict())
        ([], ['bias'])
    """
    owner = "load_param_into_net"
    check_type(owner, "net", net, Cell)
    for key, value in check_type(owner, "parameter_dict", parameter_dict, Mapping).items():
        check_type(owner, f"parameter_dict[{check_type(owner, 'key', key, str)!r}]", value, Tensor, str)
    net.check_names_and_refresh_name()
    parameters = net.parameters_dict()
    if check_bool(owner, "remove_redundancy", remove_redundancy):
        parameter_dict = _shards.completed(parameters, parameter_dict)
    here = [name for name, each in parameters.items() if each._sharding is None or each._sharding.addressable_devices]
    keys = {name: name for name in parameters if name in parameter_dict}
    if not check_bool(owner, "strict_load", strict_load):
        keys |= _keys_by_prefix([name for name in here if name not in keys], parameter_dict)
    faults = {name: _mismatch(parameters[name], parameter_dict[key], strict_load) for name, key in keys.items()}
    if any(faults.values()):
        lines = "".join(f"\n  '{name}' {fault}" for name, fault in faults.items() if fault)
        raise RuntimeError(f"The checkpoint does not fit {net.cls_name}, and nothing was loaded:{lines}")
    with settings.applied(net._parallel_settings_()):
        for name, key in keys.items():
            parameters[name].set_data(_shards.fitted(parameters[name], parameter_dict[key]), slice_shape=True)
    not_loaded = [name for name in here if name not in keys]
    if not_loaded:
        log.warning("The checkpoint has no value for these Parameters of %s: %s", net.cls_name, not_loaded)
    return not_loaded, [key for key in parameter_dict if key not in parameters]
