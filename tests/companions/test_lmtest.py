"""lmtest's tests, and aod's."""

import math

import numpy as np
import pytest

from rparity import ArgumentError, DataError, RQuirkWarning, datasets
from rparity._core.model.probe import text
from rparity.aod import wald_test
from rparity.lmtest import bptest, coefci, coeftest, lrtest, waldtest
from rparity.sandwich import vcovCL, vcovHC
from rparity.stats import lm
from tests.companions.models import FITS, fitted, rows
from tests.stats.samples import close, shown

CARS = datasets.mtcars()


@pytest.mark.parametrize("name", [name for name in FITS if name not in ("multinom", "clogit")])
def test_every_regression(golden, name):
    m = fitted(name)
    golden(
        m,
        shown("coeftest(m)", lambda: coeftest(m)),
        close("coefci(m, level = 0.9)", lambda: coefci(m, level=0.9), 1e-5),
        shown('lrtest(m, "smooth:binary", 3)', lambda: lrtest(m, "smooth:binary", 3)),
        shown("waldtest(m, . ~ smooth)", lambda: waldtest(m, ". ~ smooth")),
        packages=["lmtest"],
    )


def test_a_multinom_has_the_tests_that_r_fails_on():
    m = fitted("multinom")
    errors = m.summary().standard_errors.to_numpy().ravel()
    np.testing.assert_allclose(coeftest(m)["Std. Error"], errors)
    names = ["B:smooth:binaryyes", "A:smooth:binaryyes"]
    joint = wald_test(m.vcov(), m.coef(), names).result["chi2"]
    assert waldtest(m, "smooth:binary")["Chisq"].iloc[1] == pytest.approx(joint["chi2"])


def test_other_covariances(golden):
    m = lm("mpg ~ wt + I(2 * wt) + hp", CARS)
    full = lm("mpg ~ wt + hp", CARS)
    golden(
        m,
        shown("coeftest(m)", lambda: coeftest(m)),
        shown(
            'coeftest(m, vcovHC, Inf, type = "HC1")',
            lambda: coeftest(m, vcovHC, math.inf, type="HC1"),
        ),
        shown("coeftest(m, vcovHC(m))", lambda: coeftest(m, vcovHC(m).to_numpy())),
        close('coefci(m, "hp", vcov = vcovHC)', lambda: coefci(m, "hp", vcov=vcovHC)),
        shown("waldtest(full, vcov = vcovHC)", lambda: waldtest(full, vcov=vcovHC)),
        shown('waldtest(full, 1, 1, test = "Chisq")', lambda: waldtest(full, 1, 1, test="Chisq")),
        shown("lrtest(full, full)", lambda: lrtest(full, full)),
        shown("lrtest(mpg ~ wt, data = data)", lambda: lrtest("mpg ~ wt", data=CARS)),
        code="full <- lm(mpg ~ wt + hp, data)",
        packages=["lmtest", "sandwich"],
    )


def test_r_refits_on_other_rows_where_values_are_missing(golden):
    data = CARS.assign(wt=CARS["wt"].mask(CARS["hp"] == 110), hp=CARS["hp"].mask(CARS["hp"] == 62))
    m = lm("mpg ~ wt + hp", data)
    golden(m, shown('lrtest(m, "hp")', lambda: lrtest(m, "hp")), packages=["lmtest"])
    with pytest.warns(RQuirkWarning, match="fitted to other rows"):
        lrtest(m, "hp")


def test_breusch_pagan(golden):
    m, data = fitted("lm"), rows()

    def numbers(test):
        return [test.statistic, test.parameter, test.p_value]

    golden(
        m,
        close("numbers(bptest(m))", lambda: numbers(bptest(m))),
        close(
            "numbers(bptest(m, studentize = FALSE))", lambda: numbers(bptest(m, studentize=False))
        ),
        shown(
            "bptest(number ~ smooth, ~ binary + I(smooth^2), data = data)",
            lambda: bptest("number ~ smooth", "~ binary + I(smooth^2)", data=data),
        ),
        code="numbers <- function(test) unlist(test[c(1, 2, 4)])",
        packages=["lmtest"],
    )


def test_the_variances_inputs_follow_the_rows_used():
    data = rows(missing=True)
    m = lm("number ~ smooth + rounded + whole", data)
    complete = lm("number ~ smooth + rounded + whole", data.loc[m.fitted().index])
    assert bptest(m, "~ exposure").statistic == pytest.approx(
        bptest(complete, "~ exposure").statistic
    )


def test_linear_hypotheses(golden):
    m = lm("mpg ~ wt + factor(cyl)", CARS)
    given = {"b": m.coef(), "Sigma": m.vcov()}
    golden(
        m,
        text(
            "terms",
            "wald.test(vcov(m), coef(m), 3:4, df = 28, verbose = TRUE)",
            lambda: wald_test(**given, Terms=m.coef().index[2:], df=28, verbose=True),
        ),
        text(
            "combinations",
            "print(wald.test(vcov(m), coef(m), L = rbind(c(0, 0, 1, -1)), H0 = 1), digits = 5)",
            lambda: wald_test(**given, L=[0, 0, 1, -1], H0=1).print(digits=5),
        ),
        packages=["aod"],
    )


M = lm("mpg ~ wt + hp + qsec", CARS)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: coeftest(M, np.eye(2)), DataError, "each of the 4 coefficients"),
        (lambda: coeftest(M, lm("mpg ~ drat", CARS).vcov()), DataError, "another model"),
        (lambda: coeftest(M, type="HC1"), ArgumentError, "no argument 'type'"),
        (lambda: lrtest(M, "hpp"), ArgumentError, "Did you mean 'hp'"),
        (lambda: lrtest(M, 0), ArgumentError, "between 1 and 3"),
        (lambda: lrtest(M, lm("mpg ~ wt", CARS.head(20))), DataError, "same size"),
        (lambda: waldtest(M, lm("mpg ~ drat", CARS)), DataError, "not nested"),
        (lambda: waldtest(M, lm("log(mpg) ~ wt", CARS)), DataError, "different responses"),
        (lambda: waldtest(M, 1, 1, vcov=M.vcov()), ArgumentError, "needs to be a function"),
        (lambda: waldtest(M, vcov=vcovCL(M, "am")), DataError, "more clusters"),
        (lambda: bptest(lm("mpg ~ 1", CARS)), DataError, "an intercept and a regressor"),
        (lambda: wald_test(M.vcov(), M.coef(), [3, 4]), ArgumentError, "count from 0 or 1"),
        (lambda: wald_test(M.coef(), M.vcov(), "wt"), DataError, "mind their order"),
        (lambda: wald_test(M.vcov(), M.coef(), L=[1, 0]), DataError, "L must have"),
        (lambda: wald_test(M.vcov(), M.coef(), "wt", H0=[1, 2]), DataError, "H0 has 2"),
    ],
)
def test_bad_requests(call, error, message):
    with pytest.raises(error, match=message):
        call()
