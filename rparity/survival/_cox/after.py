"""What follows from a Cox fit for single rows: predictions, residuals and curves."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, whole_number
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
from rparity._core.formula.syntax import names_in
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.frames import as_data_frame, row_name
from rparity.survival._algebra import quadratic_forms, row_products
from rparity.survival._cox.curves import Baseline, hazards_until
from rparity.survival._cox.fit import CoxObserved, CoxParameters
from rparity.survival._cox.likelihood import Hazards, PartialLikelihood
from rparity.survival._curves.classes import Survfit
from rparity.survival._curves.function import confidence_of, origin_of
from rparity.survival._regression import SurvivalRegression
from rparity.survival._risk_sets import RiskSets
from rparity.survival._rows import calls_of, summed_by_group

if TYPE_CHECKING:
    from rparity._core.sql.expressions import Term
    from rparity._core.sql.query import Query

_PREDICTIONS = ("lp", "risk", "expected", "terms", "survival")
_REFERENCES = ("strata", "sample", "zero")
_RESIDUALS = ("martingale", "deviance", "score", "schoenfeld", "dfbeta", "dfbetas", "scaledsch")


class _Asked(NamedTuple):
    """The rows of a prediction. `index` is None for the fitted ones."""

    centred: Floats
    offset: Floats
    index: pd.Index | None  # type: ignore[assignment]


class CoxPredictor(SurvivalRegression):
    """The methods of a Cox model that go by row."""

    _parameters: CoxParameters
    _observed: CoxObserved | None

    def _rows(self, wanted: str) -> CoxObserved:
        """The fitted rows, with their strata."""
        observed = self._required(self._observed, wanted)
        if self._parameters.strata:
            self._required(observed.strata, f"{wanted}, in a model with strata,")
        return observed

    def _hazards(
        self,
        wanted: str,
        *,
        x: Floats | None = None,
        splits_ties: bool | None = None,
        offset: float | None = None,
    ) -> Hazards:
        """At the estimate, for the centred model matrix or other columns, about an `offset`."""
        own, observed = self._parameters, self._rows(wanted)
        x = self._asked(None).centred if x is None else x
        splits_ties = own.options.ties == "efron" if splits_ties is None else splits_ties
        sets = RiskSets(observed.times, observed.strata)
        model = PartialLikelihood(sets, x, observed.weights, splits_ties)
        return Hazards(
            model, observed.predictors - (own.mean_offset() if offset is None else offset)
        )

    def _no_columns(self) -> Floats:
        return np.empty((self._parameters.inputs.rows, 0))

    def _asked(self, newdata: Any) -> _Asked:
        own = self._parameters
        if newdata is None:
            x, offset, index = self._model_matrix(), self._model_frame().offset, None
        else:
            new = own.inputs.on(newdata)
            x, offset, index = new.x, new.offset, new.index
        x -= own.means
        return _Asked(x, np.zeros(len(x)) if offset is None else offset, index)

    def _strata_asked(self, newdata: Any) -> Ints:
        if newdata is not None:
            return self._new_strata(newdata)
        observed = self._rows("This prediction")
        return np.zeros(len(observed.weights), int) if observed.strata is None else observed.strata

    def predict(
        self,
        newdata: Any = None,
        type: str = "lp",
        *,
        se_fit: bool = False,
        terms: Any = None,
        reference: str | None = None,
    ) -> Any:
        """Predict for new rows, or for the fitted ones. A row with a missing input gives NaN.

        Args:
            newdata: A data frame; for "expected" and "survival" it must hold the response.
            type: "lp", the linear predictor; "risk", its exponential; "terms", its parts;
                "expected", the events expected in the row's follow-up; or "survival", the chance
                of none.
            se_fit: Give `fit` and `se_fit`.
            terms: The terms for type "terms"; by default all.
            reference: What has the predictor 0: the means of the row's stratum ("strata", the
                default but for terms), `means` ("sample"), or zeros ("zero").

        Returns:
            A Series, or for terms a frame.

        Examples:
            >>> from rparity import datasets, survival
            >>> m = survival.coxph("Surv(time, cens) ~ horTh + pnodes", datasets.GBSG2())
            >>> m.predict({"horTh": ["yes"], "pnodes": [3]}, "risk").round(3).tolist()
            [0.623]
        """
        kind, se_fit = choice("type", type, _PREDICTIONS), flag("se_fit", se_fit)
        if kind in ("expected", "survival"):
            fit, errors, index = self._expected(newdata, se_fit)
            if kind == "survival":
                fit = np.exp(-fit)
                errors = None if errors is None else errors * fit
            return self._prediction(fit, errors, index)
        usual = "sample" if kind == "terms" else "strata"
        centre = usual if reference is None else choice("reference", reference, _REFERENCES)
        centre = "sample" if centre == "strata" and not self._parameters.strata else centre
        if kind == "terms":
            rows = self._about(centre, newdata)
            covariance = self._covariance() if se_fit else None
            return self._term_predictions(rows.centred, terms, covariance, rows.index)
        if se_fit:
            rows, own = self._about(centre, newdata), self._parameters
            fit, index = row_products(rows.centred, own.beta) + rows.offset, rows.index
            fit, errors = (
                fit - own.mean_offset(),
                np.sqrt(quadratic_forms(rows.centred, own.variance)),
            )
        else:
            (fit, index), errors = self._predictors(centre, newdata), None
        if kind == "risk":
            with np.errstate(over="ignore"):
                fit = np.exp(fit)
            # The delta method has the risk itself here.
            errors = None if errors is None else errors * np.sqrt(fit)
        return self._prediction(fit, errors, index)

    def _predictors(self, reference: str, newdata: Any) -> tuple[Floats, pd.Index | None]:
        own = self._parameters
        if newdata is None:
            fit, index = (
                self._required(self._observed, "predict() without newdata").predictors,
                None,
            )
        else:
            rows = self._asked(newdata)
            fit, index = row_products(rows.centred, own.beta) + rows.offset, rows.index
        if reference == "strata":
            return fit - np.append(self._centres(), np.nan)[self._strata_asked(newdata)], index
        if reference == "zero" and own.means.any():
            return fit + (own.means @ own.beta - own.mean_offset()), index
        return fit, index

    def _centres(self) -> Floats:
        """What each stratum's predictors are measured from."""
        own = self._parameters
        if own.strata_centres is None:
            raise DataError(
                "R saved this model without its strata's means, which the default reference needs. "
                "Pass reference='sample', or fit it in R with model = TRUE."
            )
        return own.strata_centres + own.mean_offset()

    def _about(self, reference: str, newdata: Any) -> _Asked:
        """The rows, less the reference."""
        rows = self._asked(newdata)
        if reference == "zero":
            return rows._replace(centred=rows.centred + self._parameters.means)
        if reference == "sample":
            return rows
        observed = self._rows("The means of the strata")
        weighted = np.c_[np.ones(len(observed.weights)), self._asked(None).centred]
        sums = summed_by_group(weighted * observed.weights[:, None], observed.strata)
        means = np.vstack([sums[:, 1:] / sums[:, :1], np.full(sums.shape[1] - 1, np.nan)])
        return rows._replace(centred=rows.centred - means[self._strata_asked(newdata)])

    @np.errstate(all="ignore")
    def _expected(self, newdata: Any, se_fit: bool) -> tuple[Floats, Floats | None, Any]:
        own, wanted = self._parameters, "The expected events"
        if newdata is None and not se_fit:
            return self._required(self._observed, wanted).expected, None, None
        rows, strata, observed = (
            self._asked(newdata),
            self._strata_asked(newdata),
            self._rows(wanted),
        )
        ends = [times for times in (observed.times.start, observed.times.stop) if times is not None]
        products = row_products(rows.centred, own.beta)
        risk = np.exp(products + rows.offset)
        if newdata is not None:
            if own.inputs.has_offset:
                warn("As in R, a new row's offset is added to its risk, not its lp.", RQuirkWarning)
                risk = np.exp(products) + rows.offset
            response = self._new_response(newdata, "This type of prediction")
            ends = list(response.T[:-1])
            risk[np.isnan(response).any(axis=1) | (strata < 0)] = np.nan
        hazards = self._hazards(wanted, x=None if se_fit else self._no_columns(), offset=0)
        variance = own.variance if se_fit else None
        hazard, spread = hazards_until(hazards, rows.centred, np.maximum(strata, 0), ends, variance)
        fit = observed.expected if newdata is None else hazard * risk
        return fit, None if spread is None else np.sqrt(spread) * risk, rows.index

    def _sql_columns(self, query: "Query", type: str | None) -> Mapping[str, "Term"]:
        from rparity._core.regression.sql import predictors
        from rparity._core.sql import functions
        from rparity.survival._sql import by_stratum

        own, kind = self._parameters, choice("type", type or "lp", ("lp", "risk"))
        (predictor,) = predictors(query, own.inputs, [own.beta])
        predictor = predictor - float(own.means @ own.beta)
        if own.strata:
            predictor = predictor - by_stratum(query, own.inputs, own.strata, self._centres())
        return {"prediction": predictor if kind == "lp" else functions.exp(query, predictor)}

    def fitted(self) -> pd.Series:
        """The linear predictors of the rows used."""
        return self.linear_predictors

    @property
    def _component_residuals(self) -> pd.Series:
        return self._used_rows().series(self._martingale())

    def _martingale(self) -> Floats:
        observed = self._required(self._observed, "A residual")
        return observed.times.event - observed.expected

    def residuals(
        self, type: str = "martingale", *, collapse: Any = None, weighted: bool | None = None
    ) -> Any:
        """The residuals.

        Args:
            type: "martingale", "deviance", "score", "dfbeta", "dfbetas" or "partial" by row; or
                "schoenfeld" or "scaledsch" by event, indexed by its time.
            collapse: Groups within which to add up the rows: an R expression as text, or an
                array; True for the model's cluster or id.
            weighted: Multiply by the case weights; by default only for "dfbeta" and "dfbetas".

        Returns:
            A Series, or a frame with a column for each coefficient if there are several.

        Examples:
            >>> from rparity import datasets, survival
            >>> m = survival.coxph("Surv(time, cens) ~ horTh + pnodes", datasets.GBSG2())
            >>> m.residuals("deviance").head(2).round(3).tolist()
            [0.306, 0.294]
        """
        kind = choice("type", type, (*_RESIDUALS, "partial"))
        is_weighted = kind.startswith("dfbeta") if weighted is None else flag("weighted", weighted)
        observed = self._required(self._observed, "A residual")
        weights = observed.weights if is_weighted else np.ones(len(observed.weights))
        if kind in ("schoenfeld", "scaledsch"):
            return self._schoenfeld(weights, kind == "scaledsch")
        if kind in ("score", "dfbeta", "dfbetas"):
            values = self._influences(kind, weights)
            found = self._by_row(values, None, self._parameters.inputs.design.names)
            return _as_in_r(self._collapsed(found, collapse))
        martingale = self._collapsed(self._by_row(self._martingale() * weights, None), collapse)
        if kind == "partial":
            if collapse is not None:
                raise ArgumentError("Partial residuals cannot be collapsed.")
            return self.predict(type="terms") + martingale.to_numpy()[:, None]
        if kind == "martingale":
            return martingale
        events = self._collapsed(self._by_row(observed.times.event, None), collapse).to_numpy()
        with np.errstate(all="ignore"):
            logs = np.where(events == 0, 0, events * np.log(events - martingale))
            return np.sign(martingale) * np.sqrt(-2 * (martingale + logs))

    def _hazards_for_residuals(self, kind: str) -> Hazards:
        if self._parameters.options.ties == "exact":
            raise ArgumentError(f"{kind} residuals are not available for the exact method.")
        if not len(self._parameters.slopes):
            raise ArgumentError(f"{kind} residuals are not defined for a null model.")
        return self._hazards("This residual")

    @np.errstate(all="ignore")
    def _influences(self, kind: str, weights: Floats) -> Floats:
        scores = self._hazards_for_residuals(kind).scores(weights)
        variance = self._parameters.model_variance
        if kind == "score":
            return scores
        return scores @ variance / (np.sqrt(variance.diagonal()) if kind == "dfbetas" else 1)

    def _scores(self) -> Floats:
        weights = self._required(self._observed, "The scores").weights
        return self._influences("score", weights)[:, ~np.isnan(self._parameters.slopes)]

    def _schoenfeld(self, weights: Floats, is_scaled: bool) -> Any:
        own, hazards = self._parameters, self._hazards_for_residuals("schoenfeld")
        sets = hazards.sets
        values = hazards.schoenfeld() * weights[sets.event_rows, None]
        if is_scaled:
            values = values @ own.model_variance * own.events + own.beta
        order = np.argsort(sets.event_set, kind="stable")
        times = sets.time[sets.event_set[order]]
        return _as_in_r(pd.DataFrame(values[order], times, own.inputs.design.names))

    def survfit(
        self,
        newdata: Any = None,
        *,
        se_fit: bool = True,
        conf_int: float = 0.95,
        conf_type: str = "log",
        stype: int = 2,
        ctype: int | None = None,
        censor: bool = True,
    ) -> Survfit:
        """The survival curves of new rows, of which incomplete ones are dropped.

        Args:
            newdata: A data frame; by default one row of `means`. If it has the strata's
                variables, each row gets its own stratum's curve, and otherwise every stratum's.
            se_fit: Give standard errors and limits, which need the inputs of the fit.
            conf_int: The coverage of the limits.
            conf_type: Their scale: "log", "log-log", "plain", "logit", "arcsin" or "none".
            stype: 2 for exp(-cumhaz), or 1 for Kalbfleisch and Prentice's product.
            ctype: 2 to split ties as Efron does, or 1 not to; by default as in the fit.
            censor: Keep the times that have no event.

        Returns:
            The curves. Without strata they share their times, and `surv` has a column for each.

        Examples:
            >>> from rparity import datasets, survival
            >>> m = survival.coxph("Surv(time, cens) ~ horTh + pnodes", datasets.GBSG2())
            >>> m.survfit({"horTh": ["no", "yes"], "pnodes": [3, 3]}).median()["50"].tolist()
            [1763.0, 2372.0]
        """
        own, observed, se_fit = self._parameters, self._rows("A curve"), flag("se_fit", se_fit)
        confidence = confidence_of(conf_int, conf_type)
        is_product = whole_number("stype", stype, 1, 2) == 1
        splits = None if ctype is None else whole_number("ctype", ctype, 1, 2) == 2
        if se_fit and len(own.slopes):
            self._required(self._training, "A curve's error, which se_fit=False leaves out,")
        columns = None if se_fit and len(own.slopes) else self._no_columns()
        splits = False if is_product else splits
        offset = own.mean_offset(weighted=True) if own.offset_means else 0
        hazards = self._hazards("A curve", x=columns, splits_ties=splits, offset=offset)
        baseline = Baseline(observed, hazards, own.variance if se_fit else None, is_product)
        rows, strata = self._curve_rows(newdata)
        risks = np.exp(row_products(rows.centred, own.beta) + rows.offset - offset)
        every, has_all_times = range(len(baseline.sizes)), flag("censor", censor)

        def curve(row: int, stratum: int) -> Any:
            whole = baseline.curve(stratum, rows.centred[row], risks[row], confidence)
            return whole if has_all_times else whole.take(whole.n_event > 0)

        labels = rows.index if len(risks) > 1 else None
        layout: dict[str, Any] = {"n": baseline.sizes, "_columns": labels}
        if strata is None:
            curves = [[curve(row, stratum) for stratum in every] for row in range(len(risks))]
            layout["_labels"] = pd.Index(own.strata) if len(every) > 1 else None
        else:
            curves = [[curve(row, stratum) for row, stratum in enumerate(strata.tolist())]]
            layout = {"n": baseline.sizes[strata], "_labels": rows.index}
        return Survfit(
            _curves=curves,
            _echo=f"survfit(formula = m{'' if newdata is None else ', newdata = newdata'})",
            _has_errors=se_fit,
            conf_int=confidence.level,
            conf_type=confidence.scale,
            t0=origin_of(observed.times),
            **layout,
        )

    def _curve_rows(self, newdata: Any) -> tuple[_Asked, Ints | None]:
        """The complete rows, and their strata if they have any."""
        own, terms = self._parameters, self._terms
        special = calls_of("strata", terms)
        if newdata is None:
            crossed = {label for term in terms.terms if len(term) > 1 for label in term}
            if crossed & special.keys():
                raise ArgumentError("A model with strata in an interaction needs newdata.")
            if crossed:
                warn(
                    "the model contains interactions; the default curve based on column means of "
                    "the X matrix is almost certainly not useful. Consider adding newdata."
                )
            offset = np.array([own.mean_offset(weighted=True)])
            return _Asked(np.zeros((1, len(own.means))), offset, None), None
        rows, given = self._asked(newdata), as_data_frame(newdata, "newdata")
        needed = {name for call in special.values() for name in names_in(call)}
        has_strata = bool(special) and needed <= {*given.columns, *own.inputs.replay.env}
        strata = self._new_strata(newdata) if has_strata else np.zeros(len(given), int)
        used = ~np.isnan(rows.centred).any(axis=1) & ~np.isnan(rows.offset) & (strata >= 0)
        if not used.any():
            raise DataError("newdata has no complete row.")
        complete = _Asked(rows.centred[used], rows.offset[used], given.index[used])
        return complete, strata[used] if has_strata else None

    def basehaz(self, newdata: Any = None, *, centered: bool = True) -> pd.DataFrame:
        """The cumulative hazard at each time.

        Args:
            newdata: Rows for which to give it, a column each, in place of `means`.
            centered: Without `newdata`, take it at `means`, and not at zeros.

        Returns:
            The columns `hazard` and `time`, and `strata` if there are any.

        Examples:
            >>> from rparity import datasets, survival
            >>> m = survival.coxph("Surv(time, cens) ~ horTh + pnodes", datasets.GBSG2())
            >>> m.basehaz().iloc[-1].round(3).to_dict()
            {'hazard': 1.301, 'time': 2659.0}
        """
        own, curves = self._parameters, self.survfit(newdata, se_fit=False)
        hazard, lengths = curves.cumhaz, curves.strata
        if not flag("centered", centered) and newdata is None:
            hazard = hazard * np.exp(-(own.means @ own.beta))
        if isinstance(hazard, pd.DataFrame):
            table = hazard.rename(columns=lambda label: f"hazard.{row_name(label)}")
        else:
            table = pd.DataFrame({"hazard": hazard})
        table["time"] = curves.time
        if lengths is not None:
            labels = lengths.index
            table["strata"] = pd.Categorical(labels.repeat(lengths.to_numpy()), labels.unique())
        return table


def _as_in_r(table: pd.DataFrame) -> Any:
    """A matrix of one column is a vector."""
    return table.iloc[:, 0].rename(None) if table.shape[1] == 1 else table
