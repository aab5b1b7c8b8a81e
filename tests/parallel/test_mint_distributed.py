import pytest
from parallel.mint_checks import check_mint_distributed

from msjax import mint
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
