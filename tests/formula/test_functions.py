"""Functions beyond arithmetic: several variables, contrasts, sequences, text, dates, NA levels."""

import numpy as np
import pandas as pd
import pytest

from rparity import DataError, FormulaError, RQuirkWarning, RWarning, datasets, load_model
from rparity._core.formula.across_rows import across_rows
from rparity._core.formula.deparse import deparse
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.frame import build_frame
from rparity._core.formula.parser import parse_expression
from rparity._core.formula.predictors import check_classes
from rparity._core.formula.request import Request
from rparity._core.model.probe import exact, labels, numbers
from rparity._core.values.vector import Vector
from rparity.base import runif
from rparity.formula import model_frame, model_matrix
from rparity.stats import lm

DATA = pd.DataFrame(
    {
        "y": [1.0, 2, 4, 3, 7, 9, 5, 8, 2.5, 6],
        "a": [0.15, -2.5, 3.7, 1.2, 0.25, 11, 6.1, 0.35, 2, 4.4],
        "b": [3, 1, 2, 2, 9, 7, 1, 3, 5, 8],
        "gap": [1.5, np.nan, 0.2, 0.2, 3, np.nan, 2, 1, 7, 4],
        "g": ["a", "a", "b", "b", None, None, "c", "c", "a", "b"],
        "h": pd.Categorical(list("uvwxuvwxuv")),
        "when": [f"2020-0{month}-1{month}" for month in (1, 2, 3, 4, 5, 6, 7, 8, 9, 1)],
        "day": pd.date_range("2020-01-30", periods=10, freq="3D"),
        "t0": pd.date_range("2020-01-01 06:00", periods=10, freq="7h"),
        "t1": pd.date_range("2020-01-01 09:30", periods=10, freq="11h"),
    }
)
NUMERIC = [
    *("quantile(a)", "quantile(gap, c(0.1, 0.5), na.rm = TRUE)", "quantile(a, 0:3/3, type = 6)"),
    *("seq(0, 1, 0.1)", "seq(0, 1, length.out = 7)", "seq(2, 5)", "seq(4)", "seq(a)"),
    *("seq(9, 1, by = -2.5)", "seq(to = 3, by = 0.7, length = 3)", "seq(2, length = 3)"),
    *("seq_len(3)", "seq_along(a)", "rep(1:2, 3)", "rep(1:2, each = 2, length.out = 5)"),
    *("rep(c(1, 5), c(2, 1))", "rev(a)", "length(a)", "cumsum(a)", "rank(gap)", "rank(b)"),
    *("range(a)", "var(a)", "tan(a)", "asin(1/y)", "acos(1/y)", "atan(a)", "tanh(a)", "expm1(a)"),
    *("trunc(a)", "signif(a, 1)", "qlogis(y/10)", "plogis(a)", "xor(a > 1, gap > 1)"),
    *("is.finite(gap)", "rowSums(cbind(a, b))", "rowMeans(cbind(a, gap), na.rm = TRUE)"),
    *("nchar(g)", "cbind(a, b)[, 2]", 'cbind(a, b, y)[, c("y", "a")]', "cbind(a, b, y)[, -1]"),
    *("a[b]", "a[a > 1]", "-a[2]^2", "c(1, NULL, x = 2)", "cut(a, 3, NULL, TRUE) == '[-2.51,2]'"),
    *("as.Date(when)", "as.Date('3/2/2021 x', '%d/%m/%Y')", "as.Date(b, origin = '2020-01-01')"),
    *("as.Date(t1)", "day - as.Date('2020-01-01')", "day - min(day)", "t1 - t0", "t1 + (t1 - t0)"),
    *("difftime(t1, t0, units = 'mins')", "as.numeric(t1 - t0, units = 'days')", "(t1 - t0) > 9"),
    *("difftime(day, as.Date(when), units = 'weeks')", "day + 2", "scale(cbind(a, gap))"),
]
TEXT = [
    *(
        "paste(g, b)",
        "paste0(h, 1:2)",
        "paste(h, a, sep = '_')",
        "substr(when, 6, 7)",
        "toupper(g)",
    ),
    *("factor(g, exclude = NULL)", "factor(g, exclude = 'a')", "factor(g, exclude = c('a', NA))"),
    *("addNA(h)", "addNA(h, ifany = TRUE)", "addNA(gap)", "factor(addNA(g))", "droplevels(h[1:2])"),
    "factor(g, levels = c(NA, 'b'), exclude = NULL)",
    "cut(a, quantile(a, c(0, 0.5, 1)), include.lowest = TRUE)",
]
TERMS = [
    *("poly(a, b, degree = 2)", "poly(cbind(a, b), 2)", "polym(a, b, degree = 2)"),
    *("poly(a, b, y, degree = 2, raw = TRUE)", "poly(a, b)", "poly(a, 2)[, 2]"),
    *("poly(a, 2, simple = TRUE)", "scale(cbind(a, b))", "C(h, sum)", "C(h, helmert, 2)"),
    *("C(h, base = 2)", "C(h, contr.treatment(4, base = 3))", "C(h, poly, 1)", "C(h, 'contr.SAS')"),
    *("C(h, c(1, -1, 0, 0))", "C(h, cbind(p = c(1, 1, -1, -1)), 1)", "C(h, contr.treatment)"),
    *("factor(g, exclude = NULL)", "addNA(g)", "ns(a, knots = quantile(a, 1:2/3))"),
    *("bs(a, NULL, seq(0, 4, 2))", "as.numeric(as.Date(when))"),
]


