"""What both ctrees show of themselves: their shape, their tests and their picture."""

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, whole_number
from rparity._core.conditional.model import FittedTree
from rparity._core.conditional.nodes import Cut, pruned
from rparity._core.conditional.parts import Column
from rparity._core.trees.picture import Caption, Picture, Shown, wants_text_leaves
from rparity._core.values.arithmetic import round_to
from rparity._core.values.format import number_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Condition(NamedTuple):
    """What leads to a node: a side of a cut, or `variable in levels`."""

    variable: Column
    operator: str
    cut: float
    levels: tuple[str, ...]  # of an unordered factor

    def cut_text(self, digits: int) -> str:
        """The cut, rounded; that of an ordered factor is a level."""
        levels = self.variable.type.levels
        if not self.variable.type.is_factor:
            return rounded_text(self.cut, digits)
        return levels[int(self.cut) - 1] if 1 <= self.cut <= len(levels) else "NA"


class ConditionalTree(FittedTree):
    """A conditional inference tree. Node numbers are R's: depth first, from 1."""

    def depth(self, root: bool = False) -> int:
        """The most splits on a path from the root to a leaf.

        Args:
            root: Count the root too.

        Returns:
            That number.

        Examples:
            >>> from rparity import datasets, partykit
            >>> partykit.ctree("Species ~ .", datasets.iris()).depth()
            3
        """
        return max(node.depth for node in self._nodes) + flag("root", root)

    def width(self) -> int:
        """The number of leaves."""
        return int((self._tree.size == 1).sum())

    def length(self) -> int:
        """The number of nodes."""
        return len(self._tree.size)

    def nodeids(self, from_: int = 1, *, terminal: bool = False) -> list[int]:
        """The numbers of a node and of all below it.

        Args:
            from_: The node.
            terminal: Give only those of the leaves.

        Returns:
            The numbers, in order.

        Examples:
            >>> from rparity import datasets, partykit
            >>> partykit.ctree("Species ~ .", datasets.iris()).nodeids(terminal=True)
            [2, 5, 6, 7]
        """
        first, leaves_only = self._position("from_", from_), flag("terminal", terminal)
        sizes = self._tree.size
        below = range(first, first + sizes[first])
        return [node + 1 for node in below if not (leaves_only and sizes[node] > 1)]

    def nodeprune(self, ids: int | Iterable[int]) -> Self:
        """A tree in which these nodes are leaves.

        Args:
            ids: Their numbers.

        Returns:
            The smaller tree. As in R, its nodes are numbered afresh.

        Examples:
            >>> from rparity import datasets, partykit
            >>> partykit.ctree("Species ~ .", datasets.iris()).nodeprune(4).width()
            3
        """
        positions = self._positions("ids", ids)
        tree, kept = pruned(self._tree, positions)
        numbers = [position + 1 for position in positions]
        call = self._call.then("nodeprune", numbers) if numbers else self._call
        observed = self._observed and self._observed._replace(
            fitted=np.searchsorted(kept, self._observed.fitted, side="right") - 1
        )
        return type(self)(call, self._with_tree(tree, kept), observed, self._training)

    def sctest(self, node: int | Iterable[int] | None = 1) -> Any:
        """The tests of the inputs in a node.

        Args:
            node: Its number; or several, or None for all nodes.

        Returns:
            The rows `statistic` and `p.value`, with a column for each input that R lists, or None
            where R keeps no tests. For several nodes, a dict of these by number.

        Examples:
            >>> from rparity import datasets, partykit
            >>> partykit.ctree("mpg ~ wt + hp", datasets.mtcars()).sctest().round(4)
                            wt       hp
            statistic  23.3378  18.6756
            p.value     0.0000   0.0000
        """
        positions = self._positions("node", self.nodeids() if node is None else node)
        tables = {position + 1: self._test_table(position, 2) for position in positions}
        return tables if node is None or isinstance(node, Iterable) else tables[positions[0] + 1]

    def plot(
        self,
        *,
        main: str | None = None,
        type: str = "extended",
        terminal_panel: str | None = None,
        tp_args: Mapping[str, Any] | None = None,
        drop_terminal: bool = True,
        tnex: float = 2,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the tree, with bars, box plots or survival curves in its leaves.

        Args:
            main: A title.
            type: "simple" puts text in the leaves instead, which suits large trees.
            terminal_panel: R's name for what the leaves show: "node_barplot", "node_boxplot",
                "node_hist", "node_density", "node_surv" or "node_terminal".
            tp_args: For those plots, the colours `col` and `fill`, the ranges `xscale` and
                `yscale` of the response, the `ymax` of bars or of a density, and `id`, whether
                their titles have the nodes' numbers.
            drop_terminal: Whether all leaves stand in the bottom row.
            tnex: The height of a leaf's plot, relative to the default of 2.
            ax: Where to draw; by default in a new figure of a size that fits.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets, party
            >>> party.ctree("Species ~ .", datasets.iris()).plot(main="Irises").get_title()
            'Irises'
        """
        from rparity._core.trees.leaf_plots import leaf_style
        from rparity._core.trees.panels import draw_panels

        style = leaf_style(terminal_panel, tp_args, tnex)
        simple = style.panel == "node_terminal" if terminal_panel else wants_text_leaves(type)
        shown = [
            Shown(self._name(position), node.parent, self._caption(position, simple, style.id))
            for position, node in enumerate(self._nodes)
        ]
        picture = Picture(shown, tuple(outcome.name for outcome in self._outcomes))
        dropped = flag("drop_terminal", drop_terminal)
        return draw_panels(picture, ax, simple=simple, main=main, style=style, dropped=dropped)

    def _levels_text(self, levels: tuple[str, ...]) -> str:
        """Some levels, on an edge of a picture."""
        raise NotImplementedError

    def _leaf_lines(self, node: int) -> tuple[str, ...]:
        """The text of a leaf in a simple picture."""
        raise NotImplementedError

    def _p_value(self, node: int) -> float:
        """The p-value in a node's oval, or NaN."""
        raise NotImplementedError

    def _name(self, node: int) -> int:
        return node + self._parameters.root_name

    def _position(self, name: str, number: Any) -> int:
        return whole_number(name, number, 1, self.length()) - 1

    def _positions(self, name: str, numbers: Any) -> list[int]:
        several = numbers if isinstance(numbers, Iterable) else [numbers]
        return [self._position(name, number) for number in several]

    def _test_table(self, node: int, rows: int) -> pd.DataFrame | None:
        tests = self._nodes[node].tests
        if tests is None:
            return None
        names = [column.name for column in self._parameters.inputs]
        table = pd.DataFrame(list(tests[:3]), ["statistic", "p.value", "criterion"], names)
        return table.iloc[:rows, ~np.isnan(tests.statistic)]

    def _condition(self, node: int) -> Condition:
        parent = self._nodes[self._nodes[node].parent or 0]
        split, child = parent.splits[0], parent.children.index(node)
        variable = self._parameters.inputs[split.variable]
        if isinstance(split, Cut):
            operators = ("<", ">=") if self._parameters.strict_cuts else ("<=", ">")
            operator = operators[child != split.low_child]
            return Condition(variable, operator, self._written_cut(split), ())
        meets = np.flatnonzero(split.present & (split.child_of_level == child))
        return Condition(variable, "in", math.nan, tuple(variable.type.levels[k] for k in meets))

    def _caption(self, position: int, simple: bool, numbered: bool) -> Caption:
        node, edge = self._nodes[position], self._edge_label(position) if position else ""
        if node.children:
            name = self._parameters.inputs[node.splits[0].variable].name
            return Caption(edge, (name, *_p_value_lines(self._p_value(position))))
        if simple:
            return Caption(edge, self._leaf_lines(position))
        size = f"n = {rounded_text(self._weight(position), 3)}"
        title = f"Node {self._name(position)} ({size})" if numbered else size
        return Caption(edge, (), title, tuple(o.panel(position) for o in self._outcomes))

    def _edge_label(self, node: int) -> str:
        condition = self._condition(node)
        if condition.variable.is_nominal:
            return self._levels_text(condition.levels)
        operator = condition.operator.replace("<=", "≤").replace(">=", "≥")
        return f"{operator} {condition.cut_text(3)}"


def rounded_text(value: float, digits: int) -> str:
    """R's `as.character(round(value, digits))`."""
    return number_label(float(round_to(value, digits)))


def _p_value_lines(p_value: float) -> tuple[str, ...]:
    if math.isnan(p_value):
        return ()
    return ("p < 0.001",) if p_value < 0.001 else (f"p = {rounded_text(p_value, 3)}",)
