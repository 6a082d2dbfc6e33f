"""Many von Mises laws at once. They are an exponential family, with a closed weighted fit."""

import numpy as np

from ..._core.data.dataset import Data
from ..._core.elementwise import TAU, Real
from ..._core.numerics import bessel
from ..._core.numerics.tangent import cos_sin
from ..._core.parametrisation import Coordinates
from ..._core.scales import KAPPA
from ..fitting.components import CircleComponents


def moment_fit(totals: Real, cosines: Real, sines: Real) -> tuple[Real, Real]:
    """Return the working concentration and the direction, in radians, with these weighted sums.

    The concentration is within 7% of the exact one, which is enough to search by.
    """
    length = np.minimum(np.hypot(cosines, sines) / (totals + 1e-300), 1.0 - 1e-12)
    square = length * length
    kappa = length * (2.0 - square - square * square * (1.0 - square) / 3.0) / (1.0 - square)
    return KAPPA.working(kappa), np.arctan2(sines, cosines)


class VonMisesComponents(CircleComponents):
    """For a free concentration and direction, which are the two axes."""

    def __init__(self, coordinates: Coordinates, data: Data) -> None:
        super().__init__(coordinates, data)
        self.features = np.array([np.ones(len(self.angles)), *cos_sin(self.angles)])

    def coefficients(self, points: Real) -> Real:
        kappa, loc = KAPPA.natural(points[:, 0]), self.window.to_radians(points[:, 1])
        log_total = kappa + np.log(TAU * self.window.units_per_radian * bessel.scaled_i0(kappa))
        return np.array([-log_total, kappa * np.cos(loc), kappa * np.sin(loc)]).T

    def improve(self, points: Real, weights: Real) -> Real:
        concentration, direction = moment_fit(*self.collect(weights).T)
        return np.array([concentration, self.window.from_radians(direction)]).T

    start = improve
