"""Lite's `Converter`."""

import enum
import os
from pathlib import Path
from typing import Any, ClassVar

from msjax._core.arguments import check_ints, check_type, refuse_unless, reject
from msjax._core.encryption import as_key
from msjax._export._conversion import Conversion, Options
from msjax.lite._settings import Check, Settings, of_type, one_of
from msjax.lite.model import NO_LITE_FILES, ModelType, check_config
from msjax.lite.tensor import DataType, Format


class FmkType(enum.Enum):
    """The format of a model that is to be converted."""

    TF = 0
    CAFFE = 1
    ONNX = 2
    MINDIR = 3
    TFLITE = 4
    PYTORCH = 5


def _shapes(owner: str, name: str, value: Any) -> dict[str, list[int]]:
    items = check_type(owner, name, value, dict).items()
    return {check_type(owner, name, key, str): list(check_ints(owner, name, shape)) for key, shape in items}


class Converter(Settings):
    """Rewrites a MindIR model. Set `input_shape`, `input_format`, `weight_fp16` or a key, and call `convert`.

    The inputs keep their order of axes unless `input_format` is set to `Format.NHWC`. Keys are in hexadecimal.
    `optimize` and `device` change nothing, since the model is optimised for its device when it is loaded.
    """

    _FIELDS: ClassVar[dict[str, tuple[Any, Check]]] = {
        "config_info": (dict, of_type(dict)),
        "weight_fp16": (False, of_type(bool)),
        "input_shape": (dict, _shapes),
        "input_format": (Format.NCHW, one_of(Format.NCHW, Format.NHWC)),
        "input_data_type": (DataType.FLOAT32, one_of(DataType.FLOAT32, DataType.UNKNOWN)),
        "output_data_type": (DataType.FLOAT32, one_of(DataType.FLOAT32, DataType.UNKNOWN)),
        "save_type": (ModelType.MINDIR, of_type(ModelType)),
        "decrypt_key": ("", of_type(str)),
        "decrypt_mode": ("AES-GCM", one_of("AES-GCM", "AES-CBC")),
        "enable_encryption": (False, of_type(bool)),
        "encrypt_key": ("", of_type(str)),
        "infer": (False, of_type(bool)),
        "optimize": ("general", one_of("none", "general", "gpu_oriented", "ascend_oriented")),
        "device": ("", one_of("Ascend")),
    }

    def get_config_info(self) -> dict[str, dict[str, str]]:
        """What `set_config_info` has been given, by section."""
        return self.config_info

    def set_config_info(self, section: str = "", config_info: dict[str, str] | None = None) -> None:
        """Add a section, as if it stood in the `config_file`."""
        if check_type("set_config_info", "section", section, str) and config_info is not None:
            self.config_info[section] = dict(check_type("set_config_info", "config_info", config_info, dict))

    def convert(
        self,
        fmk_type: FmkType,
        model_file: str | os.PathLike[str],
        output_file: str | os.PathLike[str],
        weight_file: str = "",
        config_file: str = "",
    ) -> None:
        """Write `output_file`, with ".mindir" added unless it ends in that or in ".onnx"."""
        if check_type("convert", "fmk_type", fmk_type, FmkType) is not FmkType.MINDIR:
            expected = "FmkType.MINDIR in msjax. Model.build_from_file takes an .onnx file as it is"
            reject(NotImplementedError, "convert", "fmk_type", expected, fmk_type)
        if self.save_type is ModelType.MINDIR_LITE:
            raise NotImplementedError(NO_LITE_FILES)
        refuse_unless("convert", "weight_file", weight_file, "")
        check_config("convert", config_file, self.config_info)
        if not Path(model_file).is_file():
            raise RuntimeError(f"For 'convert', the file '{model_file}' does not exist.")
        target = Path(output_file if Path(output_file).suffix in (".mindir", ".onnx") else f"{output_file}.mindir")
        if self.enable_encryption and target.suffix == ".onnx":
            raise NotImplementedError("For 'Converter', 'enable_encryption' is only for MindIR.")
        key = as_key("Converter", "decrypt", bytes.fromhex(self.decrypt_key) or None, self.decrypt_mode)
        options = Options(self.input_shape, "float16" if self.weight_fp16 else None, self.input_format is Format.NHWC)
        conversion = Conversion(Path(model_file), key, options)
        secret = bytes.fromhex(self.encrypt_key) if self.enable_encryption else None
        conversion.write(target, enc_key=secret)
        if self.infer:
            conversion.difference(target, conversion.random_inputs(), as_key("Converter", "encrypt", secret, "AES-GCM"))
