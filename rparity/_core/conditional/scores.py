"""From variables to the numbers that are tested."""

from collections.abc import Mapping

import numpy as np

from rparity._core.conditional.moments import INPUT, Design
from rparity._core.conditional.routing import routed_values
from rparity._core.conditional.survival import log_rank_scores
from rparity._core.errors import DataError
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector

# A test's covariance has a row for each level of the input and column of the response.
_MOST_COMPONENTS = 2000
_MOST_CLASSES = 500
# Above this, an ordered input is tested as its scores, which changes only the rounding.
_MOST_SCORED_COMPONENTS = 200


def response_scores(name: str, response: Vector, given: Floats | None, *, as_party: bool) -> Floats:
    """The columns that stand for a response; `given` are the scores of its ordered levels."""
    if response.kind == "surv":
        scores, known = np.zeros((len(response), 1)), ~response.missing()
        scores[known, 0] = log_rank_scores(*response.values[known].T)
        return scores
    if response.kind == "ordered":
        return _level_scores(response, given, as_party)[response.values, None]
    if response.kind == "logical":
        return np.column_stack([1 - response.values, response.values])
    if response.kind == "factor":
        levels = np.arange(len(response.levels))
        _check_size(name, len(levels), _MOST_CLASSES)
        levels = levels[1:] if len(levels) == 2 and not as_party else levels
        return (response.values[:, None] == levels).astype(float)
    return response.values[:, None]


def design_of(
    inputs: list[tuple[str, Vector]],
    given: Mapping[str, Floats],
    shape: tuple[int, int],
    *,
    as_party: bool,
) -> Design:
    """The named inputs, for tests against response scores of this shape."""
    (rows, width), spare = shape, len(inputs)
    values = np.empty((spare + sum(vector.kind == "ordered" for _, vector in inputs), rows))
    described, level_scores = np.zeros(len(inputs), INPUT), np.zeros(0)
    for place, (name, vector) in enumerate(inputs):
        column = values[place] = routed_values(vector)
        row, levels, first_score = place, 2 * (vector.kind == "logical"), -1
        if vector.kind == "factor":
            levels = len(vector.levels)
            _check_size(name, levels, _MOST_COMPONENTS // width)
        elif vector.kind == "ordered":
            numbers = _level_scores(vector, given.get(name), as_party)
            if not as_party and len(numbers) * width <= _MOST_SCORED_COMPONENTS:
                levels, first_score = len(numbers), len(level_scores)
                level_scores, numbers = np.append(level_scores, numbers), np.arange(float(levels))
            values[spare] = np.append(numbers, np.nan)[vector.values]
            row, spare = spare, spare + 1
        facts = np.isnan(column).any(), vector.kind == "factor", vector.kind == "ordered"
        described[place] = row, levels, first_score, np.fmin.reduce(column), *facts
    return Design(values, described, level_scores, np.empty((0, 0)))


def _level_scores(vector: Vector, given: Floats | None, as_party: bool) -> Floats:
    if as_party and len(vector.levels) == 2:
        return np.array([0.0, 1.0])
    return np.arange(1.0, len(vector.levels) + 1) if given is None else given


def _check_size(name: str, levels: int, most: int) -> None:
    if levels > most:
        raise DataError(
            f"{name!r} has {levels:,} levels, and in this formula a ctree can test at most "
            f"{most:,}. If it is an identifier, leave it out of the formula; "
            "otherwise merge rare levels, or make it ordered or numeric."
        )
