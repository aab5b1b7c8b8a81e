"""Eight water molecules: minimisation, dynamics that conserve the energy, and a trajectory file.

MindSpore 2.10.0 cannot import MindSPONGE, so the figures are from 2.0.0.
"""

import sys
from pathlib import Path

import h5py
import mindspore as ms
import numpy as np
from mindsponge import DynamicUpdater, ForceField, Molecule, Sponge
from mindsponge.callback import RunInfo, WriteH5MD
from mindsponge.control import VelocityVerlet
from mindspore import nn
from mindspore.train import Callback

sys.path.insert(0, str(Path(__file__).parents[1]))
from _figures import compare

STEPS = 400


class Energies(Callback):
    def __init__(self):
        super().__init__()
        self.potential, self.kinetic = [], []

    def step_end(self, run_context):
        state = run_context.original_args()
        self.potential.append(state.energy.asnumpy().item())
        if "kinetics" in state:
            self.kinetic.append(state.kinetics.asnumpy().item())


ms.set_context(mode=ms.GRAPH_MODE)
system = Molecule(template="water.spce.yaml")
for shift in np.eye(3) * 0.3:
    system.reduplicate(shift.tolist())
simulation = Sponge(system, ForceField(system, parameters="SPCE"), nn.Adam(system.trainable_params(), 1e-3))
_, forces = simulation.energy_and_force()
forces = forces.asnumpy().copy()

relaxation = Energies()
simulation.run(40, callbacks=[relaxation])
print(f"minimisation: {relaxation.potential[0]:.3f} to {relaxation.potential[-1]:.3f} kJ/mol")
assert relaxation.potential[-1] < relaxation.potential[0] - 50

dynamics = Energies()
simulation.change_optimizer(DynamicUpdater(system, integrator=VelocityVerlet(system), time_step=2e-4))
simulation.run(STEPS, callbacks=[dynamics, RunInfo(200), WriteH5MD(system, "water.h5md", save_freq=100)])
total = np.add(dynamics.potential, dynamics.kinetic)[1:]
print(f"the total energy varies by {np.ptp(total):.3f} kJ/mol, and the kinetic by {np.ptp(dynamics.kinetic):.3f}")
assert np.ptp(total) < 0.02 * np.ptp(dynamics.kinetic)

with h5py.File("water.h5md") as file:
    frames = file["particles/trajectory/position/value"][:]
assert frames.shape == (4, 24, 3)
compare(
    __file__, 1e-3, forces=forces, minimisation=relaxation.potential, kinetic=dynamics.kinetic[::20], end=frames[-1]
)
