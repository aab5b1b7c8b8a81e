"""Methods that concern differentiation."""

from msjax._core.tensor import Tensor
from msjax._transforms.autodiff import custom
from msjax.ops import _api as ops


class AutogradMethods:
    """Gradients come from `grad` and its kin; a Tensor has no `backward`."""

    register_hook = custom.register_hook

    def detach(self: Tensor) -> Tensor:
        """A copy that is a constant to differentiation."""
        return ops.stop_gradient(self).copy()
