"""The functions of `numpy`, a file per family."""
