"""Tensors and Cells as treescope's foldable trees. Treescope escapes all text, and is imported on first use."""

from collections.abc import Callable, Mapping
from typing import Any

Renderer = Callable[..., Any]


def bundle(value: Any, draw_arrays: bool) -> dict[str, str]:
    """What a notebook shows for `value`. Treescope itself calls `_repr_html_`, so that method would recurse."""
    import treescope

    with treescope.active_autovisualizer.set_scoped(treescope.ArrayAutovisualizer() if draw_arrays else None):
        return {"text/html": treescope.render_to_html(value)}


def node(owner: object, members: Mapping[str, Any], note: str, path: str | None, render: Renderer) -> Any:
    """`Owner(note, name=member, ...)`, where `render` draws the members."""
    from treescope import formatting_util, rendering_parts as parts

    kind = type(owner).__name__
    lines = [
        parts.siblings_with_annotations(f"{name}=", render(member, path=path and path + _step(name)))
        for name, member in members.items()
    ]
    if note:
        lines.insert(0, parts.siblings_with_annotations(" ".join(note.split())))
    color = formatting_util.color_from_string(kind)
    return parts.build_foldable_tree_node_from_children(
        f"{kind}(", lines, ")", comma_separated=True, path=path, background_color=color
    )


def _step(name: str) -> str:
    return f"[{name}]" if name.isdecimal() else f".{name}"
