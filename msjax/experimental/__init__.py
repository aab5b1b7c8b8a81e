"""What MindSpore calls experimental."""

from typing import TYPE_CHECKING

from msjax._support.modules import submodule_getter

if not TYPE_CHECKING:
    __getattr__ = submodule_getter(__name__)
