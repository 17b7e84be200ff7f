"""One regression of each kind, and probes of data frames."""

import functools

from rparity._core.model.probe import labels
from rparity.mass import glm_nb, polr
from rparity.nnet import multinom
from rparity.stats import aov, glm, lm
from rparity.survival import clogit, coxph, survreg
from tests.samples import sample_data
from tests.stats.samples import close

RIGHT = "smooth * binary + factor(whole_weight)"
FITS = {
    "lm": (lm, f"number ~ {RIGHT}", {"weights": "real_weight"}),
    "aov": (aov, f"number ~ {RIGHT}", {"contrasts": {"binary": "contr.sum"}}),
    "binomial": (glm, f"two ~ {RIGHT}", {"family": "binomial"}),
    "quasipoisson": (glm, f"count ~ {RIGHT} + offset(log(exposure))", {"family": "quasipoisson"}),
    "glm_nb": (glm_nb, f"time ~ {RIGHT}", {}),
    "multinom": (multinom, f"grade ~ {RIGHT}", {"trace": False}),
    "polr": (polr, f"grade ~ {RIGHT}", {"Hess": True}),
    "coxph": (coxph, f"Surv(time, status) ~ {RIGHT}", {"ties": "breslow"}),
    "survreg": (survreg, f"Surv(time, status) ~ {RIGHT}", {"dist": "lognormal"}),
    "clogit": (clogit, f"status ~ {RIGHT} + strata(few)", {"method": "efron"}),
}


def rows(missing=0):
    return sample_data(2, 90, 0.15) if missing else sample_data(5, 90)


@functools.cache
def fitted(name):
    function, formula, arguments = FITS[name]
    return function(formula, rows(), **arguments)


def framed(code, ours):
    """The names, the numbers and the other cells of a data frame."""
    ours = functools.cache(ours)
    frame = f"(function(x) x[names(x) != '.rownames'])({code})"
    return [
        labels(f"names of {code}", f"names({frame})", lambda: ours().columns),
        close(
            f"unlist(lapply(Filter(is.numeric, {frame}), as.numeric))",
            lambda: ours().select_dtypes("number").to_numpy(float).ravel("F"),
            1e-6,
        ),
        labels(
            f"texts of {code}",
            f"unlist(lapply(Filter(Negate(is.numeric), {frame}), as.character))",
            lambda: ours().select_dtypes(exclude="number").to_numpy(object).ravel("F").tolist(),
        ),
    ]
