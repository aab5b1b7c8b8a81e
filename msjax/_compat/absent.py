"""Placeholders for names that msjax lacks: importing one succeeds, and using one raises."""

from typing import Any, NoReturn


class _Placeholder(type):
    """It is a class, so that it can be a base class or an annotation, and sit in a table that is never looked up."""

    _message: str

    def _refuse(cls, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(cls._message)

    __call__ = __bool__ = __iter__ = __contains__ = __getitem__ = __setitem__ = __index__ = __float__ = _refuse

    def __getattr__(cls, name: str) -> NoReturn:
        if name.startswith("_"):  # tools probe classes for such names
            raise AttributeError(cls._message)
        cls._refuse()

    def __eq__(cls, other: object) -> bool:
        return cls is other if isinstance(other, type) else cls._refuse()  # it may stand for a constant

    def __ne__(cls, other: object) -> bool:
        return not cls == other

    __hash__ = type.__hash__


class _Unexamined(_Placeholder):
    """MindSpore's class may be a base of classes that msjax has, so `isinstance` has no safe answer."""

    __instancecheck__ = __subclasscheck__ = _Placeholder._refuse


def refused(name: str, reason: str = "") -> Any:
    """A placeholder for the function or class `name`, such as "nn.PipelineCell". Nothing is an instance of it."""
    message = f"MindSpore has '{name}', but msjax lacks it. {reason}".strip()
    return _Placeholder(name.rpartition(".")[2], (), {"_message": message})


def unexamined(name: str, message: str) -> Any:
    """A placeholder for a name of which msjax knows only that MindSpore has it."""
    return _Unexamined(name, (), {"_message": message})


def is_placeholder(value: Any) -> bool:
    """Whether using `value` raises because msjax lacks it."""
    return isinstance(value, _Placeholder)
