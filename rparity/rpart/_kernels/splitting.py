"""Splitting one node: choosing its splits, and sending its rows to the children."""

import sys

from rparity._core.runtime.addresses import level_at
from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Ints
from rparity.rpart._kernels.entries import ROW, divide_entries
from rparity.rpart._kernels.layout import (
    LEFT,
    NOWHERE,
    RIGHT,
    Record,
    Records,
    Response,
    Rules,
    Store,
)
from rparity.rpart._kernels.routing import side_of, surrogate_side
from rparity.rpart._kernels.summaries import weight_of

LARGEST_FINITE = sys.float_info.max


@helper
def apply_primary(
    response: Response, entries: Ints, split: Record, column: Record, level_sides: Ints, sides: Ints
) -> tuple[float, float]:
    """Give each row the side of the primary split; returns the weights sent left and right."""
    left = right = 0.0
    for entry in entries:
        row = entry & ROW
        side = side_of(split, column, level_sides, row, LARGEST_FINITE)
        sides[row] = side
        left += weight_of(response, row) * (side & 1)
        right += weight_of(response, row) * (side >> 1)
    return left, right


@helper
def needs_surrogates(rules: Rules, split: Record, column: Record, level_sides: Ints) -> bool:
    """A tree that only routes rows needs none where its primary split can place any row."""
    may_fail = column.has_gaps != 0
    for level in range(column.levels):
        may_fail |= level_sides[split.first_level + level] == NOWHERE
    return rules.maxsurrogate > 0 and (
        not rules.only_routes or (may_fail and rules.usesurrogate > 0)
    )


@helper
def apply_surrogates(
    entries: Ints, node: Record, columns: Records, store: Store, usesurrogate: int, sides: Ints
) -> None:
    """Give a side to the rows that lack the primary split's predictor."""
    primary = columns[store.splits[node.first_split].column]
    for entry in entries:
        row = entry & ROW
        # A weightless row whose level has no side is not missing, and stays.
        if sides[row] == NOWHERE and not (primary.levels and level_at(primary.address, row) >= 0):
            side, place = surrogate_side(node, columns, store, row, LARGEST_FINITE)
            if side != NOWHERE:
                store.splits[place].rows += 1
            elif usesurrogate == 2:
                side = node.majority
            sides[row] = side


@helper
def heavier_side(left: float, right: float) -> int:
    """The majority's side, if there is a majority."""
    return LEFT if left > right else RIGHT if right > left else NOWHERE


@helper
def divide_rows(orders: Ints, step: Record, end: int, sides: Ints, spare: Ints) -> None:
    """In every order, put the node's left rows first and its right rows next."""
    for line in range(len(orders)):
        entries = orders[line][step.start : end]
        step.left_rows, step.right_rows = divide_entries(entries, sides, entries, spare)
        right = entries[step.left_rows :]
        for place in range(step.right_rows):
            right[place] = spare[place]
