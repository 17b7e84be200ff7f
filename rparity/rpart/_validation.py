"""Cross-validation, with R's folds."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rparity._core.errors import ArgumentError, RQuirkWarning, warn
from rparity._core.random.sampling import draw_from_pool
from rparity._core.random.stream import current_stream
from rparity._core.values.arithmetic import plain_sum
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity.rpart._controls import Xval
from rparity.rpart._grower import Grower, Grown
from rparity.rpart._kernels.errors import SQUARES, SUMS, THRESHOLDS, add_errors
from rparity.rpart._kernels.layout import LEFT, NOISE, RIGHT
from rparity.rpart._kernels.routing import send_down
from rparity.rpart._kernels.splitting import LARGEST_FINITE

# By a node's majority, the side of a row that none of its splits can place.
_HELD_OUT_SIDES = np.array([RIGHT, LEFT, RIGHT])


class Folds(NamedTuple):
    """Each row's fold. Those from 1 to `size` are held out in turn."""

    labels: Ints
    size: int


class Plan(NamedTuple):
    """How one fold is to be grown."""

    number: int
    alpha: float
    share: float  # its training weight over that of the fold before


class Fold(NamedTuple):
    """One fold's tree, and where its held-out rows end in it."""

    grown: Grown
    held_out: Ints  # the rows in one line, and the positions of their nodes in another


def draw_folds(xval: Xval, omitted: Bools) -> Folds:
    """The folds of the rows that `na_action` has not `omitted`."""
    rows = len(omitted) - int(np.count_nonzero(omitted))
    if isinstance(xval, int):
        if not xval:
            return Folds(np.empty(0, np.int32), 0)
        labels = draw_from_pool(current_stream(), rows, rows) % xval + 1
        return Folds(labels.astype(np.int32), min(xval, max(rows, 2)))
    if len(xval) not in (rows, len(omitted)):
        raise ArgumentError(f"xval has {len(xval)} labels, but the fit has {rows} rows.")
    labels = np.array(xval) if len(xval) == rows else np.array(xval)[~omitted]
    size = len(np.unique(labels))
    if size > 1 and (labels.min() < 1 or labels.max() > size):
        warn(
            f"As in R, only the rows whose xval is 1 to {size} are ever held out. "
            "Number the folds from 1, without gaps.",
            RQuirkWarning,
        )
    return Folds(labels, size)


class Validation:
    """R grows the folds one after another. Here they grow at once, and `settled` checks them."""

    def __init__(self, grower: Grower, folds: Folds) -> None:
        self._grower, self._labels = grower, folds.labels
        self.plans: list[Plan] = []
        weights, alpha, numbers = grower.response.weights, grower.alpha, range(1, folds.size + 1)
        self._rows = [(folds.labels == number).nonzero()[0] for number in numbers]
        if grower.response.weighted:
            totals = [plain_sum(weights), *(plain_sum(np.delete(weights, r)) for r in self._rows)]
        else:
            totals = [len(weights), *(len(weights) - len(rows) for rows in self._rows)]
        self._total = totals[0]
        with np.errstate(all="ignore"):
            shares = np.divide(totals[1:], totals[:-1]).tolist()
        for number, share in zip(numbers, shares, strict=True):
            alpha *= share
            self.plans.append(Plan(number, alpha, share))

    def grow(self, plan: Plan, largest: float = 0.0) -> Fold:
        """Grow the fold of one of `plans`."""
        grower, (number, alpha, _) = self._grower, plan
        grown = grower.grow_fold(self._labels != number, alpha, largest)
        held_out = np.array([self._rows[number - 1]] * 2, np.int32)
        if not grower.job.stopped:
            store, use = grown.store, grower.control.usesurrogate
            last_resort = _HELD_OUT_SIDES.take(store.nodes["majority"])
            send_down(grower.columns.records, store, use, LARGEST_FINITE, last_resort, held_out[1])
        return Fold(grown, held_out)

    def settled(
        self, folds: list[Fold], largest: float, thresholds: Floats
    ) -> Iterator[tuple[Fold, Floats]]:
        """R's folds in turn, each with the thresholds on its own scale.

        What R takes for noise depends on the `largest` improvement of all earlier trees. A fold
        that has used a split that would have been noise is grown again.
        """
        for fold, plan in zip(folds, self.plans, strict=True):
            if not fold.grown.smallest_used > largest * NOISE:
                fold = self.grow(plan, largest)
            largest, thresholds = max(largest, fold.grown.largest), thresholds * plan.share
            # A row never moves back up the tree, whatever the order of the thresholds.
            yield fold, np.fmin.accumulate(np.fmin(thresholds, np.inf))

    def errors(self, folds: list[Fold], largest: float, complexities: Floats) -> Floats:
        """The summed error at each of these complexities, and its standard error, as two rows."""
        grower, table = self._grower, np.zeros((4, len(complexities)))
        by_roots = grower.target.has_rates and grower.target.parms["method"] == 2
        with np.errstate(all="ignore"):
            between = np.sqrt(complexities[:-1] * complexities[1:])
            thresholds = np.concatenate([10 * complexities[:1], between])
            for (grown, held_out), table[THRESHOLDS] in self.settled(folds, largest, thresholds):
                tree = grown.store.nodes, grown.store.values
                add_errors(grower.response, by_roots, *tree, held_out, table, grower.job.signals)
            spread = np.sqrt(table[SQUARES] - table[SUMS] * table[SUMS] / self._total)
        return np.array([table[SUMS], spread])
