"""What the checks need to know about a law on the circle, learnt through its public methods."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.elementwise import EPS, PI, Real
from .._core.numerics.panels import log_integrals
from .._core.window import Window, wrap
from ._verdict import require

_NEAR_ZERO = np.array([-1e-200, 1e-200, -1e-20, 1e-20])
_TAILS = np.array([1e-15, 1e-11, 1e-7, 1e-4, 1e-2])
LEVELS = np.concatenate([_TAILS, np.linspace(0.04, 0.96, 24), 1.0 - _TAILS[::-1]])


def log_arcs(log_function: Callable[[Real, Real], Real], breaks: Real) -> Real:
    """Do as `log_integrals` does, for a function of angles."""
    # Floats crowd near zero, but a law rounds angles alike all round the circle. Away from zero,
    # the integrator takes that for rounding and not for detail.
    shift = 2.0 * abs(breaks).max()
    return log_integrals(lambda rows, t: log_function(rows, t - shift), breaks + shift)


def integrals(function: Callable[[Real, Real], Real], breaks: Real) -> Real:
    """Integrate a non-negative function(row, x) over each row of `breaks`, adaptively."""
    # Only a pole at zero needs the fine floats there.
    nearer, near = function(np.zeros(4, dtype=int), _NEAR_ZERO).reshape(2, 2)
    integrate = log_integrals if (nearer > 2.0 * near).any() else log_arcs
    # The floor hides subnormal values, whose coarse steps would look like endless detail.
    return np.exp(integrate(lambda rows, x: np.log(function(rows, x) + 1e-280), breaks))


def checked_density(dist: Any, x: Real) -> Real:
    density = np.asarray(dist.pdf(x), dtype=float)
    require("Positivity", x, np.minimum(density, 0.0), 0.0, 0.0, "the density is {}, below {}")
    return density


class Subject:
    """A law under test, with its window and points that sample both the window and the mass."""

    def __init__(self, dist: Any, window: tuple[float, float] | None) -> None:
        if getattr(dist, "dim", 1) > 1:
            raise ValueError(f"this check takes one angle, not {dist.dim}; pass dist.marginal(0)")
        self.dist = dist
        ends = dist.support() if hasattr(dist, "support") else (-np.inf, np.inf)
        self.bounded = window is not None or bool(np.isfinite(ends).all())
        self.window = Window.checked(*(window or (ends if self.bounded else (-PI, PI))))
        low, high = self.window.ends
        points = np.linspace(low, high, 38)
        if hasattr(dist, "ppf"):
            # Quantiles only show where to look, so wrong ones cannot make a check pass.
            quantiles = np.asarray(dist.ppf(LEVELS), dtype=float)
            points = np.union1d(points, wrap(quantiles[np.isfinite(quantiles)], low, high))
        self.breaks = points
        self.points = points[:-1] + 0.382 * np.diff(points)
        # What a few roundings can do to an angle of this window.
        self.grain = 8.0 * EPS * max(abs(low), abs(high), self.window.period)

    def pdf(self, x: Real) -> Real:
        return checked_density(self.dist, x)

    def masses(self) -> Real:
        """Integrate the density between consecutive `breaks`."""
        pairs = np.column_stack([self.breaks[:-1], self.breaks[1:]])
        return integrals(lambda _, x: self.pdf(x), pairs)

    def blur(self) -> float:
        """Bound the probability that rounding the angles can move."""
        return float(2.0 * self.grain * self.pdf(self.points).max())


def wobble(function: Callable[[Real], Real], x: Real, step: Real) -> Real:
    """Return how much `function` changes when `x` moves by `step` either way."""
    here = function(x)
    return np.maximum(abs(function(x + step) - here), abs(function(x - step) - here))
