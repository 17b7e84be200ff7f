"""What party's kernels are given."""

from typing import NamedTuple

from rparity._core.values.arrays import Floats, Ints

# The notes of a `Run`: R's warnings about integrals, and whether replicates had wrong moments.
TROUBLE, GARBLED = range(2)
NOTES = 2


class Rules(NamedTuple):
    """The controls."""

    quadratic: bool
    by_statistic: bool
    bonferroni: bool
    mincriterion: float
    minsplit: float
    minbucket: float
    deepest: float
    surrogates: int
    # With several columns, one partition is met in several orders, and rounding picks one.
    order_always_matters: bool
    mtry: Ints  # by depth
    # For each input, from its latest test: the weight, the response's means and variances, and a
    # factor's standardised sums. R's search for a split reads these, however old they are.
    latest: Floats


class Estimation(NamedTuple):
    """For p-values that are drawn. Without any the kernel gets None, and compiles much faster."""

    nresample: int  # 0 if there are only the integrals of a maximum statistic
    # For each input, from its latest test: the rank or -1, the expectation and a square matrix.
    starts: Ints
    nulls: Floats
