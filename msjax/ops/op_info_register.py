"""Descriptions of custom operators. `Custom` holds its inputs to their dtypes; the rest is for Ascend's compiler."""

import copy
import json
from collections.abc import Callable
from typing import Any, Self, TypeVar

from msjax._core.arguments import check_type, reject

F = TypeVar("F", bound=Callable[..., Any])

_DTYPES = {"None": "", "BOOL": "bool", "BF16": "bfloat16", "C64": "complex64", "C128": "complex128"}
_DTYPES |= {f"{name[0].upper()}{bits}": f"{name}{bits}" for name in ("int", "uint") for bits in (8, 16, 32, 64)}
_DTYPES |= {f"F{bits}": f"float{bits}" for bits in (16, 32, 64)}
_LAYOUTS = {
    "None": ("",),
    "Default": ("DefaultFormat",),
    "Default_Tuple": ("DefaultFormat", "tuple"),
    "Default_List": ("DefaultFormat", "list"),
    "5HD": ("NC1HWC0",),
    "FracZ": ("FRACTAL_Z",),
    "FracNZ": ("FRACTAL_NZ",),
    "FracZNLSTM": ("FRACTAL_ZN_LSTM",),
    "FracZNRNN": ("FRACTAL_ZN_RNN",),
    "ND_RNNBIAS": ("ND_RNN_BIAS",),
}
_LAYOUTS |= {name: (name,) for name in ("NCHW", "NHWC", "HWCN", "NCDHW", "NDHWC", "DHWCN", "ChannelLast")}
_LAYOUTS |= {name: (name,) for name in ("NC1HWC0", "NDC1HWC0", "C1HWNCoC0", "FRACTAL_Z_3D")}


class _Pairs(type):
    def __getattr__(cls, name: str) -> tuple[str, ...]:
        dtype, _, layout = name.partition("_")
        if dtype not in _DTYPES or layout not in _LAYOUTS:
            raise AttributeError(f"DataType has no '{name}'. Its names are a dtype and a layout, as in F32_Default.")
        return _DTYPES[dtype], *_LAYOUTS[layout]


class DataType(metaclass=_Pairs):
    """Pairs of a dtype and a memory layout: `DataType.F32_Default` is `("float32", "DefaultFormat")`."""


class RegOp:
    """Builds the description of an operator by chained calls, the last of which is `get_op_info`."""

    def __init__(self, op_name: str = "") -> None:
        if not isinstance(op_name, str) or not op_name.strip():
            reject(ValueError, type(self).__name__, "op_name", "a name", op_name)
        self._info: dict[str, Any] = {"op_name": op_name, "inputs": [], "outputs": [], "attr": [], "fusion_type": ""}
        self._info["dtype_format"] = []

    def _set(self, name: str, value: Any, kind: type) -> Self:
        self._info[name] = check_type(type(self).__name__, name, value, kind)
        return self

    def _add(self, group: str, **entry: Any) -> Self:
        self._info[group].append({name: value for name, value in entry.items() if value is not None})
        return self

    def fusion_type(self, fusion_type: str) -> Self:
        """How Ascend's compiler may fuse the operator."""
        return self._set("fusion_type", fusion_type, str)

    def dtype_format(self, *args: tuple[str, ...]) -> Self:
        """Allow one combination: a `DataType` for each input, and then for each output."""
        count = len(self._info["inputs"]) + len(self._info["outputs"])
        if len(args) != count or not all(isinstance(pair, tuple) and len(pair) in (2, 3) for pair in args):
            reject(ValueError, "dtype_format", "args", f"a DataType for each of the {count} inputs and outputs", args)
        self._info["dtype_format"].append(args)
        return self

    def get_op_info(self) -> dict[str, Any]:
        """The description, as plain data."""
        return copy.deepcopy(self._info)


class CustomRegOp(RegOp):
    """The description that `Custom` takes as `reg_info`."""

    def __init__(self, op_name: str = "Custom") -> None:
        super().__init__(op_name)
        self.target("UnKnown")

    def input(
        self, index: int | None = None, name: str | None = None, param_type: str = "required", **kwargs: Any
    ) -> Self:
        """Declare an input."""
        return self._add("inputs", index=index, name=name, paramType=param_type, **kwargs)

    def output(
        self, index: int | None = None, name: str | None = None, param_type: str = "required", **kwargs: Any
    ) -> Self:
        """Declare an output."""
        return self._add("outputs", index=index, name=name, paramType=param_type, **kwargs)

    def attr(
        self,
        name: str | None = None,
        param_type: str | None = None,
        value_type: str | None = None,
        default_value: str | None = None,
        **kwargs: Any,
    ) -> Self:
        """Declare a setting."""
        return self._add("attr", name=name, paramType=param_type, type=value_type, defaultValue=default_value, **kwargs)

    def target(self, target: str | None = None) -> Self:
        """The device that the description is for."""
        return self._set("target", target, object if target is None else str)


