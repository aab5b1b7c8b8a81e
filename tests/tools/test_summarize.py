import numpy as np
import pytest
import treescope
from support import ConvNet, assert_close, compilations, image_batch, programs_of, values_of

import msjax as ms
from msjax import nn, ops


def rows_of(capsys):
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_the_table_comes_from_a_trace_that_changes_nothing(mode, capsys):
    net, x = ConvNet(dropout=0.5).set_train(), image_batch()[0]
    before, stream = values_of(net), ms.get_rng_state()
    with compilations() as compiled:
        ms.summarize(net, x)
    assert not compiled and not programs_of(net) and not net.fc._hooks_
    assert_close((values_of(net), ms.get_rng_state()), (before, stream), 0)
    rows = rows_of(capsys)
    assert rows[1:4] == [
        "(all) ConvNet Float32[6, 3] 103",
        "conv Conv2d Float32[6, 4, 4, 4] 36",
        "bn BatchNorm2d Float32[6, 4, 4, 4] 16",
    ]
    assert "head.2 Flatten Float32[6, 16]" in rows
    assert rows[-1] == "Trainable: 95 in 380 bytes. Not trainable: 8 in 32 bytes."


class NeedsValues(nn.Cell):
    def __init__(self):
        super().__init__()
        self.norm, self.act, self.unused = nn.BatchNorm1d(2), nn.ReLU(), nn.Dense(1, 1)
        self.calls = 0

    def construct(self, x, keep):
        self.calls += 1
        x = self.act(self.norm(x))
        return self.act(x[: int(keep.sum())]), keep


def test_code_that_needs_values_runs_and_is_rolled_back(mode, capsys):
    net = NeedsValues().set_train()
    before = values_of(net)
    ms.summarize(net, np.ones((3, 2), np.float32), ms.Tensor([1, 1]))
    assert net.calls == 0
    assert_close(values_of(net), before, 0)
    rows = rows_of(capsys)
    assert rows[1] == "(all) NeedsValues Float32[2, 2], Int64[2] 10"
    assert rows[3:5] == ["act ReLU Float32[3, 2]; Float32[2, 2]", "unused Dense 2"]


def test_a_placeholder_serves_as_input_and_a_misfit_names_its_layer(capsys):
    net = nn.SequentialCell(nn.Dense(3, 2))
    ms.summarize(net, ms.Tensor(shape=(None, 3), dtype=ms.float32))
    assert "0 Dense Float32[1, 2] 8" in rows_of(capsys)
    with pytest.raises(ValueError, match=r"SequentialCell\.0"):
        ms.summarize(net, ops.ones((1, 4)))


def test_notebooks_get_a_tree_in_which_names_stay_text():
    net = ConvNet()
    net.fc.weight.name = markup = "</script><img src=x onerror=alert(1)>"
    text = treescope.render_to_text(net)
    assert all(part in text for part in ("ConvNet(", "conv=Conv2d(", "weight=Parameter(", "float32(3, 16)", markup))
    html = treescope.render_to_html(net, compressed=False)
    assert "onerror" in html and "<img" not in html
    assert "treescope" in net._repr_mimebundle_()["text/html"]
    assert all(ops.ones((5, 5), dtype)._repr_mimebundle_() for dtype in (ms.int64, ms.bfloat16, ms.bool_, ms.complex64))
    assert (
        ms.Tensor([1.0])._repr_mimebundle_() == ms.Tensor(shape=(None, 20), dtype=ms.float32)._repr_mimebundle_() == {}
    )
