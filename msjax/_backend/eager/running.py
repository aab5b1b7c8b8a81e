"""Choosing how a call runs, and keeping what that takes. No choice depends on a clock or on a cache."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from numpy import asarray

from msjax._backend import disk_cache, extend, lowering
from msjax._backend.eager import history, padded, patterns, ways
from msjax._backend.eager.graph import Sizes, Type, Unsupported
from msjax._backend.eager.held import Form, Held, Shape, exported
from msjax._backend.eager.host import quietly
from msjax._backend.eager.routines import Family, Routine, Trace

Runner = Callable[[Sequence[Any]], Any]

# Estimates of the time on the host, in nanoseconds.
_BRIEF = 5e4  # not much more than it takes to start a compiled kernel and to get at its result
_LONG = 5e7  # as much as compiling takes

_LARGE = 2**14  # elements

_RUNNERS_KEPT = 4096
_EXECUTABLES_KEPT = 2048  # each maps a dozen regions of memory, of which Linux allows a process 65,530

_NUMPY = np.generic, np.ndarray
_X64, _PRECISION, _DEVICE = jax.enable_x64, jax.default_matmul_precision, jax.default_device
_PARTITIONABLE, _DEBUG_NANS = jax.threefry_partitionable, jax.debug_nans


class _Modes(NamedTuple):
    """The settings of JAX that change what a kernel does."""

    x64: bool
    precision: str | None
    device: Any
    partitionable: bool
    debug_nans: bool


def _form(array: Any) -> tuple[Any, ...]:
    if isinstance(array, _NUMPY):
        return array.shape, array.dtype
    try:
        return array.shape, array.dtype, array.shape, array.sharding
    except AttributeError:
        if isinstance(array, jax.core.Tracer):
            raise jax.errors.UnexpectedTracerError("a tracer has outlived its trace") from None
        raise TypeError("an input only describes a Tensor, and has no values") from None


def run(routine: Routine, arrays: Sequence[Any], *, owns_first: bool = False) -> Any:
    """Call `routine` on concrete arrays. With `owns_first` it may overwrite the first, which has to be `Held`."""
    forms = [array.form if type(array) is Held else _form(array) for array in arrays]
    modes = _X64.value, _PRECISION.value, _DEVICE.value, _PARTITIONABLE.value, _DEBUG_NANS.value
    return _runner(routine, owns_first, modes, *forms)(arrays)


@functools.lru_cache(maxsize=_RUNNERS_KEPT)
def _runner(routine: Routine, owns_first: bool, settings: tuple[Any, ...], *given: tuple[Any, ...]) -> Runner:
    modes, forms = _Modes(*settings), tuple([Form(*form) for form in given])
    device, family, sizes = ways.default_device(), routine.family, routine.sizes
    is_local = all(form.sharding is None or form.sharding.device_set == {device} for form in forms)
    way = ways.preferred() if is_local and not modes.debug_nans else "compiled"
    types = [Type(form.shape, form.dtype) for form in forms]
    traces, vector = patterns.traces_of(family, types, sizes, modes), patterns.vector_of(types, sizes)
    if budget := _budget_on_host(way, forms):
        found = family.given_trace(sizes, padded=False) or traces.for_host(vector, is_general=family.is_general)
        if runner := _on_host(family, *found, forms, budget, owns_first):
            return runner
    if way == "padded":
        is_general = family.is_general
        found_padded = (
            padded.trace_for(family, traces, forms, vector) if is_general else family.given_trace(sizes, padded=True)
        )
        if found_padded and (runner := _padded(family, *found_padded, forms, owns_first)):
            return runner
    return _compiled(family, sizes, forms, modes, owns_first, is_local)


def _budget_on_host(way: str, forms: Sequence[Form]) -> float:
    """How long a call may take on the host. Large results of compiled kernels stay with XLA, which has all cores."""
    if way != "host":
        return _BRIEF if way == "padded" and all(form.room is None for form in forms) else 0
    results = [(math.prod(form.shape), form.room is not None) for form in forms if form.sharding is None]
    size, is_compiled = max(results, default=(0, False))
    return _BRIEF if is_compiled and size >= _LARGE else _LONG


def _on_host(
    family: Family, trace: Trace, sizes: Sizes, forms: Sequence[Form], budget: float, owns_first: bool
) -> Runner | None:
    if trace.graph is None or trace.on_host is None:
        return None
    try:
        function, cost = trace.on_host.bind(sizes, owns_first=owns_first and forms[0].room is None)
    except Unsupported:
        return None
    if cost > budget:
        return None
    results = [Form(*kind) for kind in trace.graph.output_types(sizes)]
    if any(form.room not in (None, form.shape) for form in forms):
        function = functools.partial(_on_cut_operands, function, [form.shape for form in forms])
    if results and jax.tree_util.treedef_is_leaf(trace.tree):
        return functools.partial(_run_on_host_for_one, function, results[0])
    return functools.partial(_run_on_host, function, results, family.assembler(trace, sizes, padded=False))


def _on_cut_operands(function: Callable[..., Any], shapes: list[Shape], *buffers: np.ndarray) -> Any:
    return function(*(buffer[*map(slice, shape), ...] for buffer, shape in zip(buffers, shapes, strict=True)))


def _run_on_host(function: Callable[..., Any], results: list[Form], assemble: Runner, arrays: Sequence[Any]) -> Any:
    outputs = quietly(function, *[asarray(array.data if type(array) is Held else array) for array in arrays])
    return assemble(list(map(Held, outputs, results)))


def _run_on_host_for_one(function: Callable[..., Any], result: Form, arrays: Sequence[Any]) -> Held:
    return Held(quietly(function, *[asarray(a.data if type(a) is Held else a) for a in arrays])[0], result)


def _padded(family: Family, trace: Trace, sizes: Sizes, forms: Sequence[Form], owns_first: bool) -> Runner | None:
    graph = trace.graph
    if graph is None or not padded.supports(graph):
        return None
    rooms = padded.rooms_for(graph, sizes)
    results = [
        Form(*kind, room) for kind, (room, _) in zip(graph.output_types(sizes), graph.output_types(rooms), strict=True)
    ]
    wanted = [graph.shape_of(value, rooms) for value in graph.inputs]
    values = np.array([sizes[formula] for formula in graph.formulas], np.int32)
    buffers = tuple(form.room or room for form, room in zip(forms, wanted, strict=True))
    key = graph, tuple(rooms.values()), buffers, owns_first and forms[0].room == results[0].room
    assemble = family.assembler(trace, sizes, padded=True)

    def run(arrays: Sequence[Any]) -> Any:
        operands = map(padded.buffer_of, arrays, buffers)
        with extend.in_trace(extend.EAGER_TRACE):
            outputs = _executable(_padded_executable, *key)(*operands, values)
        return assemble(list(map(Held, outputs, results)))

    return run


def _padded_executable(graph: Any, rooms: tuple[int, ...], buffers: Any, donates: bool) -> Callable[..., Any]:
    function = functools.partial(padded.evaluate, graph, Sizes(zip(graph.dimensions, rooms, strict=True)))
    return lowering.final_jit(lambda *arrays: function(arrays[:-1], arrays[-1]), donate_argnums=(0,) if donates else ())


def _compiled(
    family: Family, sizes: tuple[int, ...], forms: Sequence[Form], modes: _Modes, owns_first: bool, is_local: bool
) -> Runner:
    is_padded = [form.room not in (None, form.shape) for form in forms]
    layout = tuple(
        (form.shape, form.dtype, form.room if cut else None) for form, cut in zip(forms, is_padded, strict=True)
    )
    key = family, sizes, layout, modes, owns_first and forms[0].room == forms[0].shape
    _, trace = _executable(_exact_executable, *key)
    assemble = family.assembler(trace, Sizes(), padded=False)
    results = [Form(aval.shape, aval.dtype, aval.shape) for aval in trace.jaxpr.out_avals]

    def run(arrays: Sequence[Any]) -> Any:
        operands = [(a.for_executable() if a.form[2] is None else a.data) if type(a) is Held else a for a in arrays]
        with extend.in_trace(extend.EAGER_TRACE):
            outputs = _executable(_exact_executable, *key)[0](*operands)
        return assemble(list(map(Held, outputs, results)) if is_local else outputs)

    return run if is_local else lambda arrays: run(list(map(exported, arrays)))


def _exact_executable(
    family: Family, sizes: tuple[int, ...], layout: tuple[Any, ...], modes: _Modes, donates: bool
) -> tuple[Callable[..., list[jax.Array]], Trace]:
    trace = Trace((family.build_fused or family.build)(sizes), [Type(shape, dtype) for shape, dtype, _ in layout])
    jaxpr = lowering.rewritten(trace.jaxpr)

    def function(*arrays: jax.Array) -> list[jax.Array]:
        return extend.evaluate(jaxpr, [padded.resized(a, kind[0]) for a, kind in zip(arrays, layout, strict=True)])

    function.__name__ = family.name
    options = lowering.compiler_options()
    return jax.jit(function, donate_argnums=(0,) if donates else (), compiler_options=options), trace


@functools.lru_cache(maxsize=_EXECUTABLES_KEPT)
def _executable(make: Callable[..., Any], *key: Any) -> Any:
    """JAX frees an executable with its jitted function, so this is the only place that holds one."""
    disk_cache.prepare(on_accelerator=ways.is_accelerated())
    return make(*key)


def forget_choices() -> None:
    """Choose anew how each call runs. Traces and executables stay."""
    _runner.cache_clear()


history.listeners.append(forget_choices)
