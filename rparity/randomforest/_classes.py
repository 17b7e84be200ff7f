"""A fitted random forest."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, whole_number
from rparity._core.errors import ArgumentError
from rparity._core.model.model import Task
from rparity._core.model.probe import Probe
from rparity._core.random.stream import Draws, held_stream
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector
from rparity.randomforest import _inspection, _predictions
from rparity.randomforest._combination import combined
from rparity.randomforest._components import numbered
from rparity.randomforest._controls import checked_cutoff
from rparity.randomforest._results import ForestPrediction
from rparity.randomforest._text import forest_text
from rparity.randomforest._views import ForestViews

if TYPE_CHECKING:
    from rparity._core.rfile.objects import RObject
    from rparity._core.sql.expressions import Term
    from rparity._core.sql.query import Query


class RandomForest(ForestViews):
    """The result of `randomForest`. Trees, nodes and inputs are numbered from 1, as in R."""

    engine = "randomForest"

    @overload
    def predict(
        self, newdata: Any = ..., type: Literal["response", "class"] = ..., *, cutoff: Any = ...
    ) -> pd.Series: ...
    @overload
    def predict(
        self, newdata: Any = ..., *, type: Literal["prob", "vote"], norm_votes: bool = ...
    ) -> pd.DataFrame: ...
    @overload
    def predict(self, newdata: Any = ..., type: str = ..., **options: Any) -> Any: ...
    def predict(  # type: ignore[misc]
        self,
        newdata: Any = None,
        type: str = "response",
        *,
        norm_votes: bool = True,
        predict_all: bool = False,
        proximity: bool = False,
        nodes: bool = False,
        cutoff: Any = None,
    ) -> pd.Series | pd.DataFrame | ForestPrediction:
        """Predict new rows, or else the training rows by the trees that did not see them.

        Args:
            newdata: A data frame. After a fit by formula, a row that lacks an input gives NA.
            type: "response" (also "class"), "prob" or "vote".
            norm_votes: Give votes as shares, and not as counts.
            predict_all: Also give each tree's prediction, as `individual`.
            proximity: Also give the proximity among the new rows.
            nodes: Also give the leaf of each row in each tree.
            cutoff: Other cutoffs than the fit's.

        Returns:
            The predictions; with any of the three extras, a `ForestPrediction`.

        Examples:
            >>> from rparity import datasets, fit, set_seed
            >>> set_seed(1)
            >>> m = fit("Species ~ .", datasets.iris(), engine="randomForest", ntree=9)
            >>> m.predict(datasets.iris().iloc[[0, 70]]).tolist()
            ['setosa', 'versicolor']
        """
        kind = self._checked_type(type)
        as_votes, normed = (
            kind in ("prob", "vote"),
            flag("norm_votes", norm_votes) or kind == "prob",
        )
        extras = (
            flag("predict_all", predict_all),
            flag("proximity", proximity),
            flag("nodes", nodes),
        )
        if newdata is None:
            if any(extras):
                raise ArgumentError("predict_all, proximity and nodes need newdata.")
            return self._out_of_bag(as_votes, normed)
        x, index = self._new_rows(newdata)
        complete = np.asarray(~np.isnan(x).any(axis=1))
        known = x if complete.all() else x[complete]
        values, votes = self._answers(known, cutoff)
        if as_votes:
            shown = _spread(votes / self.ntree if normed else votes, complete)
            predicted = pd.DataFrame(shown, index, self.classes)
        else:
            predicted = self._series(_spread(values, complete), index)
        if not any(extras):
            return predicted
        return ForestPrediction(predicted, *self._extras(known, complete, index, *extras))

    def combine(self, *others: "RandomForest") -> Self:
        """One forest with the trees of all. It has no errors out of bag.

        Args:
            others: Forests of the same inputs and rows.

        Returns:
            The larger forest.

        Examples:
            >>> from rparity import datasets, fit, set_seed
            >>> set_seed(1)
            >>> m = fit("Species ~ .", datasets.iris(), engine="randomForest", ntree=9)
            >>> m.combine(m.update(ntree=3)).ntree
            12
        """
        if not all(isinstance(other, RandomForest) for other in others):
            raise ArgumentError("Only forests of randomForest can be combined.")
        return type(self)(replace(self._call, is_combined=True), *combined([self, *others]))

    def grow(self, how_many: int) -> Self:
        """The forest with more trees.

        Args:
            how_many: The number of trees to add.

        Returns:
            The larger forest, which has no errors out of bag.

        Examples:
            >>> from rparity import datasets, fit, set_seed
            >>> set_seed(1)
            >>> m = fit("Species ~ .", datasets.iris(), engine="randomForest", ntree=9)
            >>> m.grow(3).ntree
            12
        """
        with held_stream() as draws:
            larger = self.combine(self.update(ntree=whole_number("how_many", how_many, 1)))
        if draws.start == self._call.draws.end and not self._call.is_combined:
            call = self._call.then("grow", **{"how.many": how_many})
            larger._call = replace(call, draws=Draws(call.draws.start, draws.end))
        return larger

    def _out_of_bag(self, as_votes: bool, normed: bool) -> pd.Series | pd.DataFrame:
        found = self.votes if as_votes else self.predicted
        if found is None:
            raise ArgumentError("An unsupervised forest predicts no class.")
        if as_votes and normed:
            found = found.div(found.sum(axis="columns"), axis="index")
        return self._padded(found)

    def _new_rows(self, newdata: Any) -> tuple[Floats, pd.Index]:
        if self.type == "unsupervised":
            raise ArgumentError("Can't predict unsupervised forest.")
        reader = self._parameters.reader
        variables, index = reader.variables(newdata)
        x = reader.matrix(variables)
        if not reader.has_formula:
            reader.refuse_missing(x, index, "newdata")
        return x, index

    def _answers(self, x: Floats, cutoff: Any = None) -> tuple[Floats, Floats]:
        """The class from 0 or the number of each complete row, and its votes."""
        forest = self._parameters
        totals = _predictions.totals(self._trees, forest.reader.levels, x, len(forest.cutoff))
        if forest.classes is not None:
            shares = (
                forest.cutoff if cutoff is None else checked_cutoff(cutoff, forest.classes.levels)
            )
            return _predictions.elected(totals, forest.ntree, shares).astype(float), totals
        means, line = totals[:, 0] / forest.ntree, forest.bias_line
        return means if line is None else line[0] + line[1] * means, totals

    def _extras(
        self, x: Floats, complete: np.ndarray, index: pd.Index, each: bool, near: bool, nodes: bool
    ) -> tuple[pd.DataFrame | None, ...]:
        trees, columns = self._trees, numbered(self.ntree)
        if near:
            _predictions.check_proximity_size(len(x), len(x))
        leaves = _predictions.leaves(trees, self._parameters.reader.levels, x)
        individual = proximity = None
        if each:
            values = _spread(trees.values[leaves + trees.starts[:-1]], complete)
            series = [self._series(column, index).array for column in values.T]
            individual = pd.DataFrame(dict(zip(columns, series, strict=True)), index)
        if near:
            proximity = pd.DataFrame(_predictions.proximity(leaves), *[index[complete]] * 2)
        numbers = pd.DataFrame(_spread(leaves + 1, complete), index, columns) if nodes else None
        return individual, proximity, numbers

    def _text(self) -> str:
        return forest_text(self._parameters, self._call.echo())

    def _sql_columns(self, query: "Query", type: str | None) -> Mapping[str, "Term"]:
        from rparity.randomforest._sql import sql_columns

        if self.type == "unsupervised":
            raise ArgumentError("Can't predict unsupervised forest.")
        kind = self._checked_type(type or "response")
        return sql_columns(query, self._parameters, self._trees, kind)

    def _checked_type(self, type: str) -> str:
        kind = choice("type", type, ("response", "prob", "vote", "class"))
        if kind in ("prob", "vote") and self.classes is None:
            raise ArgumentError(f"type={kind!r} is not meaningful for regression.")
        return "response" if kind == "class" else kind

    def _task(self) -> Task:
        return "other" if self._parameters.type == "unsupervised" else self._parameters.type

    def _classes(self) -> Vector:
        if self._parameters.classes is None:
            raise self._lacks("classes")
        return self._parameters.classes

    def _predicted_class(self, newdata: Any) -> pd.Series:
        self._classes()
        return self.predict(newdata)

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        return self.predict(newdata, type="prob")

    def _value(self, newdata: Any) -> pd.Series:
        if self.type != "regression":
            raise self._lacks("numeric prediction")
        return self.predict(newdata)

    def _importance(self) -> pd.Series:
        return self._component_importance.iloc[:, -1]

    def _arguments(self) -> dict[str, Any]:
        run = self._training
        test = {} if run is None else {"xtest": run.xtest, "ytest": run.ytest}
        return self._parameters.arguments | test

    def _probes(self) -> list[Probe]:
        from rparity.randomforest._probes import probes

        return probes(self)

    @classmethod
    def _from_r(cls, item: "RObject") -> Self:
        from rparity.randomforest._from_r import parts_from_r

        return cls(*parts_from_r(item))

    def _check_restored(self) -> None:
        if self._parameters.trees is not None:
            _inspection.check_trees(self._parameters, self._parameters.trees)


def _spread(values: np.ndarray, complete: np.ndarray) -> np.ndarray:
    """The values of the complete rows, with NaN for the others."""
    if complete.all():
        return values
    spread = np.full((len(complete), *values.shape[1:]), np.nan)
    spread[complete] = values
    return spread
