"""Growing a tree depth first, and undoing the splits that do not pay."""

from rparity._core.runtime.job import DONE, STOP
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity.rpart._kernels.layout import NOWHERE, Record, Store, Work
from rparity.rpart._kernels.orders import divide_places
from rparity.rpart._kernels.pointers import after, at, bare
from rparity.rpart._kernels.primaries import rank_primaries
from rparity.rpart._kernels.screening import prepare_screens
from rparity.rpart._kernels.splitting import split_node
from rparity.rpart._kernels.summaries import summarise

_NEW, _LEFT_GROWN, _RIGHT_GROWN = range(3)

# A finished subtree: its root's complexity and risk, and the risk and splits that it passes up.
Subtree = tuple[float, float, float, int]


@lean_kernel
def grow(arrays: Work, tree: Store) -> bool:
    """Go on growing from the node of `path[1]`; returns False if `tree` has to be enlarged first.

    A root takes those of all rows whose `sides` are left.
    """
    work, store = bare(arrays), bare(tree)
    progress, shape, top = work.progress, work.shape, at(work.path, 1)
    if top.number == 1 and not progress.nodes:
        divide_places(work, work.all_orders, top)
        top.rows = top.left_rows
    while _find_new_node(work, store) and not work.signals[STOP]:
        if (
            (progress.nodes == len(tree.nodes))
            | (progress.splits + 2 * shape.predictors > len(tree.splits))
            | (progress.levels + 2 * shape.all_levels > len(tree.level_sides))
        ):
            return False
        if not _grow_node(work, store):
            return True
    for position in range(1, progress.nodes):  # no node outlasts its parent
        node = at(store.nodes, position)
        node.complexity = min(node.complexity, at(store.nodes, node.parent).complexity)
    return True


@helper
def _grow_node(work: Work, store: Store) -> bool:
    """Make a leaf, or split and descend to the left; returns whether to go on."""
    rules, progress = work.rules, work.progress
    step, node = at(work.path, progress.depth), at(store.nodes, progress.nodes)
    node.number, node.rows, node.parent = (
        step.number,
        step.rows,
        at(work.path, progress.depth - 1).node,
    )
    node.right = node.competitors = node.surrogates = 0
    node.first_split, node.majority = progress.splits, NOWHERE
    step.node, step.first_level = progress.nodes, progress.levels
    progress.nodes += 1
    fitted, held = after(store.values, step.node * work.shape.values), 0
    node.weight, node.risk = summarise(work, step, fitted)
    if rules.stops_early and step.node:
        return False
    step.budget = min(node.risk, step.budget) if step.number > 1 else node.risk
    is_deep = step.number >> rules.maxdepth > 0
    if (step.budget > rules.alpha) & (step.rows >= rules.minsplit) & (not is_deep):
        prepare_screens(work, step, fitted, node.risk)
        held = rank_primaries(work, step, node.risk)
    if held:
        split_node(work, store, step, held)
        divide_places(work, work.places.orders, step)
        _descend(work, step, step.start, step.left_rows, step.budget - rules.alpha)
    else:
        node.complexity, step.risk, step.splits = rules.alpha, node.risk, 0
        work.signals[DONE] += step.rows
        progress.depth -= 1
    return True


@helper
def _descend(work: Work, step: Record, start: int, rows: int, budget: float) -> None:
    work.progress.depth += 1
    child = at(work.path, work.progress.depth)
    child.number, child.stage = 2 * step.number + step.stage, _NEW
    child.start, child.rows, child.budget = start, rows, budget
    step.stage += 1


@helper
def _find_new_node(work: Work, store: Store) -> bool:
    """Go up past finished subtrees to the next node to grow, if there is one."""
    progress = work.progress
    while progress.depth and at(work.path, progress.depth).stage != _NEW:
        step, child = at(work.path, progress.depth), at(work.path, progress.depth + 1)
        node, left = at(store.nodes, step.node), at(store.nodes, step.node + 1)
        if step.stage == _LEFT_GROWN:
            node.right, step.left_risk, step.left_splits = progress.nodes, child.risk, child.splits
            subtree = left.complexity, left.risk, child.risk, child.splits
            budget = right_budget(node.risk, step.budget, subtree) - work.rules.alpha
            _descend(work, step, step.start + step.left_rows, step.right_rows, budget)
            continue
        right = at(store.nodes, node.right)
        node.complexity, _, step.risk, step.splits = joined(
            node.risk,
            (left.complexity, left.risk, step.left_risk, step.left_splits),
            (right.complexity, right.risk, child.risk, child.splits),
        )
        if node.complexity <= work.rules.alpha:
            step.risk, step.splits = node.risk, 0
            node.right = node.competitors = node.surrogates = 0
            progress.nodes, progress.splits = step.node + 1, node.first_split
            progress.levels = step.first_level
        progress.depth -= 1
    return progress.depth > 0


@helper
def right_budget(risk: float, budget: float, left: Subtree) -> float:
    """The most that the right child of a node of this risk and budget can gain, plus alpha."""
    _, left_risk, passed_risk, splits = left
    return min(budget, max((risk - passed_risk) / (splits + 1), risk - left_risk))


@helper
def joined(risk: float, left: Subtree, right: Subtree) -> Subtree:
    """The subtree of a node of this risk, unless its complexity makes it a leaf again."""
    first, second = (left, right) if left[0] < right[0] else (right, left)
    (first_risk, first_splits), (second_risk, second_splits) = first[2:], second[2:]
    # A child that would collapse sooner counts as a leaf. R looks no deeper than that.
    gain = (risk - (first_risk + second_risk)) / (first_splits + second_splits + 1)
    if gain > first[0]:
        first_risk, first_splits = first[1], 0
        gain = (risk - (first_risk + second_risk)) / (second_splits + 1)
        if gain > second[0]:
            second_risk, second_splits = second[1], 0
            gain = risk - (first_risk + second_risk)
    return gain, risk, first_risk + second_risk, first_splits + second_splits + 1
