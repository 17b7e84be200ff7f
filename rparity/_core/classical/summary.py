"""R's `summary` of numbers."""

import html

import numpy as np
import pandas as pd

from rparity._core.classical.moments import mean
from rparity._core.classical.quantiles import sample_quantiles
from rparity._core.values.arithmetic import signif_to, zap_small
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_numbers
from rparity._core.values.layout import named_vector_lines

STATISTICS = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")
MISSING = "NA's"


class NumberSummary(pd.Series):
    """The extremes, quartiles and mean, and the count of missing values if there are any."""

    def __repr__(self) -> str:
        if tuple(self.index[:6]) != STATISTICS or self.dtype != float:
            return super().__repr__()
        cells = summary_cells(self.to_numpy())
        if len(cells) == 6:  # R then prints a table of numbers, which leaves NaN blank
            cells = ["" if "N" in cell else cell for cell in cells]
        return "\n".join(named_vector_lines(list(self.index), cells))

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


def number_summary(
    values: Floats, digits: int | None = None, quantile_type: int = 7
) -> NumberSummary:
    """R's `summary` of numbers, rounded to `digits` significant digits if these are given."""
    missing = np.isnan(values)
    present = values[~missing] if missing.any() else values
    quartiles = sample_quantiles(present, [0, 0.25, 0.5, 0.75, 1], quantile_type)
    six = np.insert(quartiles, 3, mean(present))
    if digits is not None:
        six = signif_to(six, digits)
    if len(present) == len(values):
        return NumberSummary(six, STATISTICS)
    return NumberSummary([*six, len(values) - len(present)], [*STATISTICS, MISSING])


def summary_cells(summary: Floats, digits: int = 4) -> list[str]:
    """R's `format` of a summary: the six statistics together, and the count on its own."""
    shown, finite = summary.copy(), np.isfinite(summary)
    shown[finite] = zap_small(summary[finite], digits + 4)
    cells = format_numbers(shown[:6], digits)
    if np.isnan(shown[3]):
        cells[3] = "NaN".rjust(len(cells[3]))
    return [*cells, *(f"{count:.0f}" for count in summary[6:])]
