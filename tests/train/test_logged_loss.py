from msjax.train.callback._callback import _handle_loss

from msjax import Tensor


def test_the_loss_that_a_callback_logs():
    losses = Tensor([1.0, 2.0])
    assert _handle_loss((losses, Tensor(False))) is losses
    assert type(_handle_loss(losses)) is float and _handle_loss(losses) == 1.5
    assert _handle_loss([0.5, 1]) == [0.5, 1]
