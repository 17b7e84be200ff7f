"""Robust covariances of a regression's estimates, as in R's package sandwich."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from rparity._core.arguments import choice, flag, strict
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.parser import parse_formula
from rparity._core.formula.request import check_same_order
from rparity._core.formula.syntax import Expression, Name
from rparity._core.formula.terms import expand_terms
from rparity._core.regression import robust
from rparity._core.regression.linear.model import LinearModel
from rparity._core.regression.model import Regression, checked_regression
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.frames import as_vector, row_label
from rparity._core.values.vector import Vector

__all__ = ["bread", "estfun", "meat", "meatCL", "meatHC", "sandwich", "vcovCL", "vcovHC"]


@strict
def estfun(x: Regression) -> pd.DataFrame:
    """Each row's share of the gradient of the log-likelihood.

    Args:
        x: Any regression.

    Returns:
        A row for each row used, and a column for each estimate that is not aliased.

    Examples:
        >>> from rparity import datasets, stats
        >>> estfun(stats.lm("mpg ~ wt", datasets.mtcars())).iloc[0].round(2).to_dict()
        {'(Intercept)': -2.28, 'wt': -5.98}
    """
    scores = checked_regression("x", x)._scores()
    return pd.DataFrame(scores, x._used_rows().index, x._estimates().dropna().index)


@strict
def bread(x: Regression) -> pd.DataFrame:
    """The inverse of the mean information of a row.

    Args:
        x: Any regression.

    Returns:
        A row and a column for each estimate that is not aliased.

    Examples:
        >>> from rparity import datasets, stats
        >>> bread(stats.lm("mpg ~ wt", datasets.mtcars())).round(2)["wt"].tolist()
        [-3.47, 1.08]
    """
    return _labelled(checked_regression("x", x), x._bread())


@strict
def meat(x: Regression, *, adjust: bool = False) -> pd.DataFrame:
    """The mean product of the rows of `estfun`.

    Args:
        x: Any regression.
        adjust: Multiply by n / (n - k), for n rows and k estimates.

    Returns:
        A row and a column for each estimate that is not aliased.

    Examples:
        >>> from rparity import datasets, stats
        >>> meat(stats.lm("mpg ~ wt", datasets.mtcars())).round(2)["wt"].tolist()
        [27.57, 98.46]
    """
    kind = "HC1" if flag("adjust", adjust) else "HC0"
    scores = robust.checked_scores(checked_regression("x", x))
    return _labelled(x, robust.heteroskedastic_meat(x, scores, kind))


@strict
def sandwich(x: Regression, *, meat: Any = meat, **arguments: Any) -> pd.DataFrame:
    """The Huber-White covariance of any regression.

    See Zeileis (2006), "Object-oriented computation of sandwich estimators", *JSS* 16(9).

    Args:
        x: Any regression.
        meat: A matrix, or a function of the model such as `meatHC`.
        arguments: For that function, such as `adjust=True`.

    Returns:
        A row and a column for each estimate that is not aliased.

    Examples:
        >>> from rparity import datasets, stats
        >>> sandwich(stats.lm("mpg ~ wt", datasets.mtcars())).round(3)["wt"].tolist()
        [-1.306, 0.402]
    """
    filling = robust.given_covariance(checked_regression("x", x), meat, **arguments)
    return _finished(x, robust.covariance_among(filling, x._estimates().dropna().index), True)


@strict
def vcovHC(
    x: Regression,
    type: str = "HC3",
    *,
    omega: Any = None,
    sandwich: bool = True,
) -> pd.DataFrame:
    """The covariance of the estimates if each row has a variance of its own.

    See Zeileis (2004), "Econometric computing with HC and HAC covariance matrix estimators",
    *JSS* 11(10).

    Args:
        x: A regression with one linear predictor, such as an lm or glm.
        type: "HC0" (also "HC") is White's, and "HC1" is Stata's. "HC2", "HC3", "HC4", "HC4m" and
            "HC5" allow for the leverages, and "const" assumes one variance.
        omega: Each row's variance in place of `type`: an array, or a function of the residuals,
            the leverages and the residual degrees of freedom.
        sandwich: If False, give only the meat.

    Returns:
        A row and a column for each coefficient that is not aliased.

    Examples:
        >>> from rparity import datasets, stats
        >>> vcovHC(stats.lm("mpg ~ wt", datasets.mtcars()), "HC1").round(3)["wt"].tolist()
        [-1.393, 0.428]
    """
    kind = choice("type", "HC0" if type == "HC" else type, (*robust.HC_TYPES, "const"))
    scores, columns = robust.checked_scores(checked_regression("x", x)), x._model_matrix()
    known = x._estimates().notna().to_numpy()
    if x.engine in ("coxph", "clogit", "polr") or len(known) != columns.shape[1]:
        raise ArgumentError(
            f"vcovHC needs one residual for each row, which this model of {x.engine} lacks. "
            "Use sandwich(x), or vcovCL(x)."
        )
    if omega is None and kind != "const":
        return _finished(x, robust.heteroskedastic_meat(x, scores, kind), sandwich)
    columns = columns[:, known]
    variances = _variances(x, scores, columns, omega)
    return _finished(x, columns.T @ (columns * variances[:, None]) / len(columns), sandwich)


@strict
def meatHC(x: Regression, type: str = "HC3", *, omega: Any = None) -> pd.DataFrame:
    """The meat of `vcovHC`.

    Args:
        x: A regression with one linear predictor.
        type: As for `vcovHC`.
        omega: As for `vcovHC`.

    Returns:
        A row and a column for each coefficient that is not aliased.

    Examples:
        >>> from rparity import datasets, stats
        >>> meatHC(stats.lm("mpg ~ wt", datasets.mtcars()), "HC0").round(2)["wt"].tolist()
        [27.57, 98.46]
    """
    return vcovHC(x, type, omega=omega, sandwich=False)


def _variances(model: Regression, scores: Floats, x: Floats, omega: Any) -> Floats:
    """The argument `omega`; without it, one variance for all rows."""
    lengths, df = np.einsum("ij,ij->i", x, x), len(x) - x.shape[1]
    residuals = np.einsum("ij,ij->i", scores, x) / np.where(lengths > 0, lengths, 1)
    if omega is None:
        return np.full(len(x), residuals @ residuals / df if df else np.nan)
    if callable(omega):
        omega = omega(residuals, robust.leverages_as_in_r(model, len(x))[0], df)
    variances = robust.numbers_in("omega", omega).ravel()
    if len(variances) not in (1, len(x)) or (variances < 0).any():
        raise DataError(f"omega must give a variance of 0 or more for each of the {len(x)} rows.")
    return np.broadcast_to(variances, len(x))


@strict
def vcovCL(
    x: Regression,
    cluster: Any = None,
    type: str | None = None,
    *,
    sandwich: bool = True,
    fix: bool = False,
    cadjust: bool = True,
    multi0: bool = False,
) -> pd.DataFrame:
    """The covariance of the estimates if the rows within a cluster depend on each other.

    See Zeileis, Köll and Graham (2020), "Various versatile variances", *JSS* 95(1).

    Args:
        x: Any regression.
        cluster: A formula of the data's columns such as "~ firm + year", an array, or a data frame
            of several. By default each row is a cluster.
        type: "HC1" (an lm's default) multiplies by (n - 1) / (n - k), and "HC0" (the default
            otherwise) does not. An lm or glm also has "HC2" and "HC3".
        sandwich: If False, give only the meat.
        fix: Set negative eigenvalues, which several clusterings can give, to 0.
        cadjust: Multiply by G / (G - 1), for G clusters.
        multi0: For the crossing of all clusterings, take the plain "HC0" meat.

    Returns:
        A row and a column for each estimate that is not aliased.

    Examples:
        >>> from rparity import datasets, stats
        >>> vcovCL(stats.lm("mpg ~ wt", datasets.mtcars()), "~ carb").round(3)["wt"].tolist()
        [-2.651, 0.718]
    """
    filling = meatCL(x, cluster, type, cadjust=cadjust, multi0=multi0).to_numpy()
    covariance = _finished(x, filling, sandwich)
    if not flag("fix", fix):
        return covariance
    values, vectors = np.linalg.eigh(covariance)
    return _labelled(x, vectors * np.maximum(values, 0) @ vectors.T)


@strict
def meatCL(
    x: Regression,
    cluster: Any = None,
    type: str | None = None,
    *,
    cadjust: bool = True,
    multi0: bool = False,
) -> pd.DataFrame:
    """The meat of `vcovCL`.

    Args:
        x: Any regression.
        cluster: As for `vcovCL`.
        type: As for `vcovCL`.
        cadjust: As for `vcovCL`.
        multi0: As for `vcovCL`.

    Returns:
        A row and a column for each estimate that is not aliased.

    Examples:
        >>> from rparity import datasets, stats
        >>> meatCL(stats.lm("mpg ~ wt", datasets.mtcars()), "~ carb").round(1)["wt"].tolist()
        [11.3, 23.8]
    """
    scores = robust.checked_scores(checked_regression("x", x))
    default = {None: "HC1" if x.engine == "lm" else "HC0", "HC": "HC0"}
    kind = choice("type", default.get(type, type), robust.HC_TYPES[:4])
    (rows, width), clusterings = scores.shape, _clusterings(x, cluster, len(scores))
    cadjust, multi0 = flag("cadjust", cadjust), flag("multi0", multi0)
    total = np.zeros((width, width))
    # Cameron, Gelbach and Miller (2011): crossings of clusterings are included and excluded.
    for size in range(1, len(clusterings) + 1):
        for crossed in itertools.combinations(clusterings, size):
            if multi0 and size == len(clusterings):
                codes, count = (np.arange(rows), rows) if size > 1 else _crossing(crossed)
                share = _clustered_products(x, scores, codes, count, kind, cadjust=False)
            else:
                share = _clustered_products(x, scores, *_crossing(crossed), kind, cadjust)
                share *= np.divide(rows - 1, rows - width) if kind == "HC1" else 1
            total += share if size % 2 else -share
    return _labelled(x, total / rows)


def _clusterings(model: Regression, cluster: Any, rows: int) -> list[Vector]:
    """The argument `cluster`, on the rows used."""
    if cluster is None:
        return [Vector("double", np.arange(rows, dtype=float))]
    if isinstance(cluster, str):
        given = _evaluated(model, cluster)
    elif isinstance(cluster, pd.DataFrame | Mapping):
        given = {str(name): column for name, column in cluster.items()}
    else:
        is_wide = getattr(cluster, "ndim", 1) == 2
        given = dict(enumerate(cluster.T)) if is_wide else {"cluster": cluster}  # type: ignore[arg-type]
    if not given:
        raise ArgumentError("cluster names no variable; write it as in '~ firm'.")
    return [_on_used_rows(model, str(name), values) for name, values in given.items()]


def _evaluated(model: Regression, cluster: str) -> dict[str, Any]:
    model._require_data("A formula as cluster")
    request = model._call.request
    scope = Scope(request.data, request.env, request.data_name)
    if cluster in request.data.columns:
        variables: Mapping[str, Expression] = {cluster: Name(cluster)}
    else:
        formula = parse_formula(cluster if "~" in cluster else f"~ {cluster}")
        variables = expand_terms(replace(formula, response=None), []).variables
    rows = model._model_frame().rows
    return {label: scope.column(part, {}).take(rows) for label, part in variables.items()}


def _on_used_rows(model: Regression, name: str, values: Any) -> Vector:
    used = model._used_rows()
    vector = values if isinstance(values, Vector) else as_vector(values, name)
    if isinstance(values, pd.Series):
        check_same_order(name, values.index, used.chosen)
        check_same_order(name, values.index, used.index)
    if len(vector) == len(used.chosen):
        vector = vector.take(~used.omitted)
    if len(vector) != len(used.index) or vector.is_matrix:
        raise DataError(
            f"{name} has {vector.values.size:,} values, but the model used {len(used.index):,} "
            "rows. Name its column instead, as in cluster='~ firm'."
        )
    if (missing := vector.missing()).any():
        raise DataError(
            f"cannot handle NAs in cluster, but {name} has one in {row_label(used.index, missing)}."
            " Refit without those rows."
        )
    return vector


def _crossing(clusterings: tuple[Vector, ...]) -> tuple[Ints, int]:
    """Each row's cluster, and how many clusters R counts."""
    codes = np.zeros(len(clusterings[0]), dtype=np.int64)
    for one in clusterings:
        own, distinct = pd.factorize(one.values if one.integers is None else one.integers)
        codes, distinct = pd.factorize(codes * len(distinct) + own)
    first, count = clusterings[0], len(distinct)
    if len(clusterings) == 1 and first.is_factor and count < len(first.levels):
        warn("As in R, the unused levels of cluster count as clusters.", RQuirkWarning)
        count = len(first.levels)
    if count < 2:
        raise DataError("cluster must have two or more clusters.")
    return codes, count


