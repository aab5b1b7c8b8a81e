"""Printing a figure and asserting it."""

import numpy as np


def to_numpy(value):
    """A Tensor of either framework as a NumPy array."""
    return value.asnumpy() if hasattr(value, "asnumpy") else np.asarray(value)


def assert_close(label, found, wanted, limit=1e-4):
    """The largest difference, as a share of the largest wanted value, is at most `limit`."""
    found, wanted = to_numpy(found), to_numpy(wanted)
    assert found.shape == wanted.shape, f"{label}: shape {found.shape}, not {wanted.shape}"
    error = np.abs(found - wanted).max() / np.abs(wanted).max()
    print(f"{label}: relative error {error:.1e}", flush=True)
    assert error <= limit, label


def assert_same(label, found, wanted):
    """The two have the same elements."""
    found, wanted = to_numpy(found).tolist(), to_numpy(wanted).tolist()
    print(f"{label}: {found}", flush=True)
    assert found == wanted, f"{label}: wanted {wanted}"
