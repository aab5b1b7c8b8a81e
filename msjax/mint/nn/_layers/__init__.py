"""The layers of `mint.nn`, a file per family."""
