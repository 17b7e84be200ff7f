"""Negative binomial regression, and MASS's selection of terms."""

import pytest

from rparity import ArgumentError, DataError, FitError, RWarning, datasets
from rparity.mass import addterm, dropterm, glm_nb, negative_binomial, stepAIC
from rparity.stats import glm, lm
from tests.samples import sample_data
from tests.stats.samples import shown

DATA = sample_data(5, 90)
CARS = datasets.mtcars()
FITS = {
    "plain": ("time ~ smooth + binary", {}),
    "exposure": ("time ~ smooth + offset(log(exposure))", {"weights": "whole_weight"}),
    "aliased": ("time ~ smooth + I(2 * smooth)", {"init_theta": 2}),
    "sqrt": ("time ~ binary", {"link": "sqrt", "epsilon": 1e-5}),
}


@pytest.mark.parametrize("name", FITS)
def test_fits(golden, name):
    formula, arguments = FITS[name]
    golden(glm_nb(formula, DATA, **arguments))


def test_a_known_theta(golden):
    golden(glm("time ~ smooth", DATA, family=negative_binomial(2)))


def test_comparison_and_selection(golden):
    m = glm_nb("time ~ smooth + binary + whole", DATA, weights="zero_weight")
    golden(
        m,
        shown("anova(m, update(m, ~ smooth))", lambda: m.anova(m.update("~ smooth"))),
        shown("drop1(m)", m.drop1),
        shown('dropterm(m, test = "Chisq")', lambda: dropterm(m, test="Chisq")),
        shown("stepAIC(m)$anova", lambda: print(stepAIC(m)["anova"])),
    )


def test_selection_of_a_linear_model(golden):
    m = lm("mpg ~ wt + hp + drat + qsec", CARS)
    small = m.update("~ drat")
    golden(
        m,
        shown('dropterm(m, test = "F", sorted = TRUE)', lambda: dropterm(m, test="F", sorted=True)),
        shown('addterm(small, m, test = "Chisq")', lambda: addterm(small, m, test="Chisq")),
        shown(
            "stepAIC(small, list(lower = small, upper = m), k = 3)$anova",
            lambda: print(stepAIC(small, {"lower": small, "upper": m}, k=3)["anova"]),
        ),
        code="small <- update(m, ~ drat)",
        packages=["MASS"],
    )
    golden(stepAIC(small, m, trace=False))


def test_counts_without_overdispersion_bring_rs_warning():
    with pytest.warns(RWarning, match="iteration limit reached"):
        m = glm_nb("gear ~ wt", CARS)
    assert m.theta > 1e4
    assert "Warning while fitting theta: iteration limit reached" in str(m.summary())


@pytest.mark.filterwarnings("ignore::rparity.RWarning")
@pytest.mark.parametrize(
    ("formula", "arguments", "error", "message"),
    [
        ("I(-hp) ~ wt", {}, DataError, "negative values"),
        ("factor(hp) ~ wt", {}, DataError, "has categories"),
        ("I(0 * hp) ~ wt", {}, FitError, "theta cannot be estimated"),
        ("hp ~ wt", {"link": "logit"}, ArgumentError, "link cannot be"),
        ("hp ~ wt", {"init_theta": 0}, ArgumentError, "init_theta must be"),
    ],
)
def test_bad_input(formula, arguments, error, message):
    with pytest.raises(error, match=message):
        glm_nb(formula, CARS, **arguments)
