"""R's random stream: the Mersenne Twister, seeded as `set.seed` does."""

import contextlib
import contextvars
import copy
import itertools
import os
import secrets
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from rparity._core.arguments import choice, strict, truncated
from rparity._core.errors import warn
from rparity._core.values.arrays import Floats, Ints

# The state that kernels get: the twister's words, then these three numbers.
WORDS = 624
NEXT_WORD, DRAWS, ROUNDING = WORDS, WORDS + 1, WORDS + 2

_LARGEST_SEED = 2**31 - 1
# R never returns 0, but half of its smallest step in that place.
SMALLEST_UNIFORM = 0.5 / (2**32 - 1)
# `set.seed` takes the words from the recurrence 69069 x + 1, after discarding its first values.
_POWERS = [*itertools.accumulate([69069] * (51 + WORDS), lambda a, b: a * b % 2**32, initial=1)]
_SEED_FACTORS = np.array(_POWERS[52:], dtype=np.uint32)
_SEED_TERMS = np.cumsum(_POWERS[:-1])[51:].astype(np.uint32)


@dataclass(frozen=True)
class Position:
    """A place in the stream: `draws` uniforms after `set.seed(seed)`."""

    seed: int
    draws: int = 0
    sample_kind: str = "Rejection"
    chosen: bool = True  # False if the seed came from the operating system


