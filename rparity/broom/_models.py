"""`tidy` and `glance` of regressions."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from rparity._core.arguments import flag
from rparity._core.errors import ArgumentError, DataError, warn
from rparity._core.regression.significance import f_tail, wald_intervals

_COLUMNS = ["estimate", "std.error", "statistic", "p.value"]


def _terms(
    table: pd.DataFrame,
    limits: Callable[..., pd.DataFrame],
    conf_int: bool,
    conf_level: float,
    exponentiate: bool = False,
) -> pd.DataFrame:
    """A table of coefficients under broom's names. `limits` may cover just its first rows."""
    tidy = pd.DataFrame(table.to_numpy(), columns=_COLUMNS[: table.shape[1]])
    tidy.insert(0, "term", table.index)
    if flag("conf_int", conf_int):
        ends = pd.DataFrame(limits(level=conf_level).to_numpy(), columns=["conf.low", "conf.high"])
        tidy = tidy.join(ends)
    if flag("exponentiate", exponentiate):
        raised = tidy.columns.intersection(["estimate", "conf.low", "conf.high"])
        with np.errstate(over="ignore"):
            tidy[raised] = np.exp(tidy[raised])
    return tidy


def tidy_linear(
    x: Any, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
) -> pd.DataFrame:
    """Aliased coefficients stay, as NaN. A glm's limits are profiled."""
    return _terms(x._coefficient_table(), x.confint, conf_int, conf_level, exponentiate)


