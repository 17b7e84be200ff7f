from functools import partial

import numpy as np
import pytest

from rparity import ArgumentError, DataError, RQuirkWarning
from rparity.survival import survreg
from tests.databases import DIALECTS, assert_scores_as_predict
from tests.survival.probes import first_rows, parts, printed

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

INTERVALS = 'Surv(ifelse(x > 0.8, NA, time), ifelse(status, time + entry, NA), type = "interval2")'
FITS = {
    "weibull": ("Surv(time, status) ~ x + gappy + grade", {}),
    "strata": ("Surv(time, status) ~ x + strata(arm)", {"dist": "lognormal", "cluster": "subject"}),
    "intervals": (f"{INTERVALS} ~ x + arm", {"weights": "real_weight", "robust": True}),
    "left": ('Surv(time, status, type = "left") ~ x', {"dist": "logistic"}),
    "t": ("Surv(time, status) ~ x + offset(exposure)", {"dist": "t", "parms": 5}),
}
OTHER_FITS = {
    "exponential": ("Surv(time, status) ~ 1", {"dist": "exponential"}),
    "fixed scale": ("Surv(time, status) ~ arm - 1", {"dist": "loglogistic", "scale": 0.4}),
    "aliased": ("Surv(time, status) ~ x + I(2 * x)", {"dist": "gaussian"}),
    "large times": ("Surv(time * 5e4, status) ~ x + arm", {"dist": "gaussian"}),
    "far start": ("Surv(time, status) ~ x", {"init": [3.5, 1, -1]}),
    "cut short": ("Surv(time, status) ~ x", {"maxiter": 2}),
}


def model_of(lives, case):
    formula, arguments = (FITS | OTHER_FITS)[case]
    return survreg(formula, lives, **arguments)


@pytest.mark.parametrize("case", FITS | OTHER_FITS)
def test_fit(golden, lives, case):
    golden(model_of(lives, case))


@pytest.mark.parametrize("case", FITS)
def test_residuals_and_predictions(golden, lives, case):
    m = model_of(lives, case)
    residuals = ["response", "deviance", "working", "matrix", "dfbetas", "ldresp", "ldshape"]
    golden(
        m,
        *(first_rows(f'residuals(m, "{kind}")', partial(m.residuals, kind)) for kind in residuals),
        *(
            parts(
                f'predict(m, data[1:4, ], type = "{kind}", se.fit = TRUE)',
                partial(m.predict, lives.head(4), kind, se_fit=True),
                *("fit", "se.fit"),
            )
            for kind in ("response", "terms", "quantile")
        ),
    )


def test_tables_of_terms(golden, lives):
    m = survreg("Surv(time, status) ~ x + grade + strata(arm)", lives)
    others = m.update("~ x"), m.update("~ arm")
    golden(
        m,
        printed("anova(m)", m.anova),
        printed("anova(m, update(m, ~ x), update(m, ~ arm))", partial(m.anova, *others)),
        printed('drop1(m, test = "Chisq")', partial(m.drop1, test="Chisq")),
        printed("concordance(m)", m.concordance),
    )


def test_lifelines_agrees(lives):
    from lifelines import WeibullAFTFitter

    m = survreg("Surv(time, status) ~ x", lives)
    theirs = WeibullAFTFitter().fit(lives[["time", "status", "x"]], "time", "status")
    assert theirs.log_likelihood_ == pytest.approx(m.loglik[1])
    assert np.exp(-theirs.params_["rho_"].item()) == pytest.approx(m.scale, rel=1e-4)


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("type", ["response", "lp"])
def test_sql(lives, dialect, type):
    assert_scores_as_predict(model_of(lives, "weibull"), lives, dialect, type)


def test_quirks_that_mislead_warn(lives):
    with pytest.warns(RQuirkWarning, match="omit the offset"):
        model_of(lives, "t").predict(lives)
    with pytest.warns(RQuirkWarning, match="look aliased"):
        survreg("Surv(time * 1e7, status) ~ x", lives, dist="gaussian")
    with pytest.warns(RQuirkWarning, match="different rows"):
        model_of(lives, "weibull").anova()
    with pytest.warns(RQuirkWarning, match="interval-censored rows"):
        model_of(lives, "intervals")


@pytest.mark.parametrize(
    ("formula", "arguments", "error", "words"),
    [
        ("Surv(time - 9, status) ~ x", {}, DataError, "must be positive and finite, but"),
        ("Surv(time, 0 * status) ~ x", {}, DataError, "has no events"),
        ("Surv(entry, time, status) ~ x", {}, DataError, "start and stop"),
        ("Surv(time, status) ~ strata(arm)", {"scale": 1}, ArgumentError, "several strata"),
        ("Surv(time, status) ~ x", {"dist": "weibul1"}, ArgumentError, "Did you mean 'weibull'"),
        ("Surv(time, status) ~ x", {"parms": 4}, ArgumentError, "has no parms"),
    ],
)
def test_refusals(lives, formula, arguments, error, words):
    with pytest.raises(error, match=words):
        survreg(formula, lives, **arguments)
