"""`Surv` and `strata` outside a formula."""

from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, number, strict
from rparity._core.errors import ArgumentError, DataError, FormulaError
from rparity._core.formula.responses import (
    INTERVALS,
    START_STOP,
    crossed_groups,
    survival,
)
from rparity._core.results import Printout
from rparity._core.values.format import format_numbers
from rparity._core.values.frames import as_vector
from rparity._core.values.layout import vector_lines
from rparity._core.values.vector import Vector


class Surv(Printout):
    """Follow-up times with their status, printed as in R. `np.asarray` gives R's columns.

    A formula can call `Surv` itself, or name one that is passed in `env`.

    Args:
        time: The follow-up time; or the start, or the lower end of an interval.
        time2: The stop, or the upper end. If `event` is not given, the status.
        event: The status: logical, 0/1 or 1/2. With type "interval": 0 for an event after
            `time`, 1 at it, 2 before it, and 3 between `time` and `time2`.
        type: "right", "left", "counting", "interval" or "interval2"; by default the first for
            two columns, and "counting" for three.
        origin: A time to subtract from all.

    Examples:
        >>> Surv([306, 455, 1010], [1, 1, 0])
        [1]  306   455  1010+
    """

    @strict
    def __init__(
        self,
        time: Any,
        time2: Any = None,
        event: Any = None,
        *,
        type: str | None = None,
        origin: float = 0,
    ) -> None:
        given = {"time": time, "time2": time2, "event": event, "type": type}
        given["origin"] = number("origin", origin)
        vectors = {name: as_vector(v, name) for name, v in given.items() if v is not None}
        if time is None:
            raise ArgumentError("Surv() needs times.")
        try:
            self._vector = survival(False, **vectors)
        except FormulaError as error:
            raise DataError(f"Surv(): {error}.") from None
        self._is_left = type is not None and "left".startswith(type)

    @property
    def type(self) -> str:
        """The kind of censoring."""
        kinds: dict[tuple[str, ...], str] = {
            START_STOP: "counting",
            INTERVALS: "left" if self._is_left else "interval",
        }
        return kinds.get(self._vector.columns, "right")

    def __len__(self) -> int:
        return len(self._vector)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        values = self._vector.values
        return np.array(np.c_[values[:, 0], 2 - values[:, 2]] if self._is_left else values, dtype)

    def _text(self) -> str:
        return "\n".join(vector_lines(self._cells())) if len(self) else "Surv(0)"

    def _cells(self) -> list[str]:
        *times, status = self._vector.values.T
        first, last = format_numbers(times[0]), format_numbers(times[-1])
        is_interval = self.type == "interval"
        marks = {0: "+", 1: "" if is_interval or self.type == "counting" else " ", 2: "-"}
        rows = zip(first, last, status.tolist(), strict=True)
        if self.type == "counting":
            return [f"({start},{stop}{marks.get(code, '?')}]" for start, stop, code in rows]
        if is_interval:
            return [
                f"[{low}, {high}]" if code == 3 else low + marks[code] if code in marks else "NA"
                for low, high, code in rows
            ]
        return [time + marks.get(code, "?") for time, _, code in rows]


@strict
def strata(
    *variables: Any,
    na_group: bool = False,
    shortlabel: bool | None = None,
    sep: str = ", ",
    **named: Any,
) -> pd.Categorical:
    """The combinations of some variables that occur, as `strata()` in a formula makes them.

    Args:
        variables: Columns, of which the first varies slowest.
        na_group: Make a missing value a level.
        shortlabel: Write bare levels, not `name=level`; by default if all are factors or text.
        sep: What stands between the variables in a label.
        named: Columns, with the names that the labels give them.

    Returns:
        A factor.

    Examples:
        >>> strata(dose=[1, 2, 1]).tolist()
        ['dose=1', 'dose=2', 'dose=1']
    """
    given = [(getattr(v, "name", None) or f"x{k}", v) for k, v in enumerate(variables, start=1)]
    columns: list[tuple[str, Vector]] = [
        (str(name), as_vector(values, str(name))) for name, values in [*given, *named.items()]
    ]
    if not columns or not isinstance(sep, str):
        raise ArgumentError("strata() needs a variable, and text for sep.")
    are_labels = not named and all(vector.is_coded for _, vector in columns)
    return crossed_groups(
        columns,
        short=are_labels if shortlabel is None else flag("shortlabel", shortlabel),
        separator=sep,
        missing_is_level=flag("na_group", na_group),
    ).categorical()
