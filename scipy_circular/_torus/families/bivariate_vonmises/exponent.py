"""The exponent of Mardia's bivariate von Mises law, and integrals of its exponential.

With f = (1, 1 - cos, sin) for each angle, the exponent is ``f1 @ theta @ f2``. Unlike cosines,
these features keep their digits for a concentrated law. Given the first angle, the second is von
Mises, so each integral is over the first angle alone. A `theta` may have leading axes.
"""

import math
from typing import NamedTuple

import numpy as np

from ...._core.elementwise import TAU, Real
from ...._core.numerics import bessel
from ...._core.numerics.tangent import versine_sine
from ...circular import length_and_excess

MAX_CONCENTRATION = 1e10
# Row k maps (1, cos, sin)[k] to the features, and the other way round.
TO_FEATURES = np.array([[1.0, 0.0, 0.0], [1.0, -1.0, 0.0], [0.0, 0.0, 1.0]])
NEGLIGIBLE_DROP = 60.0
_ZOOM = 8


def features(angles: Real) -> Real:
    result = np.empty((3, *angles.shape))
    result[0] = 1.0
    result[1], result[2] = versine_sine(angles)
    return result


def concentration(theta: Real) -> Real:
    """Bound the von Mises concentration of either angle given the other."""
    plain = abs(TO_FEATURES.T @ theta @ TO_FEATURES)
    return plain.sum(axis=(-2, -1)) - plain[..., 0, 0]


class Slices(NamedTuple):
    """For each first angle: the exponent's peak, and the second angle's pull (x, y) and kappa."""

    peak: Real
    x: Real
    y: Real
    kappa: Real

    @classmethod
    def at(cls, theta: Real, angles: Real) -> Slices:
        level, minus_x, y = np.einsum("...ij,in->j...n", theta, features(angles))
        kappa, excess = length_and_excess(-minus_x, y)
        return cls(level + excess, -minus_x, y, kappa)

    def log_integral(self) -> Real:
        return self.peak + np.log(TAU * bessel.scaled_i0(self.kappa))


class Conditionals(NamedTuple):
    """The second angle's von Mises laws, and the moments of its step from their direction."""

    direction: Real
    length: Real
    mean_versine: Real
    versine_variance: Real
    sine_variance: Real

    @classmethod
    def of(cls, slices: Slices) -> Conditionals:
        kappa = np.maximum(slices.kappa, 1e-100)
        length, versine = bessel.first_ratio(kappa), bessel.first_ratio_complement(kappa)
        # The derivative of the length cancels for a large kappa, where its series serves.
        direct, x = versine * (1.0 + length) - length / kappa, 1.0 / np.maximum(kappa, 1e4)
        variance = np.where(kappa < 1e4, direct, x * x * (0.5 + x * (0.25 + x * 0.375)))
        return cls(np.arctan2(slices.y, slices.x), length, versine, variance, length / kappa)


class Rule(NamedTuple):
    """Nodes of the first angle, their probabilities, and the log of the normaliser."""

    angles: Real
    step: float
    weights: Real
    slices: Slices
    log_total: Real


def bandwidth(theta: Real) -> int:
    """Return the order beyond which either angle's trigonometric moments vanish."""
    return 16 + math.ceil(9.0 * math.sqrt(np.max(concentration(theta))))


@np.errstate(all="ignore")
def trapezoid_rule(theta: Real, order: int = 0) -> Rule:
    """Return the rule that is exact for moments up to `order`, less the nodes with no weight."""
    needed, bend = bandwidth(theta) + order, np.max(concentration(theta))
    zooms = max(0, math.ceil(math.log(needed / 256, _ZOOM)))
    count = math.ceil(needed / _ZOOM**zooms)
    places = np.arange(count) - count // 2
    for _ in range(zooms):
        peak = np.atleast_2d(Slices.at(theta, places * (TAU / count)).peak)
        # No higher than this can the exponent rise between two nodes.
        headroom = bend * (TAU / count) ** 2 / 8.0
        alive = (peak + headroom + NEGLIGIBLE_DROP > peak.max(axis=1)[:, None]).any(axis=0)
        count *= _ZOOM
        finer = _ZOOM * places[alive, None] + np.arange(-_ZOOM, _ZOOM + 1)
        places = np.unique((finer + count // 2) % count) - count // 2
    angles = places * (TAU / count)
    slices = Slices.at(theta, angles)
    logs = slices.log_integral()
    top = logs.max(axis=-1, keepdims=True)
    weights = np.exp(logs - top)
    total = weights.sum(axis=-1, keepdims=True)
    log_total = (top + np.log(total * (TAU / count)))[..., 0]
    return Rule(angles, TAU / count, weights / total, slices, log_total)
