"""What a fitted J48 or ID3 tree can do."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, truncated
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, listing, warn
from rparity._core.model.call import Call
from rparity._core.model.model import Model
from rparity._core.model.probe import Probe
from rparity._core.runtime.job import Job
from rparity._core.trees.rules import leaf_rules
from rparity._core.trees.view import TreeView, wants_text_leaves
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import recoded
from rparity.rweka._controls import WekaControl
from rparity.rweka._data import Inputs, labels_where, without_unused_levels
from rparity.rweka._evaluation import Evaluation, cost_matrix, cross_validate
from rparity.rweka._kernels.id3 import learn_id3
from rparity.rweka._kernels.j48 import learn_j48
from rparity.rweka._kernels.predict import node_probabilities, probabilities
from rparity.rweka._kernels.tree import NUMERIC, Cases, Tree, leaders
from rparity.rweka._scores import Scores, forecast
from rparity.rweka._text import id3_text, j48_text
from rparity.rweka._view import tree_view

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class WekaTree(Model):
    """A classification tree of Weka's."""

    _fills_empty_leaves: bool  # whether they predict as their parent does, or not at all
    _laplace = False

    def __init__(self, call: Call, inputs: Inputs, cases: Cases, index: pd.Index) -> None:
        self._call, self._inputs, self._cases, self._index = call, inputs, cases, index
        self._check(cases.values)
        with Job(call.function, len(index)) as job:
            self._tree = self._learn(cases, job)

    def _learn(self, cases: Cases, job: Job) -> Tree:
        raise NotImplementedError

    def _check(self, values: Floats) -> None:
        """Refuse values that the engine cannot take."""

    @property
    def levels(self) -> list[str]:
        """The classes."""
        return list(self._inputs.response.levels)

    @property
    def predictions(self) -> pd.Series:
        """The predicted class of each row of the fit."""
        return self._classes(self._cases.values, self._index)

    def fitted(self) -> pd.Series:
        """The predicted class of each row of the fit."""
        return self.predictions

    def predict(self, newdata: Any = None, type: str = "class") -> pd.Series | pd.DataFrame:
        """Each row's class, or with `type="probability"` a column for each class."""
        wants_classes = choice("type", type, ("class", "probability")) == "class"
        if newdata is None and wants_classes:
            return self.predictions
        values, index = self._all_rows() if newdata is None else self._new_rows(newdata)
        if wants_classes:
            return self._classes(values, index)
        found = self._probabilities(self._tree, values, self._laplace)
        return pd.DataFrame(found, index=index, columns=self.levels)

    def evaluate(
        self,
        newdata: Any = None,
        *,
        cost: Any = None,
        numFolds: int = 0,
        complexity: bool = False,
        class_: bool = False,
        seed: int | None = None,
        normalize: bool = False,
    ) -> Evaluation:
        """R's `evaluate_Weka_classifier`: accuracy on the rows of the fit, or on `newdata`.

        With `numFolds`, those rows are cross-validated, in folds that `seed` fixes. `class_` adds
        the rates of each class and `complexity` the scores in bits. `cost` is a matrix by true
        and predicted class; `normalize` subtracts the cost of being right from each column.
        """
        folds = truncated("numFolds", numFolds, 0)
        seed = None if seed is None else truncated("seed", seed)
        extras = flag("complexity", complexity), flag("class_", class_)
        cases = self._cases if newdata is None else self._new_cases(newdata, reads_all=folds > 0)
        # As in R, the fit's own rows are judged on the classes that occur among them.
        kept = np.full(cases.class_count, newdata is not None)
        kept[cases.classes[cases.classes >= 0]] = True
        names = [level for level, is_kept in zip(self.levels, kept, strict=True) if is_kept]
        costs = None if cost is None else cost_matrix(cost, names, flag("normalize", normalize))
        classes = recoded(cases.classes, np.cumsum(kept) - 1)
        cases = cases._replace(classes=classes, class_count=len(names))
        if folds:
            scores = cross_validate(without_unused_levels(cases), folds, seed, self._refitted)
        else:
            found = self._probabilities(self._tree, cases.values, self._laplace)[:, kept]
            naive = np.broadcast_to(forecast(classes, len(names)), found.shape)
            scores = Scores(classes, found, naive)
        return Evaluation(scores, names, folds, costs, *extras)

    summary = evaluate

    def rules(self) -> pd.Series:
        """For each leaf's number, the conditions that lead to it, as an R expression."""
        return leaf_rules(self._view())

    def plot(self, *, type: str = "extended", ax: "Axes | None" = None) -> "Axes":
        """Draw the tree. A leaf shows its class shares, or with `type="simple"` its text."""
        from rparity._core.trees.panels import draw_panels

        return draw_panels(self._view(), ax, simple=wants_text_leaves(type))

    def _view(self) -> TreeView:
        columns, classes = self._inputs.columns, self._inputs.response.levels
        return tree_view(self._tree, columns, classes, fills_empty=self._fills_empty_leaves)

    def _probabilities(self, tree: Tree, values: Floats, laplace: bool) -> Floats:
        by_node = node_probabilities(tree, laplace=laplace, fill_empty=self._fills_empty_leaves)
        return probabilities(tree, by_node, values)

    def _classes(self, values: Floats, index: pd.Index) -> pd.Series:
        found = self._probabilities(self._tree, values, laplace=False)
        codes = np.where(found.any(axis=1), leaders(found), -1)
        return pd.Series(self._inputs.response.categorical(codes, ordered=False), index=index)

    def _refitted(self, cases: Cases, values: Floats, job: Job) -> Floats:
        return self._probabilities(self._learn(cases, job), values, self._laplace)

    def _tested(self) -> list[int]:
        nodes = self._tree.nodes
        return np.unique(nodes["column"][nodes["width"] > 0]).tolist()

    def _new_rows(self, newdata: Any) -> tuple[Floats, pd.Index]:
        new = self._inputs.read(newdata, self._tested())
        if self._inputs.na_action == "na.fail":
            self._inputs.complete(new)
        self._check(new.values)
        return new.values, new.index

    def _all_rows(self) -> tuple[Floats, pd.Index]:
        """The rows whose probabilities are given without new data."""
        return self._cases.values, self._index

    def _new_cases(self, newdata: Any, *, reads_all: bool) -> Cases:
        needed = range(len(self._inputs.columns)) if reads_all else self._tested()
        new = self._inputs.read(newdata, needed)
        rows, classes = self._inputs.rows_to_evaluate(new)
        if not len(rows):
            raise DataError("No rows of newdata are left after the fit's subset and na_action.")
        values = new.values.take(rows, axis=1)
        self._check(values)
        return self._cases._replace(values=values, classes=classes)


