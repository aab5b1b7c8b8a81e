"""Reductions, running totals and sorting."""

import functools
import itertools
import math

import numpy as np

from msjax._backend.eager.host.rules import LONG, Array, Call, Function, extreme, rule

Ints = tuple[int, ...]
_BLOCK = 512  # the most terms that are added up one after the other


def _reduce(function: np.ufunc, call: Call, *, axes: Ints) -> Function:
    dtype, options = call.out.dtype, {}
    if function.identity is None and not math.prod(call.inputs[0].shape):
        options["initial"] = extreme(dtype, highest=function is np.minimum)
    return functools.partial(function.reduce, axis=axes, dtype=dtype, **options)


for _name, _function in {
    "prod": np.multiply,
    "max": np.maximum,
    "min": np.minimum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}.items():
    rule(f"reduce_{_name}", cost=0.5, reduces=True)(functools.partial(_reduce, _function))


def _sum_middle(x: Array) -> Array:
    """Sums over the second of three axes, as products with ones, which are quick for any lengths."""
    before, count, after = x.shape
    if count <= _BLOCK:
        ones = np.ones(count, x.dtype)
        return (x[..., 0] @ ones)[:, None] if after == 1 else ones @ x
    whole, ones = count - count % _BLOCK, np.ones(_BLOCK, x.dtype)
    blocks = x[:, :whole].reshape(before, -1, _BLOCK, after)
    total = _sum_middle((blocks[..., 0] @ ones)[..., None] if after == 1 else ones @ blocks)
    return total if whole == count else total + _sum_middle(x[:, whole:])


@rule("reduce_sum", reduces=True)
def _sum(call: Call, *, axes: Ints) -> Function:
    shape = call.inputs[0].shape
    if math.prod(shape) < LONG or call.out.dtype.kind != "f" or not axes:
        return _reduce(np.add, call, axes=axes)

    def run(x: Array) -> Array:
        """NumPy adds up along all but the innermost axis in sequence, which loses digits, and is slow on short rows."""
        order = sorted(range(len(shape)), key=x.strides.__getitem__, reverse=True)
        runs = [
            (summed, math.prod(shape[a] for a in run)) for summed, run in itertools.groupby(order, axes.__contains__)
        ]
        x, after = np.ascontiguousarray(x.transpose(order)), 1
        for summed, size in reversed(runs):
            x, after = (_sum_middle(x.reshape(-1, size, after)), after) if summed else (x, after * size)
        kept = [axis for axis in order if axis not in axes]
        return x.reshape([shape[axis] for axis in kept]).transpose([kept.index(axis) for axis in sorted(kept)])

    return run


def _find(method: str, call: Call, *, axes: Ints) -> Function:
    return lambda x: getattr(x, method)(axes[0]).astype(call.out.dtype)


rule("argmax", cost=1.0, reduces=True, ignores_sizes=True)(functools.partial(_find, "argmax"))
rule("argmin", cost=1.0, reduces=True, ignores_sizes=True)(functools.partial(_find, "argmin"))


def _accumulate(function: np.ufunc, call: Call, *, axis: int, reverse: bool) -> Function:
    dtype = call.out.dtype
    working = np.float64 if dtype.kind == "f" else dtype  # since it goes in sequence
    index = (*[slice(None)] * axis, slice(None, None, -1 if reverse else 1))
    return lambda x: function.accumulate(x[index], axis, working)[index].astype(dtype)


for _name, _running in {
    "sum": np.add,
    "prod": np.multiply,
    "max": np.maximum,
    "min": np.minimum,
    "logsumexp": np.logaddexp,
}.items():
    rule(f"cum{_name}", cost=3.0)(functools.partial(_accumulate, _running))


@rule("sort", cost=30.0, gives_list=True)
def _sort(call: Call, *, dimension: int, num_keys: int) -> Function:
    def run(*arrays: Array) -> list[Array]:
        order = np.lexsort(arrays[:num_keys][::-1], dimension)
        return [np.take_along_axis(array, order, dimension) for array in arrays]

    return run


def _ranks(x: Array) -> Array:
    """Integers in the total order of `x`, in which -0 is below 0, and NaN above infinity."""
    if x.dtype.kind != "f":
        return x
    bits = x.view(f"i{x.dtype.itemsize}")
    return np.where(bits < 0, bits ^ np.iinfo(bits.dtype).max, bits)


@rule("top_k", cost=5.0, reduces=True, gives_list=True)
def _top_k(call: Call, *, k: int, axis: int) -> Function:
    def run(x: Array) -> list[Array]:
        keys = np.moveaxis(~_ranks(x), axis, -1)
        if 0 < k < keys.shape[-1] and keys.itemsize <= 4:  # with its place below it, each key is unique
            unique = (keys.astype(np.int64) << 31) | np.arange(keys.shape[-1])
            order = np.sort(np.partition(unique, k)[..., :k]) & (2**31 - 1)
        else:
            order = np.argsort(keys, stable=True)[..., :k]
        order = np.moveaxis(order, -1, axis)
        return [np.take_along_axis(x, order, axis), order.astype(call.outputs[1].dtype)]

    return run


def _compare_in_total_order(function: np.ufunc, call: Call) -> Function:
    return lambda x, y: function(_ranks(x), _ranks(y))


for _name, _comparison in {"eq_to": np.equal, "le_to": np.less_equal, "lt_to": np.less}.items():
    rule(_name, cost=2.0, ignores_sizes=True)(functools.partial(_compare_in_total_order, _comparison))