class Stream:
    """R's generator. Hold `lock` around draws that belong together."""

    def __init__(self, position: Position) -> None:
        self.lock = threading.RLock()
        self._twister = np.random.MT19937(0)
        self.move_to(position)

    def move_to(self, position: Position) -> None:
        """Seed the stream again, for everybody who holds it."""
        with self.lock:
            self._start, self._draws = position, 0
            # Uniforms that R drew without saving its state, by the draws before them.
            self.unsaved: dict[int, int] = {}
            self._load(_SEED_FACTORS * np.uint32(position.seed % 2**32) + _SEED_TERMS, WORDS)
            self.skip(position.draws)

    @property
    def position(self) -> Position:
        """Where the stream stands now."""
        return replace(self._start, draws=self._draws)

    @property
    def rounding(self) -> bool:
        """Whether `sample` works as it did before R 3.6."""
        return self._start.sample_kind == "Rounding"

    @contextlib.contextmanager
    def lent(self) -> Iterator[Ints]:
        """The state, which kernels advance through `samplers`; it is taken back at the end."""
        with self.lock:
            words = self._twister.state["state"]
            state = np.empty(ROUNDING + 1, dtype=np.int64)
            state[:WORDS], state[WORDS:] = words["key"], (words["pos"], self._draws, self.rounding)
            try:
                yield state
            finally:
                self._load(state[:WORDS], int(state[NEXT_WORD]))
                self._draws = int(state[DRAWS])

    @contextlib.contextmanager
    def lent_unsaved(self) -> Iterator[Ints]:
        """A copy of the state, for R code that draws without saving it.

        Such draws go on from one call to the next, until an ordinary one or a seed forgets them.
        """
        with self.lock:
            ahead = copy.copy(self)
            ahead._twister = np.random.MT19937(0)
            ahead._twister.state = self._twister.state
            ahead.skip(self.unsaved.get(self._draws, 0))
            with ahead.lent() as state:
                yield state
            self.unsaved = {self._draws: ahead._draws - self._draws}

    def skip(self, count: int) -> None:
        """Use up uniforms."""
        with self.lock:
            self._twister.random_raw(count, output=False)
            self._draws += int(count)

    def uniforms(self, count: int) -> Floats:
        """Draw `runif(count)`."""
        with self.lock:
            drawn = self._twister.random_raw(count) * 2.0**-32
            self._draws += int(count)
        return np.maximum(drawn, SMALLEST_UNIFORM, out=drawn)

    def uniform(self) -> float:
        """Draw `runif(1)`."""
        return float(self.uniforms(1)[0])

    def indices(self, n: int, count: int) -> Ints:
        """Draw `sample.int(n, count, replace = TRUE) - 1`."""
        if self.rounding:
            return (n * self.uniforms(count)).astype(np.int64)
        bits = (n - 1).bit_length()
        accepted = [np.empty(0, dtype=np.int64)]
        while count:
            # An attempt takes 16 bits from each of its uniforms, and fails if it reaches n.
            digits = (65536 * self.uniforms(count * (bits // 16 + 1))).astype(np.int64)
            attempts = digits if bits < 16 else 65536 * digits[::2] + digits[1::2]
            attempts &= (1 << bits) - 1
            accepted.append(attempts[attempts < n])
            count -= len(accepted[-1])
        return np.concatenate(accepted)

    def _load(self, words: np.ndarray, next_word: int) -> None:
        state = {"key": tuple(words.tolist()), "pos": next_word}
        self._twister.state = {"bit_generator": "MT19937", "state": state}  # type: ignore[typeddict-item]


def _unchosen(sample_kind: str = "Rejection") -> Position:
    return Position(secrets.randbelow(_LARGEST_SEED), 0, sample_kind, chosen=False)


_shared = Stream(_unchosen())
_private: contextvars.ContextVar[Stream] = contextvars.ContextVar("stream")


def _part_from_parent() -> None:
    """Forked workers would otherwise all draw the same unseeded numbers."""
    global _shared
    position = _shared.position
    _shared = Stream(position if position.chosen else _unchosen(position.sample_kind))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_part_from_parent)


def current_stream() -> Stream:
    """The stream that this thread draws from."""
    return _private.get(_shared)


def forget_unsaved_draws() -> None:
    """As compiled R code does by loading the stream's state, even if it then draws nothing."""
    current_stream().unsaved = {}


@dataclass
class Draws:
    """The stretch of the stream that a fit used. It is false if there is none."""

    start: Position = field(default_factory=lambda: current_stream().position)
    end: Position | None = None
    unsaved: bool = False  # whether it drew from `lent_unsaved`, which leaves the stream in place

    def __bool__(self) -> bool:
        return self.unsaved or self.end not in (None, self.start)


@contextlib.contextmanager
def held_stream() -> Iterator[Draws]:
    """Keep other threads from drawing during the block, and note where it began and ended.

    The tasks of a `Job` inside the block may draw.
    """
    outer = current_stream()
    with outer.lock:
        inner = copy.copy(outer)
        inner.lock = threading.RLock()
        draws, token = Draws(outer.position), _private.set(inner)
        try:
            yield draws
        finally:
            _private.reset(token)
            draws.unsaved = inner.unsaved != outer.unsaved and any(inner.unsaved.values())
            outer.unsaved = inner.unsaved
            outer._start, outer._draws, draws.end = inner._start, inner._draws, inner.position


@strict
def set_seed(seed: int, *, sample_kind: str | None = None) -> None:
    """Start the random stream, as R's `set.seed` does.

    Args:
        seed: A whole number.
        sample_kind: "Rounding" gives the `sample` of R before 3.6. As in R, the kind stays in
            force until "Rejection" is given.

    Examples:
        >>> from rparity.base import sample
        >>> set_seed(1)
        >>> sample(10, 3).tolist()
        [9, 4, 7]
    """
    current_stream().move_to(_start(seed, sample_kind))


@strict
def seeded(seed: int, *, sample_kind: str | None = None) -> contextlib.AbstractContextManager[None]:
    """Give this thread a private stream, started at `seed`, for the length of a `with` block.

    Args:
        seed: A whole number.
        sample_kind: As in `set_seed`.

    Returns:
        A context manager. The stream outside its block stays where it is.

    Examples:
        >>> from rparity.base import sample
        >>> with seeded(1):
        ...     sample(10, 3).tolist()
        [9, 4, 7]
    """
    return private_stream(_start(seed, sample_kind))


@contextlib.contextmanager
def private_stream(position: Position) -> Iterator[None]:
    """Draw from `position` onwards inside the block, leaving the stream outside untouched."""
    token = _private.set(Stream(position))
    try:
        yield
    finally:
        _private.reset(token)


def _start(seed: int, sample_kind: str | None) -> Position:
    seed = truncated("seed", seed, -_LARGEST_SEED, _LARGEST_SEED)
    if sample_kind is None:
        return Position(seed, sample_kind=current_stream().position.sample_kind)
    sample_kind = choice("sample_kind", sample_kind, ("Rejection", "Rounding"))
    if sample_kind == "Rounding":
        warn("non-uniform 'Rounding' sampler used")
    return Position(seed, sample_kind=sample_kind)
