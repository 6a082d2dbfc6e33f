"""The mean log-likelihood of a mixture, for many points at once, with its EM and Newton steps.

A point holds each component's working values in turn, and then the logs of their weights, up to a
constant. Arrays of terms have the axes (points, components, rows).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._core.components import Components
from ..._core.elementwise import Real

# The least weight, as a logarithm, that keeps a component's curvature above rounding.
_LIGHTEST = 30.0


class Posterior(NamedTuple):
    """Each component's log terms, its responsibilities, and the mixture's own log terms."""

    terms: Real
    responsibilities: Real
    mixed: Real


def mix(terms: Real, log_weights: Real) -> Posterior:
    joint = terms + log_weights[..., None]
    peaks = joint.max(axis=1, keepdims=True).clip(min=-1e300)
    joint -= peaks
    np.exp(joint, out=joint)
    totals = joint.sum(axis=1, keepdims=True) + 1e-300
    joint *= 1.0 / totals
    return Posterior(terms, joint, (peaks + np.log(totals))[:, 0])


class MixtureSurface:
    """`kinds` has each component's family on some rows, and `shares` are those rows' weights.

    Beside its own rows, each component is credited with the fraction `pull` of every row. That is
    a conjugate prior, which draws it towards the whole sample.
    """

    def __init__(self, kinds: Sequence[Components], shares: Real, pull: float = 0.0) -> None:
        self.kinds, self.shares, self.pull, self.count = kinds, shares, pull, len(kinds)
        ends = np.cumsum([0, *(kind.size for kind in kinds)])
        self.axes = [np.arange(start, end) for start, end in zip(ends, ends[1:], strict=False)]
        self.weight_axes = ends[-1] + np.arange(self.count)
        # The components of one family are worked on together.
        slots = {id(kind): [j for j, other in enumerate(kinds) if other is kind] for kind in kinds}
        self._groups = [
            (kinds[group[0]], group, np.array([self.axes[j] for j in group]))
            for group in slots.values()
        ]
        spare = np.full(self.count, _LIGHTEST)
        self.low = np.concatenate([*(kind.low for kind in kinds), -spare])
        self.high = np.concatenate([*(kind.high for kind in kinds), spare])
        self.reach = np.concatenate([*(kind.reach for kind in kinds), np.ones(self.count)])

    def _flat(self, values: Real, slots: list[int]) -> Real:
        """Return some components' rows of terms, point by point."""
        return (values if len(slots) == self.count else values[:, slots]).reshape(
            -1, values.shape[2]
        )

    def log_weights(self, points: Real) -> Real:
        logs = points[:, self.weight_axes]
        return logs - np.log(np.exp(logs).sum(axis=1, keepdims=True))

    def terms(self, points: Real) -> Real:
        terms = np.empty((len(points), self.count, len(self.shares)))
        for kind, slots, axes in self._groups:
            found = kind.log_terms(points[:, axes].reshape(len(points) * len(slots), kind.size))
            if len(slots) == self.count:
                return found.reshape(terms.shape)
            terms[:, slots] = found.reshape(len(points), len(slots), -1)
        return terms

    def posterior(self, points: Real) -> Posterior:
        return mix(self.terms(points), self.log_weights(points))

    def heights(self, points: Real, posterior: Posterior) -> Real:
        """Return the mean log-likelihoods, with the prior's part."""
        heights = posterior.mixed @ self.shares
        if self.pull:
            credited = posterior.terms @ self.shares + self.log_weights(points) * self.shares.sum()
            heights += self.pull * credited.sum(axis=1)
        return heights

    def maximised(self, points: Real, responsibilities: Real, afresh: bool = False) -> Real:
        """Take the M step; `afresh` if the responsibilities are not those of these points."""
        points, weights = points.copy(), (responsibilities + self.pull) * self.shares
        for kind, slots, axes in self._groups:
            own = points[:, axes].reshape(len(points) * len(slots), kind.size)
            found = (kind.start if afresh else kind.improve)(own, self._flat(weights, slots))
            points[:, axes] = found.reshape(len(points), *axes.shape)
        points[:, self.weight_axes] = np.log(weights.sum(axis=2) + np.exp(-_LIGHTEST))
        return points

    def derivatives(self, points: Real, responsibilities: Real) -> tuple[Real, Real]:
        """Return the gradients and, by Louis's identity, the Hessians."""
        count, size = points.shape
        roots, weights = np.sqrt(self.shares), (responsibilities + self.pull) * self.shares
        scores, hessians = np.empty((count, size, len(roots))), np.zeros((count, size, size))
        pulled = np.full((count, size), self.pull * self.shares.sum())
        scores[:, self.weight_axes] = rooted = responsibilities * roots
        for kind, slots, axes in self._groups:
            own = points[:, axes].reshape(count * len(slots), kind.size)
            slopes, bends = kind.derivatives(own, self._flat(weights, slots))
            pulled[:, axes] = self.pull and (slopes @ (self.pull * self.shares)).reshape(
                count, *axes.shape
            )
            weighted = slopes * self._flat(rooted, slots)[:, None]
            scores[:, axes] = weighted.reshape(count, *axes.shape, len(roots))
            weighted *= roots
            bends += weighted @ slopes.mT
            shape = count, *axes.shape, kind.size
            hessians[:, axes[..., None], axes[:, None]] = bends.reshape(shape)
        gradients = scores @ roots
        # A log weight is one more parameter of its component, whose score is 1.
        owners = np.repeat(self.weight_axes, [kind.size for kind in self.kinds])
        every, own = np.arange(size), np.append(owners, self.weight_axes)
        hessians[:, every, own] = hessians[:, own, every] = gradients
        hessians -= scores @ scores.mT
        gradients += pulled
        total = self.shares.sum() * (1.0 + self.count * self.pull)
        shares, last = np.exp(self.log_weights(points)), self.weight_axes
        gradients[:, last] -= total * shares
        hessians[:, last, last] -= total * shares
        hessians[:, last[:, None], last] += total * shares[:, None] * shares[..., None]
        return gradients, hessians
