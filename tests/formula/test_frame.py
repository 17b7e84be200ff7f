import numpy as np
import pandas as pd
import pytest

from rparity import ArgumentError, DataError, FormulaError, RWarning
from rparity._core.formula.deparse import deparse, deparse_lines
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.frame import build_frame
from rparity._core.formula.parser import parse_expression, parse_formula
from rparity._core.formula.request import Request
from rparity._core.formula.terms import expand_terms
from rparity._core.model.probe import exact, labels, numbers
from rparity.formula import model_frame

DATA = pd.DataFrame(
    {
        "y": [1.5, 2.25, 0.1, 4.0, 3.3, 7.0, 2.0, 9.5],
        "x": [0.15, -2.5, 3.7, np.nan, 0.25, 11.0, 6.1, 0.35],
        "k": [3, 1, 2, 2, 100000, 7, 1, 3],
        "a": ["p", "Q", None, "p", "r s", "Q", "p", "é"],
        "f": pd.Categorical(list("uvuwwvuu"), ["w", "u", "v", "unused"]),
        "o": pd.Categorical(list("lmhlmhll"), list("lmh"), ordered=True),
        "lg": [True, False, True, True, False, False, True, False],
        "car wt": [2.0, 3.0, 2.5, 4.0, 1.0, 1.5, 3.5, 2.2],
        "day": pd.date_range("2020-01-30", periods=8),
    }
)

NUMERIC = [
    *("x + k", "x - 2 * y / k", "-x^2", "2^-x", "y^1.7", "y**3", "k %% 2", "x %% 0.1", "x %/% 0.1"),
    *(
        "x %% -2",
        "x > 2 & y < 4",
        "x > 2 | y > 3",
        "!(x > 2)",
        "!x > 2",
        "y * !lg",
        "lg == !k > 2 & !!x",
        'a == "p"',
        "a != 'Q'",
    ),
    *('a < "q"', 'f == "u"', 'o >= "m"', 'a %in% c("p", "Q")', "k %in% 1:2", "x %in% c(NA, 11)"),
    *('k == "3"', "log(y)", "log(y, 2)", "log(y, base = 3)", "log2(y)", "log10(y)", "log1p(y)"),
    *("exp(x)", "sqrt(y)", "abs(x)", "sign(x)", "sin(x)", "cos(y * pi)", "round(x, 1)", "round(x)"),
    *("floor(x)", "ceiling(x)", "pmin(x, y, 3)", "pmax(x, y, na.rm = TRUE)", "y - mean(y)"),
    *("mean(x)", "mean(x, na.rm = T)", "median(y)", "sd(y)", "min(y, k)", "max(k)", "sum(y)"),
    *("ifelse(x > 1, y, 0)", "ifelse(lg, f, 9)", "is.na(a)", "as.numeric(f)", "as.integer(x)"),
    *("as.logical(k - 1)", "as.numeric(as.character(k))", "lg + lg", "cbind(y, k - 1, f)"),
    *("scale(x)", "scale(y, center = FALSE)", "scale(y, 2, scale = F)", "poly(y, 3, raw = TRUE)"),
    *("cut(y, 3, labels = FALSE)", "`car wt` * 1e-3", "as.numeric(day)", 'day > "2020-02-01"'),
    *("3:-1", "0x10 + 1e2 + .5 + 2L"),
]
FACTORS = [
    *("factor(k)", "factor(k + 0)", "factor(x)", "factor(a)", "factor(f)", "as.factor(f)"),
    *("factor(lg)", 'factor(k, levels = c(3, 1), labels = c("c", "a"))', "ordered(k)"),
    *('factor(a, labels = "L")', 'relevel(f, ref = "v")', "relevel(f, 2)", "cut(y, 3)"),
    *("cut(x, c(-Inf, 0.25, Inf))", "cut(y, c(0.1, 2, 9.5), include.lowest = TRUE)"),
    *("cut(y, c(0.1, 2, 9.5), right = FALSE, include.lowest = TRUE)", "cut(k, c(0, 1234, 1e6))"),
    *('cut(y, c(0, 2, 10), c("lo", "hi"))', "interaction(f, lg)", "as.ordered(a)", "factor(day)"),
    *('interaction(a, o, sep = ":", drop = TRUE)', 'factor(ifelse(x > 1, "big", k))'),
]
FORMULAS = [
    *("y ~ .", "y ~ . - a", "log(y) + k ~ .", "y ~ (x + k + a)^2", "y ~ (x + k + a + f)^3 - x:k"),
    *("y ~ x * k * a", "y ~ a / (x + k)", "y ~ x %in% a", "y ~ k:x + x", "y ~ x - 1", "y ~ 0 + x"),
    *("y ~ x - 1 + 1", "y ~ -1 + (x + k):(a + f)", "y ~ offset(k) + x + offset(k):a", "y ~ 1"),
    *("y ~ `car wt` + log(`car wt`)", "y ~ I(x*1000000) + I((x+1)*(k)) + I(k%%2) + I(x/2)"),
    *("y ~ cut(x,c(-1,0.50),right=F) + I(a=='p') + splines::ns(x,df=2)", "y ~ x + (k > 2)"),
    "y ~ . + I(x^2)",
]


