"""Calls whose arguments had another order or meaning. Each is recognised only by something that 2.10 refuses."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from msjax import ops
from msjax._core import dtypes
from msjax._core.arguments import check_choice, reject
from msjax._core.tensor import Tensor

Current = Callable[..., Any]
Recogniser = Callable[[tuple[Any, ...], Mapping[str, Any]], bool]


class Form(NamedTuple):
    """How to tell an old call by its arguments and keywords, and what runs it, given today's function first."""

    recognises: Recogniser
    run: Callable[..., Any]


FORMS: dict[str, Form] = {}


def _form(recognises: Recogniser, *paths: str) -> Callable[[Current], Current]:
    def register(run: Current) -> Current:
        run.__qualname__ = f"The former {paths[0]}"  # for Python's errors about its arguments
        FORMS.update(dict.fromkeys(paths, Form(recognises, run)))
        return run

    return register


def _names(*old: str) -> Recogniser:
    """Recognises a call by any of these keywords."""
    return lambda _, keywords: not keywords.keys().isdisjoint(old)


def _has_text_at(position: int) -> Recogniser:
    return lambda args, _: len(args) > position and isinstance(args[position], str)


def _is_numpy_repeat(args: tuple[Any, ...], keywords: Mapping[str, Any]) -> bool:
    """Today's `repeat` wants a count for every axis, none negative. So `matrix.repeat(2, 0)` has today's meaning."""
    if keywords or len(args) not in (2, 3):
        return False
    x, repeats, *axis = args
    if not axis:
        return x.ndim > 1 and isinstance(repeats, int)
    is_no_count = axis[0] is None or (isinstance(axis[0], int) and axis[0] < 0)
    return x.ndim > 2 or isinstance(repeats, list | tuple) or is_no_count


@_form(_is_numpy_repeat, "Tensor.repeat")
def _repeat(_: Current, x: Tensor, repeats: int | Sequence[int], axis: int | None = None) -> Tensor:
    return ops.repeat_interleave(x.ravel() if axis is None else x, repeats, axis or 0)


@_form(lambda args, keywords: len(args) > 1 or "index" in keywords, "Tensor.item")
def _item(current: Current, x: Tensor, index: int | tuple[int, ...] | None = None) -> Any:
    return current(x if index is None else x[index] if isinstance(index, tuple) else x.ravel()[index])


@_form(_names("size"), "Tensor.expand")
def _expand(current: Current, x: Tensor, size: Sequence[int] | Tensor) -> Tensor:
    return current(x, size)


@_form(lambda args, _: len(args) > 3, "Tensor.baddbmm")
def _baddbmm(current: Current, x: Tensor, batch1: Tensor, batch2: Tensor, beta: float, alpha: float = 1) -> Tensor:
    return current(x, batch1, batch2, beta=beta, alpha=alpha)


@_form(lambda args, keywords: len(args) > 1 or "p" in keywords or "seed" in keywords, "Tensor.bernoulli")
def _bernoulli(_: Current, x: Tensor, p: Tensor | float = 0.5, seed: int | None = None) -> Tensor:
    return ops.bernoulli(x, p, seed)


@_form(_names("output_num"), "ops.split", "Tensor.split")
def _split(_: Current, input_x: Tensor, axis: int = 0, *, output_num: int) -> tuple[Tensor, ...]:
    return ops.Split(axis, output_num)(input_x)


@_form(_names("input_x", "axis", "p", "keep_dims", "epsilon"), "ops.norm", "Tensor.norm")
def _norm(
    _: Current, input_x: Tensor, axis: int | Sequence[int], p: int = 2, keep_dims: bool = False, epsilon: float = 1e-12
) -> Tensor:
    return ops.LpNorm(axis, p, keep_dims, epsilon)(input_x)


def _has_pairs(args: tuple[Any, ...], keywords: Mapping[str, Any]) -> bool:
    if len(args) == 2 and isinstance(args[1], tuple | list) and args[1]:
        return isinstance(args[1][0], tuple | list)
    return "paddings" in keywords


@_form(_has_pairs, "ops.pad")
def _pad(current: Current, input_x: Tensor, paddings: Sequence[Sequence[int]]) -> Tensor:
    if np.shape(paddings) != (input_x.ndim, 2):
        reject(ValueError, "pad", "padding", f"flat, or one pair for each of the {input_x.ndim} axes", paddings)
    return current(input_x, [side for pair in reversed(paddings) for side in pair])


