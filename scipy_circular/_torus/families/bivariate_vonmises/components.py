"""Many of Mardia's laws at once. They are an exponential family."""

from typing import Any

import numpy as np

from ...._circle.families.vonmises_components import moment_fit
from ...._core.components import Components
from ...._core.data.dataset import Data
from ...._core.elementwise import Real
from ...._core.numerics.tangent import cos_sin
from ...._core.parametrisation import Coordinates
from ...._core.scales import KAPPA
from .exponent import TO_FEATURES, concentration, trapezoid_rule

# Narrower laws would need so many nodes that they held up all the others.
_NARROWEST = float(KAPPA.working(1e7))


def _waves(angles: Real) -> Real:
    return np.array([np.ones(len(angles)), *cos_sin(angles)])


def _rotations(angles: Real) -> Real:
    """Return the maps from (1, cos, sin) of an angle to those of its offset from each of these."""
    one, cosine, sine = _waves(angles)
    zero = 0.0 * one
    return np.array([[one, zero, zero], [zero, cosine, sine], [zero, -sine, cosine]]).transpose(
        2, 0, 1
    )


def _log_normalisers(thetas: Real) -> Real:
    """Laws of about one concentration share a rule, since the narrowest sets its size."""
    classes, found = np.log(concentration(thetas) + 16.0) // 2.0, np.empty(len(thetas))
    for members in classes == np.unique(classes)[:, None]:
        found[members] = trapezoid_rule(thetas[members]).log_total
    return found


class MardiaComponents(Components):
    """The axes are the two directions, the two concentrations and the interaction's terms.

    A concentration may turn negative, which is half a turn of its direction.
    """

    def __init__(self, coordinates: Coordinates, data: Data) -> None:
        super().__init__(coordinates, data)
        self.window = coordinates.fitted.law._window
        first, second = (_waves(self.window.centred(x)) for x in data.values.T)
        self.features = (first[:, None] * second).reshape(9, -1)
        self.low[2:], self.high[2:] = -_NARROWEST, _NARROWEST

    def law(self, point: Real) -> Any:
        point, reversed_ = point.copy(), point[2:4] < 0.0
        point[:2] += 0.5 * self.window.period * reversed_
        point[2:4] = abs(point[2:4])
        point[4:] *= (-1.0) ** reversed_.sum()
        return super().law(point)

    def coefficients(self, points: Real) -> Real:
        numbers = self.numbers(points)
        exponent = np.zeros((len(points), 3, 3))
        exponent[:, 1, 0], exponent[:, 0, 1] = numbers[2:4]
        exponent[:, 1:, 1:] = numbers[4:].T.reshape(-1, 2, 2)
        # The normaliser does not depend on the directions, which many steps of a difference move.
        _, firsts, places = np.unique(
            numbers[2:].T @ np.sqrt([2.0, 3.0, 5.0, 7.0, 11.0, 13.0]), True, True
        )
        log_totals = _log_normalisers(TO_FEATURES.T @ exponent[firsts] @ TO_FEATURES)
        exponent[:, 0, 0] = -log_totals[places] - 2.0 * np.log(self.window.units_per_radian)
        first, second = (_rotations(self.window.to_radians(mu)) for mu in numbers[:2])
        return (first.mT @ exponent @ second).reshape(-1, 9)

    def start(self, points: Real, weights: Real) -> Real:
        sums, points = self.collect(weights).reshape(-1, 3, 3), np.zeros(points.shape)
        for j, marginal in enumerate((sums[:, :, 0], sums[:, 0])):
            points[:, 2 + j], direction = moment_fit(*marginal.T)
            points[:, j] = self.window.from_radians(direction)
        return self.improve(points.clip(self.low, self.high), weights)
