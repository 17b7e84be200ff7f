"""C4.5's walk: a node finds its test on the way down, and is pruned on the way up.

Pruning needs a node's rows in the order that its search left. Done in the same walk, it finds
them still on the stack, and no other node's rows need be kept.
"""

import numpy as np

from rparity._core.runtime.job import Job
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.runtime.room import with_room
from rparity._core.values.arrays import Ints
from rparity.rweka._controls import WekaControl
from rparity.rweka._kernels.offers import leading_known
from rparity.rweka._kernels.prune import (
    Pruning,
    heaviest_child,
    leaf_estimate,
    raise_child,
    raised_estimate,
    raised_estimate_of_whole_rows,
)
from rparity.rweka._kernels.rows import Rows, Scratch, Stack, assign_ranges, divide, push_rows
from rparity.rweka._kernels.search import Search, find_test
from rparity.rweka._kernels.sums import add_missing, round_as_searched, sum_known, sum_leaf
from rparity.rweka._kernels.tree import (
    CUT,
    EPSILON,
    NUMERIC,
    TOTAL,
    Cases,
    Record,
    Tree,
    add_children,
    error_of,
    exceeds,
    is_last_child,
    reaches,
)

_COLLAPSE_SLACK = 1e-3
_PRUNING_SLACK = 0.1
_VALUES_PER_TURN = 10_000_000  # after which Python gets to show progress and hear Ctrl-C

# What the walk does next at its node.
_ENTER, _OPEN, _CLOSE, _MOVE_ON, _FINISHED = range(5)
_WALK = np.dtype(
    [
        ("at", np.int64),
        ("step", np.int64),
        ("size", np.int64),  # the number of nodes in use
        ("widest", np.int64),
        ("needs_stack", np.bool_),  # the step is to be tried again with a longer one
        ("settled", np.float64),  # the weight that has reached a leaf
    ],
    align=True,
)


def grow(cases: Cases, rows: Ints, control: WekaControl, job: Job) -> Tree:
    """The tree of these rows, collapsed and pruned by its estimated errors as `control` says."""
    stack = Stack(rows.astype(np.uint32), np.ones(len(rows)))
    search, pruning = Search.of(cases, stack.rows, control, job), Pruning.of(control)
    widest = max(2, int(cases.levels.max()))
    scratch = Scratch.of(len(cases.classes), widest)
    tree = Tree.blank(64, cases.class_count)
    tree.nodes["stop"][0] = len(rows)
    walks = np.array([(0, _OPEN, 1, widest, False, 0)], _WALK)
    walk, shown = walks[0], 0
    while walk["step"] != _FINISHED and not job.stopped:
        tree = tree.with_room(walk["size"] + widest)
        if walk["needs_stack"]:
            walk["needs_stack"] = False
            stack = Stack(*(with_room(array, 2 * len(array)) for array in stack))
        _walk(walks, tree, cases, stack, search, scratch, pruning)
        job.advance(int(walk["settled"]) - shown)
        shown = int(walk["settled"])
    return tree


@lean_kernel
def _walk(
    walks: np.ndarray,
    tree: Tree,
    cases: Cases,
    stack: Stack,
    search: Search,
    scratch: Scratch,
    pruning: Pruning,
) -> None:
    """Go on until the tree is finished, room runs out, or the turn is over."""
    walk, nodes, work = walks[0], tree.nodes, 0
    while work < _VALUES_PER_TURN and walk.size + walk.widest <= len(nodes):
        node = nodes[walk.at]
        work += (node.stop - node.start) * len(cases.levels)
        if walk.step == _OPEN:
            _open(walk, tree, cases, stack, search, scratch)
            walk.step = _CLOSE
            if node.width:
                walk.at, walk.step = node.first, _ENTER
        elif walk.step == _CLOSE:
            walk.step = _close(walk, tree, cases, stack, search, scratch, pruning)
            if walk.step == _CLOSE:
                walk.needs_stack = True
                return
        elif walk.step == _ENTER:
            if not search.is_complete:
                if 2 * nodes[node.parent].stop - nodes[node.parent].start > len(stack.rows):
                    walk.needs_stack = True
                    return
                push_rows(nodes, walk.at, cases.values, stack)
            walk.step = _OPEN
        elif walk.at == 0:
            walk.step = _FINISHED
            return
        elif is_last_child(nodes, walk.at):
            walk.at, walk.step = node.parent, _CLOSE
        else:
            walk.at, walk.step = walk.at + 1, _ENTER


