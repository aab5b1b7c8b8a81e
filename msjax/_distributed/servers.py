"""What stands in for parameter servers: the workers run one program, and each holds a part of every table."""

from typing import Any

from msjax._backend import cluster
from msjax._core.arguments import check_bool, check_choice, refuse_unless
from msjax._distributed import settings

_OF_CONNECTIONS = {"config_file_path": "", "enable_ssl": False, "client_password": "", "server_password": ""}
_given = {"enable_ps": False}


def set_ps_context(**kwargs: Any) -> None:
    """With `enable_ps=True`, train as with parameter servers, but on the workers alone.

    Each worker passes its own batches, and every step is that of their joined batch. The Parameters that have had
    `set_param_ps` are split over the workers. Settings for the servers' connections are refused.

    Examples:
        >>> ms.set_ps_context(enable_ps=True)
        >>> ms.get_ps_context("enable_ps")
        True
        >>> ms.reset_ps_context()
    """
    for name, value in kwargs.items():
        if check_choice("set_ps_context", "keyword", name, [*_given, *_OF_CONNECTIONS]) in _OF_CONNECTIONS:
            refuse_unless("set_ps_context", name, value, _OF_CONNECTIONS[name])
    is_on = check_bool("set_ps_context", "enable_ps", kwargs.get("enable_ps", _given["enable_ps"]))
    if is_on:
        cluster.leave_unless_worker()
    _given["enable_ps"] = is_on
    settings.serve_tables(is_on)


def get_ps_context(attr_key: str) -> Any:
    """The value of a setting of `set_ps_context`, or with "ms_role" that of this process, which is a worker."""
    known = _OF_CONNECTIONS | _given | {"ms_role": "MS_WORKER"}
    return known[check_choice("get_ps_context", "attr_key", attr_key, known)]


def reset_ps_context() -> None:
    """Turn off what `set_ps_context` has turned on."""
    set_ps_context(enable_ps=False)
