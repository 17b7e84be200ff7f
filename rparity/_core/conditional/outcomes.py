"""What the training rows of each node say about one response."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rparity._core.conditional.parts import Column, Observed, Summary
from rparity._core.conditional.survival import SurvivalCurve, kaplan_meier, pooled
from rparity._core.errors import ArgumentError
from rparity._core.model.model import Model
from rparity._core.trees.picture import Bars, BoxPlot, Curve, Panel
from rparity._core.values.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False, repr=False)
class EmpiricalDistribution:
    """R's `ecdf` in a leaf: distinct `values` and their `counts`. Call it with values."""

    values: Floats
    counts: Floats

    def __call__(self, values: ArrayLike) -> Floats:
        """The share of the responses that do not exceed these values."""
        reached = np.append(0.0, np.cumsum(self.counts))
        return reached[np.searchsorted(self.values, values, side="right")] / reached[-1]

    def __repr__(self) -> str:
        return f"<empirical distribution: n = {self.counts.sum():g}>"

    def _quantiles(self, probabilities: Floats) -> Floats:
        """R's default quantiles, without writing out each value as often as it counts."""
        if not self.counts.any():
            return np.full(len(probabilities), np.nan)
        reached = np.cumsum(self.counts)
        places = 1 + (reached[-1] - 1) * probabilities
        below, above = (self.values[reached.searchsorted(f(places))] for f in (np.floor, np.ceil))
        return np.where(below == above, below, (1 - places % 1) * below + places % 1 * above)


class Members:
    """The training rows of each node, as far as the model still has them."""

    def __init__(
        self, sizes: Ints, observed: Observed | None, add_up: Callable[[Floats], float]
    ) -> None:
        self.sizes, self._observed, self.add_up = sizes, observed, add_up

    def observed(self, wanted: str = "This") -> Observed:
        """All rows."""
        return Model._required(self._observed, wanted)

    def rows(self, node: int) -> Ints:
        """Those of a node, in the data's order."""
        order, starts = self._by_leaf
        rows = order[starts[node] : starts[node + self.sizes[node]]]
        return rows if self.sizes[node] == 1 else np.sort(rows)

    def weight(self, node: int) -> float:
        """The sum of a node's weights."""
        return self.add_up(self.observed().weights[self.rows(node)])

    @functools.cached_property
    def _by_leaf(self) -> tuple[Ints, Ints]:
        fitted = self.observed().fitted
        narrow = fitted.astype(np.int16) if len(self.sizes) < 2**15 else fitted  # for a radix sort
        order = np.argsort(narrow, kind="stable")
        return order, np.searchsorted(fitted[order], np.arange(len(self.sizes) + 1))


class Outcome:
    """One response, summarised for any node on demand, or as a file has it."""

    def __init__(self, column: Column, place: int, members: Members, kept: Summary | None) -> None:
        self.name, self.type = column.name, column.type
        self._place, self._members, self._is_complete = place, members, column.complete
        self._numbers: dict[int, Floats] = dict(enumerate(kept.numbers)) if kept else {}
        self._curves = dict(kept.curves) if kept else {}

    @property
    def width(self) -> int:
        """How many `numbers` a node has."""
        raise NotImplementedError

    def numbers(self, node: int) -> Floats:
        """All that a node's text and predictions need."""
        if node not in self._numbers:
            self._numbers[node] = np.array(self._from_rows(node), dtype=float)
        return self._numbers[node]

    def summary(self, nodes: Ints, is_leaf: Bools) -> Summary:
        """What a tree of these nodes must keep of the rows."""
        return Summary(np.array([self.numbers(node) for node in nodes.tolist()]), {})

    def point(self, node: int) -> Any:
        """The node's prediction."""
        return float(self.numbers(node)[0])

    def panel(self, node: int) -> Panel:
        """The node's picture."""
        raise NotImplementedError

    def points(self, nodes: Ints, index: pd.Index) -> pd.Series:
        """The prediction for rows that reached `nodes`."""
        return pd.Series(by_node(self.point, nodes, float), index, name=self.name, copy=False)

    def distributions(self, nodes: Ints, index: pd.Index) -> pd.Series | pd.DataFrame:
        """The estimated distribution of the response, for rows that reached `nodes`."""
        raise NotImplementedError

    def cases(self, node: int, wanted: str = "This") -> tuple[np.ndarray, Floats]:
        """The values and weights of the node's rows that have a response."""
        observed = self._members.observed(wanted)
        rows = self._members.rows(node)
        response = observed.responses[self._place].take(rows)
        known = slice(None) if self._is_complete else ~response.missing()
        return response.values[known], observed.weights[rows][known]

    def _from_rows(self, node: int) -> ArrayLike:
        raise NotImplementedError


