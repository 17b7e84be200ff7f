"""R's package rpart: classification, regression, rate and survival trees."""

from rparity.rpart._classes import Rpart
from rparity.rpart._controls import RpartControl, rpart_control
from rparity.rpart._fit import rpart

__all__ = ["Rpart", "RpartControl", "rpart", "rpart_control"]
