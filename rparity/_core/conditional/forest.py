"""What the conditional inference forests of party and partykit have in common."""

import functools
import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.arguments import flag
from rparity._core.conditional.data import Variable
from rparity._core.conditional.grown import GrownTree
from rparity._core.conditional.model import new_columns
from rparity._core.conditional.neighbours import Neighbours
from rparity._core.conditional.parts import Inputs, Parameters
from rparity._core.conditional.survival import SurvivalCurve, kaplan_meier
from rparity._core.errors import ArgumentError, DataError
from rparity._core.model.model import Model, Task
from rparity._core.runtime.job import Job
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector

_NEAR_TIE = 1e-9
_LARGEST_COUNT = 2**31 - 1


class Samples(NamedTuple):
    """What a forest knows of each training row."""

    responses: tuple[Vector, ...]
    weights: Floats  # its chance of being drawn, relative to the others
    labels: pd.Index
    columns: Floats  # for routing; once saved, only as exact as the trees' cuts
    counts: Ints  # a row for each tree: how often it grew on each training row
    counts_were_given: bool = False
    honest_counts: Ints | None = None  # the same for the rows that fill the leaves, if others do


class Targets(NamedTuple):
    """The rows to predict."""

    neighbours: Neighbours
    labels: pd.Index


class ConditionalForest(Model):
    """A conditional inference forest, which predicts by weighting the training responses."""

    _parameters: Parameters
    _observed: Samples
    _training: Inputs | None

    @property
    def ntree(self) -> int:
        """The number of trees."""
        return len(self._observed.counts)

    def save(self, path: str | os.PathLike[str], *, responses: bool = False) -> None:
        """Write the forest as JSON, which holds no code. See `load_model`.

        Args:
            path: The file, which is replaced whole or not at all.
            responses: Must be True, since a forest predicts from its training rows. The file holds
                each row's label and response, and its inputs as exactly as the trees cut them.

        Examples:
            >>> from rparity import datasets, partykit
            >>> forest = partykit.cforest("mpg ~ wt", datasets.mtcars(), ntree=2)
            >>> forest.save("forest.json", responses=True)
        """
        if not flag("responses", responses):
            raise ArgumentError(
                "A cforest predicts from its training rows, so its file holds their responses and "
                "nearly their inputs. If the file may hold those, pass responses=True."
            )
        super().save(path, responses=True)

    def _targets(self, newdata: Any, out_of_bag: bool = False) -> Targets:
        """The neighbours of new rows, or of the training rows."""
        raise NotImplementedError

    def _exact_shares(self, response: Vector, weights: Floats) -> Floats:
        """One target's class shares with the package's rounding, which decides a tie."""
        raise NotImplementedError

    @functools.cached_property
    def _trees(self) -> list[GrownTree]:
        return self._parameters.tree.separated()

    def _columns(self, newdata: Any) -> tuple[Floats, pd.Index]:
        if newdata is None:
            return self._observed.columns, self._observed.labels
        return new_columns(self._parameters, range(len(self._parameters.inputs)), newdata)

    def _leaves(self, columns: Floats, route: Callable[[GrownTree, Floats], Ints]) -> Ints:
        """A row for each tree: the position in it of each row's leaf."""
        kind = np.min_scalar_type(self._parameters.tree.size.max())
        leaves = np.empty((self.ntree, columns.shape[1]), kind)
        with Job("cforest", self.ntree) as job:
            for number, tree in enumerate(self._trees):
                leaves[number] = route(tree, columns)
                job.advance()
        return leaves

    def _by_tree(self, values: Ints, labels: pd.Index) -> pd.DataFrame:
        return pd.DataFrame(values.T.astype(np.int64), labels, range(1, self.ntree + 1), copy=False)

    def _variables(self, wanted: str) -> list[Variable]:
        """The inputs, with their rows."""
        vectors = self._required(self._training, wanted).vectors
        pairs = zip(self._parameters.inputs, vectors, strict=True)
        return [Variable(column.label, column.name, vector) for column, vector in pairs]

    def _given_counts(self) -> dict[str, Any]:
        if not self._observed.counts_were_given:
            return {}
        matrix = self._call.arguments["weights"]
        return {"weights": matrix.values if isinstance(matrix, Vector) else self._observed.counts.T}

    def _points(self, targets: Targets, place: int = 0) -> pd.Series:
        """The mean, the most probable class or the median survival time."""
        response = self._observed.responses[place]
        points: Any
        if response.is_factor:
            shares = self._shares(targets, place).to_numpy()
            points = response.categorical(np.where(np.isnan(shares[:, 0]), -1, shares.argmax(1)))
        elif response.kind == "surv":
            curves = self._curves(targets, place)
            points = np.array([curve.median if len(curve.time) else np.nan for curve in curves])
        else:
            points = targets.neighbours.means(response.values)[:, 0]
        return pd.Series(points, targets.labels, name=self._parameters.responses[place].name)

    def _shares(self, targets: Targets, place: int = 0) -> pd.DataFrame:
        response = self._observed.responses[place]
        shares = targets.neighbours.means(indicators(response))
        tied = np.flatnonzero((shares.max(axis=1) - _NEAR_TIE < shares.T).sum(axis=0) > 1)
        for target, weights in zip(tied, targets.neighbours.each(tied), strict=True):
            shares[target] = self._exact_shares(response, weights)
        return pd.DataFrame(shares, targets.labels, list(response.levels), copy=False)

    def _curves(self, targets: Targets, place: int = 0) -> list[SurvivalCurve]:
        times, events = self._observed.responses[place].values.T
        return [kaplan_meier(times, events, weights) for weights in targets.neighbours.each()]

    def _objects(self, items: Sequence[Any], targets: Targets, place: int = 0) -> pd.Series:
        return pd.Series(items, targets.labels, object, self._parameters.responses[place].name)

    def _header(self, title: str) -> list[str]:
        fit = self._parameters
        responses = ", ".join(column.name for column in fit.responses)
        inputs = ", ".join(column.name for column in fit.inputs)
        return [
            *("", f"\t {title}", "", f"Number of trees:  {self.ntree} ", ""),
            f"Response{'s:' if len(fit.responses) > 1 else ': '} {responses} ",
            f"Input{'s' * (len(fit.inputs) > 1)}:  {inputs} ",
            f"Number of observations:  {fit.rows} ",
        ]

    def _task(self) -> Task:
        first, *others = self._observed.responses
        if others:
            return "other"
        if first.is_factor:
            return "classification"
        return "survival" if first.kind == "surv" else "regression"

    def _require_task(self, wanted: str, *tasks: Task) -> None:
        if self._task() not in tasks:
            raise self._lacks(wanted)

    def _classes(self) -> Vector:
        self._require_task("classes", "classification")
        return self._parameters.responses[0].type

    def _predicted_class(self, newdata: Any) -> pd.Series:
        self._require_task("classes", "classification")
        return self._points(self._targets(newdata))

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        self._require_task("class probabilities", "classification")
        return self._shares(self._targets(newdata))

    def _value(self, newdata: Any) -> pd.Series:
        self._require_task("numeric prediction", "regression", "survival")
        return self._points(self._targets(newdata))

    def _before_saving(self) -> None:
        columns = _coarsened(self._observed.columns, self._parameters.tree)
        self._observed = self._observed._replace(columns=columns)

    def _check_restored(self) -> None:
        fit, samples = self._parameters, self._observed
        levels = [len(column.type.levels) * column.is_nominal for column in fit.inputs]
        fit.tree.check(levels)
        templates = [fit.replay.recipes[column.label].template for column in fit.inputs]
        counts = [part for part in (samples.counts, samples.honest_counts) if part is not None]
        is_sound = (
            [template.levels for template in templates] == [c.type.levels for c in fit.inputs]
            and (samples.columns.shape, samples.columns.dtype) == ((len(levels), fit.rows), float)
            and all(np.shape(part) == (len(self._trees), fit.rows) for part in counts)
            and {*map(len, samples.responses), len(samples.weights), len(samples.labels)}
            == {fit.rows}
            and all(
                np.isin(column[~np.isnan(column)], np.arange(count)).all()
                for column, count in zip(samples.columns, levels, strict=True)
                if count
            )
        )
        if not is_sound:
            raise ValueError("its trees and its rows do not fit together")


