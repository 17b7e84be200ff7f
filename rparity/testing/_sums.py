"""Per-row answers as a few sums, which catch one changed row and do not list any.

The sums are random projections (Achlioptas 2003, "Database-friendly random projections"). Their
weights have random signs, so errors within the tolerance grow only as the root of the count.
"""

import hashlib
import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rparity._core.values.arrays import Floats

_SUM_COUNT = 3
# By Hoeffding's inequality, errors that all reach the tolerance pass this but once in 10^7 sums.
_DEVIATIONS = 6.0
_ROUNDING = 8 * np.finfo(float).eps
_SMALLEST_UNIT = 1e-300


class Tolerance(NamedTuple):
    """Numbers agree within `relative` of R's, plus `floor` of the largest, plus `absolute`."""

    relative: float = 0.0
    floor: float = 0.0
    absolute: float = 0.0

    def least(self, values: Floats) -> float:
        """What is allowed even for a 0 among these values."""
        return self.absolute + self.floor * np.abs(values[np.isfinite(values)]).max(initial=0)

    def misses(self, theirs: Floats, ours: Floats) -> list[int]:
        """The places at which two arrays of one length disagree. NA equals NA."""
        with np.errstate(over="ignore"):
            agree = np.isclose(ours, theirs, self.relative, self.least(theirs), equal_nan=True)
        return np.flatnonzero(~agree).tolist()


class Sums(NamedTuple):
    """What is kept of `size` values.

    Labels and whole numbers have only the digest. For other numbers it tells which are missing or
    infinite, and each sum is a weighted one of asinh(value / unit): on that scale a relative
    error counts alike in every row, so that a large value cannot hide a change in a small one.
    """

    size: int
    digest: str
    unit: float = 0.0
    sums: tuple[float, ...] = ()


def digest(text: str, content: bytes = b"") -> str:
    """A fingerprint of both."""
    found = hashlib.sha256(text.encode(errors="backslashreplace") + content)
    return f"sha256 {found.hexdigest()[:24]}"


def label_sums(name: str, labels: Sequence[str | None]) -> Sums:
    """What is kept of the labels, or lines of text, of the answer `name`."""
    return Sums(len(labels), digest(json.dumps([name, *labels])))


def number_sums(name: str, numbers: Any, tolerance: Tolerance) -> Sums:
    """What is kept of the numbers of the answer `name`."""
    values = np.asarray(numbers, dtype=float)
    finite = np.where(np.isfinite(values), values, 0.0)
    if (finite == np.rint(finite)).all():
        return Sums(len(values), _number_digest(name, values))
    unit = _unit(finite, tolerance)
    terms = _weights(name, len(values)) * np.arcsinh(finite / unit)
    sums = tuple(float(f"{math.fsum(row):.15g}") for row in terms)
    return Sums(len(values), _number_digest(name, values - finite), unit, sums)


def numbers_fit(name: str, kept: Sums, numbers: Any, tolerance: Tolerance) -> bool:
    """Whether the numbers are, within the tolerance, those that gave `kept`."""
    values = np.asarray(numbers, dtype=float)
    if len(values) != kept.size:
        return False
    if not kept.sums:
        whole = np.rint(values)
        return _number_digest(name, whole) == kept.digest and not tolerance.misses(whole, values)
    finite = np.where(np.isfinite(values), values, 0.0)
    weights = _weights(name, len(values))
    with np.errstate(all="ignore"):
        scaled = np.arcsinh(finite / kept.unit)
        allowed = tolerance.least(finite) + tolerance.relative * np.abs(finite)
        slack = np.abs(weights) * (allowed / np.hypot(finite, kept.unit) + _ROUNDING * abs(scaled))
        bounds = np.minimum(slack.sum(axis=1), _DEVIATIONS * np.linalg.norm(slack, axis=1))
    if not np.isfinite(bounds).all() or _number_digest(name, values - finite) != kept.digest:
        return False
    return len(kept.sums) == len(weights) and all(
        abs(math.fsum(row) - total) <= bound + 1e-14 * abs(total)
        for row, total, bound in zip(weights * scaled, kept.sums, bounds, strict=True)
    )


def _number_digest(name: str, values: Floats) -> str:
    # NaN has many bit patterns, and 0 has two.
    return digest(name, np.where(np.isnan(values), np.nan, values + 0.0).astype("<f8").tobytes())


def _unit(values: Floats, tolerance: Tolerance) -> float:
    """A power of ten near the size at which the relative tolerance overtakes the absolute one."""
    largest = float(np.abs(values).max())
    size = tolerance.least(values) / tolerance.relative if tolerance.relative else largest
    size = max(min(size, largest), largest * 1e-30, _SMALLEST_UNIT)
    return float(f"1e{math.floor(math.log10(size))}")


def _weights(name: str, count: int) -> Floats:
    """A row for each sum, of sizes from 1 to 2. There are fewer sums than values to solve for.

    Each answer has weights of its own, or the sums of residuals and of predictions would add up.
    """
    rows = max(1, min(_SUM_COUNT, count // 2))
    noise = hashlib.shake_256(name.encode(errors="backslashreplace")).digest(4 * rows * count)
    uniform = (np.frombuffer(noise, "<i4").reshape(rows, count) + 0.5) / 2.0**31
    return uniform + np.sign(uniform)
