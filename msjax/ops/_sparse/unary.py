"""Elementwise functions on the stored values only: `csr_cos` turns a stored 0 into 1, and leaves the rest 0."""

from collections.abc import Callable
from typing import TypeVar

from msjax._core.arguments import check_type
from msjax._core.tensor import Tensor
from msjax.ops._functions import activation, elementwise, logic, transcendental
from msjax.ops._sparse.tensors import COOTensor, CSRTensor

S = TypeVar("S", COOTensor, CSRTensor)


def _on_values(owner: str, kind: type[S], x: S, function: Callable[[Tensor], Tensor]) -> S:
    return check_type(owner, "x", x, kind)._with_values(function(x.values))


def coo_abs(x: COOTensor) -> COOTensor:
    """`ops.abs` of each stored value."""
    return _on_values("coo_abs", COOTensor, x, elementwise.abs)


def coo_acos(x: COOTensor) -> COOTensor:
    """`ops.acos` of each stored value."""
    return _on_values("coo_acos", COOTensor, x, transcendental.acos)


def coo_acosh(x: COOTensor) -> COOTensor:
    """`ops.acosh` of each stored value."""
    return _on_values("coo_acosh", COOTensor, x, transcendental.acosh)


def coo_asin(x: COOTensor) -> COOTensor:
    """`ops.asin` of each stored value."""
    return _on_values("coo_asin", COOTensor, x, transcendental.asin)


def coo_asinh(x: COOTensor) -> COOTensor:
    """`ops.asinh` of each stored value."""
    return _on_values("coo_asinh", COOTensor, x, transcendental.asinh)


def coo_atan(x: COOTensor) -> COOTensor:
    """`ops.atan` of each stored value."""
    return _on_values("coo_atan", COOTensor, x, transcendental.atan)


def coo_atanh(x: COOTensor) -> COOTensor:
    """`ops.atanh` of each stored value."""
    return _on_values("coo_atanh", COOTensor, x, transcendental.atanh)


def coo_ceil(x: COOTensor) -> COOTensor:
    """`ops.ceil` of each stored value."""
    return _on_values("coo_ceil", COOTensor, x, elementwise.ceil)


def coo_cos(x: COOTensor) -> COOTensor:
    """`ops.cos` of each stored value."""
    return _on_values("coo_cos", COOTensor, x, transcendental.cos)


def coo_cosh(x: COOTensor) -> COOTensor:
    """`ops.cosh` of each stored value."""
    return _on_values("coo_cosh", COOTensor, x, transcendental.cosh)


def coo_exp(x: COOTensor) -> COOTensor:
    """`ops.exp` of each stored value."""
    return _on_values("coo_exp", COOTensor, x, transcendental.exp)


def coo_expm1(x: COOTensor) -> COOTensor:
    """`ops.expm1` of each stored value."""
    return _on_values("coo_expm1", COOTensor, x, transcendental.expm1)


def coo_floor(x: COOTensor) -> COOTensor:
    """`ops.floor` of each stored value."""
    return _on_values("coo_floor", COOTensor, x, elementwise.floor)


def coo_inv(x: COOTensor) -> COOTensor:
    """`ops.inv` of each stored value."""
    return _on_values("coo_inv", COOTensor, x, elementwise.inv)


def coo_isfinite(x: COOTensor) -> COOTensor:
    """`ops.isfinite` of each stored value."""
    return _on_values("coo_isfinite", COOTensor, x, logic.isfinite)


def coo_isinf(x: COOTensor) -> COOTensor:
    """`ops.isinf` of each stored value."""
    return _on_values("coo_isinf", COOTensor, x, logic.isinf)


def coo_isnan(x: COOTensor) -> COOTensor:
    """`ops.isnan` of each stored value."""
    return _on_values("coo_isnan", COOTensor, x, logic.isnan)


def coo_log(x: COOTensor) -> COOTensor:
    """`ops.log` of each stored value."""
    return _on_values("coo_log", COOTensor, x, transcendental.log)


def coo_log1p(x: COOTensor) -> COOTensor:
    """`ops.log1p` of each stored value."""
    return _on_values("coo_log1p", COOTensor, x, transcendental.log1p)


