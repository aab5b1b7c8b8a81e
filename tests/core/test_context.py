import jax
import pytest

import msjax as ms


def test_hints_are_stored():
    ms.set_context(max_call_depth=2000, device_target="CPU")
    assert (ms.get_context("max_call_depth"), ms.get_context("device_target")) == (2000, "CPU")
    ms.set_device(jax.default_backend().upper())


@pytest.mark.parametrize("bad", [{"modus": 1}, {"mode": 3}, {"device_target": "NPU"}])
def test_bad_settings_are_named_and_change_nothing(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        ms.set_context(**{"mode": ms.GRAPH_MODE, **bad})
    assert ms.get_context("mode") == ms.PYNATIVE_MODE


def test_a_missing_accelerator_is_an_error_and_ascend_a_notice():
    absent = "GPU" if jax.default_backend() != "gpu" else "TPU"
    with pytest.raises(RuntimeError, match=f"cannot use a {absent}.*extra"):
        ms.set_context(device_target=absent)
    with pytest.warns(UserWarning, match="no Ascend"):
        ms.set_context(device_target="Ascend")
    assert ms.get_context("device_target") == jax.default_backend().upper()
