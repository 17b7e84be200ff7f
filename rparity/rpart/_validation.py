"""Cross-validation, with R's folds."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from rparity._core.errors import ArgumentError, RQuirkWarning, warn
from rparity._core.random.sampling import draw_from_pool
from rparity._core.random.stream import current_stream
from rparity._core.runtime.job import started
from rparity._core.runtime.threads import thread_count
from rparity._core.values.arithmetic import plain_sum
from rparity._core.values.arrays import Bools, Floats
from rparity.rpart._complexities import distinct_complexities
from rparity.rpart._controls import Xval
from rparity.rpart._grower import Folds, Grower, Grown, Plan
from rparity.rpart._kernels.errors import Scoring, add_errors
from rparity.rpart._kernels.layout import NOISE

# Small folds grow in batches, which spares calls from Python. These are their cells of data.
_FEWEST_IN_A_BATCH, _MOST_IN_A_BATCH = 40_000, 200_000
# What the whole tree costs, in folds, with its competitors and surrogates.
_COST_OF_THE_WHOLE = 2


def draw_folds(xval: Xval, omitted: Bools) -> Folds:
    """The folds of the rows that `na_action` has not `omitted`."""
    rows = len(omitted) - int(np.count_nonzero(omitted))
    if isinstance(xval, int):
        if not xval:
            return Folds(np.zeros(rows, np.int32), 0)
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
    return Folds(np.where((labels < 1) | (labels > size), 0, labels).astype(np.int32), size)


def _in_batches(plans: list[Plan], cells: int) -> list[list[Plan]]:
    """The first is short, as it shares a thread with the whole tree."""
    fair = math.ceil((len(plans) + _COST_OF_THE_WHOLE) / thread_count())
    size = min(max(fair, _FEWEST_IN_A_BATCH // cells), max(1, _MOST_IN_A_BATCH // cells))
    ends = [0, *reversed(range(len(plans), 0, -size))]
    return [plans[start:end] for start, end in itertools.pairwise(ends)]


class Validation:
    """R grows the folds one after another. Here they grow at once, and `settled` checks them."""

    def __init__(self, grower: Grower) -> None:
        self._grower, (labels, folds), response = grower, grower.folds, grower.response
        numbers = range(1, folds + 1)
        if response.weighted:
            totals = [plain_sum(response.weights[labels != k]) for k in (-1, *numbers)]
        else:
            sizes = np.bincount(labels, minlength=folds + 1).tolist()
            totals = [grower.rows, *(grower.rows - sizes[number] for number in numbers)]
        self._total, plans, plan = totals[0], [], grower.whole
        with np.errstate(all="ignore"):
            self._shares = np.divide(totals[1:], totals[:-1])
        for fold, share in zip(numbers, self._shares.tolist(), strict=True):
            prior_time = plan.prior_time and grower.target.prior_time(labels != fold)
            plan = plan._replace(fold=fold, alpha=plan.alpha * share, prior_time=prior_time)
            plans.append(plan)
        self.batches = _in_batches(plans, grower.rows * len(grower.columns.records))

    def settled(
        self, batches: list[Grown], largest: float, thresholds: Floats
    ) -> Iterator[tuple[int, Grown, Floats]]:
        """R's folds in turn: each batch's first fold, trees, and thresholds on each tree's scale.

        What R takes for noise depends on the `largest` improvement of all earlier trees. A batch
        that has used a split that would have been noise is grown again.
        """
        for grown, plans in zip(batches, self.batches, strict=True):
            if not grown.smallest_used > largest * NOISE:
                grown = self._grower.grow(plans, largest)
            first, scaled = plans[0].fold, np.empty((len(plans), len(thresholds)))
            scaled[:] = self._shares[first - 1 :][: len(plans), None]
            scaled[0] *= thresholds
            scaled = scaled.cumprod(axis=0)
            largest, thresholds = max(largest, grown.largest), scaled[-1]
            # A row never moves back up the tree, whatever the order of the thresholds.
            yield first, grown, np.fmin.accumulate(np.fmin(scaled, np.inf), axis=1)

    def whole_tree_and_errors(self, is_large: bool) -> tuple[Grown, Floats]:
        """The summed error at each of the tree's complexities, and its standard error."""
        grower, tasks = self._grower, [[self._grower.whole], *self.batches[::-1]]
        if is_large or len(self.batches) == 1:
            whole, *batches = grower.job.map(grower.grow, tasks)
        else:
            # A pool would take as long to start as it saves, but one more thread pays.
            last = started(lambda: grower.grow(self.batches[-1]))
            whole, *batches = map(grower.grow, [tasks[0], *tasks[2:]])
            batches.insert(0, last.result())
        complexities = distinct_complexities(whole.store.nodes, grower.whole.alpha)
        if len(whole.store.nodes) == 1:
            return whole, np.zeros((2, len(complexities)))
        errors = grower.job.run(lambda: self._errors(batches[::-1], whole.largest, complexities))
        return whole, errors

    def _errors(self, batches: list[Grown], largest: float, complexities: Floats) -> Floats:
        grower, (sums, squares, latest) = self._grower, np.zeros((3, len(complexities)))
        by_roots = grower.target.has_rates and grower.target.parms["method"] == 2
        rows = grower.folds.labels, grower.ends
        scoring = Scoring(
            grower.response, by_roots, *rows, grower.job.signals, sums, squares, latest
        )
        with np.errstate(all="ignore"):
            between = np.sqrt(complexities[:-1] * complexities[1:])
            thresholds = np.concatenate([10 * complexities[:1], between])
            for first, grown, limits in self.settled(batches, largest, thresholds):
                if not grower.job.stopped:
                    add_errors(scoring, first, grown.store.nodes, grown.store.values, limits)
            return np.array([sums, np.sqrt(squares - sums * sums / self._total)])
