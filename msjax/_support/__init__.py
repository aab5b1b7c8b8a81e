"""Plumbing that knows nothing of Tensors: errors, threads and files."""
