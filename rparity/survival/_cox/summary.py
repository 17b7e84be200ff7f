"""What R prints for a Cox model and for its summary."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from rparity._core.regression.significance import two_sided
from rparity._core.regression.tables import Column, coefficient_lines, number_lines
from rparity._core.results import Components, Printout
from rparity._core.values.arithmetic import round_to
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_number, format_p_values, number_label
from rparity.survival._cox.fit import CoxParameters

_DIGITS = 4
_ROBUST_NOTE = [
    "  (Note: the likelihood ratio and score tests assume independence of",
    "     observations within a cluster, the Wald and robust score tests do not).",
]


@dataclass(frozen=True, eq=False, repr=False)
class CoxphSummary(Components, Printout):
    """The result of `summary` for a Cox model. A test has its statistic, `df` and `pvalue`."""

    coefficients: pd.DataFrame
    conf_int: pd.DataFrame
    logtest: pd.Series
    sctest: pd.Series
    waldtest: pd.Series
    robscore: pd.Series | None
    rsq: pd.Series
    concordance: pd.Series
    loglik: Floats
    n: int
    nevent: int
    used_robust: bool
    _parameters: CoxParameters
    _echo: str

    def coef(self) -> pd.DataFrame:
        """R's `coef(summary(m))`."""
        return self.coefficients

    def _text(self) -> str:
        if self.coefficients.empty:
            return model_text(self._parameters, self._echo)
        size, *note = _size_lines(self._parameters)
        c, error = (format_number(float(round_to(value, 3))) for value in self.concordance)
        score = _test_text("Score (logrank) test =", self.sctest)
        if self.robscore is not None:
            statistic, p = _rounded(self.robscore["test"]), _p_text(self.robscore["pvalue"], 1)
            score += f",   Robust = {statistic}  p={p}"
        lines = [
            *("Call:", self._echo, "", f"  {size}", *note, ""),
            *(*_table_lines(self.coefficients, stars=True), ""),
            *(*number_lines(self.conf_int, _DIGITS, "NA"), ""),
            f"Concordance= {c}  (se = {error} )",
            _test_text("Likelihood ratio test=", self.logtest),
            _test_text("Wald test            =", self.waldtest),
            *(score, "", *(_ROBUST_NOTE if self.used_robust else [])),
        ]
        return "\n".join(lines)


@np.errstate(all="ignore")
def summary_of(own: CoxParameters, echo: str, level: float, scale: float) -> CoxphSummary:
    """With the coefficients for `scale` units of each input."""
    assert own.concordance is not None
    table, df, n = _coefficient_table(own, "Pr(>|z|)", scale), _degrees(own), own.inputs.rows
    beta, margin = table["coef"], special.ndtri((1 + level) / 2) * table.iloc[:, -3]
    percent = number_label(float(round_to(100 * level, 2)))
    ratios = {"exp(coef)": beta, "exp(-coef)": -beta}
    ratios |= {f"lower .{percent}": beta - margin, f"upper .{percent}": beta + margin}
    gain, robust = 2 * (own.loglik[1] - own.loglik[0]), own.robust_score_test
    waldtest = _test(own.wald_test, df)
    waldtest["test"] = float(round_to(own.wald_test, 2))
    return CoxphSummary(
        coefficients=table,
        conf_int=np.exp(pd.DataFrame(ratios)),
        logtest=_test(gain, df),
        sctest=_test(own.score_test, df),
        waldtest=waldtest,
        robscore=None if robust is None else _test(robust, df),
        rsq=pd.Series(1 - np.exp([-gain / n, 2 * own.loglik[0] / n]), ["rsq", "maxrsq"]),
        concordance=pd.Series(own.concordance[-2:], ["C", "se(C)"]),
        loglik=np.array(own.loglik),
        n=n,
        nevent=own.events,
        used_robust=robust is not None,
        _parameters=own,
        _echo=echo,
    )


def model_text(own: CoxParameters, echo: str) -> str:
    """R's `print`."""
    if not len(own.slopes):
        note, rows = own.inputs.missingness_note(), own.inputs.rows
        lines = [f"Call:  {echo}", "", "Null model"]
        lines.append(f"  log likelihood= {format_number(own.loglik[0])} ")
        return "\n".join([*lines, f"  n={rows} ({note})" if note else f"  n= {rows} "])
    statistic, df, p = _test(2 * (own.loglik[1] - own.loglik[0]), _degrees(own))
    lines = [
        *("Call:", echo, "", *_table_lines(_coefficient_table(own, "p"), stars=False), ""),
        f"Likelihood ratio test={_rounded(statistic)}  on {df:.0f} df, p={_p_text(p, _DIGITS)}",
        *_size_lines(own, own.subjects),
    ]
    return "\n".join(lines)


@np.errstate(all="ignore")
def _coefficient_table(own: CoxParameters, p_name: str, scale: float = 1) -> pd.DataFrame:
    beta, errors = own.slopes * scale, np.sqrt(own.variance.diagonal()) * scale
    columns = {"coef": beta, "exp(coef)": np.exp(beta), "se(coef)": errors}
    if own.naive_variance is not None:
        columns |= {"se(coef)": np.sqrt(own.naive_variance.diagonal()), "robust se": errors}
    columns |= {"z": beta / errors, p_name: two_sided(beta / errors, math.inf)}
    return pd.DataFrame(columns, own.inputs.design.names)


def with_aliased_as_na(table: pd.DataFrame) -> dict[str, Column]:
    """The columns of a table whose first has the estimates."""
    is_aliased = table.iloc[:, 0].isna()
    return {
        str(name): column.astype(object).mask(is_aliased & column.isna(), None).tolist()
        for name, column in table.items()
    }


def _table_lines(table: pd.DataFrame, stars: bool) -> list[str]:
    columns, shared = with_aliased_as_na(table), table.shape[1] - 2
    return coefficient_lines(list(table.index), columns, _DIGITS, estimates=shared, stars=stars)


def _size_lines(own: CoxParameters, subjects: int | None = None) -> list[str]:
    note, ids = own.inputs.missingness_note(), f", unique id= {subjects}" if subjects else ""
    return [
        f"n= {own.inputs.rows}{ids}, number of events= {own.events} ",
        *[f"   ({note})"] * bool(note),
    ]


def _degrees(own: CoxParameters) -> int:
    return int(np.count_nonzero(~np.isnan(own.slopes)))


def chi_squared_tail(statistic: float, df: float) -> float:
    """R's upper tail, which is defined for no degrees of freedom too."""
    return 1.0 if statistic <= 0 else float(special.chdtrc(df, statistic)) if df else 0.0


def _test(statistic: float, df: int) -> pd.Series:
    return pd.Series([statistic, df, chi_squared_tail(statistic, df)], ["test", "df", "pvalue"])


def _test_text(title: str, test: pd.Series) -> str:
    statistic, df, p = test
    return f"{title} {_rounded(statistic)}  on {df:.0f} df,   p={_p_text(p, 1)}"


def _rounded(statistic: float) -> str:
    return format_number(float(round_to(statistic, 2)), _DIGITS)


def _p_text(p: float, digits: int) -> str:
    return format_p_values([p], digits)[0]
