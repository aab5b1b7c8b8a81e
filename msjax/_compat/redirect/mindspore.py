"""What a child of `multiprocessing` finds as `mindspore`: it inherits its parent's `sys.path`, but no import hook."""

import sys

import msjax

if __name__ == "mindspore":
    del sys.modules[__name__]
    msjax.alias_mindspore()
