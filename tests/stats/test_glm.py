import warnings

import pandas as pd
import pytest

from rparity import ArgumentError, DataError, FitError, RQuirkWarning, RWarning, datasets
from rparity.stats import (
    Gamma,
    binomial,
    gaussian,
    glm,
    glm_control,
    inverse_gaussian,
    poisson,
    quasibinomial,
    quasipoisson,
)
from tests.stats.samples import close, sample, shown

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FITS = {
    "logit": ("two ~ smooth + few", {"family": "binomial"}),
    "probit": ("several ~ smooth", {"family": binomial("probit"), "weights": "zero_weight"}),
    "cloglog": ("status == 1 ~ smooth + flag", {"family": binomial("cloglog")}),
    "cauchit": ("cbind(count, whole_weight) ~ smooth", {"family": binomial("cauchit")}),
    "proportion": ("count/(count + 2) ~ binary", {"family": binomial, "weights": "count + 2"}),
    "quasibinomial": ("cbind(count, zero_weight) ~ rank", {"family": quasibinomial}),
    "rate": ("count ~ smooth + offset(log(exposure))", {"family": poisson}),
    "sqrt": ("count ~ few - 1", {"family": poisson("sqrt")}),
    "quasipoisson": ("positive ~ smooth + I(-smooth) + flag", {"family": quasipoisson}),
    "gaussian": ("number ~ smooth", {"weights": "real_weight"}),
    "log": ("positive ~ smooth", {"family": gaussian("log"), "start": [1, 0]}),
    "Gamma": ("positive ~ smooth", {"family": Gamma, "weights": "whole_weight"}),
    "inverse gaussian": (
        "positive ~ binary",
        {"family": inverse_gaussian, "mustart": "3 + exposure/9"},
    ),
    "stopped early": ("two ~ smooth", {"family": binomial, "maxit": 2}),
    "halved": ("status ~ smooth", {"family": binomial("log"), "start": [-3, 0], "epsilon": 1e-6}),
    "empty": ("count ~ 0 + offset(log(exposure))", {"family": poisson}),
}


@pytest.mark.parametrize("name", FITS)
def test_fits(golden, name):
    formula, arguments = FITS[name]
    golden(glm(formula, sample(), **arguments))


@pytest.mark.parametrize("name", ["probit", "rate", "quasipoisson", "Gamma"])
def test_inference_and_influence(golden, name):
    formula, arguments = FITS[name]
    m = glm(formula, sample(30), **arguments)
    with_errors = m.predict(type="response", se_fit=True)
    golden(
        m,
        close("confint(m)", m.confint, 1e-6),
        close(
            "c(AIC(m), BIC(m), m$null.deviance, m$iter)",
            lambda: [m.AIC(), m.BIC(), m.null_deviance, m.iter],
        ),
        close("sigma(m)", lambda: [m.sigma()]),
        close("residuals(m)", m.residuals),
        close("m$residuals", lambda: m["residuals"]),
        close("m$weights", lambda: m["weights"]),
        close('rstandard(m, type = "pearson")', lambda: m.rstandard("pearson")),
        close("rstudent(m)", m.rstudent),
        close("cooks.distance(m)", m.cooks_distance),
        close('predict(m, type = "response", se.fit = TRUE)$se.fit', lambda: with_errors.se_fit),
        shown("summary(m, dispersion = 2)", lambda: m.summary(dispersion=2)),
        shown("family(m)", m.family),
    )


def test_trace(golden):
    m = glm("passed ~ hours", datasets.students(), family="binomial")

    def traced():
        m.update(control=glm_control(trace=True))

    golden(m, shown("invisible(update(m, trace = TRUE))", traced))


def test_separation_gives_rs_warnings():
    data = pd.DataFrame({"x": range(10), "y": [0] * 5 + [1] * 5})
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = glm("y ~ x", data, family=binomial)
    assert not model.converged
    assert [str(warning.message) for warning in caught] == [
        "glm.fit: algorithm did not converge",
        "glm.fit: fitted probabilities numerically 0 or 1 occurred",
    ]


def test_other_warnings():
    with pytest.warns(RWarning, match="non-integer #successes"):
        glm("exposure/3 ~ smooth", sample(), family=binomial)
    with pytest.warns(RWarning, match="non-integer x"):
        model = glm("positive ~ smooth", sample(), family=poisson)
    with pytest.warns(RQuirkWarning, match="ignores interval"):
        model.predict(interval="confidence")


@pytest.mark.parametrize(
    ("formula", "arguments", "error", "message"),
    [
        ("count ~ smooth", {"family": binomial}, DataError, "0 <= y <= 1.*count is"),
        ("cbind(-count, count) ~ 1", {"family": binomial}, DataError, "cannot be negative"),
        ("number ~ smooth", {"family": poisson}, DataError, "negative values.*number is"),
        ("count ~ smooth", {"family": Gamma}, DataError, "non-positive.*count is 0"),
        ("count ~ smooth", {"family": gaussian("log")}, FitError, "valid starting values"),
        ("count ~ smooth", {"start": [1]}, ArgumentError, "needs 2"),
        ("count ~ smooth", {"family": "binomal"}, ArgumentError, "Did you mean 'binomial'"),
        ("count ~ smooth", {"max_it": 3}, ArgumentError, "Did you mean 'maxit'"),
        ("count ~ smooth", {"epsilon": 0}, ArgumentError, "above 0"),
        ("count ~ smooth", {"learning_rate": 1}, ArgumentError, "method='gradient'"),
    ],
)
def test_impossible_requests_are_named(formula, arguments, error, message):
    with pytest.raises(error, match=message):
        glm(formula, sample(), **arguments)
