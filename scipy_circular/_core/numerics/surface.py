"""A log-likelihood about its maximum, with its curvature there."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..elementwise import EPS, INF, NAN, Real
from ..scales import Scale
from .differences import derivatives
from .maximise import Region, Valid, box, maximise

# Curvature is measured as if the weights made the log-likelihood this large, so that rounding
# is the same for any scale of weights.
_NOMINAL = 100.0
# In `units`, where neither rounding nor the fourth derivative tells.
_STEP = 0.01
_FLAT = 1e-7
# Rounding hides a fall of 1 in a log-likelihood that is larger than this.
_LARGEST = 1e12
_MAX_STEPS = 40
# A log-likelihood that falls by less than the first, in this many reaches, has levelled off.
_LEVEL, _FAR = 0.05, 10.0


class Surface:
    """A log-likelihood of working values, which takes points as rows and is -inf where invalid.

    `valid` is a cheap test of the joint constraints. Without it they are found from `height`.
    """

    def __init__(
        self,
        height: Callable[[Real], Real],
        top: Real,
        scales: Sequence[Scale],
        valid: Valid | None = None,
    ) -> None:
        self.height, self.scales, self.valid = height, scales, valid
        self.low, self.high, self.reach = box(scales)
        self.top, self.peak = top, float(height(top[None])[0])
        if self.peak == -INF and len(top):
            # A top on a constraint may have been rounded across it.
            nearby = top * (1.0 + 16.0 * EPS * np.vstack([np.eye(len(top)), -np.eye(len(top))]))
            heights = height(nearby)
            self.top, self.peak = nearby[heights.argmax()], float(heights.max())
        self.size = max(_NOMINAL, abs(self.peak)) if abs(self.peak) < INF else _NOMINAL
        # Such a profile is a parabola, so it is followed for smaller weights and then narrowed.
        self.excess = max(1.0, self.size / _LARGEST)

    def inside(self, points: Real) -> Real:
        return np.minimum(np.maximum(points, self.low), self.high)

    def _height(self, points: Real, _: Real) -> Real:
        return self.height(points)

    @cached_property
    def units(self) -> Real:
        """The distance along each axis over which the nominal log-likelihood falls by a half."""
        units, longest, fall = 0.1 * self.reach, self.reach, 0.5 * self.size / _NOMINAL
        for _ in range(_MAX_STEPS):
            points = self.inside(self.top + np.vstack([np.diag(units), -np.diag(units)]))
            changes = abs(self.peak - self.height(points)).reshape(2, -1)
            change = np.where(changes < INF, changes, 0.0).max(axis=0)
            # Along a curved constraint, both sides are invalid at nearly any distance.
            hemmed = ~(changes < INF).any(axis=0)
            longest = np.where(hemmed, np.maximum(0.1 * units, 1e-4 * self.reach), longest)
            factor = np.sqrt(fall / change).clip(1e-3, 10.0)
            units, previous = np.minimum(units * factor, longest), units
            if np.all(abs(np.log(units / previous)) < 1.0):
                break
        return units

    @cached_property
    def errors(self) -> Real:
        """Roughly the standard error on each axis, with the others held."""
        shrunk = self.units * (_NOMINAL * self.excess / self.size) ** 0.5
        return np.where(self.units < self.reach, shrunk, self.reach)

    @cached_property
    def covariance(self) -> Real:
        """The inverse of the observed information; NaN for an axis that is flat or at a bound.

        On a curved constraint no axis is at a bound, and it is the covariance along the constraint.
        """
        first, (top, low, high) = np.zeros(1, np.intp), np.c_[self.top, self.low, self.high].T
        region = Region(self._height, self.valid, self.size / _NOMINAL, 1)
        information = self._information(region.height, top, low, high, _STEP)
        if np.isfinite(information).all():
            return self._inverse(information)

        chart = region.chart(top[None], first, low[None], high[None], 50.0 * self.units[None])

        def height(coordinates: Real, rows: Real) -> Real:
            return region.height(chart.points(coordinates, rows), rows)

        (origin,) = chart.origins
        information, wider = (
            self._information(height, origin, chart.low[0], chart.high[0], step)
            for step in (_STEP, 2.0 * _STEP)
        )
        # At a corner, the curvature depends on the step, and so there is none.
        kinked = abs(wider.diagonal()) < 0.75 * abs(information.diagonal())
        information[kinked] = information[:, kinked] = 0.0
        covariance = self._inverse(information)
        if not chart.curved[0] or not (known := ~np.isnan(covariance.diagonal())).any():
            return covariance
        steps = np.diag(_STEP * self.units)[known]
        up, down = ((origin + sign * steps).clip(chart.low, chart.high) for sign in (1, -1))
        rows = first.repeat(len(steps))
        slopes = (chart.points(up, rows) - chart.points(down, rows)).T / (up - down).sum(axis=1)
        covariance = slopes @ covariance[np.ix_(known, known)] @ slopes.T
        pinned = ~(covariance.diagonal() > 0.0)
        covariance[pinned] = covariance[:, pinned] = NAN
        return covariance

    def _information(self, height: Any, top: Real, low: Real, high: Real, step: float) -> Real:
        """Return the nominal information in `units`, with zeros for an axis at a bound."""
        margin = 1e-6 * self.units
        steps = step * self.units * ((top > low + margin) & (top < high - margin))
        _, _, (hessian,) = derivatives(height, top[None], np.zeros(1, int), steps[None], low, high)
        return hessian / -(step**2)

    def _inverse(self, information: Real) -> Real:
        (axes,) = (~(abs(information.diagonal()) < _FLAT)).nonzero()
        information = information[axes][:, axes]
        covariance = np.full((len(self.top),) * 2, NAN)
        if np.isfinite(information).all() and np.all(np.linalg.eigvalsh(information) > 0.0):
            units = self.units[axes] * (_NOMINAL / self.size) ** 0.5
            covariance[axes[:, None], axes] = np.linalg.inv(information) * (units[:, None] * units)
        return covariance

    @cached_property
    def is_at_infinity(self) -> bool:
        """Whether the likelihood stays as high as its top, far out along an axis."""
        moves = np.diag([_FAR * scale.reach * (not scale.period) for scale in self.scales])
        points = self.top + np.vstack([moves, -moves])
        points = points[
            (points == self.inside(points)).all(axis=1) & (points != self.top).any(axis=1)
        ]
        return bool(len(points) and self.height(points).max() > self.peak - _LEVEL)

    def climb(
        self, starts: Real, last_gain: float, ceiling: float = INF, **options: Any
    ) -> tuple[Real, Real]:
        """Return the tops and their heights. A climb stops if it reaches the `ceiling`."""
        return maximise(
            lambda points, _: np.minimum(self.height(points), ceiling),
            starts,
            self.scales,
            valid=self.valid,
            size=self.size,
            units=self.units * _NOMINAL**0.5,
            last_gain=max(last_gain * self.excess, 1e-15 * self.size),
            **options,
        )

    def summit(self, last_gain: float) -> tuple[Real, float]:
        """Climb from a `top` that is only a guess; return the true one, and its height."""
        (point,), (height,) = self.climb(self.top[None], last_gain)
        return point, height
