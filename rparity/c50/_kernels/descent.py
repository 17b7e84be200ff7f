"""How training rows go down a tree, in growth and in pruning.

A row whose tested value is missing goes down every branch with a share of its weight. The path
is an explicit stack of visits, so depth is no danger and a kernel can pause at any node.
"""

from typing import NamedTuple

import numpy as np

from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Bools, Floats
from rparity.c50._kernels.tree import (
    ABOVE,
    BELOW,
    NO_BRANCH,
    THRESHOLD,
    Record,
    Records,
    Rows,
    Singles,
    Tree,
    branch_of,
)

# The stages of a visit.
ARRIVED, TESTED, BRANCHING, JUDGING = range(4)
# A kernel returns to Python after about this many values, so that Ctrl-C is heard.
WORK_PER_CALL = 5_000_000

VISIT = np.dtype(
    [
        ("node", "i8"),
        ("stage", "i8"),
        ("purpose", "i8"),  # pruning's; a branch inherits it
        ("start", "i8"),  # the node's part of the rows
        ("end", "i8"),
        ("counted", "i8"),  # whether rows are counted in place of summing their weights
        ("is_listed", "i8"),  # growth's: whether the lists hold these rows
        ("label", "i8"),
        ("weight", "f4"),
        ("leaf_error", "f4"),
        ("tree_error", "f4"),  # the sum over the branches finished so far
        ("predictor", "i8"),
        ("missing", "i8"),  # the number of rows that lack the tested value
        ("cursor", "i8"),  # where these stand: just before the current branch's own rows
        ("missing_weight", "f4"),
        ("known_weight", "f4"),
        ("branch", "i8"),
        ("share", "f4"),  # of a missing row's weight that went down the current branch
        ("branch_weight", "f4"),
        ("pooled_weight", "f4"),  # pruning's: that of the small branches
        ("raised_error", "f4"),  # pruning's: the estimate if the heaviest branch took over
    ],
    align=True,
)


class Descent(NamedTuple):
    """The cases, and where they stand."""

    values: Singles
    has_missing: Bools  # for each predictor
    classes: Rows
    weights: Singles
    are_whole: Bools  # one flag: every weight is still 1, and need not be read
    multipliers: Singles  # the two classes' under two-class costs, and otherwise empty
    rows: Rows
    spare: Rows
    ways: Rows  # beside `spare`: 0 if the row lacks the tested value, or its branch plus 1
    places: Rows  # for each way
    totals: Floats  # the class weights that `weigh` found last
    path: Records


def begin(descent: Descent, count: int, *, counted: bool, purpose: int = 0) -> None:
    """Put the first `count` rows at the root."""
    descent.path[0] = 0
    root = descent.path[0]
    root["end"], root["counted"], root["purpose"] = count, counted, purpose


@helper
def weigh(visit: Record, descent: Descent) -> None:
    """Find the class weights of a visit's rows, and its weight, class and error as a leaf."""
    totals, rows = descent.totals, descent.rows[visit.start : visit.end]
    if descent.are_whole[0] and len(totals) == 2:
        seconds = 0
        for row in rows:
            seconds += descent.classes[row]
        totals[0], totals[1] = len(rows) - seconds, seconds
    else:
        for label in range(len(totals)):
            totals[label] = 0.0
        for row in rows:
            totals[descent.classes[row]] += descent.weights[row]
    visit.weight = visit.label = 0
    for label in range(len(totals)):
        visit.weight += totals[label]
        if totals[label] > totals[visit.label]:
            visit.label = label
    visit.leaf_error = visit.weight - totals[visit.label]


@helper
def record(visit: Record, tree: Tree, totals: Floats) -> None:
    """Keep in the node what `weigh` found."""
    node = tree.nodes[visit.node]
    node.weight, node.label, node.error = visit.weight, visit.label, visit.leaf_error
    for label in range(len(totals)):
        tree.class_weights[visit.node, label] = totals[label]


@helper
def divide(visit: Record, tree: Tree, descent: Descent) -> None:
    """Sort a visit's rows by branch, after those that lack the tested value."""
    node = tree.nodes[visit.node]
    visit.predictor, visit.missing = node.predictor, 0
    if node.kind == THRESHOLD and not descent.has_missing[node.predictor]:
        _sort_by_side(visit, tree.nodes, descent)
    else:
        _sort_by_branch(visit, tree, descent)
    descent.are_whole[0] &= not visit.missing
    front = visit.start + visit.missing
    visit.stage, visit.cursor, visit.branch, visit.tree_error = BRANCHING, visit.start, -1, 0
    visit.missing_weight = (
        visit.missing if visit.counted else weight_of(descent, visit.start, front)
    )
    visit.known_weight = visit.weight - visit.missing_weight
    if visit.missing and len(descent.multipliers):
        visit.known_weight = plain_weight_of(descent, front, visit.end)


