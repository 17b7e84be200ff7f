import itertools

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_rgb

from rparity import ArgumentError, seeded
from rparity._core.model.probe import exact
from rparity._core.trees.canvas import wrapped
from rparity._core.trees.leaf_plots import _hinges
from rparity._core.trees.panels import draw_panels
from rparity._core.trees.picture import Bars, BoxPlot, Caption, Curve, Picture, Shown
from rparity._core.trees.styles import colour
from rparity.base import sample

LONG = r"a_rather_long_name_in_$\dollars$_per_household"
PANELS = {
    "two classes": Bars(("no", "yes"), (0.3, 0.7)),
    "three classes": Bars(("setosa", "versicolor", "virginica"), (0.1, 0.7, 0.2)),
    "box": BoxPlot(np.array([1.0, 2, 3, 4, 50, np.nan])),
    "curve": Curve(np.array([1.0, 5]), np.array([0.8, 0.2])),
}


def random_picture(leaves, *panels):
    nodes = []

    def grow(count, parent, edge):
        position = len(nodes)
        caption = Caption(
            edge, ("yes", "0.38"), title=f"Node {position + 1} (n = 9)", panels=panels
        )
        nodes.append(Shown(position + 1, parent, caption))
        if count > 1:
            left = sample(count - 1, 1)[0]
            grow(left, position, "< 2.5")
            grow(count - left, position, f">= 2.5 {LONG}")

    with seeded(leaves):
        grow(leaves, None, "")
    return Picture(nodes, ("first", "second"))


def assert_readable(ax, smallest_font):
    ax.figure.canvas.draw()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(a.padded(-1).overlaps(b.padded(-1)) for a, b in itertools.combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert min(text.get_fontsize() for text in ax.texts) >= smallest_font


@pytest.mark.parametrize("panel", PANELS)
@pytest.mark.parametrize("leaves", [1, 6])
def test_leaf_plots_are_readable(panel, leaves):
    assert_readable(draw_panels(random_picture(leaves, PANELS[panel])), 6)


def test_text_shrinks_with_the_given_axes():
    _, ax = plt.subplots(figsize=(4, 3))
    assert draw_panels(random_picture(6), ax, simple=True) is ax
    assert_readable(ax, 2)


def test_the_panels_of_several_responses_are_named():
    ax = draw_panels(random_picture(3, PANELS["box"], PANELS["two classes"]), main="Both")
    assert [text.get_text() for text in ax.texts].count("second") == 3
    assert ax.get_title() == "Both"
    assert_readable(ax, 6)


def test_wrong_axes_are_named():
    with pytest.raises(ArgumentError, match="ax must be"):
        draw_panels(random_picture(2), plt.figure())


@pytest.mark.parametrize("name", ["gray", "grey40", "green4", "darkred", "steelblue", "red3", 2])
def test_colours_are_rs(name, golden):
    r = f"col2rgb({name!r})[, 1]"
    golden(
        None,
        exact(f"colour {name}", r, lambda: np.rint(np.multiply(to_rgb(colour("col", name)), 255))),
    )


def test_wrapping_keeps_numbers_whole():
    assert wrapped(["Sepal.Length.of.flower >= 12.345"], 14) == (
        "Sepal.Length.",
        "of.flower >=",
        "12.345",
    )


def test_hinges_are_those_of_rs_box_plot(golden):
    values, weights = np.array([5.0, 1, 9, 2, 7, 4]), np.array([1, 3, 1, 2, 1, 2.0])
    r = "fivenum(rep(c(5, 1, 9, 2, 7, 4), c(1, 3, 1, 2, 1, 2)))[2:4]"
    golden(None, exact("hinges", r, lambda: _hinges(values, weights)))
