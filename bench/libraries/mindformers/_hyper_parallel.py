"""Importing this stands in for `hyper-parallel`, which mindformers imports but needs only for sharded models.

Each of its names is a class that takes any arguments, and whose instances can do nothing.
"""

import importlib.abc
import importlib.machinery
import importlib.util
import sys
from types import ModuleType


class _Module(ModuleType):
    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return vars(self).setdefault(name, type(name, (), {"__init__": lambda self, *args, **kwargs: None}))


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name, path, target=None):
        is_ours = name.partition(".")[0] == "hyper_parallel"
        return importlib.machinery.ModuleSpec(name, self, is_package=True) if is_ours else None

    def create_module(self, spec):
        return _Module(spec.name)

    def exec_module(self, module):
        pass


if importlib.util.find_spec("hyper_parallel") is None:
    sys.meta_path.append(_Finder())
