"""Choices that were won within the rounding of a decomposition, which belongs to the BLAS."""

from collections.abc import Iterator

import numpy as np

from rparity._core.conditional.data import Training
from rparity._core.conditional.grown import CRITERION, P_VALUE, STATISTIC, GrownTree
from rparity._core.errors import RQuirkWarning, warn
from rparity._core.values.arrays import Ints

_ROUNDING = 1e-11
_LARGEST_WITHOUT_BLAS = 2  # the order of a matrix
_SATURATED = 2.0**-511  # below this, partykit ranks by the statistic whatever its rank


def warn_of_ties(
    tree: GrownTree, training: Training, quadratic: bool, tied_cut: int | None = None
) -> None:
    """Name the first node whose input hangs on rounding, or else the one whose cut does."""
    names = [variable.name for variable in training.inputs]
    choices = []
    if tied_cut is not None and tree.size[tied_cut] > 1:
        name = names[tree.variable[tree.first_split[tied_cut]]]
        choices.append((tied_cut, f"two splits of {name} are equally good"))
    if quadratic and (tie := next(_tied_inputs(tree, training), None)):
        node, winner, rival = tie
        choices.append((node, f"{names[winner]} and {names[rival]} are equally good"))
    if choices:
        node, cause = min(choices)
        warn(
            f"In node {node + 1}, {cause}, and rounding chose between them. R's own tree can "
            "differ from there on with another BLAS or processor, and so can this one.",
            RQuirkWarning,
        )


def _tied_inputs(tree: GrownTree, training: Training) -> Iterator[tuple[int, int, int]]:
    """Each such node, with the input that won and its rival."""
    inputs, nodes = training.design.inputs, np.flatnonzero(tree.size > 1)
    columns = np.where(inputs["scores"] < 0, np.maximum(inputs["levels"], 1), 1)
    needs_blas = columns * training.response.scores.shape[1] > _LARGEST_WITHOUT_BLAS
    if not needs_blas.any():
        return
    winners, tests = tree.variable[tree.first_split[nodes]], tree.tests[nodes]
    won = tests[np.arange(len(nodes)), :, winners][:, :, None]
    tied = np.abs(tests[:, STATISTIC] - won[:, STATISTIC]) < _ROUNDING * won[:, STATISTIC]
    # With other degrees of freedom, equal statistics have other p-values.
    tied &= ~(np.abs(tests[:, P_VALUE] - won[:, P_VALUE]) > 1e-6 * won[:, P_VALUE] + _SATURATED)
    tied &= (tests[:, CRITERION] > -np.inf) & (needs_blas | needs_blas[winners, None])
    for place, rival in np.argwhere(tied).tolist():
        node, winner = int(nodes[place]), int(winners[place])
        if rival != winner and not _are_twins(tree, training, node, winner, rival):
            yield node, winner, rival


def _are_twins(tree: GrownTree, training: Training, node: int, first: int, second: int) -> bool:
    """Whether two inputs have the same numbers in a node, which every BLAS then rounds alike."""
    design = training.design
    described = design.inputs[[first, second]]
    values = design.values[np.ix_(described["tested"], _rows_of(tree, training, node))]
    is_alike = described["levels"][0] == described["levels"][1]
    if training.response.as_party and described["levels"].all():  # which leaves out absent levels
        is_alike, values = True, [np.unique(row, return_inverse=True)[1] for row in values]
    return bool(is_alike) and np.array_equal(values[0], values[1], equal_nan=True)


def _rows_of(tree: GrownTree, training: Training, target: int) -> Ints:
    """Those that the primary splits can lead to a node."""
    node, rows = 0, np.flatnonzero(training.response.weights)
    while node != target:
        children, split = tree.children(node), tree.first_split[node]
        side = int(np.searchsorted(children, target, side="right")) - 1
        values, levels = training.columns[tree.variable[split], rows], tree.levels_of(split)
        sides = (
            levels[np.nan_to_num(values).astype(int)] if len(levels) else values > tree.cut[split]
        )
        node, rows = children[side], rows[(sides == side) | np.isnan(values)]
    return rows
