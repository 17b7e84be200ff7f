"""R's package randomForest: Breiman and Cutler's forests, draw for draw."""

from rparity.randomforest._classes import RandomForest
from rparity.randomforest._fit import randomForest
from rparity.randomforest._imputation import na_roughfix, rfImpute
from rparity.randomforest._results import (
    ForestPrediction,
    PartialDependence,
    SelectionErrors,
    TestSetResults,
)
from rparity.randomforest._tuning import rfcv, tuneRF

__all__ = [
    "ForestPrediction",
    "PartialDependence",
    "RandomForest",
    "SelectionErrors",
    "TestSetResults",
    "na_roughfix",
    "randomForest",
    "rfImpute",
    "rfcv",
    "tuneRF",
]
