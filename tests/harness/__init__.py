"""Cases that are written once, recorded on MindSpore, and replayed on msjax. See docs/development.md."""

from harness.case import Case, bools, floats, given, ints, load_cases

__all__ = ["Case", "bools", "floats", "given", "ints", "load_cases"]
