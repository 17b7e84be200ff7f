"""What R prints of a forest, and while it grows."""

from collections.abc import Sequence

import numpy as np

from rparity._core.values.arithmetic import round_to
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.format import format_number, format_numbers, number_label
from rparity._core.values.layout import matrix_lines
from rparity.randomforest._parts import Errors, Parameters


def forest_text(forest: Parameters, call: str) -> str:
    """The text of `print`."""
    lines = ["", "Call:", " " + " ".join(call.split("\n")) + " "]
    lines += [
        _entry("Type of random forest", forest.type),
        _entry("Number of trees", forest.ntree),
        _entry("No. of variables tried at each split", forest.mtry),
        "",
    ]
    if forest.errors and forest.classes is not None:
        lines += _rate_lines("OOB estimate of  error rate", forest.errors, forest.classes.levels)
        if forest.test_errors:
            lines += _rate_lines("Test set error rate", forest.test_errors, forest.classes.levels)
    elif forest.errors:
        lines += _fit_lines("Mean of squared residuals", forest.errors, rounded=False)
        if forest.test_errors:
            lines += _fit_lines("Test set MSE", forest.test_errors, rounded=True)
    if forest.bias_line is not None:
        intercept, slope = (format_number(value, missing="NaN") for value in forest.bias_line)
        lines += ["  Bias correction applied:", f"  Intercept:  {intercept} "]
        lines.append(f"      Slope:  {slope} ")
    return "\n".join(lines)


def with_class_errors(confusion: Ints) -> Floats:
    """The counts by true and predicted class, and each true class's rate of errors."""
    with np.errstate(invalid="ignore"):
        return np.column_stack([confusion, 1 - confusion.diagonal() / confusion.sum(axis=1)])


def _entry(label: str, value: object, width: int = 36) -> str:
    return f"{label:>{width}}: {value}"


def _two_decimals(value: float) -> str:
    return format_number(float(round_to(value, 2)), missing="NaN")


def _rate_lines(label: str, errors: Errors, classes: Sequence[str]) -> list[str]:
    assert errors.confusion is not None
    cells = [format_numbers(c, missing="NaN") for c in with_class_errors(errors.confusion).T]
    return [
        _entry(label, f"{_two_decimals(100 * errors.by_tree[-1, 0])}%", 35),
        "Confusion matrix:",
        *matrix_lines(classes, [*classes, "class.error"], cells),
    ]


def _fit_lines(label: str, errors: Errors, *, rounded: bool) -> list[str]:
    assert errors.rsq is not None
    mse = errors.by_tree[-1]
    return [
        _entry(label, _two_decimals(mse) if rounded else format_number(mse, missing="NaN"), 35),
        _entry("% Var explained", _two_decimals(100 * errors.rsq[-1]), 35),
    ]


def class_trace(errors: Sequence[Floats], tree: int) -> str:
    """The line after a tree, out of bag and for any test set; for tree 0, the heading."""
    if not tree:
        numbers = "".join(f"{number:7d}" for number in range(1, errors[0].shape[1]))
        return "|    Test".join([f"ntree      OOB{numbers}", numbers][: len(errors)])
    parts = ("".join(f"{_c_number(100 * r, '6.2f')}%" for r in rates[tree - 1]) for rates in errors)
    return f"{tree:5d}: " + "| ".join(parts)


def number_trace(errors: Sequence[tuple[Floats, float]], has_test: bool, tree: int) -> str:
    """The same for a regression, from the mean squared errors and the variance of each."""
    if not tree:
        top, names = "     |      Out-of-bag   |", "Tree |      MSE  %Var(y) |"
        return f"{top}{'       Test set    |' * has_test}\n{names}{names[6:] * has_test}"
    with np.errstate(all="ignore"):
        shown = [(mse[tree - 1], 100 * mse[tree - 1] / spread) for mse, spread in errors]
    parts = (f" {_c_number(mse, '8.4g')} {_c_number(share, '8.2f')} |" for mse, share in shown)
    return f"{tree:4d} |" + "".join(parts)


def _c_number(value: float, form: str) -> str:
    # The NaN of 0/0 has its sign bit set on x86-64.
    return "-nan".rjust(int(form.partition(".")[0])) if np.isnan(value) else format(value, form)


def tuning_error(error: float, is_rate: bool) -> str:
    """An error as `tuneRF` shows it."""
    return f"{number_label(100 * float(round_to(error, 4)))}%" if is_rate else format_number(error)
