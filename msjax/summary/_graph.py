"""A compiled Cell as a graph for viewing. Its nodes are JAX's primitives."""

from collections.abc import Sequence
from typing import Any

from msjax._proto import anf_ir_pb2 as ir
from msjax._transforms.compile.jit import program_of
from msjax.summary._values import data_type


def _type_of(avals: Sequence[Any]) -> ir.TypeProto:
    if len(avals) != 1:
        members = ir.TypeProto.Sequence(elem_types=[_type_of([aval]) for aval in avals])
        return ir.TypeProto(data_type=ir.DT_TUPLE, sequence_type=members)
    shape = ir.TensorShapeProto(dim=[ir.TensorShapeProto.Dimension(size=size) for size in avals[0].shape])
    tensor = ir.TypeProto.Tensor(elem_type=data_type(avals[0].dtype), shape=shape)
    return ir.TypeProto(data_type=ir.DT_TENSOR, tensor_type=tensor)


def _add_jaxpr(graph: ir.GraphProto, jaxpr: Any, inputs: Sequence[str], scope: str) -> list[str]:
    """Add the equations, with loop bodies in scopes of their own, and give the names of the results."""
    names = dict(zip(map(id, jaxpr.invars), inputs, strict=True))

    def name_of(variable: Any) -> str:
        if id(variable) not in names:
            names[id(variable)] = f"cst{len(graph.const_vals) + 1}"
            constant = graph.const_vals.add(key=names[id(variable)]).value
            constant.dtype = ir.DT_TENSOR
            constant.tensor_val.MergeFrom(
                ir.TensorProto(dims=variable.aval.shape, data_type=data_type(variable.aval.dtype))
            )
        return names[id(variable)]

    for equation in jaxpr.eqns:
        sources, kind = list(map(name_of, equation.invars)), equation.primitive.name
        if kind in ("scan", "jit"):
            inner = f"{scope}/scan" if kind == "scan" else scope
            results = _add_jaxpr(graph, equation.params["jaxpr"].jaxpr, sources, inner)
        else:
            number, kind = len(graph.node) + 1, equation.params.get("name") or kind
            node = graph.node.add(name=str(number), op_type=kind, scope=scope, full_name=f"{scope}/{kind}-op{number}")
            node.input.extend(ir.InputProto(name=source, type=ir.InputProto.DATA_EDGE) for source in sources)
            node.output_type.CopyFrom(_type_of([variable.aval for variable in equation.outvars]))
            results = [node.name] * len(equation.outvars)
        names.update(zip(map(id, equation.outvars), results, strict=True))
    return list(map(name_of, jaxpr.outvars))


def model_of(cell: Any) -> ir.ModelProto | None:
    """The graph of a program that `cell` has compiled, or `None` if it has only run eagerly."""
    if (program := program_of(cell)) is None:
        return None
    model = ir.ModelProto(ir_version=1, graph=ir.GraphProto(name=type(cell).__name__))
    state = [getattr(tensor, "name", None) for tensor in (*program._updated, *program._constant)]
    for number, aval in enumerate(program.jaxpr.in_avals):
        name = state[number] if number < len(state) else None
        model.graph.parameters.add(name=name or f"input{number}", type=_type_of([aval]))
    results = _add_jaxpr(model.graph, program.jaxpr.jaxpr, [each.name for each in model.graph.parameters], "Default")
    for name, aval in zip(results, program.jaxpr.out_avals, strict=True):
        model.graph.outputs.add(name=name, type=_type_of([aval]))
    return model
