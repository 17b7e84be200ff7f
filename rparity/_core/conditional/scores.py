"""From variables to the numbers that are tested."""

from collections.abc import Mapping

import numpy as np

from rparity._core.conditional.moments import Design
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
    count, (rows, width) = len(inputs), shape
    design = Design(
        values=np.empty((count, rows)),
        by_case=np.empty((rows, count)),
        levels=np.zeros(count, dtype=np.int64),
        level_scores=np.zeros((count, _MOST_SCORED_COMPONENTS)),
        scored=np.zeros(count, dtype=bool),
        incomplete=np.array([vector.missing().any() for _, vector in inputs], dtype=bool),
    )
    for place, (name, vector) in enumerate(inputs):
        if not vector.is_factor:
            design.values[place], design.levels[place] = (
                vector.values,
                2 * (vector.kind == "logical"),
            )
            continue
        levels = len(vector.levels)
        tested = np.arange(levels, dtype=float)
        if vector.kind == "factor":
            _check_size(name, levels, _MOST_COMPONENTS // width)
            design.levels[place] = levels
        elif as_party or levels * width > _MOST_SCORED_COMPONENTS:
            tested = _level_scores(vector, given.get(name), as_party)
        else:
            design.levels[place], design.scored[place] = levels, True
            design.level_scores[place, :levels] = _level_scores(vector, given.get(name), as_party)
        design.values[place] = np.append(tested, np.nan)[vector.values]
    design.by_case[:] = design.values.T
    return design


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
