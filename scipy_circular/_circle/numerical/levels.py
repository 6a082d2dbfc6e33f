"""Where a density on the circle lies above a level, for one law of any form.

The turn is cut at the peaks and troughs. On each slope between them a level is crossed once, so
the set above a level is one arc about each peak. Heights are log densities.
"""

from typing import Any, NamedTuple

import numpy as np

from ..._core.elementwise import PI, TAU, Real, remainder
from ..._core.numerics.roots import close_in

# A rise or a fall smaller than this is rounding, which a numerical density has up to about here.
_PROMINENCE = 1e-9
# A mode is the middle of the arc that is this close to its height.
_SUMMIT = 1e-10
# Rounding on a plateau, up to this size, does not count as higher.
_PLATEAU = 1e-13
_PER_PANEL = 32
_ZOOMS = 12


def fine_angles(law: Any) -> Real:
    """Return rising angles in [-pi, pi), so close that the density is plain between them."""
    table = law.table
    steps = np.arange(_PER_PANEL) / _PER_PANEL
    angles = np.unique(table.edges[:-1, None] + table.widths[:, None] * steps)
    return angles[angles < PI]


def _turning_points(heights: Real) -> list[int]:
    """Return the indices of troughs and peaks in turn. Both ends are the lowest point."""
    rising = heights[1:] > heights[:-1]
    (bends,) = np.append(rising[1:] != rising[:-1], True).nonzero()
    turns, sign = [0, 0], 1.0
    for i in (bends + 1).tolist():
        height, record = heights[i], heights[turns[-1]]
        if sign * (height - record) > 0.0:
            turns[-1] = i
        elif sign * (record - height) > _PROMINENCE * (1.0 + 1e-4 * min(abs(height), abs(record))):
            turns.append(i)
            sign = -sign
    return [*turns[:-1], len(heights) - 1]


class _Slope(NamedTuple):
    """Angles from a trough to a peak, and their heights, which never fall."""

    angles: Real
    heights: Real


