"""What `import msjax` loads, and the names that it defers."""

import cloudpickle
import pytest
from support import run_python

import msjax as ms
from msjax._support.modules import import_optional

SCRIPT = """
import sys, msjax
print(*sys.modules)
assert {"Model", "nn", "save_checkpoint"} <= set(dir(msjax)) and msjax.Tensor.sum
msjax.alias_mindspore()
from mindspore import Model, nn
assert Model is msjax.train.Model and nn is sys.modules["msjax.nn"]
"""
DEFERRED = ["flax", "optax", "orbax", "google.protobuf", "msjax.dataset", "msjax.nn", "msjax.train"]


def test_importing_msjax_leaves_the_large_parts_for_their_first_use():
    loaded = run_python("-c", SCRIPT).stdout.split()
    assert not set(DEFERRED) & set(loaded), "move the new import into msjax/_lazy.pyi"


def test_a_star_import_takes_the_deferred_names_too():
    names = {}
    exec("from msjax import *", names)
    assert names["load_checkpoint"] is ms.checkpoint.load_checkpoint
    assert names["Tensor"] is ms.Tensor


def test_a_function_that_uses_the_package_can_be_sent_to_a_worker():
    assert cloudpickle.loads(cloudpickle.dumps(lambda: ms.float32))() is ms.float32


def test_a_missing_optional_package_is_named_with_its_extra():
    assert import_optional("json.decoder", "summary").__name__ == "json.decoder"
    with pytest.raises(ModuleNotFoundError, match=r"'absent_package'.*'summary' extra"):
        import_optional("absent_package.part", "summary")
