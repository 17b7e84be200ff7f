"""Tests on samples of numbers."""

import math

import numpy as np
import pandas as pd
import pytest

from rparity import ArgumentError, DataError, FormulaError, RWarning, seeded
from rparity._core.model.probe import exact
from rparity.base import runif
from rparity.stats import (
    bartlett_test,
    cor_test,
    kruskal_test,
    ks_test,
    p_adjust,
    pairwise_t_test,
    pairwise_wilcox_test,
    pgamma,
    shapiro_test,
    t_test,
    var_test,
    wilcox_test,
)
from tests.classical.asking import CARS, FRAMES, PEOPLE, texts, values, whole_tests

mpg, wt, qsec, cyl, drat = (CARS[name] for name in ("mpg", "wt", "qsec", "cyl", "drat"))
Age, Fare, Pclass = PEOPLE["Age"], PEOPLE["Fare"], PEOPLE["Pclass"]
x = [1.83, 0.51, 1.62, 2.48, 1.68, 1.88, 1.55, 3.06, -1.3]
y = [0.878, 0.647, 0.598, 2.05, 1.06, 1.29, 1.061, 3.14, 1.291]
WITH_X_AND_Y = FRAMES | {"code": f"{FRAMES['code']}; x <- c{tuple(x)}; y <- c{tuple(y)}"}
LONG = np.arange(3000.0)


def test_means_and_variances(golden):
    calls = {
        "t.test(Age ~ Sex, people)": lambda: t_test("Age ~ Sex", PEOPLE),
        "t.test(log(mpg) ~ am, cars, var.equal = TRUE, subset = cyl > 4)": lambda: t_test(
            "log(mpg) ~ am", data=CARS, var_equal=True, subset="cyl > 4"
        ),
        "t.test(Age ~ 1, people, mu = 30)": lambda: t_test("Age ~ 1", PEOPLE, mu=30),
        "t.test(Pair(wt, drat) ~ 1, cars)": lambda: t_test("Pair(wt, drat) ~ 1", CARS),
        "t.test(Age, Fare, paired = TRUE, alternative = 'l', conf.level = 0.9)": lambda: t_test(
            Age, Fare, paired=True, alternative="l", conf_level=0.9
        ),
        "local({x <- c(0, 0); t.test(x)})": lambda: t_test([0, 0]),
        "var.test(Age ~ Sex, people)": lambda: var_test("Age ~ Sex", PEOPLE),
        "var.test(x, y, ratio = 2, alternative = 'g')": lambda: var_test(
            x, y, ratio=2, alternative="g"
        ),
        "bartlett.test(Age ~ Pclass, people)": lambda: bartlett_test("Age ~ Pclass", PEOPLE),
        "local({x <- list(x, y); bartlett.test(x)})": lambda: bartlett_test([x, y]),
    }
    golden(None, *whole_tests(calls), **WITH_X_AND_Y)


def test_rank_tests(golden):
    calls = {
        "wilcox.test(x, y, conf.int = TRUE)": lambda: wilcox_test(x, y, conf_int=True),
        "wilcox.test(x, y, paired = TRUE, conf.int = TRUE, conf.level = 0.999)": lambda: (
            wilcox_test(x, y, paired=True, conf_int=True, conf_level=0.999)
        ),
        "wilcox.test(Age ~ Sex, people, conf.int = TRUE)": lambda: wilcox_test(
            "Age ~ Sex", PEOPLE, conf_int=True
        ),
        "wilcox.test(mpg, mu = 21, alternative = 'l', conf.int = TRUE, correct = FALSE)": lambda: (
            wilcox_test(mpg, mu=21, alternative="l", conf_int=True, correct=False)
        ),
        "wilcox.test(x, y, digits.rank = 1)": lambda: wilcox_test(x, y, digits_rank=1),
        "local({x <- c(2, 2); wilcox.test(x, conf.int = TRUE)})": lambda: wilcox_test(
            [2, 2], conf_int=True
        ),
        "kruskal.test(Age, Pclass)": lambda: kruskal_test(Age, Pclass),
        "local({x <- list(c(0.3, 1), c(0.1 + 0.2, 2)); kruskal.test(x)})": lambda: kruskal_test(
            [[0.3, 1], [0.1 + 0.2, 2]]
        ),
    }
    golden(None, *whole_tests(calls), **WITH_X_AND_Y)


