"""The plan of a model matrix: which columns each term gives, and how they are filled."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rparity._core.errors import DataError, suggestion, warn
from rparity._core.formula.contrasts import Contrast, column_endings, contrast_of
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.terms import Term, Terms
from rparity._core.runtime.room import machine_memory
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector

INTERCEPT = "(Intercept)"
MOST_COLUMNS = 50_000
_MOST_IDENTIFIER_LEVELS = 2_000
_COPIES_IN_A_FIT = 2


class _Part(NamedTuple):
    """One variable within a term."""

    label: str
    endings: Sequence[str]
    indicated: Ints | None = None  # for 0/1 columns: the level that each one marks
    coding: Floats | None = None  # for other contrasts: a row for each level

    def columns(self, vector: Vector) -> Iterator[np.ndarray]:
        if self.indicated is not None:
            codes = _as_coded(vector).values
            return (codes == level for level in self.indicated.tolist())
        if self.coding is not None:
            codes = _as_coded(vector).values
            return (column[codes] for column in self.coding.T)
        return iter(vector.values.T if vector.is_matrix else [vector.values])


@dataclass(frozen=True, eq=False)
class Design:
    """The columns of a model matrix, for the training rows and for new ones."""

    intercept: bool
    parts: tuple[tuple[_Part, ...], ...]  # for each term
    names: list[str]
    assign: Ints  # for each column, the number of its term; the intercept's is 0
    contrasts: dict[str, Contrast]

    def matrix(self, variables: Mapping[str, Vector], rows: int) -> Floats:
        """The model matrix, stored by column. A missing value makes its terms' cells NaN."""
        try:
            matrix = np.empty((rows, len(self.names)), order="F")
        except MemoryError:
            widths = {p.label: len(p.endings) for parts in self.parts for p in parts}
            raise _too_large(rows, len(self.names), widths) from None
        matrix[:, : self.intercept] = 1
        start = int(self.intercept)
        for parts in self.parts:
            block = matrix[:, start : start + math.prod(len(part.endings) for part in parts)]
            with np.errstate(invalid="ignore", over="ignore"):
                _fill(block, parts, variables)
            start += block.shape[1]
        return matrix


def _fill(block: Floats, parts: Sequence[_Part], variables: Mapping[str, Vector]) -> None:
    """The products of the parts' columns, with the first part varying fastest."""
    first, *others = parts
    for place, column in enumerate(first.columns(variables[first.label])):
        block[:, place] = column
    width = len(first.endings)
    for part in others:
        # The columns so far are overwritten last, since every product needs them.
        for place, column in reversed(list(enumerate(part.columns(variables[part.label])))):
            target = block[:, place * width : (place + 1) * width]
            np.multiply(block[:, :width], column[:, None], out=target)
        width *= len(part.endings)
    for part in parts:
        if _is_categorical(variables[part.label]):
            block[np.flatnonzero(variables[part.label].missing())] = np.nan


def plan_design(frame: ModelFrame, contrasts: Mapping[str, Contrast]) -> Design:
    """The design of a frame's terms. One that is too large is refused before any work."""
    terms = frame.terms
    factors = {
        label: _as_coded(frame.variables[label]).levels
        for label in terms.inputs
        if _is_categorical(frame.variables[label])
    }
    chosen = {label: _contrast_for(frame, label, factors[label], contrasts) for label in factors}
    in_full = _fully_coded(terms, factors)

    def width(label: str, term: Term) -> int:
        if label not in factors:
            return math.prod(frame.variables[label].values.shape[1:])
        count = len(factors[label])
        return count if (label, term) in in_full else chosen[label].width(count)

    widths = [math.prod(width(label, term) for label in term) for term in terms.terms]
    _check_size(len(frame), terms, widths, factors)
    shared = {label: _part(frame, label, chosen.get(label)) for label in terms.inputs}
    parts = tuple(
        tuple(
            _indicators(label, factors[label]) if (label, term) in in_full else shared[label]
            for label in term
        )
        for term in terms.terms
    )
    return Design(
        intercept=terms.intercept,
        parts=parts,
        names=[INTERCEPT] * terms.intercept + [name for term in parts for name in _names(term)],
        assign=np.repeat(np.arange(len(widths) + 1), [int(terms.intercept), *widths]),
        contrasts={frame.name(label): contrast for label, contrast in chosen.items()},
    )


