"""Analysis of variance: R's `aov`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, number, strict
from rparity._core.errors import FormulaError
from rparity._core.formula.contrasts import checked_contrasts
from rparity._core.formula.design import check_contrasts
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import FunctionCall, walk
from rparity._core.model.probe import Probe
from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.linear.records import LM_TOLERANCE, Options
from rparity._core.regression.significance import f_column, ratio
from rparity._core.regression.tables import Anova
from rparity._core.rfile.objects import RObject
from rparity._core.values.arithmetic import long_sum, zap_small
from rparity._core.values.format import format_number, format_numbers
from rparity._core.values.layout import matrix_lines, pad_together
from rparity.stats._classical.inputs import level_of
from rparity.stats._classical.tukey import TukeyComparisons
from rparity.stats._linear.classes import Lm
from rparity.stats._linear.summary import LmSummary

_BALANCED = 2.0**-26


class _Source(NamedTuple):
    """A source of variation."""

    label: str
    df: int
    squares: float


class AovSummary(Anova):
    """The analysis of variance table of an `aov`. Its numbers are in `table`."""

    def __init__(self, fit: Fit, intercept: bool) -> None:
        sources = _sources(fit, intercept)
        dfs = [source.df for source in sources]
        means = [ratio(source.squares, source.df) for source in sources]
        columns: dict[str, Any] = {
            "Df": dfs,
            "Sum Sq": [s.squares for s in sources],
            "Mean Sq": means,
        }
        if fit.df_residual:
            statistics = [*(ratio(mean, means[-1]) for mean in means[:-1]), None]
            columns |= {"F value": statistics, "Pr(>F)": f_column(statistics, dfs, fit.df_residual)}
        super().__init__("", [source.label for source in sources], columns, digits=4)
        self._widest = "(Intercept)" if fit.design.intercept else ""
        self._note = fit.inputs.missingness_note()

    def _text(self) -> str:
        rows = pad_together([*self._rows, self._widest])[:-1]
        return "\n".join(filter(None, [str(Anova("", rows, self._columns, 4)), self._note]))


def _sources(fit: Fit, intercept: bool = False) -> list[_Source]:
    """The terms that have degrees of freedom, in turn, and then the residuals if they have any."""
    assign, labels = fit.design.assign[fit.solution.kept], ["(Intercept)", *fit.terms.labels]
    effects = {term: fit.solution.effects[assign == term] for term in np.unique(assign)}
    sources = [
        _Source(labels[t], len(e), long_sum(e * e)) for t, e in effects.items() if t or intercept
    ]
    return sources + [_Source("Residuals", fit.df_residual, fit.deviance)] * bool(fit.df_residual)


class Aov(Lm):
    """A linear model that reports by terms, as `aov` returns it. It has all methods of an lm."""

    engine = "aov"

    @classmethod
    def _fitted(cls, request: Request, options: Options) -> Self:
        return super()._fitted(request, options)._renamed()

    @classmethod
    def _from_r(cls, item: RObject) -> Self:
        return super()._from_r(item)._renamed()

    def _renamed(self) -> Self:
        self._call = replace(self._call, function="aov")
        return self

    def _probes(self) -> list[Probe]:
        names = {"coefficient names": lambda: self.coef().index}
        return [replace(p, ours=names.get(p.name, p.ours)) for p in super()._probes()]

    def _text(self) -> str:
        fit, sources = self._fit, _sources(self._fit)
        squares = format_numbers(zap_small([source.squares for source in sources]))
        cells = [[text, str(source.df)] for text, source in zip(squares, sources, strict=True)]
        rows, labels = ["Sum of Squares", "Deg. of Freedom"], [source.label for source in sources]
        lines = ["Call:", f"   {self._call.echo()}", "", "Terms:"]
        lines += [*matrix_lines(rows, labels, cells), ""]
        if fit.df_residual:
            lines.append(f"Residual standard error: {format_number(math.sqrt(fit.dispersion))}")
        if fit.aliased.any():
            lines.append(f"{fit.aliased.sum()} out of {len(fit.aliased)} effects not estimable")
        if len(sources) > bool(fit.df_residual):
            sizes = np.abs(fit.solution.upper)
            diagonal = np.trace(sizes[:, fit.solution.kept])
            is_balanced = sizes.sum() - diagonal <= _BALANCED * diagonal
            lines.append(f"Estimated effects {'are ' if is_balanced else 'may be un'}balanced")
        return "\n".join([*lines, *filter(None, [fit.inputs.missingness_note()])])

    def coef(self, *, complete: bool = False) -> pd.Series:
        """The coefficients.

        Args:
            complete: Also give the aliased ones, as NaN. Unlike an lm's, they are left out.

        Returns:
            The estimates by name.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.aov("Sepal.Width ~ Species", datasets.iris())
            >>> m.coef().round(2).tolist()
            [3.43, -0.66, -0.45]
        """
        return super().coef(complete=complete)

    def vcov(self, *, complete: bool = False) -> pd.DataFrame:
        """The covariances of the coefficients.

        Args:
            complete: Also give those of the aliased ones, as NaN.

        Returns:
            A row and a column for each coefficient.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.aov("Sepal.Width ~ Species", datasets.iris())
            >>> m.vcov().round(4)["(Intercept)"].tolist()
            [0.0023, -0.0023, -0.0023]
        """
        return super().vcov(complete=complete)

    def summary(self, *, intercept: bool = False) -> AovSummary:  # type: ignore[override]
        """The F test of each term after those before it; prints as in R.

        Args:
            intercept: Also test the intercept.

        Returns:
            The table, with its numbers in `table`.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.aov("Sepal.Width ~ Species", datasets.iris())
            >>> m.summary().table["Df"].tolist()
            [2.0, 147.0]
        """
        return AovSummary(self._fit, flag("intercept", intercept))

    def summary_lm(self, *, correlation: bool = False) -> LmSummary:
        """R's `summary.lm`: the tests of the coefficients.

        Args:
            correlation: Also give the correlations of the estimates.

        Returns:
            An lm's summary.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.aov("Sepal.Width ~ Species", datasets.iris())
            >>> round(m.summary_lm().r_squared, 2)
            0.4
        """
        return super().summary(correlation=correlation)

    def TukeyHSD(
        self,
        which: str | Sequence[str] | None = None,
        *,
        ordered: bool = False,
        conf_level: float = 0.95,
    ) -> TukeyComparisons:
        """Compare all pairs of a term's means, with family-wise limits and p-values.

        In an unbalanced design the means are adjusted for the terms that come earlier.

        Args:
            which: The labels of the terms; by default, all that hold only factors.
            ordered: Sort the levels by their means, so that no difference is negative.
            conf_level: The family-wise confidence level.

        Returns:
            A mapping from each term to a DataFrame. It prints as in R, and has `plot()`.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.stats import aov
            >>> pairs = aov("Sepal.Width ~ Species", datasets.iris()).TukeyHSD()["Species"]
            >>> pairs["diff"].round(3).tolist()
            [-0.658, -0.454, 0.204]
        """
        level, ordered = level_of(conf_level), flag("ordered", ordered)
        return TukeyComparisons(self._fit, self._call.echo(), which, ordered, level)


@strict
def aov(
    formula: str,
    data: Any,
    *,
    subset: Any = None,
    weights: Any = None,
    na_action: str | None = None,
    singular_ok: bool = True,
    contrasts: Mapping[str, Any] | None = None,
    offset: Any = None,
    tol: float = LM_TOLERANCE,
    env: Mapping[str, Any] | None = None,
) -> Aov:
    """Fit an analysis of variance with one error stratum, as R's `aov` does.

    See Chambers, Freeny and Heiberger (1992), chapter 5 of *Statistical Models in S*.

    Args:
        formula: R's formula, such as "breaks ~ wool * tension".
        data: A data frame.
        subset: The rows to use: an R condition as text, or an array.
        weights: An R expression as text, or an array.
        na_action: "na.omit" (the default), "na.exclude" or "na.fail".
        singular_ok: If False, an aliased column is an error.
        contrasts: For some factors, a name such as "contr.sum", a `contr_` function or a matrix.
        offset: A known part of the prediction: an R expression as text, or an array.
        tol: How short, relative to its length, the new part of an aliased column is.
        env: Values for the formula's names that are not columns.

    Returns:
        An lm whose text and `summary` go by terms, and which has `TukeyHSD`.

    Examples:
        >>> from rparity import datasets
        >>> table = aov("Sepal.Width ~ Species", datasets.iris()).summary().table
        >>> table["F value"].round(2).iloc[0].item()
        49.16
    """
    request = Request.of(
        formula, data, subset=subset, weights=weights, offset=offset, na_action=na_action, env=env
    )
    if any(isinstance(p, FunctionCall) and p.function == "Error" for p in walk(request.formula)):
        raise FormulaError(
            "aov() has no Error() strata. For factors that vary within each subject, put the "
            "subject first: 'y ~ subject + a' has the tests of the stratum Within."
        )
    options = Options(
        checked_contrasts(contrasts), flag("singular_ok", singular_ok), number("tol", tol, 0, 1)
    )
    fitted = Aov._fitted(request, options)
    check_contrasts(fitted._fit.frame, options.contrasts)
    return fitted
