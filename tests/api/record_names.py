"""With MindSpore 2.10.0, write its public names for the coverage page: on each line a namespace, then its names."""

import inspect
import pkgutil
from pathlib import Path

NAMESPACES = """Tensor nn nn.Cell ops mint mint.nn mint.nn.functional numpy scipy.linalg train amp common.initializer
experimental.optim communication dataset dataset.vision dataset.transforms dataset.text mindrecord"""

lines = []
for namespace in ["mindspore", *(f"mindspore.{name}" for name in NAMESPACES.split())]:
    owner = pkgutil.resolve_name(namespace)
    public = {name for name in getattr(owner, "__all__", dir(owner)) if name[0] != "_" and hasattr(owner, name)}
    lines.append(" ".join([namespace, *sorted(name for name in public if not inspect.ismodule(getattr(owner, name)))]))
Path(__file__).with_name("public_names.txt").write_text("\n".join(lines) + "\n")
