"""Records as people keep them, turned into angles."""

import functools
import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Real as RealNumber
from typing import Any, Literal, overload

import numpy as np

from ..checks import check_choice
from ..elementwise import TAU, Real, extremes
from ..hints import Array
from ..window import Window
from .compass import compass_turns
from .screening import screen
from .times import CYCLES, TIME_TYPES, numpy_time, on_local_clock, parse_time, place_in_cycle

# A code such as -999.9 must still match after it was stored as float32.
_CODE_TOLERANCE = 1e-7
_MOST_NAMED = 5
_TEXT = {str, bytes, np.str_, np.bytes_}

type Codes = float | str | Iterable[float | str]
type Cycle = Literal["day", "week", "year"]


@overload
def to_angles(
    values: str | float,
    *,
    high: float = TAU,
    low: float = 0.0,
    missing: Codes = (),
    cycle: Cycle = "day",
) -> float: ...
@overload
def to_angles(
    values: np.ndarray[Any, Any] | Sequence[Any],
    *,
    high: float = TAU,
    low: float = 0.0,
    missing: Codes = (),
    cycle: Cycle = "day",
) -> Array: ...
@overload
def to_angles(
    values: Any,
    *,
    high: float = TAU,
    low: float = 0.0,
    missing: Codes = (),
    cycle: Cycle = "day",
) -> Any: ...
def to_angles(
    values: Any,
    *,
    high: float = TAU,
    low: float = 0.0,
    missing: Codes = (),
    cycle: Cycle = "day",
) -> Any:
    """Turn numbers with codes, compass points or times into angles, with NaN where missing.

    Parameters
    ----------
    values : array_like
        Any of these, from Python, NumPy, pandas or polars:

        - Numbers in the window's unit, also as text.
        - The 32 compass points in any letter case, such as "NNE", "NbE" or "south-west". North is
          zero, and angles grow clockwise.
        - Timestamps, dates, times of day and timedeltas, also as text such as "7:30" or
          "2024-02-29T07:30". One with a time zone is read on its local clock.

        NaN, NaT, None, pandas' NA, blank text and masked values are missing.
    high, low : float, optional
        The ends of one turn, which set the unit too. The default is radians in [0, 2 pi).
    missing : number, str or a sequence of them, optional
        Codes that stand for no angle, such as ``[0, 999, "calm"]``. They are matched before any
        conversion, so 0 matches neither 360 nor "N". Letter case and outer spaces are ignored.
    cycle : {"day", "week", "year"}, optional
        What one turn is, for times. Zero is midnight, of a Monday for a week and of 1 January for
        a year. A leap year is one turn too.

    Returns
    -------
    float, ndarray, or pandas Series or DataFrame
        Angles in [low, high), in the shape of `values`. A pandas table or Series keeps its labels,
        and float32 stays float32.

    Raises
    ------
    ValueError
        If a value is none of the above and is not in `missing`, or if the numbers still hold what
        looks like a fill code or a spike of calms. The message names the value.

    Notes
    -----
    Fits and plots take a value on a grid for the middle of its cell. A clock cuts instead: hour 7
    stands for 7:00 to 8:00, and a date for the day that follows its midnight. Say so by adding half
    a step, as in ``to_angles(hours, high=24) + 0.5``.

    Examples
    --------
    >>> import numpy as np
    >>> import scipy_circular as sc
    >>> sc.to_angles([90, 360, 0, 999], high=360, missing=[0, 999])
    array([90.,  0., nan, nan])
    >>> sc.to_angles(["N", "wsw", "Calm"], high=360, missing="calm")
    array([  0. , 247.5,   nan])
    >>> sc.to_angles(np.array(["2024-02-29T18:30"], dtype="datetime64[m]"), high=24)
    array([18.5])
    """
    window = Window.checked(low, high)
    check_choice("cycle", cycle, CYCLES)
    # Tables and nested lists go part by part, since each part has its own type, zone and mask.
    convert = functools.partial(to_angles, high=high, low=low, missing=missing, cycle=cycle)
    if hasattr(values, "columns"):
        if hasattr(values, "iloc"):
            return values.apply(convert)
        return np.column_stack([convert(values[name]) for name in values.columns])
    if isinstance(values, list | tuple):
        if any(hasattr(kind, "__len__") for kind in set(map(type, values)) - _TEXT):
            return np.array([convert(part) for part in values])
        values = np.array(values, dtype=object)  # Or NumPy would turn a mixture into text.

    records = np.asanyarray(on_local_clock(values))
    kept = ~np.ma.getmaskarray(records)
    # Later steps allow for the rounding of float32 only if they still see that type.
    dtype = np.float32 if records.dtype == np.float32 else np.float64
    angles = np.full(records.shape, np.nan, dtype)
    angles[kept] = _convert(np.asarray(records)[kept], window, _Codes(missing), cycle)
    if angles.size:
        # In float32, 2 pi is a little over a turn, and would wrap to a second, false north.
        seam = angles == dtype(high)
        angles = np.asarray(window.wrap(angles.astype(float)), dtype)
        angles[seam | (angles == dtype(high))] = low
    if hasattr(values, "iloc"):
        return type(values)(angles, index=values.index, name=values.name)
    return angles if np.ndim(angles) else float(angles)


