"""`Context`: where and how a model runs."""

from typing import Any, ClassVar

from msjax._core.arguments import check_choice, check_type
from msjax.lite._settings import Check, Settings, count, of_type, one_of

_PRECISION = "enforce_fp32", one_of("enforce_fp32", "preferred_fp16")


def _targets(owner: str, name: str, value: Any) -> list[str]:
    names = [check_type(owner, name, each, str).lower() for each in check_type(owner, name, value, list)]
    return [check_choice(owner, name, each, ("cpu", "gpu", "ascend")) for each in names or [None]]


class _Cpu(Settings):
    _FIELDS: ClassVar[dict[str, tuple[Any, Check]]] = {
        "precision_mode": _PRECISION,
        "thread_num": (0, count),
        "inter_op_parallel_num": (0, count),
        "thread_affinity_mode": (0, one_of(0, 1, 2)),
        "thread_affinity_core_list": (list, of_type(list)),
    }


class _Gpu(Settings):
    _FIELDS: ClassVar[dict[str, tuple[Any, Check]]] = {"precision_mode": _PRECISION, "device_id": (0, count)}


class _Ascend(Settings):
    _FIELDS: ClassVar[dict[str, tuple[Any, Check]]] = {
        "precision_mode": (
            "",
            one_of("enforce_fp32", "preferred_fp32", "enforce_fp16", "enforce_origin", "preferred_optimal"),
        ),
        "device_id": (0, count),
        "rank_id": (0, count),
        "provider": ("", of_type(str)),
    }


class Context(Settings):
    """The `target`, such as `["cpu"]`, and the settings of each kind of device, in `cpu`, `gpu` and `ascend`.

    A MindIR model runs on msjax's device, whatever the target. An ONNX model takes `cpu.thread_num`, and runs on a GPU
    if the target is not the CPU and ONNX Runtime has one. Both compute in the file's own dtypes.
    """

    _FIELDS: ClassVar[dict[str, tuple[Any, Check]]] = {
        "target": (lambda: ["cpu"], _targets),
        "cpu": (_Cpu, of_type(_Cpu)),
        "gpu": (_Gpu, of_type(_Gpu)),
        "ascend": (_Ascend, of_type(_Ascend)),
    }
