"""What the regressions for classes and for ranks share."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, overload

import numpy as np
import pandas as pd

from rparity._core.arguments import choice
from rparity._core.errors import ArgumentError, RQuirkWarning, warn
from rparity._core.formula.frame import ModelFrame
from rparity._core.model.model import Task
from rparity._core.model.scoring import SqlModel
from rparity._core.random.stream import current_stream
from rparity._core.regression.comparison import likelihood_ratios, require_same_rows
from rparity._core.regression.fitting.packed import PackedMatrix
from rparity._core.regression.model import Regression
from rparity._core.regression.records import Parameters, UsedRows
from rparity._core.regression.results import LogLik, number_method
from rparity._core.regression.significance import chosen_test
from rparity._core.regression.tables import FrameTable
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector

if TYPE_CHECKING:
    from rparity._core.sql.expressions import Sql, Term
    from rparity._core.sql.query import Query

_TIE = 1e-5  # relative to the row's largest probability


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassParameters(Parameters):
    """The covariance is computed when it is first needed."""

    classes: Vector  # a factor without rows
    deviance: float
    edf: int
    weight: float  # that of all rows
    converged: bool
    covariance: Floats | None = None


class ClassObserved(NamedTuple):
    """The responses and the fitted probabilities, both with a column for each class."""

    rows: UsedRows
    shares: Floats
    weights: Floats
    probabilities: Floats


class ClassTraining(NamedTuple):
    """The variables of the rows used."""

    frame: ModelFrame


class ClassRegression(Regression, SqlModel):
    """A model of the probability of each class."""

    _parameters: ClassParameters
    _observed: ClassObserved | None
    _training: ClassTraining | None
    _comparison_title: ClassVar[str]

    def _probabilities_at(self, x: PackedMatrix) -> Floats:
        """Those of new rows, with a column for each class."""
        raise NotImplementedError

    def _sql_probabilities(self, query: "Query") -> list["Sql"]:
        """The same in SQL."""
        raise NotImplementedError

    def _computed_covariance(self) -> Floats:
        """The covariance, from the training rows."""
        raise NotImplementedError

    def _comparison_df(self) -> float:
        """The residual degrees of freedom that `anova` shows."""
        raise NotImplementedError

    def _covariance(self) -> Floats:
        covariance = self._parameters.covariance
        if covariance is None:
            covariance = self._computed_covariance()
            self._parameters = replace(self._parameters, covariance=covariance)
        return covariance

    def _before_saving(self) -> None:
        if self._training is not None:
            self._covariance()

    def _log_likelihood(self) -> LogLik:
        return LogLik(-self._parameters.deviance / 2, self.edf, self._parameters.weight)

    def _model_frame(self) -> ModelFrame:
        return self._required(self._training, "This result").frame

    def _packed(self) -> PackedMatrix:
        frame = self._model_frame()
        return PackedMatrix.of_design(self._parameters.inputs.design, frame.variables, len(frame))

    def _model_matrix(self) -> Floats:
        return self._packed().dense()

    def _distorting_weights(self) -> str | None:
        weights = self._required(self._observed, "This result").weights
        return "the weights" if (weights != 1).any() else None

    def _task(self) -> Task:
        return "classification"

    def _classes(self) -> Vector:
        return self._parameters.classes

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        if newdata is None:
            return self._by_class(self._required(self._observed, "This result").probabilities)
        self._warn_of_offset()
        new = self._parameters.inputs.on(newdata, with_offset=False)
        return pd.DataFrame(self._probabilities_at(new.packed), new.index, self.lev, copy=False)

    def _warn_of_offset(self) -> None:
        if self._parameters.inputs.has_offset:
            warn(f"As in R, {self.engine} predicts new rows without the offset.", RQuirkWarning)

    def _sql_columns(self, query: "Query", type: str | None) -> Mapping[str, "Term"]:
        from rparity._core.regression import sql
        from rparity._core.sql.query import class_column, probability_columns

        self._warn_of_offset()
        probabilities = list(map(query.kept, self._sql_probabilities(query)))
        if choice("type", type or "class", ("class", "probs")) == "probs":
            if self._is_logistic:
                return {"prediction": probabilities[1]}
            return probability_columns(probabilities, self._classes())
        if self._is_logistic:
            return class_column(sql.second_class(probabilities[1]), self._classes())
        return class_column(sql.likeliest_class(query, probabilities, _TIE), self._classes())

    @property
    def _is_logistic(self) -> bool:
        """Whether R keeps only the probability of the second of two classes."""
        return False

    def _predicted_class(self, newdata: Any) -> pd.Series:
        probabilities = self._probabilities(newdata)
        codes = self._chosen_classes(probabilities.to_numpy())
        return self._classes().predicted(codes, probabilities.index)

    def _chosen_classes(self, probabilities: Floats) -> Ints:
        if not self._is_logistic:
            return likeliest(probabilities)
        return np.where(np.isnan(probabilities[:, 1]), -1, probabilities[:, 1] > 0.5)

    def _by_class(self, values: Floats) -> pd.DataFrame:
        """Values of the rows used; under na.exclude, with NaN for the rows removed."""
        rows = self._used_rows()
        return rows.padded(pd.DataFrame(values, rows.index, self.lev, copy=True))

    def _as_in_r(self, by_class: pd.DataFrame) -> pd.DataFrame | pd.Series:
        """The columns that R shows of a table by class."""
        return by_class.iloc[:, 1].rename(None) if self._is_logistic else by_class

    @property
    def lev(self) -> list[str]:
        """The classes."""
        return list(self._classes().levels)

    @property
    def edf(self) -> int:
        """The number of parameters that the data determine."""
        return self._parameters.edf

    @property
    def convergence(self) -> int:
        """1 if the optimiser stopped at its limit of iterations, and otherwise 0."""
        return int(not self._parameters.converged)

    @property
    def fitted_values(self) -> pd.DataFrame | pd.Series:
        """The fitted probabilities of the rows used."""
        observed = self._required(self._observed, "fitted_values")
        table = pd.DataFrame(observed.probabilities, observed.rows.index, self.lev, copy=True)
        return self._as_in_r(table)

    @property
    def _component_deviance(self) -> float:
        return self._parameters.deviance

    @number_method
    def deviance(self) -> float:
        """Twice what the fit minimised: minus twice the log-likelihood, and any penalty."""
        return self._parameters.deviance

    def fitted(self) -> pd.DataFrame | pd.Series:
        """The fitted probabilities; under na.exclude, with NaN for the rows removed."""
        return self._as_in_r(self._probabilities(None))

    @overload
    def predict(self, newdata: Any = ..., type: Literal["class"] = ...) -> pd.Series: ...
    @overload
    def predict(self, newdata: Any = ..., type: str = ...) -> pd.DataFrame | pd.Series: ...
    def predict(self, newdata: Any = None, type: str = "class") -> pd.DataFrame | pd.Series:
        """Predictions for `newdata`, or for the rows of the fit.

        Args:
            newdata: A data frame. A row with a missing input gives NaN.
            type: "class", which as in R draws from the random stream to break near ties; or
                "probs" for a column for each class. A multinom of two classes gives the second's.

        Returns:
            A class, or the probabilities, for each row.

        Examples:
            >>> from rparity import datasets, nnet
            >>> m = nnet.multinom("Species ~ Sepal.Width", datasets.iris(), trace=False)
            >>> m.predict({"Sepal.Width": [2.5, 3.5]}).tolist()
            ['versicolor', 'setosa']
        """
        if choice("type", type, ("class", "probs")) == "class":
            return self._predicted_class(newdata)
        return self._as_in_r(self._probabilities(newdata))

    def anova(self, *others: "ClassRegression", test: str = "Chisq") -> FrameTable:
        """Likelihood-ratio tests, from the smallest model to the largest.

        Args:
            others: One or more further models of the same rows.
            test: "Chisq", or "none" to leave out the p-values.

        Returns:
            A table that prints as R's, with its numbers in `table`.

        Examples:
            >>> from rparity import datasets, mass
            >>> m = mass.polr("factor(gear) ~ mpg", datasets.mtcars())
            >>> m.anova(m.update("~ 1"))["LR stat."].round(2).tolist()
            [nan, 9.49]
        """
        models = self._with_others(others, type(self))
        if not others:
            raise ArgumentError(
                f"anova is not implemented for a single {self.engine} model. Pass another, "
                "as in m.anova(m.update('~ 1')), or test each term with m.drop1(test='Chisq')."
            )
        require_same_rows([model._parameters.inputs for model in models])

        def columns_of(model: ClassRegression) -> dict[str, float]:
            return {"Resid. df": model._comparison_df(), "Resid. Dev": model.deviance()}

        has_test = bool(chosen_test(test, ("Chisq",)))
        return likelihood_ratios(self._comparison_title, models, columns_of, "   Df", has_test)


def likeliest(probabilities: Floats) -> Ints:
    """R's `max.col`, or -1 for a row with NaN. Each member of a near tie draws a uniform."""
    best, tolerance = probabilities[:, 0], _TIE * probabilities.max(axis=1)
    members = np.ones(len(best), dtype=np.int32)
    # For each column: 1 if it is a new best, j if it is the j-th member of a tie, or else 0.
    places = np.zeros(probabilities.shape, dtype=np.int32)
    for column, values in enumerate(probabilities.T[1:], start=1):
        is_better, is_near = values > best + tolerance, values >= best - tolerance
        best = np.where(is_better, values, best)
        members = np.where(is_better, 1, members + is_near)
        places[:, column] = members * is_near
    takes_over, is_tie = places > 0, places > 1
    if ties := int(is_tie.sum()):
        takes_over[is_tie] = places[is_tie] * current_stream().uniforms(ties) < 1
    chosen = (takes_over * np.arange(len(places.T))).max(axis=1)
    return np.where(np.isnan(tolerance), -1, chosen)
