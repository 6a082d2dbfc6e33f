"""Numbers among the data that are not the angles they seem: codes, calms and wrong units."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from ..checks import precision
from ..elementwise import TAU, Real, remainder
from ..numerics.tangent import cos_sin
from ..window import Window
from .detection import find_grid

# Sizes of the usual codes: runs of nines, eights and sevens, and the ends of the integer types.
_CODES = frozenset(
    np.array(
        [
            *(10.0**n - last for n in range(3, 10) for last in (10, 3, 2, 1, 0.1, 0.01, 0.001)),
            *(nines * 10.0**n for n in range(3, 16) for nines in (9.9, 9.99, 9.999)),
            *(10.0**n for n in range(9, 20)),
            *(9, 9.9, 9.99, 9.999, 99, 99.9, 99.99, 99.999, 6999, 7999),
            *(777, 7777, 77777, 888, 8888, 88888, 888.8, 32766, 32767, 32768, 65535, 2**31, 2**32),
        ],
        np.float32,
    ).tolist()
)
# Beyond so many turns a float64 holds no direction, so 1e20 and 9.96921e36 need no list.
_MOST_TURNS = 1e13
# How much fuller than its neighbours north must be to hold calms, and by how many errors.
_SPIKE, _SPIKE_ERRORS = 1.5, 2.75
_FEWEST_CALMS = 8
_GLANCE = 512
_AXIAL = ((0.0, 180.0), (0.0, 0.5 * TAU))
FOR_DEGREES = ".on(0, 360) or low=0, high=360"

_trusted = ContextVar("trusted", default=False)


@contextmanager
def unscreened() -> Iterator[None]:
    """Let values that the library made itself, such as resamples, pass through a public fit."""
    token = _trusted.set(True)
    try:
        yield
    finally:
        _trusted.reset(token)


def screen(
    values: Real, weights: Real, window: Window | None, ends: tuple[float, float], remedy: str
) -> str | None:
    """Raise for fill codes and calms. Return a warning's text if the data are doubtful.

    `ends` are the least and the greatest value, which settle nearly every case. Values with no
    weight must copy others. A window of None stands for the line.
    """
    if _trusted.get():
        return None
    least, greatest = ends
    if window is None or least < window.low or greatest > window.high:
        _refuse_codes(values, weights, window, ends)
    if window is None:
        return None
    if least == 0.0 < greatest and (doubt := _calms(values, weights, window.period, greatest)):
        return doubt
    half = window.high
    if window.ends in _AXIAL and -half <= least < -0.5 * half and 0.0 <= greatest <= half:
        return (
            f"the data run from {least:.4g} to {greatest:.4g}, but the window {window!r} is for "
            f"axes, so opposite directions count as one; for directions give low={-half:.6g} too, "
            "and for axes wrap() the data first"
        )
    if window.in_radians:
        return doubt_about_radians(values, window, ends, remedy)
    if window.period in (180.0, 360.0) and -3.15 < least < greatest - 0.3 < 6.0:
        return _radians(_kept(values, weights), window, ends)
    return None


def _kept(values: Real, weights: Real) -> Real:
    return values.ravel() if weights is None else values[weights > 0.0]


def glance(values: Real) -> Real:
    """Return a few hundred values, by a stride that misses cycles of days and hours."""
    return values[..., :: 1 + values.shape[-1] // (6 * _GLANCE) * 6]


def _is_code(value: float, period: float) -> bool:
    if abs(value) > _MOST_TURNS * period:
        return True
    return not 0.0 < value < 90.0 and abs(value) < 1e30 and float(np.float32(abs(value))) in _CODES


def _refuse_codes(
    values: Real, weights: Real, window: Window | None, ends: tuple[float, float]
) -> None:
    """Raise for values at either end that look like codes, and stand apart from the others."""
    period = window.period if window else 1e6
    if not (_is_code(ends[0], period) or _is_code(ends[1], period)):
        return
    distinct, counts = np.unique(_kept(values, weights), return_counts=True)
    distinct = distinct.astype(float)
    first, last = 0, len(distinct)
    while (
        first < last and _is_code(distinct[first], period) and not _within(distinct[first], window)
    ):
        first += 1
    while (
        first < last
        and _is_code(distinct[last - 1], period)
        and not _within(distinct[last - 1], window)
    ):
        last -= 1
    others = distinct[first:last]
    suspects = [*range(first), *range(last, len(distinct))]
    if not (codes := [i for i in suspects if _stands_apart(distinct[i], others, window)]):
        return
    named = ", ".join(f"{code:.7g}" for code in distinct[codes[:5]])
    found = f"the data hold {named} ({counts[codes].sum()} in all), which looks like a fill code"
    if window is None:
        raise ValueError(f"{found}; make it NaN, for angles by to_angles(x, missing=[{named}])")
    raise ValueError(
        f"{found} in the window {window!r}; declare it with to_angles(x, {_keywords(window)}"
        f"missing=[{named}]) and pass nan_policy='omit', or wrap() the data if it is an angle"
    )


def _within(value: float, window: Window | None) -> bool:
    return window is not None and window.low <= value <= window.high


def _stands_apart(value: float, others: Real, window: Window | None) -> bool:
    if not others.size:
        return window is not None and abs(value) > window.period
    least, greatest = others[0], others[-1]
    gap, span = max(least - value, value - greatest), greatest - least
    if window is None:
        return bool(len(others) >= 5 and abs(value) >= 99.0 and gap > 3.0 * span)
    period = window.period
    starts = [s for s in (window.low, 0.0, -0.5 * period) if s <= least and greatest <= s + period]
    if starts:
        return not any(start <= value <= start + period for start in starts)
    # The others run over several turns, or are degrees in another window.
    return bool(gap > max(period, span, 360.0 * (abs(value) <= 360.0)))


def _keywords(window: Window) -> str:
    if window.ends == (0.0, TAU):
        return ""
    return f"high={window.high:.16g}, " + (f"low={window.low:.16g}, " if window.low else "")


def _calms(values: Real, weights: Real, period: float, greatest: float) -> str | None:
    """Raise if north is written as a whole turn, and zero holds a spike of something else.

    Where too few values lie near north to show how it is written, return a warning's text.
    """
    both = abs(greatest - period) <= 4.0 * precision(values.dtype) * period
    if not (both or (period == 360.0 and greatest < period)):
        return None
    rows = _kept(values, weights)
    is_table = weights is not None and len(rows) <= 3601 and len(set(rows.tolist())) == len(rows)
    if is_table:
        order = rows.argsort()
        distinct, counts = rows[order], _kept(weights, weights)[order]
    else:
        if (zeros := np.count_nonzero(rows == 0)) < max(_FEWEST_CALMS, 0.005 * len(rows)):
            return None
        # One full neighbour rules a spike out, and saves sorting the data.
        few = glance(rows)
        nearest = np.minimum.reduce(few, where=few > 0, initial=greatest)
        neighbour = np.count_nonzero(rows == nearest) if nearest < greatest else 0
        north = zeros + np.count_nonzero(rows == greatest) if both else zeros
        if north <= _SPIKE * neighbour or (not both and neighbour > 2):
            return None
        distinct, counts = np.unique(rows, return_counts=True)
    if len(distinct) < 5 or not _is_spike(distinct, counts, period, both):
        return None
    found = (
        f"{counts[0]:g} of the {counts.sum():g} values are exactly 0, far more than lie beside it"
    )
    remedy = f"to_angles(x, high={period:.16g}, missing=0) and pass nan_policy='omit'"
    if both:
        raise ValueError(
            f"{found}, and north is also written {greatest:g}: the zeros look like calms, which "
            f"have no direction; declare them with {remedy}, or wrap() the data if they are angles"
        )
    return f"{found}; if they are calms, which have no direction, declare them with {remedy}"


def _is_spike(distinct: Real, counts: Real, period: float, both: bool) -> bool:
    """Tell whether zero, the first of the values, holds more than a peak at north would."""
    zeros, turns = counts[0], counts[-1] * both
    inner = slice(1, -1 if both else None)
    angles, others = distinct[inner], counts[inner]
    beside = others[0] + others[-1] + turns
    if beside > 0.6 * (counts.sum() - zeros):
        return False
    grid = find_grid(distinct, counts, period, precision(distinct.dtype))
    reach = 1.05 * max(period / 16.0, grid.step if grid else 0.0)
    near = (angles <= reach) | (angles >= period - reach)
    fullest = others[near].max(initial=0)
    if not both:
        return bool(len(others) >= 10 and fullest <= 2 and zeros >= 10 * (fullest + 1))
    if grid:
        # Strays between the points of the grid say nothing about the slope.
        on_grid = abs(remainder(angles - grid.origin, grid.step)) < 0.1 * grid.step
        others = others[on_grid] if np.count_nonzero(on_grid) >= 2 else others
    # A density that rises towards north goes on rising, and a peak there fills both its halves.
    first, second = others[:2] if others[0] > others[-1] else others[:-3:-1]
    expected = fullest * np.clip(first / second, 1.0, 4.0) ** 0.75
    expected = max(expected, 2.0 * turns * (turns > _SPIKE * fullest))
    north = zeros + turns
    excess = north - expected
    return bool(north > _SPIKE * expected and excess > _SPIKE_ERRORS * (north + expected) ** 0.5)


def doubt_about_radians(
    values: Real, window: Window, ends: tuple[float, float], remedy: str
) -> str | None:
    """Doubt data in a radian window that go past two turns, or past one in whole numbers."""
    if ends[0] > -7.0 and ends[1] < 7.0:
        return None
    # A few larger values do not make degrees into radians.
    angles = values[(values >= -720) & (values <= 720)] if max(map(abs, ends)) > 720 else values
    if angles.size < 0.75 * values.size:
        return None
    low, high = float(angles.min()), float(angles.max())
    if window.low - TAU <= low and high <= window.high:
        return None
    if max(-low, high) <= 2.0 * TAU and np.any(angles % 1):
        return None
    hours = " (with 24 in place of 360 for hours)" * (high - low <= 24.0)
    return (
        f"the data run from {low:g} to {high:g} and look like degrees, but the window is in "
        f"radians; use {remedy} for degrees{hours}, or wrap() the data if they are radians"
    )


def _radians(values: Real, window: Window, ends: tuple[float, float]) -> str | None:
    """Doubt data in a window of degrees that all fit one of the usual turns of radians."""
    least, greatest = ends
    if len(values) < 5 or (least < 0.0 and greatest > 3.15) or not np.any(glance(values) % 1):
        return None
    return (
        f"the data run from {least:.4g} to {greatest:.4g} and look like radians, but the window "
        f"{window!r} is in degrees; convert them with numpy.degrees, or use a window in radians"
    )


def doubt_about_margins(columns: Real, weights: Real, window: Window) -> str | None:
    """Return a warning's text if data for a copula are not uniform round the circle."""
    if _trusted.get():
        return None
    columns, weights = glance(columns), glance(weights)
    size = weights.sum() ** 2 / (weights @ weights)
    if size >= 5.0 and window.period > 2.0 and 0.0 <= columns.min() <= columns.max() <= 1.0:
        return (
            f"the data lie in [0, 1] and look like ranks, but a copula's angles fill the window "
            f"{window!r}; multiply them by {window.period:.6g}, or give the raw data to torus_joint"
        )
    cosine, sine = cos_sin(TAU / window.period * columns)
    points = cosine + 1j * sine
    lengths = abs(np.array([points, points * points]) @ weights).max(axis=0) / weights.sum()
    # Rayleigh's test, for one cluster and for two opposite ones, at a level of 1e-4 in all.
    clustered = (lengths > 0.15) & (size * lengths**2 > np.log(2e4 * len(columns)))
    if not clustered.any():
        return None
    return (
        f"the angles of column {clustered.argmax()} are clustered, but a copula's marginals are "
        "uniform; fit raw angles with torus_joint, or pass their ranks scaled to a turn"
    )
