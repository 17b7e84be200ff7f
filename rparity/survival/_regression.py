"""What Cox models and parametric ones do alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, DataError, listing
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.request import row_values
from rparity._core.model.scoring import SqlModel
from rparity._core.regression.model import Regression
from rparity._core.regression.protocol import ANCILLARY
from rparity._core.regression.records import ByRow
from rparity._core.results import Components
from rparity._core.survival.risk_sets import FollowUp
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.frames import as_data_frame, as_vector
from rparity._core.values.vector import Vector
from rparity.survival._algebra import matrix_by_rows, quadratic_forms, row_products
from rparity.survival._pairs import Concordance, Ranked, Weighting, concordance_of
from rparity.survival._rows import columns_by_term, new_strata


@dataclass(frozen=True, eq=False)
class SurvivalPrediction(Components):
    """What `predict(se_fit=True)` returns."""

    fit: Any
    se_fit: Any


class SurvivalRegression(Regression, SqlModel):
    """`_parameters` has `means` and `strata`, and `_training` has `frame`."""

    _parameters: Any

    def _task(self) -> Any:
        return "survival"

    def _value(self, newdata: Any) -> pd.Series:
        return self.predict(newdata)

    def _model_frame(self) -> ModelFrame:
        return self._required(self._training, "This result").frame

    def _model_matrix(self) -> Floats:
        return matrix_by_rows(self._model_frame(), self._parameters.inputs.design)

    def _assign(self) -> Ints:
        design = self._parameters.inputs.design
        numbers = [
            0,
            *(
                self._terms.labels.index(label) + 1
                for label in columns_by_term(self._parameters.inputs)
            ),
        ]
        further = len(self._estimates()) - len(design.names)
        return np.append(np.array(numbers)[design.assign], np.full(further, ANCILLARY))

    def _by_row(self, values: Floats, index: pd.Index | None, columns: Any = None) -> Any:
        """For new rows, or for the fitted ones if `index` is None."""
        labels = self._used_rows().index if index is None else index
        found: Any = (
            pd.Series(values, labels, copy=True)
            if values.ndim == 1
            else pd.DataFrame(values, labels, columns)
        )
        return self._used_rows().padded(found) if index is None else found

    def _prediction(
        self, fit: Floats, errors: Floats | None, index: pd.Index | None, columns: Any = None
    ) -> Any:
        values = self._by_row(fit, index, columns)
        if errors is None:
            return values
        return SurvivalPrediction(values, self._by_row(errors, index, columns))

    def _term_predictions(
        self, centred: Floats, terms: Any, covariance: Floats | None, index: pd.Index | None
    ) -> Any:
        """Each term's part of the linear predictor, with errors if a `covariance` is given."""
        columns = columns_by_term(self._parameters.inputs)
        chosen = list(columns) if terms is None else [terms] if isinstance(terms, str) else terms
        if not isinstance(chosen, Sequence) or any(name not in list(columns) for name in chosen):
            raise ArgumentError(f"terms must be among {listing(columns, 20)}, not {terms!r}.")
        beta = np.nan_to_num(self._estimates())
        fit, errors = np.zeros((2, len(centred), len(chosen)))
        for place, own in enumerate(columns[name] for name in chosen):
            fit[:, place] = row_products(centred[:, own], beta[own])
            if covariance is not None:
                errors[:, place] = quadratic_forms(centred[:, own], covariance[np.ix_(own, own)])
        known = None if covariance is None else np.sqrt(errors)
        return self._prediction(fit, known, index, list(chosen))

    def _collapsed(self, values: ByRow, collapse: Any) -> ByRow:
        """The sums by group of values by row. `collapse` is an expression, or values."""
        if collapse is None or collapse is False:
            return values
        request = self._call.request
        if collapse is True:
            collapse = request.by_row.get("cluster", request.by_row.get("id"))
            if collapse is None:
                raise ArgumentError("collapse=True needs a model with a cluster or an id.")
        given = row_values("collapse", collapse, request.data)
        if not isinstance(given, Vector):
            self._require_data("collapse= as an expression")
            given = self._parameters.inputs.replay.scope(request.data).column(given)
        rows = self._used_rows()
        if len(given) == request.row_count != len(rows.index):
            given = given.take(self._model_frame().rows)
        if len(given) != len(rows.index):
            raise DataError(f"collapse has {len(given)} values for {len(rows.index)} rows.")
        used = values[~rows.omitted] if len(values) != len(given) else values
        groups = as_vector(given, "collapse").as_factor().categorical()
        sums = used.groupby(np.asarray(groups.codes)).sum().drop(-1, errors="ignore")
        return sums.set_axis(groups.categories[sums.index])

    def _new_response(self, newdata: Any, wanted: str) -> Floats:
        inputs = self._parameters.inputs
        scope, recipe = inputs.replay.scope(newdata), inputs.replay.recipes[inputs.response]
        try:
            return scope.column(recipe.expression).values
        except (DataError, ValueError) as error:
            raise DataError(f"{wanted} needs the response in newdata. {error}") from None

    def _new_strata(self, newdata: Any) -> Ints:
        """Each new row's stratum, or -1 if it is missing; 0 in a model without strata."""
        own = self._parameters
        if not own.strata:
            return np.zeros(len(as_data_frame(newdata, "newdata")), int)
        return new_strata(self._terms, own.strata, own.inputs.replay.scope(newdata))

    def _ranked(self, newdata: Any, timefix: bool) -> Ranked:
        """The rows whose pairs a concordance compares."""
        raise NotImplementedError

    def _new_ranked(self, newdata: Any, risk: Floats, fix: bool) -> Ranked:
        """Incomplete rows are dropped."""
        response = self._new_response(newdata, "The concordance")
        used = ~(np.isnan(response).any(axis=1) | np.isnan(risk))
        strata = Vector("factor", self._new_strata(newdata), self._parameters.strata)
        used &= ~strata.missing()
        if not used.any():
            raise DataError("newdata has no complete row.")
        times = FollowUp.of(response[used])
        ranked = Ranked(
            times.with_near_ties_merged() if fix else times, risk[used], np.ones(used.sum())
        )
        if not strata.levels:
            return ranked
        kept = strata.take(used).without_unused_levels()
        numbers = [str(number) for number in range(1, len(kept.levels) + 1)]  # as R prints them
        return ranked._replace(strata=kept.values, strata_labels=numbers)

    def concordance(
        self,
        newdata: Any = None,
        *,
        timewt: str = "n",
        ymin: float | None = None,
        ymax: float | None = None,
        keepstrata: int = 10,
    ) -> Concordance:
        """The share of comparable pairs of rows that the model puts in the right order.

        Args:
            newdata: Other rows, with the response; by default those of the fit.
            timewt: The weight of each time: "n" (Harrell's), "S", "S/G", "n/G2" (Uno's) or "I".
            ymin: Times below it count as tied.
            ymax: Events after it are not compared.
            keepstrata: The most strata whose counts are shown apart.

        Returns:
            The concordance, its variance and the counts of pairs.

        Examples:
            >>> from rparity import datasets, survival
            >>> m = survival.coxph("Surv(time, cens) ~ horTh + pnodes", datasets.GBSG2())
            >>> round(m.concordance().concordance, 4)
            0.6533
        """
        weighting = Weighting.of(timewt, ymin, ymax)
        echo = f"concordance.{'survreg' if self.engine == 'survreg' else 'coxph'}(object = m)"
        return concordance_of({"m": self._ranked(newdata, True)}, weighting, keepstrata, echo)

    def model_matrix(self) -> pd.DataFrame:
        """The columns that have coefficients, for the rows used."""
        names = self._parameters.inputs.design.names
        return pd.DataFrame(self._model_matrix(), self._used_rows().index, names)

    @property
    def means(self) -> pd.Series:
        """The centre of each column. A Cox model has 0 for one of indicators."""
        return pd.Series(self._parameters.means, self._parameters.inputs.design.names, copy=True)

    @property
    def var(self) -> Floats:
        """The covariance of the estimates, without labels."""
        return self._covariance().copy()

    @property
    def naive_var(self) -> Floats | None:
        """The inverse of the information, if `var` is the robust covariance."""
        naive = self._parameters.naive_variance
        return None if naive is None else naive.copy()

    @property
    def iter(self) -> int:
        """The number of iterations."""
        return self._parameters.iterations

    @property
    def linear_predictors(self) -> pd.Series:
        """Those of the rows used, with the offset."""
        return self._used_rows().series(self._observed.predictors)

    def _bread(self) -> Floats:
        own, known = self._parameters, self._estimates().notna().to_numpy()
        variance = own.variance if own.naive_variance is None else own.naive_variance
        return variance[np.ix_(known, known)] * own.inputs.rows