def check_contrasts(frame: ModelFrame, contrasts: Mapping[str, Contrast]) -> None:
    """Object to contrasts for what is no factor of the formula."""
    variables = {frame.name(label): vector for label, vector in frame.variables.items()}
    for name in contrasts:
        if name not in variables:
            hint = suggestion(name, variables)
            warn(f"variable {name!r} is absent, its contrast will be ignored.{hint}")
        elif not _is_categorical(variables[name]):
            raise DataError(f"contrasts apply only to factors, but {name} is numeric.")


def _is_categorical(vector: Vector) -> bool:
    return vector.is_coded or vector.kind == "logical"


def _as_coded(vector: Vector) -> Vector:
    if vector.is_coded:
        return vector
    return Vector(
        "factor", np.nan_to_num(vector.values, nan=-1).astype(np.int32), ("FALSE", "TRUE")
    )


def _contrast_for(
    frame: ModelFrame, label: str, levels: Sequence[str], given: Mapping[str, Contrast]
) -> Contrast:
    if len(levels) < 2:
        raise DataError(
            f"contrasts can be applied only to factors with 2 or more levels, but {label} has "
            f"{len(levels)} in the rows used. Leave it out of the formula."
        )
    name = frame.name(label)
    return given.get(name) or contrast_of(name, frame.variables[label])


def _fully_coded(terms: Terms, factors: Mapping[str, object]) -> set[tuple[str, Term]]:
    """The factors, each with its term, that get a column for every level."""
    pairs = []
    in_full = set()
    earlier: set[frozenset[str]] = {frozenset()}
    for term in terms.terms:
        for label in filter(factors.__contains__, term):
            pairs.append((label, term))
            margin = frozenset(term) - {label}
            if margin not in earlier and not any(margin <= other for other in earlier):
                in_full.add((label, term))
        earlier.add(frozenset(term))
    return in_full if terms.intercept else in_full | set(pairs[:1])


def _part(frame: ModelFrame, label: str, contrast: Contrast | None) -> _Part:
    vector = frame.variables[label]
    if contrast is None:
        is_single = vector.values.shape[1:] in ((), (1,))
        return _Part(label, [""] if is_single else column_endings(vector))
    levels = _as_coded(vector).levels
    if contrast.name == "contr.treatment":
        return _indicators(label, levels, first=1)
    coding, endings = contrast.coding(label, levels)
    return _Part(label, endings, coding=coding)


def _indicators(label: str, levels: Sequence[str], first: int = 0) -> _Part:
    return _Part(label, levels[first:], indicated=np.arange(first, len(levels)))


def _names(parts: Sequence[_Part]) -> list[str]:
    pieces = [[part.label + ending for ending in part.endings] for part in reversed(parts)]
    return [":".join(reversed(chosen)) for chosen in itertools.product(*pieces)]


def _check_size(
    rows: int, terms: Terms, widths: list[int], factors: Mapping[str, Sequence[str]]
) -> None:
    for label, levels in factors.items():
        if len(levels) > max(_MOST_IDENTIFIER_LEVELS, rows / 2):
            raise DataError(
                f"{label} has {len(levels):,} levels in {rows:,} rows, like an identifier, and "
                f"each would be a column. Leave it out, as in 'y ~ . - {label}'."
            )
    columns = terms.intercept + sum(widths)
    if columns > MOST_COLUMNS or 8 * rows * columns * _COPIES_IN_A_FIT > machine_memory():
        raise _too_large(rows, columns, dict(zip(terms.labels, widths, strict=True)))


def _too_large(rows: int, columns: int, widths: Mapping[str, int]) -> DataError:
    widest = max(widths, key=widths.__getitem__, default=INTERCEPT)
    return DataError(
        f"The model matrix is too large: {rows:,} rows by {columns:,} columns take "
        f"{8e-9 * rows * columns:,.1f} GB, and the limits are half the memory and {MOST_COLUMNS:,} "
        f"columns. {widest} alone gives {widths.get(widest, 1):,}; leave it out or merge levels."
    )
