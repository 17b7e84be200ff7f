"""Tests that group the values of a factor, found by merging blocks of values two at a time."""

from typing import NamedTuple

import numpy as np

from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Floats, Ints
from rparity.c50._kernels.information import compiled_lg, information, surprise
from rparity.c50._kernels.offers import ABANDONED
from rparity.c50._kernels.tree import NEGLIGIBLE, NO_BRANCH, Record
from rparity.c50._kernels.values import FIRST_LEVEL, FIRST_VALUE, Known, Table, gain_of

# Merging takes a time that grows with the cube of the blocks, at every node.
MOST_BLOCKS = 2000
_ABSENT = 0


class Blocks(NamedTuple):
    """Room for a partition of values. A block goes by the table's row of its first value."""

    rows: Ints  # the blocks that are left, in order
    joined: Ints  # for each row: itself, the earlier row that it was merged with, or _ABSENT
    slots: Ints  # for each block's row, its place in the matrix of losses
    information: Floats  # for each block's row
    partitions: Floats  # the ways to divide the starting blocks into 0, 1, 2, ... parts
    losses: Floats  # for each pair of slots, the information that their merger would add


def new_blocks(rows: int) -> Blocks:
    """Room for a table of this many rows."""
    places, slots = np.zeros((3, rows), dtype=np.int64), min(rows, MOST_BLOCKS)
    return Blocks(*places, *np.zeros((2, rows)), np.empty((slots, slots)))  # type: ignore[call-arg]


@helper
def offer_groups(
    offer: Record, table: Table, blocks: Blocks, known: Known, min_cases: float
) -> None:
    """Offer the partition with the best gain ratio, after paying for the choice of it."""
    starting, left = _start_blocks(offer, table, blocks, min_cases)
    gain, sizes = gain_of(left, known), table.totals[: offer.width + 1]
    if starting < 2 or gain < NEGLIGIBLE / 2:  # merging never adds to the gain
        return
    split = information(sizes, table.products) / known.node_weight
    best_ratio = gain / split
    _adopt(offer, table.routes, blocks.joined, gain, split)

    count = _merge_lookalikes(table, blocks, starting)
    if count > MOST_BLOCKS:
        offer.search = ABANDONED
        return
    _count_partitions(blocks.partitions, starting, count)
    split = information(sizes, table.products) / known.node_weight
    least = min_cases - NEGLIGIBLE
    competes = count < starting and _large_blocks(table.totals, blocks.rows, count, least) >= 2
    surplus = 1
    _fill_losses(table, blocks, count)
    while True:
        price = compiled_lg(blocks.partitions[count])
        if np.isinf(price):
            price = (starting - count + surplus) * compiled_lg(float(count))
        ratio = (gain - price / known.node_weight) / split
        if competes and ratio >= best_ratio:
            best_ratio = ratio
            _adopt(offer, table.routes, blocks.joined, gain - price / known.weight, split)
        row, other, gain = _best_pair(table.totals, blocks, count, gain, known, least)
        if row == _ABSENT:
            return
        split -= _merge(table, blocks, count, row, other, known.node_weight)
        count, competes, surplus = count - 1, True, 0


@helper
def _start_blocks(
    offer: Record, table: Table, blocks: Blocks, min_cases: float
) -> tuple[int, float]:
    """Make each value a block. Returns their number (0 if all are light) and information."""
    count, heavy, left = 0, False, 0.0
    for row in range(FIRST_VALUE, offer.width + 1):
        heavy = heavy or table.totals[row] >= min_cases
        if table.totals[row] > NEGLIGIBLE or (row == FIRST_VALUE and offer.has_not_applicable):
            blocks.rows[count] = blocks.joined[row] = row
            left += information(table.cells[row], table.products)
            count += 1
        else:
            blocks.joined[row], table.totals[row] = _ABSENT, 0.0
    return count if heavy else 0, left


@helper
def _adopt(offer: Record, routes: Ints, joined: Ints, gain: float, split: float) -> None:
    """Make the current blocks the offer, with one more branch for the absent levels."""
    shift, branches = offer.routes - FIRST_VALUE, 0
    for row in range(FIRST_VALUE, offer.width + 1):
        if joined[row] == row:
            routes[shift + row] = branches
            branches += 1
        else:
            routes[shift + row] = routes[shift + joined[row]] if joined[row] else NO_BRANCH
    offer.gain, offer.split_information, offer.branches = gain, split, branches
    for row in range(FIRST_LEVEL, offer.width + 1):
        if joined[row] == _ABSENT:
            routes[shift + row], offer.branches = branches, branches + 1
    offer.used_branches = offer.branches