def _clustered_products(
    model: Regression, scores: Floats, codes: Ints, count: int, kind: str, cadjust: bool
) -> Floats:
    factor = count / (count - 1) if cadjust else 1
    if kind in ("HC2", "HC3"):
        if count == len(scores):
            scores = scores * np.sqrt(robust.inflations(model, kind, *scores.shape))[:, None]
        else:
            scores = _without_leverage(model, codes, -0.5 if kind == "HC2" else -1)
        factor *= (count - 1) / count
    sums = sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes))))) @ scores
    return factor * sums.T @ sums


def _without_leverage(model: Regression, codes: Ints, power: float) -> Floats:
    """The scores after Bell and McCaffrey's (2002) correction: (I - H)^power in each cluster.

    A cluster's H has no more rank than there are coefficients, so it is never formed.
    """
    if not isinstance(model, LinearModel):
        raise ArgumentError(f"A model of {model.engine} has only the types 'HC0' and 'HC1'.")
    fit = model._fit
    x, weights = model._model_matrix()[:, ~fit.aliased], fit.observed.working_weights
    pulls = fit.observed.residuals * weights / model._score_dispersion()
    whitened = x @ fit.solution.inverse_triangle()
    for rows in np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1]):
        own, weighted = whitened[rows], whitened[rows].T * weights[rows]
        values, vectors = np.linalg.eigh(weighted @ own)
        if values[-1] > robust.FULL_LEVERAGE:
            raise DataError(
                "A cluster alone determines a coefficient, as with a factor of the clusters among "
                "the inputs, so 'HC2' and 'HC3' are undefined. Use type='HC1'."
            )
        values = np.maximum(values, 1e-300)
        gains = np.expm1(power * np.log1p(-values)) / values
        pulls[rows] += own @ (vectors @ (gains * (vectors.T @ (weighted @ pulls[rows]))))
    return x * pulls[:, None]


def _finished(model: Regression, filling: Floats, with_bread: bool) -> pd.DataFrame:
    if flag("sandwich", with_bread):
        filling = robust.sandwiched(model, filling, model._parameters.inputs.rows)
    return _labelled(model, filling)


def _labelled(model: Regression, matrix: Floats) -> pd.DataFrame:
    names = model._estimates().dropna().index
    return pd.DataFrame(matrix, names, names)
