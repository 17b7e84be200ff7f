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
from rparity.stats import _classical
from rparity.stats._classical import *  # noqa: F403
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
from rparity.stats._glm_model import Glm
from rparity.stats._lm import Lm, lm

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
