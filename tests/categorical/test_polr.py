"""Ordinal regression."""

import numpy as np
import pytest

from rparity import ArgumentError, DataError, FitError, RQuirkWarning, RWarning, datasets
from rparity.mass import addterm, polr, stepAIC
from tests.samples import sample_data
from tests.stats.samples import close, shown

DATA = sample_data(2, 90, 0.15)
FITS = {
    "logistic": ("grade ~ smooth + few", {}),
    "probit": ("several ~ smooth", {"method": "probit", "weights": "real_weight", "Hess": True}),
    "loglog": ("grade ~ binary + offset(exposure / 5)", {"method": "loglog"}),
    "cloglog": ("grade ~ 1", {"method": "cloglog"}),
    "cauchit": ("grade ~ smooth", {"method": "cauchit", "start": [0, -1, 1]}),
    "stopped": ("grade ~ smooth + rank", {"control": {"maxit": 3}, "Hess": True}),
}


@pytest.mark.parametrize("name", FITS)
def test_fits(golden, name):
    formula, arguments = FITS[name]
    golden(polr(formula, DATA, **arguments))


def test_inference_and_selection(golden):
    m = polr("grade ~ smooth + binary + whole", sample_data(5, 90), weights="whole_weight")
    golden(
        m,
        close("confint(m, level = 0.9)", lambda: m.confint(level=0.9), 1e-5),
        close("confint.default(m)", m.confint_default, 1e-5),
        shown(
            "summary(m, digits = 3, correlation = TRUE)",
            lambda: m.summary(digits=3, correlation=True),
        ),
        shown("anova(m, update(m, ~ smooth))", lambda: m.anova(m.update("~ smooth"))),
        shown('drop1(m, test = "Chisq")', lambda: m.drop1(test="Chisq")),
        shown('addterm(m, ~ .^2, test = "Chisq")', lambda: addterm(m, "~ .^2", test="Chisq")),
        shown("stepAIC(m, ~ .^2)$anova", lambda: print(stepAIC(m, "~ .^2")["anova"])),
    )


def test_aliased_columns_are_dropped_and_new_rows_still_predicted(golden):
    with pytest.warns(RWarning, match="rank-deficient"):
        m = polr("grade ~ rounded + I(2 * rounded)", DATA, Hess=True)
    golden(m, r_fails_on=["probabilities", "classes"])
    np.testing.assert_allclose(m.predict(DATA, "probs").dropna(), m.fitted())


def test_an_empty_class_is_named():
    data = DATA.assign(grade=DATA["grade"].cat.add_categories("AA"))
    with pytest.warns(RQuirkWarning, match="No row has the level 'AA'"):
        assert len(polr("grade ~ smooth", data).zeta) == 3


def test_the_order_of_a_text_response_is_shown():
    with pytest.warns(RWarning, match="by the alphabet: 'A', 'B', 'C'"):
        polr("grade ~ smooth", DATA.astype({"grade": str}))


@pytest.mark.filterwarnings("ignore::rparity.RWarning")
@pytest.mark.parametrize(
    ("formula", "arguments", "error", "message"),
    [
        ("Species ~ Petal.Length", {}, FitError, "separate the classes"),
        ("Sepal.Width ~ Species", {}, DataError, r"Write factor\(Sepal.Width\)"),
        ("factor(Sepal.Width > 3) ~ Species", {}, DataError, "3 or more levels"),
        ("Species ~ Sepal.Width", {"start": [0, 1, -1]}, ArgumentError, "thresholds that rise"),
        ("Species ~ Sepal.Width", {"start": [0]}, ArgumentError, "needs 3"),
        ("Species ~ Sepal.Width", {"control": {"maxiter": 3}}, ArgumentError, "'maxit'"),
    ],
)
def test_bad_input(formula, arguments, error, message):
    with pytest.raises(error, match=message):
        polr(formula, datasets.iris(), **arguments)
