"""Which way a row goes."""

import math

from rparity._core.runtime.addresses import level_at, number_at
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Ints
from rparity.rpart._kernels.layout import LEFT, NOWHERE, RIGHT, Record, Records, Store


@helper
def side_of(split: Record, column: Record, level_sides: Ints, row: int, largest: float) -> int:
    """The side of one split; a number whose size is beyond `largest` counts as missing."""
    if column.levels:
        level = level_at(column.address, row)
        return NOWHERE if level < 0 else level_sides[split.first_level + level]
    x = number_at(column.address, row)
    side = split.low_side ^ (LEFT + RIGHT) * (x >= split.cut)
    return side if math.fabs(x) <= largest else NOWHERE


@helper
def surrogate_side(
    node: Record, columns: Records, store: Store, row: int, largest: float
) -> tuple[int, int]:
    """The side of the first surrogate that can place the row, and that split's position."""
    first = node.first_split + 1 + node.competitors
    for place in range(first, first + node.surrogates):
        split = store.splits[place]
        side = side_of(split, columns[split.column], store.level_sides, row, largest)
        if side != NOWHERE:
            return side, place
    return NOWHERE, -1


@lean_kernel
def send_down(
    columns: Records, store: Store, usesurrogate: int, largest: float, last_resort: Ints, rows: Ints
) -> None:
    """Replace each of `rows` by the position of the node where it ends.

    `last_resort` has each node's side for a row that none of its splits can place.
    """
    for place in range(len(rows)):
        row, position = rows[place], 0
        while store.nodes[position].right:
            node = store.nodes[position]
            split = store.splits[node.first_split]
            side = side_of(split, columns[split.column], store.level_sides, row, largest)
            if side == NOWHERE and usesurrogate > 0:
                side = surrogate_side(node, columns, store, row, largest)[0]
            if side == NOWHERE and usesurrogate == 2:
                side = last_resort[position]
            if side == NOWHERE:
                break
            position = position + 1 if side == LEFT else node.right
        rows[place] = position
