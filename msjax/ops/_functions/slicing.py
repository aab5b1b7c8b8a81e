"""Functions that cut a Tensor into pieces, or take or replace one piece."""

import builtins
from collections.abc import Sequence
from typing import Any

from msjax._core.arguments import check_int, check_ints, check_type, reject
from msjax._core.tensor import Tensor
from msjax._core.views import call_views
from msjax._kernels import shape as kernels
from msjax.ops._shaping import axis_of, check_ndim

Sections = int | Sequence[int]


def split(tensor: Tensor, split_size_or_sections: Sections, axis: int = 0) -> tuple[Tensor, ...]:
    """Views of one size, the last perhaps shorter, or of the listed sizes.

    Args:
        split_size_or_sections: The size of each piece, and not their number, or a list with the size of each.
        axis: The one to cut.

    Examples:
        >>> print(*ops.split(ops.arange(5), 2))
        [0 1] [2 3] [4]
        >>> print(*ops.split(ops.arange(5), [1, 4]))
        [0] [1 2 3 4]
    """
    place, name = axis_of("split", "axis", tensor, axis), "split_size_or_sections"
    length = tensor.shape[place]
    if isinstance(split_size_or_sections, Sequence):
        sizes = check_ints("split", name, split_size_or_sections, minimum=0)
        if sum(sizes) != length:
            reject(ValueError, "split", name, f"sizes that add up to {length}", split_size_or_sections)
    else:
        size = check_int("split", name, split_size_or_sections, 1)
        sizes = tuple([min(size, length - start) for start in range(0, length, size)]) or (0,)
    return call_views(kernels.split, tensor, sizes=sizes, axis=place)


