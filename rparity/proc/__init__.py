"""R's package pROC: ROC curves, their areas, intervals and tests."""

from rparity.proc._classes import Auc, AucInterval, Roc
from rparity.proc._comparison import roc_test
from rparity.proc._functions import auc, ci, ci_auc, coords, roc

__all__ = ["Auc", "AucInterval", "Roc", "auc", "ci", "ci_auc", "coords", "roc", "roc_test"]
