"""Grids to which data have been rounded."""

from dataclasses import dataclass
from numbers import Real as RealNumber
from typing import Any

import numpy as np

from ..checks import precision
from ..elementwise import Real
from ..window import Window

# Seconds of a day.
_MAX_CELLS = 86_400
_DECIMAL_STEPS = np.outer(10.0 ** np.arange(-6, 4), [1.0, 2.0, 2.5, 5.0]).ravel()
# In steps. It lets 10 degrees pass after conversion to radians with two decimals.
_MAX_MISS = 0.07
_FALSE_ALARM = 1e-4


@dataclass(frozen=True)
class Grid:
    """The values ``origin + k * step``, each of which stands for the angles nearest to it.

    A step that does not divide the turn leaves short cells at the ends of `turn`.
    """

    step: float
    origin: float
    turn: Window

    @classmethod
    def through(cls, values: Real, step: float, window: Window) -> "Grid":
        """Lay a grid of a known step through the commonest of the values."""
        distinct, counts = np.unique(values, return_counts=True)
        origin, period = float(distinct[counts.argmax()]), window.period
        cells = period / step
        if abs(cells - round(cells)) < 1e-6 * cells:
            step = period / round(cells)
            start = origin - 0.5 * step
        else:
            starts = window.low, 0.0, -0.5 * period
            outside = [max(s - distinct[0], distinct[-1] - s - period) for s in starts]
            fitting = (s for s, miss in zip(starts, outside, strict=True) if miss <= 0.5 * step)
            start = next(fitting, float(distinct[0]) - 0.5 * step)
        return cls(step, origin, Window(start, start + period))

    def rounded(self, angles: Real) -> Real:
        return self.origin + self.step * np.rint((self.turn.wrap(angles) - self.origin) / self.step)

    def edges(self, points: Real) -> tuple[Real, Real]:
        """Return the ends of the cells about points of the grid."""
        half = 0.5 * self.step
        return np.maximum(points - half, self.turn.low), np.minimum(points + half, self.turn.high)


def checked_resolution(resolution: Any, period: float) -> float:
    number = isinstance(resolution, RealNumber) and resolution is not True
    if not (number and 0.0 <= float(resolution) <= 0.5 * period):
        raise ValueError(
            f"resolution must be the step to which the data were rounded, in their unit: a number "
            f"from 0 (not rounded) to half a turn ({0.5 * period:g}), not {resolution!r}"
        )
    return float(resolution)


def find_step(values: Real, period: float) -> float:
    """Return the step to which the values seem to have been rounded, or 0."""
    distinct, counts = np.unique(values, return_counts=True)
    exact, rough = _step_of_all(distinct, period), _step_of_most(distinct, counts, period)
    return rough if rough > 1.5 * exact else exact


def _step_of_most(distinct: Real, counts: Real, period: float) -> float:
    """Return the step of a grid that the repeated values fill, despite some strays, or 0.

    It allows for north written as 359, and for 16 compass points stored to the nearest 10 degrees.
    """
    for least in 2, 3, 5, 10, 30, 100, 1000:
        common = distinct[counts >= least].astype(float)
        if len(common) < 6 or counts[counts >= least].sum() < 0.8 * counts.sum():
            break
        cells = round(period / np.median(np.diff(common)))
        steps = period / np.arange(max(round(0.8 * cells), 2), min(round(1.25 * cells), 3600) + 1)
        places = (common - distinct[counts.argmax()]) / steps[:, None]
        misses = places - np.rint(places)
        gaps = np.diff(np.rint(places))
        fits = (np.ptp(misses, axis=1) < 0.46) & (gaps > 0).all(axis=1)
        if (fits := fits & ((gaps == 1).mean(axis=1) > 0.75)).any():
            return float(steps[fits][misses[fits].std(axis=1).argmin()])
    return 0.0


def _step_of_all(values: Real, period: float) -> float:
    """Return the step of the coarsest grid that holds sorted values beyond chance, or 0."""
    distinct = values.astype(float)
    noise = 4.0 * precision(values.dtype) * max(-distinct[0], distinct[-1])
    distinct = distinct[np.diff(distinct, prepend=-np.inf) > noise]
    if len(distinct) < 2:
        return 0.0
    gap = np.diff(distinct).min()
    widest = min(gap / (1.0 - 2.0 * _MAX_MISS), 0.5 * period)
    cells = np.arange(min(np.ceil(period / widest), _MAX_CELLS + 1), _MAX_CELLS + 1)
    steps = np.concatenate([period / cells, _DECIMAL_STEPS[widest >= _DECIMAL_STEPS]])
    if len(distinct) > 3 and gap <= widest:
        steps = np.append(steps, gap)
    steps = steps[steps > widest / 400.0]
    offsets = distinct[1:] - distinct[0]

    def misses(offsets: Real, steps: Real) -> Real:
        position = offsets[:, None] / steps
        return abs(position - np.rint(position)).max(axis=0)

    for offset in offsets[:: -max(1, len(offsets) // 8)]:
        if not steps.size:
            return 0.0
        steps = steps[misses(offset[None], steps) <= _MAX_MISS]
    parts = np.array_split(offsets, 1 + offsets.size * steps.size // 10**6)
    miss = np.max([misses(part, steps) for part in parts if part.size], axis=0)
    # The chance that unrounded values come as close to this grid, or to a coarser one.
    chance = (2.0 * miss) ** max(len(offsets) - 1, 1) * (period / steps)
    passed = (miss <= _MAX_MISS) & (chance < _FALSE_ALARM)
    if not passed.any():
        return 0.0
    steps, miss = steps[passed], miss[passed]
    # Data on a short arc also fit the steps close to the true one, though less well.
    rivals = steps > 0.8 * steps.max()
    return float(steps[rivals][np.maximum(miss[rivals], 1e-9).argmin()])


def tally(rows: Real) -> tuple[Real, Real]:
    """Return each row's distinct values in order, and their counts, padded with counts of 0."""
    rows = np.sort(rows, axis=1)
    places = np.zeros(rows.shape, dtype=np.intp)
    np.cumsum(rows[:, 1:] != rows[:, :-1], axis=1, out=places[:, 1:])
    width = int(places[:, -1].max()) + 1
    places += width * np.arange(len(rows))[:, None]
    values = np.repeat(rows[:, -1], width)
    values[places] = rows
    counts = np.bincount(places.ravel(), minlength=values.size)
    return values.reshape(-1, width), counts.reshape(-1, width)
