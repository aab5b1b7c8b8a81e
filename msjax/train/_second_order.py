"""Preparing a network and a `Model` for the optimizer `thor`."""

from typing import Any

from msjax import nn
from msjax.nn._layers.curvature import convert_to_thor_net
from msjax.nn._optim.second_order import Thor
from msjax.train._model import Model


class ConvertNetUtils:
    """Gives a network the layers that `nn.thor` needs, as that does by itself."""

    convert_to_thor_net = staticmethod(convert_to_thor_net)


class ConvertModelUtils:
    """Adapts a `Model` to its optimizer."""

    @staticmethod
    def convert_to_thor_model(
        model: Model,
        network: nn.Cell,
        loss_fn: Any = None,
        optimizer: Any = None,
        metrics: Any = None,
        amp_level: str = "O0",
        loss_scale_manager: Any = None,
        keep_batchnorm_fp32: bool = False,
    ) -> Model:
        """A new `Model` of the other arguments if `optimizer` comes from `nn.thor`, and otherwise `model`."""
        if not isinstance(optimizer, Thor):
            return model
        if isinstance(network, nn.TrainOneStepCell):
            return Model(network)
        options = {"loss_scale_manager": loss_scale_manager, "keep_batchnorm_fp32": keep_batchnorm_fp32}
        return Model(network, loss_fn, optimizer, metrics, amp_level=amp_level, **options)
