"""Discrete cosine transforms. As in MindSpore they are of type 2 and orthonormal, even with `norm=None`."""

from msjax._core.arguments import check_axes, check_choice, check_ints
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import spectral as kernels
from msjax._kernels.spec import Axes


def _transform(owner: str, x: Tensor, type: int, sizes: Axes, axes: Axes, norm: str | None, inverse: bool) -> Tensor:
    check_choice(owner, "type", type, (2,))
    check_choice(owner, "norm", norm, (None, "ortho"))
    sizes = None if sizes is None else check_ints(owner, "s" if owner.endswith("n") else "n", sizes, minimum=1)
    return call(kernels.dct, x, inverse=inverse, sizes=sizes, axes=check_axes(owner, "axes", axes))


def dct(x: Tensor, type: int = 2, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """The transform along one axis, cropped or padded to `n` first."""
    return _transform("dct", x, type, n, axis, norm, inverse=False)


def idct(x: Tensor, type: int = 2, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """The inverse of `dct`."""
    return _transform("idct", x, type, n, axis, norm, inverse=True)


def dctn(x: Tensor, type: int = 2, s: Axes = None, axes: Axes = None, norm: str | None = None) -> Tensor:
    """`dct` over several axes, by default all."""
    return _transform("dctn", x, type, s, axes, norm, inverse=False)


def idctn(x: Tensor, type: int = 2, s: Axes = None, axes: Axes = None, norm: str | None = None) -> Tensor:
    """The inverse of `dctn`."""
    return _transform("idctn", x, type, s, axes, norm, inverse=True)
