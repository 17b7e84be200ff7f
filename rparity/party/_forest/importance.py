"""How party disturbs an input to measure its importance.

See Strobl, Boulesteix, Kneib, Augustin and Zeileis (2008), BMC Bioinformatics 9, 307.
"""

import functools
from collections.abc import Callable, Container

import numpy as np

from rparity._core.conditional.data import Variable, training_of
from rparity._core.conditional.grown import CRITERION, GrownTree
from rparity._core.conditional.routing import descend_singly, party_nodes, shuffle_within
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Floats, Ints
from rparity.party._controls import TreeControl
from rparity.party._grower import grow_tree

# From an input to a function that gives the nodes which the scored rows then reach.
Disturber = Callable[[int], Callable[[], Ints]]


class Conditions:
    """The inputs on which each input's shuffles are conditioned; there are none without inputs."""

    def __init__(self, inputs: list[Variable], threshold: float) -> None:
        self._inputs, self._threshold = inputs, threshold
        # At once: a stump borrows the stream, which is lent out while the inputs are disturbed.
        self._found = {variable: self._tested(variable) for variable in range(len(inputs))}
        self.logical: str | None = None  # an input that made R drop the conditions

    def of(self, variable: int, used: Container[int]) -> list[int]:
        """Those on which it depends, among the inputs `used` by a tree."""
        others = [other for other in self._found.get(variable, []) if other in used]
        for other in others:
            if self._inputs[other].vector.kind == "logical":
                self.logical = self._inputs[other].name
                return []
        return others

    def _tested(self, variable: int) -> list[int]:
        others = [other for other in range(len(self._inputs)) if other != variable]
        if not others:
            return []
        response, tested = self._inputs[variable], [self._inputs[other] for other in others]
        training = training_of(tested, [response], np.ones(len(response.vector)), {}, as_party=True)
        control = TreeControl(testtype="Univariate", stump=True)
        stump, _ = grow_tree(training, control, is_shown=False)
        return np.array(others)[stump.tests[0, CRITERION] > self._threshold].tolist()


def by_random_children(
    tree: GrownTree, columns: Floats, scored: Ints, mincriterion: float, state: Ints
) -> Disturber:
    """At each split on the input, every row goes to a child at random."""

    def disturbed(variable: int) -> Ints:
        reached = np.empty(columns.shape[1], np.int64)
        descend_singly(tree, columns, mincriterion, variable, state, reached)
        return reached[scored]

    return lambda variable: functools.partial(disturbed, variable)


def by_shuffles(
    tree: GrownTree,
    columns: Floats,
    scored: Ints,
    mincriterion: float,
    state: Ints,
    conditions: Conditions,
) -> Disturber:
    """The input's values are shuffled among the scored rows of each cell of a grid."""
    own, splits = np.ascontiguousarray(columns[:, scored]), tree.primary_splits()
    blocks = functools.cache(lambda other: _blocks(tree, splits[other], columns[other]))

    def disturbed(variable: int, cells: Floats, moving: Rows) -> Ints:
        donors, values = np.arange(len(scored)), own[variable].copy()
        shuffled = donors[moving]
        shuffle_within(shuffled, moving, cells, state)
        donors[moving] = shuffled
        own[variable] = values[donors]
        reached = party_nodes(tree, own, mincriterion)
        own[variable] = values
        return reached

    def prepared(variable: int) -> Callable[[], Ints]:
        grid = [blocks(other) for other in conditions.of(variable, splits)]
        cells = _cells(grid, columns.shape[1])[scored]
        moving = np.flatnonzero(np.bincount(cells)[cells] > 1).astype(np.uint32)
        return functools.partial(disturbed, variable, cells.astype(float), moving)

    return prepared


def _blocks(tree: GrownTree, splits: list[int], values: Floats) -> Ints:
    """For each row, the number of the interval or group of levels that the splits leave it in."""
    if not len(tree.levels_of(splits[0])):
        return np.unique(tree.cut[splits]).searchsorted(values) + 1
    sides = np.array([tree.levels_of(split) for split in splits])
    _, firsts, groups, sizes = np.unique(
        sides, axis=1, return_index=True, return_inverse=True, return_counts=True
    )
    # Single levels come first, and groups without any row get no number.
    ranks = (firsts + len(sides.T) * (sizes > 1))[groups.ravel()]
    return np.unique(ranks[values.astype(int)], return_inverse=True)[1] + 1


def _cells(grid: list[Ints], rows: int) -> Ints:
    """The combinations of blocks that occur, with the last input varying slowest."""
    cells, names = np.zeros(rows, np.int64), [""]
    for blocks in grid:
        pairs, cells = np.unique(blocks * len(names) + cells, return_inverse=True)
        # R names a cell by its numbers without separators, so that (11, 1) and (1, 11) merge.
        written = [f"{names[pair % len(names)]}{pair // len(names)}" for pair in pairs.tolist()]
        names = list(dict.fromkeys(written))
        places = {name: place for place, name in enumerate(names)}
        cells = np.array([places[name] for name in written])[cells]
    return cells
