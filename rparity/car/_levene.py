"""Levene's test that groups have the same spread."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rparity._core.arguments import choice, number, strict
from rparity._core.classical.moments import mean
from rparity._core.classical.samples import check_paired, numbers_of
from rparity._core.errors import ArgumentError, DataError, FormulaError, RQuirkWarning, warn
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.formula.request import Request
from rparity._core.regression.linear.model import LinearModel
from rparity._core.regression.significance import f_column, ratio
from rparity._core.regression.tables import Anova
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.factors import crossed
from rparity._core.values.format import number_label
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector


@strict
def leveneTest(
    y: Any,
    group: Any = None,
    *,
    data: Any = None,
    center: str | Callable[[Floats], float] = "median",
    trim: float | None = None,
    env: Mapping[str, Any] | None = None,
) -> Anova:
    """Test whether groups have the same spread, by an anova of the distances from their centres.

    See Brown and Forsythe (1974), "Robust tests for the equality of variances", *JASA* 69.

    Args:
        y: Numbers; or a formula such as "y ~ a * b", whose groups are all cells; or its lm or aov.
        group: The group of each number, or the formula's data.
        data: The formula's data.
        center: "median", "mean", or a function of a group's values.
        trim: The share of the values that the mean leaves out at each end.
        env: Values for the formula's names that are not columns.

    Returns:
        A table that prints as R's, with its numbers in `table`.

    Examples:
        >>> from rparity import datasets
        >>> leveneTest("mpg ~ factor(cyl)", datasets.mtcars())["F value"].round(3).iloc[0].item()
        5.507
    """
    values, groups = _grouped(y, group, data, env)
    is_complete = ~(np.isnan(values) | groups.missing())
    values, codes = values[is_complete], groups.values[is_complete]
    if np.isinf(values).any():
        raise DataError("y has infinite values, which have no distance from a centre.")
    name, centre_of = _centre(center, trim)
    distances = [np.abs(own - centre_of(own)) for own in _split(values, codes)]
    if len(distances) < 2:
        raise DataError("leveneTest needs two or more groups that have values.")
    means, sizes = np.array([own.mean() for own in distances]), np.array(list(map(len, distances)))
    between = sizes @ (means - sizes @ means / len(values)) ** 2
    within = sum(np.sum((own - centre) ** 2) for own, centre in zip(distances, means, strict=True))
    dfs = [len(sizes) - 1, len(values) - len(sizes)]
    if within < 1e-10 * (sizes @ means**2):
        warn("ANOVA F-tests on an essentially perfect fit are unreliable")
    statistics = [ratio(between / dfs[0], ratio(within, dfs[1])), None]
    columns = {"Df": dfs, "F value": statistics, "Pr(>F)": f_column(statistics, dfs, dfs[1])}
    heading = f"Levene's Test for Homogeneity of Variance (center = {name})"
    return Anova(heading, ["group", " "], columns)  # type: ignore[arg-type]


def _split(values: Floats, codes: Ints) -> list[Floats]:
    sizes = np.bincount(codes)
    order = np.argsort(codes.astype(np.min_scalar_type(len(sizes))), kind="stable")
    return [own for own in np.split(values[order], np.cumsum(sizes)[:-1]) if len(own)]


def _centre(center: Any, trim: float | None) -> tuple[str, Callable[[Floats], float]]:
    name = "" if callable(center) else choice("center", center, ("median", "mean"))
    if trim is None:
        known: dict[str, Any] = {"median": np.median, "mean": mean}
        return name or getattr(center, "__name__", "center"), known.get(name, center)
    if name != "mean":
        raise ArgumentError("trim goes with center='mean'.")
    share = number("trim", trim, 0, 0.5)

    def trimmed_mean(values: Floats) -> float:
        left_out = min(math.floor(len(values) * share), (len(values) - 1) // 2)
        return mean(np.sort(values)[left_out : len(values) - left_out])

    return f"mean: {number_label(share)}", trimmed_mean


def _grouped(y: Any, group: Any, data: Any, env: Any) -> tuple[Floats, Vector]:
    if isinstance(y, str):
        if (group is None) == (data is None):
            raise ArgumentError("A formula needs one data frame, as the second argument or data=.")
        return _cells(build_frame(Request.of(y, group if data is None else data, env=env)))
    if data is not None or isinstance(y, LinearModel) != (group is None):
        raise ArgumentError(
            "leveneTest takes values and their groups, a formula and data, or an lm."
        )
    if isinstance(y, LinearModel):
        if y._model_frame().weights is not None:
            warn("As in R, leveneTest ignores the model's weights.", RQuirkWarning)
        return _cells(y._model_frame())
    values, groups = numbers_of(y, "y"), as_vector(group, "group")
    check_paired(values, groups, "y and group")
    return values, groups.as_factor()


def _cells(frame: ModelFrame) -> tuple[Floats, Vector]:
    factors = {label: frame.variables[label] for label in frame.terms.inputs}
    for label, vector in factors.items():
        if not vector.is_coded and vector.kind != "logical":
            raise FormulaError(
                "Levene's test is not appropriate with quantitative explanatory variables. "
                f"If {label} holds groups, write factor({label})."
            )
    if not factors or len(frame.terms.terms[-1]) < len(factors):
        raise FormulaError("Model must be completely crossed formula only, as in 'y ~ a * b'.")
    groups = crossed([vector.as_factor() for vector in factors.values()], "\0", drop=True)
    return numbers_of(frame.response, frame.response_label), groups
