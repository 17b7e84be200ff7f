"""Splitting one node: storing its splits, and giving each of its rows a side."""

import sys

import numpy as np

from rparity._core.runtime.addresses import level_at, number_at
from rparity.rpart._kernels.layout import LEFT, NOWHERE, RIGHT, Record, Store, Work
from rparity.rpart._kernels.orders import order_of
from rparity.rpart._kernels.plain import helper
from rparity.rpart._kernels.pointers import after, at
from rparity.rpart._kernels.ranking import store_ranked
from rparity.rpart._kernels.routing import side_of_level, side_of_number, surrogate_side
from rparity.rpart._kernels.surrogates import rank_surrogates, weights_of

LARGEST_FINITE = sys.float_info.max


@helper
def split_node(work: Work, store: Store, step: Record, primaries: int) -> None:
    """Split by the first of the ranked `primaries`."""
    node = at(store.nodes, step.node)
    store_ranked(work, store, primaries)
    node.competitors, split = primaries - 1, at(store.splits, node.first_split)
    left, right = _apply_primary(work, store, step, split)
    if _needs_surrogates(work, store, split):
        node.surrogates = rank_surrogates(work, step, split.column, (left, right))
        store_ranked(work, store, node.surrogates)
        node.majority = LEFT * (left > right) + RIGHT * (right > left)
        if work.rules.usesurrogate and at(work.columns, split.column).has_gaps:
            _apply_surrogates(work, store, step, at(work.columns, split.column))


@helper
def _apply_primary(work: Work, store: Store, step: Record, split: Record) -> tuple[float, float]:
    """Returns the weights sent left and right, which R sums in the predictor's order."""
    column, rows, sides = at(work.columns, split.column), work.places.orders, work.places.sides
    address, low_side, cut, lefts, rights = column.address, split.low_side, split.cut, 0, 0
    level_sides, is_factor = after(store.level_sides, split.first_level), column.levels > 0
    for place in range(step.start, step.start + step.rows):
        if is_factor:
            side = side_of_level(level_at(address, rows[place]), level_sides)
        else:
            side = side_of_number(number_at(address, rows[place]), cut, low_side, LARGEST_FINITE)
        sides[place], lefts, rights = side, lefts + (side & 1), rights + (side >> 1)
    if not work.response.weighted:
        return np.float64(lefts), np.float64(rights)
    order, left, right = order_of(work, column.order, step.start), 0.0, 0.0
    for turn in range(step.rows):
        to_left, to_right = weights_of(work, order[turn])
        left, right = left + to_left, right + to_right
    return left, right


@helper
def _needs_surrogates(work: Work, store: Store, split: Record) -> bool:
    """A tree that only routes rows needs none where its primary split can place any row."""
    column, rules = at(work.columns, split.column), work.rules
    may_fail = column.has_gaps != 0
    for level in range(column.levels):
        may_fail |= store.level_sides[split.first_level + level] == NOWHERE
    return (rules.maxsurrogate > 0) & (
        (not rules.only_routes) | may_fail & (rules.usesurrogate > 0)
    )


@helper
def _apply_surrogates(work: Work, store: Store, step: Record, primary: Record) -> None:
    """Give a side to the rows that lack the primary split's predictor."""
    node, sides = at(store.nodes, step.node), work.places.sides
    for place in range(step.start, step.start + step.rows):
        row = work.places.orders[place] + 0  # as wide as other callers' rows, for one signature
        # A weightless row whose level has no side is not missing, and stays.
        if sides[place] == NOWHERE and (not primary.levels or level_at(primary.address, row) < 0):
            side, position = surrogate_side(node, work.columns, store, row, LARGEST_FINITE)
            if side != NOWHERE:
                at(store.splits, position).rows += 1
            elif work.rules.usesurrogate == 2:
                side = node.majority
            sides[place] = side
