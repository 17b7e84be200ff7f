"""Growing a tree from the top down."""

from collections.abc import Callable

import numpy as np

from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.runtime.room import with_room
from rparity._core.values.arrays import Ints
from rparity.c50._kernels.descent import (
    ARRIVED,
    TESTED,
    VISIT,
    WORK_PER_CALL,
    Descent,
    begin,
    divide,
    enter_next_branch,
    record,
    weigh,
)
from rparity.c50._kernels.lists import deal_lists
from rparity.c50._kernels.offers import NUMERIC, SEPARATE
from rparity.c50._kernels.tests import NO_TEST, Limits, Search, best_predictor, check_search
from rparity.c50._kernels.tree import (
    EACH_VALUE,
    LEAF,
    LEAST_WEIGHT,
    NODE,
    SETS,
    THRESHOLD,
    Record,
    Rows,
    Singles,
    Tree,
    compacted,
)
from rparity.c50._training.cases import Cases

_NODES, _ROUTES = 0, 1
_FIRST_ROOM = 1024


class Grower:
    """One tree in the making. `weights` drift in place; `report` hears the share of rows done."""

    def __init__(
        self,
        cases: Cases,
        weights: Singles,
        multipliers: Singles,
        search: Search,
        limits: Limits,
        report: Callable[[float], None],
    ) -> None:
        self.limits, self._search, self._report = limits, search, report
        self._predictors = cases.schema.predictors
        self._widest = int(search.offers["width"].max(initial=3))
        self._used = np.array([1, 0])
        room, rows = _FIRST_ROOM + self._widest, np.arange(len(cases), dtype=np.uint32)
        class_weights = np.zeros((room, cases.class_count), dtype=np.float32)
        self.tree = Tree(np.zeros(room, NODE), class_weights, np.zeros(room, np.int32))
        self.descent = Descent(
            values=cases.values,
            has_missing=cases.has_missing,
            classes=cases.classes.astype(np.uint32),
            weights=weights,
            are_whole=np.array([(weights == 1).all()]),
            multipliers=multipliers,
            rows=rows,
            spare=np.empty_like(rows),
            ways=np.empty_like(rows),
            places=np.empty(self._widest + 1, np.uint32),
            totals=np.zeros(cases.class_count),
            path=np.zeros(room, VISIT),
        )

    def grow(self, rows: Ints | Rows, *, counted: bool) -> None:
        """Grow the tree from these rows."""
        self.descent.rows[: len(rows)] = rows
        begin(self.descent, len(rows), counted=counted)
        self._grow_from(0)
        self.descent.rows[:] = np.arange(len(self.descent.rows))

    def regrow(self, depth: int) -> None:
        """Keep the test of the node at this depth of the path, and grow its branches afresh."""
        path = self.descent.path
        path[depth + 1] = path[depth]
        # With an infinite error as a leaf, the test stays whatever its branches achieve.
        path[depth + 1]["stage"], path[depth + 1]["leaf_error"] = TESTED, np.inf
        self._grow_from(depth + 1)

    def result(self) -> Tree:
        """A copy of the tree as it stands."""
        return compacted(self.tree._replace(routes=self.tree.routes[: self._used[_ROUTES]].copy()))

    def _grow_from(self, top: int) -> None:
        depth = top
        while depth >= top:
            self._make_room()
            arguments = self.tree, self._used, self.descent, self._search, self.limits
            depth = _grow(*arguments, self._widest, top, depth)
            check_search(self._search, self._predictors)
            self._report(self.descent.path[max(depth, 0)]["start"] / len(self.descent.rows))

    def _make_room(self) -> None:
        (nodes, class_weights, routes), (size, width) = self.tree, self._used + self._widest
        self.tree = Tree(
            with_room(nodes, size), with_room(class_weights, size), with_room(routes, width)
        )
        self.descent = self.descent._replace(path=with_room(self.descent.path, size))


@lean_kernel
def _grow(
    tree: Tree,
    used: Ints,
    descent: Descent,
    search: Search,
    limits: Limits,
    widest: int,
    top: int,
    depth: int,
) -> int:
    """Go on from `depth` until the node at `top` is finished, or room or time runs out."""
    work = 0
    while depth >= top and work < WORK_PER_CALL:
        if used[_NODES] + widest > len(tree.nodes) or used[_ROUTES] + widest > len(tree.routes):
            break
        visit = descent.path[depth]
        node = tree.nodes[visit.node]
        if visit.stage == ARRIVED:
            work += (visit.end - visit.start + widest) * len(search.offers)
            weigh(visit, descent)
            record(visit, tree, descent.totals)
            is_pure = descent.totals[visit.label] >= 0.999 * visit.weight
            if not is_pure and visit.weight >= 2 * limits.min_cases:
                predictor = best_predictor(visit, descent, search, limits)
                if predictor != NO_TEST:
                    _take_offer(
                        node,
                        predictor,
                        search.offers[predictor],
                        search.table.routes,
                        tree.routes,
                        used,
                    )
                    visit.stage = TESTED
        if visit.stage == TESTED:
            _sprout(node, tree.nodes, used)
            divide(visit, tree, descent)
            deal_lists(visit, tree.nodes, descent, search.offers, search.lists)
            _hold_back_light_cases(visit, descent, node.branches)
        if node.kind != LEAF:
            if enter_next_branch(tree, descent, depth, LEAST_WEIGHT):
                depth += 1
                continue
            if visit.tree_error >= 0.999 * visit.leaf_error:
                node.kind, node.branches = LEAF, 0
            else:
                node.error = visit.tree_error
        depth -= 1
        if depth >= top:
            descent.path[depth].tree_error += node.error
    return depth


@helper
def _take_offer(
    node: Record, predictor: int, offer: Record, offered: Ints, routes: Ints, used: Ints
) -> None:
    by_value = EACH_VALUE if offer.search == SEPARATE else SETS
    node.kind = THRESHOLD if offer.search == NUMERIC else by_value
    node.predictor, node.branches, node.routes = predictor, offer.branches, used[_ROUTES]
    node.cut = node.low = node.middle = node.high = offer.cut
    for value in range(offer.width):
        routes[node.routes + value] = offered[offer.routes + value]
    used[_ROUTES] += offer.width


@helper
def _sprout(node: Record, nodes: np.ndarray, used: Ints) -> None:
    """Give a test its branches: empty leaves of its own class, until rows reach them."""
    node.first = used[_NODES]
    used[_NODES] += node.branches
    for child in range(node.first, used[_NODES]):
        nodes[child].label = node.label


@helper
def _hold_back_light_cases(visit: Record, descent: Descent, branches: int) -> None:
    """Where many missing cases would go down many branches, the lightest go down none."""
    rows, count = descent.rows, visit.end - visit.start
    if count > 1000 and visit.missing > 0.5 * count and branches >= 10:
        for place in range(visit.start, visit.start + visit.missing):
            row = rows[place]
            if descent.weights[row] < 0.1:
                rows[place], rows[visit.cursor] = rows[visit.cursor], row
                visit.cursor += 1
                visit.missing -= 1
                visit.missing_weight -= descent.weights[row]
