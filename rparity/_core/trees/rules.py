"""The conditions that lead to each leaf, as R expressions."""

import math

import pandas as pd

from rparity._core.trees.view import Branch, TreeView
from rparity._core.values.decimals import exact_literal
from rparity._core.values.names import quoted_text


def leaf_rules(view: TreeView) -> pd.Series:
    """For each leaf's number, its conditions joined by `&`. Each can be passed as `subset=`."""
    paths: list[str] = []
    for node in view.nodes:
        above = "" if node.parent is None else paths[node.parent]
        own = _condition(node.branch) if node.branch else ""
        paths.append(f"{above} & {own}" if above else own)
    numbers = pd.Index([view.nodes[leaf].number for leaf in view.leaves], name="node")
    return _Rules([paths[leaf] or "TRUE" for leaf in view.leaves], index=numbers, dtype=object)


class _Rules(pd.Series):
    """A Series that prints its long texts whole."""

    def __repr__(self) -> str:
        return "\n".join(f"{number}: {rule}" for number, rule in self.items())


def _condition(branch: Branch) -> str:
    if isinstance(branch.value, tuple):
        return f"{branch.code} %in% c({', '.join(map(quoted_text, branch.value))})"
    cut = float(branch.value)
    literal = exact_literal(cut) if math.isfinite(cut) else "Inf" if cut > 0 else "-Inf"
    return f"{branch.code} {branch.operator} {literal}"
