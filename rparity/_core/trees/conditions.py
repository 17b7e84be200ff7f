"""The conditions that lead to each leaf, as R expressions."""

import math

import numpy as np
import pandas as pd

from rparity._core.trees.spec import Cut, Input, Node, Route, Split, TreeSpec, levels_sent
from rparity._core.values.decimals import exact_literal
from rparity._core.values.names import quoted_text


def leaf_rules(spec: TreeSpec, missing: bool | None = None) -> pd.Series:
    """For each leaf's number, a condition that holds for the rows that end there whole.

    `missing` says whether to spell out the way of rows that lack a value. None does so for the
    inputs that are not `complete`.
    """
    paths = [""]
    for position, node in enumerate(spec.nodes[1:], start=1):
        parent = node.parent or 0
        own = _way(spec, spec.nodes[parent], spec.children[parent].index(position), missing)
        paths.append(f"{paths[parent]} & {own}" if parent else own)
    numbers = pd.Index([spec.nodes[leaf].number for leaf in spec.leaves], name="node")
    return _Rules([paths[leaf] or "TRUE" for leaf in spec.leaves], index=numbers, dtype=object)


class _Rules(pd.Series):
    """A Series that prints its long texts whole."""

    def __repr__(self) -> str:
        return "\n".join(f"{number}: {rule}" for number, rule in self.items())


def _way(spec: TreeSpec, node: Node, child: int, missing: bool | None) -> str:
    """Each split sends the row there, or cannot place it and leaves it to the next."""
    splits, rest = list(node.splits), "TRUE" if node.fallback == child else "FALSE"
    for place, split in enumerate(splits):
        places_all = Route.UNPLACED not in split.child_of_level
        if missing is False or (missing is None and split.input.complete and places_all):
            del splits[place + 1 :]
            rest = "FALSE"
            break
    for split in reversed(splits):
        code = _code(spec, split.input)
        sent, unplaced = _sent(code, split, child), _unplaced(code, split)
        if rest != "FALSE":
            rest = f"({sent} | {unplaced})" if rest == "TRUE" else f"({sent} | {unplaced} & {rest})"
        else:
            rest = sent
    return rest


def _code(spec: TreeSpec, input: Input) -> str:
    if input.column is not None:
        return f"{input.label}[, {input.column + 1}]"
    is_moment = spec.replay.recipes[input.label].template.kind in ("date", "datetime")
    return f"as.numeric({input.label})" if is_moment else input.label


def _sent(code: str, split: Split, child: int) -> str:
    if split.input.levels is not None:
        levels = levels_sent(split, child)
        return _among(code, list(map(quoted_text, levels))) if levels else "FALSE"
    assert isinstance(split, Cut)
    if child not in (split.low_child, split.high_child):
        return "FALSE"
    is_low = child == split.low_child
    if split.soft:
        last_not_high = float(np.nextafter(split.soft[1], -math.inf))
        split = split._replace(value=split.soft[0] if is_low else last_not_high)
    operators = ("<=", ">") if split.equal_is_low else ("<", ">=")
    bound = float(split.bound)
    literal = exact_literal(bound) if math.isfinite(bound) else "Inf" if bound > 0 else "-Inf"
    return f"{code} {operators[not is_low]} {literal}"


def _unplaced(code: str, split: Split) -> str:
    absent = list(map(quoted_text, levels_sent(split, Route.UNPLACED)))
    return _among(code, [*absent, "NA"]) if absent else f"is.na({code})"


def _among(code: str, items: list[str]) -> str:
    return f"{code} %in% c({', '.join(items)})"
