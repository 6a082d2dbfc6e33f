"""Slopes and second derivatives by differences, with steps that suit the curvature."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ..elementwise import EPS, INF, Real

# Maps points, one a row, and the indices of the climbs that they belong to, to a value for each.
type Function = Callable[[Real, Real], Real]

# In units of curvature, where neither rounding nor the third derivative tells.
STEP = 1e-4
# In those units, a curvature below this is rounding.
FLAT = 1e-7
# The longest unit, as a multiple of an axis's reach.
_WIDEST = 4.0
_RETRIES = 8


@cache
def stencil_of(size: int) -> tuple[Real, Real]:
    """Return steps, and the place of each pair of axes among them.

    They are two of no length, then along each axis and each pair, and then the same backwards.
    """
    first, second = np.triu_indices(size, 1)
    axes = np.eye(size)
    steps = np.vstack([axes, axes[first] + axes[second]])
    pairs = np.zeros((size, size), dtype=np.intp)
    pairs[first, second] = pairs[second, first] = size + np.arange(first.size)
    return np.vstack([np.zeros((2, size)), steps, -steps]), pairs


def derivatives(
    height: Function, points: Real, rows: Real, steps: Real, low: Real, high: Real
) -> tuple[Real, Real, Real]:
    """Return heights, slopes and second derivatives, per step. An axis with no step has none."""
    count, size = points.shape
    stencil, pairs = stencil_of(size)
    # On a bound, the differences are taken just inside it.
    centres = np.minimum(np.maximum(points, low + 1.001 * steps), high - 1.001 * steps)
    probes = centres[:, None] + stencil * steps[:, None]
    probes[:, 0] = points
    still = steps == 0.0
    needed = still @ abs(stencil.T) == 0.0
    needed[:, 0] = shifted = (centres != points).any(axis=1)
    heights = np.zeros(needed.shape)
    heights[needed] = height(probes[needed], rows[needed.nonzero()[0]])
    rises = (heights[:, 2:] - heights[:, 1:2]) * needed[:, 2:]
    up, down = rises.reshape(count, 2, -1).swapaxes(0, 1)
    slopes, bends = 0.5 * (up - down)[:, :size], up + down
    along = bends[:, :size]
    hessians = 0.5 * (bends[:, pairs] - along[:, None] - along[..., None])
    hessians *= ~(still[:, None] | still[..., None])
    hessians.reshape(count, -1)[:, :: size + 1] = along
    if shifted.any():
        slopes += np.vecdot(hessians, ((points - centres) / (steps + still))[:, None])
    return np.where(shifted, heights[:, 0], heights[:, 1]), slopes, hessians


def _from_score(
    height: Function, score: Function, points: Real, rows: Real, steps: Real, high: Real
) -> tuple[Real, Real, Real]:
    """Do the same from an exact gradient, which needs one more point for each axis."""
    count, size = points.shape
    signs = np.where(points + steps > high, -1.0, 1.0)
    probes = points[:, None] + np.eye(size + 1, size, -1) * (signs * steps)[:, None]
    scores = score(probes.reshape(-1, size), rows.repeat(size + 1)).reshape(probes.shape)
    scores = np.where(steps[:, None] > 0.0, scores * steps[:, None], 0.0)
    changes = (scores[:, 1:] - scores[:, :1]) * signs[..., None]
    return height(points, rows), scores[:, 0], 0.5 * (changes + changes.swapaxes(1, 2))


class Differences:
    """Gives `ascend` its derivatives, and remembers what each climb has met at its best point.

    Attributes
    ----------
    units
        For each climb and axis, the distance over which the curvature changes the height by a
        half. It is 0 on an axis that is held.
    blocked
        Whether there are invalid points within a step. There are no derivatives then, so the
        climb stops.
    """

    def __init__(
        self,
        height: Function,
        score: Function | None,
        low: Real,
        high: Real,
        units: Real,
        reach: Real,
    ) -> None:
        self.height, self.score = height, score
        self.low, self.high = low, high
        self.units = units.copy()
        self.widest = np.minimum(_WIDEST * reach, 0.1 * (high - low) / STEP) * (units > 0.0)
        self.best = np.full(len(units), -INF)
        self.blocked = np.zeros(len(units), dtype=bool)

    def __call__(self, points: Real, rows: Real) -> tuple[Real, Real, Real]:
        return self._local(points, rows, _RETRIES)

    def _local(self, points: Real, rows: Real, retries: int) -> tuple[Real, Real, Real]:
        widest, low, high = self.widest[rows], self.low[rows], self.high[rows]
        finest = (16.0 * EPS / STEP) * abs(points)
        units = np.minimum(np.maximum(self.units[rows], finest), widest)
        steps = (points + STEP * units) - points
        if self.score is None:
            local = derivatives(self.height, points, rows, steps, low, high)
        else:
            local = _from_score(self.height, self.score, points, rows, steps, high)
        heights, slopes, hessians = local
        blocked = ~np.isfinite(hessians.sum(axis=(1, 2)))
        slopes[blocked] = hessians[blocked] = 0.0

        bends = hessians.reshape(len(points), -1)[:, :: points.shape[1] + 1]
        suited = units * np.minimum(STEP / np.sqrt(abs(bends)), 10.0).clip(1e-3)
        better = heights >= self.best[rows]
        self.best[rows[better]], self.blocked[rows[better]] = heights[better], blocked[better]
        better &= ~blocked
        self.units[rows[better]] = np.minimum(suited, widest)[better]

        bends -= FLAT * STEP**2
        per_step = np.where(steps > 0.0, 1.0 / steps, 0.0)
        slopes *= per_step
        hessians *= per_step[:, None] * per_step[..., None]

        coarse = better & (np.maximum(suited, finest) < 0.03 * units).any(axis=1)
        if retries and coarse.any():
            again = self._local(points[coarse], rows[coarse], retries - 1)
            heights[coarse], slopes[coarse], hessians[coarse] = again
        return heights, slopes, hessians
