"""Many of Abe and Ley's laws at once, with exact derivatives.

With d the offset from mu, t = tanh(kappa), z = shape log(x/scale) and y = exp(z), the log density
is ``log(1 + skew sin d) + z - y (1 - t cos d)`` and a constant. Sums over the rows are products
with the waves of the direction, which are then turned to each law's mu.
"""

import math
from typing import Any

import numpy as np

from ..._core.components import Components
from ..._core.data.dataset import Data
from ..._core.elementwise import Real
from ..._core.numerics.tangent import cos_sin
from ..._core.parametrisation import Coordinates
from .law import MAX_KAPPA, PARAMETERS

# Beyond this shape, z would lose too many digits.
STEEPEST = 1e4
# Powers beyond its exponential have no density left, and their squares must stay finite.
_HIGHEST_LOG = 100.0
_MU, _KAPPA, _SKEW, _SHAPE, _SCALE = range(5)
_UPPER = np.triu_indices(5)


class AbeLeyComponents(Components):
    """The axes are those of mu, kappa, skew, log(shape) and log(scale) that are free.

    Kappa may turn negative, which is half a turn of mu with the opposite skew.
    """

    def __init__(self, coordinates: Coordinates, data: Data) -> None:
        super().__init__(coordinates, data)
        law, labels = coordinates.fitted.law, coordinates.fitted.labels
        self.window = law._turn
        self._free = np.array([j for j, p in enumerate(PARAMETERS) if p.name in labels], dtype=int)
        self._held = np.array([law.mu, law.kappa, law.skew, *np.log([law.shape, law.scale])])
        self._units = np.array([self.window.radians_per_unit, 1.0, 1.0, 1.0, 1.0])
        self._reversible = {_MU, _KAPPA, _SKEW} <= set(self._free)
        self.low[self._free == _KAPPA] = -MAX_KAPPA * self._reversible
        self.high[self._free == _KAPPA] = MAX_KAPPA
        self.high[self._free == _SHAPE] = math.log(STEEPEST)
        cosine, sine = cos_sin(self.window.centred(data.values[:, 0]))
        self._waves = np.array(
            [np.ones(len(sine)), cosine, sine, cosine**2 - sine**2, 2 * cosine * sine]
        )
        # Nodes of a rounded length's lowest cell may lie below zero.
        (self._outside,) = (data.values[:, 1] <= 0.0).nonzero()
        logs = np.log(np.where(data.values[:, 1] > 0.0, data.values[:, 1], law.scale))
        self._logs = np.array([np.ones(len(logs)), logs])

    def law(self, point: Real) -> Any:
        if self._reversible and point[_KAPPA] < 0.0:
            point = np.array([point[0] + 0.5 * self.window.period, *-point[1:3], *point[3:]])
        return super().law(point)

    def _whole(self, points: Real) -> Real:
        """Return a row for each of the five working values, with mu in radians."""
        whole = np.tile(self._held, (len(points), 1))
        whole[:, self._free] = points
        return (whole * self._units).T

    def _points(self, whole: Real) -> Real:
        return (np.transpose(whole) / self._units)[:, self._free].clip(self.low, self.high)

    def _wave(self, mu: Real, level: Real, cosine: Real, sine: Real) -> Real:
        """Return ``level + cosine cos d + sine sin d`` at each row."""
        c, s = np.cos(mu), np.sin(mu)
        factors = np.array([level + 0.0 * mu, cosine * c - sine * s, cosine * s + sine * c])
        return factors.T @ self._waves[:3]

    def _factor(self, mu: Real, skew: Real) -> Real:
        # Just above 1, so that rounding cannot make it negative at a skew of 1.
        return self._wave(mu, 1.0 + 1e-15, 0.0, skew)

    def _exponent(self, log_shape: Real, log_scale: Real) -> Real:
        shape = np.exp(log_shape)
        z = np.array([-shape * log_scale, shape]).T @ self._logs
        return np.minimum(z, _HIGHEST_LOG, out=z)

    def _turned(self, mu: Real, weights: Real, order: int = 1) -> Real:
        """Return the weighted sums of 1, cos d and sin d, and of cos 2d and sin 2d if asked."""
        sums = (weights @ self._waves[: 1 + 2 * order].T).T
        waves = (sums[1::2] + 1j * sums[2::2]) * np.exp(-1j * np.outer(range(1, order + 1), mu))
        sums[1::2], sums[2::2] = waves.real, waves.imag
        return sums

    def coefficients(self, points: Real) -> Real:
        mu, kappa, skew, log_shape, log_scale = self._whole(points)
        y = self._exponent(log_shape, log_scale)
        np.exp(y, out=y)
        y *= self._wave(mu, 1.0, -np.tanh(kappa), 0.0)
        terms = self._factor(mu, skew)
        np.log(terms, out=terms)
        terms -= y
        shape = np.exp(log_shape)
        level = log_shape - shape * log_scale - np.log(self.window.period * np.cosh(kappa))
        terms += np.matmul(np.array([level, shape - 1.0]).T, self._logs, out=y)
        terms[:, self._outside] = -np.inf
        return terms

    def slopes_and_bends(self, points: Real, weights: Real) -> tuple[Real, Real]:
        """Return the gradient and the Hessian of each weighted log-likelihood."""
        mu, kappa, skew, log_shape, log_scale = self._whole(points)
        t, shape, flat = np.tanh(kappa), np.exp(log_shape), np.cosh(kappa) ** -2.0
        total, log_total = (weights @ self._logs.T).T
        sum_z = shape * (log_total - total * log_scale)
        z = self._exponent(log_shape, log_scale)
        work = np.exp(z)
        sums = []
        for multiplier in weights, z, z:
            work *= multiplier
            plain, cosine, sine = self._turned(mu, work)
            sums.append((plain - t * cosine, cosine, sine))
        (rate, cosine, sine), (rate_z, cosine_z, sine_z), (rate_zz, _, _) = sums
        inverse = np.reciprocal(self._factor(mu, skew), out=z)
        _, cosine_1, sine_1 = self._turned(mu, np.multiply(weights, inverse, out=work))
        work *= inverse
        plain_2, cosine_2, sine_2, double_2, _ = self._turned(mu, work, 2)
        zero = 0.0 * t
        gradient = [
            t * sine - skew * cosine_1,
            flat * cosine - t * total,
            sine_1,
            total + sum_z - rate_z,
            shape * (rate - total),
        ]
        by_mu = -skew * (sine_2 + skew * plain_2) - t * cosine
        upper = [
            *(by_mu, flat * sine, -cosine_2, t * sine_z, -shape * t * sine),
            *(-flat * (total + 2.0 * t * cosine), zero, flat * cosine_z, -shape * flat * cosine),
            *(0.5 * (double_2 - plain_2), zero, zero),
            *(sum_z - rate_z - rate_zz, shape * (rate + rate_z - total)),
            -(shape**2) * rate,
        ]
        hessian = np.empty((len(points), 5, 5))
        hessian[:, *_UPPER] = hessian[:, *_UPPER[::-1]] = np.transpose(upper)
        hessian *= np.outer(self._units, self._units)
        free = self._free
        return (np.transpose(gradient) * self._units)[:, free], hessian[:, free[:, None], free]

    def derivatives(self, points: Real, weights: Real) -> tuple[Real, Real]:
        mu, kappa, skew, log_shape, log_scale = self._whole(points)
        t, unit = np.tanh(kappa), self.window.radians_per_unit
        z = self._exponent(log_shape, log_scale)
        y, inverse = np.exp(z), np.reciprocal(self._factor(mu, skew))
        scores = np.empty((len(points), 5, z.shape[1]))
        by_mu, by_kappa, by_skew, by_shape, by_scale = scores.swapaxes(0, 1)
        np.multiply(self._wave(mu, 0.0, 0.0, unit * t), y, out=by_mu)
        by_mu -= self._wave(mu, 0.0, unit * skew, 0.0) * inverse
        np.multiply(self._wave(mu, 0.0, np.cosh(kappa) ** -2.0, 0.0), y, out=by_kappa)
        by_kappa -= t[:, None]
        np.multiply(self._wave(mu, 0.0, 0.0, 1.0), inverse, out=by_skew)
        y *= self._wave(mu, 1.0, -t, 0.0)
        y -= 1.0
        np.multiply(y, np.exp(log_shape)[:, None], out=by_scale)
        np.subtract(1.0, np.multiply(y, z, out=z), out=by_shape)
        scores = scores if self.size == 5 else scores[:, self._free]
        return scores, self.slopes_and_bends(points, weights)[1]

    def _settled(self, points: Real, weights: Real) -> Real:
        """Give kappa and the scale their best values for the rest, which are closed."""
        if not {_KAPPA, _SCALE} <= set(self._free):
            return points
        mu, _, skew, log_shape, log_scale = self._whole(points)
        powers = self._exponent(log_shape, log_scale)
        np.exp(powers, out=powers)
        powers *= weights
        plain, cosine, _ = self._turned(mu, powers)
        limit = math.tanh(MAX_KAPPA)
        t = np.clip(cosine / (plain + 1e-300), -limit * self._reversible, limit)
        mean = (plain - t * cosine + 1e-300) / (weights.sum(axis=1) + 1e-300)
        log_scale = log_scale + np.log(mean) / np.exp(log_shape)
        return self._points([mu, np.arctanh(t), skew, log_shape, log_scale])

    def improve(self, points: Real, weights: Real) -> Real:
        """Take a short step of Newton's, with upward curvatures turned down."""
        if not self.size:
            return points
        gradient, hessian = self.slopes_and_bends(points, weights)
        bends, axes = np.linalg.eigh(np.nan_to_num(hessian * np.outer(self.reach, self.reach)))
        along = np.vecdot(axes.mT, (gradient * self.reach)[:, None])
        along /= abs(bends) + 0.02 * weights.sum(axis=1, keepdims=True) + 1e-300
        step = np.nan_to_num(np.vecdot(axes, along[:, None]))
        step *= self.reach / np.maximum(2.0 * abs(step).max(axis=1, keepdims=True), 1.0)
        points = (points + step).clip(self.low, self.high)
        # On its bounds, the skew gives some direction no density, which EM could never undo.
        points[:, self._free == _SKEW] = points[:, self._free == _SKEW].clip(-0.95, 0.95)
        return self._settled(points, weights)

    def facing(self, weights: Real, turns: Real = 0.0, skews: Real = 0.0) -> Real:
        """Return estimates by moments, for each row of weights, with mu turned by some radians."""
        total = weights.sum(axis=1) + 1e-300
        centre = weights @ self._logs[1] / total
        variance = np.maximum(weights @ self._logs[1] ** 2 / total - centre**2, 1e-4)
        _, cosine, sine = (weights @ self._waves[:3].T).T
        mu, log_shape = np.arctan2(sine, cosine) + turns, np.log(1.5 / np.sqrt(variance))
        whole = [mu, 1.0 + 0.0 * mu, skews + 0.0 * mu, log_shape, centre]
        return self._settled(self._points(whole), weights)

    def start(self, points: Real, weights: Real) -> Real:
        return self.improve(self.facing(weights), weights)