def value_of(text):
    return Scope(DATA, {}).evaluate(parse_expression(text))


def test_numeric_expressions_have_rs_bits(golden):
    probes = [
        exact(text, f"with(data, {text})", lambda t=text: value_of(t).values) for text in NUMERIC
    ]
    golden(None, *probes, data=DATA)


def test_factor_expressions_have_rs_levels(golden):
    probes = []
    for text in FACTORS:
        vector = value_of(text)
        probes.append(labels(text, f"with(data, {text})", vector.texts))
        probes.append(
            labels(f"levels {text}", f"with(data, levels({text}))", lambda v=vector: v.levels)
        )
    golden(None, *probes, data=DATA)


def test_terms_are_rs(golden):
    probes = []
    for text in FORMULAS:
        terms = expand_terms(parse_formula(text), list(DATA.columns))
        in_r = f"terms({text}, data = data)"
        ours = [*terms.labels, str(int(terms.intercept)), deparse(terms.formula)]
        described = f'c(labels({in_r}), attr({in_r}, "intercept"), deparse1(formula({in_r})))'
        probes.append(labels(text, described, lambda ours=ours: ours))
    golden(None, *probes, data=DATA)


def test_long_calls_wrap_as_in_r(golden):
    names = [f"variable_{'x' * (n % 7)}{n}" for n in range(14)]
    calls = [
        f"lm(formula = y ~ {' + '.join(names)}, data = data, weights = w)",
        f"glm(formula = y ~ {' * '.join(names[:4])}, family = binomial(link = 'logit'), data = d)",
        f"f(g({', '.join(names)}), {' / '.join(names[:6])}, {' %in% '.join(names[:6])})",
        f"y ~ I({' > 1 & '.join(names)}) + poly({names[3]}, degree = 2, raw = TRUE) + z",
    ]
    golden(
        None,
        *(
            labels(
                str(n), f"deparse(quote({call}))", lambda c=call: deparse_lines(parse_expression(c))
            )
            for n, call in enumerate(calls)
        ),
    )


@pytest.mark.parametrize(
    "term",
    [
        "poly(y, 3)",
        "scale(y)",
        "I(scale(y)^2)",
        "ns(x, df = 3)",
        "ns(y, knots = c(2, 4), Boundary.knots = c(1, 8))",
        "bs(y, df = 5)",
        "bs(y, degree = 2, knots = 3, intercept = TRUE)",
    ],
)
@pytest.mark.filterwarnings("ignore:some 'x' values")
def test_fitted_constants_are_replayed(golden, term):
    new = pd.DataFrame({"y": [-1.0, 3.0, 12.0], "x": [-4.0, np.nan, 5.0]})
    frame = build_frame(Request.of(f"k ~ {term}", DATA, na_action="na.pass"))
    (label,) = frame.variables
    golden(
        None,
        numbers("fit", "unclass(frame[[2]])", lambda: frame.variables[label].values),
        numbers(
            "new",
            "unclass(model.frame(delete.response(terms(frame)), new, na.action = na.pass)[[1]])",
            lambda: frame.replay.on(new, [label]).variables[label].values,
        ),
        code=f"frame <- model.frame(k ~ {term}, data, na.action = na.pass)",
        packages=["splines"],
        data=DATA,
        new=new,
    )


