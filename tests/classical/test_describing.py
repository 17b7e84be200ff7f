"""Summaries, tables, quantiles and correlations."""

import pickle

import numpy as np
import pandas as pd
import pytest

from rparity import ArgumentError, DataError, RQuirkWarning, stats
from rparity._core.model.probe import numbers
from rparity.base import (
    addmargins,
    addNA,
    expand_grid,
    margin_table,
    mean,
    prop_table,
    rnorm,
    round,
    scale,
    summary,
    table,
)
from rparity.stats import IQR, cor, cov, lm, mad, median, quantile, sd, var, xtabs
from tests.classical.asking import CARS, FRAMES, PEOPLE, texts, values

mpg, wt, cyl, am, gear = (CARS[name] for name in ("mpg", "wt", "cyl", "am", "gear"))
Age, Sex, Pclass = PEOPLE["Age"], PEOPLE["Sex"], PEOPLE["Pclass"]
THREE = table(CARS[["cyl", "am", "gear"]])
GAPPY = PEOPLE[["Age", "Fare"]].assign(k=np.arange(150.0) % 7)
LETTERS = ["a", "b", None, "c", "a"]
SPANS = pd.to_timedelta(pd.Series([0, 3, 10, None, 41]), "D")
DAYS = pd.Timestamp("2021-03-01") + SPANS
IN_R = """
gappy <- cbind(people[c("Age", "Fare")], k = 0:149 %% 7)
three <- table(cars[c("cyl", "am", "gear")])
days <- as.Date("2021-03-01") + c(0, 3, 10, NA, 41)
v <- function() c("a", "b", NA, "c", "a")
"""
CONTEXT = FRAMES | {"code": FRAMES["code"] + IN_R}


def test_summaries(golden):
    mixed = pd.DataFrame({"day": DAYS, "stay": SPANS, "word": LETTERS, "long": SPANS.dt.days > 5})
    calls = {
        "summary(people)": lambda: summary(PEOPLE),
        "summary(people, digits = 2, maxsum = 2)": lambda: summary(PEOPLE, digits=2, maxsum=2),
        "summary(data.frame(day = days, stay = days - days[1], word = v(), "
        "long = c(FALSE, FALSE, TRUE, FALSE, TRUE)))": lambda: summary(mixed),
        "summary(matrix(1:6, 3))": lambda: summary(np.arange(1, 7).reshape(2, 3).T),
        "summary(Age)": lambda: summary(Age),
        "summary(mpg, digits = 2, quantile.type = 6)": lambda: summary(
            mpg, digits=2, quantile_type=6
        ),
        "summary(c(1, Inf, -Inf))": lambda: summary([1, np.inf, -np.inf]),
        "summary(NA_real_)": lambda: summary(np.array([np.nan])),
        "summary(Sex)": lambda: summary(Sex),
        "summary(addNA(v()))": lambda: summary(addNA(LETTERS)),
        "summary(c(TRUE, NA))": lambda: summary([True, None]),
        "summary(v())": lambda: summary(LETTERS),
        "summary(days)": lambda: summary(DAYS),
        "summary(days - days[1])": lambda: summary(SPANS),
        "summary(three)": lambda: summary(THREE),
    }
    golden(None, *texts(calls), **CONTEXT)


def test_a_model_gives_its_own_summary():
    model = lm("mpg ~ wt", CARS)
    assert str(summary(model, correlation=True)) == str(model.summary(correlation=True))


def test_tables(golden):
    calls = {
        "three": lambda: THREE,
        "three[, , '4']": lambda: THREE.xs("4", level="gear"),
        "round(prop.table(three, c(1, 3)), 2)": lambda: round(prop_table(THREE, [1, 3]), 2),
        "margin.table(three, c('gear', 'cyl'))": lambda: margin_table(THREE, ["gear", "cyl"]),
        "addmargins(three, 3)": lambda: addmargins(THREE, 3),
        "addmargins(table(cyl, am), 2, list(list(Most = max)))": lambda: addmargins(
            table(cyl=cyl, am=am), 2, {"Most": max}
        ),
        "table(v(), useNA = 'ifany')": lambda: table(LETTERS, useNA="ifany"),
        "table(v(), exclude = NULL)": lambda: table(LETTERS, exclude=None),
        "table(v(), exclude = 'a')": lambda: table(LETTERS, exclude="a"),
        "table(v(), exclude = c('a', NA))": lambda: table(LETTERS, exclude=["a", None]),
        "table(addNA(v()), useNA = 'always')": lambda: table(addNA(LETTERS), useNA="always"),
        "table(1:5 > 2, 1:5 > 3, v(), useNA = 'i', dnn = c('p', '', 'q'))": lambda: table(
            np.arange(5) > 1, np.arange(5) > 2, LETTERS, useNA="i", dnn=["p", "", "q"]
        ),
        "table(character())": lambda: table([]),
        "xtabs(Age ~ Sex + Pclass, people)": lambda: xtabs("Age ~ Sex + Pclass", PEOPLE),
        "xtabs(Age ~ Sex, people, na.rm = TRUE)": lambda: xtabs("Age ~ Sex", PEOPLE, na_rm=True),
        "xtabs(~ I(Age > 30), people, addNA = TRUE)": lambda: xtabs(
            "~ I(Age > 30)", PEOPLE, addNA=True
        ),
        "xtabs(cbind(mpg, hp) ~ am, cars, cyl > 4)": lambda: xtabs(
            "cbind(mpg, hp) ~ am", CARS, subset="cyl > 4"
        ),
    }
    golden(None, *texts(calls), **CONTEXT)


