"""partykit's importance of the inputs of one tree.

See Strobl, Boulesteix, Kneib, Augustin and Zeileis (2008), BMC Bioinformatics 9, 307.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rparity._core.arguments import choice, truncated
from rparity._core.conditional.data import Variable, training_of
from rparity._core.conditional.grown import P_VALUE, GrownTree
from rparity._core.conditional.routing import ONE_CELL, descend_together, partykit_nodes
from rparity._core.errors import ArgumentError, DataError
from rparity._core.values.arithmetic import log
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector
from rparity.partykit._controls import CtreeControl
from rparity.partykit._grower import grow_tree

_SMALLEST_SHARE = 2.0**-26
_MOST_CELLS = 2**50


class Scoring(NamedTuple):
    """How the loss of an input is measured."""

    response: Vector
    by_likelihood: bool
    repeats: int
    conditions: list[list[int]] | None = None  # for each input, those that define its cells

    @classmethod
    def of(cls, responses: tuple[Vector, ...], nperm: int, risk: str) -> "Scoring":
        """From the arguments of `varimp`."""
        if len(responses) > 1 or responses[0].kind == "surv":
            raise ArgumentError(
                "partykit's varimp needs one response that is a number or a factor. party's "
                "cforest has an importance for survival."
            )
        if responses[0].missing().any():
            raise DataError("varimp needs a response in every row. Fit again without the others.")
        by_likelihood = choice("risk", risk, ("loglik", "misclassification")) == "loglik"
        if not (by_likelihood or responses[0].is_factor):
            raise ArgumentError("risk='misclassification' needs a factor response.")
        return cls(responses[0], by_likelihood, truncated("nperm", nperm, 1))


def conditions_of(inputs: list[Variable], threshold: float) -> list[list[int]]:
    """For each input those on which it depends, by the tests of a stump, which may draw."""
    conditions = []
    for variable, response in enumerate(inputs):
        others = np.delete(np.arange(len(inputs)), variable)
        tested, weights = [inputs[other] for other in others], np.ones(len(response.vector))
        training = training_of(tested, [response], weights, {}, as_party=False)
        control = CtreeControl(testtype="Univariate", stump=True)
        rows = np.flatnonzero(~response.vector.missing())
        stump = grow_tree(training, control, list(range(2, len(inputs) + 1)), rows, is_shown=False)
        partykit_nodes(stump, training.columns)
        levels = 1 - stump.tests[0, P_VALUE]
        # R loses the input's name when only one is tested.
        is_named = np.count_nonzero(~np.isnan(levels)) > 1
        conditions.append(others[is_named & (levels > threshold)].tolist())
    return conditions


def tree_importance(
    tree: GrownTree,
    columns: Floats,
    leaves: Ints,
    weights: Floats,
    scored: Floats,
    scoring: Scoring,
    state: Ints,
) -> dict[int, float]:
    """For each input that the tree splits on, the rise of the loss when its children are shuffled.

    The `leaves` and `weights` of the rows give the predictions, and `scored` weights the loss.
    """
    loss, splits, rises = (
        _loss(len(tree.size), leaves, weights, scored, scoring),
        tree.primary_splits(),
        {},
    )
    undisturbed = loss(leaves)
    for variable in splits:
        others = scoring.conditions[variable] if scoring.conditions else []
        cells = _cells(tree, columns, [s for other in others for s in splits.get(other, [])])
        losses = [
            loss(descend_together(tree, columns, variable, cells, state))
            for _ in range(scoring.repeats)
        ]
        rises[variable] = sum(losses) / scoring.repeats - undisturbed
    return rises


@np.errstate(invalid="ignore")
def _loss(
    size: int, leaves: Ints, weights: Floats, scored: Floats, scoring: Scoring
) -> Callable[[Ints], float]:
    """It is NaN if any row reaches a leaf without weight."""
    y, totals, shares = (
        scoring.response.values,
        np.bincount(leaves, weights, size),
        scored / scored.sum(),
    )
    if not scoring.response.is_factor:
        means = np.bincount(leaves, weights * y, size) / totals
        return lambda nodes: float(np.sum(shares * (y - means[nodes]) ** 2))
    width = len(scoring.response.levels)
    counts = np.bincount(leaves * width + y, weights, size * width).reshape(size, width)
    if scoring.by_likelihood:
        losses = -log(np.maximum(counts / totals[:, None], _SMALLEST_SHARE))
    else:
        losses = (np.arange(width) != counts.argmax(axis=1)[:, None]) * (totals / totals)[:, None]
    return lambda nodes: float(np.sum(shares * losses[nodes, y]))


def _cells(tree: GrownTree, columns: Floats, splits: list[int]) -> Floats:
    """A number for each combination of the splits' outcomes; the last split varies slowest."""
    if not splits:
        return ONE_CELL
    cells, count = np.zeros(columns.shape[1], np.int64), 1
    for split in splits:
        values, levels = columns[tree.variable[split]], tree.levels_of(split)
        sides, none = values > tree.cut[split], levels.max(initial=1) + 1
        if len(levels):
            sides = np.where(levels < 0, none, levels)[np.nan_to_num(values).astype(int)]
        if count * int(none + 1) > _MOST_CELLS:
            cells, count = np.unique(cells, return_inverse=True)[1], len(cells)
        cells += count * np.where(np.isnan(values), none, sides)
        count *= int(none + 1)
    return cells.astype(float)
