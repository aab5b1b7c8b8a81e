"""Layers that `nn` has under other names."""

from msjax import nn

Embedding = nn.EmbeddingExt
L1Loss = nn.L1LossExt
LayerNorm = nn.LayerNormExt
