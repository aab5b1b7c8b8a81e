"""Layers that `nn` has under other names."""

from msjax import nn

Dropout = nn.DropoutExt
Dropout2d = nn.Dropout2dExt
Embedding = nn.EmbeddingExt
Hardshrink = nn.HShrink
Hardsigmoid = nn.HSigmoid
Hardswish = nn.HSwish
L1Loss = nn.L1LossExt
LayerNorm = nn.LayerNormExt
LogSoftmax = nn.LogSoftmaxExt
PReLU = nn.PReLUExt
Softshrink = nn.SoftShrink
