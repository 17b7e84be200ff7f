"""Scores with their true classes, counted at every cut-off."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.arguments import strict
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, listing, warn
from rparity._core.metrics.confusion import TwoByTwo
from rparity._core.metrics.roc import Tally
from rparity._core.random.strata import by_label
from rparity._core.results import Components, Printout
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector


class Run(NamedTuple):
    """One set of scores, such as a fold's."""

    scores: Floats
    labels: Vector  # an ordered factor: the negative class, then the positive
    cutoffs: Floats
    counts: TwoByTwo


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Printout, Components):
    """What `performance` needs. Each attribute is a list, with an entry for each run."""

    _runs: list[Run]

    @property
    def predictions(self) -> list[Floats]:
        """The scores."""
        return [run.scores for run in self._runs]

    @property
    def labels(self) -> list[pd.Categorical]:
        """The true classes; the second level is the positive one."""
        return [run.labels.categorical() for run in self._runs]

    @property
    def cutoffs(self) -> list[Floats]:
        """Infinity, then the distinct scores, falling. A score at the cut-off is positive."""
        return [run.cutoffs for run in self._runs]

    @property
    def tp(self) -> list[Floats]:
        """The true positives at each cut-off."""
        return [run.counts.tp for run in self._runs]

    @property
    def fp(self) -> list[Floats]:
        """The false positives at each cut-off."""
        return [run.counts.fp for run in self._runs]

    @property
    def tn(self) -> list[Floats]:
        """The true negatives at each cut-off."""
        return [run.counts.tn for run in self._runs]

    @property
    def fn(self) -> list[Floats]:
        """The false negatives at each cut-off."""
        return [run.counts.fn for run in self._runs]

    @property
    def n_pos(self) -> list[int]:
        """The positive cases."""
        return [int(run.counts.fn[0]) for run in self._runs]

    @property
    def n_neg(self) -> list[int]:
        """The negative cases."""
        return [int(run.counts.tn[0]) for run in self._runs]

    @property
    def n_pos_pred(self) -> list[Floats]:
        """The positive calls at each cut-off."""
        return [run.counts.tp + run.counts.fp for run in self._runs]

    @property
    def n_neg_pred(self) -> list[Floats]:
        """The negative calls at each cut-off."""
        return [run.counts.tn + run.counts.fn for run in self._runs]

    def _text(self) -> str:
        content = f"{len(self._runs[0].scores)} data points"
        if len(self._runs) > 1:  # R says "equal lengths" whatever they are
            content = f"{len(self._runs)} cross validation runs (equal lengths)"
        return f"A prediction instance\n  with {content}"


@strict
def prediction(predictions: Any, labels: Any, label_ordering: Any = None) -> Prediction:
    """Count the right and wrong calls of a score at every cut-off.

    Args:
        predictions: Scores, high for the positive class. Several runs, such as folds, are a list
            or dict of them, or the columns of a data frame.
        labels: The true classes, in the same shape.
        label_ordering: The negative class, then the positive. By default the positive one is the
            later in R's sorted order, or the higher of an ordered factor.

    Returns:
        The counts, for `performance`.

    Examples:
        >>> prediction([0.1, 0.4, 0.35, 0.8], [0, 0, 1, 1]).tp[0].tolist()
        [0.0, 1.0, 1.0, 2.0, 2.0]
    """
    scores, classes = _runs(predictions, "predictions"), _runs(labels, "labels")
    if len(scores) != len(classes):
        raise DataError(
            f"predictions has {len(scores)} columns or runs, but labels has {len(classes)}. "
            "Pass only the probabilities of the positive class."
        )
    levels = _levels(classes, label_ordering)
    return Prediction([_run(*pair, levels) for pair in zip(scores, classes, strict=True)])


def _runs(given: Any, name: str) -> list[Vector]:
    if getattr(given, "ndim", 1) == 2:
        given = [values for _, values in pd.DataFrame(given).items()]
    elif isinstance(given, Mapping):
        given = list(given.values())
    is_several = isinstance(given, list | tuple) and len(given) and np.ndim(given[0])
    return [as_vector(values, name) for values in (given if is_several else [given])]


def _levels(runs: list[Vector], ordering: Any) -> tuple[str, ...]:
    first = runs[0]
    factor = by_label(first) if first.kind == "factor" else first.as_factor()
    found = factor.without_unused_levels().levels
    if len(found) != 2:
        raise DataError(f"labels must have two classes, but they have {listing(found) or 'none'}.")
    if ordering is not None:
        given = tuple(map(str, as_vector(ordering, "label_ordering").texts()))
        if sorted(given) != sorted(found):
            raise ArgumentError(f"label_ordering must be the classes {listing(found)}, in order.")
        return given
    if first.kind == "factor" and found != first.without_unused_levels().levels:
        warn(
            f"As in R, the positive class is {found[1]!r}, the later in sorted order, whatever the "
            "order of the levels. Set label_ordering to choose it.",
            RQuirkWarning,
        )
    return found


def _run(scores: Vector, labels: Vector, levels: tuple[str, ...]) -> Run:
    if len(scores) != len(labels):
        raise DataError(f"predictions has {len(scores)} values, but labels has {len(labels)}.")
    if scores.is_coded:
        raise DataError("predictions must be scores, such as probabilities, not predicted classes.")
    for name, values in (("predictions", scores), ("labels", labels)):
        if count := values.missing().sum():
            raise DataError(f"{name} has {count} missing values. Leave those rows out of both.")
    finite = np.isfinite(scores.values)
    if not finite.all():
        warn("As in R, the rows with an infinite score are left out.", RQuirkWarning)
    values, classes = scores.values[finite], labels.as_factor().take(finite)
    if set(classes.without_unused_levels().levels) != set(levels):
        raise DataError(f"Each run must have the two classes {listing(levels)}, and no other.")
    classes = classes.with_levels(levels, "ordered")
    tally = Tally.of(values[classes.values == 0], values[classes.values == 1])
    fn, tn = tally.cases_below[::-1], tally.controls_below[::-1]
    counts = TwoByTwo(tally.cases - fn, tally.controls - tn, fn, tn)
    return Run(values, classes, np.append(np.inf, tally.scores[::-1]), counts)
