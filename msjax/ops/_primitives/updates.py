"""Primitives that take one step of an optimizer's rule on one weight. They change the weight and its slots."""

from msjax._core.arguments import check_bool, check_float, reject
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._kernels import adam, optimizers
from msjax.ops._functions.creation import zeros_like
from msjax.ops._primitives.primitive import Primitive
from msjax.ops._primitives.updating import PlainUpdate, Tensors, Update


class ApplyGradientDescent(PlainUpdate):
    """var -= alpha · delta."""

    def __call__(self, var: Tensor, alpha: Operand, delta: Tensor) -> Tensor:
        return self._step(optimizers.momentum, (var,), delta, (alpha,))[0]


class ApplyProximalGradientDescent(PlainUpdate):
    """A plain step, then the proximal map of an l1 and an l2 penalty."""

    def __call__(self, var: Tensor, alpha: Operand, l1: Operand, l2: Operand, delta: Tensor) -> Tensor:
        return self._step(optimizers.proximal_descent, (var,), delta, (alpha, l1, l2))[0]


class ApplyMomentum(Update):
    """A step of `nn.Momentum`, on the gradient times `gradient_scale`."""

    def __init__(self, use_nesterov: bool = False, use_locking: bool = False, gradient_scale: float = 1.0) -> None:
        self.use_nesterov = check_bool(self.name, "use_nesterov", use_nesterov)
        self.use_locking = check_bool(self.name, "use_locking", use_locking)
        self.gradient_scale = check_float(self.name, "gradient_scale", gradient_scale)

    def __call__(
        self, variable: Tensor, accumulation: Tensor, learning_rate: Operand, gradient: Tensor, momentum: Operand
    ) -> Tensor:
        gradient = gradient if self.gradient_scale == 1 else gradient * self.gradient_scale
        variables, numbers = (variable, accumulation), (learning_rate, momentum)
        return self._step(optimizers.momentum, variables, gradient, numbers, self.use_nesterov)[0]


class FusedWeightScaleApplyMomentum(PlainUpdate):
    """A step of `nn.Momentum` on (gradient + weight_decay · variable) · loss_scale."""

    def __call__(
        self,
        weight_decay: Operand,
        loss_scale: Operand,
        variable: Tensor,
        accumulation: Tensor,
        learning_rate: Operand,
        gradient: Tensor,
        momentum: Operand,
    ) -> Tensor:
        scaled = ((gradient + variable * weight_decay) * loss_scale).reshape(gradient.shape)
        return self._step(optimizers.momentum, (variable, accumulation), scaled, (learning_rate, momentum))[0]


class ApplyKerasMomentum(Update):
    """accum = momentum · accum - lr · grad, then var += accum."""

    def __init__(self, use_locking: bool = False, use_nesterov: bool = False) -> None:
        self.use_locking = check_bool(self.name, "use_locking", use_locking)
        self.use_nesterov = check_bool(self.name, "use_nesterov", use_nesterov)

    def __call__(self, var: Tensor, accum: Tensor, lr: Operand, grad: Tensor, momentum: Operand) -> Tensors:
        return self._step(optimizers.keras_momentum, (var, accum), grad, (lr, momentum), self.use_nesterov)


class SGD(Update):
    """A step of `nn.SGD`. `stat` is 1 before the first."""

    def __init__(self, dampening: float = 0.0, weight_decay: float = 0.0, nesterov: bool = False) -> None:
        self.dampening = check_float(self.name, "dampening", dampening)
        self.weight_decay = check_float(self.name, "weight_decay", weight_decay)
        self.nesterov = check_bool(self.name, "nesterov", nesterov)
        if nesterov and dampening:
            reject(ValueError, self.name, "dampening", "0 with 'nesterov'", dampening)

    def __call__(
        self,
        parameters: Tensor,
        gradient: Tensor,
        learning_rate: Operand,
        accum: Tensor,
        momentum: Operand,
        stat: Tensor,
    ) -> Tensor:
        numbers = learning_rate, momentum, self.dampening, self.weight_decay
        return self._step(optimizers.sgd, (parameters, accum, stat), gradient, numbers, self.nesterov)[0]


class ApplyAddSign(PlainUpdate):
    """var -= lr · (alpha + sign_decay · sign(grad) · sign(m)) · grad, where m averages grad."""

    def __call__(
        self, var: Tensor, m: Tensor, lr: Operand, alpha: Operand, sign_decay: Operand, beta: Operand, grad: Tensor
    ) -> Tensors:
        return self._step(optimizers.signed, (var, m), grad, (lr, alpha, sign_decay, beta), False)


