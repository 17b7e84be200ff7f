"""The fits on the resamples. Each has its own stream, so it can run anywhere and in any order."""

import contextlib
import math
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, DataError, FitError, FormulaError
from rparity._core.metrics.confusion import cross_counts
from rparity._core.model.model import Model
from rparity._core.random.stream import Position, private_stream
from rparity._core.runtime.job import Job
from rparity._core.runtime.threads import thread_count
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector
from rparity.caret import _strata
from rparity.caret._preparing.estimates import Estimates, Options, estimated
from rparity.caret._summaries import default_scores, defaultSummary
from rparity.caret._train.methods import Candidate, Method
from rparity.caret._train.rows import Rows, Split

Scores = dict[str, float]

_LEAST_CELLS_FOR_THREADS = 20_000  # below this, the fits spend their time in Python


class HeldOut(NamedTuple):
    """What a candidate predicts for some rows."""

    rows: Ints
    predicted: Vector
    probabilities: Floats | None

    @classmethod
    def joined(cls, parts: Sequence["HeldOut"]) -> "HeldOut":
        """Those of several resamples, in turn."""
        rows, predicted, chances = zip(*parts, strict=True)
        values = np.concatenate([each.values for each in predicted])
        together = None if chances[0] is None else np.concatenate(chances)
        return cls(np.concatenate(rows), replace(predicted[0], values=values), together)


class Outcome(NamedTuple):
    """How one candidate did on one resample. If its job failed, it has no scores."""

    resample: str
    candidate: Candidate
    scores: Scores
    held_out: HeldOut | None
    counts: Ints | None = None  # the confusion matrix
    failure: str | None = None


@dataclass(frozen=True, eq=False)
class Experiment:
    """All that the fits have in common."""

    name: str
    method: Method
    rows: Rows
    sampling: str | None
    steps: list[str]
    options: Options
    summary: Callable[..., Any]
    with_probabilities: bool = False
    keeps_predictions: bool = False
    scores_each: bool = True
    rows_first: bool = False  # whether `rowIndex` precedes the probabilities

    def __sizeof__(self) -> int:
        """By this Dask knows to send the data to a worker once, and not with each task."""
        return int(self.rows.x.memory_usage().sum())

    def prepared(self, rows: Rows) -> tuple[Rows, Estimates | None]:
        """The rows of one fit, sampled and then pre-processed."""
        if self.sampling:
            rows = rows.take(_strata.balanced(rows.y, self.sampling))
        if not self.steps:
            return rows, None
        estimates = estimated(rows.x, self.steps, self.options)
        return replace(rows, x=estimates.applied(rows.x)), estimates

    def run(self, split: Split, job: list[Candidate], start: Position) -> list[Outcome]:
        """Fit one job on one resample, and score its candidates."""
        held_out = split.held_out(len(self.rows))
        with private_stream(start):
            try:
                found = self._predictions(split.training(len(self.rows)), held_out, job)
            except (DataError, FitError, FormulaError) as error:
                blank = self._blank(held_out)
                return [Outcome(split.name, each, {}, blank, failure=str(error)) for each in job]
            return [self._outcome(split.name, *pair) for pair in zip(job, found, strict=True)]

    def run_out_of_bag(self, split: Split, job: list[Candidate], start: Position) -> list[Outcome]:
        """Fit a forest on all rows, and take its own estimate of the error."""
        with private_stream(start):
            rows = self.prepared(self.rows)[0]
            scores = _out_of_bag_scores(self.method.fit(rows, job[0]), rows.y)
        return [Outcome(split.name, job[0], scores, None)]

    def _predictions(self, training: Ints, held_out: Ints, job: list[Candidate]) -> list[HeldOut]:
        if not len(training) or not len(held_out):
            raise DataError("The resample leaves no rows to fit, or none to score.")
        rows, estimates = self.prepared(self.rows.take(training))
        model, x = self.method.fit(rows, job[0]), self.rows.x.take(held_out)
        whole = self.method.predictor(model, estimates.applied(x) if estimates else x, self.rows.y)
        return [
            HeldOut(held_out, p.predicted(), p.probabilities() if self.with_probabilities else None)
            for p in self.method.predictors(whole, job)
        ]

    def _blank(self, rows: Ints) -> HeldOut:
        y = self.rows.y
        predicted = replace(y, values=np.full(len(rows), -1 if y.is_factor else math.nan))
        chances = np.full((len(rows), len(y.levels)), math.nan)
        return HeldOut(rows, predicted, chances if self.with_probabilities else None)

    def _outcome(self, resample: str, candidate: Candidate, found: HeldOut) -> Outcome:
        y, counts = self.rows.y, None
        if y.is_factor and self.scores_each:
            counts = cross_counts(found.predicted.values, y.values[found.rows], len(y.levels))
        scores = self.scores(found) if self.scores_each else {}
        return Outcome(
            resample, candidate, scores, found if self.keeps_predictions else None, counts
        )

    def scores(self, found: HeldOut) -> Scores:
        """The measures of the summary function."""
        y = self.rows.y
        if self.summary is defaultSummary:
            return default_scores(found.predicted, y.take(found.rows))
        data = with_labels(self.columns(found), y, self.rows.x.index)
        scores = self.summary(data, list(y.levels) or None, self.name)
        named = dict(scores) if isinstance(scores, Mapping | pd.Series) else {}
        if not named or not all(isinstance(value, numbers.Real) for value in named.values()):
            raise ArgumentError(f"summaryFunction must return numbers by name, not {scores!r:.60}.")
        return {str(name): float(value) for name, value in named.items()}

    def columns(self, found: HeldOut) -> dict[str, np.ndarray]:
        """The held-out rows in R's order of columns, with classes as codes and rows by position."""
        columns = {"pred": found.predicted.values, "obs": self.rows.y.values[found.rows]}
        if self.rows.weights is not None:
            columns["weights"] = self.rows.weights[found.rows]
        if self.rows_first:
            columns["rowIndex"] = found.rows
        if found.probabilities is not None:
            columns |= dict(zip(self.rows.y.levels, found.probabilities.T, strict=True))
        return columns | {"rowIndex": found.rows}


