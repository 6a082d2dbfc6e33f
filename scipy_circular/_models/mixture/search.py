"""The search for a mixture's best maximum, one component at a time.

Each size starts from the best fits of the size before: a component is split, or gives way to a new
one about some row. Seeded partitions of the rows add other starts. Short rounds of EM thin them
out, and Newton's method takes the best to their tops.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from ..._core.components import Components
from ..._core.data.dataset import Data
from ..._core.elementwise import INF, TAU, Real
from ..._core.numerics.newton import ascend
from .spikes import Spikes
from .surface import MixtureSurface, Posterior, mix

# In the whole sample's log-likelihood.
ROUGH, EXACT = 1e-3, 1e-8
_HOPELESS, _RIVALS = 15.0, 20.0
_SAME = 0.02
_EM_STEPS = 4
# For each unit of effort, the starts that outlast each round of EM.
_HEATS = (8, 5, 3)
# With more components, a partition drawn at random hardly ever beats a split.
_MOST_PARTITIONED = 6
# The shares of the rows that a new component starts on.
_NEIGHBOURHOODS = (0.2, 0.06, 0.02)


def climb(
    surfaces: Sequence[MixtureSurface],
    starts: Real,
    size: float,
    tolerance: float,
    spiked: Callable[[MixtureSurface, Posterior], Real] | None = None,
) -> tuple[Real, Real]:
    """Return the tops and their mean log-likelihoods. Each surface has a block of the rows."""
    first = surfaces[0]

    def local(points: Real, _: Real) -> tuple[Real, Real, Real]:
        height: Real = 0.0
        gradient = hessian = height
        for surface in surfaces:
            posterior = surface.posterior(points)
            slopes, bends = surface.derivatives(points, posterior.responsibilities)
            height = height + surface.heights(points, posterior)
            gradient, hessian = gradient + slopes, hessian + bends
        stuck = ~np.isfinite(np.sum(hessian, axis=(1, 2)))
        if spiked is not None:
            stuck |= spiked(first, posterior)
        gradient[stuck] = hessian[stuck] = 0.0
        return np.where(height < INF, height, -INF), gradient, hessian

    free = np.arange(len(first.reach)) != first.weight_axes[0]
    return ascend(
        local,
        starts,
        first.low,
        first.high,
        unit=first.reach,
        free=free,
        longest=1.0,
        hopeless=_HOPELESS / size,
        last_gain=max(tolerance / size, 1e-14),
    )


class Search:
    """On a few thousand rows at most, which stand for `size` observations.

    Attributes
    ----------
    surface, tops
        The mixture so far, and its best distinct maxima, the highest first.
    """

    def __init__(self, first: Components, data: Data, size: float, pull: float = 0.0) -> None:
        self.data, self.size, self.shares = data, size, data.counts / data.size
        self.spiked = Spikes(data, size)
        self.surface = MixtureSurface([first], self.shares, pull)
        self.tops = np.append(first.origin, 0.0)[None]
        self.rng = np.random.default_rng(0)
        # Small samples, and those of several columns, have far more maxima.
        self.effort = (3, 1)[size > 2000] if data.dim == 1 else (6, 3)[size > 600]

    @cached_property
    def _embedding(self) -> Real:
        """The rows as points of a space, each column of about the same spread."""
        columns = []
        for x, period in zip(self.data.values.T, self.data.periods, strict=True):
            waves = [np.cos(x * (TAU / period)), np.sin(x * (TAU / period))] if period else [x]
            centred = waves - (waves @ self.shares)[:, None]
            columns += list(centred / np.sqrt((centred**2 @ self.shares).sum() + 1e-300))
        return np.array(columns)

    def _distances(self, count: int) -> Real:
        """Return squared distances from rows drawn at random, with a bias to rare values."""
        chances = np.sqrt(self.shares)
        rows = self.rng.choice(len(chances), count, p=chances / chances.sum())
        squares = (self._embedding**2).sum(axis=0)
        return squares + squares[rows, None] - 2.0 * self._embedding[:, rows].T @ self._embedding

    def _divisions(self, posterior: Posterior) -> tuple[Real, Real]:
        """Return components, and for each the rows that it hands over to a new one."""
        (terms,), (responsibilities,), _ = posterior
        weights, x = responsibilities * self.shares, self._embedding
        weights /= weights.sum(axis=1, keepdims=True) + 1e-300
        centred = x - (weights @ x.T)[..., None]
        axes = np.linalg.eigh(centred * weights[:, None] @ centred.mT)[1][
            ..., -min(self.effort, 2) :
        ]
        halves = list((axes.mT @ centred > 0.0).swapaxes(0, 1))
        terms = np.maximum(terms, -1e300)
        cores = terms > np.vecdot(weights, terms)[:, None]
        distances = self._distances(6 * self.effort)
        order = distances.argsort(axis=1)
        reached = np.empty(distances.shape)
        np.put_along_axis(reached, order, self.shares[order].cumsum(axis=1), axis=1)
        ranks = order.argsort(axis=1)
        nearby = reached <= np.resize(_NEIGHBOURHOODS, len(order))[:, None]
        nearby |= ranks < 3 * self.data.dim + 1
        parents = np.tile(np.arange(len(terms)), len(halves) + 1)
        parents = np.append(parents, (nearby @ (responsibilities * self.shares).T).argmax(axis=1))
        return parents, np.vstack([*halves, cores, nearby])

    def _splits(self, top: Real, larger: MixtureSurface) -> tuple[Real, Real]:
        """Return starts with one component more, and their heights. Only two components move."""
        smaller, new = self.surface, larger.kinds[-1]
        posterior = smaller.posterior(top[None])
        parents, handed = self._divisions(posterior)
        starts, heights = np.empty((len(parents), len(larger.reach))), np.empty(len(parents))
        starts[:, : smaller.weight_axes[0]] = top[: smaller.weight_axes[0]]
        starts[:, larger.weight_axes[:-1]] = log_weights = smaller.log_weights(top[None])
        for kind in {id(kind): kind for kind in smaller.kinds}.values():
            (chosen,) = np.array([smaller.kinds[j] is kind for j in parents]).nonzero()
            own, pair = parents[chosen], MixtureSurface([kind, new], self.shares, larger.pull)
            axes = np.array([smaller.axes[j] for j in own])
            seeds = top[axes] if new is kind else np.tile(new.origin, (len(own), 1))
            points = np.hstack([top[axes], seeds, np.zeros((len(own), 2))])
            held = posterior.responsibilities[0, own]
            # A trace of every row keeps the new component off a spike, yet lets it be narrow.
            given = 0.9 * handed[chosen] + 0.04 * (handed[chosen] @ self.shares)[:, None]
            points = pair.maximised(points, np.stack([held * (1 - given), held * given], 1), True)
            # The other components act as one, whose weight alone is free.
            rest_weight = np.maximum(-np.expm1(log_weights[0, own]), 1e-300)
            rest = np.log(np.maximum(1.0 - held, 0.0) / rest_weight[:, None]) + posterior.mixed
            for step in range(_EM_STEPS + 1):
                weights = np.c_[points[:, -2:], np.log(rest_weight)]
                found = mix(np.hstack([pair.terms(points), rest[:, None]]), weights)
                if step < _EM_STEPS:
                    points = pair.maximised(points, found.responsibilities[:, :2])
                    rest_weight = found.responsibilities[:, 2] @ self.shares + 1e-300
            heights[chosen] = found.mixed @ self.shares
            shift = np.log(rest_weight / np.maximum(-np.expm1(log_weights[0, own]), 1e-300))
            starts[chosen[:, None], larger.weight_axes[:-1]] += shift[:, None]
            starts[chosen[:, None], axes] = points[:, pair.axes[0]]
            starts[chosen[:, None], larger.axes[-1]] = points[:, pair.axes[1]]
            starts[chosen, larger.weight_axes[own]], starts[chosen, -1] = points[:, -2:].T
        return starts.clip(larger.low, larger.high), heights

    def _partitions(self, surface: MixtureSurface, count: int) -> Real:
        """Return starts that give each row to the nearest of some rows drawn at random."""
        distances = self._distances(count * surface.count).reshape(count, surface.count, -1)
        nearest = 0.01 + (distances == distances.min(axis=1, keepdims=True))
        origin = np.concatenate([*(kind.origin for kind in surface.kinds), np.zeros(surface.count)])
        points = np.tile(origin, (count, 1))
        return surface.maximised(points, nearest / nearest.sum(axis=1, keepdims=True), True)

    def _breadth(self, surface: MixtureSurface, most: int) -> int:
        """Two or three components have few maxima, and need fewer starts."""
        return max(most * min(surface.count - 1, 3) // 3, 2)

    def _best(self, heights: Real, count: int, margin: float = INF) -> Real:
        """Return the places of the highest, leaving out any that is level with a higher one."""
        order = np.argsort(-np.nan_to_num(heights, nan=-INF))
        heights = self.size * heights[order]
        distinct = np.append(True, np.diff(heights) < -_SAME) & (heights > heights[0] - margin)
        return order[distinct][:count]

    def _raced(self, surface: MixtureSurface, points: Real) -> Real:
        """Take rounds of EM, and after each keep the best points that have no spike."""
        is_wide = surface.count <= _MOST_PARTITIONED and self.effort > 1
        heats = [self._breadth(surface, n * self.effort) for n in _HEATS] if is_wide else (6, 3)
        responsibilities = surface.posterior(points).responsibilities
        for count in heats:
            for _ in range(_EM_STEPS):
                points = surface.maximised(points, responsibilities)
                _, responsibilities, _ = posterior = surface.posterior(points)
            spiked = self.spiked(surface, posterior)
            kept = self._best(np.where(spiked, -INF, surface.heights(points, posterior)), count)
            points, responsibilities = points[kept], responsibilities[kept]
            if not kept.size:
                break
        return points

    def _finished(self, surface: MixtureSurface, starts: Real) -> Real:
        """Return the best tops that are no spikes, of which there may be none."""
        if not len(starts := self._raced(surface, starts)):
            return starts
        tops, heights = climb([surface], starts, self.size, ROUGH, self.spiked)
        heights[self.spiked(surface, surface.posterior(tops), final=True)] = -INF
        return tops[self._best(heights, 4, _RIVALS)]

    @np.errstate(all="ignore")
    def grow(self, kind: Components) -> None:
        """Add a component."""
        larger = MixtureSurface([*self.surface.kinds, kind], self.shares, self.surface.pull)
        small = larger.count <= _MOST_PARTITIONED
        splits = [self._splits(top, larger) for top in self.tops[: 1 + self.effort if small else 2]]
        starts, heights = (np.concatenate(parts) for parts in zip(*splits, strict=True))
        starts = starts[self._best(heights, 4 + 2 * self.effort)]
        if small:
            starts = np.vstack(
                [starts, self._partitions(larger, self._breadth(larger, 2 * self.effort**2))]
            )
        if len(tops := self._finished(larger, starts)):
            self.surface, self.tops = larger, tops
        else:
            self._halve(larger)

    @np.errstate(all="ignore")
    def try_again(self) -> None:
        """Climb from more partitions, for a size that is wanted for its own sake."""
        surface = self.surface
        if self.effort > 1 and surface.count > 1:
            starts = self._partitions(surface, self._breadth(surface, 4 * self.effort**2))
            tops = np.vstack([self.tops, self._finished(surface, starts)])
            self.tops = tops[self._best(surface.heights(tops, surface.posterior(tops)), 4, _RIVALS)]

    @np.errstate(all="ignore")
    def finish(self, surfaces: Sequence[MixtureSurface], starts: Real, tolerance: float) -> Real:
        """Climb on all the rows, and return the best top that is no spike."""
        rough = MixtureSurface(self.surface.kinds[: surfaces[0].count], self.shares)
        tops, heights = climb(surfaces, starts, self.size, tolerance)
        heights[self.spiked(rough, rough.posterior(tops), final=True)] = -INF
        return tops[heights.argmax()] if heights.max() > -INF else starts[0]

    def _halve(self, larger: MixtureSurface) -> None:
        """Let the new component share the heaviest of its family's, or else have no weight."""
        top, new = self.tops[0], larger.kinds[-1]
        logs = self.surface.log_weights(top[None])[0]
        own, log_weight = new.origin, larger.low[-1]
        if twins := [j for j, kind in enumerate(self.surface.kinds) if kind is new]:
            twin = max(twins, key=logs.item)
            logs[twin] -= np.log(2.0)
            own, log_weight = top[self.surface.axes[twin]], logs[twin]
        self.tops = np.concatenate([top[: -len(logs)], own, logs, [log_weight]])[None]
        self.surface = larger
