"""R's ways to make factors, on vectors."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, DataError, listing, suggestion
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_g
from rparity._core.values.frames import level_labels
from rparity._core.values.vector import NA_CATEGORY, Vector, factor_of, recoded

_MOST_INTERVALS = 100_000
_MOST_LEVELS = 1_000_000


def make_factor(
    x: Vector,
    levels: Vector | None = None,
    labels: Vector | None = None,
    ordered: bool | None = None,
    exclude: Vector | None = None,
) -> Vector:
    """R's `factor`. `exclude` is NA by default; one without NA makes NA a level."""
    excluded = {None} if exclude is None else set(exclude.texts())
    made = x.as_factor().without_unused_levels()
    wanted = _level_texts(made) if levels is None else levels.texts()
    if levels is None and None not in wanted and made.missing().any():
        wanted.append(None)
    wanted = [text for text in wanted if text not in excluded]
    if len(set(wanted)) < len(wanted):
        repeated = [text for text, count in Counter(wanted).items() if count > 1]
        raise ArgumentError(f"levels repeats {listing(repeated)}.")
    made = _with_texts(made, wanted, levels)
    if labels is not None:
        made = _relabelled(made, labels)
    is_ordered = x.kind == "ordered" if ordered is None else ordered
    return replace(made, kind="ordered" if is_ordered else "factor")


def with_na_level(x: Vector, if_any: bool = False) -> Vector:
    """R's `addNA`."""
    factor = x.as_factor()
    if if_any and not factor.missing().any():
        return factor
    return _with_texts(factor, list(dict.fromkeys([*_level_texts(factor), None])))


def _level_texts(factor: Vector) -> list[str | None]:
    return replace(factor, values=np.arange(len(factor.levels))).texts()


def _own_values(factor: Vector) -> dict[str | None, Any]:
    own = factor.levels if factor.categories is None else factor.categories.tolist()
    return dict(zip(_level_texts(factor), own, strict=True))


def _with_texts(factor: Vector, wanted: list[str | None], source: Vector | None = None) -> Vector:
    """The factor with these levels. Those that it lacks take their own values from `source`."""
    if wanted == _level_texts(factor):
        return factor.with_contrast(None) if factor.contrast else factor
    places = {text: place for place, text in enumerate(wanted)}
    new_codes = [places.get(text, -1) for text in [*_level_texts(factor), None]]
    made = factor_of(np.array(new_codes, np.int32)[factor.values], wanted)
    own = _own_values(factor)
    if not all(isinstance(value, str) for value in own.values()):
        own = (_own_values(source.as_factor()) if source else {}) | own | {None: NA_CATEGORY}
        categories = pd.Index([own[text] for text in wanted])
        # Own values serve only while they read as the labels: 100000 beside 1.5 would not.
        if categories.is_unique and level_labels(categories) == made.levels:
            made = replace(made, categories=categories)
    return replace(made, kind=factor.kind)


def _relabelled(factor: Vector, labels: Vector) -> Vector:
    names, count = labels.texts(), len(factor.levels)
    if len(names) == 1 and count > 1:
        names = [f"{names[0]}{number + 1}" for number in range(count)]
    if len(names) != count:
        raise ArgumentError(f"labels has {len(names)} values, but there are {count} levels.")
    merged = Vector.of_texts(names)
    return Vector(factor.kind, recoded(factor.values, merged.values), merged.levels)


def with_first_level(x: Vector, ref: Vector) -> Vector:
    """R's `relevel`; `ref` is a label, or a position counted from 1."""
    if x.kind not in ("factor", "character"):
        raise DataError(f"relevel() needs an unordered factor, but x is {x.kind}; use factor(x).")
    factor = x.as_factor()
    if len(ref) != 1:
        raise ArgumentError("ref must be one level.")
    if ref.is_coded:
        first = ref.texts()[0]
        if first not in factor.levels:
            raise ArgumentError(f"ref {first!r} is not a level.{suggestion(first, factor.levels)}")
    elif 1 <= ref.values[0] <= len(factor.levels):
        first = factor.levels[int(ref.values[0]) - 1]
    else:
        raise ArgumentError(f"ref must be a label or a position in 1..{len(factor.levels)}.")
    moved = factor.with_levels(sorted(factor.levels, key=lambda level: level != first))
    return moved.with_contrast(None) if moved.contrast else moved


