"""Which way a row goes."""

import math

from rparity._core.runtime.addresses import level_at, number_at
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Ints
from rparity.rpart._kernels.layout import LEFT, NOWHERE, RIGHT, Record, Records, Store
from rparity.rpart._kernels.pointers import after, at, bare


@helper
def side_of_number(x: float, cut: float, low_side: int, largest: float) -> int:
    """A number whose size is beyond `largest` counts as missing."""
    return (low_side ^ (LEFT + RIGHT) * (x >= cut)) * (math.fabs(x) <= largest)


@helper
def side_of_level(level: int, sides: Ints) -> int:
    """The side that a split gives a level, or a missing one."""
    return NOWHERE if level < 0 else sides[level]


@helper
def _side_of(split: Record, columns: Records, level_sides: Ints, row: int, largest: float) -> int:
    column = at(columns, split.column)
    if column.levels:
        return side_of_level(level_at(column.address, row), after(level_sides, split.first_level))
    return side_of_number(number_at(column.address, row), split.cut, split.low_side, largest)


@helper
def surrogate_side(
    node: Record, columns: Records, store: Store, row: int, largest: float
) -> tuple[int, int]:
    """The side of the first surrogate that can place the row, and that split's position."""
    first = node.first_split + 1 + node.competitors
    for position in range(first, first + node.surrogates):
        side = _side_of(at(store.splits, position), columns, store.level_sides, row, largest)
        if side != NOWHERE:
            return side, position
    return NOWHERE, -1


@lean_kernel
def send_down(
    predictors: Records,
    tree: Store,
    usesurrogate: int,
    largest: float,
    last_resort: Ints,
    rows: Ints,
) -> None:
    """Replace each of `rows` by the position of the node where it ends.

    `last_resort` has each node's side for a row that none of its splits can place.
    """
    columns, store, resorts, ends = bare(predictors), bare(tree), bare(last_resort), bare(rows)
    for turn in range(len(rows)):
        row, position = ends[turn], 0
        while at(store.nodes, position).right:
            node = at(store.nodes, position)
            split = at(store.splits, node.first_split)
            side = _side_of(split, columns, store.level_sides, row, largest)
            if side == NOWHERE and usesurrogate > 0:
                side = surrogate_side(node, columns, store, row, largest)[0]
            if side == NOWHERE and usesurrogate == 2:
                side = resorts[position]
            if side == NOWHERE:
                break
            position = position + 1 if side == LEFT else node.right
        ends[turn] = position
