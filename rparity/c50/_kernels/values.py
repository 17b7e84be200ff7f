"""Tests on a discrete predictor: a branch for each value, or two ranges of ordered levels."""

from typing import NamedTuple

import numpy as np

from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Floats, Ints
from rparity.c50._kernels.descent import Descent
from rparity.c50._kernels.information import compiled_lg, information
from rparity.c50._kernels.lists import row_of
from rparity.c50._kernels.tree import ABOVE, BELOW, Record, Records

# The rows of a table: missing, not applicable, and then the levels.
MISSING, FIRST_VALUE, FIRST_LEVEL = range(3)


class Table(NamedTuple):
    """A node's weights by value and class, with room to work on them."""

    cells: Floats
    totals: Floats
    by_class: Floats  # two rows of class weights
    sides: Floats  # the weights of an ordered test: missing, not applicable, below, above
    routes: Ints  # the branch of each value, in every predictor's best test
    products: Floats


class Known(NamedTuple):
    """The part of a node whose value is known."""

    weight: float
    share: float
    entropy: float
    node_weight: float


def new_table(widths: Ints, classes: int, products: Floats) -> Table:
    """Room for the predictor with the most values."""
    rows = widths.max(initial=0) + 1
    cells, by_class = np.zeros((rows, classes)), np.zeros((2, classes))
    routes = np.zeros(widths.sum(), dtype=np.int32)
    return Table(cells, np.zeros(rows), by_class, np.zeros(4), routes, products)


@helper
def tabulate(
    offer: Record, entries: Records, visit: Record, descent: Descent, table: Table, entropy: float
) -> Known:
    """Fill the table; `entropy` is that of the whole node."""
    cells, totals = table.cells, table.totals
    row: int | np.uint32
    for row in range(offer.width + 1):
        totals[row] = 0.0
        for label in range(cells.shape[1]):
            cells[row, label] = 0.0
    is_plain = descent.are_whole[0] and cells.shape[1] == 2
    for place in range(len(entries)):
        entry = entries[place]
        row = np.uint32(MISSING if np.isnan(entry.value) else FIRST_VALUE + int(entry.value))
        if is_plain:
            cells[row, np.uint32(entry.case & 1)] += 1
        else:
            cells[row, descent.classes[row_of(entry)]] += descent.weights[row_of(entry)]
            totals[row] += descent.weights[row_of(entry)]
    for row in range(offer.width + 1 if is_plain else 0):
        totals[row] = cells[row, 0] + cells[row, 1]
    known = np.float64(np.float32(visit.weight - totals[MISSING]))
    if totals[MISSING] > 0:
        for label in range(cells.shape[1]):
            total = np.float32(0)
            for row in range(FIRST_VALUE, offer.width + 1):
                total = np.float32(total + cells[row, label])
            table.by_class[0, label] = total
        entropy = information(table.by_class[0], table.products) / known
    share = np.float32(1) - np.float32(totals[MISSING] / visit.weight)
    return Known(known, np.float64(share), entropy, np.float64(visit.weight))


@helper
def gain_of(left: float, known: Known) -> float:
    """The gain of a test whose branches leave this much information."""
    gain = known.share * (known.entropy - left / known.weight)
    return gain if gain > 0 else 0.0


@helper
def offer_each_value(offer: Record, table: Table, known: Known, min_cases: float) -> None:
    """Offer a branch for each value, if two of them are heavy enough."""
    heavy, left, offer.used_branches = 0, 0.0, 0
    for row in range(FIRST_VALUE, offer.width + 1):
        heavy += table.totals[row] >= min_cases
        offer.used_branches += table.totals[row] > 0.5
        left += information(table.cells[row], table.products)
        table.routes[offer.routes + row - FIRST_VALUE] = row - FIRST_VALUE
    if heavy >= 2:
        offer.gain = gain_of(left, known)
        sizes = information(table.totals[: offer.width + 1], table.products)
        offer.split_information = sizes / known.node_weight


@helper
def offer_ranges(offer: Record, table: Table, known: Known, min_cases: float) -> None:
    """Offer the best division of the levels into a lower and an upper range."""
    cells, totals, sides = table.cells, table.totals, table.sides
    below, above = table.by_class[0], table.by_class[1]
    for label in range(len(below)):
        below[label] = above[label] = 0.0
        for row in range(FIRST_LEVEL, offer.width + 1):
            above[label] += cells[row, label]
    sides[0], sides[1], sides[2], sides[3] = totals[MISSING], totals[FIRST_VALUE], 0.0, 0.0
    for row in range(FIRST_LEVEL, offer.width + 1):
        sides[3] += totals[row]
    apart = information(cells[FIRST_VALUE], table.products)
    best_gain, cuts = 0.0, 0
    for row in range(FIRST_LEVEL, offer.width + 1):
        if row > FIRST_LEVEL and totals[row] > 0 and min(sides[2], sides[3]) >= min_cases:
            cuts += 1
            left = apart + information(below, table.products) + information(above, table.products)
            if gain_of(left, known) > best_gain:
                best_gain, offer.cut = gain_of(left, known), row - FIRST_LEVEL
                offer.split_information = information(sides, table.products) / known.node_weight
        sides[2] += totals[row]
        sides[3] -= totals[row]
        for label in range(len(below)):
            below[label] += cells[row, label]
            above[label] -= cells[row, label]
    offer.gain = best_gain - compiled_lg(float(cuts)) / known.node_weight
    for value in range(1, offer.width):
        table.routes[offer.routes + value] = BELOW if value <= offer.cut else ABOVE
