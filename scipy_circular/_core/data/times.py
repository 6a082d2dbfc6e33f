"""Times as places in a day, a week or a year."""

import contextlib
import datetime as dt
import re
from typing import Any

import numpy as np

from ..elementwise import Real

CYCLES = ("day", "week", "year")
TIME_TYPES = (dt.date, dt.time, dt.timedelta, np.datetime64, np.timedelta64)
_SECOND, _DAY = np.timedelta64(1, "s"), np.timedelta64(1, "D")
_MONDAY = np.datetime64("1970-01-05")
_CLOCK = re.compile(r"([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")


def on_local_clock(values: Any) -> Any:
    """Drop the zone of a pandas or polars column, which NumPy would otherwise read in UTC."""
    dtype = getattr(values, "dtype", None)
    if getattr(dtype, "tz", None):
        return getattr(values, "dt", values).tz_localize(None)
    if getattr(dtype, "time_zone", None):
        return values.dt.replace_time_zone(None)
    return values


def parse_time(text: str) -> dt.date | dt.time | None:
    """Read a clock time such as "7:30", or an ISO 8601 date or timestamp. Return None if not."""
    with contextlib.suppress(ValueError):
        if clock := _CLOCK.fullmatch(text):
            hours, minutes, seconds = map(float, clock.groups("0"))
            return (dt.datetime.min + dt.timedelta(0, seconds, minutes=minutes, hours=hours)).time()
        return (dt.datetime if ":" in text else dt.date).fromisoformat(text)
    return None


def numpy_time(time: Any, cycle: str) -> np.datetime64 | np.timedelta64:
    """Convert one of `TIME_TYPES`, as its own clock shows it."""
    if isinstance(time, dt.time):
        if cycle != "day":
            raise ValueError(f"the time {time} has no date, so no place in a {cycle}")
        time = dt.datetime.combine(dt.date.min, time, tzinfo=None) - dt.datetime.min
    if isinstance(time, dt.timedelta | np.timedelta64):
        return np.timedelta64(time)
    return np.datetime64(time.replace(tzinfo=None) if isinstance(time, dt.datetime) else time)


def place_in_cycle(times: Real, cycle: str, period: float) -> Real:
    """Convert an array of datetime64 or timedelta64 to angles, of which `period` make a cycle."""
    length: Any = 7 * _DAY if cycle == "week" else _DAY
    if times.dtype.kind == "m":
        if cycle == "year":
            raise ValueError("years differ in length, so add a start date to these durations")
        elapsed = times
    elif cycle == "year":
        years = times.astype("datetime64[Y]")
        start, end = (
            year.astype("datetime64[D]") for year in (years, years + np.timedelta64(1, "Y"))
        )
        elapsed, length = times - start, end - start
    elif cycle == "day" and np.datetime_data(times.dtype)[0] in ("Y", "M", "W", "D"):
        raise ValueError("dates have no time of day; pass cycle='week' or cycle='year'")
    else:
        elapsed = times - _MONDAY
    known = ~np.isnat(elapsed)
    length = np.broadcast_to(length, times.shape)[known]
    angles = np.full(times.shape, np.nan)
    # Dividing last keeps whole hours whole.
    angles[known] = (elapsed[known] % length) / _SECOND * period / (length / _SECOND)
    return angles
