"""Run as two ranks, each standing for a host."""

import numpy as np

import msjax as ms
from msjax import boost, communication, nn
from msjax.nn import _adasum

_adasum.RANKS_PER_HOST = 1
communication.init()
ms.set_auto_parallel_context(parallel_mode="data_parallel")
ms.set_context(mode=ms.GRAPH_MODE)
a, b = slopes = np.array([[1, 2], [3, -1]], np.float32)
expected = -0.5 * ((1 - a @ b / (2 * a @ a)) * a + (1 - a @ b / (2 * b @ b)) * b)


def boosted(net, optimizer):
    boost.AutoBoost("O0", {"boost": {"mode": "manual", "adasum": True}, "common": {"device_number": 1}})
    return boost.BoostTrainOneStepCell(net, optimizer)


for build in (
    lambda net, optimizer: nn.TrainOneStepCell(net, nn.AdaSumByGradWrapCell(optimizer)),
    lambda net, optimizer: nn.TrainOneStepCell(net, nn.AdaSumByDeltaWeightWrapCell(optimizer)),
    boosted,
):
    net = nn.Dense(2, 1, "zeros", has_bias=False)
    build(net, nn.SGD(net.trainable_params(), 0.5))(ms.Tensor(slopes[None, communication.get_rank()]))
    np.testing.assert_allclose(net.weight.asnumpy()[0], expected, rtol=1e-6)

weight, step = ms.Parameter(np.zeros(2, np.float32)), ms.Tensor(0.5 * slopes[communication.get_rank()])
boost.AdaSum(communication.get_rank(), 1, 2, (weight,))((step,), (weight,), (weight * 1,))
np.testing.assert_allclose(weight.asnumpy(), expected, rtol=1e-6)
print("passed")
