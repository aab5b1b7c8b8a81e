"""The private names from which libraries build loops and initializers of their own."""

import numpy as np
import pytest
from msjax.train.amp import _add_loss_network, _config_level
from msjax.train.callback import Callback, RunContext, _CallbackManager, _InternalCallbackParam
from msjax.train.model import _StepSync
from msjax.train.summary.summary_record import _get_summary_tensor_data

import msjax as ms
from msjax import nn, ops
from msjax.common.initializer import Initializer, Uniform, _assignment, _init_random_uniform, _register, initializer


def test_a_manager_enters_calls_and_leaves_its_callbacks():
    events = []

    class Noting(Callback):
        def __init__(self, name):
            self.name = name

        def step_end(self, run_context):
            events.append(f"{self.name} {run_context.original_args().step}")

        def __exit__(self, *error):
            events.append(f"{self.name} left")

    context = RunContext(_InternalCallbackParam(step=3))
    with pytest.raises(KeyError), _CallbackManager([_StepSync(), Noting("a"), Noting("b")]) as manager:
        manager.on_train_step_end(context)
        raise KeyError
    assert events == ["a 3", "b 3", "b left", "a left"]


def test_a_registered_initializer_takes_only_free_names():
    @_register("above_five", "uniform")
    class AboveFive(Initializer):
        def _initialize(self, arr):
            _assignment(arr, _init_random_uniform(5, 6, arr.shape))

    assert np.all(np.floor(initializer("above_five", 8).asnumpy()) == 5)
    assert np.abs(initializer("uniform", 8).asnumpy()).max() <= Uniform().scale


def test_summaries_are_taken_once():
    ops.TensorSummary()("layer", ms.Tensor([1.0, 2.0]))
    assert _get_summary_tensor_data()["layer[:Tensor]"].tolist() == [1, 2]
    assert not _get_summary_tensor_data()


def test_the_loss_of_a_half_network_is_full():
    half = ms.Tensor([1.0, 3.0], ms.float16)
    loss = _add_loss_network(nn.Identity(), nn.L1Loss(), _config_level["O3"]["cast_model_type"])(half, half * 2)
    assert loss.dtype == ms.float32 and loss.item() == 2
