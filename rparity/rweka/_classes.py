"""What a fitted J48 or ID3 tree can do."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, overload

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, truncated
from rparity._core.errors import DataError, RQuirkWarning, listing, warn
from rparity._core.model.call import Call
from rparity._core.model.model import Task
from rparity._core.model.probe import Probe
from rparity._core.results import Text
from rparity._core.runtime.job import Job
from rparity._core.trees.leaves import leaves_by_spec
from rparity._core.trees.model import TreeModel
from rparity._core.trees.picture import wants_text_leaves
from rparity._core.trees.spec import TreeSpec
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector, recoded
from rparity.rweka._controls import WekaControl
from rparity.rweka._data import Reader, labels_where, without_unused_levels
from rparity.rweka._evaluation import Evaluation, cost_matrix, cross_validate
from rparity.rweka._kernels.id3 import learn_id3
from rparity.rweka._kernels.j48 import learn_j48
from rparity.rweka._kernels.predict import node_probabilities, probabilities
from rparity.rweka._kernels.tree import NUMERIC, Cases, Tree, leaders
from rparity.rweka._parts import Parameters, Training
from rparity.rweka._scores import Scores, forecast
from rparity.rweka._spec import picture, tree_spec
from rparity.rweka._text import id3_text, j48_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_VALUES_OF_A_BRIEF_FIT = 50_000


class WekaTree(TreeModel):
    """A classification tree of Weka's."""

    _parameters: Parameters
    _training: Training | None
    # Whether a row that lacks a value goes down every branch, and an empty leaf predicts.
    _spreads: ClassVar[bool]

    @classmethod
    def _grown(cls, call: Call, reader: Reader, control: WekaControl, rows: Training) -> Self:
        cls._check(reader, rows.cases.values)
        brief = rows.cases.values.size < _VALUES_OF_A_BRIEF_FIT
        with Job(call.function, len(rows.index), brief=brief) as job:
            tree = cls._learn(control, rows.cases, job)
        return cls(call, Parameters(reader, control, tree), None, rows)

    @staticmethod
    def _learn(control: WekaControl, cases: Cases, job: Job) -> Tree:
        raise NotImplementedError

    @staticmethod
    def _check(reader: Reader, values: Floats) -> None:
        """Refuse values that the engine cannot take."""

    @property
    def levels(self) -> list[str]:
        """The classes."""
        return list(self._parameters.reader.response.levels)

    @property
    def predictions(self) -> pd.Series:
        """The predicted class of each row of the fit."""
        return self._labels(self._rows.cases.values, self._rows.index)

    def fitted(self) -> pd.Series:
        """The predicted class of each row of the fit."""
        return self.predictions

    @overload
    def predict(self, newdata: Any = ..., type: Literal["class"] = ...) -> pd.Series: ...
    @overload
    def predict(
        self, newdata: Any = ..., *, type: Literal["prob", "probability"]
    ) -> pd.DataFrame: ...
    @overload
    def predict(self, newdata: Any = ..., type: str = ...) -> pd.Series | pd.DataFrame: ...
    def predict(self, newdata: Any = None, type: str = "class") -> pd.Series | pd.DataFrame:
        """Predict new rows, or else those of the fit.

        Args:
            newdata: A data frame.
            type: "class", or "probability" for a column for each class.

        Returns:
            The classes, or a column of probabilities for each.

        Examples:
            >>> from rparity import datasets, fit
            >>> m = fit("Species ~ .", datasets.iris(), engine="j48")
            >>> m.predict(datasets.iris().iloc[[0, 70]]).tolist()
            ['setosa', 'virginica']
        """
        wants_classes = choice("type", type, ("class", "probability")) == "class"
        if newdata is None and wants_classes:
            return self.predictions
        values, index = self._all_rows() if newdata is None else self._new_rows(newdata)
        if wants_classes:
            return self._labels(values, index)
        found = self._mixtures(self._parameters.tree, values, self._parameters.control.A)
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
    ) -> Evaluation | Text:
        """R's `evaluate_Weka_classifier`: accuracy on the rows of the fit, or on `newdata`.

        Args:
            newdata: A data frame with the response.
            cost: A matrix by true and predicted class.
            numFolds: Cross-validate those rows in so many folds.
            complexity: Add the scores in bits.
            class_: Add the rates of each class.
            seed: Fixes the folds.
            normalize: Subtract the cost of being right from each column of `cost`.

        Returns:
            The measures and the confusion matrix, which print as in R.

        Examples:
            >>> from rparity import datasets, fit
            >>> m = fit("Species ~ .", datasets.iris(), engine="j48")
            >>> float(m.evaluate(numFolds=10, seed=1).details["pctCorrect"])
            96.0
        """
        folds = truncated("numFolds", numFolds, 0)
        seed = None if seed is None else truncated("seed", seed)
        extras = flag("complexity", complexity), flag("class_", class_)
        is_plain = newdata is None and cost is None and not (folds or any(extras))
        if is_plain and self._training is None and self._parameters.evaluation:
            return Text(self._parameters.evaluation)
        cases = self._rows.cases if newdata is None else self._new_cases(newdata, folds > 0)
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
            found = self._mixtures(self._parameters.tree, cases.values, self._parameters.control.A)[
                :, kept
            ]
            naive = np.broadcast_to(forecast(classes, len(names)), found.shape)
            scores = Scores(classes, found, naive)
        return Evaluation(scores, names, folds, costs, *extras)

    summary = evaluate

    def plot(self, *, type: str = "extended", ax: "Axes | None" = None) -> "Axes":
        """Draw the tree.

        Args:
            type: With "simple" a leaf shows its text, and not its class shares.
            ax: The axes to draw on.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets, fit
            >>> m = fit("Species ~ .", datasets.iris(), engine="j48")
            >>> ax = m.plot(type="simple")
        """
        from rparity._core.trees.panels import draw_panels

        shown = picture(self._parameters, self._spec())
        return draw_panels(shown, ax, simple=wants_text_leaves(type))

    @property
    def _rows(self) -> Training:
        return self._required(self._training, "A result without newdata")

    def _mixtures(self, tree: Tree, values: Floats, laplace: bool) -> Floats:
        by_node = node_probabilities(tree, laplace=laplace, fill_empty=self._spreads)
        return probabilities(tree, by_node, values)

    def _labels(self, values: Floats, index: pd.Index) -> pd.Series:
        found = self._mixtures(self._parameters.tree, values, laplace=False)
        codes = np.where(found.any(axis=1), leaders(found), -1)
        return self._classes().predicted(codes, index)

    def _refitted(self, cases: Cases, values: Floats, job: Job) -> Floats:
        return self._mixtures(
            self._learn(self._parameters.control, cases, job), values, self._parameters.control.A
        )

    def _tested(self) -> list[int]:
        nodes = self._parameters.tree.nodes
        return np.unique(nodes["column"][nodes["width"] > 0]).tolist()

    def _new_rows(self, newdata: Any) -> tuple[Floats, pd.Index]:
        new = self._parameters.reader.read(newdata, self._tested())
        if self._parameters.reader.na_action == "na.fail":
            self._parameters.reader.complete(new)
        self._check(self._parameters.reader, new.values)
        return new.values, new.index

    def _all_rows(self) -> tuple[Floats, pd.Index]:
        """The rows whose probabilities are given without new data."""
        return self._rows.cases.values, self._rows.index

    def _new_cases(self, newdata: Any, reads_all: bool) -> Cases:
        reader = self._parameters.reader
        new = reader.read(newdata, range(len(reader.columns)) if reads_all else self._tested())
        rows, classes = reader.rows_to_evaluate(new, self._call.request)
        if not len(rows):
            raise DataError("No rows of newdata are left after the fit's subset and na_action.")
        values = new.values.take(rows, axis=1)
        self._check(reader, values)
        return Cases(values, reader.level_counts, classes, len(self.levels))

    def _spec(self) -> TreeSpec:
        return tree_spec(self._parameters, spreads=self._spreads)

    def _sql_types(self) -> dict[str, Literal["class", "prob"]]:
        return {"class": "class", "probability": "prob"}

    def _task(self) -> Task:
        return "classification"

    def _classes(self) -> Vector:
        return self._parameters.reader.response

    def _predicted_class(self, newdata: Any) -> pd.Series:
        return self.predict(newdata)

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        return self.predict(newdata, type="probability")

    def _leaf(self, newdata: Any) -> pd.Series:
        data = self._call.request.data
        return leaves_by_spec(
            self._spec(), data.loc[self._rows.index] if newdata is None else newdata
        )

    def _before_saving(self) -> None:
        if self._parameters.evaluation is None:
            self._parameters = replace(self._parameters, evaluation=str(self.evaluate()))

    def _check_restored(self) -> None:
        self._parameters.tree.check(self._parameters.reader.level_counts, len(self.levels))


