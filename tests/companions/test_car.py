"""Variance inflation, type II and III tests, and Levene's test."""

import numpy as np
import pytest

from rparity import ArgumentError, DataError, FormulaError, RQuirkWarning, RWarning, datasets
from rparity._core.model.probe import labels
from rparity.car import Anova, hccm, leveneTest, vif
from rparity.mass import polr
from rparity.stats import lm
from tests.companions.models import FITS, fitted, rows
from tests.stats.samples import close, shown

CARS = datasets.mtcars()
OPTIONS = {
    "lm": {"white.adjust = TRUE": {"white_adjust": True}, "vcov. = hccm": {"vcov": hccm}},
    "binomial": {'test = "Wald", type = 3': {"test": "Wald", "type": 3}},
    "quasipoisson": {
        'test = "F"': {"test_statistic": "F"},
        'test = "F", type = 3, error.estimate = "dev"': {
            "test": "F",
            "type": "III",
            "error_estimate": "dev",
        },
    },
    "coxph": {'test = "Wald"': {"test": "Wald"}},
    "survreg": {'test = "Wald", type = 3': {"test": "Wald", "type": 3}},
}


@pytest.mark.parametrize("name", FITS)
def test_every_regression(golden, name):
    m, options = fitted(name), {"type = 2": {}, "type = 3": {"type": 3}} | OPTIONS.get(name, {})
    golden(
        m,
        close("vif(m)", lambda: vif(m), 1e-5),
        *(shown(f"Anova(m, {r})", lambda o=own: Anova(m, **o)) for r, own in options.items()),
        packages=["car"],
    )


def test_aliased_terms_and_a_bare_intercept(golden):
    m = lm("mpg ~ factor(cyl) * factor(vs) + wt + I(2 * wt)", CARS)
    golden(
        m,
        shown("Anova(m)", lambda: Anova(m)),
        shown("Anova(m, type = 3, singular.ok = TRUE)", lambda: Anova(m, type=3, singular_ok=True)),
        shown("Anova(update(m, ~ 1))", lambda: Anova(m.update("~ 1"))),
        shown("Anova(update(m, ~ wt), error = m)", lambda: Anova(m.update("~ wt"), error=m)),
        packages=["car"],
    )


def test_inflation_by_predictor(golden):
    m = lm("mpg ~ wt * v + hp", CARS.assign(v=CARS["vs"].astype("category")))
    table = vif(m, "predictor")
    golden(
        m,
        close('vif(m, "predictor")[1:3]', lambda: table.iloc[:, :3]),
        labels("partners", 'vif(m, "predictor")[4:5]', lambda: table.iloc[:, 3:]),
        close("vif(update(m, ~ wt + hp))", lambda: vif(m.update("~ wt + hp"))),
        packages=["car"],
    )


def test_r_refits_a_polr_as_logistic(golden):
    m = polr("grade ~ smooth + binary", rows(), method="probit")
    golden(m, shown("Anova(m)", lambda: Anova(m)), packages=["car"])
    with pytest.warns(RQuirkWarning, match="without the 'method'"):
        Anova(m)


def test_rows_without_weight_distort_hccm(golden):
    m = lm("mpg ~ wt + hp", CARS, weights="gear - 3")
    kinds = ("hc0", "hc1", "hc3")
    golden(m, *(close(f'hccm(m, "{k}")', lambda k=k: hccm(m, k)) for k in kinds), packages=["car"])
    with pytest.warns(RQuirkWarning, match="rows of weight 0"):
        hccm(m)


def test_strata_bring_wald_tests():
    with pytest.warns(RWarning, match="Wald tests substituted"):
        assert "Chisq" in Anova(fitted("clogit")).table


def test_levene(golden):
    data = rows(missing=True)
    golden(
        None,
        shown(
            "leveneTest(number ~ binary * few, d)",
            lambda: leveneTest("number ~ binary * few", data),
        ),
        shown(
            "leveneTest(d$smooth, d$many, center = mean, trim = 0.2)",
            lambda: leveneTest(data["smooth"], data["many"], center="mean", trim=0.2),
        ),
        shown(
            "leveneTest(lm(count ~ rank, d), center = mean)",
            lambda: leveneTest(lm("count ~ rank", data), center=np.mean),
        ),
        packages=["car"],
        d=data,
    )


ALIASED = lm("mpg ~ wt + I(2 * wt)", CARS)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: vif(ALIASED), DataError, r"aliased coefficients in the model: 'I\(2"),
        (lambda: vif(lm("mpg ~ wt", CARS)), DataError, "fewer than 2 terms"),
        (lambda: Anova(ALIASED, type=3), DataError, "singular_ok=True"),
        (lambda: Anova(ALIASED, type=1), ArgumentError, "type cannot be"),
        (lambda: Anova(lm("mpg ~ wt", CARS.head(2))), DataError, "residual df = 0"),
        (lambda: Anova(fitted("polr"), test="Wald"), ArgumentError, "Choose from 'LR'"),
        (lambda: Anova(fitted("binomial"), vcov=np.eye(6)), ArgumentError, "only by Wald"),
        (lambda: hccm(fitted("binomial")), ArgumentError, "needs an lm"),
        (lambda: leveneTest("mpg ~ cyl", CARS), FormulaError, r"write factor\(cyl\)"),
        (lambda: leveneTest("mpg ~ factor(vs) + factor(am)", CARS), FormulaError, "crossed"),
        (lambda: leveneTest([1, 2, 3], ["a", "b"]), DataError, "same length"),
        (lambda: leveneTest([1, 2, 3], ["a"] * 3), DataError, "two or more groups"),
    ],
)
def test_bad_requests(call, error, message):
    with pytest.raises(error, match=message):
        call()
