"""The layers and losses of `nn`, a file per family."""
