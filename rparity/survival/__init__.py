"""Survival curves, log-rank tests, and Cox and parametric models, as in R's package survival."""

from rparity._core.survival.quantiles import SurvfitQuantiles
from rparity.survival._concordance import concordance
from rparity.survival._controls import CoxphControl, SurvregControl, coxph_control, survreg_control
from rparity.survival._cox.classes import Clogit, Coxph
from rparity.survival._cox.function import clogit, coxph
from rparity.survival._cox.summary import CoxphSummary
from rparity.survival._cox.zph import CoxZph
from rparity.survival._curves.classes import Survfit
from rparity.survival._curves.function import survfit
from rparity.survival._curves.summary import SurvfitSummary
from rparity.survival._pairs import Concordance
from rparity.survival._parametric.classes import Survreg
from rparity.survival._parametric.function import survreg
from rparity.survival._parametric.summary import SurvregComparison, SurvregSummary
from rparity.survival._regression import SurvivalPrediction
from rparity.survival._response import Surv, strata
from rparity.survival._survdiff import Survdiff, survdiff

__all__ = [
    "Clogit",
    "Concordance",
    "CoxZph",
    "Coxph",
    "CoxphControl",
    "CoxphSummary",
    "Surv",
    "Survdiff",
    "Survfit",
    "SurvfitQuantiles",
    "SurvfitSummary",
    "SurvivalPrediction",
    "Survreg",
    "SurvregComparison",
    "SurvregControl",
    "SurvregSummary",
    "clogit",
    "concordance",
    "coxph",
    "coxph_control",
    "strata",
    "survdiff",
    "survfit",
    "survreg",
    "survreg_control",
]
