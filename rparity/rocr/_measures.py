"""ROCR's measures: Sing, Sander, Beerenwinkel and Lengauer (2005), Bioinformatics 21, 3940-3941."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rparity._core.errors import DataError, listing
from rparity._core.metrics.confusion import TwoByTwo, ratio
from rparity._core.metrics.roc import area_between
from rparity._core.values.arithmetic import mean
from rparity._core.values.arrays import Floats
from rparity._core.values.decimals import NUMBER, read_numbers
from rparity.rocr._prediction import Run


class Options(NamedTuple):
    """The arguments that single measures take."""

    fpr_stop: float
    alpha: float
    cost_fp: float
    cost_fn: float


class Measure(NamedTuple):
    """R's title, and the values for a run."""

    title: str
    values: Callable[[Run, Options], Floats | float]


def _of_counts(title: str, values: Callable[[TwoByTwo], Floats]) -> Measure:
    return Measure(title, lambda run, _: values(run.counts))


def _false_alarms(c: TwoByTwo) -> Floats:
    return c.fp / (c.fp + c.tn)


def _misses(c: TwoByTwo) -> Floats:
    return c.fn / (c.tp + c.fn)


def _positive_calls(c: TwoByTwo) -> Floats:
    return (c.tp + c.fp) / c.total


def _phi(c: TwoByTwo) -> Floats:
    margins = (c.tp + c.fn) * (c.tn + c.fp) * (c.tp + c.fp) * (c.tn + c.fn)
    return ratio(c.tp * c.tn - c.fp * c.fn, np.sqrt(margins))


def _mutual_information(c: TwoByTwo) -> Floats:
    from scipy.special import entr

    def entropy(*counts: Floats) -> Floats:
        return np.sum([entr(count / c.total) for count in counts], axis=0) / math.log(2)

    shared = entropy(c.tp + c.fn, c.tn + c.fp) + entropy(c.tp + c.fp, c.tn + c.fn) - entropy(*c)
    return np.where(np.isnan(_phi(c)), np.nan, shared)


def _f_measure(run: Run, options: Options) -> Floats:
    exact, complete = run.counts.precision, run.counts.sensitivity
    return ratio(1, ratio(options.alpha, exact) + ratio(1 - options.alpha, complete))


def _cost(run: Run, options: Options) -> Floats:
    counts = run.counts
    return (options.cost_fn * counts.fn + options.cost_fp * counts.fp) / counts.total


def _area(run: Run, options: Options) -> float:
    return area_between(_false_alarms(run.counts), run.counts.sensitivity, 0, options.fpr_stop)


def _root_mean_square(run: Run, _: Options) -> float:
    levels = run.labels.levels
    if not all(map(NUMBER.fullmatch, levels)):
        raise DataError(f"This measure needs labels that are numbers, not {listing(levels)}.")
    return math.sqrt(mean((run.scores - read_numbers(levels)[run.labels.values]) ** 2))


def _cross_entropy(run: Run, _: Options) -> float:
    if run.labels.levels != ("0", "1") or run.scores.min() < 0 or run.scores.max() > 1:
        raise DataError("mxe needs the labels 0 and 1, and scores that are probabilities.")
    with np.errstate(divide="ignore"):
        return -mean(np.log(np.where(run.labels.values, run.scores, 1 - run.scores)))


def _sar(run: Run, options: Options) -> Floats:
    whole_area = _area(run, options._replace(fpr_stop=1))
    return (run.counts.accuracy + whole_area + 1 - _root_mean_square(run, options)) / 3


def convex_hull(counts: TwoByTwo) -> tuple[Floats, Floats]:
    """The corners of the ROC curve's upper hull, by Andrew's monotone chain."""
    hull: list[tuple[float, float]] = []
    for x, y in zip(counts.fp.tolist(), counts.tp.tolist(), strict=True):
        while len(hull) > 1:
            (x0, y0), (x1, y1) = hull[-2:]
            if (x1 - x0) * (y - y0) < (y1 - y0) * (x - x0):
                break
            hull.pop()
        hull.append((x, y))
    false, true = np.array(hull).T
    return false / false[-1], true / true[-1]


BY_CUTOFF = {
    "cutoff": Measure("Cutoff", lambda run, _: run.cutoffs),
    "acc": _of_counts("Accuracy", lambda c: c.accuracy),
    "err": _of_counts("Error Rate", lambda c: (c.fp + c.fn) / c.total),
    "fpr": _of_counts("False positive rate", _false_alarms),
    "fall": _of_counts("Fallout", _false_alarms),
    "tpr": _of_counts("True positive rate", lambda c: c.sensitivity),
    "rec": _of_counts("Recall", lambda c: c.sensitivity),
    "sens": _of_counts("Sensitivity", lambda c: c.sensitivity),
    "fnr": _of_counts("False negative rate", _misses),
    "miss": _of_counts("Miss", _misses),
    "tnr": _of_counts("True negative rate", lambda c: c.specificity),
    "spec": _of_counts("Specificity", lambda c: c.specificity),
    "ppv": _of_counts("Positive predictive value", lambda c: c.precision),
    "prec": _of_counts("Precision", lambda c: c.precision),
    "npv": _of_counts("Negative predictive value", lambda c: c.negative_precision),
    "pcfall": _of_counts("Prediction-conditioned fallout", lambda c: ratio(c.fp, c.tp + c.fp)),
    "pcmiss": _of_counts("Prediction-conditioned miss", lambda c: ratio(c.fn, c.tn + c.fn)),
    "rpp": _of_counts("Rate of positive predictions", _positive_calls),
    "rnp": _of_counts("Rate of negative predictions", lambda c: (c.tn + c.fn) / c.total),
    "phi": _of_counts("Phi correlation coefficient", _phi),
    "mat": _of_counts("Matthews correlation coefficient", _phi),
    "mi": _of_counts("Mutual information", _mutual_information),
    "chisq": _of_counts("Chi-square test statistic", lambda c: c.total * _phi(c) ** 2),
    "odds": _of_counts("Odds ratio", lambda c: ratio(c.tp * c.tn, c.fn * c.fp)),
    "lift": _of_counts("Lift value", lambda c: ratio(c.sensitivity, _positive_calls(c))),
    "f": Measure("Precision-Recall F measure", _f_measure),
    "sar": Measure("SAR", _sar),
    "cost": Measure("Explicit cost", _cost),
}
SINGLE = {
    "auc": Measure("Area under the ROC curve", _area),
    "mxe": Measure("Mean cross-entropy", _cross_entropy),
    "rmse": Measure("Root-mean-square error", _root_mean_square),
}
