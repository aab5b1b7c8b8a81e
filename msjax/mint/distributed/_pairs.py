"""Messages from one rank to another. msjax has only collectives, so a rank can send only to itself, in a batch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from msjax._core.arguments import check_choice, check_type, refuse_unless, reject
from msjax._core.tensor import Tensor, wrap
from msjax._distributed.collectives import Group
from msjax.mint.distributed._tensors import Handle, deliver, is_root


def _refuse(owner: str, name: str, peer: int, group: Group) -> NoReturn:
    if is_root(peer, group):
        reject(ValueError, owner, name, "another rank than this one", peer)
    raise NotImplementedError(
        f"msjax has no '{owner}' between ranks. Use a collective, such as broadcast or all_to_all."
    )


def send(tensor: Tensor, dst: int = 0, group: Group = None, tag: int = 0) -> NoReturn:
    """Refused."""
    _refuse("send", "dst", dst, group)


def isend(tensor: Tensor, dst: int = 0, group: Group = None, tag: int = 0) -> NoReturn:
    """Refused, except in `batch_isend_irecv`."""
    _refuse("isend", "dst", dst, group)


def recv(tensor: Tensor, src: int = 0, group: Group = None, tag: int = 0) -> NoReturn:
    """Refused."""
    _refuse("recv", "src", src, group)


def irecv(tensor: Tensor, src: int = 0, group: Group = None, tag: int = 0) -> NoReturn:
    """Refused, except in `batch_isend_irecv`."""
    _refuse("irecv", "src", src, group)


def send_object_list(object_list: list[Any], dst: int, group: Group = None, device: Any = None) -> NoReturn:
    """Refused."""
    _refuse("send_object_list", "dst", dst, group)


def recv_object_list(object_list: list[Any], src: int = 0, group: Group = None, device: Any = None) -> NoReturn:
    """Refused."""
    _refuse("recv_object_list", "src", src, group)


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
        refuse_unless("P2POp", "tag", self.tag, 0)


def batch_isend_irecv(p2p_op_list: Sequence[P2POp]) -> list[Handle]:
    """Pair what this rank sends to itself with what it receives, in order, as a ring of one rank does."""
    owner = "batch_isend_irecv"
    for message in p2p_op_list:
        if not is_root(check_type(owner, "p2p_op_list", message, P2POp).peer, message.group):
            _refuse(owner, "peer", message.peer, message.group)
    sent = [wrap(message.tensor._read()) for message in p2p_op_list if message.op in (isend, "isend")]
    outputs = [message.tensor for message in p2p_op_list if message.op in (irecv, "irecv")]
    if len(sent) != len(outputs):
        reject(ValueError, owner, "p2p_op_list", "of as many sends as receives", (len(sent), len(outputs)))
    return [deliver(owner, outputs, sent, async_op=True)]
