"""Checking one case: against its recording in each way that a kernel can run, and then under grad, jit and vmap."""

import builtins
import contextlib
import functools
import inspect
import os
import re
from unittest import mock

import jax
import numpy as np
import pytest
from support import SLOW_CODE_GENERATOR, is_on_cpu, kernels_run, programs_of, rounding_products

import msjax as ms
from harness import other_sizes
from harness.case import floats
from harness.halves import check_bfloat16
from harness.observe import Runner, describe, output_weights, tensors_in
from msjax._backend import extend, gpu, tpu
from msjax._core.tensor import wrap
from msjax._transforms.compile.program import Program

# Relative to the largest element of the array. They follow from the dtypes, and no case can change them.
TOLERANCES = {"Float64": 1e-9, "Complex128": 1e-9, "Float16": 5e-3, "BFloat16": 3e-2}
SINGLE = 5e-5
OTHER_WAYS = ("padded", "compiled")
WAY_EVERY = 8
DOUBLE = np.dtype(np.float64), np.dtype(np.complex128)


def assert_same(actual, expected, what, tolerance=0):
    """Compare two results of `describe`."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        ((dtype, (shape, values)),), ((found_dtype, (found_shape, found)),) = expected.items(), actual.items()
        assert (found_dtype, found_shape) == (dtype, shape), f"{what}: dtype and shape"
        if values and isinstance(values[0], float):
            scale = np.abs(values)[np.isfinite(values)].max(initial=0.1)
            atol = max(TOLERANCES.get(dtype, SINGLE), tolerance) * scale
            np.testing.assert_allclose(found, values, rtol=0, atol=atol, err_msg=what)
        else:
            assert found == values, what
    elif isinstance(expected, list) and isinstance(actual, list):
        assert len(actual) == len(expected), f"{what}: length"
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            assert_same(*pair, f"{what}[{index}]", tolerance)
    elif isinstance(expected, float) and isinstance(actual, float):
        assert actual == pytest.approx(expected, rel=SINGLE, nan_ok=True), what
    else:
        assert (type(actual), actual) == (type(expected), expected), what


def _as_tensors(value):
    if isinstance(value, tuple | list):
        return [_as_tensors(item) for item in value]
    return ms.Tensor(value) if isinstance(value, np.ndarray | np.generic) else value


def _gradients(runner, inputs):
    """The weights go in as sensitivities, which spares each case the kernels of a loss."""

    def outputs_of(*varied):
        replaced = dict(zip(runner.positions, varied, strict=True))
        return runner.float_outputs(*(replaced.get(index, tensor) for index, tensor in enumerate(inputs)))

    outputs, pull = ms.vjp(outputs_of, *(inputs[index] for index in runner.positions), weights=runner.weights)
    return tensors_in(pull(*(ms.Tensor(w, y.dtype) for w, y in zip(output_weights(outputs), outputs, strict=True))))


def _check_by_finite_differences(case, gradients):
    """Compare the slope along one random direction, in Float64."""
    slopes = []
    for step in (1e-6, -1e-6):
        runner = Runner(ms, case)
        inputs = runner.inputs()
        varied = [inputs[index] for index in runner.positions] + runner.weights
        directions = [floats(*t.shape, dtype="float64").draw(f"direction {i}") for i, t in enumerate(varied)]
        for tensor in filter(lambda t: t.dtype.is_floating_point, runner.parameters + inputs):
            tensor._write(ms.Tensor(tensor.asnumpy(), ms.float64)._read())
        for tensor, direction in zip(varied, directions, strict=True):
            tensor._write(ms.Tensor(tensor.asnumpy() + direction * step)._read())
        outputs = runner.float_outputs(*inputs)
        weighted = (y.asnumpy().astype(float) * w for y, w in zip(outputs, output_weights(outputs), strict=True))
        slopes.append(sum(map(np.sum, weighted)) / (2 * step))
    terms = np.concatenate(
        [(g.asnumpy().astype(float) * d).ravel() for g, d in zip(gradients, directions, strict=True)]
    )
    tolerance = max(TOLERANCES.get(str(gradient.dtype), 0) for gradient in gradients) + SINGLE
    assert terms.sum() == pytest.approx(sum(slopes), abs=tolerance * max(np.abs(terms).sum(), 0.1)), "gradients"


def _check_eagerly(case, recorded):
    """Gives the runner, the result, the tolerance, and the gradients if it took any."""
    runner = Runner(ms, case)
    inputs = runner.inputs()
    result = runner(*inputs)
    if case.expect:
        arrays = {name: spec.draw(name) for name, spec in case.inputs.items()}
        recorded = {"result": describe(_as_tensors(case.expect(**arrays))), "state": runner.state()}
    # Results computed through half precision are no better than that, whatever their own dtype.
    floor = max(
        (TOLERANCES.get(str(tensor.dtype), SINGLE) for tensor in inputs if "loat" in str(tensor.dtype)), default=0
    )
    assert_same(describe(result), recorded["result"], "result", floor)
    assert_same(runner.state(), recorded.get("state", []), "parameters", floor)
    gradients = None
    if runner.has_gradients(result):
        fresh = Runner(ms, case)
        gradients = _gradients(fresh, fresh.inputs())
        if "gradients" in recorded:
            assert_same(describe(gradients), recorded["gradients"], "gradients", floor)
    return runner, result, floor, gradients


def check_compiled_kernels(case, recorded):
    """Only the eager result and gradients, but with every kernel on the default device."""
    with kernels_run("compiled"):
        _check_eagerly(case, recorded)


def _other_ways(case):
    """Each way but the host's compiles for every kernel. So on CPU only some cases take one, by default."""
    offset = 0 if SLOW_CODE_GENERATOR else WAY_EVERY // 2  # the two versions of JAX in CI take different cases
    turn = (int(case.key, 16) + offset) % WAY_EVERY
    return OTHER_WAYS if os.environ.get("MSJAX_ALL_WAYS") or not is_on_cpu() else OTHER_WAYS[turn : turn + 1]


