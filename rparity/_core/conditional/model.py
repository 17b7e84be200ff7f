"""A ctree of party or partykit as a model: its parts, and the contract."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rparity._core.conditional.grown import GrownTree
from rparity._core.conditional.nodes import Cut, Node, Split, unpacked
from rparity._core.conditional.outcomes import Classes, Lifetimes, Members, Outcome, outcome_class
from rparity._core.conditional.parts import Inputs, Observed, Parameters, Summaries
from rparity._core.conditional.routing import split_columns
from rparity._core.errors import ArgumentError, RQuirkWarning, warn
from rparity._core.formula.syntax import FunctionCall
from rparity._core.model.model import Task
from rparity._core.trees import spec
from rparity._core.trees.model import TreeModel
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector

if TYPE_CHECKING:
    from rparity._core.sql.expressions import Term
    from rparity._core.sql.query import Query
    from rparity._core.trees.sql import Output


class FittedTree(TreeModel):
    """A conditional inference tree, whose nodes go by their positions in preorder."""

    _parameters: Parameters
    _observed: Observed | None
    _training: Inputs | None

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
            summaries = self._summaries(np.arange(len(self._tree.size)), self._tree)
            self._parameters = replace(self._parameters, summaries=summaries)

    def _check_restored(self) -> None:
        tree, inputs, kept = self._tree, self._parameters.inputs, self._parameters.summaries
        tree.check([len(column.type.levels) * column.is_nominal for column in inputs])
        templates = [self._parameters.replay.recipes[column.label].template for column in inputs]
        is_sound = (
            tree.size[0] == len(self._tree.size)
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
        if {*map(len, [*responses, *inputs]), len(weights), len(fitted)} != {len(labels)}:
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
        return [(len(self._tree.size), outcome.width) for outcome in self._outcomes]

    def _with_tree(self, tree: GrownTree, nodes: Ints) -> Parameters:
        summaries = None if self._observed else self._summaries(nodes, tree)
        return replace(self._parameters, tree=tree, summaries=summaries)

    def _new_columns(self, newdata: Any) -> tuple[Floats, pd.Index]:
        return new_columns(self._parameters, self._read(), newdata)

    def _written_cut(self, cut: Cut) -> float:
        return math.nextafter(cut.value, math.inf) if self._parameters.strict_cuts else cut.value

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
