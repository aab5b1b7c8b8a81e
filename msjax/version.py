"""The release of MindSpore that msjax follows, and msjax's own."""

__version__ = "2.10.0"
msjax_version = "0.1.0"
