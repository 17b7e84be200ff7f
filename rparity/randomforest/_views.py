"""The methods that look into a forest: its importances, its trees and its plots."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, whole_number
from rparity._core.errors import ArgumentError
from rparity._core.values.frames import as_vector
from rparity.randomforest import _inspection
from rparity.randomforest._components import ForestComponents, numbered
from rparity.randomforest._kernels.records import LEAF, Trees
from rparity.randomforest._results import PartialDependence

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ForestViews(ForestComponents):
    """What R's functions of a forest show of it."""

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
