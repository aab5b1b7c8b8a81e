"""Update primitives whose gradient is for the rows `indices` of the weight. Repeated rows add up."""

from msjax._core.arguments import check_bool, check_float
from msjax._core.dispatch import Operand
from msjax._core.tensor import Tensor
from msjax._kernels import adam, optimizers
from msjax.ops._primitives.updating import Tensors, Update


class SparseApplyAdagrad(Update):
    """`ApplyAdagrad` on some rows."""

    def __init__(self, lr: float, update_slots: bool = True, use_locking: bool = False) -> None:
        self.lr = check_float(self.name, "lr", lr, "(0, inf)")
        self.update_slots = check_bool(self.name, "update_slots", update_slots)
        self.use_locking = check_bool(self.name, "use_locking", use_locking)

    def __call__(self, var: Tensor, accum: Tensor, grad: Tensor, indices: Tensor) -> Tensors:
        return self._step(optimizers.adagrad, (var, accum), grad, (self.lr,), None, self.update_slots, rows=indices)


class SparseApplyAdagradV2(Update):
    """`ApplyAdagradV2` on some rows."""

    def __init__(self, lr: float, epsilon: float, use_locking: bool = False, update_slots: bool = True) -> None:
        self.lr = check_float(self.name, "lr", lr, "(0, inf)")
        self.epsilon = check_float(self.name, "epsilon", epsilon)
        self.use_locking = check_bool(self.name, "use_locking", use_locking)
        self.update_slots = check_bool(self.name, "update_slots", update_slots)

    def __call__(self, var: Tensor, accum: Tensor, grad: Tensor, indices: Tensor) -> Tensors:
        numbers = self.lr, self.epsilon
        return self._step(optimizers.adagrad, (var, accum), grad, numbers, self.update_slots, rows=indices)


class SparseApplyProximalAdagrad(Update):
    """`ApplyProximalAdagrad` on some rows."""

    def __call__(
        self, var: Tensor, accum: Tensor, lr: Operand, l1: Operand, l2: Operand, grad: Tensor, indices: Tensor
    ) -> Tensors:
        return self._step(optimizers.proximal_adagrad, (var, accum), grad, (lr, l1, l2), rows=indices)


class FusedSparseProximalAdagrad(SparseApplyProximalAdagrad):
    """`SparseApplyProximalAdagrad` under its name for CPUs."""


class SparseApplyFtrl(Update):
    """`ApplyFtrl` on some rows."""

    l2_shrinkage = 0.0

    def __init__(self, lr: float, l1: float, l2: float, lr_power: float, use_locking: bool = False) -> None:
        self.lr = check_float(self.name, "lr", lr, "(0, inf)")
        self.l1 = check_float(self.name, "l1", l1, "[0, inf)")
        self.l2 = check_float(self.name, "l2", l2, "[0, inf)")
        self.lr_power = check_float(self.name, "lr_power", lr_power, "(-inf, 0]")
        self.use_locking = check_bool(self.name, "use_locking", use_locking)

    def __call__(self, var: Tensor, accum: Tensor, linear: Tensor, grad: Tensor, indices: Tensor) -> Tensors:
        numbers = self.lr, self.l1, self.l2, self.lr_power, self.l2_shrinkage
        return self._step(optimizers.ftrl, (var, accum, linear), grad, numbers, rows=indices)


class FusedSparseFtrl(SparseApplyFtrl):
    """`SparseApplyFtrl` under its name for CPUs."""


class SparseApplyFtrlV2(SparseApplyFtrl):
    """`SparseApplyFtrl`, with 2 · l2_shrinkage · var added to the gradient in the linear term."""

    def __init__(
        self, lr: float, l1: float, l2: float, l2_shrinkage: float, lr_power: float, use_locking: bool = False
    ) -> None:
        super().__init__(lr, l1, l2, lr_power, use_locking)
        self.l2_shrinkage = check_float(self.name, "l2_shrinkage", l2_shrinkage)


class SparseApplyAdadelta(Update):
    """`ApplyAdadelta` on some rows."""

    def __init__(self, epsilon: float, use_locking: bool = False) -> None:
        self.epsilon = check_float(self.name, "epsilon", epsilon)
        self.use_locking = check_bool(self.name, "use_locking", use_locking)

    def __call__(
        self, var: Tensor, accum: Tensor, accum_update: Tensor, lr: Operand, rho: Operand, grad: Tensor, indices: Tensor
    ) -> Tensors:
        variables = var, accum, accum_update
        return self._step(optimizers.adadelta, variables, grad, (lr, rho, self.epsilon), rows=indices)


