"""A log-likelihood about its maximum: its curvature, and its profiles."""

from collections.abc import Callable, Generator, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np

from ..elementwise import INF, NAN, Real
from ..scales import Scale
from .newton import ascend
from .roots import Crossing

# In units of about one standard error, where neither rounding nor the fourth derivative tells.
_STEP = 0.01
_FLAT = 1e-7
_MAX_STEPS = 100
# Newton's own forecast of a gain this small is good to several digits.
_LAST_GAIN = 2e-4
# A longer step could leave the ridge for another.
_LONGEST = 4.0

# Maps an axis and a value on it to the root deviance at which an interval ends.
Cutoff = Callable[[int, float], float]
# Maps an axis and a point to one with the same value on that axis, on the highest ridge known.
Steer = Callable[[int, Real], Real]


@cache
def _stencil(size: int) -> tuple[Real, Real]:
    """Return steps, and the map from the rises over them to slopes and second derivatives."""
    first, second = np.triu_indices(size, 1)
    axes = np.eye(size)
    steps = np.vstack([axes, axes[first] + axes[second]])
    up, down = np.split(np.eye(2 * len(steps)), 2, axis=1)
    bends = (up + down) / _STEP**2
    weights = np.empty((len(up), size + 1, size))
    weights[:, 0] = (up - down)[:, :size] / (2.0 * _STEP)
    weights[:, 1:] = bends[:, :size, None] * axes
    mixed = 0.5 * (bends[:, size:] - bends[:, first] - bends[:, second])
    weights[:, 1 + first, second] = weights[:, 1 + second, first] = mixed
    return _STEP * np.vstack([np.zeros((2, size)), steps, -steps]), weights.reshape(len(up), -1)


