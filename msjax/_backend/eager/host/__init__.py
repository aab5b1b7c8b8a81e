"""Running a kernel's jaxpr in NumPy, which has nothing to compile for a new shape."""

from msjax._backend.eager.host import control, elementwise, indexing, layout, products, random, reductions, windows
from msjax._backend.eager.host.interpreter import Bound, Interpreter, quietly

__all__ = ["Bound", "Interpreter", "quietly"]
_MODULES_WITH_RULES = control, elementwise, indexing, layout, products, random, reductions, windows
