"""The confusion matrix of predictions, and that of a trained model's resamples."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, number, strict, whole_number
from rparity._core.classical.counts import at_least, binomial_interval, mcnemar
from rparity._core.errors import ArgumentError, DataError, listing, warn
from rparity._core.metrics.confusion import TwoByTwo, accuracy, cross_counts, kappa, ratio
from rparity._core.model.model import Model
from rparity._core.results import Components, Printout, Text
from rparity._core.values.arithmetic import long_sum, round_to
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_g, format_numbers, format_p_values, number_label
from rparity._core.values.frames import as_vector
from rparity._core.values.layout import escaped, matrix_lines, pad_together
from rparity._core.values.table import TwoWayTable
from rparity.caret._measures import (
    chosen_classes,
    class_pair,
    f_measure,
    predictive_values,
    square_table,
)

_TITLES = ("Prediction", "Reference")
_HIDDEN = {
    "sens_spec": ("Precision", "Recall", "F1"),
    "prec_recall": ("Sensitivity", "Specificity", "Pos Pred Value", "Neg Pred Value"),
    "everything": (),
}
# R prints NA, and not NaN, for a rate without a denominator and for what is computed from one.
_RATES_BEHIND = {
    "Sensitivity": ["Sensitivity"],
    "Specificity": ["Specificity"],
    "Pos Pred Value": ["Sensitivity", "Specificity"],
    "Neg Pred Value": ["Sensitivity", "Specificity"],
    "Precision": ["Precision"],
    "Recall": ["Recall"],
    "F1": ["Precision", "Recall"],
    "Balanced Accuracy": ["Sensitivity", "Specificity"],
}
NORMS = {
    "none": "un-normalized aggregated counts",
    "overall": "percentual average cell counts across resamples",
    "average": "average cell counts across resamples",
}


@dataclass(frozen=True, eq=False, repr=False)
class ConfusionMatrix(Printout, Components):
    """Predictions against the truth.

    Attributes:
        table: The counts; rows are predictions.
        positive: The positive one of two classes.
        overall: Accuracy with its interval and tests, and kappa.
        byClass: The measures of the positive class, or with more classes a row for each.
        mode: Which of those are printed.
    """

    table: TwoWayTable
    positive: str | None
    overall: pd.Series
    byClass: pd.Series | pd.DataFrame
    mode: str

    @strict
    def format(self, mode: str | None = None, digits: int = 4) -> Text:
        """What R's `print(x, mode, digits)` shows.

        Args:
            mode: As in `confusionMatrix`.
            digits: The digits of the numbers.

        Returns:
            The text.

        Examples:
            >>> from rparity.caret import confusionMatrix
            >>> matrix = confusionMatrix(["a", "a", "b"], ["a", "b", "b"])
            >>> "F1 : 0.67" in str(matrix.format("prec_recall", digits=2))
            True
        """
        hidden = _HIDDEN[self.mode if mode is None else choice("mode", mode, _HIDDEN)]
        digits = whole_number("digits", digits, 1, 22)
        lines = ["Confusion Matrix and Statistics", "", repr(self.table)]
        pairs = _overall_pairs(self.overall, digits)
        if isinstance(self.byClass, pd.Series):
            pairs += [("", ""), *_cells(self.byClass, hidden, digits).items(), ("", "")]
            pairs += [("'Positive' Class", escaped(str(self.positive))), ("", "")]
            return Text("\n".join([*lines, *_aligned(pairs)]))
        columns = [_cells(values, hidden, digits) for _, values in self.byClass.iterrows()]
        cells = [list(column.values()) for column in columns]
        lines += ["", "Overall Statistics", *_aligned(pairs), "", "Statistics by Class:", ""]
        return Text("\n".join(lines + matrix_lines([*columns[0]], [*self.byClass.index], cells)))

    def _text(self) -> str:
        return str(self.format())


def _overall_pairs(overall: pd.Series, digits: int) -> list[tuple[str, str]]:
    rounded = zip(overall.index, round_to(overall, digits), strict=True)
    shown = {name: "NaN" if math.isnan(value) else number_label(value) for name, value in rounded}
    p_values = format_p_values(overall[["AccuracyPValue", "McnemarPValue"]], digits)
    return [
        ("Accuracy", shown["Accuracy"]),
        ("95% CI", f"({shown['AccuracyLower']}, {shown['AccuracyUpper']})".replace("NaN", "NA")),
        ("No Information Rate", shown["AccuracyNull"].replace("NaN", "NA")),
        ("P-Value [Acc > NIR]", p_values[0]),
        ("", ""),
        ("Kappa", shown["Kappa"]),
        ("", ""),
        ("Mcnemar's Test P-Value", p_values[1]),
    ]


def _cells(measures: pd.Series, hidden: Sequence[str], digits: int) -> dict[str, str]:
    shown = measures.drop(list(hidden))
    cells = [
        "NA" if measures[_RATES_BEHIND.get(name, [])].isna().any() else cell
        for name, cell in zip(
            shown.index, format_numbers(shown, digits, missing="NaN"), strict=True
        )
    ]
    cells = pad_together([cell.strip() for cell in cells], right=True)
    return dict(zip(shown.index, cells, strict=True))


def _aligned(pairs: list[tuple[str, str]]) -> list[str]:
    labels = pad_together(["", *(label and f"{label} :" for label, _ in pairs)], right=True)
    values = pad_together(["", *(value for _, value in pairs)])
    return [f" {label} {value}" for label, value in zip(labels, values, strict=True)]


@dataclass(frozen=True, eq=False, repr=False)
class ResampledConfusion(Printout, Components):
    """The held-out predictions of a trained model against the truth.

    Attributes:
        table: The cells, on the scale that `norm` names.
        norm: "overall", "average" or "none".
        B: The number of resamples.
        text: The name of the resampling.
    """

    table: TwoWayTable
    norm: str
    B: int
    text: str

    def _text(self) -> str:
        rounded = TwoWayTable(round_to(self.table, 1), *self.table.axes)
        cells = self.table.to_numpy()
        share = format_g(long_sum(cells.diagonal() / long_sum(cells.T.ravel())), 4)
        return "\n".join(
            [
                f"{self.text} Confusion Matrix \n",
                f"(entries are {NORMS[self.norm]})\n ",
                repr(rounded),
                *_aligned([("Accuracy (average)", share)]),
                "",
            ]
        )


@strict
def confusionMatrix(
    data: Any,
    reference: Any = None,
    positive: Any = None,
    dnn: Sequence[str] | None = None,
    prevalence: float | Mapping[str, float] | None = None,
    mode: str = "sens_spec",
    *,
    norm: str | None = None,
) -> Any:
    """Count predictions against the truth, with the usual measures and tests.

    Args:
        data: The predicted classes; or a square table whose rows they are; or a trained model.
        reference: The true classes, paired with `data` by position.
        positive: The positive one of two classes. By default the first.
        dnn: The titles of the table's rows and columns.
        prevalence: The share of positive cases, or with more classes a dict of each one's share,
            if not that in the data.
        mode: The measures to print: "sens_spec", "prec_recall" or "everything".
        norm: For a trained model; see its method of this name.

    Returns:
        A `ConfusionMatrix`, or of a trained model a `ResampledConfusion`.

    Examples:
        >>> matrix = confusionMatrix(["no", "no", "yes"], ["no", "yes", "yes"], positive="yes")
        >>> float(matrix.byClass["Sensitivity"])
        0.5
    """
    if isinstance(data, Model):
        if data.engine != "train":
            raise ArgumentError("data must be predicted classes, a table or a result of train().")
        return data.confusionMatrix(norm or reference or "overall", dnn)
    if norm is not None:
        raise ArgumentError("norm applies only to a result of train().")
    if np.ndim(data) == 2 and np.ndim(reference):
        raise DataError("data has several columns, but must be one of predicted classes.")
    if np.ndim(data) == 2:
        counts, classes = square_table(data)
        positive = reference if positive is None else positive
        titles = [axis.name for axis in pd.DataFrame(data).axes]
        table = titled_table(counts, classes, dnn) if dnn else _table(counts, classes, titles)
    else:
        counts, classes = _counted(data, reference)
        table = titled_table(counts, classes, dnn)
    if len(classes) < 2:
        raise DataError(
            f"There must be at least 2 classes, but there is only {listing(classes) or 'NA'}. "
            "Make the truth a factor with all its levels."
        )
    return _with_measures(table, classes, positive, prevalence, choice("mode", mode, _HIDDEN))


def titled_table(counts: np.ndarray, classes: Sequence[str], dnn: Any) -> TwoWayTable:
    """The table, with the titles that the argument `dnn` asks for."""
    titles = _TITLES if dnn is None else as_vector(dnn, "dnn").texts()
    if len(titles) != 2:
        raise ArgumentError(f"dnn must be two titles, not {dnn!r}.")
    return _table(counts, classes, titles)


def _table(counts: np.ndarray, classes: Sequence[str], titles: Sequence[Any]) -> TwoWayTable:
    return TwoWayTable(counts.copy(), *(pd.Index(classes, name=title) for title in titles))


def _counted(data: Any, reference: Any) -> tuple[np.ndarray, tuple[str, ...]]:
    predicted, truth = class_pair(data, reference)
    unknown = [
        name for name in predicted.without_unused_levels().levels if name not in truth.levels
    ]
    if unknown:
        raise DataError(
            f"data has {listing(unknown)}, which the levels of reference ({listing(truth.levels)}) "
            "lack. Give both the same levels."
        )
    if predicted.levels != truth.levels:
        warn("Levels are not in the same order for reference and data. Refactoring data to match.")
    codes = predicted.with_levels(truth.levels).values
    return cross_counts(codes, truth.values, len(truth.levels)), truth.levels


def _with_measures(
    table: TwoWayTable, classes: Sequence[str], positive: Any, prevalence: Any, mode: str
) -> ConfusionMatrix:
    counts = table.to_numpy()
    hits, called, true = (
        part.astype(float) for part in (counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0))
    )
    outcomes = TwoByTwo(hits, called - hits, true - hits, true.sum() - called - true + hits)
    by_class = _by_class(outcomes, _prevalences(prevalence, classes, outcomes))
    if len(classes) > 2:
        by_class.index = [f"Class: {name}" for name in classes]
        return ConfusionMatrix(table, None, _overall(counts), by_class, mode)
    chosen = chosen_classes("positive", classes[0] if positive is None else positive, classes)
    if chosen.sum() != 1:
        raise ArgumentError(f"positive must be one class, not {positive!r}.")
    place = int(chosen.argmax())
    measures = by_class.iloc[place].rename(None)
    return ConfusionMatrix(table, classes[place], _overall(counts), measures, mode)


def _prevalences(given: Any, classes: Sequence[str], outcomes: TwoByTwo) -> Floats:
    if given is None:
        return outcomes.prevalence
    if len(classes) == 2:
        return np.full(2, number("prevalence", given, 0, 1))
    if isinstance(given, Mapping | pd.Series):
        shares = pd.Series(given)
        by_name = dict(zip(as_vector(shares.index, "prevalence").texts(), shares, strict=True))
        if by_name.keys() == set(classes):
            return np.array([number("prevalence", by_name[name], 0, 1) for name in classes])
    raise ArgumentError(f"prevalence must be a dict with a share for each of {listing(classes)}.")


def _by_class(outcomes: TwoByTwo, prevalence: Floats) -> pd.DataFrame:
    positive_value, negative_value = predictive_values(outcomes, prevalence)
    return pd.DataFrame(
        {
            "Sensitivity": outcomes.sensitivity,
            "Specificity": outcomes.specificity,
            "Pos Pred Value": positive_value,
            "Neg Pred Value": negative_value,
            "Precision": outcomes.precision,
            "Recall": outcomes.sensitivity,
            "F1": f_measure(outcomes),
            "Prevalence": prevalence,
            "Detection Rate": ratio(outcomes.tp, outcomes.total),
            "Detection Prevalence": ratio(outcomes.tp + outcomes.fp, outcomes.total),
            "Balanced Accuracy": (outcomes.sensitivity + outcomes.specificity) / 2,
        }
    )


def _overall(counts: np.ndarray) -> pd.Series:
    right, total = counts.trace(), counts.sum()
    lower = upper = null = p_value = math.nan
    if total and not right % 1 and not total % 1:
        lower, upper = binomial_interval(right, total)
        null = counts.sum(axis=0).max() / total
        p_value = at_least(right, total, null)
    return pd.Series(
        {
            "Accuracy": accuracy(counts),
            "Kappa": kappa(counts),
            "AccuracyLower": lower,
            "AccuracyUpper": upper,
            "AccuracyNull": null,
            "AccuracyPValue": p_value,
            "McnemarPValue": mcnemar(counts).p_value,
        }
    )
