"""The parallel settings as the object that training scripts import from this private module of MindSpore's."""

import functools
from collections.abc import Callable
from typing import Any

from msjax._distributed import settings
from msjax._distributed.groups import WORLD


class _AutoParallelContext:
    """Has `get_NAME()`, `set_NAME(value)` and `get_NAME_is_set()` for each setting."""

    def set_all_reduce_fusion_split_indices(self, indices: list[int], group: str = WORLD) -> None:
        settings.set_auto_parallel_context(all_reduce_fusion_config=indices)

    def get_all_reduce_fusion_split_indices(self, group: str = WORLD) -> list[int]:
        return settings.get_auto_parallel_context("all_reduce_fusion_config")

    def __getattr__(self, method: str) -> Callable[..., Any]:
        verb, _, name = method.removesuffix("_is_set").partition("_")
        if verb not in ("get", "set") or name not in settings.DEFAULTS:
            raise AttributeError(f"msjax does not provide auto_parallel_context().{method}.")
        if method.endswith("_is_set"):
            return lambda: name in settings.given
        if verb == "set":
            return lambda value: settings.set_auto_parallel_context(**{name: value})
        return functools.partial(settings.get_auto_parallel_context, name)


def auto_parallel_context() -> _AutoParallelContext:
    """The settings of `set_auto_parallel_context`."""
    return _AutoParallelContext()
