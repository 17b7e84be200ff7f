"""A formula's variables in SQL are those that rparity computes, which other tests hold to R."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from rparity import ArgumentError, DataError, FormulaError, seeded
from rparity._core.formula.design import plan_design
from rparity._core.formula.frame import build_frame
from rparity._core.formula.request import Request
from rparity._core.sql import functions
from rparity._core.sql.query import Query
from rparity._core.sql.variables import Variables
from rparity.base import sample
from rparity.stats import rnorm, runif
from tests.databases import DIALECTS, TABLE, selected

pytestmark = [
    pytest.mark.parametrize("dialect", DIALECTS),
    pytest.mark.filterwarnings("ignore::UserWarning"),
]

LEVELS = ["it's", 'a "b" \\', "${HOME}'); DROP TABLE t; --"]


def rows(seed, spread=1):
    with seeded(seed):
        return pd.DataFrame(
            {
                "y": rnorm(40),
                "x": np.array(rnorm(40)) * spread,
                "a `b'": runif(40),
                "k": sample([0, 1, 2, 5], 40, replace=True),
                "g": sample(LEVELS, 40, replace=True),
                "o": pd.Categorical(sample(list("lmh"), 40, replace=True), list("lmh"), True),
                "flag": np.array(runif(40)) < 0.5,
                "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(sample(40), "D"),
                "time": pd.Timestamp("2020-01-01") + pd.to_timedelta(sample(40), "h"),
            }
        )


TRAINING = rows(1)
NEW = rows(2, 2).astype({"flag": "boolean"})
for place, name in enumerate(NEW.columns):
    NEW[name] = NEW[name].mask(NEW.index == place)
NEW.loc[20:23, "x"] = [0, 0.25, -2.5, 1.5]


def compared(right, dialect, new=NEW):
    frame = build_frame(
        Request.of(f"y ~ {right}", TRAINING, env={"limit": 0.5, "edges": [-9, 0, 9]})
    )
    design = plan_design(frame, {})
    coefficients = np.sqrt(np.arange(2.0, len(design.names) + 2))
    query = Query(TABLE, dialect)
    linear = Variables(query, frame.replay).linear_predictor(design, coefficients)
    found = selected(query.select({"eta": linear}), new, dialect)["eta"].astype(float)
    return (
        found,
        lambda: (
            design.matrix(frame.replay.on(new, frame.variables).variables, len(new)) @ coefficients
        ),
    )


@pytest.mark.parametrize(
    "right",
    [
        "x + `a \\`b'` + k + g + o + flag + day + time",
        "g * o * x - 1",
        "poly(x, 3) * flag + poly(k, 2, raw = TRUE) + scale(x)",
        "ns(x, 4)",
        "bs(x, df = 6) + bs(k, degree = 1, knots = 1)",
        "log(x)",
        "log(k) + log10(k + 1) + log2(k + 1) + log(k + 1, 3) + log1p(k / 1e9)",
        "sqrt(x)",
        "exp(x) + sin(x) + cos(x) + abs(x) + sign(x) + floor(x) + ceiling(x) + as.integer(x)",
        "round(x) + round(x, 1) + round(100 * x, -1)",
        "I(x / k)",
        "I(x^3 - (k - 1) * -x) + I(2^x) + I(k %% 2) + I(x %/% 2) + I(k^-0.5)",
        "pmin(x, k, 1) + pmax(x, k, na.rm = TRUE)",
        "I(x > limit & !flag | k %in% c(1, 5)) + I(0 < x) + is.na(x) + is.na(g)",
        "I(g == \"it's\") + I(o >= 'm') + I(o %in% c('l', NA)) + as.numeric(o)",
        "ifelse(x > 0, x, k) + ifelse(flag, 'yes', g)",
        "factor(k) + factor(k / 3) + factor(flag) + relevel(factor(k), '2')",
        "factor(k, levels = c(5, 1, 0), labels = c('a', 'b', 'a'))",
        "cut(x, edges) + cut(k, c(0, 1, 5), include.lowest = TRUE) + cut(k, 0:5, FALSE, right = F)",
        "interaction(o, flag) + addNA(g)",
        "as.numeric(day) + as.numeric(time) + I(day > '2020-01-20') + I(day - 3)",
    ],
)
def test_the_linear_predictor_is_that_of_the_model_matrix(right, dialect):
    found, expected = compared(right, dialect)
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(found, expected(), rtol=1e-11)


def test_an_unseen_level_gives_null(dialect):
    new = TRAINING.head(3).assign(g=[LEVELS[0], "other", LEVELS[1]], k=[1, 1, 3])
    assert compared("g + factor(k)", dialect, new)[0].isna().tolist() == [False, True, True]


@pytest.mark.parametrize(
    "right",
    ["I(x - mean(x))", "cut(x, 3)", "I(scale(x)^2)", "as.numeric(factor(k))", "I(x * c(1, 2))"],
)
def test_what_depends_on_other_rows_is_refused(right, dialect):
    with pytest.raises(FormulaError, match=r"has no SQL: .*rows"):
        compared(right, dialect)


def test_doubles_arrive_to_the_last_bit(dialect):
    with seeded(1):
        values = np.array(rnorm(1500)).round(8) * 10.0 ** np.resize(np.arange(-20, 20), 1500)
    statement = Query(TABLE, dialect).select({f"v{k}": v for k, v in enumerate(values.tolist())})
    assert selected(statement, TRAINING[["y"]].head(1), dialect).iloc[0].tolist() == values.tolist()


def test_rounding_to_singles_and_the_normal_distribution(dialect):
    x = np.concatenate([np.linspace(-37, 9, 200), 1 + np.arange(1, 9) * 2.0**-24])
    query = Query(TABLE, dialect)
    column = query.kept(query.dialect.number(query.column("x")))
    columns = {"single": query.single(column), "p": functions.normal_cdf(query, column)}
    found = selected(query.select(columns), pd.DataFrame({"x": x}), dialect)
    assert found["single"].tolist() == x.astype(np.float32).tolist()
    np.testing.assert_allclose(found["p"], ndtr(x), rtol=1e-12)


def test_an_absent_column_is_an_error_in_the_database(dialect):
    with pytest.raises(Exception, match=r"column|field"):
        compared("x", dialect, NEW[["y", "k"]])


def test_wrong_names_are_refused(dialect):
    with pytest.raises(ArgumentError, match="table must be a name"):
        Query("", dialect)
    with pytest.raises(ArgumentError, match="dialect cannot be 'oracle'"):
        Query("t", "oracle")
    query = Query("t", dialect.replace("postgres", "sqlite"))  # PostgreSQL can tell
    query.column("x")
    with pytest.raises(DataError, match="cannot tell the columns 'x' and 'X' apart"):
        query.column("X")
