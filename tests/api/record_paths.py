"""Record where MindSpore's releases keep each name: `python tests/api/record_paths.py NEWEST_PYTHON OLDER_PYTHON ...`.

Each PYTHON has one release of MindSpore. `msjax/_compat/catalogue.py` describes the file that this writes.
"""

import collections
import contextlib
import functools
import importlib
import json
import subprocess
import sys
import tempfile
import types
from pathlib import Path

# The compiler's own parts, which are thousands of modules that no program imports.
UNLISTED = """_akg _extends.graph_kernel _extends.parallel_compile _extends.parse _extends.remote _extends.pijit
_extends.optimize _extends.ast_checker graph._check_supported graph._optimize graph._parse graph._pijit
include lib offline_debug ops._op_impl ops._vmap ops_generate profiler.analysis profiler.parser
rewrite.ast_helpers rewrite.ast_transformers rewrite.parsers rewrite.sparsify"""
CLASSES = ("Tensor", "Parameter", "nn.Cell")
CONSTANTS = (bool, int, float, str, bytes, tuple, type(None))


def loaded_modules(root):
    folder = Path(root.__file__).parent
    paths = {".".join(file.relative_to(folder).with_suffix("").parts) for file in folder.rglob("*.py")}
    for path in sorted(path.replace(".__init__", "") for path in paths):
        if is_listed(path) and "__" not in path:
            with contextlib.suppress(BaseException):  # some need a device or an optional package
                importlib.import_module(f"mindspore.{path}")
    found = {name: module for name, module in sys.modules.items() if name.partition(".")[0] == "mindspore"}
    return {name[10:]: module for name, module in found.items() if module and is_listed(name[10:])}


def is_listed(path):
    return not any(f"{path}.".startswith(f"{prefix}.") for prefix in UNLISTED.split())


def is_foreign(value):
    """Whether another package made it. A `partial` or an `OrderedDict` is the module's own."""
    owner = value.__name__ if isinstance(value, types.ModuleType) else getattr(value, "__module__", None)
    is_own_instance = isinstance(value, (functools.partial, dict))
    return isinstance(owner, str) and owner.partition(".")[0] != "mindspore" and not is_own_instance


def survey():
    """In a python with MindSpore: its version, its modules, and a row for each name in each of them."""
    import mindspore

    modules, rows = loaded_modules(mindspore), []
    for path, module in modules.items():
        starred = vars(module).get("__all__")
        for name, value in list(vars(module).items()):
            if (name.startswith("__") and name != "__version__") or not name.isidentifier() or is_foreign(value):
                continue
            identity = f"{name}={value!r}" if type(value) in CONSTANTS else id(value)
            target = value.__name__[10:] or "." if isinstance(value, types.ModuleType) else None
            is_starred = name in starred if starred is not None else not name.startswith("_")
            if target != f"{path}.{name}".lstrip(".") and (target is None or is_listed(target)):
                rows.append((path or ".", name, identity, is_starred, target))
    members = {}
    for path in CLASSES:
        kind = getattr(mindspore.nn if "." in path else mindspore, path.rpartition(".")[2])
        members[path] = [name for name in dir(kind) if not name.startswith("__")]
    return {
        "version": mindspore.__version__,
        "modules": sorted(filter(None, modules)),
        "rows": rows,
        "members": members,
    }


def rank(path):
    """Short public paths come first, since those are the ones that msjax has."""
    steps = path.rstrip("*").strip(".").split(".")
    return any(step.startswith("_") for step in steps), len(steps), steps[0] not in ("", "ops", "nn"), path


def name_lines(rows, seen):
    places = collections.defaultdict(lambda: collections.defaultdict(list))
    targets = {}
    for path, name, identity, is_starred, target in rows:
        places[identity][name].append(path + "*" * is_starred)
        targets[identity] = target
    lines = collections.defaultdict(list)
    for identity, names in places.items():
        best = min(
            (f"{min(paths, key=rank).rstrip('*')}.{name}".lstrip(".") for name, paths in names.items()), key=rank
        )
        for name, paths in names.items():
            if any((path.rstrip("*"), name) not in seen for path in paths):
                target = targets[identity] or (best if best.rpartition(".")[2] != name else None)
                lines[" ".join(sorted(paths, key=rank))].append(f"{name}={target}" if target else name)
    seen.update((path, name) for path, name, *_ in rows)
    return [f"{paths}: {' '.join(sorted(names))}" for paths, names in sorted(lines.items())]


def main(pythons):
    lines, seen, seen_modules = [f"@unlisted: {' '.join(UNLISTED.split())}"], set(), set()
    for python in pythons:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([python, Path(__file__).resolve(), "--survey"], cwd=folder, check=True)
            release = json.loads(Path(folder, "survey.json").read_text())
        lines.append(f"@release: {release['version']}")
        lines.append(f"@modules: {' '.join(path for path in release['modules'] if path not in seen_modules)}")
        seen_modules.update(release["modules"])
        for kind, members in release["members"].items():
            lines.append(f"{kind}: {' '.join(name for name in members if (kind, name) not in seen)}")
            seen.update((kind, name) for name in members)
        lines += name_lines(release["rows"], seen)
    (Path(__file__).parents[2] / "msjax/_compat/catalogue.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    if sys.argv[1:] == ["--survey"]:
        Path("survey.json").write_text(json.dumps(survey()))
    else:
        main(sys.argv[1:])
