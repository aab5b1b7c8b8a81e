"""Differentiation: the tape, `grad` and its kin, hooks and `bprop`."""
