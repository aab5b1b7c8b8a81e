"""Objects whose attributes are checked when they are set."""

from collections.abc import Callable
from typing import Any, ClassVar

from msjax._core.arguments import check_choice, check_int, check_type

Check = Callable[[str, str, Any], Any]


def of_type(kind: type) -> Check:
    """A check for instances of `kind`."""
    return lambda owner, name, value: check_type(owner, name, value, kind)


def one_of(*choices: Any) -> Check:
    """A check for these values, which have one type."""
    return lambda owner, name, value: check_choice(
        owner, name, check_type(owner, name, value, type(choices[0])), choices
    )


def count(owner: str, name: str, value: Any) -> int:
    """A check for ints from 0 on."""
    return check_int(owner, name, value, 0)


class Settings:
    """`_FIELDS` has the first value and the check of each attribute. No others can be set, so a slip is an error."""

    _FIELDS: ClassVar[dict[str, tuple[Any, Check]]]

    def __init__(self) -> None:
        vars(self).update({name: first() if callable(first) else first for name, (first, _) in self._FIELDS.items()})

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"'{type(self).__name__}' has no setting '{name}'. It has {', '.join(self._FIELDS)}.")

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._FIELDS:
            self.__getattr__(name)
        vars(self)[name] = self._FIELDS[name][1](type(self).__name__, name, value)

    def __str__(self) -> str:
        shown = {name: "***" if name.endswith("_key") and value else value for name, value in vars(self).items()}
        return ",\n".join(f"{name}: {value}" for name, value in shown.items() if not isinstance(value, Settings)) + "."
