"""The confusion matrix, the single measures and the summaries, against R."""

import pandas as pd
import pytest

from rparity import ArgumentError, DataError, caret
from rparity._core.model.probe import numbers, text
from rparity.base import table
from scripts.problems._calls import in_r
from tests.samples import sample_data

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

D = sample_data(8, 80)[["two", "grade", "number", "smooth"]]
D = D.assign(
    guess=D["two"].mask(D.index % 3 == 0, "bad").mask(D.index == 7),
    never=D["two"].mask(D.index >= 0, "bad"),
    marked=D["grade"].mask(D.index % 4 == 0, "A").mask(D["grade"] == "B", "C"),
    smooth=D["smooth"].mask(D.index == 3),
    bad=D.index * 37 % 20 / 20,
)


@pytest.mark.parametrize(
    ("predicted", "truth", "options"),
    [
        ("guess", "two", {}),
        ("guess", "two", {"positive": "good", "prevalence": 0.1, "mode": "everything"}),
        ("never", "two", {"positive": "good", "mode": "everything"}),
        ("two", "two", {"dnn": ["said", "was"]}),
        ("marked", "grade", {"mode": "prec_recall"}),
    ],
)
def test_confusion_matrix(golden, predicted, truth, options):
    matrix = caret.confusionMatrix(D[predicted], D[truth], **options)
    of_table = caret.confusionMatrix(table(D[predicted].array, D[truth].array))
    golden(
        None,
        text("print", "cm", lambda: matrix),
        text("digits", "print(cm, digits = 2)", lambda: matrix.format(digits=2)),
        text("table", f"confusionMatrix(table(d${predicted}, d${truth}))", lambda: of_table),
        numbers("overall", "cm$overall", lambda: matrix.overall),
        numbers("byClass", "cm$byClass", lambda: matrix.byClass),
        code=f"cm <- {in_r('confusionMatrix', f'd${predicted}, d${truth}', **options)}",
        packages=["caret"],
        d=D,
    )


def test_single_measures(golden):
    classes = ("d$guess, d$two", D["guess"], D["two"])
    counts = ("table(d$marked, d$grade)", table(D["marked"], D["grade"]))
    values = ("d$smooth, d$number", D["smooth"], D["number"])
    calls = [
        ("sensitivity", classes, {}),
        ("sensitivity", counts, {"positive": ["A", "C"]}),
        ("specificity", classes, {"negative": "bad"}),
        ("posPredValue", classes, {}),
        ("negPredValue", classes, {"prevalence": 0.2}),
        ("precision", counts, {"relevant": "A"}),
        ("recall", classes, {"relevant": "good"}),
        ("F_meas", classes, {"beta": 2}),
        ("postResample", classes, {}),
        ("postResample", values, {}),
        ("RMSE", values, {}),
        ("MAE", values, {"na_rm": True}),
        ("R2", values, {"na_rm": True}),
        ("R2", values, {"na_rm": True, "formula": "traditional"}),
    ]

    def probe(name, given, options):
        r, found = in_r(name, given[0], **options), getattr(caret, name)(*given[1:], **options)
        return numbers(r, r, lambda: pd.Series(found))

    golden(None, *(probe(*call) for call in calls), packages=["caret"], d=D)


def test_summaries(golden):
    held_out = D[["bad"]].assign(good=1 - D["bad"], obs=D["two"], pred=D["guess"])
    probes = [
        numbers(
            f.__name__, f"{f.__name__}(d, levels(d$obs))", lambda f=f: f(held_out, ["bad", "good"])
        )
        for f in (caret.defaultSummary, caret.twoClassSummary, caret.mnLogLoss)
    ]
    golden(None, *probes, packages=["caret"], d=held_out)


@pytest.mark.parametrize("measure", [caret.confusionMatrix, caret.sensitivity, caret.postResample])
def test_predictions_that_do_not_fit_the_truth(measure):
    with pytest.raises(DataError, match=r"has 9 values, but \w+ has 80"):
        measure(D["guess"].head(9), D["two"])
    with pytest.raises(DataError, match=r"'A', 'B', 'C'|'C', 'B', 'A'"):
        measure(D["grade"], D["two"])


def test_other_bad_input():
    with pytest.raises(DataError, match="at least 2 classes, but there is only 'a'"):
        caret.confusionMatrix(["a"], ["a"])
    with pytest.raises(DataError, match="compare them with a threshold"):
        caret.confusionMatrix(D["bad"], D["two"])
    with pytest.raises(DataError, match="must be square"):
        caret.confusionMatrix(table(D["grade"], D["two"]))
    with pytest.raises(ArgumentError, match="Did you mean 'good'"):
        caret.confusionMatrix(D["guess"], D["two"], positive="Good")
