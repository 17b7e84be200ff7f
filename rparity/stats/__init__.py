"""R's package stats: `lm` and `glm`, the classical tests, and the distributions."""

from rparity._core.formula.coding import C, contrasts, poly
from rparity._core.formula.contrasts import (
    contr_helmert,
    contr_poly,
    contr_SAS,
    contr_sum,
    contr_treatment,
)
from rparity._core.formula.model_frame import model_frame
from rparity._core.formula.model_matrix import model_matrix
from rparity._core.regression.fitting.control import GlmControl, glm_control
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.linear.influence import RowInfluence
from rparity._core.regression.linear.influential import InfluenceTable
from rparity._core.regression.linear.summaries import GlmSummary
from rparity._core.regression.results import LogLik, Prediction
from rparity._core.regression.tables import Anova
from rparity.stats import _classical
from rparity.stats._classical import *  # noqa: F403
from rparity.stats._generalised.classes import Glm
from rparity.stats._generalised.families import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    poisson,
    power,
    quasi,
    quasibinomial,
    quasipoisson,
)
from rparity.stats._generalised.function import glm
from rparity.stats._linear.classes import Lm
from rparity.stats._linear.function import lm
from rparity.stats._linear.summary import LmSummary

__all__ = [
    "Anova",
    "C",
    "Family",
    "Gamma",
    "Glm",
    "GlmControl",
    "GlmSummary",
    "InfluenceTable",
    "Lm",
    "LmSummary",
    "LogLik",
    "Prediction",
    "RowInfluence",
    "binomial",
    "contr_SAS",
    "contr_helmert",
    "contr_poly",
    "contr_sum",
    "contr_treatment",
    "contrasts",
    "gaussian",
    "glm",
    "glm_control",
    "inverse_gaussian",
    "lm",
    "model_frame",
    "model_matrix",
    "poisson",
    "poly",
    "power",
    "quasi",
    "quasibinomial",
    "quasipoisson",
]
__all__ += _classical.__all__