@helper
def _open(
    walk: Record, tree: Tree, cases: Cases, stack: Stack, search: Search, scratch: Scratch
) -> None:
    """Sum the node's rows, and find its test unless it has kept one in a raised subtree."""
    at, node, weights = walk.at, tree.nodes[walk.at], search.weights
    rows = stack.rows[node.start : node.stop]
    if not search.is_complete:
        for place in range(node.start, node.stop):
            weights[stack.rows[place]] = stack.weights[place]
    node.visits += 1
    if node.width:
        sum_known(tree, at, cases, rows, weights)
    else:
        sum_leaf(tree.own, at, cases.classes, rows, weights)
        if node.visits == 1:
            _branch_out(walk, tree, cases, rows, search, scratch)
    if not node.width:
        return
    if search.is_complete:
        assign_ranges(tree, at, cases.values[node.column], rows, scratch.branches)
        divide(tree.nodes, node, rows, scratch)
        for column in range(len(cases.levels) if node.visits == 1 else 0):
            if cases.levels[column] == NUMERIC:
                divide(tree.nodes, node, search.lists[column, node.start : node.stop], scratch)
    else:
        add_missing(tree, at, cases, rows, weights)
        for place in range(node.start, node.stop):  # the search has reordered the rows
            stack.weights[place] = weights[stack.rows[place]]


@helper
def _branch_out(
    walk: Record, tree: Tree, cases: Cases, rows: Rows, search: Search, scratch: Scratch
) -> None:
    at, node, weight = walk.at, tree.nodes[walk.at], tree.own[walk.at, TOTAL]
    width = 0
    if not exceeds(2 * search.least, weight) and error_of(tree.own, at) >= EPSILON:
        width = find_test(node, tree.own[at], rows, cases, search, scratch)
    if not width:
        walk.settled += weight
        return
    add_children(tree.nodes, at, walk.size, width)
    walk.size += width
    examined = rows if search.is_complete else search.lists[node.column, : len(rows)]
    if node.kind == CUT:
        # Weka stops at the first missing value, and so overlooks any Inf, which sorts after it.
        examined = examined[: leading_known(cases.values[node.column], examined)]
    sum_known(tree, at, cases, examined, search.weights)
    round_as_searched(tree, at)


@helper
def _close(
    walk: Record,
    tree: Tree,
    cases: Cases,
    stack: Stack,
    search: Search,
    scratch: Scratch,
    pruning: Pruning,
) -> int:
    """Collapse or prune a node whose children are done, and return the next step."""
    at, node = walk.at, tree.nodes[walk.at]
    if node.visits == 1:
        error = error_of(tree.own, at)
        node.grown_error = 0.0 if node.width else error
        for child in range(node.first, node.first + node.width):
            node.grown_error += tree.nodes[child].grown_error
        if pruning.collapses and node.grown_error >= error - _COLLAPSE_SLACK:
            _make_leaf(walk, node)
    if not pruning.prunes:
        return _MOVE_ON
    node.estimate = as_leaf = leaf_estimate(tree.own, at, pruning)
    if not node.width:
        return _MOVE_ON
    as_tree, as_raised, heaviest = 0.0, np.inf, heaviest_child(node, tree.passed)
    for child in range(node.first, node.first + node.width):
        as_tree += tree.nodes[child].estimate
    if pruning.raises and search.is_complete:
        as_raised = raised_estimate_of_whole_rows(
            tree, heaviest, cases, stack.rows, scratch.moved, pruning
        )
    elif pruning.raises:
        as_raised = raised_estimate(tree, heaviest, cases, stack, search.table, pruning)
    if np.isnan(as_raised):
        return _CLOSE
    if reaches(min(as_tree, as_raised) + _PRUNING_SLACK, as_leaf):
        _make_leaf(walk, node)
    elif reaches(as_tree + _PRUNING_SLACK, as_raised):
        raise_child(tree.nodes, at, heaviest)
        return _OPEN
    else:
        node.estimate = as_tree
    return _MOVE_ON


@helper
def _make_leaf(walk: Record, node: Record) -> None:
    if node.width and node.visits == 1:
        walk.size = node.first  # all later nodes were beneath this one
    node.width = 0
