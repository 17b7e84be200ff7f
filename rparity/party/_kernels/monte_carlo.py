"""party's p-values that draw: integrals, and permutations adjusted by the inputs' maximum."""

from rparity._core.conditional.growing import Run
from rparity._core.conditional.max_type import maximum_level
from rparity._core.conditional.moments import Design, Moments, Response, zeros
from rparity._core.conditional.p_values import chi_squared_tail
from rparity._core.conditional.permutations import cases_of, permuted_deviations, pool_draws
from rparity._core.conditional.statistics import (
    PARTY_TOLERANCE,
    largest_standardised,
    party_inverse,
)
from rparity._core.runtime.job import STOP
from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Floats, Ints
from rparity.party._kernels.records import GARBLED, TROUBLE, Estimation

_MOST_POINTS, _ABSOLUTE_ERROR = 25000, 1e-4


@helper
def integrated_level(covariance: Floats, statistic: float, run: Run) -> float:
    """1 - p for a maximum statistic, rounded twice as in R."""
    level, trouble = maximum_level(
        run.state, covariance, statistic, PARTY_TOLERANCE, _MOST_POINTS, _ABSOLUTE_ERROR, 0.0
    )
    run.notes[TROUBLE] |= trouble
    return 1 - (1 - level)


@helper
def keep_null(
    estimation: Estimation, variable: int, moments: Moments, quadratic: bool, notes: Ints
) -> None:
    """Store the expectation, and the covariance or its inverse."""
    null, size = estimation.nulls[estimation.starts[variable] :], len(moments.expected)
    matrix, null[0] = moments.covariance, 0.0
    if quadratic:
        matrix, kept, null[0] = party_inverse(moments.covariance)
        notes[GARBLED] |= 0 < len(kept) < size
    for place in range(size):
        null[1 + place] = moments.expected[place]
    # R writes the inverse for the components that vary over the start of the one before,
    # and then reads the whole as if it were for all components.
    for place in range(matrix.size or size * size):
        entry = matrix[place // len(matrix), place % len(matrix)] if matrix.size else 0.0
        null[1 + size + place] = entry


@helper
def resample(
    levels: Floats,
    tested: int,
    design: Design,
    response: Response,
    rows: Rows,
    quadratic: bool,
    run: Run,
    estimation: Estimation,
) -> None:
    """Replace each input's level by the share of permutations in which no input does better."""
    cases, beaten = cases_of(rows, response.weights), zeros(len(levels))
    for _ in range(estimation.nresample):
        if run.signals[STOP]:
            return
        drawn, best, taking_part = pool_draws(cases, len(cases), run.state), 0.0, 0
        # As in R, an input that mtry left out takes part with the moments of its last test.
        for variable in range(len(levels)):
            null = estimation.nulls[estimation.starts[variable] : estimation.starts[variable + 1]]
            if null[0] >= 0:
                size = max(design.inputs[variable].levels, 1) * response.scores.shape[1]
                deviations = permuted_deviations(
                    design, variable, response.scores, cases, drawn, null[1 : 1 + size]
                )
                best = max(best, _level(deviations, null, quadratic, response.as_party, run))
                taking_part += 1
        run.notes[GARBLED] |= taking_part > tested
        for variable in range(len(levels)):
            beaten[variable] += best > levels[variable]
    for variable in range(len(levels)):
        levels[variable] = 1 - beaten[variable] / estimation.nresample


@helper
def _level(deviations: Floats, null: Floats, quadratic: bool, as_party: bool, run: Run) -> float:
    size = len(deviations)
    matrix = null[1 + size :].reshape(size, size)
    if not quadratic:
        return integrated_level(matrix, largest_standardised(deviations, matrix, as_party), run)
    statistic = 0.0
    for j in range(size):
        inner = 0.0
        for i in range(size):
            inner += deviations[i] * matrix[j, i]
        statistic += inner * deviations[j]
    return 1 - chi_squared_tail(max(statistic, 0.0), int(null[0]))
