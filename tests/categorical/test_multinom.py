"""Multinomial regression."""

import numpy as np
import pytest

from rparity import ArgumentError, DataError, RQuirkWarning, RWarning, datasets, set_threads
from rparity._core.model.probe import exact, text
from rparity.nnet import multinom
from tests.samples import sample_data
from tests.stats.samples import close, many_rows, shown

DATA = sample_data(2, 90, 0.15)
IRIS = datasets.iris()
FITS = {
    "classes": ("grade ~ smooth + binary", {}),
    "two classes": ("two ~ smooth + rank + offset(exposure)", {"decay": 0.1}),
    "counts": ("cbind(count, whole_weight, status) ~ exposure", {"weights": "real_weight"}),
    "padded": ("several ~ rounded - 1", {"na_action": "na.exclude", "subset": "exposure > 0.7"}),
    "aliased": ("grade ~ smooth + I(2 * smooth)", {"Hess": True, "maxit": 4}),
}


@pytest.mark.parametrize("name", FITS)
def test_fits(golden, name):
    formula, arguments = FITS[name]
    golden(multinom(formula, DATA, trace=False, **arguments))


def test_a_flat_likelihood_has_rs_bits_and_trace(golden):
    m = multinom("Species ~ .", IRIS, trace=False)
    golden(
        m,
        exact("coefficients", "coef(m)", m.coef),
        text("trace", "invisible(update(m, trace = TRUE))", lambda: m.update(trace=True) and None),
    )


def test_inference_and_selection(golden):
    m = multinom(
        "grade ~ smooth + binary + whole", DATA.dropna(), weights="zero_weight", trace=False
    )
    golden(
        m,
        close("apply(confint(m), 2, identity)", m.confint, 1e-6),
        close("head(residuals(m))", lambda: m.residuals().head(6)),
        close("c(AIC(m), BIC(m))", lambda: [m.AIC(), m.BIC()]),
        shown("summary(m, Wald.ratios = TRUE)", lambda: m.summary(Wald_ratios=True)),
        shown("anova(m, update(m, ~ smooth))", lambda: m.anova(m.update("~ smooth"))),
        close("step(m, trace = 0)$anova[-1]", lambda: m.step(trace=0)["anova"].iloc[:, 1:]),
        shown("stepAIC(m)$anova", lambda: print(m.stepAIC()["anova"])),
        packages=["MASS"],
    )


def test_rs_errors_forget_the_contrasts(golden):
    for Hess in (True, False):
        m = multinom(
            "grade ~ binary", DATA, contrasts={"binary": "contr.sum"}, Hess=Hess, trace=False
        )
        golden(m, close("vcov(m)", m.vcov))
    with pytest.warns(RQuirkWarning, match="Hess=True"):
        m.update().vcov()


def test_many_rows_on_any_number_of_threads(golden):
    data, found = many_rows(50_000), []
    try:
        for threads in (1, 3):
            set_threads(threads)
            found.append(multinom("grade ~ smooth + few", data, trace=False))
    finally:
        set_threads(None)
    assert found[0].coef().equals(found[1].coef())
    golden(found[0], close("coef(m)", found[0].coef, 1e-6))


def test_an_empty_class_is_dropped_with_rs_warning():
    with pytest.warns(RWarning, match="group ‘setosa’ is empty"):
        m = multinom("Species ~ Sepal.Width", IRIS.tail(100), trace=False)
    assert m.lev == ["versicolor", "virginica"]


@pytest.mark.filterwarnings("ignore::rparity.RWarning")
@pytest.mark.parametrize(
    ("formula", "arguments", "error", "message"),
    [
        ("Species ~ 1", {"subset": "1:50"}, DataError, "two or more classes"),
        ("Species ~ I(1 / (Sepal.Width - 3))", {}, DataError, "infinite values"),
        ("cbind(Sepal.Width, -Petal.Width) ~ 1", {}, DataError, "cannot be negative"),
        ("Species ~ .", {"MaxNWts": 10}, ArgumentError, r"too many \(18\) weights"),
        ("Species ~ .", {"decay": -1}, ArgumentError, "decay must be"),
        ("Species ~ .", {"weights": np.zeros(150)}, DataError, "weight of zero"),
    ],
)
def test_bad_input(formula, arguments, error, message):
    with pytest.raises(error, match=message):
        multinom(formula, IRIS, trace=False, **arguments)
