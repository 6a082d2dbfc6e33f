"""How much probability lies above each level of a density of several components."""

import math
from typing import Any

import numpy as np

from ..._core.elementwise import Real

# Consecutive Fibonacci numbers, which give the most even lattice in the square.
_STRIDE, _POINTS = 121_393, 196_418
# A lattice has resolved a density if neither its total's error nor any one point outweighs this.
_RESOLVED = 3e-4
_DRAWS = 2**18
# Log densities that differ by less are equal.
_ROUNDING = 1e-12


@np.errstate(all="ignore")
def weighted_points(law: Any) -> tuple[Real, Real, Real]:
    """Return fixed points that stand for a law, with their log densities and probabilities.

    For two components they are a lattice in the marginals' quantiles. For more, or for a ridge
    too thin for the lattice, they are seeded draws.
    """
    if law.dim == 2:
        steps = np.arange(_POINTS)
        marginals = law.marginal(0), law.marginal(1)
        orders = steps, steps * _STRIDE % _POINTS
        columns = [
            m.ppf((steps + 0.5) / _POINTS)[i] for m, i in zip(marginals, orders, strict=True)
        ]
        points = np.column_stack(columns)
        logs = law.logpdf(points)
        masses = np.exp(logs - sum(m.logpdf(x) for m, x in zip(marginals, columns, strict=True)))
        if abs(masses.mean() - 1.0) <= _RESOLVED and masses.max() <= _RESOLVED * _POINTS:
            return points, logs, masses / masses.sum()
    points = law.rvs(_DRAWS, random_state=np.random.default_rng(0))
    return points, law.logpdf(points), np.full(_DRAWS, 1.0 / _DRAWS)


class Levels:
    """Points ranked by their log densities, with the probability that each stands for."""

    def __init__(self, logs: Real, masses: Real) -> None:
        order = np.argsort(-logs, axis=None)
        self._depths = -logs.ravel()[order]
        self._above = np.append(0.0, np.cumsum(masses.ravel()[order]))
        self._above /= self._above[-1]

    def enclosed(self, logs: Real) -> Real:
        """Return the probability of a higher log density."""
        above = self._above[np.searchsorted(self._depths, -logs - _ROUNDING)]
        return np.where(np.isnan(logs), math.nan, above)[()]

    def log_level(self, p: Real) -> Real:
        """Return the highest log density that is reached with probability p."""
        return -self._depths[np.searchsorted(self._above, p) - 1]
