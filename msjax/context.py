"""Process-wide settings."""

from typing import TYPE_CHECKING

from msjax._core.context import (
    COMPATIBLE as COMPATIBLE,
    GRAPH_MODE as GRAPH_MODE,
    LAX as LAX,
    PYNATIVE_MODE as PYNATIVE_MODE,
    STRICT as STRICT,
    get_context as get_context,
    set_context as set_context,
)
from msjax._core.modules import submodule_getter

if not TYPE_CHECKING:
    __getattr__ = submodule_getter(__name__)
