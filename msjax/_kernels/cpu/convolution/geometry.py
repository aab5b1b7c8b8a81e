"""How the windows of a convolution lie on its image."""

import math
from typing import Any, NamedTuple, Self

import jax
import numpy as np
from jax import lax

from msjax._kernels.windows import Pairs, Sizes, extents, window_counts

MOST_TAPS = 64  # each is an operation to compile


class Geometry(NamedTuple):
    """How windows lie on the spatial axes of the image."""

    image: Sizes
    window: Sizes
    stride: Sizes
    padding: Pairs
    image_dilation: Sizes
    window_dilation: Sizes

    @property
    def output(self) -> Sizes:
        stretched = extents(self.image, self.image_dilation)
        return window_counts(stretched, extents(self.window, self.window_dilation), self.stride, self.padding)

    def along(self, axis: int, **changes: Any) -> Self:
        """The same, but for some values on one axis."""
        fields = {name: list(getattr(self, name)) for name in changes}
        for name, value in changes.items():
            fields[name][axis] = value
        return self._replace(**{name: tuple(values) for name, values in fields.items()})  # type: ignore[arg-type]

    def only(self, axes: slice) -> Self:
        """That of some of the axes."""
        return self._replace(**{name: values[axes] for name, values in self._asdict().items()})

    def padded(self, x: jax.Array, first_axis: int) -> jax.Array:
        edges = [(low, high, rate - 1) for (low, high), rate in zip(self.padding, self.image_dilation, strict=True)]
        untouched = [(0, 0, 0)] * (x.ndim - len(edges))
        return lax.pad(x, np.zeros((), x.dtype), [*untouched[:first_axis], *edges, *untouched[first_axis:]])

    def sources(self) -> np.ndarray:
        """For each output pixel and cell of the window, the image's pixel there. Padding is one past the last."""
        pixels = math.prod(self.image)
        found = np.zeros((1, 1), np.int64)
        for count, size, cells, step, (low, _), spacing, rate in zip(self.output, *self, strict=True):
            place, between = np.divmod(np.arange(count)[:, None] * step + np.arange(cells) * rate - low, spacing)
            place[(between > 0) | (place < 0) | (place >= size)] = pixels
            found = (found[:, None, :, None] * size + place[:, None]).reshape(len(found) * count, -1)
        return np.minimum(found, pixels).astype(np.int32)
