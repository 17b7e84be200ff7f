import pickle

import numpy as np
import pandas as pd
import pytest

from rparity import ArgumentError, DataError, base, datasets
from rparity._core.model.probe import exact, labels, text
from rparity.base import (
    as_factor,
    cut,
    droplevels,
    factor,
    gl,
    interaction,
    ordered,
    prop_table,
    relevel,
    table,
)
from rparity.rpart import rpart
from rparity.stats import lm

ASCII = [
    "_z",
    "<5",
    ">5",
    "10",
    "9",
    "a",
    "A",
    "a b",
    "a_b",
    "a-b",
    "ab",
    "aB",
    "Ab",
    "Z",
    "",
    "NA",
]


@pytest.mark.parametrize(
    "extra", [[], ["é", "e", "Łódź", "lodz", "ß", "東京", "Émile"]], ids=["ascii", "unicode"]
)
def test_levels_are_in_rs_order(golden, extra):
    data = pd.DataFrame({"x": (ASCII + extra)[::-1]})
    golden(
        None,
        labels("levels", "levels(factor(data$x))", lambda: factor(data["x"]).categories),
        data=data,
    )


def test_factor_relevel_and_cut(golden):
    pairs = {
        "factor(c(10, 9, 1e5, 0.1 + 0.2, 0.3, NA))": factor([10, 9, 1e5, 0.1 + 0.2, 0.3, None]),
        'factor(c(1, 0, 2), 0:1, c("no", "yes"))': factor([1, 0, 2], [0, 1], ["no", "yes"]),
        "factor(c(TRUE, NA, FALSE))": factor([True, None, False]),
        'relevel(factor(c("a", "b", "c")), "c")': relevel(["a", "b", "c"], "c"),
        "cut(1:10, 3)": cut(range(1, 11), 3),
        "cut(c(5, 5), 2)": cut([5, 5], 2),
        "cut(c(1, 1.0001), c(1, 1.00005, 2), right = FALSE)": cut(
            [1, 1.0001], [1, 1.00005, 2], right=False
        ),
        "cut(c(-1, 3), c(-Inf, 2, 2.5))": cut([-1, 3], [-np.inf, 2, 2.5]),
        "cut(c(1, 3), c(0, 2, Inf))": cut([1, 3], [0, 2, np.inf]),
    }
    golden(
        None,
        *(
            labels(
                r,
                f"f <- {r}; c(levels(f), as.character(f))",
                lambda f=f: [*f.categories, *f.astype(object)],
            )
            for r, f in pairs.items()
        ),
    )


def test_tables_print_as_in_r(golden):
    d = datasets.titanic().head(150)
    both = table(predicted=d["Embarked"], actual=d["Survived"])
    pairs = {
        "table(sex = Sex)": table(sex=d["Sex"]),
        "table(data$Age)": table(d["Age"]),
        "table(data$Sex, data$Pclass)": table(d["Sex"], d["Pclass"]),
        "table(s = Sex, age = Age)": table(s=d["Sex"], age=d["Age"]),
        'table(data[c("Sex", "Pclass")])': table(d[["Sex", "Pclass"]]),
        "prop.table(table(data$Pclass))": prop_table(table(d["Pclass"])),
        "both": both,
        "prop.table(both)": prop_table(both),
        "prop.table(both, 1)": prop_table(both, 1),
        "round(prop.table(both, 2), 2)": base.round(prop_table(both, 2), 2),
    }
    golden(
        None,
        *(text(r, f"with(data, {r})", lambda t=t: t) for r, t in pairs.items()),
        code="both <- table(predicted = data$Embarked, actual = data$Survived)",
        data=d,
    )


