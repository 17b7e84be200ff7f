"""The pictures of a tree and of its errors. matplotlib is imported when one is drawn."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rparity._core.arguments import argument_names, refuse_unknown, strict
from rparity._core.errors import ArgumentError
from rparity._core.trees.styles import colour, line_type
from rparity._core.values.format import format_g
from rparity.rpart._complexities import CpTable, typical_complexities
from rparity.rpart._fitted import FittedTree, checked_tree
from rparity.rpart._nodes import Tree
from rparity.rpart._picture import conditions, node_texts, plain_texts
from rparity.rpart._plot_options import PlotOptions

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_TICKS = 10
_PRP = {"type": 0, "extra": 0, "fallen_leaves": False, "varlen": -8, "faclen": 3, "box_palette": 0}
_FANCY = {"nn": True, "shadow_col": "gray", "branch_lty": 3, "box_palette": "GnBu"}
_PLAIN = {"box_palette": 0, "fallen_leaves": False, "yesno": 0, "split_font": 1}
_SHAPE = ("uniform", "branch", "compress", "margin", "minbranch", "main", "sub")
_POINTS: dict[str, Any] = {"color": "#222222", "markerfacecolor": "white", "linewidth": 1}


@strict
def rpart_plot(x: FittedTree, *, ax: "Axes | None" = None, **options: Any) -> "Axes":
    """Draw a tree as R's `rpart.plot` does, with each node's fitted value and share of the rows.

    Args:
        x: The result of `rpart`.
        ax: The axes; by default those of a new figure, as large as the tree needs.
        options: R's arguments, such as `type`, `extra`, `under`, `nn`, `digits`, `faclen`,
            `fallen_leaves`, `box_palette`, `shadow_col`, `tweak` and `main`. The manual lists all.

    Returns:
        The axes.

    Examples:
        >>> from rparity import datasets, fit
        >>> ax = rpart_plot(fit("Survived ~ .", datasets.titanic()), nn=True, main="Titanic")
        >>> ax.figure.savefig("tree.png")
    """
    return _draw("rpart_plot", x, options, ax)


@strict
def prp(x: FittedTree, *, ax: "Axes | None" = None, **options: Any) -> "Axes":
    """Draw a tree as R's `prp` does: `rpart_plot` with plain leaves and short names.

    Args:
        x: The result of `rpart`.
        ax: The axes; by default those of a new figure.
        options: Those of `rpart_plot`.

    Returns:
        The axes.

    Examples:
        >>> from rparity import datasets, fit
        >>> prp(fit("Species ~ .", datasets.iris()), extra=1).figure.savefig("tree.png")
    """
    return _draw("prp", x, _PRP | options, ax)


@strict
def fancyRpartPlot(
    model: FittedTree,
    main: str | None = None,
    sub: str | None = None,
    *,
    caption: str | None = None,
    palettes: str | Sequence[str] | None = None,
    ax: "Axes | None" = None,
    **options: Any,
) -> "Axes":
    """Draw a tree in the manner of rattle's function, to which it is not held.

    Args:
        model: The result of `rpart`.
        main: The title.
        sub: A line beneath the tree.
        caption: The same as `sub`.
        palettes: A palette's name, such as "Greens", or one for each class.
        ax: The axes; by default those of a new figure.
        options: Those of `rpart_plot`.

    Returns:
        The axes.

    Examples:
        >>> from rparity import datasets, fit
        >>> fancyRpartPlot(fit("Species ~ .", datasets.iris())).figure.savefig("tree.png")
    """
    tree = checked_tree("fancyRpartPlot", model)._tree
    preset = _FANCY | {
        "extra": 104 if tree.class_count else 101,
        "main": main,
        "sub": sub or caption,
    }
    if tree.class_count != 2:
        preset["box_palette"] = (
            ["Greens", "Blues", "Oranges", "Purples", "Reds", "Grays"]
            if tree.class_count
            else "Greens"
        )
    if palettes is not None:
        names = [palettes] if isinstance(palettes, str) else list(palettes)
        preset["box_palette"] = names if tree.class_count else names[0]
    return _draw("fancyRpartPlot", model, preset | options, ax)


@strict
def show_prp_palettes(*, ax: "Axes | None" = None) -> "Axes":
    """Show the palettes that `box_palette` knows by name.

    Args:
        ax: The axes; by default those of a new figure.

    Returns:
        The axes.

    Examples:
        >>> show_prp_palettes().figure.savefig("palettes.png")
    """
    from matplotlib.colors import to_rgba_array

    from rparity._core.trees.canvas import axes_or_new
    from rparity.rpart._colours import shown_palettes

    ax, palettes = axes_or_new(ax), shown_palettes()
    for line, shades in enumerate(palettes.values()):
        ax.imshow([to_rgba_array(shades)], extent=(0, 1, line + 0.4, line - 0.4), aspect="auto")
    ax.set(ylim=(len(palettes) - 0.4, -0.6), xticks=[])
    ax.set_yticks(range(len(palettes)), list(palettes))
    return ax


def _checked_options(function: str, given: dict[str, Any]) -> PlotOptions:
    given = {"margin" if name == "Margin" else name: value for name, value in given.items()}
    refuse_unknown(function, given, argument_names(PlotOptions))
    return PlotOptions(**given)


def _draw(function: str, model: Any, given: dict[str, Any], ax: "Axes | None") -> "Axes":
    from rparity.rpart._drawing import DRAWN, draw_tree

    options, tree = _checked_options(function, given), checked_tree(function, model)._tree
    texts = node_texts(tree, options)
    ax = draw_tree(model, texts, conditions(tree, model._scales, options), options, ax)
    DRAWN[ax] = {name: value for name, value in given.items() if name in _SHAPE}
    return ax


def last_picture() -> "Axes | None":
    """The axes of the last tree that was drawn, if its figure is still open."""
    import matplotlib.pyplot as plt

    from rparity.rpart._drawing import DRAWN

    last = next(reversed(list(DRAWN)), None)
    return last if last and plt.fignum_exists(getattr(last.figure, "number", 0)) else None


def draw_plain(
    model: FittedTree,
    labels: list[str],
    type: int,
    digits: int,
    use_n: bool,
    ax: "Axes | None",
    given: dict[str, Any],
) -> "Axes":
    """R's `text.rpart`, in place of the picture that `ax` may hold."""
    from rparity.rpart._drawing import DRAWN, draw_tree

    shape = {} if ax is None else DRAWN.get(ax, {})
    preset = {"type": type, "uniform": False, "branch": 1, "border_col": int(type == 4)}
    options = _checked_options("text", _PLAIN | preset | shape | given)
    if ax is not None and ax in DRAWN:
        ax.clear()
    return draw_tree(model, plain_texts(model._tree, digits, use_n), labels, options, ax)


