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
from rparity.caret._importance import VarImp, varImp
from rparity.caret._preparing.dummies import DummyVars, dummyVars
from rparity.caret._preparing.filters import findCorrelation, nearZeroVar
from rparity.caret._preparing.preprocess import PreProcess, preProcess
from rparity.caret._resamples import Resamples, ResamplesSummary, resamples
from rparity.caret._train.classes import Train, getTrainPerf
from rparity.caret._train.controls import TrainControl, trainControl
from rparity.caret._train.fit import train

__all__ = ['ConfusionMatrix', 'ResampledConfusion', 'confusionMatrix', 'F_meas', 'negPredValue', 'posPredValue', 'precision', 'recall', 'sensitivity', 'specificity', 'createDataPartition', 'createFolds', 'createMultiFolds', 'createResample', 'createTimeSlices', 'downSample', 'groupKFold', 'upSample', 'MAE', 'R2', 'RMSE', 'defaultSummary', 'mnLogLoss', 'postResample', 'twoClassSummary', 'VarImp', 'varImp', 'DummyVars', 'dummyVars', 'findCorrelation', 'nearZeroVar', 'PreProcess', 'preProcess', 'Resamples', 'ResamplesSummary', 'resamples', 'Train', 'getTrainPerf', 'TrainControl', 'trainControl', 'train']
