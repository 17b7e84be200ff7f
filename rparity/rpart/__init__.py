"""R's package rpart: classification, regression, rate and survival trees."""

from rparity.rpart._control import RpartControl, rpart_control
from rparity.rpart._fit import rpart
from rparity.rpart._model import Rpart

__all__ = ["Rpart", "RpartControl", "rpart", "rpart_control"]
