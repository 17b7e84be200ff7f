"""The rows of a regression: response, weights, offset and design, all checked."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rparity._core.errors import DataError, listing, warn
from rparity._core.formula.contrasts import Contrast
from rparity._core.formula.design import Design, plan_design
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.formula.request import Request
from rparity._core.regression.checks import (
    checked_rows,
    finite_products,
    refuse_values,
    require_weight,
)
from rparity._core.regression.fitting.distributions import Response
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.fitting.least_squares import is_small
from rparity._core.regression.fitting.packed import Matrix, PackedMatrix
from rparity._core.values.arrays import Bools, Floats

_COUNT_TOLERANCE = 1e-3


@dataclass(frozen=True, eq=False)
class Cases:
    """All that an estimate is computed from. The model matrix is made when it is needed."""

    frame: ModelFrame
    design: Design
    response: Response
    offset: Floats

    def matrix(self) -> Floats:
        """The model matrix."""
        return self.design.matrix(self.frame.variables, len(self.frame))


def prepare_cases(request: Request, contrasts: Mapping[str, Contrast], family: Family) -> Cases:
    """Evaluate the formula, and refuse values that the family or the arithmetic cannot take."""
    frame = build_frame(request, drop_unused_levels=True)
    weights, offset = checked_rows(frame)
    is_binomial = family._parent == "binomial"
    response = (_binomial_response if is_binomial else _numeric_response)(frame, family, weights)
    require_weight(response.weights)
    return Cases(frame, plan_design(frame, contrasts), response, offset)


def checked_matrix(cases: Cases) -> Matrix:
    """The model matrix, in the form in which a fit takes it."""
    if is_small(len(cases.frame), len(cases.design.names)):
        return finite_products(cases.frame, cases.design, cases.matrix())
    packed = PackedMatrix.of_design(cases.design, cases.frame.variables, len(cases.frame))
    return finite_products(cases.frame, cases.design, packed)


def _numeric_response(frame: ModelFrame, family: Family, weights: Floats) -> Response:
    vector, label = frame.response, frame.response_label
    if vector.is_coded:
        raise DataError(
            f"The response {label} has categories ({listing(vector.levels, 3)}), not numbers. "
            "To model two classes, use glm with family='binomial'."
        )
    if vector.values.size != len(vector):
        raise DataError(
            f"The response {label} has several columns, which only the binomial families take. "
            "Fit one response at a time."
        )
    y = vector.values.ravel()
    if family._parent == "poisson":
        refuse_values(
            frame, label, y, y < 0, "negative values not allowed for the 'Poisson' family"
        )
    elif family.theta is not None:
        refuse_values(
            frame, label, y, y < 0, "negative values not allowed for the negative binomial"
        )
    elif family._parent not in ("gaussian", "quasi"):
        problem = f"non-positive values not allowed for the {family.family!r} family"
        refuse_values(frame, label, y, y <= 0, problem)
    if family.family == "poisson" and (fractional := is_fractional(y)).any():
        warn(f"non-integer x = {y[fractional][0]:f} in the response {label}, so the AIC is Inf")
    return Response(y, weights)


def is_fractional(counts: Floats) -> Bools:
    """Which values R's Poisson density takes for no whole number."""
    return np.abs(counts - np.rint(counts)) > 1e-9 * np.maximum(1, counts)


def _binomial_response(frame: ModelFrame, family: Family, weights: Floats) -> Response:
    vector, label = frame.response, frame.response_label
    if vector.values.size == len(vector):
        y = np.where(
            weights == 0, 0.0, vector.values > 0 if vector.is_coded else vector.values.ravel()
        )
        refuse_values(
            frame, label, y, (y < 0) | (y > 1), "y values must be 0 <= y <= 1 in a binomial glm"
        )
        _warn_of_fractions(family, weights * y, "#successes")
        return Response(y, weights)
    if vector.kind == "surv" or vector.values.shape[1] != 2:
        raise DataError(
            f"The response {label} of a binomial glm must be one column, "
            "or two as in cbind(successes, failures)."
        )
    counts = vector.values
    refuse_values(frame, label, counts, counts < 0, "successes and failures cannot be negative")
    _warn_of_fractions(family, counts, "counts")
    trials = counts[:, 0] + counts[:, 1]
    return Response(counts[:, 0] / np.where(trials == 0, 1, trials), weights * trials, trials)


def _warn_of_fractions(family: Family, counts: Floats, name: str) -> None:
    if not family._is_quasi and (np.abs(counts - np.rint(counts)) > _COUNT_TOLERANCE).any():
        warn(f"non-integer {name} in a binomial glm!")
