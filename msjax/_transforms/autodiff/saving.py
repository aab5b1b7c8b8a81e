"""Hooks on what differentiation saves for the backward pass."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any

from msjax._core.arguments import check_type, reject
from msjax._core.tensor import Tensor, wrap


class _Hooks(threading.local):
    pair: tuple[Callable[[Tensor], Any], Callable[[Any], Tensor]] | None = None


hooks = _Hooks()


@contextlib.contextmanager
def _using(pair: Any) -> Iterator[None]:
    before, hooks.pair = hooks.pair, pair
    try:
        yield
    finally:
        hooks.pair = before


def saved_tensors_hooks(pack_hook: Callable[[Tensor], Any], unpack_hook: Callable[[Any], Tensor]) -> Any:
    """A context or decorator in which each Tensor that a gradient will need is stored as `pack_hook(tensor)`.

    The backward pass gets it back from `unpack_hook`. Which Tensors an operation needs is msjax's choice.
    """
    for name, hook in (("pack_hook", pack_hook), ("unpack_hook", unpack_hook)):
        if not callable(hook):
            reject(TypeError, "saved_tensors_hooks", name, "callable", hook)
    return _using((pack_hook, unpack_hook))


register_saved_tensors_hooks = saved_tensors_hooks


def packed(backward: Callable[[list[Any], Any], Any], residuals: list[Any]) -> tuple[Callable[..., Any], list[Any]]:
    """A node's backward function and what it saves, as the present hooks make them."""
    assert hooks.pair is not None
    (pack, unpack), types = hooks.pair, [(residual.shape, residual.dtype) for residual in residuals]

    def unpacking(saved: list[Any], cotangents: Any) -> Any:
        with _using(None):
            tensors = [check_type("saved_tensors_hooks", "unpack_hook's result", unpack(x), Tensor) for x in saved]
        for tensor, (shape, _) in zip(tensors, types, strict=True):
            if tensor.shape != shape:
                reject(ValueError, "saved_tensors_hooks", "unpack_hook's result", f"of shape {shape}", tensor)
        return backward([x.astype(dtype)._stored() for x, (_, dtype) in zip(tensors, types, strict=True)], cotangents)

    with _using(None):
        return unpacking, [pack(wrap(residual)) for residual in residuals]
