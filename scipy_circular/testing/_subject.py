"""What the checks need to know about a law on the circle, learnt through its public methods."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from .._core.elementwise import EPS, PI, Real
from .._core.numerics.panels import log_integrals
from .._core.window import Window, wrap
from ._methods import Methods
from ._verdict import Examined, require

_NEAR_ZERO = np.array([-1e-200, 1e-200, -1e-20, 1e-20])
_TAILS = np.array([1e-15, 1e-11, 1e-7, 1e-4, 1e-2])
LEVELS = np.concatenate([_TAILS, np.linspace(0.04, 0.96, 24), 1.0 - _TAILS[::-1]])
# A von Mises density with kappa = 1e10 is above zero at three points of this grid.
_SCAN, _MOST_PEAKS = 2**15, 8
# Noise beyond this share of the density is a fault. Rounding a cosine gives kappa * 1e-16.
_MOST_NOISE = 1e-5


def log_arcs(
    log_function: Callable[[Real, Real], Real], breaks: Real, noise: float | None = None
) -> Real:
    """Do as `log_integrals` does, for a function of angles."""
    # Floats crowd near zero, but a law rounds angles alike all round the circle. Away from zero,
    # the integrator takes that for rounding and not for detail.
    shift = 2.0 * abs(breaks).max()
    return log_integrals(lambda rows, t: log_function(rows, t - shift), breaks + shift, noise)


def integrals(
    function: Callable[[Real, Real], Real], breaks: Real, noise: float | None = None
) -> Real:
    """Integrate a non-negative function(row, x) over each row of `breaks`, adaptively."""
    # Only a pole at zero needs the fine floats there.
    nearer, near = function(np.zeros(4, dtype=int), _NEAR_ZERO).reshape(2, 2)
    integrate = log_integrals if (nearer > 2.0 * near).any() else log_arcs
    # The floor hides subnormal values, whose coarse steps would look like endless detail.
    return np.exp(integrate(lambda rows, x: np.log(function(rows, x) + 1e-280), breaks, noise))


def checked_density(methods: Methods, x: Real) -> Real:
    density = methods.pdf(x)
    require("Positivity", x, np.minimum(density, 0.0), 0.0, 0.0, "the density is {}, below {}")
    return density


def _graded(breaks: Real) -> Real:
    """Split each gap that dwarfs its neighbour, lest a peak's flank hide before the first node.

    Quantiles stop short of the flanks of a peak that lies on the seam, or beside another.
    """
    gaps, added = np.diff(breaks), []
    for point, before, after in zip(breaks[1:-1], gaps[:-1], gaps[1:], strict=True):
        small, large = sorted([before, after])
        if large > 1e5 * small:
            steps = np.geomspace(max(small, EPS * large), large, 6)[1:-1]
            added += list(point + np.sign(after - before) * steps)
    return np.union1d(breaks, added)


class Subject(Examined):
    """A law under test, with its window and points that sample both the window and the mass."""

    def __init__(self, dist: Any, window: Any) -> None:
        if getattr(dist, "dim", 1) > 1:
            raise ValueError(f"this check takes one angle, not {dist.dim}; pass dist.marginal(0)")
        self.methods = Methods(dist)
        ends = dist.support() if self.methods.has("support") else (-np.inf, np.inf)
        self.bounded = window is not None or bool(np.isfinite(ends).all())
        self.assumed = not self.bounded
        self.window = Window.checked(*(window or (ends if self.bounded else (-PI, PI))))
        low, high = self.window.ends
        # What a few roundings can do to an angle of this window.
        self.grain = 8.0 * EPS * max(abs(low), abs(high), self.window.period)
        # These only show where to look, so wrong ones cannot make a check pass.
        marks = self.methods.ppf(LEVELS) if self.methods.has("ppf") else self._round_the_peaks()
        marks = wrap(marks[np.isfinite(marks)], low, high)
        self.breaks = _graded(np.union1d(np.linspace(low, high, 38), marks))
        self.points = self.breaks[:-1] + 0.382 * np.diff(self.breaks)

    def _top_near(self, angle: float, reach: float) -> float:
        """Zoom in on the highest density within reach of an angle, down to the `grain`."""
        while reach > self.grain:
            near = wrap(angle + reach * np.linspace(-1.0, 1.0, 65), *self.window.ends)
            angle, reach = near[self.methods.pdf(near).argmax()], reach / 32.0
        return angle

    def _round_the_peaks(self) -> Real:
        """Find the density's highest peaks, and return points that close in on each."""
        if not self.methods.has("pdf"):
            return np.empty(0)
        grid, step = np.linspace(*self.window.ends, _SCAN, endpoint=False, retstep=True)
        heights = self.methods.pdf(grid)
        (tops,) = np.nonzero((heights > np.roll(heights, 1)) & (heights >= np.roll(heights, -1)))
        marks = []
        for angle in grid[tops[np.argsort(-heights[tops])[:_MOST_PEAKS]]]:
            peak = self._top_near(angle, step)
            # Steps shrink by half, down to the order of the peak's width.
            shares = self.window.period / 2.0 ** np.arange(6, 45)
            shares = shares[shares * self.methods.pdf(np.array([peak])) > 0.03]
            marks += [peak, *(peak + shares), *(peak - shares)]
        return np.array(marks)

    def pdf(self, x: Real) -> Real:
        return checked_density(self.methods, x)

    @cached_property
    def peak(self) -> float:
        return float(self.pdf(self.points).max())

    @cached_property
    def _summit(self) -> float:
        """The density two `grain`s from its top, which the points miss if it is a cusp."""
        best = self.pdf(self.points).argmax()
        reach = np.diff(self.breaks)[max(best - 1, 0) : best + 2].sum()
        top = self._top_near(self.points[best], reach)
        beside = wrap(top + self.grain * np.array([-2.0, 2.0]), *self.window.ends)
        return max(self.peak, float(self.pdf(beside).min()))

    def noise(self, x: Real) -> Real:
        """Measure the density's own rounding, by differences that cancel a smooth curve."""
        step = 1e-4 / max(self.peak, 1.0 / self.window.period)
        values = self.pdf(np.add.outer(x, step * np.arange(16)).ravel()).reshape(-1, 16)
        return np.fmin(abs(np.diff(values, 6)).max(axis=1) / 4.0, _MOST_NOISE * values[:, 0])

    @cached_property
    def _noisy_mass(self) -> float:
        return float(self.noise(self.points) @ np.diff(self.breaks))

    def _integrals(self, function: Callable[[Real], Real], breaks: Real) -> Real:
        pairs = np.column_stack([breaks[:-1], breaks[1:]])
        noise = 1e-3 * self._noisy_mass if self._noisy_mass > 1e-10 else None
        return integrals(lambda _, x: function(x), pairs, noise)

    def masses(self) -> Real:
        """Integrate the density between consecutive `breaks`."""
        return self._integrals(self.pdf, self.breaks)

    def average(self, function: Callable[[Real], Real], cuts: Real = ()) -> Real:
        """Integrate the density times a non-negative function that is smooth between `cuts`."""
        breaks = np.union1d(self.breaks, cuts)
        return self._integrals(lambda x: function(x) * self.pdf(x), breaks).sum()

    def trig_moment(self, order: int) -> complex:
        rate = order * self.window.radians_per_unit
        real = self.average(lambda x: 2.0 + np.cos(rate * x))
        imaginary = self.average(lambda x: 2.0 + np.sin(rate * x))
        return complex(real - 2.0, imaginary - 2.0)

    def blur(self) -> float:
        """Bound the probability that rounding, of the angles or in the density, can move."""
        return float(2.0 * self.grain * self._summit + self._noisy_mass)


def wobble(function: Callable[[Real], Real], x: Real, step: Real) -> Real:
    """Return how much `function` changes when `x` moves by `step` either way."""
    here = function(x)
    return np.maximum(abs(function(x + step) - here), abs(function(x - step) - here))
