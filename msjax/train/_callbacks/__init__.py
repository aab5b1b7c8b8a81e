"""Callbacks, a file per job."""
