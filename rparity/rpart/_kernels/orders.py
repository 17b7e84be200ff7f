"""A node's places in the order of each predictor, and how a split hands them on."""

import math
from typing import Any

import numpy as np

from rparity._core.runtime.addresses import number_at
from rparity._core.values.arrays import Ints
from rparity.rpart._kernels.layout import Record, Work
from rparity.rpart._kernels.plain import helper
from rparity.rpart._kernels.pointers import after


@helper
def order_of(work: Work, line: int, start: int) -> Ints:
    """The places of the node that begins at `start`; in the order of the data if `line` is 0."""
    orders = work.places.orders if line else work.all_orders
    return after(orders, line * work.shape.all_rows + start)


@helper
def value_at(column: Record, rows: Ints, place: int) -> float:
    """A numeric predictor's value."""
    return number_at(column.address, rows[place])


@helper
def count_present(column: Record, rows: Ints, order: Ints, size: int) -> int:
    """How many places of a numeric predictor's `order` have a value."""
    present = 0 if column.has_gaps else size
    while present < size:
        middle = (present + size) >> 1
        if math.isfinite(value_at(column, rows, order[middle])):
            present = middle + 1
        else:
            size = middle
    return present


@helper
def end_of_run(column: Record, rows: Ints, order: Ints, turn: int, size: int) -> int:
    """The first turn after `turn` that has another value, or else `size`."""
    value, leap = value_at(column, rows, order[turn]), 1
    while turn + leap < size and value_at(column, rows, order[turn + leap]) == value:
        turn, leap = turn + leap, 2 * leap
    while leap > 1:
        leap >>= 1
        if turn + leap < size and value_at(column, rows, order[turn + leap]) == value:
            turn += leap
    return turn + 1


@helper
def divide_places(work: Work, source: Ints, step: Record) -> None:
    """Copy the node's orders from `source`, with its left rows first and its right rows next."""
    places, start, rows = work.places, step.start, step.rows
    lefts = rights = 0
    for place in range(start, start + rows):
        lefts, rights = lefts + (places.sides[place] & 1), rights + (places.sides[place] >> 1)
    step.left_rows, step.right_rows, middle = lefts, rights, start + lefts
    spare, size = after(places.spare, start), work.shape.all_rows
    _renumber(
        after(source, start), step, places.sides, places.targets, after(places.orders, start), spare
    )
    for line in range(work.shape.orders):
        new = after(places.orders, line * size + start)
        if line:
            _divide(after(source, line * size + start), rows, places.targets, middle, new, spare)
        if line and lefts + rights < rows and rights:
            _drop_stayers(spare, rows - lefts)
        for turn in range(rights):
            new[lefts + turn] = spare[turn]


@helper
def _renumber(
    rows: Ints, step: Record, sides: Ints, targets: Ints, left: Ints, right: Ints
) -> None:
    """Give each row its new place, or -1 if it stays behind."""
    start, middle, lefts, rights = step.start, step.start + step.left_rows, 0, 0
    for turn in range(step.rows):
        goes_left, goes_right = sides[start + turn] & 1, sides[start + turn] >> 1
        new = (-goes_left & start + lefts + 1) | (-goes_right & middle + rights + 1)
        targets[start + turn] = new - 1
        left[lefts] = right[rights] = rows[turn]
        lefts, rights = lefts + goes_left, rights + goes_right


@helper
def _divide(order: Ints, size: int, targets: Ints, middle: int, left: Ints, rest: Ints) -> None:
    """Both sides are written, which spares a branch. `left` may be `order` itself."""
    lefts: Any = 0
    for turn in range(size):
        target = left[lefts] = rest[turn - lefts] = targets[order[turn]]
        lefts += np.uint32(target) < np.uint32(middle)


@helper
def _drop_stayers(order: Ints, size: int) -> None:
    kept = 0
    for turn in range(size):
        place = order[kept] = order[turn]
        kept += place >= 0
