"""What partykit's kernels are given."""

from typing import NamedTuple

from rparity._core.values.arrays import Floats, Ints

# The notes of a `Run`. TROUBLE has R's warnings about integrals, and COPIED_AT the draws of the
# stream when `Estimation.unsaved` was copied from it. SEARCHED is the input of the latest search
# for a split, LEVELS the levels of one that was refused, and TIED_CUT is set by a close call.
TROUBLE, COPIED_AT, SEARCHED, LEVELS, TIED_CUT = range(5)
NOTES = 5


class Rules(NamedTuple):
    """The controls."""

    quadratic: bool
    quadratic_split: bool
    by_statistic: bool
    bonferroni: bool
    threshold: float
    minsplit: float
    minbucket: float
    minprob: float
    deepest: float
    maxvar: float
    mtry: float
    tol: float
    splittry: int
    surrogates: int
    numsurrogate: bool
    multiway: bool
    majority: bool
    MIA: bool


class Workspace(NamedTuple):
    """What belongs to a tree's nodes alone."""

    frame_columns: Ints  # each input's number in R's model frame, which enters tie-breaks
    is_used: Ints  # whether the tree has split on each input
    sides: Floats  # for surrogates: each case's indicators of the two children
    tied_cuts: Ints  # the first node whose cut was won within LAPACK's rounding, or NO_NODE


class Estimation(NamedTuple):
    """For the rarer tests. Without any the kernel gets None, and compiles much faster."""

    splittest: bool
    nresample: int  # 0 unless the p-values come from permutations
    most_points: int
    absolute_error: float
    relative_error: float
    unsaved: Ints  # the copy of the stream from which R's integrals draw
