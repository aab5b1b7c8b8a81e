"""Sparse Tensors and their operations."""
