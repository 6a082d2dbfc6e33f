"""Many of Mardia's laws at once. They are an exponential family."""

from typing import Any, NamedTuple

import numpy as np

from ...._circle.families.vonmises_components import moment_fit
from ...._core.components import Components
from ...._core.data.dataset import Data
from ...._core.elementwise import Real
from ...._core.numerics import bessel
from ...._core.numerics.tangent import cos_sin
from ...._core.parametrisation import Coordinates
from ...._core.scales import KAPPA
from .exponent import TO_FEATURES, concentration, trapezoid_rule

# Narrower laws would need so many nodes that they held up all the others.
_NARROWEST = float(KAPPA.working(1e7))
# How (1, cos, sin) of an offset change with the direction, and so an exponent with each of two.
_TURNING = np.array([[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]])
_TURNINGS = np.array([np.kron(_TURNING, np.eye(3)), np.kron(np.eye(3), _TURNING)])
# The places of the products of (1, cos, sin) among the six that differ.
_PAIRS = np.array([[0, 1, 2], [1, 3, 4], [2, 4, 5]])


def _waves(angles: Real) -> Real:
    return np.array([np.ones(len(angles)), *cos_sin(angles)])


def _rotations(angles: Real) -> Real:
    """Return the maps from (1, cos, sin) of an angle to those of its offset from each of these."""
    one, cosine, sine = _waves(angles)
    zero = 0.0 * one
    return np.array([[one, zero, zero], [zero, cosine, sine], [zero, -sine, cosine]]).transpose(
        2, 0, 1
    )


class _Moments(NamedTuple):
    """Of laws centred on zero: log normalisers, and the nine features' means and covariances."""

    log_totals: Real
    means: Real
    covariances: Real


def _moments(exponents: Real) -> _Moments:
    """Laws of about one concentration share a rule, since the narrowest sets its size."""
    thetas = TO_FEATURES.T @ exponents.reshape(-1, 3, 3) @ TO_FEATURES
    classes = np.log(concentration(thetas) + 16.0) // 2.0
    log_totals, sums = np.empty(len(thetas)), np.empty((6, len(thetas), 9))
    for kind in set(classes.tolist()):
        members = classes == kind
        angles, _, weights, (_, x, y, kappa), log_totals[members] = trapezoid_rule(thetas[members])
        # Given the first angle, the second is von Mises with the pull (x, y).
        kappa = np.maximum(kappa, 1e-100)
        once = bessel.first_ratio(kappa) / kappa * weights
        twice = (weights - 2.0 * once) / (kappa * kappa)
        by_x, waves = x * twice, _waves(angles)
        given = weights, x * once, y * once, once + x * by_x, y * by_x, once + y * y * twice
        products = (waves[:, None] * waves).reshape(9, -1).T
        sums[:, members] = [moment @ products for moment in given]
    squares = sums[_PAIRS].reshape(3, 3, -1, 3, 3).transpose(2, 3, 0, 4, 1).reshape(-1, 9, 9)
    means = squares[:, 0]
    return _Moments(log_totals, means, squares - means[:, None] * means[..., None])


