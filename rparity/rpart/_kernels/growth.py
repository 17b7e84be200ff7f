"""Growing a tree depth first, and undoing the splits that do not pay."""

from rparity._runtime.job import DONE, STOP
from rparity._runtime.kernel import helper, lean_kernel
from rparity.base._arrays import Ints
from rparity.rpart._kernels.entries import ROW, divide_entries
from rparity.rpart._kernels.primaries import rank_primaries
from rparity.rpart._kernels.ranking import store_ranked
from rparity.rpart._kernels.records import NOWHERE, Record, Records, Response, Rules, Scratch, Store
from rparity.rpart._kernels.splitting import (
    apply_primary,
    apply_surrogates,
    divide_rows,
    heavier_side,
    places_every_row,
)
from rparity.rpart._kernels.summaries import summarise
from rparity.rpart._kernels.surrogates import rank_surrogates

_NEW, _LEFT_GROWN, _RIGHT_GROWN = range(3)


@lean_kernel
def grow(
    response: Response,
    columns: Records,
    all_orders: Ints,
    orders: Ints,
    rules: Rules,
    scratch: Scratch,
    store: Store,
    path: Records,
    state: Records,
    reached: Ints,
) -> bool:
    """Go on growing; returns False if `store` has to be enlarged first.

    The tree's rows start as the left side of `path[0]`, and their `orders` are taken from
    `all_orders`. `reached` gets, for each row, the number of the deepest node that it entered,
    even if that node is undone later.
    """
    progress = state[0]
    if not progress.nodes:
        for line in range(len(orders)):
            divide_entries(all_orders[line], scratch.sides, orders[line], scratch.spare)
    while progress.depth > 0 and not scratch.signals[STOP]:
        step, child = path[progress.depth], path[progress.depth + 1]
        if step.stage == _NEW:
            if not _has_room(store, progress, scratch):
                return False
            node = _add_node(store, path, progress)
            # A root is summed in row order, and any other node in its first predictor's.
            entries = orders[columns[0].order if progress.depth > 1 else 0][step.start :]
            node.weight, node.risk = summarise(
                response, entries[: node.rows], store.values[step.node]
            )
            for entry in entries[: node.rows]:
                reached[entry & ROW] = node.number
            if progress.depth == 1:
                step.budget = node.risk
            if _may_split(node, step, progress.depth - 1, rules) and _split(
                response, columns, orders, step, rules, scratch, store, progress
            ):
                child.start, child.budget = step.start, min(node.risk, step.budget) - rules.alpha
                _descend(step, child, progress)
            else:
                node.complexity, step.risk, step.splits = rules.alpha, node.risk, 0
                scratch.signals[DONE] += node.rows
                progress.depth -= 1
        elif step.stage == _LEFT_GROWN:
            _start_right(store.nodes, step, child, rules.alpha, progress)
        else:
            _finish(store.nodes, step, child, rules.alpha, progress)
    _cap_complexities(store.nodes[: progress.nodes])
    return True


@helper
def _has_room(store: Store, progress: Record, scratch: Scratch) -> bool:
    return (
        progress.nodes < len(store.nodes)
        and progress.splits + 2 * len(scratch.found) <= len(store.splits)
        and progress.levels + 2 * len(scratch.found_sides) <= len(store.level_sides)
    )


@helper
def _add_node(store: Store, path: Records, progress: Record) -> Record:
    step, above, node = path[progress.depth], path[progress.depth - 1], store.nodes[progress.nodes]
    is_right = above.stage == _RIGHT_GROWN
    node.parent, node.rows = above.node, above.right_rows if is_right else above.left_rows
    node.number = 2 * store.nodes[above.node].number + is_right if progress.nodes else 1
    node.right = node.competitors = node.surrogates = 0
    node.first_split, node.majority = progress.splits, NOWHERE
    step.node, step.first_level = progress.nodes, progress.levels
    progress.nodes += 1
    return node


