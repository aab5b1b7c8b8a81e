"""All that completes `nn`."""

from msjax import nn
from msjax._compat.members import (
    cells as cells,
    explain_lacking,
    layers as layers,
    optimizers as optimizers,
    selfless as selfless,
)

explain_lacking(nn.Cell, "nn.Cell", ("cell_init_args", "enable_backward_hook", "phase"))
