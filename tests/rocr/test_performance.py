"""ROCR's measures, against R."""

import numpy as np
import pytest

from rparity import ArgumentError, DataError, RQuirkWarning
from rparity._core.model.probe import labels, numbers, text
from rparity.base import factor
from rparity.rocr import performance, prediction
from rparity.rocr._measures import BY_CUTOFF, SINGLE
from scripts.problems._calls import in_r
from tests.samples import sample_data

D = sample_data(8, 80)[["status"]].head(20).assign(score=lambda d: (d.index * 7 % 9 + 1) / 10)
OPTIONS = {"auc": {"fpr_stop": 0.4}, "f": {"alpha": 0.3}, "cost": {"cost_fp": 3}}


def test_every_measure(golden):
    counts = prediction(D["score"], D["status"])

    def probes(name):
        options = OPTIONS.get(name, {})
        r, found = (
            in_r("performance", f"p, '{name}'", **options),
            performance(counts, name, **options),
        )
        values = np.hstack([*found.x_values, *found.y_values])
        return (
            numbers(name, f"c({r}@x.values, {r}@y.values)", lambda: values, absolute=1e-13),
            labels(f"title of {name}", f"{r}@y.name", lambda: [found.y_name]),
        )

    names = [name for name in [*BY_CUTOFF, *SINGLE, "rch"] if name != "cutoff"]
    every = [probe for name in names for probe in probes(name)]
    golden(None, *every, code="p <- prediction(d$score, d$status)", packages=["ROCR"], d=D)


def test_several_runs(golden):
    counts = prediction(*([D[name][:12], D[name][12:]] for name in ("score", "status")))
    curves = performance(counts, "tpr", "fpr")
    golden(
        None,
        text("counts", "p", lambda: counts),
        text("curves", "performance(p, 'tpr', 'fpr')", lambda: curves),
        numbers(
            "areas", "performance(p, 'auc')@y.values", lambda: performance(counts, "auc").y_values
        ),
        code="run <- 1:20 > 12; p <- prediction(split(d$score, run), split(d$status, run))",
        packages=["ROCR"],
        d=D,
    )
    lines = curves.plot(col="red").lines
    assert [line.get_ydata().tolist() for line in lines] == [y.tolist() for y in curves.y_values]


def test_a_picture_by_cutoff():
    curve = performance(prediction(D["score"], D["status"]), "tpr", "fpr")
    ax = curve.plot(colorize=True, print_cutoffs_at=[0.5], text_adj=[-0.2, 1.7])
    ax.figure.canvas.draw()
    place = curve.alpha_values[0].tolist().index(0.5)
    assert ax.artists[0].xy == (curve.x_values[0][place], curve.y_values[0][place])


def test_the_order_of_levels_is_ignored_with_a_warning():
    with pytest.warns(RQuirkWarning, match="positive class is 'yes'"):
        prediction([1, 2], factor(["no", "yes"], levels=["yes", "no"]))


def test_bad_input():
    with pytest.raises(DataError, match="3 values, but labels has 2"):
        prediction([1, 2, 3], [0, 1])
    with pytest.raises(DataError, match="two classes, but they have '1'"):
        prediction([1, 2], [1, 1])
    with pytest.raises(DataError, match="predictions has 1 missing"):
        prediction([1, None], [0, 1])
    with pytest.raises(DataError, match="only the probabilities of the positive class"):
        prediction(D, D["status"])
    with pytest.raises(ArgumentError, match="is one number"):
        performance(prediction([1, 2], [0, 1]), "auc").plot()
