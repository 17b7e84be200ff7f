"""R's random stream: the Mersenne Twister, seeded as `set.seed` does."""

import contextlib
import secrets
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rparity._arguments import choice, strict, truncated
from rparity._errors import warn
from rparity.base._arrays import Floats, Ints

_LARGEST_SEED = 2**31 - 1
_BLOCK = 1024
# R never returns 0, but half of its smallest step in that place.
_SMALLEST_UNIFORM = 0.5 / (2**32 - 1)


@dataclass(frozen=True)
class Position:
    """A place in the stream: `draws` uniforms after `set.seed(seed)`."""

    seed: int
    draws: int = 0
    sample_kind: str = "Rejection"
    chosen: bool = True  # False if the seed came from the operating system


class Stream:
    """A source of R's uniforms. Hold `lock` around a `peek` and the `skip` that goes with it."""

    def __init__(self, position: Position) -> None:
        self.lock = threading.RLock()
        self._start = position
        self._draws = position.draws
        self._ahead: Floats = np.empty(0)
        self._twister = np.random.MT19937(0)
        self._twister.state = {
            "bit_generator": "MT19937",
            "state": {"key": _seed_words(position.seed), "pos": 624},
        }
        self._twister.random_raw(position.draws, output=False)

    @property
    def position(self) -> Position:
        """Where the stream stands now."""
        return replace(self._start, draws=self._draws)

    @property
    def rounding(self) -> bool:
        """Whether `sample` works as it did before R 3.6."""
        return self._start.sample_kind == "Rounding"

    def peek(self, count: int) -> Floats:
        """The next uniforms, without using them up."""
        with self.lock:
            if count > len(self._ahead):
                fresh = self._twister.random_raw(max(count - len(self._ahead), _BLOCK)) * 2.0**-32
                np.maximum(fresh, _SMALLEST_UNIFORM, out=fresh)
                self._ahead = np.concatenate([self._ahead, fresh])
            return self._ahead[:count]

    def skip(self, count: int) -> None:
        """Use up uniforms."""
        with self.lock:
            self.peek(count)
            self._ahead = self._ahead[count:]
            self._draws += int(count)

    def uniforms(self, count: int) -> Floats:
        """Draw `runif(count)`."""
        with self.lock:
            drawn = self.peek(count).copy()
            self.skip(count)
            return drawn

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


def _seed_words(seed: int) -> np.ndarray:
    words = []
    for _ in range(51 + 624):
        seed = (69069 * seed + 1) % 2**32
        words.append(seed)
    return np.array(words[51:], dtype=np.uint32)


class _Private(threading.local):
    stream: Stream | None = None


_private = _Private()
_shared = Stream(Position(secrets.randbelow(_LARGEST_SEED), chosen=False))


def current_stream() -> Stream:
    """The stream that this thread draws from."""
    return _private.stream or _shared


@strict
def set_seed(seed: int, *, sample_kind: str | None = None) -> None:
    """Start the random stream, as R's `set.seed` does.

    `sample_kind="Rounding"` gives the `sample` of R before 3.6. As in R, the kind stays in force
    until `sample_kind="Rejection"` is given.
    """
    global _shared
    stream = Stream(_start(seed, sample_kind))
    if _private.stream:
        _private.stream = stream
    else:
        _shared = stream


@strict
def seeded(seed: int, *, sample_kind: str | None = None) -> contextlib.AbstractContextManager[None]:
    """Give this thread a private stream, started at `seed`, for the length of a `with` block."""
    return private_stream(_start(seed, sample_kind))


@contextlib.contextmanager
def private_stream(position: Position) -> Iterator[None]:
    """Draw from `position` onwards inside the block, leaving the stream outside untouched."""
    outer, _private.stream = _private.stream, Stream(position)
    try:
        yield
    finally:
        _private.stream = outer


def _start(seed: int, sample_kind: str | None) -> Position:
    seed = truncated("seed", seed, -_LARGEST_SEED, _LARGEST_SEED)
    if sample_kind is None:
        return Position(seed, sample_kind=current_stream().position.sample_kind)
    sample_kind = choice("sample_kind", sample_kind, ("Rejection", "Rounding"))
    if sample_kind == "Rounding":
        warn("non-uniform 'Rounding' sampler used")
    return Position(seed, sample_kind=sample_kind)
