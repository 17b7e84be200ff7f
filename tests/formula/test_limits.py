import contextlib
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rparity import FormulaError, RParityError
from rparity._core.formula.deparse import r_code
from rparity._core.formula.evaluate import FUNCTION_NAMES
from rparity._core.formula.parser import parse_expression
from rparity._core.formula.quote import quote
from rparity._core.formula.syntax import Name, String
from rparity.formula import model_frame

DATA = pd.DataFrame(
    {
        "y": [1.0, 2.5, 3.0, 0.0, 7.0],
        "x": [0.5, np.nan, -2, np.inf, 1],
        "f": pd.Categorical(["a", "b", None, "a", "b"]),
        "s": list("pqrpq"),
        "d": pd.date_range("2020-01-01", periods=5),
    }
)
WIDE = pd.DataFrame(np.eye(41), columns=["y", *(f"x{j}" for j in range(40))])
SIGNS = [*"+-*/^:<>&|", "%in%", "%%", "%/%", "==", "!=", "<=", "**"]
ATOMS = [
    *DATA,
    ".",
    "0",
    "1",
    "2",
    "1e308",
    "1e999",
    "0.5",
    "3L",
    "'a'",
    '""',
    "TRUE",
    "NA",
    "NULL",
]

expressions = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from(SIGNS), inner),
        st.builds("{}({})".format, st.sampled_from(["", "-", "!"]), inner),
        st.builds(
            "{}({})".format,
            st.sampled_from(FUNCTION_NAMES),
            st.lists(inner, max_size=3).map(", ".join),
        ),
    ),
    max_leaves=6,
)
soups = st.lists(st.sampled_from([*SIGNS, *ATOMS, *"(),=~!`'\"\\ $#", "log(", "::"])).map("".join)


@settings(max_examples=600)
@given(st.one_of(st.text(), soups, expressions, expressions.map("I({})".format)))
def test_any_text_is_a_frame_or_an_rparity_error(text):
    with contextlib.suppress(RParityError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert len(model_frame(f"y ~ {text}", DATA, na_action="na.pass")) == len(DATA)


@settings(max_examples=200)
@given(expressions)
def test_written_code_reads_back_the_same(text):
    expression = parse_expression(text)
    assert parse_expression(r_code(expression, cutoff=10)) == expression


@settings(max_examples=200)
@given(st.text(min_size=1))
def test_any_name_or_string_stays_one_token(text):
    assert parse_expression(r_code(Name(text))) == Name(text)
    assert parse_expression(r_code(String(text))) == String(text)


def test_python_values_become_r_literals():
    value = {"loss": [[0, 1], [2.5, 0]], "split": 'a"b', "on": True, "prior": (0.1, -np.inf)}
    assert r_code(quote(value)) == (
        "list(loss = matrix(c(0, 1, 2.5, 0), nrow = 2, byrow = TRUE), "
        'split = "a\\"b", on = TRUE, prior = c(0.1, -Inf))'
    )


@pytest.mark.parametrize(
    ("right", "message"),
    [
        ("(" * 5000 + "x0" + ")" * 5000, "more than 100 deep"),
        ("-" * 5000 + "x0", "more than 100 deep"),
        ("I(" + "^".join(["x0"] * 5000) + ")", "more than 100 deep"),
        ("x0 + " * 100_000 + "x0", "limit is 200,000"),
        (".^10", "too many terms"),
        (" * ".join(WIDE.columns[1:]), "too many terms"),
        ("I(x0 %in% 1:1e12)", "fewer than 10,000,000"),
        ("poly(x0, 1e9, raw = TRUE)", "between 1 and 1,000"),
    ],
    ids=lambda value: value[:12],
)
def test_limits(right, message):
    with pytest.raises(FormulaError, match=message):
        model_frame(f"y ~ {right}", WIDE)


def test_thousands_of_terms_need_no_deep_recursion():
    formula = parse_expression("y ~ " + " + ".join(f"x{j % 40}" for j in range(5000)))
    assert pickle.loads(pickle.dumps(formula)) == formula
    assert list(model_frame(formula, WIDE)) == list(WIDE)
