"""Wald's test of linear hypotheses, as in R's package aod."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from rparity._core.arguments import choice, flag, number, strict, whole_number
from rparity._core.errors import ArgumentError, DataError, listing
from rparity._core.regression.robust import numbers_in, wald_statistic
from rparity._core.regression.significance import f_tail
from rparity._core.regression.tables import number_lines
from rparity._core.results import Components, Printout
from rparity._core.values.format import format_number, format_numbers
from rparity._core.values.layout import matrix_lines, named_vector_lines

__all__ = ["WaldTest", "wald_test"]


class WaldTest(Components, Printout):
    """The result of `wald_test`, which prints as in R.

    Attributes:
        result: Under "chi2", the Series `chi2`, `df`, `P`; if `df` was given, under "Ftest" the
            Series `Fstat`, `df1`, `df2`, `P`.
        b: The coefficients.
        Sigma: Their covariance.
        L: A row for each tested combination of them.
        H0: Its value under the hypothesis.
        Terms: The names of the tested coefficients, unless `L` was given.
    """

    def __init__(
        self,
        b: pd.Series,
        Sigma: pd.DataFrame,
        L: pd.DataFrame,
        H0: np.ndarray,
        Terms: list[str] | None,
        df: float | None,
        verbose: bool,
    ) -> None:
        self.b, self.Sigma, self.L, self.H0, self.Terms, self.df = b, Sigma, L, H0, Terms, df
        self.verbose = verbose
        used = (L.to_numpy() != 0).any(axis=0)
        rows, count = L.to_numpy()[:, used], len(L)
        covariance = rows @ Sigma.to_numpy()[np.ix_(used, used)] @ rows.T
        statistic = wald_statistic(rows @ b.to_numpy()[used] - H0, covariance)
        # R takes one less the distribution function, which is 0 below about 1e-16.
        p_value = 1 - (1 - float(special.chdtrc(count, max(statistic, 0))))
        self.result = {"chi2": pd.Series({"chi2": statistic, "df": count, "P": p_value})}
        if df is not None:
            ratio = statistic / count
            p_value = 1 - (1 - f_tail(ratio, count, df))
            self.result["Ftest"] = pd.Series(
                {"Fstat": ratio, "df1": count, "df2": df, "P": p_value}
            )

    def print(self, digits: int = 2) -> None:
        """Print the test.

        Args:
            digits: The significant digits.

        Examples:
            >>> from rparity.aod import wald_test
            >>> wald_test([[0.25]], [1.2], L=[1]).print(digits=4)
            Wald test:
            ----------
            <BLANKLINE>
            Chi-squared test:
            X2 = 5.76, df = 1, P(> X2) = 0.0164
        """
        print(self._text(whole_number("digits", digits, 1, 22)))

    def _text(self, digits: int = 2) -> str:
        def shown(value: float) -> str:
            return format_number(value, digits, nsmall=1)

        statistic, count, p_value = self.result["chi2"]
        lines = ["Wald test:", "----------", *(self._details(digits) if self.verbose else ())]
        lines += ["", "Chi-squared test:"]
        lines.append(f"X2 = {shown(statistic)}, df = {count:.0f}, P(> X2) = {shown(p_value)}")
        if "Ftest" in self.result:
            ratio, _, df, p_value = self.result["Ftest"]
            sizes = f"df1 = {count:.0f}, df2 = {format_number(df)}"
            p_text = format_number(p_value, digits)
            lines += ["", "F test:", f"W = {shown(ratio)}, {sizes}, P(> W) = {p_text}"]
        return "\n".join(lines)

    def _details(self, digits: int) -> list[str]:
        names = list(map(str, self.b.index))
        cells = format_numbers(self.Sigma.to_numpy().ravel("F"), digits)
        covariances = np.reshape(cells, self.Sigma.shape).tolist()
        lines = ["", "Coefficients:", *named_vector_lines(names, format_numbers(self.b, digits))]
        lines += ["", "Var-cov matrix of the coefficients:"]
        lines += matrix_lines(names, names, covariances, right=False)
        lines += ["", "Test-design matrix:", *number_lines(self.L.set_axis(names, axis=1))]
        if self.Terms is None:
            return lines
        places = ", ".join(str(self.b.index.get_loc(name) + 1) for name in self.Terms)
        values = zip(self.Terms, format_numbers(self.H0, digits), strict=True)
        return [
            *(*lines, ""),
            f"Positions of tested coefficients in the vector of coefficients: {places} ",
            *("", "H0:  " + "; ".join(f"{name} = {value}" for name, value in values) + " "),
        ]


@strict
def wald_test(
    Sigma: Any,
    b: Any,
    Terms: Any = None,
    *,
    L: Any = None,
    H0: Any = None,
    df: float | None = None,
    verbose: bool = False,
) -> WaldTest:
    """Test that some coefficients, or combinations of them, have given values.

    See Wald (1943), *Transactions of the American Mathematical Society* 54.

    Args:
        Sigma: The covariance of the coefficients, such as `m.vcov()` or `vcovHC(m)`.
        b: The coefficients, such as `m.coef()`.
        Terms: The names of those to test together. R's numbers are refused, since nobody can tell
            whether they count from 0 or 1.
        L: In place of `Terms`, a row of weights for each combination to test.
        H0: The value of each term or combination under the hypothesis; 0 by default.
        df: The residual degrees of freedom, for an F test too.
        verbose: Also print the coefficients and the hypothesis.

    Returns:
        The test, with its numbers in `result`.

    Examples:
        >>> from rparity import datasets, stats
        >>> m = stats.glm("am ~ wt + hp", datasets.mtcars(), family="binomial")
        >>> wald_test(m.vcov(), m.coef(), ["wt", "hp"]).result["chi2"].round(3).to_dict()
        {'chi2': 6.94, 'df': 2.0, 'P': 0.031}
    """
    if (Terms is None) == (L is None):
        raise ArgumentError("One of the arguments Terms or L must be used, and not both.")
    b, Sigma = _aligned(b, Sigma)
    names = None if Terms is None else _tested_names(Terms, b.index)
    rows = np.atleast_2d(numbers_in("L", L)) if names is None else _picking(names, b.index)
    if rows.ndim > 2 or rows.shape[1] != len(b) or not rows.size or not np.isfinite(rows).all():
        raise DataError(f"L must have a finite number for each of {listing(b.index, 20)} in a row.")
    if (aliased := b.isna() & rows.any(axis=0)).any():
        raise DataError(f"The coefficient {listing(b.index[aliased])} is aliased, so has no test.")
    values = np.zeros(len(rows)) if H0 is None else numbers_in("H0", H0).ravel()
    if len(values) != len(rows):
        raise DataError(f"H0 has {len(values)} values, but {len(rows)} hypotheses are tested.")
    design = pd.DataFrame(rows, [f"L{row + 1}" for row in range(len(rows))], b.index)
    df = None if df is None else number("df", df, 1e-300)
    return WaldTest(b, Sigma, design, values, names, df, flag("verbose", verbose))


def _aligned(b: Any, Sigma: Any) -> tuple[pd.Series, pd.DataFrame]:
    """Both under one set of names. Where both have names, the covariance may cover others too."""
    if isinstance(b, pd.DataFrame):  # a multinom's, by class
        b = pd.Series({f"{level}:{n}": v for level, row in b.iterrows() for n, v in row.items()})
    values, cells = numbers_in("b", b), numbers_in("Sigma", Sigma)
    if values.ndim != 1 or cells.ndim != 2:
        raise DataError("b must be a vector and Sigma a matrix; mind their order, or name them.")
    axes = [x.index for x in (b, Sigma) if isinstance(x, pd.Series | pd.DataFrame)]
    axes = [axis for axis in axes if not isinstance(axis, pd.RangeIndex)]
    if len(axes) == 2 and not axes[0].equals(axes[1]):
        if lacking := [name for name in b.dropna().index if name not in Sigma.index]:
            raise DataError(f"Sigma lacks the coefficient {listing(lacking)} of b.")
        cells = Sigma.reindex(index=b.index, columns=b.index).to_numpy(float)
    if cells.shape != (len(values), len(values)):
        raise DataError(f"b has {len(values)} values, but Sigma has the shape {cells.shape}.")
    names = axes[0] if axes else pd.Index([f"b{place + 1}" for place in range(len(values))])
    return pd.Series(values, names), pd.DataFrame(cells, names, names)


def _tested_names(terms: Any, names: pd.Index) -> list[str]:
    given = list(terms) if pd.api.types.is_list_like(terms) else [terms]
    if not given or not all(isinstance(term, str) for term in given):
        raise ArgumentError(
            f"Terms must be names among {listing(names, 20)}. Numbers could count from 0 or 1: "
            "for R's Terms = 3:4, pass b.index[2:4]."
        )
    return [choice("Terms", term, list(names), abbreviated=False) for term in given]


def _picking(tested: list[str], names: pd.Index) -> np.ndarray:
    return np.array([names == name for name in tested], dtype=float)
