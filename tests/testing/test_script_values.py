"""What `RScript` holds equal, and what it says otherwise: the same live and from the file."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from rparity import ArgumentError, datasets, set_seed
from rparity.base import factor, runif, sample, summary, table
from rparity.rpart import rpart, rpart_control
from rparity.stats import glm, t_test
from rparity.survival import Surv
from rparity.testing import MismatchError, RScript

SCRIPT = Path(__file__).parent / "scripts" / "values.R"
GOLDEN = Path(__file__).parents[1] / "fixtures" / "testing" / "script" / "values.json"
CARS, IRIS = datasets.mtcars(), datasets.iris()
PEOPLE = pd.DataFrame(
    {
        "id": 10**10 + np.arange(1, 5),
        "age": [31.0, np.nan, 47.0, 52.0],
        "income": [1234.5678, 2345.6789, 3456.7891, 0.25],
        "name": ["Zoë Quux", "Yann Plugh", None, "NA"],
        "arm": pd.Categorical(["placebo", "drug", "drug", None], ["placebo", "drug"]),
        "ill": pd.array([True, False, None, True]),
        "seen": pd.to_datetime(["2024-05-01", "2024-05-03", None, "2023-12-31"]),
    }
)
GRID = np.arange(1.0, 7).reshape(3, 2).T
BY_CAR = "Map(rep, split(mtcars$qsec, factor(rownames(mtcars), rownames(mtcars))), 1:2)"
QSEC = {car: [qsec] * (1 + n % 2) for n, (car, qsec) in enumerate(CARS.qsec.items())}
BY_CYL = "table(mtcars$cyl, mtcars$am)"


@pytest.fixture(
    scope="module", params=["file", pytest.param("live", marks=pytest.mark.live_r("rpart"))]
)
def r(request):
    return RScript(SCRIPT, golden=GOLDEN if request.param == "file" else None)


def split(size=150):
    set_seed(1)
    return sample(IRIS.index[:size], 100)


EQUAL = [
    (PEOPLE, "people"),
    (PEOPLE.set_axis([*"abcd"]).astype({"age": "Int64", "arm": object}), "people"),
    (pl.from_pandas(PEOPLE[["id", "name"]]), 'people[c("id", "name")]'),
    ({"a": [1, 2], "b_c": ["x", "y"]}, 'data.frame(a = 1:2, b.c = c("x", "y"))'),
    (PEOPLE.iloc[:0], "people[0, ]"),
    (3, "3"),
    (np.float32(0.5), "c(half = 0.5)"),
    (1 / 3 + 1e-12, "1 / 3"),
    ([1, None, np.inf], "c(1, NaN, Inf)"),
    ([1, 1e-17], "c(1, 0.1 + 0.2 - 0.3)"),
    (None, "NULL"),
    (None, "NA_character_"),
    (True, "TRUE"),
    ([], "character()"),
    (range(1, 4), "1:3"),
    ([0, 1], "factor(0:1)"),
    (factor([0, 1]), "0:1"),
    (factor([True, False]), "factor(c(TRUE, FALSE))"),
    (pd.cut([1, 15], [0, 10, 20.5]), "cut(c(1, 15), c(0, 10, 20.5))"),
    (pd.Timestamp("2024-05-01 06:30"), 'as.POSIXct("2024-05-01 06:30", tz = "UTC")'),
    (pd.Timedelta(days=2), 'as.difftime(48, units = "hours")'),
    (GRID, "matrix(1:6, 2)"),
    (GRID.tolist(), "matrix(1:6, 2)"),
    (np.eye(40), "diag(40)"),
    (np.arange(1, 9).reshape(2, 2, 2, order="F"), "array(1:8, c(2, 2, 2))"),
    (table(CARS.cyl, CARS.am), BY_CYL),
    (pd.crosstab(CARS.cyl, CARS.am), BY_CYL),
    (table(CARS.cyl, CARS.am, CARS.vs), "with(mtcars, table(cyl, am, vs))"),
    (CARS.groupby("cyl").mpg.mean(), "tapply(mtcars$mpg, mtcars$cyl, mean)"),
    ({"a": 1, "b": 2}, "c(a = 1, b = 2)"),
    ({"p_value": [1, 2], "n": "x"}, 'list(n = "x", p.value = 1:2)'),
    ([[1], [2, 3]], "list(1, 2:3)"),
    ([1, 2], "list(1, 2)"),
    (QSEC, BY_CAR),
    ("y ~ a+b", "y ~ a + b"),
    (rpart_control(cp=0.2), "rpart.control(cp = 0.2)"),
    (summary(IRIS.iloc[:, 3:]), "summary(iris[4:5])"),
    (Surv([1, 2], [0, 1]), "survival::Surv(1:2, 0:1)"),
    ([1, "b"], 'c(1, "b")'),
    ({"parameter": 31}, "t.test(mtcars$mpg)"),
]


@pytest.mark.parametrize(("value", "expression"), EQUAL, ids=[case[1] for case in EQUAL])
def test_values_that_mean_the_same(r, value, expression):
    r.assert_equal(value, expression)


DIFFERENT = [
    (PEOPLE.assign(id=PEOPLE.id + np.array([0, 0, 1, 0])), "people", "column 'id', differs"),
    (PEOPLE.assign(age=PEOPLE.age.fillna(0)), "people", "column 'age', differs"),
    (
        PEOPLE.assign(income=PEOPLE.income * (1 + 1e-8)),
        "people",
        r"'income', differs(?s:.(?!order))*$",
    ),
    (PEOPLE.assign(name=PEOPLE.name.fillna("NA")), "people", "column 'name', differs"),
    (PEOPLE.assign(seen=PEOPLE.seen + pd.Timedelta(seconds=1)), "people", "column 'seen'"),
    (PEOPLE.assign(age=0, ill=0), "people", "Other columns that differ: 'ill'"),
    (PEOPLE.assign(arm=PEOPLE.arm.astype(object).astype("category")), "people", "level order"),
    (PEOPLE.assign(arm=PEOPLE.arm.cat.add_categories("x")), "people", "other levels"),
    (PEOPLE.assign(age=PEOPLE.age.astype(str)), "people", "numbers in R, and text"),
    (PEOPLE.assign(age=[31, None, "47", 52]), "people", "numbers in R, and text"),
    (PEOPLE[::-1], "people", "the same rows in another order"),
    (PEOPLE[:3], "people", "4 rows and 7 columns in R, and 3 rows and 7 columns"),
    (PEOPLE.rename(columns={"age": "years"}), "people", "only R has 'age'.*Python has 'years'"),
    (PEOPLE.iloc[:, ::-1], "people", "columns in another order"),
    (0.3333, "1 / 3", r"R +0.3333333333333333\n +Python +0.3333"),
    (1, '"1"', "text in R, and numbers"),
    (1, "c(1, 1)", "2 values in R, and 1 value"),
    (np.ones((2, 1)), "c(1, 1)", "2 values in R, and 2 rows and 1 column"),
    (range(3), "1:3", "off by one"),
    (GRID.T, "matrix(1:6, 2)", "2 rows and 3 columns in R"),
    (GRID * [1, 1, 2], "matrix(1:6, 2)", "column 3, differs"),
    (np.eye(40)[::-1], "diag(40)", "differs"),
    (pd.crosstab(CARS.cyl + 1, CARS.am), BY_CYL, "other row names"),
    ({"a": 1, "c": 2}, "c(a = 1, b = 2)", "other names.*values agree"),
    ({"p_value": [1, 3], "n": "x"}, 'list(n = "x", p.value = 1:2)', r"\$p.value differs"),
    ({"n": "x"}, 'list(n = "x", p.value = 1:2)', "only R has 'p.value'"),
    ([[1]], "list(1, 2:3)", "2 parts in R, and 1"),
    (QSEC | {"Valiant": [1, 1]}, BY_CAR, r"\[\[6\]\] differs"),
    ({car.upper(): qsec for car, qsec in QSEC.items()}, BY_CAR, "other names"),
    (0, "NULL", "is NULL in R"),
    (None, "3", "Python +NA"),
    ("y ~ a", "y ~ a + b", "is not 'y ~ a' in R"),
    (rpart_control(cp=0.3), "rpart.control(cp = 0.2)", r"\$cp differs"),
]


@pytest.mark.parametrize(("value", "expression", "message"), DIFFERENT, ids=range(len(DIFFERENT)))
def test_values_that_do_not(r, value, expression, message):
    with pytest.raises(MismatchError, match=message):
        r.assert_equal(value, expression)


def test_tolerances_and_row_names_on_request(r):
    r.assert_equal(0.3333, "1 / 3", rtol=1e-3)
    r.assert_equal(PEOPLE.income + 0.01, "people$income", atol=0.011)
    with pytest.raises(MismatchError):
        r.assert_equal(1 / 3 + 1e-16, "1 / 3", rtol=0)
    r.assert_equal(IRIS.loc[split()], "train", row_names=True)
    with pytest.raises(MismatchError, match="other row names"):
        r.assert_equal(IRIS.loc[split()].reset_index(drop=True), "train", row_names=True)


def test_labels_stand_for_row_numbers(r):
    r.assert_equal(split(), "idx", rows_of=IRIS)
    r.assert_equal(CARS.index[[2, 0]], "cbind(c(3, 1))", rows_of=CARS)
    with pytest.raises(MismatchError, match=r"off by one.*rows_of"):
        r.assert_equal(split(), "idx")


def test_a_parted_stream_is_named(r):
    set_seed(2)
    with pytest.raises(MismatchError, match="stream has parted"):
        r.assert_equal(IRIS.loc[sample(IRIS.index, 100)], "train")
    with pytest.raises(MismatchError) as caught:
        r.assert_equal(IRIS.loc[split()].assign(Species="x"), "train")
    assert "stream" not in str(caught.value)


def test_results_and_their_text(r):
    model, test = glm("am ~ wt", CARS, family="binomial"), t_test(CARS.mpg)
    r.assert_equal(np.exp(model.confint()), "exp(confint(m))", rtol=1e-6)
    r.assert_equal(model.anova(), "anova(m)")
    r.assert_equal(test, "t.test(mtcars$mpg)")
    r.assert_prints(test, "t.test(mtcars$mpg)")
    r.assert_prints(model.summary(), "summary(m)")
    r.assert_prints("n 4", 'cat("n", nrow(people), "\\n")')
    with pytest.raises(MismatchError, match=r"\$statistic differs"):
        r.assert_equal(t_test(CARS.mpg, mu=1), "t.test(mtcars$mpg)")
    with pytest.raises(MismatchError, match="prints another text"):
        r.assert_prints("n  4", 'cat("n", nrow(people), "\\n")')
    with pytest.raises(ArgumentError, match="assert_model"):
        r.assert_equal(model, "t.test(mtcars$mpg)")
    with pytest.raises(ArgumentError, match="no counterpart"):
        r.assert_equal(object(), "3")


def test_the_clock_of_c50_is_no_part_of_its_text(r):
    clock = "C5.0 [Release 2.07 GPL Edition]  \tMon Jan  1 {0}:00:00 2024\nTime: 0.{0} secs".format
    r.assert_prints(clock(11), f"cat({clock(22)!r})")


def test_models(r):
    train = IRIS.loc[split()]
    tree = rpart("Species ~ .", train)
    assert "cptable" in r.assert_model(tree, "tree").compared
    assert "predictions for newdata" in r.assert_model(tree, "tree", newdata=IRIS[::7]).compared
    r.assert_prints(tree.printcp, "printcp(tree)")
    assert "confint" in r.assert_model(glm("am ~ wt", CARS, family="binomial"), "m").compared
    with pytest.raises(MismatchError, match="not R's tree"):
        r.assert_model(rpart("Species ~ .", IRIS.loc[split(149)]), "tree")
    split(), runif(1)
    with pytest.raises(MismatchError, match=r"(?s)cptable.*stream has parted"):
        r.assert_model(rpart("Species ~ .", train), "tree")


def test_a_value_whole(r):
    cars = r["mtcars[1:3, 1:2]"]
    pd.testing.assert_frame_equal(cars, CARS.iloc[:3, :2], check_dtype=False)
    cars.iloc[0, 0] = 0
    assert r["mtcars[1:3, 1:2]"].iloc[0, 0] == 21
    mixed = r['list(f = factor(c("b", NA)), n = c(1L, NA), x = -Inf, none = NULL, t = t.test(1:3))']
    assert mixed["f"].cat.categories.tolist() == ["b"]
    assert mixed["n"].isna().tolist() == [False, True]
    assert (mixed["x"], mixed["none"], mixed["t"]["method"]) == (-np.inf, None, "One Sample t-test")
    assert r["NULL"] is None
    assert repr(r["list(globalenv())"][0]) == "<R object of class environment>"
    with pytest.raises(ArgumentError, match="function"):
        r["mean"]


@pytest.mark.live_r("rpart")
def test_a_live_r_shows_the_row_and_both_values():
    wrong = PEOPLE.set_axis([*"abcd"]).assign(age=[31, None, 48, 53])
    with pytest.raises(MismatchError) as caught:
        RScript(SCRIPT).assert_equal(wrong, "people")
    assert str(caught.value).splitlines() == [
        "people, column 'age', differs from R in 2 of 4 values, first in row 3 (labelled 'c'):",
        "  R       47",
        "  Python  48",
    ]


def test_the_file_holds_nobodys_row():
    document = json.loads(GOLDEN.read_bytes())
    kept = json.dumps([document["values"][key] for key in ("people", "people$income", BY_CAR)])
    for secret in (
        "Quux",
        "Plugh",
        "placebo",
        "1234.5",
        "10000000001",
        "2024-05",
        "Mazda",
        "16.46",
    ):
        assert secret not in kept
