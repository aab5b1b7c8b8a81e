"""Unchanged MindSpore code. The alias changes the whole process, so these tests start new ones."""

import importlib
import re

import pytest
from api import table
from support import ROOT, run_python

import msjax as ms
from msjax._compat.paths import PATHS

SCRIPT = """
import sys
import mindspore.nn as nn
import mindspore.common.dtype as mstype
from mindspore import Tensor, context
from mindspore.common.initializer import Normal
from mindspore.ops import operations as P
from mindspore.train.callback import LossMonitor
from mindspore.train.serialization import load_checkpoint
import mindspore, msjax, msjax.train.callback, sibling

assert (mindspore.__name__, mindspore.__version__) == ("mindspore", "2.10.0")
assert mindspore is msjax and nn is msjax.nn and LossMonitor is msjax.train.LossMonitor
assert sys.modules["mindspore.train.callback"] is msjax.train.callback
assert (nn.__name__, nn.__spec__.name) == ("msjax.nn", "msjax.nn")
assert mindspore.nn.optim.momentum.Momentum is nn.Momentum
try:
    import mindspore.no_such_module
except ModuleNotFoundError as error:
    assert "MindSpore 2.10.0 lacks 'mindspore.no_such_module', and so does msjax" in str(error)
if __name__ == "__main__":
    print(P.Add()(Tensor([1], mstype.int32), 1), sys.argv[1:])
    sys.exit(3)
"""


def test_run_gives_a_script_its_imports_arguments_and_exit_status(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "sibling.py").touch()
    done = run_python("-m", "msjax", "run", tmp_path / "script.py", "--help", "a b", check=False)
    assert (done.stdout, done.returncode) == ("[2] ['--help', 'a b']\n", 3), done.stderr


def test_importing_a_name_as_a_module_says_how_to_import_it(tmp_path):
    (tmp_path / "script.py").write_text("import mindspore.dtype")
    done = run_python("-m", "msjax", "run", tmp_path / "script.py", check=False)
    assert "write 'from mindspore import dtype'" in done.stderr


def test_a_spawned_process_keeps_the_alias(tmp_path):
    script = """
import concurrent.futures, multiprocessing
from mindspore.common.dtype import Type
def where():
    return Type.__module__
if __name__ == "__main__":
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        print(pool.submit(where).result())
"""
    (tmp_path / "script.py").write_text(script)
    assert run_python("-m", "msjax", "run", tmp_path / "script.py").stdout == "msjax._core.dtypes\n"


def test_run_takes_a_module(tmp_path):
    (tmp_path / "kit").mkdir()
    (tmp_path / "kit" / "__init__.py").write_text("import mindspore")
    (tmp_path / "kit" / "train.py").write_text("import sys\nfrom . import mindspore\nprint(__name__, sys.argv[1:])")
    assert run_python("-m", "msjax", "run", "-m", "kit.train", "-m", cwd=tmp_path).stdout == "__main__ ['-m']\n"


def test_run_names_a_missing_script():
    done = run_python("-m", "msjax", "run", "absent.py", check=False)
    assert done.returncode == 2
    assert "no file 'absent.py'" in done.stderr


def test_the_alias_refuses_once_mindspore_is_imported(tmp_path):
    (tmp_path / "mindspore.py").touch()
    done = run_python("-c", "import mindspore, msjax; msjax.alias_mindspore()", cwd=tmp_path, check=False)
    assert "RuntimeError: The real MindSpore is already imported" in done.stderr


def test_every_deep_path_imports():
    for path in filter(None, PATHS):
        assert importlib.import_module(f"msjax.{path}").__name__ == f"msjax.{path}"


def test_every_path_that_five_projects_use_imports_under_the_alias():
    paths = {name for name, kind, projects in table.in_use() if kind == "module" and projects >= 5}
    assert len(paths) > 60
    run_python("-c", "\n".join(["import msjax", "msjax.alias_mindspore()", *(f"import {path}" for path in paths)]))


def test_scripts_that_offer_thor_run_with_other_optimizers():
    from msjax.nn.optim import thor
    from msjax.train.train_thor import ConvertModelUtils

    model = ms.Model(net := ms.nn.ReLU())
    assert ConvertModelUtils().convert_to_thor_model(model, net) is model
    assert thor is ms.nn.thor


def test_private_names_that_projects_import():
    from msjax._c_expression import Tensor, typing
    from msjax._extends import cell_attr_register
    from msjax.ops._primitive_cache import _get_cache_prim
    from msjax.train.serialization import context

    assert cell_attr_register(len)("ab") == cell_attr_register(attrs=["size"])(len)("ab") == 2
    assert _get_cache_prim(ms.ops.Concat)(0)([Tensor([1.0])] * 2).dtype is typing.Float(32)
    assert context.get_context("mode") == context.PYNATIVE_MODE


def test_private_helpers_that_projects_import(tmp_path):
    from msjax.numpy.utils import _check_input_tensor
    from msjax.numpy.utils_const import _check_axis_in_range, _raise_type_error, _raise_value_error
    from msjax.ops.operations._inner_ops import DynamicBroadcastTo
    from msjax.train._utils import _make_directory

    assert _make_directory(tmp_path / "a" / "b") == str((tmp_path / "a" / "b").resolve(strict=True))
    assert _check_input_tensor(x := ms.Tensor([1]))
    assert (DynamicBroadcastTo()(x, (2,)).tolist(), _check_axis_in_range(-1, 3)) == ([1, 1], 2)
    for raise_error, kind in ((_raise_type_error, TypeError), (_raise_value_error, ValueError)):
        with pytest.raises(kind, match="got 3"):
            raise_error("got ", 3)


def test_the_coverage_page_names_all_that_real_code_uses_and_msjax_lacks():
    def missing(page):
        return set(re.findall(r"`(\S+)` \(\d+\)", page))

    assert missing(table.page()) <= missing((ROOT / "docs" / "coverage.md").read_text(encoding="utf-8"))