def draw_cptable(
    table: CpTable, line: tuple[Any, Any] | None, upper: str, main: str | None, ax: "Axes | None"
) -> "Axes":
    """The cross-validated error of each subtree, give or take its standard error."""
    from rparity._core.trees.canvas import add_titles, axes_or_new

    cp, splits, _, error, spread = _validated("plotcp", table)
    places, ax = np.arange(1, len(cp) + 1), axes_or_new(ax)
    ax.errorbar(places, error, spread, fmt="o-", **_POINTS)
    if line:
        style = {"linestyle": line_type("lty", line[0]), "color": colour("col", line[1])}
        ax.axhline((error + spread)[np.argmin(error)], linewidth=1, **style)
    ticked = slice(None, None, math.ceil(len(cp) / _MOST_TICKS))
    names = ["Inf", *(format_g(value, 2) for value in typical_complexities(cp)[1:])]
    ax.set_xticks(places[ticked], names[ticked])
    ax.set(xlabel="cp", ylabel="X-val Relative Error")
    if upper != "none":
        top, counts = ax.secondary_xaxis("top"), splits.astype(int) + (upper == "size")
        top.set_xticks(places[ticked], counts[ticked].astype(str))
        top.set_xlabel("size of tree" if upper == "size" else "number of splits")
    add_titles(ax, main)
    return ax


def draw_fit(table: CpTable, axes: "Sequence[Axes] | None") -> "Sequence[Axes]":
    """The two plots of R's `rsq.rpart`."""
    import matplotlib.pyplot as plt

    from rparity._core.trees.canvas import axes_or_new

    _, splits, apparent, error, spread = _validated("rsq", table)
    if axes is None:
        axes = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")[1]
    if np.shape(axes) != (2,):  # type: ignore[arg-type]
        raise ArgumentError("ax must be two of matplotlib's Axes, since rsq() draws two plots.")
    first, second = map(axes_or_new, axes)
    first.plot(splits, 1 - apparent, "o-", label="Apparent", **_POINTS)
    first.plot(splits, 1 - error, "o--", label="X Relative", **_POINTS)
    first.set(xlabel="Number of Splits", ylabel="R-square", ylim=(-0.04, 1.04))
    first.legend(loc="upper left")
    second.errorbar(splits, error, spread, fmt="o-", **_POINTS)
    second.set(xlabel="Number of Splits", ylabel="X Relative Error")
    for ax in (first, second):
        ax.locator_params("x", integer=True)
    return first, second


def draw_leaf_variances(tree: Tree, xlab: str, ylab: str, log: str, ax: "Axes | None") -> "Axes":
    """R's `meanvar`."""
    from rparity._core.trees.canvas import axes_or_new, plain

    if tree.method != "anova":
        raise ArgumentError("meanvar() is not useful for classification or poisson trees.")
    leaves, means, ax = tree.nodes[~tree.is_inner], tree.fitted[~tree.is_inner], axes_or_new(ax)
    variances = leaves["risk"] / leaves["rows"]
    ax.set(xlabel=plain(xlab), ylabel=plain(ylab), **{f"{axis}scale": "log" for axis in log})
    ax.plot(means, variances, linestyle="None")
    for mean, variance, number in zip(means, variances, leaves["number"], strict=True):
        ax.text(mean, variance, str(number), ha="center", va="center")
    return ax


def _validated(function: str, table: CpTable) -> Any:
    if "xerror" not in table.names:
        raise ArgumentError(f"{function}() needs cross-validation; fit with xval of at least 2.")
    return table.columns
