"""Ways to train faster: gradient accumulation, freezing, centralisation and steps in a subspace."""

from msjax.boost._accumulation import GradientAccumulation as GradientAccumulation
from msjax.boost._adasum import AdaSum as AdaSum
from msjax.boost._auto import AutoBoost as AutoBoost
from msjax.boost._dim_reduce import DimReduce as DimReduce
from msjax.boost._freeze import FreezeOpt as FreezeOpt, GradientFreeze as GradientFreeze, freeze_cell as freeze_cell
from msjax.boost._group_scales import GroupLossScaleManager as GroupLossScaleManager
from msjax.boost._groups import OptimizerProcess as OptimizerProcess, ParameterProcess as ParameterProcess
from msjax.boost._less_bn import LessBN as LessBN
from msjax.boost._steps import (
    BoostTrainOneStepCell as BoostTrainOneStepCell,
    BoostTrainOneStepWithLossScaleCell as BoostTrainOneStepWithLossScaleCell,
)
