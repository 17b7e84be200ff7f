"""What is compared for lm and glm.

The last bits of a regression depend on the BLAS kernel, in R too. So numbers have tolerances, and
a printed number may differ where those bits decide it: on a rounding tie, or where it is noise.
"""

from functools import partial
from typing import Any

import numpy as np

from rparity._core.model.probe import Probe, labels, next_draw, numbers, per_row, public, text
from rparity._core.regression.probes import predictable_rows, profile_probes

_MOST_PROFILED = 50  # each coefficient takes a dozen refits
_NOISE = 1e-10  # relative to the response
_DESCENT_TOLERANCE = 1e-3  # R stops this near to the optimum that gradient descent reaches


def probes(model: Any) -> list[Probe]:
    """Names, estimates, predictions, influence and printed text."""
    is_descent = model._parameters.options.method == "gradient"
    tolerance = _DESCENT_TOLERANCE if is_descent else 1e-7
    close = partial(numbers, tolerance=tolerance, floor=tolerance / 10, absolute=noise_of(model))
    rows, newdata = predictable_rows(model)
    estimates = public(
        labels("coefficient names", "names(coef(m))", lambda: model.coefficients.index),
        close("coefficients", "coef(m)", model.coef),
        close("standard errors", "sqrt(diag(vcov(m)))", lambda: np.sqrt(np.diag(model.vcov()))),
        close("deviance", "deviance(m)", model.deviance),
        close("sizes", "c(nobs(m), m$rank, df.residual(m))", partial(_sizes, model), floor=0),
    )
    by_row = [
        close("residuals", 'residuals(m, "response")', lambda: model.residuals("response")),
        close("leverages", "hatvalues(m)", model.hatvalues),
        close(
            "predictions",
            f'predict(m, {rows}type = "response")',
            lambda: model.predict(newdata, "response"),
        ),
    ]
    reports = [] if is_descent else [*_texts(model), *_intervals(model)]
    return [*estimates, *by_row, *reports, next_draw(model._call)]


def _texts(model: Any) -> list[Probe]:
    printed = partial(text, noise=noise_of(model))
    summary = printed("summary", "summary(m)", model.summary)
    shown = model._fit.shown_residuals
    return [
        printed("print", "print(m)", lambda: model),
        per_row(summary) if shown and not shown.are_quartiles else summary,
        printed("anova", "anova(m)", model.anova),
    ]


def _intervals(model: Any) -> list[Probe]:
    """A glm's, where they mean something: R cannot repeat its own for a fit that ran away."""
    fit = model._fit
    if fit.is_linear or not 0 < fit.rank <= _MOST_PROFILED or not fit.parameters.converged:
        return []
    return profile_probes(model)


def noise_of(model: Any) -> float:
    """The size below which a number is rounding noise."""
    return _NOISE * float(np.abs(model._fit.response.y).max())


def _sizes(model: Any) -> list[int]:
    return [model.nobs(), model.rank, model.df_residual()]
