"""What a regression must tell, so that tests, selection and other packages can be written once.

`model.py` builds R's methods on it, and a model extends the class there.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import number
from rparity._core.errors import ArgumentError
from rparity._core.formula.deparse import deparse_lines
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import Formula
from rparity._core.formula.terms import Terms
from rparity._core.model.engines import ENGINES
from rparity._core.model.model import Model
from rparity._core.regression.records import Parameters, UsedRows
from rparity._core.regression.results import LogLik
from rparity._core.regression.scope import Candidate
from rparity._core.regression.significance import chosen_test, coefficient_table
from rparity._core.regression.tables import Anova
from rparity._core.values.arrays import Floats, Ints

ANCILLARY = -1  # the term of a parameter that has no column, such as a scale or a threshold


class Criterion(NamedTuple):
    """The arguments that drop1, add1 and the stepwise searches share."""

    scale: float
    k: float
    test: str | None
    function: str  # which of R's functions asks, such as "drop1" or "stepAIC"
    trace: bool = False

    @property
    def is_from_mass(self) -> bool:
        """Whether that function is one of MASS's."""
        return self.function in ("dropterm", "addterm", "stepAIC")


class RegressionProtocol(Model):
    """`_parameters` extends `Parameters`, and `_observed` has `rows`, a `UsedRows`."""

    _parameters: Parameters
    _term_tests: ClassVar[tuple[str, ...]] = ("Chisq",)  # those that drop1 and add1 offer

    # Every model gives these.

    def _estimates(self) -> pd.Series:
        """All parameters in one row, labelled and ordered as in `vcov`; NaN if aliased."""
        raise NotImplementedError

    def _covariance(self) -> Floats:
        """That of `_estimates`, as R's `vcov` has it."""
        raise NotImplementedError

    def _log_likelihood(self) -> LogLik:
        """R's `logLik`."""
        raise NotImplementedError

    def _changed_terms(
        self, sign: str, candidates: Sequence[Candidate], criterion: Criterion
    ) -> Anova:
        """The table of the fits with ("+") or without ("-") each candidate."""
        raise NotImplementedError

    # These have the usual answer as their default.

    @property
    def _terms(self) -> Terms:
        return self._parameters.inputs.terms

    def _assign(self) -> Ints:
        """For each of `_estimates` its term in `_terms`, from 1; 0 or `ANCILLARY` if none."""
        design = self._parameters.inputs.design
        places = dict(zip(design.names, design.assign.tolist(), strict=True))
        return np.array([places.get(name, ANCILLARY) for name in self._estimates().index], int)

    def _count(self) -> float:
        """R's `nobs`."""
        return self._log_likelihood().nobs

    def _residual_df(self) -> float | None:
        """R's `df.residual`, or None where R has none."""
        return None

    def _test_df(self) -> float:
        """The degrees of freedom of the coefficients' t tests; infinite for z tests."""
        return math.inf

    def _coefficient_table(self) -> pd.DataFrame:
        """Estimate, standard error, statistic and p-value of each of `_estimates`."""
        return coefficient_table(self._estimates(), self._errors(), self._test_df())

    def _step_criterion(self, scale: float, k: float) -> tuple[float, float]:
        """R's `extractAIC`."""
        found = self._log_likelihood()
        return found.df, -2 * found + k * found.df

    def _step_count(self, criterion: Criterion) -> float:
        """The observations from which the path of a stepwise search takes its residual df."""
        return self._count()

    def _step_deviance(self) -> float:
        """What the path of a stepwise search shows as the residual deviance."""
        return -2 * float(self._log_likelihood())

    def _refitted(self, formula: Formula) -> Self:
        """The same call with another formula."""
        self._require_data("Fitting another formula")
        return self._refitted_to(replace(self._call.request, formula=formula))

    def _refitted_to(self, request: Request) -> Self:
        """The same arguments with another formula, or other rows."""
        given = {**request.by_row, "na_action": request.na_action, **self._arguments()}
        given = {name: value for name, value in given.items() if value is not None}
        model = ENGINES[self.engine].fit(request.formula, request.data, env=request.env, **given)
        # A later formula may need values of `env` that this one does not.
        model._call = replace(model._call, request=replace(model._call.request, env=request.env))
        return model

    def _used_rows(self, wanted: str = "A result by row") -> UsedRows:
        """The rows of the fit."""
        return self._required(self._observed, wanted).rows

    # For robust covariances and diagnostics: a row for each row used, with or without weight.

    def _model_matrix(self) -> Floats:
        """The columns of `_parameters.inputs.design`."""
        raise self._lacks("model matrix")

    def _scores(self) -> Floats:
        """sandwich's `estfun`: each row's share of the gradient, by parameter not aliased."""
        raise self._lacks("scores by row")

    def _bread(self) -> Floats:
        """sandwich's `bread`, of the parameters that are not aliased."""
        known = self._estimates().notna().to_numpy()
        return self._covariance()[np.ix_(known, known)] * self._parameters.inputs.rows

    def _leverages(self) -> Floats:
        """The diagonal of the hat matrix, for the rows that have weight."""
        raise self._lacks("leverages")

    def _distorting_weights(self) -> str | None:
        """Words for those that R's bread and scores count differently, if there are any."""
        return None

    # Helpers

    @np.errstate(invalid="ignore")
    def _errors(self) -> Floats:
        """The standard errors of `_estimates`; NaN where rounding left a variance below 0."""
        return np.sqrt(self._covariance().diagonal())

    def _slopes(self) -> pd.Series:
        """The `_estimates` that belong to a column of the model matrix."""
        return self._estimates()[self._assign() != ANCILLARY]

    def _formula_lines(self) -> list[str]:
        """The formula as R's headings wrap it, with the dot written out."""
        return deparse_lines(self._terms.formula)

    def _with_others(self, others: Sequence[Any], kind: type | None = None) -> list[Self]:
        """This model and the `others`, which must be regressions, or of that `kind`."""
        for other in others:
            if not isinstance(other, kind or RegressionProtocol):
                found = f"a model of {other.engine}" if isinstance(other, Model) else repr(other)
                raise ArgumentError(
                    f"A model of {self.engine} cannot be compared with {found:.60}. "
                    "Give options by name, as in test='Chisq'."
                )
        return [self, *others]

    def _criterion(
        self, function: str, scale: float, k: float, test: str | None, trace: bool = False
    ) -> Criterion:
        """Check the arguments of one of R's functions of single terms."""
        chosen = chosen_test(test, self._term_tests)
        return Criterion(number("scale", scale, 0), number("k", k), chosen, function, trace)
