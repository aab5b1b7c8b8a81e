"""The geometry of sliding windows, which convolution and pooling share."""

from collections.abc import Sequence

from jax import lax

Pairs = tuple[tuple[int, int], ...]
Padding = str | Pairs
""""SAME", or the cells added before and after each spatial axis."""


def extents(window: Sequence[int], dilation: Sequence[int]) -> list[int]:
    return [(size - 1) * rate + 1 for size, rate in zip(window, dilation, strict=True)]


def explicit_padding(sizes: Sequence[int], extent: Sequence[int], stride: Sequence[int], padding: Padding) -> Pairs:
    """The padding as pairs. It raises if no window fits."""
    pairs = tuple(lax.padtype_to_pads(sizes, extent, stride, padding)) if isinstance(padding, str) else padding
    padded = tuple(size + low + high for size, (low, high) in zip(sizes, pairs, strict=True))
    if any(size < needed for size, needed in zip(padded, extent, strict=True)):
        raise ValueError(f"the window {tuple(extent)} is larger than the padded input {padded}")
    return pairs


def ceil_padding(sizes: Sequence[int], extent: Sequence[int], stride: Sequence[int], pairs: Pairs) -> Pairs:
    """`pairs`, lengthened so that a last, partial window counts, provided that it starts before the end padding."""
    lengthened = []
    for size, needed, step, (low, high) in zip(sizes, extent, stride, pairs, strict=True):
        last_start = -(-(size + low + high - needed) // step) * step
        if last_start >= size + low:
            last_start -= step
        lengthened.append((low, max(high, last_start + needed - size - low)))
    return tuple(lengthened)
