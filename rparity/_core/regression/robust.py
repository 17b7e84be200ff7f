"""Covariances that do not assume the model's variance (White, 1980; MacKinnon and White, 1985)."""

import numpy as np

from rparity._core.regression.protocol import RegressionProtocol
from rparity._core.values.arrays import Floats

HC_TYPES = ("HC0", "HC1", "HC2", "HC3")


def sandwiched(model: RegressionProtocol, scores: Floats, rows: float) -> Floats:
    """The products of the `scores` between two of the model's bread, which is for so many rows."""
    half = scores @ model._bread() / rows
    return half.T @ half


def heteroskedastic_covariance(model: RegressionProtocol, kind: str) -> Floats:
    """One of the `HC_TYPES`, for the coefficients that are not aliased."""
    scores, rows = model._scores(), model._count()
    if kind == "HC1":
        scores = scores * np.sqrt(rows / (rows - scores.shape[1]))
    elif kind != "HC0":
        with np.errstate(all="ignore"):
            scores = scores / (1 - model._leverages()[:, None]) ** (0.5 if kind == "HC2" else 1)
    return sandwiched(model, scores, rows)
