"""The trained model."""

import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import pandas as pd

from rparity._core.arguments import choice, flag, refuse_unknown, whole_number
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
from rparity._core.formula.frame import build_frame
from rparity._core.formula.rows import checked_na_action
from rparity._core.formula.syntax import names_in
from rparity._core.formula.terms import expand_terms
from rparity._core.formula.x_and_y import as_table
from rparity._core.model.model import Model, Task
from rparity._core.model.probe import Probe
from rparity._core.model.scoring import SqlModel
from rparity._core.results import Text
from rparity._core.rfile.objects import RObject
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.frames import as_data_frame, column
from rparity._core.values.vector import Vector
from rparity.caret import _importance
from rparity.caret._confusion import NORMS, ResampledConfusion, titled_table
from rparity.caret._importance import VarImp
from rparity.caret._preparing.preprocess import PreProcess
from rparity.caret._train.controls import ROW_LISTS, SUMMARIES, TrainControl
from rparity.caret._train.from_r import parts_from_r
from rparity.caret._train.grids import METHODS
from rparity.caret._train.probes import probes_of
from rparity.caret._train.records import Observed, Parameters, Recipe, TrainCall
from rparity.caret._train.resampling import with_labels
from rparity.caret._train.text import train_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rparity._core.sql.expressions import Term
    from rparity._core.sql.query import Query


