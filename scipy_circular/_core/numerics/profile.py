"""The ends of profile intervals, found by walking out along the ridges of a log-likelihood."""

from collections.abc import Callable, Generator
from typing import Any, NamedTuple

import numpy as np

from ..elementwise import INF, NAN, Real
from .newton import MAX_STEPS, best_in_group
from .roots import Crossing
from .surface import Surface
from .walls import last_inside

# Newton's own forecast of a gain this small is good to several digits.
_LAST_GAIN = 2e-4
# In standard errors. A longer step could leave the ridge for another.
_LONGEST = 4.0
# In standard errors, the distances at which to look for a valid point beside an invalid one.
_RUNGS = np.concatenate([4.0 ** np.arange(-10.0, -2.0), 2.0 ** np.arange(-4.0, 4.0, 0.5)])
# In root deviance. A ridge that is no higher than this above another is the same one.
_SAME_RIDGE = 1e-3
_MAX_RIDGES = 6
# A climb that gets this far above the peak is on its way up a spike, which has no top.
_SPIKE = 0.1
# A stride may only have overshot into a spike, so it is shortened this often.
_RETREATS = 3
# Only the flank of a spike takes more steps than this to climb.
_RUGGED_STEPS = 30
# A root deviance that misses by the first, within the second in standard errors, has jumped.
_JUMP, _JUMP_WIDTH = 0.1, 3e-3

# Maps an axis and a value on it to the root deviance at which an interval ends.
type Cutoff = Callable[[int, float], float]
# Maps an axis and a point to rows with the same value on that axis, which may lie on other ridges.
type Forks = Callable[[int, Real], Real]


class _Place(NamedTuple):
    """A point on a ridge, on the way out along an axis in the direction of a sign."""

    axis: int
    sign: float
    point: Real
    height: float = NAN