def tidy_summary(x: Any, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
    """Of the summary of an lm or glm, with Wald limits."""
    table = x.coefficients
    df = x.df[1] if "t value" in table else math.inf

    def limits(level: float) -> pd.DataFrame:
        return wald_intervals(table["Estimate"], table["Std. Error"].to_numpy(), None, level, df)

    return _terms(table, limits, conf_int, conf_level)


def tidy_coeftest(x: Any, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
    """With limits from the same covariance."""
    return _terms(x.table, x.confint, conf_int, conf_level)


def tidy_multinom(
    x: Any, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
) -> pd.DataFrame:
    """By class. R calls the second of two classes 1."""
    table = tidy_linear(x, conf_int, conf_level, exponentiate)
    levels = ["1"] if x._is_logistic else x.lev[1:]
    table["term"] = x.vcoefnames * len(levels)
    table.insert(0, "y.level", np.repeat(levels, len(x.vcoefnames)))
    return table


def tidy_polr(
    x: Any,
    conf_int: bool = False,
    conf_level: float = 0.95,
    exponentiate: bool = False,
    p_values: bool = False,
) -> pd.DataFrame:
    """The p-values are those of dropping each term, so they need terms of one column."""
    table = _terms(x.summary().coefficients, x.confint, conf_int, conf_level, exponentiate)
    slopes = x._assign()[: len(x.coefficients)]
    if flag("p_values", p_values):
        table["p.value"] = np.nan
        if len(set(slopes)) < len(slopes):
            warn("p-values can only be returned for models whose terms have one column each")
        elif len(slopes):
            tests = x.drop1(test="Chisq")["Pr(>Chi)"]
            found = tests.reindex([x._terms.labels[term - 1] for term in slopes])
            table["p.value"] = pd.Series(found.to_numpy())
    table["coef.type"] = np.where(table.index < len(slopes), "coefficient", "scale")
    return table


def tidy_coxph(
    x: Any, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
) -> pd.DataFrame:
    """A robust fit has both standard errors."""
    table = tidy_linear(x, conf_int, conf_level, exponentiate)
    if len(table) and "robust se" in (own := x.summary().coefficients):
        table.insert(3, "robust.se", own["robust se"].to_numpy())
        table["std.error"] = own["se(coef)"].to_numpy()
    elif len(table):
        table["std.error"] = own["se(coef)"].to_numpy()
    return table


def tidy_survreg(x: Any, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
    """The scales have no limits."""
    table = x.summary().table
    return _terms(table.iloc[:, [0, 1, -2, -1]], x.confint, conf_int, conf_level)


def _row(**values: Any) -> pd.DataFrame:
    return pd.DataFrame({name.replace("_", "."): [value] for name, value in values.items()})


def _criteria(x: Any) -> dict[str, float]:
    return {"logLik": float(x.logLik()), "AIC": x.AIC(), "BIC": x.BIC()}


def _sizes(x: Any) -> dict[str, float]:
    return {"deviance": x.deviance(), "df_residual": x.df_residual(), "nobs": x.nobs()}


def _explained(summary: Any) -> dict[str, float]:
    test = summary.fstatistic
    statistic, df, rest = [math.nan] * 3 if test is None else test
    return {
        "r_squared": summary.r_squared,
        "adj_r_squared": summary.adj_r_squared,
        "sigma": summary.sigma,
        "statistic": statistic,
        "p_value": f_tail(statistic, df, rest),
        "df": df,
    }


def glance_lm(x: Any) -> pd.DataFrame:
    """With the F test of all terms."""
    return _row(**_explained(x.summary()), **_criteria(x), **_sizes(x))


def glance_summary(x: Any) -> pd.DataFrame:
    """Of an lm's summary."""
    return _row(**_explained(x), df_residual=x.df[1], nobs=x.df[0] + x.df[1])


def glance_aov(x: Any) -> pd.DataFrame:
    """Without the F test."""
    explained = x.summary_lm().r_squared
    return _row(**_criteria(x), deviance=x.deviance(), nobs=x.nobs(), r_squared=explained)


def glance_glm(x: Any) -> pd.DataFrame:
    """Also of a negative binomial model."""
    return _row(null_deviance=x.null_deviance, df_null=x.df_null, **_criteria(x), **_sizes(x))


def glance_coeftest(x: Any) -> pd.DataFrame:
    """What R's result keeps of the model."""
    return _row(**_criteria(x._model), nobs=x.nobs())


def glance_multinom(x: Any) -> pd.DataFrame:
    """`nobs` counts rows, whatever their weights."""
    return _row(edf=x.edf, deviance=x.deviance(), AIC=x.AIC(), nobs=x._parameters.inputs.rows)


def glance_polr(x: Any) -> pd.DataFrame:
    """`nobs` is the sum of the weights."""
    return _row(edf=x.edf, **_criteria(x), **_sizes(x))


def glance_coxph(x: Any) -> pd.DataFrame:
    """The four tests of all terms, and the concordance."""
    if not len(x.coefficients):
        raise DataError("A Cox model without terms has no tests to glance at.")
    summary = x.summary()
    tests: dict[str, float] = {}
    names = {"log": "logtest", "sc": "sctest", "wald": "waldtest", "robust": "robscore"}
    for short, name in names.items():
        test = getattr(summary, name, None)
        statistic, _, p_value = [math.nan] * 3 if test is None else test
        tests |= {f"statistic_{short}": statistic, f"p_value_{short}": p_value}
    (explained, most), (concordance, error) = summary.rsq, summary.concordance
    return _row(
        n=x.n,
        nevent=x.nevent,
        **tests,
        r_squared=explained,
        r_squared_max=most,
        concordance=concordance,
        std_error_concordance=error,
        **_criteria(x),
        nobs=x.nobs(),
    )


def glance_survreg(x: Any) -> pd.DataFrame:
    """With the likelihood-ratio test of all terms."""
    (null, full), df = x.loglik, x.logLik().df
    statistic = 2 * (full - null)
    p_value = special.chdtrc(df - x.idf, max(statistic, 0)) if df > x.idf else float(statistic <= 0)
    sizes = {"df_residual": x._residual_df(), "nobs": x.nobs()}
    return _row(iter=x.iter, df=df, statistic=statistic, **_criteria(x), **sizes, p_value=p_value)


def glance_survfit(x: Any) -> pd.DataFrame:
    """The counts, the restricted mean and the median of one curve."""
    if x.strata is not None or np.ndim(x.surv) > 1:
        raise ArgumentError(
            "Cannot glance() at several curves; their numbers are in summary().table."
        )
    table = x.summary().table
    names = {
        "se(rmean)": "rmean.std.error",
        table.index[-2]: "conf.low",
        table.index[-1]: "conf.high",
    }
    has_limits = table.index[-1] != "median"
    table = table.rename(names if has_limits else {"se(rmean)": names["se(rmean)"]})
    return _row(**table, nobs=int(np.sum(x.n)))
