"""Monte Carlo replicates of a linear statistic, on R's random stream."""

import numpy as np

from rparity._core.conditional.moments import Design
from rparity._core.errors import DataError
from rparity._core.random.samplers import uniform
from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Floats, Ints

_MOST_CASES = 50_000_000


def check_cases(weights: Floats) -> None:
    """Refuse weights that are too large to permute."""
    if weights.sum() > _MOST_CASES:
        raise DataError(
            f"The weights add up to {weights.sum():,.0f} cases, and testtype='MonteCarlo' permutes "
            f"at most {_MOST_CASES:,}. Choose another testtype."
        )


@helper
def cases_of(rows: Rows, weights: Floats) -> Rows:
    """The rows, each repeated as often as its weight says."""
    count = 0
    for row in rows:
        count += int(weights[row])
    cases, count = np.empty(count, np.uint32), 0
    for row in rows:
        for _ in range(int(weights[row])):
            cases[count] = row
            count += 1
    return cases


@helper
def pool_draws(items: Rows, count: int, state: Ints) -> Rows:
    """Draw as the old `sample` does, whatever kind is in force."""
    drawn, pool = np.empty(count, np.uint32), np.empty(len(items), np.uint32)
    for place in range(len(items)):
        pool[place] = items[place]
    for turn in range(count):
        left = len(items) - turn
        place = int(left * uniform(state))
        drawn[turn], pool[place] = pool[place], pool[left - 1]
    return drawn


@helper
def permuted_deviations(
    design: Design, variable: int, scores: Floats, cases: Rows, drawn: Rows, expected: Floats
) -> Floats:
    """An input's linear statistic less its mean, if each case has the response of the one drawn."""
    described, width = design.inputs[variable], scores.shape[1]
    values, sums = design.values[described.tested], np.zeros(len(expected))
    stride = len(expected) // width
    for turn in range(len(cases)):
        value, level = values[cases[turn]], 0
        if described.scores >= 0:
            value = design.level_scores[described.scores + int(value)]
        elif described.levels:
            value, level = 1.0, int(value)
        for k in range(width):
            sums[k * stride + level] += value * scores[drawn[turn], k]
    for place in range(len(sums)):
        sums[place] -= expected[place]
    return sums
