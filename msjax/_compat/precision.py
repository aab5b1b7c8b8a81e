"""The private parts of MindSpore's mixed precision, with which libraries apply lists of their own."""

import enum
from typing import Any

from msjax import amp, nn
from msjax._compat.absent import refused
from msjax._core.dtypes import Type, float16, float32
from msjax.amp._casting import OutputTo32, lower_all_but
from msjax.amp._training import _WithFullLoss

AMP_WHITE_LIST = amp.get_white_list()
AMP_BLACK_LIST = amp.get_black_list()
_config_level = {
    level: {
        "keep_batchnorm_fp32": level == "O2",
        "cast_model_type": float16 if level in ("O2", "O3") else float32,
        "loss_scale_manager": amp.DynamicLossScaleManager() if level == "O2" else None,
    }
    for level in ("O0", "O1", "O2", "O3")
}

AmpLevel = enum.Enum("AmpLevel", ["AmpO0", "AmpO1", "AmpO2", "AmpO3", "AmpAuto"], start=0)
create_amp_strategy = refused("_c_expression.amp.create_amp_strategy", "Use amp.auto_mixed_precision.")
_OutputTo32 = OutputTo32


class _OutputTo16(nn.Cell):
    def __init__(self, backbone: nn.Cell, dtype: Type = float16) -> None:
        super().__init__(auto_prefix=False)
        self._backbone, self.dtype = backbone, dtype

    def construct(self, *args: Any, **kwargs: Any) -> Any:
        return self._backbone(*args, **kwargs).astype(self.dtype)


def _auto_black_list(network: nn.Cell, black_list: list[type], dtype: Type) -> nn.Cell:
    return lower_all_but(network, black_list, dtype)


def _auto_mixed_precision_rewrite(
    network: nn.Cell, dtype: Type, *, white_list: list[type] | None = None, black_list: list[type] | None = None
) -> nn.Cell:
    return amp.custom_mixed_precision(network, white_list=white_list, black_list=black_list, dtype=dtype)


def _do_keep_batchnorm_fp32(network: nn.Cell) -> None:
    lower_all_but(network, AMP_BLACK_LIST, float16)


def _add_loss_network(network: nn.Cell, loss_fn: nn.Cell, cast_model_type: Type) -> nn.Cell:
    return (nn.WithLossCell if cast_model_type is float32 else _WithFullLoss)(network, loss_fn)
