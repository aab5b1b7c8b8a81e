"""Four steps of THOR. With a python that has MindSpore, this writes `tests/data/thor.json`.

MindSpore's CPU build runs the optimizer that it has for a GPU, but for three kernels, which NumPy stands in for here.
"""

import json
import sys
from pathlib import Path

import numpy as np

RECORD = Path(__file__).resolve().parents[1] / "data" / "thor.json"
OPTIONS = {
    "plain": {},
    "all": {"weight_decay": 0.01, "loss_scale": 8.0, "enable_clip_grad": True},
}


def trained(ms, options, sets_flags=False):
    """Each step's loss, and some of every weight at the end. One layer is wider than a block."""
    nn, random = ms.nn, np.random.RandomState(0)
    layers = [nn.Conv2d(2, 3, 3, stride=2), nn.Tanh(), nn.Flatten(), nn.Dense(12, 130), nn.LayerNorm((130,))]
    net = nn.SequentialCell([*layers, nn.Dense(130, 2)])
    for weight in net.trainable_params():
        weight.set_data(ms.Tensor(random.normal(0, 0.3, weight.shape), ms.float32))
    rates, damping = ms.Tensor([0.01, 0.02, 0.01, 0.02]), ms.Tensor([0.9, 0.8, 0.7, 0.6])
    optimizer = nn.thor(net, rates, damping, 0.9, batch_size=4, frequency=2, **options)
    net.to_float(ms.float32)
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), optimizer, options.get("loss_scale", 1.0))
    losses = []
    for number in range(4):
        if sets_flags:  # as the Model that MindSpore makes for THOR does
            step.add_flags_recursive(thor=number % 2 == 0)
        batch = [ms.Tensor(random.normal(size=shape), ms.float32) for shape in ((4, 2, 4, 4), (4, 2))]
        losses.append(float(step(*batch)))
    return {"losses": losses} | {each.name: each.asnumpy().ravel()[-4:].tolist() for each in net.trainable_params()}


def supply_kernels(ms):
    def inverse_factors(split_dim=0):
        def run(matrix):
            size, matrix = min(split_dim, len(matrix)), matrix.asnumpy()
            blocks = np.tile(np.eye(size), (-(-len(matrix) // size), 1, 1))
            for number, block in enumerate(blocks):
                part = matrix[number * size :, number * size :][:size, :size]
                block[: len(part), : len(part)] = np.linalg.inv(np.linalg.cholesky(part))
            return ms.Tensor(blocks, ms.float32)

        return run

    def between(left, gradient, right):
        from scipy.linalg import block_diag

        rows, columns = gradient.shape
        left, right = block_diag(*left.asnumpy())[:rows, :rows], block_diag(*right.asnumpy()[0])[:columns, :columns]
        return ms.Tensor(left @ gradient.asnumpy() @ right, ms.float32)

    def patches(x):
        windows = np.lib.stride_tricks.sliding_window_view(
            np.pad(x.asnumpy(), [(0, 0)] * 2 + [(0, 1)] * 2), (3, 3), (2, 3)
        )
        return ms.Tensor(windows[:, :, ::2, ::2].transpose(1, 4, 5, 0, 2, 3).copy())

    operations = sys.modules["mindspore.ops.operations"]
    operations.CholeskyTrsm, operations.UpdateThorGradient = inverse_factors, lambda split_dim: between
    sys.modules["mindspore.nn.layer.thor_layer"].ThorIm2Col = lambda **_: patches


if __name__ == "__main__":
    import mindspore

    supply_kernels(mindspore)
    RECORD.write_text(json.dumps({name: trained(mindspore, each, True) for name, each in OPTIONS.items()}) + "\n")
