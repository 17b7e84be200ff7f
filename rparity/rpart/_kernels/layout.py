"""The arrays and records that the kernels work on."""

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


# A predictor. `levels` is 0 unless it is an unordered factor, `order` is its line of the sorted
# entries, and `first_level` its place among the levels of all predictors.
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

# A node on the path that is being grown, and what its subtree passes up.
STEP = _record(
    "node stage start left_rows right_rows first_level splits left_splits",
    "budget risk left_risk",
)

# How far a tree has grown. An improvement is noise unless it exceeds a share of `largest`.
PROGRESS = _record("depth nodes splits levels", "largest smallest_used")
NOISE = 1e-10


class Response(NamedTuple):
    """What is predicted. Arrays that a method does not need are empty."""

    method: int
    y: Floats  # the value, the class from 0, or the number of events
    time: Floats
    weights: Floats
    weighted: bool
    is_plain: bool  # anova or two classes, and every row has the mass 1
    prior_ratios: Floats  # of each class, its prior over its share of the data
    altered_priors: Floats  # the same with the losses folded in
    loss: Floats
    prior_events: float
    prior_time: float


class Rules(NamedTuple):
    """The controls, as growth uses them."""

    minsplit: int
    minbucket: int
    maxdepth: int
    primaries: int
    maxsurrogate: int
    usesurrogate: int
    surrogatestyle: int
    alpha: float  # cp on the scale of the risk
    only_routes: bool  # no one will look at the tree, so surrogates are sought only where needed


class Store(NamedTuple):
    """A tree."""

    nodes: Records
    values: Floats  # for each node the mean; rate and events; or class, counts and prior weight
    splits: Records
    level_sides: Ints


class Scratch(NamedTuple):
    """Room for the search at one node."""

    spare: Ints  # as many entries as there are rows
    sides: Ints  # by row
    found: Records  # the best split of each predictor
    found_sides: Ints
    ranking: Ints
    sums: Floats
    level_sums: Floats
    level_rows: Ints
    level_order: Ints
    signals: Ints
