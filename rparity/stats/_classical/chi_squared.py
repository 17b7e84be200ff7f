"""Chi-squared tests on tables of counts."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rparity._core.arguments import flag, strict, whole_number
from rparity._core.classical.counts import mcnemar
from rparity._core.classical.htest import HTest
from rparity._core.classical.samples import check_paired, is_tabular, numbers_of
from rparity._core.classical.tabulation import classify, margin_sums, tabulate
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_number
from rparity._core.values.frames import as_vector
from rparity._core.values.table import Table, make_table, table_parts
from rparity.stats._classical import tails
from rparity.stats._classical.inputs import name_of
from rparity.stats._classical.printed import NumberMatrix, NumberVector
from rparity.stats._classical.simulation import (
    SLACK,
    random_counts,
    random_tables,
    simulated_p_value,
)

_SMALLEST_SAFE_EXPECTATION = 5
_SUM_TOLERANCE = 2.0**-26


class Counts(NamedTuple):
    """A table that a test was given, or made of two factors."""

    cells: np.ndarray
    axes: list[pd.Index]
    data_name: str
    is_table: bool = True  # for R, and not a plain vector or matrix

    def shaped(self, values: np.ndarray, as_table: bool = True) -> pd.Series | pd.DataFrame:
        """Other numbers for these cells."""
        if (self.is_table and as_table) or len(self.axes) > 2:
            return make_table(values, self.axes)
        if len(self.axes) == 1:
            return NumberVector(values, *self.axes)
        axes = [axis.rename(axis.name or "") if self.is_table else axis for axis in self.axes]
        return NumberMatrix(values, *axes)


class ChisqTest(HTest):
    """Pearson's test, with tables of the shape of its data.

    Attributes:
        observed: The counts.
        expected: The counts that the null hypothesis expects.
        residuals: Their differences, over the roots of the expected counts.
        stdres: Their differences, over their standard errors.
    """

    def __init__(
        self,
        counts: Counts,
        expected: Floats,
        variances: Floats,
        method: str,
        statistic: float,
        df: float,
        p_value: float,
    ) -> None:
        super().__init__(
            method,
            counts.data_name,
            p_value,
            statistic=("X-squared", statistic),
            parameter={"df": df},
        )
        self.observed = counts.shaped(counts.cells.copy())
        self.expected = counts.shaped(expected, as_table=False)
        self.residuals = counts.shaped((counts.cells - expected) / np.sqrt(expected))
        self.stdres = counts.shaped((counts.cells - expected) / np.sqrt(variances))


def counts_of(x: Any, y: Any, *, drop_unused_levels: bool = True) -> Counts:
    """From a table, matrix or vector of counts, or from two factors."""
    if y is None or is_tabular(x):
        if y is not None:
            raise ArgumentError("x is a table, so y must not be given.")
        cells, axes = table_parts(x)
        faulty = ~(np.isfinite(cells) & (cells >= 0))
        if faulty.any():
            raise DataError(
                f"all entries of x must be nonnegative and finite, not {cells[faulty][0]}."
            )
        return Counts(cells, axes, "x" if cells.ndim > 1 else name_of(x, "x"), isinstance(x, Table))
    names, factors = [name_of(x, "x"), name_of(y, "y")], [as_vector(x, "x"), as_vector(y, "y")]
    check_paired(factors[0], factors[1])
    if (missing := factors[0].missing() | factors[1].missing()).any():
        factors = [factor.take(~missing) for factor in factors]
    factors = [factor.as_factor() for factor in factors]
    if drop_unused_levels:
        factors = [factor.without_unused_levels() for factor in factors]
    for name, factor in zip(names, factors, strict=True):
        if len(factor.levels) < 2:
            raise DataError(f"{name} must have at least 2 levels, not {len(factor.levels)}.")
    return Counts(*table_parts(tabulate(list(map(classify, factors, names)))), " and ".join(names))


def warn_if_sparse(expected: Floats) -> None:
    """Give R's warning about small expected counts."""
    if (expected < _SMALLEST_SAFE_EXPECTATION).any():
        warn("Chi-squared approximation may be incorrect")


def simulation_note(draws: int) -> str:
    """The end of a simulated test's title."""
    return f" with simulated p-value\n\t (based on {format_number(draws, 15)} replicates)"


@strict
def chisq_test(
    x: Any,
    y: Any = None,
    *,
    correct: bool = True,
    p: ArrayLike | None = None,
    rescale_p: bool = False,
    simulate_p_value: bool = False,
    B: int = 2000,
) -> ChisqTest:
    """Pearson's chi-squared test of independence in a table, or of a vector's probabilities.

    Args:
        x: A table or matrix of counts, a vector of counts, or a factor.
        y: The second factor. Rows with a missing value are left out.
        correct: Whether a 2 x 2 table gets Yates' correction for continuity.
        p: The probabilities of a vector's counts; by default, equal.
        rescale_p: Whether to scale `p` to add up to 1.
        simulate_p_value: Whether to draw the p-value, from R's stream.
        B: The number of those draws.

    Returns:
        The test, with `observed`, `expected`, `residuals` and `stdres`.

    Examples:
        >>> round(chisq_test([[12, 5], [7, 16]]).p_value, 5)
        0.02826
    """
    counts = counts_of(x, y)
    if not counts.cells.any():
        raise DataError("at least one entry of x must be positive.")
    draws = whole_number("B", B, 1) if flag("simulate_p_value", simulate_p_value) else 0
    with np.errstate(invalid="ignore", divide="ignore"):
        if counts.cells.ndim == 2 and min(counts.cells.shape) > 1:
            if p is not None:
                warn("p is ignored for a table, as in R.", RQuirkWarning)
            return _of_independence(counts, flag("correct", correct), draws)
        if counts.cells.ndim > 2:
            warn(
                "R takes a table of three or more factors for one vector of counts. "
                "summary() of the table tests their independence.",
                RQuirkWarning,
            )
        elif counts.cells.ndim == 2:
            counts = Counts(counts.cells.ravel(), [pd.RangeIndex(counts.cells.size)], "x", False)
        return _of_fit(counts, _probabilities(p, counts.cells.size, rescale_p), draws)


