"""partykit's `as.party`."""

import math
from typing import Any

import numpy as np

from rparity._core.arguments import flag, strict
from rparity._core.conditional.nodes import Cut, Node, Partition, Split, attach, packed
from rparity._core.conditional.parts import Inputs, Observed, as_column, as_response, described
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.trees import spec
from rparity._core.trees.model import TreeModel
from rparity._core.values.arrays import Ints
from rparity._core.values.frames import row_label
from rparity._core.values.vector import Vector
from rparity.partykit._classes import ConstParty, PartykitCall, PartykitParameters


@strict
def as_party(obj: Any, *, data: bool = True) -> ConstParty:
    """Turn a tree of rpart into partykit's, as R's `as.party` does.

    It keeps the splits and their surrogates. Its leaves summarise their training rows afresh: by
    means, class shares or Kaplan-Meier curves, whatever the priors, losses or method were.

    Args:
        obj: The tree, with its training rows.
        data: Whether the result keeps the inputs of those rows, for `data_party`.

    Returns:
        A tree with partykit's text, numbers of nodes, predictions and picture.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.partykit import as_party
        >>> from rparity.rpart import rpart
        >>> tree = as_party(rpart("Surv(time, cens) ~ pnodes", datasets.GBSG2(), maxdepth=1))
        >>> tree.predict({"pnodes": 5}, type="prob").iloc[0]
        <survival curve: n = 310, events = 180, median = 983>
    """
    if not isinstance(obj, TreeModel) or obj.engine != "rpart":
        raise ArgumentError(f"as_party() needs a tree of rpart, not {type(obj).__name__}.")
    obj._require_data("as_party()")
    frame, tree = build_frame(obj._call.request, "na.rpart"), obj._spec_with_surrogates()
    columns = {label: as_column(vector) for label, vector in frame.variables.items()}
    needed = frame.terms.inputs
    inputs = {label: v for label, v in columns.items() if label in needed and not v.is_matrix}
    responses = {frame.response_label: _response(obj, frame)}
    weights = np.ones(len(frame)) if frame.weights is None else np.array(frame.weights)
    fitted = _leaves(obj, tree, frame)
    parameters = PartykitParameters(
        tree=packed(_nodes(tree, list(inputs), fitted), len(inputs)),
        control=None,
        scores={},
        formula=frame.terms.formula,
        strict_cuts=True,
        **described(frame.replay, inputs, responses, weights),
    )
    return ConstParty(
        PartykitCall(**vars(obj._call.then("as.party").for_saving(with_rows=True))),
        parameters,
        Observed(tuple(responses.values()), weights, fitted, frame.index),
        Inputs(tuple(inputs.values()), frame.rows) if flag("data", data) else None,
    )


def _response(model: TreeModel, frame: ModelFrame) -> Vector:
    response, name = as_response(frame.response), frame.name(frame.response_label)
    if response.kind == "matrix" or response.values.shape[1:] > (2,):
        raise DataError(f"as_party() cannot summarise the columns of {name} in a leaf.")
    if model._task() == "classification" and not response.is_factor:
        warn(
            f"As in R, the leaves of as_party() hold means, since {name} is numeric. "
            f"For classes, grow the tree on factor({frame.response_label}).",
            RQuirkWarning,
        )
    return response


def _leaves(model: TreeModel, tree: spec.TreeSpec, frame: ModelFrame) -> Ints:
    """The position of each training row's leaf."""
    numbers = np.array([node.number for node in tree.nodes])
    order = np.argsort(numbers)
    fitted = order[numbers[order].searchsorted(model._leaf(None).dropna().to_numpy(np.int64))]
    if (stuck := ~np.isin(fitted, tree.leaves)).any():
        raise DataError(
            f"as_party() needs every row in a leaf, but {row_label(frame.index, stuck)} stays at "
            "an inner node for lack of a value. Drop it, or fit with usesurrogate=2."
        )
    return fitted


def _nodes(tree: spec.TreeSpec, labels: list[str], fitted: Ints) -> list[Node]:
    rows = np.bincount(fitted, minlength=len(tree.nodes))
    for position in reversed(range(len(rows))):
        rows[position] += rows[tree.children[position]].sum()
    nodes: list[Node] = []
    for given, children in zip(tree.nodes, tree.children, strict=True):
        node = Node(None, tuple(_split(split, labels) for split in given.splits))
        if children:  # R goes by rows and not by weights here, and to the right on a tie
            node.shares = (1.0, 0.0) if rows[children[0]] > rows[children[1]] else (0.0, 1.0)
        attach(nodes, node, given.parent)
    return nodes


def _split(split: spec.Split, labels: list[str]) -> Split:
    if split.input.label not in labels:
        raise DataError(f"as_party() cannot split on a column of the matrix {split.input.label}.")
    variable, children = labels.index(split.input.label), np.array(split.child_of_level)
    if isinstance(split, spec.Partition):
        return Partition(variable, children, children >= 0)
    is_ordered = split.input.levels is not None
    first_high = 1.0 + (children == split.low_child).sum() if is_ordered else split.value
    return Cut(variable, math.nextafter(first_high, -math.inf), split.low_child)
