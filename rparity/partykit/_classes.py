"""partykit's fitted tree."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, number
from rparity._core.conditional.model import ConditionalTree
from rparity._core.conditional.nodes import Columns
from rparity._core.conditional.outcomes import Classes, Lifetimes, Numbers, Outcome
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
from rparity._core.formula.deparse import deparse_lines
from rparity._core.formula.syntax import Formula, names_in
from rparity._core.model.probe import Probe
from rparity._core.values.arithmetic import long_sum, round_to
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.format import format_number
from rparity._core.values.frames import as_data_frame
from rparity.partykit._controls import CtreeControl
from rparity.partykit._routing import descend

Prediction: TypeAlias = pd.Series | pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class ConstParty(ConditionalTree):
    """A conditional inference tree, as partykit's `ctree` grows and prints it."""

    engine: ClassVar[str] = "partykit"
    _control: CtreeControl
    _formula: Formula

    def predict(
        self,
        newdata: Any = None,
        type: str = "response",
        *,
        at: float | Sequence[float] = (0.1, 0.5, 0.9),
    ) -> Prediction | dict[str, Prediction]:
        """Predict for `newdata`, or for the training rows.

        "response" is the mean, the most frequent class or the median survival time. "prob" is as
        `treeresponse`, "quantile" gives the quantiles `at` of a numeric response, and "node" the
        number of the leaf. With several responses, "prob" and "quantile" give a dict by name.
        As in R, a new row that no split can place uses up a random number.
        """
        kind = choice("type", type, ("response", "prob", "quantile", "density", "node"))
        if kind == "density":
            raise ArgumentError(
                "rparity does not support type='density'; try 'prob' or 'quantile'."
            )
        if kind == "node":
            return self.where(newdata)
        if kind == "prob":
            return self.treeresponse(newdata)
        reached = self._reached(newdata)
        if kind == "quantile":
            return _one_or_all({o.name: _quantiles(o, at, *reached) for o in self._outcomes})
        points = [outcome.points(*reached) for outcome in self._outcomes]
        return points[0] if len(points) == 1 else pd.concat(points, axis=1)

    def where(self, newdata: Any = None) -> pd.Series:
        """The number of each row's leaf."""
        nodes, index = self._reached(newdata)
        return pd.Series(nodes + 1, index, name="node")

    def treeresponse(self, newdata: Any = None) -> Prediction | dict[str, Prediction]:
        """For each row its leaf's class shares, Kaplan-Meier curve or empirical distribution."""
        reached = self._reached(newdata)
        return _one_or_all({o.name: o.distributions(*reached) for o in self._outcomes})

    _add_up = staticmethod(long_sum)

    def _reached(self, newdata: Any) -> tuple[Ints, pd.Index]:
        if newdata is None:
            return self._fitted, self._index
        used = sorted({split.variable for node in self._nodes for split in node.splits})
        try:
            columns, index = self._new_columns(newdata, used)
        except DataError as error:
            columns, index = self._complete_columns(as_data_frame(newdata, "newdata"), used, error)
        return descend(self._nodes, columns, len(index)), index

    def _complete_columns(
        self, newdata: pd.DataFrame, used: list[int], error: DataError
    ) -> tuple[Columns, pd.Index]:
        """R drops incomplete rows before it checks levels, so it answers if only those are new."""
        names = [name for name in names_in(self._formula.right) if name in newdata]
        complete = newdata[names].notna().all(axis=1).to_numpy()
        if complete.all() or not complete.any():
            raise error
        found = self._new_columns(newdata[complete], used)
        warn(
            f"{error} As in partykit, the result therefore lacks all {(~complete).sum():,} rows "
            "with missing values. To keep them, make the new level missing.",
            RQuirkWarning,
        )
        return found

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
        lines = ["", "Model formula:", *deparse_lines(self._formula), "", "Fitted party:"]
        for position, node in enumerate(self._nodes):
            edge = self._edge(position) if position else "root"
            line = f"{'|   ' * node.depth}[{position + 1}] {edge}"
            if not node.children:
                first, *others = self._outcomes
                summary = "*" if others else " ".join(self._summary(first, position))
                line += f": {summary}{'' if position else ' '}"
            lines.append(line)
        leaves = self.width()
        inner, width = len(self._nodes) - leaves, len(str(leaves))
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
        if not len(self._rows_of(node)):  # the second routing can leave a leaf empty
            return "NA", f"({size}{'' if isinstance(outcome, Lifetimes) else ', err = NA'})"
        if isinstance(outcome, Classes):
            wrong = _percent_wrong(np.rint(outcome.shares(node) * self._weight(node)))
            return [*outcome.vector.levels, ""][point], f"({size}, err = {_fixed(wrong, 1)}%)"
        if isinstance(outcome, Numbers):
            missing = "NaN" if outcome.is_complete(node) else "NA"
            error = _fixed(outcome.squared_error(node), 1, missing)
            return _fixed(point, 3), f"({size}, err = {error})"
        return _fixed(point, 3), f"({size})"

    def _size(self, node: int) -> str:
        weight = self._weight(node)
        return f"w = {_fixed(weight, 1)}" if self._has_fractions else f"n = {format_number(weight)}"

    @functools.cached_property
    def _has_fractions(self) -> bool:
        return bool((self._weights % 1).any())


def _percent_wrong(counts: Floats) -> float:
    """R adds up the percentages of the other classes, which decides ties such as 21 of 48."""
    if not counts.sum() > 0:
        return math.nan if counts.sum() == 0 else 0.0  # light rows, or only rows without weight
    return long_sum(np.delete(counts, counts.argmax()) / counts.sum() * 100)


def _fixed(value: float, decimals: int, missing: str = "NaN") -> str:
    return format_number(float(round_to(value, decimals)), nsmall=decimals, missing=missing)


def _quantiles(
    outcome: Outcome, at: float | Sequence[float], nodes: Ints, index: pd.Index
) -> Prediction:
    if not isinstance(outcome, Numbers):
        raise ArgumentError(f"type='quantile' needs a numeric response, and {outcome.name} is not.")
    probabilities = [number("at", value, 0, 1) for value in np.atleast_1d(at).tolist()]
    names = [f"{format_number(100 * probability)}%" for probability in probabilities]
    table = pd.DataFrame(outcome.quantiles(nodes, np.array(probabilities)), index, names)
    return table.iloc[:, 0] if len(names) == 1 else table


def _one_or_all(by_response: dict[str, Prediction]) -> Prediction | dict[str, Prediction]:
    return next(iter(by_response.values())) if len(by_response) == 1 else by_response
