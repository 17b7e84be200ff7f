"""Sending rows down a grown tree, as party does and as partykit does.

`columns` has a row for each input: numbers, ordered levels from 1, or unordered levels from 0.
NA is NaN.
"""

from collections.abc import Mapping

import numpy as np

from rparity._core.conditional.grown import NO_CHILD, GrownTree
from rparity._core.random.stream import current_stream
from rparity._core.random.weighted_sampling import weighted_positions
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector


def split_columns(vectors: Mapping[int, Vector], inputs: int, rows: int) -> Floats:
    """The `columns` for routing, from the vectors of at least the inputs that have splits."""
    columns = np.zeros((inputs, rows))
    for variable, vector in vectors.items():
        if vector.kind == "factor":
            columns[variable] = np.where(vector.values < 0, np.nan, vector.values)
        else:
            columns[variable] = np.ravel(vector.numbers())
    return columns


def party_nodes(tree: GrownTree, columns: Floats, mincriterion: float = 0.0) -> Ints:
    """The position of each row's leaf, or of the first node whose criterion is below the least.

    A row that no split places joins the heavier child, and the right one on a tie.
    """
    return _descend(tree, columns, mincriterion, False)


def partykit_nodes(tree: GrownTree, columns: Floats) -> Ints:
    """The position of each row's leaf. A row that no split places draws its child."""
    return _descend(tree, columns, -np.inf, True)


def _descend(tree: GrownTree, columns: Floats, least: float, draws: bool) -> Ints:
    reached, waiting = np.empty(columns.shape[1], np.int64), [(0, np.arange(columns.shape[1]))]
    while waiting:
        node, rows = waiting.pop()
        below = tree.children(node)
        if not below or not len(rows) or tree.best[node] < least:
            reached[rows] = node
            continue
        sides, shares = np.full(len(rows), NO_CHILD), tree.share[below]
        for split in range(*tree.first_split[node : node + 2]):
            values = columns[tree.variable[split], rows]
            open_ = (sides == NO_CHILD) & ~np.isnan(values)
            levels = tree.child_of_level[slice(*tree.first_level[split : split + 2])]
            if len(levels):
                sides[open_] = levels[values[open_].astype(int)]
            else:
                sides[open_] = (values[open_] > tree.cut[split]) != tree.low_child[split]
        if count := int((open_ := sides == NO_CHILD).sum()):
            if draws:
                sides[open_] = weighted_positions(current_stream(), len(below), count, True, shares)
            else:
                sides[open_] = shares[0] <= shares[1]
        waiting += [(below[k], rows[sides == k]) for k in reversed(dict.fromkeys(sides.tolist()))]
    return reached
