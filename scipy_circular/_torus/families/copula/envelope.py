"""Exact draws from a density proportional to ``1 / (c + conj(z) @ H @ z)``, by rejection.

The envelope keeps a share of the couplings on a spanning tree, and bounds the rest below. As
1/D is the integral of exp(-t D), it is a mixture over t of independent von Mises lags along the
tree. It follows 1/D even where that is infinite.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import i0e

from ...._circle.families.vonmises import vonmises
from ...._core.blocks import BLOCK
from ...._core.elementwise import INF, Real
from ...._core.numerics.tangent import versine_sine
from ...circular import on_circle
from .couplings import Tree, floor

# In log t, the trapezoid rule with this step gives 1/D to rounding.
_STEP = 0.25
_TIMES = np.exp(np.arange(-42.0, 75.0, _STEP))
_SHARES = [1.0, 0.5, *0.25 ** np.arange(1, 16), 0.0]


class _Bound(NamedTuple):
    """D is at least `floor` plus the sum of `stiffness` times the versines of the tree's lags."""

    floor: float
    stiffness: Real
    masses: Real


class Envelope:
    """A sampler of the other angles when the first is 0. `mass` is the envelope's mean."""

    def __init__(self, couplings: Real, constant: float, rounding: float) -> None:
        self.couplings, self.constant = couplings, constant
        self.tree = Tree.strongest(couplings)
        self.centre = self.tree.lowest_point(couplings)[:, None]
        self.mass = INF
        for share in _SHARES:
            if (bound := self._with_share(share, rounding)) is not None:
                if bound.masses.sum() >= self.mass:
                    break
                self.bound, self.mass = bound, float(bound.masses.sum())

    @np.errstate(under="ignore")
    def _with_share(self, share: float, rounding: float) -> _Bound | None:
        on_tree = np.zeros(self.couplings.shape)
        on_tree[np.arange(1, len(on_tree)), self.tree.parents] = share
        stiffness = 2.0 * share * abs(self.tree.edges(self.couplings))
        rest = self.couplings * (1.0 - on_tree - on_tree.T)
        lowest = floor(rest, self.constant - stiffness.sum())
        if lowest < -rounding and share:
            return None
        lowest = max(lowest, 0.0)
        lags = i0e(np.outer(stiffness, _TIMES)).prod(axis=0)
        return _Bound(lowest, stiffness, _STEP * _TIMES * np.exp(-lowest * _TIMES) * lags)

    def _propose(self, rng: Any, count: int) -> Real:
        lowest, stiffness, masses = self.bound
        times = rng.choice(_TIMES, count, p=masses / self.mass)
        lags = vonmises.rvs(
            np.outer(stiffness, times), size=(len(stiffness), count), random_state=rng
        )
        angles = self.tree.paths @ lags + self.centre
        z = on_circle(angles)
        exact = self.constant + np.einsum("jn,jn->n", z.conj(), self.couplings @ z).real
        return angles[:, rng.random(count) * exact <= lowest + stiffness @ versine_sine(lags)[0]]

    def draw(self, rng: Any, count: int, acceptance: float) -> Real:
        """Return an array of shape (angles, count)."""
        parts, missing = [], count
        while missing > 0:
            wanted = int((missing + 2.0 * missing**0.5) / acceptance)
            parts.append(self._propose(rng, min(wanted, 4 * BLOCK // len(self.centre))))
            missing -= parts[-1].shape[1]
        return np.hstack(parts)[:, :count]
