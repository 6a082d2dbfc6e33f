"""Probabilities of boxes under Mardia's law, by products of Gauss's rules.

The exponent's curvature is bounded, so the nodes that a side needs are known beforehand. A box
that would need too many is cut into cells, and those that hold next to nothing are dropped.
"""

import math
from collections.abc import Sequence

import numpy as np

from ...._core.blocks import BLOCK
from ...._core.elementwise import Real, extremes, select
from ...._core.numerics.quadrature import unit_rule
from .exponent import NEGLIGIBLE_DROP, features

# A side takes a few nodes for its own sake, and up to so many more.
_FEWEST, _MOST_EXTRA = 5, 59
_MAX_PARTS = 4
_LOG_UNDERFLOW = -750.0


class MardiaBoxes:
    """Integrals of ``exp(f1 @ theta @ f2)``, which is a density, to about 1e-12 relative.

    `bends` bounds the curvature: along a step d, by the square of ``sqrt(bends) @ abs(d)``.
    """

    def __init__(self, theta: Real, bends: Sequence[float]) -> None:
        self._theta, self._roots = theta, np.sqrt(bends)
        # Nodes a radian for a peak, and a root of a radian for the steepest tail that does not
        # underflow. The factors were found by trial.
        self._rates = [
            (1.5 + 1.85 * root, 2.7 * math.sqrt(root * min(root, 39.0)))
            for root in self._roots.tolist()
        ]
        self._longest = [
            min(_MOST_EXTRA / peak, (_MOST_EXTRA / max(tail, 1.0)) ** 2)
            for peak, tail in self._rates
        ]

    def _order(self, width: Sequence[Real]) -> int:
        more = 0.0
        for (peak, tail), side in zip(self._rates, width, strict=True):
            widest = extremes(side)[1]
            more = max(more, peak * widest, tail * math.sqrt(widest))
        # Few distinct rules, since each is slow to find. The margin forgives rounding.
        return 4 * math.ceil(0.25 * (_FEWEST + more) - 1e-9)

    def _by_rule(self, start: Real, width: Real, order: int) -> Real:
        nodes, weights = unit_rule(order)
        values = features(width[..., None] * nodes + start[..., None])
        density = values[:, 0].transpose(1, 2, 0) @ (self._theta @ values[:, 1].swapaxes(0, 1))
        np.exp(density, out=density)
        return (density @ weights).dot(weights) * width[0] * width[1]

    def _heights(self, centre: Real, half: Real) -> tuple[Real, Real]:
        """Return the exponent at the centres of cells, and an upper bound of it within them."""
        values = features(centre)
        slopes = np.array([values[2], 1.0 - values[1]])
        pulls = np.stack([self._theta @ values[:, 1], self._theta.T @ values[:, 0]], axis=1)
        height = (values[:, 0] * pulls[:, 0]).sum(axis=0)
        rise = (abs((slopes * pulls[1:]).sum(axis=0)) * half).sum(axis=0)
        return height, height + rise + 0.5 * (self._roots @ half) ** 2

    def _by_parts(self, start: Real, width: Real, best: Real) -> Real:
        """Cut cells, and add up the parts that count. `best` is a height that each box reaches."""
        parts = np.ceil(width / np.array(self._longest)[:, None]).clip(1, _MAX_PARTS).astype(int)
        counts = parts[0] * parts[1]
        cell, firsts = np.arange(counts.size).repeat(counts), counts.cumsum() - counts
        width = (width / parts)[:, cell]
        start = start[:, cell] + width * np.divmod(
            np.arange(cell.size) - firsts[cell], parts[1, cell]
        )
        height, bound = self._heights(start + 0.5 * width, 0.5 * width)
        best = np.maximum(best, np.maximum.reduceat(height, firsts))[cell]
        (alive,) = (bound > best - NEGLIGIBLE_DROP).nonzero()
        if not alive.size:
            return np.zeros(counts.size)
        masses = self(start[:, alive], width[:, alive], best[alive])
        return np.bincount(cell[alive], masses, counts.size)

    def __call__(self, start: Real, width: Real, best: Real = _LOG_UNDERFLOW) -> Real:
        """Integrate over boxes, given as a float or a flat array for each angle."""
        order = self._order(width)
        corner, sides = np.array(start).reshape(2, -1), np.array(width).reshape(2, -1)
        fits = order <= _FEWEST + _MOST_EXTRA
        step = 4 * BLOCK // order**2 if fits else BLOCK // _MAX_PARTS**2
        masses = np.empty(corner.shape[1])
        for first in range(0, masses.size, step):
            part = slice(first, first + step)
            if fits:
                masses[part] = self._by_rule(corner[:, part], sides[:, part], order)
            else:
                masses[part] = self._by_parts(corner[:, part], sides[:, part], select(best, part))
        return masses