def _of_independence(counts: Counts, correct: bool, draws: int) -> ChisqTest:
    cells = counts.cells.astype(float)
    rows, columns, n = margin_sums(cells, [0]), margin_sums(cells, [1]), long_sum(cells)
    expected = rows * columns / n
    variances = columns * rows * (n - rows) * (n - columns) / n**3
    method, gaps = "Pearson's Chi-squared test", np.abs(cells - expected)
    if draws and not (rows.all() and columns.all()):
        warn("cannot compute simulated p-value with zero marginals")
    elif draws:
        statistic = long_sum(np.sort(gaps * gaps / expected, axis=None)[::-1])
        tables = random_tables(_whole(rows.ravel()), _whole(columns.ravel()), draws)
        drawn = (((batch - expected) ** 2 / expected).sum(axis=(1, 2)) for batch in tables)
        p_value = simulated_p_value(batch >= (1 - SLACK) * statistic for batch in drawn)
        method += simulation_note(draws)
        return ChisqTest(counts, expected, variances, method, statistic, np.nan, p_value)
    if correct and cells.shape == (2, 2) and (correction := min(0.5, gaps.min())) > 0:
        gaps, method = gaps - correction, f"{method} with Yates' continuity correction"
    statistic, df = (
        long_sum((gaps * gaps / expected).ravel("F")),
        (rows.size - 1) * (columns.size - 1),
    )
    warn_if_sparse(expected)
    p_value = tails.chi_squared_above(statistic, df)
    return ChisqTest(counts, expected, variances, method, statistic, df, p_value)


def _probabilities(p: ArrayLike | None, count: int, rescale: bool) -> Floats:
    if count < 2:
        raise DataError("x must have at least 2 counts.")
    shares = np.full(count, 1 / count) if p is None else numbers_of(p, "p")
    check_paired(range(count), shares, "x and p")
    if not (np.isfinite(shares) & (shares >= 0)).all() or not shares.any():
        raise ArgumentError("p must hold probabilities, which are not negative or missing.")
    if abs((total := long_sum(shares)) - 1) <= _SUM_TOLERANCE:
        return shares
    if not flag("rescale_p", rescale):
        raise ArgumentError(f"probabilities must sum to 1, not {total:g}; or use rescale_p=True.")
    return shares / total


def _of_fit(counts: Counts, shares: Floats, draws: int) -> ChisqTest:
    cells = counts.cells.ravel("F").astype(float)
    n = long_sum(cells)
    expected, method = n * shares, "Chi-squared test for given probabilities"
    statistic, df = long_sum((cells - expected) ** 2 / expected), len(cells) - 1.0
    if draws:
        batches = random_counts(int(_whole(np.array([n]))[0]), shares, draws)
        drawn = (((batch - expected) ** 2 / expected).sum(axis=1) for batch in batches)
        p_value = simulated_p_value(batch >= (1 - SLACK) * statistic for batch in drawn)
        p_value = np.nan if (expected == 0).any() else p_value
        method, df = method + simulation_note(draws), np.nan
    else:
        warn_if_sparse(expected)
        p_value = tails.chi_squared_above(statistic, df)
    shaped = [v.reshape(counts.cells.shape, order="F") for v in (expected, expected * (1 - shares))]
    return ChisqTest(counts, shaped[0], shaped[1], method, statistic, df, p_value)


def _whole(totals: Floats) -> np.ndarray:
    if (totals % 1).any():
        raise DataError("A simulated p-value needs counts that are whole numbers.")
    return totals.astype(np.int64)


@strict
def mcnemar_test(x: Any, y: Any = None, *, correct: bool = True) -> HTest:
    """McNemar's test that a square table of paired answers is symmetric.

    Args:
        x: A square table or matrix of counts, or a factor.
        y: The second factor, with as many levels. Rows with a missing value are left out.
        correct: Whether a 2 x 2 table is corrected for continuity.

    Returns:
        The test.

    Examples:
        >>> round(mcnemar_test([[794, 150], [86, 570]]).statistic, 3)
        16.818
    """
    cells, _, data_name, _ = counts_of(x, y, drop_unused_levels=False)
    if cells.ndim != 2 or not 2 <= len(cells) == cells.shape[1]:
        shape = " x ".join(map(str, cells.shape))
        raise DataError(f"The table must be square, with at least two rows, not {shape}.")
    return mcnemar(cells, flag("correct", correct), data_name)
