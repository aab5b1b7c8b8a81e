"""What lets scripts that offer THOR among their optimizers run with the others."""

from typing import Any, NoReturn, TypeVar

M = TypeVar("M")


def thor(*args: Any, **kwargs: Any) -> NoReturn:
    """Refuse THOR, which is built on kernels that only MindSpore's GPU and Ascend builds have."""
    raise NotImplementedError("msjax does not provide the optimizer 'thor'. Choose another, such as nn.Momentum.")


class ConvertModelUtils:
    """Adapts a `Model` to its optimizer."""

    @staticmethod
    def convert_to_thor_model(
        model: M,
        network: Any,
        loss_fn: Any = None,
        optimizer: Any = None,
        metrics: Any = None,
        amp_level: str = "O0",
        loss_scale_manager: Any = None,
        keep_batchnorm_fp32: bool = False,
    ) -> M:
        """`model` itself, as MindSpore gives it back for every optimizer but THOR."""
        return model
