"""Tests of each term that do not depend on the order of the terms."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rparity._core.arguments import choice, flag, strict
from rparity._core.errors import ArgumentError, DataError, listing, warn
from rparity._core.regression import tables
from rparity._core.regression.linear.model import LinearModel
from rparity._core.regression.model import Regression, checked_regression
from rparity._core.regression.robust import covariance_among, given_covariance, wald_statistic
from rparity._core.regression.significance import chi_squared_column, f_column, ratio
from rparity._core.regression.tables import Column
from rparity._core.runtime.job import Job
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Bools
from rparity.car._inflation import HCCM_TYPES, hccm
from rparity.car._refits import Refits, why_not_by_likelihood

_TYPES = {"II": "II", "2": "II", "III": "III", "3": "III"}
_ERROR_ESTIMATES = {
    "pearson": "Pearson residuals",
    "dispersion": "estimated dispersion",
    "deviance": "deviance",
}
_TESTS: dict[str, tuple[str, ...]] = {"glm": ("LR", "Wald", "F"), "glm_nb": ("LR", "Wald", "F")}
_TESTS |= dict.fromkeys(("coxph", "clogit", "survreg"), ("LR", "Wald"))
_TESTS |= dict.fromkeys(("multinom", "polr"), ("LR",))


class _Gain(NamedTuple):
    """What a term adds: a sum of squares or a chi-squared, which is None without df."""

    label: str
    df: int
    value: float | None


@strict
def Anova(
    mod: Regression,
    *,
    type: str | int = "II",
    test_statistic: str | None = None,
    test: str | None = None,
    white_adjust: bool | str = False,
    vcov: Any = None,
    error: Regression | None = None,
    error_estimate: str = "pearson",
    singular_ok: bool | None = None,
) -> tables.Anova:
    """Test each term after the others: type II or type III tests.

    See Fox and Weisberg (2019), *An R Companion to Applied Regression*, 3rd edition, chapter 5.

    Args:
        mod: Any regression.
        type: "II" or 2 tests a term after all that do not contain it. "III" or 3 tests it after
            all others, which with interactions needs contrasts such as "contr.sum".
        test_statistic: "LR" (the default) or "Wald" for a glm or a survival model; for a glm also
            "F". An lm has only "F", and multinom and polr only "LR".
        test: The same, as R abbreviates it.
        white_adjust: For an lm, True or a type of `hccm` gives robust tests.
        vcov: R's `vcov.`, for an lm or a Wald test: a matrix, or a function of the model.
        error: A model whose residuals give the error variance of an F test.
        error_estimate: That of a glm's F test: "pearson", "dispersion" or "deviance".
        singular_ok: Whether aliased coefficients are accepted; by default only for type II.

    Returns:
        A table that prints as R's, with its numbers in `table`.

    Examples:
        >>> from rparity import datasets, stats
        >>> m = stats.lm("mpg ~ wt * factor(cyl)", datasets.mtcars())
        >>> Anova(m)["Sum Sq"].round(1).to_dict()
        {'wt': 118.2, 'factor(cyl)': 95.3, 'wt:factor(cyl)': 27.2, 'Residuals': 155.9}
    """
    tests = _TESTS.get(checked_regression("mod", mod).engine, ("F",))
    chosen = choice("test_statistic", test_statistic or test or tests[0], tests)
    kind = _checked_type(mod, type, singular_ok)
    is_lm = tests == ("F",)
    if white_adjust is not False:
        adjustment = (
            "hc3" if white_adjust is True else choice("white_adjust", white_adjust, HCCM_TYPES)
        )
        vcov = hccm(mod, adjustment)
    if vcov is not None and not is_lm and chosen != "Wald":
        raise ArgumentError("vcov is used only by Wald tests; pass test_statistic='Wald'.")
    if error is not None and (chosen != "F" or not isinstance(error, LinearModel)):
        raise ArgumentError("error must be an lm or glm, and is used only by F tests.")
    heading = partial(_heading, mod, kind)
    if chosen == "LR" and (reason := why_not_by_likelihood(mod)):
        warn(f"{reason}; Wald tests substituted")
        chosen = "Wald"
    if chosen == "Wald" or vcov is not None:
        return _wald_table(mod, heading(), list(_wald_gains(mod, kind, vcov)), is_lm)
    if chosen == "LR":
        return _ratio_table(mod, kind)
    assert isinstance(mod, LinearModel)
    estimate = choice("error_estimate", error_estimate, _ERROR_ESTIMATES)
    if estimate == "dispersion" and mod.family()._fixes_dispersion:
        warn("dispersion parameter estimated from the Pearson residuals, not taken as 1")
        estimate = "pearson"
    squares, df = _error_squares(error or mod, "deviance" if is_lm else estimate)
    if is_lm and not mod._fit.aliased.any():
        unscaled = mod._fit.unscaled_covariance()
        gains, name = list(_wald_gains(mod, kind, unscaled)), "F value"
    else:
        gains, name = _refitted_gains(mod, kind), "F values" if kind == "III" else "F value"
    note = [f"Error estimate based on {_ERROR_ESTIMATES[estimate]} ", ""]
    title = heading("Anova Table") if is_lm else "\n".join([heading(), *note])
    return _variance_table(title, gains, name, squares, df)


def _checked_type(model: Regression, given: Any, singular_ok: bool | None) -> str:
    kind = _TYPES[choice("type", str(given), _TYPES, abbreviated=False)]
    accepts = kind == "II" if singular_ok is None else flag("singular_ok", singular_ok)
    if not accepts and (aliased := model._estimates().isna()).any():
        raise DataError(
            f"there are aliased coefficients in the model: {listing(aliased.index[aliased])}. "
            "Use type II tests, or pass singular_ok=True."
        )
    if model._terms.terms:
        return kind
    if model.engine not in ("lm", "aov") or not model._terms.intercept:
        raise DataError("The model has no terms to test.")
    warn("the model contains only an intercept: Type III test substituted")
    return "III"


def _heading(model: Regression, kind: str, title: str = "Analysis of Deviance Table") -> str:
    response = model._parameters.inputs.response
    return f"{title} (Type {kind} tests)\n\nResponse: {response}"


def _hypotheses(model: Regression, kind: str) -> Iterator[tuple[str, int, list[int]]]:
    """Each term with columns: its label, its number, and those of the terms that are left out."""
    terms, labels = [set(term) for term in model._terms.terms], model._terms.labels
    has_columns = set(model._assign()) if model._task() == "survival" else range(len(terms) + 1)
    for number, (label, term) in enumerate(zip(labels, terms, strict=True), start=1):
        containing = [place + 1 for place, other in enumerate(terms) if term < other]
        if number in has_columns:
            yield label, number, containing if kind == "II" else []


def _wald_gains(model: Regression, kind: str, vcov: Any) -> Iterator[_Gain]:
    estimates, assign = model._estimates(), model._assign()
    known = estimates.notna().to_numpy() & (assign >= 0)
    covariance = covariance_among(given_covariance(model, vcov), estimates.index[known])
    values, assign = estimates.to_numpy()[known], assign[known]
    intercept = [("(Intercept)", 0, [])] if kind == "III" and 0 in assign else []  # type: ignore[var-annotated]
    for label, number, containing in [*intercept, *_hypotheses(model, kind)]:
        given, own = np.flatnonzero(np.isin(assign, containing)), np.flatnonzero(assign == number)
        both = np.r_[given, own]
        statistic = wald_statistic(values[both], covariance[np.ix_(both, both)], len(given))
        yield _Gain(label, len(own), statistic if len(own) else None)


def _refitted_gains(model: Regression, kind: str) -> list[_Gain]:
    """How the deviance falls as each term's columns join those of the terms not left out."""
    refits, hypotheses, gains = Refits(model), list(_hypotheses(model, kind)), []

    def without(terms: list[int]) -> Bools:
        return ~np.isin(refits.assign, terms)

    with Job("Anova", len(hypotheses)) as job:
        for label, number, containing in hypotheses:
            larger = refits.of(without(containing))
            smaller = refits.of(without([number, *containing]))
            df, gain = larger.df - smaller.df, smaller.deviance - larger.deviance
            if not isinstance(model, LinearModel):
                df = int(np.count_nonzero(model._assign() == number))
            gains.append(_Gain(label, df, gain if df or kind == "III" else None))
            job.advance()
    return gains


