"""MindSpore's module paths, which are derived from a catalogue of its releases."""

import importlib

import pytest
from support import run_python

import msjax as ms
from msjax import mint, nn, ops
from msjax._compat import catalogue


def run(source):
    exec(source, names := {})
    return names


def test_an_object_is_reachable_wherever_mindspore_has_it():
    assert mint.nn.Cell is nn.Cell
    assert ops.Tensor is mint.Tensor is ms.common.initializer.Tensor is ms.Tensor
    assert mint.functional.softmax is mint.nn.functional.softmax
    assert ops.auto_generate.Reshape is ops.Reshape
    assert ops.function.math_func.norm_ext is mint.norm
    assert ms.graph.api._no_grad is ms._no_grad
    assert (nn.layer.conv.mstype, ops.P.Add) == (ms.dtype, ops.Add)


def test_a_submodule_does_not_hide_the_function_of_its_name():
    assert importlib.import_module("msjax.parallel.shard").Layout is ms.Layout
    assert ms.parallel.shard is ms.shard
    importlib.import_module("msjax.run_check")
    assert callable(ms.run_check)


def test_a_star_import_gives_only_what_mindspores_does():
    names = run("from msjax.nn.layer.pooling import *")
    assert names["MaxPool2d"] is nn.MaxPool2d
    assert not names.keys() & {"Dense", "Cell", "ops"}


def test_every_catalogued_module_imports():
    for path in catalogue._catalogue().modules:
        assert importlib.import_module(f"msjax.{path}").__name__ == f"msjax.{path}"


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("rewrite.SymbolTree", "msjax lacks 'mindspore.rewrite.SymbolTree', which MindSpore 2.10.0 has"),
        ("nn.Nothing", "MindSpore 2.10.0 lacks 'mindspore.nn.Nothing', and so does msjax"),
        ("train.obfuscate_model", "lacks 'mindspore.train.obfuscate_model', and so does msjax; MindSpore 2.0.0 had it"),
    ],
)
def test_a_missing_name_says_who_has_it(path, message):
    module, _, name = f"msjax.{path}".rpartition(".")
    with pytest.raises(AttributeError, match=message):
        getattr(importlib.import_module(module), name)
    with pytest.raises(ImportError, match=message):
        run(f"try:\n    from {module} import {name}\nfinally:\n    pass")


@pytest.mark.parametrize(("owner", "name"), [(ms.Tensor(1), "wait_pipeline"), (nn.Cell(), "get_func_graph_proto")])
def test_a_missing_member_says_that_mindspore_has_it(owner, name):
    with pytest.raises(AttributeError, match=f"{name}', which MindSpore 2.10.0 has"):
        getattr(owner, name)
    assert not hasattr(type(owner), name)
    setattr(owner, name, 1)
    assert getattr(owner, name) == 1


def test_an_unknown_name_cannot_be_imported():
    with pytest.raises(ImportError, match="and so does msjax"):
        run("from msjax.nn import Nothing")


@pytest.mark.parametrize(
    "use", ["T()", "T.create", "bool(T)", "T == 1", "1 != T", "1 in T", "isinstance(1, T)", "type('Mine', (T,), {})()"]
)
def test_a_name_that_is_only_imported_raises_when_it_is_used(use):
    names = run("from msjax.rewrite import SymbolTree as T\nclass Mine(T): pass\ntable = {T: 1}")
    assert not hasattr(ms.rewrite, "SymbolTree")
    with pytest.raises(NotImplementedError, match=r"'mindspore\.rewrite\.SymbolTree'"):
        eval(use, names)


def test_the_alias_is_found_as_a_distribution_and_loads_no_catalogue():
    script = """
import importlib.metadata, msjax
msjax.alias_mindspore()
import mindspore, PIL
from mindspore import nn, ops
assert PIL.Image and importlib.metadata.version("mindspore") == mindspore.__version__
assert not msjax._compat.catalogue._catalogue.cache_info().currsize
"""
    run_python("-c", script)
