"""The primitive classes of `ops`, a file per family."""
