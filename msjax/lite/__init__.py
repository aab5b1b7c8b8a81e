"""MindSpore Lite's Python API, which is `mindspore_lite` under the alias. It runs MindIR on JAX, and ONNX too."""

from msjax.lite.context import Context as Context
from msjax.lite.converter import Converter as Converter, FmkType as FmkType
from msjax.lite.model import Model as Model, ModelType as ModelType
from msjax.lite.tensor import DataType as DataType, Format as Format, Tensor as Tensor
from msjax.version import __version__ as __version__
