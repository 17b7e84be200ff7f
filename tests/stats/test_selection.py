import pytest

from rparity import ArgumentError, DataError, FitError, RQuirkWarning, datasets
from rparity.stats import glm, lm
from tests.stats.samples import close, sample, shown

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

MODELS = {
    "lm": lambda: lm("number ~ smooth + few + flag + rounded", sample()),
    "poisson": lambda: glm("count ~ smooth + few + flag + rounded", sample(), family="poisson"),
    "Gamma": lambda: glm("positive ~ smooth + few + flag + rounded", sample(), family="Gamma"),
}


@pytest.mark.parametrize("name", MODELS)
def test_anova_with_a_stated_dispersion(golden, name):
    m = MODELS[name]()
    smaller, argument = m.update(". ~ . - few"), "scale" if name == "lm" else "dispersion"
    golden(
        m,
        shown(
            f'anova(smaller, m, test = "F", {argument} = 2)',
            lambda: smaller.anova(m, test="F", **{argument: 2}),
        ),
        code="smaller <- update(m, . ~ . - few)",
    )


def test_anova_of_a_saturated_glm_has_no_f_test(golden):
    m = glm("number ~ smooth + exposure", sample()[:3])
    golden(m, shown("anova(m)", m.anova))


@pytest.mark.parametrize("name", MODELS)
def test_tables(golden, name):
    m = MODELS[name]()
    smaller, probes = m.update(". ~ . - few"), []
    for test in ["F", "Chisq"] + ["Rao"] * (name != "lm"):
        probes += [
            shown(f'drop1(m, test = "{test}")', lambda t=test: m.drop1(test=t)),
            shown(f'add1(m, ~ .^2, test = "{test}")', lambda t=test: m.add1("~ .^2", test=t)),
            shown(f'anova(m, smaller, test = "{test}")', lambda t=test: m.anova(smaller, test=t)),
        ]
    golden(
        m,
        *probes,
        shown('anova(m, test = "Rao")', lambda: m.anova(test="Rao")),
        shown('anova(smaller, m, test = "Cp")', lambda: smaller.anova(m, test="Cp")),
        shown('drop1(m, "few", scale = 2, k = 3)', lambda: m.drop1("few", scale=2, k=3)),
        close("AIC(m, smaller)", lambda: m.AIC(smaller)),
        code="smaller <- update(m, . ~ . - few)",
    )


@pytest.mark.parametrize("name", MODELS)
def test_steps(golden, name):
    m = MODELS[name]()
    scope = {"lower": "~ rounded", "upper": "~ .^2"}
    golden(
        m,
        shown("step(m)", lambda: print(m.step())),
        shown(
            "step(m, list(lower = ~ rounded, upper = ~ .^2), k = 1)",
            lambda: print(m.step(scope, k=1)),
        ),
        shown(
            'step(m, ~ .^2, direction = "forward", steps = 1)',
            lambda: print(m.step("~ .^2", direction="forward", steps=1)),
        ),
        close("step(m)$anova[-1]", lambda: m.step()["anova"].drop(columns="Step")),
    )


def test_a_model_from_step_or_update_is_repeated_by_r(golden):
    cars = datasets.mtcars()
    golden(lm("mpg ~ .", cars, subset="hp < 300").step(trace=0))
    golden(glm("am ~ wt", cars, family="binomial").update("~ . + hp", maxit=4, weights="gear"))


def test_add1_misses_a_term_whose_label_turns_round(golden):
    m = lm("number ~ smooth:flag + flag + smooth + few", sample())
    with pytest.warns(RQuirkWarning, match="lacks 'smooth:flag'"):
        table = m.add1("flag:few")
    golden(m, shown('add1(m, "flag:few")', lambda: table))


def test_searches_that_cannot_be_made():
    gappy = sample(60, 0.2).assign(noise=lambda d: d["exposure"].mask(d.index < 5))
    full = lm("count ~ noise", gappy)
    with pytest.raises(DataError, match="number of rows in use has changed"):
        full.step(k=100, trace=0)
    with pytest.raises(DataError, match="same size of dataset"):
        full.anova(full.update("~ 1"))
    with pytest.raises(ArgumentError, match="model lacks: 'few'"):
        full.drop1("few")
    with pytest.raises(FitError, match="AIC is not defined"):
        glm("count ~ smooth", sample(), family="quasipoisson").step()


def test_r_code_repeats_the_search():
    code = lm("number ~ smooth + whole + twin", sample()).step(k=3, trace=0).to_r()
    assert code.splitlines()[-2:] == [
        "m <- lm(formula = number ~ smooth + whole + twin, data = data)",
        "m <- step(m, k = 3, trace = 0)",
    ]
