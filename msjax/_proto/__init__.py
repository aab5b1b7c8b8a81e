"""Code generated from the schemas in `proto/` by `proto/generate`."""
