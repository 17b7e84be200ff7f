"""What is compared for lm and glm.

The last bits of a regression depend on the BLAS kernel, in R too. So numbers have tolerances, and
a printed number may differ where those bits decide it: on a rounding tie, or where it is noise.
"""

import warnings
from functools import partial
from typing import Any

import numpy as np

from rparity._core.errors import RParityError
from rparity._core.model.probe import Probe, labels, next_draw, numbers, text

_NOISE = 1e-10  # relative to the response
_DESCENT_TOLERANCE = 1e-3  # R stops this near to the optimum that gradient descent reaches


def probes(model: Any) -> list[Probe]:
    """Names, estimates, predictions, influence and printed text."""
    is_descent = getattr(model, "method", "") == "gradient"
    tolerance = _DESCENT_TOLERANCE if is_descent else 1e-7
    close = partial(numbers, tolerance=tolerance, floor=tolerance / 10, absolute=noise_of(model))
    on_scale = {"type": "response"} if model.engine == "glm" else {}
    rows, newdata = ("data, ", model._call.request.data) if _knows_data(model) else ("", None)
    estimates = [
        labels("coefficient names", "names(coef(m))", lambda: model.coefficients.index),
        close("coefficients", "coef(m)", model.coef),
        close("standard errors", "sqrt(diag(vcov(m)))", lambda: np.sqrt(np.diag(model.vcov()))),
        close("deviance", "deviance(m)", model.deviance),
        close("sizes", "c(nobs(m), m$rank, df.residual(m))", partial(_sizes, model), floor=0),
        close("residuals", 'residuals(m, "response")', lambda: model.residuals("response")),
        close("leverages", "hatvalues(m)", model.hatvalues),
        close(
            "predictions",
            f'predict(m, {rows}type = "response")',
            lambda: model.predict(newdata, **on_scale),
        ),
    ]
    printed = partial(text, noise=noise_of(model))
    texts = [
        printed("print", "print(m)", lambda: model),
        printed("summary", "summary(m)", model.summary),
        printed("anova", "anova(m)", model.anova),
    ]
    return [*estimates, *([] if is_descent else texts), next_draw(model._call)]


def noise_of(model: Any) -> float:
    """The size below which a number is rounding noise."""
    return _NOISE * float(np.abs(model._fit.cases.response.y).max())


def _sizes(model: Any) -> list[int]:
    return [model.nobs(), model.rank, model.df_residual()]


def _knows_data(model: Any) -> bool:
    """Whether all rows can be predicted: those left out of the fit may hold other levels."""
    frame = model._fit.frame
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            frame.replay.on(model._call.request.data, frame.variables)
    except RParityError:
        return False
    return True
