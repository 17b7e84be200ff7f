"""R's package caret: splitting, preparing, tuning and evaluating."""

from rparity.caret._confusion import ConfusionMatrix, ResampledConfusion, confusionMatrix
from rparity.caret._measures import (
    F_meas,
    negPredValue,
    posPredValue,
    precision,
    recall,
    sensitivity,
    specificity,
)
from rparity.caret._splits import (
    createDataPartition,
    createFolds,
    createMultiFolds,
    createResample,
    createTimeSlices,
    downSample,
    groupKFold,
    upSample,
)
from rparity.caret._summaries import (
    MAE,
    R2,
    RMSE,
    defaultSummary,
    mnLogLoss,
    postResample,
    twoClassSummary,
)

__all__ = [
    "MAE",
    "R2",
    "RMSE",
    "ConfusionMatrix",
    "F_meas",
    "ResampledConfusion",
    "confusionMatrix",
    "createDataPartition",
    "createFolds",
    "createMultiFolds",
    "createResample",
    "createTimeSlices",
    "defaultSummary",
    "downSample",
    "groupKFold",
    "mnLogLoss",
    "negPredValue",
    "posPredValue",
    "postResample",
    "precision",
    "recall",
    "sensitivity",
    "specificity",
    "twoClassSummary",
    "upSample",
]
