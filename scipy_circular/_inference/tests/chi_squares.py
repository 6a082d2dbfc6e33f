"""The law of a weighted sum of chi-squared variables, which is that of most statistics here."""

import numpy as np
from scipy.optimize import brentq

from ..._core.elementwise import PI, Real

# A hyperbola that opens to the right, and the trapezoidal rule's weights along its upper half.
_STEP = 0.125
_NODES = _STEP * np.arange(280)
_PATH = 0.5 * (np.cosh(_NODES) - 1.0) + 1j * np.sinh(_NODES)
_RULE = _STEP * (0.5 * np.sinh(_NODES) + 1j * np.cosh(_NODES)) * np.where(_NODES, 1.0, 0.5)
# Terms beyond so many vary too little to matter, and count by their mean.
_MOST_TERMS = 64


def chi_squares_sf(value: float, weights: Real, degrees: Real = 1.0) -> float:
    """Return P(sum of weights * chi-squared(degrees) > value), with its digits far in the tail.

    The moment generating function is inverted along a path through its saddle point.
    """
    degrees = np.broadcast_to(degrees, weights.shape)
    if len(weights) > _MOST_TERMS:
        small, large = np.split(weights.argsort(), [-_MOST_TERMS])
        value -= weights[small] @ degrees[small]
        weights, degrees = weights[large], degrees[large]
    if value <= 1e-20 * (largest := weights.max()):
        return 1.0
    weights, value = weights / largest, value / largest
    means = weights * degrees

    def slope(s: float) -> float:
        return float(means @ (1.0 / (1.0 - s * weights)) - value - 2.0 / s)

    # The generating function's argument is s/2, which puts its first pole at 1. Left of the pole
    # at 0, the integral gives the lower tail.
    lower = value < means.sum()
    ends = (-(degrees.sum() + 3.0) / value, -1e-300) if lower else (1e-300, 1.0 - 1e-12)
    if slope(ends[1]) < 0.0:
        return 0.0
    saddle = brentq(slope, *ends, xtol=1e-14, rtol=1e-6)
    width = (0.5 * degrees @ (weights / (1.0 - saddle * weights)) ** 2 + saddle**-2.0) ** -0.5
    # Unless the sum has very few degrees of freedom, the integrand dies early.
    count = min(len(_PATH), 40 + int(320.0 / degrees[weights > 1e-3].sum()))
    s = saddle + width * _PATH[:count]
    factors = 1.0 - np.multiply.outer(s, weights)
    logs = np.log(abs(factors)) @ degrees + 1j * (np.angle(factors) @ degrees)
    terms = np.exp(-0.5 * (logs + s * value)) / s
    return float(lower + (terms @ _RULE[:count]).imag * width / PI)
