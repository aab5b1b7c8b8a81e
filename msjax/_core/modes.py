"""Which of MindSpore's two sets of rules the running code follows."""

from msjax._core.scope import current


def in_graph() -> bool:
    """Whether MindSpore would run this code as a compiled graph. Outside a Cell or `jit` it never does."""
    return current().compiling
