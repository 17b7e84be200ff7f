"""A fitted random forest."""

import sys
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
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector
from rparity.randomforest import _inspection, _predictions
from rparity.randomforest._combination import combined
from rparity.randomforest._components import ForestComponents, numbered
from rparity.randomforest._controls import checked_cutoff
from rparity.randomforest._kernels.records import LEAF, Trees
from rparity.randomforest._results import ForestPrediction, PartialDependence
from rparity.randomforest._text import forest_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rparity._core.rfile.objects import RObject
    from rparity._core.sql.expressions import Term
    from rparity._core.sql.query import Query


class RandomForest(ForestComponents):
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
        complete = ~np.isnan(x).any(axis=1)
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

    def importance(
        self, type: int | None = None, class_: Any = None, scale: bool = True
    ) -> pd.DataFrame:
        """The importance of each input.

        Args:
            type: 1 for the loss by permutation, 2 for the gain in purity, or None for all.
            class_: With type 1, the class whose accuracy counts.
            scale: Divide the losses by their standard errors.

        Returns:
            A row for each input, and a column for each measure.

        Examples:
            >>> from rparity import datasets, fit, set_seed
            >>> set_seed(1)
            >>> m = fit("Species ~ .", datasets.iris(), engine="randomForest", ntree=9)
            >>> m.importance()["MeanDecreaseGini"].idxmax()
            'Petal.Width'
        """
        table, errors = self._component_importance, self._parameters.importance_sd
        if flag("scale", scale) and errors is not None:
            table.iloc[:, :-1] /= np.where(errors < sys.float_info.epsilon, 1, errors)
        if type is None:
            return table
        if whole_number("type", type, 1, 2) == 2:
            if class_ is not None:
                raise ArgumentError("No class-specific measure for that type; use type=1.")
            return table.iloc[:, -1:]
        if class_ is None or errors is None:
            return table.iloc[:, -2:-1]
        return table[[self._classes().levels[self._class_position("class_", class_)]]]

    def getTree(self, k: int = 1, labelVar: bool = False) -> pd.DataFrame:
        """One tree, with a row for each node.

        Args:
            k: The tree's number.
            labelVar: Show the names of inputs and classes, and not their numbers.

        Returns:
            R's table of daughters, splits and predictions.

        Examples:
            >>> from rparity import datasets, fit, set_seed
            >>> set_seed(1)
            >>> m = fit("Species ~ .", datasets.iris(), engine="randomForest", ntree=9)
            >>> m.getTree(1, labelVar=True).loc[1, "split var"]
            'Petal.Length'
        """
        tree = whole_number("k", k, 1, self.ntree) - 1
        return _inspection.tree_table(
            self._parameters, self._trees, tree, flag("labelVar", labelVar)
        )

    def treesize(self, terminal: bool = True) -> pd.Series:
        """The size of each tree.

        Args:
            terminal: Count the leaves, and not all nodes.

        Returns:
            A number for each tree.

        Examples:
            >>> from rparity import datasets, fit, set_seed
            >>> set_seed(1)
            >>> m = fit("Species ~ .", datasets.iris(), engine="randomForest", ntree=9)
            >>> m.treesize().head(3).tolist()
            [6, 9, 8]
        """
        nodes = np.diff(self._trees.starts)
        return pd.Series(
            (nodes + 1) // 2 if flag("terminal", terminal) else nodes, numbered(self.ntree)
        )

    def varUsed(self, by_tree: bool = False, count: bool = True) -> Any:
        """The inputs that the trees split on.

        Args:
            by_tree: Tell the trees apart.
            count: Give the number of splits on each input, and not the numbers of those in use.

        Returns:
            The counts by input, or by input and tree; or else the inputs' numbers, from 1.

        Examples:
            >>> from rparity import datasets, fit, set_seed
            >>> set_seed(1)
            >>> m = fit("Species ~ .", datasets.iris(), engine="randomForest", ntree=9)
            >>> m.varUsed().tolist()
            [17, 7, 21, 25]
        """
        trees, counts = self._trees, np.zeros((len(self._input_names), self.ntree), np.int64)
        owners, inputs = (
            np.repeat(np.arange(self.ntree), np.diff(trees.starts)),
            trees.nodes["input"],
        )
        np.add.at(counts, (inputs[inputs != LEAF], owners[inputs != LEAF]), 1)
        table = pd.DataFrame(counts, self._input_names, numbered(self.ntree))
        if flag("count", count):
            return table if flag("by_tree", by_tree) else table.sum(axis="columns")
        if flag("by_tree", by_tree):
            return [np.flatnonzero(column) + 1 for column in counts.T]
        return np.flatnonzero(counts.any(axis=1)) + 1

    def margin(self) -> pd.Series:
        """For each training row, its class's share of the votes less the largest other share."""
        votes, classes = self.votes, self.y
        if votes is None or classes is None:
            raise ArgumentError(f"margin is not defined for a forest of type {self.type}.")
        return pd.Series(_inspection.margins(votes.to_numpy(), classes.cat.codes), votes.index)

    def outlier(self) -> pd.Series:
        """For each training row, how far it lies from its own class by `proximity`."""
        proximity, classes = self.proximity, self.y
        if proximity is None or self.type == "regression":
            raise ArgumentError("outlier() needs a forest of classes with proximity=True.")
        codes = np.zeros(len(proximity)) if classes is None else classes.cat.codes.to_numpy()
        return pd.Series(_inspection.outlyingness(proximity.to_numpy(), codes), proximity.index)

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

    def partialPlot(
        self,
        pred_data: Any,
        x_var: str,
        which_class: Any = None,
        *,
        w: Any = None,
        plot: bool = True,
        n_pt: int | None = None,
        rug: bool = True,
        xlab: str | None = None,
        ylab: str = "",
        main: str | None = None,
        ylim: tuple[float, float] | None = None,
        ax: "Axes | None" = None,
    ) -> PartialDependence:
        """The mean prediction as one input is set to each of its values in all rows.

        Args:
            pred_data: The rows, usually those of the fit.
            x_var: The input's column.
            which_class: The class whose centred log share of the votes is shown; the first.
            w: The weights of the rows.
            plot: Also draw it.
            n_pt: The number of values of a numeric input; at most 51 by default.
            rug: Mark the input's deciles.
            xlab: The label of the input.
            ylab: The label of the predictions.
            main: The title.
            ylim: The range of their axis.
            ax: The axes to draw on.

        Returns:
            The values `x`, the mean predictions `y`, and the axes.

        Examples:
            >>> from rparity import datasets, fit, set_seed
            >>> set_seed(1)
            >>> m = fit("Species ~ .", datasets.iris(), engine="randomForest", ntree=9)
            >>> len(m.partialPlot(datasets.iris(), "Petal.Width", n_pt=5).y)
            5
        """
        label = 0 if which_class is None else self._class_position("which_class", which_class)
        found, values = _inspection.partial_dependence(self, pred_data, x_var, label, w, n_pt)
        if not flag("plot", plot):
            return found
        from rparity.randomforest._plots import draw_partial

        title = f"Partial Dependence on {x_var}" if main is None else main
        texts = x_var if xlab is None else xlab, ylab, title
        ax = draw_partial(found, values if flag("rug", rug) else None, texts, ax)
        ax.set_ylim(ylim)
        return replace(found, ax=ax)

    def varImpPlot(
        self,
        sort: bool = True,
        n_var: int = 30,
        type: int | None = None,
        class_: Any = None,
        scale: bool = True,
        *,
        main: str = "",
        ax: Any = None,
    ) -> Any:
        """Draw a dot chart of each measure of importance.

        Args:
            sort: Put the most important input on top.
            n_var: The most inputs to show.
            type: As in `importance`.
            class_: As in `importance`.
            scale: As in `importance`.
            main: The title.
            ax: The axes to draw on, one for each measure.

        Returns:
            The axes, one for each measure.

        Examples:
            >>> from rparity import datasets, fit, set_seed
            >>> set_seed(1)
            >>> m = fit("Species ~ .", datasets.iris(), engine="randomForest", ntree=9)
            >>> axes = m.varImpPlot()
        """
        from rparity.randomforest._plots import draw_importance

        table = self.importance(type, class_, scale).iloc[:, -2:]
        if not table.shape[1]:
            raise ArgumentError("type=1 needs a forest that was grown with importance=True.")
        return draw_importance(table, flag("sort", sort), whole_number("n_var", n_var, 1), main, ax)

    def plot(self, *, log: str = "", main: str = "", ax: "Axes | None" = None) -> "Axes":
        """Draw the errors against the number of trees.

        Args:
            log: The axes to put on a logarithmic scale: "x", "y" or "xy".
            main: The title.
            ax: The axes to draw on.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets, fit, set_seed
            >>> set_seed(1)
            >>> m = fit("Species ~ .", datasets.iris(), engine="randomForest", ntree=9)
            >>> ax = m.plot(log="y")
        """
        from rparity.randomforest._plots import draw_errors

        errors, test = self.mse if self.classes is None else self.err_rate, self.test
        if errors is None:
            raise ArgumentError("An unsupervised or combined forest has no errors to draw.")
        table = errors.to_frame("OOB") if self.classes is None else errors
        if test and (test.mse is not None or test.err_rate is not None):
            tested = test.mse if test.err_rate is None else test.err_rate.iloc[:, 0]
            table = table.iloc[:, :1].assign(Test=tested)
        return draw_errors(table, choice("log", log, ("", "x", "y", "xy")), main, ax)

    @property
    def _trees(self) -> Trees:
        if self._parameters.trees is None:
            raise ArgumentError("No forest component in the object; fit with keep_forest=True.")
        return self._parameters.trees

    def _class_position(self, name: str, given: Any) -> int:
        levels = self._classes().levels
        return levels.index(choice(name, as_vector(given, name).texts()[0], levels))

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
