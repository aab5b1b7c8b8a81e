"""A physics-informed network for Burgers' equation: sampled geometry, SymPy's residual, and second derivatives.

MindSpore 2.10.0 cannot run this. The figures are from 2.0.0, with stand-ins for newer names that MindFlow imports.
"""

import sys
from pathlib import Path

import mindspore as ms
import numpy as np
from mindflow.cell import MultiScaleFCSequential
from mindflow.data import Dataset
from mindflow.geometry import GeometryWithTime, Interval, TimeDomain, generate_sampling_config
from mindflow.pde import Burgers, sympy_to_mindspore
from mindspore import nn, ops
from sympy import pi, sin

sys.path.insert(0, str(Path(__file__).parents[1]))
from _figures import compare, set_weights

POINTS, STEPS = 64, 150


class Problem(Burgers):
    def __init__(self, model):
        super().__init__(model)
        self.start_nodes = sympy_to_mindspore({"start": self.u + sin(pi * self.x)}, self.in_vars, self.out_vars)
        self.wall_nodes = sympy_to_mindspore({"wall": self.u}, self.in_vars, self.out_vars)

    def get_loss(self, inside, start, wall):
        total = 0
        for nodes, points in ((self.pde_nodes, inside), (self.start_nodes, start), (self.wall_nodes, wall)):
            residual = self.parse_node(nodes, inputs=points)[0]
            total += self.loss_fn(residual, ops.zeros_like(residual))
        return total


ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)
region = GeometryWithTime(Interval("x", -1.0, 1.0), TimeDomain("t", 0.0, 1.0))
sampling = {"size": POINTS, "random_sampling": True, "sampler": "uniform"}
region.set_sampling_config(generate_sampling_config(dict.fromkeys(("domain", "IC", "BC", "time"), sampling)))
dataset = Dataset({region: ["domain", "IC", "BC"]}).create_dataset(POINTS, shuffle=False, prebatched_data=True)
inside, start, wall = next(dataset.create_tuple_iterator(num_epochs=1))

model = MultiScaleFCSequential(2, 1, layers=4, neurons=16, act="tanh", num_scales=2)
set_weights(model)
problem = Problem(model)
optimizer = nn.Adam(model.trainable_params(), 5e-3)
loss_and_gradients = ms.value_and_grad(problem.get_loss, None, optimizer.parameters)


@ms.jit
def step(inside, start, wall):
    loss, gradients = loss_and_gradients(inside, start, wall)
    return ops.depend(loss, optimizer(gradients))


losses = [step(inside, start, wall).asnumpy().item() for _ in range(STEPS)]
print(f"loss: {losses[0]:.5f} to {losses[-1]:.5f}")
assert losses[-1] < losses[0] / 3

points, gap = inside.asnumpy(), 1e-2
offsets = np.float32([[0, 0], [gap, 0], [-gap, 0], [0, gap], [0, -gap]])
u, right, left, later, earlier = (model(ms.Tensor(points + offset)).asnumpy().astype(float) for offset in offsets)
expected = (later - earlier + u * (right - left)) / (2 * gap) - problem.mu * (right - 2 * u + left) / gap**2
error = np.abs(problem.parse_node(problem.pde_nodes, inputs=inside)[0].asnumpy() - expected).max()
print(f"the residual against finite differences: {error:.1e}")
assert error < 5e-3
# From the sixth step on, MindSpore 2.0.0 departs from a Float64 computation of the same training.
compare(__file__, 1e-4, points=points[:4], losses=losses[:5])
