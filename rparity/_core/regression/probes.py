"""Pieces of a comparison with R that several regressions share."""

import warnings
from typing import Any

import pandas as pd

from rparity._core.errors import RParityError, RWarning
from rparity._core.model.probe import Probe, numbers, public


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
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.filterwarnings("error", "glm.fit|step size", RWarning)
            limits = model.confint()
    except (RParityError, RWarning):
        return []
    # The limits of a single coefficient are a vector in R.
    code = "matrix(confint(m), ncol = 2)"
    return public(numbers("confint", code, lambda: limits, tolerance=tolerance, floor=tolerance))
