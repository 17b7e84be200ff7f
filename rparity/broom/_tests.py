"""`tidy`, `glance` and `augment` of tests and of tables of tests."""

import re
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError
from rparity._core.values.names import make_names

_ANOVA_NAMES = {
    **dict.fromkeys(["F value", "F", "Chisq", "LR Chisq"], "statistic"),
    **dict.fromkeys(["Pr(>F)", "Pr(>Chi)", "Pr(>Chisq)", "Pr(>|Chi|)"], "p.value"),
    **dict.fromkeys(["Res.Df", "Resid. Df"], "df.residual"),
    **dict.fromkeys(["Sum Sq", "Sum of Sq"], "sumsq"),
    "Df": "df",
    "Mean Sq": "meansq",
    "RSS": "rss",
    "Deviance": "deviance",
    "Resid. Dev": "residual.deviance",
    "loglik": "logLik",
}
_TUKEY_NAMES = {"diff": "estimate", "lwr": "conf.low", "upr": "conf.high", "p adj": "adj.p.value"}
_TWO_MEANS = ("Welch Two Sample t-test", "Two Sample t-test")


def tidy_test(x: Any) -> pd.DataFrame:
    """One row. Several parameters have their own names."""
    estimates = [] if x.estimate is None else x.estimate.tolist()
    row: dict[str, Any] = {}
    if x.method.strip() in _TWO_MEANS:
        row["estimate"] = estimates[0] - estimates[1]
    row |= {f"estimate{j + 1 if len(estimates) > 1 else ''}": v for j, v in enumerate(estimates)}
    if has_several := len(x.parameter_names) > 1:
        names = [name.replace("denom", "den") for name in x.parameter_names]
        row |= dict(zip(make_names(names), x.parameter, strict=True))
    limits = [None, None] if x.conf_int is None else x.conf_int
    row |= {"statistic": x.statistic, "p.value": x.p_value}
    row |= {"parameter": None if has_several else x.parameter}
    row |= {"conf.low": limits[0], "conf.high": limits[1]}
    row |= {"method": x.method.strip(), "alternative": x.alternative}
    return pd.DataFrame({name: [value] for name, value in row.items() if value is not None})


def tidy_anova(x: Any) -> pd.DataFrame:
    """Compared models are named by their formulas."""
    table = x.table
    if x._heading.startswith("Levene"):
        (df, statistic, p_value), (rest, *_) = table.to_numpy()
        row = {"statistic": statistic, "p.value": p_value, "df": df, "df.residual": rest}
        return pd.DataFrame([row])
    heading = re.sub(r"\s*\n {4}", " ", x._heading)
    terms = re.findall(r"^ ?Model +\d+: (.*)", heading, re.MULTILINE) or table.index
    names = [_ANOVA_NAMES.get(name) or make_names([name])[0] for name in table.columns]
    tidy = table.set_axis(names, axis="columns").reset_index(drop=True)
    tidy.insert(0, "term", [term.strip() for term in terms])
    return tidy


def tidy_aov(x: Any, intercept: bool = False) -> pd.DataFrame:
    """The table of its summary."""
    return tidy_anova(x.summary(intercept=intercept))


def glance_anova(x: Any) -> pd.DataFrame:
    """Of the last of the linear models compared."""
    if not {"RSS", "Res.Df"} <= set(x.table):
        raise ArgumentError("glance() of an anova needs a comparison of linear models; use tidy().")
    last = x.table.iloc[-1]
    return pd.DataFrame([{"deviance": last["RSS"], "df.residual": last["Res.Df"]}])


def tidy_pairwise(x: Any) -> pd.DataFrame:
    """By the rows of the matrix."""
    matrix = x.p_value
    rows, columns = np.nonzero(matrix.notna().to_numpy())
    pairs = {"group1": matrix.index[rows], "group2": matrix.columns[columns]}
    return pd.DataFrame({**pairs, "p.value": matrix.to_numpy()[rows, columns]})


def tidy_tukey(x: Any) -> pd.DataFrame:
    """All terms' pairs."""
    table = pd.concat(dict(x), names=["term", "contrast"]).rename(columns=_TUKEY_NAMES)
    table.insert(0, "null.value", 0.0)
    return table.reset_index()


def augment_chisq(x: Any) -> pd.DataFrame:
    """A row for each cell, the first factor varying fastest."""
    cells, observed = np.asarray(x.observed, dtype=float), x.observed
    axes = [observed.index, observed.columns] if cells.ndim == 2 else [observed.index]
    places = np.unravel_index(np.arange(cells.size), cells.shape, order="F")
    columns: dict[str, Any] = {}
    for number, (axis, own) in enumerate(zip(axes, places, strict=True), start=1):
        labels = _letters(len(axis)) if isinstance(axis, pd.RangeIndex) else list(map(str, axis))
        name = make_names([str(axis.name)])[0] if axis.name else f"Var{number}"
        columns[name] = pd.Categorical.from_codes(own, labels)
    with np.errstate(invalid="ignore"):
        shares = {".observed": cells, ".prop": cells / cells.sum()}
        if cells.ndim == 2:
            shares[".row.prop"] = cells / cells.sum(axis=1, keepdims=True)
            shares[".col.prop"] = cells / cells.sum(axis=0)
    shares |= {".expected": x.expected, ".resid": x.residuals, ".std.resid": x.stdres}
    return pd.DataFrame(columns | {n: np.asarray(v).ravel("F") for n, v in shares.items()})


def _letters(count: int) -> list[str]:
    """R's names for unnamed levels: A to Z, then A1 and so on."""
    return [chr(ord("A") + place % 26) + str(place // 26 or "") for place in range(count)]


def tidy_survdiff(x: Any) -> pd.DataFrame:
    """A row for each group, with a column for each variable that makes the groups."""
    groups = [dict(re.findall(r"(.+?)=(.*?)(?:, (?=[^,]*=)|$)", name)) for name in x.n.index]
    totals = {
        name: np.asarray(x[name]).reshape(len(groups), -1).sum(axis=1) for name in ("obs", "exp")
    }
    return pd.DataFrame(groups).assign(N=x.n.to_numpy(), **totals)


def glance_survdiff(x: Any) -> pd.DataFrame:
    """The log-rank test."""
    expected = np.asarray(x.exp).reshape(len(x.n), -1).sum(axis=1)
    df = np.count_nonzero(expected > 0) - 1
    return pd.DataFrame([{"statistic": x.chisq, "df": df, "p.value": x.pvalue}])
