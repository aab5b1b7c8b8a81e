"""How JAX is made to run things: traces, jaxprs, and the last steps before XLA."""
