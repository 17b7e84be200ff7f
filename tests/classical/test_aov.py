"""The analysis of variance, and Tukey's comparisons."""

import numpy as np
import pytest

from rparity import ArgumentError, DataError, FormulaError
from rparity._core.model.probe import numbers, text
from rparity.stats import aov
from rparity.stats._classical.studentized_range import range_levels
from tests.classical.asking import CARS, PEOPLE, values

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FITS = {
    "one-way": lambda: aov("Age ~ Pclass", PEOPLE.astype({"Pclass": "category"})),
    "empty cell": lambda: aov("mpg ~ factor(cyl) * factor(vs)", CARS),
    "weighted": lambda: aov("mpg ~ factor(am) + factor(gear)", CARS, weights="wt"),
    "no intercept": lambda: aov("mpg ~ factor(gear) - 1", CARS),
}


@pytest.mark.parametrize("name", FITS)
def test_the_reports_are_rs(golden, name):
    model = FITS[name]()
    last = model._terms.labels[-1]
    golden(
        model,
        text("print", "print(m)", lambda: model),
        text("summary", "summary(m, intercept = TRUE)", lambda: model.summary(intercept=True)),
        text("summary.lm", "summary.lm(m)", model.summary_lm),
        text("Tukey", "TukeyHSD(m)", model.TukeyHSD),
        numbers("coefficients", "coef(m)", model.coef),
        numbers(
            "ordered",
            f"TukeyHSD(m, '{last}', TRUE, 0.9)[[1]]",
            lambda: model.TukeyHSD(last, ordered=True, conf_level=0.9)[last],
            absolute=1e-12,
        ),
    )


def test_the_standard_probes_agree(golden):
    golden(FITS["empty cell"]())


def test_the_plot_has_an_interval_for_each_pair():
    ax = FITS["one-way"]().TukeyHSD().plot()
    assert [label.get_text() for label in ax.get_yticklabels()] == ["2-1", "3-1", "3-2"]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: aov("mpg ~ cyl", CARS).TukeyHSD(), DataError, r"factor\(x\)"),
        (lambda: aov("Age ~ Sex", PEOPLE).TukeyHSD("sex"), ArgumentError, "Did you mean 'Sex'"),
        (lambda: aov("mpg ~ am + Error(cyl)", CARS), FormulaError, "strata"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_the_studentized_range_has_rs_last_digits_at_any_size(golden):
    q = np.array([2, 4, 6.5])
    calls = {
        f"ptukey(c(2, 4, 6.5), 5, {df})": lambda df=df: range_levels(q, 5, df)
        for df in (12, 300, 2677, 9000)
    }
    golden(None, *values(calls, 1e-13))
