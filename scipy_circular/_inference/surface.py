"""A log-likelihood about its maximum: its curvature, and its profiles."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial

import numpy as np
from scipy.optimize import brentq

from .._core.elementwise import INF, NAN, Real
from .scales import Scale

# In units of about one standard error, where neither rounding nor the fourth derivative tells.
_STEP = 0.01
_MAX_STEPS = 100
# Newton's own forecast of a gain this small is good to many digits.
_LAST_GAIN = 1e-5
_SECANT_STEPS = 12
_LAST_STRIDE = 2e-3
# An end this many times further out than a parabola's may lie beyond a nearer one.
_MAX_STRETCH = 2.5

# Maps an axis and a value on it to the root deviance at which an interval ends.
Cutoff = Callable[[int, float], float]


@cache
def _stencil(size: int) -> tuple[Real, Real, Real]:
    """Return the steps that second differences need, and the two axes of each diagonal step."""
    first, second = np.triu_indices(size, 1)
    axes = np.eye(size)
    steps = np.vstack([axes, axes[first] + axes[second]])
    return _STEP * np.vstack([np.zeros((2, size)), steps, -steps]), first, second


def _bfgs(inverse: Real, moves: Real, falls: Real) -> Real:
    """Update inverse informations, given how far the slopes fell over each move, if they did."""
    bend = np.vecdot(moves, falls)[:, None]
    scaled = np.where(bend > 0.0, moves / bend, 0.0)
    image = np.vecdot(inverse, falls[:, None])
    lever = 0.5 * (bend + np.vecdot(falls, image)[:, None]) * scaled - image
    change = lever[:, :, None] * scaled[:, None]
    return inverse + change + change.mT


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

    def _local(self, point: Real, axes: Real) -> tuple[float, Real, Real]:
        """Return the height, and its slopes and second derivatives along `axes`, in `units`."""
        size, units = len(axes), self.units[axes]
        steps, first, second = _stencil(size)
        # On a bound, the differences are taken just inside it.
        margin = 1.001 * _STEP * units
        centre = point[axes].clip(self.low[axes] + margin, self.high[axes] - margin)
        points = np.repeat(point[None], len(steps), axis=0)
        points[1:, axes] = centre + steps[1:] * units
        heights = self.height(points)
        up, down = (heights[2:] - heights[1]).reshape(2, -1)
        bends = (up + down) / _STEP**2
        hessian = np.diag(bends[:size])
        mixed = 0.5 * (bends[size:] - bends[first] - bends[second])
        hessian[first, second] = hessian[second, first] = mixed
        slopes = (up - down)[:size] / (2.0 * _STEP) + hessian @ ((point[axes] - centre) / units)
        return float(heights[0]), slopes, hessian

    @cached_property
    def interior(self) -> Real:
        """The axes on which the maximum is not at a bound."""
        margin = 1e-6 * self.units
        return np.flatnonzero((self.top > self.low + margin) & (self.top < self.high - margin))

    @cached_property
    def covariance(self) -> Real:
        """The inverse of the observed information; NaN for an axis that is flat or at a bound."""
        axes = self.interior
        information = -self._local(self.top, axes)[2]
        kept = ~(abs(np.diag(information)) < 1e-7)
        axes, information = axes[kept], information[np.ix_(kept, kept)]
        covariance = np.full((len(self.top),) * 2, NAN)
        if np.isfinite(information).all() and np.all(np.linalg.eigvalsh(information) > 0.0):
            units = self.units[axes]
            covariance[np.ix_(axes, axes)] = np.linalg.inv(information) * np.outer(units, units)
        return covariance

    def summit(self, point: Real, axes: Real, least: float = _LAST_GAIN) -> tuple[Real, float]:
        """Climb along `axes` by Newton's method within the bounds; return the point and height."""
        height, slopes, hessian = self._local(point, axes)
        radius = 4.0
        for _ in range(_MAX_STEPS):
            at_bound = np.where(slopes < 0.0, (point <= self.low)[axes], (point >= self.high)[axes])
            (free,) = (~at_bound).nonzero()
            if not free.size or not np.isfinite(hessian).all() or radius < 1e-4:
                break
            bends, frame = np.linalg.eigh(hessian[free][:, free])
            step = frame @ (slopes[free] @ frame / np.maximum(abs(bends), 1e-7))
            gain, length = 0.5 * slopes[free] @ step, np.sqrt(step @ step)
            trial = point.copy()
            trial[axes[free]] += step * np.minimum(1.0, radius / length) * self.units[axes[free]]
            if not gain > least:
                return point, height + gain
            trial, length = self._inside(trial), min(length, radius)
            local = self._local(trial, axes)
            if local[0] > height:
                point, (height, slopes, hessian) = trial, local
                radius = max(radius, 2.0 * length)
            else:
                radius = 0.25 * length
        return point, height

    def profile_ends(self, axes: list[int], cutoff: Cutoff) -> Real:
        """Return both values on each axis at which the root of the profile deviance is `cutoff`."""
        along, signs = np.repeat(axes, 2), np.tile([-1.0, 1.0], len(axes))
        ends = self._solve_ends(along, signs, cutoff)
        for i in np.flatnonzero(np.isnan(ends)):
            ends[i] = self._walk(along[i], signs[i], partial(cutoff, along[i]))
        return ends.reshape(-1, 2)

    def _solve_ends(self, along: Real, signs: Real, cutoff: Cutoff) -> Real:
        """Seek all the ends at once, each step climbing to its ridge and moving along it.

        An end is NaN if a bound, or a shape far from a parabola, gets in the way.
        """
        size, units = len(self.top), self.units
        ends, live = np.full(len(along), NAN), np.arange(len(along))
        if np.isnan(self.covariance).any():
            return ends
        # All in `units`, from the top. Each end learns its own inverse information.
        inverse = np.repeat((self.covariance / np.outer(units, units))[None], len(live), axis=0)
        errors = np.sqrt(inverse[live, along, along])
        reach = errors * [cutoff(axis, self.top[axis]) for axis in along]
        offsets = inverse[live, along] * (signs * reach / errors**2)[:, None]
        stencil = _STEP * np.vstack([np.zeros(size), np.eye(size), -np.eye(size)])
        halves = np.array([0.5 * scale.period or INF for scale in self.scales])
        low, high = (
            np.maximum(self.low, self.top - halves),
            np.minimum(self.high, self.top + halves),
        )
        moves = before = np.zeros_like(offsets)
        for _ in range(_SECANT_STEPS):
            points = self.top + units * (offsets[:, None] + stencil)
            stretch = offsets[np.arange(len(live)), along[live]] * signs[live] / reach[live]
            going = ((points > low) & (points < high)).all(axis=(1, 2))
            going &= (stretch > 0.0) & (stretch < _MAX_STRETCH) & np.isnan(ends[live])
            if not going.all():
                state = live, points, offsets, inverse, moves, before
                live, points, offsets, inverse, moves, before = (part[going] for part in state)
                if not live.size:
                    break
            rows, axes = np.arange(len(live)), along[live]
            heights = self.height(points.reshape(-1, size)).reshape(len(live), -1)
            slopes = (heights[:, 1 : size + 1] - heights[:, size + 1 :]) / (2.0 * _STEP)
            inverse, before = _bfgs(inverse, moves, before - slopes), slopes
            newton, variances = np.vecdot(inverse, slopes[:, None]), inverse[rows, axes, axes]
            ridge = inverse[rows, axes] / variances[:, None]
            back = newton[rows, axes]
            climb = newton - ridge * back[:, None]
            gain = 0.5 * np.vecdot(slopes, climb)
            root = np.sqrt(2.0 * (self.peak - heights[:, 0] - gain))
            values = points[rows, 0, axes]
            goal = np.array(list(map(cutoff, axes.tolist(), values.tolist())))
            stride = (root - goal) * root * variances / back
            done = (abs(stride) < _LAST_STRIDE) & (gain < _LAST_GAIN) & (back * signs[live] < 0.0)
            ends[live[done]] = (values + stride * units[axes])[done]
            moves = climb + ridge * stride[:, None]
            offsets = offsets + moves
        return ends

    def _walk(self, axis: int, sign: float, cutoff: Callable[[float], float]) -> float:
        """Follow the ridge out from the top, until it brackets the end or meets a bound."""
        start, period = float(self.top[axis]), self.scales[axis].period
        bound = self.high[axis] if sign > 0.0 else self.low[axis]
        limit = 0.5 * period if period else abs(bound - start)
        others = np.delete(np.arange(len(self.top)), axis)
        ridge = {0.0: self.top}
        excesses = {0.0: -cutoff(start)}

        def excess(distance: float) -> float:
            if distance not in excesses:
                known = min(ridge, key=lambda d: abs(d - distance))
                stretch = min(distance / known, 2.0) if known else 0.0
                for guess in self.top + stretch * (ridge[known] - self.top), ridge[known].copy():
                    guess[axis] = start + sign * distance
                    point, height = self.summit(self._inside(guess), others)
                    if height > -INF:
                        break
                else:
                    return INF
                ridge[distance] = point
                root = (2.0 * max(self.peak - height, 0.0)) ** 0.5
                excesses[distance] = root - cutoff(float(point[axis]))
            return excesses[distance]

        unit = float(self.units[axis])
        near, stride = 0.0, -excesses[0.0] * unit
        while near < limit and stride > 1e-9 * unit:
            far = min(near + stride, limit)
            if (over := excess(far)) == INF:
                stride = 0.25 * (far - near)
            elif over >= 0.0:
                found = brentq(lambda d: min(excess(d), 1e3), near, far, xtol=1e-5 * unit)
                return start + sign * float(found)
            else:
                rise = (over - excesses[near]) / (far - near)
                # Aim a little past where the line through the last two points crosses.
                aim = -1.2 * over / rise if rise > 0.0 else INF
                near, stride = far, min(max(aim, 0.01 * far), 2.0 * stride, 2.0 * far)
        return float(bound) if near == limit and not period else start + sign * near
