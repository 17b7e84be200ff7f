"""The outcomes of all fits, gathered into R's tables, and the choice of the winner."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, FitError, warn
from rparity._core.values.arithmetic import column_mean, variance
from rparity._core.values.arrays import Bools, Ints
from rparity.caret._train.methods import Candidate, Method, level_key
from rparity.caret._train.resampling import Experiment, HeldOut, Outcome, Scores

_TOLERANCE_PERCENT = 1.5


class Standing(NamedTuple):
    """A candidate's row of `results`."""

    label: int
    candidate: Candidate
    scores: Scores


def plain(candidate: Candidate) -> Candidate:
    """The candidate with ordinary strings for the levels of a factor."""
    return {name: str(v) if isinstance(v, str) else v for name, v in candidate.items()}


def standings(outcomes: list[Outcome], experiment: Experiment, *, averaged: bool) -> list[Standing]:
    """Each candidate's scores, in the order of `results`."""
    by_candidate: dict[tuple[Any, ...], list[Outcome]] = {}
    names = experiment.method.parameters
    # Pooled scores list the parameters in the method's order, and others in that of the jobs.
    columns = list(outcomes[0].candidate) if experiment.scores_each else names
    for outcome in outcomes:
        key = tuple(level_key(outcome.candidate[name]) for name in columns)
        by_candidate.setdefault(key, []).append(outcome)
    measures, found = measure_names(outcomes), []
    is_out_of_bag = experiment.scores_each and not averaged  # whose labels follow the grid
    for label, key in enumerate(by_candidate if is_out_of_bag else sorted(by_candidate)):
        own = by_candidate[key]
        if averaged:
            scores = _averages(own, measures)
        elif is_out_of_bag:
            scores = own[0].scores
        else:
            scores = experiment.scores(
                HeldOut.joined([each.held_out for each in own if each.held_out])
            )
        found.append(Standing(label, {name: own[0].candidate[name] for name in columns}, scores))
    if averaged and any(
        math.isnan(each.scores.get(m, math.nan)) for each in outcomes for m in measures
    ):
        warn("There were missing values in resampled performance measures.")
    return sorted(found, key=lambda each: [plain(each.candidate)[name] for name in names])


def measure_names(outcomes: list[Outcome]) -> list[str]:
    """Those that the summary function gave."""
    return list(dict.fromkeys(name for outcome in outcomes for name in outcome.scores))


def _averages(outcomes: list[Outcome], measures: list[str]) -> Scores:
    table = np.array([[each.scores.get(name, math.nan) for each in outcomes] for name in measures])
    present = {name: row[~np.isnan(row)] for name, row in zip(measures, table, strict=True)}
    with np.errstate(invalid="ignore"):
        spreads = {f"{name}SD": math.sqrt(variance(scores)) for name, scores in present.items()}
    return {name: column_mean(scores) for name, scores in present.items()} | spreads


def winner(
    found: list[Standing], method: Method, metric: str, *, maximize: bool, rule: str, resamples: int
) -> Standing:
    """The simplest candidate that the rule accepts."""
    ranked = sorted(found, key=lambda each: method.simplicity(each.candidate))
    merits = np.array([each.scores[metric] for each in ranked]) * (1 if maximize else -1)
    if np.isnan(merits).all():
        raise FitError(f"Every candidate's {metric} is missing, so none can be chosen.")
    best = int(np.nanargmax(merits))
    if rule == "oneSE":
        if f"{metric}SD" not in ranked[best].scores:
            raise ArgumentError(
                "selectionFunction='oneSE' needs a score for each of some resamples."
            )
        allowance = ranked[best].scores[f"{metric}SD"] / math.sqrt(resamples)
        accepted = merits >= merits[best] - allowance
    elif rule == "tolerance":
        with np.errstate(all="ignore"):
            accepted = (merits[best] - merits) / abs(merits[best]) * 100 < _TOLERANCE_PERCENT
    else:
        return ranked[best]
    return ranked[int(accepted.argmax()) if accepted.any() else best]


def results_table(found: list[Standing], *, scores_first: bool) -> pd.DataFrame:
    """R's `results`."""
    parts = [(plain(each.candidate), each.scores) for each in found]
    rows = [scores | chosen if scores_first else chosen | scores for chosen, scores in parts]
    return pd.DataFrame(rows, [each.label for each in found])


def resample_table(outcomes: list[Outcome], only: Candidate | None, shared: bool) -> pd.DataFrame:
    """R's `resample`: the scores of all candidates or of one. `shared` is for jobs with several."""
    blank, rows = dict.fromkeys(measure_names(outcomes), math.nan), []
    for outcome in outcomes:
        scores, chosen = blank | outcome.scores, {} if only else plain(outcome.candidate)
        rows.append(
            (chosen | scores if shared else scores | chosen) | {"Resample": outcome.resample}
        )
    if only:
        rows = [rows[row] for row in as_merged(np.array([o.candidate == only for o in outcomes]))]
    return pd.DataFrame(rows)


def prediction_table(
    outcomes: list[Outcome], experiment: Experiment, only: Candidate | None
) -> pd.DataFrame:
    """R's `pred`, with classes as codes and rows by position."""
    parts = [outcome.held_out for outcome in outcomes if outcome.held_out]
    sizes = [len(part.rows) for part in parts]

    def repeated(values: Sequence[Any]) -> np.ndarray:
        return np.repeat(pd.Series(values).to_numpy(), sizes)

    chosen = {n: repeated([plain(o.candidate)[n] for o in outcomes]) for n in outcomes[0].candidate}
    columns = experiment.columns(HeldOut.joined(parts))
    leading = {name: chosen[name] for name in experiment.method.parameters} if only else {}
    columns = leading | columns | chosen
    if experiment.scores_each:
        columns["Resample"] = repeated([outcome.resample for outcome in outcomes])
    if only:
        rows = as_merged(repeated([outcome.candidate == only for outcome in outcomes]))
        columns = {name: values[rows] for name, values in columns.items()}
    return pd.DataFrame(columns)


def as_merged(wanted: Bools) -> Ints:
    """The wanted rows, in the order in which R's `merge` leaves them after its Shell sort."""
    count, gap = len(wanted), 1
    while gap <= count // 9:
        gap = 3 * gap + 1
    # Rows past the end have the greatest key, and so stay there.
    keys, order = np.append(wanted, np.full(gap, 2)).astype(np.int8), np.arange(count + gap)
    while gap:
        chains = order[: -(-count // gap) * gap].reshape(-1, gap)
        chains[:] = np.take_along_axis(chains, np.argsort(keys[chains], 0, kind="stable"), 0)
        gap //= 3
    return order[count - np.count_nonzero(wanted) : count]