def chunk(input: Tensor, chunks: int, axis: int = 0) -> tuple[Tensor, ...]:
    """At most `chunks` views of one size, the last perhaps shorter."""
    place = axis_of("chunk", "axis", input, axis)
    return split(input, max(-(-input.shape[place] // check_int("chunk", "chunks", chunks, 1)), 1), place)


def tensor_split(input: Tensor, indices_or_sections: Sections, axis: int = 0) -> tuple[Tensor, ...]:
    """That many views, whose sizes differ by at most one, or the views between the listed indices."""
    place, name = axis_of("tensor_split", "axis", input, axis), "indices_or_sections"
    if isinstance(indices_or_sections, Sequence):
        cuts = check_ints("tensor_split", name, indices_or_sections)
        bounds = zip((None, *cuts), (*cuts, None), strict=True)
        return tuple([input[_along(place, builtins.slice(*pair))] for pair in bounds])
    count = check_int("tensor_split", name, indices_or_sections, 1)
    size, longer = divmod(input.shape[place], count)
    return split(input, [size + (piece < longer) for piece in range(count)], place)


def vsplit(input: Tensor, indices_or_sections: Sections) -> tuple[Tensor, ...]:
    """`tensor_split` along axis 0."""
    return tensor_split(check_ndim("vsplit", "input", input, 1), indices_or_sections, 0)


def hsplit(input: Tensor, indices_or_sections: Sections) -> tuple[Tensor, ...]:
    """`tensor_split` along axis 1."""
    return tensor_split(check_ndim("hsplit", "input", input, 2), indices_or_sections, 1)


def dsplit(input: Tensor, indices_or_sections: Sections) -> tuple[Tensor, ...]:
    """`tensor_split` along axis 2."""
    return tensor_split(check_ndim("dsplit", "input", input, 3), indices_or_sections, 2)


def unstack(input_x: Tensor, axis: int = 0) -> tuple[Tensor, ...]:
    """The slices along `axis`, which they lack."""
    return call_views(kernels.unstack, input_x, axis=axis_of("unstack", "axis", input_x, axis))


def unbind(input: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    """The same as `unstack`."""
    return unstack(input, axis_of("unbind", "dim", input, dim))


def _along(axis: int, entry: Any) -> tuple[Any, ...]:
    return (builtins.slice(None),) * axis + (entry,)


def narrow(input: Tensor, axis: int, start: int, length: int) -> Tensor:
    """A view of `length` slices along `axis`, from `start` on."""
    place = axis_of("narrow", "axis", input, axis)
    size, first, count = (
        input.shape[place],
        check_int("narrow", "start", start),
        check_int("narrow", "length", length, 0),
    )
    if not -size <= first <= size:
        reject(ValueError, "narrow", "start", f"in [{-size}, {size}]", first)
    first += size * (first < 0)
    if first + count > size:
        reject(ValueError, "narrow", "length", f"at most {size - first}", count)
    return input[_along(place, builtins.slice(first, first + count))]


def slice(input_x: Tensor, begin: Sequence[int] | Tensor, size: Sequence[int] | Tensor) -> Tensor:
    """A view of the block of `size` whose corner is `begin`. A size of -1 reaches the end."""
    shape = check_type("slice", "input_x", input_x, Tensor).shape
    starts, sizes = (
        check_ints("slice", "begin", begin, len(shape), 0),
        check_ints("slice", "size", size, len(shape), -1),
    )
    stops = [whole if span == -1 else start + span for start, span, whole in zip(starts, sizes, shape, strict=True)]
    if any(max(start, stop) > whole for start, stop, whole in zip(starts, stops, shape, strict=True)):
        reject(ValueError, "slice", "size", f"within the shape {shape} from {starts} on", sizes)
    return input_x[tuple(map(builtins.slice, starts, stops))]


def strided_slice(
    input_x: Tensor,
    begin: Sequence[int] | Tensor,
    end: Sequence[int] | Tensor,
    strides: Sequence[int] | Tensor,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Tensor:
    """`input_x[begin[0]:end[0]:strides[0], ...]`, which is a view.

    Bit i of a mask changes entry i: it drops its begin or its end, or makes it `...`, `None` or the int `begin[i]`.
    """
    check_type("strided_slice", "input_x", input_x, Tensor)
    starts = check_ints("strided_slice", "begin", begin)
    stops = check_ints("strided_slice", "end", end, len(starts))
    steps = check_ints("strided_slice", "strides", strides, len(starts))
    if 0 in steps:
        reject(ValueError, "strided_slice", "strides", "nonzero", steps)
    index: list[Any] = []
    for place, (start, stop, step) in enumerate(zip(starts, stops, steps, strict=True)):
        bit = 1 << place
        if bit & (ellipsis_mask | new_axis_mask):
            index.append(... if bit & ellipsis_mask else None)
        elif bit & shrink_axis_mask:
            index.append(0 if bit & begin_mask else start)
        else:
            index.append(builtins.slice(None if bit & begin_mask else start, None if bit & end_mask else stop, step))
    return input_x[tuple(index)]


def _replaced(owner: str, input: Tensor, index: tuple[Any, ...], src: Tensor) -> Tensor:
    result = Tensor.copy(input)
    if check_type(owner, "src", src, Tensor).shape != (shape := result[index].shape):
        reject(ValueError, owner, "src", f"of shape {shape}", src)
    result[index] = src
    return result


def slice_scatter(
    input: Tensor, src: Tensor, axis: int = 0, start: int | None = None, end: int | None = None, step: int = 1
) -> Tensor:
    """A copy of `input` with `src` at `start:end:step` along `axis`."""
    index = _along(axis_of("slice_scatter", "axis", input, axis), builtins.slice(start, end, step))
    return _replaced("slice_scatter", input, index, src)


def select_scatter(input: Tensor, src: Tensor, axis: int, index: int) -> Tensor:
    """A copy of `input` with `src` at `index` along `axis`."""
    place = _along(axis_of("select_scatter", "axis", input, axis), check_int("select_scatter", "index", index))
    return _replaced("select_scatter", input, place, src)
