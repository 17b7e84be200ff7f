"""R's package pROC: ROC curves, their areas, intervals and tests."""

from rparity.proc._classes import Auc, AucInterval, Roc
from rparity.proc._comparison import roc_test
from rparity.proc._functions import auc, ci_auc, coords, roc, smooth
from rparity.proc._intervals import PointIntervals, ci, ci_coords, ci_se, ci_sp, ci_thresholds

__all__ = [
    "Auc",
    "AucInterval",
    "PointIntervals",
    "Roc",
    "auc",
    "ci",
    "ci_auc",
    "ci_coords",
    "ci_se",
    "ci_sp",
    "ci_thresholds",
    "coords",
    "roc",
    "roc_test",
    "smooth",
]
