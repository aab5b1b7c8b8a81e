"""Training loops sum `loss.asnumpy()` and write the sum as JSON, which NumPy 1 allowed."""

from support import run_python

PROGRAM = """
import json, msjax
msjax.alias_mindspore()
total = 0.0
total += msjax.Tensor(1.5).asnumpy()
print(json.dumps({"loss": round(total / 2, 4)}), json.dumps(total, indent=2))
try:
    json.dumps({1})
except TypeError:
    print("refused")
"""


def test_a_sum_of_losses_is_written_as_json_under_the_alias():
    assert run_python("-c", PROGRAM).stdout == '{"loss": 0.75} 1.5\nrefused\n'
