"""Growing a tree depth first, and undoing the splits that do not pay."""

from rparity._core.runtime.job import DONE, STOP
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Ints
from rparity.rpart._kernels.entries import ROW, divide_entries
from rparity.rpart._kernels.layout import NOWHERE, Record, Records, Response, Rules, Scratch, Store
from rparity.rpart._kernels.primaries import rank_primaries
from rparity.rpart._kernels.ranking import store_ranked
from rparity.rpart._kernels.splitting import (
    apply_primary,
    apply_surrogates,
    divide_rows,
    heavier_side,
    needs_surrogates,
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
    # Numba compiles a helper again within each caller, so this calls the searches itself.
    while _find_new_node(store.nodes, path, rules.alpha, progress) and not scratch.signals[STOP]:
        if not _has_room(store, progress, len(columns), len(scratch.found_sides)):
            return False
        step, node = path[progress.depth], _add_node(store.nodes, path, progress)
        start, end, fitted = step.start, step.start + node.rows, store.values[step.node]
        # A root is summed in row order, and any other node in its first predictor's.
        entries = orders[columns[0].order if step.node else 0][start:end]
        node.weight, node.risk = summarise(response, entries, fitted)
        for entry in entries:
            reached[entry & ROW] = node.number
        step.budget = min(node.risk, step.budget) if step.node else node.risk
        held = 0
        if (
            step.budget > rules.alpha
            and node.rows >= rules.minsplit
            and progress.depth <= rules.maxdepth
        ):
            held = rank_primaries(
                response, columns, orders, start, node, fitted, rules, scratch, progress
            )
        if not held:
            node.complexity, step.risk, step.splits = rules.alpha, node.risk, 0
            scratch.signals[DONE] += node.rows
            progress.depth -= 1
            continue
        node.competitors = store_ranked(held, columns, scratch, store, progress) - 1
        split = store.splits[node.first_split]
        column = columns[split.column]
        entries = orders[column.order][start:end]
        sent = apply_primary(response, entries, split, column, store.level_sides, scratch.sides)
        if needs_surrogates(rules, split, column, store.level_sides):
            held = rank_surrogates(
                response, columns, orders, start, node, rules, scratch, split.column, sent
            )
            node.surrogates = store_ranked(held, columns, scratch, store, progress)
            node.majority = heavier_side(sent[0], sent[1])
            if rules.usesurrogate and column.has_gaps:
                apply_surrogates(entries, node, columns, store, rules.usesurrogate, scratch.sides)
        divide_rows(orders, step, end, scratch.sides, scratch.spare)
        _descend(step, path[progress.depth + 1], start, step.budget - rules.alpha, progress)
    _cap_complexities(store.nodes[: progress.nodes])
    return True


@helper
def _find_new_node(nodes: Records, path: Records, alpha: float, progress: Record) -> bool:
    """Go up past finished subtrees to the next node to grow, if there is one."""
    while progress.depth and path[progress.depth].stage != _NEW:
        step, child = path[progress.depth], path[progress.depth + 1]
        if step.stage == _LEFT_GROWN:
            _start_right(nodes, step, child, alpha, progress)
        else:
            _finish(nodes, step, child, alpha, progress)
    return progress.depth > 0


@helper
def _has_room(store: Store, progress: Record, predictors: int, levels: int) -> bool:
    return (
        progress.nodes < len(store.nodes)
        and progress.splits + 2 * predictors <= len(store.splits)
        and progress.levels + 2 * levels <= len(store.level_sides)
    )


@helper
def _add_node(nodes: Records, path: Records, progress: Record) -> Record:
    step, above, node = path[progress.depth], path[progress.depth - 1], nodes[progress.nodes]
    is_right = above.stage == _RIGHT_GROWN
    node.parent, node.rows = above.node, above.right_rows if is_right else above.left_rows
    node.number = 2 * nodes[above.node].number + is_right if progress.nodes else 1
    node.right = node.competitors = node.surrogates = 0
    node.first_split, node.majority = progress.splits, NOWHERE
    step.node, step.first_level = progress.nodes, progress.levels
    progress.nodes += 1
    return node


@helper
def _descend(step: Record, child: Record, start: int, budget: float, progress: Record) -> None:
    step.stage, child.stage, child.start, child.budget = step.stage + 1, _NEW, start, budget
    progress.depth += 1


@helper
def _start_right(
    nodes: Records, step: Record, child: Record, alpha: float, progress: Record
) -> None:
    node = nodes[step.node]
    node.right, step.left_risk, step.left_splits = progress.nodes, child.risk, child.splits
    gain = max((node.risk - child.risk) / (child.splits + 1), node.risk - nodes[child.node].risk)
    _descend(step, child, step.start + step.left_rows, min(step.budget, gain) - alpha, progress)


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
