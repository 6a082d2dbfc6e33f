"""Roots: from a good guess, within short brackets, and by walking out to the nearest."""

from collections.abc import Callable

import numpy as np

from ..elementwise import EPS, INF, Real, any_true

type Point = tuple[float, float]

_MAX_NEWTON_STEPS, _MAX_STEPS = 50, 100
# In units of the distance over which the function is expected to rise by 1.
_TOLERANCE = 1e-5
_NO_ROOM = 1e-9
# Far more than any search needs, unless the function is noise.
_MAX_VALUES = 400


def converge(step: Callable[[Real], tuple[Real, Real]], guess: Real, tolerance: float) -> Real:
    """Repeat a step of Newton's, which returns the next guess and the error of the last.

    It ends when every error is within `tolerance`, so the result's is about the square of that.
    """
    for _ in range(_MAX_NEWTON_STEPS):
        guess, error = step(guess)
        if not any_true(abs(error) > tolerance):
            break
    return guess


@np.errstate(all="ignore")
def close_in(function: Callable[[Real], Real], level: Real, ends: Real, values: Real) -> Real:
    """Return where a function meets each level, given pairs of ends and its values there.

    This is Anderson and Björck's false position. It reuses the values at the ends and allows
    infinite ones, neither of which SciPy's `find_root` does.
    """
    (a, b), (u, v) = ends, (value - level for value in values)
    roots, active = np.array(b), np.arange(len(b))
    least = 4.0 * EPS * (1.0 + abs(level))
    for _ in range(_MAX_STEPS):
        share = np.where(np.isfinite(v - u), v / (v - u), 0.5)
        roots[active] = c = b + share * (a - b)
        w = function(c) - level
        (going,) = ((abs(w) > least) & (abs(c - b) > 4.0 * EPS * abs(c))).nonzero()
        if not going.size:
            break
        same, shrink = (w > 0.0) == (v > 0.0), 1.0 - w / v
        a, u = np.where(same, a, b), np.where(same, u * np.where(shrink > 0.0, shrink, 0.5), v)
        a, u, b, v, level, least, active = (x[going] for x in (a, u, c, w, level, least, active))
    return roots


def _interpolated(first: Point, second: Point, third: Point) -> tuple[float, float]:
    """Return the root by the secant through the last two points, and its correction for a bend."""
    (a, u), (b, v), (c, w) = first, second, third
    if not (w - v) * (c - b) > 0.0:
        return INF, 0.0
    run = (c - b) / (w - v)
    bend = (run - (b - a) / (v - u)) / (w - u) if u != v and u != w else 0.0
    return c - w * run, bend * v * w


class Crossing:
    """The nearest distance at which a function that starts below zero rises through it.

    It interpolates, in bounded strides until the root is bracketed, and then within the bracket.
    The caller evaluates the function at `distance` and passes the value to `tell`, until `found`.
    Then `distance` is the root; failing one, it is `limit` or where the function ceases to exist.
    """

    def __init__(self, value: float, unit: float, limit: float) -> None:
        """Start from the function's value at zero, where its slope is about 1/unit."""
        self.unit, self.limit = unit, limit
        self.below, self.above = 0.0, INF
        self.points = (-1e-6 * unit, value - 1e-6), (0.0, value)
        self.distance = min(-value * unit, limit)
        self.strides = INF, self.distance
        self.count = 0
        self.found = not self.distance > _NO_ROOM * unit

    def tell(self, value: float) -> None:
        """Take the function's value, which is infinite where it does not exist, and move on."""
        # However poor a guess the unit was, the tolerances stay above the rounding of a distance.
        here, unit = self.distance, max(self.unit, 1e-3 * self.distance)
        self.count += 1
        if not value < INF or self.count > _MAX_VALUES:
            self.found = abs(here - self.below) < _NO_ROOM * unit or self.count > _MAX_VALUES
            self.distance = self.below if self.found else 0.75 * self.below + 0.25 * here
            self.strides = INF, self.distance - self.below
            return
        self.below, self.above = (here, self.above) if value < 0.0 else (self.below, here)
        aim, correction = _interpolated(*self.points, (here, value))
        if abs(correction) < 0.5 * abs(aim - here):
            aim += correction
        # The error is a small part of the correction, and of this product of distances.
        doubt = max(abs(correction), 0.1 * abs((aim - here) * (aim - self.points[1][0])) / unit)
        close = abs(value) < 0.01 and doubt < 5.0 * _TOLERANCE * unit
        if close and self.below <= aim <= min(self.above, self.limit):
            self.found = True
        elif self.above == INF:
            # A longer stride might pass over the nearest root.
            stride = max(min(aim - here, 2.0 * self.strides[1], 2.0 * here), _TOLERANCE * unit)
            aim = min(here + stride, self.limit)
            self.found = here == self.limit
        elif not (self.below < aim < self.above and abs(aim - here) < 0.5 * self.strides[0]):
            aim = 0.5 * (self.below + self.above)
            self.found = self.above - self.below < _TOLERANCE * unit
        self.points = self.points[1], (here, value)
        self.strides = self.strides[1], abs(aim - here)
        self.distance = aim
