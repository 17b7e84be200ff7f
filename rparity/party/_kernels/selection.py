"""party's tests in a node, and the criterion by which it ranks the inputs."""

import numpy as np

from rparity._core.conditional.growing import Run
from rparity._core.conditional.grown import CRITERION, P_VALUE, STATISTIC
from rparity._core.conditional.moments import Design, Influence, Response, gathered, moments_of
from rparity._core.conditional.p_values import chi_squared_tail
from rparity._core.conditional.permutations import pool_draws
from rparity._core.conditional.sorting import positions
from rparity._core.conditional.statistics import PARTY_TOLERANCE, Test, tested
from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Floats, Ints
from rparity.party._kernels.monte_carlo import integrated_level, keep_null, resample
from rparity.party._kernels.records import Estimation, Rules


@helper
def drawn_inputs(count: int, mtry: int, state: Ints) -> Ints:
    """A flag for each input."""
    drawn = positions(count)
    if 0 < mtry <= count:
        drawn = pool_draws(drawn, mtry, state)
    flags = np.zeros(count, np.int64)
    for variable in drawn:
        flags[variable] = 1
    return flags


@helper
def fill_tests(
    tests: Floats,
    is_drawn: Ints,
    design: Design,
    response: Response,
    rows: Rows,
    of_node: Influence,
    rules: Rules,
    run: Run,
    estimation: Estimation | None,
) -> None:
    """Fill in the statistics and criteria, which stay 0 for an input that is skipped."""
    (design, response, rows), count = gathered(design, response, rows), 0
    for variable in range(len(is_drawn)):
        if not is_drawn[variable]:
            continue
        test = tested(design, variable, response, rows, of_node, rules.quadratic)
        if test.influence.weight < rules.minsplit:
            continue
        count += 1
        _remember(rules.latest[variable], test, design.inputs[variable].nominal)
        level = test.statistic if rules.by_statistic else 0.0
        if rules.quadratic and not rules.by_statistic:
            level = 1 - chi_squared_tail(test.statistic, test.rank)
        if estimation is not None and test.influence.weight > 1:
            moments = moments_of(design, variable, test.sums, test.influence, response.as_party)
            if not rules.quadratic:
                level = integrated_level(moments.covariance, test.statistic, run)
            if estimation.nresample:
                keep_null(estimation, variable, moments, rules.quadratic, run.notes)
        tests[STATISTIC, variable], tests[CRITERION, variable] = test.statistic, level
    if estimation is not None and estimation.nresample:
        resample(tests[CRITERION], count, design, response, rows, rules.quadratic, run, estimation)
    for variable in range(len(is_drawn)):
        if rules.bonferroni:
            tests[CRITERION, variable] = _power(tests[CRITERION, variable], count)


@helper
def fill_p_values(tests: Floats, by_statistic: bool) -> None:
    """From the criteria."""
    for variable in range(tests.shape[1]):
        tests[P_VALUE, variable] = np.nan if by_statistic else 1 - tests[CRITERION, variable]


@helper
def best_input(tests: Floats) -> int:
    """By criterion, then by statistic, and then the first."""
    best = 0
    for variable in range(1, tests.shape[1]):
        lead = tests[CRITERION, variable] - tests[CRITERION, best]
        if lead > 0 or (lead == 0 and tests[STATISTIC, variable] > tests[STATISTIC, best]):
            best = variable
    return best


@helper
def keep_spread(spread: Floats, influence: Influence) -> None:
    """Write the weight, the means and the variances, which are all that a scan needs."""
    width, spread[0] = len(influence.mean), influence.weight
    for k in range(width):
        spread[1 + k], spread[1 + width + k] = influence.mean[k], influence.covariance[k, k]


@helper
def _remember(latest: Floats, test: Test, is_nominal: bool) -> None:
    total, mean, covariance = test.influence
    keep_spread(latest, test.influence)
    if not is_nominal:
        return
    c1, c2, levels = total / (total - 1), 1 / (total - 1), len(test.sums.totals)
    for k in range(len(mean)):
        for level in range(levels):
            weight, v, place = test.sums.totals[level], covariance[k, k], k * levels + level
            variance = c1 * (v * weight) - c2 * (v * weight * weight)
            z = (test.sums.observed[place] - mean[k] * weight) / np.sqrt(variance)
            latest[1 + 2 * len(mean) + place] = z if variance > PARTY_TOLERANCE else 0.0


@helper
def _power(base: float, exponent: int) -> float:
    """By repeated squaring, as R does; so 0 to the power 0 is 1."""
    power = 1.0
    while exponent:
        if exponent & 1:
            power *= base
        exponent, base = exponent >> 1, base * base
    return power
