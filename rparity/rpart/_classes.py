"""A fitted rpart tree."""

import copy
import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number, whole_number
from rparity._core.errors import ArgumentError, listing, warn
from rparity._core.formula.rows import checked_na_action, incomplete_rows
from rparity._core.model.call import Call
from rparity._core.model.model import Model
from rparity._core.model.probe import Probe
from rparity._core.results import Printout, Text
from rparity._core.trees.rules import leaf_rules
from rparity._core.values.arrays import Ints
from rparity.rpart import _components, _predictions
from rparity.rpart._controls import RpartControl, checked_xval
from rparity.rpart._cptable import CpTable
from rparity.rpart._labels import node_labels, side_labels
from rparity.rpart._picture import pictured
from rparity.rpart._predictors import Columns
from rparity.rpart._summary import NodeReports, importance_lines
from rparity.rpart._target import finite_numbers
from rparity.rpart._text import cptable_text, size_line, table_lines, tree_text
from rparity.rpart._training import Training
from rparity.rpart._tree import Tree
from rparity.rpart._view import bare_view

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DIGITS = 22


class Rpart(Model):
    """The result of `rpart`. It prints as in R."""

    engine = "rpart"

    def __init__(
        self,
        call: Call,
        training: Training,
        tree: Tree,
        table: CpTable,
        reached: Ints,
        credited: Tree | None = None,
    ) -> None:
        self._call, self._training, self._tree, self._table = call, training, tree, table
        self._reached = reached  # for each row, the number of a node at or below its own
        self._credited = credited or tree  # the tree whose splits give the importances

    @property
    def method(self) -> str:
        """One of "anova", "class", "poisson" and "exp"."""
        return self._training.target.method

    @property
    def control(self) -> RpartControl:
        """The controls of the fit."""
        return self._training.control

    @property
    def parms(self) -> dict[str, Any] | None:
        """The method's parameters. As in R, `split` and `method` are 1 or 2."""
        return copy.deepcopy(self._training.target.parms) or None

    @functools.cached_property
    def frame(self) -> pd.DataFrame:
        """A row for each node, by its number."""
        return _components.node_table(self._tree, self._training.target)

    @functools.cached_property
    def splits(self) -> pd.DataFrame:
        """The primary split, competitors and surrogates of each inner node in turn."""
        return _components.split_tables(self._tree)[0]

    @functools.cached_property
    def csplit(self) -> pd.DataFrame:
        """For each split on a factor, where its levels go: 1 left, 3 right, 2 nowhere."""
        return _components.split_tables(self._tree)[1]

    @functools.cached_property
    def cptable(self) -> pd.DataFrame:
        """The nested subtrees, with their complexities and errors."""
        return self._table.to_frame()

    @functools.cached_property
    def variable_importance(self) -> pd.Series:
        """The improvement that each predictor earns, as a primary split or a surrogate."""
        return _components.importance(self._credited, self.method)

    @functools.cached_property
    def where(self) -> pd.Series:
        """For each training row, its node's line of `frame`, counted from 1 as in R."""
        return pd.Series(self._ends + 1, self._training.frame.index)

    @property
    def na_action(self) -> pd.Series | None:
        """The rows removed for missing values, if any, numbered from 1 and indexed by label."""
        return self._training.frame.omitted_rows()

    @functools.cached_property
    def x(self) -> pd.DataFrame:
        """The predictors as numbers."""
        return _components.predictor_table(self._training)

    @functools.cached_property
    def y(self) -> pd.Series | pd.DataFrame:
        """The response as it was fitted: class codes, less an offset, or times and events."""
        return _components.response_table(self._training)

    @property
    def numresp(self) -> int:
        """The number of values that growth keeps for a node."""
        return self._training.target.width

    @property
    def ordered(self) -> pd.Series:
        """For each predictor, whether it is an ordered factor."""
        return pd.Series({p.name: p.ordered for p in self._training.predictors})

    @functools.cached_property
    def _ends(self) -> Ints:
        return self._tree.positions_of(self._reached)

    def predict(
        self, newdata: Any = None, type: str | None = None, *, na_action: str = "na.pass"
    ) -> Any:
        """Predict for `newdata`, or else for the training rows.

        `type` is "prob" (the default for classes), "class", "vector" (the mean, the rate or the
        class's code) or "matrix" (all of a node's fitted values). Rows with missing values follow
        the surrogates, unless `na_action` is "na.omit", "na.exclude" or "na.fail".
        """
        frame, predictors, target, control, _ = self._training
        type = type or ("prob" if self.method == "class" else "vector")
        type = choice("type", type, ("vector", "prob", "class", "matrix"))
        na_action = checked_na_action(na_action)
        if newdata is None:
            fitted = _predictions.predictions(self._tree, target, self._ends, frame.index, type)
            return frame.padded(fitted)
        new = frame.replay.on(newdata, dict.fromkeys(p.label for p in predictors))
        columns = Columns(predictors, new.variables)
        ends = self._tree.ends_of(columns, len(new.index), control.usesurrogate)
        predicted = _predictions.predictions(self._tree, target, ends, new.index, type)
        removed = incomplete_rows(na_action, {}, new.variables, new.index)
        return predicted[~removed] if removed.any() else predicted

    def residuals(self, type: str = "usual") -> pd.Series:
        """The "usual", "pearson" or "deviance" residuals of the training rows."""
        type = choice("type", type, ("usual", "pearson", "deviance"))
        frame, target = self._training.frame, self._training.target
        values = _predictions.residuals(self._tree, target, self._ends, type)
        return frame.padded(pd.Series(values, frame.index))

    def xpred(
        self,
        xval: int | Sequence[int] = 10,
        cp: float | Sequence[float] | None = None,
        return_all: bool = False,
    ) -> pd.DataFrame:
        """Cross-validated predictions, with a column for each `cp` and folds drawn anew.

        By default there is one `cp` for each row of `cptable`. With `return_all`, each has a
        column for every fitted value, where the method has several.
        """
        if cp is None:
            values = _predictions.typical_complexities(self._table.columns[0])
        else:
            values = finite_numbers("cp", cp).ravel()
        xval, return_all = checked_xval(xval), flag("return_all", return_all)
        return _predictions.cross_validated(self._training, xval, values, return_all)

    def prune(self, cp: float) -> "Rpart":
        """The tree without the splits whose complexity is at most `cp`."""
        cp = number("cp", cp)
        weak = self._tree.is_inner & (self._tree.complexities <= cp)
        if not weak.any():
            return self
        call, tree = self._call.then("prune", cp=cp), self._tree.without_splits(weak)
        return Rpart(call, self._training, tree, self._table.pruned(cp), self._reached)

    def snip(self, toss: int | Sequence[int]) -> "Rpart":
        """The tree in which the nodes with these numbers are leaves."""
        numbers = self._known_nodes("toss", toss)
        if not numbers:
            return self
        tree = self._tree.without_splits(np.isin(self._tree.numbers, numbers))
        call = self._call.then("snip.rpart", toss=numbers)
        return Rpart(call, self._training, tree, self._table, self._reached, self._credited)

    def path(
        self, nodes: int | Sequence[int], pretty: int | None = 0, print_it: bool = True
    ) -> dict[int, list[str]]:
        """The conditions from the root to each of these nodes; they are also printed."""
        labels = self.labels(pretty=pretty)
        paths = {
            node: [labels[node >> up] for up in reversed(range(node.bit_length()))]
            for node in self._known_nodes("nodes", nodes)
        }
        if flag("print_it", print_it):
            for node, steps in paths.items():
                print(f"\n node number: {node} ", *steps, sep="\n   ")
        return paths

    def labels(
        self, digits: int = 4, minlength: int = 1, pretty: Any = ..., collapse: bool = True
    ) -> Any:
        """The condition that leads to each node, or without `collapse` those that leave it.

        Levels are letters if `minlength` is 1, in full if it is 0, and otherwise abbreviated.
        `pretty` is R's older name for it, in which None means 1, True 4, and any number 0.
        """
        if isinstance(pretty, bool | np.bool_):
            minlength = 4 if pretty else 0
        elif pretty is None:
            minlength = 1
        elif pretty is not ...:
            number("pretty", pretty)
            minlength = 0
        tree, digits = self._tree, _digits(digits)
        minlength = whole_number("minlength", minlength, 0)
        if flag("collapse", collapse):
            return pd.Series(node_labels(tree, digits, minlength), tree.numbers)
        return pd.DataFrame(side_labels(tree, digits, minlength), tree.numbers, ["left", "right"])

    def rules(self) -> pd.Series:
        """For each leaf's number, the conditions that lead to it, as an R expression."""
        return leaf_rules(bare_view(self._tree))

    def print(
        self,
        minlength: int = 0,
        spaces: int = 2,
        cp: float | None = None,
        digits: int = 7,
        nsmall: int | None = None,
    ) -> None:
        """Print the tree as `print(model)` does, but with the options of R's `print`."""
        digits = _digits(digits)
        text = tree_text(
            self._tree if cp is None else self.prune(cp)._tree,
            self._training,
            minlength=whole_number("minlength", minlength, 0),
            spaces=whole_number("spaces", spaces, 0, 80),
            digits=digits,
            nsmall=min(20, digits) if nsmall is None else whole_number("nsmall", nsmall, 0, 20),
        )
        print(text)

    def printcp(self, digits: int = 5) -> None:
        """Print the table of complexities."""
        call = self._call.echo()
        print(cptable_text(self._tree, self._table, self._training, call, _digits(digits)))

    def summary(self, cp: float = 0, digits: int = 7) -> Printout:
        """A report on every node and its splits, down to the complexity `cp`."""
        cp, digits = number("cp", cp), _digits(digits)
        lines = ["Call:", self._call.echo(), f"  {size_line(self._training.frame)}", ""]
        lines += table_lines(self._table, digits)
        lines += importance_lines(_components.importance(self._credited, self.method))
        lines += NodeReports(self._tree, self._training.target, cp, digits).lines()
        return Text("\n".join([*lines, ""]))

    def plot(
        self, *, type: int = 2, extra: int | str = "auto", digits: int = 2, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw the tree as R's `rpart.plot` does.

        `type` 0 labels the leaves, 1 and 2 all nodes, and 3 and 4 do the same with a condition on
        each branch. `extra` adds counts (1), the correct (2) or wrong (3) rows, all probabilities
        (4), the second class's (6) or the fitted class's (8), and with 100 more the share of rows.
        """
        from rparity._core.trees.boxes import draw_boxes

        view, legend = pictured(self._tree, self._training, extra, _digits(digits))
        return draw_boxes(view, ax, type=type, legend=legend)

    def plotcp(
        self, *, minline: bool = True, upper: str = "size", ax: "Axes | None" = None
    ) -> "Axes":
        """Plot the cross-validated error against the complexity.

        `minline` marks one standard error above the least error. The top axis shows the "size" of
        the trees, their "splits", or "none".
        """
        from rparity.rpart._cp_plot import draw_cptable

        upper = choice("upper", upper, ("size", "splits", "none"))
        return draw_cptable(self._table, flag("minline", minline), upper, ax)

    def _probes(self) -> list[Probe]:
        from rparity.rpart._probes import probes

        return probes(self)

    def _text(self) -> str:
        return tree_text(self._tree, self._training, minlength=0, spaces=2, digits=7, nsmall=7)

    def _known_nodes(self, name: str, nodes: Any) -> list[int]:
        numbers = finite_numbers(name, nodes).ravel()
        if (numbers != np.rint(numbers)).any():
            raise ArgumentError(f"{name} must be numbers of nodes, not {nodes!r}.")
        known = np.isin(numbers, self._tree.numbers)
        if not known.all():
            warn(f"Nodes {listing(map(int, numbers[~known]))} are not in this tree.")
        return [int(node) for node in numbers[known]]


def _digits(digits: Any) -> int:
    return whole_number("digits", digits, 1, _MOST_DIGITS)
