"""Dropout layers with PyTorch's arguments."""

from msjax import nn

Dropout = nn.DropoutExt
Dropout2d = nn.Dropout2dExt
