"""The functions of `mint` that differ from those of `ops`, a file per family."""
