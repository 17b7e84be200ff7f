"""The methods that the ctrees of party and partykit have in common."""

import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, whole_number
from rparity._core.conditional.data import Training, Variable, split_column
from rparity._core.conditional.nodes import Columns, Cut, Node, pruned, subtree_end
from rparity._core.conditional.outcomes import Outcome, outcome_class
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.replay import Replay
from rparity._core.model.call import Call
from rparity._core.model.model import Model
from rparity._core.trees.rules import leaf_rules
from rparity._core.trees.view import Branch, TreeView, wants_text_leaves
from rparity._core.trees.view import Node as ShownNode
from rparity._core.values.arithmetic import round_to
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.format import number_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Condition(NamedTuple):
    """What leads to a node: `variable <= cut`, `variable > cut`, or `variable in levels`."""

    variable: Variable
    operator: str
    cut: float
    levels: tuple[str, ...]  # those that meet the condition, of any factor

    def cut_text(self, digits: int) -> str:
        """The cut, rounded; that of an ordered factor is a level."""
        vector = self.variable.vector
        if not vector.is_factor:
            return rounded_text(self.cut, digits)
        return vector.levels[int(self.cut) - 1] if 1 <= self.cut <= len(vector.levels) else "NA"


@dataclass(frozen=True, eq=False, repr=False)
class ConditionalTree(Model):
    """A conditional inference tree. Node numbers are R's: depth first, from 1."""

    _call: Call
    _nodes: list[Node]
    _inputs: list[Variable]
    _responses: list[Variable]
    _weights: Floats
    _fitted: Ints  # the position of each training row's leaf
    _index: pd.Index
    _rows: Ints  # the positions of the training rows in the data
    _replayer: Replay
    _estimated: bool  # whether R's own p-values are random estimates

    @classmethod
    def _of(cls, call: Call, frame: ModelFrame, training: Training, **grown: Any) -> Self:
        """The model of a finished fit; `grown` has the fields that do not come from the data."""
        return cls(
            _call=replace(call, made_factors=frame.made_factors),
            _inputs=training.inputs,
            _responses=training.responses,
            _weights=training.response.weights,
            _index=frame.index,
            _rows=frame.rows,
            _replayer=frame.replay,
            **grown,
        )

    def depth(self, root: bool = False) -> int:
        """The most splits on a path; with `root`, one more."""
        return max(node.depth for node in self._nodes) + flag("root", root)

    def width(self) -> int:
        """The number of leaves."""
        return sum(not node.children for node in self._nodes)

    def nodeids(self, from_: int = 1, *, terminal: bool = False) -> list[int]:
        """The numbers of the nodes, or of the leaves only, from the node `from_` down."""
        first, leaves_only = self._position("from_", from_), flag("terminal", terminal)
        below = range(first, subtree_end(self._nodes, first))
        return [node + 1 for node in below if not (leaves_only and self._nodes[node].children)]

    def nodeprune(self, ids: int | Iterable[int]) -> Self:
        """A tree in which these nodes are leaves. As in R, the nodes are numbered afresh."""
        numbers = list(ids) if isinstance(ids, Iterable) else [ids]
        nodes, moved = pruned(self._nodes, {self._position("ids", number) for number in numbers})
        call = self._call.then("nodeprune", numbers) if numbers else self._call
        return replace(self, _call=call, _nodes=nodes, _fitted=moved[self._fitted])

    def sctest(self, node: int = 1) -> pd.DataFrame | None:
        """The `statistic` and `p.value` of each input in a node; None if R keeps no tests."""
        tests = self._nodes[self._position("node", node)].tests
        if tests is None:
            return None
        names = [variable.name for variable in self._inputs]
        table = pd.DataFrame([tests.statistic, tests.p_value], ["statistic", "p.value"], names)
        return table.loc[:, ~np.isnan(tests.statistic)]

    def rules(self) -> pd.Series:
        """For each leaf, its conditions as an R expression, which can be passed as `subset=`."""
        return leaf_rules(self._view())

    def plot(self, *, type: str = "extended", ax: "Axes | None" = None) -> "Axes":
        """Draw the tree, with bars, box plots or survival curves in its leaves.

        `type="simple"` puts text in the leaves instead, which suits large trees.
        """
        from rparity._core.trees.panels import draw_panels

        simple = wants_text_leaves(type)
        return draw_panels(self._view(with_panels=not simple), ax, simple=simple)

    @staticmethod
    def _add_up(values: Floats) -> float:
        """A sum, as the package makes it."""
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

    def _position(self, name: str, number: Any) -> int:
        return whole_number(name, number, 1, len(self._nodes)) - 1

    @functools.cached_property
    def _outcomes(self) -> list[Outcome]:
        return [
            outcome_class(response)(response, self._weights, self._rows_of, self._add_up)
            for response in self._responses
        ]

    @functools.cached_property
    def _rows_by_leaf(self) -> tuple[Ints, Ints]:
        order = np.argsort(self._fitted, kind="stable")
        return order, np.searchsorted(self._fitted[order], np.arange(len(self._nodes) + 1))

    def _rows_of(self, node: int) -> Ints:
        order, starts = self._rows_by_leaf
        return np.sort(order[starts[node] : starts[subtree_end(self._nodes, node)]])

    def _weight(self, node: int) -> float:
        return self._add_up(self._weights[self._rows_of(node)])

    def _new_columns(self, newdata: Any, variables: Iterable[int]) -> tuple[Columns, pd.Index]:
        labels = {variable: self._inputs[variable].label for variable in variables}
        new = self._replayer.on(newdata, labels.values())
        return {v: split_column(new.variables[label]) for v, label in labels.items()}, new.index

    def _condition(self, node: int) -> Condition:
        parent = self._nodes[self._nodes[node].parent or 0]
        split, child = parent.splits[0], parent.children.index(node)
        variable = self._inputs[split.variable]
        levels = np.array(variable.vector.levels, dtype=object)
        if isinstance(split, Cut):
            meets = split.children(np.arange(1.0, len(levels) + 1)) == child
            operator = "<=" if child == split.low_child else ">"
            return Condition(variable, operator, split.value, tuple(levels[meets]))
        meets = split.present & (split.child_of_level == child)
        return Condition(variable, "in", math.nan, tuple(levels[meets]))

    def _view(self, *, with_panels: bool = False) -> TreeView:
        """The tree, whose leaves have a text or else a title and panels."""
        nodes = []
        for position, node in enumerate(self._nodes):
            shown = ShownNode(
                position + 1, node.parent, self._branch(position) if position else None
            )
            if node.children:
                name = self._inputs[node.splits[0].variable].name
                shown = replace(shown, lines=(name, *_p_value_lines(self._p_value(position))))
            elif not with_panels:
                shown = replace(shown, lines=self._leaf_lines(position))
            else:
                title = f"Node {position + 1} (n = {rounded_text(self._weight(position), 3)})"
                panels = tuple(outcome.panel(position) for outcome in self._outcomes)
                shown = replace(shown, title=title, panels=panels)
            nodes.append(shown)
        return TreeView(nodes)

    def _branch(self, node: int) -> Branch:
        condition = self._condition(node)
        variable = condition.variable
        if variable.is_nominal:
            shown = self._levels_text(condition.levels)
        else:
            shown = f"{condition.operator.replace('<=', '≤')} {condition.cut_text(3)}"
        if variable.vector.is_factor:
            return Branch(variable.name, variable.label, "in", condition.levels, shown)
        operator: Any = condition.operator
        return Branch(variable.name, variable.label, operator, condition.cut, shown)


def rounded_text(value: float, digits: int) -> str:
    """R's `as.character(round(value, digits))`."""
    return number_label(float(round_to(value, digits)))


def _p_value_lines(p_value: float) -> tuple[str, ...]:
    if math.isnan(p_value):
        return ()
    return ("p < 0.001",) if p_value < 0.001 else (f"p = {rounded_text(p_value, 3)}",)
