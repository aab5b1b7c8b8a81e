"""Compile each model's training step, and attention's gradient, for an H100, and print the memory that XLA plans.

Nothing runs, so no GPU is needed, but JAX's compiler for it is:

    pip install --no-deps jax-cuda12-plugin==VERSION jax-cuda12-pjrt==VERSION nvidia-cuda-nvcc-cu12

VERSION is that of jaxlib. The command fails if a step needs more than 1.1 times as much as Flax's.
"""

import argparse
import importlib.util
import inspect
import os
import sys

from timing import print_header, print_row
from workloads import WORKLOADS

LIMIT = 1.1
# NVIDIA's figures for the SXM card, in the fields of XLA's GpuTargetConfigProto.
H100 = """
platform_name: "CUDA"
device_description_str: "H100 SXM"
runtime_version { major: 12 minor: 9 }
dnn_version_info { major: 9 minor: 7 }
gpu_device_info {
  cuda_compute_capability { major: 9 }
  core_count: 132 fpus_per_core: 128 clock_rate_ghz: 1.98
  device_memory_size: 85000000000 memory_bandwidth: 3350000000000 l2_cache_size: 52428800
  shared_memory_per_core: 233472 shared_memory_per_block: 49152 shared_memory_per_block_optin: 232448
  registers_per_core_limit: 65536 registers_per_block_limit: 65536
  threads_per_core_limit: 2048 threads_per_block_limit: 1024 threads_per_warp: 32
  block_dim_limit_x: 2147483647 block_dim_limit_y: 65535 block_dim_limit_z: 65535
}
"""


def h100s(count):
    """Cards that can be compiled for. The first call must precede JAX's start."""
    if importlib.util.find_spec("jax_cuda12_plugin") is None:
        sys.exit("JAX's CUDA plugin is missing. `python bench/gpu_memory.py --help` says how to install it.")
    (toolkit,) = importlib.util.find_spec("nvidia.cuda_nvcc").submodule_search_locations
    # Tuning and CUB's sort would both ask the card.
    flags = f"--xla_gpu_cuda_data_dir={toolkit} --xla_gpu_autotune_level=0 --xla_gpu_enable_cub_radix_sort=false"
    if "jax" not in sys.modules:
        os.environ.update(JAX_PLATFORMS="cpu", XLA_FLAGS=f"{os.getenv('XLA_FLAGS', '')} {flags}")
    import jax
    from jax.experimental import topologies

    jax.devices()  # which loads the plugin
    return topologies.get_topology_desc(platform="cuda", topology=f"1x1x{count}", target_config=H100).devices


def mebibytes(function, arguments, donate=()):
    """What a call holds at its peak: its arguments, results and scratch memory."""
    import jax

    there = jax.sharding.SingleDeviceSharding(h100s(1)[0])
    types = jax.tree.map(lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=there), arguments)
    plan = jax.jit(function, donate_argnums=donate).lower(*types).compile().memory_analysis()
    held = plan.argument_size_in_bytes + plan.output_size_in_bytes - plan.alias_size_in_bytes
    return (held + plan.temp_size_in_bytes) / 2**20


def of_flax(workload):
    from peers import with_flax

    step, arguments = with_flax.trainer(workload, "jit").first_call
    return mebibytes(inspect.unwrap(step), arguments, donate=0)


def of_msjax(workload):
    import jax
    from peers import with_mindspore

    from msjax._transforms.compile.jit import Call

    step, batch = with_mindspore.trainer(workload, "graph").first_call
    program = Call(step.set_train()._run_, batch, {}, step, "memory").way
    types, updated = program.jaxpr.in_avals, len(program._updated)
    with jax.enable_x64(True):
        return mebibytes(inspect.unwrap(program._executable), (types[:updated], types[updated:]), donate=0)


def of_attention(length):
    """Causal and with dropout, for 16 heads of depth 64 in BFloat16."""
    import jax

    import msjax as ms

    class Total(ms.nn.Cell):
        def construct(self, *qkv):
            return ms.ops.flash_attention_score(*qkv, 16, keep_prob=0.9, input_layout="BNSD", sparse_mode=2).sum()

    apply, params, state = ms.pure(Total())
    gradients = jax.grad(lambda *qkv: apply(params, state, *qkv, key=jax.random.key(0))[0], (0, 1, 2))
    return mebibytes(gradients, [jax.ShapeDtypeStruct((1, 16, length, 64), jax.numpy.bfloat16)] * 3)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--models", nargs="*", choices=WORKLOADS, default=list(WORKLOADS))
    models = parser.parse_args().models
    h100s(1)
    import msjax

    msjax.alias_mindspore()
    msjax.set_context(conv_allow_tf32=True)  # as on a GPU
    print_header("Training step", "Flax, MiB", "msjax / Flax")
    ratios = []
    for workload in map(WORKLOADS.get, models):
        flax = of_flax(workload)
        ratios.append(of_msjax(workload) / flax)
        print_row(workload.title, f"{flax:.1f}", f"{ratios[-1]:.2f}")
    print_header("Attention's gradient, tokens", "MiB")
    for length in (2048, 8192, 32768):
        print_row(f"{length:,}", f"{of_attention(length):.0f}")
    return max(ratios, default=0) > LIMIT


if __name__ == "__main__":
    sys.exit(main())