class AiCPURegOp(RegOp):
    """The description of a kernel for the processor on an Ascend card, which msjax cannot run."""

    def __init__(self, op_name: str) -> None:
        super().__init__(op_name)
        self._info["imply_type"] = "AiCPU"

    def input(
        self, index: int | None = None, name: str | None = None, param_type: str | None = None, **kwargs: Any
    ) -> Self:
        """Declare an input."""
        return self._add("inputs", index=index, name=name, paramType=param_type, **kwargs)

    def output(
        self, index: int | None = None, name: str | None = None, param_type: str | None = None, **kwargs: Any
    ) -> Self:
        """Declare an output."""
        return self._add("outputs", index=index, name=name, paramType=param_type, **kwargs)

    def attr(
        self, name: str | None = None, value_type: str | None = None, value: str | None = None, **kwargs: Any
    ) -> Self:
        """Declare a setting."""
        return self._add("attr", name=name, type=value_type, value=value, **kwargs)


class TBERegOp(RegOp):
    """The description of an Ascend kernel. Modules that hold one can be imported, though the kernel cannot run."""

    def __init__(self, op_name: str) -> None:
        super().__init__(op_name)
        self._info |= {"imply_type": "TBE", "unknown_shape_formats": []}
        self.async_flag().binfile_name("").compute_cost().kernel_name("").partial_flag(False).reshape_type("")
        self.dynamic_rank_support(False).dynamic_shape().dynamic_compile_static().need_check_supported()
        self.is_dynamic_format().op_pattern().real_input_index([]).input_to_attr_index([])

    def input(
        self,
        index: int | None = None,
        name: str | None = None,
        need_compile: bool | None = None,
        param_type: str | None = None,
        shape: str | None = None,
        value_depend: str | None = None,
        **kwargs: Any,
    ) -> Self:
        """Declare an input."""
        entry = {"needCompile": need_compile, "paramType": param_type, "shape": shape, "valueDepend": value_depend}
        return self._add("inputs", index=index, name=name, **entry, **kwargs)

    def output(
        self,
        index: int | None = None,
        name: str | None = None,
        need_compile: bool | None = None,
        param_type: str | None = None,
        shape: str | None = None,
        **kwargs: Any,
    ) -> Self:
        """Declare an output."""
        entry = {"need_compile": need_compile, "paramType": param_type, "shape": shape}
        return self._add("outputs", index=index, name=name, **entry, **kwargs)

    def attr(
        self,
        name: str | None = None,
        param_type: str | None = None,
        value_type: str | None = None,
        value: str | None = None,
        default_value: str | None = None,
        **kwargs: Any,
    ) -> Self:
        """Declare a setting."""
        entry = {"paramType": param_type, "type": value_type, "value": value, "defaultValue": default_value}
        return self._add("attr", name=name, **entry, **kwargs)

    # Each of the rest stores one option of Ascend's compiler.
    def async_flag(self, async_flag: bool = False) -> Self:
        return self._set("async_flag", async_flag, bool)

    def binfile_name(self, binfile_name: str) -> Self:
        return self._set("binfile", binfile_name, str)

    def compute_cost(self, compute_cost: int = 10) -> Self:
        return self._set("compute_cost", compute_cost, int)

    def kernel_name(self, kernel_name: str) -> Self:
        return self._set("kernel", kernel_name, str)

    def partial_flag(self, partial_flag: bool = True) -> Self:
        return self._set("partial_flag", partial_flag, bool)

    def reshape_type(self, reshape_type: str) -> Self:
        return self._set("reshape_type", reshape_type, str)

    def dynamic_rank_support(self, dynamic_rank_support: bool) -> Self:
        return self._set("dynamicRankSupport", dynamic_rank_support, bool)

    def dynamic_shape(self, dynamic_shape: bool = False) -> Self:
        return self._set("dynamicShapeSupport", dynamic_shape, bool)

    def dynamic_compile_static(self, dynamic_compile_static: bool = False) -> Self:
        return self._set("dynamicCompileStatic", dynamic_compile_static, bool)

    def need_check_supported(self, need_check_supported: bool = False) -> Self:
        return self._set("needCheckSupport", need_check_supported, bool)

    def is_dynamic_format(self, is_dynamic_format: bool = False) -> Self:
        return self._set("dynamicFormat", is_dynamic_format, bool)

    def real_input_index(self, real_input_index: list[int]) -> Self:
        return self._set("real_input_index", real_input_index, list)

    def input_to_attr_index(self, input_to_attr_index: list[int]) -> Self:
        return self._set("input_to_attr_index", input_to_attr_index, list)

    def unknown_shape_formats(self, unknown_shape_formats: list[str]) -> Self:
        self._info["unknown_shape_formats"].append(unknown_shape_formats)
        return self

    def op_pattern(self, pattern: str | None = None) -> Self:
        return self._set("op_pattern", pattern or "", str)


def custom_info_register(*reg_info: dict[str, Any] | str) -> Callable[[F], F]:
    """A decorator that attaches descriptions, as dicts or JSON, to the function of a `Custom` operator."""

    def attach(func: F) -> F:
        vars(func)["reg_info"] = descriptions_in(reg_info)
        return func

    return attach


def op_info_register(op_info: dict[str, Any] | str) -> Callable[[F], F]:
    """`custom_info_register` for one description."""
    return custom_info_register(op_info)


def descriptions_in(reg_info: Any) -> list[dict[str, Any]]:
    """Each description in a dict, a JSON text, or a list or tuple of those."""
    if isinstance(reg_info, list | tuple):
        return [description for item in reg_info for description in descriptions_in(item)]
    return [json.loads(reg_info) if isinstance(reg_info, str) else check_type("Custom", "reg_info", reg_info, dict)]