class ApplyPowerSign(PlainUpdate):
    """var -= lr · exp(logbase · sign_decay · sign(grad) · sign(m)) · grad, where m averages grad."""

    def __call__(
        self, var: Tensor, m: Tensor, lr: Operand, logbase: Operand, sign_decay: Operand, beta: Operand, grad: Tensor
    ) -> Tensors:
        return self._step(optimizers.signed, (var, m), grad, (lr, logbase, sign_decay, beta), True)


class ApplyAdagrad(Update):
    """A step of `nn.Adagrad`."""

    def __init__(self, update_slots: bool = True) -> None:
        self.update_slots = check_bool(self.name, "update_slots", update_slots)

    def __call__(self, var: Tensor, accum: Tensor, lr: Operand, grad: Tensor) -> Tensors:
        return self._step(optimizers.adagrad, (var, accum), grad, (lr,), None, self.update_slots)


class ApplyAdagradV2(Update):
    """accum += grad², then var -= lr · grad / (√accum + epsilon)."""

    def __init__(self, epsilon: float, update_slots: bool = True) -> None:
        self.epsilon = check_float(self.name, "epsilon", epsilon)
        self.update_slots = check_bool(self.name, "update_slots", update_slots)

    def __call__(self, var: Tensor, accum: Tensor, lr: Operand, grad: Tensor) -> Tensors:
        return self._step(optimizers.adagrad, (var, accum), grad, (lr, self.epsilon), self.update_slots)


class ApplyAdagradDA(Update):
    """Adagrad by dual averaging: var follows from the sums of grad and grad² alone."""

    def __call__(
        self,
        var: Tensor,
        gradient_accumulator: Tensor,
        gradient_squared_accumulator: Tensor,
        grad: Tensor,
        lr: Operand,
        l1: Operand,
        l2: Operand,
        global_step: Operand,
    ) -> Tensor:
        variables = var, gradient_accumulator, gradient_squared_accumulator
        return self._step(optimizers.dual_adagrad, variables, grad, (lr, l1, l2, global_step))[0]


class ApplyProximalAdagrad(Update):
    """A step of `nn.ProximalAdagrad`."""

    def __call__(self, var: Tensor, accum: Tensor, lr: Operand, l1: Operand, l2: Operand, grad: Tensor) -> Tensors:
        return self._step(optimizers.proximal_adagrad, (var, accum), grad, (lr, l1, l2))


class ApplyFtrl(Update):
    """A step of `nn.FTRL`."""

    def __call__(
        self,
        var: Tensor,
        accum: Tensor,
        linear: Tensor,
        grad: Tensor,
        lr: Operand,
        l1: Operand,
        l2: Operand,
        lr_power: Operand,
    ) -> Tensor:
        return self._step(optimizers.ftrl, (var, accum, linear), grad, (lr, l1, l2, lr_power))[0]


class ApplyAdadelta(PlainUpdate):
    """A step of `nn.Adadelta`."""

    def __call__(
        self,
        var: Tensor,
        accum: Tensor,
        accum_update: Tensor,
        lr: Operand,
        rho: Operand,
        epsilon: Operand,
        grad: Tensor,
    ) -> Tensors:
        return self._step(optimizers.adadelta, (var, accum, accum_update), grad, (lr, rho, epsilon))


class ApplyRMSProp(Update):
    """A step of `nn.RMSProp`."""

    def __call__(
        self,
        var: Tensor,
        mean_square: Tensor,
        moment: Tensor,
        learning_rate: Operand,
        grad: Tensor,
        decay: Operand,
        momentum: Operand,
        epsilon: Operand,
    ) -> Tensor:
        numbers = learning_rate, decay, momentum, epsilon
        return self._step(optimizers.rmsprop, (var, mean_square, moment), grad, numbers, False)[0]


class ApplyCenteredRMSProp(Update):
    """A step of `nn.RMSProp(centered=True)`."""

    def __call__(
        self,
        var: Tensor,
        mean_gradient: Tensor,
        mean_square: Tensor,
        moment: Tensor,
        grad: Tensor,
        learning_rate: Operand,
        decay: Operand,
        momentum: Operand,
        epsilon: Operand,
    ) -> Tensor:
        numbers = learning_rate, decay, momentum, epsilon
        return self._step(optimizers.rmsprop, (var, mean_gradient, mean_square, moment), grad, numbers, True)[0]


class Adam(Update):
    """A step of `nn.Adam`, given the powers of the betas."""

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
    ) -> Tensors:
        numbers = beta1_power, beta2_power, lr, beta1, beta2, epsilon
        return self._step(adam.adam_at, (var, m, v), gradient, numbers, self.use_nesterov, False)


