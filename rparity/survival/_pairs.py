"""Harrell's concordance and its jackknife variance, in the time of a sort.

See Therneau and Watson (2017), "The concordance statistic and the Cox model".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, number, whole_number
from rparity._core.errors import ArgumentError
from rparity._core.results import Components, Printout
from rparity._core.survival.risk_sets import FollowUp
from rparity._core.values.arithmetic import round_to
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.format import format_number, format_numbers
from rparity._core.values.layout import matrix_lines, named_vector_lines
from rparity.survival._kernels import accumulate, weigh_earlier
from rparity.survival._risk_sets import RiskSets

COUNTS = ["concordant", "discordant", "tied.x", "tied.y", "tied.xy"]
_TIME_WEIGHTS = ("n", "S", "S/G", "n/G2", "I")
_DIGITS = 4


class Ranked(NamedTuple):
    """Rows with a risk, which is concordant if the higher one has its event first."""

    times: FollowUp
    risk: Floats
    weights: Floats
    strata: Ints | None = None
    clusters: Ints | None = None
    strata_labels: Sequence[str] = ()
    note: str = ""


class Weighting(NamedTuple):
    """R's `timewt`, `ymin` and `ymax`."""

    timewt: str = "n"
    ymin: float = -np.inf
    ymax: float = np.inf

    @classmethod
    def of(cls, timewt: str, ymin: float | None, ymax: float | None) -> "Weighting":
        """From the user's arguments."""
        low = -np.inf if ymin is None else number("ymin", ymin)
        high = np.inf if ymax is None else number("ymax", ymax)
        return cls(choice("timewt", timewt, _TIME_WEIGHTS), low, high)


class Pairs(NamedTuple):
    """The `COUNTS` by stratum, the concordance, and each cluster's influence on it."""

    counts: Floats
    concordance: float
    influence: Floats


@np.errstate(all="ignore")
def count_pairs(rows: Ranked, weighting: Weighting) -> Pairs:
    """Each event is compared with the rows of its stratum that outlive it."""
    times = rows.times._replace(stop=np.maximum(rows.times.stop, weighting.ymin))
    sets, weights = RiskSets(times, rows.strata), rows.weights
    # A stratum's only event is not weighted by its time.
    is_weighted = np.bincount(sets.stratum, sets.events)[sets.stratum] > 1
    by_time = np.where(is_weighted, _time_weights(sets, rows, weighting.timewt), 1)
    by_time *= sets.time <= weighting.ymax
    ranks = np.unique(rows.risk, return_inverse=True)[1] + 1
    dying = weights[sets.event_rows] * by_time[sets.event_set]
    survivors, of_events, of_survivors = _partners(sets, ranks, weights, dying)
    by_set: list[np.ndarray] = [
        np.bincount(sets.event_set, dying * partners, len(sets)) for partners in of_events
    ]
    same_time, same_both = _tied_events(sets, ranks, weights)
    by_set += [(same_time - same_both) * by_time, same_both * by_time]
    strata = max(1, len(rows.strata_labels))
    counts = np.column_stack([np.bincount(sets.stratum, one, strata) for one in by_set]).astype(
        float
    )
    concordant, discordant, tied = counts.sum(axis=0)[:3]
    comparable = concordant + discordant + tied
    somers = (concordant - discordant) / comparable
    pull, influence = np.array([1, -1, 0]) - somers, np.zeros(len(weights))
    influence[sets.event_rows] = dying * (pull @ of_events)
    influence[survivors] += weights[survivors] * (pull[[1, 0, 2]] @ of_survivors)
    influence /= 2 * comparable
    if rows.clusters is not None:
        influence = np.bincount(rows.clusters, influence).astype(float)
    return Pairs(counts, float((somers + 1) / 2), influence)


def _partners(
    sets: RiskSets, ranks: Ints, weights: Floats, dying: Floats
) -> tuple[Ints, Floats, Floats]:
    """The weights of the partners of lower, higher and equal risk: of events, and of survivors."""
    end = sets.end.copy()
    end[sets.event_rows] -= 1
    survivors = np.flatnonzero(end > sets.first)
    # Going back in time, a survivor joins, meets the events of its sets, and leaves.
    moments = np.r_[3 * end[survivors] - 1, 3 * sets.event_set + 1, 3 * sets.first[survivors]]
    joins, events = len(survivors), len(dying)
    order, amounts = np.argsort(-moments), np.zeros((len(moments), 2))
    amounts[:joins, 0], amounts[joins + events :, 0] = weights[survivors], -weights[survivors]
    amounts[joins : joins + events, 1] = dying
    amounts, found = amounts[order], np.empty((3, len(moments), 2))
    in_order = ranks[np.r_[survivors, sets.event_rows, survivors][order]]
    weigh_earlier(in_order, amounts, np.zeros((2, ranks.max() + 1, 2)), found)
    found[2] = np.cumsum(amounts, axis=0) - amounts - found[0] - found[1]
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    joining, meeting, leaving = np.split(place, [joins, joins + events])
    of_survivors = found[:, leaving, 1] - found[:, joining, 1]
    return survivors, found[:, meeting, 0][[0, 2, 1]], of_survivors[[0, 2, 1]]


