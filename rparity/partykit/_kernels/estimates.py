"""partykit's rarer tests: by permutations, by integrals, and by the best split."""

import math

import numpy as np

from rparity._core.conditional.growing import Run
from rparity._core.conditional.max_type import maximum_level, normal_cdf
from rparity._core.conditional.moments import Design, Moments, Response, moments_of
from rparity._core.conditional.permutations import cases_of, permuted_deviations, pool_draws
from rparity._core.conditional.statistics import (
    PARTYKIT_TOLERANCE,
    Test,
    largest_standardised,
    partykit_inverse,
    quadratic_form,
)
from rparity._core.random.stream import DRAWS
from rparity._core.runtime.job import STOP
from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Floats
from rparity.partykit._kernels.divisions import (
    Search,
    best_division,
    group_sums,
    grouping_of,
    is_searchable,
    largest_group_variance,
)
from rparity.partykit._kernels.records import COPIED_AT, SEARCHED, TROUBLE, Estimation, Rules


@helper
def estimated(
    design: Design,
    variable: int,
    response: Response,
    test: Test,
    least: float,
    rules: Rules,
    run: Run,
    estimation: Estimation,
) -> tuple[float, float, float]:
    """An input's statistic, its largest variance and log(1 - p)."""
    if estimation.splittest:
        nominal, run.notes[SEARCHED] = design.inputs[variable].nominal, variable
        search = Search(test.influence, np.floor(least), rules.quadratic_split, nominal)
        return _split_test(design.values[variable], response, test, search, run, estimation)
    moments, level = moments_of(design, variable, test.sums, test.influence, response.as_party), 0.0
    # R permutes for an input before it finds that the input cannot vary.
    if estimation.nresample:
        extreme = _extreme_replicates(
            design, variable, response, test, moments, rules.quadratic, run, estimation.nresample
        )
        level = math.log1p(-extreme / estimation.nresample)
    elif test.variance >= rules.tol:
        level = _integrated(moments.covariance, test.statistic, run, estimation)
    return test.statistic, test.variance, level


@helper
def _integrated(covariance: Floats, statistic: float, run: Run, estimation: Estimation) -> float:
    """As in R, only the level of a scalar is accurate for a tiny p."""
    if len(covariance) == 1:
        return math.log1p(-2 * normal_cdf(-statistic))
    _, _, most_points, absolute, relative, unsaved = estimation
    if run.notes[COPIED_AT] != run.state[DRAWS]:
        run.notes[COPIED_AT] = run.state[DRAWS]
        for place in range(len(unsaved)):
            unsaved[place] = run.state[place]
    level, trouble = maximum_level(
        unsaved, covariance, statistic, PARTYKIT_TOLERANCE, most_points, absolute, relative
    )
    run.notes[TROUBLE] |= trouble
    return math.log(level)


@helper
def _extreme_replicates(
    design: Design,
    variable: int,
    response: Response,
    test: Test,
    moments: Moments,
    quadratic: bool,
    run: Run,
    count: int,
) -> int:
    cases, extreme = cases_of(test.rows, response.weights), 0
    covariance = moments.covariance
    inverse = partykit_inverse(covariance[:0] if np.isnan(test.variance) else covariance)
    for _ in range(count):
        if run.signals[STOP]:
            break
        drawn = pool_draws(cases, len(cases), run.state)
        deviations = permuted_deviations(
            design, variable, response.scores, cases, drawn, moments.expected
        )
        if quadratic:
            replicate = max(quadratic_form(deviations, inverse), 0.0)
        else:
            replicate = largest_standardised(deviations, covariance, response.as_party)
        extreme += replicate > test.statistic - PARTYKIT_TOLERANCE
    return extreme


@helper
def _split_test(
    column: Floats, response: Response, test: Test, search: Search, run: Run, estimation: Estimation
) -> tuple[float, float, float]:
    values, ordered, groups = grouping_of(column, test.rows, response.weights)
    if not is_searchable(len(values), search, run):
        return 0.0, np.nan, np.nan
    sums = group_sums(groups, len(values), response, ordered)
    statistic = best_division(sums[1:-1], search, run)[0]
    variance = largest_group_variance(sums, test.influence)
    if not estimation.nresample:
        return statistic, variance, np.nan
    cases, group_of_row = cases_of(test.rows, response.weights), np.empty(len(column), np.uint32)
    ones, case_groups, extreme = np.empty(len(column)), np.empty(len(cases), np.uint32), 0
    for place in range(len(ordered)):
        group_of_row[ordered[place]], ones[ordered[place]] = groups[place], 1.0
    for place in range(len(cases)):
        case_groups[place] = group_of_row[cases[place]]
    singly = Response(response.scores, ones, response.as_party)
    for _ in range(estimation.nresample):
        if run.signals[STOP]:
            break
        sums = group_sums(
            case_groups, len(values), singly, pool_draws(cases, len(cases), run.state)
        )
        extreme += best_division(sums[1:-1], search, run)[0] > statistic
    return statistic, variance, math.log1p(-extreme / estimation.nresample)
