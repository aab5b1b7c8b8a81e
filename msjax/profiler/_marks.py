"""Names of the program's own in a trace, and finding traces afterwards."""

import itertools
import os
from pathlib import Path
from typing import Any

import jax

from msjax import log
from msjax._core.arguments import check_type, refuse_unless

_numbers = itertools.count(1)
_open: dict[int, jax.profiler.TraceAnnotation] = {}


class Mstx:
    """Marks and ranges on the host's timeline. `stream` and `domain` are ignored."""

    @staticmethod
    def mark(message: str, stream: Any = None, domain: str = "default") -> None:
        """Note a moment."""
        Mstx.range_end(Mstx.range_start(message))

    @staticmethod
    def range_start(message: str, stream: Any = None, domain: str = "default") -> int:
        """Begin a range, and give the number that `range_end` takes."""
        annotation = _open[number := next(_numbers)] = jax.profiler.TraceAnnotation(
            check_type("mstx", "message", message, str)
        )
        annotation.__enter__()
        return number

    @staticmethod
    def range_end(range_id: int, domain: str = "default") -> None:
        """End a range."""
        if (annotation := _open.pop(range_id, None)) is not None:
            annotation.__exit__(None, None, None)


def analyse(
    profiler_path: str | os.PathLike[str],
    max_process_number: int = 1,
    pretty: bool = False,
    step_list: None = None,
    data_simplification: bool = True,
) -> None:
    """Say how to view the traces below a folder. They need no analysis."""
    refuse_unless("analyse", "step_list", step_list, None)
    if any(Path(profiler_path).rglob("*.xplane.pb")):
        log.warning("The traces in '%s' are ready for XProf, TensorBoard or Perfetto.", profiler_path)
    else:
        log.error("There are no traces in '%s'.", profiler_path)