def test_a_table_is_a_pandas_object():
    confusion = table(["a", "b", "b", None], ["a", "b", "a", "a"])
    assert np.diag(confusion).sum() / np.sum(confusion) == 2 / 3
    assert confusion.loc["b", "a"] == 1
    assert confusion.sum(axis=1).tolist() == [1, 2]
    assert "&lt;b&gt;" in table(["<b>"], ["x"])._repr_html_()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: relevel(["north", "south"], "nort"), ArgumentError, "Did you mean 'north'"),
        (lambda: factor([1, 2], labels=["a", "b", "c"]), ArgumentError, "3 values"),
        (lambda: factor([1, 2], [1, 1]), ArgumentError, "repeats '1'"),
        (lambda: factor([1, "a"]), DataError, "'int', 'str'"),
        (lambda: cut(["a"], 2), DataError, "needs numbers"),
        (lambda: cut([1], [1, 1]), ArgumentError, "different numbers"),
        (lambda: table([1], [1, 2]), DataError, "one length"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("dtype", ["int64", "float64", "bool", "Int64", "boolean"])
def test_a_factor_keeps_its_columns_values(dtype):
    column = datasets.mtcars()["am"].astype(int).astype(dtype)
    made, ones = pd.Series(factor(column), column.index), (column == 1).tolist()
    assert (made == column).all()
    assert (column == made).all()
    assert (np.asarray(made) == column.to_numpy()).all()
    for one in (1, True, "TRUE" if "bool" in dtype else "1"):
        assert (made == one).tolist() == made.isin([one]).tolist() == ones
        assert (made.iloc[::-1].copy() != one).tolist() == [not x for x in reversed(ones)]
    assert pd.concat([made, made]).tolist() == 2 * column.tolist()


def test_predicted_classes_equal_the_response(golden):
    cars = datasets.mtcars()
    predicted = rpart("am ~ wt", cars, method="class").predict(cars, type="class")
    in_r = "mean(predict(rpart(am ~ wt, mtcars, method = 'class'), mtcars, 'class') == mtcars$am)"
    golden(None, exact("accuracy", in_r, (predicted == cars["am"]).mean), packages=["rpart"])


def test_own_values_last_through_other_levels():
    assert factor([1, 2], levels=[2, 1, 5]).categories.tolist() == [2, 1, 5]
    assert factor([1, 2], levels=["2", "1"]).categories.tolist() == [2, 1]
    assert relevel(factor([4, 6]), "6").categories.tolist() == [6, 4]
    assert factor([1, 2], labels=["a", "b"]).tolist() == ["a", "b"]
    assert factor([1.5, None], exclude=None).tolist() == [1.5, "<NA>"]
    assert (factor(["1", None, "2"]) == [1, 1, None]).tolist() == [True, False, False]
    assert (factor([10, 9], ordered=True) > "9").tolist() == [True, False]


@pytest.mark.parametrize("dtype", ["int64", "uint64", "Int64", "int64[pyarrow]", "category"])
def test_long_codes_stay_apart(dtype):
    codes = [2**53 + 1, 2**53, 10**15 + 1, 10**15]
    data = pd.DataFrame({"id": pd.Series(codes * 2, dtype=dtype), "y": [1.0, 2, 3, 4] * 2})
    assert factor(data["id"]).tolist() == codes * 2
    model = lm("y ~ factor(id)", data)
    assert model.predict({"id": codes}).tolist() == pytest.approx([1, 2, 3, 4])


def test_other_ways_to_a_factor(golden):
    pairs = {
        "gl(3, 2, 8)": gl(3, 2, 8),
        "gl(2, 1, labels = c('z', 'a'))": gl(2, 1, labels=["z", "a"]),
        "interaction(c(2, 1, NA), c('x', 'y', 'x'))": interaction([2, 1, None], ["x", "y", "x"]),
        "droplevels(iris[1:2, ])$Species": droplevels(datasets.iris().head(2))["Species"].array,
        "as.factor(iris$Species[1:2])": as_factor(datasets.iris()["Species"].head(2)),
        "ordered(c(10, 9))": ordered([10, 9]),
    }
    probes = [labels(r, r, lambda f=f: f) for r, f in pairs.items()]
    probes += [
        labels(f"levels {r}", f"levels({r})", lambda f=f: f.categories) for r, f in pairs.items()
    ]
    golden(None, *probes)


def test_a_models_pickle_names_no_class_for_its_factors():
    cars = datasets.mtcars()
    cars["cyl"] = factor(cars["cyl"])
    assert b"values.categorical" not in pickle.dumps(lm("mpg ~ cyl", cars))
    assert (cars["cyl"] == "6").sum() == 7
