"""What programs for MindSpore 1.10 to 2.7 use, and 2.10 has renamed, reordered or retired.

The tables here are applied to the public modules only, so msjax's own layers know nothing of them.
"""

import functools
from collections.abc import Callable, Mapping
from types import FunctionType, ModuleType
from typing import Any, cast

from msjax._compat.earlier.forms import FORMS, Form
from msjax._compat.earlier.keywords import RENAMED
from msjax._compat.earlier.methods import RETIRED_METHODS
from msjax._core import random
from msjax._core.tensor import Tensor, tensor

_PACKAGES = ("ops", "nn", "numpy")

# Programs say `common.seed.set_seed`, from before functions hid the modules of these names.
vars(random.seed).update(get_seed=random.get_seed, set_seed=random.set_seed)
vars(tensor).update(Tensor=Tensor)


def _accepting(current: Callable[..., Any], name: str, renamed: Mapping[str, str], form: Form | None) -> Any:
    """`current`, which also takes the keywords of `renamed`, and passes the calls that `form` recognises to it."""
    old_keywords = frozenset(renamed)

    @functools.wraps(current)
    def accepting(*args: Any, **keywords: Any) -> Any:
        if form is not None and form.recognises(args, keywords):
            return form.run(current, *args, **keywords)
        if not keywords:
            return current(*args)
        for old in old_keywords.intersection(keywords):
            if renamed[old] in keywords:
                raise TypeError(f"For '{name}', '{old}' is the former name of '{renamed[old]}'. Give only one of them.")
            keywords[renamed[old]] = keywords.pop(old)
        return current(*args, **keywords)

    function = cast(FunctionType, accepting)
    function.__code__ = function.__code__.replace(co_name=current.__name__)  # messages name a call by its frame
    vars(accepting).update(renamed=renamed, former=form and form.run)  # for `msjax check`
    return accepting


@functools.cache
def accept_earlier_calls(module: ModuleType, path: str) -> None:
    """Apply the rows of the tables that belong to `module`, which is at `path` below `msjax`."""
    if path and path not in _PACKAGES:
        return
    for row in RENAMED.keys() | FORMS.keys():
        *parents, name = row.split(".")
        package = parents.pop(0) if parents and parents[0] in _PACKAGES else ""
        if package == path:
            holder = functools.reduce(getattr, parents, module)
            accepting = _accepting(getattr(holder, name), row, RENAMED.get(row, {}), FORMS.get(row))
            if holder is module:  # pickle looks a function up by these
                accepting.__module__, accepting.__qualname__ = module.__name__, name
            setattr(holder, name, accepting)
    if not path:
        for name, method in RETIRED_METHODS.items():
            setattr(Tensor, name, method)
