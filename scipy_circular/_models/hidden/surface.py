"""The log-likelihood of a hidden chain, for many points at once, with its EM and Newton steps.

A point holds each state's working values in turn. Then come the square roots of the probabilities
in each row of the transition matrix, and in the initial law if that is free, up to a factor for
each row. On that scale a probability of 0 is a regular maximum, which Newton's method soon reaches.
"""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import block_diag

from ..._core.data.dataset import Data
from ..._core.elementwise import INF, Real
from ..._core.numerics.newton import ascend
from ..._core.specification import Specification
from .gaps import gapped_components
from .passes import Forward, backward, forward, long_run, scan

# Newton's method only creeps along a joint constraint, so there it gives way to `along_walls`.
_CREEPING_STEPS = 30
# The least root. Its square is as good as 0, and keeps every pass clear of underflow.
LEAST = 1e-7
# The times in a block of the states' terms, and the entries of running scores held at once.
_BLOCK, _ENTRIES = 8192, 2**18
# In the whole sample's log-likelihood.
_HOPELESS = 15.0


class Smoothed(NamedTuple):
    """The states' log terms, their probabilities given all rows, and each move's expected count."""

    terms: Real
    ahead: Forward
    factors: Real
    responsibilities: Real
    moves: Real
    heights: Real


def _affine_then(left: Real, right: Real) -> Real:
    """Compose maps x -> R x + u, each held as the matrix [R, u]."""
    k = right.shape[1]
    found = right[..., :k] @ left
    found[..., k:] += right[..., k:]
    return found


