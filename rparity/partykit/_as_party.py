"""partykit's `as.party`."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rparity._core.arguments import flag, strict
from rparity._core.conditional.grown import GrownTree
from rparity._core.conditional.nodes import Cut, Node, Partition, Split, attach, packed
from rparity._core.conditional.parts import Inputs, Observed, as_column, as_response, described
from rparity._core.conditional.routing import partykit_nodes, split_columns
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.random.stream import held_stream
from rparity._core.trees import spec
from rparity._core.trees.model import TreeModel
from rparity._core.values.arrays import Ints
from rparity._core.values.frames import row_label
from rparity._core.values.vector import Vector
from rparity.partykit._classes import ConstParty, PartykitCall, PartykitParameters


@strict
def as_party(obj: Any, *, data: bool = True) -> ConstParty:
    """Turn a tree of rpart or J48 into partykit's, as R's `as.party` does.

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
    readers = {"rpart": _from_rpart, "j48": _from_j48}
    if not isinstance(obj, TreeModel) or obj.engine not in readers:
        raise ArgumentError(f"as_party() needs a tree of rpart or J48, not {type(obj).__name__}.")
    obj._require_data("as_party()")
    with held_stream() as draws:
        frame, inputs, response, tree, fitted = readers[obj.engine](obj)
    weights = np.ones(len(frame)) if frame.weights is None else np.array(frame.weights)
    parameters = PartykitParameters(
        tree=tree,
        control=None,
        scores={},
        formula=frame.terms.formula,
        strict_cuts=obj.engine == "rpart",
        **described(frame.replay, inputs, {frame.response_label: response}, weights),
    )
    call = obj._call.then("as.party").for_saving(with_rows=True)
    return ConstParty(
        PartykitCall(**vars(replace(call, draws=draws or call.draws))),
        parameters,
        Observed((response,), weights, fitted, frame.index),
        Inputs(tuple(inputs.values()), frame.rows) if flag("data", data) else None,
    )


class _Converted(NamedTuple):
    frame: ModelFrame
    inputs: dict[str, Vector]
    response: Vector
    tree: GrownTree
    fitted: Ints


def _from_rpart(model: TreeModel) -> _Converted:
    """The rows keep their leaves, and a new row without a value joins the larger child."""
    frame, given = build_frame(model._call.request, "na.rpart"), model._spec_with_surrogates()
    inputs, fitted = _inputs(frame), _leaves(model, given, frame)
    rows = np.bincount(fitted, minlength=len(given.nodes))
    for position in reversed(range(len(rows))):
        rows[position] += rows[given.children[position]].sum()

    def cut(split: spec.Cut) -> float:
        low_levels = split.child_of_level.count(split.low_child)
        return math.nextafter(low_levels + 1 if split.input.levels else split.value, -math.inf)

    nodes = _nodes(given, list(inputs), cut)
    for node in nodes:
        if node.children:  # R goes by rows and not by weights here, and to the right on a tie
            left, right = rows[node.children]
            node.shares = (1.0, 0.0) if left > right else (0.0, 1.0)
    return _Converted(frame, inputs, _response(model, frame), packed(nodes, len(inputs)), fitted)


def _from_j48(model: TreeModel) -> _Converted:
    """R reads the cuts from Weka's text, and sends the rows down afresh."""
    frame, given = build_frame(model._call.request), model._spec()
    inputs = _inputs(frame)
    for input in given.inputs:
        if input.reading:
            raise DataError(f"as_party() cannot split on dates. Write as.numeric({input.label}).")
        if input.levels is not None:
            inputs[input.label] = (
                inputs[input.label].as_factor().with_levels(input.levels, "factor")
            )
    has_all_digits = model._arguments()["control"].B
    nodes = _nodes(given, list(inputs), lambda s: s.value if has_all_digits else round(s.value, 6))
    tree = packed(nodes, len(inputs))
    columns = split_columns(dict(enumerate(inputs.values())), len(inputs), len(frame))
    response = _response(model, frame).without_unused_levels()
    return _Converted(frame, inputs, response, tree, partykit_nodes(tree, columns))


def _inputs(frame: ModelFrame) -> dict[str, Vector]:
    columns = {label: as_column(frame.variables[label]) for label in frame.terms.inputs}
    return {label: vector for label, vector in columns.items() if not vector.is_matrix}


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


def _nodes(tree: spec.TreeSpec, labels: list[str], cut: Callable[[spec.Cut], float]) -> list[Node]:
    """With even chances for the children."""

    def converted(split: spec.Split) -> Split:
        if (label := split.input.label) not in labels:
            raise DataError(f"as_party() cannot split on a column of the matrix {label}.")
        if isinstance(split, spec.Cut):
            return Cut(labels.index(label), cut(split), split.low_child)
        children = np.array(split.child_of_level)
        return Partition(labels.index(label), children, children >= 0)

    nodes: list[Node] = []
    for given, children in zip(tree.nodes, tree.children, strict=True):
        shares = tuple(1 / len(children) for _ in children)
        attach(nodes, Node(None, tuple(map(converted, given.splits)), shares), given.parent)
    return nodes
