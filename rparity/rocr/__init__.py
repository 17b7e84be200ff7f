"""R's package ROCR: any two measures of a score, against each other, over all cut-offs."""

from rparity.rocr._performance import Performance, performance
from rparity.rocr._prediction import Prediction, prediction

__all__ = ["Performance", "Prediction", "performance", "prediction"]
