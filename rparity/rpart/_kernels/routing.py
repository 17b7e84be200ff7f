"""Which way a row goes."""

import math

from rparity._core.runtime.addresses import level_at, number_at
from rparity._core.runtime.kernel import lean_kernel
from rparity._core.values.arrays import Ints
from rparity.rpart._kernels.layout import LEFT, NOWHERE, RIGHT, Record, Records, Store
from rparity.rpart._kernels.plain import helper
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


@helper
def end_of(
    row: int, position: int, columns: Records, store: Store, use: int, largest: float, on_a_tie: int
) -> int:
    """The position of the node where a row ends, under `usesurrogate=use`."""
    while at(store.nodes, position).right:
        node = at(store.nodes, position)
        side = _side_of(
            at(store.splits, node.first_split), columns, store.level_sides, row, largest
        )
        if side == NOWHERE:
            if use:
                side = surrogate_side(node, columns, store, row, largest)[0]
            if (side == NOWHERE) & (use == 2):
                side = node.majority or on_a_tie
            if side == NOWHERE:
                break
        position = position + 1 if side == LEFT else node.right
    return position


@lean_kernel
def send_down(predictors: Records, tree: Store, usesurrogate: int, first: int, ends: Ints) -> None:
    """Fill in the `ends` of new rows, from the row `first` on."""
    columns, store = bare(predictors), bare(tree)
    for turn in range(len(ends)):
        bare(ends)[turn] = end_of(first + turn, 0, columns, store, usesurrogate, math.inf, NOWHERE)
