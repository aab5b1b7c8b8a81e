"""`export` and `load`."""

import inspect
import itertools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from msjax import log
from msjax._core.arguments import check_choice, check_type, refuse_unless, reject
from msjax._core.encryption import as_key
from msjax._core.tensor import UNKNOWN_RANK, Tensor
from msjax._support.modules import import_optional
from msjax._support.replacing import replacing
from msjax._transforms.tree import split
from msjax.nn import Cell
from msjax.nn._graph_cell import FuncGraph

if TYPE_CHECKING:
    from msjax._export._tracing import Traced

FileName = str | os.PathLike[str]

SUFFIXES = {"MINDIR": ".mindir", "ONNX": ".onnx", "STABLEHLO": ".stablehlo"}
_OPTIONS = {
    "MINDIR": ("enc_key", "custom_func"),
    "ONNX": ("input_names", "output_names"),
    "STABLEHLO": ("platforms",),
}
_NO_AIR = (
    "For 'export', the format 'AIR' is not available: only Huawei's Ascend toolchain can write it, and MindSpore has "
    "deprecated it. Export 'MINDIR' or 'ONNX', which MindSpore Lite and ATC convert for Ascend."
)


def _key(owner: str, prefix: str, options: dict[str, Any]) -> Any:
    """The key for the built-in ciphers, or the user's cipher as a function of one argument."""
    secret, mode = options.get(f"{prefix}_key"), options.get(f"{prefix}_mode", "AES-GCM")
    if secret is not None and callable(mode):
        return lambda content: mode(content, secret)
    return None if callable(mode) else as_key(owner, prefix, secret, mode)


def _check_options(file_format: str, options: dict[str, Any]) -> None:
    for name in [name for name, value in options.items() if value is not None]:
        if name in ("dataset", "obf_func", "obf_config"):
            refuse_unless("export", name, options[name], None)
        owner = next((each for each, names in _OPTIONS.items() if name in names), None)
        if owner not in (None, file_format):
            raise ValueError(f"For 'export', '{name}' is for the format '{owner}', not for '{file_format}'.")
        if owner is None and name not in ("enc_mode", "incremental"):
            log.warning("For 'export', '%s' is ignored, as it is in MindSpore 2.10.", name)


def _checked_inputs(net: Any, given: Sequence[Any]) -> list[Any]:
    inputs = [Tensor(x) if isinstance(x, np.ndarray) else x for x in given]
    if isinstance(net, Cell):
        net.check_names_and_refresh_name()
        inputs = list(net.get_inputs() or inputs)
    for x in inputs:
        if hasattr(x, "create_tuple_iterator"):
            reject(NotImplementedError, "export", "inputs", "Tensors, since msjax exports no preprocessing", x)
    for x in split(inputs)[0]:
        if x.shape == UNKNOWN_RANK:
            reject(NotImplementedError, "export", "inputs", "Tensors whose number of axes is known", x)
    return inputs


