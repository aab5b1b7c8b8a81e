"""The padding arguments of convolutions and pooling."""

from typing import Any

from msjax._core.arguments import check_choice, check_ints, check_type, reject
from msjax._kernels.windows import Padding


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
    if mode == "same":
        return "SAME"
    sides = [size for size in sizes for _ in range(2 * rank // len(sizes))]
    return tuple(zip(sides[::2], sides[1::2], strict=True))
