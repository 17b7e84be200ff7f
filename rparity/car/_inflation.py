"""How collinear inputs and unequal variances change the variances of the estimates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, strict
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, listing, warn
from rparity._core.regression.linear.model import LinearModel
from rparity._core.regression.model import Regression, checked_regression
from rparity._core.regression.robust import FULL_LEVERAGE, inflations, sandwiched
from rparity._core.regression.significance import correlations
from rparity._core.values.arrays import Bools, Floats

HCCM_TYPES = ("hc3", "hc0", "hc1", "hc2", "hc4")


@strict
def vif(mod: Regression, type: str = "terms") -> pd.Series | pd.DataFrame:
    """By how much the other inputs inflate the variance of each term's estimate.

    See Fox and Monette (1992), "Generalized collinearity diagnostics", *JASA* 87.

    Args:
        mod: Any regression with two or more terms.
        type: For an lm without weights, "predictor" takes each input with its interactions.

    Returns:
        A Series if each term has one column; else the columns `GVIF`, `Df` and `GVIF^(1/(2*Df))`.

    Examples:
        >>> from rparity import datasets, stats
        >>> vif(stats.lm("mpg ~ wt + hp + qsec", datasets.mtcars())).round(2).to_dict()
        {'wt': 2.53, 'hp': 4.92, 'qsec': 2.87}
    """
    kind = choice("type", type, ("terms", "predictor"))
    estimates, terms = checked_regression("mod", mod)._estimates(), mod._terms
    if estimates.isna().any():
        aliased = listing(estimates.index[estimates.isna()])
        raise DataError(f"there are aliased coefficients in the model: {aliased}.")
    if len(terms.terms) < 2:
        raise DataError("model contains fewer than 2 terms, so none inflates another's variance.")
    assign, kept = _compared(mod)
    matrix = correlations(pd.DataFrame(mod._covariance()[np.ix_(kept, kept)])).to_numpy()
    if kind == "predictor" and (mod.engine not in ("lm", "aov") or mod.weights() is not None):
        warn("type = 'predictor' is available only for unweighted linear models; using 'terms'")
    elif kind == "predictor" and any(len(term) > 1 for term in terms.terms):
        return _by_predictor(mod, matrix, assign[kept])
    columns = [assign[kept] == place + 1 for place in range(len(terms.terms))]
    table = _inflations(matrix, columns, terms.labels)
    return table["GVIF"].rename(None) if (table["Df"] == 1).all() else table


def _compared(model: Regression) -> tuple[np.ndarray, Bools]:
    """Each estimate's term, and whether it enters the correlations."""
    assign = model._assign()
    if model.engine == "polr":
        return assign, assign > 0
    if model.engine == "multinom" and len(model.lev) > 2:
        warn(
            "As in R, these are the factors of the second class's coefficients against all others, "
            "intercepts included, and so far too large. Take vif of an lm of the same inputs.",
            RQuirkWarning,
        )
        is_first = np.arange(len(assign)) < len(model.vcoefnames)
        return assign * is_first, np.ones(len(assign), dtype=bool)
    if not (assign == 0).any():
        warn("No intercept: vifs may not be sensible.")
    return assign, assign != 0


def _inflations(matrix: Floats, groups: Sequence[Bools], names: Sequence[str]) -> pd.DataFrame:
    def volume(columns: Bools) -> float:
        return np.linalg.slogdet(matrix[np.ix_(columns, columns)])[1]

    whole = volume(np.ones(len(matrix), dtype=bool))
    # For a term without columns, such as strata(), R takes the rest as empty too.
    values = np.exp([volume(own) + volume(~own & own.any()) - whole for own in groups])
    dfs = np.array([own.sum() for own in groups])
    with np.errstate(divide="ignore"):
        scaled = values ** (1 / (2 * dfs))
    return pd.DataFrame({"GVIF": values, "Df": dfs, "GVIF^(1/(2*Df))": scaled}, names)


def _by_predictor(model: Regression, matrix: Floats, assign: np.ndarray) -> pd.DataFrame:
    terms, inputs = model._terms.terms, model._terms.inputs
    circles = [{other for term in terms if one in term for other in term} for one in inputs]
    groups = [np.array([set(term) <= circle for term in terms])[assign - 1] for circle in circles]

    def named(is_listed: list[bool]) -> str:
        return ", ".join(np.array(inputs)[is_listed]) or "--  "

    table = _inflations(matrix, groups, inputs)
    table["Interacts With"] = [
        named([other in circle and other != one for other in inputs])
        for one, circle in zip(inputs, circles, strict=True)
    ]
    table["Other Predictors"] = [named([one not in circle for one in inputs]) for circle in circles]
    return table


@strict
def hccm(model: Regression, type: str = "hc3") -> pd.DataFrame:
    """The covariance of an lm's estimates if each row has a variance of its own.

    See Long and Ervin (2000), *The American Statistician* 54.

    Args:
        model: An lm.
        type: "hc0" to "hc4", as in sandwich's `vcovHC`.

    Returns:
        A row and a column for each coefficient that is not aliased.

    Examples:
        >>> from rparity import datasets, stats
        >>> hccm(stats.lm("mpg ~ wt", datasets.mtcars()), "hc1").round(3)["wt"].tolist()
        [-1.393, 0.428]
    """
    kind = choice("type", type, HCCM_TYPES).upper()
    if not isinstance(model, LinearModel) or not model._fit.is_linear:
        raise ArgumentError("hccm needs an lm. For other models use sandwich's vcovHC.")
    if (is_full := model.hatvalues() > FULL_LEVERAGE).any():
        raise DataError(
            f"hatvalues are 1 for {listing(is_full.index[is_full])}: such a row fits itself, so "
            "its variance cannot be estimated."
        )
    scores, names, fit = model._scores(), model._estimates().dropna().index, model._fit
    if kind != "HC0" and (cause := model._distorting_weights()):
        warn(f"As in R, {cause} make this robust covariance wrong. Fit without.", RQuirkWarning)
    if kind == "HC1":
        scores = scores * np.sqrt(len(scores) / fit.df_residual)
    else:
        scores = scores * np.sqrt(inflations(model, kind, *scores.shape))[:, None]
    covariance = sandwiched(model, scores.T @ scores / fit.count, fit.count)
    return pd.DataFrame(covariance, names, names)
