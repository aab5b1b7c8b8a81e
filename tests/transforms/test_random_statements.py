"""Generated programs with `if`, `while` and `for` on Tensors have the same values and gradients when compiled."""

import linecache
import os
import random

import pytest
from support import assert_close

import msjax as ms
from msjax import Parameter, Tensor, ops
from msjax._core.scope import graph_code

COUNT = int(os.environ.get("MSJAX_RANDOM_STATEMENTS", "6"))
VARIABLES = ("a", "b", "c")


class Writer:
    """Writes a function that always ends, and whose values stay small."""

    def __init__(self, seed):
        self.random, self.loops = random.Random(seed), 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def value(self, numbers):
        one, other = self.pick(*VARIABLES), self.pick(*VARIABLES, "weight")
        number = self.pick("0.7", *numbers)
        return self.pick(f"ops.sin({one} + {other})", f"ops.tanh({one}) * {other} * 0.8", f"ops.cos({one} * {number})")

    def test(self, numbers):
        def term():
            on_tensor = (
                f"{self.pick(*VARIABLES)}[{self.pick(0, 1)}] {self.pick('<', '>')} {self.pick(-0.31, 0.13, 0.57)}"
            )
            return self.pick(on_tensor, on_tensor, on_tensor, f"{self.pick(*numbers)} % 2 == 1")

        return self.pick(term(), term(), f"not {term()}", f"{term()} and {term()}", f"{term()} or not {term()}")

    def simple(self, numbers):
        target, value = self.pick(*VARIABLES), self.value(numbers)
        return self.pick(
            f"{target} = {value}",
            f"{target} = {value}",
            f"{target} += 0.3 * {value}",
            f"{target} = {self.pick(*VARIABLES)}",
            f"{target}[{self.pick(*numbers)} % 2] = ({value})[0]",
            f"fresh = {value}; {target} = fresh * 0.5",
            f"{target} = {value} if {self.test(numbers)} else {target}",
            f"ops.assign_add(tally, ops.stop_gradient({value}))",
            "count += 1",
        )

    def block(self, depth, numbers, in_loop):
        return [line for _ in range(self.pick(1, 2)) for line in self.statement(depth, numbers, in_loop)]

    def indented(self, head, depth, numbers, in_loop, first=()):
        return [head, *(f"    {line}" for line in (*first, *self.block(depth - 1, numbers, in_loop)))]

    def statement(self, depth, numbers, in_loop):
        kind = self.pick("simple", "if", "jump", "loop", "loop") if depth else self.pick("simple", "simple", "jump")
        if kind == "simple":
            return [self.simple(numbers)]
        if kind == "jump":
            jump = self.pick("return a - b, count", *["break", "continue"] * 2 * in_loop)
            return [f"if {self.test(numbers)}:", f"    {self.simple(numbers)}", f"    {jump}"]
        if kind == "if":
            lines = self.indented(f"if {self.test(numbers)}:", depth, numbers, in_loop)
        else:
            lines = self.loop(depth, numbers)
        return lines + (self.indented("else:", depth, numbers, in_loop) if self.pick(0, 0, 1) else [])

    def loop(self, depth, numbers):
        self.loops += 1
        i = f"i{self.loops}"
        head, first = self.pick(
            (f"while {i} < n:", [f"{i} += 1"]),
            (f"while {i} < 4 and ({self.test(numbers)}):", [f"{i} += 1"]),
            ("while True:", [f"{i} += 1", f"if {i} > n: break"]),
            (f"for {i} in range({self.pick('n', 'n, 0, -1', '1, n + 1', '2', '20')}):", []),
            (f"for {i} in (1, 2):", []),
        )
        return [f"{i} = 0", *self.indented(head, depth, (*numbers, i), True, first)]

    def function(self):
        body = ["b, c, count = a * 0.5, ops.cos(a), 0"]
        for _ in range(2):
            body += self.statement(2, ("count",), False)
        return "\n    ".join(["def function(a, n, weight, tally):", *body, "return a + b * c, count"]) + "\n"


def defined(source, filename):
    linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    namespace = {"ops": ops, "__name__": "generated"}
    exec(compile(source, filename, "exec"), namespace)
    return namespace["function"]


@pytest.mark.filterwarnings("ignore::msjax.CompileWarning")
@pytest.mark.parametrize("seed", range(COUNT))
def test_compiled_statements_match_python(seed):
    source = Writer(seed).function()
    print(source)
    function, weight, tally = defined(source, f"<statements {seed}>"), Parameter([0.9, -0.6]), Parameter([0.0, 0.0])

    def both(a, n):
        ops.assign(tally, ops.zeros(2))
        return ms.value_and_grad(lambda a: function(a, n, weight, tally), 0, weight)(a), tally.value(), a

    compiled = ms.jit(both)
    for a, n in [([0.3, -0.8], 3), ([-0.5, 0.9], 0), ([0.8, 0.2], 2)]:
        with graph_code():
            expected = both(Tensor(a), Tensor(n))
        found = compiled(Tensor(a), Tensor(n))
        assert_close(found, expected, 1e-4)
        assert type(found[0][0][1]) is int
