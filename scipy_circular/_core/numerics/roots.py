"""The nearest distance at which a function that starts below zero rises through it."""

from ..elementwise import INF

type Point = tuple[float, float]

# In units of the distance over which the function is expected to rise by 1.
_TOLERANCE = 1e-5
_NO_ROOM = 1e-9
# Far more than any search needs, unless the function is noise.
_MAX_VALUES = 400


def _interpolated(first: Point, second: Point, third: Point) -> tuple[float, float]:
    """Return the root by the secant through the last two points, and its correction for a bend."""
    (a, u), (b, v), (c, w) = first, second, third
    if not (w - v) * (c - b) > 0.0:
        return INF, 0.0
    run = (c - b) / (w - v)
    bend = (run - (b - a) / (v - u)) / (w - u) if u != v and u != w else 0.0
    return c - w * run, bend * v * w


class Crossing:
    """Interpolation, in bounded strides until the root is bracketed, and then within the bracket.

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
