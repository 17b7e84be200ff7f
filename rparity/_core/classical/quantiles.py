"""Sample quantiles, in the nine types of Hyndman and Fan (1996), Am. Stat. 50, 361-365."""

import numpy as np
from numpy.typing import ArrayLike

from rparity._core.classical.moments import mean
from rparity._core.values.arrays import Floats, Ints

_FUZZ = 4 * 2.0**-52
_MOST_TO_SORT, _MOST_TO_SELECT = 5_000, 12
# The kth smallest of n values is the quantile (k - a) / (n + 1 - a - b).
_PLOTTING_POSITIONS = {4: (0, 1), 5: (0.5, 0.5), 6: (0, 0), 8: (1 / 3, 1 / 3), 9: (3 / 8, 3 / 8)}


def sample_quantiles(values: Floats, probabilities: ArrayLike, type: int = 7) -> Floats:
    """R's `quantile` of values that are not missing; a missing probability gives NaN."""
    wanted = np.asarray(probabilities, dtype=float)
    found, known = np.full(wanted.shape, np.nan), ~np.isnan(wanted)
    if len(values) and known.any():
        rank, weight = _ranks_and_weights(len(values), wanted[known], type)
        places = np.clip([rank - 1, rank], 0, len(values) - 1).astype(int)
        _put_in_place(ordered := values.copy(), np.unique(places))
        below, above = ordered[places]
        with np.errstate(invalid="ignore"):
            between = (1 - weight) * below + weight * above
        found[known] = np.select(
            [(weight <= 0) | (below == above), weight == 1], [below, above], between
        )
    return found


def _put_in_place(values: Floats, places: Ints) -> None:
    """Give these ascending places the values that a sort would."""
    if len(values) <= _MOST_TO_SORT or len(places) > _MOST_TO_SELECT:
        values.sort()
        return
    # NumPy selects one place far faster than several.
    before, (place, *after) = np.split(places, [len(places) // 2])
    if place in (0, len(values) - 1):
        extreme = values.argmax() if place else values.argmin()
        values[[place, extreme]] = values[[extreme, place]]
    else:
        values.partition(place)
    if len(before):
        _put_in_place(values[:place], before)
    if after:
        _put_in_place(values[place + 1 :], np.array(after) - place - 1)


def middle_value(values: Floats) -> float:
    """R's `median`, which is NaN if a value is missing."""
    if not len(values) or np.isnan(values).any():
        return np.nan
    half = len(values) // 2
    ordered = np.partition(values, half)
    if len(values) % 2:
        return float(ordered[half])
    return mean(np.array([ordered[:half].max(), ordered[half]]))


def _ranks_and_weights(n: int, probabilities: Floats, type: int) -> tuple[Floats, Floats]:
    """The rank of the value below each quantile, and the weight of the one above."""
    if type == 7:
        place = 1 + (n - 1) * probabilities
        return np.floor(place), place - np.floor(place)
    if type in _PLOTTING_POSITIONS:
        a, b = _PLOTTING_POSITIONS[type]
        place = a + probabilities * (n + 1 - a - b)
        rank = np.floor(place * (1 + _FUZZ))
        return rank, np.where(np.abs(place - rank) < _FUZZ, 0, place - rank)
    place = n * probabilities - (0.5 if type == 3 else 0)
    rank = np.floor(place * (1 + _FUZZ))
    if type == 3:
        return rank, 1.0 * ((place != rank) | (rank % 2 == 1))
    return rank, np.where(place > rank, 1.0, 0.5 if type == 2 else 0.0)