def _is_resize_by_coordinates(args: tuple[Any, ...], keywords: Mapping[str, Any]) -> bool:
    if len(args) > 3 and isinstance(args[3], tuple | list | None):
        return True
    return not keywords.keys().isdisjoint(("roi", "scales", "sizes", "coordinate_transformation_mode"))


@_form(_is_resize_by_coordinates, "ops.interpolate")
def _interpolate(
    _: Current,
    x: Tensor,
    roi: None = None,
    scales: Sequence[float] | None = None,
    sizes: Sequence[int] | None = None,
    coordinate_transformation_mode: str = "align_corners",
    mode: str = "linear",
) -> Tensor:
    if roi is not None:
        reject(ValueError, "interpolate", "roi", "None", roi)
    if (scales is None) == (sizes is None):
        reject(ValueError, "interpolate", "sizes", "given if, and only if, 'scales' is not", sizes)
    if scales is not None:
        if len(scales) != x.ndim or tuple(scales[:2]) != (1, 1):
            reject(ValueError, "interpolate", "scales", f"{x.ndim} factors, of which the first two are 1", scales)
        sizes = [math.floor(size * scale) for size, scale in zip(x.shape[2:], scales[2:], strict=True)]
    if check_choice("interpolate", "mode", mode, ("linear", "bilinear")) == "linear":
        return ops.ResizeLinear1D(coordinate_transformation_mode)(x, sizes or ())
    choices = ("align_corners", "half_pixel", "asymmetric")
    grid = check_choice("interpolate", "coordinate_transformation_mode", coordinate_transformation_mode, choices)
    return ops.ResizeBilinearV2(grid == "align_corners", grid == "half_pixel")(x, sizes or ())


@_form(_has_text_at(2), "ops.conv2d")
def _conv2d(
    current: Current,
    inputs: Tensor,
    weight: Tensor,
    pad_mode: str,
    padding: int | Sequence[int] = 0,
    stride: int | Sequence[int] = 1,
    dilation: int | Sequence[int] = 1,
    group: int = 1,
) -> Tensor:
    return current(inputs, weight, None, stride, pad_mode, padding, dilation, group)


def _is_pool_with_mode(args: tuple[Any, ...], keywords: Mapping[str, Any]) -> bool:
    return _has_text_at(3)(args, keywords) or not keywords.keys().isdisjoint(("strides", "pad_mode", "data_format"))


@_form(_is_pool_with_mode, "ops.avg_pool2d")
def _avg_pool2d(
    _: Current, x: Tensor, kernel_size: Any = 1, strides: Any = 1, pad_mode: str = "valid", data_format: str = "NCHW"
) -> Tensor:
    return ops.AvgPool(kernel_size, strides, pad_mode, data_format)(x)


@_form(_has_text_at(4), "nn.MaxPool2d.__init__", "nn.AvgPool2d.__init__")
def _pool(current: Current, layer: Any, kernel_size: Any, stride: Any, pad_mode: str, data_format: str) -> None:
    current(layer, kernel_size, stride, pad_mode, data_format=data_format)


@_form(_names("data_format"), "nn.BatchNorm3d.__init__")
def _batch_norm_3d(current: Current, *args: Any, data_format: str, **keywords: Any) -> None:
    check_choice("BatchNorm3d", "data_format", data_format, ("NCDHW",))
    current(*args, **keywords)


@_form(_names("vocab_cache_size"), "nn.EmbeddingLookup.__init__")
def _embedding_lookup(current: Current, *args: Any, vocab_cache_size: int, **keywords: Any) -> None:
    current(*args, **keywords)  # the cache was for parameter servers, and changed no result


@_form(lambda args, _: len(args) == 3, "nn.Cell.register_forward_hook", "nn.Cell.register_forward_pre_hook")
def _register_hook(current: Current, cell: Any, hook_fn: Current, with_kwargs: bool) -> Any:
    return current(cell, hook_fn, with_kwargs=with_kwargs)


@_form(_names("seed2"), "ops.standard_normal", "ops.standard_laplace")
def _two_seeds(current: Current, shape: Sequence[int], seed: int = 0, *, seed2: int) -> Tensor:
    return current(shape, seed2 or seed or None)


@_form(_names("out_int32"), "ops.SearchSorted.__init__")
def _search_sorted(current: Current, primitive: Any, *, out_int32: bool, right: bool = False) -> None:
    current(primitive, dtypes.int32 if out_int32 else dtypes.int64, right)


@_form(lambda args, keywords: len(args) < 3 and "padding_value" not in keywords, "ops.matrix_diag_part")
def _matrix_diag_part(current: Current, x: Tensor, k: Any = 0, align: str = "RIGHT_LEFT") -> Tensor:
    return current(x, k, 0, align)
