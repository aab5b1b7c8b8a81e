"""Bridges between msjax and the rest of JAX."""

from msjax.interop._pure import pure as pure, write_back as write_back
