"""The three ways to run a routine on operands of certain forms."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from numpy import asarray

from msjax._backend import compiler, extend, lowering
from msjax._backend.eager import deferring, held, host, padded, stretches
from msjax._backend.eager.executables import Executable, LargeExecutable
from msjax._backend.eager.forms import Form, Shape, shared_form
from msjax._backend.eager.graph import Graph, Sizes, Type, Unsupported
from msjax._backend.eager.held import Held, corner, exported
from msjax._backend.eager.host import quietly
from msjax._backend.eager.routines import Family, Trace
from msjax._backend.eager.work import Work

Runner = Callable[[Sequence[Any]], Any]

_PLACING = frozenset({"sharding_constraint", "device_put", "reshard", "shard_map"})


class Call(NamedTuple):
    """All that is known of a call before it runs."""

    family: Family
    sizes: tuple[int, ...]
    forms: tuple[Form, ...]
    modes: tuple[Any, ...]
    """The settings of JAX that change what a kernel does."""
    owns_first: bool
    """Whether the first operand's buffer may be overwritten."""


def on_host(call: Call, trace: Trace, sizes: Sizes) -> tuple[Runner, host.Bound] | None:
    """NumPy's way, and what it costs, if it has a rule for every step."""
    if trace.graph is None or trace.on_host is None:
        return None
    try:
        bound = trace.on_host.bind(sizes, owns_first=call.owns_first and call.forms[0].room is None)
    except Unsupported:
        return None
    function, results = bound.function, [shared_form(*kind) for kind in trace.graph.output_types(sizes)]
    if any(form.is_padded for form in call.forms):
        function = functools.partial(_on_cut_operands, function, [form.shape for form in call.forms])
    if results and jax.tree_util.treedef_is_leaf(trace.tree):
        return functools.partial(_run_on_host_for_one, function, results[0]), bound
    assemble = call.family.assembler(trace.tree, sizes, padded=False)
    return functools.partial(_run_on_host, function, results, assemble), bound


def _on_cut_operands(function: Callable[..., Any], shapes: list[Shape], *buffers: np.ndarray) -> Any:
    return function(*map(corner, buffers, shapes))


def _run_on_host(
    function: Callable[..., Any], results: list[Form], assemble: Callable[..., Any], arrays: Sequence[Any]
) -> Any:
    outputs = quietly(function, *[asarray(array.data if type(array) is Held else array) for array in arrays])
    return assemble(list(map(Held, outputs, results)))


def _run_on_host_for_one(function: Callable[..., Any], result: Form, arrays: Sequence[Any]) -> Held:
    return Held(quietly(function, *[asarray(a.data if type(a) is Held else a) for a in arrays])[0], result)


def on_padded_buffers(call: Call, trace: Trace, sizes: Sizes) -> Runner | None:
    """The way that is compiled once for each room, if every step that a symbolic size reaches has a rule."""
    graph = trace.graph
    if graph is None or not padded.supports(graph):
        return None
    rooms = padded.rooms_for(graph, sizes)
    results = [
        shared_form(*kind, graph.shape_of(value, rooms))
        for kind, value in zip(graph.output_types(sizes), graph.outputs, strict=True)
    ]
    buffers = tuple(form.room or graph.shape_of(v, rooms) for form, v in zip(call.forms, graph.inputs, strict=True))
    values = np.array([sizes[formula] for formula in graph.formulas], np.int32)
    donates = call.owns_first and call.forms[0].room == results[0].room
    executable = Executable(_for_rooms, graph, tuple(rooms.values()), buffers, donates)
    assemble = call.family.assembler(trace.tree, sizes, padded=True)

    def run(arrays: Sequence[Any]) -> Any:
        operands = [*map(padded.buffer_of, arrays, buffers), values]
        operands[donates:] = map(held.resident, operands[donates:])
        return assemble(list(map(Held, executable(*operands), results)))

    return run


