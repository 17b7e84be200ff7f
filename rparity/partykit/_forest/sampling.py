"""The rows of each of partykit's trees, which are all drawn before any tree grows."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rparity._core.arguments import flag, number, refuse_unknown
from rparity._core.errors import ArgumentError, DataError
from rparity._core.random.samplers import fill_from_pool
from rparity._core.random.stream import Stream
from rparity._core.random.weighted_samplers import fill_with_replacement, fill_without_replacement
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats, Ints


class Perturbation(NamedTuple):
    """The argument `perturb`."""

    replace: bool = False
    fraction: tuple[float, ...] = (0.632,)

    @classmethod
    def of(cls, perturb: Any) -> "Perturbation":
        """From the user's dict."""
        if perturb is None:
            return cls()
        if not isinstance(perturb, Mapping) or "replace" not in perturb:
            raise ArgumentError(
                f"perturb must be a dict such as {{'replace': False, 'fraction': 0.632}}, not "
                f"{perturb!r}."
            )
        refuse_unknown("perturb", perturb, cls._fields)
        given = np.atleast_1d(perturb.get("fraction", [])).tolist()
        chosen = cls(
            flag("replace", perturb["replace"]),
            tuple(float(number("fraction", share, 0, 1)) for share in given),
        )
        if len(given) > 2 or chosen.total > 1 or not (chosen.replace or given):
            raise ArgumentError(
                "The fraction of perturb must be one number, or two for honest trees, that add up "
                f"to at most 1, not {given}."
            )
        return chosen

    @property
    def total(self) -> float:
        """The share of the rows that a tree sees."""
        return long_sum(self.fraction)

    @property
    def is_honest(self) -> bool:
        """Whether one part of a sample grows the tree, and the other fills its leaves."""
        return not self.replace and len(self.fraction) == 2

    def given(self) -> dict[str, Any] | None:
        """The argument that makes the same."""
        fraction = {"fraction": list(self.fraction)} if self.fraction else {}
        return None if self == Perturbation() else {"replace": self.replace, **fraction}


def draw_samples(
    stream: Stream, rows: int, weights: Floats | None, perturbation: Perturbation, trees: int
) -> tuple[list[Ints], list[Ints]]:
    """For each tree, the rows that grow it and any honest rows, in the order drawn."""
    if weights is not None and not weights.any():
        raise DataError("weights are all 0, so there is nothing to fit.")
    every = np.arange(rows, dtype=np.min_scalar_type(rows))
    shares = None if weights is None else weights / long_sum(weights)
    if perturbation.total == 1:
        samples = [every] * trees
    elif perturbation.replace:
        samples = [every[_bootstrap(stream, rows, shares)] for _ in range(trees)]
    else:
        size = math.floor(rows * perturbation.total)
        samples = [every[_subsample(stream, rows, size, shares)] for _ in range(trees)]
    return _halved(stream, samples, rows, shares, perturbation)


def listed_samples(
    stream: Stream, counts: Ints, perturbation: Perturbation
) -> tuple[list[Ints], list[Ints]]:
    """The same, from each tree's given counts of the rows."""
    rows = counts.shape[1]
    every = np.arange(rows, dtype=np.min_scalar_type(rows))
    return _halved(stream, [np.repeat(every, own) for own in counts], rows, None, perturbation)


def _halved(
    stream: Stream,
    samples: list[Ints],
    rows: int,
    shares: Floats | None,
    perturbation: Perturbation,
) -> tuple[list[Ints], list[Ints]]:
    if not perturbation.is_honest:
        return samples, []
    size, growing, honest = math.floor(rows * perturbation.fraction[1]), [], []
    for sample in samples:
        places = _subsample(stream, len(sample), size, None if shares is None else shares[sample])
        growing.append(sample[places])
        honest.append(sample[~np.isin(sample, growing[-1])])
    return growing, honest


def _bootstrap(stream: Stream, rows: int, shares: Floats | None) -> Ints:
    if shares is None:
        return stream.indices(rows, rows)
    drawn = np.empty(rows, np.int64)
    with stream.lent() as state:
        fill_with_replacement(state, shares, drawn)
    return drawn


def _subsample(stream: Stream, rows: int, size: int, shares: Floats | None) -> Ints:
    available = rows if shares is None else np.count_nonzero(shares)
    if not 0 < size <= available:
        raise ArgumentError(
            f"The fraction of perturb gives each tree {size:,} distinct rows, and {available:,} "
            "have weight. Change fraction, or set replace=True."
        )
    drawn = np.empty(size, np.int64)
    with stream.lent() as state:
        if shares is None:
            fill_from_pool(state, np.arange(rows), drawn)
        else:
            fill_without_replacement(state, shares, drawn)
    return drawn
