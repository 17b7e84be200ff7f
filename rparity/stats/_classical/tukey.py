"""Tukey's honest significant differences, in Kramer's form for groups of unequal sizes."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, listing, suggestion, warn
from rparity._core.formula.terms import Term
from rparity._core.regression.linear.fit import Fit
from rparity._core.results import Printout
from rparity._core.values.arithmetic import long_sum, round_to
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_number, format_numbers
from rparity._core.values.layout import matrix_lines
from rparity._core.values.names import quoted_name
from rparity.stats._classical.studentized_range import range_levels, range_quantile

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_MEANS = 300


class TukeyComparisons(Printout, Mapping[str, pd.DataFrame]):
    """For each term, a DataFrame of its pairs of means: `diff`, `lwr`, `upr` and `p adj`.

    Attributes:
        conf_level: The family-wise level of the limits.
        ordered: Whether the levels were sorted by their means.
    """

    def __init__(
        self, fit: Fit, call: str, which: str | Sequence[str] | None, ordered: bool, level: float
    ) -> None:
        self.conf_level, self.ordered, self._call = level, ordered, call
        terms = _chosen_terms(fit, which)
        if fit.parameters.has_weights:
            warn("As in R, the error variance of TukeyHSD ignores the weights.", RQuirkWarning)
        self._has_error = fit.df_residual > 1
        if not self._has_error:
            warn("NaNs produced: the limits need 2 residual degrees of freedom")
        x = fit.cases.matrix()
        self._tables = {":".join(term): _pairs(fit, x, term, ordered, level) for term in terms}

    def __getitem__(self, term: str) -> pd.DataFrame:
        return self._tables[term].copy()

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def plot(self, term: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the confidence intervals of one term's differences.

        Args:
            term: The term; by default, the first.
            ax: The axes to draw on; by default, those of a new figure.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.stats import aov
            >>> ax = aov("Sepal.Width ~ Species", datasets.iris()).TukeyHSD().plot()
        """
        from rparity._core.trees.canvas import axes_or_new

        term = next(iter(self)) if term is None else term
        if term not in self:
            raise ArgumentError(f"There is no term {term!r}.{suggestion(term, self)}")
        table = self[term]
        ax, places = axes_or_new(ax, (6, max(3, 1.2 + 0.25 * len(table)))), -np.arange(len(table))
        ax.axvline(0, color="grey", linestyle="--", linewidth=0.8)
        reach = table["upr"] - table["diff"]
        ax.errorbar(table["diff"], places, xerr=reach, fmt="|", color="black", capsize=3)
        ax.set_yticks(places, table.index, parse_math=False)
        ax.set_ylim(0.5 - len(table), 0.5)
        ax.set_xlabel(f"Differences in mean levels of {term}", parse_math=False)
        ax.set_title(self._level_words())
        return ax

    def _level_words(self) -> str:
        return f"{format_number(100 * self.conf_level, 2)}% family-wise confidence level"

    def _text(self) -> str:
        lines = ["  Tukey multiple comparisons of means", f"    {self._level_words()}"]
        lines += ["    factor levels have been ordered"] * self.ordered
        lines += ["", f"Fit: {self._call}", ""]
        for term, table in self._tables.items():
            cells = [self._cells(table, name) for name in table]
            matrix = matrix_lines(list(table.index), list(table.columns), cells)
            lines += [f"${quoted_name(term)}", *matrix, ""]
        return "\n".join(lines)

    def _cells(self, table: pd.DataFrame, name: str) -> list[str]:
        """An empty cell's pairs are NA, and other failures NaN, which wins in the upper limit."""
        texts = format_numbers(round_to(table[name], 7) if name == "p adj" else table[name])
        is_nan = table[name].isna() & (
            table["diff"].notna() | (name == "upr" and not self._has_error)
        )
        return ["NaN" if failed else text for text, failed in zip(texts, is_nan, strict=True)]


def _chosen_terms(fit: Fit, which: str | Sequence[str] | None) -> list[Term]:
    estimable = np.unique(fit.design.assign[fit.solution.kept])
    terms = [fit.terms.terms[number - 1] for number in estimable[estimable > 0]]
    others = [label for label in fit.terms.inputs if not fit.frame.variables[label].is_coded]
    # R takes no logical for a factor here; a pandas boolean is one.
    others = [label for label in others if fit.frame.variables[label].kind != "logical"]
    of_factors = {":".join(term): term for term in terms if not set(term) & set(others)}
    if not of_factors:
        raise DataError("no factors in the fitted model; write factor(x) for numbered groups.")
    if others:
        warn(f"non-factors ignored: {listing(others)}")
    labels = list(of_factors) if which is None else [which] if isinstance(which, str) else which
    for label in labels:
        if label not in of_factors:
            hint = suggestion(label, of_factors)
            raise ArgumentError(
                f"which has {label!r}, which is no estimable term of factors.{hint}"
            )
    return [of_factors[label] for label in labels]


def _pairs(fit: Fit, x: Floats, term: Term, ordered: bool, level: float) -> pd.DataFrame:
    names, means, sizes = _cell_means(fit, x, term)
    order = np.argsort(means, kind="stable") if ordered else np.arange(len(means))
    first, second = (order[places] for places in np.triu_indices(len(means), 1))
    differences, df = means[second] - means[first], fit.df_residual
    variance = long_sum(fit.observed.residuals**2) / df if df else math.nan
    with np.errstate(invalid="ignore", divide="ignore"):
        errors = np.sqrt(variance / 2 * (1 / sizes[second] + 1 / sizes[first]))
        p_values = 1 - range_levels(np.abs(differences) / errors, len(means), df)
        reach = range_quantile(level, len(means), df) * errors
    return pd.DataFrame(
        {
            "diff": differences,
            "lwr": differences - reach,
            "upr": differences + reach,
            "p adj": p_values,
        },
        [f"{names[j]}-{names[i]}" for i, j in zip(first, second, strict=True)],
    )


def _cell_means(fit: Fit, x: Floats, term: Term) -> tuple[list[str], Floats, np.ndarray]:
    """The averages of the sequential projections on a term and on the terms within it."""
    factors = [fit.frame.variables[label].as_factor() for label in term][::-1]
    shape = [len(factor.levels) for factor in factors]
    if math.prod(shape) > _MOST_MEANS:
        raise DataError(
            f"{':'.join(term)} has {math.prod(shape):,} means, and {_MOST_MEANS} is the limit; "
            "choose other terms with which=."
        )
    within = np.array([True, *(set(other) <= set(term) for other in fit.terms.terms)])
    solution, coefficients = fit.solution, np.zeros(x.shape[1])
    effects = solution.effects * within[fit.design.assign[solution.kept]]
    coefficients[solution.kept] = solution.inverse_triangle() @ effects
    cells = np.ravel_multi_index([factor.values for factor in factors], shape)
    sizes, sums = (np.bincount(cells, w, math.prod(shape)) for w in (None, x @ coefficients))
    names = [":".join(levels[::-1]) for levels in itertools.product(*(f.levels for f in factors))]
    with np.errstate(invalid="ignore"):
        return names, sums / sizes, sizes
