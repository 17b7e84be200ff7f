"""R's functions that compute with a fitted tree."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number
from rparity._core.errors import ArgumentError, listing, warn
from rparity._core.formula.rows import checked_na_action
from rparity.rpart import _predictions
from rparity.rpart._complexities import typical_complexities
from rparity.rpart._controls import checked_xval
from rparity.rpart._fitted import FittedTree
from rparity.rpart._grower import Problem
from rparity.rpart._methods import Target, finite_numbers
from rparity.rpart._rules import rpart_predict
from rparity.rpart._validation import draw_folds


class WorkingTree(FittedTree):
    """A tree that predicts and can be cut back."""

    if TYPE_CHECKING:

        @overload
        def predict(
            self, newdata: Any = ..., *, type: Literal["class", "vector"], na_action: str = ...
        ) -> pd.Series: ...
        @overload
        def predict(
            self, newdata: Any = ..., *, type: Literal["prob"], na_action: str = ...
        ) -> pd.DataFrame: ...
        @overload
        def predict(
            self,
            newdata: Any = ...,
            type: str | None = ...,
            *,
            na_action: str = ...,
            nn: bool = ...,
            rules: bool = ...,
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

        Returns:
            A Series, or a DataFrame for several values per row, with the index of the data.

        Examples:
            >>> from rparity import datasets, fit
            >>> tree = fit("mpg ~ wt", datasets.mtcars(), xval=[1, 2] * 16)
            >>> tree.predict({"wt": [2, 4]}, nn=True).round(1)
                mpg  nn
            0  29.0   3
            1  14.7   4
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

        Returns:
            A number for each row.

        Examples:
            >>> from rparity import datasets, fit
            >>> tree = fit("mpg ~ wt", datasets.mtcars(), xval=[1, 2] * 16)
            >>> tree.residuals().head(2).round(2).tolist()
            [1.14, 1.14]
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

        Returns:
            For each training row, the fitted values of the tree that was grown without its fold.

        Examples:
            >>> from rparity import datasets, fit
            >>> tree = fit("mpg ~ wt", datasets.mtcars(), xval=[1, 2] * 16)
            >>> tree.xpred(4, cp=[0.5, 0.01]).shape
            (32, 2)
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

        Returns:
            The smaller tree. This one stays as it is.

        Examples:
            >>> from rparity import datasets, fit
            >>> tree = fit("Species ~ .", datasets.iris())
            >>> tree.prune(0.45).frame.index.tolist()
            [1, 2, 3]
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

        Returns:
            The smaller tree. This one stays as it is.

        Examples:
            >>> from rparity import datasets, fit
            >>> tree = fit("Species ~ .", datasets.iris())
            >>> tree.snip(3).frame.index.tolist()
            [1, 2, 3]
        """
        numbers, fit = self._known_nodes("toss", toss), self._parameters
        if not numbers:
            return self
        tree = fit.tree.without_splits(np.isin(fit.tree.numbers, numbers))
        snipped = replace(fit, tree=tree, importance=self._importance().to_dict())
        call = self._call.then("snip.rpart", toss=numbers)
        return type(self)(call, snipped, self._observed, self._training)

    def _known_nodes(self, name: str, nodes: Any) -> list[int]:
        numbers = finite_numbers(name, nodes).ravel()
        if (numbers != np.rint(numbers)).any():
            raise ArgumentError(f"{name} must be numbers of nodes, not {nodes!r}.")
        known = np.isin(numbers, self._tree.numbers)
        if not known.all():
            warn(f"Nodes {listing(map(int, numbers[~known]))} are not in this tree.")
        return [int(node) for node in numbers[known]]
