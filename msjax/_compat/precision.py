"""The private parts of MindSpore's mixed precision, with which libraries apply lists of their own."""

import enum

from msjax import amp, nn
from msjax._compat.absent import refused
from msjax._core.dtypes import Type
from msjax.amp._casting import lower_all_but

AMP_WHITE_LIST = amp.get_white_list()
AMP_BLACK_LIST = amp.get_black_list()

AmpLevel = enum.Enum("AmpLevel", ["AmpO0", "AmpO1", "AmpO2", "AmpO3", "AmpAuto"], start=0)
create_amp_strategy = refused("_c_expression.amp.create_amp_strategy", "Use amp.auto_mixed_precision.")


def _auto_black_list(network: nn.Cell, black_list: list[type], dtype: Type) -> nn.Cell:
    return lower_all_but(network, black_list, dtype)


def _auto_mixed_precision_rewrite(
    network: nn.Cell, dtype: Type, *, white_list: list[type] | None = None, black_list: list[type] | None = None
) -> nn.Cell:
    return amp.custom_mixed_precision(network, white_list=white_list, black_list=black_list, dtype=dtype)
