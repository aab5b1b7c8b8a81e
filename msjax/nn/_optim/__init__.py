"""The optimizers of `nn`. Their update rules are the Optax transformations in `_kernels.optimizers`."""
