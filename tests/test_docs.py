"""The `python` blocks of each page run, in order, as one program."""

import re

import pytest
from support import ROOT

PAGES = {
    page.name: blocks
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S))
}


@pytest.mark.parametrize("page", PAGES)
def test_code_runs(page, tmp_path, monkeypatch):
    if any("import nnx" in block for block in PAGES[page]):
        pytest.importorskip("msjax.interop._flax", exc_type=ImportError)
    monkeypatch.chdir(tmp_path)
    script = tmp_path / "page.py"  # statements on Tensors are compiled from their source
    script.write_text("\n".join(PAGES[page]))
    exec(compile(script.read_text(), script, "exec"), {"__name__": "__main__"})
