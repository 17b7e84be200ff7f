"""A radix sort of many rows. NumPy's own sort is six times slower on some processors."""

import numpy as np

from rparity._core.runtime.kernel import lean_kernel
from rparity._core.values.arrays import Floats, Ints
from rparity.rpart._kernels.plain import helper
from rparity.rpart._kernels.pointers import after, bare

# A tag holds the leading digits of a key's rank among all doubles, and below them its row.
_ROW_BITS, _DIGIT_BITS, _DIGITS = 29, 11, 3
_BASE, _ROW_MASK = 1 << _DIGIT_BITS, (1 << _ROW_BITS) - 1
_SIGNLESS = 2**63 - 1
_MOST_MOVES_PER_ROW = 4
_DISTINCT, _TIED, _CROWDED = range(3)


def radix_sort(keys: Floats, order: Ints) -> bool:
    """Fill `order` with the rows by their finite `keys`; returns whether some are equal."""
    bits, ends = keys.view(np.int64), np.array([keys.min(), keys.max()]).view(np.int64).tolist()
    least, most = (end if end >= 0 else -(end & _SIGNLESS) for end in ends)
    shift = max(0, (most - least).bit_length() + 1 - _DIGITS * _DIGIT_BITS)
    tags, counts = np.empty((2, len(keys)), np.int64), np.zeros(_DIGITS * _BASE, np.int32)
    outcome = _sort(keys, bits, least, shift, tags, counts, order)
    if outcome != _CROWDED:
        return outcome == _TIED
    order[:] = keys.argsort()
    return not np.diff(keys[order]).all()


@lean_kernel
def _sort(
    keys: Floats, bits: Ints, least: int, shift: int, room: Ints, counts: Ints, order: Ints
) -> int:
    size, starts, all_bits = len(keys), bare(counts), bare(bits)
    tags, spare = bare(room), after(bare(room), size)
    for row in range(size):
        sign = all_bits[row] >> 63
        rank = (((all_bits[row] & _SIGNLESS) ^ sign) - sign >> shift) - (least >> shift)
        tags[row] = rank << _ROW_BITS | row
        for digit in range(_DIGITS):
            starts[digit * _BASE + (rank >> digit * _DIGIT_BITS & _BASE - 1)] += 1
    for digit in range(_DIGITS):
        _distribute(
            tags, spare, size, after(starts, digit * _BASE), _ROW_BITS + digit * _DIGIT_BITS
        )
        tags, spare = spare, tags
    return _finish(bare(keys), tags, bare(order), size)


@helper
def _distribute(tags: Ints, sorted_tags: Ints, size: int, starts: Ints, shift: int) -> None:
    total = 0
    for digit in range(_BASE):
        starts[digit], total = total, total + starts[digit]
    for turn in range(size):
        digit = tags[turn] >> shift & _BASE - 1
        sorted_tags[starts[digit]] = tags[turn]
        starts[digit] += 1


@helper
def _finish(keys: Floats, tags: Ints, order: Ints, size: int) -> int:
    """Sort the keys of equal digits by insertion, unless they are too many for that."""
    outcome, moves = _DISTINCT, _MOST_MOVES_PER_ROW * size
    for turn in range(size):
        row, place = tags[turn] & _ROW_MASK, turn
        if turn and tags[turn] ^ tags[turn - 1] <= _ROW_MASK:
            while place and keys[order[place - 1]] > keys[row]:
                order[place] = order[place - 1]
                place, moves = place - 1, moves - 1
            if moves < 0:
                return _CROWDED
            if place and keys[order[place - 1]] == keys[row]:
                outcome = _TIED
        order[place] = row
    return outcome
