"""Fourier neural operators in one and two dimensions learn to shift a periodic field.

MindSpore 2.10.0 cannot run this. The figures are from 2.0.0, with stand-ins for newer names that MindFlow imports.
"""

import sys
from pathlib import Path

import mindspore as ms
import numpy as np
from mindflow import FNO1D, FNO2D, RelativeRMSELoss
from mindflow.pde import UnsteadyFlowWithLoss
from mindspore import nn, ops

sys.path.insert(0, str(Path(__file__).parents[1]))
from _figures import compare, set_weights

SIZE, STEPS = 16, 40


def train(kind, axes):
    grids = np.meshgrid(*[np.arange(SIZE) * 2 * np.pi / SIZE] * axes)
    phases = np.random.RandomState(1).uniform(0, 2 * np.pi, (8, axes))
    fields = np.array([sum(np.sin(grid + phase) for grid, phase in zip(grids, row)) for row in phases], np.float32)  # noqa: B905
    inputs, targets = (ms.Tensor(values[..., None, None]) for values in (fields, np.roll(fields, 3, 1)))
    model = kind(1, 1, [4] * axes, [SIZE] * axes, 8, projection_channels=16, n_layers=2, fno_compute_dtype=ms.float32)
    set_weights(model)
    problem = UnsteadyFlowWithLoss(model, loss_fn=RelativeRMSELoss(), data_format="NHWTC")
    optimizer = nn.Adam(model.trainable_params(), 1e-2)
    loss_and_gradients = ms.value_and_grad(problem.get_loss, None, optimizer.parameters)

    @ms.jit
    def step(inputs, targets):
        loss, gradients = loss_and_gradients(inputs, targets)
        return ops.depend(loss, optimizer(gradients))

    losses = [step(inputs, targets).asnumpy().item() for _ in range(STEPS)]
    print(f"{kind.__name__} loss: {losses[0]:.5f} to {losses[-1]:.5f}")
    assert losses[-1] < losses[0] / 4
    return losses[:10]


ms.set_context(mode=ms.GRAPH_MODE)
compare(__file__, 1e-4, losses_1d=train(FNO1D, 1), losses_2d=train(FNO2D, 2))
