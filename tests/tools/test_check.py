"""`msjax check`. In the sources below, `# !` marks a problem's line and `# ?` that of a possible one."""

import codecs
import json
import random
import re

import pytest

from msjax._cli import main
from msjax._cli.check import differences, verdicts

SOURCES = {
    "imports": """
import mindspore.nn as nn, mindspore.absent  # !
from mindspore.ops import (
    add,
    absent as gone,  # !
)
from mindspore.nn.optim.momentum import Momentum
from mindspore.Tensor import sum  # !
from .mindspore import absent
import mindspore_lite.absent
gone(1).deeper
nn.Absent.deeper()  # !
mindspore.Tensor.absent  # !
mindspore.patched = 1
x.get_func_graph_proto()  # ?
x.pin_memory()  # ?
x.absent().reshape(1)
""",
    "aliases": """
def early():
    return P.Absent()  # !
from mindspore.ops import operations as P
from mindspore.nn import *
Conv = Conv2d
Conv(1, 2, 3, groups=1)  # !
async def later(x: P.Gone = 1):  # !
    import mindspore as P
    return f"{P.nn.Dense} {P.gone}"  # !
""",
    "shadows": """
import mindspore.dataset as ds
from mindspore import ops
def f(ops):
    return ops.absent
def g():
    ops = []
    return ops.absent
[ops.absent for ops in ops.gone]  # !
class A:
    ops = 1
    ops.absent
    def method(self):
        return ops.absent  # !
ds = ds.MnistDataset("x")
ds.absent
""",
    "arguments": """
import mindspore as ms
ms.nn.Dense(1, 2, has_bias=False, **more)
ms.nn.Dense(*sizes, colour=1)  # !
ms.nn.ReLU(True)  # !
ms.nn.SGD(weights, colour=1)  # !
ms.ops.auto_generate.add_ext_op(x, y, 2)
ms.ops.interpolate(x, sizes=(2, 2)), ms.ops.transpose(input_x=x, input_perm=(1, 0))
ms.set_context(mode=ms.GRAPH_MODE, colour=1)  # !
ms.context.set_auto_parallel_context(device_num=8, grad_accumulation_step=1)
ms.context.set_auto_parallel_context(grad_accumulation_step=2)  # !
ms.numpy.gradient(x, edge_order=1)
ms.numpy.gradient(x, edge_order=2)  # !
ms.ops.MaxPoolWithArgmax(2, 2, "valid", "NHWC")  # !
ms.numpy.gradient(x, edge_order=order)  # ?
""",
    "guards": """
import mindspore as ms
try:
    from mindspore import absent as jit  # ?
except ImportError:
    from mindspore import jit
try:
    from mindspore import nn
except ImportError:
    nn = None
nn.Absent  # !
x = ms.absent if hasattr(ms, "absent") else None  # ?
if ms.__version__ < "2":
    ms.retired()  # ?
try:
    ms.absent()  # !
except KeyError:
    pass
""",
    "placeholders": """
from mindspore.rewrite import SymbolTree  # ?
class Tree(SymbolTree): pass  # ?
SymbolTree()  # !
class Mine:
    def pin_memory(self):
        self.pin_memory()
""",
    "deep": "import mindspore\nx = " + " + ".join(["1"] * 900) + " + mindspore.absent  # !\n",
}


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(files, *options, path="."):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        status = main(["check", path, *options])
        sections = re.findall(r"^(\w[\w ,]+):\n((?:  .*\n)+)", capsys.readouterr().out, re.M)
        report = {title: [line.strip() for line in lines.splitlines()] for title, lines in sections}
        assert status == ("Problems" in report)
        return report

    return run


def lines_of(report, title):
    return [int(entry.split(":")[1]) for entry in report.get(title, [])]


def marked(source, mark):
    return [number for number, line in enumerate(source.splitlines(), 1) if line.endswith(f"# {mark}")]


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "mindspore.absent"}, *code]})


@pytest.mark.parametrize("name", SOURCES)
def test_exactly_the_marked_lines_are_reported(check, name):
    report = check({"a.py": SOURCES[name]})
    assert lines_of(report, "Problems") == marked(SOURCES[name], "!")
    assert lines_of(report, "Possible problems") == marked(SOURCES[name], "?")


def test_differences_that_can_change_a_result_are_shown(check):
    source = """import mindspore as ms
ms.nn.Momentum(p, 0.1, 0.9)
ms.nn.Momentum(p, 0.1, 0.9, use_nesterov=True)
ms.set_context(device_target="CPU")
ms.set_context(device_target="Ascend")
x.asnumpy()
y.asnumpy()
"""
    notes = check({"a.py": source, "plain.py": "x.asnumpy()"})["Documented differences"]
    places = ["a.py:3: mindspore.nn.Momentum", "a.py:5: mindspore.set_context", "a.py:6: .asnumpy (and 1 more)"]
    assert [line for line in notes if ".py:" in line] == places
    assert any("On CPU MindSpore ignores it" in line for line in notes)
    assert "a.py:7: .asnumpy" in check({}, "--all")["Documented differences"]


def test_a_name_that_is_imported_as_a_module_is_not_called_missing(check):
    (problem,) = check({"a.py": "import mindspore.dtype"})["Problems"]
    assert "write 'from mindspore import dtype'" in problem


def test_each_rule_is_about_something_that_exists():
    for rule in differences.rules():
        for name in rule.names:
            owners = ["Tensor", "nn.Cell", "Parameter", "Model"] if name[0] == "." else [""]
            assert not all(verdicts.look_up(f"mindspore.{owner}{name}").missing for owner in owners), name