class Surface:
    """A log-likelihood of working values, which takes points as rows and is -inf where invalid."""

    def __init__(self, height: Callable[[Real], Real], top: Real, scales: Sequence[Scale]) -> None:
        self.height = height
        self.top = top
        self.scales = scales
        self.low, self.high = np.array([[s.low, s.high] for s in scales]).reshape(-1, 2).T
        self.peak = float(height(top[None])[0])

    def _inside(self, points: Real) -> Real:
        return np.minimum(np.maximum(points, self.low), self.high)

    @cached_property
    def units(self) -> Real:
        """The distance along each axis over which the log-likelihood falls by about a half."""
        reach = np.array([min(s.reach, s.high - s.low) for s in self.scales])
        units = 0.1 * reach
        for _ in range(_MAX_STEPS):
            points = self._inside(self.top + np.vstack([np.diag(units), -np.diag(units)]))
            changes = abs(self.peak - self.height(points)).reshape(2, -1)
            finite = np.where(changes < INF, changes, 0.0).max(axis=0)
            change = np.where(changes.min(axis=0) < INF, finite, INF)
            factor = np.sqrt(0.5 / change).clip(1e-3, 10.0)
            units, previous = np.minimum(units * factor, reach), units
            if np.all(abs(np.log(units / previous)) < 1.0):
                break
        return units

    def _local(self, points: Real, free: Real) -> tuple[Real, Real, Real]:
        """Return heights, and slopes and second derivatives in `units`, 0 on axes not `free`."""
        units, (steps, weights) = self.units, _stencil(len(self.top))
        # On a bound, the differences are taken just inside it.
        margins = free * (1.001 * _STEP * units)
        centres = np.minimum(np.maximum(points, self.low + margins), self.high - margins)
        offsets = (points - centres) / units
        probes = centres[:, None] + steps * units
        probes[:, 0] = points
        needed = ~free @ abs(steps.T) == 0.0
        needed[:, 0] = offsets.any(axis=1)
        heights = np.zeros(needed.shape)
        heights[needed] = self.height(probes[needed])
        rises = (heights[:, 2:] - heights[:, 1:2]) * needed[:, 2:]
        local = (rises @ weights).reshape(len(points), -1, len(units)) * free[:, None]
        hessians = local[:, 1:] * free[..., None]
        slopes = local[:, 0] + np.vecdot(hessians, offsets[:, None])
        return np.where(needed[:, 0], heights[:, 0], heights[:, 1]), slopes, hessians

    @cached_property
    def interior(self) -> Real:
        """Whether the maximum is away from the bounds, for each axis."""
        margin = 1e-6 * self.units
        return (self.top > self.low + margin) & (self.top < self.high - margin)

    @cached_property
    def covariance(self) -> Real:
        """The inverse of the observed information; NaN for an axis that is flat or at a bound."""
        information = -self._local(self.top[None], self.interior[None])[2][0]
        (axes,) = (~(abs(information.diagonal()) < _FLAT)).nonzero()
        information = information[axes][:, axes]
        covariance = np.full((len(self.top),) * 2, NAN)
        if np.isfinite(information).all() and np.all(np.linalg.eigvalsh(information) > 0.0):
            units = self.units[axes]
            covariance[axes[:, None], axes] = np.linalg.inv(information) * (units[:, None] * units)
        return covariance

    def _climb(self, starts: Real, free: Real, **options: Any) -> tuple[Real, Real]:
        """Climb from each start along its `free` axes; return the tops and their heights."""
        top, units, floor = self.top, self.units, _FLAT * np.eye(len(self.top))

        def surface(offsets: Real, rows: Real) -> tuple[Real, Real, Real]:
            heights, slopes, hessians = self._local(self._inside(top + offsets * units), free[rows])
            # Beside invalid points there are no derivatives, and the climb stops.
            edge = ~np.isfinite(slopes.sum(axis=1))
            slopes[edge] = hessians[edge] = 0.0
            hessians -= floor
            return heights, slopes, hessians

        scaled = ((x - top) / units for x in (starts, self.low, self.high))
        offsets, heights = ascend(surface, *scaled, trusted=INF, **options)
        return self._inside(top + offsets * units), heights

    def summit(self, last_gain: float) -> tuple[Real, float]:
        """Climb from a `top` that is only a guess; return the true one, and its height."""
        start, everything = self._inside(self.top[None]), np.ones((1, len(self.top)), dtype=bool)
        (point,), (height,) = self._climb(start, everything, last_gain=last_gain)
        return point, height

    def profile_ends(self, axes: list[int], cutoff: Cutoff, steer: Steer) -> Real:
        """Return both values on each axis at which the root of the profile deviance is `cutoff`."""
        walks = [self._walk(axis, sign, cutoff, steer) for axis in axes for sign in (-1.0, 1.0)]
        free = np.repeat(axes, 2)[:, None] != np.arange(len(self.top))
        ends = np.empty(len(walks))
        # The walks go in step, because a call for all their points costs about as much as for one.
        replies: dict[int, Any] = dict.fromkeys(range(len(walks)))
        # The first points only aim the second, so they may be rough.
        last_gain = 100.0 * _LAST_GAIN
        while True:
            guesses = {}
            for i, reply in replies.items():
                try:
                    guesses[i] = walks[i].send(reply)
                except StopIteration as arrival:
                    ends[i] = arrival.value
            if not guesses:
                return ends.reshape(-1, 2)
            starts, moving = np.array(list(guesses.values())), free[list(guesses)]
            tops, heights = self._climb(starts, moving, longest=_LONGEST, last_gain=last_gain)
            last_gain = _LAST_GAIN
            replies = dict(zip(guesses, zip(tops, heights.tolist(), strict=True), strict=True))

    def _walk(
        self, axis: int, sign: float, cutoff: Cutoff, steer: Steer
    ) -> Generator[Real, tuple[Real, float], float]:
        """Follow a ridge out from the top, and return the end of the interval on that side.

        It yields guesses, and is sent the best point with the same value on `axis`, and its height.
        """
        scale, start, unit = self.scales[axis], self.top.item(axis), self.units.item(axis)
        bound = scale.high if sign > 0.0 else scale.low
        if scale.period:
            bound = start + sign * 0.5 * scale.period
        error, heading = unit, np.zeros(len(self.top))
        if (variance := self.covariance.item(axis, axis)) > 0.0:
            error = min(variance**0.5, max(unit, scale.reach))
            heading = np.where(np.isnan(row := self.covariance[axis]), 0.0, row * (sign / variance))
        ridge = {0.0: (self.top, heading)}
        search = Crossing(-cutoff(axis, start), error, max(sign * (bound - start), 0.0))
        while not search.found:
            distance = search.distance
            known = min(ridge, key=lambda d: abs(d - distance))
            point, heading = ridge[known]
            # The later guesses are for a ridge that runs into invalid points.
            for guess in point + (distance - known) * heading, point.copy(), self.top.copy():
                guess[axis] = start + sign * distance
                best, height = yield steer(axis, self._inside(guess))
                if height > -INF:
                    ridge[distance] = best, (best - self.top) / distance
                    break
            root = (2.0 * max(self.peak - height, 0.0)) ** 0.5
            search.tell(root - cutoff(axis, best.item(axis)))
        return bound if search.distance == search.limit else start + sign * search.distance
