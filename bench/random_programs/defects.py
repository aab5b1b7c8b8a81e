"""MindSpore's own defects, each with a rewrite that avoids it.

A difference counts as MindSpore's only if the rewrite changes nothing on msjax, while MindSpore contradicts its own
first answer and now gives msjax's. `t * 2 / 2` is an exact copy that its compiler does not optimise away.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from generator import Line, Program

WEIGHT = r"(?:self|net)\.[wb]"
NAME = rf"(?:{WEIGHT}|\b[xy]\b|\b[uv]\d+)"
SELECTION = r"(?=\[|\.(?:T\b|reshape|flatten|split|unbind))"


class Defect(NamedTuple):
    name: str
    avoided: Callable[[Program], Program]


def _rewriting(applies, *rules, parts=("inside",)):
    """Where a program is one that `applies`, replace each pattern. `{weight}` also matches a weight's other names."""

    def avoided(program):
        weights = [WEIGHT]
        for line in program.before + program.inside + program.after:
            if re.fullmatch(rf"\w+ = (?:{'|'.join(weights)}|Parameter\(.*|\w+\.data)", line.code):
                weights.append(line.makes)

        def rewritten(line):
            code = line.code
            for pattern, replacement in rules:
                code = re.sub(pattern.replace("{weight}", f"(?:{'|'.join(weights)})"), replacement, code)
            return line._replace(code=code)

        changed = {part: tuple(map(rewritten, getattr(program, part))) for part in parts}
        return program._replace(**changed) if applies(program) else program

    return avoided


def _is_compiled(program):
    return program.is_compiled


def _is_differentiated(program):
    return program.call not in ("call", "jit")


def _is_nested(program):
    return program.call == "nested grad" and not program.is_compiled


def _is_taped(program):
    return _is_differentiated(program) and not program.is_compiled


def _reading_data_anew(program):
    """In place of an alias `w.data`, a constant copy that is taken again, or written back, after each write."""
    lines, sources = [], {}
    for line in program.inside:
        if program.is_compiled and (match := re.fullmatch(rf"(v\d+) = ({NAME})\.data", line.code)):
            sources[match[1]] = match[2]
            lines.append(line._replace(code=f"{match[1]} = ops.stop_gradient({match[2]} * 2 / 2)"))
            continue
        lines.append(line)
        for name, source in list(sources.items()):
            written = re.match(rf"(?:ops\.assign\w*\()?({NAME})", line.code)[1]
            if written == name:
                lines.append(Line(f"ops.assign({source}, {name})"))
            elif re.match(rf"{source}(?<!\.[wb])\[", line.code):  # the name now stands for another Tensor
                del sources[name]
            elif written == source:
                lines.append(Line(f"{name} = ops.stop_gradient({source} * 2 / 2)"))
    return program._replace(inside=tuple(lines))


def _in_order(program):
    """Each augmented assignment is told to wait for all that was computed before it."""
    lines = []
    for line in program.inside:
        earlier = "".join(f"{each.makes}, " for each in lines if each.makes)
        if program.is_compiled and earlier and (match := re.match(r"([xy]|v\d+) [+*]=", line.code)):
            lines.append(Line(f"{match[1]} = ops.depend({match[1]}, ({earlier}))"))
        lines.append(line)
    return program._replace(inside=tuple(lines))


def _in_graph_mode(program):
    """A second derivative in graph mode, with the spellings that mean there what the eager ones meant."""
    rules = (r"^([xy]|v\d+) ([+*])= (.*)", r"\1 = \1 \2 (\3)"), ACCUMULATION
    return _rewriting(_is_nested, *rules)(program)._replace(mode="GRAPH") if _is_nested(program) else program


