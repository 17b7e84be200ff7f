"""R's package caret: splitting, preparing, tuning and evaluating."""

from rparity.caret._confusion import ConfusionMatrix, ResampledConfusion, confusionMatrix
from rparity.caret._importance import VarImp, varImp
from rparity.caret._measures import (
    F_meas,
    negPredValue,
    posPredValue,
    precision,
    recall,
    sensitivity,
    specificity,
)
from rparity.caret._preparing.dummies import DummyVars, dummyVars
from rparity.caret._preparing.filters import findCorrelation, nearZeroVar
from rparity.caret._preparing.preprocess import PreProcess, preProcess
from rparity.caret._resamples import Resamples, ResamplesSummary, getTrainPerf, resamples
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
from rparity.caret._train.classes import Train
from rparity.caret._train.controls import TrainControl, trainControl
from rparity.caret._train.fit import train

__all__ = [
    "MAE",
    "R2",
    "RMSE",
    "ConfusionMatrix",
    "DummyVars",
    "F_meas",
    "PreProcess",
    "ResampledConfusion",
    "Resamples",
    "ResamplesSummary",
    "Train",
    "TrainControl",
    "VarImp",
    "confusionMatrix",
    "createDataPartition",
    "createFolds",
    "createMultiFolds",
    "createResample",
    "createTimeSlices",
    "defaultSummary",
    "downSample",
    "dummyVars",
    "findCorrelation",
    "getTrainPerf",
    "groupKFold",
    "mnLogLoss",
    "nearZeroVar",
    "negPredValue",
    "posPredValue",
    "postResample",
    "preProcess",
    "precision",
    "recall",
    "resamples",
    "sensitivity",
    "specificity",
    "train",
    "trainControl",
    "twoClassSummary",
    "upSample",
    "varImp",
]
