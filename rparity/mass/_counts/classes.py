"""A fitted negative binomial model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

import pandas as pd

from rparity._core.arguments import flag
from rparity._core.errors import ArgumentError, RQuirkWarning, warn
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import Name
from rparity._core.model.call import Call
from rparity._core.model.probe import Probe, numbers, public
from rparity._core.regression.comparison import likelihood_ratios
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.linear.from_r import glm_from_r
from rparity._core.regression.linear.generalised import GeneralisedModel, known_dispersion
from rparity._core.regression.linear.model import LinearModel
from rparity._core.regression.linear.records import Options
from rparity._core.regression.linear.summaries import GlmSummary
from rparity._core.regression.protocol import Criterion
from rparity._core.regression.scope import Candidate
from rparity._core.regression.single_terms import by_refitting
from rparity._core.regression.tables import Anova, FrameTable
from rparity._core.rfile.objects import RObject
from rparity._core.values.arithmetic import round_to, signif_to
from rparity._core.values.format import format_number
from rparity._core.values.vector import Vector
from rparity.mass._counts.fit import NegBinParameters, Theta, fit_negative_binomial

_ORDER = (
    *("formula", "data", "weights", "subset", "na.action", "start", "etastart", "mustart"),
    *("control", "contrasts", "init.theta", "link"),
)
_DIGITS_OF_THETA_IN_CALL = 10


class NegBinSummary(GlmSummary):
    """The result of `summary` for a glm_nb: a glm's, with `theta`, `SE_theta` and `twologlik`."""

    def __init__(
        self, fit: Fit, echo: str, dispersion: float | None, correlation: bool, theta: Theta
    ) -> None:
        super().__init__(fit, echo, dispersion, correlation)
        self.theta, self.SE_theta, self._warning = theta
        self.twologlik = 2 * fit.log_likelihood

    def _text(self) -> str:
        has_error = 0 < self.SE_theta < math.inf
        decimals = min(20, max(0, 2 - math.floor(math.log10(self.SE_theta)))) if has_error else 0

        def shown(value: float, places: int) -> str:
            return format_number(float(round_to(value, places)), nsmall=decimals, missing="NaN")

        lines = [
            *(super()._text(), ""),
            f"              Theta:  {shown(self.theta, decimals)} ",
            f"          Std. Err.:  {shown(self.SE_theta, decimals)} ",
            *([f"Warning while fitting theta: {self._warning} "] if self._warning else []),
            *("", f" 2 x log-likelihood:  {shown(self.twologlik, 3)} "),
        ]
        return "\n".join(lines)