class _Codes:
    """The numbers and the text that stand for a missing value."""

    def __init__(self, missing: Any) -> None:
        single = isinstance(missing, str) or not np.iterable(missing)
        self.texts = {str(code).strip().lower() for code in ([missing] if single else missing)}
        self.numbers = [number for number in map(_number, self.texts) if number is not None]

    def blanked(self, numbers: Real) -> Real:
        """Return a copy in floats, with NaN for each code."""
        wide = numbers.astype(float)
        numbers = numbers.copy() if numbers.dtype.kind == "f" else wide
        for code in self.numbers:
            numbers[np.isclose(wide, code, rtol=_CODE_TOLERANCE, atol=0.0)] = np.nan
        if np.isinf(numbers).any():
            raise ValueError(
                f"{numbers[np.isinf(numbers)][0]} is no angle; list it in missing= to leave it out"
            )
        return numbers


def _convert(records: Real, window: Window, codes: _Codes, cycle: str) -> Real:
    """Convert a flat array to angles in any turn."""
    if records.dtype.kind in "fiu":
        return _screened(codes.blanked(records), window)
    if records.dtype.kind in "mM":
        return place_in_cycle(records, cycle, window.period)

    read_text = functools.cache(lambda text: _read_text(text, codes))
    numbers, turns = np.full((2, len(records)), np.nan)
    times: dict[Any, dict[int, Any]] = defaultdict(dict)
    unknown: dict[str, None] = {}
    for index, record in enumerate(records.tolist()):
        item = read_text(record) if isinstance(record, str | bytes) else record
        if type(item) is _Turns:
            turns[index] = item.share
        elif type(item) is float or _is_number(item):
            numbers[index] = item
        elif item is None or type(item).__name__ in ("NAType", "NaTType"):
            continue
        elif isinstance(item, TIME_TYPES):
            time = numpy_time(item, cycle)
            times[time.dtype][index] = time
        else:
            unknown[repr(item)] = None
    if unknown:
        more = f" and {len(unknown) - _MOST_NAMED} more" * (len(unknown) > _MOST_NAMED)
        raise ValueError(
            f"cannot read {', '.join(list(unknown)[:_MOST_NAMED])}{more} as a number, a compass "
            "point or a time; list the codes that stand for no angle in missing="
        )
    numbers = _screened(codes.blanked(numbers), window)
    angles = np.where(np.isnan(turns), numbers, turns * window.period)
    for found in times.values():
        angles[list(found)] = place_in_cycle(np.array([*found.values()]), cycle, window.period)
    return angles


def _screened(numbers: Real, window: Window) -> Real:
    """Look for undeclared codes, calms and wrong units now, since wrapping would hide them."""
    known = numbers[~np.isnan(numbers)]
    if known.size and (doubt := screen(known, None, window, extremes(known), "high=360")):
        warnings.warn(doubt, UserWarning, stacklevel=4)
    return numbers


class _Turns:
    """A compass point, kept apart from numbers so that no code matches it."""

    def __init__(self, share: float) -> None:
        self.share = share


def _read_text(text: str | bytes, codes: _Codes) -> Any:
    """Return the number, compass point or time that text spells, or else the text."""
    text = (text.decode() if isinstance(text, bytes) else text).strip()
    if not text or text.lower() in codes.texts:
        return math.nan
    if (number := _number(text)) is not None:
        return number
    if (share := compass_turns(text)) is not None:
        return _Turns(share)
    return parse_time(text) or text


def _is_number(item: Any) -> bool:
    # NumPy counts its timedeltas as integers.
    return isinstance(item, RealNumber | Decimal) and not isinstance(item, bool | np.timedelta64)


def _number(text: str) -> float | None:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        return None
