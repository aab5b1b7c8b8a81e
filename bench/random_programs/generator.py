"""Short random MindSpore programs about views, writes, copies and gradients. A seed decides the whole program."""

import random
import textwrap
from typing import NamedTuple

MATRIX, ROW, COLUMNS, FLAT = (2, 3), (3,), (3, 2), (6,)
# What derives a Tensor from another: the shape that it takes (or any), the code, and the shape that it gives.
SELECTIONS = [
    (MATRIX, "{}[0]", ROW),
    (MATRIX, "{}[1]", ROW),
    (MATRIX, "{}[:, 1]", (2,)),
    (MATRIX, "{}[:, 1:]", (2, 2)),
    (MATRIX, "{}[Tensor(1)]", ROW),
    (MATRIX, "{}[[1, 0]]", MATRIX),
    (MATRIX, "{}.T", COLUMNS),
    (MATRIX, "{}.reshape(3, 2)", COLUMNS),
    (MATRIX, "{}.reshape(6)", FLAT),
    (MATRIX, "{}.flatten()", FLAT),
    (MATRIX, "ops.flatten({})", MATRIX),
    (MATRIX, "{}.split(1)[1]", (1, 3)),
    (MATRIX, "{}.unbind()[0]", ROW),
    (COLUMNS, "{}.transpose(1, 0)", MATRIX),
    (COLUMNS, "{}.reshape(6)", FLAT),
    (COLUMNS, "{}[2]", (2,)),
    (FLAT, "{}[1:4]", ROW),
    (FLAT, "{}[::2]", ROW),
    (FLAT, "{}.reshape(2, 3)", MATRIX),
    (ROW, "{}[1:]", (2,)),
    (ROW, "{}.unsqueeze(0)", (1, 3)),
    ((1, 3), "{}.squeeze(0)", ROW),
    (None, "{}[:]", None),
]
COPIES = ["{}", "{}.copy()", "{}.astype(ms.float32)", "{}.data", "ops.stop_gradient({})", "ops.deepcopy({})"]
EAGER_COPIES = ["Tensor({})", "copy.copy({})", "copy.deepcopy({})", "Parameter({})", "Tensor({}.asnumpy())"]
FORMULAS = ["{a} * {s}", "ops.sin({a}) + {s}", "{a} * {a} * 0.5", "ops.tanh({a} * {s})", "{a} - {s}"]
WRITES = [
    "{t}[{i}] = {s}",
    "{t}[{i}] = {s}",
    "{t}[{i}] += {s}",
    "{t}[:] = {v}",
    "{t} += {v}",
    "{t} *= 0.5",
    "ops.assign({t}, {v})",
    "ops.assign_add({t}, {v})",
    "{t}.copy_({v})",
]
OUTER_WRITES = ["{t}.asnumpy()[0] = 0.25", "{t}.assign_value({v})"]
CALLS = {
    "call": "step = net",
    "jit": "@ms.jit\ndef step(x, y):\n    return net(x, y)",
    "grad": "step = ms.value_and_grad(net, (0, 1), [net.w])",
    "grad of jit": "@ms.jit\ndef loss(x, y):\n    return net(x, y)\nstep = ms.value_and_grad(loss, (0, 1), [net.w])",
    "jit of grad": "both = ms.value_and_grad(net, (0, 1), [net.w])\n@ms.jit\ndef step(x, y):\n    return both(x, y)",
    "nested grad": (
        "first = ms.grad(net)\ndef slope(x, y):\n    return (first(x, y) ** 2).sum()\n"
        "step = ms.value_and_grad(slope, (0, 1), [net.w])"
    ),
    "set_grad": "net.set_grad()\ndef step(x, y):\n    return net(x, y), ms.grad(net, (0, 1), [net.w])(x, y)",
}
TEMPLATE = """\
import copy
import numpy as np
import mindspore as ms
from mindspore import Parameter, Tensor, nn, ops
ms.set_context(mode=ms.{mode}_MODE)
def matrix(start):
    return Tensor(np.sin(np.arange(start, start + 6, dtype=np.float32)).reshape(2, 3))
class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.w = Parameter(matrix(1), name="w")
        self.b = Parameter(matrix(8), name="b", requires_grad=False)
    def construct(self, x, y):
{inside}
net, x, y = Net(), matrix(15), matrix(22)
{before}
{call}
seen = {{}}
for turn in range(2):
    seen[f"result {{turn}}"] = copy_of(step(x, y))
{after}
seen.update({observed})
"""


