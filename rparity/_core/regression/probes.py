"""Pieces of a comparison with R that several regressions share."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import RParityError, RWarning
from rparity._core.model.probe import Probe, exact, labels, next_draw, numbers, public, text

_PATH_TOLERANCE = 1e-6
_PATH_NOISE = 1e-7


def predictable_rows(model: Any) -> tuple[str, pd.DataFrame | None]:
    """R's argument and ours for all rows of the data, unless those left out hold other levels."""
    data, inputs = model._call.request.data, model._parameters.inputs
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            inputs.replay.on(data, inputs.terms.variables)
    except RParityError:
        return "", None
    return "data, ", data


def profile_probes(model: Any, tolerance: float = 1e-6) -> list[Probe]:
    """The profiled limits, unless a refit fails or warns: then they hang on the last bits."""
    if not model.coefficients.index.is_unique:  # R finds its profiles by name
        return []
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.filterwarnings("error", "glm.fit|step size", RWarning)
            limits = model.confint()
    except (RParityError, RWarning):
        return []
    if limits[model.coefficients.notna().to_numpy()].isna().any(axis=None):
        return []  # the data are separated, and R may stop
    # The limits of a single coefficient are a vector in R.
    code = "matrix(confint(m), ncol = 2)"
    return public(numbers("confint", code, lambda: limits, tolerance=tolerance, floor=tolerance))


def class_probes(model: Any, in_r: str, estimates: Callable[[], Any]) -> list[Probe]:
    """For multinom and polr. Rounding moves the path of their optimiser by about 1e-8."""
    close = partial(numbers, tolerance=_PATH_TOLERANCE, floor=_PATH_TOLERANCE)
    printed, (rows, newdata) = partial(text, noise=_PATH_NOISE), predictable_rows(model)
    if model._is_logistic and model._parameters.inputs.has_offset:
        rows, newdata = "", None  # for new rows, nnet takes the offset from unset memory
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        errors = np.sqrt(np.maximum(np.diag(model.vcov()), 0))
    # What the data do not determine, such as an unused level, has an error that is mere noise.
    has_noise = errors.min() < _PATH_TOLERANCE * errors.max()
    return [
        *public(
            labels("coefficient names", "rownames(vcov(m))", lambda: model.vcov().index),
            close("coefficients", in_r, estimates),
            close("standard errors", "sqrt(pmax(diag(vcov(m)), 0))", lambda: errors),
            close("deviance", "deviance(m)", model.deviance),
            exact("sizes", "c(m$edf, m$convergence)", lambda: [model.edf, model.convergence]),
        ),
        close(
            "probabilities",
            f'predict(m, {rows}type = "probs")',
            partial(model.predict, newdata, "probs"),
        ),
        labels("classes", f'predict(m, {rows}type = "class")', partial(model.predict, newdata)),
        printed("print", "print(m)", lambda: model),
        *([] if has_noise else [printed("summary", "summary(m)", model.summary)]),
        next_draw(model._call),
    ]
