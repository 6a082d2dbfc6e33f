"""Which maxima of a mixture's likelihood are spikes.

The likelihood rises without bound as a component closes on one value, and it has many local maxima
at which a narrow component covers a few values that happen to lie close together. A component is a
spike if one value of a column holds nearly all of it. One that is far narrower than the others is
also a spike if one value holds much of it, or if it gains less than chance would give it.
"""

import math

import numpy as np

from ..._core.data.dataset import Data
from ..._core.elementwise import Real
from .surface import MixtureSurface, Posterior

_NARROW = math.log(5.0)
# One value's share of a component and of a narrow one; for exact rows, and for cells.
_HEAVIEST = {False: (0.95, 0.35), True: (0.995, 0.6)}


class Spikes:
    """A test for some rows, which stand for `size` observations."""

    def __init__(self, data: Data, size: float) -> None:
        self.data, self.size = data, size
        self.limits = _HEAVIEST[data.half_widths is not None]

    def _heaviest(self, weights: Real) -> Real:
        """Return the greatest share that one value of one column has, for each row of weights."""
        heaviest = np.zeros(len(weights))
        for column in self.data.values.T:
            order = column.argsort()
            (firsts,) = np.append(True, np.diff(column[order]) > 0.0).nonzero()
            tied = np.add.reduceat(weights[:, order], firsts, axis=1)
            heaviest = np.maximum(heaviest, tied.max(axis=1))
        return heaviest / (weights.sum(axis=1) + 1e-300)

    def __call__(self, surface: MixtureSurface, posterior: Posterior, final: bool = False) -> Real:
        """Tell which points have a spike. Unless `final`, only narrow components are examined."""
        terms, responsibilities, _ = posterior
        weights = responsibilities * surface.shares
        masses = weights.sum(axis=2) + 1e-300
        heights = np.vecdot(weights, np.maximum(terms, -1e300))
        others = (heights.sum(axis=1, keepdims=True) - heights) / np.maximum(1.0 - masses, 1e-12)
        excess = heights / masses - others
        sizes = np.array([kind.size for kind in surface.kinds])
        narrow = (excess > _NARROW) & (sizes > 0) & (masses < 0.999)
        points, slots = suspects = (narrow | (final & (sizes > 0))).nonzero()
        spiked = np.zeros(len(terms), dtype=bool)
        if not points.size:
            return spiked
        heaviest = self._heaviest(weights[suspects])
        rest = np.maximum(1.0 - responsibilities[suspects], 1e-300)
        gain = self.size * (
            np.log1p(-masses[suspects].clip(max=0.999)) - np.log(rest) @ surface.shares
        )
        # Schwarz's price for its parameters, and the log of the number of places it could lie in.
        price = 0.5 * (sizes[slots] + 1) * math.log(self.size) + excess[suspects]
        doubtful = narrow[suspects] & ((heaviest > self.limits[1]) | (gain < price))
        spiked[points[(heaviest > self.limits[0]) | doubtful]] = True
        return spiked
