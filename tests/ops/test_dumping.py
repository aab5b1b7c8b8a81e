import jax
import numpy as np

import msjax as ms
from msjax import ops


def test_each_call_dumps_a_numbered_file(tmp_path):
    @ms.jit
    def doubled(x):
        ops.TensorDump()(str(tmp_path / "new" / "x.npy"), 2 * x)
        return 2 * x

    doubled(doubled(ms.tensor([1], ms.bfloat16)))
    jax.effects_barrier()
    ops.tensordump(str(tmp_path / "new" / "y"), ms.tensor([7]))
    files = sorted(tmp_path.glob("new/*.npy"), key=lambda path: int(path.stem.rpartition("_")[2]))
    found = [(path.stem.rpartition("_")[0], np.load(path).tolist()) for path in files]
    assert found == [("x_bfloat16", [2]), ("x_bfloat16", [4]), ("y_int64", [7])]