class Numbers(Outcome):
    """A numeric response. A node has its mean, its sum of squares, and its missing responses."""

    width = 3

    def panel(self, node: int) -> Panel:
        """A box plot."""
        return BoxPlot(*self.cases(node, "A box plot, unlike plot(type='simple'),"))

    def distributions(self, nodes: Ints, index: pd.Index) -> pd.Series:
        """An empirical distribution function for each row."""
        if (self._members.observed("A distribution function").weights % 1).any():
            raise ArgumentError(
                f"As in R, the distribution function of {self.name} needs whole weights. "
                "type='quantile' works with fractions."
            )
        return pd.Series(by_node(self.distribution, nodes, object), index, name=self.name)

    def distribution(self, node: int) -> EmpiricalDistribution:
        """That of one node."""
        values, weights = self.cases(node, "A leaf's distribution")
        # R repeats each value as often as its weight says, less any fraction.
        distinct, places = np.unique(values[weights >= 1], return_inverse=True)
        counts = np.bincount(places, np.floor(weights[weights >= 1])).astype(float)
        return EmpiricalDistribution(distinct, counts)

    def _from_rows(self, node: int) -> ArrayLike:
        (values, weights), add_up = self.cases(node), self._members.add_up
        counted, total = weights > 0, add_up(weights)
        mean = add_up(values[counted] * weights[counted]) / total if total else math.nan
        missing = 0 if self._is_complete else len(self._members.rows(node)) - len(values)
        with np.errstate(invalid="ignore"):
            return mean, math.nan if missing else add_up((values - mean) ** 2 * weights), missing


class Classes(Outcome):
    """A factor response. A node has the weighted share of each class."""

    @property
    def width(self) -> int:
        """The number of classes."""
        return len(self.type.levels)

    def point(self, node: int) -> int:
        """The position of the most frequent class."""
        shares = self.numbers(node)
        return -1 if math.isnan(shares[0]) else int(shares.argmax())

    def panel(self, node: int) -> Panel:
        """Bars."""
        return Bars(self.type.levels, tuple(self.numbers(node)))

    def points(self, nodes: Ints, index: pd.Index) -> pd.Series:
        """The most frequent class, for rows that reached `nodes`."""
        classes = self.type.categorical(by_node(self.point, nodes, np.int32))
        return pd.Series(classes, index, name=self.name, copy=False)

    def distributions(self, nodes: Ints, index: pd.Index) -> pd.DataFrame:
        """The class shares for each row."""
        shares = by_node(self.numbers, nodes, float).reshape(len(nodes), self.width)
        return pd.DataFrame(shares, index, list(self.type.levels), copy=False)

    def _from_rows(self, node: int) -> ArrayLike:
        if (running := self._running_totals) is not None:
            by_class = running[node + self._members.sizes[node]] - running[node]
            totals, weight = by_class[1:], by_class.sum()
        else:
            (classes, weights), weight = self.cases(node), self._members.weight(node)
            totals = np.array(
                [self._members.add_up(weights[classes == k]) for k in range(self.width)]
            )
        # Rows without a response count in the denominator.
        return totals / weight if weight else np.full(self.width, np.nan)

    @functools.cached_property
    def _running_totals(self) -> Floats | None:
        """Those of the leaves before each node, NA first; whole weights add up in any order."""
        responses, weights, fitted, _ = self._members.observed()
        if (weights != np.rint(weights)).any():
            return None
        shape = len(self._members.sizes) + 1, self.width + 1
        cells = (fitted + 1) * shape[1] + responses[self._place].values + 1
        return np.bincount(cells, weights, math.prod(shape)).reshape(shape).cumsum(axis=0)


class Lifetimes(Outcome):
    """A censored response. A node has its median, and a leaf its curve."""

    width = 1

    def curve(self, node: int) -> SurvivalCurve:
        """The Kaplan-Meier estimate."""
        if node not in self._curves:
            below = range(node, node + self._members.sizes[node])
            leaves = [self._curves.get(n) for n in below if self._members.sizes[n] == 1]
            known = [curve for curve in leaves if curve and curve._source is None]
            if len(known) == len(leaves):
                self._curves[node] = pooled(known)
            else:
                values, weights = self.cases(node, "An inner node's curve under fractional weights")
                self._curves[node] = kaplan_meier(values[:, 0], values[:, 1], weights)
        return self._curves[node]

    def summary(self, nodes: Ints, is_leaf: Bools) -> Summary:
        """The medians, and the curves of the leaves."""
        leaves = np.flatnonzero(is_leaf).tolist()
        curves = {leaf: self.curve(int(nodes[leaf]))._without_rows() for leaf in leaves}
        return super().summary(nodes, is_leaf)._replace(curves=curves)

    def panel(self, node: int) -> Panel:
        """A step curve."""
        return Curve(self.curve(node).time, self.curve(node).surv)

    def distributions(self, nodes: Ints, index: pd.Index) -> pd.Series:
        """A survival curve for each row."""
        return pd.Series(by_node(self.curve, nodes, object), index, name=self.name)

    def _from_rows(self, node: int) -> ArrayLike:
        return [self.curve(node).median]


def outcome_class(column: Column) -> type[Outcome]:
    """The kind of summary that suits a response."""
    if column.type.is_factor:
        return Classes
    return Lifetimes if column.type.kind == "surv" else Numbers


def by_node(summary: Callable[[int], Any], nodes: Ints, dtype: type) -> np.ndarray:
    """The summary of each row's node, computed once for each node."""
    reached = np.flatnonzero(np.bincount(nodes))
    found: np.ndarray = np.array([summary(node) for node in reached.tolist()], dtype=dtype)
    table = np.empty((reached.max(initial=0) + 1, *found.shape[1:]), dtype)
    table[reached] = found
    return table.take(nodes, axis=0)
