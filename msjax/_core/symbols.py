"""`Symbol`: what is known of a size that is not."""

from typing import Any


class Symbol:
    """A size in the shape of a placeholder, for `Cell.set_inputs` and `export`. It tells more than `None` does.

    Args:
        max: The greatest size, which counts only if it is above `min`.
        min: The least size.
        divisor: The size is a multiple of this, plus `remainder`.
        remainder: See `divisor`.
        unique: All sizes for which this object stands are equal.

    Examples:
        >>> images = Tensor(shape=[None, 3, ms.Symbol(divisor=32), ms.Symbol(divisor=32)], dtype=ms.float32)
        >>> images.shape
        (-1, 3, -1, -1)
    """

    def __init__(
        self, max: int = 0, min: int = 1, divisor: int = 1, remainder: int = 0, unique: bool = False, **kwargs: Any
    ) -> None:
        if kwargs:
            raise TypeError(f"'Symbol' has no argument {next(iter(kwargs))!r}.")
        numbers = {"max": max, "min": min, "divisor": divisor, "remainder": remainder}
        if any(type(number) is not int for number in numbers.values()) or not isinstance(unique, bool):
            raise TypeError(f"For 'Symbol', 'unique' must be a bool and the rest ints, but got {numbers}, {unique!r}.")
        if min < 1 or not 0 <= remainder < divisor:
            raise ValueError(
                f"For 'Symbol', 'min' must be positive and 'remainder' below 'divisor', but got {numbers}."
            )
        self.max, self.min, self.divisor, self.remainder, self.unique = max, min, divisor, remainder, unique

    def allows(self, size: int) -> bool:
        """Whether `size` is one that this describes."""
        return size >= self.min and size % self.divisor == self.remainder and (self.max <= self.min or size <= self.max)

    def __repr__(self) -> str:
        return f"Symbol({', '.join(f'{name}={value}' for name, value in vars(self).items())})"
