"""A fitted C5.0 model."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, truncated, whole_number
from rparity._core.errors import ArgumentError, RQuirkWarning, warn
from rparity._core.formula.rows import checked_na_action
from rparity._core.model.call import Call
from rparity._core.model.model import Task
from rparity._core.model.probe import Probe
from rparity._core.model.scoring import SqlModel
from rparity._core.results import Text
from rparity._core.trees.leaves import leaves_by_spec
from rparity._core.trees.picture import wants_text_leaves
from rparity._core.trees.spec import TreeSpec
from rparity._core.values.names import collated
from rparity._core.values.vector import Vector
from rparity.c50._controls import C50Control
from rparity.c50._data import Reader
from rparity.c50._kernels.tree import Singles
from rparity.c50._parts import Parameters, Report, Training
from rparity.c50._spec import picture, tree_spec
from rparity.c50._texts.files import costs_file, model_file, names_file
from rparity.c50._texts.overview import call_block, overview
from rparity.c50._texts.reading import read_model_file
from rparity.c50._texts.report import output
from rparity.c50._training.costs import costs_in_force
from rparity.c50._training.evaluation import boost_results, evaluations
from rparity.c50._training.run import Result
from rparity.c50._voting import Classifier, DecisionTree, predict_together

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rparity._core.rfile.objects import RObject
    from rparity._core.sql.expressions import Term
    from rparity._core.sql.query import Query

# R takes every line of the output that ends like "(48/1)" for a leaf or a rule. A rule's condition
# on an interval such as "[1,2)" is spared: R cannot fit such levels.
_COUNTED_LINE = re.compile(r"^(?!\t.* = .*,).*\d\)$", re.MULTILINE)


_USAGE = re.compile(r"^\t *(\d+\.\d\d)%\t(.*)$", re.MULTILINE)


class C50Model(SqlModel):
    """The result of `C5_0`: a tree or a rule set, or several that boosting made."""

    engine = "c50"

    _parameters: Parameters
    _training: Training | None
    _run: Result  # only a fresh fit has it, to write its texts from

    @classmethod
    def _of(
        cls, call: Call, reader: Reader, run: Result, costs: pd.DataFrame | None, rows: Training
    ) -> Self:
        is_weighted = run.training.weights is not None
        parameters = Parameters(
            reader, run.control, run.trials, run.makes_rules, costs, len(rows.index), is_weighted
        )
        model = cls(call, parameters, None, rows)
        model._run = run
        return model

    @overload
    def predict(
        self, newdata: Any = ..., type: Literal["class"] = ..., **options: Any
    ) -> pd.Series: ...
    @overload
    def predict(
        self, newdata: Any = ..., *, type: Literal["prob"], **options: Any
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self, newdata: Any = ..., type: str = ..., **options: Any
    ) -> pd.Series | pd.DataFrame: ...
    def predict(  # type: ignore[misc]
        self,
        newdata: Any = None,
        type: str = "class",
        *,
        trials: int | None = None,
        na_action: str = "na.pass",
    ) -> pd.Series | pd.DataFrame:
        """Predict new rows, or else those of the fit.

        Args:
            newdata: A data frame.
            type: "class", or "prob" for a column with each class's probability.
            trials: Use only the first so many trials of a boosted model.
            na_action: With "na.omit", incomplete rows are left out.

        Returns:
            The classes, or a column of probabilities for each.

        Examples:
            >>> from rparity import datasets, fit
            >>> m = fit("Species ~ .", datasets.iris(), engine="c50")
            >>> m.predict(datasets.iris().iloc[[0, 70]]).tolist()
            ['setosa', 'virginica']
        """
        kind, reader = self._checked_type(type), self._parameters.reader
        classifiers, na_action = self._classifiers, checked_na_action(na_action)
        count = len(classifiers) if trials is None else truncated("trials", trials, 1)
        if count > len(classifiers):
            warn(
                f"'trials' should be <= {len(classifiers)} for this object. "
                f"Predictions generated using {len(classifiers)} trials"
            )
        if newdata is None:
            values, index, _ = self._required(self._training, "predict() without newdata")
        else:
            tested = np.concatenate([classifier.tested for classifier in classifiers])
            values, index = reader.values(newdata, tested, na_action)
        labels, probabilities = predict_together(classifiers[:count], values, len(self.levels))
        if kind == "prob":
            return pd.DataFrame(probabilities, index=index, columns=self.levels)
        return reader.response.predicted(labels, index)

    def summary(self) -> Text:
        """The trees or rules, their errors, and the use of each predictor."""
        return Text(f"{call_block(self._call.echo())}\n{self.output}")

    def C5imp(self, metric: str = "usage", *, pct: bool = True) -> pd.DataFrame:
        """The importance of each predictor, in the column `Overall`, from the largest down.

        Args:
            metric: "usage" is the percentage of the training rows whose class depends on the
                predictor, and "splits" counts its tests.
            pct: Give the tests as a percentage of all.

        Returns:
            A row for each predictor.

        Examples:
            >>> from rparity import datasets, fit
            >>> m = fit("Species ~ .", datasets.iris(), engine="c50")
            >>> m.C5imp().head(2)
                          Overall
            Petal.Length   100.00
            Petal.Width     66.67
        """
        names, as_percentage = self.predictors, flag("pct", pct)
        if choice("metric", metric, ("usage", "splits"), abbreviated=False) == "usage":
            named = {p.shown: p.name for p in self._parameters.reader.schema.predictors}
            usage = _USAGE.findall(self.output.partition("\tAttribute usage:")[2])
            found = {named[shown]: float(share) for share, shown in usage}
        else:
            tests = Counter(names[p] for c in self._classifiers for p in c.tested.tolist())
            found = {name: float(tests[name]) for name in collated(tests)}
        unused = [name for name in names + ["case weight"] * self.caseWeights if name not in found]
        overall = pd.Series(found | dict.fromkeys(unused, 0.0))
        if metric == "splits" and as_percentage:
            overall = overall / overall.sum() * 100
        return overall.sort_values(ascending=False, kind="stable").to_frame("Overall")

    def plot(
        self,
        trial: int = 0,
        *,
        subtree: int | None = None,
        type: str = "extended",
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the tree of one trial, counted from 0, or its part under the node `subtree`.

        Args:
            trial: The trial's number.
            subtree: The number of a node in the picture.
            type: With "simple" the leaves are text instead of bars, and take less room.
            ax: The axes to draw on.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets, fit
            >>> m = fit("Species ~ .", datasets.iris(), engine="c50")
            >>> ax = m.plot(type="simple")
        """
        from rparity._core.trees.panels import draw_panels

        simple = wants_text_leaves(type)
        classifiers = self._classifiers
        last = len(classifiers) - 1
        classifier = classifiers[min(whole_number("trial", trial, 0), last)]
        if not isinstance(classifier, DecisionTree):
            raise ArgumentError("Only a tree can be drawn; print summary() to see the rules.")
        if trial > last:
            warn(f"Only {last + 1} trials are in the model. Setting 'trial' to {last}.")
        root = 1 if subtree is None else whole_number("subtree", subtree)
        spec = tree_spec(classifier, self._parameters.reader)
        return draw_panels(picture(spec, root), ax, simple=simple)

    @property
    def boostResults(self) -> pd.DataFrame | None:
        """The size and the errors of each trial, numbered from 1; None unless several were kept."""
        results = self._checked_report().boost_results
        return None if results is None else results.copy()

    @property
    def call(self) -> str:
        """The call as R would show it."""
        return self._call.echo()

    @property
    def caseWeights(self) -> bool:
        """Whether the fit had weights."""
        return self._parameters.is_weighted

    @property
    def control(self) -> C50Control:
        """The controls, with the seed that was used."""
        return self._parameters.control

    @property
    def cost(self) -> str:
        """C5.0's costs file."""
        return costs_file(self._parameters.cost_matrix)

    @property
    def costMatrix(self) -> pd.DataFrame | None:
        """The costs as they were given."""
        return None if self._parameters.cost_matrix is None else self._parameters.cost_matrix.copy()

    @property
    def dims(self) -> tuple[int, int]:
        """The number of rows and of predictors."""
        return self._parameters.rows, len(self.predictors)

    @property
    def levels(self) -> list[str]:
        """The classes."""
        return list(self._parameters.reader.schema.levels)

    @property
    def names(self) -> str:
        """C5.0's names file."""
        schema = self._parameters.reader.schema
        return names_file(schema, self.control.label, weighted=self.caseWeights)

    @property
    def output(self) -> str:
        """The engine's report, which is the body of the summary."""
        return self._checked_report().output

    @property
    def predictors(self) -> list[str]:
        """The names of the predictors."""
        return [predictor.name for predictor in self._parameters.reader.schema.predictors]

    @property
    def rbm(self) -> bool:
        """Whether the model is made of rules."""
        return self._parameters.makes_rules

    @property
    def rules(self) -> str:
        """C5.0's rules file, which is empty for trees."""
        return self._model_file if self.rbm else ""

    @property
    def size(self) -> float | np.ndarray:
        """The leaves or rules: an array for boosting, or NaN if boosting was abandoned."""
        sizes = self._report.sizes
        if len(sizes) > 1:
            return sizes.astype(int)
        return int(sizes[0]) if self._parameters.trials == 1 else math.nan

    @property
    def tree(self) -> str:
        """C5.0's tree file, which is empty for rules."""
        return "" if self.rbm else self._model_file

    @property
    def trials(self) -> pd.Series:
        """The trials that were `Requested`, and the `Actual` number kept."""
        return pd.Series({"Requested": self._parameters.trials, "Actual": len(self._classifiers)})

    @property
    def xlevels(self) -> dict[str, list[str]]:
        """The levels of each discrete predictor."""
        return self._parameters.reader.levels()

    @property
    def _costs(self) -> Singles | None:
        return costs_in_force(self._parameters.cost_matrix, self._parameters.reader.schema.levels)

    @cached_property
    def _model_file(self) -> str:
        return self._parameters.model_file or model_file(self._run)

    @cached_property
    def _classifiers(self) -> list[Classifier]:
        return read_model_file(self._model_file, self._parameters.reader.schema, self._costs)

    @cached_property
    def _report(self) -> Report:
        if self._parameters.report:
            return self._parameters.report
        run, found = self._run, evaluations(self._run)
        text, sizes = output(run, found), [float(c.size) for c in run.classifiers]
        if len(sizes) == 1:
            sizes = [len(_COUNTED_LINE.findall(text)) if run.trials == 1 else math.nan]
        return Report(
            text, np.array(sizes, float), boost_results(run, found), len(run.ensemble.dropped)
        )

    def _checked_report(self) -> Report:
        if self._report.replaced_rows:
            warn(
                f"Boosting stopped early, so as in R up to {self._report.replaced_rows} of the "
                "hardest rows are replaced by others in the training errors and the attribute "
                "usage. Use predict() for the true training error.",
                RQuirkWarning,
            )
        return self._report

    def _text(self) -> str:
        lines = overview(self._parameters, self._report.sizes, self._costs is not None)
        return "\n".join([call_block(self.call), *lines])

    def _spec(self) -> TreeSpec:
        first, *others = self._classifiers
        if others or not isinstance(first, DecisionTree):
            raise self._lacks("single tree")
        return tree_spec(first, self._parameters.reader)

    def _checked_type(self, type: str) -> Literal["class", "prob"]:
        if choice("type", type, ("class", "prob")) == "class":
            return "class"
        if self._costs is not None:
            raise ArgumentError(
                "A model with costs gives no probabilities, since they could contradict its "
                'classes. Use type="class", or fit without costs.'
            )
        return "prob"

    def _sql_columns(self, query: "Query", type: str | None) -> Mapping[str, "Term"]:
        from rparity.c50._sql import sql_columns

        output = self._checked_type(type or "class")
        return sql_columns(query, self._parameters.reader, self._classifiers, output)

    def _task(self) -> Task:
        return "classification"

    def _classes(self) -> Vector:
        return self._parameters.reader.response

    def _predicted_class(self, newdata: Any) -> pd.Series:
        return self.predict(newdata)

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        return self.predict(newdata, type="prob")

    def _leaf(self, newdata: Any) -> pd.Series:
        if newdata is None:
            rows = self._required(self._training, "The leaf of a training row").rows
            newdata = self._call.request.data.iloc[rows]
        return leaves_by_spec(self._spec(), newdata)

    def _importance(self) -> pd.Series:
        return self.C5imp()["Overall"].reindex(self.predictors)

    def _arguments(self) -> dict[str, Any]:
        fitted = self._parameters
        control = replace(fitted.control, seed=None) if fitted.control._draw else fitted.control
        own = {"trials": fitted.trials, "rules": fitted.makes_rules, "costs": fitted.cost_matrix}
        return own | {"control": control}

    def _before_saving(self) -> None:
        texts = {"model_file": self._model_file, "report": self._report}
        self._parameters = replace(self._parameters, **texts)  # type: ignore[arg-type]

    def _check_restored(self) -> None:
        if not (self._parameters.model_file and self._parameters.report and self._classifiers):
            raise ValueError("it lacks its classifiers")

    def _probes(self) -> list[Probe]:
        from rparity.c50._probes import probes

        return probes(self)

    @classmethod
    def _from_r(cls, item: "RObject") -> Self:
        from rparity.c50._from_r import parts_from_r

        return cls(*parts_from_r(item))
