"""Ascend's fused kernels that only `ops.auto_generate` has."""

from collections.abc import Sequence
from typing import Any

from msjax import ops
from msjax._compat.ops.generated.table import Operations
from msjax._core import dtypes
from msjax._core.arguments import check_choice, check_float, check_int, check_type, refuse_given, refuse_unless, reject
from msjax._core.checks import check_elements, check_indices
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import experts as kernels
from msjax.ops._functions.paged_attention import reshape_and_cache
from msjax.ops._functions.rotary import apply_rotary_pos_emb_

Tensors = Sequence[Tensor] | None


def _check_groups(owner: str, groups: Tensor, rows: int, cumulative: bool) -> None:
    def is_wrong(given: Any) -> Any:
        ends = given if cumulative else given.cumsum()
        return (ends[1:] < ends[:-1]).any() | (ends[0] < 0) | (ends[-1] > rows)

    expected = f"{'the running totals' if cumulative else 'the sizes'} of groups of at most {rows} rows in all"
    check_elements(ValueError, owner, "group_list", expected, is_wrong, groups)


def grouped_matmul_v4(
    x: Sequence[Tensor],
    weight: Sequence[Tensor],
    bias: Tensors = None,
    scale: None = None,
    offset: None = None,
    antiquant_scale: Tensors = None,
    antiquant_offset: Tensors = None,
    pre_token_scale: None = None,
    group_list: Tensor | None = None,
    activation_input: None = None,
    activation_quant_scale: None = None,
    activation_quant_offset: None = None,
    split_item: int = 0,
    group_type: int = -1,
    group_list_type: int = 0,
    act_type: int = 0,
    output_dtype: dtypes.Type | None = None,
) -> tuple[Tensor, ...]:
    """x · (weight + antiquant_offset) · antiquant_scale + bias, for each item of the lists.

    With `group_type` 0 there is one item, whose runs of rows each have their own matrix. `group_list` has the ends of
    the runs, or for `group_list_type` 1 their sizes. Rows after the last run give zeros.
    """
    owner = "GroupedMatmul"
    refuse_given(owner, scale=scale, offset=offset, pre_token_scale=pre_token_scale, activation_input=activation_input)
    refuse_given(owner, activation_quant_scale=activation_quant_scale, activation_quant_offset=activation_quant_offset)
    refuse_unless(owner, "act_type", act_type, 0)
    is_grouped = check_choice(owner, "group_type", group_type, (-1, 0)) == 0
    check_choice(owner, "split_item", split_item, (3,) if is_grouped else (0,))
    cumulative = check_choice(owner, "group_list_type", group_list_type, (0, 1)) == 0
    groups = check_type(owner, "group_list", group_list, Tensor) if is_grouped else None
    count = 1 if is_grouped else len(x)
    lists = {
        "x": x,
        "weight": weight,
        "bias": bias,
        "antiquant_scale": antiquant_scale,
        "antiquant_offset": antiquant_offset,
    }
    for name, items in lists.items():
        if items is not None and len(check_type(owner, name, items, list, tuple)) != count:
            reject(ValueError, owner, name, f"a list of {count} Tensors", len(items))
    rows = zip(*(items or (None,) * count for items in lists.values()), strict=True)
    results = tuple(call(kernels.grouped_product, *row, groups, cumulative=cumulative) for row in rows)
    if groups is not None:
        _check_groups(owner, groups, len(x[0]), cumulative)
    return results


def grouped_matmul(
    x: Sequence[Tensor],
    weight: Sequence[Tensor],
    bias: Tensors = None,
    scale: None = None,
    offset: None = None,
    antiquant_scale: Tensors = None,
    antiquant_offset: Tensors = None,
    group_list: Tensor | None = None,
    split_item: int = 0,
    group_type: int = -1,
    transpose_a: bool = False,
    transpose_b: bool = False,
) -> tuple[Tensor, ...]:
    """`grouped_matmul_v4` with the ends of the runs, on matrices that may first be transposed."""
    x = [each.swapaxes(-1, -2) for each in x] if transpose_a else x
    weight = [each.swapaxes(-1, -2) for each in weight] if transpose_b else weight
    operands = x, weight, bias, scale, offset, antiquant_scale, antiquant_offset
    return grouped_matmul_v4(*operands, group_list=group_list, split_item=split_item, group_type=group_type)


def _init_routing(x: Tensor, row_idx: Tensor, expert_idx: Tensor, active_num: int) -> tuple[Tensor, ...]:
    limit = check_int("MoeInitRouting", "active_num", active_num, 0)
    results = call(kernels.permute_numbered, x, row_idx, expert_idx, limit=limit)
    check_indices("MoeInitRouting", "row_idx", row_idx, 0, row_idx.size, ValueError)
    return results


