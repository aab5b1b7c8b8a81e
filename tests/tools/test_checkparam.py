"""MindSpore 2.10.0 gives the same values and exception types for these calls."""

import numpy as np
import pytest

import msjax as ms
from msjax._checkparam import Rel, Validator

NAMES = {"v": Validator, "Rel": Rel, "np": np, "ms": ms}
OUTCOMES = {
    "v.check('a', 2, 'b', 3, Rel.LT)": 2,
    "v.check('a', 2, 'b', 3, Rel.EQ, 'Op', TypeError)": TypeError,
    "v.check_number('a', 2, [1], Rel.IN, 'Op')": ValueError,
    "v.check_value_type('a', 1.0, [int, float], 'Op')": 1.0,
    "v.check_value_type('a', True, int)": TypeError,
    "v.check_isinstance('a', 1, str)": ValueError,
    "v.check_bool(1)": TypeError,
    "v.check_equal_int(2, 2)": 2,
    "v.check_positive_int(0)": ValueError,
    "v.check_positive_int(1.0)": TypeError,
    "v.check_positive_int_sequence([1, 0])": ValueError,
    "v.check_non_negative_int(0)": 0,
    "v.check_positive_float(float('inf'))": ValueError,
    "v.check_non_negative_float(0)": TypeError,
    "v.check_float_range(0.0, 0.0, 1.0, Rel.INC_LEFT)": 0.0,
    "v.check_float_range(1.0, 0.0, 1.0, Rel.INC_LEFT)": ValueError,
    "v.check_float_range(np.float32(1), 0.0, 1.0, Rel.INC_RIGHT)": 1.0,
    "v.check_int_range(0, 0, 2, Rel.INC_NEITHER)": ValueError,
    "v.check_string('a', ['a', 'b'])": "a",
    "v.check_string(1, ['a', 'b'])": ValueError,
    "v.check_str_by_regular('a.b_1')": True,
    "v.check_str_by_regular('a b')": ValueError,
    "v.check_type_name('a', ms.int32, [ms.float32], 'Op')": TypeError,
    "v.twice(3)": (3, 3),
    "v.triple((1, 2))": TypeError,
    "v.args_type_check(a=int)(lambda a, b: b)(None, 2)": 2,
    "v.args_type_check(a=int)(lambda a, b: b)('1', 2)": TypeError,
}


@pytest.mark.parametrize(("code", "outcome"), OUTCOMES.items())
def test_checks(code, outcome):
    if isinstance(outcome, type):
        with pytest.raises(outcome, match=r"must be .* but got"):
            eval(code, NAMES)
    else:
        assert eval(code, NAMES) == outcome
