"""The local maxima of a density of several components."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ..._core.data.unit_vectors import projected
from ..._core.elementwise import INF, Real
from ..._core.numerics.mode import highest_point

_NEIGHBOURS = 12
# A dip in the log density that is smaller than this does not part two peaks.
_PROMINENCE = 1e-9
# The places at which to look for a dip on a segment, closer together towards its start.
_ALONG = np.append(0.0, np.geomspace(1e-3, 1.0, 24))[:, None]


class _Landscape:
    def __init__(self, law: Any) -> None:
        self.law = law
        self.periods = np.array([window.period if window else 0.0 for window in law._windows()])
        self.bounds = np.where(self.periods[:, None] > 0.0, [-INF, INF], law._supports())

    def heights(self, points: Real) -> Real:
        """Return the log density. Off a sphere, it falls from that of the nearest point on it."""
        nearest = projected(points, self.law._windows())
        return self.law.logpdf(nearest) - ((points - nearest) ** 2).sum(axis=-1)

    def offsets(self, points: Real, origin: Real) -> Real:
        """Return differences, the short way round on each circle."""
        gaps = points - origin
        return gaps - self.periods * np.rint(gaps / np.where(self.periods > 0.0, self.periods, INF))

    def starts(self, seeds: Real) -> tuple[Real, Real]:
        """Return the seeds that top their neighbours, highest first, and the neighbours' reach."""
        heights = self.law.logpdf(seeds)
        offsets = self.offsets(seeds, seeds[np.argmax(heights)])
        units = np.ptp(np.quantile(offsets, [0.25, 0.75], axis=0), axis=0)
        scaled, turns = (offsets - offsets.min(axis=0)) / units, self.periods / units * (1 + 1e-12)
        distances, near = KDTree(scaled, boxsize=turns).query(scaled, _NEIGHBOURS + 2 * len(units))
        # A lone seed is not ruled out by a distant crowd.
        rivals = np.where(distances <= 2.0 * distances[near, -1], heights[near], -INF)
        (tops,) = (heights >= rivals.max(axis=1)).nonzero()
        tops = tops[np.argsort(-heights[tops], kind="stable")]
        return seeds[tops], distances[tops, -1:] * units

    def leads_to(self, point: Real, peaks: list[Real], units: Real) -> bool:
        """Tell whether the density never falls on the way to one of the nearest peaks."""
        if not peaks:
            return False
        offsets = self.offsets(np.array(peaks), point)
        nearest = offsets[np.argsort(np.linalg.norm(offsets / units, axis=1))[:3]]
        heights = self.heights(point + _ALONG * nearest[:, None])
        dips = np.maximum.accumulate(heights, axis=1) - heights
        return bool((~(dips > _PROMINENCE).any(axis=1)).any())

    def climb(self, start: Real, units: Real) -> Real:
        def height(steps: Real) -> Real:
            return self.heights((start + units * steps).clip(*self.bounds.T))

        bounds = (self.bounds - start[:, None]) / units[:, None]
        steps = highest_point(height, np.zeros((1, len(start))), bounds)
        return projected((start + units * steps).clip(*self.bounds.T), self.law._windows())


@np.errstate(all="ignore")
def find_peaks(law: Any, seeds: Real) -> Real:
    """Climb from the seeds to the distinct peaks. Rows are in the law's units, highest first."""
    landscape = _Landscape(law)
    peaks: list[Real] = []
    for start, reach in zip(*landscape.starts(seeds), strict=True):
        if not landscape.leads_to(start, peaks, reach):
            peak = landscape.climb(start, 0.1 * reach)
            if not landscape.leads_to(peak, peaks, reach):
                peaks.append(peak)
    found = np.array(peaks)
    return found[np.argsort(-law.logpdf(found), kind="stable")]