def _input_names(net: Any, inputs: Sequence[Any]) -> list[str]:
    """A name for each Tensor, after the argument that it is or is in."""
    parameters = inspect.signature(net.construct if isinstance(net, Cell) else net).parameters.values()
    named = [each.name for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    taken = {parameter.name for parameter in net.get_parameters()} if isinstance(net, Cell) else set()
    names = []
    for number, (x, name) in enumerate(zip(inputs, itertools.chain(named, itertools.repeat(None)), strict=False)):
        name = f"input_{number}" if name is None or name in taken else name
        names += [name] if isinstance(x, Tensor) else [f"{name}_{index}" for index in range(len(split(x)[0]))]
    return names


def _names(option: str, options: dict[str, Any], defaults: list[str]) -> list[str]:
    names = [
        check_type("export", option, name, str)
        for name in check_type("export", option, options.get(option) or [], list, tuple)
    ]
    if names and len(names) != len(defaults):
        reject(ValueError, "export", option, f"{len(defaults)} names", names)
    return names or defaults


def export(net: Callable[..., Any], *inputs: Any, file_name: FileName, file_format: str, **kwargs: Any) -> None:
    """Write a network and its weights to a file that runs without its Python code.

    One error lists all that the format cannot hold, and then nothing is written.

    Args:
        net: A Cell or a function. MindIR keeps the Cell's mode, while the other formats take it in evaluation mode.
        *inputs: Examples, of whose Tensors only shapes and dtypes count. Other values become constants. Any size
            can be `None` or a `Symbol`, as in `Tensor(shape=[None, 3, None, None], dtype=float32)`.
        file_name: The file, to which the format's suffix is added if need be. Missing folders are made.
        file_format: "MINDIR", "ONNX" or "STABLEHLO".
        **kwargs: For MindIR, `enc_key` and `enc_mode` as in `save_checkpoint` or with a function `(bytes, key)` as
            the mode, and `custom_func`, which may edit the `ModelProto`. For ONNX, `input_names` and `output_names`.
            For StableHLO, `platforms`, such as `["cpu", "cuda"]`; the default is the present one.

    Examples:
        >>> rows = Tensor(shape=[None, 2], dtype=ms.float32)
        >>> ms.export(nn.Dense(2, 3), rows, file_name="net", file_format="MINDIR")
        >>> nn.GraphCell(ms.load("net.mindir"))(ops.ones((5, 2))).shape
        (5, 3)
    """
    if file_format == "AIR":
        raise NotImplementedError(_NO_AIR)
    suffix = SUFFIXES[check_choice("export", "file_format", file_format, SUFFIXES)]
    path = Path(os.fspath(check_type("export", "file_name", file_name, str, os.PathLike)).removesuffix(suffix) + suffix)
    if path.is_dir():
        raise IsADirectoryError(f"For 'export', '{path}' is a folder, but a file name is needed.")
    if not callable(net):
        reject(TypeError, "export", "net", "a Cell or a function", net)
    _check_options(file_format, kwargs)
    examples = _checked_inputs(net, inputs)
    write(net, examples, _names("input_names", kwargs, _input_names(net, examples)), path, file_format, **kwargs)


def write(
    net: Callable[..., Any], examples: Sequence[Any], names: list[str], path: Path, file_format: str, **kwargs: Any
) -> "Traced":
    """`export`, for arguments that have been checked."""
    from msjax._export import _tracing

    key = _key("export", "enc", kwargs)
    if file_format == "ONNX":
        import_optional("onnx", "onnx")
    traced = _tracing.trace(net, examples, names, file_format)
    if file_format == "STABLEHLO":
        from msjax._export import _stablehlo

        _tracing.refuse(file_format, _stablehlo.obstacles(traced))
        content = _stablehlo.serialize(traced, kwargs.get("platforms"))
        with replacing(path) as new:
            new.write_bytes(content)
        return traced
    from msjax._export._translation import translate

    graph, obstacles = translate(traced, names, collects=file_format == "ONNX")
    if file_format == "ONNX":
        from msjax._export import _onnx

        _tracing.refuse(file_format, [*obstacles, *_onnx.obstacles(graph)])
        _onnx.write(graph, path, _names("output_names", kwargs, [f"output_{i}" for i in range(len(graph.outputs))]))
    else:
        from msjax._export import _mindir_writer

        advice = "\nIt is in training mode. For inference, call set_train(False) first."
        obstacles += _mindir_writer.obstacles(graph)
        _tracing.refuse(file_format, obstacles, advice if getattr(net, "training", False) else "")
        _mindir_writer.write(graph, path, key, kwargs.get("custom_func"))
    return traced


def load(file_name: FileName, **kwargs: Any) -> FuncGraph:
    """Read a `.mindir` file, for `nn.GraphCell`. No code comes from the file: it can only name msjax's operations.

    Args:
        file_name: The file. External weights must lie in its folder or below.
        **kwargs: `dec_key` and `dec_mode`, as in `load_checkpoint` or with a function `(file name, key)` as the mode.
    """
    from msjax._export._interpreter import Model

    for name in kwargs.keys() - {"dec_key", "dec_mode"}:
        refuse_unless("load", name, kwargs[name], None)
    if not isinstance(file_name, str | os.PathLike) or Path(file_name).suffix != ".mindir":
        reject(ValueError, "load", "file_name", "a name that ends in '.mindir'", file_name)
    if not Path(file_name).is_file():
        raise ValueError(f"For 'load', the file '{file_name}' does not exist.")
    return Model(Path(file_name), _key("load", "dec", kwargs))
