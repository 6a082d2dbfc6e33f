"""The point at which a window cuts a law open."""

from .._core.elementwise import Elementwise, Real, remainder
from .._core.window import Window


class Seam(Elementwise):
    """Where a window cuts a law, in radians.

    Attributes
    ----------
    start
        The seam, measured from `loc`, in [-pi, pi].
    mean
        `loc`, measured from the window's origin, in [-pi, pi].
    tail
        A place for the law to keep its probability beyond the seam.
    """

    tail: Real = None

    def __init__(self, window: Window, loc: Real) -> None:
        self.window = window
        loc = remainder(loc, window.period)
        self.start = window.centred(window.seam - loc)
        # Where the origin is the seam, both must round alike, or an empty arc would have mass.
        self.mean = window.centred(loc - remainder(window.origin, window.period))

    def angle(self, position: Real) -> Real:
        """Measure a position from `loc`, in [-pi, pi]."""
        return remainder(position - self.mean)

    def edge(self, upper: bool) -> Real:
        return self.window.top if upper else self.window.bottom

    def arc_to(self, position: Real, upper: bool) -> tuple[Real, Real, Real]:
        """Return the start, end and width of the part of the window below or above `position`."""
        if upper:
            return self.angle(position), self.start, self.window.top - position
        return self.start, self.angle(position), position - self.window.bottom
