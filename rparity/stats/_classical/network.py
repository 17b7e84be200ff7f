"""Fisher's p-value of any table, by the network of Mehta and Patel (1983), JASA 78, 427-434.

The columns are filled in turn. A node is the row totals that are still to be placed, sorted, and
a path to it has a cost: the sum of log(count!) over its cells. Given the margins, a table is the
less likely the more it costs. A path is settled as soon as bounds on the rest of its cost show
that all of its tables count, or none.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError
from rparity._core.values.arrays import Floats, Ints
from rparity.stats._classical.ranks import too_long
from rparity.stats._classical.simulation import log_factorials

_AS_COSTLY = 3.45254e-7  # R's allowance for rounding
_SAME_COST = 1e-9
_ARCS_IN_A_BATCH = 100_000
_MOST_ARCS_OF_A_NODE = 10_000_000
_MOST_ARCS, _MOST_PATHS = 150_000_000, 10_000_000


class _Paths(NamedTuple):
    """The unsettled paths, sorted by node and cost; those that agree in both are merged."""

    nodes: Ints  # a column for each node
    node: Ints
    cost: Floats
    probability: Floats


def exact_p_value(cells: Ints) -> float:
    """The probability of the tables that are no likelier than this one, of no empty margin."""
    if min(cells.shape) < 2:
        return 1.0
    rows, columns = sorted((np.sort(cells.sum(axis=axis)) for axis in (1, 0)), key=len)
    logs = log_factorials(int(rows.sum()))
    network = _Network(logs, math.fsum(logs[cells].flat) - _AS_COSTLY)
    paths = _Paths(rows[:, None], np.zeros(1, dtype=np.int64), np.zeros(1), np.ones(1))
    for stage in range(len(columns) - 1):
        if len(paths.node):
            paths = network.extended(paths, int(columns[stage]), columns[stage + 1 :])
    return min(network.p_value, 1.0)


def _refusal() -> ArgumentError:
    return too_long("this table", "simulate_p_value=True, or chisq_test(), for an approximation")


class _Network:
    def __init__(self, logs: Floats, bar: float) -> None:
        self.logs, self.bar = logs, bar
        self.p_value, self.arcs = 0.0, 0.0

    def extended(self, paths: _Paths, total: int, later: Ints) -> _Paths:
        """Fill a column with this total in every way, and add up the paths that this settles."""
        keys = paths.node + 1j * paths.cost  # complex numbers sort by their real part first
        from_here = pd.Series(paths.probability[::-1]).groupby(paths.node[::-1]).cumsum()
        costlier = np.append(from_here.to_numpy()[::-1], 0)
        ends = np.cumsum(np.bincount(paths.node))
        found, count = [], 0
        for batch in self._batches(paths.nodes, total):
            parent, cells = _fillings(paths.nodes[:, batch], total)
            parent += batch.start
            children = paths.nodes[:, parent] - cells
            cost = self.logs[cells].sum(axis=0)
            chance = self._chances(paths.nodes, parent, children, cost, total)
            least, most = self._bounds(children, later)
            sure = np.searchsorted(keys, parent + 1j * (self.bar - cost - least))
            self.p_value += float((chance * costlier[sure])[sure < ends[parent]].sum())
            if len(later) > 1:
                first = np.searchsorted(keys, parent + 1j * (self.bar - cost - most))
                if (count := count + (sure - first).sum()) > _MOST_PATHS:
                    raise _refusal()
                (arcs,) = np.nonzero(sure > first)
                arc, path = _ranges(first[arcs], sure[arcs])
                costs = paths.cost[path] + cost[arcs][arc]
                probabilities = paths.probability[path] * chance[arcs][arc]
                found.append(_merged([_Paths(children[:, arcs], arc, costs, probabilities)]))
                count -= len(arc) - len(found[-1].node)
        return _merged(found) if found else paths

    def _batches(self, nodes: Ints, total: int) -> Iterator[slice]:
        """Runs of nodes with a bearable number of arcs, by a bound on those of each."""
        unlimited = min(math.comb(total + len(nodes) - 1, total), _MOST_ARCS)
        with np.errstate(over="ignore"):
            arcs = np.minimum(np.prod(np.minimum(nodes[:-1], total) + 1.0, axis=0), unlimited)
        self.arcs += arcs.sum()
        if self.arcs > _MOST_ARCS or arcs.max() > _MOST_ARCS_OF_A_NODE:
            raise _refusal()
        starts = np.unique((np.cumsum(arcs) - arcs) // _ARCS_IN_A_BATCH, return_index=True)[1]
        return map(slice, starts.tolist(), [*starts[1:].tolist(), len(arcs)])

    def _chances(
        self, nodes: Ints, parent: Ints, children: Ints, cost: Floats, total: int
    ) -> Floats:
        """The multivariate hypergeometric probability of each arc, given its node."""
        logs, left = self.logs, int(nodes[:, 0].sum())
        ways = logs[nodes[:, parent]].sum(axis=0) - cost - logs[children].sum(axis=0)
        return np.exp(ways - (logs[left] - logs[total] - logs[left - total]))

    def _bounds(self, nodes: Ints, columns: Ints) -> tuple[Floats, Floats]:
        """At least and at most what it costs to fill these columns. The nodes get sorted."""
        if len(columns) == 1:
            return (cost := self.logs[nodes].sum(axis=0)), cost
        nodes.sort(axis=0)
        left, logs = int(columns.sum()), self.logs
        totals = np.arange(nodes.max() + 1)
        # No cell can do better than its own best count, at the price that independence sets.
        least_by_row, most_by_row, unplaced = np.zeros(len(totals)), np.zeros(len(totals)), totals
        for column in columns[::-1].tolist():
            expected = totals * column / left
            best = expected.astype(np.int64)
            least_by_row += logs[best] + (expected - best) * np.log(np.maximum(expected, 1e-300))
            most_by_row += logs[np.minimum(unplaced, column)]
            unplaced = np.maximum(unplaced - column, 0)
        # Nor can a row, or a column, cost more than when it crowds into the largest of the others.
        most_by_column = np.zeros(nodes.shape[1])
        for column, repeats in zip(*np.unique(columns, return_counts=True), strict=True):
            unplaced = column
            for row in nodes[::-1]:
                placed = np.minimum(unplaced, row)
                most_by_column += repeats * logs[placed]
                unplaced = unplaced - placed
        least = least_by_row[nodes].sum(axis=0) - _SAME_COST
        return least, np.minimum(most_by_row[nodes].sum(axis=0), most_by_column) + _SAME_COST


def _fillings(nodes: Ints, total: int) -> tuple[Ints, Ints]:
    """Every column with this total that fits into a node: the node's number, and the cells."""
    parent, left = np.arange(nodes.shape[1]), np.full(nodes.shape[1], total)
    room_below = np.cumsum(nodes[::-1], axis=0)[::-1] - nodes
    cells: list[Ints] = []
    for row in range(len(nodes) - 1):
        fewest = np.maximum(left - room_below[row, parent], 0)
        source, count = _ranges(fewest, np.minimum(left, nodes[row, parent]) + 1)
        parent, left = parent[source], left[source] - count
        cells = [*(earlier[source] for earlier in cells), count]
    return parent, np.array([*cells, left])


