"""The base of operations that are configured once and then called."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, Self

from msjax._core.scope import MISSING
from msjax._core.tracked import same_setting
from msjax._distributed.strategies import Strategies


class Primitive:
    """An operation as an object: `ops.Concat(1)(tensors)`. A subclass stores its settings and defines `__call__`."""

    name: str
    _strategies_: Strategies | None = None

    def __init_subclass__(cls) -> None:
        cls.name = cls.__name__

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def attrs(self) -> dict[str, Any]:
        """The settings, by name."""
        return {name: value for name, value in vars(self).items() if name != "name" and not name.startswith("_")}

    def add_prim_attr(self, name: str, value: Any) -> Self:
        """Change a setting, or store a hint for MindSpore's compiler that msjax ignores."""
        arguments = list(inspect.signature(type(self)).parameters)
        if name in arguments and not same_setting(getattr(self, name, MISSING), value):
            # Primitives derive things from their settings when they are made, so this one is made again.
            if not all(hasattr(self, argument) for argument in arguments):
                raise NotImplementedError(f"'{name}' of {self.name} cannot be changed. Give it to the constructor.")
            type(self).__init__(self, **{each: value if each == name else getattr(self, each) for each in arguments})
        elif name not in arguments:
            setattr(self, name, value)
        return self

    def init_prim_io_names(self, inputs: list[str], outputs: list[str]) -> None:
        """Store the names of the inputs and outputs among the settings."""
        self.add_prim_attr("input_names", inputs).add_prim_attr("output_names", outputs)

    def set_device(self, device_target: str) -> Self:
        """Ignored: XLA places operations, with the same results."""
        return self

    def set_prim_instance_name(self, instance_name: str) -> Self:
        """Ignored: the name shows only in MindSpore's graph dumps."""
        return self

    def recompute(self, mode: bool = True) -> Self:
        """Ignored: XLA decides for single operations. `Cell.recompute` is honoured."""
        return self

    def shard(self, in_strategy: Any = None, out_strategy: Any = None) -> Self:
        """In the two automatic parallel modes, split the inputs and outputs over devices, as `Cell.shard` does."""
        self._strategies_ = Strategies.of(self.name, in_strategy, out_strategy)
        self.in_strategy, self.out_strategy = in_strategy, out_strategy
        _honour_strategies(type(self))  # type: ignore[arg-type]
        return self

    def _namesake_(self) -> Any:
        """What runs a subclass that has no `__call__`, if anything does."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if (namesake := self._namesake_()) is not None:
            return namesake(*args, **kwargs)
        raise NotImplementedError(f"The primitive '{self.name}' has no kernel in msjax. Define its __call__.")

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.attrs.items())
        return f"Prim[{self.name}]" + (f"<{settings}>" if settings else "")


@functools.cache
def _honour_strategies(cls: type[Primitive]) -> None:
    """Wrap the `__call__` of a class when one of its instances is first sharded, so that no other class pays."""
    plain = inspect.getattr_static(cls, "__call__")

    def __call__(self: Primitive, *args: Any, **kwargs: Any) -> Any:
        run, strategies = plain.__get__(self, cls), self._strategies_
        if strategies is None:
            return run(*args, **kwargs)
        strategies = strategies.for_primitive(args)
        return strategies.split_outputs(run(*strategies.split_inputs(args), **kwargs))

    cls.__call__ = functools.wraps(cls.__call__)(__call__)  # type: ignore[method-assign]


class PlainPrimitive(Primitive):
    """The base of primitives without settings."""

    def __init__(self) -> None:
        super().__init__(type(self).__name__)


def prim_attr_register(fn: Callable[..., None]) -> Callable[..., None]:
    """A decorator for a primitive's `__init__` that first stores each argument as an attribute."""

    @functools.wraps(fn)
    def init(self: Primitive, *args: Any, **kwargs: Any) -> None:
        bound = inspect.signature(fn).bind(self, *args, **kwargs)
        bound.apply_defaults()
        vars(self).update(list(bound.arguments.items())[1:])
        fn(self, *args, **kwargs)

    return init


prim_arg_register = prim_attr_register