def _init_routing_v2(
    x: Tensor,
    expert_idx: Tensor,
    active_num: int,
    expert_capacity: int,
    expert_num: int,
    drop_pad_mode: int,
    expert_tokens_count_or_cumsum_flag: int,
    expert_tokens_before_capacity_flag: bool,
) -> tuple[Tensor, ...]:
    """It always has both counts, of which Ascend fills in only the one that is asked for."""
    flag = expert_tokens_count_or_cumsum_flag
    permuted = ops.moe_init_routing_v2(
        x, expert_idx, active_num, expert_capacity, expert_num, drop_pad_mode, flag, False
    )
    counts = [call(kernels.count_tokens, expert_idx, count=expert_num, cumulative=each) for each in (flag == 1, False)]
    return *permuted[:2], *counts


def _finalize_routing(
    expanded_x: Tensor,
    x1: Tensor,
    x2: Tensor | None = None,
    bias: Tensor | None = None,
    scales: Tensor | None = None,
    expanded_row_idx: Any = None,
    expanded_expert_idx: Tensor | None = None,
) -> Tensor:
    owner, residuals = "MoeFinalizeRouting", [x1] if x2 is None else [x1, x2]
    rows = check_type(owner, "expanded_row_idx", expanded_row_idx, Tensor)
    result = call(kernels.finalize_routing, expanded_x, residuals, bias, scales, rows, expanded_expert_idx)
    check_indices(owner, "expanded_row_idx", rows, 0, len(expanded_x), ValueError)
    if bias is not None and expanded_expert_idx is not None:
        check_indices(owner, "expanded_expert_idx", expanded_expert_idx, 0, len(bias), ValueError)
    return result


def _compute_expert_tokens(sorted_experts: Tensor, num_expert: int) -> Tensor:
    count = check_int("MoeComputeExpertTokens", "num_expert", num_expert, 1)
    return call(kernels.count_tokens, sorted_experts, count=count, cumulative=True)


def _gating_top_k_softmax(x: Tensor, finished: Tensor | None = None, k: int = 1) -> tuple[Tensor, ...]:
    return call(kernels.top_of_softmax, x, finished, k=check_int("MoeGatingTopKSoftmax", "k", k, 1))


def _add_topk_div(
    x: Tensor,
    add_num: Tensor,
    group_num: int,
    group_topk: int,
    n: int,
    k: int,
    activate_type: int = 0,
    is_norm: bool = True,
    scale: float = 2.5,
    mapping_num: None = None,
    mapping_table: None = None,
    enable_expert_mapping: bool = False,
) -> tuple[Tensor, Tensor]:
    owner = "FusedAddTopKDiv"
    refuse_unless(owner, "activate_type", activate_type, 0)
    refuse_unless(owner, "is_norm", is_norm, True)
    refuse_unless(owner, "enable_expert_mapping", enable_expert_mapping, False)
    return call(
        kernels.top_of_groups,
        x,
        add_num,
        groups=check_int(owner, "group_num", group_num, 1),
        kept_groups=check_int(owner, "group_topk", group_topk, 1),
        judges=check_int(owner, "n", n, 1),
        k=check_int(owner, "k", k, 1),
        scale=check_float(owner, "scale", scale),
    )


def _as_bytes(x: Tensor) -> Tensor:
    return ops.round(x).clamp(-128, 127).astype(dtypes.int8)


def _quantize(
    x: Tensor,
    scale: Tensor,
    offset: Tensor,
    sqrt_mode: bool = False,
    rounding_mode: str = "ROUND",
    dst_type: dtypes.Type = dtypes.int8,
) -> Tensor:
    refuse_unless("QuantV2", "rounding_mode", rounding_mode, "ROUND")
    refuse_unless("QuantV2", "dst_type", dst_type, dtypes.int8)
    return _as_bytes(x.float() * scale.float() ** (2 if sqrt_mode else 1) + offset.float())


def _quantize_rows(x: Tensor, smooth_scales: Tensor | None = None) -> tuple[Tensor, Tensor]:
    smoothed = x.float() if smooth_scales is None else x.float() * smooth_scales.float()
    scale = ops.amax(smoothed.abs(), -1) / 127
    return _as_bytes(smoothed / ops.where(scale == 0, 1.0, scale).unsqueeze(-1)), scale


OPERATIONS: Operations = {
    "DynamicQuantExt": _quantize_rows,
    "FormatCast format_cast": lambda input, acl_format: input,  # XLA picks the layout in memory
    "FusedAddTopKDiv fused_add_topk_div": _add_topk_div,
    "GroupedMatmulV4 grouped_matmul_v4": grouped_matmul_v4,
    "MoeComputeExpertTokens moe_compute_expert_tokens": _compute_expert_tokens,
    "MoeFinalizeRouting moe_finalize_routing": _finalize_routing,
    "MoeGatingTopKSoftmax": _gating_top_k_softmax,
    "MoeInitRouting moe_init_routing": _init_routing,
    "MoeInitRoutingV2": _init_routing_v2,
    "MoeTokenPermute": ops.moe_token_permute,
    "MoeTokenUnpermute InnerMoeTokenUnpermute inner_moe_token_unpermute": ops.moe_token_unpermute,
    "QuantV2": _quantize,
    "apply_rotary_pos_emb_": apply_rotary_pos_emb_,
    "grouped_matmul": grouped_matmul,
    "reshape_and_cache": reshape_and_cache,
}
