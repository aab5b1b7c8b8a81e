"""What a child of `multiprocessing` finds as `mindspore_lite`, for the same reason as `mindspore`."""

import importlib
import sys

import msjax

if __name__ == "mindspore_lite":
    msjax.alias_mindspore()
    sys.modules[__name__] = importlib.import_module("msjax.lite")
