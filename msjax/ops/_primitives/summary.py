"""Operations that hand a value to the next `SummaryRecord.record`, from eager or compiled code."""

import functools
from typing import Any

import jax
import numpy as np

from msjax._backend.callbacks import call_in_order
from msjax._core.arguments import check_type, reject
from msjax._core.scope import current
from msjax._core.tensor import Tensor
from msjax.ops._primitives.primitive import PlainPrimitive

_latest: dict[tuple[str, str], np.ndarray] = {}


def check_summary(owner: str, kind: str, name: Any, value: Any) -> None:
    """Refuse a name, or a value of a shape, that a summary of this kind cannot have."""
    if not isinstance(name, str) or not name:
        reject(ValueError, owner, "name", "a string that is not empty", name)
    check_type(owner, "value", value, Tensor)
    expected, fits = {
        "scalar": ("of one element", value.size == 1),
        "image": ("of shape (N, 1 or 3, H, W)", value.ndim == 4 and value.shape[1] in (1, 3) and value.size > 0),
    }.get(kind, ("of at least one dimension", value.ndim > 0))
    if not fits or value.dtype.is_complex:
        reject(ValueError, owner, "value", f"a real Tensor {expected}", value)


def take_summaries() -> dict[tuple[str, str], np.ndarray]:
    """The last value of each kind and name since the previous call."""
    jax.effects_barrier()
    return {key: _latest.pop(key) for key in list(_latest)}


def _keep(kind: str, name: str, value: Any) -> None:
    _latest[kind, name] = np.array(value)


class _Summary(PlainPrimitive):
    _kind: str

    def __call__(self, name: str, value: Tensor) -> None:
        check_summary(self.name, self._kind, name, value)
        if (known := value._known()) is None:
            call_in_order(
                functools.partial(_keep, self._kind, name), value._read(), is_compiled_by_caller=current().narrow
            )
        else:
            _keep(self._kind, name, known)


class ScalarSummary(_Summary):
    """`op(name, value)` records a number."""

    _kind = "scalar"


class ImageSummary(_Summary):
    """`op(name, value)` records a batch of images (N, C, H, W) as one picture."""

    _kind = "image"


class TensorSummary(_Summary):
    """`op(name, value)` records a whole Tensor."""

    _kind = "tensor"


class HistogramSummary(_Summary):
    """`op(name, value)` records the distribution of a Tensor's elements."""

    _kind = "histogram"
