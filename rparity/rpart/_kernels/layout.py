"""The arrays and records that the kernels work on.

While a tree grows, a row is known by its *place*. A node's rows have consecutive places, in the
order of the data, and get new ones at each split. So a small node's data stay in the cache.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rparity._core.values.arrays import Floats, Ints

Records = NDArray[np.void]
Record = Any

ANOVA, POISSON, GINI, INFORMATION = range(4)
# `side & 1` and `side >> 1` count a row as left or right without a branch.
NOWHERE, LEFT, RIGHT = range(3)


def _record(whole: str, real: str = "") -> np.dtype:
    fields = [(name, "i8") for name in whole.split()] + [(name, "f8") for name in real.split()]
    return np.dtype(fields, align=True)


# A predictor. `levels` is 0 unless it is an unordered factor, `order` is its line of the orders,
# and `first_level` its place among the levels of all predictors.
COLUMN = _record("address levels order first_level has_gaps", "cost")

# Nodes are stored in preorder, so a left child follows its parent; `right` is 0 in a leaf.
# A node's splits are its primary, then its competitors, then its surrogates.
NODE = _record(
    "number parent right rows first_split competitors surrogates majority",
    "weight risk complexity",
)

# `merit` is the improvement, or a surrogate's agreement. A numeric split sends values below `cut`
# to `low_side`; a factor has one side for each level, from `first_level` on.
SPLIT = _record("column rows low_side first_level", "merit adjusted cut")

# The sizes of a fit. `amounts` is at least 2, and `summing_order` is the line of the orders in
# which a node's own sums run. Sums of `only_counts` are the same in any order.
SHAPE = _record(
    "all_rows predictors all_levels orders summing_order only_counts "
    "classes amounts values screens",
    "least_cost prior_events",
)

# The controls, as growth uses them. The tree of a fold `only_routes`, and so seeks surrogates only
# where it needs them. One that `stops_early` makes a single split, and sums up the left child.
RULES = _record(
    "minsplit minbucket maxdepth primaries maxsurrogate usesurrogate surrogatestyle "
    "only_routes stops_early trees"
)

# A tree to grow: the `fold` that it leaves out, and the node from which it starts, whose position
# in the store becomes `root`. `alpha` is cp on the scale of the risk.
PLAN = _record("fold number start rows root", "budget alpha prior_time")

# A node on the path that is being grown, and the `risk` and `splits` that its subtree passes up.
STEP = _record(
    "number start rows stage node left_rows right_rows first_level splits left_splits",
    "budget risk left_risk",
)

# How far growth has come. An improvement is noise unless it exceeds a share of `largest`.
PROGRESS = _record("trees depth nodes splits levels", "largest smallest_used alpha prior_time")
NOISE = 1e-10

# A row of the node that is being split. For its `mass`, see `scores`.
CASE = _record("", "y weight mass")

# One running sum of a search: over the node, over the rows with a value, and on each side.
SUM = _record("", "of_node total low high best_low best_high")

# A bound on the gain of a predictor's best split, and the improvement, if it was worked out.
SEARCH = _record("", "promise improvement")

# See `screening`.
SCREEN = _record("least_mass", "factor drift")
SCREENING = _record("screens", "unit slack")


class Response(NamedTuple):
    """What is predicted. Arrays that a method does not need are empty."""

    method: int
    y: Floats  # the value, the class from 0, or the number of events
    time: Floats
    weights: Floats
    weighted: bool
    prior_ratios: Floats  # of each class, its prior over its share of the data
    altered_priors: Floats  # the same with the losses folded in
    loss: Floats


class Store(NamedTuple):
    """A tree, or those of several folds in turn."""

    nodes: Records
    values: Floats  # for each node the mean; rate and events; or class, counts and prior weight
    splits: Records
    level_sides: Ints


class Places(NamedTuple):
    """What one tree keeps for each place. Several of its subtrees may grow in it at once."""

    # The first line has each place's row. Each other has, within a node, its places by the values
    # of one predictor, with those that are missing last.
    orders: Ints
    cases: Records
    sides: Ints
    targets: Ints  # the places after a split
    spare: Ints
    packed: Ints  # a line for each screen
    prefixes: Ints
    halves: Ints  # the same memory, as a mass and an amount for each prefix
    bounds: Floats


class Work(NamedTuple):
    """All that growth reads and writes. Helpers get it `bare`."""

    response: Response
    shape: Record
    columns: Records
    all_orders: Ints  # as `Places.orders` for all rows, so the first line counts from 0
    folds: Ints  # by row
    ends: Ints  # by row: the position of its node in the tree that leaves it out
    reached: Ints  # by row: the number of the deepest node that it entered, even if that is undone
    signals: Ints
    places: Places
    plans: Any
    rules: Record
    progress: Record
    path: Records  # from 1
    sums: Records  # the amounts, and then the mass
    screening: Record
    screens: Records
    searches: Records
    found: Records  # the best split of each predictor
    found_sides: Ints
    ranking: Ints
    level_sums: Floats
    level_counts: Ints
    level_order: Ints
