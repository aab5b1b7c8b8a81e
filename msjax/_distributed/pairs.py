"""Messages from one rank to another.

Both ranks must enter a transfer together. So messages wait until one of them is needed, and then all go in an order on
which every rank agrees.
"""

import dataclasses
import zlib
from collections.abc import Callable

import jax
import numpy as np

from msjax._core.scope import current
from msjax._core.tensor import Tensor, wrap
from msjax._distributed import collectives, exchange


@dataclasses.dataclass(eq=False)
class _Message:
    source: int
    target: int
    tensor: Tensor  # for the target, one of that shape and dtype
    tag: int
    deliver: Callable[[Tensor], object]


_waiting: list[_Message] = []


def _check_alike(source: int, target: int, tensor: Tensor, tag: int) -> None:
    what = f"{tensor.size} elements of {tensor.dtype} with the tag {tag} from rank {source} to rank {target}"
    pair = min(source, target), max(source, target)
    first, second = exchange.from_each(pair, np.array(zlib.crc32(what.encode()), np.uint32))
    if first != second:
        raise RuntimeError(f"This rank's next message is of {what}, but the other rank's is not.")


def transferred(source: int, target: int, tensor: Tensor, tag: int) -> Tensor:
    """On the `target` rank the `tensor` of the `source`, and there zeros. Gradients travel the other way."""
    collectives.refuse_if_joint()
    if not current().compiling:
        _check_alike(source, target, tensor, tag)
    pair, rows = (min(source, target), max(source, target)), tensor.reshape(1, tensor.size)
    return collectives.among(pair, "pass" if source < target else "return", rows).reshape(tensor.shape)


def post(source: int, target: int, tensor: Tensor, tag: int, deliver: Callable[[Tensor], object] = id) -> None:
    """Note a message. It travels at the next `flush`, or before the next collective."""
    _waiting.append(_Message(source, target, wrap(tensor._read()), tag, deliver))
    exchange.before_the_next.add(flush)


def flush() -> None:
    """Send and receive all messages that wait."""
    exchange.before_the_next.discard(flush)
    messages = sorted(_waiting, key=lambda message: (message.source, message.target, message.tag))
    _waiting.clear()
    for message in messages:
        arrived = transferred(message.source, message.target, message.tensor, message.tag)
        message.deliver(arrived) if message.target == jax.process_index() else arrived._known()
