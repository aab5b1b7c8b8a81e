"""All that completes `nn`."""

from msjax._compat.members import cells as cells, layers as layers, optimizers as optimizers
