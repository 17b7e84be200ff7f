"""partykit's tests of the inputs, whose criterion is log(1 - p) or log(statistic)."""

import math
import sys

import numpy as np

from rparity._core.conditional.growing import Run
from rparity._core.conditional.grown import CRITERION, P_VALUE, STATISTIC
from rparity._core.conditional.moments import Design, Response, gathered, influence_of
from rparity._core.conditional.p_values import chi_squared_log_level
from rparity._core.conditional.sorting import positions, sorted_by
from rparity._core.conditional.statistics import tested
from rparity._core.random.samplers import uniform
from rparity._core.random.weighted_samplers import fill_with_equal_weights
from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Floats, Ints
from rparity.partykit._kernels.estimates import estimated
from rparity.partykit._kernels.records import Estimation, Rules

_EPSILON = sys.float_info.epsilon
_TIED_CRITERIA = 2.0**-511


@helper
def drawn_inputs(is_used: Ints, rules: Rules, state: Ints) -> Ints:
    """Those to test, in order."""
    candidates, count, used = np.empty(len(is_used), np.int64), 0, 0
    for flag in is_used:
        used += flag
    for variable in range(len(is_used)):
        candidates[count] = variable
        count += used < rules.maxvar or is_used[variable] == 1
    if rules.mtry == np.inf:
        return candidates[:count]
    drawn = np.empty(int(min(rules.mtry, count)), np.int64)
    fill_with_equal_weights(state, count, drawn)
    for turn in range(len(drawn)):
        drawn[turn] = candidates[drawn[turn]]
    return drawn


@helper
def tests_of(
    design: Design,
    variables: Ints,
    response: Response,
    rows: Rows,
    least: float,
    rules: Rules,
    run: Run,
    estimation: Estimation | None,
) -> Floats:
    """The statistic and the criterion of each input; NaN for one that is not tested."""
    tests = np.full((3, len(design.inputs)), np.nan)
    if not len(variables):
        return tests
    design, response, rows = gathered(design, response, rows)
    of_node = influence_of(response, rows)
    for variable in variables:
        test = tested(design, variable, response, rows, of_node, rules.quadratic)
        if test.influence.weight <= 1:
            if estimation is not None:  # R permutes even a single case
                for _ in range(estimation.nresample * int(test.influence.weight)):
                    uniform(run.state)
            continue
        if estimation is None:
            statistic, variance = test.statistic, test.variance
            level = chi_squared_log_level(statistic, test.rank)
        else:
            statistic, variance, level = estimated(
                design, variable, response, test, least, rules, run, estimation
            )
        if variance >= rules.tol:
            # R keeps logarithms, in which neighbouring statistics can merge.
            logarithm = math.log(max(statistic, _EPSILON))
            tests[STATISTIC, variable] = math.exp(logarithm)
            tests[CRITERION, variable] = logarithm if rules.by_statistic else level
    return tests


@helper
def adjust(tests: Floats, frame_columns: Ints, rules: Rules) -> float:
    """Adjust for the number of tests and break ties. Returns the smallest p-value."""
    criteria, count = tests[CRITERION], 0
    for criterion in criteria:
        count += not np.isnan(criterion)
    for variable in range(len(criteria)):
        criteria[variable] *= count if rules.bonferroni else 1
        if not rules.by_statistic:
            tests[P_VALUE, variable] = 0.0 - math.expm1(criteria[variable])
    if not count:
        return np.nan
    smallest = tests[P_VALUE, last_best(criteria)]
    tied, statistics, order, divisor = _tied(tests, frame_columns, _TIED_CRITERIA)
    start = 0
    for stop in range(1, len(tied) + 1):
        if stop == len(tied) or statistics[stop] != statistics[start]:
            for place in range(start, stop):
                criteria[tied[order[place]]] += (start + stop + 1) / 2 / divisor
            start = stop
    return smallest


@helper
def pick_surrogate(tests: Floats, frame_columns: Ints) -> int:
    """The best candidate. When none is left, R takes the model frame's last column."""
    tied, _, order, divisor = _tied(tests, frame_columns, _EPSILON)
    # R adds the sorting permutation, where the ranks are meant.
    for place in range(len(tied)):
        tests[CRITERION, tied[place]] += (order[place] + 1) / divisor
    best = last_best(tests[CRITERION])
    return best if tests[CRITERION, best] > -np.inf else len(frame_columns) - 1


@helper
def last_best(criteria: Floats) -> int:
    """The input with the largest criterion that is not NaN; of equal ones, the last."""
    best = 0
    for variable in range(len(criteria)):
        if criteria[variable] >= criteria[best] or np.isnan(criteria[best]):
            best = variable
    return best


@helper
def _tied(tests: Floats, frame_columns: Ints, within: float) -> tuple[Rows, Floats, Rows, int]:
    """The inputs that tie for the best, their sorted statistics, that order and R's divisor."""
    criteria, tied, count, divisor = tests[CRITERION], positions(len(frame_columns)), 0, 0
    best = criteria[last_best(criteria)]
    for variable in range(len(criteria)):
        if best - criteria[variable] < within:
            tied[count], divisor = variable, divisor + 1000 * frame_columns[variable]
            count += 1
    tied = tied[: count if count > 1 else 0]
    statistics, order = sorted_by(tests[STATISTIC], tied, positions(len(tied)))
    return tied, statistics, order, divisor
