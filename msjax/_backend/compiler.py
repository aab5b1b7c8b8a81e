"""The options with which XLA compiles msjax's programs."""

import os

import jax

from msjax._backend import extend
from msjax._backend.eager import ways
from msjax._backend.precision import switches

Options = dict[str, str | bool | int]

_WITH_BARRIERS = ("optimization_barrier", "checkpoint", "remat", "msjax_")  # how those primitives' names begin
_FOR_MEMORY = "CPU_SCHEDULER_TYPE_MEMORY_OPTIMIZED"  # each call gets its scratch memory anew, page by page
# Not convolutions, for which Eigen is mostly faster, and several times so if they have groups.
_FOR_YNNPACK = "LIBRARY_FUSION_TYPE_REDUCE,LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT"


def options(*jaxprs: extend.Jaxpr, splits_weights: bool = False) -> Options:
    """Those for a program that consists of `jaxprs`, or of anything if none is given."""
    # XLA would skip roundings to half precision, and with them the overflows that a loss scale has to notice.
    chosen: Options = {"xla_allow_excess_precision": False}
    target = platform()
    if target == "gpu":  # XLA would compile and time dozens of Triton kernels for each shape of a product
        chosen["xla_gpu_enable_triton_gemm"] = False
    elif target == "cpu":  # where there are such vectors, the steps of a recurrence gain from them
        chosen["xla_cpu_prefer_vector_width"] = 512
        if jax.__version_info__ < (0, 13):  # the option is experimental, and a later XLA may not know it
            chosen["xla_cpu_experimental_ynn_fusion_type"] = _FOR_YNNPACK
    flags = os.environ.get("XLA_FLAGS", "")
    chosen = {name: value for name, value in chosen.items() if f"--{name}" not in flags}
    if switches.value.is_deterministic and target == "gpu":
        chosen["xla_gpu_deterministic_ops"] = True
    if target == "cpu" and (splits_weights or not jaxprs or any(map(_has_barriers, jaxprs))):
        chosen |= _keeping_barriers(splits_weights=splits_weights)
    return chosen


def platform() -> str:
    """What programs are compiled for: "cpu", "gpu" or "tpu"."""
    return ways.default_device().platform


def _has_barriers(jaxpr: extend.Jaxpr) -> bool:
    return any(name.startswith(_WITH_BARRIERS) for name in extend.primitive_names(jaxpr))


def _keeping_barriers(*, splits_weights: bool) -> Options:
    """On CPU, what keeps optimization barriers in force, for recomputation and the replacements, and saves memory.

    Before JAX 0.12, XLA on CPU drops them early. It then merges a recomputed value with the first, and fuses a
    replacement into each of its users. Its quick code for tiny loops aborts on a barrier that was kept, so only a
    program known to have none gets that code. One that `splits_weights` reduces their gradients one by one, since
    each is whole until then.
    """
    passes = ["cse_barrier_expander", *["small-while-loop-hoisting"] * (jax.__version_info__ < (0, 12))]
    passes += ["cpu-all-reduce-combiner"] * splits_weights
    return {"xla_disable_hlo_passes": ",".join(passes), "xla_cpu_scheduler_type": _FOR_MEMORY}
