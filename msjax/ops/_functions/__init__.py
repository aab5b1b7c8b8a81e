"""The functions of `ops`, a file per family. They handle arguments; `_kernels` does the mathematics."""
