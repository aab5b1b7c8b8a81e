"""`.ci/run` executes the notebooks. This checks how they are committed."""

import json

import pytest
from support import ROOT

NOTEBOOKS = {path.name: json.loads(path.read_bytes())["cells"] for path in sorted(ROOT.glob("notebooks/*.ipynb"))}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_has_the_install_cell_and_no_outputs(name):
    code = [cell for cell in NOTEBOOKS[name] if cell["cell_type"] == "code"]
    assert "%pip install" in code[0]["source"][-1]
    assert code[0]["source"] == NOTEBOOKS["1_quick_start.ipynb"][1]["source"]
    assert not any(cell["outputs"] or cell["execution_count"] for cell in code)
