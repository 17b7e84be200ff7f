"""The course of `train`, with R's draws in R's order."""

import math
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, FitError, warn
from rparity._core.model.model import Model
from rparity._core.random.sampling import sample
from rparity._core.random.stream import Position, current_stream, private_stream
from rparity._core.values.arrays import Ints
from rparity._core.values.vector import Vector
from rparity.caret._preparing.estimates import Estimates
from rparity.caret._train import tables
from rparity.caret._train.controls import TrainControl
from rparity.caret._train.grids import candidates_in
from rparity.caret._train.methods import Candidate
from rparity.caret._train.resampling import Experiment, HeldOut, Outcome, in_parallel
from rparity.caret._train.rows import Split, positions, splits_for
from rparity.caret._train.text import setting_words

_SEEDS_TO_DRAW_FROM = 1_000_000
_ROWS_OF_A_REHEARSAL = 10
_DEFAULT_LENGTH = 3


class Goal(NamedTuple):
    """The measure that decides, and in which direction."""

    metric: str
    maximize: bool

    @classmethod
    def of(cls, metric: object, maximize: bool | None, y: Vector) -> Self:
        """With R's defaults."""
        metric = ("Accuracy" if y.is_factor else "RMSE") if metric is None else metric
        if not isinstance(metric, str):
            raise ArgumentError(f"metric must be the name of one measure, not {metric!r}.")
        usual = metric not in ("RMSE", "MAE", "logLoss")
        return cls(metric, usual if maximize is None else maximize)

    def among(self, measures: list[str]) -> "Goal":
        """The first measure takes the place of one that the summary function lacks."""
        if self.metric in measures:
            return self
        warn(f"The metric {self.metric!r} was not in the result set. {measures[0]} will be used.")
        return self._replace(metric=measures[0])


class Tuned(NamedTuple):
    """All that comes of it."""

    model: Model
    preprocessing: Estimates | None
    goal: Goal
    measures: list[str]
    results: pd.DataFrame
    best: pd.DataFrame
    resample: pd.DataFrame | None
    predictions: pd.DataFrame | None
    confusion: np.ndarray | None
    splits: list[Split]
    final_rows: Ints | None
    seeds: list[list[int]] | None


def tuned(
    experiment: Experiment,
    control: TrainControl,
    goal: Goal,
    grid: list[Candidate] | None,
    length: int | None,
) -> Tuned:
    """Resample, score the candidates, and fit the winner."""
    rows, method = experiment.rows, experiment.method
    with private_stream(_seeded(sample(2**31 - 1, 1)[0])):
        splits = splits_for(rows, control)
    final_rows = None
    if control.indexFinal is not None:
        final_rows = positions("indexFinal", control.indexFinal, rows.x.index)
    if grid is None:
        make_grid = method.random_grid if control.search == "random" else method.grid
        length = length or (1 if control.scheme == "none" else _DEFAULT_LENGTH)
        grid = candidates_in(make_grid(rows, length), method)

    resample = predictions = confusion = None
    if control.scheme == "none":
        seeds = [list(each) for each in control.seeds or ()]
        measures = _rehearsed_measures(experiment, grid)
        goal, best = goal.among(measures), tables.Standing(0, grid[0], {})
        results = pd.DataFrame(columns=[*measures, *grid[0]], dtype=float)
    else:
        jobs = method.jobs(grid)
        experiment = replace(experiment, rows_first=len(jobs[0]) > 1)
        seeds = _seeds(control, len(splits), len(jobs))
        outcomes = _outcomes(experiment, control, splits, jobs, seeds)
        averaged = not control.pools and control.scheme != "oob"
        found = tables.standings(outcomes, experiment, averaged=averaged)
        measures = tables.measure_names(outcomes) or list(found[0].scores)
        goal, rule = goal.among(measures), control.selectionFunction
        best = tables.winner(
            found, method, goal.metric, maximize=goal.maximize, rule=rule, resamples=len(splits)
        )
        results = tables.results_table(found, scores_first=control.scheme == "oob")
        resample, predictions = _kept(experiment, control, outcomes, best.candidate, averaged)
        counts = [
            o.counts for o in outcomes if o.candidate == best.candidate and o.counts is not None
        ]
        confusion = np.sum(counts, axis=0) if counts else None

    chosen = {name: tables.plain(best.candidate)[name] for name in method.parameters}
    _announce(control, chosen, len(grid))
    if seeds:
        current_stream().move_to(_seeded(seeds[-1][0]))
    prepared, estimates = experiment.prepared(rows if final_rows is None else rows.take(final_rows))
    return Tuned(
        method.final_fit(prepared, best.candidate),
        estimates,
        goal,
        measures,
        results,
        pd.DataFrame([chosen], [best.label]),
        resample,
        predictions,
        confusion,
        splits,
        final_rows,
        seeds or None,
    )


