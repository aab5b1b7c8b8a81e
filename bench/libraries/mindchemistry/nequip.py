"""NequIP: forces as the energy's gradient, their symmetries, and training on energies and forces."""

import sys
from pathlib import Path

import mindspore as ms
import numpy as np
from mindchemistry.cell import Nequip
from mindchemistry.e3.utils import radius_graph_full
from mindspore import nn, ops
from scipy.spatial.transform import Rotation

sys.path.insert(0, str(Path(__file__).parents[1]))
from _figures import compare

ATOMS, STEPS = 5, 30

ms.set_context(mode=ms.GRAPH_MODE)
generator = np.random.RandomState(0)
positions = generator.uniform(-1.2, 1.2, (ATOMS, 3))
kinds, molecule = ms.Tensor(np.arange(ATOMS) % 2, ms.int32), ms.Tensor(np.zeros(ATOMS), ms.int32)
edges, _ = radius_graph_full(ms.Tensor(positions, ms.float32), molecule)
sources, destinations = (ms.Tensor(np.asarray(row), ms.int32) for row in edges)

net = Nequip("4x0e", "4x0e+4x1o+4x1e", "4x0e", r_max=4.0, num_layers=2, num_type=2, num_basis=4, hidden_mul=4, lmax=1)
for weight in net.trainable_params():
    if "bessel" not in weight.name:
        weight.set_data(ms.Tensor(generator.normal(0, 1, weight.shape), weight.dtype))
for _, cell in net.cells_and_names():
    for part in (cell, *getattr(cell, "acts", ())):
        if hasattr(part, "factor"):  # an activation's scale, which is estimated from a random sample
            part.factor = ms.Tensor(1.68, ms.float32)


def energy_of(points):
    return net(molecule, kinds, points, sources, destinations, 1).sum()


energy_and_gradient = ms.value_and_grad(energy_of)


@ms.jit
def compiled(points):
    return energy_and_gradient(points)


def evaluate(points):
    energy, gradient = compiled(ms.Tensor(points, ms.float32))
    return energy.asnumpy().item(), -gradient.asnumpy()


energy, forces = evaluate(positions)
scale = np.abs(forces).max()
shifts = np.eye(ATOMS * 3).reshape(-1, ATOMS, 3) * 5e-3
slopes = [(evaluate(positions - shift)[0] - evaluate(positions + shift)[0]) / 1e-2 for shift in shifts]
rotation = Rotation.from_rotvec([0.3, -1.1, 0.7]).as_matrix()
moved_energy, moved_forces = evaluate(positions @ rotation.T + 0.5)
errors = {
    "forces against finite differences": (np.abs(forces.ravel() - slopes).max() / scale, 2e-3),
    "energy after a rotation": (abs(moved_energy / energy - 1), 1e-4),
    "forces after a rotation": (np.abs(moved_forces - forces @ rotation.T).max() / scale, 1e-4),
    "net force": (np.abs(forces.sum(0)).max() / scale, 1e-4),
}
print(f"energy {energy:.5f}, largest force {scale:.5f}")
for name, (error, limit) in errors.items():
    print(f"{name}: {error:.1e}")
    assert error < limit, name
compare(__file__, 1e-4, energy=energy, forces=forces)
if "--record" in sys.argv:
    sys.exit()  # MindSpore cannot compile the second derivatives that follow

points = ms.Tensor(positions, ms.float32)
springs = ms.Tensor(positions - positions.mean(0), ms.float32) * 0.2
optimizer = nn.Adam(net.trainable_params(), 1e-2)


def loss_of(points):
    energy, gradient = energy_and_gradient(points)
    return (energy - 1) ** 2 + ((gradient - springs) ** 2).sum()


loss_and_gradients = ms.value_and_grad(loss_of, None, optimizer.parameters)


@ms.jit
def step(points):
    loss, gradients = loss_and_gradients(points)
    return ops.depend(loss, optimizer(gradients))


losses = [step(points).asnumpy().item() for _ in range(STEPS)]
print(f"loss: {losses[0]:.5f} to {losses[-1]:.5f}")
assert losses[-1] < losses[0] / 2
