"""Tuning of Ascend's kernels. It applies to no other device, so it is ignored."""


def precision_mode(mode: str) -> None:
    """Ascend's mixing of precisions."""


def op_precision_mode(path: str) -> None:
    """Ascend's precision for each operation."""


def matmul_allow_hf32(value: bool) -> None:
    """Ascend's rounding in matrix products."""


def conv_allow_hf32(value: bool) -> None:
    """Ascend's rounding in convolutions."""
