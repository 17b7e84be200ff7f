"""The texts of pictures and rules against rpart.plot's, and the pictures' layout."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pytest

from rparity import ArgumentError, RWarning, datasets, fit
from rparity._core.formula.deparse import r_code
from rparity._core.formula.quote import call_of
from rparity._core.formula.syntax import Name
from rparity._core.model.probe import labels, numbers, text
from rparity.rpart import fancyRpartPlot, prp, rpart, rpart_plot, rpart_rules, show_prp_palettes
from rparity.rpart._colours import fills_and_legend
from rparity.rpart._picture import conditions, node_texts, plain_texts
from rparity.rpart._plot_options import PlotOptions

pytestmark = pytest.mark.filterwarnings("ignore::rparity.RQuirkWarning")

MODELS = {
    "two classes": ("Survived ~ .", datasets.titanic, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 101]),
    "three classes": ("Species ~ .", datasets.iris, [1, 102]),
    "large means": ("I(1e3 * mpg) ~ am + I(wt / 1e5) + hp", datasets.mtcars, [0, 1, 101]),
    "rates": ("cbind(wt, carb) ~ vs + qsec + gear", datasets.mtcars, [1, 2]),
}
WORDINGS = [
    {"digits": 4},
    {"digits": -3, "roundint": False},
    {"under": True, "varlen": 3, "faclen": 1},
    {"extra": 101, "under": True, "varlen": -2, "faclen": -2},
    {"type": 4, "extra": 1, "xsep": "/", "prefix": "a ", "suffix": " z", "faclen": 2},
    {"clip_facs": True, "facsep": "|", "lt": " under ", "ge": " from ", "eq": " is "},
]
RULES = [
    {},
    {"cover": True, "nn": True, "digits": 3},
    {"style": "tall", "cover": True, "roundint": False},
    {"style": "tallw", "nn": True},
    {"clip_facs": True, "varlen": 4, "faclen": 2, "response_name": "y"},
]


def model_of(case):
    formula, data, _ = MODELS[case]
    return rpart(formula, data(), minsplit=10, cp=0.01, xval=0)


def in_r(function, options, **more):
    arguments = {name.replace("_", "."): value for name, value in (options | more).items()}
    return r_code(call_of(function, Name("m"), **arguments))


def drawn(ax):
    return [item.get_text() for item in ax.texts]


@pytest.mark.parametrize("case", MODELS)
def test_texts(golden, case):
    model, probes = model_of(case), []
    for given in [{}, *WORDINGS, *({"extra": extra} for extra in MODELS[case][2])]:
        options = PlotOptions(**given)
        boxes = node_texts(model._tree, options)
        probes.append(labels(f"boxes {given}", f"{in_r('rpart.plot', given)}$labs", boxes.copy))
        if list(given) != ["extra"]:
            splits = conditions(model._tree, model._scales, options)
            r = f"{{{in_r('rpart.plot', given, split_fun=Name('keep'))}; seen}}"
            probes.append(labels(f"conditions {given}", r, splits.copy))
    r = "plot(m); text(m, use.n = TRUE, all = TRUE, FUN = function(x, y, labs, ...) seen <<- labs)"
    plain = plain_texts(model._tree, 4, True)
    probes.append(labels("text", f'{{{r}; gsub(" +\\n", "\\n", seen)}}', plain.copy))
    keep = "pdf(NULL); keep <- function(x, labs, digits, varlen, faclen) seen <<- labs"
    golden(model, *probes, packages=["rpart.plot"], code=keep)


@pytest.mark.parametrize("case", MODELS)
def test_rules(golden, case):
    model = model_of(case)
    extras = [{"extra": extra} for extra in (4, 8, 9, 10)] * (case == "two classes")
    probes = [
        text(
            f"{given}",
            f"print({in_r('rpart.rules', given)})",
            lambda g=given: rpart_rules(model, **g),
        )
        for given in [*RULES, *extras]
    ]
    root = model.prune(1)
    probes += [
        text("root", "print(rpart.rules(prune(m, 1)))", lambda: rpart_rules(root)),
        numbers("nn", "rpart.predict(m, data, nn = TRUE)$nn", lambda: explained["nn"]),
        labels("rule", "rev(rpart.predict(m, data, rules = TRUE))[[1]]", lambda: explained["rule"]),
    ]
    explained = model.predict(MODELS[case][1](), nn=True, rules=True)
    golden(model, *probes, packages=["rpart.plot"])


@pytest.mark.parametrize(
    "options",
    [
        *({"type": type} for type in range(6)),
        {"nn": True, "under": True, "shadow_col": "gray", "yesno": 2},
        {"fallen_leaves": False, "type": 4, "tweak": 1.3, "box_palette": "-RdYlGn"},
        {"uniform": False, "compress": False, "margin": 0.1, "xflip": True, "yflip": True},
    ],
    ids=str,
)
def test_no_text_covers_another(options):
    name = r"a_rather_long_name_in_$\dollars$_per_household"
    model = rpart("Survived ~ .", datasets.titanic().rename(columns={"Fare": name}), cp=0.004)
    ax = model.plot(**options)
    ax.figure.canvas.draw()
    boxes = [item.get_window_extent() for item in ax.texts]
    assert not any(a.padded(-1).overlaps(b.padded(-1)) for a, b in itertools.combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert min(item.get_fontsize() for item in ax.texts) >= 8


def test_a_box_stays_on_its_branches_when_a_neighbours_label_wraps():
    def gap(name):
        model = rpart(
            "Survived ~ .", datasets.titanic().rename(columns={"Pclass": name}), maxdepth=2
        )
        places = {item.get_text(): item.get_position()[1] for item in model.plot().texts}
        return places["Age >= 6.5"] - places["0\n0.19\n65%"]

    assert gap("a class, by a name so long that it takes three lines") == pytest.approx(gap("c"))


def test_the_presets_draw_on_the_given_axes():
    model, axes = rpart("Species ~ .", datasets.iris()), plt.subplots(3)[1]
    assert "Petal.Width < 1.8" in drawn(rpart_plot(model, ax=axes[0], main="$1"))
    assert "Petal.Wi < 1.8" in drawn(prp(model, ax=axes[1], col=["red", "green4"]))
    assert "7" in drawn(fancyRpartPlot(model, ax=axes[2], palettes=["Greens", "Reds"]))
    assert axes[0].get_title() == r"\$1"


def test_text_relabels_the_last_picture():
    model = rpart("Species ~ .", datasets.iris())
    ax = model.plot(uniform=True, main="Iris")
    assert model.text(use_n=True, cex=0.8) is ax
    assert {"Petal.Width< 1.75", "versicolor\n0/49/5"} <= set(drawn(ax))
    assert ax.get_title() == "Iris"


def test_a_root_alone_is_drawn():
    assert drawn(rpart("Survived ~ .", datasets.titanic(), cp=1).plot()) == ["0\n0.38\n100%"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"type": 6}, "type must be between 0 and 5"),
        ({"fallen_leafs": True}, "Did you mean 'fallen_leaves'"),
        ({"box_palette": "Pinkish"}, "box_palette must be a colour"),
        ({"branch_lty": 9}, "branch_lty must be"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(ArgumentError, match=message):
        rpart("mpg ~ wt", datasets.mtcars()).plot(**options)


def test_another_engines_tree_is_refused():
    with pytest.raises(ArgumentError, match="needs a tree of rpart, not Lm"):
        rpart_plot(fit("mpg ~ wt", datasets.mtcars(), engine="lm"))


def test_plotcp_shows_the_errors_and_the_one_standard_error_line():
    model = rpart("Survived ~ .", datasets.titanic())
    ax, table = model.plotcp(), model.cptable
    best = table.loc[table["xerror"].idxmin()]
    np.testing.assert_array_equal(np.asarray(ax.lines[0].get_ydata(), float), table["xerror"])
    assert ax.lines[-1].get_ydata()[0] == best["xerror"] + best["xstd"]


def test_rsq_prints_the_table_and_plots_the_explained_share(capsys):
    model = rpart("Species ~ .", datasets.iris())
    with pytest.warns(RWarning, match="may not be applicable"):
        first, _ = model.rsq()
    assert "Root node error: 100/150" in capsys.readouterr().out
    np.testing.assert_allclose(first.lines[0].get_ydata(), [0, 0.5, 0.94])


def test_meanvar_writes_each_leafs_number():
    assert drawn(rpart("mpg ~ wt", datasets.mtcars()).meanvar(log="xy")) == ["4", "5", "3"]


def test_post_writes_postscript_and_leaves_the_last_picture_alone(tmp_path):
    model = rpart("mpg ~ wt", datasets.mtcars(), maxdepth=1)
    earlier = model.plot()
    ax = model.post(filename=tmp_path / "tree.ps")
    assert ax is not earlier
    assert ax.get_title() == "Endpoint = mpg"
    assert {"wt>=2.3925", "wt< 2.3925", "20.091\nn=32"} <= set(drawn(ax))
    assert (tmp_path / "tree.ps").read_bytes().startswith(b"%!PS")


def test_each_palette_that_is_shown_can_be_used():
    model = rpart("mpg ~ wt", datasets.mtcars(), minsplit=4)
    names = [label.get_text() for label in show_prp_palettes().get_yticklabels()]
    assert len({tuple(fills_and_legend(model._tree, name)[0]) for name in names}) == len(names) > 9
