"""Sending rows down a grown tree, as party does and as partykit does.

`columns` has a row for each input: numbers, ordered levels from 1, or unordered levels from 0.
NA is NaN. The disturbances are those by which each package measures an input's importance.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rparity._core.conditional.grown import NO_CHILD, GrownTree
from rparity._core.conditional.sorting import positions, sorted_by
from rparity._core.random.samplers import index_below, uniform
from rparity._core.random.stream import current_stream
from rparity._core.random.weighted_samplers import fill_with_replacement
from rparity._core.runtime.kernel import helper, kernel, lean_kernel
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector

NO_INPUT = -1
_NO_STATE = np.zeros(0, np.int64)
ONE_CELL = np.zeros(0)


class Split(NamedTuple):
    """One split of a `GrownTree`, or none if its variable is NO_INPUT."""

    variable: int
    cut: float
    low_child: int
    child_of_level: Ints


def routed_values(vector: Vector) -> Floats:
    """One input's row of `columns`."""
    if vector.kind == "factor":
        return np.where(vector.values < 0, np.nan, vector.values)
    return np.ravel(vector.numbers())


def split_columns(vectors: Mapping[int, Vector], inputs: int, rows: int) -> Floats:
    """The `columns` for routing, from the vectors of at least the inputs that have splits."""
    columns = np.zeros((inputs, rows))
    for variable, vector in vectors.items():
        columns[variable] = routed_values(vector)
    return columns


def party_nodes(tree: GrownTree, columns: Floats, mincriterion: float = 0.0) -> Ints:
    """The position of each row's leaf, or of the first node whose criterion is below the least.

    A row that no split places joins the heavier child, and the right one on a tie.
    """
    reached = np.empty(columns.shape[1], np.int64)
    descend_singly(tree, columns, float(mincriterion), NO_INPUT, _NO_STATE, reached)
    return reached


def partykit_nodes(tree: GrownTree, columns: Floats, state: Ints | None = None) -> Ints:
    """The position of each row's leaf. A row that no split places draws its child.

    `state` is that of the stream, if the caller has borrowed it.
    """
    if state is not None:
        return descend_together(tree, columns, NO_INPUT, ONE_CELL, state)
    with current_stream().lent() as lent:
        return partykit_nodes(tree, columns, lent)


@lean_kernel
def descend_singly(
    tree: GrownTree,
    columns: Floats,
    mincriterion: float,
    disturbed: int,
    state: Ints,
    reached: Ints,
) -> None:
    """party's routing. At a split on `disturbed`, a row draws its child by the weights."""
    for row in range(len(reached)):
        node = 0
        while tree.size[node] > 1 and not tree.best[node] < mincriterion:
            left, split, child = node + 1, tree.first_split[node], NO_CHILD
            right = left + tree.size[left]
            if tree.variable[split] == disturbed:
                chance = tree.share[left] / (tree.share[left] + tree.share[right])
                child = int(uniform(state) >= chance)
            while child == NO_CHILD and split < tree.first_split[node + 1]:
                # Not by `split_at`, whose slice would here go without a count of references.
                value, first = columns[tree.variable[split], row], tree.first_level[split]
                if not np.isnan(value):
                    if first < tree.first_level[split + 1]:
                        child = tree.child_of_level[first + int(value)]
                    else:
                        child = int(value > tree.cut[split]) ^ tree.low_child[split]
                split += 1
            if child == NO_CHILD:
                child = int(tree.share[left] <= tree.share[right])
            node = right if child else left
        reached[row] = node


@kernel
def descend_together(
    tree: GrownTree, columns: Floats, disturbed: int, cells: Floats, state: Ints
) -> Ints:
    """partykit's routing. At a split on `disturbed`, the children are shuffled within `cells`."""
    members, reached = positions(columns.shape[1]), np.empty(columns.shape[1], np.int64)
    waiting, top = np.empty((tree.size[0], 3), np.int64), 1
    waiting[0, 0], waiting[0, 1], waiting[0, 2] = 0, 0, len(members)
    while top:
        top -= 1
        node, start, stop = waiting[top, 0], waiting[top, 1], waiting[top, 2]
        rows = members[start:stop]
        if tree.size[node] == 1 or start == stop:
            for row in rows:
                reached[row] = node
            continue
        below, shares = _children_of(tree, node)
        children = placed(tree, node, columns, rows)
        draw_children(children, shares, state)
        if tree.variable[tree.first_split[node]] == disturbed:
            shuffle_within(children, rows, cells, state)
        # R visits the children as the rows first name them, which sets the order of the draws.
        order = _first_appearances(children, len(below))
        ends = partition(rows, children, len(below))
        for turn in range(len(order)):
            child = order[len(order) - 1 - turn]
            waiting[top, 0], waiting[top, 1] = below[child], start + ends[child]
            waiting[top, 2] = start + ends[child + 1]
            top += 1
    return reached


