"""Optimizers as Optax transformations, and Optax transformations as optimizers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import jax

from msjax._core import arrays
from msjax._core.arguments import check_type, reject
from msjax._core.parameter import Parameter, ParameterTuple
from msjax._core.tensor import Tensor, strongly_typed
from msjax._kernels.rules import Rule
from msjax._transforms.compile.jit import jit
from msjax.interop._pure import Arrays, pure
from msjax.nn._cell import Cell
from msjax.nn._optim.optimizer import Optimizer
from msjax.nn._optim.state import check_gradients, precision_of


def to_optax(optimizer: Cell) -> Rule:
    """An optimizer as an `optax.GradientTransformation` over the `params` of `msjax.pure`.

        apply, params, state = msjax.pure(net)
        tx = to_optax(nn.Adam(net.trainable_params(), schedule))
        updates, opt_state = tx.update(grads, tx.init(params), params)

    It takes the steps that the optimizer would take, with its rates, groups and decay, and users' subclasses work
    too. Entries that the optimizer does not train get zero updates. `init` gives the state that the optimizer has
    now, by checkpoint name, and `msjax.write_back(optimizer, opt_state)` hands one back.

    Examples:
        >>> net = nn.Dense(1, 1, has_bias=False)
        >>> tx, params = ms.interop.to_optax(nn.SGD(net.trainable_params(), 0.25)), ms.pure(net)[1]
        >>> updates, _ = tx.update({"weight": np.ones((1, 1), np.float32)}, tx.init(params), params)
        >>> print(updates["weight"])
        [[-0.25]]
    """
    import optax

    weights = getattr(check_type("to_optax", "optimizer", optimizer, Cell), "parameters", None)
    if not isinstance(weights, tuple):
        reject(TypeError, "to_optax", "optimizer", "an optimizer", optimizer.cls_name)
    apply, trainable, other = pure(optimizer)
    names = [weight.name for weight in weights]
    start = {name: value for name, value in (trainable | other).items() if name not in names}

    def check(what: str, values: Any) -> None:
        missing = [name for name in names if name not in check_type("to_optax", what, values, Mapping)]
        if missing:
            raise ValueError(
                f"For 'to_optax', '{what}' lacks {missing}, which the optimizer trains. Assigning a Cell to another "
                "renames its Parameters, so build the optimizer, and call pure(), on the finished network."
            )

    def init(params: Arrays) -> Arrays:
        check("params", params)
        return dict(zip(start, arrays.copies(list(start.values())), strict=True))

    def update(updates: Arrays, state: Arrays, params: Arrays | None = None) -> tuple[Arrays, Arrays]:
        check("updates", updates)
        check("params", params)
        assert params is not None
        _, after = apply({}, {**state, **{name: params[name] for name in names}}, tuple(updates[n] for n in names))
        steps = {name: after.get(name, params[name]) - params[name] for name in updates}
        return steps, {name: after[name] for name in state}

    return optax.GradientTransformation(init, update)


def _is_key(leaf: Any) -> bool:
    return jax.numpy.issubdtype(leaf.dtype, jax.dtypes.prng_key)


def _stored(leaf: Any) -> jax.Array:
    """A leaf of Optax's state as an array that a checkpoint can hold."""
    leaf = jax.numpy.asarray(leaf)
    return jax.random.key_data(leaf) if _is_key(leaf) else strongly_typed(leaf)


class _OptaxOptimizer(Optimizer):
    """Runs an Optax transformation on a dict of the weights by name."""

    def __init__(self, params: Iterable[Parameter], tx: Rule) -> None:
        weights = [check_type("from_optax", "params", weight, Parameter) for weight in params]
        super().__init__(0.0, weights)
        del self.learning_rate  # the transformation holds the rate, so assigning one here must not seem to work
        self._tx, self._keys = tx, tuple(weight.name for weight in self._parameters)
        with precision_of(self._parameters):
            leaves, self._structure = jax.tree.flatten_with_path(tx.init(self._by_name(self._parameters)))
            self._key_kinds = tuple(
                jax.random.key_impl(x) if _is_key(jax.numpy.asarray(x)) else None for _, x in leaves
            )
            self.slots = ParameterTuple(
                Parameter(_stored(leaf), f"optax.{jax.tree_util.keystr(path, simple=True, separator='.')}", False)
                for path, leaf in leaves
            )

    def _by_name(self, tensors: Sequence[Tensor]) -> Arrays:
        return {key: tensor._read() for key, tensor in zip(self._keys, tensors, strict=True)}

    def _shortest_list(self) -> None:
        return None

    def get_lr(self) -> Tensor:
        """The rate, if `optax.inject_hyperparams` has put it into the state."""
        for slot in self.slots:
            if slot.name.endswith(".hyperparams.learning_rate"):
                return slot
        raise AttributeError("The Optax transformation hides its rate. Wrap it in optax.inject_hyperparams.")

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> tuple[bool, ...]:
        check_gradients("from_optax", gradients, self._parameters)
        with precision_of(self._parameters):
            leaves = [
                slot._read() if kind is None else jax.random.wrap_key_data(slot._read(), impl=kind)
                for slot, kind in zip(self.slots, self._key_kinds, strict=True)
            ]
            weights, state = self._by_name(self._parameters), jax.tree.unflatten(self._structure, leaves)
            updates, state = self._tx.update(self._by_name(gradients), state, weights)
            values = [*(weights[key] + updates[key] for key in self._keys), *jax.tree.leaves(state)]
            for parameter, value in zip((*self._parameters, *self.slots), values, strict=True):
                parameter._write(_stored(value).astype(parameter.dtype))
        self.assignadd(self.global_step, 1)
        return (True,) * len(gradients)


def from_optax(params: Iterable[Parameter], tx: Rule) -> Optimizer:
    """Any Optax transformation as an `nn.Optimizer` of `params`.

        model = Model(net, loss, from_optax(net.trainable_params(), optax.lion(1e-4)))

    The transformation sees a dict of the weights by name, as from `msjax.pure`, which is what its masks and labels
    get. Each leaf of its state is a Parameter named after its path, such as "optax.0.mu.fc.weight", so checkpoints
    hold it.

    Examples:
        >>> import optax
        >>> weight = ms.Parameter(ops.ones(2), "weight")
        >>> _ = ms.interop.from_optax([weight], optax.sgd(0.25))((ops.ones(2),))
        >>> print(weight.value())
        [0.75 0.75]
    """
    if not (callable(getattr(tx, "init", None)) and callable(getattr(tx, "update", None))):
        reject(TypeError, "from_optax", "tx", "an optax.GradientTransformation", tx)
    return _OptaxOptimizer(check_type("from_optax", "params", params, Iterable), tx)
