"""The three parts of a fitted ctree. Their fields are its saved form."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.conditional.data import Training
from rparity._core.conditional.grown import GrownTree
from rparity._core.conditional.survival import SurvivalCurve
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.replay import Replay
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector


class Column(NamedTuple):
    """An input or a response."""

    label: str  # as R code
    name: str  # as it is printed
    type: Vector  # without rows
    complete: bool  # whether every training row had a value

    @property
    def is_nominal(self) -> bool:
        """Whether it is split by subsets of levels, and not at a cut."""
        return self.type.kind == "factor"


class Summary(NamedTuple):
    """What the rows of the nodes say about one response."""

    numbers: Floats  # a row for each node; see `Outcome.numbers`
    curves: dict[int, SurvivalCurve]  # by the positions of the leaves


class Summaries(NamedTuple):
    """What stands in for the training rows."""

    weights: Floats  # of each node
    counts: Ints  # its rows
    responses: tuple[Summary, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Parameters:
    """All that printing and new data need. Each package adds its controls."""

    tree: GrownTree
    replay: Replay
    inputs: tuple[Column, ...]
    responses: tuple[Column, ...]
    rows: int
    has_zero_weights: bool
    has_fractional_weights: bool
    scores: dict[str, Floats]
    summaries: Summaries | None = None  # worked out when the rows are about to be left behind
    # Whether a cut is written `x < c`, where c is the number after the tree's own.
    strict_cuts: bool = False
    root_name: int = 1  # the number that a subtree's root had in the whole tree


class Observed(NamedTuple):
    """What is known of each training row."""

    responses: tuple[Vector, ...]
    weights: Floats
    fitted: Ints  # the position of its leaf; -1 for party's rows of weight 0
    labels: pd.Index


class Inputs(NamedTuple):
    """The rest of the training rows."""

    vectors: tuple[Vector, ...]
    rows: Ints  # their positions in the data


def described(
    replay: Replay,
    inputs: Mapping[str, Vector],
    responses: Mapping[str, Vector],
    weights: Floats,
) -> dict[str, Any]:
    """The fields of `Parameters` that follow from the variables, which are given by label."""

    def columns(vectors: Mapping[str, Vector]) -> tuple[Column, ...]:
        return tuple(
            Column(label, replay.name(label), vector.without_rows(), not vector.missing().any())
            for label, vector in vectors.items()
        )

    # An input is read as its own type, and is needed even if the formula seems to remove it.
    recipes = replay.recipes | {
        label: replay.recipes[label]._replace(template=vector.without_rows())
        for label, vector in inputs.items()
        if vector.is_factor
    }
    removed = tuple(label for label in replay.removed if label not in inputs)
    return {
        "replay": replace(replay, recipes=recipes, removed=removed),
        "inputs": columns(inputs),
        "responses": columns(responses),
        "rows": len(weights),
        "has_zero_weights": not weights.all(),
        "has_fractional_weights": bool((weights != np.rint(weights)).any()),
    }


def as_column(vector: Vector) -> Vector:
    """Text as a factor, and a matrix of one column as plain numbers."""
    if vector.kind == "matrix" and vector.values.shape[1] == 1:
        return Vector("double", vector.values.ravel())
    return vector.as_factor() if vector.kind == "character" else vector


def as_response(vector: Vector) -> Vector:
    """The same for a response of partykit, in which a logical one is a factor too."""
    return vector.as_factor() if vector.kind == "logical" else as_column(vector)


def without_constants(replay: Replay) -> Replay:
    """R's ctrees keep nothing that `scale` learnt, and compute it afresh on new data."""
    if not any(recipe.constants for recipe in replay.recipes.values()):
        return replay
    recipes = {label: recipe._replace(constants={}) for label, recipe in replay.recipes.items()}
    return replace(replay, recipes=recipes)


def parts_of(
    frame: ModelFrame, training: Training, fitted: Ints
) -> tuple[dict[str, Any], Observed, Inputs]:
    """Those fields, and the other two parts, after a fit."""
    inputs = {variable.label: variable.vector for variable in training.inputs}
    responses = {variable.label: variable.vector for variable in training.responses}
    weights = np.ones(len(frame)) if frame.weights is None else np.array(frame.weights)
    return (
        described(without_constants(frame.replay), inputs, responses, weights),
        Observed(tuple(responses.values()), weights, fitted, frame.index),
        Inputs(tuple(inputs.values()), frame.rows),
    )


def as_table(columns: Iterable[Column], vectors: Iterable[Vector], index: pd.Index) -> pd.DataFrame:
    """Variables for pandas. A censored one has the columns `time` and `status` after its name."""
    table: dict[str, Any] = {}
    for column, vector in zip(columns, vectors, strict=True):
        if vector.kind == "surv":
            table[f"{column.name}.time"], table[f"{column.name}.status"] = vector.values.T
        else:
            table[column.name] = vector.categorical() if vector.is_coded else vector.values
    return pd.DataFrame(table, index, copy=True)
