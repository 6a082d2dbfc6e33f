"""Integrals over the angle from a law's pole, in any dimension and at any concentration.

They run over u = log tan(angle / 2), in which a peak of any width is smooth and of about one size.
A point's distance from the pole is given as its versine, 1 - cos(angle).
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import expit

from .._core.elementwise import Real
from .._core.numerics.quadrature import unit_rule

_ORDER = 8


def log_area(dim: int) -> float:
    """Return the log of the area of the unit sphere in `dim` dimensions."""
    return math.log(2.0) + 0.5 * dim * math.log(math.pi) - math.lgamma(0.5 * dim)


class Colatitudes:
    """Gauss's rule on panels, for a law whose peak is no narrower than `width` radians.

    Attributes
    ----------
    versines, log_areas
        Each node, and the log of the area of the ring that it stands for.
    """

    def __init__(self, dim: int, width: float) -> None:
        self.dim, step = dim, min(0.4, 1.0 / math.sqrt(dim))
        tail = 1.0 + 40.0 / (dim - 1) + 9.0 / math.sqrt(dim)
        self.edges = np.arange(math.log(0.5 * min(width, 1.0)) - tail, tail + step, step)
        self.versines, self.log_areas = map(np.ravel, self._rule(self.edges[:-1], self.edges[1:]))

    def _rule(self, starts: Real, ends: Real) -> tuple[Real, Real]:
        nodes, weights = unit_rule(_ORDER)
        widths = (ends - starts)[..., None]
        u = starts[..., None] + widths * nodes
        log_rings = log_area(self.dim - 1) - (self.dim - 1) * np.log(np.cosh(u))
        return 2.0 * expit(2.0 * u), log_rings + np.log(widths * weights)

    @np.errstate(all="ignore")
    def cap(self, log_density: Callable[[Real], Real], versines: Real) -> Real:
        """Return the probability of the cap that reaches to each versine."""
        panels = np.exp(log_density(self.versines) + self.log_areas).reshape(-1, _ORDER).sum(axis=1)
        below = np.append(0.0, panels.cumsum())
        u = 0.5 * np.log(versines / np.maximum(2.0 - versines, 0.0))
        u = np.clip(u, self.edges[0], self.edges[-1])
        panel = np.minimum(self.edges.searchsorted(u, "right") - 1, len(panels) - 1)
        nodes, log_areas = self._rule(self.edges[panel], u)
        return (below[panel] + np.exp(log_density(nodes) + log_areas).sum(axis=-1)) / below[-1]
