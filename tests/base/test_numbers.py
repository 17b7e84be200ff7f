import numpy as np
import pandas as pd
import pytest

from rparity import base
from rparity._core.model.probe import exact, labels, text
from rparity._core.values.decimals import exact_literal, read_numbers
from rparity._core.values.layout import matrix_lines, named_vector_lines, vector_lines

with base.seeded(1):
    _digits = base.sample(199_999, 120) - 100_000
TIES = pd.DataFrame({"x": [float(f"{d // 10}5e{i % 12 - 8}") for i, d in enumerate(_digits)]})
VECTORS = [
    [100000.0],
    [110000.0],
    [0.0001],
    [0.0001234],
    [1234.5678],
    [99999.2, 1.0],
    [9999.9999],
    [1, 10.5, 1000],
    [1e-10, 1, 1000],
    [-1.5, np.nan, np.inf, -0.0],
    [1e-300, -2.5],
    [123456789012.0, 0.5],
    [0.1 + 0.2, 1 / 3],
]


def in_r(values):
    cells = [
        "NA" if np.isnan(v) else "Inf" if np.isinf(v) else exact_literal(float(v)) for v in values
    ]
    return f"c({', '.join(cells)})"


@pytest.mark.parametrize("digits", [2, 7, 15])
def test_format(golden, digits):
    golden(
        None,
        *(
            labels(
                str(v), f"format({in_r(v)}, digits = {digits})", lambda v=v: base.format(v, digits)
            )
            for v in VECTORS
        ),
        labels(
            "each",
            f"sapply(data$x, format, digits = {digits})",
            lambda: [base.format(x, digits) for x in TIES["x"]],
        ),
        data=TIES,
    )


def test_format_of_other_types(golden):
    golden(
        None,
        labels("integer", "format(c(100000L, 5L))", lambda: base.format([100000, 5])),
        labels("nsmall", "format(2, nsmall = 2)", lambda: base.format(2.0, nsmall=2)),
        labels("logical", "format(c(TRUE, FALSE))", lambda: base.format([True, False])),
        labels("text", 'format(c("a", "ccc"))', lambda: base.format(["a", "ccc"])),
        labels(
            "fixed", "format(1e-7, scientific = FALSE)", lambda: base.format(1e-7, scientific=False)
        ),
    )


def test_rounding(golden):
    x = TIES["x"]
    golden(
        None,
        *(
            exact(f"round {d}", f"round(data$x, {d})", lambda d=d: base.round(x, d))
            for d in (-2, 0, 1, 3, 6, 14)
        ),
        *(
            exact(f"signif {d}", f"signif(data$x, {d})", lambda d=d: base.signif(x, d))
            for d in (1, 4)
        ),
        exact(
            "zapsmall",
            "zapsmall(c(5, 1.234567, 1e-20), 4)",
            lambda: base.zapsmall([5, 1.234567, 1e-20], 4),
        ),
        data=TIES,
    )


def test_signif_far_from_one(golden):
    data = pd.DataFrame({"x": [float(f"1.234567e{exponent}") for exponent in range(-290, 300, 20)]})
    golden(None, exact("signif", "signif(data$x, 4)", lambda: base.signif(data["x"], 4)), data=data)


def test_p_values(golden):
    vectors = [[1e-20], [1e-20, 0.512], [1e-20, 1.72e-6], [0.1, 0.0001, 1e-27, np.nan, 3e-5]]
    golden(
        None,
        *(
            labels(
                f"{v} {d}", f"format.pval({in_r(v)}, {d})", lambda v=v, d=d: base.format_pval(v, d)
            )
            for v in vectors
            for d in (1, 3, 4, 5)
        ),
    )


def test_literals_reach_r_with_every_bit(golden):
    values = base.runif(60) * [float(f"1e{e}") for e in range(-150, 150, 5)]
    golden(None, exact("values", in_r(values), lambda: values))


def test_console_layout(golden):
    names = [f"name{'é' * (n % 4)}{n}" for n in range(1, 15)]
    cells = [str(37 * n) for n in range(1, 15)]
    golden(
        None,
        text("vector", "noquote(names)", lambda: "\n".join(vector_lines(names))),
        text(
            "named",
            "setNames(37 * 1:14, names)",
            lambda: "\n".join(named_vector_lines(names, cells)),
        ),
        text(
            "matrix",
            'matrix(37 * 1:14, 1, dimnames = list("row", names))',
            lambda: "\n".join(matrix_lines(["row"], names, [[cell] for cell in cells])),
        ),
        code='names <- paste0("name", strrep("é", 1:14 %% 4), 1:14)',
    )


@pytest.mark.parametrize("long_double", [np.longdouble, np.float64], ids=["native", "short"])
def test_decimals_have_rs_bits_on_every_platform(golden, monkeypatch, long_double):
    texts = [f"{value:.6f}e{power}" for power, value in enumerate(base.runif(120), -60)]
    plain = [f"{value:.15f}" for value in base.runif(30_000)]
    texts += [f"{value:.24f}" for value in base.runif(20)] + ["1.7976931348623157e308", "1e23"]
    monkeypatch.setattr(np, "longdouble", long_double)
    read = read_numbers(plain)
    texts += [text for text, value in zip(plain, read, strict=True) if float(text) != value]
    probe = exact("values", "as.numeric(data$x)", lambda: read_numbers(texts))
    golden(None, probe, data=pd.DataFrame({"x": texts}))


def test_format_pads_and_marks_as_in_r(golden):
    cases = {
        "c(1, 10.5), trim = TRUE": base.format([1, 10.5], trim=True),
        "c(1L, 10L), width = 5": base.format([1, 10], width=5),
        "c(-1234567.5, 12, NA), big.mark = ','": base.format([-1234567.5, 12, None], big_mark=","),
        "c(123456L, 1000L), big.mark = ' '": base.format([123456, 1000], big_mark=" "),
        "c('a', 'bcde'), justify = 'centre'": base.format(["a", "bcde"], justify="centre"),
        "c('a', 'bc'), justify = 'r', width = 4": base.format(["a", "bc"], justify="r", width=4),
    }
    golden(None, *(labels(r, f"format({r})", lambda t=texts: t) for r, texts in cases.items()))
