"""What is said when a package is missing."""

import importlib
import importlib.util
from typing import Any


def import_optional(name: str, extra: str) -> Any:
    """The module `name`, whose package comes with one of msjax's extras."""
    package = name.partition(".")[0]
    if importlib.util.find_spec(package) is None:
        advice = f"It comes with msjax's '{extra}' extra, or alone with: pip install {package}"
        raise ModuleNotFoundError(f"This needs the package '{package}', which is not installed. {advice}", name=package)
    return importlib.import_module(name)