@helper
def _may_split(node: Record, step: Record, depth: int, rules: Rules) -> bool:
    affordable = node.risk > rules.alpha and step.budget > rules.alpha
    return affordable and node.rows >= rules.minsplit and depth < rules.maxdepth


@helper
def _split(
    response: Response,
    columns: Records,
    orders: Ints,
    step: Record,
    rules: Rules,
    scratch: Scratch,
    store: Store,
    progress: Record,
) -> bool:
    """Find the node's splits and divide its rows; returns whether there is any split."""
    node, fitted, start = store.nodes[step.node], store.values[step.node], step.start
    held = rank_primaries(response, columns, orders, start, node, fitted, rules, scratch, progress)
    if not held:
        return False
    store_ranked(held, columns, scratch, store, progress)
    node.competitors = held - 1
    split = store.splits[node.first_split]
    column = columns[split.column]
    entries = orders[column.order][start : start + node.rows]
    sent = apply_primary(response, entries, split, column, store, scratch.sides)
    needless = rules.only_routes and (
        not rules.usesurrogate or places_every_row(split, column, store.level_sides)
    )
    if rules.maxsurrogate and not needless:
        node.majority = heavier_side(sent[0], sent[1])
        node.surrogates = rank_surrogates(
            response, columns, orders, start, node, rules, scratch, split.column, sent
        )
        store_ranked(node.surrogates, columns, scratch, store, progress)
        if rules.usesurrogate and column.has_gaps:
            apply_surrogates(entries, node, columns, store, rules.usesurrogate, scratch.sides)
    divide_rows(orders, step, node.rows, scratch)
    return True


@helper
def _descend(step: Record, child: Record, progress: Record) -> None:
    step.stage, child.stage = step.stage + 1, _NEW
    progress.depth += 1


@helper
def _start_right(
    nodes: Records, step: Record, child: Record, alpha: float, progress: Record
) -> None:
    node = nodes[step.node]
    node.right, step.left_risk, step.left_splits = progress.nodes, child.risk, child.splits
    gain = max((node.risk - child.risk) / (child.splits + 1), node.risk - nodes[child.node].risk)
    child.start, child.budget = step.start + step.left_rows, min(step.budget, gain) - alpha
    _descend(step, child, progress)


@helper
def _finish(nodes: Records, step: Record, child: Record, alpha: float, progress: Record) -> None:
    """Work out the node's complexity, and make it a leaf again if that is too small."""
    node = nodes[step.node]
    first, first_risk, first_splits = nodes[node.right], child.risk, child.splits
    second, second_risk, second_splits = nodes[step.node + 1], step.left_risk, step.left_splits
    if second.complexity < first.complexity:
        first, second = second, first
        first_risk, second_risk = second_risk, first_risk
        first_splits, second_splits = second_splits, first_splits
    # A child that would collapse sooner counts as a leaf. R looks no deeper than that.
    gain = (node.risk - (first_risk + second_risk)) / (first_splits + second_splits + 1)
    if gain > first.complexity:
        first_risk, first_splits = first.risk, 0
        gain = (node.risk - (first_risk + second_risk)) / (second_splits + 1)
        if gain > second.complexity:
            second_risk, second_splits = second.risk, 0
            gain = node.risk - (first_risk + second_risk)
    node.complexity = gain
    step.risk, step.splits = first_risk + second_risk, first_splits + second_splits + 1
    if gain <= alpha:
        step.risk, step.splits = node.risk, 0
        node.right = node.competitors = node.surrogates = 0
        progress.nodes, progress.splits = step.node + 1, node.first_split
        progress.levels = step.first_level
    progress.depth -= 1


@helper
def _cap_complexities(nodes: Records) -> None:
    """Let no node outlast its parent."""
    for position in range(1, len(nodes)):
        node = nodes[position]
        node.complexity = min(node.complexity, nodes[node.parent].complexity)
