"""How the classifiers do on the training cases and on any test cases."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rparity._core.values.arrays import Ints
from rparity.c50._kernels.prediction import winners
from rparity.c50._rule_sets.rules import RuleSet
from rparity.c50._training.cases import Cases
from rparity.c50._training.run import Result
from rparity.c50._voting import add_votes


class Errors(NamedTuple):
    """The rows that are misclassified, their percentage, and the mean cost of all rows."""

    wrong: int
    percent: float
    cost: float | None


class Evaluation(NamedTuple):
    """The numbers in the summary's tables for one set of cases."""

    rows: int
    by_trial: list[Errors]
    overall: Errors
    confusion: Ints  # a row for each true class
    usage: dict[int, float]  # the percentage of rows for each predictor in use, largest first
    bands: list[tuple[int, Errors]]  # the errors of the first so many rules


def evaluations(result: Result) -> dict[str, Evaluation]:
    """For "training" data and, with `sample`, "test" data."""
    found = {"training": _evaluate(result, _as_r_leaves_them(result))}
    return found | ({} if result.test is None else {"test": _evaluate(result, result.test)})


def _as_r_leaves_them(result: Result) -> Cases:
    """When boosting stops early, R overwrites the rows that it had dropped with other rows."""
    if not len(result.ensemble.dropped):
        return result.training
    rows = np.arange(len(result.training))
    for place, row in enumerate(result.ensemble.dropped):
        rows[row] = rows[place]
    return result.training.take(rows)


def _evaluate(result: Result, cases: Cases) -> Evaluation:
    used, by_trial = np.zeros(cases.values.shape, dtype=bool), []
    tallies = np.zeros((len(cases), cases.class_count), dtype=np.float32)
    for classifier in result.classifiers:
        verdicts = classifier.classify(cases.values, used)
        add_votes(tallies, verdicts)
        by_trial.append(_errors(result, cases, verdicts.labels))
    labels = (
        verdicts.labels if len(by_trial) == 1 else winners(tallies, result.classifiers[0].default)
    )
    confusion = np.zeros((cases.class_count, cases.class_count), dtype=np.int64)
    np.add.at(confusion, (cases.classes, labels), 1)
    counts = used.sum(axis=1)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    usage = {p: float(np.float32(100 * counts[p] / len(cases))) for p in order}
    overall = _errors(result, cases, labels)
    return Evaluation(len(cases), by_trial, overall, confusion, usage, _bands(result, cases))


def _errors(result: Result, cases: Cases, labels: Ints) -> Errors:
    count, rows, cost = int((labels != cases.classes).sum()), max(len(cases), 1), None
    if result.costs is not None:
        cost = float(result.costs[labels, cases.classes].sum(dtype=float)) / rows
    return Errors(count, 100 * count / rows, cost)


def _bands(result: Result, cases: Cases) -> list[tuple[int, Errors]]:
    rule_set, *others = result.classifiers
    if others or not isinstance(rule_set, RuleSet):
        return []
    bands = min(result.control.bands, rule_set.size)
    ends = [round(rule_set.size * band / bands) for band in range(1, bands)]
    pairs = zip(ends, rule_set.labels_by_first(ends, cases.values), strict=True)
    return [(end, _errors(result, cases, labels)) for end, labels in pairs]


def boost_results(result: Result, found: dict[str, Evaluation]) -> pd.DataFrame | None:
    """R's component of that name."""
    rows = [
        {"Trial": trial + 1, "Size": result.classifiers[trial].size}
        | {"Errors": errors.wrong, "Percent": float(f"{errors.percent:.1f}")}
        | ({} if errors.cost is None else {"Cost": float(f"{errors.cost:.2f}")})
        | {"Data": f"{name.title()} Set"}
        for name, evaluation in found.items()
        for trial, errors in enumerate(evaluation.by_trial)
    ]
    return pd.DataFrame(rows) if len(result.classifiers) > 1 else None
