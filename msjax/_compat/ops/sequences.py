"""`ops.operations._sequence_ops`: Python's operations on tuples and lists, as primitives."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

from msjax import ops
from msjax._core.tensor import Tensor
from msjax.ops._primitives.primitive import PlainPrimitive

SequenceStack, SequenceUnstack, SequenceConcat = ops.Stack, ops.Unstack, ops.Concat


def _with_slice(sequence: Any, items: Any, *bounds: int | None) -> Any:
    changed = list(sequence)
    changed[slice(*bounds)] = items
    return type(sequence)(changed)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "InSequence": lambda item, sequence: item in sequence,
    "ListAppend": lambda sequence, item: [*sequence, item],
    "ListInsert": lambda sequence, index, item: _with_slice(list(sequence), [item], index, index),
    "ListToTensor": lambda sequence, dtype=None: Tensor(sequence, dtype),
    "ListToTuple": tuple,
    "SequenceAdd": operator.add,
    "SequenceAddN": functools.partial(functools.reduce, operator.add),
    "SequenceCount": operator.countOf,
    "SequenceIndex": lambda sequence, *search: sequence.index(*(each for each in search if each is not None)),
    "SequenceMax": max,
    "SequenceMin": min,
    "SequenceMul": operator.mul,
    "SequenceSlice": lambda sequence, *bounds: sequence[slice(*bounds)],
    "SequenceSliceSetItem": _with_slice,
    "SequenceZerosLike": lambda items: type(items)(
        ops.zeros_like(x) if isinstance(x, Tensor) else x * 0 for x in items
    ),
    "TensorToList": Tensor.tolist,
    "TensorToTuple": lambda x: tuple(x.reshape(-1).tolist()),
    "TupleToList": list,
    "list_equal tuple_equal": operator.eq,
    "list_greater_equal tuple_greater_equal": operator.ge,
    "list_greater_than tuple_greater_than": operator.gt,
    "list_le tuple_le": operator.le,
    "list_lt tuple_lt": operator.lt,
    "make_range": lambda *bounds: tuple(range(*bounds)),
    "sequence_len": len,
    "shape_mul": math.prod,
}

for _names, _function in _OPERATIONS.items():
    globals().update(
        {name: type(name, (PlainPrimitive,), {"__call__": staticmethod(_function)}) for name in _names.split()}
    )
