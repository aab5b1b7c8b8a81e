"""MindSpore's own defects, each with a rewrite that avoids it but leaves the program's meaning alone.

A difference counts as MindSpore's only if, given the rewritten program, it contradicts itself and agrees with msjax.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

WEIGHT = r"self\.[wb]"
NAME = rf"(?:{WEIGHT}|\b[xy]\b|\bv\d+)"


class Defect(NamedTuple):
    name: str
    applies: Callable
    rewrite: Callable
    parts: tuple[str, ...] = ("inside",)

    def avoided(self, program):
        if not self.applies(program):
            return program
        lines = {part: getattr(program, part) for part in self.parts}
        return program._replace(
            **{
                part: tuple(line._replace(code=self.rewrite(line.code)) for line in each)
                for part, each in lines.items()
            }
        )


def _replacing(pattern, replacement):
    return lambda code: re.sub(pattern, replacement, code)


def _on_private_copies(code):
    """Each formula computes from copies and gives a copy, so that nothing which its gradient needs is ever written."""
    code = re.sub(rf"({NAME})(?= \* {NAME}|\.mean|\) \+)", r"(\1 * 1)", code)
    code = re.sub(rf"(?<=\* )({NAME})(?= \*)", r"(\1 * 1)", code)
    return re.sub(r"ops\.tanh\(", "1 * ops.tanh(", code)


DEFECTS = [
    Defect(
        "a graph loses an assignment to a slice of a Parameter",
        lambda program: program.is_compiled,
        _replacing(rf"^({WEIGHT})\[:\] = (.*)", r"ops.assign(\1, \2)"),
    ),
    Defect(
        "a graph reads a slice of a Parameter before or after the write that it should follow or precede",
        lambda program: program.is_compiled,
        _replacing(rf"^(v\d+ = (?:ops\.flatten\()?)({WEIGHT})(?=\[|\.(?:T|resh|flat|split|unbind)|\)$)", r"\1(\2 * 1)"),
    ),
    Defect(
        "a gradient is computed from values that were overwritten after the forward pass had used them",
        lambda program: program.call not in ("call", "jit"),
        _on_private_copies,
    ),
]
