"""What R's `print` and `printcp` write."""

from collections.abc import Iterable

import numpy as np

from rparity._core.values.arithmetic import signif_to
from rparity._core.values.format import format_g, format_number, format_numbers
from rparity._core.values.layout import matrix_lines, pad_together, vector_lines
from rparity._core.values.names import collated
from rparity.rpart._complexities import CpTable
from rparity.rpart._components import LEAF, variables_of
from rparity.rpart._labels import node_labels
from rparity.rpart._nodes import Tree
from rparity.rpart._parts import Parameters

_TITLES = {
    "anova": "Regression tree:",
    "class": "Classification tree:",
    "poisson": "Rates regression tree:",
    "exp": "Survival regression tree:",
}
_MOST_CLASSES_IN_FULL = 4


def rounded_together(values: Iterable[float], digits: int) -> list[str]:
    """R's `format(signif(values, digits))`."""
    return format_numbers(signif_to(list(values), digits), missing="NaN")


def size_line(fit: Parameters) -> str:
    """The number of rows, and of those dropped."""
    rows, omitted = fit.tree.nodes["rows"][0], fit.omitted
    note = f"{omitted} observation{'s' * (omitted > 1)} deleted due to missingness"
    return f"n={rows} ({note})" if omitted else f"n= {rows} "


def table_lines(table: CpTable, digits: int) -> list[str]:
    """The table of complexities."""
    columns = [format_numbers(column, digits, missing="NaN") for column in table.columns]
    return matrix_lines([str(number) for number in table.numbers], table.names, columns)


def tree_text(fit: Parameters, *, minlength: int, spaces: int, digits: int, nsmall: int) -> str:
    """One line for each node."""
    tree, numbers = fit.tree, fit.tree.numbers.tolist()
    heading = "loss, yval, (yprob)" if tree.method == "class" else "deviance, yval"
    lines = [size_line(fit), "", f"node), split, n, {heading}"]
    lines += ["      * denotes terminal node", ""]
    cells = zip(
        pad_together([f"{number})" for number in numbers], right=True),
        node_labels(tree, digits, minlength),
        map(str, tree.nodes["rows"]),
        rounded_together(tree.nodes["risk"], digits),
        _fitted_texts(tree, digits, nsmall),
        np.where(tree.is_inner, " ", "*"),
        strict=True,
    )
    for number, parts in zip(numbers, cells, strict=True):
        lines.append(" " * spaces * (number.bit_length() - 1) + " ".join(parts))
    return "\n".join(lines)


def _fitted_texts(tree: Tree, digits: int, nsmall: int) -> list[str]:
    values, classes = tree.store.values, tree.class_count
    if tree.method != "class":
        return rounded_together(values[:, 0], digits)
    shares = tree.probabilities.ravel().tolist()
    if classes <= _MOST_CLASSES_IN_FULL:
        cells = format_numbers(shares, digits, nsmall=nsmall, missing="NaN")
    else:
        cells = [format_g(share, 2) for share in shares]
    return [
        f"{tree.levels[int(code) - 1]} ({' '.join(cells[node * classes : (node + 1) * classes])})"
        for node, code in enumerate(values[:, 0])
    ]


def cptable_text(fit: Parameters, call: str, digits: int) -> str:
    """The predictors that are used, the root's error, and the table of complexities."""
    tree, table = fit.tree, fit.table
    used = collated(set(variables_of(tree)) - {LEAF})
    risk, rows = tree.nodes["risk"][0], int(tree.nodes["rows"][0])
    total, mean = (format_number(value, digits) for value in (risk, risk / rows))
    lines = ["", _TITLES[tree.method], call, ""]
    lines += ["Variables actually used in tree construction:"]
    lines += vector_lines(used) or ["character(0)"]
    lines += ["", f"Root node error: {total}/{rows} = {mean}", "", size_line(fit), ""]
    return "\n".join([*lines, *table_lines(table, digits)])
