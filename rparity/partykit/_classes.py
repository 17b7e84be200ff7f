"""partykit's fitted tree."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number
from rparity._core.conditional.inspection import ConditionalTree
from rparity._core.conditional.outcomes import Classes, Lifetimes, Numbers, Outcome, by_node
from rparity._core.conditional.parts import Inputs, Observed, Parameters, as_table
from rparity._core.conditional.routing import partykit_nodes, split_columns
from rparity._core.errors import ArgumentError
from rparity._core.formula.deparse import deparse_lines
from rparity._core.formula.syntax import Formula
from rparity._core.model.call import Call
from rparity._core.model.probe import Probe
from rparity._core.random.stream import Position, current_stream
from rparity._core.trees.spec import Route
from rparity._core.values.arithmetic import long_sum, round_to
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.format import format_number
from rparity.partykit._controls import CtreeControl
from rparity.partykit._importance import Scoring, tree_importance
from rparity.partykit._nodes import PartyNode

Prediction: TypeAlias = pd.Series | pd.DataFrame


@dataclass(frozen=True, eq=False, kw_only=True)
class PartykitParameters(Parameters):
    """All that printing and new data need."""

    formula: Formula  # as it is printed
    control: CtreeControl | None  # None unless our `ctree` can grow the tree


class PartykitCall(Call):
    """A call whose result is partykit's, though another package may have grown the tree."""

    @property
    def packages(self) -> list[str]:
        """The packages that R must load."""
        return list(dict.fromkeys([*super().packages, "partykit"]))

    def to_r(self, data_name: str = "data", start: Position | None = None) -> str:
        """R code that leaves the same model in `m`."""
        if not self.function:
            raise ArgumentError("R saved this tree without the call that grew it.")
        return super().to_r(data_name, start)


