"""MindSpore's private base classes under its names for them, for `isinstance` and for subclasses."""

from msjax.dataset._samplers import _BuiltinSampler
from msjax.dataset.transforms._base import Compound, TensorOperation
from msjax.nn._layers.pooling import _Pool
from msjax.nn._layers.recurrent import _RNNBase as _RNNBase

BuiltinSampler = _BuiltinSampler
CompoundOperation = Compound
TextTensorOperation = ImageTensorOperation = TensorOperation
_PoolNd = _Pool