def value_of(text):
    return Scope(DATA, {}).evaluate(parse_expression(text))


def test_numbers_have_rs_bits(golden):
    code = "unclass(with(data, {}))"
    probes = [exact(text, code.format(text), lambda t=text: value_of(t).values) for text in NUMERIC]
    golden(None, *probes, data=DATA)


def test_texts_and_levels_are_rs(golden):
    probes = []
    for text in TEXT:
        vector = value_of(text)
        probes.append(labels(text, f"with(data, {text})", vector.texts))
        if vector.is_factor:
            in_r = f"paste(with(data, levels({text})))"
            probes.append(labels(f"levels {text}", in_r, lambda v=vector: v.levels))
    golden(None, *probes, data=DATA)


def test_labels_are_rs(golden):
    probes = [
        labels(text, f"deparse1(quote({text}))", lambda t=text: deparse(parse_expression(t)))
        for text in ("x[,1]", "f(x)[1, ]", "-x[c(1,2)][2]^2", "(a+b)[,'c']")
    ]
    golden(None, *probes)


@pytest.mark.filterwarnings("ignore")
def test_terms_fit_and_predict_as_in_r(golden):
    new, probes = DATA.iloc[[9, 0, 2, 3, 4, 6]], []
    for term in TERMS:
        in_r, model = f"lm(gap ~ {term}, data)", lm(f"gap ~ {term}", DATA)
        probes += [
            labels(f"names {term}", f"names(coef({in_r}))", lambda m=model: m.coef().index),
            numbers(term, f"coef({in_r})", model.coef, tolerance=1e-7),
            numbers(
                f"new {term}",
                f"predict({in_r}, new)",
                lambda m=model: m.predict(new),
                tolerance=1e-7,
            ),
        ]
    golden(None, *probes, packages=["splines"], data=DATA, new=new)


@pytest.mark.parametrize("term", ["as.numeric(t)", "poly(t, 2)", "scale(t)", "ns(t, 2)"])
def test_times_at_midnight_stay_times(golden, term):
    times = ["2024-05-01 06:00", "2024-05-02 18:00", "2024-05-04 09:00", "2024-05-05 12:00"]
    data = pd.DataFrame({"t": pd.to_datetime(times), "y": [1.0, 2, 4, 5]})
    model = lm(f"y ~ {term}", data)
    in_r = f"predict(lm(y ~ {term}, data), list(t = as.POSIXct('2024-05-03', tz = 'UTC')))"
    news = {"timestamp": pd.to_datetime(["2024-05-03"]), "text": ["2024-05-03"]}
    probes = [numbers(name, in_r, lambda t=t: model.predict({"t": t})) for name, t in news.items()]
    golden(None, *probes, packages=["splines"], data=data)


