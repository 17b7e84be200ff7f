"""Fitted Cox models."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, number
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
from rparity._core.formula.deparse import deparse, deparse_lines
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.quote import call_of
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import Chain, Expression, Formula, FunctionCall, Group, Number
from rparity._core.model.call import Call
from rparity._core.model.probe import Probe
from rparity._core.regression.comparison import require_same_rows
from rparity._core.regression.fitting.blocks import one_blas_thread
from rparity._core.regression.results import LogLik
from rparity._core.regression.significance import chosen_test, confidence_level
from rparity._core.regression.tables import Anova, Column
from rparity._core.rfile.objects import RObject
from rparity._core.values.arrays import Floats
from rparity.survival._cox.after import CoxPredictor
from rparity.survival._cox.fit import Options, estimate, fit_cox, spreads_of
from rparity.survival._cox.from_r import cox_from_r
from rparity.survival._cox.likelihood import PartialLikelihood
from rparity.survival._cox.probes import cox_probes
from rparity.survival._cox.summary import CoxphSummary, chi_squared_tail, model_text, summary_of
from rparity.survival._cox.zph import CoxZph, Transform, scaled_residuals, score_tests, transformed
from rparity.survival._pairs import COUNTS, Ranked, Weighting, count_pairs
from rparity.survival._risk_sets import RiskSets
from rparity.survival._rows import columns_by_term

_ORDER = (
    *("formula", "data", "weights", "subset", "na.action", "init", "control", "ties"),
    *("singular.ok", "robust", "model", "method", "id", "cluster"),
)
_ROUNDING = 1e-14


class Coxph(CoxPredictor):
    """A Cox proportional hazards model, as `coxph` returns it."""

    engine = "coxph"

    @classmethod
    def _fitted(cls, request: Request, options: Options) -> Self:
        call = Call("survival", "coxph", request, options.in_r(), _ORDER)
        return cls(call, *fit_cox(request, options))

    @classmethod
    def _from_r(cls, item: RObject) -> Self:
        call, parts = cox_from_r(item)
        return cls(call, *parts)

    def _refitted_to(self, request: Request) -> Self:
        return self._fitted(request, self._parameters.options)

    def _arguments(self) -> dict[str, Any]:
        return dict(vars(self._parameters.options))

    def _before_saving(self) -> None:
        if self._parameters.concordance is None:
            clusters = self._rows("The concordance").clusters
            pairs = count_pairs(self._ranked(None, True)._replace(clusters=clusters), Weighting())
            error = np.sqrt(pairs.influence @ pairs.influence)
            found = np.r_[pairs.counts.sum(axis=0), pairs.concordance, error]
            self._parameters = replace(self._parameters, concordance=found)

    def _check_restored(self) -> None:
        own, observed = self._parameters, self._observed
        width, rows = len(own.inputs.design.names), own.inputs.rows
        if own.variance.shape != (width, width) or not len(own.slopes) == len(own.means) == width:
            raise ValueError("its coefficients do not suit its columns")
        if observed is not None:
            parts = *observed.times, observed.weights, observed.predictors, observed.strata
            if any(part is not None and part.shape != (rows,) for part in parts):
                raise ValueError("its values by row differ in length")
            if (
                observed.strata is not None
                and not np.isin(observed.strata, range(len(own.strata))).all()
            ):
                raise ValueError("its rows have unknown strata")

    def _probes(self) -> list[Probe]:
        return cox_probes(self)

    def _text(self) -> str:
        return model_text(self._parameters, self._call.echo())

    def _estimates(self) -> pd.Series:
        return pd.Series(self._parameters.slopes, self._parameters.inputs.design.names, copy=True)

    def _covariance(self) -> Floats:
        return self._parameters.variance

    def _log_likelihood(self) -> LogLik:
        own = self._parameters
        return LogLik(own.loglik[1], int(self._estimates().count()), own.events)

    def _ranked(self, newdata: Any, timefix: bool) -> Ranked:
        own = self._parameters
        if newdata is not None:
            return self._new_ranked(newdata, self._predictors("sample", newdata)[0], timefix)
        rows = self._rows("The concordance")
        clusters = None
        if "cluster" in self._call.request.by_row and self.rscore is not None:  # R omits an id
            clusters = self._required(rows.clusters, "The concordance, in a model with clusters,")
        return Ranked(rows.times, rows.predictors, rows.weights, rows.strata, clusters, own.strata)

    @property
    def _component_concordance(self) -> pd.Series:
        self._before_saving()
        return pd.Series(self._parameters.concordance, [*COUNTS, "concordance", "std"], copy=True)

    @property
    def loglik(self) -> Floats:
        """The log-likelihood at the start and at the end; only one for a model without columns."""
        return np.array(self._parameters.loglik[: 2 if len(self._parameters.slopes) else 1])

    @property
    def score(self) -> float:
        """The statistic of the score test, at the start."""
        return self._parameters.score_test

    @property
    def rscore(self) -> float | None:
        """That of the robust score test, in a robust fit."""
        return self._parameters.robust_score_test

    @property
    def wald_test(self) -> float:
        """That of Wald's test."""
        return self._parameters.wald_test

    @property
    def method(self) -> str:
        """The method for ties."""
        return self._parameters.options.ties

    @property
    def n(self) -> int:
        """The number of rows used."""
        return self._parameters.inputs.rows

    @property
    def nevent(self) -> int:
        """The number of events among them."""
        return self._parameters.events

    def summary(self, *, conf_int: float = 0.95, scale: float = 1) -> CoxphSummary:
        """The hazard ratios with their intervals, and the tests of the model; prints as in R.

        Args:
            conf_int: The coverage of the intervals.
            scale: The change of an input for which to give its coefficient.

        Returns:
            The tables and the tests.

        Examples:
            >>> from rparity import datasets, survival
            >>> m = survival.coxph("Surv(time, cens) ~ horTh + pnodes", datasets.GBSG2())
            >>> m.summary().conf_int.loc["horThyes"].round(2).tolist()
            [0.7, 1.43, 0.55, 0.89]
        """
        self._before_saving()
        level, unit = confidence_level(conf_int), number("scale", scale)
        return summary_of(self._parameters, self._call.echo(), level, unit)

    def anova(self, *others: "Coxph", test: str | None = "Chisq") -> Anova:
        """Likelihood-ratio tests of the terms in their order, or of each model against the last.

        Args:
            others: Further Cox models of the same rows.
            test: "Chisq", or None for no p-values.

        Returns:
            The table.

        Examples:
            >>> from rparity import datasets, survival
            >>> m = survival.coxph("Surv(time, cens) ~ horTh + pnodes", datasets.GBSG2())
            >>> m.anova()["Chisq"].round(2).tolist()
            [nan, 8.82, 49.67]
        """
        models, response = self._with_others(others, Coxph), self._parameters.inputs.response
        if any(model.rscore is not None for model in models):
            raise ArgumentError("Can't do anova tables with robust variances. Use a Wald test.")
        if others:
            heading = [f" Cox model: response is  {response}", *_compared(models)]
            rows = [str(number) for number in range(1, len(models) + 1)]
            fits = [(found, found.df) for found in (model._log_likelihood() for model in models)]
        else:
            order = "Terms added sequentially (first to last)"
            heading = [f" Cox model: response is {response}", order, ""]
            rows = ["NULL", *columns_by_term(self._parameters.inputs)]
            fits = self._sequence()
        logliks, dfs = np.array(fits, dtype=float).T
        gains, steps = 2 * np.diff(logliks), np.diff(dfs)
        gains[(steps == 0) & (np.abs(gains) < _ROUNDING * np.abs(logliks[1:]))] = 0
        gains, steps = (np.abs(gains), np.abs(steps)) if others else (gains, steps)
        columns: dict[str, Column] = {"loglik": logliks.tolist()}
        columns |= {"Chisq": [None, *gains.tolist()], "Df": [None, *steps.tolist()]}
        if chosen_test(test, ("Chisq",)):
            columns["Pr(>|Chi|)"] = [None, *map(chi_squared_tail, gains, steps)]
        return Anova("\n".join(["Analysis of Deviance Table", *heading]), rows, columns)

    @one_blas_thread
    def _sequence(self) -> list[tuple[Any, float]]:
        """The log-likelihood and the degrees of freedom as each term joins."""
        own, whole = self._parameters, self._log_likelihood()
        ends = [columns[-1] + 1 for columns in columns_by_term(own.inputs).values()]
        fits: list[tuple[Any, float]] = [(own.loglik[0], 0)]
        if len(ends) > 1:
            observed, x = self._rows("anova()"), self._model_matrix()
            if own.inputs.has_offset or (observed.weights != 1).any():
                warn(
                    "As in R, the models between the first row and the last are fitted without "
                    "the weights and the offset, so their tests are wrong. Use drop1().",
                    RQuirkWarning,
                )
            kind = "right" if observed.times.start is None else "counting"
            kind, ones = "exact" if self.method == "exact" else kind, np.ones(len(x))
            sets, spreads = RiskSets(observed.times, observed.strata), spreads_of(x, kind)
            for end in ends[:-1]:
                model = PartialLikelihood(sets, x[:, :end].copy(), ones, self.method == "efron")
                names = own.inputs.design.names[:end]
                last = estimate(model, 0 * ones, spreads[:end], kind, Options(), names).last
                fits.append((last.loglik, last.kept.sum()))
        return [*fits, (whole, whole.df)] if ends else fits

    @one_blas_thread
    def cox_zph(
        self,
        transform: Transform = "km",
        *,
        terms: bool = True,
        singledf: bool = False,
        global_: bool = True,
    ) -> CoxZph:
        """Test whether the coefficients are constant in time; prints as in R, and has `plot`.

        Args:
            transform: The function of time: "km", "rank", "identity", "log", or one of an array.
            terms: Test terms, and not single columns.
            singledf: Test a term of several columns by its linear predictor alone.
            global_: Add the test of all terms together.

        Returns:
            The tests in `table`, and the scaled residuals.

        Examples:
            >>> from rparity import datasets, survival
            >>> m = survival.coxph("Surv(time, cens) ~ horTh + pnodes", datasets.GBSG2())
            >>> m.cox_zph().table["p"].round(2).to_dict()
            {'horTh': 0.7, 'pnodes': 0.36, 'GLOBAL': 0.61}
        """
        own, known = self._parameters, ~np.isnan(self._parameters.slopes)
        if not known.any():
            raise ArgumentError("There is no coefficient to test.")
        blocks = columns_by_term(own.inputs)
        if not flag("terms", terms):
            blocks = {name: np.array([j]) for j, name in enumerate(own.inputs.design.names)}
        places = np.cumsum(known) - 1
        blocks = {name: places[j[known[j]]] for name, j in blocks.items() if known[j].any()}
        x = np.ascontiguousarray(self._asked(None).centred[:, known])
        hazards, beta = self._hazards("cox_zph()", x=x), own.slopes[known]
        sets = hazards.sets
        name, g = transformed(transform, self._rows("cox_zph()").times, sets.time)
        table = score_tests(hazards, g, beta, blocks, flag("singledf", singledf))
        # With start and stop times, R lists the events of a tie from the last row to the first.
        rows = sets.event_rows if self._rows("cox_zph()").times.start is None else -sets.event_rows
        order = np.lexsort((rows, sets.event_set))
        residuals, variance = scaled_residuals(
            hazards, beta, blocks, order, self._strata_asked(None)
        )
        of_event, labels = sets.event_set[order], list(blocks)
        strata = pd.Categorical.from_codes(sets.stratum[of_event], list(own.strata or [""]))
        return CoxZph(
            table=table if flag("global_", global_) else table.iloc[:-1],
            x=g[of_event],
            time=sets.time[of_event],
            y=pd.DataFrame(residuals, sets.time[of_event], labels),
            var=pd.DataFrame(variance, labels, labels),
            transform=name,
            strata=pd.Series(strata) if own.strata else None,
        )

    def to_lifelines(self) -> Any:
        """lifelines' `CoxPHFitter`, fitted to the same rows and the columns of `model_matrix`.

        lifelines has only Efron's method for ties, and no offsets. Aliased columns are left out.
        """
        from lifelines import CoxPHFitter

        own, rows = self._parameters, self._rows("to_lifelines()")
        has_ties = RiskSets(rows.times, rows.strata).events.max(initial=0) > 1
        if own.inputs.has_offset or (has_ties and self.method != "efron") or not own.beta.any():
            raise ArgumentError("lifelines needs a coefficient, Efron's ties, and no offset.")
        table = self.model_matrix().loc[:, ~np.isnan(own.slopes)].reset_index(drop=True)
        spreads = table.std().to_numpy()
        special = {
            "duration_col": rows.times.stop,
            "event_col": rows.times.event,
            "entry_col": rows.times.start,
            "weights_col": rows.weights if (rows.weights != 1).any() else None,
            "cluster_col": rows.clusters,
            "strata": None if rows.strata is None else np.array(own.strata)[rows.strata],
        }
        given = {
            role: f"({role.removesuffix('_col')})" for role, v in special.items() if v is not None
        }
        return CoxPHFitter().fit(
            table.assign(**{name: special[role] for role, name in given.items()}),
            robust=own.naive_variance is not None,
            initial_point=self.coef(complete=False).to_numpy() * spreads,
            **given,
        )