def test_a_script_is_followed_through_its_imports_and_no_further(check, tmp_path, monkeypatch):
    lacking = "import mindspore\nmindspore.absent\n"
    files = {
        "app/train.py": "import kit, plain\nfrom parts.deep import net\ndef later():\n    import lazy, parts.deep.net",
        "app/parts/deep/net.py": "from .. import shared\nfrom .missing import x",
        "app/parts/shared.py": lacking,
        "app/lazy.py": lacking,
        "app/unused.py": lacking,
        "site/kit/__init__.py": "from .layers import f\nopen('ran', 'w')",
        "site/kit/layers.py": lacking
        + "def f():\n    return mindspore.rewrite.SymbolTree, mindspore.Tensor(1).asnumpy()",
        "site/kit/unused.py": lacking,
        "site/plain.py": "not Python at all",
    }
    monkeypatch.syspath_prepend(tmp_path / "site")
    report = check(files, path="app/train.py")
    assert {line.split(": ")[0] for line in report.pop("Problems")} == {"app/parts/shared.py:2", "site/kit/layers.py:2"}
    assert [line.split(": ")[0] for line in report.pop("Possible problems")] == ["app/lazy.py:2"]
    lacks = "msjax lacks 'mindspore.rewrite.SymbolTree', which MindSpore 2.10.0 has"
    assert report == {"In libraries, where a run may not go": ["site/kit/layers.py:4", lacks]}
    assert not (tmp_path / "ran").exists()


def test_notebooks_may_hold_ipython_syntax(check):
    cells = [
        "%%capture\n!pip install x \\\n  y\npip install z\nimport mindspore as ms",
        "%%bash\nms.absent",
        "  files = !ls\n  ms.nn.Dense?\n  %time ms.one()",
        "if True:\n    %matplotlib inline\nx = (1\n% ms.two)\nawait x",
        "def broken(:",
    ]
    problems = check({"n.ipynb": notebook(*cells)})["Problems"]
    assert problems[0].startswith("n.ipynb:cell 6:1: is not valid Python")
    assert problems[1:] == [
        "n.ipynb:cell 4:3: MindSpore 2.10.0 lacks 'mindspore.one', and so does msjax",
        "n.ipynb:cell 5:4: MindSpore 2.10.0 lacks 'mindspore.two', and so does msjax",
    ]


def test_files_are_read_as_python_reads_them_and_never_run(check, tmp_path):
    source = "# 中文\nimport mindspore; open('ran', 'w')\nmindspore.absent('\\d')\n"
    good = {
        "bom.py": codecs.BOM_UTF8 + source.replace("\n", "\r\n").encode(),
        "gbk.py": source.replace("#", "# coding: gbk").encode("gbk"),
        "sub/bom.ipynb": codecs.BOM_UTF8 + notebook(source.replace("\n", "\r\n")).encode(),
    }
    bad = {"old.py": "print 'x'", "utf16.py": source.encode("utf-16"), "empty.ipynb": "", "list.ipynb": "[]"}
    skipped = {".hidden/a.py": source, "env/pyvenv.cfg": "", "env/a.py": source, "a.txt": source}
    problems = check(good | bad | skipped | {"esc\x1b[2J.py": source})["Problems"]
    lacking = {line.split(":")[0] for line in problems if ":3: MindSpore 2.10.0 lacks 'mindspore.absent'" in line}
    assert lacking == {*good, "esc\\x1b[2J.py"}
    assert {line.split(":")[0] for line in problems} - lacking == set(bad)
    assert not (tmp_path / "ran").exists()


def test_any_spelling_of_a_name_gives_the_same_verdict(check):
    draw, files, expected = random.Random(0), {}, set()
    for index in range(60):
        path = draw.choice(["nn.Dense", "ops.operations.Add", "common.initializer.Normal", "train.callback.Callback"])
        steps = ["mindspore", *(path + draw.choice(["", "Absent"])).split(".")]
        cut = draw.randrange(1, len(steps))
        head, first = ".".join(steps[:cut]), steps[cut]
        spelling = [
            (f"import {head}", steps),
            (f"import {head} as m", ["m", *steps[cut:]]),
            (f"from {head} import {first} as m", ["m", *steps[cut + 1 :]]),
            (f"import mindspore\nm = {head}", ["m", *steps[cut:]]),
        ]
        setup, name = draw.choice(spelling)
        use = draw.choice(["{}", "f(k={})", "class A({}): pass", "lambda: [{} for _ in x]", "@{}\ndef f(): pass"])
        suffix, pack = draw.choice([(".py", "\n".join), (".ipynb", lambda cells: notebook(*cells))])
        files[f"{index}{suffix}"] = pack([setup, use.format(".".join(name))])
        if steps[-1].endswith("Absent"):
            expected.add((f"{index}{suffix}", ".".join(steps)))
    problems = check(files)["Problems"]
    assert sorted((line.split(":")[0], line.split("'")[1]) for line in problems) == sorted(expected)


def test_damaged_files_give_a_report_and_no_crash(check):
    draw, files = random.Random(1), {}
    whole = [source for name, source in SOURCES.items() if name != "deep"]
    for index in range(200):
        source, is_notebook = draw.choice(whole), index % 2
        data = bytearray((notebook("%time 1\n" + source) if is_notebook else source).encode())
        for _ in range(draw.randrange(1, 4)):
            at = draw.randrange(len(data))
            data[at : at + draw.randrange(4)] = bytes([draw.choice(b'\0\xff\n\r\\ %!?.*("[{:1')])
        files[f"{index}.{'ipynb' if is_notebook else 'py'}"] = bytes(data)
    reported = {line.split(":")[0] for line in check(files)["Problems"]}
    assert {name for name, data in files.items() if b"\xff" in data and name.endswith("nb")} <= reported <= set(files)
    assert len(reported) > 190  # each source has a problem, unless the damage hit its import