class J48Tree(WekaTree):
    """The result of `J48`."""

    engine = "j48"
    _spreads = True
    _learn = staticmethod(learn_j48)

    def _arguments(self) -> dict[str, Any]:
        return {"control": self._parameters.control}

    @classmethod
    def _from_r(cls, item: object) -> Self:
        raise DataError("R keeps its tree in Java, outside the file; fit it again")

    def _probes(self) -> list[Probe]:
        from rparity.rweka._probes import probes

        return probes(self)

    def _text(self) -> str:
        return j48_text(
            self._parameters.tree,
            self._parameters.reader.columns,
            self.levels,
            self._parameters.control,
        )

    def _all_rows(self) -> tuple[Floats, pd.Index]:
        request = self._call.request
        if self._rows.index.equals(request.data.index):
            return self._rows.cases.values, self._rows.index
        new = self._parameters.reader.read(request.data, self._tested())
        rows = (
            self._parameters.reader.complete(new)
            if request.na_action
            else np.full(len(new.index), True)
        )
        if rows.sum() != len(self._rows.index):
            warn(
                f"As in R, the probabilities are of {rows.sum():,} rows of the data, while the fit "
                f"and its predicted classes have {len(self._rows.index):,}. "
                "Pass newdata to choose.",
                RQuirkWarning,
            )
        return new.values.compress(rows, axis=1), new.index[rows]


class Id3Tree(WekaTree):
    """The result of `Id3`."""

    engine = "id3"
    _spreads = False

    @staticmethod
    def _learn(control: WekaControl, cases: Cases, job: Job) -> Tree:
        return learn_id3(cases, job)

    def _arguments(self) -> dict[str, Any]:
        return {}

    def _text(self) -> str:
        return id3_text(self._parameters.tree, self._parameters.reader.columns, self.levels)

    @staticmethod
    def _check(reader: Reader, values: Floats) -> None:
        columns = reader.columns
        if numeric := labels_where(columns, reader.level_counts == NUMERIC):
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
