"""What the spherical Cauchy law and the Poisson kernel share.

With phi = xi mu, each density is ``(1 - xi**2)**a / |x - phi|**(2 b)`` over the sphere's area.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._core.data.unit_vectors import lengths_of
from ..._core.elementwise import NAN, Real
from ..._core.parameters import resultant_length
from ..colatitude import log_area
from ..components import OUTERMOST, SphereComponents, as_shares, outer, polar
from ..law import SphereLaw

_STEPS_FROM_AFAR = 4


class KernelLaw(SphereLaw):
    _shape = resultant_length("xi", loses=())

    def __init__(self, mu: ArrayLike, xi: float, seed: Any = None) -> None:
        super().__init__(mu, xi, seed)

    @staticmethod
    def _powers(dim: int) -> tuple[float, float]:
        """Return a and b."""
        raise NotImplementedError

    @property
    def xi(self) -> float:
        """The concentration, from 0 for the uniform law towards 1."""
        return self._concentration

    @property
    def _width(self) -> float:
        return (1.0 - self.xi) / math.sqrt(self.dim)

    def _log_density(self, versines: Real) -> Real:
        (a, b), xi = self._powers(self.dim), self.xi
        depth = (1.0 - xi) * (1.0 + xi)
        ratios = (1.0 - xi) / (1.0 + xi) + (2.0 * xi / depth) * versines
        return (a - b) * math.log(depth) - log_area(self.dim) - b * np.log(ratios)


def depths(points: Real) -> Real:
    """Return 1 - |phi|**2, or NaN outside the ball."""
    radii = lengths_of(points)
    return np.where(radii < 1.0, (1.0 - radii) * (1.0 + radii), NAN)


class KernelComponents(SphereComponents):
    """The points are phi itself."""

    @property
    def powers(self) -> tuple[float, float]:
        return self.coordinates.fitted.law._powers(self.size)

    def coefficients(self, points: Real) -> Real:
        a, b = self.powers
        levels = a * np.log(depths(points)) - log_area(self.size)
        return levels[:, None] - b * np.log(self.squares(points))

    def derivatives(self, points: Real, weights: Real) -> tuple[Real, Real]:
        (a, b), squares, depth = self.powers, self.squares(points), depths(points)
        pulls = np.subtract(self.data.values.T, points[..., None], order="C")
        pulls /= squares[:, None]
        push, totals = points / depth[:, None], weights.sum(axis=1)
        level = a * totals / depth + b * (weights / squares).sum(axis=1)
        hessians = 4.0 * b * ((pulls * weights[:, None]) @ pulls.mT)
        hessians -= 4.0 * a * outer(totals[:, None] * push, push)
        hessians -= 2.0 * level[:, None, None] * np.eye(self.size)
        pulls *= 2.0 * b
        pulls -= 2.0 * a * push[..., None]
        return pulls, hessians

    def improve(self, points: Real, weights: Real) -> Real:
        """Maximise the bound that the tangents of both logarithms give, in closed form."""
        (a, b), depth = self.powers, depths(points)
        nearness = as_shares(weights) / self.squares(points)
        totals = nearness.sum(axis=1)
        centres = nearness @ self.data.values / totals[:, None]
        poles, lengths = polar(centres)
        # This is 1 - lengths**2, which would cancel.
        spread = np.maximum(1.0 / totals - lengths_of(centres - points) ** 2, 0.0)
        lift = (1.0 - a / b) * lengths_of(points) / (totals * depth)
        ratios = spread / ((1.0 + lengths) * (lift + np.sqrt(lift**2 + spread)) + 1e-300)
        return poles * np.minimum((1.0 - ratios) / (1.0 + ratios), OUTERMOST)[:, None]

    def start(self, points: Real, weights: Real) -> Real:
        points = OUTERMOST * (as_shares(weights) @ self.data.values)
        for _ in range(_STEPS_FROM_AFAR):
            points = self.improve(points, weights)
        return points
