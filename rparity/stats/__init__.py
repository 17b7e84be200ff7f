"""Linear and generalised linear models: `lm` and `glm` of R's package stats."""

from rparity._core.formula.contrasts import (
    contr_helmert,
    contr_poly,
    contr_SAS,
    contr_sum,
    contr_treatment,
)
from rparity._core.formula.model_frame import model_frame
from rparity._core.formula.model_matrix import model_matrix
from rparity._core.regression.fitting.control import glm_control
from rparity._core.regression.fitting.families import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    poisson,
    quasibinomial,
    quasipoisson,
)
from rparity.stats import _classical
from rparity.stats._classical import *  # noqa: F403
from rparity.stats._generalised.classes import Glm
from rparity.stats._generalised.function import glm
from rparity.stats._linear.classes import Lm, lm

__all__ = [
    "Gamma",
    "Glm",
    "Lm",
    "binomial",
    "contr_SAS",
    "contr_helmert",
    "contr_poly",
    "contr_sum",
    "contr_treatment",
    "gaussian",
    "glm",
    "glm_control",
    "inverse_gaussian",
    "lm",
    "model_frame",
    "model_matrix",
    "poisson",
    "quasibinomial",
    "quasipoisson",
]
__all__ += _classical.__all__
