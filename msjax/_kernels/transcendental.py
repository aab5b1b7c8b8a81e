"""Roots, exponentials, logarithms, trigonometry and complex numbers."""

import jax
import jax.numpy as jnp
from jax import lax
from jax.scipy import special

from msjax._kernels.pointwise import adopt, floating, quotient, widened
from msjax._kernels.spec import Promote, accumulator_dtype

sqrt = adopt(jnp.sqrt)
cbrt = adopt(jnp.cbrt)
hypot = adopt(jnp.hypot)
exp = adopt(jnp.exp)
expm1 = adopt(jnp.expm1)
log = adopt(jnp.log)
log2 = adopt(jnp.log2)
log10 = adopt(jnp.log10)
log1p = adopt(jnp.log1p)
logaddexp = adopt(jnp.logaddexp)
logaddexp2 = adopt(jnp.logaddexp2)
rsqrt = adopt(lax.rsqrt)
xlogy = adopt(special.xlogy)

sin = adopt(jnp.sin)
cos = adopt(jnp.cos)
tan = adopt(jnp.tan)
asin = adopt(jnp.asin)
acos = adopt(jnp.acos)
atan = adopt(jnp.atan)
atan2 = adopt(jnp.atan2)
sinh = adopt(jnp.sinh)
cosh = adopt(jnp.cosh)
tanh = adopt(jnp.tanh)
asinh = adopt(jnp.asinh)
acosh = adopt(jnp.acosh)
atanh = adopt(jnp.atanh)
sinc = adopt(jnp.sinc)
deg2rad = adopt(jnp.deg2rad)
rad2deg = adopt(jnp.rad2deg)

angle = adopt(jnp.angle)
real = adopt(jnp.real, Promote.NONE)
imag = adopt(jnp.imag, Promote.NONE)
isreal = adopt(jnp.isreal, Promote.NONE)


@floating
def exp2(x: jax.Array) -> jax.Array:
    return 2**x  # exact for whole numbers, which jnp.exp2 is not


@quotient
def ldexp(x: jax.Array, exponent: jax.Array) -> jax.Array:
    return x * 2**exponent


@floating
@widened
def logit(x: jax.Array, eps: jax.Array) -> jax.Array:
    x = jnp.where(eps < 0, x, jnp.where(x < eps, eps, jnp.where(x > 1 - eps, 1 - eps, x)))
    return jnp.log(x / (1 - x))


@floating
def complex_(real: jax.Array, imag: jax.Array) -> jax.Array:
    return lax.complex(*(part.astype(accumulator_dtype(real)) for part in jnp.broadcast_arrays(real, imag)))


@floating
def polar(modulus: jax.Array, angle: jax.Array) -> jax.Array:
    return complex_(modulus * jnp.cos(angle), modulus * jnp.sin(angle))


def view_as_real(x: jax.Array) -> jax.Array:
    if not jnp.iscomplexobj(x):
        raise TypeError(f"'input' must be complex, but has dtype {x.dtype}")
    return jnp.stack([x.real, x.imag], -1)