def check(case, recorded):
    if case.raises:
        for way in ("host", *OTHER_WAYS):
            with kernels_run(way), pytest.raises(getattr(builtins, recorded["error"])):
                runner = Runner(ms, case)
                runner(*runner.inputs())
        return
    with kernels_run("host"), other_sizes.collecting() as calls:
        runner, result, floor, gradients = _check_eagerly(case, recorded)
    if is_on_cpu() and (not SLOW_CODE_GENERATOR or _other_ways(case)):  # one version of JAX does it for every case
        other_sizes.check(calls)
    for way in _other_ways(case):
        with kernels_run(way):
            found = _check_eagerly(case, recorded)[-1]
        assert_same(describe(found), describe(gradients), f"gradients when {way}", floor)
    if not case.eager:
        maps = bool(case.inputs) and Runner(ms, case).state() == runner.state()
        compiled = _check_compiled(case, result, runner.state(), floor, gradients is not None, maps)
        assert_same(describe(compiled), describe(gradients), "gradients under jit", floor)
    if gradients is not None and (case.expect or "gradients" not in recorded):
        _check_by_finite_differences(case, gradients)
    if not SLOW_CODE_GENERATOR:  # one version of JAX will do
        check_bfloat16(case, result)


def _inputs_as_constants():
    """Programs are traced as ever, but XLA gets their inputs as constants, and interprets what it would compile."""
    executable_of = Program._executable.func

    def folded(program):
        function = inspect.unwrap(executable_of(program))
        return mock.Mock(side_effect=lambda *inputs: jax.jit(functools.partial(function, *jax.device_get(inputs)))())

    return mock.patch.object(Program, "_executable", property(folded))


def _lower_for_accelerators(jaxpr):
    """What a TPU leaves to the host cannot be lowered without one."""
    for platform, chosen in {"cuda": gpu.rewritten(jaxpr), "tpu": tpu.rewritten(jaxpr)}.items():
        if platform == "cuda" or not tpu.cannot_run(jaxpr):
            with jax.enable_x64(True):
                traced = jax.jit(functools.partial(extend.evaluate, chosen)).trace(jaxpr.in_avals)
                traced.lower(lowering_platforms=(platform,))


def _check_compiled(case, result, state, floor, differentiates, maps):
    """Gives the gradients. One program does all three, since compiling is what takes the time."""
    plain, differentiated, mapped = (Runner(ms, case) for _ in range(3))
    samples = [plain.inputs(sample) for sample in range(2)]

    def everything(inputs, stacked):
        # New boxes, as a case may write to its inputs, around the same arrays, so that XLA merges the forward passes.
        found = _gradients(differentiated, [wrap(x._read()) for x in inputs]) if differentiates else None
        return plain(*inputs), found, ms.vmap(lambda *xs: tensors_in(mapped(*xs)))(*stacked) if maps else None

    stacked = [ms.Tensor(np.stack([tensor.asnumpy() for tensor in pair])) for pair in zip(*samples, strict=True)]
    with _inputs_as_constants() if SLOW_CODE_GENERATOR and is_on_cpu() else contextlib.nullcontext():
        compiled, gradients, batched = ms.jit(everything)(plain.inputs(), stacked)
    assert_same(describe(compiled), describe(result), "under jit", floor)
    assert_same(plain.state(), state, "parameters under jit", floor)
    if maps:
        looped = zip(*(tensors_in(mapped(*sample)) for sample in samples), strict=True)
        expected = [ms.Tensor(np.stack([tensor.asnumpy() for tensor in pair])) for pair in looped]
        assert_same(describe(batched), describe(expected), "under vmap", floor)
    (program,) = programs_of(everything)
    equations = list(extend.equations([program.jaxpr.jaxpr]))
    assert not any("callback" in equation.primitive.name for equation in equations), "computes on the host"
    if not re.search("loat16|half", f"{case} {describe(result)}"):
        assert rounding_products(program.jaxpr) == [], "an accelerator would round the factors"
    if not case.double and not re.search("loat64|omplex128|double", f"{case.name} {describe(result)}"):
        arrays = (value.aval for e in equations for value in (*e.invars, *e.outvars) if getattr(value.aval, "ndim", 0))
        assert {array.dtype for array in arrays}.isdisjoint(DOUBLE), "computes in Float64"
    if not SLOW_CODE_GENERATOR:  # one version of JAX will do
        _lower_for_accelerators(program.jaxpr)
    return gradients
