"""The fit of any circular family: many starts, a climb from each, and the best sound top."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..._core.blocks import BLOCK
from ..._core.data.sample import Sample
from ..._core.elementwise import INF, PI, Real, remainder, select
from ..._core.numerics.differences import Function
from ..._core.numerics.maximise import box, maximise
from ..._core.numerics.newton import best_in_group
from ..._core.numerics.tangent import cos_sin
from .log_likelihood import log_terms, mean_log_likelihood
from .obstacles import FINE, NO_START, OVERFLOW, SPIKE
from .reduction import binned, merged
from .space import Space
from .starts import Starts, direction_starts, grid_starts, guessed_starts

# A sample with more distinct angles than this is searched in bins, and only finished exactly.
_LONG = 2500
# Bins misjudge a mean log-likelihood by much less than this.
_BIN_ERROR = 1e-4
# No sound fit is narrower than this part of the gap from its likeliest angle to the next.
_SPIKE = 0.02
_UNDERFLOW = -700.0


def _blocks(sample: Sample, count: int) -> list[slice]:
    step = max(1, BLOCK // len(sample.angles))
    return [slice(first, first + step) for first in range(0, count, step)]


class Search:
    """`fixed` and `guesses` hold the shapes and the direction in radians, or None.

    A user's `optimizer` replaces the climbs. It sees the parameters times their `units`.
    """

    def __init__(
        self,
        family: Any,
        fixed: Sequence[float | None],
        by_moments: bool,
        guesses: Sequence[Any],
        optimizer: Callable[..., Real] | None,
        units: Sequence[float],
    ) -> None:
        self.family, self.space = family, Space(family, fixed)
        self.by_moments, self.guesses = by_moments, guesses
        self.optimizer, self.units = optimizer, np.array(units)[self.space.free]

    def fit(self, sample: Sample) -> tuple[Sequence[Real], Real]:
        """Return each shape and the direction for each sample of a batch, and its obstacle."""
        length, count = sample.angles.shape
        if count > 1 and length <= _LONG:
            tops, causes = self._best(sample, sample)
        else:
            found = [self._one(select(sample, [i])) for i in range(count)]
            tops, causes = map(np.concatenate, zip(*found, strict=True))
        tops[self.space.lost(tops)] = 0.0
        values = self.space.natural(tops)
        if hasattr(self.family, "check") and (fine := np.flatnonzero(causes == FINE)).size:
            self.family.check(*(float(select(shape, fine[0])) for shape in values[:-1]))
        return values, causes

    def _one(self, sample: Sample) -> tuple[Real, Real]:
        return self._best(merged(sample), sample)

    def _best(self, sample: Sample, as_given: Sample, thorough: bool = False) -> tuple[Real, Real]:
        """Return the highest top of each sample that is not a spike, and its obstacle."""
        space, count = self.space, sample.angles.shape[1]
        samples, tops = self.starts(sample, as_given, thorough)
        if not samples.size:
            return np.zeros((count, len(space.free))), np.full(count, NO_START)
        if self.optimizer is not None:
            samples, tops, heights = self._by_optimizer(sample, as_given, samples, tops)
        else:
            long = len(sample.angles) > _LONG and sample.half_widths is None
            if long and space.free_shapes and not self.by_moments:
                samples, tops = self._rough_tops(binned(sample), samples, tops)
            tops, heights = self._climb(sample, samples, tops)

        causes, points = np.full(count, NO_START), np.zeros((count, len(space.free)))
        samples, tops, heights = (x[heights > -INF] for x in (samples, tops, heights))
        likelihood = space.free_shapes and not self.by_moments and samples.size
        tied = self._spikes(sample, samples, tops) if likelihood else np.zeros(samples.size)
        if tied.any() and hasattr(self.family, "starts"):
            # Where the main slope leads to a spike, a lesser top off to its side is no estimate.
            sound = (tied > 0.0) | (heights >= self._least_height(sample, as_given)[samples])
            samples, tops, heights, tied = (x[sound] for x in (samples, tops, heights, tied))
        # Many families can put a spike on any one angle, and still have a sound maximum elsewhere.
        best = best_in_group(samples, np.where(tied > 0.0, -INF, heights))
        points[samples[best]] = self._unwound(sample, samples[best], tops[best])
        causes[samples[best]] = np.where(tied[best] > 0.0, SPIKE, FINE)
        failed = causes != FINE
        causes[samples[tied >= 0.5]], failed[samples[tied >= 0.5]] = SPIKE, False
        if likelihood and (fine := np.flatnonzero(causes == FINE)).size:
            causes[fine[self._overflows(sample, fine, points[fine])]] = OVERFLOW
        if failed.any() and space.free_shapes and not thorough and self.optimizer is None:
            again = select(sample, failed), select(as_given, failed)
            points[failed], causes[failed] = self._best(*again, thorough=True)
        return points, causes

    def starts(self, sample: Sample, as_given: Sample, thorough: bool = False) -> Starts:
        """Return valid starts, those that the user or the family chose first."""
        space, count, found = self.space, sample.angles.shape[1], []
        if any(self.guesses[i] is not None for i in space.free):
            found.append(guessed_starts(space, sample, self.guesses))
        if not self.by_moments and hasattr(self.family, "starts"):
            each = np.arange(count)
            found += [(each, space.working(x, count)) for x in self.family.starts(as_given)]
        if space.free_shapes:
            found.append(grid_starts(space, sample, thorough))
        else:
            found.append(direction_starts(self.family(*space.fixed[:-1]), sample))
        samples, points = map(np.concatenate, zip(*found, strict=True))
        points = points.clip(*box(space.scales)[:2])
        good = np.isfinite(points).all(axis=1) & space.valid(points)
        return samples[good], points[good]

    # Climbing.

    def _height(self, sample: Sample, samples: Real) -> Function:
        def log_likelihood(points: Real, rows: Real) -> Real:
            law, directions = self.space.laws(points)
            return mean_log_likelihood(law, sample, samples[rows], directions)

        if not self.by_moments:
            return log_likelihood
        # Each moment gives two equations, and there must be one for each free parameter.
        orders = np.arange(1.0, math.ceil(len(self.space.free) / 2) + 1.0).tolist()
        waves = [sample.means(lambda x, p=p: cos_sin(p * x)) for p in orders]

        def closeness(points: Real, rows: Real) -> Real:
            law, directions = self.space.laws(points)
            gaps = (
                law.trig_moment(p) * np.exp(1j * p * directions) - (c + 1j * s)[samples[rows]]
                for p, (c, s) in zip(orders, waves, strict=True)
            )
            return -sum(abs(gap) ** 2 for gap in gaps)

        return closeness

    def _score(self, sample: Sample, samples: Real) -> Function | None:
        space = self.space
        exact = sample.half_widths is None and not self.by_moments
        if not exact or getattr(self.family, "score", None) is None:
            return None

        def terms(angles: Real, law: Any, directions: Real) -> list[Real]:
            *by_shapes, by_angle = law.score(angles - directions)
            return [np.broadcast_to([*by_shapes, -by_angle][i], angles.shape) for i in space.free]

        def score(points: Real, rows: Real) -> Real:
            slopes = select(sample, samples[rows]).means(terms, *space.laws(points))
            stretches = [
                (scale.natural(z + 1e-6) - scale.natural(z - 1e-6)) / 2e-6
                for scale, z in zip(space.scales, points.T, strict=True)
            ]
            return np.transpose(slopes) * np.transpose(stretches)

        return score

    def _climb(self, sample: Sample, samples: Real, starts: Real) -> tuple[Real, Real]:
        space = self.space

        def climb(samples: Real, starts: Real) -> tuple[Real, Real]:
            return maximise(
                self._height(sample, samples),
                starts,
                space.scales,
                valid=space.valid if space.free_shapes else None,
                score=self._score(sample, samples),
                last_gain=1e-18 if self.by_moments else None,
            )

        tops, heights = climb(samples, starts)
        # A direction that means nothing has no slope, though the way on may lie opposite.
        lost = space.lost(tops)
        if (stuck := np.flatnonzero(lost.any(axis=1))).size:
            again, higher = climb(samples[stuck], (tops + PI * lost)[stuck])
            gained = higher > heights[stuck] + 1e-14
            tops[stuck[gained]], heights[stuck[gained]] = again[gained], higher[gained]
        return tops, heights

    def _rough_tops(self, bins: Sample, samples: Real, starts: Real) -> Starts:
        """Return the distinct tops that may be the highest, for one sample in bins."""
        tops, heights = self._climb(bins, samples, starts)
        sound = heights > -INF
        if sound.any():
            sound[sound] = self._spikes(bins, samples[sound], tops[sound]) == 0.0
        if not sound.any():
            return samples, starts
        best = best_in_group(samples, np.where(sound, heights, -INF), len(samples), _BIN_ERROR)
        best = best[np.diff(heights[best], prepend=INF) < -1e-9]
        return samples[best], tops[best]

    def _by_optimizer(
        self, sample: Sample, as_given: Sample, samples: Real, starts: Real
    ) -> tuple[Real, Real, Real]:
        """Call the user's optimizer as SciPy does, once for each sample, from its first start."""
        assert self.optimizer is not None
        space, height = self.space, self._height(sample, np.arange(sample.angles.shape[1]))
        size = 1.0 if self.by_moments else len(as_given.angles)

        def point(theta: Real) -> Real:
            values = np.zeros(len(space.fixed))
            values[space.free] = theta / self.units
            return space.working(values.tolist(), 1)

        samples, firsts = np.unique(samples, return_index=True)
        tops, heights = starts[firsts], np.empty(len(samples))
        for i, row in enumerate(samples[:, None]):

            def loss(theta: Real, *_: Any, row: Real = row) -> float:
                at = point(theta)
                value = -size * height(at, row).item() if space.valid(at).item() else INF
                return value if abs(value) < INF else INF

            natural = space.natural(tops[i : i + 1])
            guess = np.concatenate([natural[j] for j in space.free]) * self.units
            data = as_given.angles[:, row.item()]
            theta = np.asarray(self.optimizer(loss, guess, args=(data,), disp=0), dtype=float)
            tops[i], heights[i] = point(theta)[0], -loss(theta)
        return samples, tops, heights

    def _unwound(self, sample: Sample, samples: Real, tops: Real) -> Real:
        """Take whole turns off a shape wherever they change nothing, as for an undeclared angle."""
        space, rows = self.space, np.arange(len(tops))
        for axis, scale in enumerate(space.scales[: space.free_shapes]):
            values = scale.natural(tops[:, axis])
            if space.parameters[axis].is_bounded or not (abs(values) > PI).any():
                continue
            turned, height = tops.copy(), self._height(sample, samples)
            turned[:, axis] = scale.working(remainder(values))
            if (same := rows[space.valid(turned)]).size:
                same = same[abs(height(turned[same], same) - height(tops[same], same)) < 1e-13]
                tops[same] = turned[same]
        return tops

    # Tops that are no estimates.

    def _terms(self, sample: Sample, samples: Real, points: Real) -> tuple[Real, Real, Real]:
        """Return, at each point, the least term, the greatest log density and its place."""
        least, greatest = np.empty((2, len(points)))
        places = np.empty(len(points), dtype=np.intp)
        for part in _blocks(sample, len(points)):
            chosen = select(sample, samples[part])
            terms = log_terms(chosen.angles, chosen.half_widths, *self.space.laws(points[part]))
            least[part] = terms.min(axis=0)
            if chosen.half_widths is not None:
                terms[chosen.half_widths > 0.0] = -INF
            greatest[part] = terms.max(axis=0)
            places[part] = terms.argmax(axis=0)
        return least, greatest, places

    def _least_height(self, sample: Sample, as_given: Sample) -> Real:
        """Return each sample's height at the family's first start, less a margin for rounding."""
        least = np.full(count := sample.angles.shape[1], -INF)
        for start in self.family.starts(as_given)[:1]:
            points = self.space.working(start, count)
            if (good := np.flatnonzero(self.space.valid(points))).size:
                least[good] = self._height(sample, np.arange(count))(points[good], good) - 1e-9
        return np.fmax(least, -INF)

    def _spikes(self, sample: Sample, samples: Real, tops: Real) -> Real:
        """Return the weight of the angle on which each top has closed in; 0 if there is none."""
        tied = np.zeros(len(tops))
        if sample.half_widths is not None and sample.half_widths.all():
            return tied  # Probabilities are bounded.
        _, peaks, places = self._terms(sample, samples, tops)
        for part in _blocks(sample, len(tops)):
            chosen = select(sample, samples[part])
            angles = np.take_along_axis(chosen.angles, places[None, part], axis=0)[0]
            gaps = abs(remainder(chosen.angles - angles))
            apart = gaps > chosen.rounding
            (away,) = chosen.means(lambda apart: [1.0 * apart], of=apart)
            width = _SPIKE * np.where(apart, gaps, PI).min(axis=0) * np.sqrt(away)
            law, directions = self.space.laws(tops[part])
            beside = law.logpdf(angles - directions + np.outer([-1.0, 1.0], width)).max(axis=0)
            tied[part] = (1.0 - away) * ((beside < peaks[part] - 0.5) | ~apart.any(axis=0))
        return tied

    def _overflows(self, sample: Sample, samples: Real, tops: Real) -> Real:
        """Tell which tops lie beside valid shapes at which the density cannot be computed."""
        space, failed = self.space, np.zeros(len(tops), dtype=bool)
        if sample.half_widths is not None or not hasattr(self.family, "check"):
            return failed
        moves = 1e-5 * np.eye(space.free_shapes, len(space.free))
        points = (tops[:, None] + np.vstack([moves, -moves])).reshape(-1, len(space.free))
        owners, good = np.arange(len(tops)).repeat(2 * len(moves)), space.valid(points)
        least, greatest, _ = self._terms(sample, samples[owners[good]], points[good])
        # A density of zero is sound beyond the end of a support, but not after one of 1e-305.
        faint = self._terms(sample, samples, tops)[0][owners[good]] < _UNDERFLOW
        failed[owners[good][~np.isfinite(greatest) | ((least == -INF) & faint)]] = True
        return failed
