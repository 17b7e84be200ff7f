"""Linear and generalised linear models: `lm` and `glm` of R's package stats."""

from rparity.formula import model_frame, model_matrix
from rparity.formula._contrasts import (
    contr_helmert,
    contr_poly,
    contr_SAS,
    contr_sum,
    contr_treatment,
)
from rparity.stats._control import glm_control
from rparity.stats._families import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    poisson,
    quasibinomial,
    quasipoisson,
)
from rparity.stats._glm import glm
from rparity.stats._lm import lm

__all__ = [
    "Gamma",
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
