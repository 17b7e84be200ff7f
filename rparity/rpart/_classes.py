"""R's functions of a fitted rpart tree."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number, whole_number
from rparity._core.errors import ArgumentError, listing, warn
from rparity._core.formula.rows import checked_na_action
from rparity._core.results import Printout, Text
from rparity._core.runtime.files import replace_file
from rparity.rpart import _plots, _predictions
from rparity.rpart._complexities import typical_complexities
from rparity.rpart._controls import checked_xval
from rparity.rpart._fitted import FittedTree
from rparity.rpart._grower import Problem
from rparity.rpart._labels import label_length, node_labels, side_labels
from rparity.rpart._methods import Target, finite_numbers
from rparity.rpart._rules import rpart_predict
from rparity.rpart._summary import NodeReports, importance_lines
from rparity.rpart._text import cptable_text, size_line, table_lines, tree_text
from rparity.rpart._validation import draw_folds

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DIGITS = 22


class Rpart(FittedTree):
    """The result of `rpart`. It prints as in R."""

    if TYPE_CHECKING:

        @overload  # type: ignore[no-overload-impl]
        def predict(
            self, newdata: Any = ..., *, type: Literal["class", "vector"], na_action: str = ...
        ) -> pd.Series: ...
        @overload
        def predict(
            self, newdata: Any = ..., *, type: Literal["prob"], na_action: str = ...
        ) -> pd.DataFrame: ...
        @overload
        def predict(
            self, newdata: Any = ..., type: str | None = ..., **options: Any
        ) -> pd.Series | pd.DataFrame: ...

    def predict(
        self,
        newdata: Any = None,
        type: str | None = None,
        *,
        na_action: str = "na.pass",
        nn: bool = False,
        rules: bool = False,
    ) -> pd.Series | pd.DataFrame:
        """Predict, as R's `predict` and rpart.plot's `rpart.predict` do.

        Args:
            newdata: A data frame; by default the training rows.
            type: "prob" (the default for classes), "class", "vector" (the mean, the rate or the
                class's code) or "matrix" (all of a node's fitted values).
            na_action: By default rows with missing values follow the surrogates. Or "na.omit",
                "na.exclude" or "na.fail".
            nn: Add the column `nn`, the number of the node where each row ends.
            rules: Add the column `rule`, that leaf's line of `rpart_rules`.
        """
        if flag("rules", rules):
            return rpart_predict(self, newdata, type, na_action=na_action, nn=nn, rules=True)
        type = type or ("prob" if self.method == "class" else "vector")
        type = choice("type", type, ("vector", "prob", "class", "matrix"))
        ends, index = self._routed(newdata, checked_na_action(na_action))
        predicted = _predictions.predictions(self._tree, ends, index, type)
        if flag("nn", nn):
            name = "class" if type == "class" else self._response_name
            predicted = predicted.to_frame(name) if isinstance(predicted, pd.Series) else predicted
            predicted.insert(
                predicted.shape[1], "nn", self._tree.numbers[ends], allow_duplicates=True
            )
        return self._rows("predict()").rows.padded(predicted) if newdata is None else predicted

    def residuals(self, type: str = "usual") -> pd.Series:
        """The residuals of the training rows. `resid` is the same.

        Args:
            type: "usual", "pearson" or "deviance".
        """
        type = choice("type", type, ("usual", "pearson", "deviance"))
        rows, _, y, time, *_ = self._rows("residuals()")
        if time is not None and type != "usual":
            self._warn_once(
                "As in R, the pearson and deviance residuals of a tree of rates divide by 0, so "
                "nearly all are infinite or NaN. Use type='usual'."
            )
        y = self._required(y, "residuals()")
        values = _predictions.residuals(self._parameters, y, time, self._ends, type)
        return rows.padded(rows.series(values))

    resid = residuals

    def xpred(
        self,
        xval: int | Sequence[int] = 10,
        cp: float | Sequence[float] | None = None,
        return_all: bool = False,
    ) -> pd.DataFrame:
        """Cross-validated predictions, with a column for each `cp`.

        Args:
            xval: The number of folds, which are drawn anew, or each row's fold.
            cp: By default there is one for each row of `cptable`.
            return_all: Give each `cp` a column for every fitted value, if there are several.
        """
        fit, tree = self._parameters, self._tree
        if cp is None:
            values = typical_complexities(fit.table.columns[0])
        else:
            values = finite_numbers("cp", cp).ravel()
        xval, return_all = checked_xval("xval", xval), flag("return_all", return_all)
        variables, response = self._required(self._training, "xpred()")
        if fit.given.get("cost") is not None:
            self._warn_once("As in R, xpred() grows its trees without the fit's cost.")
        rows, target = (
            self._rows("xpred()").rows,
            Target(tree.method, response, fit.parms, tree.classes),
        )
        problem = Problem(variables, tree.predictors, target, fit.control)
        folds = draw_folds(xval, rows.omitted)
        return _predictions.cross_validated(problem, folds, values, return_all, rows.index)

    def prune(self, cp: float) -> Self:
        """The tree without its weak splits.

        Args:
            cp: The splits whose complexity is at most this are removed.
        """
        cp, fit = number("cp", cp), self._parameters
        weak = fit.tree.is_inner & (fit.tree.complexities <= cp)
        if not weak.any():
            return self
        tree, table = fit.tree.without_splits(weak), fit.table.pruned(cp)
        pruned = replace(fit, tree=tree, table=table, importance=None)
        return type(self)(self._call.then("prune", cp=cp), pruned, self._observed, self._training)

    def snip(self, toss: int | Sequence[int]) -> Self:
        """The tree without some subtrees.

        Args:
            toss: The numbers of the nodes that become leaves.
        """
        numbers, fit = self._known_nodes("toss", toss), self._parameters
        if not numbers:
            return self
        tree = fit.tree.without_splits(np.isin(fit.tree.numbers, numbers))
        snipped = replace(fit, tree=tree, importance=self._importance().to_dict())
        call = self._call.then("snip.rpart", toss=numbers)
        return type(self)(call, snipped, self._observed, self._training)

    def path(
        self, nodes: int | Sequence[int], pretty: int | None = 0, print_it: bool = True
    ) -> dict[int, list[str]]:
        """The conditions from the root to some nodes.

        Args:
            nodes: Their numbers.
            pretty: As in `labels`.
            print_it: Whether to print the conditions too.
        """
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
        """The condition that leads to each node.

        Args:
            digits: Those of the cuts.
            minlength: Levels are letters if it is 1, in full if it is 0, and else abbreviated.
            pretty: R's older name for it, in which None means 1, True 4, and any number 0.
            collapse: If False, the two conditions that leave each node instead.
        """
        tree, digits, minlength = self._tree, _digits(digits), label_length(minlength, pretty)
        if flag("collapse", collapse):
            return pd.Series(node_labels(tree, digits, minlength), tree.numbers)
        return pd.DataFrame(side_labels(tree, digits, minlength), tree.numbers, ["left", "right"])

    def print(
        self,
        minlength: int = 0,
        spaces: int = 2,
        cp: float | None = None,
        digits: int = 7,
        nsmall: int | None = None,
    ) -> None:
        """Print the tree as `print(model)` does, but with the options of R's `print`.

        Args:
            minlength: As in `labels`.
            spaces: The indent of each depth.
            cp: Prune at this complexity first.
            digits: The significant digits.
            nsmall: The fewest decimals of a probability; by default `digits`.
        """
        digits = _digits(digits)
        text = tree_text(
            (self if cp is None else self.prune(cp))._parameters,
            minlength=whole_number("minlength", minlength, 0),
            spaces=whole_number("spaces", spaces, 0, 80),
            digits=digits,
            nsmall=min(20, digits) if nsmall is None else whole_number("nsmall", nsmall, 0, 20),
        )
        print(text)

    def printcp(self, digits: int = 5) -> None:
        """Print the table of complexities.

        Args:
            digits: The significant digits.
        """
        print(cptable_text(self._parameters, self._call.echo(), _digits(digits)))

    def summary(
        self, cp: float = 0, digits: int = 7, file: str | os.PathLike[str] | None = None
    ) -> Printout:
        """A report on every node and its splits.

        Args:
            cp: Leave out the splits whose complexity is at most this.
            digits: The significant digits.
            file: Also write the report to this file.
        """
        fit, cp, digits = self._parameters, number("cp", cp), _digits(digits)
        lines = ["Call:", self._call.echo(), f"  {size_line(fit)}", ""]
        lines += [*table_lines(fit.table, digits), *importance_lines(self._importance())]
        text = "\n".join([*lines, *NodeReports(fit.tree, cp, digits).lines(), ""])
        if file is not None:
            replace_file(Path(file), f"{text}\n".encode())
        return Text(text)

    def plot(self, *, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the tree as `rpart_plot` does. R's own `plot` draws no labels before `text`.

        Args:
            ax: The axes; by default those of a new figure.
            options: Those of `rpart_plot`, which include those of R's `plot.rpart`.
        """
        return _plots.rpart_plot(self, ax=ax, **options)

    def text(
        self,
        *,
        splits: bool = True,
        all: bool = False,
        pretty: Any = ...,
        digits: int = 4,
        use_n: bool = False,
        fancy: bool = False,
        minlength: int = 1,
        ax: "Axes | None" = None,
        **options: Any,
    ) -> "Axes":
        """Give the picture of the last `plot()` the plain labels of R's `text.rpart`.

        Args:
            splits: Whether to write the conditions.
            all: Label every node, and not only the leaves.
            pretty: As in `labels`.
            digits: The significant digits.
            use_n: Add the number of rows, by class or with the events.
            fancy: Put each node in a box, and a condition on each branch.
            minlength: As in `labels`.
            ax: Other axes to draw on.
            options: Those of `rpart_plot`, such as `cex` and `col`.
        """
        conditions = self.labels(digits, minlength, pretty).tolist()
        type = 4 if flag("fancy", fancy) else int(flag("all", all))
        shown = conditions if flag("splits", splits) else [""] * len(conditions)
        return _plots.draw_plain(self, shown, type, digits, flag("use_n", use_n), ax, options)

    def plotcp(
        self,
        *,
        minline: bool = True,
        lty: int | str = 3,
        col: int | str = 1,
        upper: str = "size",
        main: str | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Plot the cross-validated error against the complexity.

        Args:
            minline: Whether a line marks one standard error above the least error.
            lty: That line's type, as in R.
            col: Its colour.
            upper: The top axis shows the "size" of the trees, their "splits", or "none".
            main: The title.
            ax: The axes; by default those of a new figure.
        """
        upper = choice("upper", upper, ("size", "splits", "none"))
        line = (lty, col) if flag("minline", minline) else None
        return _plots.draw_cptable(self._parameters.table, line, upper, main, ax)

    def rsq(self, *, ax: "Sequence[Axes] | None" = None) -> "Sequence[Axes]":
        """Print the complexities, and plot R² and the error by the number of splits.

        Args:
            ax: Two axes; by default those of a new figure.
        """
        axes = _plots.draw_fit(self._parameters.table, ax)
        self.printcp()
        if self.method != "anova":
            warn("rsq() may not be applicable for this method")
        return axes

    def meanvar(
        self,
        *,
        xlab: str = "ave(y)",
        ylab: str = "ave(deviance)",
        log: str = "",
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Plot each leaf's number at its mean and its variance, for the method "anova".

        Args:
            xlab: The label of the horizontal axis.
            ylab: That of the vertical one.
            log: The axes that are logarithmic: "x", "y" or "xy".
            ax: The axes; by default those of a new figure.
        """
        log = choice("log", log, ("", "x", "y", "xy", "yx"), abbreviated=False)
        return _plots.draw_leaf_variances(self._tree, xlab, ylab, log, ax)

    def _text(self) -> str:
        return tree_text(self._parameters, minlength=0, spaces=2, digits=7, nsmall=7)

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
