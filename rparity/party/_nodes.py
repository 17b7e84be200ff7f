"""The nodes of party's tree as objects."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rparity._core.conditional.nodes import Cut, Split
from rparity._core.conditional.outcomes import Classes, Lifetimes
from rparity._core.conditional.survival import log_rank_scores
from rparity._core.results import Components, Printout
from rparity._core.values.arrays import Floats

if TYPE_CHECKING:
    from rparity.party._classes import BinaryTree


class TreeNode(Printout, Components):
    """A node of party's tree, with R's components. It prints as R prints its subtree."""

    def __init__(self, tree: "BinaryTree", position: int) -> None:
        self._model, self._position, self._node = tree, position, tree._nodes[position]

    @property
    def nodeID(self) -> int:
        """Its number."""
        return self._position + 1

    @property
    def terminal(self) -> bool:
        """Whether it is a leaf."""
        return not self._node.children

    @property
    def weights(self) -> pd.Series:
        """Each training row's weight in this node."""
        observed = self._model._members.observed("A node's weights")
        weights, rows = np.zeros(len(observed.weights)), self._model._members.rows(self._position)
        weights[rows] = observed.weights[rows]
        return pd.Series(weights, observed.labels)

    @property
    def criterion(self) -> dict[str, Any]:
        """The `statistic` and `criterion` of each input, and the `maxcriterion`."""
        tests = self._model._tests(self._position)
        names = [column.name for column in self._model._parameters.inputs]
        return {
            "statistic": pd.Series(tests.statistic, names, copy=True),
            "criterion": pd.Series(tests.criterion, names, copy=True),
            "maxcriterion": tests.best,
        }

    @property
    def psplit(self) -> dict[str, Any] | None:
        """The primary split: `variableName`, `variableID`, `ordered`, `splitpoint`, `toleft`."""
        return self._split(self._node.splits[0]) if self._node.splits else None

    @property
    def ssplits(self) -> list[dict[str, Any]]:
        """The surrogate splits."""
        return [self._split(split) for split in self._node.splits[1:]]

    @property
    def prediction(self) -> Floats:
        """The means and class shares; as in R, the mean log-rank score of a censored response."""
        model, node = self._model, self._position
        if isinstance(model._outcomes[0], Lifetimes):
            scores = log_rank_scores(*model._members.observed("A mean score").responses[0].values.T)
            return np.array([np.average(scores, weights=self.weights)])
        return np.hstack(
            [o.numbers(node) if isinstance(o, Classes) else o.point(node) for o in model._outcomes]
        )

    @property
    def left(self) -> "TreeNode | None":
        """The first child."""
        return None if self.terminal else TreeNode(self._model, self._node.children[0])

    @property
    def right(self) -> "TreeNode | None":
        """The second child."""
        return None if self.terminal else TreeNode(self._model, self._node.children[1])

    def _split(self, split: Split) -> dict[str, Any]:
        column = self._model._parameters.inputs[split.variable]
        found = {"variableID": split.variable + 1, "variableName": column.name}
        if isinstance(split, Cut):
            goes_left = int(split.low_child == 0)
            return found | {"ordered": True, "splitpoint": split.value, "toleft": goes_left}
        left, present = (
            pd.Series(flags.astype(int), column.type.levels)
            for flags in (split.child_of_level == 0, split.present)
        )
        return found | {"ordered": False, "splitpoint": left, "toleft": 1, "table": present}

    def _text(self) -> str:
        return "\n".join(self._model._subtree_lines(self._position))
