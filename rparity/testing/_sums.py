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

_DIGITS, _DIGITS_IF_WHOLE = 15, 6
_LARGEST_CODE = 10
# By Hoeffding's inequality, errors that all reach the tolerance pass this but once in 10^7 sums.
_DEVIATIONS = 6.0
_ROUNDING = 8 * np.finfo(float).eps
_SMALLEST_UNIT = 1e-290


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
        with np.errstate(all="ignore"):
            agree = np.isclose(ours, theirs, self.relative, self.least(theirs), equal_nan=True)
        return np.flatnonzero(~agree).tolist()


class Sums(NamedTuple):
    """What is kept of `size` values.

    The digest is that of the labels, or of which numbers are missing or infinite; `whole` is that
    of numbers without fractions. Each sum is a weighted one of asinh(value / unit). In every other
    sum the unit is a millionth of `unit`: on that scale a relative error counts alike in all
    rows, so that a large value cannot hide a change in a small one.
    """

    size: int
    digest: str
    whole: str = ""
    unit: float = 0.0
    sums: tuple[float, ...] = ()


def digest(text: str, content: bytes = b"") -> str:
    """A fingerprint of both."""
    found = hashlib.sha256(text.encode(errors="backslashreplace") + content)
    return f"sha256 {found.hexdigest()[:24]}"


def label_sums(name: str, labels: Sequence[str | None]) -> Sums:
    """What is kept of the labels, or lines of text, of the answer `name`."""
    return Sums(len(labels), digest(json.dumps([name, *labels])))


def number_sums(name: str, numbers: Any) -> Sums:
    """What is kept of the numbers of the answer `name`."""
    values = np.asarray(numbers, dtype=float)
    finite = np.where(np.isfinite(values), values, 0.0)
    largest = float(np.abs(finite).max(initial=0))
    whole = _number_digest(name, finite) if (finite == np.rint(finite)).all() else ""
    kept = Sums(len(values), _number_digest(name, values - finite), whole)
    # Exact sums of small whole numbers are a knapsack, which lattice reduction solves.
    if whole and largest <= _LARGEST_CODE:
        return kept
    unit = float(f"1e{math.floor(math.log10(max(largest, _SMALLEST_UNIT)))}")
    terms = _weights(name, len(values)) * np.arcsinh(finite / _units(unit, len(values)))
    digits = _DIGITS_IF_WHOLE if whole else _DIGITS
    sums = tuple(float(f"{math.fsum(row):.{digits}g}") for row in terms)
    return kept._replace(unit=unit, sums=sums)


def numbers_fit(name: str, kept: Sums, numbers: Any, tolerance: Tolerance) -> bool:
    """Whether the numbers are, within the tolerance, those that gave `kept`."""
    values = np.asarray(numbers, dtype=float)
    finite = np.where(np.isfinite(values), values, 0.0)
    if len(values) != kept.size or _number_digest(name, values - finite) != kept.digest:
        return False
    allowed = tolerance.least(finite) + tolerance.relative * np.abs(finite)
    if kept.whole and _number_digest(name, np.rint(finite)) == kept.whole:
        return not tolerance.misses(np.rint(finite), finite)
    if not kept.sums or (kept.whole and allowed.max(initial=0) < 0.5):
        return False
    weights, units = _weights(name, len(values)), _units(kept.unit, len(values))
    with np.errstate(all="ignore"):
        scaled = np.arcsinh(finite / units)
        # The scale is steepest towards 0, so a value may move furthest that way.
        reach = np.abs(scaled) - np.arcsinh((np.abs(finite) - allowed) / units)
        slack = np.abs(weights) * (reach + _ROUNDING * np.abs(scaled))
        bounds = np.minimum(slack.sum(axis=1), _DEVIATIONS * np.linalg.norm(slack, axis=1))
    if not np.isfinite(bounds).all() or len(kept.sums) != len(weights):
        return False
    rounding = 10.0 ** (1 - (_DIGITS_IF_WHOLE if kept.whole else _DIGITS))
    return all(
        abs(math.fsum(row) - total) <= bound + rounding * abs(total)
        for row, total, bound in zip(weights * scaled, kept.sums, bounds, strict=True)
    )


def _number_digest(name: str, values: Floats) -> str:
    # NaN has many bit patterns, and 0 has two.
    return digest(name, np.where(np.isnan(values), np.nan, values + 0.0).astype("<f8").tobytes())


def _sum_count(size: int) -> int:
    return 4 if size >= 8 else 2


def _units(unit: float, size: int) -> Floats:
    return np.resize([unit, unit * 1e-6], (_sum_count(size), 1))


def _weights(name: str, size: int) -> Floats:
    """A row for each sum, of sizes from 1 to 2.

    Each answer has weights of its own, or the sums of residuals and of predictions would add up.
    """
    rows = _sum_count(size)
    noise = hashlib.shake_256(name.encode(errors="backslashreplace")).digest(4 * rows * size)
    uniform = (np.frombuffer(noise, "<i4").reshape(rows, size) + 0.5) / 2.0**31
    return uniform + np.sign(uniform)