def crossed(vectors: Sequence[Vector], separator: str, drop: bool) -> Vector:
    """R's `interaction` of vectors of one length."""
    factors = [vector.as_factor() for vector in vectors]
    sizes = [len(factor.levels) for factor in factors]
    if not 0 < math.prod(sizes) <= _MOST_LEVELS:
        raise DataError(
            f"interaction() would have {math.prod(sizes):,} levels; the limit is 1,000,000."
        )
    codes = np.array([factor.values for factor in factors])
    places = np.ravel_multi_index(tuple(codes), sizes, mode="clip", order="F")
    combinations = itertools.product(*(factor.levels for factor in reversed(factors)))
    labels = Vector.of_texts([separator.join(reversed(labels)) for labels in combinations])
    made = Vector("factor", labels.values[places], labels.levels)
    made.values[(codes < 0).any(axis=0)] = -1
    return made.without_unused_levels() if drop else made


def into_intervals(
    x: Vector,
    breaks: Vector,
    labels: Vector | None = None,
    *,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Vector:
    """R's `cut`; `labels = FALSE` gives the intervals' numbers."""
    if x.kind not in ("integer", "double") or breaks.kind not in ("integer", "double"):
        raise DataError(f"cut() needs numbers, but x is {x.kind} and breaks is {breaks.kind}.")
    edges = _even_edges(x.values, breaks.values[0]) if len(breaks) == 1 else _edges(breaks.values)
    count = len(edges) - 1
    codes = np.searchsorted(edges, x.values, side="left" if right else "right") - 1
    if include_lowest:
        codes[x.values == edges[0 if right else -1]] = 0 if right else count - 1
    codes[codes >= count] = -1
    if labels is not None and labels.kind == "logical" and labels.values.tolist() == [0]:
        return Vector("integer", np.where(codes < 0, np.nan, codes + 1.0))
    if labels is None:
        labels = Vector.of_texts(_interval_labels(edges, right, include_lowest, dig_lab))
    if len(labels) != count:
        raise ArgumentError(f"labels has {len(labels)} values, but there are {count} intervals.")
    names = Vector.of_texts(labels.texts())
    kind = "ordered" if ordered_result else "factor"
    return Vector(kind, recoded(codes, names.values), names.levels)  # type: ignore[arg-type]


def _edges(breaks: Floats) -> Floats:
    edges = np.sort(breaks[~np.isnan(breaks)])
    if len(edges) < 2 or (edges[1:] == edges[:-1]).any():
        raise ArgumentError("breaks must be a count, or at least two different numbers.")
    return edges


def _even_edges(values: Floats, count: float) -> Floats:
    if not 2 <= count <= _MOST_INTERVALS:
        raise ArgumentError(f"breaks asks for {count:g} intervals; 2 to 100,000 are possible.")
    present = values[~np.isnan(values)]
    if not len(present) or not np.isfinite(present).all():
        raise DataError("cut() into a number of intervals needs finite values.")
    low, high = present.min(), present.max()
    if low == high:
        margin = (abs(low) or 1) / 1000
        return np.linspace(low - margin, high + margin, int(count) + 1)
    edges = np.linspace(low, high, int(count) + 1)
    edges[[0, -1]] = low - (high - low) / 1000, high + (high - low) / 1000
    return edges


def _interval_labels(edges: Floats, right: bool, include_lowest: bool, digits: int) -> list[str]:
    for shown in range(digits, max(12, digits) + 1):
        texts = [format_g(edge + 0.0, shown) for edge in edges]
        if len(set(texts)) == len(texts):
            break
    else:
        return [f"Range_{number}" for number in range(1, len(edges))]
    if edges[0] == -math.inf and edges[-1] == math.inf:
        texts[-1] = " Inf"
    opening, closing = "(]" if right else "[)"
    labels = [f"{opening}{low},{high}{closing}" for low, high in itertools.pairwise(texts)]
    if include_lowest:
        end = 0 if right else -1
        labels[end] = f"[{labels[end][1:-1]}]"
    return labels
