"""What a Cell is told about its compilation."""

import inspect
from typing import Any, Self

from msjax._core.arguments import check_choice, check_int, check_type
from msjax._core.tensor import UNKNOWN_RANK, Tensor
from msjax._core.tracked import Tracked
from msjax._distributed.strategies import Strategies
from msjax._support import errors
from msjax._transforms.compile.annotations import JitConfig
from msjax._transforms.compile.capture import Strictness
from msjax._transforms.compile.jit import Call, call_compiled


def _is_like(shape: tuple[int, ...], declared: tuple[int, ...]) -> bool:
    """As in MindSpore, a 0-d Tensor passes for any shape."""
    sizes = zip(declared, shape, strict=False)
    return (
        declared == UNKNOWN_RANK or not shape or (len(shape) == len(declared) and all(a in (-1, b) for a, b in sizes))
    )


class Compilation(Tracked):
    """The part of `Cell` that concerns graph mode."""

    _declared_inputs_: list[Any] | None = None
    _jit_config_: JitConfig | None = None
    _strictness_ = Strictness.LAX
    _strategies_: Strategies | None = None
    _run_: Any
    construct: Any
    cells_and_names: Any
    get_parameters: Any
    pipeline_segment: int | None = None
    """Only stored: the stages alone say where each part of an interleaved pipeline runs."""
    check_names_and_refresh_name: Any

    def compile(self, *args: Any, **kwargs: Any) -> None:
        """Compile the Cell for such inputs, and keep the program for graph mode. Nothing runs, and no state changes."""
        self.check_names_and_refresh_name()
        Call(self._run_, args, kwargs, self, "call", self._strictness_, for_any_shapes=True).compile()

    def compile_and_run(self, *args: Any, **kwargs: Any) -> Any:
        """Call the Cell as in graph mode, whatever the mode is."""
        self.check_names_and_refresh_name()
        return call_compiled(self._run_, args, kwargs, self, "call", self._strictness_)

    def set_inputs(self, *inputs: Any, **kwargs: Any) -> None:
        """Declare all inputs in order, or some by name, as Tensors with `None` for unknown sizes.

        Calls in graph mode are checked. With an unknown size, a shape runs eagerly until it has come 100 times.
        """
        if inputs and kwargs:
            raise ValueError("For 'set_inputs', give the inputs either in order or by name, but not both.")
        names = list(inspect.signature(self.construct).parameters)
        for name in kwargs:
            check_choice("set_inputs", "kwargs", name, names)
        self._declared_inputs_ = list(map(kwargs.get, names) if kwargs else inputs)

    def get_inputs(self) -> tuple[Any, ...] | None:
        """What `set_inputs` was given."""
        return None if self._declared_inputs_ is None else tuple(self._declared_inputs_)

    def _check_inputs_(self, args: tuple[Any, ...]) -> None:
        declared, shared = self._declared_inputs_ or [], dict[object, int]()
        if len(args) != len(declared) and all(wanted is not None for wanted in declared):
            raise errors.explained(ValueError, f"set_inputs declared {len(declared)} inputs, but got {len(args)}.")
        for index, (wanted, found) in enumerate(zip(declared, args, strict=False)):
            if not isinstance(wanted, Tensor):
                continue
            check_type("set_inputs", f"input {index}", found, Tensor)
            if wanted.dtype is not found.dtype or not _is_like(found.shape, wanted.shape):
                raise errors.explained(
                    ValueError if wanted.dtype is found.dtype else TypeError,
                    f"set_inputs declared input {index} as {wanted.dtype} of shape {wanted.shape}, "
                    f"but got {found.dtype} of shape {found.shape}.",
                )
            for symbol, size in zip(getattr(wanted._peek(), "symbols", ()), found.shape, strict=False):
                if symbol and (not symbol.allows(size) or (symbol.unique and shared.setdefault(symbol, size) != size)):
                    message = (
                        f"set_inputs declared a size of input {index} as {symbol}, but got the shape {found.shape}."
                    )
                    raise errors.explained(ValueError, message)

    def set_jit_config(self, jit_config: JitConfig) -> None:
        """Apply a `JitConfig`."""
        self._jit_config_ = check_type("set_jit_config", "jit_config", jit_config, JitConfig)
        is_strict = jit_config.jit_config_dict["jit_syntax_level"] == "STRICT"
        self._strictness_ = Strictness.SYNTAX if is_strict else Strictness.LAX

    @property
    def jit_config_dict(self) -> dict[str, Any]:
        """The settings that `set_jit_config` gave."""
        return {} if self._jit_config_ is None else self._jit_config_.jit_config_dict

    def shard(
        self,
        in_strategy: tuple[Any, ...],
        out_strategy: tuple[Any, ...] | None = None,
        parameter_plan: dict[str, Any] | None = None,
    ) -> Self:
        """In the two automatic parallel modes, split Tensors over devices. XLA derives all other shardings.

        Args:
            in_strategy: For each input Tensor, a tuple with the number of parts of each dimension, a called `Layout`,
                or `None`.
            out_strategy: The same for each output.
            parameter_plan: The same for Parameters, by name or attribute path. Their optimizer state follows them.
        """
        check_type("shard", "in_strategy", in_strategy, tuple)
        strategies = Strategies.of("shard", in_strategy, out_strategy, parameter_plan)
        self._strategies_ = strategies._replace(stage=self.pipeline_stage)
        return self

    @property
    def pipeline_stage(self) -> int | None:
        """The stage of a pipeline, counted from 0, whose devices hold this Cell's Parameters and run it."""
        return None if self._strategies_ is None else self._strategies_.stage

    @pipeline_stage.setter
    def pipeline_stage(self, stage: int) -> None:
        stage = check_int("Cell", "pipeline_stage", stage, 0)
        self._strategies_ = (self._strategies_ or Strategies())._replace(stage=stage)
        for parameter in self.get_parameters():
            parameter._place.stage = None  # the first stage that uses it gets it

    def set_param_ps(self, recurse: bool = True, init_in_server: bool = False) -> None:
        """`Parameter.set_param_ps` for each trainable Parameter."""
        for parameter in self.get_parameters(recurse):
            if parameter.requires_grad:
                parameter.set_param_ps(init_in_server)

    def _parallel_settings_(self) -> dict[str, Any] | None:
        """Those of an `AutoParallel` at or below this Cell."""
        cells = (cell for _, cell in self.cells_and_names())
        return next((found for cell in cells if (found := vars(cell).get("_auto_parallel_")) is not None), None)

    def set_comm_fusion(self, fusion_type: int, recurse: bool = True) -> Any:
        """Ignored: XLA fuses communication by itself."""
        return self

    def set_data_parallel(self) -> None:
        """Ignored: it guides the search for a parallel strategy, which does not change results."""