def _ranges(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """The members of many ranges, each with the number of its range."""
    lengths = stops - starts
    source = np.repeat(np.arange(len(starts)), lengths)
    return source, np.arange(len(source)) + (stops - np.cumsum(lengths))[source]


def _merged(parts: list[_Paths]) -> _Paths:
    nodes = np.concatenate([part.nodes for part in parts], axis=1)
    offsets = np.cumsum([0, *(part.nodes.shape[1] for part in parts)])
    numbers = np.zeros(nodes.shape[1], dtype=np.int64)
    for row in nodes[:-1]:
        numbers = pd.factorize(numbers * (row.max(initial=0) + 1) + row)[0]
    distinct = np.empty((len(nodes), numbers.max(initial=-1) + 1), dtype=np.int64)
    distinct[:, numbers] = nodes
    node = numbers[np.concatenate([p.node + at for p, at in zip(parts, offsets, strict=False)])]
    cost = np.concatenate([part.cost for part in parts])
    probability = np.concatenate([part.probability for part in parts])
    order = np.argsort(cost)
    order = order[
        np.argsort(node[order].astype(np.min_scalar_type(distinct.shape[1])), kind="stable")
    ]
    node, cost = node[order], cost[order]
    (starts,) = np.nonzero(
        (np.diff(node, prepend=-1) > 0) | (np.diff(cost, prepend=0) > _SAME_COST)
    )
    return _Paths(distinct, node[starts], cost[starts], np.add.reduceat(probability[order], starts))
