"""What a Cell is told about its compilation."""

from typing import Any

from msjax._core import errors
from msjax._core.arguments import check_type, refuse_unless
from msjax._core.tensor import Tensor
from msjax._core.tracked import Tracked
from msjax._transforms.annotations import JitConfig


class Compilation(Tracked):
    """The part of `Cell` that concerns graph mode."""

    _declared_inputs: list[Any] | None = None
    _jit_config: JitConfig | None = None
    _strict = False

    def set_inputs(self, *inputs: Any, **kwargs: Any) -> None:
        """Declare the inputs by Tensors, with `None` for unknown sizes. Calls are checked, and compile per shape."""
        for name, value in kwargs.items():
            refuse_unless("set_inputs", name, value, None)
        self._declared_inputs = list(inputs)

    def get_inputs(self) -> tuple[Any, ...] | None:
        """What `set_inputs` was given."""
        return None if self._declared_inputs is None else tuple(self._declared_inputs)

    def _check_inputs(self, args: tuple[Any, ...]) -> None:
        declared = self._declared_inputs or []
        if len(args) != len(declared):
            raise errors.explained(ValueError, f"set_inputs declared {len(declared)} inputs, but got {len(args)}.")
        for index, (wanted, found) in enumerate(zip(declared, args, strict=True)):
            if not isinstance(wanted, Tensor):
                continue
            check_type("set_inputs", f"input {index}", found, Tensor)
            sizes = zip(wanted.shape, found.shape, strict=False)
            if wanted.dtype is not found.dtype or wanted.ndim != found.ndim or any(a not in (-1, b) for a, b in sizes):
                raise errors.explained(
                    ValueError if wanted.dtype is found.dtype else TypeError,
                    f"set_inputs declared input {index} as {wanted.dtype} of shape {wanted.shape}, "
                    f"but got {found.dtype} of shape {found.shape}.",
                )

    def set_jit_config(self, jit_config: JitConfig) -> None:
        """Apply a `JitConfig`."""
        self._jit_config = check_type("set_jit_config", "jit_config", jit_config, JitConfig)
        self._strict = jit_config.jit_config_dict["jit_syntax_level"] == "STRICT"

    @property
    def jit_config_dict(self) -> dict[str, Any]:
        """The settings that `set_jit_config` gave."""
        return {} if self._jit_config is None else self._jit_config.jit_config_dict

    def set_comm_fusion(self, fusion_type: int, recurse: bool = True) -> Any:
        """Ignored: XLA fuses communication by itself."""
        return self
