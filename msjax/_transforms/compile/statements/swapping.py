"""Giving users' functions their code with hooks, for as long as a trace lasts."""

import collections
import contextlib
import threading
import types
from collections.abc import Iterable, Iterator

from msjax._core.scope import current
from msjax._transforms.compile.bystanders import Bystanders
from msjax._transforms.compile.statements.hooks import with_hooks

_lock = threading.Lock()
_originals: dict[types.FunctionType, types.CodeType] = {}
_users = collections.Counter[types.FunctionType]()


def compiling_statements_of(*roots: object) -> contextlib.AbstractContextManager[None]:
    """`compiling_statements` for the functions that `roots` can reach, unless a program's trace has seen to that."""
    return compiling_statements(() if current().compiling else Bystanders(*roots).functions)


@contextlib.contextmanager
def compiling_statements(functions: Iterable[types.FunctionType]) -> Iterator[None]:
    """While this lasts, statements of `functions` that depend on traced Tensors are compiled.

    Other threads may run the same functions meanwhile, and for them the hooks do nothing.
    """
    swapped = []
    try:
        for function in functions:
            with _lock:
                original = _originals.get(function, function.__code__)
                if (hooked := with_hooks(original, function.__globals__)) != original:
                    swapped.append(function)
                    _users[function] += 1
                    _originals[function], function.__code__ = original, hooked
        yield
    finally:
        with _lock:
            for function in swapped:
                _users[function] -= 1
                if not _users[function]:
                    del _users[function]
                    function.__code__ = _originals.pop(function)
