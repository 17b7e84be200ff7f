import numpy as np
import pandas as pd
import pytest

from rparity import ArgumentError, DataError, RWarning
from rparity._core.formula.coding import C, contrasts, poly
from rparity._core.formula.deparse import deparse
from rparity._core.formula.parser import parse_formula
from rparity._core.formula.update import updated_terms
from rparity._core.model.probe import labels, numbers
from rparity.formula import model_matrix
from rparity.stats import contr_helmert, contr_poly, contr_SAS, contr_sum, contr_treatment

DATA = pd.DataFrame(
    {
        "x": [0.5, -2.5, 3.7, np.nan, 0.25, 11.0, 6.1, 0.35, 2.0],
        "tied": [0, 0, 0, 0, 0, 1, 2, 4, 9],
        "a": ["p", "Q", "r s", "p", "r s", "Q", "p", "Q", None],
        "f": pd.Categorical(list("uvuvvvuuv"), ["v", "u", "unused"]),
        "o": pd.Categorical(list("lmhlmhllm"), list("lmh"), ordered=True),
        "lg": [True, False, True, True, False, False, True, False, True],
        "car wt": [2.0, 3.0, 2.5, 4.0, 1.0, 1.5, 3.5, 2.2, 1.1],
    }
)
FORMULAS = [
    *("~ .", "~ a * x", "~ a:f", "~ 0 + x + a + f", "~ x:a + lg - 1", "~ a / x", "~ o * lg"),
    *("~ x:a:lg + x:a", "~ poly(`car wt`, 2):a", "~ scale(x) + cbind(x, tied) + offset(tied)"),
    *("~ I(x > 1) + factor(tied > 0)", "~ 1", "~ ns(tied, 4)", "~ bs(tied, 5)"),
    "~ bs(tied, knots = 9) + ns(tied, knots = c(0, 3))",
]


def matrix_probes(code, matrix):
    return [
        labels(f"names of {code}", f"colnames({code})", lambda: matrix.columns),
        numbers(code, code, lambda: matrix),
    ]


@pytest.mark.filterwarnings("ignore:shoving")
def test_columns_are_rs(golden):
    probes = []
    for formula in FORMULAS:
        code, matrix = f"model.matrix({formula}, data)", model_matrix(formula, DATA)
        probes += matrix_probes(code, matrix)
        assign = f'attr({code}, "assign")'
        probes.append(numbers(assign, assign, lambda m=matrix: m.attrs["assign"]))
    golden(None, *probes, packages=["splines"], data=DATA)


def test_contrasts_by_name_function_or_matrix(golden):
    named = pd.DataFrame({"first": [1, -1, 0]})
    cases = {
        'a = "contr.sum", lg = "contr.helmert"': {"a": "contr.sum", "lg": "contr_helmert"},
        'a = "contr.SAS"': {"a": "contr.SAS"},
        "a = contr.treatment": {"a": contr_treatment},
        "a = contr.poly": {"a": contr_poly},
        "a = contr.treatment(3, base = 2)": {"a": contr_treatment(3, base=2)},
        "a = cbind(first = c(1, -1, 0))": {"a": named},
        "a = cbind(c(1, 0, 2), c(0, 1, 1))": {"a": [[1, 0], [0, 1], [2, 1]]},
    }
    probes = []
    for code, chosen in cases.items():
        matrix = model_matrix("~ a * lg", DATA, contrasts=chosen)
        probes += matrix_probes(f"model.matrix(~ a * lg, data, list({code}))", matrix)
    golden(None, *probes, data=DATA)


def test_contrast_functions(golden):
    cases = {
        "contr.sum(4)": contr_sum(4),
        "contr.helmert(4)": contr_helmert(list("abcd")),
        "contr.SAS(3)": contr_SAS(3),
        "contr.poly(6)": contr_poly(6),
        "contr.poly(3, scores = c(1, 2, 10))": contr_poly(3, scores=[1, 2, 10]),
        "contr.poly(24)[, 1:4]": contr_poly(24).iloc[:, :4],
    }
    golden(None, *(numbers(code, code, lambda m=m: m) for code, m in cases.items()))


def test_formulas_are_updated_as_in_r(golden):
    cases = [
        *(("y ~ a:b + b + a + z", "~ . - z"), ("y ~ x", "log(.) ~ . * a - 1"), ("y ~ x", "~ 0")),
        *(("y ~ offset(w) + a + b", ". ~ .^2"), ("y + 1 ~ x", ". * 2 ~ . - x"), ("y ~ x", "z ~ .")),
    ]
    probes = []
    for old, change in cases:
        ours = deparse(updated_terms(parse_formula(old), parse_formula(change)).formula)
        code = f"deparse(update({old}, {change}))"
        probes.append(labels(code, code, lambda text=ours: [text]))
    golden(None, *probes)


def test_rows_keep_their_labels_and_missing_values_can_stay():
    matrix = model_matrix("~ a + x", DATA.set_axis(list("ABCDEFGHI")), na_action="na.pass")
    assert list(matrix.index[matrix.isna().any(axis=1)]) == ["D", "I"]
    assert matrix.loc["I", "x"] == 2


@pytest.mark.parametrize(
    ("contrasts", "error", "message"),
    [
        ({"a": "contr.summ"}, ArgumentError, "Did you mean 'contr.sum'"),
        ({"a": [[1], [2]]}, ArgumentError, "has 2 rows, but the factor has 3 levels"),
        ({"a": len}, ArgumentError, "or a matrix of numbers"),
        ({"x": "contr.sum"}, DataError, "x is numeric"),
        ("contr.sum", ArgumentError, "must be a dict"),
    ],
)
def test_bad_contrasts(contrasts, error, message):
    with pytest.raises(error, match=message):
        model_matrix("~ a + x", DATA, contrasts=contrasts)


def test_a_contrast_for_an_absent_variable_is_ignored():
    with pytest.warns(RWarning, match="'b' is absent"):
        model_matrix("~ a", DATA, contrasts={"b": "contr.sum"})


def test_a_factor_needs_two_levels():
    with pytest.raises(DataError, match="2 or more levels, but a has 1"):
        model_matrix("~ a", DATA, subset='a == "p"')


def test_a_matrix_that_is_too_large_is_refused_by_name():
    rows = np.arange(6000)
    data = pd.DataFrame({"id": rows.astype(str), "f": rows % 400, "g": rows % 401})
    with pytest.raises(DataError, match="id has 6,000 levels in 6,000 rows, like an identifier"):
        model_matrix("~ .", data)
    with pytest.raises(DataError, match=r"factor\(f\):factor\(g\) alone gives 160,400"):
        model_matrix("~ factor(f):factor(g)", data)


def test_coding_outside_a_formula(golden):
    cases = {
        "contrasts(data$o)": contrasts(DATA["o"]),
        "contrasts(data$lg)": contrasts(DATA["lg"]),
        "contrasts(C(data$o, helmert, 1))": contrasts(C(DATA["o"], contr_helmert, 1)),
        "contrasts(C(data$o, cbind(1:3)))": contrasts(C(DATA["o"], [[1], [2], [3]])),
        "unclass(poly(data$tied, 3))": poly(DATA["tied"], 3),
    }
    golden(None, *(numbers(code, code, lambda m=m: m) for code, m in cases.items()), data=DATA)
