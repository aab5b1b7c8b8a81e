"""Cases that are written once, recorded on MindSpore, and replayed on msjax. See docs/development.md."""

from harness.case import SHARING, Case, bools, floats, given, ints, load_cases

__all__ = ["SHARING", "Case", "bools", "floats", "given", "ints", "load_cases"]
