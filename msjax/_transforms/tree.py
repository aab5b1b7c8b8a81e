"""Splitting arguments and results into their Tensors and a hashable skeleton.

JAX's own flattening will not do: it sorts dicts, and has no place for strings or for Parameters kept by identity.
"""

from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from types import NoneType, SimpleNamespace
from typing import Any

import jax

from msjax._backend import tracing
from msjax._core.parameter import Parameter
from msjax._core.scope import current
from msjax._core.tensor import Tensor, wrap

Skeleton = Any  # nested tuples, always hashable
_TENSOR, _ARRAY, _VALUE = "Tensor", "Array", "Value"
_PLAIN = frozenset({int, bool, str, NoneType})  # the commonest static values, which take the shortest road
_ONLY_TENSOR, _ONLY_INT = frozenset({Tensor}), frozenset({int})
_DEEPEST_RECORD = 3  # objects within objects; a result may also hold a logger, and through it most of the program


@dataclass(frozen=True)
class _Static:
    """A value that cannot be its own key."""

    key: Any
    value: Any = field(compare=False)


def _static(value: Any) -> Skeleton:
    if isinstance(value, float):
        return _Static((type(value), repr(value)), value)  # tells -0.0 from 0.0, and matches NaN
    try:
        hash(value)
    except TypeError:
        return _Static(id(value), value)
    return _VALUE, type(value), value


@dataclass(frozen=True)
class _Record:
    """The layout of a plain object, from which one like it is made without calling its constructor."""

    kind: type
    fields: tuple[str, ...]
    keys: tuple[Any, ...]

    @staticmethod
    def describes(node: Any) -> bool:
        is_simple = type(node).__new__ in (object.__new__, dict.__new__, SimpleNamespace.__new__)
        return is_simple and hasattr(node, "__dict__") and not callable(node)

    @classmethod
    def of(cls, node: Any) -> tuple["_Record", list[Any]]:
        items = dict(node.items()) if isinstance(node, dict) else {}
        return cls(type(node), tuple(vars(node)), tuple(items)), [*vars(node).values(), *items.values()]

    def unflatten(self, children: list[Any]) -> Any:
        made = self.kind.__new__(self.kind)  # type: ignore[call-overload]
        vars(made).update(zip(self.fields, children, strict=False))
        for key, value in zip(self.keys, children[len(self.fields) :], strict=True):
            (OrderedDict if isinstance(made, OrderedDict) else dict).__setitem__(made, key, value)
        return made


def split(tree: Any, *, keep_parameters: bool = False) -> tuple[list[Tensor], Skeleton]:
    """The Tensors and JAX arrays in `tree`, all as Tensors, and the rest. Parameters can be kept with the rest."""
    leaves: list[Tensor] = []
    return leaves, _split(leaves, keep_parameters, None, tree)


# Not a closure: a recursive one is a reference cycle, which would keep the leaves alive until a collection.
def _split(leaves: list[Tensor], keep_parameters: bool, opened: tuple[int, ...] | None, node: Any) -> Skeleton:
    """`opened` has the ids of the plain objects around `node`, and is `None` if such objects are to stay whole."""
    if isinstance(node, Tensor):
        if keep_parameters and isinstance(node, Parameter):
            return _VALUE, id(node), node  # where the ids differ, a comparison ends before it reaches the Tensors
        leaves.append(node)
        return _TENSOR
    kind = type(node)
    if kind in _PLAIN:
        return _VALUE, kind, node
    if kind is tuple and node and _ONLY_INT.issuperset(map(type, node)):
        return _VALUE, kind, node
    if kind is tuple or kind is list:
        return kind, _split_each(leaves, keep_parameters, opened, node)
    if kind is dict:
        return dict, _split_each(leaves, keep_parameters, opened, node.values()), tuple(node)
    if isinstance(node, jax.Array):
        leaves.append(wrap(node))
        return _ARRAY
    if not jax.tree_util.all_leaves([node]):
        children, structure = jax.tree.flatten(node, is_leaf=lambda other: other is not node)
        return structure, _split_each(leaves, keep_parameters, opened, children)
    if opened is not None and len(opened) < _DEEPEST_RECORD and id(node) not in opened and _Record.describes(node):
        record, children = _Record.of(node)
        found: list[Tensor] = []
        parts = _split_each(found, keep_parameters, (*opened, id(node)), children)
        if any(isinstance(tracing.bare(leaf._array), jax.core.Tracer) for leaf in found):
            leaves += found
            return record, parts
    return _static(node)