def indicators(response: Vector) -> Floats:
    """A column for each level of a factor, in R's layout."""
    return (np.arange(len(response.levels))[:, None] == response.values).T.astype(float)


def split_weights(weights: Any) -> tuple[Any, Floats | None]:
    """The argument `weights` as chances, or else as the matrix of each tree's counts."""
    if isinstance(weights, str) or np.ndim(weights) != 2:
        return weights, None
    try:
        counts = np.array(weights, dtype=float)
    except (TypeError, ValueError):
        raise ArgumentError("A matrix of weights must hold numbers.") from None
    if not ((counts >= 0) & (counts <= _LARGEST_COUNT) & (counts == np.floor(counts))).all():
        raise ArgumentError("A matrix of weights must hold counts: whole numbers, none negative.")
    return None, counts


def given_counts(matrix: Floats, rows: int, kept: Ints | slice = slice(None)) -> Ints:
    """Those of its `rows` that are `kept`, as `Samples.counts`."""
    if len(matrix) != rows:
        raise DataError(
            f"A matrix of weights needs {rows:,} rows and a column for each tree, but it has "
            f"{len(matrix):,} rows."
        )
    if not matrix.size or not matrix[kept].any(axis=0).all():
        raise ArgumentError("Each column of a matrix of weights needs a row with a positive count.")
    return narrowed(matrix[kept].T)


def narrowed(counts: Floats | Ints) -> Ints:
    """Counts in the smallest type that holds them."""
    return np.ascontiguousarray(counts, np.min_scalar_type(int(counts.max())))


def _coarsened(columns: Floats, trees: GrownTree) -> Floats:
    """Values that every split sends as it does the true ones: the next cut, or else infinity."""
    coarse = np.zeros(columns.shape)
    for variable in np.unique(trees.variable).tolist():
        cuts, values = np.unique(trees.cut[trees.variable == variable]), columns[variable]
        coarse[variable] = values
        if not np.isnan(cuts[0]):
            known = ~np.isnan(values)
            coarse[variable, known] = np.append(cuts, np.inf)[cuts.searchsorted(values[known])]
    return coarse