def test_correlations(golden):
    ranks, shuffled = np.arange(1.0, 31), np.arange(1.0, 31) * 7 % 31
    calls = {
        "cor.test(~ log(Age) + Fare, people)": lambda: cor_test("~ log(Age) + Fare", PEOPLE),
        "cor.test(x, y, method = 'k')": lambda: cor_test(x, y, method="k"),
        "cor.test(x, y, method = 's', alternative = 'g')": lambda: cor_test(
            x, y, method="s", alternative="g"
        ),
        "local({x <- 1:30; y <- (x * 7) %% 31; cor.test(x, y, method = 's')})": lambda: cor_test(
            ranks, shuffled, method="s"
        ),
        "cor.test(mpg, cyl, method = 'k', continuity = TRUE)": lambda: cor_test(
            mpg, cyl, method="k", continuity=True
        ),
        "cor.test(mpg, qsec, method = 's')": lambda: cor_test(mpg, qsec, method="s"),
        "local({y <- 0 * x; cor.test(x, y)})": lambda: cor_test(x, [0] * 9),
    }
    golden(None, *whole_tests(calls), **WITH_X_AND_Y)


def test_distributions(golden):
    calls = {
        "shapiro.test(Age)": lambda: shapiro_test(Age),
        "shapiro.test(x)": lambda: shapiro_test(x),
        "local({x <- x[1:3]; shapiro.test(x)})": lambda: shapiro_test(x[:3]),
        "ks.test(x, 'pnorm', 1, 2)": lambda: ks_test(x, "pnorm", 1, 2),
        "ks.test(y, pgamma, shape = 2, alternative = 'g')": lambda: ks_test(
            pd.Series(y, name="y"), pgamma, shape=2, alternative="g"
        ),
        "ks.test(Age, 'pnorm', 28, 14)": lambda: ks_test(Age, "pnorm", 28, 14),
        "ks.test(Age ~ Sex, people, alternative = 'l')": lambda: ks_test(
            "Age ~ Sex", PEOPLE, alternative="l"
        ),
        "ks.test(Age, Fare)": lambda: ks_test(Age, Fare),
        "ks.test(wt, drat, simulate.p.value = TRUE, B = 300)": lambda: ks_test(
            wt, drat, simulate_p_value=True, B=300
        ),
    }
    golden(None, *whole_tests(calls), **WITH_X_AND_Y)