def _tied_events(sets: RiskSets, ranks: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """For each set, the weight of the pairs of its events, and of those with equal risks."""
    own, room = weights[sets.event_rows], ranks.max() + 1
    keys, twins = np.unique(sets.event_set * room + ranks[sets.event_rows], return_inverse=True)

    def pairs(groups: Ints) -> Floats:
        return (np.bincount(groups, own) ** 2 - np.bincount(groups, own**2)) / 2

    return pairs(sets.event_set), np.bincount(keys // room, pairs(twins), len(sets)).astype(float)


def _time_weights(sets: RiskSets, rows: Ranked, timewt: str) -> Floats:
    """For each set, the weight of each of its pairs."""
    if timewt == "n":
        return np.ones(len(sets))
    at_risk = sets.at_risk(rows.weights)
    if timewt == "I":
        return 1 / at_risk
    if timewt != "S" and rows.times.start is not None:
        raise ArgumentError(f"timewt={timewt!r} needs right-censored data.")
    opens = np.diff(sets.stratum, prepend=-1) != 0
    falls = np.log(np.maximum(1 - sets.of_events(rows.weights) / at_risk, 0))
    log_survival = np.where(opens, 0, np.roll(falls, 1))
    accumulate(log_survival[:, None], opens, False)
    strata = np.zeros(len(rows.risk), int) if rows.strata is None else rows.strata
    uncensored = at_risk / (np.bincount(strata, rows.weights)[sets.stratum] * np.exp(log_survival))
    return 1 / uncensored ** (1 if timewt == "S" else 2)


@dataclass(frozen=True, eq=False, repr=False)
class Concordance(Components, Printout):
    """The result of `concordance`.

    For several predictors, `concordance` is a Series, `var` a matrix, and `count` has a row for
    each. For one, `count` has a row for each stratum if there are 2 to `keepstrata`.
    """

    concordance: Any
    count: Any
    n: int
    var: Any
    _echo: str
    _note: str

    def coef(self) -> Any:
        """The concordance."""
        return self.concordance

    def vcov(self) -> Any:
        """Its variance."""
        return self.var

    def _text(self) -> str:
        lines = [
            "Call:",
            self._echo,
            "",
            f"n={self.n} ({self._note})" if self._note else f"n= {self.n} ",
        ]
        if isinstance(self.concordance, pd.Series):
            table = round_to([self.concordance, np.sqrt(np.diag(self.var))], _DIGITS)
            cells = [format_numbers(column, missing="NaN") for column in table]
            lines += [*matrix_lines(list(self.count.index), ["concordance", "se"], cells), ""]
        else:
            c, error = (
                format_number(value, _DIGITS, missing="NaN")
                for value in (self.concordance, np.sqrt(self.var))
            )
            lines.append(f"Concordance= {c} se= {error}")
        counts = round_to(self.count, 2)
        if counts.ndim == 1:
            return "\n".join(lines + named_vector_lines(COUNTS, format_numbers(counts)))
        cells = [format_numbers(column) for column in counts.T]
        return "\n".join(lines + matrix_lines(list(self.count.index), COUNTS, cells))


def concordance_of(
    predictors: dict[str, Ranked], weighting: Weighting, keepstrata: int, echo: str
) -> Concordance:
    """That of one predictor, or of several for the same rows."""
    names, rows = list(predictors), next(iter(predictors.values()))
    most = whole_number("keepstrata", keepstrata, 0)
    found = [count_pairs(one, weighting) for one in predictors.values()]
    influences = np.array([pairs.influence for pairs in found])
    variance, rest = influences @ influences.T, (echo, rows.note)
    if len(found) > 1:
        counts = pd.DataFrame([pairs.counts.sum(axis=0) for pairs in found], names, COUNTS)
        values = pd.Series([pairs.concordance for pairs in found], names)
        matrix = pd.DataFrame(variance, names, names)
        return Concordance(values, counts, len(rows.risk), matrix, *rest)
    count: Any = pd.Series(found[0].counts.sum(axis=0), COUNTS)
    if 1 < len(rows.strata_labels) <= most:
        count = pd.DataFrame(found[0].counts, list(rows.strata_labels), COUNTS)
    return Concordance(found[0].concordance, count, len(rows.risk), float(variance[0, 0]), *rest)
