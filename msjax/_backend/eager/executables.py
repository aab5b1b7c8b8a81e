"""The executables of eager kernels. JAX frees one with its jitted function, so only bounded caches hold those."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import jax

from msjax._backend import disk_cache, extend
from msjax._backend.eager import ways
from msjax._support import interrupts

KERNELS_KEPT = 2048  # each maps a dozen regions of memory, of which Linux allows a process 65,530
PROGRAMS_KEPT = 128  # each may map a hundred


def _make(executable: "Executable") -> tuple[Callable[..., Any], Any]:
    disk_cache.prepare(on_accelerator=ways.is_accelerated())
    return executable.make(*executable.key)


def first_call(jitted: Any, *operands: Any) -> contextlib.AbstractContextManager[None]:
    """Compile, and give the context for a first call that donates.

    That goes through JAX's Python code, where an interrupt after the donation would lose the old and the new state.
    """
    jitted.lower(*operands).compile()
    return interrupts.postponed()


class Executable:
    """The recipe for a jitted function: `make(*key)` gives that, and whatever else is to be kept with it."""

    __slots__ = ("_hash", "key", "make")

    def __init__(self, make: Callable[..., tuple[Callable[..., Any], Any]], *key: Any) -> None:
        self.make, self.key, self._hash = make, key, hash(key)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Executable) and (self.make, self.key) == (other.make, other.key)

    def __call__(self, *operands: Any) -> list[jax.Array]:
        if extend.current_trace() is extend.EAGER_TRACE:
            return self.made()[0](*operands)
        with extend.in_trace(extend.EAGER_TRACE):
            return self.made()[0](*operands)

    made = functools.lru_cache(maxsize=KERNELS_KEPT)(_make)


class LargeExecutable(Executable):
    """That of a whole program."""

    __slots__ = ()

    made = functools.lru_cache(maxsize=PROGRAMS_KEPT)(_make)
