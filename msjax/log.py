"""MindSpore's logger, which is `logging.getLogger("msjax")`.

The environment sets it up on first use. `GLOG_v` is the level, from 0 (debug) to 4 (critical), and 2 by default.
With `GLOG_logtostderr=0` lines go to a file under `GLOG_log_dir`, which `logger_maxBytes` and `logger_backupCount`
rotate. A program that has set up Python's root logger gets the lines there, in place of the standard error.
"""

import functools
import logging as logging
import os
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

DEBUG, INFO, WARNING, ERROR, CRITICAL = logging.DEBUG, logging.INFO, logging.WARNING, logging.ERROR, logging.CRITICAL

_LEVELS = {"0": DEBUG, "1": INFO, "2": WARNING, "3": ERROR, "4": CRITICAL}
_FORMAT = "[%(levelname)s] ME(%(process)d:%(thread)d,%(processName)s):%(asctime)s [%(pathname)s:%(lineno)d] %(message)s"


def _setting(name: str, default: str, choices: Any = None) -> str:
    value = os.environ.get(name, "").strip() or default
    if not (value.isdecimal() if choices is None else value in choices):
        expected = "a whole number" if choices is None else f"one of {list(choices)}"
        raise ValueError(f"The environment variable {name} must be {expected}, but is {value!r}.")
    return value


@functools.cache
def _handler() -> logging.Handler:
    handler: logging.Handler
    if _setting("GLOG_logtostderr", "1", ("0", "1")) == "1":
        handler = logging.StreamHandler()
        handler.addFilter(lambda _: not logging.root.handlers)
    else:
        if not os.environ.get("GLOG_log_dir"):  # noqa: SIM112
            raise ValueError("With GLOG_logtostderr=0, the environment variable GLOG_log_dir must name a folder.")
        folder = Path(os.environ["GLOG_log_dir"], f"rank_{_setting('RANK_ID', '0')}", "logs")  # noqa: SIM112
        folder.mkdir(parents=True, exist_ok=True)
        size, count = int(_setting("logger_maxBytes", str(50 * 2**20))), int(_setting("logger_backupCount", "30"))
        handler = RotatingFileHandler(folder / f"mindspore.log.{os.getpid()}", "a", size, count, "utf-8")
    handler.setFormatter(logging.Formatter(_FORMAT))
    return handler


@functools.cache
def _get_logger() -> logging.Logger:
    logger = logging.getLogger("msjax")
    logger.setLevel(logger.level or _LEVELS[_setting("GLOG_v", "2", _LEVELS)])
    logger.addHandler(_handler())
    return logger


def _log(level: int, msg: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    _get_logger().log(level, msg, *args, stacklevel=kwargs.pop("stacklevel", 1) + 2, **kwargs)


def debug(msg: Any, *args: Any, **kwargs: Any) -> None:
    """Log `msg % args` at level 0."""
    _log(DEBUG, msg, args, kwargs)


def info(msg: Any, *args: Any, **kwargs: Any) -> None:
    """Log `msg % args` at level 1."""
    _log(INFO, msg, args, kwargs)


def warning(msg: Any, *args: Any, **kwargs: Any) -> None:
    """Log `msg % args` at level 2, the lowest that shows by default.

    Examples:
        >>> ms.log.warning("Only %d rows are left.", 3)
    """
    _log(WARNING, msg, args, kwargs)


def error(msg: Any, *args: Any, **kwargs: Any) -> None:
    """Log `msg % args` at level 3."""
    _log(ERROR, msg, args, kwargs)


def critical(msg: Any, *args: Any, **kwargs: Any) -> None:
    """Log `msg % args` at level 4."""
    _log(CRITICAL, msg, args, kwargs)


def get_level() -> str:
    """The lowest level that shows, from "0" to "4"."""
    return next((name for name, level in _LEVELS.items() if _get_logger().isEnabledFor(level)), "4")


def get_log_config() -> dict[str, Any]:
    """The settings in force, by the names of their environment variables."""
    if not isinstance(handler := _handler(), RotatingFileHandler):
        return {"GLOG_v": get_level(), "GLOG_logtostderr": "1"}
    rotation = {"logger_maxBytes": handler.maxBytes, "logger_backupCount": handler.backupCount}
    folder = str(Path(handler.baseFilename).parent)
    return {"GLOG_v": get_level(), "GLOG_logtostderr": "0", "GLOG_log_dir": folder, **rotation}
