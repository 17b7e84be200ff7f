"""The three parts of a fitted lm or glm."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from rparity._core.formula.contrasts import Contrast
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.request import Request
from rparity._core.regression.fitting.control import GlmControl
from rparity._core.regression.fitting.distributions import Response
from rparity._core.regression.fitting.estimate import Estimate
from rparity._core.regression.fitting.families import GAUSSIAN, Family
from rparity._core.regression.fitting.solution import Solution
from rparity._core.regression.linear.cases import Cases
from rparity._core.regression.records import Inputs, Parameters, UsedRows
from rparity._core.values.arrays import Floats

LM_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class Options:
    """The checked arguments that are neither in the request nor by row. An lm has no control."""

    contrasts: dict[str, Contrast] = field(default_factory=dict)
    singular_ok: bool = True
    tol: float = LM_TOLERANCE
    control: GlmControl | None = None
    method: str = "glm.fit"


@dataclass(frozen=True, eq=False)
class ShownResiduals:
    """Those in an lm's summary: the quartiles, or with at most 5 degrees of freedom all."""

    names: list[str]
    values: Floats
    are_quartiles: bool

    def for_saving(self, with_rows: bool) -> Self:
        """Labels that are no numbers may name people, so a file has the rows' numbers."""
        if with_rows or self.are_quartiles or all(name.isdigit() for name in self.names):
            return self
        return replace(self, names=[str(place + 1) for place in range(len(self.names))])


class Statistics(NamedTuple):
    """What the reports need of the rows. `Fit` computes each on demand, and a file holds all."""

    dispersion: float
    log_likelihood: float = np.nan
    explained_squares: float = np.nan  # of an lm
    is_perfect: bool = False  # whether the residuals of an lm are no more than rounding
    fitted_squares: float = np.nan  # the weighted sum of the squared means
    weights_vary: bool = False
    is_binary: bool = False  # whether every response is 0 or 1
    shown_residuals: ShownResiduals | None = None
    centres: Floats | None = None  # the columns' means


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearParameters(Parameters):
    """The estimate. An aliased column has the coefficient 0."""

    options: Options
    family: Family = GAUSSIAN
    coefficients: Floats
    solution: Solution  # of the last least-squares problem
    deviance: float
    count: int  # the rows that have weight
    has_weights: bool  # whether any were given
    null_deviance: float = np.nan  # only a glm has these four
    deviances: tuple[float, ...] = ()  # at the start and after each iteration
    converged: bool = True
    at_boundary: bool = False
    statistics: Statistics | None = None


@dataclass(frozen=True, eq=False)
class Observed:
    """What went in and came out for each row used."""

    rows: UsedRows
    response: Response
    offset: Floats
    predictor: Floats
    means: Floats
    residuals: Floats  # working residuals
    working_weights: Floats


class Training(NamedTuple):
    """The variables of the rows used."""

    frame: ModelFrame


Parts = tuple[LinearParameters, Observed, Training]


def parts_of(
    request: Request,
    cases: Cases,
    estimate: Estimate,
    options: Options,
    family: Family = GAUSSIAN,
    null_deviance: float = np.nan,
) -> Parts:
    """Those of a finished fit."""
    parameters = LinearParameters(
        inputs=Inputs.of(request, cases.frame, cases.design),
        options=options,
        family=family,
        coefficients=estimate.coefficients,
        solution=estimate.solution,
        deviance=estimate.deviance,
        count=int(np.count_nonzero(cases.response.weights)),
        has_weights=cases.frame.weights is not None,
        null_deviance=null_deviance,
        deviances=estimate.path,
        converged=bool(estimate.converged),
        at_boundary=estimate.at_boundary,
    )
    observed = Observed(
        rows=UsedRows.of(cases.frame),
        response=cases.response,
        offset=cases.offset,
        predictor=estimate.predictor,
        means=estimate.means,
        residuals=estimate.residuals,
        working_weights=estimate.weights,
    )
    return parameters, observed, Training(cases.frame)