def test_a_timedelta_keeps_the_unit_of_the_fit(golden):
    data = pd.DataFrame({"stay": pd.to_timedelta([2, 7, 4, 11], "D"), "y": [1, 4, 3, 7]})
    model = lm("y ~ stay", data)
    golden(
        None,
        numbers("coefficients", "coef(m)", model.coef),
        numbers(
            "half a day",
            "predict(m, list(stay = as.difftime(0.5, units = 'days')))",
            lambda: model.predict({"stay": pd.to_timedelta([12], "h")}),
        ),
        code="m <- lm(y ~ stay, list(stay = as.difftime(c(2, 7, 4, 11), units = 'days'), "
        "y = c(1, 4, 3, 7)))",
    )


def test_a_difference_of_times_in_another_unit_is_warned_of():
    model = lm("y ~ as.numeric(t1 - t0)", DATA)
    with pytest.warns(RQuirkWarning, match="t1 - t0 is in days .* was in hours"):
        model.predict(DATA.tail(2))


def test_whole_doubles_and_integers_find_the_same_level():
    data = pd.DataFrame({"k": [100000, 100000, 7, 7], "y": [1.0, 3, 5, 7]})
    for column in (data["k"], data["k"].astype(float), data["k"].astype("category")):
        model = lm("y ~ factor(k)", data.assign(k=column))
        for new in (100000, 1e5):
            assert model.predict({"k": new}).item() == pytest.approx(2)


def test_new_rows_need_not_have_the_reference_level():
    for term in ("relevel(factor(h), 'w')", "C(factor(h), sum)"):
        model = lm(f"y ~ {term}", DATA)
        assert model.predict(DATA.head(1)).item() == pytest.approx(model.fitted().iloc[0])


def test_a_matrix_comes_from_env_or_a_dict():
    matrix = DATA[["a", "b"]].to_numpy()
    expected = lm("y ~ a + b", DATA).fitted().to_numpy()[:3]
    spread = pd.DataFrame(matrix[:3], columns=["X.1", "X.2"])
    for model in lm("y ~ X", DATA, env={"X": matrix}), lm("y ~ X", {"y": DATA["y"], "X": matrix}):
        for new in ({"X": matrix[:3]}, {"X": matrix[:3].tolist()}, spread):
            assert model.predict(new).to_numpy() == pytest.approx(expected)
        with pytest.raises(DataError, match="X was a matrix of 2 columns"):
            model.predict({"X": np.ones((2, 3))})
    named = lm("y ~ X", DATA, env={"X": DATA[["a", "b"]]})
    with pytest.warns(RQuirkWarning, match="go by position"):
        named.predict({"X": DATA[["b", "a"]]})


def test_a_model_frame_gives_its_model_matrix():
    formula = "log(y) ~ log(b) + poly(a, 2) + factor(b > 2) + scale(gap)"
    frame = model_frame(formula, DATA)
    pd.testing.assert_frame_equal(model_matrix(formula, frame), model_matrix(formula, DATA))


def test_contrasts_go_with_unused_levels():
    with pytest.warns(RWarning, match="contrasts dropped from factor"):
        assert lm("y ~ C(h, sum)", DATA, subset="h != 'u'").coef().index[1] == "C(h, sum)w"


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("s(wt)", "mgcv"),
        ("rcs(wt, 3)", "rms"),
        ("log(wt, base = NULL)", "base must be one finite number"),
        ("C(cyl, sum)", "needs a factor"),
        ("wt[, 1]", "a vector one"),
        ("cbind(wt, hp)[, 3]", "outside 1 to 2"),
        ("d['wt']", "without its data frame"),
        ("wt[1)", "Unexpected"),
        ("seq(1, 1e12)", "fewer than"),
        ("rep(wt, 1e9)", "10,000,000"),
        ("poly(wt, hp, qsec, degree = 30)", "more than 1,000 columns"),
    ],
)
def test_errors_name_the_cause(term, message):
    with pytest.raises(FormulaError, match=message):
        model_frame(f"mpg ~ {term}", datasets.mtcars())