class _Laws(NamedTuple):
    """Exponents in the nine features about each law's directions, and the rotations to those."""

    exponents: Real
    first: Real
    second: Real
    moments: _Moments

    def on_rows(self, centred: Real) -> Real:
        """Convert some coefficients for each law to those of the rows' features."""
        square = centred.reshape(len(centred), -1, 3, 3)
        return (self.first.mT[:, None] @ square @ self.second[:, None]).reshape(centred.shape)

    def residuals(self, sums: Real) -> Real:
        """Return by how much the rows' weighted sums, centred, exceed what each law expects."""
        centred = self.first @ sums.reshape(-1, 3, 3) @ self.second.mT
        return centred.reshape(-1, 9) - sums[:, :1] * self.moments.means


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
        # The exponent is linear in the concentrations and the interaction's terms.
        numbers = self.numbers(KAPPA.working(np.eye(self.size)[2:]))
        terms = np.zeros((self.size - 2, 3, 3))
        terms[:, 1, 0], terms[:, 0, 1] = numbers[2:4]
        terms[:, 1:, 1:] = numbers[4:].T.reshape(-1, 2, 2)
        self._terms, self._turnings = terms.reshape(-1, 9), _TURNINGS * self.window.radians_per_unit
        self._latest: tuple[bytes, _Laws] | None = None

    def law(self, point: Real) -> Any:
        point, reversed_ = point.copy(), point[2:4] < 0.0
        point[:2] += 0.5 * self.window.period * reversed_
        point[2:4] = abs(point[2:4])
        point[4:] *= (-1.0) ** reversed_.sum()
        return super().law(point)

    def _laws(self, points: Real) -> _Laws:
        """A step of EM or of Newton's asks twice about the same points."""
        key, latest = points.tobytes(), self._latest
        if latest is None or latest[0] != key:
            exponents = KAPPA.natural(points[:, 2:]) @ self._terms
            first, second = map(_rotations, self.window.to_radians(points[:, :2].T))
            self._latest = latest = key, _Laws(exponents, first, second, _moments(exponents))
        return latest[1]

    def _rates(self, points: Real, laws: _Laws) -> tuple[Real, Real]:
        """Return the exponent's derivative on each axis, and Fisher's information in one row."""
        turned = (laws.exponents @ self._turnings).swapaxes(0, 1)
        rates = np.hstack([turned, 2.0 * np.cosh(points[:, 2:, None]) * self._terms])
        return rates, rates @ laws.moments.covariances @ rates.mT

    def coefficients(self, points: Real) -> Real:
        laws = self._laws(points)
        found = laws.on_rows(laws.exponents)
        found[:, 0] = -laws.moments.log_totals - 2.0 * np.log(self.window.units_per_radian)
        return found

    def derivatives(self, points: Real, weights: Real) -> tuple[Real, Real]:
        laws, sums = self._laws(points), self.collect(weights)
        residuals, (rates, information) = laws.residuals(sums), self._rates(points, laws)
        hessians = -sums[:, :1, None] * information
        by_turn = np.matvec(rates @ self._turnings[:, None], residuals).swapaxes(0, 1)
        hessians[:, :2] += by_turn
        hessians[:, 2:, :2] += by_turn[..., 2:].mT
        rest = np.arange(2, self.size)
        hessians[:, rest, rest] += KAPPA.natural(points[:, 2:]) * (residuals @ self._terms.T)
        slopes = laws.on_rows(rates)
        slopes[..., 0] = -np.matvec(rates, laws.moments.means)
        return self.expand(slopes), hessians

    def improve(self, points: Real, weights: Real) -> Real:
        """Take a short step of Fisher's scoring."""
        laws, sums = self._laws(points), self.collect(weights)
        rates, information = self._rates(points, laws)
        gradient = np.matvec(rates, laws.residuals(sums)) / (sums[:, :1] + 1e-300)
        axes = np.arange(self.size)
        information[:, axes, axes] = 1.001 * abs(information[:, axes, axes]) + 0.02 / self.reach**2
        step = np.linalg.solve(information, gradient[..., None])[..., 0]
        # A step that promises much goes beyond where the information holds.
        gain, length = np.vecdot(step, gradient), abs(step / self.reach).max(axis=1)
        step /= np.maximum(np.sqrt(np.maximum(gain, 1.0)), length)[:, None]
        return (points + np.nan_to_num(step)).clip(self.low, self.high)

    def start(self, points: Real, weights: Real) -> Real:
        sums, points = self.collect(weights).reshape(-1, 3, 3), np.zeros(points.shape)
        for j, marginal in enumerate((sums[:, :, 0], sums[:, 0])):
            points[:, 2 + j], direction = moment_fit(*marginal.T)
            points[:, j] = self.window.from_radians(direction)
        return self.improve(points.clip(self.low, self.high), weights)