class J48Tree(WekaTree):
    """The result of `J48`."""

    engine = "j48"
    _fills_empty_leaves = True

    def __init__(
        self, call: Call, inputs: Inputs, cases: Cases, index: pd.Index, control: WekaControl
    ) -> None:
        self._control, self._laplace = control, control.A
        super().__init__(call, inputs, cases, index)

    def _learn(self, cases: Cases, job: Job) -> Tree:
        return learn_j48(self._control, cases, job)

    def _probes(self) -> list[Probe]:
        from rparity.rweka._probes import probes

        return probes(self)

    def _text(self) -> str:
        return j48_text(self._tree, self._inputs.columns, self.levels, self._control)

    def _all_rows(self) -> tuple[Floats, pd.Index]:
        request = self._call.request
        if self._index.equals(request.data.index):
            return self._cases.values, self._index
        new = self._inputs.read(request.data, self._tested())
        rows = self._inputs.complete(new) if request.na_action else np.full(len(new.index), True)
        if rows.sum() != len(self._index):
            warn(
                f"As in R, the probabilities are of {rows.sum():,} rows of the data, while the fit "
                f"and its predicted classes have {len(self._index):,}. Pass newdata to choose.",
                RQuirkWarning,
            )
        return new.values.compress(rows, axis=1), new.index[rows]


class Id3Tree(WekaTree):
    """The result of `Id3`."""

    engine = "id3"
    _fills_empty_leaves = False

    def to_r(self, data: str = "data") -> str:
        """An error, since R has no ID3."""
        raise ArgumentError("R has no Id3, so no R code can repeat this fit. Its nearest is J48.")

    def _learn(self, cases: Cases, job: Job) -> Tree:
        return learn_id3(cases, job)

    def _text(self) -> str:
        return id3_text(self._tree, self._inputs.columns, self.levels)

    def _check(self, values: Floats) -> None:
        columns = self._inputs.columns
        if numeric := labels_where(columns, self._cases.levels == NUMERIC):
            raise DataError(
                f"Id3() splits on factors only, and cannot take the numeric {listing(numeric)}. "
                f"Make intervals, as in cut({numeric[0]}, 3), or use J48, which splits on numbers."
            )
        if incomplete := labels_where(columns, np.isnan(values).any(axis=1)):
            raise DataError(
                f"Id3() cannot take missing values, as in {listing(incomplete)}. Drop those rows "
                "(na_action='na.omit' does in a fit), let the breaks of any cut() cover all "
                "values, or use J48 with na_action='na.pass', which shares out such rows."
            )
