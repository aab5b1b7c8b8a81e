"""Programs from `bench/random_programs`, with what MindSpore saw when it ran them."""

import json

import jax
import numpy as np
import pytest
from support import DATA

PROGRAMS = [json.loads(line) for line in (DATA / "random_programs.jsonl").read_text().splitlines()]


def copy_of(value):
    return np.concatenate([np.array(leaf).ravel() for leaf in jax.tree.leaves(value)])


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program["seed"])
def test_a_random_program_sees_what_it_sees_on_mindspore(program):
    names = {"copy_of": copy_of, "__name__": "program"}
    exec(program["source"].replace("mindspore", "msjax"), names)
    assert names["seen"].keys() == program["seen"].keys()
    for name, expected in program["seen"].items():
        np.testing.assert_allclose(names["seen"][name], expected, rtol=2e-3, atol=2e-4, err_msg=name)
