"""MindSpore's ways of instructing its compiler. Tracing runs real Python, so most need nothing done."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from msjax._backend import tracing
from msjax._core import unfilled
from msjax._core.arguments import check_choice, check_type
from msjax._core.scope import thread
from msjax._core.tensor import Tensor
from msjax._core.tracked import track

T = TypeVar("T")


def _unchanged(value: T) -> T:
    return value


def jit_class(cls: type[T]) -> type[T]:
    """Make compiled code treat a class's instances as it treats Cells: it notices their attributes and may set them."""
    track(check_type("jit_class", "cls", cls, type))
    return cls


def _seeing_only_constants(fn: Callable[..., Any]) -> Callable[..., Any]:
    def is_variable(value: Any) -> bool:
        return inspect.isfunction(value) or (isinstance(value, Tensor) and tracing.known(value._stored()) is None)

    @functools.wraps(fn)
    def call(*args: Any, **kwargs: Any) -> Any:
        return fn(*(None if thread.in_graph and is_variable(arg) else arg for arg in args), **kwargs)

    return call


def constexpr(
    fn: Callable[..., Any] | None = None,
    get_instance: bool = True,
    name: str | None = None,
    reuse_result: bool = True,
    check: bool = True,
) -> Any:
    """`fn`, since Python on constants runs while tracing anyway. Without `get_instance`, a factory of it.

    MindSpore makes a primitive of it, so in a class it gets no `self`. Without `check`, graph code gives it `None` for
    an argument that is no constant, which is how libraries tell that they are being compiled.

    Examples:
        >>> @ms.constexpr
        ... def halved(size):
        ...     return size // 2
        >>> ms.jit(lambda x: x[: halved(x.shape[0])])(ops.ones(6)).shape
        (3,)
    """
    if fn is None:
        return functools.partial(constexpr, get_instance=get_instance, check=check)
    fn = fn if check else _seeing_only_constants(fn)
    is_in_class = getattr(fn, "__qualname__", "").rpartition(".")[0].rpartition(".")[2] not in ("", "<locals>")
    return (staticmethod(fn) if is_in_class else fn) if get_instance else lambda: fn


def lazy_inline(fn: Callable[..., Any] | None = None, attrs: Any = None, policy: Any = None) -> Any:
    """Decorates the `__init__` of a Cell, whose Parameters are then filled only when they are needed.

    MindSpore also compiles such blocks once for all their instances, which `attrs` and `policy` tune. They are ignored.

    Examples:
        >>> class Block(nn.Dense):
        ...     @ms.lazy_inline
        ...     def __init__(self):
        ...         super().__init__(4, 4)
        >>> Block().weight.has_init
        True
    """
    if fn is None:
        return lazy_inline

    @functools.wraps(fn)
    def __init__(*args: Any, **kwargs: Any) -> Any:
        with unfilled.postponing():
            return fn(*args, **kwargs)

    return fn if isinstance(fn, type) else __init__


def no_inline(fn: Callable[..., Any] | None = None) -> Any:
    """A hint not to inline a function, which changes no result and is ignored."""
    return _unchanged if fn is None else fn


def add_flags(fn: Callable[..., Any] | None = None, **flags: Any) -> Any:
    """Hints on a function for MindSpore's compiler, which are ignored."""
    return _unchanged if fn is None else fn


class JitConfig:
    """Settings for `Cell.set_jit_config`. `jit_syntax_level="STRICT"` forbids most graph breaks. The rest are hints."""

    def __init__(
        self,
        jit_level: str = "",
        exc_mode: str = "auto",
        jit_syntax_level: str = "",
        debug_level: str = "RELEASE",
        infer_boost: str = "off",
        **kwargs: Any,
    ) -> None:
        owner = "JitConfig"
        self.jit_config_dict = kwargs | {
            "jit_level": check_choice(owner, "jit_level", jit_level, ("", "O0", "O1", "O2")),
            "exc_mode": check_choice(owner, "exc_mode", exc_mode, ("auto", "sink", "no_sink")),
            "jit_syntax_level": check_choice(
                owner, "jit_syntax_level", jit_syntax_level, ("", "STRICT", "COMPATIBLE", "LAX")
            ),
            "debug_level": check_choice(owner, "debug_level", debug_level, ("RELEASE", "DEBUG")),
            "infer_boost": check_choice(owner, "infer_boost", infer_boost, ("on", "off")),
        }