class AdamNoUpdateParam(Update):
    """As `Adam`, but it returns what to add to the weight."""

    def __init__(self, use_locking: bool = False, use_nesterov: bool = False) -> None:
        self.use_locking = check_bool(self.name, "use_locking", use_locking)
        self.use_nesterov = check_bool(self.name, "use_nesterov", use_nesterov)

    def __call__(
        self,
        m: Tensor,
        v: Tensor,
        beta1_power: Operand,
        beta2_power: Operand,
        lr: Operand,
        beta1: Operand,
        beta2: Operand,
        epsilon: Operand,
        gradient: Tensor,
    ) -> Tensor:
        numbers = beta1_power, beta2_power, lr, beta1, beta2, epsilon
        variables = zeros_like(m), m, v
        return self._step(adam.adam_at, variables, gradient, numbers, self.use_nesterov, False)[0]


class ApplyAdamWithAmsgrad(Update):
    """As `Adam`, with `vhat`, the peak of v, in v's place."""

    def __init__(
        self, beta1: float = 0.9, beta2: float = 0.999, epsilon: float = 1e-8, use_locking: bool = False
    ) -> None:
        self.beta1 = check_float(self.name, "beta1", beta1)
        self.beta2 = check_float(self.name, "beta2", beta2)
        self.epsilon = check_float(self.name, "epsilon", epsilon)
        self.use_locking = check_bool(self.name, "use_locking", use_locking)

    def __call__(
        self,
        var: Tensor,
        m: Tensor,
        v: Tensor,
        vhat: Tensor,
        beta1_power: Operand,
        beta2_power: Operand,
        lr: Operand,
        grad: Tensor,
    ) -> Tensors:
        numbers = beta1_power, beta2_power, lr, self.beta1, self.beta2, self.epsilon
        return self._step(adam.adam_at, (var, m, v, vhat), grad, numbers, False, True)


class ApplyAdamWithAmsgradV2(Update):
    """`ApplyAdamWithAmsgrad` with its settings as inputs."""

    def __call__(
        self,
        var: Tensor,
        m: Tensor,
        v: Tensor,
        vhat: Tensor,
        beta1_power: Operand,
        beta2_power: Operand,
        lr: Operand,
        beta1: Operand,
        beta2: Operand,
        epsilon: Operand,
        grad: Tensor,
    ) -> Tensors:
        numbers = beta1_power, beta2_power, lr, beta1, beta2, epsilon
        return self._step(adam.adam_at, (var, m, v, vhat), grad, numbers, False, True)


class AdamWeightDecay(Update):
    """A step of `nn.AdamWeightDecay`."""

    def __call__(
        self,
        var: Tensor,
        m: Tensor,
        v: Tensor,
        lr: Operand,
        beta1: Operand,
        beta2: Operand,
        epsilon: Operand,
        decay: Operand,
        gradient: Tensor,
    ) -> Tensors:
        return self._step(adam.adam_weight_decay, (var, m, v), gradient, (lr, beta1, beta2, epsilon, decay))


class ApplyAdaMax(PlainUpdate):
    """A step of `nn.AdaMax`, given the power of beta1."""

    def __call__(
        self,
        var: Tensor,
        m: Tensor,
        v: Tensor,
        beta1_power: Operand,
        lr: Operand,
        beta1: Operand,
        beta2: Operand,
        epsilon: Operand,
        grad: Tensor,
    ) -> Tensors:
        return self._step(adam.adamax_at, (var, m, v), grad, (beta1_power, lr, beta1, beta2, epsilon))


class LARSUpdate(Primitive):
    """The gradient that `nn.LARS` passes on. `norm_weight` and `norm_gradient` are sums of squares."""

    def __init__(self, epsilon: float = 1e-5, hyperpara: float = 1e-3, use_clip: bool = False) -> None:
        self.epsilon = check_float(self.name, "epsilon", epsilon)
        self.hyperpara = check_float(self.name, "hyperpara", hyperpara)
        self.use_clip = check_bool(self.name, "use_clip", use_clip)

    def __call__(
        self,
        weight: Tensor,
        gradient: Tensor,
        norm_weight: Operand,
        norm_gradient: Operand,
        weight_decay: Operand,
        learning_rate: Operand,
    ) -> Tensor:
        settings = {"epsilon": self.epsilon, "coefficient": self.hyperpara, "clip": self.use_clip}
        return call(
            optimizers.lars, weight, gradient, norm_weight, norm_gradient, weight_decay, learning_rate, **settings
        )
