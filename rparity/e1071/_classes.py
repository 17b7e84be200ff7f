"""The fitted naive Bayes classifier."""

import math
from dataclasses import dataclass
from typing import Any, Literal, Self, overload

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, number
from rparity._core.errors import DataError, RQuirkWarning, listing, warn
from rparity._core.formula.replay import Recipe, Replay
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import Formula, Name, joined
from rparity._core.formula.x_and_y import as_table
from rparity._core.model import probe
from rparity._core.model.call import Call
from rparity._core.model.from_r import deparsed
from rparity._core.model.model import Model, Task
from rparity._core.model.probe import Probe
from rparity._core.rfile.objects import RObject
from rparity._core.values.arithmetic import log
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_numbers
from rparity._core.values.frames import column
from rparity._core.values.layout import matrix_lines
from rparity._core.values.table import OneWayTable, TwoWayTable
from rparity._core.values.vector import Vector, factor_of
from rparity.e1071._tables import Conditional, posteriors

_THRESHOLD = 0.001


@dataclass(frozen=True, eq=False)
class Parameters:
    """The size of each class, and the inputs' distributions within them."""

    classes: Vector
    counts: Floats
    inputs: list[Conditional]
    laplace: float
    title: str  # what R calls the response in print
    echo: str


class NaiveBayes(Model):
    """A classifier that takes its inputs as independent within each class."""

    engine = "naiveBayes"
    _parameters: Parameters
    _observed: None
    _training: None

    @property
    def apriori(self) -> OneWayTable:
        """The rows of each class."""
        return OneWayTable(self._parameters.counts.astype(int), self._class_index())

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """For each input, a row for each class: the levels' shares, or `mean` and `sd`."""
        return {each.name: self._table(each) for each in self._parameters.inputs}

    @property
    def levels(self) -> list[str]:
        """The classes."""
        return list(self._parameters.classes.levels)

    @property
    def isnumeric(self) -> pd.Series:
        """For each input, whether it is taken as normal."""
        return pd.Series({each.name: each.levels is None for each in self._parameters.inputs})

    @overload
    def predict(
        self,
        newdata: Any = ...,
        type: Literal["class"] = ...,
        *,
        threshold: float = ...,
        eps: float = ...,
    ) -> pd.Series: ...

    @overload
    def predict(
        self, newdata: Any = ..., type: str = ..., *, threshold: float = ..., eps: float = ...
    ) -> pd.DataFrame: ...

    def predict(
        self,
        newdata: Any = None,
        type: str = "class",
        *,
        threshold: float = _THRESHOLD,
        eps: float = 0,
    ) -> pd.Series | pd.DataFrame:
        """The most probable class of each row, or the probabilities.

        Args:
            newdata: A data frame; by default the training data. Inputs that are missing in a row,
                or at a level that the fit has not seen, are left out of that row's product.
            type: "class", or "raw" for the probabilities.
            threshold: What stands in for a probability, density or deviation of at most `eps`.
            eps: See `threshold`.

        Returns:
            A Series; for "raw", a data frame with a column for each class.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.e1071 import naiveBayes
            >>> iris = datasets.iris()
            >>> naiveBayes("Species ~ .", iris).predict(iris.iloc[[70]], "raw").round(3)
                setosa  versicolor  virginica
            70     0.0       0.161      0.839
        """
        wants_classes = choice("type", type, ("class", "raw")) == "class"
        if newdata is None:
            self._require_data("predict() without newdata")
        frame = self._call.request.data if newdata is None else as_table(newdata, "newdata")
        scores = self._scores(frame, number("threshold", threshold, 0), number("eps", eps))
        if not wants_classes:
            return pd.DataFrame(posteriors(scores).T, frame.index, self.levels)
        unknown = np.isnan(scores)
        codes = np.where(unknown.all(axis=0), -1, np.where(unknown, -np.inf, scores).argmax(axis=0))
        return self._classes().predicted(codes, frame.index)

    def _scores(self, frame: pd.DataFrame, threshold: float, eps: float) -> Floats:
        inputs, counts = self._parameters.inputs, self._parameters.counts
        absent = [each.name for each in inputs if each.name not in frame]
        if len(absent) == len(inputs):
            raise DataError(f"newdata has none of the model's inputs, {listing(absent)}.")
        if absent:
            warn(
                f"newdata has no column {listing(absent)}, so as in R the prediction does without "
                "it. An input that the formula computes must be a column of that name.",
                RQuirkWarning,
            )
        total = np.zeros((len(counts), len(frame)), dtype=np.longdouble)  # as in R's sum
        for each in inputs:
            if each.name in frame:
                total += each.log_likelihoods(column(frame, each.name), threshold, eps)
        return log(counts)[:, None] + total.astype(float)

    def _replay(self) -> Replay:
        """As in R, each input is the column of its name."""
        types = {
            each.name: factor_of(np.empty(0, np.int32), each.levels)
            if each.levels is not None
            else Vector("double", np.empty(0))
            for each in self._parameters.inputs
        }
        return Replay({n: Recipe(Name(n), {}, t) for n, t in types.items()}, {}, columns=types)

    def _class_index(self) -> pd.Index:
        return pd.Index(self.levels, name=self._parameters.title)

    def _table(self, each: Conditional) -> pd.DataFrame:
        kind = pd.DataFrame if each.levels is None else TwoWayTable
        names = pd.Index(("mean", "sd") if each.levels is None else each.levels, name=each.name)
        return kind(each.cells.copy(), self._class_index(), names)

    def _text(self) -> str:
        counts = self._parameters.counts
        lines = ["", "Naive Bayes Classifier for Discrete Predictors", "", "Call:"]
        lines += [self._parameters.echo, "", "A-priori probabilities:"]
        lines += [repr(OneWayTable(counts / counts.sum(), self._class_index())), ""]
        lines += ["Conditional probabilities:"]
        for each in self._parameters.inputs:
            lines += [repr(self._table(each))] if each.levels is not None else self._normals(each)
            lines.append("")
        return "\n".join(lines)

    def _normals(self, each: Conditional) -> list[str]:
        # R's mean of no numbers is NaN, but that of a class without rows is NA.
        means = zip(format_numbers(each.cells[:, 0]), self._parameters.counts, strict=True)
        columns = [
            [
                text.replace(" NA", "NA").replace("NA", "NaN") if rows else text
                for text, rows in means
            ],
            format_numbers(each.cells[:, 1]),
        ]
        titles = self._parameters.title, each.name
        return matrix_lines(self.levels, ["[,1]", "[,2]"], columns, titles=titles)

    def _task(self) -> Task:
        return "classification"

    def _classes(self) -> Vector:
        return self._parameters.classes

    def _predicted_class(self, newdata: Any) -> pd.Series:
        return self.predict(newdata)

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        return self.predict(newdata, "raw")

    def _arguments(self) -> dict[str, Any]:
        if math.isnan(self._parameters.laplace):
            raise self._lacks("record of R's formula and laplace, so it cannot be updated")
        return {"laplace": self._parameters.laplace}

    def _probes(self) -> list[Probe]:
        cells = [each.cells.ravel() for each in self._parameters.inputs]
        shown = [probe.text("print", "m", lambda: self)] if self._parameters.title == "Y" else []
        return [
            *shown,
            *probe.public(
                probe.exact("apriori", "m$apriori", lambda: self.apriori),
                probe.numbers("tables", "lapply(m$tables, t)", lambda: np.concatenate(cells)),
            ),
            probe.labels("classes", "predict(m, data)", self.predict),
            probe.numbers(
                "raw", 'predict(m, data, type = "raw")', lambda: self.predict(type="raw")
            ),
        ]

    @classmethod
    def _from_r(cls, item: RObject) -> Self:
        prior = item["apriori"]
        inputs = [
            Conditional(
                name,
                tuple(table.dimnames[1]) if "table" in table.classes else None,
                table.numbers(),
            )
            for name, table in item["tables"].items()
        ]
        title = (prior.attr("dimnames").names or ["Y"])[0]
        formula = Formula(Name(title), joined("+", [Name(each.name) for each in inputs]))
        columns = dict.fromkeys([title, *(each.name for each in inputs)])
        request = Request(formula, pd.DataFrame(columns=list(columns)), {}, None, {})
        classes = factor_of(np.empty(0, np.int32), prior.dimnames[0])
        echo = deparsed(item["call"])
        parameters = Parameters(classes, prior.numbers().ravel(), inputs, math.nan, title, echo)
        return cls(Call("e1071", "naiveBayes", request, echoed=echo), parameters)

    def _check_restored(self) -> None:
        count = len(self.levels)
        shapes = [
            each.cells.shape == (count, 2 if each.levels is None else len(each.levels))
            for each in self._parameters.inputs
        ]
        if self._parameters.counts.shape != (count,) or not all(shapes):
            raise ValueError("its tables do not fit its classes")
