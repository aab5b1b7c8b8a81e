"""The mathematics: pure functions on `jax.Array` that know nothing of `Tensor`. `spec` has the conventions."""
