"""All that a tree is grown from."""

from typing import NamedTuple

from rparity.base._arrays import Floats
from rparity.formula._frame import ModelFrame
from rparity.rpart._control import RpartControl
from rparity.rpart._predictors import Predictor
from rparity.rpart._target import Target


class Training(NamedTuple):
    """The checked arguments of a fit."""

    frame: ModelFrame
    predictors: list[Predictor]
    target: Target
    control: RpartControl
    cost: Floats | None