ACCUMULATION = (rf"ops\.assign_add\(({NAME}), ", r"ops.assign(\1, \1 + ")
WHOLE_ASSIGNMENT = (r"^({weight})\[:\] = (.*)", r"ops.assign(\1, \2)")
WRONG_DATA = "in a graph or under grad, `data` is out of step with its Tensor"
LOST_CURVATURE = "in PyNative mode, a second derivative misses what passes through a reshape or a transpose"
EVERYWHERE = ("before", "inside", "after")
DEFECTS = [
    Defect(
        "a graph loses an assignment to a slice of a Parameter, but not one to a row",
        _rewriting(_is_compiled, WHOLE_ASSIGNMENT),
    ),
    Defect("under grad, a graph moves `+=` ahead of earlier reads", _in_order),
    Defect(
        "under grad, views of a Parameter see `w[i][j] = v` but not `w[i, j] = v` or `w[:] = v`",
        _rewriting(_is_taped, WHOLE_ASSIGNMENT, (r"^({weight})\[(\d), (\d)\]", r"\1[\2][\3]")),
    ),
    Defect(
        "a graph reads a slice out of order with the writes to its source",
        _rewriting(
            _is_compiled,
            (rf"^(v\d+ = )({NAME}){SELECTION}", r"\1(\2 * 2 / 2)"),
            (rf"ops\.flatten\(({NAME})\)", r"ops.flatten(\1 * 2 / 2)"),
            (r"^({weight})(\[.*?\]) \+= ", r"\1\2 = (\1 * 2 / 2)\2 + "),
        ),
    ),
    Defect(WRONG_DATA, _reading_data_anew),
    Defect(WRONG_DATA, _rewriting(lambda program: True, (r"({weight})\.data", r"\1"))),
    Defect(
        "in a graph, a write to what `stop_gradient` returned reaches its source, but not the other way round",
        _rewriting(_is_compiled, (rf"ops\.stop_gradient\(({NAME})\)", r"ops.stop_gradient(\1 * 2 / 2)")),
    ),
    Defect(
        "a graph treats `ops.assign` to a piece from `unbind` or `split` unlike one to the same slice",
        _rewriting(_is_compiled, (r"\.unbind\(\)\[0\]", "[0]"), (r"\.split\(1\)\[1\]", "[1:]")),
    ),
    Defect(
        "in a graph, a write to what `astype` returned reaches its source, but not the other way round",
        _rewriting(_is_compiled, (r"\.astype\(ms\.float32\)", " * 2 / 2")),
    ),
    Defect(
        "a gradient is computed from values that were overwritten after the forward pass had used them",
        _rewriting(
            _is_differentiated,
            (rf"({NAME})(?= \* [^2]| - |\.mean|\) \+)", r"(\1 * 2 / 2)"),
            (r"ops\.tanh\(", "-1 * -ops.tanh("),
        ),
    ),
    Defect(
        "`grad(jit(f))` and `jit(grad(f))` disagree where f writes in place",
        lambda program: program._replace(call="jit of grad") if program.call == "grad of jit" else program,
    ),
    Defect(LOST_CURVATURE, _in_graph_mode),
    Defect(
        LOST_CURVATURE,
        _rewriting(
            _is_nested,
            (r"\.unbind\(\)\[0\]", ".take(0, 0)"),
            (r"\.unsqueeze\(0\)", ".reshape(1, 3)"),
            (
                rf"= ({NAME})(\.(?:T|reshape|flatten|transpose|squeeze|take)\b.*)",
                r"= ops.gather_nd(\1, Tensor(np.stack([i\2 for i in np.indices(\1.shape)], -1)))",
            ),
        ),
    ),
    Defect(
        "in a graph, `x[i] = v` reaches other names for x only if an earlier line has written to it in place",
        _rewriting(_is_compiled, (r"^(?!{weight})([xy]|v\d+)\[", r"\1 = \1 * 2 / 2; \1[")),
    ),
    Defect(
        "under nested grad, `ops.assign_add` to a view is lost, where it otherwise raises",
        _rewriting(_is_nested, (r"ops\.assign_add\((v\d+), (.*)\)", r"\1[:] = \1 + \2")),
    ),
    Defect(
        "`copy_` into a view whose elements are not adjacent is lost",
        _rewriting(lambda program: True, (r"^([uv]\d+)\.copy_\((.*)\)$", r"\1[:] = \2"), parts=EVERYWHERE),
    ),
    Defect(
        "`copy.deepcopy` of a Tensor shares its storage",
        _rewriting(
            lambda program: True,
            (rf"copy\.deepcopy\((?!{{weight}})({NAME})\)", r"ops.deepcopy(\1)"),
            parts=EVERYWHERE,
        ),
    ),
]
