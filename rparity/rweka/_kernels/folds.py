"""Weka's stratified folds, and the generator of Java's that shuffles them."""

import numpy as np

from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Ints

_MULTIPLIER, _INCREMENT, _MASK = 0x5DEECE66D, 11, 2**48 - 1


class JavaRandom:
    """The linear congruential generator `java.util.Random`."""

    def __init__(self, seed: int) -> None:
        self._state = np.array([(seed ^ _MULTIPLIER) & _MASK], dtype=np.int64)

    def shuffled(self, rows: Ints) -> Ints:
        """The rows in Weka's random order."""
        rows = rows.astype(np.int64)
        _shuffle(rows, self._state)
        return rows


def stratified_folds(rows: Ints, classes: Ints, count: int) -> list[Ints]:
    """Gather the rows by class, then deal them out like cards."""
    rows = rows.astype(np.int64)
    _gather(rows, classes)
    return [rows[fold::count] for fold in range(count)]


def all_but(folds: list[Ints], fold: int) -> Ints:
    """The rows of the other folds, in order."""
    return np.concatenate([*folds[:fold], *folds[fold + 1 :]])


@lean_kernel
def _gather(rows: Ints, classes: Ints) -> None:
    gathered = 0
    while gathered < len(rows):
        label = classes[rows[gathered]]
        for place in range(gathered, len(rows)):
            if classes[rows[place]] == label:
                rows[gathered], rows[place] = rows[place], rows[gathered]
                gathered += 1


@lean_kernel
def _shuffle(rows: Ints, state: Ints) -> None:
    for place in range(len(rows) - 1, 0, -1):
        other = _integer_below(place + 1, state)
        rows[place], rows[other] = rows[other], rows[place]


@helper
def _integer_below(bound: int, state: Ints) -> int:
    while True:
        state[0] = (state[0] * _MULTIPLIER + _INCREMENT) & _MASK
        bits = state[0] >> 17
        if bound & (bound - 1) == 0:
            return (bound * bits) >> 31
        if bits - bits % bound + bound <= 2**31:
            return bits % bound
