"""Elementwise functions on the stored values only: `csr_cos` turns a stored 0 into 1, and leaves the rest 0."""

from collections.abc import Callable
from typing import TypeVar

from msjax._core.arguments import check_type
from msjax._core.tensor import Tensor
from msjax.ops._functions import activation, elementwise, logic, transcendental
from msjax.ops._sparse.tensors import COOTensor, CSRTensor

S = TypeVar("S", COOTensor, CSRTensor)


def _on_values(kind: type[S], function: Callable[[Tensor], Tensor]) -> Callable[[S], S]:
    name = f"{kind.__name__[:3].lower()}_{function.__name__}"

    def on_values(x: S) -> S:
        return check_type(name, "x", x, kind)._with_values(function(x.values))

    on_values.__name__ = on_values.__qualname__ = name
    on_values.__doc__ = f"`ops.{function.__name__}` of each stored value of a `{kind.__name__}`."
    return on_values


def _both(
    function: Callable[[Tensor], Tensor],
) -> tuple[Callable[[COOTensor], COOTensor], Callable[[CSRTensor], CSRTensor]]:
    return _on_values(COOTensor, function), _on_values(CSRTensor, function)


coo_abs, csr_abs = _both(elementwise.abs)
coo_acos, csr_acos = _both(transcendental.acos)
coo_acosh, csr_acosh = _both(transcendental.acosh)
coo_asin, csr_asin = _both(transcendental.asin)
coo_asinh, csr_asinh = _both(transcendental.asinh)
coo_atan, csr_atan = _both(transcendental.atan)
coo_atanh, csr_atanh = _both(transcendental.atanh)
coo_ceil, csr_ceil = _both(elementwise.ceil)
coo_cos, csr_cos = _both(transcendental.cos)
coo_cosh, csr_cosh = _both(transcendental.cosh)
coo_exp, csr_exp = _both(transcendental.exp)
coo_expm1, csr_expm1 = _both(transcendental.expm1)
coo_floor, csr_floor = _both(elementwise.floor)
coo_inv, csr_inv = _both(elementwise.inv)
coo_isfinite, csr_isfinite = _both(logic.isfinite)
coo_isinf, csr_isinf = _both(logic.isinf)
coo_isnan, csr_isnan = _both(logic.isnan)
coo_log, csr_log = _both(transcendental.log)
coo_log1p, csr_log1p = _both(transcendental.log1p)
coo_neg, csr_neg = _both(elementwise.neg)
coo_relu, csr_relu = _both(activation.relu)
coo_relu6, csr_relu6 = _both(activation.relu6)
coo_round, csr_round = _both(elementwise.round)
coo_sigmoid, csr_sigmoid = _both(activation.sigmoid)
coo_sin, csr_sin = _both(transcendental.sin)
coo_sinh, csr_sinh = _both(transcendental.sinh)
coo_softsign, csr_softsign = _both(activation.softsign)
coo_sqrt, csr_sqrt = _both(transcendental.sqrt)
coo_square, csr_square = _both(elementwise.square)
coo_tan, csr_tan = _both(transcendental.tan)
coo_tanh, csr_tanh = _both(transcendental.tanh)
