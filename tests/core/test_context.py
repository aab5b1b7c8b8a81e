import jax
import pytest
from support import run_python

import msjax as ms
from msjax._core import context


def test_hints_are_stored():
    ms.set_context(max_call_depth=2000, device_target="CPU")
    assert (ms.get_context("max_call_depth"), ms.get_context("device_target")) == (2000, "CPU")
    ms.set_context(jit_config={"jit_level": "O1"})
    assert ms.context.get_jit_config() == {"jit_level": "O1"}
    ms.set_device(jax.default_backend().upper())


@pytest.mark.parametrize("bad", [{"modus": 1}, {"mode": 3}, {"device_target": "NPU"}])
def test_bad_settings_are_named_and_change_nothing(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        ms.set_context(**{"mode": ms.GRAPH_MODE, **bad})
    assert ms.get_context("mode") == ms.PYNATIVE_MODE


@pytest.mark.parametrize(("target", "plugin"), [("GPU", "cuda13"), ("TPU", "tpu")])
def test_a_missing_accelerator_is_an_error_with_the_install_command(target, plugin):
    if jax.default_backend() != "cpu":
        pytest.skip("an accelerator is present")
    with pytest.raises(RuntimeError, match=rf'(?s)cannot use a {target}.*pip install "jax\[{plugin}\]".*--device CPU'):
        ms.set_context(device_target=target)
    assert not ms.hal.is_available(target)


@pytest.fixture
def with_a_tpu(monkeypatch):
    devices = jax.local_devices()
    monkeypatch.setattr(jax, "local_devices", lambda backend=None: devices)
    monkeypatch.setattr(jax, "default_backend", lambda: "tpu")
    monkeypatch.setitem(context.settings, "device_target", None)


def test_a_tpu_is_taken_if_jax_has_one(with_a_tpu):
    ms.set_context(device_target="TPU")
    assert ms.get_current_device() == ("TPU", 0)


def test_one_accelerator_stands_in_for_another_with_one_notice(with_a_tpu):
    context._announce_stand_in.cache_clear()
    with pytest.warns(UserWarning, match="no GPU here, so msjax runs on the TPU") as notices:
        ms.set_context(device_target="GPU")
        ms.set_device("GPU")
    assert len(notices) == 1
    assert ms.get_current_device() == ("TPU", 0)


def test_the_environment_overrides_the_programs_device(with_a_tpu, monkeypatch):
    monkeypatch.setenv("MSJAX_DEVICE", "tpu")
    ms.set_context(device_target="CPU")
    assert ms.get_context("device_target") == "TPU"
    monkeypatch.setenv("MSJAX_DEVICE", "cuda")
    with pytest.raises(ValueError, match=r"MSJAX_DEVICE.*cuda"):
        ms.set_device("CPU")


NAMES_A_GPU = """
import jax, mindspore as ms
before = ms.get_context("device_target")
ms.set_context(device_target="GPU", device_id=3)
print(before, ms.get_context("device_target"), *(x.device.platform for x in jax.tree.leaves(ms.ops.ones(2) + 1)))
"""


def test_the_command_line_overrides_the_scripts_device(tmp_path):
    (script := tmp_path / "script.py").write_text(NAMES_A_GPU)
    assert run_python("-m", "msjax", "run", "--device", "cpu", script).stdout.split() == ["CPU", "CPU", "cpu"]


def test_ascend_is_the_best_device_with_one_notice():
    context._announce_stand_in.cache_clear()
    with pytest.warns(UserWarning, match="no Ascend") as notices:
        ms.set_context(device_target="Ascend")
        ms.set_device("Ascend", 0)
    assert [notice.filename for notice in notices] == [__file__]
    assert ms.get_context("device_target") == jax.default_backend().upper()
    assert not ms.hal.is_available("Ascend")


def test_a_tensor_names_the_device_in_use():
    for target in ("CPU", jax.default_backend().upper()):
        ms.set_device(target)
        assert ms.ops.ones(1).device == target


def test_devices_and_their_memory():
    assert ms.hal.device_count() == jax.local_device_count()
    assert ms.device_context.cpu.is_available() and ms.hal.get_device_name(0, "CPU") == "CPU"
    with pytest.raises(ValueError, match="device_id"):
        ms.hal.get_device_name(999)
    (product,) = jax.tree.leaves(ms.ops.ones((300, 300)) @ ms.ops.ones((300, 300)))
    ms.runtime.synchronize()
    assert product.is_ready()
    assert ms.runtime.memory_stats()["max_allocated_memory"] >= ms.runtime.memory_allocated()
    assert not hasattr(ms.runtime, "Stream") and not hasattr(ms.context, "absent")


def test_run_check_names_the_versions_and_the_device(capsys):
    ms.run_check()
    printed = capsys.readouterr().out
    assert all(word in printed for word in (ms.__version__, "2.10.0", jax.__version__, jax.default_backend().upper()))
