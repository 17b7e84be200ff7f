"""A model matrix that is never built: numbers stay where they lie, and factors stay codes."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from rparity._core.formula.design import Design
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector

if TYPE_CHECKING:
    from rparity._core.regression.fitting.slots import Slots

_CACHED_ROWS = 16_384


class Strip(NamedTuple):
    """One column of numbers, or all the 0/1 columns of a factor."""

    values: np.ndarray
    # Its column; or for each code from -1 on, the column that it marks.
    places: Ints

    @property
    def is_coded(self) -> bool:
        """Whether the values are a factor's codes."""
        return len(self.places) > 1


class PackedMatrix:
    """The columns in their order. Two spare places follow them: for no column, and for NA."""

    def __init__(
        self, rows: int, width: int, strips: list[Strip], dense: Callable[[], Floats]
    ) -> None:
        self.shape, self.size, self.strips = (rows, width), rows * width, strips
        self.dense = dense

    @classmethod
    def of_design(cls, design: Design, variables: Mapping[str, Vector], rows: int) -> Self:
        """The matrix of these variables."""
        strips, width = [_numbers(np.ones(rows), 0)] if design.intercept else [], len(design.names)
        for number, parts in enumerate(design.parts, start=1):
            places = np.flatnonzero(design.assign == number)
            (part, *others), vector = parts, variables[parts[0].label]
            if not others and vector.is_coded and part.indicated is not None:
                marked = np.full(len(vector.levels) + 1, width)
                marked[0], marked[part.indicated + 1] = width + 1, places
                strips.append(Strip(np.ascontiguousarray(vector.values, np.int32), marked))
                continue
            if not others and part.indicated is None and part.coding is None:
                columns = vector.values.reshape(rows, len(places))
            else:
                names = [design.names[place] for place in places]
                alone = replace(design, intercept=False, parts=(parts,), names=names)
                columns = alone.matrix(variables, rows)
            strips += map(_numbers, columns.T, places.tolist())
        return cls(rows, width, strips, lambda: design.matrix(variables, rows))

    @classmethod
    def of_array(cls, x: Floats) -> Self:
        """A matrix that has been built."""
        return cls(len(x), x.shape[1], list(map(_numbers, x.T, range(x.shape[1]))), lambda: x)

    def __len__(self) -> int:
        return self.shape[0]

    @cached_property
    def slots(self) -> "Slots":
        """The form that kernels read, of a matrix without missing values."""
        from rparity._core.regression.fitting.slots import Factor, Slots

        numbers = {strip.places[0]: strip.values for strip in self.strips if not strip.is_coded}
        factors = [
            Factor(strip.values, np.where(strip.places < self.shape[1], strip.places, -1)[1:])
            for strip in self.strips
            if strip.is_coded
        ]
        return Slots.of(numbers, factors, self.shape)

    @np.errstate(all="ignore")
    def times(self, coefficients: Floats, skipped: np.ndarray | None = None) -> Floats:
        """The product, less the `skipped` columns. A row's bits do not depend on the other rows."""
        padded, result = np.append(coefficients, [0, np.nan]), np.zeros(len(self))
        strips = self.strips
        if skipped is not None and skipped.any():
            is_used = np.append(~skipped, [False, False])
            strips = [strip for strip in strips if is_used[strip.places].any()]
        # A code of -1 takes the last entry.
        factors = [np.roll(padded[strip.places], -1) for strip in strips]
        for start in range(0, len(self), _CACHED_ROWS):
            rows = slice(start, start + _CACHED_ROWS)
            for strip, factor in zip(strips, factors, strict=True):
                values = strip.values[rows]
                result[rows] += factor.take(values) if strip.is_coded else values * factor[0]
        return result

    def pieces(self, share: slice, step: int) -> Iterator[tuple[slice, Floats]]:
        """Some rows at a time, built, with a spare last column."""
        for start in range(share.start, share.stop, step):
            rows = slice(start, min(start + step, share.stop))
            piece = np.zeros((rows.stop - start, self.shape[1] + 1), order="F")
            for strip in self.strips:
                if strip.is_coded:
                    piece[np.arange(len(piece)), strip.places[strip.values[rows] + 1]] = 1
                else:
                    piece[:, strip.places[0]] = strip.values[rows]
            yield rows, piece


Matrix = Floats | PackedMatrix


def _numbers(values: Floats, place: int) -> Strip:
    return Strip(np.ascontiguousarray(values, float), np.array([place]))
