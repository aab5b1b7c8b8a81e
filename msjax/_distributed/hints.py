"""Settings for MindSpore's search for strategies, which msjax does not have."""

from typing import Any

from msjax._core.arguments import check_choice

_SEARCH_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(["fully_use_devices", "elementwise_op_strategy_follow", "tensor_slice_align_enable"], False),
    "tensor_slice_align_size": 16,
    "enable_algo_approxi": False,
    "algo_approxi_epsilon": 0.1,
}
_search = dict(_SEARCH_DEFAULTS)


def set_algo_parameters(**kwargs: Any) -> None:
    """Store hints for MindSpore's search for strategies. XLA's propagation takes its place, with the same results."""
    for name in kwargs:
        check_choice("set_algo_parameters", "keyword", name, _SEARCH_DEFAULTS)
    _search.update(kwargs)


def get_algo_parameters(attr_key: str) -> Any:
    """The value of a hint of `set_algo_parameters`."""
    return _search[check_choice("get_algo_parameters", "attr_key", attr_key, _SEARCH_DEFAULTS)]


def reset_algo_parameters() -> None:
    """Put the hints of `set_algo_parameters` back to their defaults."""
    _search.update(_SEARCH_DEFAULTS)