def _compared(models: list[Any]) -> list[str]:
    """R's lines for models that can be compared."""
    inputs = [model._parameters.inputs for model in models]
    require_same_rows(inputs)
    if len({(one.response, model.method) for one, model in zip(inputs, models, strict=True)}) > 1:
        raise DataError("The models must have the same response and the same method for ties.")
    if len({model._parameters.strata for model in models}) > 1:
        raise DataError("The models do not have the same strata.")
    sides = (" ".join(deparse_lines(one.terms.formula.right, 500)) for one in inputs)
    return [f" Model {number}: ~ {side}" for number, side in enumerate(sides, start=1)]


class Clogit(Coxph):
    """A conditional logistic regression, as `clogit` returns it: a Cox model with one time."""

    engine = "clogit"

    @classmethod
    def _fitted(cls, request: Request, options: Options) -> Self:
        request = replace(request, formula=_with_plain_response(request.formula))
        in_r = options.in_r() | {"ties": None}
        in_r["method"] = None if options.ties == "exact" else options.ties
        case = request.formula.response
        if case and Scope(request.data, request.env, request.data_name).evaluate(case).is_coded:
            raise DataError(
                f"The response of clogit() must be logical or 0/1, but {deparse(case)} is a factor "
                f'or text. Say which value is a case, as in {deparse(case)} == "yes".'
            )
        formula = Formula(case and _at_one_time(case), request.formula.right)
        parts = fit_cox(replace(request, formula=formula), options, "clogit")
        return cls(Call("survival", "clogit", request, in_r, _ORDER), *parts)

    @classmethod
    def _from_r(cls, item: RObject) -> Self:
        call, parts = cox_from_r(item)
        request = replace(call.request, formula=_with_plain_response(call.request.formula))
        return cls(replace(call, request=request), *parts)

    def _arguments(self) -> dict[str, Any]:
        given = super()._arguments()
        shared = ("init", "robust", "control", "model")
        return {"method": given["ties"], **{name: given[name] for name in shared}}

    def _searched(self, *arguments: Any) -> Self:
        found = super()._searched(*arguments)
        assert found._call.origin is not None
        found._call = replace(found._call, origin=_with_plain_response(found._call.origin))
        return found

    def _curve_rows(self, newdata: Any) -> Any:
        raise ArgumentError("predicted survival curves are not defined for a clogit model.")


def _at_one_time(case: Expression) -> FunctionCall:
    zero = Chain(Number(0, "0"), (("*", Group(case) if isinstance(case, Chain) else case),))
    return call_of("Surv", Chain(Number(1, "1"), (("+", zero),)), case)


def _with_plain_response(formula: Formula) -> Formula:
    """The formula as `clogit` takes it, from the one that its terms have."""
    left = formula.response
    if isinstance(left, FunctionCall) and left.arguments:
        case = left.arguments[-1].value
        if deparse(left) == deparse(_at_one_time(case)):
            return Formula(case, formula.right)
    return formula
