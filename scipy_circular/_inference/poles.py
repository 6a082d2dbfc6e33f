"""Intervals for a unit vector's coordinates, and for the concentration about it.

An estimate's distance from an axis, or from the uniform law, is the length of a vector with normal
errors. It is never 0 and runs high, so Wald's interval would miss a pole that lies on an axis.
These intervals invert the length's noncentral chi law, and far from 0 they are Wald's.
"""

import numpy as np
from scipy.special import chdtr, chndtrinc, ndtri

from .._core.elementwise import Real
from .._core.parameters import Parameter

# So many errors from 0, the length is normal.
_FAR = 50.0
_HALF_TURN = np.linspace(0.0, np.pi, 721)[:, None]


def _true_length(length: Real, freedom: Real, below: float) -> Real:
    """Return the mean's length that gives a smaller estimate with probability `below`."""
    far = length > _FAR + 3.0 * np.sqrt(freedom)
    square = np.where(far, 1.0, length**2)
    near = np.where(chdtr(freedom, square) > below, chndtrinc(square, freedom, below), 0.0)
    return np.where(far, np.sqrt(length**2 - (freedom - 1.0)) - ndtri(below), np.sqrt(near))


def _coordinates(pole: Real, errors: Real, tail: float) -> Real:
    """Each coordinate is the cosine of the angle from its axis."""
    across, total = np.sqrt((1.0 - np.eye(len(pole))) @ pole**2), errors @ errors
    # The error of the angle; on the axis itself, that of any direction.
    error = np.where(across > 1e-6, errors / across, np.sqrt(total / (len(pole) - 1)))
    error = np.minimum(error, np.sqrt(total))
    freedom, reach = total / error**2, -ndtri(tail) * error
    nearest = error * _true_length(across / error, freedom, 1.0 - tail)
    middle = np.sqrt(np.maximum(across**2 - (total - error**2), nearest**2))
    # The ends are the extreme angles over half an ellipse towards the axis, and half a disc away.
    along, bulge = pole + reach * np.cos(_HALF_TURN), np.sin(_HALF_TURN)
    sides = np.vstack([middle - (middle - nearest) * bulge, across + reach * bulge])
    cosines = np.cos(np.arctan2(sides, np.vstack([along, along])))
    return np.c_[cosines.min(axis=0), cosines.max(axis=0)]


@np.errstate(all="ignore")
def pole_intervals(
    values: Real, errors: Real, shape: Parameter, level: float, widen: float
) -> Real:
    """Return ends for a pole and then for its concentration, `shape`.

    `widen` is the factor by which a small sample lengthens a normal interval.
    """
    tail, errors = 0.5 * (1.0 - level), widen * errors
    assert shape.scale
    assert shape.ball
    ends, scale = np.empty((len(values), 2)), shape.scale
    length = scale.working(values[-1])
    error = np.ptp(scale.working(values[-1] + 1e-3 * errors[-1] * np.array([-1.0, 1.0]))) / 2e-3
    # The ball's geometry is hyperbolic, so that errors across the pole lengthen an estimate by more
    # than in flat space. This matches the bias exactly for the Cauchy law, and in any narrow peak.
    distance = max(2.0 * np.arctanh(shape.ball.radius.working(values[-1])), 1e-9)
    freedom = 1.0 + (len(values) - 2) * distance / np.tanh(distance)
    low, high = (error * _true_length(length / error, freedom, p) for p in (1.0 - tail, tail))
    # A very short estimate would otherwise rule out every law.
    high = np.max([high, length, -ndtri(tail) * error])
    ends[-1] = scale.natural(np.array([low, high]))
    ends[:-1] = (-1.0, 1.0) if low == 0.0 else _coordinates(values[:-1], errors[:-1], tail)
    return ends
