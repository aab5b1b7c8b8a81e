"""Python's `multiprocessing`, as MindSpore offers it for children that compute. They are spawned: a fork would hang."""

import multiprocessing
from multiprocessing.context import BaseContext
from typing import Any

from msjax._core.arguments import check_choice

_SPAWN = multiprocessing.get_context("spawn")
globals().update({name: getattr(_SPAWN, name, getattr(multiprocessing, name)) for name in multiprocessing.__all__})


def get_context(method: str | None = None) -> BaseContext:
    """The context that spawns, unless `method` names another."""
    return multiprocessing.get_context(method or "spawn")


def set_start_method(method: Any, force: bool = False) -> None:
    """Only "spawn" is possible, since a fork has none of JAX's threads."""
    check_choice("set_start_method", "method", method, ["spawn"])
    multiprocessing.set_start_method(method, force)
