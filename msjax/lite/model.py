"""Lite's `Model`."""

import configparser
import enum
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from msjax._core.arguments import check_ints, check_type, reject
from msjax._core.encryption import as_key
from msjax._export import _sessions
from msjax._export._mindir_reader import Port
from msjax.lite.context import Context
from msjax.lite.tensor import Tensor, data_type

NO_LITE_FILES = (
    "MindSpore Lite's own .ms files (ModelType.MINDIR_LITE) are not supported, since only its runtime has their fused "
    "operations. Use the .mindir or .onnx file that it was converted from, or export one again."
)
_FOR_OTHER_DEVICES = ("acl_", "ascend_", "ge_", "gpu_", "ms_cache")


class ModelType(enum.Enum):
    """The format of a model. `MINDIR` also stands for ONNX, which is told by the file's suffix."""

    MINDIR = 0
    MINDIR_LITE = 4


def check_config(owner: str, path: str, sections: Mapping[str, Any] | None) -> None:
    """Refuse all but the sections that only tune the compilers for Ascend and TensorRT."""
    config = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        config.read_string(Path(path).read_text("utf-8-sig") if path else "", path)
    except (OSError, UnicodeDecodeError, configparser.Error) as error:
        raise RuntimeError(f"For '{owner}', the configuration '{path}' cannot be read: {error}") from None
    for section in (*config.sections(), *(sections or ())):
        if not section.startswith(_FOR_OTHER_DEVICES):
            raise NotImplementedError(f"For '{owner}', the section [{section}] of the configuration is not supported.")


def _tensor_for(port: Port) -> Tensor:
    tensor = Tensor(shape=port.shape, dtype=data_type(port.dtype))
    tensor.name = port.name
    return tensor


class Model:
    """A model for inference: call `build_from_file`, fill the Tensors of `get_inputs`, and pass them to `predict`."""

    def __init__(self) -> None:
        self.model_path_ = ""
        self._opened: _sessions.Session | None = None
        self._inputs: list[Tensor] = []

    def __str__(self) -> str:
        return f"model_path: {self.model_path_}."

    @property
    def _session(self) -> _sessions.Session:
        if self._opened is None:
            raise RuntimeError("The Model has not been built. Call build_from_file first.")
        return self._opened

    def build_from_file(
        self,
        model_path: str | os.PathLike[str],
        model_type: ModelType,
        context: Context | None = None,
        config_path: str = "",
        config_dict: dict[str, dict[str, str]] | None = None,
        dec_key: bytes | None = None,
        dec_mode: str = "AES-GCM",
        dec_num_parallel: int = 0,
    ) -> None:
        """Load a `.mindir` or an `.onnx` file. `dec_key` and `dec_mode` are for an encrypted MindIR file."""
        path = Path(check_type("build_from_file", "model_path", model_path, str, os.PathLike))
        context = Context() if context is None else check_type("build_from_file", "context", context, Context)
        if (
            check_type("build_from_file", "model_type", model_type, ModelType) is ModelType.MINDIR_LITE
            or path.suffix == ".ms"
        ):
            raise NotImplementedError(NO_LITE_FILES)
        if not path.is_file():
            raise RuntimeError(f"For 'build_from_file', the file '{path}' does not exist.")
        check_config("build_from_file", check_type("build_from_file", "config_path", config_path, str), config_dict)
        key = as_key("build_from_file", "dec", dec_key, dec_mode)
        if path.suffix != ".onnx":
            session = _sessions.open_mindir(path, key)
        elif key is None:
            gpu = context.gpu.device_id if context.target != ["cpu"] else None
            session = _sessions.open_onnx(path, threads=context.cpu.thread_num, gpu=gpu)
        else:
            raise NotImplementedError("For 'build_from_file', 'dec_key' is only for MindIR.")
        self._inputs, self._opened, self.model_path_ = list(map(_tensor_for, session.inputs)), session, str(path)

    def get_inputs(self) -> list[Tensor]:
        """The model's own Tensors for its inputs, with -1 for each unknown size."""
        return self._session and list(self._inputs)

    def get_outputs(self) -> list[Tensor]:
        """Tensors with the names, dtypes and shapes of the results."""
        return list(map(_tensor_for, self._session.outputs))

    def _checked(self, owner: str, name: str, values: Any) -> list[Any]:
        if len(check_type(owner, name, values, list)) != len(self._session.inputs):
            reject(ValueError, owner, name, f"a list of {len(self._session.inputs)}", len(values))
        return values

    def resize(self, inputs: list[Tensor], dims: list[list[int]]) -> None:
        """Give the inputs these shapes. Unless MindSpore wrote the file, only sizes that were unknown can change."""
        tensors = [check_type("resize", "inputs", x, Tensor) for x in self._checked("resize", "inputs", inputs)]
        shapes = [check_ints("resize", "dims", shape, minimum=0) for shape in self._checked("resize", "dims", dims)]
        for port, shape in zip(self._session.inputs, shapes, strict=True):
            self._check_shape(port, shape)
        for tensor, shape in zip([*tensors, *self._inputs], shapes * 2, strict=True):
            tensor.shape = list(shape)

    def predict(self, inputs: list[Tensor] | list[np.ndarray], outputs: list[Tensor] | None = None) -> list[Tensor]:
        """The results, as a flat list, for Tensors or NumPy arrays. If `outputs` are given, they get the results."""
        arrays = []
        for port, given in zip(self._session.inputs, self._checked("predict", "inputs", inputs), strict=True):
            is_tensor = isinstance(check_type("predict", "inputs", given, Tensor, np.ndarray), Tensor)
            arrays.append(array := given.get_data_to_numpy() if is_tensor else given)
            if array.dtype != port.dtype:
                reject(RuntimeError, "predict", port.name, f"of dtype {port.dtype}", array.dtype)
            self._check_shape(port, array.shape)
        results = self._session.run(arrays)
        if outputs is not None:
            if len(check_type("predict", "outputs", outputs, list)) != len(results):
                reject(ValueError, "predict", "outputs", f"a list of {len(results)}", len(outputs))
            for tensor, result in zip(outputs, results, strict=True):
                tensor.set_data_from_numpy(result)
            return outputs
        made = list(map(Tensor, results))
        for tensor, port in zip(made, self._session.outputs, strict=False):
            tensor.name = port.name
        return made

    def _check_shape(self, port: Port, shape: Sequence[int]) -> None:
        if not (port.takes(shape) or (self._session.is_elastic and len(shape) == len(port.shape))):
            raise RuntimeError(
                f"The input {port.name!r} was exported with the shape {list(port.shape)}, and cannot have "
                f"{list(shape)}. Export it with that shape, or with None for each size that varies."
            )