class Levels:
    """Angles are radians from `loc`, on a turn that starts at the lowest density and holds zero."""

    @np.errstate(all="ignore")
    def __init__(self, law: Any) -> None:
        self._law = law
        angles = fine_angles(law)
        heights = law.logpdf(angles)
        self.flat = bool(np.ptp(heights) <= 2.0 * _PROMINENCE)
        if self.flat:
            return
        cut = int(np.argmin(heights))
        shift = TAU * (angles[cut] > 0.0)
        angles = np.append(angles[cut:] - shift, angles[: cut + 1] + (TAU - shift))
        heights = np.append(heights[cut:], heights[: cut + 1])
        turns = np.array(_turning_points(heights))
        angles[turns], heights[turns] = self._extremes(angles, heights, turns)
        angles[-1], heights[-1] = angles[0] + TAU, heights[0]

        def slope(trough: np.intp, peak: np.intp) -> _Slope:
            step = 1 if peak > trough else -1
            at = np.arange(trough, peak + step, step)
            return _Slope(angles[at], np.maximum.accumulate(heights[at]))

        self._hills = [
            (slope(before, peak), slope(after, peak))
            for before, peak, after in zip(turns[::2], turns[1::2], turns[2::2], strict=False)
        ]

    def _height(self, angles: Real) -> Real:
        return self._law.logpdf(remainder(angles))

    def _extremes(self, angles: Real, heights: Real, turns: Real) -> tuple[Real, Real]:
        """Move each turning point to the true extreme between its neighbours."""
        rows = np.arange(len(turns))
        signs = np.where(rows % 2, 1.0, -1.0)
        padded = np.concatenate([[angles[-2] - TAU], angles, [angles[1] + TAU]])
        low, high, best, record = padded[turns], padded[turns + 2], angles[turns], heights[turns]
        for _ in range(_ZOOMS):
            trials = np.linspace(low, high, 17, axis=1)
            values = self._height(trials.ravel()).reshape(trials.shape)
            at = np.argmax(signs[:, None] * values, axis=1)
            better = signs * (values[rows, at] - record) > 0.0
            best = np.where(better, trials[rows, at], best)
            record = np.where(better, values[rows, at], record)
            low, high = trials[rows, np.maximum(at - 1, 0)], trials[rows, np.minimum(at + 1, 16)]
        return best, record

    def _crossing(self, slope: _Slope, levels: Real) -> Real:
        """Return where a slope rises above each level: at an end, if it is all above or below."""
        above: Real = np.searchsorted(slope.heights, levels, side="right")
        result = np.where(above == 0, slope.angles[0], slope.angles[-1])
        within = np.flatnonzero((above > 0) & (above < len(slope.angles)))
        if within.size:
            pairs = above[within] - np.array([[1], [0]])
            result[within] = close_in(
                self._height, levels[within], slope.angles[pairs], slope.heights[pairs]
            )
        return result

    def _ends(self, levels: Real) -> Real:
        """Return the arcs above the levels, with the axes (end, peak, level)."""
        ends = [[self._crossing(slope, levels) for slope in hill] for hill in self._hills]
        return np.swapaxes(ends, 0, 1)

    def _mass(self, start: Real, end: Real) -> Real:
        return self._law.arc(remainder(start), remainder(end), (end - start).clip(0.0, TAU))

    @np.errstate(all="ignore")
    def modes(self) -> Real:
        """Return the peaks, the highest first."""
        if self.flat:
            return np.empty(0)
        tops = np.array([rise.heights[-1] for rise, _ in self._hills])
        # Unlike the top itself, the middle of the summit is sharply defined, on a plateau too.
        levels = tops - _SUMMIT
        start, end = np.transpose(
            [
                [self._crossing(slope, level).item() for slope in hill]
                for hill, level in zip(self._hills, levels[:, None], strict=True)
            ]
        )
        central = self._law.symmetric & (start <= 0.0) & (end >= 0.0)
        return np.where(central, 0.0, 0.5 * (start + end))[np.argsort(-tops, kind="stable")]

    @np.errstate(all="ignore")
    def enclosed(self, angles: Real) -> Real:
        """Return the probability of a higher density than at each of a flat array of angles."""
        if self.flat:
            return 0.0 * abs(angles)
        heights = self._law.logpdf(angles)
        order = np.argsort(heights)
        levels = heights[order] + _PLATEAU
        total = np.zeros(len(levels))
        for hill in self._hills:
            if below := np.searchsorted(levels, hill[0].heights[-1]):
                ends = (self._crossing(slope, levels[:below]) for slope in hill)
                total[:below] += self._mass(*ends)
        total[order] = np.minimum(total, 1.0)  # The arcs add up to 1 only to rounding.
        return total + 0.0 * abs(angles)

    @np.errstate(all="ignore")
    def region(self, p: float) -> Real:
        """Return the shortest arcs that hold p, for 0 < p < 1, as rows of their two ends."""
        if self.flat:
            return np.array([[-PI * p, PI * p]])
        heights = np.concatenate([slope.heights for hill in self._hills for slope in hill])
        known = np.unique(heights[np.isfinite(heights)])
        levels = np.concatenate([[known[0] - 1.0], known[:: 1 + len(known) // 64], known[-1:]])
        for _ in range(_ZOOMS):
            ends = self._ends(levels)
            masses = self._mass(*ends.reshape(2, -1)).reshape(ends.shape[1:]).sum(axis=0)
            k = int(np.clip(np.count_nonzero(masses >= p), 1, len(levels) - 1))
            gap = masses[k - 1] - masses[k]
            if gap <= 1e-8 * min(p, 1.0 - p):
                break
            levels = np.linspace(levels[k - 1], levels[k], 65)
        # Between two such levels the density is constant, so a plateau gives just what is needed.
        share = min((p - masses[k]) / gap, 1.0) if gap > 0.0 else 0.0
        start, end = ends[..., k] + share * (ends[..., k - 1] - ends[..., k])
        start, end = start[start < end], end[start < end]
        apart = np.append(start[1:] > end[:-1], True)[: len(start)]
        return np.column_stack([start[np.roll(apart, 1)], end[apart]])