@helper
def _merge_lookalikes(table: Table, blocks: Blocks, count: int) -> int:
    """Let each block absorb the later ones with its class proportions; returns the number left."""
    cells, totals, rows = table.cells, table.totals, blocks.rows
    first = 1 if rows[0] == FIRST_VALUE else 0  # "not applicable" never merges
    while first < count:
        row, kept = rows[first], first + 1
        for second in range(first + 1, count):
            other, alike = rows[second], True
            for label in range(cells.shape[1]):
                apart = cells[row, label] / totals[row] - cells[other, label] / totals[other]
                alike = alike and abs(apart) <= 0.001
            if alike:
                _absorb(table, blocks.joined, row, other)
            else:
                rows[kept] = other
                kept += 1
        first, count = first + 1, kept
    return count


@helper
def _absorb(table: Table, joined: Ints, row: int, other: int) -> None:
    for label in range(table.cells.shape[1]):
        table.cells[row, label] += table.cells[other, label]
    table.totals[row] += table.totals[other]
    table.totals[other], joined[other] = 0.0, row


@helper
def _count_partitions(partitions: Floats, items: int, most_parts: int) -> None:
    """Stirling numbers of the second kind."""
    for parts in range(most_parts + 1):
        partitions[parts] = parts == 1
    for _ in range(1, items):
        for parts in range(most_parts, 0, -1):
            partitions[parts] = partitions[parts - 1] + parts * partitions[parts]


@helper
def _large_blocks(totals: Floats, rows: Ints, count: int, least: float) -> int:
    large = 0
    for place in range(count):
        large += totals[rows[place]] >= least
    return large


@helper
def _fill_losses(table: Table, blocks: Blocks, count: int) -> None:
    for place in range(count):
        row = blocks.rows[place]
        blocks.information[row] = information(table.cells[row], table.products)
        blocks.slots[row] = place
        for earlier in range(place):
            blocks.losses[earlier, place] = _loss(table, blocks, blocks.rows[earlier], row)


@helper
def _loss(table: Table, blocks: Blocks, row: int, other: int) -> float:
    merged = table.by_class[0]
    for label in range(len(merged)):
        merged[label] = table.cells[row, label] + table.cells[other, label]
    return information(merged, table.products) - blocks.information[row] - blocks.information[other]


@helper
def _best_pair(
    totals: Floats, blocks: Blocks, count: int, gain: float, known: Known, least: float
) -> tuple[int, int, float]:
    """The rows of the two blocks whose merger leaves the highest gain, and that gain."""
    best_row, best_other, best_gain = _ABSENT, _ABSENT, -NEGLIGIBLE
    spares_large = _large_blocks(totals, blocks.rows, count, least) == 2
    for first in range(count if count > 2 else 0):
        row = blocks.rows[first]
        for second in range(first + 1, count if row != FIRST_VALUE else 0):
            other = blocks.rows[second]
            left = (
                gain
                - known.share * blocks.losses[blocks.slots[row], blocks.slots[other]] / known.weight
            )
            if left > best_gain + NEGLIGIBLE and not (
                spares_large and totals[row] >= least and totals[other] >= least
            ):
                best_row, best_other, best_gain = row, other, left
    return best_row, best_other, best_gain


@helper
def _merge(table: Table, blocks: Blocks, count: int, row: int, other: int, weight: float) -> float:
    """Merge two blocks of a node of this weight; returns the fall in split information."""
    apart = surprise(table.totals[row], weight) + surprise(table.totals[other], weight)
    _absorb(table, blocks.joined, row, other)
    blocks.information[row] = information(table.cells[row], table.products)
    for place in range(count - 1):
        third = blocks.rows[place] = blocks.rows[place + (blocks.rows[place] >= other)]
        earlier, later = min(row, third), max(row, third)
        blocks.losses[blocks.slots[earlier], blocks.slots[later]] = _loss(
            table, blocks, earlier, later
        )
    return (apart - surprise(table.totals[row], weight)) / weight
