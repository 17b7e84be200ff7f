"""All that a tree is grown from."""

from typing import NamedTuple

from rparity._core.formula.frame import ModelFrame
from rparity._core.values.arrays import Floats
from rparity.rpart._controls import RpartControl
from rparity.rpart._predictors import Predictor
from rparity.rpart._target import Target


class Training(NamedTuple):
    """The checked arguments of a fit."""

    frame: ModelFrame
    predictors: list[Predictor]
    target: Target
    control: RpartControl
    cost: Floats | None
