"""party's tree, node by node."""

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
from rparity._core.conditional.moments import (
    Design,
    Influence,
    Response,
    influence_of,
    observed_rows,
)
from rparity._core.conditional.routing import NO_INPUT, Split, no_split, placed
from rparity._core.runtime.kernel import helper, kernel
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Floats, Ints
from rparity.party._kernels.records import Estimation, Rules
from rparity.party._kernels.selection import best_input, drawn_inputs, fill_p_values, fill_tests
from rparity.party._kernels.splits import best_split
from rparity.party._kernels.surrogates import Mimicry, add_surrogates


@kernel
def grow_party_nodes(
    tree: GrownTree,
    queue: Queue,
    design: Design,
    response: Response,
    rules: Rules,
    mimicry: Mimicry,
    run: Run,
    estimation: Estimation | None,
    fitted: Ints,
) -> None:
    """Grow until `next_node` has none. `fitted` receives the leaf of each row."""
    while True:
        entry = next_node(tree, queue, run.signals)
        node, start, stop, depth = entry
        if node == NO_NODE:
            return
        rows, tests = queue.members[start:stop], np.zeros((3, len(design.inputs)))
        of_node, split = influence_of(response, rows), no_split()
        # R tests even a node that is too deep to be split, and may draw for it.
        is_tested = of_node.weight >= rules.minsplit
        if is_tested:
            mtry = rules.mtry[min(depth, len(rules.mtry) - 1)]
            is_drawn = drawn_inputs(len(design.inputs), mtry, run.state)
            fill_tests(tests, is_drawn, design, response, rows, of_node, rules, run, estimation)
        fill_p_values(tests, rules.by_statistic)
        if is_tested and depth < rules.deepest:
            split = _choose(tests, design, response, rows, of_node, rules)
        tree.share[node] = of_node.weight
        tree.best[node] = max(tests[CRITERION, best_input(tests)], 0.0)
        keep_tests(tree.tests[node], tests)
        children, shares = np.empty(0, np.int64), np.empty(0)
        if split.variable != NO_INPUT:
            _add_primary(tree, node, split, design.values[split.variable], rows)
            children, shares = _divide(tree, node, design, response, rows, rules, mimicry)
        if not len(shares):
            for row in rows:
                fitted[row] = node
        settle(queue, entry, children, shares, run.signals)


@helper
def _choose(
    tests: Floats, design: Design, response: Response, rows: Rows, of_node: Influence, rules: Rules
) -> Split:
    """Split by the best input, or else give it the criterion -Inf and try the next."""
    for attempt in range(2):
        variable = best_input(tests)
        if not tests[CRITERION, variable] > rules.mincriterion:
            break
        split = best_split(design, variable, response, rows, of_node, rules)
        if split.variable != NO_INPUT:
            return split
        if not attempt:
            tests[CRITERION, variable] = -np.inf
    return no_split()


@helper
def _add_primary(tree: GrownTree, node: int, split: Split, values: Floats, rows: Rows) -> None:
    first, levels = add_split(tree, node, split), len(split.child_of_level)
    # Every level has a side, but only those in the node are shown.
    for level in range(levels):
        tree.present[first + level] = False
    for row in rows:
        if levels and not np.isnan(values[row]):
            tree.present[first + int(values[row])] = True


@helper
def _divide(
    tree: GrownTree,
    node: int,
    design: Design,
    response: Response,
    rows: Rows,
    rules: Rules,
    mimicry: Mimicry,
) -> tuple[Ints, Floats]:
    """The child of each row, and the children's weights."""
    children = placed(tree, node, design.values, rows)
    shares = _weights_of(children, rows, response.weights)
    heavier = int(shares[0] <= shares[1])
    if rules.surrogates:
        for place in range(len(rows)):
            mimicry.went_left[rows[place], 0] = children[place] == 0
        target = Response(mimicry.went_left, response.weights, response.as_party)
        observed = observed_rows(design, tree.variable[tree.first_split[node]], rows)
        add_surrogates(tree, node, design, target, observed, mimicry.last_sorted, rules.surrogates)
        children = placed(tree, node, design.values, rows)
    for place in range(len(rows)):
        if children[place] == NO_CHILD:
            children[place] = heavier
    shares = _weights_of(children, rows, response.weights)
    # A search with the moments of an earlier node can empty a child, and R then fails.
    if not min(shares[0], shares[1]):
        tree.first_split[node + 1] = tree.first_split[node]
        return children, shares[:0]
    return children, shares


@helper
def _weights_of(children: Ints, rows: Rows, weights: Floats) -> Floats:
    shares, left, right = np.empty(2), 0.0, 0.0
    for place in range(len(rows)):
        left += weights[rows[place]] * (children[place] == 0)
        right += weights[rows[place]] * (children[place] == 1)
    shares[0], shares[1] = left, right
    return shares
