"""Instances of the classes that libraries subclass, attribute by attribute against MindSpore's."""

import json
import re

import pytest
from api import instances

import msjax as ms

RECORDED = json.loads(instances.RECORD.read_text())
# Most are handles on MindSpore's compiler, its C++ runtime, its device queues and its memory.
ABSENT = """
IGNORE_LIST T_destination cast_inputs cell_init_args get_func_graph_proto get_mixed_precision_type global_cells
register_saved_tensors_hooks remove_redundant_parameters set_mixed_precision_type total_instance_count
skip_auto_parallel_compile sparse_opt enable_hcce enable_tre infer_predict_layout infer_train_layout
beta_init gamma_init moving_mean_init moving_var_init init_tensor
build_sentencepiece_vocab build_vocab copy_batch_size create_ir_tree device_que disable_sync estimated_output_shapes
get_sync_notifiers has_batch_sampler input_indexs is_sync iterator_bootstrap parent parse parse_tree post_parse
pre_parse pre_process prepare_multiprocessing prepared_source recv runtime_context sample_fn saved_output_shapes
saved_output_types send shuffle_flag to_json
batch_sizes get_indices get_shuffle_mode parse_child parse_child_for_minddataset
assign_value_cpp delete_ delta_seed getitem_index_info index_of_parent_ load offload offload_file_path
parent_tensor_ pin_memory remove_hook set_ set_device_address set_init_flag set_param_info setitem_index_info storage
to_ triangular_solve untyped_storage wait_pipeline
check_elim del_attr get_user_data set_hook_fn set_inplace_prim set_prim_type set_signatures set_user_data
update_parameter
"""
# Here msjax keeps what it was given, or a number in the place of a Tensor, or knows a size that MindSpore finds later.
OTHERWISE = "column_types num_samples num_shards shard_id scale_factor scale_window dataset_size"
OURS = {"_home", "_init_epoch", "_init_step", "_register_parameters_hook"}


@pytest.mark.parametrize("source", RECORDED)
def test_an_instance_has_mindspores_public_attributes_with_their_values(source):
    made, _ = instances.attributes("msjax", source)
    theirs = {name: value for name, value in RECORDED[source].items() if name[0] != "_" and value != "raises"}
    theirs |= {"device": repr(ms.get_context("device_target"))} if "device" in theirs else {}
    different = {name for name, value in theirs.items() if instances.plain(made, name) != value}
    assert not different - {*ABSENT.split(), *OTHERWISE.split()}


@pytest.mark.parametrize("source", instances.BASES)
def test_a_base_class_leaves_free_the_private_names_that_mindspores_does(source):
    _, ours = instances.attributes("msjax", source)
    assert not {name for name in ours.keys() - RECORDED[source].keys() if re.fullmatch(r"_\w*[^_]", name)} - OURS
