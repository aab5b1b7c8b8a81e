"""Rates as functions of time.

A curve is written for the array API, so that it serves both the Cells, in compiled Float32, and the functions that
list rates as Python floats.
"""

import math
from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
from jax import Array

Curve = Callable[..., Any]


def exponential(t: Any, lr: float, decay: float, period: int, stair: bool) -> Any:
    return lr * decay ** (t // period if stair else t / period)


def natural_exp(t: Any, lr: float, decay: float, period: int, stair: bool) -> Any:
    return lr * math.e ** (-decay * (t // period * period if stair else t))


def inverse(t: Any, lr: float, decay: float, period: int, stair: bool) -> Any:
    return lr / (1 + decay * (t // period) if stair else 1 + decay * t / period)


def cosine(t: Any, low: float, high: float, period: int) -> Any:
    return low + 0.5 * (high - low) * (1 + t.__array_namespace__().cos(math.pi * t.clip(max=period) / period))


def polynomial(t: Any, start: float, end: float, period: int, power: float, growing: bool) -> Any:
    length = period * (-(-t // period)).clip(min=1) if growing else period
    return (start - end) * ((length - t).clip(min=0) / length) ** power + end


def warmup(t: Any, lr: float, period: int) -> Any:
    return lr * t.clip(max=period) / period


def rate(step: Array, *, curve: Curve, settings: tuple[Any, ...]) -> Array:
    return curve(step.astype(jnp.float32), *settings)


def listed(rates: Array, step: Array) -> Array:
    """The rate for `step`. Where no error can be raised, as in a pure function, a list that is used up gives 0."""
    return rates.at[step].get(mode="fill", fill_value=0)
