"""Whether an accelerator may round the factors of Float32 products, for speed."""

from msjax._core.arguments import check_bool
from msjax._core.context import set_context


def matmul_allow_tf32(value: bool) -> None:
    """Let matrix products round to TF32, which by default they do not."""
    set_context(matmul_allow_tf32=check_bool("matmul_allow_tf32", "value", value))


def conv_allow_tf32(value: bool) -> None:
    """Let convolutions round to TF32, which by default they do on a GPU."""
    set_context(conv_allow_tf32=check_bool("conv_allow_tf32", "value", value))
