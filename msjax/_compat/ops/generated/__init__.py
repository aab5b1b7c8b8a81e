"""`ops.auto_generate`: the primitives behind `mint`, their instances, and their functions."""

import functools
import inspect
import typing  # `Any` is the name of a primitive here
from collections.abc import Callable

from msjax._compat import catalogue, namespaces
from msjax._compat.ops.generated import fused, table
from msjax._core.scope import MISSING
from msjax.ops._primitives.primitive import PlainPrimitive

_OPERATIONS = table.OPERATIONS | fused.OPERATIONS
_ROWS = {name: row for row in _OPERATIONS for name in row.split()}
_PRIMITIVES = "ops.auto_generate.gen_ops_prim"
_IRREGULAR = {"bmm_ext_op": "BatchMatMulExt", "mm_ext_op": "Mm", "inplace_index_add_op": "InplaceIndexAddExt"}


@functools.cache
def _function(row: str) -> Callable[..., typing.Any]:
    """The row's target, but taking every argument by position too, and calling a method's `self` `input`."""
    target = _OPERATIONS[row]
    parameters = list(inspect.signature(target).parameters.values())
    if not any(each.kind is each.KEYWORD_ONLY or each.name == "self" for each in parameters):
        return target
    names = ["input" if each.name == "self" else each.name for each in parameters]
    opened = [
        each.replace(name=name, kind=each.POSITIONAL_OR_KEYWORD) for name, each in zip(names, parameters, strict=True)
    ]
    signature = inspect.Signature(opened)

    @functools.wraps(target)
    def function(*args: typing.Any, **kwargs: typing.Any) -> typing.Any:
        arguments = signature.bind(*args, **kwargs).arguments
        return target(arguments.pop(names[0]), **arguments)

    vars(function)["__signature__"] = signature
    return function


@functools.cache
def _classes_by_instance() -> dict[str, str]:
    names = catalogue.names_in(_PRIMITIVES)
    classes = {name.lower(): name for name in names if name[0].isupper()}
    spelled = {name: name.removesuffix("_op").replace("_", "") for name in names if name.endswith("_op")}
    return {name: classes[key] for name, key in spelled.items() if key in classes} | _IRREGULAR


def _made(name: str) -> typing.Any:
    if name in _ROWS and name[0].isupper():
        members = {"__call__": staticmethod(_function(_ROWS[name])), "__module__": "msjax.ops.auto_generate"}
        return type(name, (PlainPrimitive,), members)
    if name in _ROWS:
        return _function(_ROWS[name])
    if name.endswith("_op") and name in _classes_by_instance():
        found = namespaces.find(_PRIMITIVES, _classes_by_instance()[name])
        return MISSING if found is MISSING else found()
    return MISSING


def __getattr__(name: str) -> typing.Any:
    if (value := _made(name)) is MISSING:
        raise AttributeError(name)
    return globals().setdefault(name, value)
