"""What scripts read back of the parallel settings."""

import msjax as ms
from msjax.parallel import _utils
from msjax.parallel._auto_parallel_context import auto_parallel_context


def test_the_private_getters_follow_the_settings():
    flags = ["enable_parallel_optimizer", "full_batch", "gradients_mean", "parameter_broadcast"]
    for name, value in {**dict.fromkeys(flags, True), "device_num": 2, "global_rank": 1}.items():
        getter = getattr(_utils, f"_get_{name}")
        assert getter() != value
        ms.set_auto_parallel_context(**{name: value})
        assert getter() == value
    assert (_utils._get_stage_device_num(), _utils._get_pipeline_stages()) == (2, 1)


def test_the_private_questions_about_the_mode():
    questions = _utils._is_in_data_parallel_mode, _utils._is_in_auto_parallel_mode, _utils._is_sharding_propagation
    ms.set_auto_parallel_context(parallel_mode="data_parallel")
    assert [ask() for ask in questions] == [True, False, False]
    ms.set_auto_parallel_context(parallel_mode="auto_parallel", search_mode="sharding_propagation")
    assert [ask() for ask in questions] == [False, True, True]


def test_the_private_context_object():
    context = auto_parallel_context()
    assert not context.get_device_num_is_set()
    context.set_device_num(2)
    context.set_all_reduce_fusion_split_indices([3])
    assert context.get_device_num_is_set()
    assert (context.get_device_num(), context.get_all_reduce_fusion_split_indices()) == (2, [3])


def test_hints_for_the_search_are_kept_until_reset():
    ms.set_algo_parameters(tensor_slice_align_size=8)
    kept = ms.get_algo_parameters("tensor_slice_align_size")
    ms.reset_algo_parameters()
    assert (kept, ms.get_algo_parameters("tensor_slice_align_size")) == (8, 16)


def test_a_layout_numbers_its_axes_from_the_last():
    described = ms.Layout((2, 1, 2), ("a", "b", "c"))("c", "None", ("a", "b")).to_dict()
    assert (described["tensor_map"], described["rank_list"]) == ((0, -1, (2, 1)), [0, 1, 2, 3])