def with_labels(columns: Mapping[str, Any], response: Vector, index: pd.Index) -> pd.DataFrame:
    """Held-out rows as users see them: with classes for codes, and labels for positions."""
    shown = {**columns, "rowIndex": index[np.asarray(columns["rowIndex"])]}
    if response.is_factor:
        shown |= {name: response.categorical(np.asarray(columns[name])) for name in ("pred", "obs")}
    return pd.DataFrame(shown)


def _out_of_bag_scores(forest: Model, y: Vector) -> Scores:
    if not y.is_factor:
        return {"RMSE": math.sqrt(forest.mse.iloc[-1]), "Rsquared": float(forest.rsq.iloc[-1])}
    codes = forest.predicted.cat.codes.to_numpy()
    return default_scores(replace(y, values=codes), y)


def in_parallel(
    run: Callable[..., list[Outcome]], tasks: Sequence[tuple[Any, ...]], cells: float, allowed: bool
) -> Iterator[list[Outcome]]:
    """The tasks' results in their order: from threads, or from joblib's configured backend."""
    with Job("train", len(tasks)) as job, contextlib.ExitStack() as stack:
        results: Iterable[list[Outcome]] = (run(*task) for task in tasks)
        if allowed and len(tasks) > 1 and (parallel := _pool(cells)):
            import joblib

            results = stack.enter_context(parallel)(joblib.delayed(run)(*task) for task in tasks)
        for outcomes in results:
            job.advance()
            yield outcomes


def _pool(cells: float) -> Any:
    import joblib

    backend, workers = joblib.parallel.get_active_backend(prefer="threads")
    if isinstance(backend, joblib.parallel.ThreadingBackend) and workers in (None, 1):
        workers = thread_count() if cells >= _LEAST_CELLS_FOR_THREADS else 1
    if workers == 1:
        return None
    returned = "generator" if backend.supports_return_generator else "list"
    return joblib.Parallel(workers or -1, prefer="threads", return_as=returned)
