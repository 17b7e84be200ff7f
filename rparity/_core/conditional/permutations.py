"""Monte Carlo replicates of a linear statistic, on R's random stream."""

from collections.abc import Iterator

import numpy as np

from rparity._core.conditional.moments import Design
from rparity._core.conditional.statistics import Inverse, quadratic_form
from rparity._core.errors import DataError
from rparity._core.random.stream import current_stream
from rparity._core.runtime.kernel import kernel
from rparity._core.values.arrays import Floats, Ints

_DRAWS_PER_BATCH = 2**18
_LARGEST_BATCH = 2**10
_MOST_CASES = 50_000_000


def cases_of(rows: Ints, weights: Floats) -> Ints:
    """The rows, each repeated as often as its weight says."""
    counts = weights[rows]
    if counts.sum() > _MOST_CASES:
        raise DataError(
            f"The weights add up to {counts.sum():,.0f} cases, and testtype='MonteCarlo' permutes "
            f"at most {_MOST_CASES:,}. Choose another testtype."
        )
    return np.repeat(rows, counts.astype(np.int64))


def permutations(cases: Ints, count: int) -> Iterator[Ints]:
    """`count` permutations of the cases, as the rows of batches of bounded size."""
    step = max(1, min(_DRAWS_PER_BATCH // max(len(cases), 1), _LARGEST_BATCH))
    for done in range(0, count, step):
        size = min(step, count - done)
        uniforms = current_stream().uniforms(size * len(cases))
        yield pool_draws(cases, uniforms.reshape(size, len(cases)))


@kernel
def pool_draws(items: Ints, uniforms: Floats) -> Ints:
    """For each row of uniforms, as many items: the old `sample`, whatever kind is in force."""
    drawn, pool = np.empty(uniforms.shape, np.int64), np.empty(len(items), np.int64)
    for replicate in range(len(uniforms)):
        for place in range(len(items)):
            pool[place] = items[place]
        for turn in range(uniforms.shape[1]):
            left = len(items) - turn
            place = int(left * uniforms[replicate, turn])
            drawn[replicate, turn] = pool[place]
            pool[place] = pool[left - 1]
    return drawn


@kernel
def permuted_sums(
    design: Design, variable: int, scores: Floats, cases: Ints, drawn: Ints
) -> Floats:
    """The linear statistic of an input, when each case gets the response of the one drawn."""
    values, scored = design.values[variable], design.scored[variable]
    levels = 0 if scored else design.levels[variable]
    stride = max(levels, 1)
    sums = np.zeros((len(drawn), stride * scores.shape[1]))
    for turn in range(len(cases)):
        value, level = values[cases[turn]], 0
        if scored:
            value = design.level_scores[variable, int(value)]
        elif levels:
            value, level = 1.0, int(value)
        for replicate in range(len(drawn)):
            for k in range(scores.shape[1]):
                sums[replicate, k * stride + level] += value * scores[drawn[replicate, turn], k]
    return sums


@kernel
def quadratic_forms(deviations: Floats, inverse: Inverse) -> Floats:
    """The quadratic statistic of each row."""
    forms = np.empty(len(deviations))
    for replicate in range(len(deviations)):
        forms[replicate] = max(quadratic_form(deviations[replicate], inverse), 0.0)
    return forms