class ConstParty(ConditionalTree):
    """A tree as partykit prints it, from `ctree` or `as_party`. `tree[3]` is a node's subtree."""

    engine = "partykit"
    _call: PartykitCall
    _parameters: PartykitParameters

    def predict(
        self,
        newdata: Any = None,
        type: str = "response",
        *,
        at: float | Sequence[float] | None = None,
        FUN: Callable[[Any, Floats], Any] | None = None,
    ) -> Prediction | dict[str, Prediction]:
        """Predict. As in R, a new row that no split can place uses up a random number.

        Args:
            newdata: The rows; by default those of the fit.
            type: "response" for the mean, the most frequent class or the median survival time;
                "prob" for `treeresponse`; "quantile" for quantiles of a numeric response; "node"
                for the number of the leaf.
            at: The shares of the quantiles, by default 0.1, 0.5 and 0.9; or under "prob", values
                at which the distribution function of a numeric response is taken.
            FUN: Used in place of `type`: a function of a leaf's responses and their weights,
                which gives one number or several.

        Returns:
            A value or a row of values for each row. With several responses, "response" gives a
            column for each, and the others a dict by name.

        Examples:
            >>> from rparity import datasets, partykit
            >>> tree = partykit.ctree("mpg ~ wt", datasets.mtcars())
            >>> tree.predict({"wt": [2, 4]}, type="quantile", at=0.5).tolist()
            [30.4, 15.0]
        """
        kind = choice("type", type, ("response", "prob", "quantile", "density", "node"))
        if kind == "density":
            raise ArgumentError(
                "rparity does not support type='density'; try 'prob' or 'quantile'."
            )
        if kind == "node":
            return self.where(newdata)
        if FUN is not None and not callable(FUN):
            raise ArgumentError(f"FUN must be a function of y and w, not {FUN!r}.")
        reached = self._reached(newdata)
        if FUN is not None:
            found = {o.name: _applied(o, FUN, *reached) for o in self._outcomes}
        elif kind == "quantile":
            found = {o.name: _quantiles(o, at, *reached) for o in self._outcomes}
        elif kind == "prob":
            found = {o.name: _distributions(o, at, *reached) for o in self._outcomes}
        else:
            points = [outcome.points(*reached) for outcome in self._outcomes]
            return points[0] if len(points) == 1 else pd.concat(points, axis=1)
        return next(iter(found.values())) if len(found) == 1 else found

    def where(self, newdata: Any = None) -> pd.Series:
        """The number of each row's leaf, as `predict(type="node")`.

        Args:
            newdata: The rows; by default those of the fit.

        Returns:
            A number for each row.

        Examples:
            >>> from rparity import datasets, partykit
            >>> partykit.ctree("Species ~ .", datasets.iris()).where().unique().tolist()
            [2, 5, 6, 7]
        """
        return self._leaf(newdata)

    def treeresponse(self, newdata: Any = None) -> Prediction | dict[str, Prediction]:
        """The distribution of the response in each row's leaf, as `predict(type="prob")`.

        Args:
            newdata: The rows; by default those of the fit.

        Returns:
            For each row the class shares, a `SurvivalCurve` or an `EmpiricalDistribution`.

        Examples:
            >>> from rparity import datasets, partykit
            >>> partykit.ctree("mpg ~ wt", datasets.mtcars()).treeresponse({"wt": 2}).iloc[0]
            <empirical distribution: n = 7>
        """
        return self.predict(newdata, "prob")

    def varimp(self, *, nperm: int = 1, risk: str = "loglik") -> pd.Series:
        """By how much the loss rises when the splits on an input send the rows at random.

        Args:
            nperm: How often each input is disturbed.
            risk: The loss of a class: "loglik" or "misclassification". That of a number is the
                squared error.

        Returns:
            The importance of each input that the tree splits on, as they first appear.

        Examples:
            >>> from rparity import datasets, partykit, set_seed
            >>> set_seed(1)
            >>> partykit.ctree("Species ~ .", datasets.iris()).varimp().round(2).tolist()
            [6.74, 0.55]
        """
        observed, inputs = self._required(self._observed, "varimp()"), self._parameters.inputs
        vectors = dict(enumerate(self._required(self._training, "varimp()").vectors))
        columns, weights = (
            split_columns(vectors, len(inputs), len(observed.labels)),
            observed.weights,
        )
        scoring = Scoring.of(observed.responses, nperm, risk)
        with current_stream().lent() as state:
            found = tree_importance(
                self._tree, columns, observed.fitted, weights, weights, scoring, state
            )
        return pd.Series({inputs[k].name: v for k, v in found.items()}, None, float, "importance")

    def node_party(self) -> PartyNode:
        """The root."""
        return PartyNode(self, 0)

    def nodeapply(
        self,
        ids: int | Iterable[int] = 1,
        FUN: Callable[[Any], Any] | None = None,
        *,
        by_node: bool = True,
    ) -> dict[int, Any]:
        """Apply a function to some nodes.

        Args:
            ids: Their numbers.
            FUN: The function; by default the nodes themselves are returned.
            by_node: Whether it gets a `PartyNode`, or else the node's subtree.

        Returns:
            The results by the nodes' numbers, as they are printed.

        Examples:
            >>> from rparity import datasets, partykit
            >>> tree = partykit.ctree("Species ~ .", datasets.iris())
            >>> tree.nodeapply([1, 3], lambda node: node.split.breaks)
            {1: 1.9, 3: 1.7}
        """
        if FUN is not None and not callable(FUN):
            raise ArgumentError(f"FUN must be a function of a node, not {FUN!r}.")
        found: dict[int, Any] = {}
        for position in self._positions("ids", ids):
            part = PartyNode(self, position) if flag("by_node", by_node) else self[position + 1]
            found[self._name(position)] = part if FUN is None else FUN(part)
        return found

    def fitted(self) -> pd.DataFrame:
        """The leaf, the weight and the response of each training row, under R's names."""
        observed = self._required(self._observed, "fitted()")
        columns = [c._replace(name=f"(response).{c.name}") for c in self._parameters.responses]
        columns = [columns[0]._replace(name="(response)")] if len(columns) == 1 else columns
        table = as_table(columns, observed.responses, observed.labels)
        table.insert(0, "(weights)", observed.weights.copy())
        table.insert(0, "(fitted)", observed.fitted + 1)
        return table

    def data_party(self, id: int = 1) -> pd.DataFrame:
        """The training rows of a node.

        Args:
            id: Its number.

        Returns:
            The variables of the formula, and then the columns of `fitted()`.

        Examples:
            >>> from rparity import datasets, partykit
            >>> partykit.ctree("Species ~ .", datasets.iris()).data_party(6).shape
            (8, 8)
        """
        fit, observed = self._parameters, self._required(self._observed, "data_party()")
        vectors = [*observed.responses, *self._required(self._training, "data_party()").vectors]
        table = as_table([*fit.responses, *fit.inputs], vectors, observed.labels)
        rows = self._members.rows(self._position("id", id))
        return pd.concat([table.iloc[rows], self.fitted().iloc[rows]], axis=1)

    def __getitem__(self, name: str | int) -> Any:
        """A node's subtree. As in R, it prints the old numbers, but counts its nodes from 1."""
        if isinstance(name, str):
            return super().__getitem__(name)
        root = self._position("The node", name)
        tree = self._tree.subtree(root)
        fit = self._with_tree(tree, root + np.arange(len(tree.size)))
        observed, inputs = self._observed, self._training
        if observed is not None:
            rows = self._members.rows(root)
            responses = tuple(vector.take(rows) for vector in observed.responses)
            weights, fitted = observed.weights[rows], observed.fitted[rows] - root
            observed = Observed(responses, weights, fitted, observed.labels[rows])
            inputs = inputs and Inputs(
                tuple(v.take(rows) for v in inputs.vectors), inputs.rows[rows]
            )
        fit = replace(fit, root_name=self._name(root))
        return type(self)(self._call.then("[", root + 1), fit, observed, inputs)

    _add_up = staticmethod(long_sum)

    def _arguments(self) -> dict[str, Any]:
        if self._parameters.control is None:
            raise ArgumentError(
                "rparity's ctree cannot grow this tree. Update the model that it came from."
            )
        return {"control": self._parameters.control, "scores": self._parameters.scores or None}

    @classmethod
    def _from_r(cls, item: Any) -> Self:
        from rparity.partykit._from_r import parts_from_r

        return cls(*parts_from_r(item))

    def _reached(self, newdata: Any) -> tuple[Ints, pd.Index]:
        if newdata is None:
            observed = self._required(self._observed, "Predicting without newdata")
            return observed.fitted, observed.labels
        columns, index = self._new_columns(newdata)
        return partykit_nodes(self._tree, columns), index

    def _fallback(self, shares: tuple[float, ...]) -> int:
        return int(np.argmax(shares)) if np.count_nonzero(shares) == 1 else Route.AT_RANDOM

    def _p_value(self, node: int) -> float:
        tests = self._nodes[node].tests
        return math.nan if tests is None else tests.best

    def _levels_text(self, levels: tuple[str, ...]) -> str:
        return ", ".join(levels)

    def _leaf_lines(self, node: int) -> tuple[str, ...]:
        lines = [self._summary(outcome, node) for outcome in self._outcomes]
        return lines[0] if len(lines) == 1 else (*(line[0] for line in lines), self._size(node))

    def _probes(self) -> list[Probe]:
        from rparity.partykit._probes import probes

        return probes(self)

    def _text(self) -> str:
        lines = [
            "",
            "Model formula:",
            *deparse_lines(self._parameters.formula),
            "",
            "Fitted party:",
        ]
        for position, node in enumerate(self._nodes):
            edge = self._edge(position) if position else "root"
            line = f"{'|   ' * node.depth}[{self._name(position)}] {edge}"
            if not node.children:
                first, *others = self._outcomes
                summary = "*" if others else " ".join(self._summary(first, position))
                line += f": {summary}{'' if position else ' '}"
            lines.append(line)
        leaves = self.width()
        inner, width = self.length() - leaves, len(str(leaves))
        lines += [
            "",
            f"Number of inner nodes:    {inner:>{width}}",
            f"Number of terminal nodes: {leaves}",
        ]
        return "\n".join(lines)

    def _edge(self, node: int) -> str:
        condition = self._condition(node)
        if not condition.variable.is_nominal:
            return f"{condition.variable.name} {condition.operator} {condition.cut_text(5)}"
        levels = ", ".join(condition.levels)
        return f"{condition.variable.name} {'' if levels.startswith(('<', '>')) else 'in '}{levels}"

    def _summary(self, outcome: Outcome, node: int) -> tuple[str, str]:
        """A leaf's prediction, and its size and error in brackets."""
        point, size = outcome.point(node), self._size(node)
        if not self._count(node):  # the second routing can leave a leaf empty
            return "NA", f"({size}{'' if isinstance(outcome, Lifetimes) else ', err = NA'})"
        if isinstance(outcome, Classes):
            wrong = _percent_wrong(np.rint(outcome.numbers(node) * self._weight(node)))
            return [*outcome.type.levels, ""][point], f"({size}, err = {_fixed(wrong, 1)}%)"
        if isinstance(outcome, Numbers):
            _, squares, missing = outcome.numbers(node)
            error = _fixed(squares, 1, "NA" if missing else "NaN")
            return _fixed(point, 3), f"({size}, err = {error})"
        return _fixed(point, 3), f"({size})"

    def _size(self, node: int) -> str:
        weight, has_fractions = self._weight(node), self._parameters.has_fractional_weights
        return f"w = {_fixed(weight, 1)}" if has_fractions else f"n = {format_number(weight)}"


