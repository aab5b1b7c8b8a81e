"""Training steps that read Ascend's register of overflows."""

import pytest

import msjax as ms
from msjax import Tensor, nn, ops


class Step(nn.Cell):
    def __init__(self):
        super().__init__()
        self.weight = ms.Parameter(Tensor([1.0], ms.float16))

    def construct(self, scale):
        status = ops.depend(ops.NPUAllocFloatStatus()(), scale)
        scale = ops.depend(scale, ops.NPUClearFloatStatus()(status))
        gradient = ms.grad(lambda weight: (weight * scale * scale).sum())(self.weight)
        status = ops.depend(status, scale)  # which is finite, as a loss would be
        status = ops.depend(status, ops.NPUGetFloatStatus()(status))
        overflow = status.sum() >= 1
        if not overflow:
            ops.assign_sub(self.weight, gradient)
        return overflow


@pytest.mark.parametrize("mode", [ms.PYNATIVE_MODE, ms.GRAPH_MODE])
def test_an_overflow_in_a_gradient_skips_the_update(mode, recwarn):
    ms.set_context(mode=mode)
    step = Step()
    assert [bool(step(Tensor(scale, ms.float16))) for scale in (2, 300, 1)] == [False, True, False]
    assert step.weight.item() == -4
    assert not recwarn


def test_the_second_version_returns_its_flags():
    from msjax.ops.operations.math_ops import NPUClearFloatStatusV2, NPUGetFloatStatusV2

    status = Tensor([0] * 8, ms.int32)
    for value, flag in ((float("nan"), 1), (3.0, 0)):
        NPUClearFloatStatusV2()(status)
        assert (
            NPUGetFloatStatusV2()(ops.depend(status, ops.depend(Tensor(1.0), [Tensor(value)]))).tolist() == [flag] * 8
        )


def test_a_status_that_depends_on_nothing_cannot_be_read():
    status = ops.NPUAllocFloatStatus()()
    status = ops.depend(status, ops.NPUClearFloatStatus()(status))
    with pytest.raises(NotImplementedError, match=r"amp\.all_finite"):
        ops.NPUGetFloatStatus()(status)
