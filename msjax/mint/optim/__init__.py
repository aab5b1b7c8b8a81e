"""Optimizers with PyTorch's formulas. They have `param_groups`, as those of `experimental.optim` do."""

from msjax.mint.optim._optimizers import SGD as SGD, Adam as Adam, AdamW as AdamW, FusedAdamW as FusedAdamW