@helper
def split_at(tree: GrownTree, number: int) -> Split:
    """One of a tree's splits."""
    first, last = tree.first_level[number], tree.first_level[number + 1]
    levels = tree.child_of_level[first:last]
    return Split(tree.variable[number], tree.cut[number], tree.low_child[number], levels)


@helper
def cut_at(variable: int, cut: float) -> Split:
    """A split of numbers or ordered levels, whose first child takes the low values."""
    return Split(variable, cut, 0, np.empty(0, np.int64))


@helper
def no_split() -> Split:
    """What a search gives that finds nothing."""
    return cut_at(np.int64(NO_INPUT), 0.0)  # type: ignore[arg-type]


@helper
def child_of(split: Split, value: float) -> int:
    """Where a split sends a value, which may be NO_CHILD."""
    if np.isnan(value):
        return NO_CHILD
    if len(split.child_of_level):
        return split.child_of_level[int(value)]
    return int(value > split.cut) ^ split.low_child


@helper
def sides_of(split: Split, columns: Floats, rows: Rows) -> Ints:
    """Where a split sends each row."""
    children, values = np.empty(len(rows), np.int64), columns[split.variable]
    for place in range(len(rows)):
        children[place] = child_of(split, values[rows[place]])
    return children


@helper
def placed(tree: GrownTree, node: int, columns: Floats, rows: Rows) -> Ints:
    """For each row, the child chosen by the first of a node's splits that can, or NO_CHILD."""
    children = sides_of(split_at(tree, tree.first_split[node]), columns, rows)
    for number in range(tree.first_split[node] + 1, tree.first_split[node + 1]):
        surrogate = split_at(tree, number)
        for place in range(len(rows)):
            if children[place] == NO_CHILD:
                children[place] = child_of(surrogate, columns[surrogate.variable, rows[place]])
    return children


@helper
def draw_children(children: Ints, shares: Floats, state: Ints) -> None:
    """Give each row without a child one at random; even a sure draw uses a uniform."""
    count = 0
    for child in children:
        count += child == NO_CHILD
    if not count:
        return
    drawn, turn = np.empty(count, np.int64), 0
    fill_with_replacement(state, shares, drawn)
    for place in range(len(children)):
        if children[place] == NO_CHILD:
            children[place] = drawn[turn]
            turn += 1


@helper
def partition(rows: Rows, children: Ints, count: int) -> Ints:
    """Group the rows by child, keeping their order. Returns where each group starts and ends."""
    ends, moved = np.zeros(count + 2, np.int64), np.empty(len(rows), np.uint32)
    for child in children:
        ends[child + 2] += 1
    for child in range(count):
        ends[child + 2] += ends[child + 1]
    for place in range(len(rows)):
        moved[ends[children[place] + 1]] = rows[place]
        ends[children[place] + 1] += 1
    for place in range(len(rows)):
        rows[place] = moved[place]
    return ends


@kernel
def shuffle_within(items: Ints, rows: Rows, cells: Floats, state: Ints) -> None:
    """Shuffle the items of `rows` within each cell, in the cells' order, as `sample` does.

    `cells` has a number for every row of the data, or is empty for a single cell.
    """
    order, keys = positions(len(rows)), cells
    if len(cells):
        keys, order = sorted_by(cells, rows, order)
    pool, start = np.empty(len(rows), np.int64), 0
    for stop in range(1, len(rows) + 1):
        if stop == len(rows) or (len(cells) and keys[stop] != keys[start]):
            for place in range(start, stop):
                pool[place - start] = items[order[place]]
            for place in range(start, stop):
                taken = index_below(state, stop - place)
                items[order[place]], pool[taken] = pool[taken], pool[stop - place - 1]
            start = stop


@helper
def _children_of(tree: GrownTree, node: int) -> tuple[Ints, Floats]:
    """Their positions and their shares."""
    count, child = 0, node + 1
    while child < node + tree.size[node]:
        count, child = count + 1, child + tree.size[child]
    below, shares, child = np.empty(count, np.int64), np.empty(count), node + 1
    for turn in range(count):
        below[turn], shares[turn] = child, tree.share[child]
        child += tree.size[child]
    return below, shares


@helper
def _first_appearances(children: Ints, count: int) -> Ints:
    order, is_met, met = np.empty(count, np.int64), np.zeros(count, np.int64), 0
    for child in children:
        if not is_met[child]:
            order[met], is_met[child] = child, 1
            met += 1
            if met == count:
                break
    return order[:met]
