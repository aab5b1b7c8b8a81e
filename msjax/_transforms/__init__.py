"""jit, grad, vmap and control flow: each is one lifting of state, plus a JAX transform."""