class NegBin(GeneralisedModel):
    """A negative binomial regression, as `glm_nb` returns it."""

    engine = "glm_nb"
    _parameters: NegBinParameters

    @classmethod
    def _fitted(
        cls, request: Request, first: Family, options: Options, starts: Mapping[str, Vector]
    ) -> Self:
        control = options.control
        if control and control.learning_rate is not None:
            raise ArgumentError(
                "glm_nb() has no learning_rate, which is for glm's gradient descent."
            )
        in_r = {
            **starts,
            "control": control if control and control._r_arguments() else None,
            "contrasts": options.contrasts or None,
            "init.theta": first.theta,
            "link": None if first.link == "log" else Name(first.link),
        }
        call = Call("MASS", "glm.nb", request, in_r, _ORDER)
        return cls(call, *fit_negative_binomial(request, first, options, starts))

    @classmethod
    def _from_r(cls, item: RObject) -> Self:
        call, parameters, *by_row = glm_from_r(item, "MASS", "glm.nb")
        theta = Theta(
            item["theta"].item(), item["SE.theta"].item(), item.get("th.warn").item() or ""
        )
        own = {"theta": theta, "log_likelihood": item["twologlik"].item() / 2}
        model = cls(call, NegBinParameters(**vars(parameters), **own), *by_row)
        return model._with_aic(item["aic"].item())

    @cached_property
    def _fit(self) -> Fit:  # type: ignore[override]
        fit = Fit(self, fixes_dispersion=True)
        fit.log_likelihood = self._parameters.log_likelihood
        return fit

    @property
    def _next_theta(self) -> float:
        """R writes theta into the call, so a refit starts from it."""
        return float(signif_to(self.theta, _DIGITS_OF_THETA_IN_CALL))

    def _arguments(self) -> dict[str, Any]:
        own = {"init_theta": self._next_theta, "link": self.family().link, "control": self.control}
        return own | self._starts() | {"contrasts": self._parameters.options.contrasts}

    def _refitted_to(self, request: Request) -> Self:
        first = self.family()._with_theta(self._next_theta)
        return self._fitted(request, first, self._parameters.options, self._starts())

    def _echo(self) -> str:
        own = {"init.theta": self._next_theta, "link": Name(self.family().link)}
        return replace(self._call, arguments=self._call.arguments | own).echo()

    def _probes(self) -> list[Probe]:
        close = partial(numbers, tolerance=1e-6)
        own = public(
            close("theta", "c(m$theta, m$SE.theta)", lambda: [self.theta, self.SE_theta]),
            close("likelihood", "m$twologlik", lambda: [self.twologlik]),
        )
        return [*own, *super()._probes()]

    def _changed_terms(
        self, sign: str, candidates: Sequence[Candidate], criterion: Criterion
    ) -> Anova:
        if not criterion.is_from_mass:
            return super()._changed_terms(sign, candidates, criterion)
        if criterion.test not in (None, "Chisq"):
            raise ArgumentError(f"{criterion.function}() of a glm_nb has only test='Chisq'.")
        return by_refitting(self, sign, candidates, criterion)

    @property
    def theta(self) -> float:
        """The variance is mu + mu^2 / theta."""
        return self._parameters.theta.value

    @property
    def SE_theta(self) -> float:
        """Its standard error."""
        return self._parameters.theta.error

    @property
    def th_warn(self) -> str | None:
        """R's warning about theta, if there was one."""
        return self._parameters.theta.warning or None

    @property
    def twologlik(self) -> float:
        """Twice the log-likelihood."""
        return 2 * self._parameters.log_likelihood

    def vcov(self, *, complete: bool = False) -> pd.DataFrame:
        """The covariance matrix of the coefficients, as if theta were known.

        Args:
            complete: Keep the aliased ones, as NaN. Unlike a glm's, they are left out.

        Returns:
            A row and a column for each coefficient.

        Examples:
            >>> from rparity import datasets, mass
            >>> m = mass.glm_nb("hp ~ wt", datasets.mtcars())
            >>> m.vcov().round(4)["wt"].tolist()
            [-0.0122, 0.0038]
        """
        return super().vcov(complete=complete)

    def summary(
        self, *, dispersion: float | None = None, correlation: bool = False
    ) -> NegBinSummary:
        """Tests of the coefficients, the deviances and theta; prints as in R.

        Args:
            dispersion: Another than 1.
            correlation: Also give the correlations of the estimates.

        Returns:
            A glm's summary that also has `theta` and `SE_theta`.

        Examples:
            >>> from rparity import datasets, mass
            >>> m = mass.glm_nb("hp ~ wt", datasets.mtcars())
            >>> round(m.summary().SE_theta, 2)
            2.51
        """
        known, shows_correlation = known_dispersion(dispersion), flag("correlation", correlation)
        theta = self._parameters.theta
        return NegBinSummary(self._fit, self._echo(), known, shows_correlation, theta)

    def anova(  # type: ignore[override]
        self, *others: LinearModel, test: str | bool | None = "Chisq"
    ) -> Anova | FrameTable:
        """The deviance as terms are added at this theta, or likelihood-ratio tests of models.

        Args:
            others: Further negative binomial models of the same rows.
            test: For one model, any of a glm's tests.

        Returns:
            A table that prints as R's, with its numbers in `table`.

        Examples:
            >>> from rparity import datasets, mass
            >>> m = mass.glm_nb("hp ~ wt", datasets.mtcars())
            >>> m.anova(m.update("~ 1"))["theta"].round(2).tolist()
            [5.03, 9.56]
        """
        if not others:
            warn("tests made without re-estimating 'theta'")
            return super().anova(test=test)
        models = self._with_others(others, NegBin)
        if test not in ("Chisq", "LRT"):
            warn("only Chi-squared LR tests are implemented")
        if len({model._parameters.inputs.rows for model in models}) > 1:
            warn("As in R, models of different rows are compared: the test is void.", RQuirkWarning)

        def columns_of(model: NegBin) -> dict[str, float]:
            df = model.df_residual()
            return {"theta": model.theta, "Resid. df": df, "   2 x log-lik.": model.twologlik}

        return likelihood_ratios("Negative Binomial Models", models, columns_of, "   df", True)
