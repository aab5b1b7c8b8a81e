"""The state and settings of built layers, where recorded cases cannot show them."""

import numpy as np
import pytest
from support import assert_close, assign_values, random_tensor, values_of

from msjax import mint, nn
from msjax.nn.probability import distribution


def test_a_mint_convolution_follows_its_attributes():
    changed, x = mint.nn.Conv2d(1, 1, 2, stride=2), random_tensor(1, 1, 3, 3)
    changed.stride, changed.padding, changed.dilation = (1, 1), 1, (2, 2)
    assert_close(changed(x), assign_values(mint.nn.Conv2d(1, 1, 2, 1, 1, 2), values_of(changed))(x))


def test_appending_to_a_slice_of_a_sequence_replaces_nothing():
    tail = nn.SequentialCell(nn.ReLU(), nn.Tanh())[1:].append(nn.Sigmoid())
    assert [cell.cls_name for cell in tail] == ["Tanh", "Sigmoid"]


def test_layers_reset_their_parameters():
    norm, cell = mint.nn.BatchNorm1d(2), nn.GRUCell(2, 4)
    first = values_of(norm)
    for layer in (norm, cell):
        assign_values(layer, {name: np.full_like(value, 7) for name, value in values_of(layer).items()})
    norm.reset_running_stats()
    assert_close(values_of(norm), first | {"weight": [7, 7], "bias": [7, 7]})
    norm.reset_parameters(), cell.reset_parameters()
    assert_close(values_of(norm), first)
    assert all(0 < np.abs(value).max() <= 0.5 for value in values_of(cell).values())


def test_a_distribution_names_what_it_lacks():
    with pytest.raises(NotImplementedError, match="'Uniform' has no 'mode'"):
        distribution.Uniform(0.0, 1.0).mode()


def test_extra_state_travels_in_the_state_dict():
    class Noting(nn.Cell):
        def get_extra_state(self):
            return self.note

        def set_extra_state(self, state):
            self.note = state

    with nn.no_init_parameters():
        source, target = nn.SequentialCell(Noting()), nn.SequentialCell(Noting())
    source[0].note = "kept"
    target.load_state_dict(source.state_dict())
    assert (list(source.state_dict()), target[0].note) == (["0._extra_state"], "kept")