class Line(NamedTuple):
    code: str
    makes: str | None = None


class Program(NamedTuple):
    mode: str
    call: str
    before: tuple[Line, ...]
    inside: tuple[Line, ...]
    after: tuple[Line, ...]

    @property
    def is_compiled(self):
        return self.mode == "GRAPH" or "jit" in self.call

    @property
    def source(self):
        """The code. It needs `copy_of`, and leaves what it has seen in `seen`."""
        names = ["x", "y", "self.w", "self.b", *(line.makes for line in self.inside if line.makes)]
        total = " + ".join(f"(ops.sin({name}) * {1 + place / 4}).sum()" for place, name in enumerate(names))
        kept = ["x", "y", "net.w", "net.b", *(line.makes for line in self.before + self.after if line.makes)]
        return TEMPLATE.format(
            mode=self.mode,
            inside=textwrap.indent("\n".join([*(line.code for line in self.inside), f"return {total}"]), " " * 8),
            before="\n".join(line.code for line in self.before),
            call=CALLS[self.call],
            after="\n".join(line.code for line in self.after),
            observed="{" + ", ".join(f'"{name}": copy_of({name})' for name in kept) + "}",
        )

    def shorter(self):
        """Each program with one line less, or with a plainer call."""
        for part in ("before", "inside", "after"):
            lines = getattr(self, part)
            for place, line in enumerate(lines):
                later = lines[place + 1 :] + (self.after if part == "before" else ())
                if not (line.makes and any(line.makes in other.code for other in later)):
                    yield self._replace(**{part: lines[:place] + lines[place + 1 :]})
        for call in ("call", "grad"):
            if self.call not in ("call", call):
                yield self._replace(call=call)

    def __str__(self):
        parts = ("; ".join(line.code for line in lines) for lines in (self.before, self.inside, self.after))
        return "{}, {}: before [{}] inside [{}] after [{}]".format(self.mode, self.call, *parts)


def _lines(rng, count, shapes, prefix, is_eager, is_outer):
    """`count` statements on the variables in `shapes`, which gains the new ones."""

    def pick():  # mostly a recent one, so that chains form
        return rng.choice(list(shapes)[-3:] if rng.random() < 0.5 else list(shapes))

    def scalar():
        return rng.choice([f"{pick()}.mean()", f"{pick()}.mean()", str(rng.choice([0.5, -1.5, 2.0]))])

    def value(shape):
        alike = rng.choice([name for name, own in shapes.items() if own == shape])
        return rng.choice(FORMULAS).format(a=alike, s=scalar())

    for _ in range(count):
        name, source, kind = f"{prefix}{len(shapes)}", pick(), rng.random()
        shape = shapes[source]
        if kind < 0.42:
            writes = WRITES + OUTER_WRITES * is_outer + ["{t}.set_data({v})"] * 2 * (is_eager and "." in source)
            index = ", ".join(str(rng.randrange(size)) for size in shape[: rng.randint(1, 2)])
            yield Line(rng.choice(writes).format(t=source, i=index, s=scalar(), v=value(shape)))
            continue
        if kind < 0.67:
            _, code, result = rng.choice([each for each in SELECTIONS if each[0] in (shape, None)])
            code, shape = code.format(source), result or shape
        elif kind < 0.84:
            code = rng.choice(COPIES + EAGER_COPIES * is_eager).format(source)
        elif kind < 0.97 or is_outer:
            code = value(shape)
        else:
            code = f"{value(shape)} if {pick()}.sum() > 0.1 else {value(shape)}"
        shapes[name] = shape
        yield Line(f"{name} = {code}", name)


def generate(seed):
    rng = random.Random(seed)
    program = Program(rng.choice(["PYNATIVE", "PYNATIVE", "GRAPH"]), rng.choice(list(CALLS)), (), (), ())
    outer = dict.fromkeys(["x", "y", "net.b", "net.w"], MATRIX)
    inner = dict.fromkeys(["x", "y", "self.b", "self.w"], MATRIX)
    return program._replace(
        before=tuple(_lines(rng, rng.randint(0, 3), outer, "u", is_eager=True, is_outer=True)),
        inside=tuple(_lines(rng, rng.randint(2, 5), inner, "v", not program.is_compiled, is_outer=False)),
        after=tuple(_lines(rng, rng.randint(0, 2), outer, "u", is_eager=True, is_outer=True)),
    )
