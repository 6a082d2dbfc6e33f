"""Windows: one turn of the circle, in the user's unit."""

from typing import overload

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import cosdg, sindg

from .blocks import apply
from .checks import real
from .elementwise import (
    INF,
    PI,
    TAU,
    Elementwise,
    Real,
    any_true,
    inside,
    maximum,
    minimum,
    remainder,
    rint,
    special,
    where,
)
from .hints import Array, Floats


class Window(Elementwise):
    """The turn [low, high). Its two ends are the same point of the circle, the seam."""

    # Whether this is only a unit, and a law's window is the turn `about` its `loc`.
    follows_loc = False

    def __init__(self, low: Real, high: Real) -> None:
        self.low = low
        self.high = high
        self.period = period = high - low
        self.radians_per_unit = TAU / period
        self.units_per_radian = period / TAU
        self.in_radians = type(period) is float and period == TAU
        # Floats are densest at zero, so positions are measured from as near to it as they get.
        self.origin = minimum(maximum(0.0, low), high)
        self.seam = remainder(where(abs(low) <= abs(high), low, high), period)
        self.bottom = (low - self.origin) * self.radians_per_unit
        self.top = (high - self.origin) * self.radians_per_unit
        # By way of degrees, so that the usual windows get exact zeros.
        half_degrees = 180.0 * ((low - self.origin) / period)
        self.cos_half_bottom = special(cosdg, half_degrees)
        self.sin_half_bottom = special(sindg, half_degrees)
        self._whole_turns = period * rint(low / period + 0.5)

    @classmethod
    def checked(cls, low: float, high: float) -> Window:
        """Build a window from a user's numbers."""
        start, end = real(low, "low"), real(high, "high")
        if not (type(start) is type(end) is float and 0.0 < end - start < INF):
            raise ValueError(
                f"a window needs two finite numbers with low < high, not low={low}, high={high}; "
                "for example 0 and 360 for degrees"
            )
        return cls(start, end)

    @classmethod
    def given(cls, low: float | None, high: float | None) -> Window:
        """Build it from optional ends: `high` alone starts at 0, and neither means [-pi, pi)."""
        if high is not None:
            return cls.checked(0.0 if low is None else low, high)
        if low is not None:
            raise ValueError(f"low={low} needs a high too, one turn above it")
        return CENTRED

    @property
    def ends(self) -> tuple[Real, Real]:
        return self.low, self.high

    def __repr__(self) -> str:
        return f"({', '.join(repr(end).removesuffix('.0') for end in self.ends)})"

    def scaled(self, scale: Real) -> Window:
        window = Window(self.low * scale, self.high * scale)
        window.follows_loc = self.follows_loc
        return window

    def about(self, centre: Real) -> Window:
        """Return the turn centred on an angle. Its period stays exact, though its ends round."""
        period, half = self.period, 0.5 * self.period
        window = Window(-half, half)
        window.low, window.high, window.origin = centre - half, centre + half, centre
        window.seam = remainder(centre, period) - half
        window._whole_turns = period * rint(centre / period)
        return window

    def to_radians(self, angle: Real) -> Real:
        return angle if self.in_radians else angle * self.radians_per_unit

    def from_radians(self, angle: Real) -> Real:
        return angle if self.in_radians else angle * self.units_per_radian

    def centred(self, angle: Real) -> Real:
        """Convert to radians in [-pi, pi]."""
        return self.to_radians(remainder(angle, self.period))

    def periodic(self, angle: Real) -> Real:
        """Convert to radians in any turn; whole turns of another unit go first, exactly."""
        return angle if self.in_radians else self.centred(angle)

    def position(self, angle: Real) -> Real:
        """Convert an angle of the window to radians from the origin."""
        if type(self.origin) is not float or self.origin:
            angle = angle - self.origin
        return self.to_radians(angle)

    def angle_at(self, position: Real) -> Real:
        """Undo `position`."""
        angle = self.from_radians(position)
        return angle + self.origin if type(self.origin) is not float or self.origin else angle

    def excludes(self, x: Real) -> Real:
        """Tell which values lie beyond the ends, by more than single precision explains."""
        slack = 1e-6 * self.period
        return (x < self.low - slack) | (x > self.high + slack)

    def wrap(self, angle: Real) -> Real:
        """Move angles into the window. Those already there keep every bit."""
        low, high, period = self.low, self.high, self.period
        angle = angle + 0.0
        if inside(angle, low, high):
            return angle
        if not inside(angle, low - period, high + period):
            far = (angle <= low - period) | (angle >= high + period)
            angle = where(far, remainder(angle, period) + self._whole_turns, angle)
        # In this order, a sum that rounds up to `high` comes back to `low`.
        if any_true(below := angle < low):
            angle += period * below
        if any_true(above := angle >= high):
            angle -= period * above
        return maximum(angle, low) if any_true(angle < low) else angle


CENTRED = Window(-PI, PI)
FROM_ZERO = Window(0.0, TAU)


@overload
def wrap(x: float, low: float | None = None, high: float | None = None) -> np.float64: ...
@overload
def wrap(x: ArrayLike, low: float | None = None, high: float | None = None) -> Array: ...
def wrap(x: ArrayLike, low: float | None = None, high: float | None = None) -> Floats:
    """Bring angles into the window [low, high) by whole turns.

    Parameters
    ----------
    x : array_like
        Angles. NaN and infinities give NaN.
    low, high : float, optional
        The ends of one turn, which set the unit too. `high` alone means from 0 to `high`. With
        neither, the window is radians in [-pi, pi).

    Returns
    -------
    float or ndarray
        The same directions, never equal to `high`. Angles already in the window are unchanged.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> sc.wrap([-10, 360, 725], high=360)
    array([350.,   0.,   5.])
    """
    return apply(Window.given(low, high).wrap, x)