def coo_neg(x: COOTensor) -> COOTensor:
    """`ops.neg` of each stored value."""
    return _on_values("coo_neg", COOTensor, x, elementwise.neg)


def coo_relu(x: COOTensor) -> COOTensor:
    """`ops.relu` of each stored value."""
    return _on_values("coo_relu", COOTensor, x, activation.relu)


def coo_relu6(x: COOTensor) -> COOTensor:
    """`ops.relu6` of each stored value."""
    return _on_values("coo_relu6", COOTensor, x, activation.relu6)


def coo_round(x: COOTensor) -> COOTensor:
    """`ops.round` of each stored value."""
    return _on_values("coo_round", COOTensor, x, elementwise.round)


def coo_sigmoid(x: COOTensor) -> COOTensor:
    """`ops.sigmoid` of each stored value."""
    return _on_values("coo_sigmoid", COOTensor, x, activation.sigmoid)


def coo_sin(x: COOTensor) -> COOTensor:
    """`ops.sin` of each stored value."""
    return _on_values("coo_sin", COOTensor, x, transcendental.sin)


def coo_sinh(x: COOTensor) -> COOTensor:
    """`ops.sinh` of each stored value."""
    return _on_values("coo_sinh", COOTensor, x, transcendental.sinh)


def coo_softsign(x: COOTensor) -> COOTensor:
    """`ops.softsign` of each stored value."""
    return _on_values("coo_softsign", COOTensor, x, activation.softsign)


def coo_sqrt(x: COOTensor) -> COOTensor:
    """`ops.sqrt` of each stored value."""
    return _on_values("coo_sqrt", COOTensor, x, transcendental.sqrt)


def coo_square(x: COOTensor) -> COOTensor:
    """`ops.square` of each stored value."""
    return _on_values("coo_square", COOTensor, x, elementwise.square)


def coo_tan(x: COOTensor) -> COOTensor:
    """`ops.tan` of each stored value."""
    return _on_values("coo_tan", COOTensor, x, transcendental.tan)


def coo_tanh(x: COOTensor) -> COOTensor:
    """`ops.tanh` of each stored value."""
    return _on_values("coo_tanh", COOTensor, x, transcendental.tanh)


def csr_abs(x: CSRTensor) -> CSRTensor:
    """`ops.abs` of each stored value."""
    return _on_values("csr_abs", CSRTensor, x, elementwise.abs)


def csr_acos(x: CSRTensor) -> CSRTensor:
    """`ops.acos` of each stored value."""
    return _on_values("csr_acos", CSRTensor, x, transcendental.acos)


def csr_acosh(x: CSRTensor) -> CSRTensor:
    """`ops.acosh` of each stored value."""
    return _on_values("csr_acosh", CSRTensor, x, transcendental.acosh)


def csr_asin(x: CSRTensor) -> CSRTensor:
    """`ops.asin` of each stored value."""
    return _on_values("csr_asin", CSRTensor, x, transcendental.asin)


def csr_asinh(x: CSRTensor) -> CSRTensor:
    """`ops.asinh` of each stored value."""
    return _on_values("csr_asinh", CSRTensor, x, transcendental.asinh)


def csr_atan(x: CSRTensor) -> CSRTensor:
    """`ops.atan` of each stored value."""
    return _on_values("csr_atan", CSRTensor, x, transcendental.atan)


def csr_atanh(x: CSRTensor) -> CSRTensor:
    """`ops.atanh` of each stored value."""
    return _on_values("csr_atanh", CSRTensor, x, transcendental.atanh)


def csr_ceil(x: CSRTensor) -> CSRTensor:
    """`ops.ceil` of each stored value."""
    return _on_values("csr_ceil", CSRTensor, x, elementwise.ceil)


def csr_cos(x: CSRTensor) -> CSRTensor:
    """`ops.cos` of each stored value."""
    return _on_values("csr_cos", CSRTensor, x, transcendental.cos)


def csr_cosh(x: CSRTensor) -> CSRTensor:
    """`ops.cosh` of each stored value."""
    return _on_values("csr_cosh", CSRTensor, x, transcendental.cosh)


