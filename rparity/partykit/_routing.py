"""How partykit sends rows down a tree: at random, where no split can place them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rparity._core.conditional.nodes import NO_CHILD, Columns, Node, place
from rparity._core.random.stream import current_stream
from rparity._core.random.weighted_sampling import weighted_positions
from rparity._core.values.arrays import Ints


def draw_children(children: Ints, shares: Sequence[float]) -> Ints:
    """Give each row without a child one at random, in place; even a sure draw uses a uniform."""
    unplaced = children == NO_CHILD
    if count := int(np.count_nonzero(unplaced)):
        children[unplaced] = weighted_positions(current_stream(), len(shares), count, True, shares)
    return children


def descend(nodes: list[Node], columns: Columns, count: int) -> Ints:
    """The position of each row's leaf."""
    reached, waiting = np.empty(count, dtype=np.int64), [(0, np.arange(count))]
    while waiting:
        position, rows = waiting.pop()
        node = nodes[position]
        if not node.children or not len(rows):
            reached[rows] = position
            continue
        children = draw_children(place(node.splits, columns, rows), node.shares)
        # R visits the children as the rows first name them, which sets the order of the draws.
        order = [children[0], 1 - children[0]] if len(node.children) == 2 else pd.unique(children)
        waiting += [(node.children[k], rows.compress(children == k)) for k in order[::-1]]
    return reached
