"""What the ctrees of party and partykit have in common."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, whole_number
from rparity._core.conditional.grown import GrownTree
from rparity._core.conditional.nodes import Cut, Node, Split, pruned, unpacked
from rparity._core.conditional.outcomes import Classes, Lifetimes, Members, Outcome, outcome_class
from rparity._core.conditional.parts import Column, Inputs, Observed, Parameters, Summaries
from rparity._core.conditional.routing import split_columns
from rparity._core.errors import ArgumentError, RQuirkWarning, warn
from rparity._core.formula.syntax import FunctionCall
from rparity._core.model.model import Task
from rparity._core.trees import spec
from rparity._core.trees.model import TreeModel
from rparity._core.trees.picture import Caption, Picture, Shown, wants_text_leaves
from rparity._core.values.arithmetic import round_to
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.format import number_label
from rparity._core.values.vector import Vector

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rparity._core.sql.expressions import Term
    from rparity._core.sql.query import Query
    from rparity._core.trees.sql import Output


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


class ConditionalTree(TreeModel):
    """A conditional inference tree. Node numbers are R's: depth first, from 1."""

    _parameters: Parameters
    _observed: Observed | None
    _training: Inputs | None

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
                `yscale` of the response, and the `ymax` of bars or of a density.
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
            Shown(self._name(position), node.parent, self._caption(position, simple))
            for position, node in enumerate(self._nodes)
        ]
        picture = Picture(shown, tuple(outcome.name for outcome in self._outcomes))
        dropped = flag("drop_terminal", drop_terminal)
        return draw_panels(picture, ax, simple=simple, main=main, style=style, dropped=dropped)

    # What the packages do differently.

    @staticmethod
    def _add_up(values: Floats) -> float:
        """A sum, as the package makes it."""
        raise NotImplementedError

    def _reached(self, newdata: Any) -> tuple[Ints, pd.Index]:
        """The position of each row's leaf, and the rows' labels."""
        raise NotImplementedError

    def _read(self) -> Sequence[int]:
        """The inputs that new data must have."""
        return np.unique(self._tree.variable).tolist()

    def _fallback(self, shares: tuple[float, ...]) -> int:
        """Where a row goes that no split places: a child, or a `Route`."""
        raise NotImplementedError

    def _levels_text(self, levels: tuple[str, ...]) -> str:
        """Some levels, on an edge of a picture."""
        raise NotImplementedError

    def _leaf_lines(self, node: int) -> tuple[str, ...]:
        """The text of a leaf in a simple picture."""
        raise NotImplementedError

    def _p_value(self, node: int) -> float:
        """The p-value in a node's oval, or NaN."""
        raise NotImplementedError

    # The contract.

    def _task(self) -> Task:
        first, *others = self._outcomes
        if others:
            return "other"
        if isinstance(first, Classes):
            return "classification"
        return "survival" if isinstance(first, Lifetimes) else "regression"

    def _classes(self) -> Vector:
        return self._only("classes", "classification").type

    def _predicted_class(self, newdata: Any) -> pd.Series:
        return self._only("classes", "classification").points(*self._reached(newdata))

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        outcome = self._only("class probabilities", "classification")
        return outcome.distributions(*self._reached(newdata))

    def _value(self, newdata: Any) -> pd.Series:
        outcome = self._only("numeric prediction", "regression", "survival")
        return outcome.points(*self._reached(newdata))

    def _leaf(self, newdata: Any) -> pd.Series:
        nodes, index = self._reached(newdata)
        return pd.Series(nodes + 1, index, name="node", copy=False)

    def _spec(self) -> spec.TreeSpec:
        replay, inputs = self._parameters.replay, []
        for column in self._parameters.inputs:
            levels = column.type.levels if column.type.is_factor else None
            place = 0 if replay.recipes[column.label].template.is_matrix else None
            inputs.append(spec.Input(*column[:2], levels, place, complete=column.complete))
        nodes = [
            spec.Node(
                position + 1,
                node.parent,
                tuple(self._spec_split(split, inputs[split.variable]) for split in node.splits),
                self._fallback(node.shares) if node.splits else spec.Route.STAY,
                **{} if node.splits else self._spec_leaf(position),
            )
            for position, node in enumerate(self._nodes)
        ]
        factors = tuple(inputs[j] for j in self._read() if inputs[j].levels is not None)
        classes = self._classes() if self._task() == "classification" else None
        return spec.TreeSpec(nodes, replay, classes, also_read=factors)

    def _sql_types(self) -> Mapping[str, "Output"]:
        if self._task() == "classification":
            return {"response": "class", "prob": "prob", "node": "node"}
        return {"response": "value", "node": "node"}

    def _sql_columns(self, query: "Query", type: str | None) -> Mapping[str, "Term"]:
        if len(self._outcomes) > 1 and type != "node":
            raise ArgumentError("With several responses, to_sql() gives only type='node'.")
        return super()._sql_columns(query, type)

    def _before_saving(self) -> None:
        if self._parameters.summaries is None:
            summaries = self._summaries(np.arange(self.length()), self._tree)
            self._parameters = replace(self._parameters, summaries=summaries)

    def _check_restored(self) -> None:
        tree, inputs, kept = self._tree, self._parameters.inputs, self._parameters.summaries
        tree.check([len(column.type.levels) * column.is_nominal for column in inputs])
        templates = [self._parameters.replay.recipes[column.label].template for column in inputs]
        is_sound = (
            tree.size[0] == self.length()
            and tree.tests.shape[2] in (0, len(inputs))
            and [t.levels for t in templates] == [column.type.levels for column in inputs]
            and (kept or self._observed)
            and (not kept or [s.numbers.shape for s in kept.responses] == self._summary_shapes())
            and self._has_sound_rows()
        )
        if not is_sound:
            raise ValueError("the parts of its tree do not fit together")

    def _has_sound_rows(self) -> bool:
        if self._observed is None:
            return True
        responses, weights, fitted, labels = self._observed
        inputs = self._training.vectors if self._training else ()
        if len({*map(len, [*responses, *inputs, weights, fitted, labels])}) > 1:
            return False
        return bool(np.isin(fitted[weights != 0], np.flatnonzero(self._tree.size == 1)).all())

    # What follows from the three parts.

    @property
    def _tree(self) -> GrownTree:
        return self._parameters.tree

    @functools.cached_property
    def _nodes(self) -> list[Node]:
        return unpacked(self._tree)

    @functools.cached_property
    def _members(self) -> Members:
        return Members(self._tree.size, self._observed, self._add_up)

    @functools.cached_property
    def _outcomes(self) -> list[Outcome]:
        kept = self._parameters.summaries
        return [
            outcome_class(column)(column, k, self._members, kept.responses[k] if kept else None)
            for k, column in enumerate(self._parameters.responses)
        ]

    def _only(self, wanted: str, *tasks: Task) -> Outcome:
        if self._task() not in tasks:
            raise self._lacks(wanted)
        return self._outcomes[0]

    def _weight(self, node: int) -> float:
        kept = self._parameters.summaries
        return float(kept.weights[node]) if kept else self._members.weight(node)

    def _count(self, node: int) -> int:
        kept = self._parameters.summaries
        return int(kept.counts[node]) if kept else len(self._members.rows(node))

    def _summaries(self, nodes: Ints, tree: GrownTree) -> Summaries:
        """Those of a tree that consists of these nodes."""
        weights = np.array([self._weight(node) for node in nodes.tolist()])
        counts = np.array([self._count(node) for node in nodes.tolist()])
        responses = tuple(outcome.summary(nodes, tree.size == 1) for outcome in self._outcomes)
        return Summaries(weights, counts, responses)

    def _summary_shapes(self) -> list[tuple[int, int]]:
        return [(self.length(), outcome.width) for outcome in self._outcomes]

    def _with_tree(self, tree: GrownTree, nodes: Ints) -> Parameters:
        summaries = None if self._observed else self._summaries(nodes, tree)
        return replace(self._parameters, tree=tree, summaries=summaries)

    def _name(self, node: int) -> int:
        return node + self._parameters.root_name

    def _position(self, name: str, number: Any) -> int:
        return whole_number(name, number, 1, self.length()) - 1

    def _positions(self, name: str, numbers: Any) -> list[int]:
        several = numbers if isinstance(numbers, Iterable) else [numbers]
        return [self._position(name, number) for number in several]

    def _new_columns(self, newdata: Any) -> tuple[Floats, pd.Index]:
        return new_columns(self._parameters, self._read(), newdata)

    def _test_table(self, node: int, rows: int) -> pd.DataFrame | None:
        tests = self._nodes[node].tests
        if tests is None:
            return None
        names = [column.name for column in self._parameters.inputs]
        table = pd.DataFrame(list(tests[:3]), ["statistic", "p.value", "criterion"], names)
        return table.iloc[:rows, ~np.isnan(tests.statistic)]

    def _written_cut(self, cut: Cut) -> float:
        return math.nextafter(cut.value, math.inf) if self._parameters.strict_cuts else cut.value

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

    def _spec_split(self, split: Split, input: spec.Input) -> spec.Split:
        if not isinstance(split, Cut):
            return spec.Partition(input, tuple(split.child_of_level.tolist()))
        low, equal_is_low = split.low_child, not self._parameters.strict_cuts
        return spec.Cut(input, self._written_cut(split), equal_is_low, low, 1 - low)

    def _spec_leaf(self, node: int) -> dict[str, Any]:
        outcome, weight = self._outcomes[0], self._weight(node)
        if not isinstance(outcome, Classes):
            return {"weight": weight, "value": outcome.point(node)}
        shares = tuple(outcome.numbers(node).tolist())
        return {"weight": weight, "label": outcome.point(node), "probabilities": shares}

    def _caption(self, position: int, simple: bool) -> Caption:
        node, edge = self._nodes[position], self._edge_label(position) if position else ""
        if node.children:
            name = self._parameters.inputs[node.splits[0].variable].name
            return Caption(edge, (name, *_p_value_lines(self._p_value(position))))
        if simple:
            return Caption(edge, self._leaf_lines(position))
        title = f"Node {self._name(position)} (n = {rounded_text(self._weight(position), 3)})"
        return Caption(edge, (), title, tuple(o.panel(position) for o in self._outcomes))

    def _edge_label(self, node: int) -> str:
        condition = self._condition(node)
        if condition.variable.is_nominal:
            return self._levels_text(condition.levels)
        operator = condition.operator.replace("<=", "≤").replace(">=", "≥")
        return f"{operator} {condition.cut_text(3)}"


def new_columns(fit: Parameters, read: Iterable[int], newdata: Any) -> tuple[Floats, pd.Index]:
    """The columns by which new rows are routed; the inputs `read` must all be there."""
    inputs, replay = fit.inputs, fit.replay
    labels = [inputs[variable].label for variable in read]
    new, vectors = replay.on(newdata, labels), {}
    for variable in np.unique(fit.tree.variable).tolist():
        label = inputs[variable].label
        vectors[variable] = new.variables[label]
        call, constants, _ = replay.recipes[label]
        if isinstance(call, FunctionCall) and call.function == "scale" and not constants:
            warn(
                f"As in R, a ctree computes {label} afresh from the new rows, so that a "
                "prediction depends on the other rows. Scale the column beforehand.",
                RQuirkWarning,
            )
    return split_columns(vectors, len(inputs), len(new.index)), new.index


def rounded_text(value: float, digits: int) -> str:
    """R's `as.character(round(value, digits))`."""
    return number_label(float(round_to(value, digits)))


def _p_value_lines(p_value: float) -> tuple[str, ...]:
    if math.isnan(p_value):
        return ()
    return ("p < 0.001",) if p_value < 0.001 else (f"p = {rounded_text(p_value, 3)}",)
