"""The rows behind a curve: which are controls and which cases, and their scores."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, DataError, listing, warn
from rparity._core.values.arrays import Bools, Floats
from rparity._core.values.decimals import NUMBER, read_numbers
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector


@dataclass(frozen=True, eq=False)
class Rows:
    """All rows as given. One that is neither a control nor a case takes no part."""

    response: Vector  # a factor
    scores: Floats
    levels: tuple[str, str]  # of the controls and of the cases
    is_control: Bools
    is_case: Bools
    labels: pd.Index | None = None  # R knows them only through a formula

    @classmethod
    def of(cls, response: Vector, predictor: Vector, levels: Any, na_rm: bool) -> Self:
        """Check the two columns, and settle the levels."""
        if len(response) != len(predictor):
            raise DataError(
                f"response has {len(response)} values, but predictor has {len(predictor)}."
            )
        factor, scores = response.as_factor(), checked_scores(predictor, "predictor")
        present = ~np.isnan(scores)
        if not na_rm and not (present & ~factor.missing()).all():
            raise DataError("The response or the predictor has missing values, and na_rm=False.")
        chosen = _levels(factor, levels)
        is_control, is_case = (_is_at(factor, level) & present for level in chosen)
        for side, level, rows in zip(
            ("control", "case"), chosen, (is_control, is_case), strict=True
        ):
            if not rows.any():
                raise DataError(
                    f"There is no {side}: no row has both a score and the response {level!r}. "
                    "A curve needs both classes."
                )
        return cls(factor.take(np.arange(len(factor))), scores, chosen, is_control, is_case)

    @property
    def in_use(self) -> Bools:
        """For each row, whether it is a control or a case."""
        return self.is_control | self.is_case

    def only(self, kept: Bools) -> Self:
        """The same rows, of which the others take no part."""
        is_control, is_case = self.is_control & kept, self.is_case & kept
        if not (is_control.any() and is_case.any()):
            raise DataError("The rows that the two curves share lack controls or cases.")
        return replace(self, is_control=is_control, is_case=is_case)

    def has_responses_of(self, other: "Rows", *, in_use: bool) -> bool:
        """Whether both have the same responses in the same order, in all rows or those in use."""
        if (self.levels, self.response.levels) != (other.levels, other.response.levels):
            return False
        own, theirs = (rows.in_use if in_use else slice(None) for rows in (self, other))
        if not np.array_equal(self.response.values[own], other.response.values[theirs]):
            return False
        if self.labels is None or other.labels is None:
            return self.labels is other.labels
        return self.labels[own].equals(other.labels[theirs])


def checked_scores(values: Vector, name: str) -> Floats:
    """A copy of the values as numbers."""
    if values.kind == "ordered":
        if all(map(NUMBER.fullmatch, values.levels)):
            return np.append(read_numbers(values.levels), np.nan)[values.values]
        warn("Ordered predictor converted to numeric vector. Thresholds are on its codes, from 1.")
        return values.numbers()
    if values.is_coded:
        raise DataError(
            f"{name} must be numbers or an ordered factor, not {values.kind} values. Pass the "
            "probabilities of a class, not the predicted classes; the response comes first."
        )
    if np.isinf(values.values).any():
        raise DataError(f"{name} has infinite values, between which there is no threshold.")
    return values.values.copy()


def _levels(response: Vector, given: Any) -> tuple[str, str]:
    if given is not None:
        levels = [str(level) for level in as_vector(given, "levels").texts()]
        if len(levels) != 2 or levels[0] == levels[1]:
            raise ArgumentError(f"levels must be that of the controls and of the cases: {given!r}.")
        return levels[0], levels[1]
    if len(response.levels) < 2:
        raise DataError(
            f"response must have two classes, but it has only {listing(response.levels) or 'NA'}."
        )
    if len(response.levels) > 2:
        warn("response has more than two levels, of which the first two are used. Set levels=.")
    return response.levels[0], response.levels[1]


def _is_at(response: Vector, level: str) -> Bools:
    if level not in response.levels:
        raise DataError(f"levels has {level!r}, but the response has {listing(response.levels)}.")
    return response.values == response.levels.index(level)