@pytest.mark.parametrize("subset", ["k > 1", "x > 0.2", "c(5, 1, 2, 8)", "-(1:2)"])
def test_subset_comes_before_missing_values(golden, subset):
    frame = build_frame(Request.of("y ~ . - a", DATA, subset=subset))
    golden(
        None,
        exact("rows", "as.numeric(rownames(frame))", lambda: frame.rows + 1),
        labels("note", 'naprint(attr(frame, "na.action"))', frame.missingness_note),
        code=f"frame <- model.frame(y ~ . - a, data, subset = {subset})",
        data=DATA,
    )


def test_subset_takes_masks_row_numbers_and_labels():
    data = DATA.set_axis(list("stuvwxyz"))
    for subset in (data["k"] == 3, [1, 8], pd.Index(["s", "z"])):
        assert model_frame("y ~ k", data, subset=subset).index.tolist() == ["s", "z"]


def test_columns_come_before_env():
    frame = model_frame("y ~ I(k * n)", DATA, env={"n": 2, "k": 0, "unused": object()})
    assert frame["I(k * n)"].tolist() == (2 * DATA["k"]).tolist()


def test_new_data_are_matched_by_label():
    frame = build_frame(Request.of("y ~ f + k", DATA))
    new = frame.replay.on({"f": ["v", None], "k": [1.0, None]}, ["f", "k"]).variables
    assert new["f"].levels == ("w", "u", "v", "unused")
    assert new["f"].texts() == ["v", None]
    with pytest.raises(DataError, match="factor f has new level 'zz'"):
        frame.replay.on({"f": "zz"}, ["f"])
    with pytest.raises(DataError, match="k was integer in the fit, but is character"):
        frame.replay.on({"k": "1"}, ["k"])


def test_an_event_code_that_is_none_becomes_missing():
    with pytest.warns(RWarning, match="Invalid status value"):
        assert len(model_frame("Surv(y, pmin(k, 3)) ~ f", DATA)) == 2


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"formula": "y ~ kk"}, FormulaError, "no column 'kk'.*Did you mean 'k'"),
        ({"formula": "y ~ lgo(k)"}, FormulaError, "'lgo' is not supported.*'log'"),
        ({"formula": "y ~ car wt"}, FormulaError, "back-ticks"),
        ({"formula": "y ~ d$k"}, FormulaError, "without the data frame"),
        ({"formula": "y ~ k + 2"}, FormulaError, "2 cannot be a term"),
        ({"formula": "y ~ log(k"}, FormulaError, "closing bracket"),
        ({"formula": "y + k"}, FormulaError, "needs a ~"),
        ({"formula": "y ~ log(a)"}, FormulaError, r"In log\(a\): numbers are needed"),
        ({"formula": "y ~ poly(x, 2)"}, FormulaError, "missing"),
        ({"formula": "y ~ poly(y, dgree = 2)"}, FormulaError, "Did you mean 'degree'"),
        ({"formula": "y ~ mean(k)"}, FormulaError, "has 1 values, but data has 8 rows"),
        ({"formula": 'y ~ I(__import__("os"))'}, FormulaError, "Unexpected '_'"),
        ({"formula": 'y ~ eval("1")'}, FormulaError, "'eval' is not supported"),
        ({"weights": "-k"}, DataError, "negative.*labelled 0 has -3"),
        ({"weights": [1, 2]}, DataError, "weights has 2 values"),
        ({"weights": DATA["k"][::-1]}, DataError, "another order"),
        ({"subset": [0, 1]}, ArgumentError, "row number 0"),
        ({"subset": "k < 0"}, DataError, "No rows are left"),
        ({"formula": "y ~ x", "na_action": "na.fail"}, DataError, "x is missing.*labelled 3"),
        ({"na_action": "na.omitt"}, ArgumentError, "Did you mean 'na.omit'"),
        ({"weigths": "k"}, ArgumentError, "Did you mean 'weights'"),
    ],
)
def test_errors_name_the_cause(arguments, error, message):
    with pytest.raises(error, match=message):
        model_frame(**{"formula": "y ~ k", "data": DATA, **arguments})
