"""Estimates for the Kato-Pewsey law. Parameters are (mu1, mu2, xi1, xi2, rho), in radians.

The climb replaces each length by log((1 + length)/(1 - length)), which is bounded below by 0, and
treats the two signs of rho apart: the likelihood has a kink between them. The sign is absorbed by
reflecting the first angle.
"""

from functools import partial

import numpy as np

from ...._core.elementwise import INF, Real
from ...._core.numerics.newton import ascend
from ...._core.numerics.tangent import half_tan
from ...fitting import Rows, search
from .bounded import refuse_collapse, refuse_ties
from .starts import moments, starting_points, steepness_of

_LOWER = np.array([-INF, -INF, 0.0, 0.0, 0.0])
_UPPER = np.array([INF, INF, 40.0, 40.0, 40.0])
_SIDES = np.array([[-1.0], [1.0]])


def match_moments(rows: Rows, held: Real, free: Real) -> Real:
    mu, xi, bound = moments(rows, held, free)
    rho = abs(bound[0]) - abs(bound[1]) if free[4] else held[4]
    refuse_collapse(rows, steepness_of(np.array([*xi, abs(bound).max()])), free)
    if not xi.any() and free[:2].any():
        # Uniform marginals have no directions; only their lag is left to estimate.
        lag, q = (np.angle(bound[0]), 1) if rho >= 0.0 else (np.angle(bound[1]), -1)
        mu += [0.0, lag] if free[1] else [-q * lag, 0.0]
    return np.array([*mu, *xi, rho])


def _sums(points: Real, signs: Real, rows: Rows) -> tuple[Real, ...]:
    """Sum the terms of the log-likelihood and of its derivatives, for every start.

    Each of the three Cauchy factors is the slope of an expansion. Its derivatives are simplest in
    the cosine and sine of the expanded angle.
    """
    count, weights = len(points), rows.weights
    k = np.exp(points[:, 2:, None])
    left, right = np.empty((count, 4, weights.size)), np.empty((count, 11, weights.size))
    slope, sine = left[:, :2], left[:, 2:]

    t = half_tan(rows.columns * signs - points[:, :2, None])
    big_t = t * k[:, :2]
    level = big_t * big_t
    level += 1.0
    np.divide(2.0, level, out=level)
    np.multiply(big_t, level, out=sine)
    t *= t
    t += 1.0
    t *= 0.5 * k[:, :2]
    np.multiply(t, level, out=slope)
    cosine = level
    cosine -= 1.0

    big_k = k[:, 2]
    along, across = big_t[:, 0] * big_t[:, 1] + 1.0, big_t[:, 1] - big_t[:, 0]
    size = along * along
    lag_slope = size + across * across
    across *= big_k
    lag_level = 1.0 / (size + across * across)
    lag_slope *= lag_level
    lag_slope *= big_k
    lag_level += lag_level
    lag_cosine, lag_sine = size * lag_level - 1.0, along * across * lag_level
    pull = 0.5 * (1.0 / big_k - big_k)

    np.multiply(lag_sine, pull, out=right[:, 9])
    np.multiply(lag_sine, lag_slope, out=right[:, 8])
    np.multiply(left, (lag_cosine * lag_slope * pull)[:, None], out=right[:, :4])
    force = right[:, 9, None] * _SIDES
    np.add(cosine, force * sine, out=right[:, 4:6])
    np.subtract(sine, force * cosine, out=right[:, 6:8])
    right[:, 10] = 1.0
    value = np.log(slope[:, 0] * slope[:, 1] * lag_slope) @ weights
    left *= weights
    products = left @ right.transpose(0, 2, 1)
    return value, products, right[:, 4:6] @ weights, lag_cosine @ weights, lag_sine**2 @ weights


# How v - u moves with (mu1, mu2, steepness 1, steepness 2), in units of the rows of `left`.
_LAG = np.array([1.0, -1.0, -1.0, 1.0])
_LAG_PAIRS = np.outer(_LAG, _LAG)


def _surface(rows: Rows, signs: Real, points: Real, starts: Real) -> tuple[Real, Real, Real]:
    count = len(points)
    sums = rows.total(partial(_sums, points, signs[starts]), count)
    value, products, by_steepness, by_binding, binding_bend = sums
    sinh = np.sinh(points[:, 2:4])
    gradient, hessian = np.empty((count, 5)), np.empty((count, 5, 5))
    gradient[:, :2] = sinh * products[:, 2:, 10] + _LAG[:2] * products[:, :2, 9]
    gradient[:, 2:4], gradient[:, 4] = by_steepness, by_binding
    hessian[:, :4, :4] = products[..., :4] * _LAG_PAIRS
    hessian[:, 4, :4] = hessian[:, :4, 4] = products[..., 8] * -_LAG
    hessian[:, 4, 4] = -binding_bend
    for j in (0, 1):
        hessian[:, j, j] -= sinh[:, j] * products[:, j, 4 + j]
        hessian[:, j + 2, j + 2] -= products[:, j + 2, 6 + j]
        hessian[:, j, j + 2] += products[:, j, 6 + j]
        hessian[:, j + 2, j] = hessian[:, j, j + 2]
    return value, gradient, hessian


def maximum_likelihood(rows: Rows, held: Real, free: Real) -> Real:
    rows = rows.merged()
    refuse_ties(rows, held, free)
    if free[:2].all() and not free[2:4].any() and not held[2:4].any():
        free = free & [False, True, True, True, True]  # Only the lag counts; mu1 stays at 0.

    def climb(rows: Rows, starts: Real, kinds: Real) -> tuple[Real, Real]:
        signs = np.ones((len(kinds), 2, 1))
        signs[:, 0, 0] = kinds
        surface, hopeless = partial(_surface, rows, signs), 20.0 / rows.effective_size
        return ascend(surface, starts, _LOWER, _UPPER, free=free, longest=1.5, hopeless=hopeless)

    top, q = search(climb, rows, *starting_points(rows.thinned(), held, free))
    refuse_collapse(rows, top[2:], free)
    lengths = np.tanh(0.5 * top[2:])
    return np.array([q * top[0], top[1], lengths[0], lengths[1], q * lengths[2] + 0.0])
