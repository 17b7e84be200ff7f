"""A fitted multinomial model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, whole_number
from rparity._core.errors import RQuirkWarning, warn
from rparity._core.formula.design import plan_design
from rparity._core.formula.request import Request
from rparity._core.formula.update import change_of_terms, updated_terms
from rparity._core.model.call import Call
from rparity._core.model.probe import Probe
from rparity._core.regression.classes import ClassRegression
from rparity._core.regression.fitting.packed import PackedMatrix
from rparity._core.regression.probes import class_probes
from rparity._core.regression.protocol import Criterion
from rparity._core.regression.scope import Candidate
from rparity._core.regression.significance import chosen_places, correlations, wald_intervals
from rparity._core.regression.single_terms import require_same_count
from rparity._core.regression.tables import Anova, PlainAnova
from rparity._core.regression.variable_metric import pseudo_inverse
from rparity._core.rfile.objects import RObject
from rparity._core.values.arrays import Floats, Ints
from rparity.nnet._fit import MultinomParameters, Options, fit_multinom, information, probabilities
from rparity.nnet._from_r import multinom_from_r
from rparity.nnet._kernels import LOGISTIC_LIMIT
from rparity.nnet._summary import ByClass, MultinomSummary, multinom_text

if TYPE_CHECKING:
    from rparity._core.sql.expressions import Sql
    from rparity._core.sql.query import Query


class Multinom(ClassRegression):
    """A multinomial logistic regression, as `multinom` returns it."""

    engine = "multinom"
    _parameters: MultinomParameters
    _comparison_title = "Multinomial Models"

    @classmethod
    def _fitted(cls, request: Request, options: Options) -> Self:
        call = Call("nnet", "multinom", request, options.given())
        return cls(call, *fit_multinom(request, options))

    @classmethod
    def _from_r(cls, item: RObject) -> Self:
        return cls(*multinom_from_r(item))

    def _refitted_to(self, request: Request) -> Self:
        return self._fitted(request, self._parameters.options)

    def _arguments(self) -> dict[str, Any]:
        return self._parameters.options.given()

    def _check_restored(self) -> None:
        if self._parameters.coefficients.shape != (len(self.lev) - 1, len(self.vcoefnames)):
            raise ValueError("its coefficients do not suit its columns and classes")

    def _probes(self) -> list[Probe]:
        return class_probes(self, "coef(m)", self.coef)

    def _text(self) -> str:
        tables = {"Coefficients:": self.coefficients}
        return multinom_text(self._call.echo(), tables, self.deviance(), self.AIC())

    def _estimates(self) -> pd.Series:
        names = self.vcoefnames
        if not self._is_logistic:
            names = [f"{level}:{name}" for level in self.lev[1:] for name in names]
        return pd.Series(self._parameters.coefficients.ravel(), names, copy=True)

    def _assign(self) -> Ints:
        return np.tile(self._parameters.inputs.design.assign, len(self.lev) - 1)

    def _computed_covariance(self) -> Floats:
        observed = self._required(self._observed, "The covariance")
        x = self._packed().dense() if self._parameters.options.Hess else self._model_matrix()
        return pseudo_inverse(information(x, observed.probabilities, observed.weights))

    def _model_matrix(self) -> Floats:
        """R builds it again, and forgets the contrasts."""
        own = self._packed().dense()
        if not self._parameters.options.contrasts:
            return own
        frame = self._model_frame()
        plain = plan_design(frame, {}).matrix(frame.variables, len(frame))
        if plain.shape != own.shape or np.array_equal(plain, own):
            return own
        warn(
            "As in R, this result ignores the contrasts of the multinom, and so is wrong. With "
            "Hess=True the standard errors are right; C(x, sum) in the formula mends all.",
            RQuirkWarning,
        )
        return plain

    def _scores(self) -> Floats:
        observed = self._required(self._observed, "The scores")
        pulls = (observed.shares - observed.probabilities)[:, 1:]  # as in R, without the weights
        return (pulls[:, :, None] * self._model_matrix()[:, None, :]).reshape(len(pulls), -1)

    def _probabilities_at(self, x: PackedMatrix) -> Floats:
        return probabilities(x, self._parameters.coefficients, self._is_logistic)

    def _sql_probabilities(self, query: "Query") -> list["Sql"]:
        from rparity._core.regression.sql import predictors
        from rparity._core.sql import functions
        from rparity._core.sql.expressions import case, sql

        own = self._parameters
        scores = predictors(query, own.inputs, list(own.coefficients), with_offset=False)
        if self._is_logistic:
            limits = [(scores[0] > LOGISTIC_LIMIT, 1.0), (scores[0] < -LOGISTIC_LIMIT, 0.0)]
            second = query.kept(case(limits, functions.logistic(query, scores[0])))
            return [1.0 - second, second]
        scores = [sql(0.0), *scores]
        largest = query.kept(functions.extreme(query, scores, least=False, skips_missing=False))
        odds = [query.kept(functions.exp(query, score - largest)) for score in scores]
        total = query.kept(query.total(odds))
        return [one / total for one in odds]

    @property
    def _is_logistic(self) -> bool:
        return self._parameters.is_logistic

    def _comparison_df(self) -> float:
        outputs = 1 if self._is_logistic else len(self.lev)
        return self._parameters.inputs.rows * (outputs - 1) - self.edf

    def _step_count(self, criterion: Criterion) -> float:
        return self._parameters.rows_with_weight

    def _count(self) -> float:
        return self._parameters.inputs.rows

    def _changed_terms(
        self, sign: str, candidates: Sequence[Candidate], criterion: Criterion
    ) -> Anova:
        """nnet's own table: each model's `edf` and AIC, whatever `k` is. It has no tests."""
        if criterion.is_from_mass or criterion.test:
            return super()._changed_terms(sign, candidates, criterion)
        self._require_data(f"{criterion.function}()")
        options, models = replace(self._parameters.options, trace=criterion.trace), [self]
        for term in candidates:
            print(f"trying {sign} {term.label} ")
            terms = updated_terms(self._terms.formula, change_of_terms(sign, [term.expression]))
            models.append(self._fitted(replace(self._call.request, formula=terms.formula), options))
            require_same_count(self, models[-1], f"{sign} {term.label}")
        values = [None if other.edf == self.edf else other.AIC() for other in models[1:]]
        labels = ["<none>", *("+" * (sign == "+") + term.label for term in candidates)]
        edfs = [model.edf for model in models]
        return PlainAnova("", labels, {"Df": edfs, "AIC": [self.AIC(), *values]})

    def _shaped(self, values: Floats) -> ByClass:
        """One value for each of `_estimates`, in the shape of `coef`."""
        if self._is_logistic:
            return pd.Series(values.ravel(), self.vcoefnames, copy=True)
        by_class = values.reshape(len(self.lev) - 1, -1)
        return pd.DataFrame(by_class, self.lev[1:], self.vcoefnames, copy=True)

    def _wald_intervals(self, parm: Any, level: float, df: float) -> pd.DataFrame:
        errors, names = self._errors(), self.vcoefnames
        table = wald_intervals(self._estimates(), errors, None, level, df)
        places = chosen_places(names, parm)
        if self._is_logistic:
            return table.iloc[places]
        rows = np.arange(len(table)).reshape(-1, len(names))[:, places].ravel()
        return table.set_axis(pd.MultiIndex.from_product([self.lev[1:], names])).iloc[rows]

    @property
    def coefficients(self) -> ByClass:
        """The estimates: a row for each class but the first, or for two classes a Series."""
        return self._shaped(self._parameters.coefficients)

    @property
    def vcoefnames(self) -> list[str]:
        """The names of the model matrix's columns."""
        return list(self._parameters.inputs.design.names)

    @property
    def rank(self) -> int:
        """That of the model matrix."""
        return self.edf // (len(self.lev) - 1)

    @property
    def decay(self) -> float:
        """The penalty."""
        return self._parameters.options.decay

    @property
    def value(self) -> float:
        """What the fit minimised, which is half the deviance."""
        return self.deviance() / 2

    @property
    def _component_AIC(self) -> float:
        return self.AIC()

    @property
    def _component_residuals(self) -> ByClass:
        return self.residuals().dropna()

    def residuals(self) -> ByClass:
        """Each class's share of a row, less its probability; under na.exclude, padded with NaN."""
        observed = self._required(self._observed, "residuals()")
        return self._as_in_r(self._by_class(observed.shares - observed.probabilities))

    resid = residuals

    def summary(
        self, *, correlation: bool = False, digits: int = 7, Wald_ratios: bool = False
    ) -> MultinomSummary:
        """The estimates with their standard errors; prints as in R.

        Args:
            correlation: Also give the correlations of the estimates.
            digits: The significant digits of the printed tables.
            Wald_ratios: Also give each estimate divided by its error.

        Returns:
            The summary, with `coefficients` and `standard_errors`.

        Examples:
            >>> from rparity import datasets, nnet
            >>> m = nnet.multinom("Species ~ Sepal.Width", datasets.iris(), trace=False)
            >>> m.summary().standard_errors["Sepal.Width"].round(2).to_dict()
            {'versicolor': 0.99, 'virginica': 0.84}
        """
        errors = self._shaped(self._errors())
        return MultinomSummary(
            coefficients=self.coefficients,
            standard_errors=errors,
            Wald_ratios=self.coefficients / errors if flag("Wald_ratios", Wald_ratios) else None,
            correlation=correlations(self.vcov()) if flag("correlation", correlation) else None,
            deviance=self.deviance(),
            AIC=self.AIC(),
            edf=self.edf,
            _echo=self._call.echo(),
            _digits=whole_number("digits", digits, 1, 15),
        )
