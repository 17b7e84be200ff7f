"""Dates, times and their differences, which R holds as numbers of days, seconds or some unit."""

import numpy as np
import pandas as pd

from rparity._core.errors import DataError
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import SECONDS_PER_DAY, Vector

MOMENTS = ("date", "datetime")
SECONDS_IN = {"secs": 1, "mins": 60, "hours": 3_600, "days": SECONDS_PER_DAY, "weeks": 604_800}


def moments_of(series: pd.Series, name: str) -> Vector:
    """Dates, or R's POSIXct if there is a time zone or any time of day."""
    try:
        moments = pd.to_datetime(series)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name!r} holds dates that cannot be converted: {error}") from None
    since_1970 = moments.to_numpy("datetime64[us]") - np.datetime64(0, "us")
    seconds = since_1970 / np.timedelta64(1, "s")
    if moments.dt.tz is None and _are_whole_days(seconds):
        return Vector("date", seconds / SECONDS_PER_DAY)
    return Vector("datetime", seconds)


def moments_from_text(x: Vector, name: str) -> Vector:
    """Text such as "2020-01-31" or "2020-01-31 12:00" as dates or times."""
    try:
        moments = pd.to_datetime(pd.Series(x.texts(), dtype=object), format="ISO8601")
    except ValueError:
        raise DataError(f"{name} must be written as in '2020-01-31'.") from None
    return moments_of(moments, name)


def as_moments(x: Vector, kind: str) -> Vector:
    """Dates as times, or times as dates with a fraction."""
    if x.kind == kind:
        return x
    if x.kind == "date":
        return Vector("datetime", x.values * SECONDS_PER_DAY)
    return Vector("date", x.values / SECONDS_PER_DAY)


def durations_of(series: pd.Series) -> Vector:
    """R's difftime: in days if all are whole days, as between dates, and else in R's own unit."""
    seconds = pd.to_timedelta(series).to_numpy() / np.timedelta64(1, "s")
    return duration(seconds, "days" if _are_whole_days(seconds) else "auto")


def duration(seconds: Floats, unit: str) -> Vector:
    """A difftime. With "auto", its unit is the largest, up to days, that every value reaches."""
    if unit == "auto":
        least = np.fmin.reduce(np.abs(seconds), initial=np.inf)
        reached = [u for u in ("mins", "hours", "days") if SECONDS_IN[u] <= least < np.inf]
        unit = reached[-1] if reached else "secs"
    return Vector("double", seconds / SECONDS_IN[unit], unit=unit)


def in_unit(x: Vector, unit: str) -> Vector:
    """A difftime in another unit. Other values stay as they are."""
    if not x.unit or x.unit == unit:
        return x
    return Vector("double", x.values * (SECONDS_IN[x.unit] / SECONDS_IN[unit]), unit=unit)


def _are_whole_days(seconds: Floats) -> bool:
    return not (seconds % SECONDS_PER_DAY > 0).any()
