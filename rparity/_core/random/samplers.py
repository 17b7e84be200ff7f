"""Draws that a kernel can make, from the state that `Stream.lent` hands out.

The generator is Matsumoto and Nishimura's (1998), ACM TOMACS 8, 3-30.
"""

from rparity._core.random.stream import DRAWS, NEXT_WORD, ROUNDING, SMALLEST_UNIFORM, WORDS
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Ints

_MIDDLE_WORD = 397


@helper
def _twisted(word: int, following: int, distant: int) -> int:
    joined = (word & 0x80000000) | (following & 0x7FFFFFFF)
    return distant ^ (joined >> 1) ^ (0x9908B0DF & -(joined & 1))


@helper
def _twist(state: Ints) -> None:
    # Three stretches, so that no index wraps round within a loop.
    turn = WORDS - _MIDDLE_WORD
    for place in range(turn):
        state[place] = _twisted(state[place], state[place + 1], state[place + _MIDDLE_WORD])
    for place in range(turn, WORDS - 1):
        state[place] = _twisted(state[place], state[place + 1], state[place - turn])
    state[WORDS - 1] = _twisted(state[WORDS - 1], state[0], state[_MIDDLE_WORD - 1])
    state[NEXT_WORD] = 0


@helper
def uniform(state: Ints) -> float:
    """Draw `runif(1)`."""
    if state[NEXT_WORD] >= WORDS:
        _twist(state)
    word = state[state[NEXT_WORD]]
    state[NEXT_WORD] += 1
    state[DRAWS] += 1
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    word ^= word >> 18
    return word * 2.0**-32 if word else SMALLEST_UNIFORM


@helper
def index_below(state: Ints, n: int) -> int:
    """Draw `sample.int(n, 1) - 1`, by the kind of `sample` that is in force."""
    if state[ROUNDING]:
        return int(n * uniform(state))
    mask = n - 1
    for shift in (1, 2, 4, 8, 16):
        mask |= mask >> shift
    while True:
        index = int(65536 * uniform(state))
        if mask >= 0xFFFF:
            index = 65536 * index + int(65536 * uniform(state))
        if index & mask < n:
            return index & mask


@lean_kernel
def fill_from_pool(state: Ints, pool: Ints, drawn: Ints) -> None:
    """Draw `sample(pool, len(drawn))` into `drawn`, and use up the pool."""
    for turn in range(len(drawn)):
        left = len(pool) - turn
        place = index_below(state, left)
        drawn[turn] = pool[place]
        pool[place] = pool[left - 1]
