import gc
import os
import zlib

import jax
import pytest
from support import SLOW_CODE_GENERATOR

import msjax as ms
from msjax._backend import disk_cache

pytest.register_assert_rewrite("harness.halves", "harness.other_sizes", "harness.replay")

# Tests compile thousands of tiny programs, which optimisation only slows down.
QUICK_COMPILER = [
    "--xla_backend_optimization_level=0",
    "--xla_llvm_disable_expensive_passes=true",
    "--xla_gpu_autotune_level=0",
    "--xla_cpu_parallel_codegen_split_count=1",
    *([] if SLOW_CODE_GENERATOR else ["--xla_cpu_use_fusion_emitters=false"]),
]
os.environ["XLA_FLAGS"] = " ".join([*QUICK_COMPILER, os.environ.get("XLA_FLAGS", "")])
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # workers and child processes share a GPU
jax.config.update("jax_num_cpu_devices", 4)
disk_cache.use(None)  # tests must neither depend on earlier runs nor leave files
gc.set_threshold(50_000)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run a fixed sample of the tests, in under two minutes")


def pytest_collection_modifyitems(config, items):
    """The sample leaves out the files that mostly wait for other processes."""
    slow = "test_digits_example.py", "test_ranks.py", "test_real_sizes.py", "test_training_scripts.py"

    def is_quick(item):
        return item.path.name not in slow and zlib.crc32(item.nodeid.encode()) % 10 == 0

    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[item for item in items if not is_quick(item)])
        items[:] = filter(is_quick, items)


@pytest.fixture(autouse=True)
def young_heap():
    """Collections look only at what this test makes. With all that JAX has cached, each would take seconds."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def fresh_settings():
    ms.set_seed(0)
    ms.set_context(conv_allow_tf32=False)  # MindSpore's recorded results are a CPU's
    yield
    ms.set_context(mode=ms.PYNATIVE_MODE, jit_syntax_level=ms.LAX, deterministic="OFF")
    ms.reset_auto_parallel_context()


@pytest.fixture(params=[ms.PYNATIVE_MODE, ms.GRAPH_MODE], ids=["pynative", "graph"])
def mode(request):
    ms.set_context(mode=request.param)
    return request.param


@pytest.fixture
def graph_mode():
    ms.set_context(mode=ms.GRAPH_MODE)


@pytest.fixture
def accelerator(monkeypatch):
    """Callbacks see sinking as they do on a GPU or TPU."""
    monkeypatch.setattr("msjax.train._loop.on_accelerator", lambda: True)