def csr_exp(x: CSRTensor) -> CSRTensor:
    """`ops.exp` of each stored value."""
    return _on_values("csr_exp", CSRTensor, x, transcendental.exp)


def csr_expm1(x: CSRTensor) -> CSRTensor:
    """`ops.expm1` of each stored value."""
    return _on_values("csr_expm1", CSRTensor, x, transcendental.expm1)


def csr_floor(x: CSRTensor) -> CSRTensor:
    """`ops.floor` of each stored value."""
    return _on_values("csr_floor", CSRTensor, x, elementwise.floor)


def csr_inv(x: CSRTensor) -> CSRTensor:
    """`ops.inv` of each stored value."""
    return _on_values("csr_inv", CSRTensor, x, elementwise.inv)


def csr_isfinite(x: CSRTensor) -> CSRTensor:
    """`ops.isfinite` of each stored value."""
    return _on_values("csr_isfinite", CSRTensor, x, logic.isfinite)


def csr_isinf(x: CSRTensor) -> CSRTensor:
    """`ops.isinf` of each stored value."""
    return _on_values("csr_isinf", CSRTensor, x, logic.isinf)


def csr_isnan(x: CSRTensor) -> CSRTensor:
    """`ops.isnan` of each stored value."""
    return _on_values("csr_isnan", CSRTensor, x, logic.isnan)


def csr_log(x: CSRTensor) -> CSRTensor:
    """`ops.log` of each stored value."""
    return _on_values("csr_log", CSRTensor, x, transcendental.log)


def csr_log1p(x: CSRTensor) -> CSRTensor:
    """`ops.log1p` of each stored value."""
    return _on_values("csr_log1p", CSRTensor, x, transcendental.log1p)


def csr_neg(x: CSRTensor) -> CSRTensor:
    """`ops.neg` of each stored value."""
    return _on_values("csr_neg", CSRTensor, x, elementwise.neg)


def csr_relu(x: CSRTensor) -> CSRTensor:
    """`ops.relu` of each stored value."""
    return _on_values("csr_relu", CSRTensor, x, activation.relu)


def csr_relu6(x: CSRTensor) -> CSRTensor:
    """`ops.relu6` of each stored value."""
    return _on_values("csr_relu6", CSRTensor, x, activation.relu6)


def csr_round(x: CSRTensor) -> CSRTensor:
    """`ops.round` of each stored value."""
    return _on_values("csr_round", CSRTensor, x, elementwise.round)


def csr_sigmoid(x: CSRTensor) -> CSRTensor:
    """`ops.sigmoid` of each stored value."""
    return _on_values("csr_sigmoid", CSRTensor, x, activation.sigmoid)


def csr_sin(x: CSRTensor) -> CSRTensor:
    """`ops.sin` of each stored value."""
    return _on_values("csr_sin", CSRTensor, x, transcendental.sin)


def csr_sinh(x: CSRTensor) -> CSRTensor:
    """`ops.sinh` of each stored value."""
    return _on_values("csr_sinh", CSRTensor, x, transcendental.sinh)


def csr_softsign(x: CSRTensor) -> CSRTensor:
    """`ops.softsign` of each stored value."""
    return _on_values("csr_softsign", CSRTensor, x, activation.softsign)


def csr_sqrt(x: CSRTensor) -> CSRTensor:
    """`ops.sqrt` of each stored value."""
    return _on_values("csr_sqrt", CSRTensor, x, transcendental.sqrt)


def csr_square(x: CSRTensor) -> CSRTensor:
    """`ops.square` of each stored value."""
    return _on_values("csr_square", CSRTensor, x, elementwise.square)


def csr_tan(x: CSRTensor) -> CSRTensor:
    """`ops.tan` of each stored value."""
    return _on_values("csr_tan", CSRTensor, x, transcendental.tan)


def csr_tanh(x: CSRTensor) -> CSRTensor:
    """`ops.tanh` of each stored value."""
    return _on_values("csr_tanh", CSRTensor, x, transcendental.tanh)