@helper
def _sort_by_side(visit: Record, nodes: Records, descent: Descent) -> None:
    node, rows, spare = nodes[visit.node], descent.rows[visit.start : visit.end], descent.spare
    column, cut = descent.values[node.predictor], node.cut
    below = above = np.uint64(0)
    for row in rows:
        rows[below] = spare[above] = row
        above += np.uint64(column[row] > cut)
        below += np.uint64(column[row] <= cut)
    for place in range(above):
        rows[below + place] = spare[place]
    nodes[node.first].end, nodes[node.first + ABOVE].end = visit.start, visit.end
    nodes[node.first + BELOW].end = visit.start + np.int64(below)


@helper
def _sort_by_branch(visit: Record, tree: Tree, descent: Descent) -> None:
    node, rows, spare = tree.nodes[visit.node], descent.rows[visit.start : visit.end], descent.spare
    column, ways, places = descent.values[node.predictor], descent.ways, descent.places
    for way in range(node.branches + 1):
        places[way] = 0
    for place in range(len(rows)):
        spare[place] = rows[place]
        ways[place] = branch_of(node, tree.routes, column[rows[place]]) - NO_BRANCH
        places[ways[place]] += 1
    visit.missing, end = places[0], 0
    for way in range(node.branches + 1):
        places[way], end = end, end + places[way]
        if way:
            tree.nodes[node.first + way + NO_BRANCH].end = visit.start + end
    for place in range(len(rows)):
        rows[places[ways[place]]] = spare[place]
        places[ways[place]] += 1


@helper
def enter_next_branch(tree: Tree, descent: Descent, depth: int, least_weight: float) -> bool:
    """Leave the current branch, and put the next that is heavy enough on the path, if any."""
    visit = descent.path[depth]
    node = tree.nodes[visit.node]
    while True:
        if visit.branch >= 0:
            _leave_branch(visit, descent, tree.nodes[node.first + visit.branch].end)
        visit.branch += 1
        if visit.branch == node.branches:
            return False
        start, end = visit.cursor + visit.missing, tree.nodes[node.first + visit.branch].end
        counted = visit.counted and not visit.missing
        known = np.float32(end - start) if counted else weight_of(descent, start, end)
        share = known / visit.known_weight if visit.missing else np.float32(0)
        if visit.missing and len(descent.multipliers):
            share = plain_weight_of(descent, start, end) / visit.known_weight
        visit.branch_weight, visit.share = known + share * visit.missing_weight, 1
        if visit.branch_weight >= least_weight:
            break
    visit.share = share
    for place in range(visit.cursor, start):
        descent.weights[descent.rows[place]] *= share
    below = descent.path[depth + 1]
    below.node, below.stage, below.purpose = node.first + visit.branch, ARRIVED, visit.purpose
    below.start, below.end, below.counted = visit.cursor, end, counted
    below.is_listed = visit.is_listed
    return True


@helper
def _leave_branch(visit: Record, descent: Descent, end: int) -> None:
    """Move the rows that lack the tested value to the end, next to the following branch."""
    rows, back = descent.rows, end
    if visit.missing and end > visit.cursor + visit.missing:
        for place in range(end - 1, visit.cursor - 1, -1):
            row = rows[place]
            if np.isnan(descent.values[visit.predictor, row]):
                back -= 1
                rows[place], rows[back] = rows[back], row
                # R divides, and keeps no copy: the weights drift, and later trees show it.
                descent.weights[row] /= visit.share
    visit.cursor = end - visit.missing


@helper
def weight_of(descent: Descent, start: int, end: int) -> np.float32:
    """The weight of some of the rows."""
    if descent.are_whole[0]:
        return np.float32(end - start)
    total = 0.0
    for place in range(start, end):
        total += descent.weights[descent.rows[place]]
    return np.float32(total)


@helper
def plain_weight_of(descent: Descent, start: int, end: int) -> np.float32:
    """The same without the multipliers of two-class costs."""
    total = 0.0
    for place in range(start, end):
        row = descent.rows[place]
        total += descent.weights[row] / descent.multipliers[descent.classes[row]]
    return np.float32(total)
