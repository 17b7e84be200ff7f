import itertools

import matplotlib.pyplot as plt
import numpy as np
import pytest

from rparity import ArgumentError
from rparity._core.model.probe import exact
from rparity._core.trees.boxes import draw_boxes
from rparity._core.trees.canvas import wrapped
from rparity._core.trees.leaf_plots import _hinges
from rparity._core.trees.panels import draw_panels
from rparity._core.trees.rules import leaf_rules
from rparity._core.trees.view import Bars, BoxPlot, Branch, Curve, Node, TreeView

LONG = r"a_rather_long_name_in_$\dollars$_per_household"
PANELS = {
    "two classes": Bars(("no", "yes"), (0.3, 0.7)),
    "three classes": Bars(("setosa", "versicolor", "virginica"), (0.1, 0.7, 0.2)),
    "box": BoxPlot(np.array([1.0, 2, 3, 4, 50, np.nan])),
    "curve": Curve(np.array([1.0, 5]), np.array([0.8, 0.2])),
}


def random_view(leaves, panel=None):
    rng, nodes = np.random.default_rng(leaves), []

    def grow(count, parent, branch):
        position, variable = len(nodes), str(rng.choice(["Age", LONG]))
        title, panels = f"Node {position + 1} (n = 9)", (panel,) if panel else ()
        nodes.append(Node(position + 1, parent, branch, ("yes", "0.38"), "white", title, panels))
        if count > 1:
            left = rng.integers(1, count)
            grow(left, position, Branch(variable, f"`{variable}`", "<", 2.5, "< 2.5"))
            grow(count - left, position, Branch(variable, f"`{variable}`", ">=", 2.5, ">= 2.5"))

    grow(leaves, None, None)
    return TreeView(nodes)


def assert_readable(ax, smallest_font):
    ax.figure.canvas.draw()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(a.padded(-1).overlaps(b.padded(-1)) for a, b in itertools.combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert min(text.get_fontsize() for text in ax.texts) >= smallest_font


@pytest.mark.parametrize("type", range(5))
def test_thirty_leaves_with_long_names_are_readable(type):
    assert_readable(draw_boxes(random_view(30), type=type, legend=[("yes", "red")]), 8)


@pytest.mark.parametrize("panel", PANELS)
@pytest.mark.parametrize("leaves", [1, 6])
def test_leaf_plots_are_readable(panel, leaves):
    assert_readable(draw_panels(random_view(leaves, PANELS[panel])), 6)


def test_text_shrinks_with_the_given_axes():
    _, ax = plt.subplots(figsize=(4, 3))
    assert draw_panels(random_view(6), ax, simple=True) is ax
    assert_readable(ax, 2)


def test_a_wrong_type_or_axes_is_named():
    with pytest.raises(ArgumentError, match="type must be between 0 and 4"):
        draw_boxes(random_view(2), type=5)
    with pytest.raises(ArgumentError, match="ax must be"):
        draw_boxes(random_view(2), plt.figure())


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


def test_rules_are_r_expressions():
    levels = Branch("car type", "`car type`", "in", ('a"b', "c"), "")
    cut = Branch("x", "x", "<=", 0.1, "")
    view = TreeView([Node(1, None, None), Node(2, 0, levels), Node(4, 1, cut), Node(3, 0, cut)])
    assert leaf_rules(view).to_dict() == {
        4: '`car type` %in% c("a\\"b", "c") & x <= 0.1',
        3: "x <= 0.1",
    }
