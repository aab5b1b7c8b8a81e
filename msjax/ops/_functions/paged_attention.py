"""A cache of keys and values in blocks, of shape (blocks, tokens in a block, heads, depth), and attention to it."""

from typing import Any

import numpy as np

from msjax._core import writes
from msjax._core.arguments import check_type
from msjax._core.checks import check_elements, check_indices, is_outside
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import paged_attention as kernels


def reshape_and_cache(
    key: Tensor,
    value: Tensor | None = None,
    key_cache: Tensor | None = None,
    value_cache: Tensor | None = None,
    slot_mapping: Tensor | None = None,
) -> Tensor:
    """Write each token's key and value into its slot of the caches, and return `key`. The slot -1 marks padding."""
    owner = "reshape_and_cache"
    slots: Any = check_type(owner, "slot_mapping", slot_mapping, Tensor)
    pairs = {"key_cache": (key_cache, key)} | ({} if value is None else {"value_cache": (value_cache, value)})
    caches: list[Any] = [check_type(owner, name, cache, Tensor) for name, (cache, _) in pairs.items()]
    filled = [call(kernels.write_slots, cache, tokens, slots) for cache, tokens in pairs.values()]
    check_indices(owner, "slot_mapping", slots, -1, caches[0].shape[0] * caches[0].shape[1], ValueError)
    for cache, result in zip(caches, filled, strict=True):
        writes.assign(cache, result)
    return key


def attend_to_pages(
    owner: str,
    query: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    block_tables: Any,
    context_lens: Any,
    q_seq_lens: Tensor | None,
    masks: list[Tensor | None],
    **settings: Any,
) -> Tensor:
    """What `PagedAttention` and `PagedAttentionMask` share."""
    check_type(owner, "block_tables", block_tables, Tensor)
    check_type(owner, "context_lens", context_lens, Tensor)
    operands = query, key_cache, value_cache, block_tables, context_lens, q_seq_lens
    result = call(kernels.paged_attention, *operands, [mask for mask in masks if mask is not None], **settings)
    check_pages(owner, key_cache, {"block_tables": block_tables, "context_lens": context_lens})
    return result


def check_pages(owner: str, cache: Tensor, named: dict[str, Tensor]) -> None:
    """A table of blocks and the lengths of its sequences, under the caller's names, must stay within `cache`."""
    (table_name, table), (lengths_name, lengths) = named.items()
    blocks, size = cache.shape[:2]
    check_indices(owner, lengths_name, lengths, 0, table.shape[1] * size + 1, ValueError)

    def is_wrong(table: Any, lengths: Any) -> Any:
        return is_outside(table, 0, blocks) & (np.arange(table.shape[1]) * size < lengths.reshape(-1, 1))

    check_elements(ValueError, owner, table_name, f"in [0, {blocks})", is_wrong, table, lengths)