def _seeded(seed: int) -> Position:
    return Position(int(seed), sample_kind=current_stream().position.sample_kind)


def _seeds(control: TrainControl, resamples: int, jobs: int) -> list[list[int]]:
    """For each resample one for each job, and then one for the final model."""
    if control.seeds is None:
        *drawn, last = sample(_SEEDS_TO_DRAW_FROM, resamples * jobs + 1).tolist()
        return [*np.reshape(drawn, (resamples, jobs)).tolist(), [last]]
    *each, last = map(list, control.seeds)
    if len(each) < resamples or not last or any(len(own) < jobs for own in each[:resamples]):
        raise ArgumentError(
            f"seeds needs {resamples} lists of at least {jobs} numbers, and then a list of one."
        )
    return [*each, last]


def _rehearsed_measures(experiment: Experiment, grid: list[Candidate]) -> list[str]:
    """The names that the summary function gives for made-up rows, for which R draws."""
    if len(grid) > 1:
        raise ArgumentError(f"Without resampling there must be one candidate, not {len(grid)}.")
    rows, y = experiment.rows, experiment.rows.y
    count = min(_ROWS_OF_A_REHEARSAL, len(rows))
    for _ in range(2):
        sample(count if y.is_factor else len(rows), count)
    if experiment.with_probabilities:
        current_stream().skip(count * len(y.levels))
    for _ in range(1 + (rows.weights is not None)):
        sample(len(rows), count)
    chances = np.eye(len(y.levels))[y.values] if experiment.with_probabilities else None
    return list(experiment.scores(HeldOut(np.arange(len(rows)), y, chances)))


def _outcomes(
    experiment: Experiment,
    control: TrainControl,
    splits: list[Split],
    jobs: list[list[Candidate]],
    seeds: list[list[int]],
) -> list[Outcome]:
    """In the order resample, job, candidate."""
    tasks = [
        (experiment, split, job, _seeded(seed))
        for split, own in zip(splits, seeds, strict=False)
        for job, seed in zip(jobs, own, strict=False)
    ]
    run = Experiment.run_out_of_bag if control.scheme == "oob" else Experiment.run
    cells = math.inf if experiment.name == "rf" else experiment.rows.x.size
    outcomes = []
    for found in in_parallel(run, tasks, cells, control.allowParallel):
        outcomes += found
        if control.verboseIter:
            print(f"+ {_task_words(found[0])} \n- {_task_words(found[0])} ")
    failed = {_task_words(each): each.failure for each in reversed(outcomes) if each.failure}
    if all(outcome.failure for outcome in outcomes):
        raise FitError(f"Every fit failed, the first with: {outcomes[0].failure}")
    if failed:
        task, cause = failed.popitem()
        warn(f"Some fits failed and have no scores, first that for {task}: {cause}")
    return outcomes


def _task_words(outcome: Outcome) -> str:
    return f"{outcome.resample}: {', '.join(setting_words(outcome.candidate, '=', 4))}"


def _kept(
    experiment: Experiment,
    control: TrainControl,
    outcomes: list[Outcome],
    best: Candidate,
    averaged: bool,
) -> tuple[pd.DataFrame | None, pd.DataFrame | None]:
    """The tables of scores and of predictions, as far as the control asks for them."""
    resample = predictions = None
    if averaged and control.returnResamp != "none":
        only = best if control.returnResamp == "final" else None
        resample = tables.resample_table(outcomes, only, experiment.rows_first)
    if experiment.keeps_predictions and control.scheme != "oob":
        only = best if control.savePredictions == "final" else None
        predictions = tables.prediction_table(outcomes, experiment, only)
    return resample, predictions


def _announce(control: TrainControl, chosen: Candidate, candidates: int) -> None:
    if control.verboseIter:
        stages = ["Aggregating results"] * (control.scheme != "none")
        stages += ["Selecting tuning parameters"] * (candidates > 1)
        words = (
            "final model" if "parameter" in chosen else ", ".join(setting_words(chosen, " = ", 3))
        )
        print(*stages, f"Fitting {words} on full training set", sep="\n")
