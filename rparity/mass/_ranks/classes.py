"""A fitted ordinal model."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, whole_number
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import Name
from rparity._core.model.call import Call
from rparity._core.model.probe import Probe, failing_in_r
from rparity._core.regression.classes import ClassRegression
from rparity._core.regression.fitting.packed import PackedMatrix
from rparity._core.regression.probes import class_probes
from rparity._core.regression.profile import profile_limits
from rparity._core.regression.results import number_method
from rparity._core.regression.significance import chosen_places, correlations
from rparity._core.regression.tables import number_lines
from rparity._core.regression.variable_metric import Limits
from rparity._core.rfile.objects import RObject
from rparity._core.values.arrays import Floats
from rparity.mass._ranks.fit import Options, PolrParameters, fit_polr, polr_from_r, threshold_names
from rparity.mass._ranks.likelihood import (
    OrdinalLikelihood,
    class_probabilities,
    covariance_of,
    parameters_of,
)
from rparity.mass._ranks.summary import PolrSummary, polr_lines

if TYPE_CHECKING:
    from rparity._core.sql.expressions import Sql
    from rparity._core.sql.query import Query

_ORDER = ("formula", "data", "weights", "start", "control", "subset", "na.action", "contrasts")


class Polr(ClassRegression):
    """An ordinal regression, as `polr` returns it."""

    engine = "polr"
    _parameters: PolrParameters
    _comparison_title = "ordinal regression models"

    @classmethod
    def _fitted(cls, request: Request, options: Options) -> Self:
        parts = fit_polr(request, options)
        in_r = {
            "start": options.start,
            "control": options.control or None,
            "contrasts": options.contrasts or None,
            "Hess": options.Hess or None,
            "method": None if options.method == "logistic" else options.method,
        }
        response, is_text = (
            request.formula.response,
            parts[0].inputs.response_type.kind == "character",
        )
        factors = (response.name,) if is_text and isinstance(response, Name) else ()
        return cls(Call("MASS", "polr", request, in_r, _ORDER, made_factors=factors), *parts)

    @classmethod
    def _from_r(cls, item: RObject) -> Self:
        call, parts = polr_from_r(item)
        return cls(call, *parts)

    def _refitted_to(self, request: Request) -> Self:
        return self._fitted(request, self._parameters.options)

    def _arguments(self) -> dict[str, Any]:
        return dict(vars(self._parameters.options))

    def _check_restored(self) -> None:
        own = self._parameters
        if (len(own.thresholds), len(own.slopes)) != (len(self.lev) - 1, len(own.columns)):
            raise ValueError("its coefficients do not suit its columns and classes")

    def _probes(self) -> list[Probe]:
        own, probes = self._parameters, class_probes(self, "c(coef(m), m$zeta)", self._estimates)
        if len(own.columns) == np.count_nonzero(own.inputs.design.assign):
            return probes
        # Once it has dropped aliased columns, R can neither predict new rows nor fit again.
        errors = dict.fromkeys(["probabilities", "classes"], "non-conformable")
        errors |= dict.fromkeys(["coefficient names", "standard errors", "summary"], "'start'")
        return [failing_in_r(probe, errors.get(probe.name, "")) for probe in probes]

    def _text(self) -> str:
        slopes = number_lines(self.coefficients) if len(self.coefficients) else []
        lines = polr_lines(self._call.echo(), slopes, number_lines(self.zeta), self._parameters)
        warning = "Warning: did not converge as iteration limit reached"
        return "\n".join([*lines, *[warning] * self.convergence])

    def _estimates(self) -> pd.Series:
        own, names = self._parameters, self._parameters.inputs.design.names
        labels = [*(names[column] for column in own.columns), *threshold_names(own.classes)]
        return pd.Series(np.r_[own.slopes, own.thresholds], labels)

    def _likelihood(self) -> OrdinalLikelihood:
        frame, observed = self._model_frame(), self._required(self._observed, "This result")
        offset = np.zeros(len(frame)) if frame.offset is None else frame.offset
        x = self._model_matrix()[:, self._parameters.columns]
        codes = observed.shares.argmax(axis=1)
        return OrdinalLikelihood(x, codes, observed.weights, offset, self.method)

    def _computed_covariance(self) -> Floats:
        own, likelihood = self._parameters, self._likelihood()
        point = parameters_of(own.slopes, own.thresholds)
        if not own.options.Hess:
            limits = own.options.limits._replace(trace=False)
            point = likelihood.minimum(own.slopes, own.thresholds, limits).point
        return covariance_of(point, len(own.slopes), likelihood.hessian(point))

    def _scores(self) -> Floats:
        own, likelihood = self._parameters, self._likelihood()
        above, below = likelihood.pulls(parameters_of(own.slopes, own.thresholds))
        shares = self._required(self._observed, "The scores").shares
        by_threshold = shares[:, :-1] * above[:, None] + shares[:, 1:] * below[:, None]
        return np.hstack([-(above + below)[:, None] * likelihood.x, by_threshold])

    def _bread(self) -> Floats:
        return self._covariance() * self._parameters.weight

    def _slopes_by_column(self) -> Floats:
        slopes = np.zeros(len(self._parameters.inputs.design.names))
        slopes[self._parameters.columns] = self._parameters.slopes
        return slopes

    def _probabilities_at(self, x: PackedMatrix) -> Floats:
        predictor = x.times(self._slopes_by_column())
        return class_probabilities(self.method, predictor, self._parameters.thresholds)

    def _sql_probabilities(self, query: "Query") -> list["Sql"]:
        from rparity._core.regression.sql import DISTRIBUTIONS, predictors

        own, distribution = self._parameters, DISTRIBUTIONS[self.method]
        (predictor,) = predictors(query, own.inputs, [self._slopes_by_column()], with_offset=False)
        below = [query.kept(distribution(query, zeta - predictor)) for zeta in own.thresholds]
        return [below[0], *(high - low for low, high in itertools.pairwise(below)), 1.0 - below[-1]]

    def _residual_df(self) -> float:
        return self._parameters.weight - self.edf

    def _comparison_df(self) -> float:
        return self._residual_df()

    @property
    def coefficients(self) -> pd.Series:
        """The slopes."""
        return self._estimates().iloc[: len(self._parameters.slopes)]

    @property
    def zeta(self) -> pd.Series:
        """The thresholds between the classes."""
        return self._estimates().iloc[len(self._parameters.slopes) :]

    @property
    def method(self) -> str:
        """The distribution of the latent variable."""
        return self._parameters.options.method

    @property
    def n(self) -> float:
        """The weight of all rows."""
        return self._parameters.weight

    @property
    def niter(self) -> pd.Series:
        """How often the optimiser computed the likelihood and its gradient."""
        return pd.Series(self._parameters.evaluations, ["f.evals.function", "g.evals.gradient"])

    @property
    def lp(self) -> pd.Series:
        """The linear predictor of the rows used, with the offset."""
        likelihood = self._likelihood()
        return self._used_rows().series(likelihood.offset + likelihood.x @ self._parameters.slopes)

    @property
    def _component_df_residual(self) -> float:
        return self._residual_df()

    @number_method
    def df_residual(self) -> float:
        """The weight of all rows, less the number of parameters."""
        return self._residual_df()

    def summary(self, *, digits: int = 4, correlation: bool = False) -> PolrSummary:
        """The slopes and thresholds with their standard errors; prints as in R.

        Args:
            digits: The digits of the printed tables.
            correlation: Also give the correlations of the estimates.

        Returns:
            The summary, with both tables in `coefficients`.

        Examples:
            >>> from rparity import datasets, mass
            >>> m = mass.polr("factor(gear) ~ mpg", datasets.mtcars())
            >>> m.summary().coefficients["t value"].round(2).to_dict()
            {'mpg': 2.79, '3|4': 2.6, '4|5': 3.52}
        """
        names = ["Value", "Std. Error", "t value"]
        return PolrSummary(
            coefficients=self._coefficient_table().iloc[:, :3].set_axis(names, axis="columns"),
            pc=len(self._parameters.slopes),
            correlation=correlations(self.vcov()) if flag("correlation", correlation) else None,
            deviance=self.deviance(),
            edf=self.edf,
            _parameters=self._parameters,
            _echo=self._call.echo(),
            _digits=whole_number("digits", digits, 1, 15),
        )

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Profile-likelihood intervals of the slopes, as in R.

        Args:
            parm: The slopes, by name or by number from 1; by default all.
            level: The coverage.

        Returns:
            The lower and the upper limit of each slope.

        Examples:
            >>> from rparity import datasets, mass
            >>> m = mass.polr("factor(gear) ~ mpg", datasets.mtcars())
            >>> m.confint().round(2)
                 2.5 %  97.5 %
            mpg   0.07    0.33
        """
        slopes, losses = self.coefficients, partial(self._losses, self._likelihood())
        errors = self._errors()[: len(slopes)]
        places = chosen_places(list(slopes.index), parm)
        return profile_limits(slopes, errors, places, losses, level, math.inf)

    def _losses(
        self, full: OrdinalLikelihood, place: int, values: Sequence[float]
    ) -> Iterator[float]:
        """Each refit holds one slope at a value, and starts from the other estimates."""
        own, others = self._parameters, np.delete(full.x, place, axis=1)
        for value in values:
            held = replace(full, x=others, offset=full.offset + full.x[:, place] * value)
            minimum = held.minimum(np.delete(own.slopes, place), own.thresholds, Limits())
            yield 2 * minimum.value - own.deviance
