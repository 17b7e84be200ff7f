"""One tree on several threads.

R grows a right child after the left one, whose subtree can raise its budget or the level of noise.
Neither is likely, so subtrees grow at once, and are checked as they are joined.
"""

import inspect
from typing import NamedTuple

import numpy as np

from rparity._core.runtime.threads import thread_count
from rparity.rpart._grower import Grower, Grown, Plan
from rparity.rpart._kernels import growth
from rparity.rpart._kernels.layout import NOISE, Places, Store

_PARTS_PER_THREAD = 2

# The helpers as Python wrote them.
_right_budget, _joined = inspect.unwrap(growth.right_budget), inspect.unwrap(growth.joined)


class _Part(NamedTuple):
    """A whole subtree, or a single split with its two branches."""

    grown: Grown
    budget: float
    passed: tuple[float, int]  # the risk and the splits that a subtree passes up
    branches: tuple[Plan, ...]


def grown_in_parts(grower: Grower) -> Grown | None:
    """As `grower.grow` for the whole tree, or None where the subtrees did depend on each other."""
    places, alpha, parts = grower.first_places, grower.whole.alpha, dict[int, _Part]()
    most_rows = grower.rows / (_PARTS_PER_THREAD * thread_count())

    def grow(branch: Plan) -> None:
        largest = parts[branch.number >> 1].grown.largest if branch.number > 1 else 0.0
        parts[branch.number] = _part(grower, places, branch, largest, branch.rows > most_rows)

    waiting = [grower.whole]
    while waiting:
        waiting.sort(key=lambda branch: -branch.rows)
        count = sum(branch.rows > most_rows for branch in waiting) or len(waiting)
        taken, waiting = waiting[:count], waiting[count:]
        grower.job.map(grow, taken)
        waiting += (below for branch in taken for below in parts[branch.number].branches)
    largest = max(part.grown.largest for part in parts.values())
    smallest_used = min(part.grown.smallest_used for part in parts.values())
    whole = _subtree(parts, 1, alpha) if smallest_used > largest * NOISE else None
    return None if whole is None else Grown(whole[0], parts[1].grown.roots, largest, smallest_used)


def _part(grower: Grower, places: Places, top: Plan, largest: float, stops_early: bool) -> _Part:
    work = grower.work_in(places)
    grown = grower.grow_in(work, [top], largest, stops_early=stops_early)
    step, risks = work.path.view(np.recarray)[1], grown.store.nodes["risk"]
    part = _Part(grown, step.budget, (step.risk, step.splits), ())
    if not stops_early or len(risks) == 1:
        return part
    # As if the left child were to stay a leaf.
    guess = _right_budget(risks[0], step.budget, (0.0, risks[1], risks[1], 0))
    left = top._replace(number=2 * top.number, rows=step.left_rows, budget=step.budget - top.alpha)
    right = top._replace(number=left.number + 1, rows=step.right_rows, budget=guess - top.alpha)
    return part._replace(branches=(left, right._replace(start=top.start + left.rows)))


def _subtree(
    parts: dict[int, _Part], number: int, alpha: float
) -> tuple[Store, growth.Subtree] | None:
    """A node's parts as one, unless the budget of some right child was guessed wrong."""
    part = parts[number]
    nodes, values, splits, level_sides = store = part.grown.store
    risk = nodes["risk"][0]
    if not part.branches:
        return store, (nodes["complexity"][0], risk, *part.passed)
    left, right = (_subtree(parts, branch.number, alpha) for branch in part.branches)
    if left is None or right is None:
        return None
    budget = _right_budget(risk, part.budget, left[1]) - alpha
    if min(right[1][1], budget) != parts[2 * number + 1].budget:
        return None
    complexity, *_ = subtree = _joined(risk, left[1], right[1])
    top = Store(nodes[:1], values[:1], splits, level_sides)
    nodes["complexity"] = complexity
    if complexity <= alpha:
        nodes["competitors"] = nodes["surrogates"] = 0
        return top._replace(splits=splits[:0], level_sides=level_sides[:0]), (
            complexity,
            risk,
            risk,
            0,
        )
    nodes["right"] = 1 + len(left[0].nodes)
    whole = _with_child(_with_child(top, left[0]), right[0])
    whole.nodes["complexity"] = np.minimum(whole.nodes["complexity"], complexity)
    return whole, subtree


def _with_child(store: Store, child: Store) -> Store:
    nodes = child.nodes
    nodes["parent"][1:] += len(store.nodes)
    nodes["right"][nodes["right"] > 0] += len(store.nodes)
    nodes["first_split"] += len(store.splits)
    child.splits["first_level"] += len(store.level_sides)
    return Store._make(map(np.concatenate, zip(store, child, strict=True)))
