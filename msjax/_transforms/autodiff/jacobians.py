"""Forward-mode differentiation, and whole Jacobians."""

from collections.abc import Callable, Sequence
from typing import Any

import jax

from msjax._core.arguments import check_bool, check_ints, check_type, reject
from msjax._core.scope import current
from msjax._core.tensor import Tensor, wrap
from msjax._transforms.autodiff.grad import aux_of, differentiated
from msjax._transforms.autodiff.linearize import is_differentiable, through_jax
from msjax._transforms.compile.jit import call_compiled, compiles_calls, identify
from msjax._transforms.lift import boundary
from msjax._transforms.tree import map_tensors


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, tuple | list) else [value]


def _check_float(owner: str, name: str, value: Any) -> Tensor:
    if not is_differentiable(check_type(owner, name, value, Tensor)):
        reject(TypeError, owner, name, "of a floating-point dtype", value)
    return value


@boundary
def jvp(
    fn: Callable[..., Any], inputs: Tensor | Sequence[Tensor], v: Tensor | Sequence[Tensor], has_aux: bool = False
) -> tuple[Any, ...]:
    """`fn(*inputs)`, and its derivative in the direction `v`. With `has_aux`, the other outputs are a third result.

    Examples:
        >>> value, change = ms.jvp(lambda x: x**2, Tensor([3.0]), Tensor([1.0]))
        >>> print(value, change)
        [9.] [6.]
    """
    primals, directions = _as_list(inputs), _as_list(v)
    shapes = [_check_float("jvp", "inputs", tensor).shape for tensor in primals]
    if [check_type("jvp", "v", direction, Tensor).shape for direction in directions] != shapes:
        reject(ValueError, "jvp", "v", f"of the shapes of 'inputs', {shapes}", [d.shape for d in directions])
    select = differentiated(check_bool("jvp", "has_aux", has_aux))
    forward, arrays = through_jax(lambda boxes: fn(*boxes), primals, select, reverse=False)
    tangents = [direction.astype(tensor.dtype)._read() for direction, tensor in zip(directions, primals, strict=True)]
    with current().wide():
        _, slopes, (packed, changes) = jax.jvp(forward, arrays, tangents, has_aux=True)
    changes.apply()
    result, remaining = packed.unpack(), iter(slopes)
    main = result[0] if has_aux else result
    slope = map_tensors(lambda output: wrap(next(remaining)) if is_differentiable(output) else output * 0, main)
    return (main, slope, aux_of(result)) if has_aux else (main, slope)


def _jacobian(owner: str, fn: Callable[..., Any], grad_position: Any, has_aux: bool) -> Callable[..., Any]:
    positions = check_ints(owner, "grad_position", grad_position, minimum=0)
    select = differentiated(check_bool(owner, "has_aux", has_aux))
    holder, key = identify(fn)

    def run(*args: Any) -> Any:
        if not positions or max(positions) >= len(args):
            reject(ValueError, owner, "grad_position", f"below {len(args)}, the number of arguments", grad_position)

        def body(boxes: list[Tensor]) -> Any:
            replaced = dict(zip(positions, boxes, strict=True))
            return fn(*(replaced.get(index, arg) for index, arg in enumerate(args)))

        inputs = [_check_float(owner, f"argument {index}", args[index]) for index in positions]
        forward, arrays = through_jax(body, inputs, select, reverse=owner == "jacrev")
        with current().wide():
            blocks, (packed, changes) = getattr(jax, owner)(forward, tuple(range(len(arrays))), has_aux=True)(*arrays)
        changes.apply()
        flat = tuple(wrap(block) for row in blocks for block in row)
        is_nested = len(blocks) > 1 and len(arrays) > 1
        jacobian = tuple(tuple(map(wrap, row)) for row in blocks) if is_nested else flat[0] if len(flat) == 1 else flat
        return (jacobian, aux_of(packed.unpack())) if has_aux else jacobian

    @boundary
    def jacobian(*args: Any) -> Any:
        return (
            call_compiled(run, args, {}, holder, (key, owner, positions, has_aux)) if compiles_calls() else run(*args)
        )

    return jacobian


def jacfwd(fn: Callable[..., Any], grad_position: int | Sequence[int] = 0, has_aux: bool = False) -> Callable[..., Any]:
    """The function that gives `fn`'s Jacobian in forward mode, which suits few inputs.

    A block has the output's shape followed by the input's. Several come as a tuple, and for several outputs and
    inputs as a tuple for each output.

    Examples:
        >>> print(ms.jacfwd(lambda x: x**2)(Tensor([1.0, 2.0])))
        [[2. 0.]
         [0. 4.]]
    """
    return _jacobian("jacfwd", fn, grad_position, has_aux)


def jacrev(fn: Callable[..., Any], grad_position: int | Sequence[int] = 0, has_aux: bool = False) -> Callable[..., Any]:
    """Like `jacfwd`, in reverse mode, which suits few outputs.

    Examples:
        >>> print(ms.jacrev(lambda x: x**2)(Tensor([1.0, 2.0])))
        [[2. 0.]
         [0. 4.]]
    """
    return _jacobian("jacrev", fn, grad_position, has_aux)