class Train(SqlModel):
    """The best of some candidate models, with the scores of all of them."""

    engine = "train"
    _call: TrainCall
    _parameters: Parameters
    _observed: Observed | None
    _training: None
    _summary_function: Any = None  # no file keeps one of the user's own

    @property
    def method(self) -> str:
        """The name of the method."""
        return self._parameters.method

    @property
    def modelType(self) -> str:
        """Either "Classification" or "Regression"."""
        return self._task().capitalize()

    @property
    def levels(self) -> list[str] | None:
        """The classes."""
        return list(self._parameters.response.levels) or None

    @property
    def metric(self) -> str:
        """The measure that decided."""
        return self._parameters.metric

    @property
    def maximize(self) -> bool:
        """Whether more of it was better."""
        return self._parameters.maximize

    @property
    def perfNames(self) -> list[str]:
        """All the measures."""
        return list(self._parameters.measures)

    @property
    def results(self) -> pd.DataFrame:
        """For each candidate, the mean and the deviation of each measure."""
        return self._parameters.results.copy()

    @property
    def bestTune(self) -> pd.DataFrame:
        """The winner, under its label in `results`."""
        return self._parameters.best.copy()

    @property
    def resample(self) -> pd.DataFrame | None:
        """The scores on each resample, as `returnResamp` asked."""
        return None if self._parameters.resample is None else self._parameters.resample.copy()

    @property
    def pred(self) -> pd.DataFrame | None:
        """The held-out predictions, as `savePredictions` asked. `rowIndex` holds labels."""
        observed = self._required(self._observed, "pred")
        if observed.predictions is None:
            return None
        return with_labels(dict(observed.predictions), self._parameters.response, observed.labels)

    @property
    def finalModel(self) -> Model:
        """The engine's own model, which takes the dummy columns after pre-processing."""
        return self._parameters.final.model

    @property
    def preProcess(self) -> PreProcess | None:
        """The pre-processing of the final model."""
        estimates = self._parameters.preprocessing
        return None if estimates is None else PreProcess(estimates)

    @property
    def coefnames(self) -> list[str] | None:
        """The columns that the formula gave."""
        return None if self._parameters.coding is None else self._parameters.coding.names

    @functools.cached_property
    def control(self) -> TrainControl:
        """The controls, with the resamples in `index` and `indexOut`, and the `seeds`."""
        filled = self._rows_listed(ROW_LISTS) | {"seeds": self._required(self._observed, "").seeds}
        control = TrainControl()
        control._settle(**self._recipe().settings | filled)
        known = SUMMARIES.get(getattr(control.summaryFunction, "__name__", control.summaryFunction))  # type: ignore[arg-type]
        control._settle(summaryFunction=self._summary_function or known)
        return control

    @overload
    def predict(
        self, newdata: Any = ..., type: Literal["raw"] = ..., *, na_action: str | None = ...
    ) -> pd.Series: ...

    @overload
    def predict(
        self, newdata: Any = ..., type: str = ..., *, na_action: str | None = ...
    ) -> pd.DataFrame: ...

    def predict(
        self, newdata: Any = None, type: str = "raw", *, na_action: str | None = None
    ) -> pd.Series | pd.DataFrame:
        """Predict with the final model.

        Args:
            newdata: A data frame like the training data; by default the rows in use of those.
            type: "raw" for classes or numbers, or "prob".
            na_action: After a formula, incomplete rows are left out, as in R, and the index shows
                which remain. "na.pass" gives them to the engine.

        Returns:
            A Series; for "prob", a data frame with a column for each class.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.caret import train
            >>> cars = datasets.mtcars()
            >>> line = train("mpg ~ wt + hp", cars, method="lm", trControl={"method": "none"})
            >>> line.predict(cars.head(2)).round(2).tolist()
            [23.57, 22.58]
        """
        wants_probabilities, response = self._means_probabilities(type), self._parameters.response
        x = self._prepared(newdata, na_action)
        predictor = METHODS[self.method].predictor(self.finalModel, x, response)
        if wants_probabilities:
            return pd.DataFrame(predictor.probabilities(), x.index, self.levels)
        predicted = predictor.predicted().values
        return pd.Series(response.categorical(predicted) if self.levels else predicted, x.index)

    def format(self, digits: int = 7, showSD: bool = False) -> Text:
        """What R's `print(x, digits, showSD)` shows.

        Args:
            digits: The digits of the numbers.
            showSD: Add the deviation over the resamples to each measure.

        Returns:
            The text.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.caret import train
            >>> iris, folds = datasets.iris(), {"method": "cv", "number": 2}
            >>> tree = train("Species ~ .", iris, method="rpart", trControl=folds)
            >>> "mean (sd)" in str(tree.format(showSD=True))
            True
        """
        digits = whole_number("digits", digits, 1, 22)
        return Text(train_text(self._parameters, digits, flag("showSD", showSD)))

    def summary(self, **options: Any) -> Any:
        """The summary of the final model.

        Args:
            options: Arguments of that model's `summary`.

        Returns:
            That summary.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.caret import train
            >>> cars = datasets.mtcars()
            >>> line = train("mpg ~ wt + hp", cars, method="lm", trControl={"method": "none"})
            >>> round(float(line.summary().r_squared), 3)
            0.827
        """
        if not hasattr(self.finalModel, "summary"):
            raise self._lacks(f"summary, since {self.method} has none")
        return self.finalModel.summary(**options)

    def varImp(self, useModel: bool = True, scale: bool = True, **options: Any) -> VarImp:
        """How much each predictor matters.

        Args:
            useModel: Use the engine's own measure, if it has one. Otherwise each variable is
                scored alone: by its area under the ROC curve, or by the R² of a smooth curve.
            scale: Stretch the values from 0 to 100.
            options: `surrogates` and `competes`, for rpart.

        Returns:
            The importances, which print as R's and have `plot`.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.caret import train
            >>> cars = datasets.mtcars()
            >>> line = train("mpg ~ wt + hp", cars, method="lm", trControl={"method": "none"})
            >>> line.varImp(scale=False).importance["Overall"].round(2).tolist()
            [6.13, 3.52]
        """
        if flag("useModel", useModel) and _importance.has_own_measure(self.finalModel):
            title, table = self.method, _importance.of_model(self.finalModel, **options)
        else:
            refuse_unknown("varImp", options, ("useModel", "scale"))
            title, table = _importance.of_single_inputs(*self._inputs_and_response())
        return VarImp(_importance.stretched(table) if flag("scale", scale) else table, title)

    def confusionMatrix(
        self, norm: str = "overall", dnn: Sequence[str] | None = None
    ) -> ResampledConfusion:
        """The winner's held-out predictions against the truth.

        Args:
            norm: "overall" gives percentages of all, "average" the mean counts of a resample,
                and "none" the sums.
            dnn: The titles of the table's rows and columns.

        Returns:
            The table, which prints as R's.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.caret import train
            >>> iris, folds = datasets.iris(), {"method": "cv", "number": 2}
            >>> tree = train("Species ~ .", iris, method="rpart", trControl=folds)
            >>> int(tree.confusionMatrix("none").table.to_numpy().sum())
            150
        """
        norm, counts = choice("norm", norm, NORMS), self._parameters.confusion
        if counts is None:
            raise self._lacks("confusion matrix, which needs classes and a score for each resample")
        overview = self._parameters.overview
        cells = counts if norm == "none" else counts / overview.resamples
        cells = cells / long_sum(cells.T.ravel()) * 100 if norm == "overall" else cells
        table = titled_table(cells, self._parameters.response.levels, dnn)
        return ResampledConfusion(table, norm, overview.resamples, overview.title)

    def plot(
        self, ax: "Axes | None" = None, *, metric: str | None = None, main: str | None = None
    ) -> "Axes":
        """Draw the tuning profile: a measure against the parameters, with the winner marked.

        Args:
            ax: The axes to draw on; by default those of a new figure.
            metric: The measure; by default the one that decided.
            main: A title.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.caret import train
            >>> iris, folds = datasets.iris(), {"method": "cv", "number": 2}
            >>> tree = train("Species ~ .", iris, method="rpart", trControl=folds)
            >>> tree.plot(metric="Kappa").get_ylabel()
            'Kappa (Cross-Validation)'
        """
        from rparity.caret._pictures import draw_profile

        metric = self.metric if metric is None else choice("metric", metric, self.perfNames)
        return draw_profile(self._parameters, metric, ax, main)

    def update(self, formula: Any = None, data: Any = None, **changes: Any) -> Self:
        """Train again with changes.

        Args:
            formula: A formula in which the dot is the old side.
            data: Other data.
            changes: Other values of the arguments of `train`.

        Returns:
            The new trained model.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.caret import train
            >>> cars = datasets.mtcars()
            >>> line = train("mpg ~ wt + hp", cars, method="lm", trControl={"method": "none"})
            >>> line.update(". ~ . - hp").coefnames
            ['wt']
        """
        if self._call.has_formula:
            return super().update(formula, data, **changes)
        from rparity.caret import train

        if formula is not None:
            raise ArgumentError(
                "This model was trained on x and y, so it has no formula to change."
            )
        if data is None:
            self._require_data("update() without data=")
        request = self._call.request
        frame = as_data_frame(request.data if data is None else data)
        name = getattr(request.formula.response, "name", "")
        if name not in frame:
            raise DataError(f"data needs the predictors, and the response as the column {name!r}.")
        given = {**request.by_row, **self._arguments(), **changes}
        return train(frame.drop(columns=name), frame[name], **given)  # type: ignore[return-value]

    def _means_probabilities(self, type: str) -> bool:
        wanted = choice("type", type, ("raw", "prob")) == "prob"
        if wanted and not self.levels:
            raise ArgumentError("type='prob' needs classes, but this model is a regression.")
        return wanted

    def _sql_columns(self, query: "Query", type: str | None) -> Mapping[str, "Term"]:
        from rparity.caret._train.sql import sql_columns

        wanted = self._means_probabilities(type or "raw")
        return sql_columns(query, self._parameters, probabilities=wanted)

    def _recipe(self) -> Recipe:
        if self._parameters.recipe is None:
            raise DataError("R made this model, so its controls are not known. Call train() anew.")
        return self._parameters.recipe

    def _rows_listed(self, names: Sequence[str]) -> dict[str, Any]:
        """Some of `index`, `indexOut` and `indexFinal`."""
        if not names:
            return {}
        observed = self._required(self._observed, "The list of resamples")
        labels, final = observed.labels, observed.final_rows
        listed = {
            "index": {s.name: labels[s.training(len(labels))] for s in observed.splits},
            "indexOut": {s.name: labels[s.held_out(len(labels))] for s in observed.splits},
            "indexFinal": None if final is None else labels[final],
        }
        return {name: listed[name] for name in names}

    def _arguments(self) -> dict[str, Any]:
        recipe = self._recipe()
        settings = recipe.settings | self._rows_listed(recipe.listed_rows)
        if settings.get("summaryFunction") == ".summaryFunction":
            settings["summaryFunction"] = self._summary_function or _forgotten_summary
        arguments = recipe.arguments | {"trControl": settings}
        if grid := arguments["tuneGrid"]:
            arguments["tuneGrid"] = {
                name: values.categorical() if isinstance(values, Vector) else values
                for name, values in grid.items()
            }
        kept = self.finalModel._arguments() if recipe.of_final_model else {}
        return arguments | {name: kept[name] for name in recipe.of_final_model if name in kept}

    def _inputs_and_response(self) -> tuple[pd.DataFrame, Vector]:
        """As in R, the formula's columns as they were given: all rows, and no transformation."""
        self._require_data("This measure of importance")
        request = self._call.request
        formula = expand_terms(request.formula, list(request.data.columns)).formula
        name, *inputs = dict.fromkeys(n for n in names_in(formula) if n in request.data)
        y = column(request.data, name)
        x = request.data[inputs]
        if not self._call.has_formula and "weights" in request.by_row:
            x = x.assign(**{".weights": build_frame(request, "na.pass").weights})
        return x, y.as_factor() if self.levels else y

    def _prepared(self, newdata: Any, na_action: str | None) -> pd.DataFrame:
        """The rows as the final model takes them."""
        coding, estimates = self._parameters.coding, self._parameters.preprocessing
        if newdata is None:
            self._require_data("predict() without newdata")
            newdata = self._call.request.data.take(build_frame(self._call.request, "na.pass").rows)
        x = as_table(newdata, "newdata")
        if coding is not None:
            action = "na.omit" if na_action is None else checked_na_action(na_action)
            count, x = len(x), coding.matrix(*coding.variables(x, action))
            if na_action is None and len(x) < count:
                warn(
                    f"As in R, {count - len(x)} incomplete rows get no prediction. The index shows "
                    "which remain; na_action='na.pass' keeps them all.",
                    RQuirkWarning,
                )
        return x if estimates is None else estimates.applied(x)

    def _text(self) -> str:
        return train_text(self._parameters)

    def _task(self) -> Task:
        return "classification" if self._parameters.response.is_factor else "regression"

    def _classes(self) -> Vector:
        return self._parameters.response if self.levels else super()._classes()

    def _predicted_class(self, newdata: Any) -> pd.Series:
        self._classes()
        return self.predict(newdata, na_action="na.pass")

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        return self.predict(newdata, "prob", na_action="na.pass")

    def _value(self, newdata: Any) -> pd.Series:
        return (
            super()._value(newdata) if self.levels else self.predict(newdata, na_action="na.pass")
        )

    def _importance(self) -> pd.Series | None:
        if not _importance.has_own_measure(self.finalModel):
            return None
        return _importance.of_model(self.finalModel).max(axis="columns")

    def _probes(self) -> list[Probe]:
        return probes_of(self)

    @classmethod
    def _from_r(cls, item: RObject) -> Self:
        return cls(*parts_from_r(item))

    def _check_restored(self) -> None:
        method = METHODS[self.method]
        if self.finalModel.engine != method.engine:
            raise ValueError(f"its final model is not one of {self.method}")


def _forgotten_summary(*_: Any) -> None:
    raise DataError("No file keeps a summaryFunction of your own. Pass trControl= with it again.")
