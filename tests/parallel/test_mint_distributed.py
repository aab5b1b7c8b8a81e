import pytest
from parallel.mint_checks import check_mint_distributed

from msjax import mint, ops
from msjax.mint import distributed as dist


def test_the_world_has_one_rank_with_and_without_init():
    assert dist.is_available()
    assert not dist.is_initialized()
    check_mint_distributed()
    dist.init_process_group(world_size=1, rank=0)
    assert dist.is_initialized()
    check_mint_distributed()
    dist.destroy_process_group()
    assert not dist.is_initialized()


def test_a_world_that_the_launcher_did_not_make_is_refused():
    with pytest.raises(ValueError, match="world_size"):
        dist.init_process_group(world_size=2)
    assert not dist.is_initialized()


def test_an_output_that_does_not_fit_is_left_alone():
    output = mint.zeros(3)
    with pytest.raises(ValueError, match="2 elements"):
        dist.all_gather_into_tensor(output, mint.ones(2))
    assert output.tolist() == [0, 0, 0]


def test_a_switch_makes_the_collectives_of_ops_return_their_results():
    x, output = mint.ones((2, 3)), mint.zeros((2, 3))
    assert ops.all_gather_into_tensor(output, x) is None
    assert output.tolist() == x.tolist()
    ops.communication.set_comm_ops_inplace(False)
    try:
        results = ops.all_reduce(x), ops.all_gather_into_tensor(None, x), ops.all_to_all_single(None, x, [2], [2])
        assert [(result.tolist(), handle) for result, handle in results] == [(x.tolist(), None)] * 3
        assert results[0][0] is not x
        with pytest.raises(NotImplementedError, match="broadcast"):
            ops.broadcast(x, 0)
    finally:
        ops.communication.set_comm_ops_inplace(True)
    assert ops.get_world_size() == 1
