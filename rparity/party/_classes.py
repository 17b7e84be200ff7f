"""party's fitted tree."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, number
from rparity._core.conditional.inspection import ConditionalTree, rounded_text
from rparity._core.conditional.nodes import Tests
from rparity._core.conditional.outcomes import Classes, Numbers, Outcome, by_node
from rparity._core.conditional.parts import Parameters, as_table
from rparity._core.conditional.routing import party_nodes, split_columns
from rparity._core.errors import DataError, RQuirkWarning, warn
from rparity._core.model.probe import Probe
from rparity._core.values.arithmetic import plain_sum
from rparity._core.values.arrays import Ints
from rparity._core.values.format import format_number
from rparity.party._calls import PartyCall
from rparity.party._controls import TreeControl
from rparity.party._nodes import TreeNode

if TYPE_CHECKING:
    from rparity._core.trees.sql import Output

_MOST_WEIGHTS = 500_000_000


@dataclass(frozen=True, eq=False, kw_only=True)
class PartyParameters(Parameters):
    """All that printing and new data need."""

    control: TreeControl


class BinaryTree(ConditionalTree):
    """A conditional inference tree, as party's `ctree` grows and prints it."""

    engine = "ctree"
    _call: PartyCall
    _parameters: PartyParameters

    def predict(
        self, newdata: Any = None, type: str = "response", *, mincriterion: float = 0
    ) -> pd.Series | pd.DataFrame:
        """Predict, as R's `predict` and `Predict` do.

        Args:
            newdata: The rows; by default those of the fit.
            type: "response" for the mean, the most frequent class or the median survival time, and
                with several responses their means and class shares; "prob" for `treeresponse`;
                "node" for the number of the leaf.
            mincriterion: A row stops at the first node whose criterion is below this.

        Returns:
            A value or a row of values for each row.

        Examples:
            >>> from rparity import datasets, party
            >>> iris = datasets.iris()
            >>> party.ctree("Species ~ .", iris).predict(iris.iloc[[0, 149]]).tolist()
            ['setosa', 'virginica']
        """
        kind = choice("type", type, ("response", "node", "prob"))
        if kind == "node":
            nodes, index = self._reached(newdata, mincriterion)
            return pd.Series(nodes + 1, index, name="node", copy=False)
        if kind == "prob" or len(self._outcomes) > 1:
            return self.treeresponse(newdata, mincriterion=mincriterion)
        points = self._outcomes[0].points(*self._reached(newdata, mincriterion))
        return points.cat.as_unordered() if self._outcomes[0].type.kind == "ordered" else points

    def where(self, newdata: Any = None, *, mincriterion: float = 0) -> pd.Series:
        """The number of each row's leaf.

        Args:
            newdata: The rows; by default those of the fit, of which one of weight 0 gets 0.
            mincriterion: A new row stops at the first node whose criterion is below this.

        Returns:
            A number for each row.

        Examples:
            >>> from rparity import datasets, party
            >>> party.ctree("Species ~ .", datasets.iris()).where().unique().tolist()
            [2, 5, 6, 7]
        """
        if newdata is not None:
            return self.predict(newdata, "node", mincriterion=mincriterion)
        if number("mincriterion", mincriterion):
            warn(
                "As in party, where() without newdata ignores mincriterion; "
                "predict(type='node') does not.",
                RQuirkWarning,
            )
        observed = self._required(self._observed, "where() without newdata")
        return pd.Series(observed.fitted + 1, observed.labels, name="node")

    def treeresponse(
        self, newdata: Any = None, *, mincriterion: float = 0
    ) -> pd.Series | pd.DataFrame:
        """The distribution of the response in each row's leaf.

        Args:
            newdata: The rows; by default those of the fit.
            mincriterion: A row stops at the first node whose criterion is below this.

        Returns:
            For each row the mean, the class shares or a `SurvivalCurve`.

        Examples:
            >>> from rparity import datasets, party
            >>> party.ctree("Species ~ .", datasets.iris()).treeresponse().iloc[[60]].round(3)
                setosa  versicolor  virginica
            60     0.0       0.978      0.022
        """
        reached = self._reached(newdata, mincriterion)
        if len(self._outcomes) == 1:
            return _estimates(self._outcomes[0], *reached)
        blocks = []
        for outcome in self._outcomes:
            block = _estimates(outcome, *reached)
            blocks.append(block.add_prefix(f"{outcome.name}.") if block.ndim == 2 else block)
        return pd.concat(blocks, axis=1)

    def weights(self, newdata: Any = None, *, mincriterion: float = 0) -> pd.DataFrame:
        """The weights of the training rows that share each row's leaf.

        Args:
            newdata: The rows; by default those of the fit.
            mincriterion: A row stops at the first node whose criterion is below this.

        Returns:
            A row for each of these rows, and a column for each training row.

        Examples:
            >>> from rparity import datasets, party
            >>> party.ctree("Species ~ .", datasets.iris()).weights().sum(axis=1).unique().tolist()
            [50.0, 46.0, 8.0]
        """
        labels = self._required(self._observed, "weights()").labels
        nodes, index = self._reached(newdata, mincriterion)
        if len(index) * len(labels) > _MOST_WEIGHTS:
            raise DataError(
                f"weights() would have {len(index):,} rows of {len(labels):,} numbers, and is "
                f"limited to {_MOST_WEIGHTS:,} in all. Pass fewer rows, or use nodes()."
            )
        found = by_node(lambda node: TreeNode(self, node).weights.to_numpy(), nodes, float)
        return pd.DataFrame(found.reshape(len(index), len(labels)), index, labels, copy=False)

    def response(self) -> pd.DataFrame:
        """The responses of the training rows."""
        observed = self._required(self._observed, "response()")
        return as_table(self._parameters.responses, observed.responses, observed.labels)

    def nodes(self, where: int | Iterable[int]) -> list[TreeNode]:
        """Some nodes as objects.

        Args:
            where: Their numbers.

        Returns:
            A list, also for one number, as in R.

        Examples:
            >>> from rparity import datasets, party
            >>> party.ctree("Species ~ .", datasets.iris()).nodes(3)[0].psplit["variableName"]
            'Petal.Width'
        """
        return [TreeNode(self, position) for position in self._positions("where", where)]

    _add_up = staticmethod(plain_sum)

    def _arguments(self) -> dict[str, Any]:
        return {"controls": self._parameters.control, "scores": self._parameters.scores or None}

    @classmethod
    def _from_r(cls, item: Any) -> Self:
        from rparity.party._from_r import parts_from_r

        return cls(*parts_from_r(item))

    def _sql_types(self) -> Mapping[str, "Output"]:
        types = dict(super()._sql_types())
        return types | {"prob": "value"} if self._task() == "regression" else types

    def _read(self) -> Sequence[int]:
        return range(len(self._parameters.inputs))

    def _reached(self, newdata: Any, mincriterion: float = 0) -> tuple[Ints, pd.Index]:
        least = number("mincriterion", mincriterion)
        if newdata is not None:
            columns, index = self._new_columns(newdata)
            return party_nodes(self._tree, columns, least), index
        observed = self._required(self._observed, "Predicting without newdata")
        if least == 0 and not self._parameters.has_zero_weights:
            return observed.fitted, observed.labels
        vectors = self._required(self._training, "Routing the rows of the fit again").vectors
        columns = split_columns(dict(enumerate(vectors)), len(vectors), len(observed.labels))
        return party_nodes(self._tree, columns, least), observed.labels

    def _fallback(self, shares: tuple[float, ...]) -> int:
        return 0 if shares[0] > shares[1] else 1

    def _tests(self, node: int) -> Tests:
        tests = self._nodes[node].tests
        assert tests is not None, "party keeps the tests of every node"
        return tests

    def _p_value(self, node: int) -> float:
        has_none = self._parameters.control.testtype == "Teststatistic"
        return np.nan if has_none else 1 - self._tests(node).best

    def _levels_text(self, levels: tuple[str, ...]) -> str:
        return levels[0] if len(levels) == 1 else f"{{{', '.join(levels)}}}"

    def _leaf_lines(self, node: int) -> tuple[str, ...]:
        numbers = [
            o.numbers(node) if isinstance(o, Classes) else o.point(node) for o in self._outcomes
        ]
        texts = [rounded_text(value, 3) for value in np.hstack(numbers)]
        prediction = texts[0] if len(texts) == 1 else f"({', '.join(texts)})"
        return f"n = {format_number(self._weight(node))}", f"y = {prediction}"

    def _probes(self) -> list[Probe]:
        from rparity.party._probes import probes

        return probes(self)

    def _text(self) -> str:
        fit = self._parameters
        responses = ", ".join(column.name for column in fit.responses)
        inputs = ", ".join(column.name for column in fit.inputs)
        # R counts the distinct values of `where`, which is 0 for rows of weight 0.
        leaves = self.width() + fit.has_zero_weights
        header = [
            "",
            f"\t Conditional inference tree with {leaves} terminal nodes",
            "",
            f"Response{'s:' if len(fit.responses) > 1 else ': '} {responses} ",
            f"Input{'s' * (len(fit.inputs) > 1)}:  {inputs} ",
            f"Number of observations:  {fit.rows} ",
            "",
        ]
        return "\n".join([*header, *self._subtree_lines(0)])

    def _subtree_lines(self, root: int) -> list[str]:
        lines = []
        for position in range(root, root + self._tree.size[root]):
            node = self._nodes[position]
            depth = node.depth - self._nodes[root].depth
            if depth:
                lines.append("  " * (depth - 1) + self._split_line(node.parent or 0, position))
            if not node.children:
                weight = format_number(self._weight(position))
                lines.append(f"{'  ' * depth}{position + 1})*  weights = {weight} ")
        return lines

    def _split_line(self, parent: int, child: int) -> str:
        condition = self._condition(child)
        variable = condition.variable
        if variable.is_nominal:
            test = f"== {{{', '.join(condition.levels)}}}"
        elif variable.type.is_factor:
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