def _percent_wrong(counts: Floats) -> float:
    """R adds up the percentages of the other classes, which decides ties such as 21 of 48."""
    if not counts.sum() > 0:
        return math.nan if counts.sum() == 0 else 0.0  # light rows, or only rows without weight
    return long_sum(np.delete(counts, counts.argmax()) / counts.sum() * 100)


def _fixed(value: float, decimals: int, missing: str = "NaN") -> str:
    return format_number(float(round_to(value, decimals)), nsmall=decimals, missing=missing)


def _quantiles(outcome: Outcome, at: Any, nodes: Ints, index: pd.Index) -> Prediction:
    if not isinstance(outcome, Numbers):
        raise ArgumentError(f"type='quantile' needs a numeric response, and {outcome.name} is not.")
    given = [0.1, 0.5, 0.9] if at is None else np.atleast_1d(at).tolist()
    shares = np.array([number("at", value, 0, 1) for value in given])
    found = by_node(lambda node: outcome.distribution(node)._quantiles(shares), nodes, float)
    return _columns(found, index, [f"{format_number(100 * share)}%" for share in shares])


def _distributions(outcome: Outcome, at: Any, nodes: Ints, index: pd.Index) -> Prediction:
    found = outcome.distributions(nodes, index)
    if at is None or not isinstance(outcome, Numbers):
        return found
    values = [number("at", value) for value in np.atleast_1d(at).tolist()]
    shares = by_node(lambda node: outcome.distribution(node)(values), nodes, float)
    return _columns(shares, index, values)


def _applied(
    outcome: Outcome, function: Callable[[Any, Floats], Any], nodes: Ints, index: pd.Index
) -> Prediction:
    def of_leaf(node: int) -> Any:
        values, weights = outcome.cases(node, "FUN")
        is_factor = isinstance(outcome, Classes)
        return function(outcome.type.categorical(values) if is_factor else values, weights)

    found = by_node(of_leaf, nodes, object)
    table = pd.DataFrame(found, index) if found.ndim > 1 else pd.Series(found, index)
    return table.infer_objects()


def _columns(values: Floats, index: pd.Index, names: list[Any]) -> Prediction:
    table = pd.DataFrame(values.reshape(len(index), len(names)), index, names)
    return table.iloc[:, 0] if len(names) == 1 else table
