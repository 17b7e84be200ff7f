"""The `sample` control: training rows by C5.0's own generator, test rows by R's."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from rparity._core.random.stream import current_stream
from rparity._core.values.arrays import Bools, Ints

_CELLS = 55


def training_and_test_rows(count: int, share: float, seed: int) -> tuple[Ints, Ints]:
    """The test rows are the rest, but no more than the training rows if those are under half."""
    wanted = int(float(np.float32(count) * np.float32(share)) + 0.5)
    draws = itertools.islice(_lagged_fibonacci(), (seed & 4095) + 1000, None)
    is_training = _selection(draws, count, wanted)
    rest = np.flatnonzero(~is_training)
    draws_of_r = current_stream().uniforms(len(rest)).tolist()
    is_test = _selection(draws_of_r, len(rest), wanted if share < 0.5 else len(rest))
    return np.flatnonzero(is_training), rest[is_test]


def _selection(draws: Iterable[float], count: int, wanted: int) -> Bools:
    """Take each row with the chance of the rows still wanted among the rows left."""
    taken = np.zeros(count, dtype=bool)
    for row, draw in zip(range(count), draws, strict=False):
        if draw < float(np.float32(wanted / (count - row))):
            taken[row] = True
            wanted -= 1
    return taken


def _lagged_fibonacci() -> Iterator[float]:
    cells, previous, current = [0.0] * _CELLS, 0.314159285, 1.0
    for step in range(1, _CELLS + 1):
        cells[21 * step % _CELLS] = current
        previous, current = current, _difference(previous, current)
    for step in range(6 * _CELLS):
        cells[step % _CELLS] = _difference(cells[step % _CELLS], cells[(step + 30) % _CELLS])
    for step in itertools.count(1):
        cells[step % _CELLS] = _difference(cells[step % _CELLS], cells[(step + 31) % _CELLS])
        yield cells[step % _CELLS]


def _difference(first: float, second: float) -> float:
    difference = first - second
    return difference + 1 if difference < 0 else difference
