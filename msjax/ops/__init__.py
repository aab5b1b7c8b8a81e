"""Operations on Tensors, as functions and as primitive classes."""

from typing import TYPE_CHECKING

from msjax._core.modules import submodule_getter
from msjax.ops._functions.activation import (
    log_softmax as log_softmax,
    relu as relu,
    sigmoid as sigmoid,
    softmax as softmax,
)
from msjax.ops._functions.convolution import conv2d as conv2d
from msjax.ops._functions.creation import (
    arange as arange,
    one_hot as one_hot,
    ones as ones,
    ones_like as ones_like,
    zeros as zeros,
    zeros_like as zeros_like,
)
from msjax.ops._functions.elementwise import (
    abs as abs,
    add as add,
    bitwise_and as bitwise_and,
    bitwise_or as bitwise_or,
    bitwise_xor as bitwise_xor,
    cos as cos,
    div as div,
    equal as equal,
    exp as exp,
    floor_divide as floor_divide,
    greater as greater,
    greater_equal as greater_equal,
    less as less,
    less_equal as less_equal,
    log as log,
    logical_not as logical_not,
    maximum as maximum,
    minimum as minimum,
    mul as mul,
    neg as neg,
    not_equal as not_equal,
    pow as pow,
    remainder as remainder,
    sin as sin,
    sqrt as sqrt,
    square as square,
    sub as sub,
    tanh as tanh,
    where as where,
)
from msjax.ops._functions.linalg import dense as dense, matmul as matmul
from msjax.ops._functions.loss import cross_entropy as cross_entropy, l1_loss as l1_loss, mse_loss as mse_loss
from msjax.ops._functions.random import dropout as dropout, rand as rand, randn as randn
from msjax.ops._functions.reduction import all as all, any as any, argmax as argmax, mean as mean, sum as sum
from msjax.ops._functions.shape import (
    broadcast_to as broadcast_to,
    cast as cast,
    cat as cat,
    expand_dims as expand_dims,
    flatten as flatten,
    reshape as reshape,
    squeeze as squeeze,
    stack as stack,
    swapaxes as swapaxes,
    transpose as transpose,
)
from msjax.ops._functions.state import (
    assign as assign,
    assign_add as assign_add,
    depend as depend,
    stop_gradient as stop_gradient,
)
from msjax.ops._primitives.activation import ReLU as ReLU, Sigmoid as Sigmoid, Softmax as Softmax
from msjax.ops._primitives.elementwise import (
    Abs as Abs,
    Add as Add,
    Div as Div,
    Equal as Equal,
    Exp as Exp,
    Greater as Greater,
    Less as Less,
    Log as Log,
    Maximum as Maximum,
    Minimum as Minimum,
    Mul as Mul,
    Neg as Neg,
    Pow as Pow,
    Sqrt as Sqrt,
    Square as Square,
    Sub as Sub,
    Tanh as Tanh,
)
from msjax.ops._primitives.linalg import MatMul as MatMul
from msjax.ops._primitives.primitive import Primitive as Primitive
from msjax.ops._primitives.reduction import ReduceMean as ReduceMean, ReduceSum as ReduceSum
from msjax.ops._primitives.shape import (
    Cast as Cast,
    Concat as Concat,
    ExpandDims as ExpandDims,
    Reshape as Reshape,
    Transpose as Transpose,
)

if not TYPE_CHECKING:
    __getattr__ = submodule_getter(__name__)
