"""R's `summary`."""

import html
import itertools
import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.arguments import refuse_unknown, whole_number
from rparity._core.classical.summary import MISSING, number_summary, summary_cells
from rparity._core.classical.tabulation import level_names, margin_sums
from rparity._core.errors import ArgumentError
from rparity._core.results import Components, Printout
from rparity._core.values.arithmetic import long_sum, round_to, signif_to
from rparity._core.values.format import format_number, format_p_values
from rparity._core.values.frames import as_data_frame, as_vector
from rparity._core.values.layout import (
    escaped,
    matrix_lines,
    named_vector_lines,
    pad_together,
    text_width,
    widest,
)
from rparity._core.values.table import Table, table_parts
from rparity._core.values.vector import NA_CATEGORY, Vector

_DIGITS_KEPT_IN_A_FRAME = 12


class _Options(NamedTuple):
    digits: int | None
    maxsum: int
    quantile_type: int


class ValueSummary(pd.Series):
    """The summary of a factor, of text, or of logical values, dates or spans of time."""

    def __repr__(self) -> str:
        if self.empty:
            return "integer(0)"
        cells, heading = _cells(self, 4), []
        if isinstance(self.iloc[0], pd.Timestamp):
            cells = [f'"{cell}"' for cell in cells]
        elif "units" in self.attrs:
            heading = [f"Time differences in {self.attrs['units']}"]
        return "\n".join([*heading, *named_vector_lines(list(self.index), cells)])


class FrameSummary(pd.DataFrame):
    """The summary of a data frame: R's cells of text, in a column for each variable."""

    def __repr__(self) -> str:
        if self.empty:
            return "< table of extent 0 x 0 >"
        columns = [[escaped(cell or "") for cell in column] for column in self.to_numpy().T]
        headers = list(map(_header, self.columns, self.attrs["label_widths"]))
        return "\n".join(matrix_lines([""] * len(self), headers, columns, right=False))

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


class TableSummary(Components, Printout):
    """The size of a table, and the chi-squared test that all its factors are independent."""

    def __init__(self, cells: np.ndarray) -> None:
        self.n_vars = cells.ndim
        self.n_cases = cells.sum().item()
        if cells.ndim > 1:
            from scipy.special import chdtrc

            with np.errstate(all="ignore"):
                shares = [margin_sums(cells, [axis]) / self.n_cases for axis in range(cells.ndim)]
                expected = math.prod(shares) * np.float64(self.n_cases)
                self.statistic = long_sum(((cells - expected) ** 2 / expected).ravel("F"))
            self.parameter = cells.size - 1 - sum(length - 1 for length in cells.shape)
            self.approx_ok = bool((expected >= 5).all())
            self.p_value = float(chdtrc(self.parameter, self.statistic))

    def _text(self) -> str:
        cases = self.n_cases if isinstance(self.n_cases, int) else format_number(self.n_cases)
        lines = [f"Number of cases in table: {cases} ", f"Number of factors: {self.n_vars} "]
        if self.n_vars > 1:
            size = math.log10(self.statistic) if self.statistic > 0 else 0
            rounded = float(round_to(self.statistic, max(0, 7 - size)))
            statistic = format_number(rounded, 4, missing="NaN")
            p_value = format_p_values([self.p_value], 4, eps=0)[0]
            lines.append("Test for independence of all factors:")
            lines.append(f"\tChisq = {statistic}, df = {self.parameter}, p-value = {p_value}")
            lines += ["\tChi-squared approximation may be incorrect"] * (not self.approx_ok)
        return "\n".join(lines)


def summary(object: Any, **options: Any) -> Any:
    """Summarise a data frame, a vector, a table or a model, as R does.

    Args:
        object: What to summarise. A model answers with its own `summary` method.
        **options: For a model, that method's arguments. For data: `digits`, the significant
            digits; `maxsum`, the most entries for a factor (100, or 7 in a frame); and
            `quantile_type`, the `type` of `quantile`.

    Returns:
        A result that prints as R's: for a vector a Series with R's names, and for a frame a
        DataFrame of R's cells of text.

    Examples:
        >>> summary([1, 2, 6, None]).to_dict()  # doctest: +NORMALIZE_WHITESPACE
        {'Min.': 1.0, '1st Qu.': 1.5, 'Median': 2.0, 'Mean': 3.0, '3rd Qu.': 4.0, 'Max.': 6.0,
         "NA's": 1.0}
    """
    if callable(getattr(type(object), "summary", None)):
        return object.summary(**options)
    refuse_unknown("summary", options, _Options._fields)
    return _summary_of_data(object, **options)


