"""Tensors, their state and the dispatcher. `docs/architecture.md` is the guide."""