def _ratio_table(model: Regression, kind: str) -> tables.Anova:
    heading = _heading(model, kind)
    if model._task() == "survival":
        if len(model._terms.terms) == 1:
            return model.anova()
        heading = heading.partition("\n")[0]
    labels, dfs, gains = zip(*_refitted_gains(model, kind), strict=True)
    dispersion = model._fit.dispersion if isinstance(model, LinearModel) else 1
    statistics = [None if gain is None else ratio(gain, dispersion) for gain in gains]
    columns = {"LR Chisq": statistics, "Df": dfs, "Pr(>Chisq)": chi_squared_column(statistics, dfs)}
    return tables.Anova(heading, labels, columns)


def _wald_table(model: Regression, heading: str, gains: list[_Gain], as_f: bool) -> tables.Anova:
    labels, dfs, statistics = zip(*gains, strict=True)
    if not as_f:
        p_values = chi_squared_column(statistics, dfs)
        return tables.Anova(
            heading, labels, {"Df": dfs, "Chisq": statistics, "Pr(>Chisq)": p_values}
        )
    rest = model._residual_df()
    ratios: Column = [*(gain.value and gain.value / gain.df for gain in gains), None]
    columns = {"Df": [*dfs, rest], "F": ratios, "Pr(>F)": f_column(ratios, [*dfs, rest], rest or 0)}
    return tables.Anova(heading, [*labels, "Residuals"], columns)


def _error_squares(model: Any, estimate: str) -> tuple[float, int]:
    fit = model._fit
    if not fit.df_residual:
        raise DataError("residual df = 0, so there is no error variance to test against.")
    if fit.is_linear and fit.deviance < math.sqrt(2.0**-52):
        raise DataError(
            "residual sum of squares is 0 (within rounding error). If the response is just "
            "small, rescale it."
        )
    if estimate == "deviance":
        return fit.deviance, fit.df_residual
    if estimate == "pearson":
        return long_sum(fit.residuals("pearson") ** 2), fit.df_residual
    return fit.dispersion * fit.df_residual, fit.df_residual


def _variance_table(
    heading: str, gains: list[_Gain], name: str, squares: float, rest: int
) -> tables.Anova:
    labels, dfs, sums = zip(*gains, _Gain("Residuals", rest, squares), strict=True)
    ratios = [ratio(g.value or 0, g.df * squares / rest) if g.df else None for g in gains] + [None]
    columns = {"Sum Sq": sums, "Df": dfs, name: ratios, "Pr(>F)": f_column(ratios, dfs, rest)}
    return tables.Anova(heading, labels, columns)