def test_many_comparisons(golden):
    p = [0.0329, 0.6, math.nan, 0.0029, 0.0412, 0.0329, 0.011]
    adjusted = {
        f"p.adjust(c{tuple(p)}, '{method}', {n})".replace("nan", "NA"): (
            lambda method=method, n=n: p_adjust(p, method, n)
        )
        for method in ("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "none")
        for n in (6, 11)
    }
    pairs = {
        "pairwise.t.test(Age, Pclass)": lambda: pairwise_t_test(Age, Pclass),
        "pairwise.t.test(mpg, carb, 'BH', alternative = 'l')": lambda: pairwise_t_test(
            mpg, CARS["carb"], p_adjust_method="BH", alternative="l"
        ),
        "pairwise.t.test(mpg, cyl, pool.sd = FALSE)": lambda: pairwise_t_test(
            mpg, cyl, pool_sd=False
        ),
        "pairwise.wilcox.test(Fare, Pclass)": lambda: pairwise_wilcox_test(Fare, Pclass),
    }
    golden(None, *values(adjusted, 1e-15), *texts(pairs), **FRAMES)


def test_adjusting_keeps_the_index_and_leaves_the_input_alone():
    p = pd.Series([0.01, 0.04], ["a", "b"])
    assert p_adjust(p, "bonferroni").to_dict() == {"a": 0.02, "b": 0.08}
    assert p.tolist() == [0.01, 0.04]


def test_ties_are_warned_of():
    with pytest.warns(RWarning, match="cannot compute exact p-value with ties"):
        wilcox_test([1, 2, 2], [2, 3])


@pytest.mark.parametrize(
    "call",
    [
        lambda: wilcox_test(LONG + 1, exact=True),
        lambda: wilcox_test(LONG, LONG + 0.5, exact=True),
        lambda: cor_test(LONG, -LONG, method="kendall", exact=True),
        lambda: ks_test(LONG, "pnorm", exact=True),
        lambda: ks_test(np.arange(1e5), np.arange(1e5) + 0.5, exact=True),
    ],
)
def test_a_long_exact_test_offers_the_approximation(call):
    with pytest.raises(ArgumentError, match=r"would take too long.*exact=False"):
        call()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: t_test([3, 3, 3]), DataError, "essentially constant"),
        (lambda: t_test([1, 2], [None]), DataError, "not enough 'y' observations"),
        (lambda: t_test([1, math.inf]), DataError, "infinite"),
        (lambda: t_test(x, y[1:], paired=True), DataError, "same length, not 9 and 8"),
        (lambda: t_test(["a", "b"]), DataError, "x must be numeric"),
        (lambda: t_test(CARS), DataError, "not a data frame"),
        (lambda: t_test("mpg ~ cyl", CARS), DataError, "exactly 2 levels, but cyl has 3"),
        (lambda: t_test("mpg ~ am", CARS, paired=True), ArgumentError, r"Pair\(a, b\)"),
        (lambda: t_test("mpg ~ am"), ArgumentError, "needs one data frame"),
        (lambda: t_test("mpg ~ am + vs", CARS), FormulaError, "y ~ group"),
        (lambda: t_test(x, subset="am == 1"), ArgumentError, "goes with a formula"),
        (lambda: t_test(x, conf_level=95), ArgumentError, "such as 0.95"),
        (lambda: t_test(x, y, equal_var=True), ArgumentError, "no argument 'equal_var'"),
        (lambda: var_test(x), ArgumentError, "two samples"),
        (lambda: kruskal_test([x, []]), DataError, "group 2 is empty"),
        (lambda: kruskal_test(x, ["a"] * 9), DataError, "same group"),
        (lambda: bartlett_test(mpg, CARS["carb"]), DataError, "'6' has 1"),
        (lambda: cor_test([1, 2], [1, 2]), DataError, "2 complete pairs"),
        (lambda: shapiro_test([1, 1, 1]), DataError, "identical"),
        (lambda: shapiro_test(np.arange(5001)), DataError, "between 3 and 5000"),
        (lambda: ks_test(x, "norm"), ArgumentError, "Did you mean 'pnorm'"),
        (lambda: p_adjust([0.1, 0.2], n=1), ArgumentError, "at least 2"),
        (lambda: pairwise_t_test(x, ["a"] * 9), DataError, "levels, not 1"),
        (lambda: pairwise_t_test(mpg, CARS["carb"], pool_sd=False), DataError, "'6' against '1'"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_simulated_ks_test_of_no_distance_draws_nothing(golden):
    def found():
        with seeded(1):
            test = ks_test([1, 2, 3], [7, 8, 9], alternative="less", simulate_p_value=True)
            return [test.p_value, *runif(1)]

    call = "ks.test(1:3, 7:9, alternative = 'less', simulate.p.value = TRUE)"
    golden(None, exact("p and next", f"{{set.seed(1); c({call}$p.value, runif(1))}}", found))
