"""Arrays as the messages of a summary."""

import io
from typing import Any

import numpy as np

from msjax._proto import anf_ir_pb2
from msjax._proto.summary_pb2 import Summary

_IMAGES_PER_ROW = 8
_MOST_BUCKETS = 90


def data_type(dtype: Any) -> Any:
    """The schema's code for a dtype."""
    return getattr(anf_ir_pb2, f"DT_{dtype.name.upper()}", anf_ir_pb2.DT_UNDEFINED)


def tensor(array: np.ndarray) -> anf_ir_pb2.TensorProto:
    """As in MindSpore, the elements are stored as Float32 whatever the dtype."""
    elements = array.astype(np.float32).ravel().tolist()
    return anf_ir_pb2.TensorProto(dims=array.shape, data_type=data_type(array.dtype), float_data=elements)


def image(batch: np.ndarray) -> Summary.Image:
    """A batch (N, C, H, W), tiled into one RGB picture and scaled to bytes."""
    from PIL import Image

    count, _, height, width = batch.shape
    columns = min(count, _IMAGES_PER_ROW)
    rows = -(-count // columns)
    tiles = np.zeros((rows * columns, 3, height, width), np.float32)
    tiles[:count] = np.nan_to_num(batch.astype(np.float32), posinf=0, neginf=0)
    canvas = tiles.reshape(rows, columns, 3, height, width).transpose(0, 3, 1, 4, 2).reshape(-1, columns * width, 3)
    low, high = canvas.min(), canvas.max()
    canvas = canvas * 255 if low >= 0 and high <= 1 else (canvas - low) * (255 / (high - low + 1))
    Image.fromarray(canvas.astype(np.uint8)).save(png := io.BytesIO(), "PNG")
    return Summary.Image(height=rows * height, width=columns * width, colorspace=3, encoded_image=png.getvalue())


def histogram(array: np.ndarray) -> Summary.Histogram:
    """Buckets of equal width over the finite elements, and counts of the others."""
    values = array.astype(np.float64).ravel()
    found = Summary.Histogram(count=values.size, nan_count=np.isnan(values).sum())
    found.pos_inf_count, found.neg_inf_count = np.isposinf(values).sum(), np.isneginf(values).sum()
    if (finite := values[np.isfinite(values)]).size:
        found.min, found.max, found.sum = finite.min(), finite.max(), finite.sum()
        buckets = 2 if finite.size <= 5 else 3 if finite.size <= 10 else min(finite.size // 10 + 1, _MOST_BUCKETS)
        margin = 0.5 * (found.min == found.max)
        counts, edges = np.histogram(finite, np.linspace(found.min - margin, found.max + margin, buckets + 1))
        for count, left, width in zip(counts, edges, np.diff(edges), strict=False):
            found.buckets.add(left=left, width=width, count=count)
    return found


def summary_value(kind: str, tag: str, value: Any) -> Summary.Value:
    """One entry of a summary."""
    if kind == "scalar":
        return Summary.Value(tag=tag, scalar_value=float(value.item()))
    if kind == "landscape":
        return Summary.Value(tag=tag, loss_landscape=value)
    return Summary.Value(tag=tag, **{kind: {"image": image, "tensor": tensor, "histogram": histogram}[kind](value)})  # type: ignore[arg-type]
