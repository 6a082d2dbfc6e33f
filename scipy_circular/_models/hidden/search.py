"""The search for a hidden chain's best maximum, on a few stretches of the series.

The best mixture of the rows gives some starts. It cannot see states that differ little but last
long, so other starts fit each state to a spell drawn at random. Rounds of EM thin them all out, and
Newton's method takes the best to their tops.
"""

from typing import Any

import numpy as np

from ..._core.data.dataset import Data
from ..._core.elementwise import INF, Real
from ..._core.specification import Specification
from ..mixture.search import ROUGH
from ..mixture.search import Search as MixtureSearch
from ..mixture.spikes import Spikes
from ..mixture.surface import MixtureSurface, Posterior
from .surface import ChainSurface, Smoothed

# The times that a search sees: so many for each state, up to a limit, in so many stretches.
_TIMES_A_STATE, _MOST_TIMES, _STRETCHES = 1000, 8000, 25
_MIXED_ROWS, _SHORT = 600, 1500
# On a long series, the most starts from spells, and the most that Newton's method takes at once.
_MOST_SPELLS, _MOST_CLIMBS = 20, 3
# For each round of EM: its steps for each six states, and the share of the starts that go on.
_ROUNDS = ((4, 0.5), (6, 0.2))
# The chance that a start keeps its state, beyond that of independent rows.
_STAYING = (0.0, 0.8)
# In the log-likelihood: tops that are one, and those that all the rows may rank otherwise.
_SAME, _RIVALS = 0.02, 10.0


def _stretches(data: Data, firsts: Real, k: int) -> tuple[Data, Real]:
    """Return stretches that begin at evenly spaced complete rows, and where each begins."""
    most = min(_TIMES_A_STATE * k, _MOST_TIMES)
    if len(firsts) <= min(2 * most, _MOST_TIMES):
        return data, firsts
    (whole,) = np.isfinite(data.values.sum(axis=1)).nonzero()
    starts = whole[np.arange(_STRETCHES) * len(whole) // _STRETCHES]
    times = np.unique((starts[:, None] + np.arange(most // _STRETCHES)).clip(max=len(firsts) - 1))
    return data.rows(times), firsts[times] | (np.diff(times, prepend=-2) > 1)


class Search:
    """`data` has a row for each time. The search takes every series as stationary."""

    def __init__(self, part: Specification, example: Any, data: Data, firsts: Real, k: int) -> None:
        few, firsts = _stretches(data, firsts, k)
        self.part, self.example, self.k = part, example, k
        self.surface = ChainSurface(part, example, few, firsts, k, is_free=False)
        (self.whole,) = np.isfinite(few.values.sum(axis=1)).nonzero()
        self.rows, count = few.rows(self.whole), len(self.whole)
        self._spikes = Spikes(self.rows, count)
        self._as_mixture = MixtureSurface([self.surface.kind] * k, np.full(count, 1.0 / count))
        # Short series have far more maxima.
        self.is_short = len(few.values) <= _SHORT
        self.spells = 8 * k + 8 if self.is_short else min(4 * k + 4, _MOST_SPELLS)

    def spiked(self, found: Smoothed, final: bool = False) -> Real:
        terms, shares = found.terms[..., self.whole], found.responsibilities[..., self.whole]
        return self._spikes(self._as_mixture, Posterior(terms, shares, None), final)

    def _from_mixtures(self) -> Real:
        rows = self.rows.rows(slice(None, None, -(-len(self.whole) // (_MIXED_ROWS * self.k))))
        rows = rows.merged()
        kind = self.part.components(self.example, rows)
        search = MixtureSearch(kind, rows, self.rows.size)
        search.effort = 1  # The chain's own climbs do the rest.
        for _ in range(self.k - 1):
            search.grow(kind)
        tops = search.tops[:2]
        weights = np.exp(search.surface.log_weights(tops))[:, None] + 0.01
        chains = (stay * np.eye(self.k) + (1.0 - stay) * weights for stay in _STAYING)
        return np.vstack([self.surface.point(tops[:, : -self.k], chain) for chain in chains])

    def _from_spells(self) -> Real:
        rng, surface, count = np.random.default_rng(0), self.surface, self.spells * self.k
        centres = rng.choice(self.whole, (count, 1))
        widths = rng.choice([2.0, 5.0, 15.0], (self.spells, 1)).repeat(self.k, axis=0)
        near = abs(np.arange(len(surface.firsts)) - centres) <= widths
        weights = near / near.sum(axis=1, keepdims=True) + 0.1 / near.shape[1]
        states = surface.kind.start(np.tile(surface.kind.origin, (count, 1)), weights)
        chain = np.eye(self.k) + 0.5 / self.k
        return surface.point(states, np.tile(chain, (self.spells, 1, 1)))

    def _best(self, points: Real, found: Smoothed, count: int, final: bool = False) -> Real:
        """Return the highest points that have no spike, without any that is level with another."""
        heights = np.where(self.spiked(found, final), -INF, found.heights)
        order = np.argsort(-heights)
        heights = heights[order]
        distinct = np.append(True, np.diff(heights) < -_SAME)
        lowest = heights[0] - _RIVALS if final else -INF
        return points[order[distinct & (heights > lowest)][:count]]

    def tops(self) -> Real:
        """Return the best maxima that are no spikes, the highest first. There may be none."""
        surface = self.surface
        points = np.vstack([self._from_mixtures(), self._from_spells()])
        count, reserve = len(points), points
        for steps, share in _ROUNDS:
            for _ in range(steps * (1 + self.k // 6)):
                points = surface.maximised(points, surface.smoothed(points))
            reserve = self._best(points, surface.smoothed(points), count)
            if not len(points := reserve[: round(share * count)]):
                return points
        points = points[: None if self.is_short else _MOST_CLIMBS]
        # If the leaders all end in spikes, the others have their turn.
        for starts in filter(len, (points, reserve[len(points) :])):
            points, _ = surface.climb(starts, ROUGH, self.spiked)
            if len(points := self._best(points, surface.smoothed(points), 3, final=True)):
                break
        return points
