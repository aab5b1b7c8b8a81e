import itertools
import os

import jax
import pytest

import msjax as ms

pytest.register_assert_rewrite("harness.replay")

# Tests compile thousands of tiny programs, which optimisation only slows down.
QUICK_COMPILER = [
    "--xla_backend_optimization_level=0",
    "--xla_llvm_disable_expensive_passes=true",
    "--xla_cpu_parallel_codegen_split_count=1",
    *(["--xla_cpu_use_fusion_emitters=false"] if jax.__version_info__ < (0, 11) else []),
]
os.environ["XLA_FLAGS"] = " ".join([*QUICK_COMPILER, os.environ.get("XLA_FLAGS", "")])
jax.config.update("jax_default_matmul_precision", "highest")  # accelerators round float32 products by default
jax.config.update("jax_num_cpu_devices", 4)
tests_started = itertools.count(1)


@pytest.fixture(autouse=True)
def fresh_settings():
    ms.set_seed(0)
    yield
    ms.set_context(mode=ms.PYNATIVE_MODE)
    ms.reset_auto_parallel_context()


@pytest.fixture(autouse=True)
def bounded_executables():
    """Each compiled program maps memory, and Linux allows a process only some 65,000 mappings."""
    if next(tests_started) % 400 == 0:
        jax.clear_caches()


@pytest.fixture(params=[ms.PYNATIVE_MODE, ms.GRAPH_MODE], ids=["pynative", "graph"])
def mode(request):
    ms.set_context(mode=request.param)
    return request.param


@pytest.fixture
def graph_mode():
    ms.set_context(mode=ms.GRAPH_MODE)