class Profile:
    """The highest values of a surface with one axis held.

    A `rugged` surface has many narrow ridges, and spikes that rise without limit.
    """

    def __init__(self, surface: Surface, cutoff: Cutoff, forks: Forks, rugged: bool) -> None:
        self.surface, self.cutoff, self.forks, self.rugged = surface, cutoff, forks, rugged
        self._spike = surface.peak + _SPIKE if rugged else INF

    def ends(self, axes: list[int]) -> Real:
        """Return both values on each axis at which the root of the deviance is the cutoff.

        Each is found on one ridge. If another is higher there, the walk goes on along that.
        """
        ends, top, peak = np.full((len(axes), 2), NAN), self.surface.top, self.surface.peak
        if not abs(peak) < INF:
            return ends
        places = [_Place(axis, sign, top, peak) for axis in axes for sign in (-1.0, 1.0)]
        for _ in range(_MAX_RIDGES):
            arrivals = self._in_step(places)
            for axis, sign, point, _height in arrivals:
                ends[axes.index(axis), int(sign > 0.0)] = point[axis]
            if not (places := self._higher_ridges(arrivals)):
                break
        return ends

    def _climb(self, places: list[_Place], starts: list[Real], last_gain: float) -> list[_Place]:
        """Return the best top from each place's starts: a spike only if all lead to one."""
        surface, owners = self.surface, np.arange(len(places)).repeat(list(map(len, starts)))
        held = np.array([place.axis for place in places])[owners, None]
        tops, heights = surface.climb(
            np.concatenate(starts),
            last_gain,
            self._spike + _SPIKE,
            free=held != np.arange(len(surface.top)),
            longest=_LONGEST * surface.errors,
            max_steps=_RUGGED_STEPS if self.rugged else MAX_STEPS,
        )
        if len(tops) > len(places):
            best = best_in_group(owners, np.where(heights > self._spike, -1e300, heights))
            tops, heights = tops[best], heights[best]
        found = zip(places, tops, heights.tolist(), strict=True)
        return [_Place(place.axis, place.sign, top, height) for place, top, height in found]

    def _overshoot(self, place: _Place) -> float:
        """Return the root deviance less its cutoff, which is negative inside the interval."""
        root = (2.0 * max(self.surface.peak - place.height, 0.0) / self.surface.excess) ** 0.5
        return root - self.cutoff(place.axis, place.point.item(place.axis))

    def _bound(self, place: _Place) -> float:
        scale = self.surface.scales[place.axis]
        if scale.period:
            return self.surface.top.item(place.axis) + place.sign * 0.5 * scale.period
        return scale.high if place.sign > 0.0 else scale.low

    def _in_step(self, places: list[_Place]) -> list[_Place]:
        """Walk from all the places at once, as a call for many points costs little more."""
        walks, arrivals = list(map(self._walk, places)), list(places)
        replies: dict[int, Any] = dict.fromkeys(range(len(walks)))
        # The first points only aim the second, so they may be rough.
        last_gain = 100.0 * _LAST_GAIN
        while True:
            guesses = {}
            for i, reply in replies.items():
                try:
                    guesses[i] = walks[i].send(reply)
                except StopIteration as arrival:
                    arrivals[i] = arrival.value
            if not guesses:
                return arrivals
            tops = self._climb([places[i] for i in guesses], list(guesses.values()), last_gain)
            replies, last_gain = dict(zip(guesses, tops, strict=True)), _LAST_GAIN

    def _higher_ridges(self, ends: list[_Place]) -> list[_Place]:
        """Return places that are level with these ends on their axes, but inside the interval."""
        places, starts = [], []
        for end in ends:
            if end.point[end.axis] != self._bound(end) and len(
                others := self.forks(end.axis, end.point)
            ):
                places.append(end)
                starts.append(np.vstack([end.point, others]))
        tops = self._climb(places, starts, _LAST_GAIN) if places else []
        return [x for x in tops if x.height <= self._spike and self._overshoot(x) < -_SAME_RIDGE]

    def _aim(self, first: _Place) -> tuple[float, Real]:
        """Return the standard error on a walk's axis, and the slope of the ridge if it is known."""
        surface, axis = self.surface, first.axis
        error, heading = surface.errors.item(axis), np.zeros(len(first.point))
        if (variance := surface.covariance.item(axis, axis)) > 0.0:
            error = min((variance * surface.excess) ** 0.5, max(error, surface.scales[axis].reach))
            if first.point is surface.top:
                row = surface.covariance[axis]
                heading = np.where(np.isnan(row), 0.0, row * (first.sign / variance))
        return error, heading

    def _walk(self, first: _Place) -> Generator[Real, _Place, _Place]:
        """Follow a ridge outwards, and return the end of the interval on it.

        It yields rows of guesses, and is sent the best place with their value on the axis.
        """
        surface, (axis, sign, origin, _) = self.surface, first
        start, bound, (error, heading) = origin.item(axis), self._bound(first), self._aim(first)
        ridge, retreats = {0.0: (origin, heading)}, 0
        search = Crossing(self._overshoot(first), error, max(sign * (bound - start), 0.0))

        def along(known: float, distance: float) -> Real:
            point, heading = ridge[known]
            return point + (distance - known) * heading

        def end_at(value: float) -> _Place:
            point = ridge[search.below][0].copy()
            point[axis] = value
            return _Place(axis, sign, point)

        while not search.found:
            distance, last = search.distance, ridge[search.below][0]
            rows = [along(min(ridge, key=lambda d: abs(d - distance)), distance)]
            if self.rugged:  # The nearest point may have slipped on to a lower ridge.
                rows += [along(search.below, distance), last]
            guesses = np.array(rows)
            guesses[:, axis] = start + sign * distance
            best = yield (guesses := surface.inside(guesses))
            if best.height == -INF:
                guess = self._furthest_valid(last, guesses[0], axis)
                if guess[axis] != start + sign * distance:
                    distance = sign * (guess.item(axis) - start)
                    if distance - search.below < 1e-7 * surface.errors[axis]:
                        return end_at(guess[axis])
                    search.distance = distance
                best = yield guess[None]
            overshoot = self._overshoot(best)
            if best.height > self._spike:
                if retreats == _RETREATS:
                    return end_at(bound)  # The ridge itself leads up the spike.
                overshoot, retreats = INF, retreats + 1
            elif best.height > -INF:
                ridge[distance] = best.point, (best.point - origin) / distance
            search.tell(overshoot)
            narrow = search.above - search.below < _JUMP_WIDTH * error
            if self.rugged and narrow and abs(overshoot) > _JUMP:
                return end_at(start + sign * search.above)
        if search.distance == search.limit:
            return end_at(bound)
        narrowing = surface.excess**0.5 if surface.covariance[axis, axis] > 0.0 else 1.0
        return end_at(start + sign * search.distance / narrowing)

    def _furthest_valid(self, good: Real, bad: Real, axis: int) -> Real:
        """Return a valid point, as far on `axis` from `good` towards `bad` as there is one."""
        surface = self.surface
        others = np.diag(surface.errors)[np.arange(len(good)) != axis]
        moves = (_RUNGS[:, None, None] * np.vstack([others, -others])).reshape(-1, len(good))
        moves = np.vstack([np.zeros(len(good)), moves])
        level: Real = np.where(np.arange(len(good)) == axis, bad, good)

        # A valid point has no likelihood if it leaves an observation outside the law's support.
        cheap = surface.valid if surface.valid and not surface.valid(bad[None]).item() else None

        def exists(points: Real, _: Real = None) -> Real:
            return cheap(points) if cheap else surface.height(points) > -INF

        def beside(point: Real) -> Real:
            points = surface.inside(point + moves)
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