def _summary_of_data(
    x: Any, *, digits: int | None = None, maxsum: int | None = None, quantile_type: int = 7
) -> Any:
    if isinstance(x, Table):
        return TableSummary(table_parts(x)[0])
    if isinstance(x, np.ndarray) and x.ndim == 2:
        x = pd.DataFrame(x, columns=[f"V{j + 1}" for j in range(x.shape[1])])
    if not pd.api.types.is_scalar(x) and not hasattr(x, "__len__"):
        raise ArgumentError(f"summary() takes data or a model, not {type(x).__name__}.")
    is_frame = hasattr(x, "columns") or isinstance(x, dict)
    options = _Options(
        None if digits is None else whole_number("digits", digits, 1, 18),
        (7 if is_frame else 100) if maxsum is None else whole_number("maxsum", maxsum, 1),
        whole_number("quantile_type", quantile_type, 1, 9),
    )
    return _of_frame(as_data_frame(x), options) if is_frame else _of_vector(x, "object", options)


def _of_vector(values: Any, name: str, options: _Options) -> pd.Series:
    vector = as_vector(values, name)
    if vector.is_factor:
        return _of_factor(vector, options.maxsum)
    if vector.kind == "character":
        return ValueSummary({"Length": len(vector), "Class": "character", "Mode": "character"})
    if vector.kind == "logical" and len(vector):
        counts = {
            "FALSE": vector.values == 0,
            "TRUE": vector.values == 1,
            MISSING: vector.missing(),
        }
        present = {label: int(rows.sum()) for label, rows in counts.items() if rows.any()}
        return ValueSummary({"Mode": "logical", **present})
    if vector.kind in ("date", "datetime"):
        return _of_moments(vector, options, getattr(getattr(values, "dtype", None), "tz", None))
    found: pd.Series = number_summary(vector.values, options.digits, options.quantile_type)
    if vector.unit:
        found = ValueSummary(found)
        found.attrs["units"] = vector.unit
    return found


def _of_factor(factor: Vector, maxsum: int) -> ValueSummary:
    missing, *counts = np.bincount(factor.values + 1, minlength=len(factor.levels) + 1).tolist()
    entries = list(zip(level_names(factor), counts, strict=True))
    room = max(1, maxsum - bool(missing))
    if len(entries) > room:
        entries.sort(key=lambda entry: -entry[1])
        entries[room - 1 :] = [("(Other)", sum(count for _, count in entries[room - 1 :]))]
    entries += [(MISSING, missing)] * bool(missing)
    return ValueSummary([count for _, count in entries], [label for label, _ in entries], "int64")


def _of_moments(vector: Vector, options: _Options, zone: Any) -> ValueSummary:
    numbers = number_summary(vector.values, None, options.quantile_type)
    moments = pd.DatetimeIndex(Vector(vector.kind, np.floor(numbers.to_numpy()[:6])).moments())
    if zone is not None:
        moments = moments.tz_localize("UTC").tz_convert(zone)
    return ValueSummary([*moments, *map(int, numbers.iloc[6:])], numbers.index, object)


def _cells(values: pd.Series, digits: int) -> list[str]:
    if values.dtype == float:
        return summary_cells(values.to_numpy(), digits)
    moments = [value for value in values if isinstance(value, pd.Timestamp)]
    pattern = "%Y-%m-%d" + " %H:%M:%S" * any(moment != moment.normalize() for moment in moments)
    return [
        "NA" if pd.isna(v) else v.strftime(pattern) if isinstance(v, pd.Timestamp) else str(v)
        for v in values
    ]


def _of_frame(frame: pd.DataFrame, options: _Options) -> FrameSummary:
    columns, label_widths = [], []
    for name, values in frame.items():
        found = _of_vector(values, str(name), options._replace(digits=None))
        labels = ["NA" if label == NA_CATEGORY else label for label in found.index]
        cells = _column_cells(found, options.digits or 4)
        columns.append([f"{a}:{b}  " for a, b in zip(pad_together(labels), cells, strict=True)])
        label_widths.append(widest(labels))
    rows = list(itertools.zip_longest(*columns))
    result = FrameSummary(rows, columns=frame.columns, dtype=object)
    result.attrs["label_widths"] = label_widths
    return result


def _column_cells(found: pd.Series, digits: int) -> list[str]:
    if found.dtype == float:
        cells = summary_cells(signif_to(found.to_numpy(), _DIGITS_KEPT_IN_A_FRAME), digits)
        units = f" {found.attrs['units']}" if "units" in found.attrs else ""
        return [cell + units for cell in cells[:6]] + cells[6:]
    return pad_together(_cells(found, digits), right=found.dtype != object)


def _header(name: str, label_width: int) -> str:
    return " " * max(0, math.floor(label_width - text_width(name) / 2)) + name