def test_a_table_of_three_factors_is_a_series():
    assert THREE.dim == (3, 2, 3)
    assert THREE.loc["4", "1", "4"] == THREE.to_array()[0, 1, 1] == 6
    assert str(pickle.loads(pickle.dumps(THREE))) == str(THREE)
    assert "dtype" in str(THREE[THREE > 0])  # no longer a grid, so pandas prints it


def test_statistics_have_rs_bits(golden):
    probabilities = [0, 0.07, 0.29, 1 / 3, 1]
    calls = {
        **{
            f"quantile(Fare[1:100], c(0, 0.07, 0.29, 1/3, 1), type = {k})": lambda k=k: quantile(
                PEOPLE["Fare"][:100], probabilities, type=k
            )
            for k in range(1, 10)
        },
        "c(mean(Age), mean(Age, 0.1, TRUE), median(mpg), sd(mpg), var(Age, na.rm = T))": lambda: [
            *(mean(Age), mean(Age, 0.1, True), median(mpg), sd(mpg), var(Age, na_rm=True))
        ],
        "c(IQR(mpg), mad(mpg), mad(wt, high = TRUE))": lambda: [
            *(IQR(mpg), mad(mpg), mad(wt, high=True))
        ],
        "local({x <- rnorm(3e5, 5); c(mean(x), sd(x), cor(x, x^2))})": lambda: (
            lambda x: [mean(x), sd(x), cor(x, x * x)]
        )(rnorm(300_000, 5)),
        "head(scale(gappy), 7)": lambda: scale(GAPPY).head(7),
        "head(scale(gappy, FALSE), 2)": lambda: scale(GAPPY, center=False).head(2),
        "cov(gappy, use = 'complete')": lambda: cov(GAPPY, use="complete"),
        **{
            f"cor(gappy, use = '{use}', method = '{method}')": lambda use=use, method=method: cor(
                GAPPY, use=use, method=method
            )
            for use in ("everything", "complete", "pairwise")
            for method in ("pearson", "kendall", "spearman")
        },
    }
    printed = {
        "quantile(mpg, c(0.001, 1/3, NA))": lambda: quantile(mpg, [0.001, 1 / 3, None]),
        "cor(gappy)": lambda: cor(GAPPY),
    }
    golden(None, *values(calls, 0), *texts(printed), **CONTEXT)


def test_new_data_can_be_scaled_like_the_old():
    scaled = scale(GAPPY)
    again = scale(GAPPY.tail(3), scaled.attrs["scaled:center"], scaled.attrs["scaled:scale"])
    assert again.equals(scaled.tail(3))


def test_a_grid_keeps_the_order_of_its_words():
    grid = expand_grid(["z", "b"], k=[1, 2])
    assert grid.to_dict("list") == {"Var1": ["z", "b", "z", "b"], "k": [1, 1, 2, 2]}
    assert grid["Var1"].cat.categories.tolist() == ["z", "b"]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: table(cyl, usena="ifany"), ArgumentError, "Did you mean 'useNA'"),
        (lambda: table(cyl, am[1:]), DataError, "one length, not 32 and 31"),
        (lambda: table(cyl, dnn=["a", "b"]), ArgumentError, "dnn has 2 names"),
        (lambda: table(*[np.arange(999)] * 3), DataError, "cells"),
        (lambda: prop_table(THREE, 0), ArgumentError, "between 1 and 3"),
        (lambda: margin_table(THREE, "gears"), ArgumentError, "Did you mean 'gear'"),
        (lambda: xtabs("Sex ~ Pclass", PEOPLE), DataError, "must be numeric"),
        (lambda: summary(mpg, digit=3), ArgumentError, "Did you mean 'digits'"),
        (lambda: quantile(Age), DataError, "na_rm=True"),
        (lambda: quantile(mpg, 25), ArgumentError, "not percentages"),
        (lambda: mean(Sex), DataError, "numeric, not factor"),
        (lambda: cor(PEOPLE), DataError, "'Survived' in x must be numeric"),
        (lambda: cor(mpg), ArgumentError, "both x and y"),
        (lambda: cor(mpg, wt[1:]), DataError, "same length"),
        (lambda: scale(GAPPY, [1, 2]), ArgumentError, "3 columns"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_low_mad_around_a_given_centre_counts_missing_values_as_large(golden):
    with pytest.warns(RQuirkWarning, match="missing values"):
        found = stats.mad([1, 5, None, 2], center=0.2, low=True)
    golden(None, numbers("mad", "mad(c(1, 5, NA, 2), center = 0.2, low = TRUE)", lambda: [found]))


def test_quantiles_of_many_values(golden):
    x = np.arange(1, 30_001) * 7919 % 10_007
    calls = {
        "quantile(x)": lambda: quantile(x),
        "quantile(x %/% 999, c(0.9, 0.1), type = 6)": lambda: quantile(
            x // 999, [0.9, 0.1], type=6
        ),
        "quantile(x, 0:20 / 20, type = 2)": lambda: quantile(x, np.arange(21) / 20, type=2),
    }
    golden(None, *values(calls), code="x <- (1:30000 * 7919) %% 10007")
