"""The texts of pictures against rpart.plot's."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

from rparity import datasets
from rparity._core.model.probe import labels
from rparity.rpart import rpart
from rparity.rpart._picture import pictured

MODELS = {
    "two classes": ("Survived ~ .", datasets.titanic, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 101]),
    "three classes": ("Species ~ .", datasets.iris, [1, 102]),
    "large means": ("I(1e3 * mpg) ~ am + I(wt / 1e5) + hp", datasets.mtcars, [0, 1, 101]),
    "rates": ("cbind(wt, carb) ~ vs + qsec + gear", datasets.mtcars, [1, 2]),
}


@pytest.mark.parametrize("case", MODELS)
def test_texts(golden, case):
    formula, data, extras = MODELS[case]
    model = rpart(formula, data(), minsplit=10, cp=0.02, xval=0)

    def nodes(extra, digits):
        return pictured(model._tree, model._training, extra, digits)[0].nodes

    def boxes(extra, digits=2):
        return labels(
            f"extra {extra}, digits {digits}",
            f"rpart.plot(m, extra = {extra!r}, digits = {digits})$labs",
            lambda: ["\n".join(node.lines) for node in nodes(extra, digits)],
        )

    conditions = labels(
        "conditions",
        "{keep <- function(x, labs, digits, varlen, faclen) seen <<- labs; "
        "rpart.plot(m, split.fun = keep); seen[-1]}",
        lambda: [f"{node.branch.variable} {node.branch.shown}" for node in nodes(0, 2)[1:]],
    )
    probes = [*map(boxes, ["auto", *extras]), boxes("auto", 4), conditions]
    golden(model, *probes, packages=["rpart.plot"], code="pdf(NULL)")


@pytest.mark.parametrize("type", range(5))
def test_plot_draws_on_the_given_axes(type):
    ax = plt.subplots()[1]
    assert rpart("Species ~ .", datasets.iris()).plot(type=type, ax=ax) is ax
    assert "Petal.Width < 1.8" in [text.get_text() for text in ax.texts]


def test_a_root_alone_is_drawn():
    ax = rpart("Survived ~ .", datasets.titanic(), cp=1).plot()
    assert [text.get_text() for text in ax.texts] == ["0\n0.38\n100%"]


def test_plotcp_shows_the_errors_and_the_one_standard_error_line():
    model = rpart("Survived ~ .", datasets.titanic())
    ax, table = model.plotcp(), model.cptable
    best = table.loc[table["xerror"].idxmin()]
    np.testing.assert_array_equal(np.asarray(ax.lines[0].get_ydata(), float), table["xerror"])
    assert ax.lines[-1].get_ydata()[0] == best["xerror"] + best["xstd"]