def _for_rooms(graph: Graph, rooms: tuple[int, ...], _: Any, donates: bool) -> tuple[Callable[..., Any], None]:
    def on_buffers(*arrays: jax.Array) -> list[jax.Array]:
        return padded.evaluate(graph, Sizes(zip(graph.dimensions, rooms, strict=True)), arrays[:-1], arrays[-1])

    return lowering.final_jit(on_buffers, donate_argnums=(0,) if donates else ()), None


def compiled(call: Call, *, is_local: bool = True) -> Runner:
    """The way that is compiled for the very shapes. Off the default device, its results are plain JAX arrays."""
    types = tuple(Type(form.shape, form.dtype) for form in call.forms)
    rooms = tuple(form.room if form.is_padded else None for form in call.forms)
    donates = call.owns_first and call.forms[0].fills_buffer
    executable = _exact(call.family, call.sizes, types, donates, rooms, call.modes)
    tree, work = executable.made()[1]
    assemble = call.family.assembler(tree, Sizes(), padded=False)
    if not is_local or not _PLACING.isdisjoint(extend.primitive_names(work.jaxpr)):
        return lambda arrays: assemble(executable(*map(exported, arrays)))
    may_wait = not (call.owns_first or any(rooms) or work.jaxpr.effects or jax.debug_nans.value)
    return (Deferrable if may_wait else _Compiled)(executable, work, assemble)


class _Compiled:
    __slots__ = ("_assemble", "_executable", "_operand", "_place", "work")

    def __init__(self, executable: Executable, work: Work, assemble: Callable[[list[Any]], Any]) -> None:
        self._executable, self.work, self._assemble = executable, work, assemble
        self._place, self._operand = stretches.current_place(), held.operand_maker()

    def __call__(self, arrays: Sequence[Any]) -> Any:
        return self._assemble(list(map(Held, self._executable(*map(self._operand, arrays)), self.work.results)))


class Deferrable(_Compiled):
    """Within a step, it only adds its `work` to the stretch."""

    __slots__ = ()

    def __call__(self, arrays: Sequence[Any]) -> Any:
        if deferring.is_on():
            return self._assemble(deferring.defer(self.work, arrays, self._place))
        return _Compiled.__call__(self, arrays)


def on_cpu(call: Call) -> Runner:
    """The compiled way, but on the CPU, whichever device is the default. Its results stay on the host."""
    types, cpu = tuple(Type(form.shape, form.dtype) for form in call.forms), jax.local_devices(backend="cpu")[0]
    executable = _exact(call.family, call.sizes, types, False, cpu, call.modes)

    def run(arrays: Sequence[Any]) -> Any:
        with jax.default_device(cpu):
            tree, outputs = executable.made()[1][0], executable(*map(asarray, arrays))
        return call.family.assembler(tree, Sizes(), padded=False)([held.on_host(asarray(each)) for each in outputs])

    return run


def _exact(family: Family, *key: Any) -> Executable:
    return (LargeExecutable if family.is_program else Executable)(_for_shapes, family, *key)


def _for_shapes(
    family: Family, sizes: tuple[int, ...], types: tuple[Type, ...], donates: bool, *rest: Any
) -> tuple[Callable[..., Any], tuple[Any, Work]]:
    trace = Trace((family.build_fused or family.build)(sizes), types)
    jaxpr = lowering.rewritten(trace.jaxpr)

    def function(*arrays: jax.Array) -> list[jax.Array]:
        return extend.evaluate(jaxpr, [padded.resized(a, kind.shape) for a, kind in zip(arrays, types, strict=True)])

    function.__name__ = family.name
    jitted = jax.jit(function, donate_argnums=(0,) if donates else (), compiler_options=compiler.options())
    alone = _exact(family, sizes, types, donates, *rest)
    return jitted, (trace.tree, Work(jaxpr, (family.name, sizes), alone))
