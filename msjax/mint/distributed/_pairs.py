"""Messages from one rank to another. `src`, `dst` and `peer` are world ranks."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from msjax._core import writes
from msjax._core.arguments import check_choice, check_int, check_type, reject
from msjax._core.tensor import Tensor, wrap
from msjax._distributed import groups, pairs
from msjax._distributed.collectives import Group
from msjax.communication.comm_func import CommHandle
from msjax.mint.distributed._tensors import deliver, is_root


class _Posted(CommHandle):
    def wait(self) -> None:
        """Return once this message, and all others that wait, have gone or arrived."""
        pairs.flush()
        super().wait()


def _checked(owner: str, name: str, tensor: Tensor, peer: int, group: Group, tag: int) -> None:
    check_type(owner, "tensor", tensor, Tensor)
    check_int(owner, "tag", tag)
    if is_root(peer, group):
        reject(ValueError, owner, name, "another rank than this one", peer)


def isend(tensor: Tensor, dst: int = 0, group: Group = None, tag: int = 0) -> CommHandle:
    """Send the present values of `tensor` to the rank `dst`, at the next `wait` or collective."""
    _checked("isend", "dst", tensor, dst, group, tag)
    pairs.post(groups.get_rank(), dst, tensor, tag)
    return _Posted(tensor)


def irecv(tensor: Tensor, src: int = 0, group: Group = None, tag: int = 0) -> CommHandle:
    """Fill `tensor` with what the rank `src` sends, by the time that `wait` returns."""
    _checked("irecv", "src", tensor, src, group, tag)
    pairs.post(src, groups.get_rank(), tensor, tag, lambda arrived: writes.overwrite(tensor, arrived))
    return _Posted(tensor)


def send(tensor: Tensor, dst: int = 0, group: Group = None, tag: int = 0) -> None:
    """Send `tensor` to the rank `dst`, which must `recv` as many elements of that dtype, with the same `tag`."""
    _checked("send", "dst", tensor, dst, group, tag)
    isend(tensor, dst, group, tag).wait()


def recv(tensor: Tensor, src: int = 0, group: Group = None, tag: int = 0) -> int:
    """Fill `tensor` with what the rank `src` sends, and return 0."""
    _checked("recv", "src", tensor, src, group, tag)
    irecv(tensor, src, group, tag).wait()
    return 0


def send_object_list(object_list: list[Any], dst: int, group: Group = None, device: Any = None) -> None:
    """Send these objects, pickled, to the rank `dst`."""
    data = np.frombuffer(pickle.dumps(check_type("send_object_list", "object_list", object_list, list)), np.uint8)
    send(Tensor(data.size), dst, group)
    send(Tensor(data), dst, group)


def recv_object_list(object_list: list[Any], src: int = 0, group: Group = None, device: Any = None) -> int:
    """Replace the items of `object_list` by those that the rank `src` sends, and return `src`."""
    check_type("recv_object_list", "object_list", object_list, list)
    recv(size := Tensor(0), src, group)
    recv(data := Tensor(np.zeros(int(size), np.uint8)), src, group)
    object_list[:] = pickle.loads(data.asnumpy().tobytes())
    return src


@dataclass(eq=False)
class P2POp:
    """One message of `batch_isend_irecv`. `op` is `isend` or `irecv`, or its name."""

    op: Callable[..., Any] | str
    tensor: Tensor
    peer: int
    group: Group = None
    tag: int = 0

    def __post_init__(self) -> None:
        check_choice("P2POp", "op", getattr(self.op, "__name__", self.op), ("isend", "irecv"))
        check_type("P2POp", "tensor", self.tensor, Tensor)
        check_int("P2POp", "tag", self.tag)

    @property
    def _sends(self) -> bool:
        return getattr(self.op, "__name__", self.op) == "isend"


def batch_isend_irecv(p2p_op_list: Sequence[P2POp]) -> list[CommHandle]:
    """Send and receive these messages, in whatever order they are listed. A rank may send to itself."""
    owner = "batch_isend_irecv"
    own = [each for each in p2p_op_list if is_root(check_type(owner, "p2p_op_list", each, P2POp).peer, each.group)]
    sent = [wrap(message.tensor._read()) for message in own if message._sends]
    outputs = [message.tensor for message in own if not message._sends]
    if len(sent) != len(outputs):
        reject(ValueError, owner, "p2p_op_list", "of as many sends as receives for itself", (len(sent), len(outputs)))
    for message in p2p_op_list:
        if message not in own:
            (isend if message._sends else irecv)(message.tensor, message.peer, message.group, message.tag)
    pairs.flush()
    return [deliver(owner, outputs, sent, async_op=True)]  # type: ignore[list-item]
