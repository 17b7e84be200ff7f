"""Models and tests as data frames."""

import pytest

from rparity import ArgumentError, DataError, datasets, stats
from rparity.base import table
from rparity.broom import augment, glance, tidy
from rparity.car import Anova, leveneTest
from rparity.lmtest import coeftest, lrtest
from rparity.mass import polr
from rparity.survival import coxph, survdiff, survfit
from tests.companions.models import FITS, fitted, framed, rows

CARS = datasets.mtcars()


@pytest.mark.parametrize("name", FITS)
def test_every_regression(golden, name):
    m, data = fitted(name), rows()
    options = {"aov": {}, "survreg": {"conf_int": True}}.get(
        name, {"conf_int": True, "conf_level": 0.9, "exponentiate": True}
    )
    in_r = "".join(f", {key.replace('_', '.')} = {str(v).upper()}" for key, v in options.items())
    probes = [
        *framed(f"tidy(m{in_r})", lambda: tidy(m, **options)),
        *framed("glance(m)", lambda: glance(m)),
    ]
    if name != "multinom":
        own = data[m._call.request.used_columns]
        probes += framed("head(augment(m, data), 2)", lambda: augment(m, own).head(2))
        probes += framed("augment(m, newdata = data[3:4, ])", lambda: augment(m, newdata=own[2:4]))
    golden(m, *probes, packages=["broom"])


def test_options_of_models(golden):
    data = rows()
    ranks = polr("grade ~ smooth + binary", data, Hess=True)
    robust = coxph("Surv(time, status) ~ smooth", data, robust=True)
    golden(
        None,
        *framed("tidy(ranks, p.values = TRUE)", lambda: tidy(ranks, p_values=True)),
        *framed("tidy(robust)", lambda: tidy(robust)),
        *framed("glance(robust)", lambda: glance(robust)),
        code="ranks <- polr(grade ~ smooth + binary, d, Hess = TRUE)\n"
        "robust <- coxph(Surv(time, status) ~ smooth, d, robust = TRUE)",
        packages=["broom", "MASS", "survival"],
        d=data,
    )


def test_rows_without_weight_or_values(golden):
    data = CARS.head(12).assign(wt=CARS["wt"].mask(CARS["hp"] == 93))[["mpg", "wt", "hp", "vs"]]
    weighted = stats.lm("log(mpg) ~ hp", data, weights="vs", offset="hp / 100")
    padded = stats.lm("mpg ~ wt", data, na_action="na.exclude")
    options = {"se_fit": True, "interval": "prediction"}
    golden(
        None,
        *framed("augment(weighted)", lambda: augment(weighted)),
        *framed("augment(padded, d)", lambda: augment(padded, data)),
        *framed(
            'augment(lm(mpg ~ hp, d), se_fit = TRUE, interval = "prediction")',
            lambda: augment(stats.lm("mpg ~ hp", data), **options),
        ),
        code="weighted <- lm(log(mpg) ~ hp, d, weights = vs, offset = hp / 100)\n"
        "padded <- lm(mpg ~ wt, d, na.action = na.exclude)",
        packages=["broom"],
        d=data,
    )
    assert augment(padded).index.equals(data.dropna().index)
    with pytest.raises(DataError, match="data has 12 rows, but the model has results for 11"):
        augment(stats.lm("mpg ~ wt", data), data)


def test_tests_and_tables(golden):
    m, g = stats.lm("mpg ~ wt + hp", CARS), stats.glm("am ~ wt", CARS, family="binomial")
    groups, counts = stats.aov("mpg ~ factor(cyl)", CARS), table(CARS[["am", "gear"]])
    results = {
        "t.test(mpg ~ am, d)": lambda: stats.t_test("mpg ~ am", CARS),
        "t.test(d$mpg, d$wt, paired = TRUE)": lambda: stats.t_test(CARS.mpg, CARS.wt, paired=True),
        "var.test(mpg ~ am, d)": lambda: stats.var_test("mpg ~ am", CARS),
        "prop.test(c(3, 9), c(20, 20))": lambda: stats.prop_test([3, 9], [20, 20]),
        "shapiro.test(d$mpg)": lambda: stats.shapiro_test(CARS.mpg),
        "pairwise.t.test(d$mpg, d$cyl)": lambda: stats.pairwise_t_test(CARS.mpg, CARS.cyl),
        "TukeyHSD(aov(mpg ~ factor(cyl), d))": groups.TukeyHSD,
        "anova(m)": m.anova,
        "anova(update(m, ~ wt), m)": lambda: m.update("~ wt").anova(m),
        "anova(g)": g.anova,
        'drop1(g, test = "Rao")': lambda: g.drop1(test="Rao"),
        "summary(m)": m.summary,
        "car::Anova(g)": lambda: Anova(g),
        "car::leveneTest(mpg ~ factor(cyl), d)": lambda: leveneTest(groups),
        "lmtest::lrtest(m, 1)": lambda: lrtest(m, 1),
        "lmtest::coeftest(g)": lambda: coeftest(g),
    }
    golden(
        None,
        *(p for r, f in results.items() for p in framed(f"tidy({r})", lambda f=f: tidy(f()))),
        *framed("glance(summary(m))", lambda: glance(m.summary())),
        *framed("glance(anova(update(m, ~ wt), m))", lambda: glance(m.update("~ wt").anova(m))),
        *framed("glance(lmtest::coeftest(m, save = TRUE))", lambda: glance(coeftest(m, save=True))),
        *framed(
            'augment(chisq.test(table(d[c("am", "gear")])))',
            lambda: augment(stats.chisq_test(counts)),
        ),
        *framed("augment(chisq.test(c(13, 9)))", lambda: augment(stats.chisq_test([13, 9]))),
        code="m <- lm(mpg ~ wt + hp, d); g <- glm(am ~ wt, binomial, d)",
        packages=["broom"],
        d=CARS,
    )


def test_survival_curves(golden):
    data = rows().head(25)
    one, two = survfit("Surv(time, status) ~ 1", data), survfit("Surv(time, status) ~ binary", data)
    test = survdiff("Surv(time, status) ~ binary + flag", data)
    golden(
        None,
        *framed("tidy(survfit(Surv(time, status) ~ binary, d))", lambda: tidy(two)),
        *framed("glance(survfit(Surv(time, status) ~ 1, d))", lambda: glance(one)),
        *framed("tidy(survdiff(Surv(time, status) ~ binary + flag, d))", lambda: tidy(test)),
        *framed("glance(survdiff(Surv(time, status) ~ binary + flag, d))", lambda: glance(test)),
        packages=["broom", "survival"],
        d=data,
    )
    with pytest.raises(ArgumentError, match="several curves"):
        glance(two)


def test_the_callers_data_are_left_alone():
    before = CARS.copy()
    assert augment(stats.lm("mpg ~ wt", CARS), CARS).shape[1] == CARS.shape[1] + 6
    assert CARS.equals(before)


def test_bad_requests():
    m = stats.lm("mpg ~ wt", CARS)
    with pytest.raises(ArgumentError, match="Did you mean 'conf_int'"):
        tidy(m, confint=True)
    with pytest.raises(ArgumentError, match=r"no tidy\(\) for an object of DataFrame"):
        tidy(CARS)
    with pytest.raises(DataError, match="another order"):
        augment(m, CARS.sort_values("hp"))
