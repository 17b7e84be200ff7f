"""R's `anova`: the terms of one model in turn, or several models side by side."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from rparity._core.errors import ArgumentError, listing, warn
from rparity._core.formula.deparse import deparse_lines
from rparity._core.regression.comparison import require_same_rows
from rparity._core.regression.fitting.scoring import rao_score
from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.significance import chi_squared_column, chosen_test, f_column, ratio
from rparity._core.regression.tables import Anova, Column
from rparity._core.values.arithmetic import long_sum

_GLM_TESTS = ("Chisq", "LRT", "Rao", "F", "Cp")


def formula_lines(fit: Fit) -> list[str]:
    """The formula as R's headings wrap it, with the dot written out."""
    return deparse_lines(fit.terms.formula)


def _response_line(fit: Fit) -> str:
    response = fit.terms.formula.response
    assert response is not None
    return "Response: " + deparse_lines(response, 500)[0]


def variance_table(fit: Fit) -> Anova:
    """The sequential sums of squares of an lm. A term that is wholly aliased has no row."""
    if fit.deviance < 1e-10 * fit.fitted_squares:
        warn("ANOVA F-tests on an essentially perfect fit are unreliable")
    assign = fit.design.assign[fit.solution.kept]
    terms = np.unique(assign[assign > 0])
    dfs = [int((assign == term).sum()) for term in terms]
    squares = [long_sum(fit.solution.effects[assign == term] ** 2) for term in terms]
    dfs, squares = [*dfs, fit.df_residual], [*squares, fit.deviance]
    means = list(map(ratio, squares, dfs))
    statistics = [*(ratio(mean, means[-1]) for mean in means[:-1]), None]
    labels = fit.terms.labels
    return Anova(
        f"Analysis of Variance Table\n\n{_response_line(fit)}",
        [*(labels[term - 1] for term in terms), "Residuals"],
        {
            "Df": dfs,
            "Sum Sq": squares,
            "Mean Sq": means,
            "F value": statistics,
            "Pr(>F)": f_column(statistics, dfs, fit.df_residual),
        },
    )


def deviance_table(fit: Fit, test: str | bool | None, dispersion: float | None) -> Anova:
    """The deviance of a glm as its terms are added in turn."""
    chosen = _glm_test(fit, test, dispersion)
    x, design, labels = fit.cases.matrix(), fit.design, fit.terms.labels
    leading = [x[:, : np.sum(design.assign <= term)] for term in range(len(labels) + 1)]
    estimates = [*map(fit.refitted, leading[1:-1]), fit.estimate][: len(labels)]
    dfs = [fit.df_null, *(fit.count - estimate.rank for estimate in estimates)]
    deviances = [fit.parameters.null_deviance, *(estimate.deviance for estimate in estimates)]
    columns: dict[str, Column] = {
        "Df": _drops(dfs),
        "Deviance": [drop and max(drop, 0) for drop in _drops(deviances)],
        "Resid. Df": dfs,
        "Resid. Dev": deviances,
    }
    if chosen == "Rao":
        pairs = zip([fit.refitted(leading[0]), *estimates], leading[1:], strict=False)
        columns["Rao"] = [None, *(rao_score(*pair, design.intercept) for pair in pairs)]
    heading = [
        "Analysis of Deviance Table",
        f"Model: {fit.family.family}, link: {fit.family.link}",
        _response_line(fit),
        "Terms added sequentially (first to last)\n\n",
    ]
    columns |= _test_columns(columns, chosen, fit, dispersion)
    return Anova("\n\n".join(heading), ["NULL", *labels], columns)


