"""Bridges between msjax and the rest of JAX."""

from msjax.interop._bridges import from_jax as from_jax, from_nnx as from_nnx, to_nnx as to_nnx
from msjax.interop._optax import from_optax as from_optax, to_optax as to_optax
from msjax.interop._pure import pure as pure, write_back as write_back