class ChainSurface:
    """`data` has a row for each time, and `example` is one law of the states' family, `part`."""

    def __init__(
        self, part: Specification, example: Any, data: Data, firsts: Real, k: int, is_free: bool
    ) -> None:
        self.data, self.firsts, self.k, self.is_free = data, firsts, k, is_free
        self.blocks = [slice(i, i + _BLOCK) for i in range(0, len(firsts), _BLOCK)]
        self.kinds = [gapped_components(part, example, data.rows(own)) for own in self.blocks]
        self.kind = kind = self.kinds[0]
        self.split, roots = k * kind.size, np.ones(k * (k + is_free))
        self.low = np.append(np.tile(kind.low, k), LEAST * roots)
        self.high = np.append(np.tile(kind.high, k), INF * roots)
        self.reach = np.append(np.tile(kind.reach, k), 0.3 * roots)

    def states(self, points: Real) -> Real:
        """Return a row for each state of each point."""
        return points[:, : self.split].reshape(len(points) * self.k, self.kind.size)

    def roots(self, points: Real) -> Real:
        return points[:, self.split :].reshape(len(points), -1, self.k)

    def point(self, states: Real, shares: Real) -> Real:
        """Join the states' values and the rows of the chain, which need not add up to 1."""
        roots = np.sqrt(shares / shares.sum(axis=2, keepdims=True)).reshape(len(shares), -1)
        joined = np.hstack([states.reshape(len(shares), self.split), roots])
        return joined.clip(self.low, self.high)

    def chain(self, points: Real) -> tuple[Real, Real]:
        """Return the transition matrices and the initial laws."""
        shares = self.roots(points) ** 2
        shares /= shares.sum(axis=2, keepdims=True)
        return shares[:, : self.k], shares[:, -1] if self.is_free else long_run(shares)[:, 0]

    def smoothed(self, points: Real) -> Smoothed:
        states, (transitions, initial) = self.states(points), self.chain(points)
        terms = np.hstack([kind.log_terms(states) for kind in self.kinds])
        terms = terms.reshape(len(points), self.k, -1)
        ahead = forward(terms, transitions, initial, self.firsts)
        factors = backward(ahead, transitions, self.firsts)
        linked = factors[..., 1:] * ~self.firsts[1:]
        moves = transitions * (ahead.filtered[..., :-1] @ linked.mT)
        heights = ahead.terms.sum(axis=1)
        heights = np.where(heights < INF, heights, -INF)
        return Smoothed(terms, ahead, factors, ahead.predicted * factors, moves, heights)

    def maximised(self, points: Real, found: Smoothed) -> Real:
        """Take the M step, on a surface of one block. A stationary start is left out of it."""
        weights = found.responsibilities.reshape(len(points) * self.k, -1) / len(self.firsts)
        counts = found.moves
        if self.is_free:
            starts = found.responsibilities[..., self.firsts].sum(axis=2)
            counts = np.hstack([counts, starts[:, None]])
        return self.point(self.kind.improve(self.states(points), weights), counts + 1e-3)

    def _scores(
        self, states: Real, weights: Real, length: int
    ) -> Iterator[tuple[slice, Real, Real]]:
        """Yield short spans of time, with the states' scores and a share of their Hessians."""
        for block, kind in zip(self.blocks, self.kinds, strict=True):
            scores, bends = kind.derivatives(states, weights[:, block])
            starts = range(0, scores.shape[2], length)
            for start in starts:
                own, first = scores[..., start : start + length], block.start + start
                yield slice(first, first + own.shape[2]), own, bends / len(starts)

    def _by_louis(self, point: Real, found: Smoothed, index: int) -> tuple[Real, Real]:
        """Return the gradient and the Hessian, with each log probability of the chain as an axis.

        The Hessian is the mean of that of a known path, plus the variance of the path's score S.
        For that variance, `sums` carries the mean of S so far, given the state and the rows so far.
        """
        k, own, split = self.k, self.kind.size, self.split
        size, states, every = split + k * k + k, self.states(point[None]), np.arange(self.k)
        (transitions,), _ = self.chain(point[None])
        state_axes = np.arange(split).reshape(k, own)
        move_axes, start_axes = split + np.arange(k * k).reshape(k, k), size - k + every
        weights, factors = found.responsibilities[index], found.factors[index]
        predicted, filtered = found.ahead.predicted[index], found.ahead.filtered[index]
        earlier, last = np.roll(filtered, 1, axis=1), np.zeros((1, k, k + size))
        # `half` and its transpose add up to the mean of the Hessian and of S S'.
        gradient, half = np.zeros(size), np.zeros((size, size))
        for block, scores, bends in self._scores(states, weights, max(_ENTRIES // last.size, 64)):
            shares, before, firsts = weights[:, block], earlier[:, block], self.firsts[block]
            # The probability of each state a step ago, given this one: (now, ago, times).
            ago = before * transitions.T[..., None] / predicted[:, None, block]
            steps = np.zeros((len(firsts), k, k + size))
            steps[..., :k] = ago.transpose(2, 0, 1)
            steps[firsts, :, :k] = before.T[firsts, None]
            ago[..., firsts] = 0.0
            for j in every:
                steps[:, j, k + j * own : k + (j + 1) * own] = scores[j].T
                steps[:, j, k + split + j : k + split + k * k : k] = ago[j].T
                steps[:, j, k + start_axes[j]] = firsts
            passed = scan(last, steps, _affine_then)
            last, sums = passed[-1:], passed[..., k:]
            for j in every:
                axes, weighted = state_axes[j], scores[j] * shares[j]
                gradient[axes] += weighted.sum(axis=1)
                half[axes] += weighted @ sums[1:, j]
                half[axes[:, None], axes] += 0.5 * (bends[j] - weighted @ scores[j].T)
                leaving = transitions[j, :, None] * (before[j] * ~firsts) * factors[:, block]
                half[move_axes[j]] += leaving @ sums[:-1, j]
                gradient[start_axes[j]] += shares[j, firsts].sum()
                half[start_axes[j]] += shares[j, firsts] @ sums[1:, j][firsts]
                half[start_axes[j], axes] -= weighted[:, firsts].sum(axis=1)
        gradient[move_axes] = found.moves[index]
        half[move_axes, move_axes] += 0.5 * gradient[move_axes]
        half[start_axes, start_axes] -= 0.5 * gradient[start_axes]
        return gradient, half + half.T - np.outer(gradient, gradient)

    def log_slopes(self, point: Real) -> Real:
        """Return the slopes of the log probabilities in the chain's rows against their roots."""
        rows = self.roots(point[None])[0]
        return block_diag(*(2.0 * (np.diag(1.0 / z) - z / (z @ z)) for z in rows))

    def derivatives(self, point: Real, found: Smoothed, index: int = 0) -> tuple[Real, Real]:
        """Return the gradient and the Hessian at the point that has this index in `found`."""
        gradient, hessian = self._by_louis(point, found, index)
        k, split, slopes = self.k, self.split, self.log_slopes(point)
        counts = gradient[split:].reshape(-1, k)
        bends = block_diag(
            *(
                n.sum() * (4.0 * np.outer(z, z) / (z @ z) - 2.0 * np.eye(k)) / (z @ z)
                - np.diag(2.0 * n / z**2)
                for z, n in zip(self.roots(point[None])[0], counts, strict=False)
            )
        )
        if not self.is_free:
            # The stationary law moves with the transitions. Its own curvature is taken as expected.
            (transitions,), (initial,) = self.chain(point[None])
            fundamental = np.linalg.pinv(np.eye(k) - transitions + initial)
            flows = (initial[:, None] * transitions)[..., None] * fundamental / initial
            moved = flows.reshape(k * k, k).T @ slopes
            bends -= counts[-1].sum() * (moved.T * initial) @ moved
            slopes = np.vstack([slopes, moved])
        jacobian = block_diag(np.eye(split), slopes)
        hessian = jacobian.T @ hessian @ jacobian
        hessian[split:, split:] += bends
        return gradient @ jacobian, hessian

    def free(self, points: Real) -> Real:
        """Tell which axes move. The largest root of each row is held, to fix the row's factor."""
        moving = np.arange(self.k) != self.roots(points).argmax(axis=2)[..., None]
        return np.hstack(
            [np.ones((len(points), self.split), bool), moving.reshape(len(points), -1)]
        )

    def is_at_wall(self, point: Real) -> bool:
        """Tell whether a state lies on a joint constraint of its family."""
        return any(map(self.kind.is_at_wall, self.states(point[None])))

    def climb(
        self, starts: Real, tolerance: float, spiked: Any = None, holds_states: bool = False
    ) -> tuple[Real, Real]:
        """Return the tops and their log-likelihoods. A climb ends where it is `spiked`."""
        count, steps = len(self.firsts), itertools.count()

        def local(points: Real, _: Real) -> tuple[Real, Real, Real]:
            found = self.smoothed(points)
            each = (self.derivatives(point, found, i) for i, point in enumerate(points))
            gradient, hessian = map(np.array, zip(*each, strict=True))
            stuck = ~np.isfinite(hessian.sum(axis=(1, 2)))
            if spiked is not None:
                stuck |= spiked(found)
            if next(steps) >= _CREEPING_STEPS and not holds_states:
                stuck |= [self.is_at_wall(point) for point in points]
            gradient[stuck] = hessian[stuck] = 0.0
            return found.heights / count, gradient / count, hessian / count

        low, high = (np.tile(ends, (len(starts), 1)) for ends in (self.low, self.high))
        free = self.free(starts)
        free[:, : self.split] = not holds_states
        tops, heights = ascend(
            local,
            starts,
            low,
            high,
            unit=self.reach,
            free=free,
            longest=1.0,
            hopeless=_HOPELESS / count,
            last_gain=max(tolerance / count, 1e-14),
        )
        return tops, count * heights
