"""The private names of `mindspore.log`."""

import contextvars
import functools
import logging
from collections.abc import Callable
from typing import Any, ClassVar

from msjax import log

_is_quiet = contextvars.ContextVar("is_quiet", default=False)


def _is_shown(record: logging.LogRecord) -> bool:
    return record.levelno != logging.WARNING or not _is_quiet.get()


class _LogActionOnce:
    """A decorator that shows the warnings of only the first call under `key`, or with `no_warning` of none."""

    is_logged: ClassVar[dict[str, bool]] = {}

    def __init__(self, logger: Any, key: str, no_warning: bool = False) -> None:
        self.logger, self.key, self.no_warning = logger, key, no_warning

    def __call__(self, func: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(func)
        def quietened(*args: Any, **kwargs: Any) -> Any:
            (self.logger if isinstance(self.logger, logging.Logger) else log._get_logger()).addFilter(_is_shown)
            quiet = self.no_warning or self.key in self.is_logged
            if not quiet:
                self.is_logged[self.key] = True
            token = _is_quiet.set(quiet or _is_quiet.get())
            try:
                return func(*args, **kwargs)
            finally:
                _is_quiet.reset(token)

        return quietened
