"""A log-likelihood about its maximum: its curvature, and its profiles."""

from collections.abc import Callable, Generator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..elementwise import EPS, INF, NAN, Real
from ..scales import Scale
from .differences import derivatives
from .maximise import Region, Valid, box, maximise
from .roots import Crossing
from .walls import last_inside

# Curvature is measured as if the weights made the log-likelihood this large, so that rounding
# is the same for any scale of weights.
_NOMINAL = 100.0
# In `units`, where neither rounding nor the fourth derivative tells.
_STEP = 0.01
_FLAT = 1e-7
# Rounding hides a fall of 1 in a log-likelihood that is larger than this.
_LARGEST = 1e12
_MAX_STEPS = 40
# Newton's own forecast of a gain this small is good to several digits.
_LAST_GAIN = 2e-4
# In standard errors. A longer step could leave the ridge for another.
_LONGEST = 4.0
# In standard errors, the distances at which to look for a valid point beside an invalid one.
_RUNGS = np.concatenate([4.0 ** np.arange(-10.0, -2.0), 2.0 ** np.arange(-4.0, 4.0, 0.5)])

# Maps an axis and a value on it to the root deviance at which an interval ends.
type Cutoff = Callable[[int, float], float]
# Maps an axis and a point to one with the same value on that axis, on the highest ridge known.
type Steer = Callable[[int, Real], Real]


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
        self._excess = max(1.0, self.size / _LARGEST)

    def _inside(self, points: Real) -> Real:
        return np.minimum(np.maximum(points, self.low), self.high)

    def _height(self, points: Real, _: Real) -> Real:
        return self.height(points)

    @cached_property
    def units(self) -> Real:
        """The distance along each axis over which the nominal log-likelihood falls by a half."""
        units, longest, fall = 0.1 * self.reach, self.reach, 0.5 * self.size / _NOMINAL
        for _ in range(_MAX_STEPS):
            points = self._inside(self.top + np.vstack([np.diag(units), -np.diag(units)]))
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
    def _errors(self) -> Real:
        """Roughly the standard error on each axis, with the others held."""
        shrunk = self.units * (_NOMINAL * self._excess / self.size) ** 0.5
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

    def _climb(self, starts: Real, last_gain: float, **options: Any) -> tuple[Real, Real]:
        return maximise(
            self._height,
            starts,
            self.scales,
            valid=self.valid,
            size=self.size,
            units=self.units * _NOMINAL**0.5,
            last_gain=max(last_gain * self._excess, 1e-15 * self.size),
            **options,
        )

    def summit(self, last_gain: float) -> tuple[Real, float]:
        """Climb from a `top` that is only a guess; return the true one, and its height."""
        (point,), (height,) = self._climb(self.top[None], last_gain)
        return point, height

    def profile_ends(self, axes: list[int], cutoff: Cutoff, steer: Steer) -> Real:
        """Return both values on each axis at which the root of the profile deviance is `cutoff`."""
        ends = np.full(2 * len(axes), NAN)
        if not abs(self.peak) < INF:
            return ends.reshape(-1, 2)
        walks = [self._walk(axis, sign, cutoff, steer) for axis in axes for sign in (-1.0, 1.0)]
        free = np.repeat(axes, 2)[:, None] != np.arange(len(self.top))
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
            longest = _LONGEST * self._errors
            tops, heights = self._climb(starts, last_gain, free=moving, longest=longest)
            last_gain = _LAST_GAIN
            replies = dict(zip(guesses, zip(tops, heights.tolist(), strict=True), strict=True))

    def _walk(
        self, axis: int, sign: float, cutoff: Cutoff, steer: Steer
    ) -> Generator[Real, tuple[Real, float], float]:
        """Follow a ridge out from the top, and return the end of the interval on that side.

        It yields guesses, and is sent the best point with the same value on `axis`, and its height.
        """
        scale, start, unit = self.scales[axis], self.top.item(axis), self._errors.item(axis)
        bound = scale.high if sign > 0.0 else scale.low
        if scale.period:
            bound = start + sign * 0.5 * scale.period
        error, heading = unit, np.zeros(len(self.top))
        if (variance := self.covariance.item(axis, axis)) > 0.0:
            error = min((variance * self._excess) ** 0.5, max(unit, scale.reach))
            heading = np.where(np.isnan(row := self.covariance[axis]), 0.0, row * (sign / variance))
        ridge = {0.0: (self.top, heading)}
        search = Crossing(-cutoff(axis, start), error, max(sign * (bound - start), 0.0))
        while not search.found:
            distance = search.distance
            known = min(ridge, key=lambda d: abs(d - distance))
            point, heading = ridge[known]
            guess = point + (distance - known) * heading
            guess[axis] = start + sign * distance
            best, height = yield steer(axis, guess := self._inside(guess))
            if height == -INF:
                last = ridge[search.below][0]
                guess = self._furthest_valid(last, guess, axis)
                if guess[axis] != start + sign * distance:
                    distance = sign * (guess.item(axis) - start)
                    if distance - search.below < 1e-7 * unit:
                        return float(guess[axis])
                    search.distance = distance
                best, height = yield guess
            if height > -INF:
                ridge[distance] = best, (best - self.top) / distance
            root = (2.0 * max(self.peak - height, 0.0) / self._excess) ** 0.5
            search.tell(root - cutoff(axis, best.item(axis)))
        if search.distance == search.limit:
            return bound
        narrowing = self._excess**0.5 if variance > 0.0 else 1.0
        return float(start + sign * search.distance / narrowing)

    def _furthest_valid(self, good: Real, bad: Real, axis: int) -> Real:
        """Return a valid point, as far on `axis` from `good` towards `bad` as there is one."""
        others = np.diag(self._errors)[np.arange(len(good)) != axis]
        moves = (_RUNGS[:, None, None] * np.vstack([others, -others])).reshape(-1, len(good))
        moves = np.vstack([np.zeros(len(good)), moves])
        level: Real = np.where(np.arange(len(good)) == axis, bad, good)

        # A valid point has no likelihood if it leaves an observation outside the law's support.
        cheap = self.valid if self.valid and not self.valid(bad[None]).item() else None

        def exists(points: Real, _: Real = None) -> Real:
            return cheap(points) if cheap else self.height(points) > -INF

        def beside(point: Real) -> Real:
            points = self._inside(point + moves)
            return points[exists(points)]

        for point in bad, level:
            if len(found := beside(point)):
                return found[0]

        def has_room(points: Real, _: Real) -> Real:
            return np.array([len(beside(point)) > 0 for point in points])

        # The test of a whole neighbourhood is costly, so it only brings the last search close.
        rows = np.zeros(1, np.intp)
        close = last_inside(has_room, good[None], level[None], rows, 1e-2, costly=True)[0]
        near = beside(close)[:1] if (close != good).any() else good[None]
        far = np.where(np.arange(len(good)) == axis, bad, near)
        return last_inside(exists, near, far, rows, 0.0, costly=not cheap)[0]
