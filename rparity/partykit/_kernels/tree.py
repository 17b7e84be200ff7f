"""partykit's tree, node by node."""

import math

import numpy as np

from rparity._core.conditional.growing import (
    NO_NODE,
    Queue,
    Run,
    add_split,
    keep_tests,
    next_node,
    settle,
)
from rparity._core.conditional.grown import CRITERION, NO_CHILD, GrownTree
from rparity._core.conditional.moments import Design, Response, observed_rows, zeros
from rparity._core.conditional.routing import (
    NO_INPUT,
    Split,
    draw_children,
    no_split,
    placed,
    sides_of,
)
from rparity._core.runtime.kernel import helper, kernel
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Floats, Ints
from rparity.partykit._kernels.records import TIED_CUT, Estimation, Rules, Workspace
from rparity.partykit._kernels.selection import (
    adjust,
    drawn_inputs,
    last_best,
    pick_surrogate,
    tests_of,
)
from rparity.partykit._kernels.splits import SOME_WEIGHT, best_split


@kernel
def grow_partykit_nodes(
    tree: GrownTree,
    queue: Queue,
    design: Design,
    response: Response,
    rules: Rules,
    room: Workspace,
    run: Run,
    estimation: Estimation | None,
) -> None:
    """Grow until `next_node` has none."""
    while True:
        entry = next_node(tree, queue, run.signals)
        node, start, stop, depth = entry
        if node == NO_NODE:
            return
        rows, drawn = queue.members[start:stop], np.empty(0, np.int64)
        children, shares, weight = drawn, np.empty(0), _long_sum(response.weights, rows)
        if depth < rules.deepest and weight >= rules.minsplit:
            drawn = drawn_inputs(room.is_used, rules, run.state)
        least = max(rules.minbucket, np.ceil(rules.minprob * weight))
        tests = tests_of(design, drawn, response, rows, least, rules, run, estimation)
        tree.best[node] = adjust(tests, room.frame_columns, rules)
        keep_tests(tree.tests[node], tests)
        split, sure = _choose(tests[CRITERION], design, response, rows, least, rules, run)
        if split.variable != NO_INPUT:
            if run.notes[TIED_CUT] and room.tied_cuts[0] == NO_NODE:
                room.tied_cuts[0] = node
            add_split(tree, node, split)
            room.is_used[split.variable] = 1
            observed = observed_rows(design, split.variable, rows)
            sides, shares = _sides_and_shares(split, sure, design.values, observed, rules, run)
            if rules.surrogates and split.cut != np.inf:
                target = _indicators(room.sides, sides, observed, response)
                _add_surrogates(
                    tree, node, design, target, observed, least, rules, room, run, estimation
                )
            children, shares = _divide(tree, node, design.values, rows, shares, run.state)
        settle(queue, entry, children, shares, run.signals)


@helper
def _long_sum(weights: Floats, rows: Rows) -> float:
    """R's `sum` of numbers that are not negative, whose running total has 64 bits."""
    high, low = 0.0, 0.0
    for row in rows:
        total = high + weights[row]
        added = total - high
        low += (high - (total - added)) + (weights[row] - added)
        high = total
        if low:
            grid = math.ldexp(1.5, math.frexp(total)[1] - 12)
            low = (low + grid) - grid
    return high + low


@helper
def _choose(
    criteria: Floats,
    design: Design,
    response: Response,
    rows: Rows,
    least: float,
    rules: Rules,
    run: Run,
) -> tuple[Split, int]:
    """Try the best inputs in turn, and use up their criteria."""
    for _ in range(rules.splittry):
        variable = last_best(criteria)
        if not criteria[variable] > rules.threshold:
            break
        run.notes[TIED_CUT], criteria[variable] = 0, np.nan
        found = best_split(design, variable, response, rows, max(least, SOME_WEIGHT), rules, run)
        if found[0].variable != NO_INPUT:
            return found
    return no_split(), NO_CHILD


@helper
def _sides_and_shares(
    split: Split, sure: int, columns: Floats, observed: Rows, rules: Rules, run: Run
) -> tuple[Ints, Floats]:
    """The children of the observed rows, and their shares: by rows and not by weights, as in R."""
    count, sides = 2, sides_of(split, columns, observed)
    for child in split.child_of_level:
        count = max(count, child + 1)
    equal, shares = zeros(count), zeros(count)
    for child in range(count):
        equal[child] = 1.0
    draw_children(sides, equal, run.state)
    for side in sides:
        shares[side] += 1
    if sure == NO_CHILD and rules.majority:
        sure = last_best(shares)
    for child in range(count):
        shares[child] = shares[child] / len(sides) if sure == NO_CHILD else 1.0 * (child == sure)
    return sides, shares


@helper
def _divide(
    tree: GrownTree, node: int, columns: Floats, rows: Rows, shares: Floats, state: Ints
) -> tuple[Ints, Floats]:
    children = placed(tree, node, columns, rows)
    draw_children(children, shares, state)
    for child in children:
        if child != children[0]:
            return children, shares
    # Surrogates can empty a child that MIA made for missing values; R then never ends.
    tree.first_split[node + 1] = tree.first_split[node]
    return children, shares[:0]


@helper
def _indicators(room: Floats, sides: Ints, rows: Rows, response: Response) -> Response:
    for place in range(len(rows)):
        room[rows[place], 0], room[rows[place], 1] = 1 - sides[place], sides[place]
    return Response(room, response.weights, response.as_party)


@helper
def _add_surrogates(
    tree: GrownTree,
    node: int,
    design: Design,
    target: Response,
    rows: Rows,
    least: float,
    rules: Rules,
    room: Workspace,
    run: Run,
    estimation: Estimation | None,
) -> None:
    """Add the splits that best mimic `target`, on the rows that the primary split places."""
    candidates, count = np.empty(len(design.inputs), np.int64), 0
    for variable in range(len(design.inputs)):
        candidates[count] = variable
        is_allowed = not (rules.numsurrogate and design.inputs[variable].nominal)
        count += is_allowed and variable != tree.variable[tree.first_split[node]]
    tests = tests_of(design, candidates[:count], target, rows, least, rules, run, estimation)
    for _ in range(min(rules.surrogates, count)):
        variable = pick_surrogate(tests, room.frame_columns)
        split = best_split(design, variable, target, rows, 0.0, rules, run)[0]
        if split.variable == NO_INPUT:
            break
        add_split(tree, node, _aligned(split, design.values, rows, target.scores))
        tests[CRITERION, variable] = -np.inf


@helper
def _aligned(split: Split, columns: Floats, rows: Rows, indicators: Floats) -> Split:
    """The split, with its sides swapped if its first side mostly goes to the second child."""
    sides, judged, lead = sides_of(split, columns, rows), 1, 0.0
    # If no row is on the first side, R judges by the second as if it were the first.
    for side in sides:
        judged = 0 if side == 0 else judged
    for place in range(len(rows)):
        if sides[place] == judged:
            lead += indicators[rows[place], 0] - indicators[rows[place], 1]
    children = split.child_of_level
    for level in range(len(children)):
        if lead < 0 and children[level] != NO_CHILD:
            children[level] = 1 - children[level]
    return Split(split.variable, split.cut, int(lead < 0 and not len(children)), children)
