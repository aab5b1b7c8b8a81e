import sys

import pytest
from support import ROOT

from msjax._cli import main


def test_an_editor_completes_mindspore_with_msjaxs_names(tmp_path):
    jedi = pytest.importorskip("jedi")
    assert main(["stubs", "--folder", str(tmp_path)]) == 0
    project = jedi.Project(tmp_path, sys_path=[str(tmp_path), str(ROOT), *sys.path])

    def script(code):
        return jedi.Script(f"import mindspore as ms\nfrom mindspore import nn, ops\n{code}", project=project)

    assert "load_checkpoint" in [each.name for each in script("ms.load_ch").complete()]
    (signature,) = script("ops.conv2d(").get_signatures()
    assert "pad_mode" in [each.name for each in signature.params]
    assert "Cross-correlate" in signature.docstring()


def test_only_its_own_folder_is_replaced_or_removed(tmp_path, capsys):
    command, folder = ["stubs", "--folder", str(tmp_path)], tmp_path / "mindspore-stubs"
    assert main(command) == main(command) == 0
    assert (folder / "nn" / "__init__.pyi").read_text().endswith("from msjax.nn import *\n")
    assert main([*command, "--remove"]) == 0
    folder.mkdir()
    (folder / "__init__.pyi").write_text("mine: int")
    with pytest.raises(SystemExit):
        main([*command, "--remove"])
    assert "left alone" in capsys.readouterr().err
    assert (folder / "__init__.pyi").read_text() == "mine: int"
