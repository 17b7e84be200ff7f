"""party's fitted tree."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, number
from rparity._core.conditional.data import split_column
from rparity._core.conditional.model import ConditionalTree, rounded_text
from rparity._core.conditional.nodes import NO_CHILD, Columns, Tests, place
from rparity._core.conditional.outcomes import Classes, Numbers, Outcome
from rparity._core.errors import RQuirkWarning, warn
from rparity._core.model.probe import Probe
from rparity._core.values.arithmetic import plain_sum
from rparity._core.values.arrays import Ints
from rparity._core.values.format import format_number
from rparity.party._controls import TreeControl
from rparity.party._grower import heavier_child


@dataclass(frozen=True, eq=False, repr=False)
class BinaryTree(ConditionalTree):
    """A conditional inference tree, as party's `ctree` grows and prints it."""

    engine: ClassVar[str] = "ctree"
    _control: TreeControl

    def predict(
        self, newdata: Any = None, type: str = "response", *, mincriterion: float = 0
    ) -> pd.Series | pd.DataFrame:
        """Predict for `newdata`, or for the training rows.

        "response" is the mean, the most frequent class or the median survival time; with several
        responses, their means and class shares. "prob" is as `treeresponse`, and "node" the number
        of the leaf. A row stops at the first node whose criterion is below `mincriterion`.
        """
        kind = choice("type", type, ("response", "node", "prob"))
        if kind == "node":
            nodes, index = self._reached(newdata, mincriterion)
            return pd.Series(nodes + 1, index, name="node")
        if kind == "prob" or len(self._responses) > 1:
            return self.treeresponse(newdata, mincriterion=mincriterion)
        points = self._outcomes[0].points(*self._reached(newdata, mincriterion))
        return points.cat.as_unordered() if isinstance(self._outcomes[0], Classes) else points

    def where(self, newdata: Any = None, *, mincriterion: float = 0) -> pd.Series:
        """The number of each row's leaf. As in R, it is 0 for a training row of weight 0."""
        if newdata is not None:
            return self.predict(newdata, "node", mincriterion=mincriterion)
        if number("mincriterion", mincriterion):
            warn(
                "As in party, where() without newdata ignores mincriterion; "
                "predict(type='node') does not.",
                RQuirkWarning,
            )
        return pd.Series(self._fitted + 1, self._index, name="node")

    def treeresponse(
        self, newdata: Any = None, *, mincriterion: float = 0
    ) -> pd.Series | pd.DataFrame:
        """For each row its leaf's mean, class shares or Kaplan-Meier curve."""
        reached = self._reached(newdata, mincriterion)
        if len(self._outcomes) == 1:
            return _estimates(self._outcomes[0], *reached)
        blocks = []
        for outcome in self._outcomes:
            block = _estimates(outcome, *reached)
            blocks.append(block.add_prefix(f"{outcome.name}.") if block.ndim == 2 else block)
        return pd.concat(blocks, axis=1)

    _add_up = staticmethod(plain_sum)

    def _reached(self, newdata: Any, mincriterion: float) -> tuple[Ints, pd.Index]:
        least = number("mincriterion", mincriterion)
        if newdata is not None:
            columns, index = self._new_columns(newdata, range(len(self._inputs)))
            return self._descend(columns, len(index), least), index
        if least == 0 and self._weights.all():
            return self._fitted, self._index
        columns = [split_column(variable.vector) for variable in self._inputs]
        return self._descend(columns, len(self._index), least), self._index

    def _descend(self, columns: Columns, count: int, mincriterion: float) -> Ints:
        reached, waiting = np.empty(count, dtype=np.int64), [(0, np.arange(count))]
        while waiting:
            position, rows = waiting.pop()
            node = self._nodes[position]
            if not node.children or not len(rows) or self._tests(position).best < mincriterion:
                reached[rows] = position
                continue
            children = place(node.splits, columns, rows)
            children[children == NO_CHILD] = heavier_child(node.shares)
            waiting += [
                (child, rows.compress(children == k)) for k, child in enumerate(node.children)
            ]
        return reached

    def _tests(self, node: int) -> Tests:
        tests = self._nodes[node].tests
        assert tests is not None, "party keeps the tests of every node"
        return tests

    def _p_value(self, node: int) -> float:
        return np.nan if self._control.testtype == "Teststatistic" else 1 - self._tests(node).best

    def _levels_text(self, levels: tuple[str, ...]) -> str:
        return levels[0] if len(levels) == 1 else f"{{{', '.join(levels)}}}"

    def _leaf_lines(self, node: int) -> tuple[str, ...]:
        numbers = [
            o.shares(node) if isinstance(o, Classes) else o.point(node) for o in self._outcomes
        ]
        texts = [rounded_text(value, 3) for value in np.hstack(numbers)]
        prediction = texts[0] if len(texts) == 1 else f"({', '.join(texts)})"
        return f"n = {format_number(self._weight(node))}", f"y = {prediction}"

    def _probes(self) -> list[Probe]:
        from rparity.party._probes import probes

        return probes(self)

    def _text(self) -> str:
        responses = ", ".join(response.name for response in self._responses)
        inputs = ", ".join(variable.name for variable in self._inputs)
        # R counts the distinct values of `where`, which is 0 for rows of weight 0.
        leaves = self.width() + (not self._weights.all())
        lines = [
            "",
            f"\t Conditional inference tree with {leaves} terminal nodes",
            "",
            f"Response{'s:' if len(self._responses) > 1 else ': '} {responses} ",
            f"Input{'s' * (len(self._inputs) > 1)}:  {inputs} ",
            f"Number of observations:  {len(self._index)} ",
            "",
        ]
        for position, node in enumerate(self._nodes):
            if node.parent is not None:
                lines.append("  " * (node.depth - 1) + self._split_line(node.parent, position))
            if not node.children:
                weight = format_number(self._weight(position))
                lines.append(f"{'  ' * node.depth}{position + 1})*  weights = {weight} ")
        return "\n".join(lines)

    def _split_line(self, parent: int, child: int) -> str:
        condition = self._condition(child)
        variable = condition.variable
        if variable.is_nominal:
            test = f"== {{{', '.join(condition.levels)}}}"
        elif variable.vector.is_factor:
            test = f"{condition.operator} {condition.cut_text(0)}"
        else:
            test = f"{condition.operator} {format_number(condition.cut)}"
        line = f"{parent + 1}) {variable.name} {test}"
        if child != parent + 1:
            return line
        tests = self._tests(parent)
        criterion, statistic = rounded_text(tests.best, 3), rounded_text(tests.statistic.max(), 3)
        return f"{line}; criterion = {criterion}, statistic = {statistic}"


def _estimates(outcome: Outcome, nodes: Ints, index: pd.Index) -> pd.Series | pd.DataFrame:
    is_mean = isinstance(outcome, Numbers)
    return outcome.points(nodes, index) if is_mean else outcome.distributions(nodes, index)
