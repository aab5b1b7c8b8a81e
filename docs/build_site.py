"""MkDocs's hooks. They add the pages that come from elsewhere: the README, the changelog and the API reference."""

import importlib
import inspect
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
MODULES = """
    msjax msjax.nn msjax.ops msjax.train msjax.interop msjax.amp msjax.common.initializer msjax.dataset
    msjax.dataset.transforms msjax.dataset.vision msjax.dataset.text msjax.dataset.audio msjax.mindrecord msjax.numpy
    msjax.mint msjax.mint.nn msjax.communication msjax.mint.distributed msjax.parallel
    msjax.parallel.auto_parallel msjax.lite
"""
PREAMBLE = (
    "The examples take these as imported: `msjax` as `ms`, its `nn`, `ops` and `Tensor`, `msjax.dataset.vision`, "
    "`numpy` as `np`, and `jax`. After `ms.alias_mindspore()`, or under `msjax run`, `mindspore` has the same names."
)


def _reference(module_name: str, seen: set[str]) -> str:
    module, blocks = importlib.import_module(module_name), [f"# {module_name}", PREAMBLE]
    for name in sorted((name for name in dir(module) if name[0] != "_"), key=str.lower):
        value = inspect.unwrap(getattr(module, name))
        if inspect.isclass(value) or inspect.isfunction(value):
            path = f"{value.__module__}.{value.__qualname__}"
            options = {"heading": name, "toc_label": name, "inherited_members": name == "Tensor"}
            options["skip_local_inventory"] = path in seen  # links lead to the first page that has it
            blocks += [f"::: {path}\n    options: {options}"] * (path.startswith("msjax.") and "<" not in path)
            seen.add(path)
    return "\n\n".join(blocks)


def on_config(config: MkDocsConfig) -> None:
    """Put the reference before the pages for contributors."""
    config.nav.insert(-1, {"API reference": [{name: f"api/{name}.md"} for name in MODULES.split()]})


def on_files(files: Files, config: MkDocsConfig) -> None:
    """Add the pages and the notebooks."""
    for source, page in (("README.md", "index.md"), ("CHANGELOG.md", "CHANGELOG.md")):
        files.append(File.generated(config, page, content=(ROOT / source).read_text("utf-8").replace("](docs/", "](")))
    for notebook in sorted((ROOT / "notebooks").glob("*.ipynb")):
        files.append(File.generated(config, f"notebooks/{notebook.name}", abs_src_path=str(notebook)))
    seen: set[str] = set()
    for name in MODULES.split():
        files.append(File.generated(config, f"api/{name}.md", content=_reference(name, seen)))


def on_page_markdown(markdown: str, **_: Any) -> str:
    """In the site, what lies beside `docs` in the repository lies inside it."""
    return markdown.replace("](../README.md", "](index.md").replace("](../", "](")
