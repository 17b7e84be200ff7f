"""Survival curves, log-rank tests, and Cox and parametric models, as in R's package survival."""

from rparity._core.survival.quantiles import SurvfitQuantiles
from rparity.survival._curves.classes import Survfit
from rparity.survival._curves.function import survfit
from rparity.survival._curves.summary import SurvfitSummary
from rparity.survival._response import Surv, strata
from rparity.survival._survdiff import Survdiff, survdiff

__all__ = [
    "Surv",
    "Survdiff",
    "Survfit",
    "SurvfitQuantiles",
    "SurvfitSummary",
    "strata",
    "survdiff",
    "survfit",
]