class SparseApplyRMSProp(Update):
    """`ApplyRMSProp` on some rows."""

    def __init__(self, rho: float, momentum: float, epsilon: float, use_locking: bool = False) -> None:
        self.rho = check_float(self.name, "rho", rho)
        self.momentum = check_float(self.name, "momentum", momentum)
        self.epsilon = check_float(self.name, "epsilon", epsilon)
        self.use_locking = check_bool(self.name, "use_locking", use_locking)

    def __call__(self, var: Tensor, ms: Tensor, mom: Tensor, lr: Operand, grad: Tensor, indices: Tensor) -> Tensors:
        numbers = lr, self.rho, self.momentum, self.epsilon
        return self._step(optimizers.rmsprop, (var, ms, mom), grad, numbers, False, rows=indices)


class FusedSparseLazyAdam(Update):
    """`Adam` on some rows."""

    def __init__(self, use_locking: bool = False, use_nesterov: bool = False) -> None:
        self.use_locking = check_bool(self.name, "use_locking", use_locking)
        self.use_nesterov = check_bool(self.name, "use_nesterov", use_nesterov)

    def __call__(
        self,
        var: Tensor,
        m: Tensor,
        v: Tensor,
        beta1_power: Operand,
        beta2_power: Operand,
        lr: Operand,
        beta1: Operand,
        beta2: Operand,
        epsilon: Operand,
        gradient: Tensor,
        indices: Tensor,
    ) -> Tensors:
        numbers = beta1_power, beta2_power, lr, beta1, beta2, epsilon
        return self._step(adam.adam_at, (var, m, v), gradient, numbers, self.use_nesterov, False, rows=indices)


class FusedSparseAdam(FusedSparseLazyAdam):
    """`Adam` on all rows, with a gradient that is zero outside `indices`."""

    _lazy = False


class SparseApplyMomentum(Update):
    """`ApplyMomentum` on some rows."""

    def __init__(self, use_locking: bool = False, use_nesterov: bool = False) -> None:
        self.use_locking = check_bool(self.name, "use_locking", use_locking)
        self.use_nesterov = check_bool(self.name, "use_nesterov", use_nesterov)

    def __call__(
        self, var: Tensor, accum: Tensor, lr: Operand, grad: Tensor, indices: Tensor, momentum: Operand
    ) -> Tensor:
        return self._step(optimizers.momentum, (var, accum), grad, (lr, momentum), self.use_nesterov, rows=indices)[0]


class SparseApplyProximalGradientDescent(Update):
    """`ApplyProximalGradientDescent` on some rows."""

    def __call__(self, var: Tensor, alpha: Operand, l1: Operand, l2: Operand, grad: Tensor, indices: Tensor) -> Tensor:
        return self._step(optimizers.proximal_descent, (var,), grad, (alpha, l1, l2), rows=indices)[0]


class SparseApplyAdagradDA(Update):
    """`ApplyAdagradDA` on some rows."""

    def __call__(
        self,
        var: Tensor,
        grad_accum: Tensor,
        grad_square_accum: Tensor,
        grad: Tensor,
        indices: Tensor,
        lr: Operand,
        l1: Operand,
        l2: Operand,
        global_step: Operand,
    ) -> Tensor:
        variables = var, grad_accum, grad_square_accum
        return self._step(optimizers.dual_adagrad, variables, grad, (lr, l1, l2, global_step), rows=indices)[0]


class SparseApplyCenteredRMSProp(Update):
    """`ApplyCenteredRMSProp` on some rows."""

    def __call__(
        self,
        var: Tensor,
        mg: Tensor,
        ms: Tensor,
        mom: Tensor,
        lr: Operand,
        rho: Operand,
        momentum: Operand,
        epsilon: Operand,
        grad: Tensor,
        indices: Tensor,
    ) -> Tensor:
        numbers = lr, rho, momentum, epsilon
        return self._step(optimizers.rmsprop, (var, mg, ms, mom), grad, numbers, True, rows=indices)[0]
