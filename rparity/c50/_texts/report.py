"""The engine's report, which R keeps as `output` and prints as the summary."""

import math
import string
from collections.abc import Iterator

import numpy as np

from rparity._core.values.arrays import Ints
from rparity.c50._texts.rules import rule_set_text
from rparity.c50._texts.tree import length, tree_text
from rparity.c50._training.cases import Schema
from rparity.c50._training.evaluation import Errors, Evaluation
from rparity.c50._training.run import Result
from rparity.c50._training.winnowing import Winnowing
from rparity.c50._voting import DecisionTree

_MOST_CLASSES_IN_MATRIX = 20
_IGNORING = "*** ignoring cases with bad or unknown class"
# By whether there are rules, and whether there are costs.
_HEADINGS = {
    (False, False): ("    Decision Tree   ", "  ----------------  ", "  Size      Errors  "),
    (False, True): (
        "       Decision Tree       ",
        f"  {'-' * 23}  ",
        "  Size      Errors   Cost  ",
    ),
    (True, False): ("        Rules     ", "  ----------------", "    No      Errors"),
    (True, True): ("           Rules         ", f"  {'-' * 23}", "    No      Errors   Cost"),
}


def output(result: Result, evaluations: dict[str, Evaluation]) -> str:
    """The whole report."""
    schema, lines = result.training.schema, list(_opening(result))
    if result.winnowing:
        lines += _winnowing(result.winnowing, schema)
    lines += _classifiers(result)
    for name, evaluation in evaluations.items():
        lines += ["", *[_IGNORING] * (name == "test" and result.has_unknown_classes[1])]
        lines += ["", f"Evaluation on {name} data ({evaluation.rows} cases):", ""]
        lines += [*_error_table(result, evaluation), "", ""]
        lines += _confusion(evaluation.confusion, schema.classes)
        if name == "training" and evaluation.usage:
            lines += ["", "", "\tAttribute usage:", ""]
            usage = evaluation.usage.items()
            lines += (f"\t{share:6.2f}%\t{schema.predictors[p].shown}" for p, share in usage)
        lines += _utility(result, evaluation)
    return "\n".join([*lines, "", "", f"Time: {result.seconds:.1f} secs", ""])


def _opening(result: Result) -> Iterator[str]:
    cases = result.training
    yield from ("", f"C5.0 [Release 2.07 GPL Edition]  \t{result.started.ctime()}", "-" * 31)
    if result.control.bands and result.trials > 1:
        yield "    **  Warning (-u): rule ordering has no effect on boosting"
    yield from ("", f"Class specified by attribute `{result.control.label}'")
    if result.has_unknown_classes[0]:
        yield _IGNORING
    attributes = len(cases.values) + 1 + (cases.weights is not None)
    yield from ("", f"Read {len(cases)} cases ({attributes} attributes) from undefined.data")
    if cases.weights is not None:
        yield "Using relative case weighting"
    if result.costs is not None:
        yield "Read misclassification costs from undefined.costs"


def _winnowing(winnowing: Winnowing, schema: Schema) -> Iterator[str]:
    count, importance = int(winnowing.removed.sum()), winnowing.importance
    yield from ("", f"{count or 'No'} attribute{'s' * (count != 1)} winnowed")
    remaining = np.flatnonzero(importance >= 1)
    if count and len(remaining):
        yield from ("Estimated importance of remaining attributes:", "")
        for predictor in sorted(remaining, key=lambda p: -importance[p]):
            rise = 100 * (importance[predictor] - 1) + 0.5
            # R casts an infinite ratio to an integer.
            shown = -(2**31) if math.isinf(rise) else int(rise)
            percent = "<1" if importance[predictor] < 1.005 else shown
            yield f"{percent:>7}%  {schema.predictors[predictor].shown}"


def _classifiers(result: Result) -> Iterator[str]:
    schema, (built, kept, stop, _) = result.training.schema, result.ensemble
    for trial, classifier in enumerate(built):
        if result.trials > 1:
            yield from ("", f"-----  Trial {trial}:  -----")
        if isinstance(classifier, DecisionTree):
            text = f"Decision tree:\n{tree_text(classifier.tree, schema)}"
        else:
            text = (
                f"Rules:\n{rule_set_text(classifier, schema, trial if result.trials > 1 else None)}"
            )
        yield from ("", text.removesuffix("\n"))
    if stop:
        trials = f"{stop[0]} trial{'s' * (stop[0] != 1)}"
        yield from ("", f"*** boosting reduced to {trials} since last classifier is {stop[1]}")
    if kept == 1 < result.trials:
        yield from ("", "*** boosting abandoned (too few classifiers)")


def _error_table(result: Result, evaluation: Evaluation) -> Iterator[str]:
    is_boosted = len(result.classifiers) > 1
    margins = ("Trial", "-----", "") if is_boosted else ("", "", "")
    headings = _HEADINGS[result.makes_rules, result.costs is not None]
    yield from (f"{margin}\t{heading}" for margin, heading in zip(margins, headings, strict=True))
    yield ""
    for trial, errors in enumerate(evaluation.by_trial):
        row = f"\t  {result.classifiers[trial].size:4d} {_errors(errors)}"
        yield f"{trial:4d}{row}" if is_boosted else f"{row}   <<"
    if is_boosted:
        yield f"boost\t       {_errors(evaluation.overall)}   <<"


def _errors(errors: Errors) -> str:
    cost = "" if errors.cost is None else f"{errors.cost:7.2f}"
    return f"{errors.wrong:4d}({errors.percent:4.1f}%){cost}"


def _confusion(counts: Ints, classes: list[str]) -> Iterator[str]:
    if len(classes) > _MOST_CLASSES_IN_MATRIX:
        yield from _errors_by_class(counts, classes)
        return
    width = max(6, len(str(counts.max() + 100)) + 1)
    letters = [f"({letter})" for letter in string.ascii_lowercase[: len(classes)]]
    yield "\t" + "".join(letter.rjust(width) for letter in letters) + "    <-classified as"
    yield "\t" + ("-" * (width - 2)).rjust(width) * len(classes)
    for letter, name, row in zip(letters, classes, counts.tolist(), strict=True):
        cells = "".join(str(count or "").rjust(width) for count in row)
        yield f"\t{cells}    {letter}: class {name}"


def _errors_by_class(counts: Ints, classes: list[str]) -> Iterator[str]:
    cases, correct = counts.sum(axis=1), counts.diagonal()
    rows = [("Class", "Cases", "False", "False"), ("", "", "Pos", "Neg"), ("-----",) * 4]
    rows += zip(classes, cases, counts.sum(axis=0) - correct, cases - correct, strict=True)
    width = max(length(row[0]) for row in rows)
    for name, *cells in rows:
        yield f"\t  {name}{' ' * (width - length(name))}" + "".join(f" {cell:>7}" for cell in cells)


def _utility(result: Result, evaluation: Evaluation) -> Iterator[str]:
    first, *others = result.classifiers
    if result.control.bands and result.makes_rules and first.size and not others:
        has_costs = result.costs is not None
        yield from ("", "Rule utility summary:", "")
        yield "\tRules\t      Errors" + "   Cost" * has_costs
        yield "\t-----\t      ------" + "   ----" * has_costs
        for end, errors in evaluation.bands:
            yield f"\t{'1-' * (end > 1)}{end}\t {_errors(errors)}"
