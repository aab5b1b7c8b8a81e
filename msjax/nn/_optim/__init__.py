"""The optimizers of `nn`, and their schedules. The update rules are Optax transformations in `_kernels`."""
