"""Python's `if`, `while` and `for` on Tensors, compiled from their source. docs/control-flow.md has the method."""
