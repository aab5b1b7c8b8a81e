"""Mixed precision: networks that compute in Float16 or BFloat16, and loss scaling."""

from msjax.amp._casting import (
    auto_mixed_precision as auto_mixed_precision,
    custom_mixed_precision as custom_mixed_precision,
    get_black_list as get_black_list,
    get_white_list as get_white_list,
)
from msjax.amp._scalers import (
    DynamicLossScaleManager as DynamicLossScaleManager,
    DynamicLossScaler as DynamicLossScaler,
    FixedLossScaleManager as FixedLossScaleManager,
    LossScaleManager as LossScaleManager,
    LossScaler as LossScaler,
    StaticLossScaler as StaticLossScaler,
)
from msjax.amp._training import build_train_network as build_train_network
from msjax.nn._loss_scale import all_finite as all_finite
