"""What `mint.distributed` must do in a world of any size. Every rank compares what it gets with what NumPy says."""

import numpy as np
import pytest

import msjax as ms
from msjax import mint
from msjax.mint import distributed as dist


def check(found, expected):
    assert found.shape == np.shape(expected)
    np.testing.assert_allclose(found.asnumpy(), expected, rtol=1e-5, atol=1e-6)


def written(start, collective, *args):
    """What a collective leaves in its first argument, which starts as these values or as zeros of this shape."""
    output = mint.zeros(start) if isinstance(start, tuple) else ms.tensor(start)
    assert collective(output, *args) is None
    return output


def check_mint_distributed():
    rank, size = dist.get_rank(), dist.get_world_size()
    last = size - 1
    everyone = np.random.default_rng(0).standard_normal((size, size, 2), np.float32)
    own = everyone[rank]
    x = ms.tensor(own)
    check(written(own, dist.all_reduce, "avg"), everyone.mean(0))
    check(written(own, dist.reduce, last), everyone.sum(0) if rank == last else own)
    check(written(own, dist.broadcast, last), everyone[last])
    check(written((size * size, 2), dist.all_gather_into_tensor, x), everyone.reshape(-1, 2))
    check(written((1, 2), dist.reduce_scatter_tensor, x), everyone.sum(0)[rank, None])
    check(written((2,), dist.reduce_scatter, list(x)), everyone.sum(0)[rank])
    check(written((2,), dist.scatter, list(x), last), everyone[last, rank])
    check(written((size, 2), dist.all_to_all_single, x), everyone[:, rank])
    outputs = [mint.zeros((size, 2)) for _ in range(size)]
    dist.gather(x, outputs, last, async_op=True).wait()
    check(mint.stack(outputs), everyone * (rank == last))

    counts = list(range(1, size + 1))  # rank r has r + 1 rows for each of the others
    rows = mint.full((rank + 1, 2), float(rank))
    joined = np.repeat(np.arange(size, dtype=np.float32), counts)[:, None].repeat(2, 1)
    check(written(joined.shape, dist.all_gather_into_tensor_uneven, rows, counts), joined)
    sent = mint.cat([rows + 10 * other for other in range(size)])
    check(written(joined.shape, dist.all_to_all_single, sent, counts, [rank + 1] * size), joined + 10 * rank)
    check(written(rows.shape, dist.reduce_scatter_tensor_uneven, ms.tensor(joined), counts), rows.asnumpy() * size)

    objects = [None] * size
    dist.all_gather_object(objects, {"text": "a" * rank})
    assert objects == [{"text": "a" * each} for each in range(size)]
    objects = [rank]
    dist.broadcast_object_list(objects, last)
    assert objects == [last]
    dist.scatter_object_list(objects, [(rank, each) for each in range(size)], last)
    assert objects == [(last, rank)]

    group = dist.new_group([last])
    assert (dist.get_rank(group), dist.get_global_rank(group, 0)) == (0 if rank == last else -1, last)
    ring = [dist.P2POp(dist.isend, x, (rank + 1) % size), dist.P2POp("irecv", outputs[0].zero_(), (rank - 1) % size)]
    dist.batch_isend_irecv(ring)[0].wait()
    check(outputs[0], everyone[(rank - 1) % size])
    with pytest.raises(ValueError, match="another rank"):
        dist.send(x, rank)
    if size > 1:
        handles = dist.isend(x, (rank + 1) % size), dist.irecv(outputs[0].zero_(), (rank - 1) % size)
        for handle in handles:
            handle.wait()
        check(outputs[0], everyone[(rank - 1) % size])
        if rank == 0:
            dist.send(x > 0, last, tag=3)
            dist.send_object_list([{"from": 0}, "text"], last)
        elif rank == last:
            assert dist.recv(signs := x > 9, 0, tag=3) == 0
            assert signs.tolist() == (everyone[0] > 0).tolist()
            dist.recv_object_list(objects := [None, None], 0)
            assert objects == [{"from": 0}, "text"]
        if rank in (0, last):
            with pytest.raises(RuntimeError, match="the other rank's is not"):
                dist.send(x, last) if rank == 0 else dist.recv(x[:1].copy(), 0)
    dist.barrier()
