"""`.ci/run` executes the notebooks. This checks how they are committed, and their install cell."""

import json
import types

import pytest
from support import ROOT

NOTEBOOKS = {path.name: json.loads(path.read_bytes())["cells"] for path in sorted(ROOT.glob("notebooks/*.ipynb"))}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_has_the_install_cell_and_no_outputs(name):
    code = [cell for cell in NOTEBOOKS[name] if cell["cell_type"] == "code"]
    assert code[0]["source"] == NOTEBOOKS["1_quick_start.ipynb"][1]["source"]
    assert not any(cell["outputs"] or cell["execution_count"] for cell in code)


def install(monkeypatch, source, installed, has_gpu=False):
    """Run the install cell where msjax is missing, and give what it asks pip for."""
    asked = []

    def pip(command, **_):
        asked.extend(command[5:])
        installed["jax"] = "new"
        return types.SimpleNamespace(returncode=0)

    def distributions():
        return [types.SimpleNamespace(name=name, version=version) for name, version in installed.items()]

    with monkeypatch.context() as patch:
        patch.setenv("MSJAX_SOURCE", source)
        patch.setattr("importlib.util.find_spec", lambda _: None)
        patch.setattr("importlib.metadata.distributions", distributions)
        patch.setattr("shutil.which", lambda _: has_gpu)
        patch.setattr("subprocess.run", pip)
        exec("".join(NOTEBOOKS["1_quick_start.ipynb"][1]["source"]), {})
    return asked


@pytest.mark.parametrize(
    ("installed", "has_gpu", "wanted"),
    [
        ({"jax_cuda12_plugin": "0.7.2", "numpy": "2.1.3"}, True, ["jax[cuda12]!=0.12.2", "numpy==2.1.3"]),
        ({"jax_cuda12_plugin": "0.7.2", "numpy": "2.0.2"}, False, ["jax!=0.12.2"]),
        ({"libtpu": "0.0.21"}, False, ["jax[tpu]!=0.12.2"]),
        ({}, True, ["jax[cuda13]!=0.12.2"]),
    ],
)
def test_the_install_cell_keeps_numpy_and_the_kind_of_plugin(monkeypatch, installed, has_gpu, wanted):
    assert install(monkeypatch, "my msjax.whl", installed, has_gpu)[:-2] == ["my msjax.whl", *wanted]


def test_the_install_cell_asks_for_a_source_and_for_a_restart(monkeypatch):
    with pytest.raises(RuntimeError, match="Set SOURCE"):
        install(monkeypatch, "", {})
    with pytest.raises(RuntimeError, match="Restart the kernel, which has an older jax loaded"):
        install(monkeypatch, "msjax.whl", {"jax": "old"})
