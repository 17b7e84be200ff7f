import numpy as np
import pytest

from rparity import datasets, fit, set_seed
from rparity.base import sample


def test_the_code_reads_as_one_would_write_it():
    set_seed(7)
    model = fit("Species ~ .", datasets.iris(), minsplit=5, subset="Sepal.Width > 2.5")
    assert model.prune(cp=0.1).to_r("iris").splitlines() == [
        "library(rpart)",
        "set.seed(7)",
        "m <- rpart(",
        "  formula = Species ~ .,",
        "  data = iris,",
        "  subset = Sepal.Width > 2.5,",
        "  minsplit = 5",
        ")",
        "m <- prune(m, cp = 0.1)",
    ]


@pytest.mark.filterwarnings("ignore:non-uniform")
def test_earlier_draws_arrays_and_script_values_are_repeated(golden):
    cars = datasets.mtcars()
    set_seed(2, sample_kind="Rounding")
    rows = sample(32, 31)
    weights = np.linspace(1, 2, 32).round(3)
    model = fit(
        "mpg ~ I(wt * k) + hp", cars, subset=rows, weights=weights, env={"k": 1 / 3}, minsplit=8
    )
    assert "invisible(runif(31))" in model.to_r()
    golden(model)


def test_the_code_of_a_selection_repeats_the_selection(golden):
    model = fit("mpg ~ wt + hp + drat + gear", datasets.mtcars(), engine="lm").step(trace=False)
    assert model.to_r().splitlines() == [
        "set.seed(1)",
        "m <- lm(formula = mpg ~ wt + hp + drat + gear, data = data)",
        "m <- step(m, trace = 0)",
    ]
    golden(model)
