"""What the training rows of each node say about one response."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rparity._core.conditional.data import Variable
from rparity._core.conditional.survival import SurvivalCurve, kaplan_meier
from rparity._core.errors import ArgumentError
from rparity._core.trees.view import Bars, BoxPlot, Curve, Panel
from rparity._core.values.arrays import Floats, Ints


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


class Outcome:
    """One response, summarised for any node on demand."""

    def __init__(
        self,
        variable: Variable,
        weights: Floats,
        rows_of: Callable[[int], Ints],
        add_up: Callable[[Floats], float],
    ) -> None:
        self.name, self.vector = variable.name, variable.vector
        self._known = ~variable.vector.missing()
        self._weights, self._rows_of, self._add_up = weights, rows_of, add_up

    def point(self, node: int) -> Any:
        """The node's prediction."""
        raise NotImplementedError

    def panel(self, node: int) -> Panel:
        """The node's picture."""
        raise NotImplementedError

    def points(self, nodes: Ints, index: pd.Index) -> pd.Series:
        """The prediction for rows that reached `nodes`."""
        return pd.Series(by_node(self.point, nodes, float), index, name=self.name)

    def distributions(self, nodes: Ints, index: pd.Index) -> pd.Series | pd.DataFrame:
        """The estimated distribution of the response, for rows that reached `nodes`."""
        raise NotImplementedError

    def is_complete(self, node: int) -> bool:
        """Whether all rows of the node have a response."""
        return bool(self._known[self._rows_of(node)].all())

    def _cases(self, node: int) -> tuple[np.ndarray, Floats]:
        rows = self._rows_of(node)
        rows = rows[self._known[rows]]
        return self.vector.values[rows], self._weights[rows]


class Numbers(Outcome):
    """A numeric response."""

    def point(self, node: int) -> float:
        """The weighted mean."""
        values, weights = self._cases(node)
        counted = weights > 0
        total = self._add_up(weights)
        return self._add_up(values[counted] * weights[counted]) / total if total else math.nan

    def panel(self, node: int) -> Panel:
        """A box plot."""
        return BoxPlot(*self._cases(node))

    def squared_error(self, node: int) -> float:
        """The weighted sum of squares around the mean."""
        rows = self._rows_of(node)
        with np.errstate(invalid="ignore"):
            squares = (self.vector.values[rows] - self.point(node)) ** 2
            return self._add_up(squares * self._weights[rows])

    def distributions(self, nodes: Ints, index: pd.Index) -> pd.Series:
        """An empirical distribution function for each row."""
        if (self._weights % 1).any():
            raise ArgumentError(
                f"As in R, the distribution function of {self.name} needs whole weights. "
                "type='quantile' works with fractions."
            )
        return pd.Series(by_node(self._distribution, nodes, object), index, name=self.name)

    def quantiles(self, nodes: Ints, probabilities: Floats) -> Floats:
        """A row of quantiles for each row."""
        found = by_node(lambda n: self._distribution(n)._quantiles(probabilities), nodes, float)
        return found.reshape(len(nodes), len(probabilities))

    def _distribution(self, node: int) -> EmpiricalDistribution:
        values, weights = self._cases(node)
        # R repeats each value as often as its weight says, less any fraction.
        distinct, places = np.unique(values[weights >= 1], return_inverse=True)
        counts = np.bincount(places, np.floor(weights[weights >= 1])).astype(float)
        return EmpiricalDistribution(distinct, counts)


class Classes(Outcome):
    """A factor response."""

    def shares(self, node: int) -> Floats:
        """The weighted share of each class; rows without a response count in the denominator."""
        classes, weights = self._cases(node)
        totals = np.zeros(len(self.vector.levels))
        for level in np.unique(classes):
            totals[level] = self._add_up(weights[classes == level])
        with np.errstate(invalid="ignore"):
            return totals / self._add_up(self._weights[self._rows_of(node)])

    def point(self, node: int) -> int:
        """The position of the most frequent class."""
        shares = self.shares(node)
        return -1 if np.isnan(shares).all() else int(np.argmax(shares))

    def panel(self, node: int) -> Panel:
        """Bars."""
        return Bars(self.vector.levels, tuple(self.shares(node)))

    def points(self, nodes: Ints, index: pd.Index) -> pd.Series:
        """The most frequent class, for rows that reached `nodes`."""
        classes = self.vector.categorical(by_node(self.point, nodes, int))
        return pd.Series(classes, index, name=self.name)

    def distributions(self, nodes: Ints, index: pd.Index) -> pd.DataFrame:
        """The class shares for each row."""
        shares = by_node(self.shares, nodes, float).reshape(len(nodes), len(self.vector.levels))
        return pd.DataFrame(shares, index, list(self.vector.levels))


class Lifetimes(Outcome):
    """A censored response."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._curves: dict[int, SurvivalCurve] = {}

    def curve(self, node: int) -> SurvivalCurve:
        """The Kaplan-Meier estimate."""
        if node not in self._curves:
            values, weights = self._cases(node)
            self._curves[node] = kaplan_meier(values[:, 0], values[:, 1], weights)
        return self._curves[node]

    def point(self, node: int) -> float:
        """The median survival time."""
        return self.curve(node).median

    def panel(self, node: int) -> Panel:
        """A step curve."""
        return Curve(self.curve(node).time, self.curve(node).surv)

    def distributions(self, nodes: Ints, index: pd.Index) -> pd.Series:
        """A survival curve for each row."""
        return pd.Series(by_node(self.curve, nodes, object), index, name=self.name)


def outcome_class(variable: Variable) -> type[Outcome]:
    """The kind of summary that suits a response."""
    if variable.vector.is_factor:
        return Classes
    return Lifetimes if variable.vector.kind == "surv" else Numbers


def by_node(summary: Callable[[int], Any], nodes: Ints, dtype: type) -> np.ndarray:
    """The summary of each row's node, computed once for each node."""
    places, distinct = pd.factorize(nodes)
    return np.array([summary(node) for node in distinct.tolist()], dtype=dtype)[places]
