"""The arguments that convolutions and pooling share."""

from collections.abc import Sequence
from typing import Any

from msjax._core.arguments import check_bool, check_choice, check_int, check_ints, check_type, reject
from msjax._kernels.windows import Padding

Sizes = int | Sequence[int]


def check_sizes(owner: str, name: str, value: Any, rank: int, minimum: int = 1) -> tuple[int, ...]:
    """One size for each spatial axis, from one for all, one for each, or those after 1s for batch and channels."""
    sizes = check_ints(owner, name, value, minimum=minimum)
    if len(sizes) == rank + 2 and sizes[:2] == (1, 1):
        return sizes[2:]
    if len(sizes) not in (1, rank):
        reject(ValueError, owner, name, f"an int or {rank} ints", value)
    return sizes * (rank // len(sizes))


def is_channels_last(owner: str, data_format: str, rank: int) -> bool:
    """Whether `data_format` puts the channels after the spatial axes."""
    axes = "DHW"[-rank:]
    return check_choice(owner, "data_format", data_format, (f"NC{axes}", f"N{axes}C")).endswith("C")


def check_padding(owner: str, pad_mode: str, padding: Any, rank: int) -> Padding:
    """`pad_mode` and `padding` for a kernel. `padding` has one size, one per axis, or one per side of each axis."""
    mode = check_choice(
        owner, "pad_mode", check_type(owner, "pad_mode", pad_mode, str).lower(), ("valid", "same", "pad")
    )
    sizes = check_ints(owner, "padding", padding, minimum=0)
    if len(sizes) not in (1, rank, 2 * rank):
        reject(ValueError, owner, "padding", f"an int, or {rank} or {2 * rank} ints", padding)
    if mode != "pad" and any(sizes):
        reject(ValueError, owner, "padding", "0 unless 'pad_mode' is 'pad'", padding)
    if mode != "pad":
        return mode.upper()
    sides = [size for size in sizes for _ in range(2 * rank // len(sizes))]
    return tuple(zip(sides[::2], sides[1::2], strict=True))


def conv_settings(
    owner: str, rank: int, stride: Sizes, pad_mode: str, padding: Sizes, dilation: Sizes, groups: int
) -> dict[str, Any]:
    """The settings of the convolution kernels."""
    return {
        "stride": check_sizes(owner, "stride", stride, rank),
        "padding": check_padding(owner, pad_mode, padding, rank),
        "dilation": check_sizes(owner, "dilation", dilation, rank),
        "groups": check_int(owner, "groups", groups, 1),
    }


def check_output_padding(owner: str, value: Sizes, settings: dict[str, Any]) -> tuple[int, ...]:
    """The `output_padding` of a transposed convolution with these `conv_settings`."""
    sizes = check_sizes(owner, "output_padding", value, len(settings["stride"]), minimum=0)
    if any(sizes) and isinstance(settings["padding"], str):
        reject(ValueError, owner, "output_padding", "0 unless 'pad_mode' is 'pad'", value)
    if any(size >= max(limits) for size, *limits in zip(sizes, settings["stride"], settings["dilation"], strict=True)):
        reject(ValueError, owner, "output_padding", "smaller than the stride or the dilation", value)
    return sizes


def pool_settings(
    owner: str, rank: int, kernel_size: Sizes, stride: Sizes | None, pad_mode: str, padding: Sizes, ceil_mode: bool
) -> dict[str, Any]:
    """The settings that the pooling kernels share. Without a stride, windows lie side by side."""
    window = check_sizes(owner, "kernel_size", kernel_size, rank)
    return {
        "window": window,
        "stride": window if stride is None else check_sizes(owner, "stride", stride, rank),
        "padding": check_padding(owner, pad_mode, padding, rank),
        "ceil_mode": check_bool(owner, "ceil_mode", ceil_mode),
    }
