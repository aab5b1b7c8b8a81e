"""In MindSpore's graphs a range is a tuple, so code gives one to operators that ask for a tuple."""

import pytest

from msjax import Tensor, int32, jit, ops


@pytest.mark.parametrize("wrap", [jit, lambda function: function])
def test_a_range_counts_as_a_tuple(wrap):
    def numbered(x):
        return ops.tuple_to_array(range(x.shape[0])), ops.TupleToArray()(range(1, 3)), ops.tile(x, range(2, 3))

    results = wrap(numbered)(Tensor([5, 6]))
    assert [result.tolist() for result in results] == [[0, 1], [1, 2], [5, 6, 5, 6]]
    assert results[0].dtype == int32
