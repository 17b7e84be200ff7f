"""The loss of one of party's trees, as a function of the nodes that the scored rows reach."""

from collections.abc import Callable

import numpy as np

from rparity._core.conditional.grown import GrownTree
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector

Loss = Callable[[Ints], float]


def node_guesses(tree: GrownTree, response: Vector, leaves: Ints, counts: Floats) -> Floats:
    """Each node's mean, or the position of its most frequent class, from the rows of its growth."""
    rows, nodes = np.flatnonzero(counts), len(tree.size)
    if response.is_factor:
        width = len(response.levels)
        cells = leaves[rows] * width + response.values[rows]
        sums = np.bincount(cells, counts[rows], nodes * width).reshape(nodes, width)
    else:
        sums = np.bincount(leaves[rows], counts[rows] * response.values[rows], nodes)
    # A subtree is a stretch of nodes.
    running = np.concatenate([0 * sums[:1], sums.cumsum(axis=0)])
    inner = np.flatnonzero(tree.size > 1)
    sums[inner] = running[inner + tree.size[inner]] - running[inner]
    return sums.argmax(axis=1).astype(float) if response.is_factor else sums / tree.share


def point_loss(guesses: Floats, response: Vector, scored: Ints) -> Loss:
    """The mean squared error, or the share of wrong classes."""
    if not response.is_factor:
        y = response.values[scored]
        return lambda nodes: float(np.mean((y - guesses[nodes]) ** 2))
    right = response.values[scored]
    return lambda nodes: float(np.mean(guesses[nodes] != right))


def brier_loss(lives: Floats, weights: Floats, nodes: Ints, size: int, scored: Ints) -> Loss:
    """The integrated Brier score of Graf et al. (1999), Statistics in Medicine 18, 2529-2545.

    As in R, a node's curve comes from all the rows that reach it, the scored ones included.
    """
    times, places = np.unique(lives[scored, 0], return_inverse=True)
    events = lives[scored, 1]
    uncensored = _censoring_curve(places, events)
    inverse = np.divide(1, uncensored, out=np.zeros(len(times)), where=uncensored > 0)
    steps = np.diff(times, prepend=times[0], append=times[-1])
    with np.errstate(invalid="ignore"):
        trapezoid = (steps[:-1] + steps[1:]) / 2 / (times[-1] - times[0])
    curves, curve_of_node = _curves(lives, weights, nodes, size, times)
    once_dead = np.cumsum((curves**2 * trapezoid)[:, ::-1], axis=1)[:, ::-1]
    while_alive = (1 - curves) ** 2 * (trapezoid * inverse)
    while_alive = np.cumsum(while_alive, axis=1) - while_alive

    def loss(reached: Ints) -> float:
        cells = curve_of_node[reached], places
        return float(np.mean(once_dead[cells] * events * inverse[places] + while_alive[cells]))

    return loss


def _censoring_curve(places: Ints, events: Floats) -> Floats:
    leaving, died = np.bincount(places), np.bincount(places, events)
    exposed = np.cumsum(leaving[::-1])[::-1] - died
    return np.cumprod(1 - (leaving - died) / np.maximum(exposed, 1))


def _curves(
    lives: Floats, weights: Floats, nodes: Ints, size: int, times: Floats
) -> tuple[Floats, Ints]:
    """The Kaplan-Meier curves at `times`, and each node's. The last one is for empty nodes."""
    reached, groups = np.unique(nodes, return_inverse=True)
    every, places = np.unique(lives[:, 0], return_inverse=True)
    shape, cells = (len(reached) + 1, len(every)), groups * len(every) + places
    leaving, died = (
        np.bincount(cells, part, shape[0] * shape[1]).reshape(shape)
        for part in (weights, weights * lives[:, 1])
    )
    at_risk = np.cumsum(leaving[:, ::-1], axis=1)[:, ::-1]
    hazard = np.divide(died, at_risk, out=np.zeros(shape), where=died > 0)
    curve_of_node = np.full(size, len(reached))
    curve_of_node[reached] = np.arange(len(reached))
    return np.cumprod(1 - hazard, axis=1)[:, every.searchsorted(times)], curve_of_node
