"""Error, gamma and Bessel functions."""

import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.scipy import special

from msjax._kernels.pointwise import adopt, floating, widened
from msjax._kernels.spec import Promote, kernel, require_integers

erf = adopt(lax.erf)
erfc = adopt(lax.erfc)
erfinv = adopt(special.erfinv)
lgamma = adopt(lax.lgamma)
lbeta = adopt(widened(special.betaln))
igamma = adopt(widened(special.gammainc))
igammac = adopt(widened(special.gammaincc))
zeta = adopt(widened(special.zeta))
i0 = adopt(widened(special.i0))
i0e = adopt(widened(special.i0e))
i1 = adopt(widened(special.i1))
i1e = adopt(widened(special.i1e))


@floating
def digamma(x: jax.Array) -> jax.Array:
    return jnp.where(x == 0, -jnp.inf, lax.digamma(x))


@kernel(Promote.FLOAT, keep=["n"])
def polygamma(n: jax.Array, x: jax.Array) -> jax.Array:
    require_integers(n, "n")
    return widened(lambda x, n: lax.polygamma(*jnp.broadcast_arrays(n, x)))(x, n)


@floating
@widened
def mvlgamma(x: jax.Array, *, p: int) -> jax.Array:
    return special.multigammaln(x, p)


@floating
@widened
def betainc(a: jax.Array, b: jax.Array, x: jax.Array) -> jax.Array:
    return special.betainc(lax.stop_gradient(a), lax.stop_gradient(b), x)  # MindSpore too gives a and b zeros


# JAX has no J, Y or K. Below _SWITCH they are power series, and above it integrals; both reach Float64's precision.
_SWITCH, _TERMS, _STEP, _NODES = 2.0, 14, 0.25, 26


def _series(x: jax.Array, order: int, sign: int) -> tuple[jax.Array, jax.Array]:
    """J (sign -1) or I (sign 1), and the logarithmic series that Y and K share, both for x below _SWITCH."""
    x = jnp.minimum(x, 2 * _SWITCH)  # keeps the unused branch, and so the gradient, finite
    psi = np.cumsum([-np.euler_gamma, *(1 / np.arange(1, _TERMS + 1))])
    weights = np.array([1 / (math.factorial(k) * math.factorial(k + order)) for k in range(_TERMS)])
    regular, correction = (
        (x / 2) ** order * jnp.polyval(jnp.asarray(terms[::-1], x.dtype), sign * x * x / 4)
        for terms in (weights, weights * (psi[:_TERMS] + psi[order : order + _TERMS]) / 2)
    )
    return regular, jnp.log(x / 2) * regular - correction


def _integral(x: jax.Array, order: int, turn: complex) -> jax.Array:
    """∫ exp(-u) (u + turn·u²/2x)^(order - ½) du / (Γ(order + ½) √x), by the trapezoid rule in √u."""
    x = jnp.where(x < _SWITCH, _SWITCH, x)
    u = (_STEP * np.arange(_NODES)) ** 2
    weights = np.where(u > 0, 2, 1) * _STEP * np.exp(-u) * u**order / math.gamma(order + 0.5)
    root = jnp.sqrt(1 + turn * jnp.asarray(u / 2, x.dtype) / x[..., None])
    return (jnp.asarray(weights, x.dtype) * (root if order else 1 / root)).sum(-1) * lax.rsqrt(x)


def _hankel(x: jax.Array, order: int) -> jax.Array:
    """J + iY, for x above _SWITCH."""
    factor = complex(math.sqrt(2 / math.pi) * np.exp(-1j * math.pi * (order / 2 + 1 / 4)))
    return factor * lax.complex(jnp.cos(x), jnp.sin(x)) * _integral(x, order, 1j)


@floating
@widened
def bessel_j(x: jax.Array, *, order: int) -> jax.Array:
    size = jnp.abs(x)
    value = jnp.where(size < _SWITCH, _series(size, order, -1)[0], _hankel(size, order).real)
    return jnp.where(x < 0, (-1) ** order * value, value)


@floating
@widened
def bessel_y(x: jax.Array, *, order: int) -> jax.Array:
    near = 2 / math.pi * (_series(x, order, -1)[1] - order / x)
    return jnp.where(x == 0, -jnp.inf, jnp.where(x < _SWITCH, near, _hankel(x, order).imag))


@floating
@widened
def bessel_k(x: jax.Array, *, order: int, scaled: bool) -> jax.Array:
    near = order / x - (-1) ** order * _series(x, order, 1)[1]
    far = math.sqrt(math.pi / 2) * _integral(x, order, 1)
    near, far = (near * jnp.exp(jnp.minimum(x, 2 * _SWITCH)), far) if scaled else (near, far * jnp.exp(-x))
    return jnp.where(x == 0, jnp.inf, jnp.where(x < _SWITCH, near, far))
