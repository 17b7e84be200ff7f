"""Growing a tree depth first, and undoing the splits that do not pay."""

from rparity._core.runtime.job import DONE, STOP
from rparity._core.runtime.kernel import lean_kernel
from rparity.rpart._kernels.layout import LEFT, NOWHERE, RIGHT, Record, Store, Work
from rparity.rpart._kernels.orders import divide_places
from rparity.rpart._kernels.plain import helper
from rparity.rpart._kernels.pointers import after, at, bare
from rparity.rpart._kernels.primaries import rank_primaries
from rparity.rpart._kernels.routing import end_of
from rparity.rpart._kernels.screening import prepare_screens
from rparity.rpart._kernels.splitting import LARGEST_FINITE, split_node
from rparity.rpart._kernels.summaries import summarise

_NEW, _LEFT_GROWN, _RIGHT_GROWN = range(3)

# A finished subtree: its root's complexity and risk, and the risk and splits that it passes up.
Subtree = tuple[float, float, float, int]


@lean_kernel
def grow(arrays: Work, tree: Store) -> bool:
    """Go on growing the trees of `plans`; returns False if `tree` has to be enlarged first."""
    work, store = bare(arrays), bare(tree)
    progress, shape = work.progress, work.shape
    while not work.signals[STOP] and (progress.depth or _start_tree(work)):
        if (
            (progress.nodes == len(tree.nodes))
            | (progress.splits + 2 * shape.predictors > len(tree.splits))
            | (progress.levels + 2 * shape.all_levels > len(tree.level_sides))
        ):
            return False
        if not _grow_node(work, store):
            break
        _climb(work, store)
        if not progress.depth:
            _finish_tree(work, store)
    return True


@helper
def _start_tree(work: Work) -> bool:
    progress, top = work.progress, at(work.path, 1)
    if progress.trees == work.rules.trees:
        return False
    plan = at(work.plans, progress.trees)
    progress.depth, progress.alpha, progress.prior_time = 1, plan.alpha, plan.prior_time
    top.number, top.start, top.rows, top.budget = plan.number, plan.start, plan.rows, plan.budget
    top.stage = _NEW
    plan.root = at(work.path, 0).node = progress.nodes
    if plan.number == 1:
        for row in range(plan.rows):
            work.places.sides[row] = LEFT * (work.folds[row] != plan.fold)
        divide_places(work, work.all_orders, top)
        top.rows = top.left_rows
    return True


@helper
def _finish_tree(work: Work, store: Store) -> None:
    plan, use = at(work.plans, work.progress.trees), work.rules.usesurrogate
    work.progress.trees += 1
    for position in range(plan.root, work.progress.nodes):  # no node outlasts its parent
        node = at(store.nodes, position)
        node.complexity = min(node.complexity, at(store.nodes, node.parent).complexity)
    for row in range(plan.rows * work.rules.only_routes):
        if work.folds[row] == plan.fold:
            work.ends[row] = end_of(row, plan.root, work.columns, store, use, LARGEST_FINITE, RIGHT)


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
    if (step.budget > progress.alpha) & (step.rows >= rules.minsplit) & (not is_deep):
        prepare_screens(work, step, fitted, node.risk)
        held = rank_primaries(work, step, node.risk)
    if held:
        split_node(work, store, step, held)
        divide_places(work, work.places.orders, step)
        _descend(work, step, step.start, step.left_rows, step.budget - progress.alpha)
    else:
        node.complexity, step.risk, step.splits = progress.alpha, node.risk, 0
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
def _climb(work: Work, store: Store) -> None:
    """Go up past finished subtrees to the next node to grow, if there is one."""
    progress = work.progress
    while progress.depth and at(work.path, progress.depth).stage != _NEW:
        step, child = at(work.path, progress.depth), at(work.path, progress.depth + 1)
        node, left = at(store.nodes, step.node), at(store.nodes, step.node + 1)
        if step.stage == _LEFT_GROWN:
            node.right, step.left_risk, step.left_splits = progress.nodes, child.risk, child.splits
            subtree = left.complexity, left.risk, child.risk, child.splits
            budget = right_budget(node.risk, step.budget, subtree) - progress.alpha
            _descend(work, step, step.start + step.left_rows, step.right_rows, budget)
            continue
        right = at(store.nodes, node.right)
        node.complexity, _, step.risk, step.splits = joined(
            node.risk,
            (left.complexity, left.risk, step.left_risk, step.left_splits),
            (right.complexity, right.risk, child.risk, child.splits),
        )
        if node.complexity <= progress.alpha:
            step.risk, step.splits = node.risk, 0
            node.right = node.competitors = node.surrogates = 0
            progress.nodes, progress.splits = step.node + 1, node.first_split
            progress.levels = step.first_level
        progress.depth -= 1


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
