"""Mixtures of experts: sorting tokens by their experts, and back."""

from collections.abc import Sequence

from msjax._core.arguments import check_choice, check_int, refuse_unless
from msjax._core.checks import check_indices
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import experts as kernels


def moe_token_permute(
    tokens: Tensor, indices: Tensor, num_out_tokens: int | None = None, padded_mode: bool = False
) -> tuple[Tensor, Tensor]:
    """A copy of each token for each of its experts in `indices`, sorted by expert, and the row that each copy gets.

    Copies past `num_out_tokens`, unless that is `None` or 0, are dropped.
    """
    refuse_unless("moe_token_permute", "padded_mode", padded_mode, False)
    limit = check_int("moe_token_permute", "num_out_tokens", num_out_tokens or 0, 0)
    return call(kernels.permute_tokens, tokens, indices, limit=limit)


def moe_token_unpermute(
    permuted_tokens: Tensor,
    sorted_indices: Tensor,
    probs: Tensor | None = None,
    padded_mode: bool = False,
    restore_shape: Sequence[int] | None = None,
) -> Tensor:
    """Undo `moe_token_permute`, and with `probs` add up each token's weighted copies. A dropped copy is zero."""
    refuse_unless("moe_token_unpermute", "padded_mode", padded_mode, False)
    result = call(kernels.unpermute_tokens, permuted_tokens, sorted_indices, probs)
    rows = max(len(permuted_tokens), sorted_indices.size)
    check_indices("moe_token_unpermute", "sorted_indices", sorted_indices, -1, rows, ValueError)
    return result


def moe_init_routing_v2(
    x: Tensor,
    expert_idx: Tensor,
    active_num: int,
    expert_capacity: int,
    expert_num: int,
    drop_pad_mode: int,
    expert_tokens_count_or_cumsum_flag: int,
    expert_tokens_before_capacity_flag: bool,
) -> tuple[Tensor, ...]:
    """`moe_token_permute` up to `active_num`, or in `drop_pad_mode` 1 to (experts, capacity, H), with -1 for a drop.

    If that mode's flag asks for it, the experts' numbers of tokens follow. The first flag's 1 means running totals.
    """
    owner = "moe_init_routing_v2"
    pads = check_choice(owner, "drop_pad_mode", drop_pad_mode, (0, 1))
    flag = check_choice(owner, "expert_tokens_count_or_cumsum_flag", expert_tokens_count_or_cumsum_flag, (0, 1, 2))
    count = check_int(owner, "expert_num", expert_num, int(bool(pads or flag)))
    if pads:
        capacity = check_int(owner, "expert_capacity", expert_capacity, 1)
        results = call(kernels.permute_to_capacity, x, expert_idx, count=count, capacity=capacity)
    else:
        results = call(kernels.permute_tokens, x, expert_idx, limit=check_int(owner, "active_num", active_num, 0))
    if pads or flag:
        check_indices(owner, "expert_idx", expert_idx, 0, count, ValueError)
    if expert_tokens_before_capacity_flag if pads else flag:
        return *results, call(kernels.count_tokens, expert_idx, count=count, cumulative=not pads and flag == 1)
    return results
