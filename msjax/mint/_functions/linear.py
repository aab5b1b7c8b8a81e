"""The fully connected layer's function."""

from msjax import ops

linear = ops.dense