def _split_each(
    leaves: list[Tensor], keep_parameters: bool, opened: tuple[int, ...] | None, nodes: Collection[Any]
) -> tuple[Skeleton, ...]:
    if _ONLY_TENSOR.issuperset(map(type, nodes)):  # as with gradients and most arguments
        leaves += nodes
        return (_TENSOR,) * len(nodes)
    return tuple([_split(leaves, keep_parameters, opened, node) for node in nodes])


def join(skeleton: Skeleton, leaves: Iterable[Any], *, raw: bool = False) -> Any:
    """The inverse of `split`. With `raw`, each leaf goes in as it is, whether a Tensor or an array stood there."""
    return _join(skeleton, iter(leaves), raw)


def _join(node: Any, leaves: Iterator[Any], raw: bool) -> Any:
    if node is _TENSOR or (raw and node is _ARRAY):
        return next(leaves)
    if node is _ARRAY:
        return next(leaves)._read()
    if isinstance(node, _Static):
        return node.value
    if node[0] is _VALUE:
        return node[2]
    kind, children = node[0], [next(leaves) if child is _TENSOR else _join(child, leaves, raw) for child in node[1]]
    if kind is dict:
        return dict(zip(node[2], children, strict=True))
    return kind(children) if isinstance(kind, type) else kind.unflatten(children)


def plain_values(skeleton: Skeleton) -> Iterator[Any]:
    """The strings and other plain values that were split off from the Tensors."""
    if isinstance(skeleton, tuple):
        if skeleton[0] is _VALUE:
            yield skeleton[2]
        else:
            for child in skeleton[1]:
                yield from plain_values(child)


def as_tensors(tree: Any, kinds: Any) -> Any:
    """`tree` with each leaf that is an instance of `kinds` as a Tensor."""
    return jax.tree.map(
        lambda leaf: Tensor(leaf) if isinstance(leaf, kinds) else leaf, tree, is_leaf=lambda x: isinstance(x, Tensor)
    )


def map_tensors(function: Callable[[Tensor], Any], tree: Any, *, keep_parameters: bool = False) -> Any:
    """`tree` with `function` applied to each Tensor."""
    leaves, skeleton = split(tree, keep_parameters=keep_parameters)
    return join(skeleton, map(function, leaves))


@jax.tree_util.register_dataclass
@dataclass
class Packed:
    """Any value, in a form that JAX's transforms can return."""

    arrays: list[Any]
    skeleton: Skeleton = field(metadata={"static": True})

    def unpack(self) -> Any:
        """The value, with new Tensors."""
        scope = current()
        return _join(self.skeleton, iter([wrap(array, Tensor, scope) for array in self.arrays]), False)


def pack(value: Any, *, keep_parameters: bool = False, for_jax: bool = True) -> Packed:
    """Read the Tensors in `value`, also those that a trace has left in an object such as a dataclass."""
    leaves: list[Tensor] = []
    skeleton = _split(leaves, keep_parameters, (), value)
    return Packed([leaf._read() if for_jax else leaf._stored() for leaf in leaves], skeleton)


def per_tensor(args: Sequence[Any], gradients: Sequence[Any]) -> Iterator[Any]:
    """A gradient for each Tensor in `args`, from one for each argument, which may be a container or `None`."""
    for arg, gradient in zip(args, gradients, strict=True):
        if count := len(split(arg)[0]):
            yield from (
                [None] * count if gradient is None else [gradient] if isinstance(arg, Tensor) else split(gradient)[0]
            )
