"""The loops over rows and event times that NumPy has no word for."""

import math

import numpy as np

from rparity._core.runtime.job import STOP
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Bools, Floats, Ints


@lean_kernel
def add_rows(bins: Floats, first: int, places: Ints, weights: Floats, x: Floats) -> None:
    """Add each row of `x`, times its weight, to its bin, if that is among those from `first`."""
    for row in range(len(places)):
        place, weight = places[row] - first, weights[row]
        if 0 <= place < len(bins):
            for column in range(x.shape[1]):
                bins[place, column] += weight * x[row, column]


@lean_kernel
def accumulate(values: Floats, opens: Bools, backwards: bool) -> None:
    """Running sums down or up the columns, within runs of rows whose first has `opens`."""
    for step in range(1, len(opens)):
        later = len(opens) - step if backwards else step
        if not opens[later]:
            target, source = (later - 1, later) if backwards else (later, later - 1)
            for column in range(values.shape[1]):
                values[target, column] += values[source, column]


@lean_kernel
def weigh_earlier(ranks: Ints, amounts: Floats, totals: Floats, found: Floats) -> None:
    """For each item, the amounts of earlier items of lower rank (`found[0]`) and of equal rank.

    `amounts` has two columns, which are summed alike. `totals` is zeroed room for a Fenwick (1994)
    tree and for plain sums, each with a row for every rank, which count from 1.
    """
    tree, plain = totals[0], totals[1]
    for item in range(len(ranks)):
        rank, first, second = ranks[item], 0.0, 0.0
        node = rank - 1
        while node > 0:
            first, second = first + tree[node, 0], second + tree[node, 1]
            node &= node - 1
        found[0, item, 0], found[0, item, 1] = first, second
        for column in range(2):
            found[1, item, column] = plain[rank, column]
            plain[rank, column] += amounts[item, column]
        node = rank
        while node < len(tree):
            tree[node, 0] += amounts[item, 0]
            tree[node, 1] += amounts[item, 1]
            node += node & -node


@lean_kernel
def sum_over_subsets(
    x: Floats, eta: Floats, rows: Ints, plan: Ints, state: Floats, total: Floats, signals: Ints
) -> None:
    """Cox's exact likelihood, by the recursion of Gail, Lubin and Rubinstein (1981).

    Row k of `state` is about all subsets of k of the rows so far, each weighted by exp of its sum
    of `eta`: the log of the total weight, the mean of the subsets' sums of x, and the lower
    triangle of their covariance. Unlike the raw sums, these cannot overflow. Its last row is
    scratch. A line of `plan` has a stretch of `rows` to add, whether to start afresh, the largest
    k that will be needed, and the k whose state is then added to `total`.
    """
    count = 0
    for line in range(len(plan)):
        if plan[line, 2]:
            count = 0
        for position in range(plan[line, 0], plan[line, 1]):
            if signals[STOP]:
                return
            count += 1
            for size in range(min(count, plan[line, 3]), 0, -1):
                _admit(state, size, size == count, x[rows[position]], eta[rows[position]])
        for cell in range(len(total)):
            total[cell] += state[plan[line, 4], cell]


@helper
def _admit(state: Floats, size: int, is_first: bool, x: Floats, eta: float) -> None:
    """Mix the subsets that lack the new row with those that have it."""
    own, smaller, gap, width = state[size], state[size - 1], state[len(state) - 1], len(x)
    with_row, share, rest = smaller[0] + eta, 1.0, 0.0
    if is_first:
        for cell in range(len(own)):
            own[cell] = 0.0
        own[0] = with_row
    else:
        odds = math.exp(-abs(with_row - own[0]))
        large, small = 1 / (1 + odds), odds / (1 + odds)
        share, rest = (large, small) if with_row > own[0] else (small, large)
        own[0] = max(own[0], with_row) + np.log1p(odds)
    cell = width + 1
    for i in range(width):
        gap[i] = smaller[1 + i] + x[i] - own[1 + i]
        own[1 + i] += share * gap[i]
        between = share * rest * gap[i]
        for j in range(i + 1):
            own[cell + j] = rest * own[cell + j] + share * smaller[cell + j] + between * gap[j]
        cell += i + 1