def test_a_bar_is_no_random_effect():
    with pytest.warns(RQuirkWarning, match=r"\(1 \| cyl\) is no random effect"):
        model_frame("mpg ~ wt + (1 | cyl)", datasets.mtcars())


BY_ROW = [
    *("a", "log(y) ", "poly(a, 2)", "scale(a)", "ns(a, 2)", "I(poly(a, 2, raw = TRUE))", "h"),
    *("cut(a, c(-5, 1, 20))", "cut(a, breaks)", "factor(b)", "I(b %in% 1:3)", "I(a * k)"),
    *("as.Date(t1)", "as.Date(when, '%Y-%m-%d')"),
    *("as.numeric(h)", "relevel(factor(b), '2')", "ifelse(g == 'a', a, 0)", "interaction(h, g)"),
    *("as.numeric(factor(g, c('b', 'a')))", "difftime(t1, t0, units = 'hours')", "I(day - day)"),
]
ACROSS = [
    *("I(t1 - as.Date('2020-01-01'))", "as.Date(when)"),
    *("I(a - mean(a))", "cut(a, 3)", "cut(a, k)", "I(scale(a)^2)", "as.numeric(factor(g))"),
    *("cut(a, quantile(a))", "polym(a, b)", "rank(a)", "I(a * c(1, 2))", "I(a %in% b)", "a[b]"),
    *("factor(g, labels = 'L')", "I(t1 - t0)", "I(a * per_row)", "poly(a, 2)[, 1]", "seq_along(a)"),
]


@pytest.mark.parametrize("term", BY_ROW + ACROSS)
def test_what_looks_across_rows(term):
    env = {"k": 2, "breaks": [-5, 0, 20], "per_row": DATA["y"]}
    frame = build_frame(Request.of(f"y ~ {term}", DATA, na_action="na.pass", env=env))
    (label,) = frame.variables
    assert across_rows(frame.replay, [label]) == [label] * (term in ACROSS)
    if term in BY_ROW:
        alone = frame.replay.on(DATA.iloc[[2]], [label]).variables[label]
        assert alone.values[0] == pytest.approx(frame.variables[label].values[2])


def test_a_saved_model_keeps_types_but_no_identifiers(tmp_path):
    data = DATA.assign(id=pd.Categorical([f"{h}-SECRET{n}" for n, h in enumerate(DATA["h"])]))
    model = lm("y ~ substr(id, 1, 1) + addNA(gap > 1) + as.numeric(t0)", data)
    model.save(tmp_path / "m.json")
    assert "SECRET" not in (tmp_path / "m.json").read_text()
    new = data.assign(t0=data["t0"].dt.normalize())
    assert load_model(tmp_path / "m.json").predict(new).equals(model.predict(new))


def test_the_frame_of_a_model():
    frame = model_frame(lm("log(y) ~ gap", DATA))
    pd.testing.assert_frame_equal(frame, model_frame("log(y) ~ gap", DATA))


def test_an_identifier_is_no_class():
    response = Vector.of_texts([f"id{n}" for n in range(1_500)])
    with pytest.raises(DataError, match="1,500 classes in 1,500 rows"):
        check_classes("id", response)


def test_long_columns_have_the_bits_of_short_ones():
    values = np.append(runif(5_000, 0, 50), [0, np.nan, np.inf, 1e-310, 800])
    data = pd.DataFrame({"x": values})
    for text in map(parse_expression, ("log(x)", "exp(x)")):
        pieces = [
            Scope(data[n : n + 1_001], {}).evaluate(text).values for n in range(0, 5_005, 1_001)
        ]
        np.testing.assert_array_equal(Scope(data, {}).evaluate(text).values, np.concatenate(pieces))


def test_a_large_frame_is_copied_whole():
    data = pd.concat([DATA] * 2_500)
    kept = Request.of("y ~ a", data).data
    pd.testing.assert_frame_equal(kept, data)
    data.iloc[0, 0] = -1
    assert kept["y"].iloc[0] == 1