def comparison(fits: Sequence[Fit], test: str | bool | None, dispersion: float | None) -> Anova:
    """Each model against the one before it. Tests use the dispersion of the largest."""
    largest = min(fits, key=lambda fit: fit.df_residual)
    dfs, deviances = [fit.df_residual for fit in fits], [fit.deviance for fit in fits]
    if largest.is_linear:
        chosen = chosen_test("F" if test is None else test, ("F", "Chisq", "LRT", "Cp"))
        title, names = "Variance", ("Res.Df", "RSS", "Df", "Sum of Sq")
    else:
        chosen = _glm_test(largest, test, dispersion)
        title, names = "Deviance", ("Resid. Df", "Resid. Dev", "Df", "Deviance")
    values: list[Column] = [dfs, deviances, _drops(dfs), _drops(deviances)]
    columns = dict(zip(names, values, strict=True))
    if chosen == "Rao":
        columns["Rao"] = [None, *itertools.starmap(_score_between, itertools.pairwise(fits))]
    numbers = [str(place + 1) for place in range(len(fits))]
    heading = [f"Analysis of {title} Table\n"] + [
        f"Model {number:>{len(numbers[-1])}}: " + "\n".join(formula_lines(fit))
        for number, fit in zip(numbers, fits, strict=True)
    ]
    columns |= _test_columns(columns, chosen, largest, dispersion)
    return Anova("\n".join(heading), numbers, columns)


def comparable(fits: Sequence[Fit]) -> list[Fit]:
    """The models that can be compared with the first."""
    response = fits[0].inputs.response
    if any(fit.is_linear != fits[0].is_linear for fit in fits):
        raise ArgumentError("anova() compares either lm models or glm models, not a mixture.")
    if others := [f.inputs.response for f in fits if f.inputs.response != response]:
        warn(
            f"models with response {listing(others)} removed because response differs from model 1"
        )
    kept = [fit for fit in fits if fit.inputs.response == response]
    require_same_rows([fit.inputs for fit in kept])
    return kept


def _glm_test(fit: Fit, test: str | bool | None, dispersion: float | None) -> str | None:
    is_known = dispersion is not None or fit.fixes_dispersion
    # MASS's family does not tell R whether its dispersion is known, so R has no default for it.
    default = "Chisq" if is_known else "F" if fit.family.theta is None else None
    chosen = chosen_test(default if test is None else test, _GLM_TESTS)
    if chosen == "F" and fit.fixes_dispersion:
        warn(f"using F test with a {fit.family.family!r} family is inappropriate")
    elif chosen == "F" and not fit.df_residual:
        return None
    return chosen


def _drops(values: Sequence[float]) -> Column:
    return [None, *(before - after for before, after in itertools.pairwise(values))]


def _score_between(before: Fit, after: Fit) -> float:
    grows = before.df_residual > after.df_residual
    smaller, larger = (before, after) if grows else (after, before)
    value = rao_score(smaller.estimate, larger.cases.matrix(), smaller.design.intercept)
    return -value if before.df_residual < after.df_residual else value


def _test_columns(
    columns: dict[str, Column], test: str | None, fit: Fit, dispersion: float | None
) -> dict[str, Column]:
    if test is None:
        return {}
    scale = fit.dispersion if dispersion is None else dispersion
    if test == "Cp":
        names = ("RSS", "Res.Df") if fit.is_linear else ("Resid. Dev", "Resid. Df")
        deviances, left = (np.array(columns[name], dtype=float) for name in names)
        return {"Cp": (deviances + 2 * scale * (fit.inputs.rows - left)).tolist()}
    dfs = columns["Df"]
    gains = columns["Rao" if test == "Rao" else "Sum of Sq" if fit.is_linear else "Deviance"]
    statistics = [
        None
        if gain is None or not df or gain * df < 0
        else ratio(gain / (df if test == "F" else math.copysign(1, df)), scale)
        for gain, df in zip(gains, dfs, strict=True)
    ]
    if test != "F":
        return {"Pr(>Chi)": chi_squared_column(statistics, dfs)}
    # As in R, a dispersion that the caller states still counts as estimated.
    df_scale = math.inf if fit.fixes_dispersion else fit.df_residual
    return {"F": statistics, "Pr(>F)": f_column(statistics, dfs, df_scale)}
