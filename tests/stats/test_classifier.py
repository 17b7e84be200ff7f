import matplotlib.pyplot as plt
import numpy as np
import pytest

from rparity import ArgumentError, DataError, RWarning, datasets
from rparity.stats import Gamma, binomial, glm, lm
from tests.stats.samples import sample

STUDENTS = datasets.students()


def logistic(formula="passed ~ hours", data=STUDENTS, **arguments):
    return glm(formula, data, family="binomial", **arguments)


@pytest.mark.parametrize("method", ["glm.fit", "gradient"])
def test_the_students(golden, method):
    model = logistic(method=method)
    golden(model)
    assert model.boundary() == pytest.approx(5.5)
    assert model.cost().sum() == pytest.approx(-model.logLik())
    assert model.cost()[6] == pytest.approx(-np.log(1 - model.fitted()[6]))
    assert model.history.iloc[-1] == pytest.approx(model.cost().sum())
    assert model.predict(type="class").tolist() == [0] * 5 + [1] * 5
    assert model.predict(type="class", threshold=0.8).tolist() == [0] * 7 + [1] * 3


def test_classes_are_the_responses_and_missing_where_an_input_is():
    model = logistic("two ~ smooth", sample())
    classes = model.predict({"smooth": [-50, np.nan, 50]}, type="class")
    assert classes.isna().tolist() == [False, True, False]
    assert set(classes.dropna()) == {"bad", "good"}


def test_the_probability_at_a_boundary_is_the_threshold():
    for formula in ("passed ~ hours", "passed ~ log(hours)"):
        model = logistic(formula)
        at = {"hours": model.boundary(0.7)}
        assert model.predict(at, "response").item() == pytest.approx(0.7)
    plane = logistic("am ~ wt + hp", datasets.mtcars())
    constant, wt, hp = plane.boundary(0.3)
    at = {"wt": 3, "hp": -(constant + 3 * wt) / hp}
    assert plane.predict(at, "response").item() == pytest.approx(0.3)
    with pytest.raises(DataError, match="depends on all of them"):
        logistic("passed ~ I(hours - mean(hours))").boundary()
    with pytest.raises(ArgumentError, match="need family='binomial'"):
        glm("passed ~ hours", STUDENTS).boundary()


@pytest.mark.parametrize(
    ("formula", "data", "family"),
    [
        ("am ~ wt + hp", datasets.mtcars(), "binomial"),
        ("Survived ~ Pclass * Sex + Age + Fare", datasets.titanic(), "binomial"),
        ("cbind(count, zero_weight) ~ smooth + I(2 * smooth)", sample(), binomial("cloglog")),
        ("I(count * 1000) ~ few + offset(log(exposure))", sample(), "poisson"),
        ("positive ~ smooth + rounded", sample(), Gamma),
        ("disp ~ wt + hp", datasets.mtcars(), "gaussian"),
    ],
)
def test_gradient_descent_reaches_the_optimum(formula, data, family):
    descent = glm(formula, data, family=family, method="gradient")
    optimum = glm(formula, data, family=family, epsilon=1e-11, start=descent.coef().fillna(0))
    assert descent.converged
    assert (descent.history.diff().dropna() < 1e-9 * abs(descent.history.iloc[0])).all()
    np.testing.assert_allclose(descent.coef(), optimum.coef(), rtol=1e-6)


@pytest.mark.parametrize(
    ("controls", "message"),
    [
        ({"learning_rate": 100}, "diverged"),
        ({"learning_rate": 22}, "diverged"),
        ({"learning_rate": 0.01, "maxit": 25}, "stopped short of the optimum after 25 steps"),
    ],
)
def test_gradient_descent_says_when_it_fails(controls, message):
    with pytest.warns(RWarning) as caught:
        model = logistic(method="gradient", **controls)
    assert message in str(caught[0].message)
    assert not model.converged


def test_gradient_descent_finds_no_optimum_for_separated_classes():
    with pytest.warns(RWarning) as caught:
        model = logistic("hours > 5 ~ hours", method="gradient", maxit=300)
    assert not model.converged
    assert "gradient descent" in str(caught[0].message)


def test_the_curve_and_the_boundary_are_drawn():
    model = logistic()
    curve, _, boundary = model.plot_fit().lines
    hours, probabilities = curve.get_data()
    np.testing.assert_allclose(probabilities, model.predict({"hours": hours}, "response"))
    assert boundary.get_xdata()[0] == pytest.approx(5.5)
    np.testing.assert_array_equal(model.plot_history().lines[0].get_ydata(), model.history)


@pytest.mark.parametrize(
    "right", ["smooth + rounded", "few + smooth", "factor(whole_weight)", "flag + binary"]
)
def test_other_inputs_are_drawn(right):
    for model in (logistic(f"two ~ {right}", sample()), lm(f"number ~ {right}", sample())):
        ax = model.plot_fit()
        ax.figure.canvas.draw()
        assert ax.get_xlabel() in right
    with pytest.raises(DataError, match="one or two inputs"):
        lm(f"number ~ {right} + time + count", sample()).plot_fit()


def test_diagnostic_plots():
    model = lm("mpg ~ wt", datasets.mtcars())
    titles = [ax.get_title() for ax in model.plot()]
    assert titles == [
        "Residuals vs Fitted",
        "Q-Q Residuals",
        "Scale-Location",
        "Residuals vs Leverage",
    ]
    ax = plt.subplots()[1]
    assert model.plot(1, ax=ax) is ax
    assert {text.get_text() for text in ax.texts} == set(model.residuals().abs().nlargest(3).index)
    assert len(logistic().plot([4, 6])) == 2
