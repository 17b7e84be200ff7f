"""The sections of an evaluation as Weka prints them."""

import math
import string
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rparity._core.values.arrays import Floats, Ints
from rparity.rweka._numbers import aligned_form, rate_form
from rparity.rweka._scores import Scores

_LABEL_WIDTH = 35
_RATE_INDENT = 17
_RATE_WIDTHS = (9, 9, 11, 9, 11, 9, 10, 10)


def section(title: str, lines: Sequence[str]) -> str:
    """Lines under a heading."""
    return "\n".join(["", f"=== {title} ===", "", *lines, ""])


def summary_lines(
    scores: Scores, details: pd.Series, total_cost: float | None, complexity: pd.Series | None
) -> list[str]:
    """The statistics of all classes together."""
    right, wrong, unclassified = scores.outcomes()
    lines = [
        _with_percentage("Correctly Classified Instances", right, details["pctCorrect"]),
        _with_percentage("Incorrectly Classified Instances", wrong, details["pctIncorrect"]),
        _line("Kappa statistic", details["kappa"]),
    ]
    if total_cost is not None:
        lines += [_line("Total Cost", total_cost), _line("Average Cost", total_cost / scores.count)]
    if complexity is not None:
        lines += _complexity_lines(complexity, scores.count, right + wrong)
    lines += [
        _line("Mean absolute error", details["meanAbsoluteError"]),
        _line("Root mean squared error", details["rootMeanSquaredError"]),
        _line("Relative absolute error", details["relativeAbsoluteError"]) + " %",
        _line("Root relative squared error", details["rootRelativeSquaredError"]) + " %",
    ]
    if unclassified:
        share = details["pctUnclassified"]
        lines.append(_with_percentage("UnClassified Instances", unclassified, share))
    lines = [*(lines if scores.count else []), _line("Total Number of Instances", scores.count)]
    if ignored := len(scores.classes) - scores.count:
        lines.append(_line("Ignored Class Unknown Instances".ljust(43), ignored))
    return lines


def _line(label: str, value: float) -> str:
    return label.ljust(_LABEL_WIDTH) + aligned_form(value)


def _with_percentage(label: str, count: float, percentage: float) -> str:
    return f"{_line(label, count)}     {aligned_form(percentage)} %"


def _complexity_lines(complexity: pd.Series, count: np.float64, classified: float) -> list[str]:
    information, relative, naive, scheme = complexity.to_numpy()
    totals = [
        ("K&B Information Score", information, information / classified),
        ("Class complexity | order 0", naive, naive / count),
        ("Class complexity | scheme", scheme, scheme / classified),
        ("Complexity improvement     (Sf)", naive - scheme, (naive - scheme) / classified),
    ]
    return [
        _line("K&B Relative Info Score", relative) + " %",
        *(
            f"{_line(label, bits)} bits{aligned_form(mean)} bits/instance"
            for label, bits, mean in totals
        ),
    ]


def class_lines(scores: Scores, rates: pd.DataFrame, classes: Sequence[str]) -> list[str]:
    """The table of each class's rates."""
    averages = [scores.weighted_average(rates[heading]) for heading in rates]
    return [
        _rate_line("", list(rates.columns), "Class"),
        *(
            _rate_line("", [*map(rate_form, row)], name)
            for row, name in zip(rates.to_numpy(), classes, strict=True)
        ),
        _rate_line("Weighted Avg.", [*map(rate_form, averages)], ""),
    ]


def _rate_line(label: str, cells: Sequence[str], name: str) -> str:
    return label.ljust(_RATE_INDENT) + "".join(map(str.ljust, cells, _RATE_WIDTHS)) + name


def cost_lines(cost: Floats) -> list[str]:
    """The cost matrix, in columns as wide as its largest cell; a minus counts as a digit."""
    decimals = 2 if (np.abs(cost - np.rint(cost)) >= 0.01).any() else 0
    largest = np.maximum(cost, -11 * cost).max()
    width = int(_logarithm(largest, 10) + (4 if decimals else 1))
    return ["".join(f" {aligned_form(cell, width, decimals)}" for cell in row) for row in cost]


def confusion_lines(confusion: Ints, classes: Sequence[str]) -> list[str]:
    """The confusion matrix, whose classes are lettered."""
    width = 1 + max(int(_logarithm(confusion.max(), 10)), int(_logarithm(len(classes), 26)))
    letters = [_letters(place).rjust(width) for place in range(len(classes))]
    return [
        "".join(f" {letter}" for letter in letters) + "   <-- classified as",
        *(
            "".join(f" {count:>{width}}" for count in row) + f" | {letter} = {name}"
            for row, letter, name in zip(confusion.tolist(), letters, classes, strict=True)
        ),
    ]


def _logarithm(value: float, base: int) -> float:
    # As a quotient it falls just short of 3 for 1000, and Weka's columns are then too narrow.
    return math.log(value) / math.log(base) if value else 0.0


def _letters(place: int) -> str:
    before, last = divmod(place, 26)
    return (_letters(before - 1) if before else "") + string.ascii_lowercase[last]
