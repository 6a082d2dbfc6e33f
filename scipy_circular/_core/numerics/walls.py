"""The edge of a region that is known only by a test of whether points are inside it.

Near a point of the edge, a wall that is square to an axis is simply a bound. A curved wall is
made into one: one axis, the pivot, is measured from the wall instead of from zero.
"""

import math

import numpy as np

from ..elementwise import INF, NAN, Real
from .differences import STEP, Function
from .newton import best_in_group

# A test costs about as much for this many points as for one.
_POINTS_A_CALL = 768
# How far from a point to look for walls, in units of curvature.
_NEAR = 4.0 * STEP
_RUNGS = 4.0 ** np.arange(-9.0, 2.0)
_LADDER = np.concatenate([-_RUNGS[::-1], [0.0], _RUNGS])
# A point of a curved wall stays this far inside, so that a change of unit cannot put it outside.
_CLEARANCE = 1e-13


def _test(inside: Function, points: Real, rows: Real) -> Real:
    """Test several points for each row."""
    flat = points.reshape(-1, points.shape[-1])
    return inside(flat, rows.repeat(points.shape[1])).reshape(points.shape[:2])


def last_inside(
    inside: Function, good: Real, bad: Real, rows: Real, precision: float, costly: bool = False
) -> Real:
    """Return the last point inside on each segment, within a `precision` of its length.

    A precision of 0 asks for the last float. A `costly` test is asked as little as possible.
    """
    if not len(good):
        return good
    parts = 2 if costly else min(max(2, _POINTS_A_CALL // len(good)), 64)
    shares, each = np.linspace(0.0, 1.0, parts + 1)[:, None], np.arange(len(good))
    negligible = 1e-16 * abs(bad - good)
    for _ in range(math.ceil(-math.log(precision or 1e-17, parts))):
        points = good[:, None] + shares * (bad - good)[:, None]
        points[:, -1] = bad
        passed = np.logical_and.accumulate(_test(inside, points[:, 1:-1], rows), axis=1).sum(axis=1)
        good, bad = points[each, passed], points[each, passed + 1]
    if not precision:
        # Floats crowd towards zero, so no search would arrive there.
        rounded = np.where(abs(good) < negligible, 0.0, good)
        good = np.where(inside(rounded, rows)[:, None], rounded, good)
    return good


class Chart:
    """Coordinates about each of some points, in which the walls beside it are bounds.

    Attributes
    ----------
    low, high
        The bounds on the coordinates, with a row for each point.
    outward
        For each point, a step along its pivot towards the curved wall; zero if there is none.
    origins
        The points' own coordinates.
    """

    def __init__(
        self,
        inside: Function,
        points: Real,
        rows: Real,
        box: tuple[Real, Real],
        units: Real,
        costly: bool,
    ) -> None:
        """Look along the axes whose `units` are not zero. `inside` knows the points by `rows`."""
        self._inside, self._rows, self._box = inside, rows, box
        self._costly = costly
        self.low, self.high = box[0].copy(), box[1].copy()
        self.outward = np.zeros(points.shape)
        self._find_walls(points, _NEAR * units)
        self.curved: Real = self.outward.any(axis=1)
        self._anchors = points.copy()
        pivots = self.outward != 0.0
        self.origins = np.minimum(np.maximum(points, self.low), self.high)
        self.origins[pivots] = (points - self._on_wall(points, np.arange(len(points))))[pivots]
        self.low[pivots] = np.where(self.outward > 0.0, -INF, 0.0)[pivots]
        self.high[pivots] = np.where(self.outward > 0.0, 0.0, INF)[pivots]
        self.origins = np.fmin(np.fmax(self.origins, self.low), self.high)

    def _is_inside(self, points: Real, charts: Real) -> Real:
        low, high = self._box
        good = ((points >= low[charts]) & (points <= high[charts])).all(axis=1)
        good[good] = self._inside(points[good], self._rows[charts[good]])
        return good

    def _find_walls(self, points: Real, near: Real) -> None:
        (count, size), (low, high) = points.shape, self._box
        each, moves = np.arange(count), np.eye(size) * near[:, None]
        blocked = np.array(
            [~_test(self._is_inside, points[:, None] + sign * moves, each) for sign in (-1, 1)]
        )
        # From the wall itself, every axis that is not along it is blocked at once. From a little
        # way inside, the distances tell them apart, and a second view shows which walls are flat.
        inward = (1.0 * blocked[0] - blocked[1]) * near
        aside = (inward == 0.0) * near * (0.02 * np.cos(1.0 + np.arange(size)))
        # An axis that is blocked on both sides may have no room for that.
        cramped = ~self._is_inside(points + 1.1 * inward + aside, each)
        aside[cramped[:, None] & blocked.all(axis=0)] = 0.0
        views = np.array([points + inward, points + 1.1 * inward + aside])

        upward, charts, axes = (blocked & [points - near >= low, points + near <= high]).nonzero()
        signs, twice = 2.0 * upward - 1.0, np.tile(charts, 2)
        good = views[:, charts].reshape(-1, size)
        bad = good + np.tile(8.0 * size * signs[:, None] * moves[charts, axes], (2, 1))
        met = (self._is_inside(good, twice) & ~self._is_inside(bad, twice)).reshape(2, -1).all(0)
        ends = last_inside(self._is_inside, good, bad, twice, 0.0, self._costly)
        first, second = ends[np.arange(len(ends)), np.tile(axes, 2)].reshape(2, -1)
        lengths = near[charts, axes]
        flat = met & (abs(first - second) <= 1e-11 * lengths)
        for bounds, chosen in (self.low, flat & (signs < 0.0)), (self.high, flat & (signs > 0.0)):
            bounds[charts[chosen], axes[chosen]] = first[chosen]

        (curved,) = (met & ~flat).nonzero()
        distances = abs(first - views[0, charts, axes]) / lengths
        nearest = curved[best_in_group(charts[curved], -distances[curved])]
        self.outward[charts[nearest], axes[nearest]] = (signs * lengths / _NEAR)[nearest]

    def _on_wall(self, points: Real, charts: Real) -> Real:
        """Move each point along its pivot to the wall; NaN if there is none nearby."""
        (chosen,) = self.curved[charts].nonzero()
        result = points.copy()
        if not chosen.size:
            return result
        charts, (low, high) = charts[chosen], self._box
        outward, middle = self.outward[charts], len(_RUNGS)
        starts = np.where(outward != 0.0, self._anchors[charts], points[chosen])
        rungs = starts[:, None] + _LADDER[:, None] * outward[:, None]
        rungs = rungs.clip(low[charts, None], high[charts, None])
        passed = _test(self._inside, rungs, self._rows[charts])
        # Where the wall lies beyond a bound, the bound takes its place.
        passed[:, middle + 1 :] &= (rungs[:, middle + 1 :] != rungs[:, middle:-1]).any(axis=2)
        crossed = passed[:, :-1] & ~passed[:, 1:]
        nearest = np.where(crossed, abs(np.arange(2 * middle) - middle + 0.5), INF).argmin(axis=1)
        each = np.arange(len(charts))
        good, bad = rungs[each, nearest], rungs[each, nearest + 1]
        widest = (abs(bad - good) / (abs(outward) + (outward == 0.0))).max()
        precision = min(1e-14 / (widest + 1e-14), 0.5)
        walls = last_inside(self._inside, good, bad, self._rows[charts], precision, self._costly)
        walls -= _CLEARANCE * np.sign(outward) * np.maximum(abs(walls), abs(outward))
        result[chosen] = np.where(crossed.any(axis=1)[:, None], walls, NAN)
        return result

    def points(self, coordinates: Real, charts: Real) -> Real:
        """Return the points with these coordinates; NaN where there are none."""
        points = self._on_wall(coordinates, charts) + coordinates * (self.outward[charts] != 0.0)
        low, high = self._box
        boxed = ((points >= low[charts]) & (points <= high[charts])).all(axis=1)
        return np.where(boxed[:, None], points, NAN)

    def depth(self, coordinates: Real, charts: Real) -> Real:
        """Return the distance from the curved wall, in units of curvature; 0 if there is none."""
        outward = self.outward[charts]
        return -(coordinates * outward / np.where(outward != 0.0, outward**2, 1.0)).sum(axis=1)
