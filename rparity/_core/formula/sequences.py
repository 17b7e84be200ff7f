"""The functions in formulas that make sequences, or go along a vector: `seq`, `rep`, `rank`."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from rparity._core.errors import FormulaError
from rparity._core.formula.operators import LONGEST_RANGE, binary, numbers_of, one_number
from rparity._core.values.arithmetic import long_cumsum
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector


def _seq(
    from_: Vector | None = None,
    to: Vector | None = None,
    by: Vector | None = None,
    length_out: Vector | None = None,
) -> Vector:
    if from_ is not None and to is None and by is None and length_out is None:
        return binary(":", _number(1), from_) if len(from_) == 1 else _counting(len(from_))
    first, last, step = (
        one_number("from", from_, 1),
        one_number("to", to, 1),
        one_number("by", by, 1),
    )
    if length_out is None:
        if by is None:
            return binary(":", _number(first), _number(last))
        return Vector("double", _stepped(first, last, step))
    count = _length(np.ceil(one_number("length.out", length_out)))
    if to is None:
        return Vector("double", first + np.arange(count) * step)
    if from_ is None:
        return Vector("double", last - np.arange(count)[::-1] * step)
    if by is not None:
        raise FormulaError("seq() takes only three of from, to, by and length.out")
    return Vector("double", np.linspace(first, last, count))


def _stepped(first: float, last: float, step: float) -> Floats:
    if first == last:
        return np.array([first])
    if not step or (last - first) / step < 0:
        raise FormulaError("wrong sign in 'by' argument")
    values = first + np.arange(_length((last - first) / step + 1e-10) + 1) * step
    return np.minimum(values, last) if step > 0 else np.maximum(values, last)


def _rep(
    x: Vector,
    times: Vector | None = None,
    length_out: Vector | None = None,
    each: Vector | None = None,
) -> Vector:
    copies = _length(one_number("each", each, 1))
    _length(copies * len(x))
    places = np.repeat(np.arange(len(x)), copies)
    if length_out is not None and len(places):
        return x.take(np.resize(places, _length(one_number("length.out", length_out))))
    counts = np.ones(1) if times is None else np.trunc(numbers_of(times).ravel())
    if len(counts) not in (1, len(places)) or not (counts >= 0).all():
        raise FormulaError("times must be one count, or a count for each value")
    if len(counts) == 1:
        return x.take(np.resize(places, _length(counts[0] * len(places))))
    _length(counts.sum())
    return x.take(np.repeat(places, counts.astype(int)))


def _rank(x: Vector) -> Vector:
    """Ties share their mean rank, and missing values come last, in their order."""
    values = x.as_factor().numbers() if x.is_coded else x.values
    ranks, missing = pd.Series(values).rank().to_numpy(copy=True), np.isnan(values)
    ranks[missing] = np.arange((~missing).sum(), len(values)) + 1
    return Vector("double", ranks)


def _length(count: float) -> int:
    if not 0 <= count <= LONGEST_RANGE:
        raise FormulaError(f"a sequence must have 0 to {LONGEST_RANGE:,} values")
    return int(count)


def _number(value: float) -> Vector:
    return Vector("double", np.array([float(value)]))


def _counting(count: float) -> Vector:
    return Vector("integer", np.arange(1.0, _length(count) + 1))


SEQUENCE_FUNCTIONS: dict[str, Callable[..., Vector]] = {
    "seq": _seq,
    "seq_len": lambda length_out: _counting(one_number("length.out", length_out)),
    "seq_along": lambda along_with: _counting(along_with.values.size),
    "rep": _rep,
    "rev": lambda x: x.take(np.arange(len(x))[::-1]),
    "length": lambda x: Vector("integer", np.array([float(x.values.size)])),
    "cumsum": lambda x: Vector("double", long_cumsum(numbers_of(x))),
    "rank": _rank,
}
