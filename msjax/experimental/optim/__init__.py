"""Optimizers with PyTorch's interface: `param_groups`, and schedulers that are stepped by hand."""

from msjax.experimental.optim import lr_scheduler as lr_scheduler
from msjax.experimental.optim._adam import (
    Adam as Adam,
    Adamax as Adamax,
    AdamW as AdamW,
    NAdam as NAdam,
    RAdam as RAdam,
)
from msjax.experimental.optim._descent import (
    ASGD as ASGD,
    SGD as SGD,
    Adadelta as Adadelta,
    Adagrad as Adagrad,
    RMSprop as RMSprop,
    Rprop as Rprop,
)
from msjax.experimental.optim._optimizer import Optimizer as Optimizer
