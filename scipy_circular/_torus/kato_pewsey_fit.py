"""Estimates for the Kato-Pewsey law. Parameters are (mu1, mu2, xi1, xi2, rho), in radians.

The climb replaces each length by log((1 + length)/(1 - length)), which is bounded below by 0, and
treats the two signs of rho apart: the likelihood has a kink between them. The sign is absorbed by
reflecting the first angle.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from .._circle.mobius import contracted_angle
from .._core.ascend import ascend
from .._core.elementwise import INF, PI, Real
from .circular import on_circle
from .data import Rows, no_maximum, search

# Lengths within 2e-12 of 1 are taken for a climb that never ends.
_STEEPEST = 27.6
_LOWER = np.array([-INF, -INF, 0.0, 0.0, 0.0])
_UPPER = np.array([INF, INF, 40.0, 40.0, 40.0])
_SIDES = np.array([[-1.0], [1.0]])
# Small samples have more maxima, and cheap climbs.
_FEW_ROWS = 200
_PROBES = np.outer([0.2, 0.7], np.exp(0.25j * PI * np.arange(8))).ravel()


def _steepness(length: Real) -> Real:
    return 2.0 * np.arctanh(np.minimum(length, 1.0 - 1e-15))


def _moments(rows: Rows, held: Real, free: Real) -> tuple[Real, Real, Real]:
    """Return mu, xi, and the resultants of v - u and v + u for the uniformised angles."""
    first = rows.resultant()
    mu = np.where(free[:2], np.angle(first), held[:2])
    xi = np.where(free[2:4], np.maximum((first * np.exp(-1j * mu)).real, 0.0), held[2:4])
    tangents = np.tan(0.5 * (rows.columns - mu[:, None]))
    u, v = contracted_angle(tangents, np.exp(-_steepness(xi))[:, None])
    return mu, xi, rows.resultant(np.array([v - u, v + u]))


def _check_bounded(steepness: Real, free: Real) -> None:
    causes = (
        "about half the weight or more of the first column lies on one angle",
        "about half the weight or more of the second column lies on one angle",
        "in about half the rows or more, one column is a copy of the other, up to a rotation, "
        "a reflection or a Möbius map",
    )
    for cause, endless in zip(causes, (steepness > _STEEPEST) & free[2:], strict=True):
        if endless:
            raise no_maximum(cause)


def match_moments(rows: Rows, held: Real, free: Real) -> Real:
    mu, xi, bound = _moments(rows, held, free)
    rho = abs(bound[0]) - abs(bound[1]) if free[4] else held[4]
    _check_bounded(_steepness(np.array([*xi, abs(bound).max()])), free)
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

    t = rows.columns * (0.5 * signs)
    t -= 0.5 * points[:, :2, None]
    np.tan(t, out=t)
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


def _edge_starts(rows: Rows, mu: Real) -> Iterator[tuple[list[float], float]]:
    """Yield the most promising points with one xi at 0, and their signs.

    There that angle's direction only sets the lag, and the other's need not be near its mean.
    """
    z = on_circle(rows.columns - mu[:, None])
    for j in 0, 1:
        below = 1.0 - _PROBES.conj()[:, None] * z[j]
        size = below.real**2 + below.imag**2
        uniformised = (z[j] - _PROBES[:, None]) * below.conj() * (rows.weights / size)
        lags = np.einsum("pn,qn->qp", uniformised, [z[1 - j].conj(), z[1 - j]])
        heights = np.log((1.0 - abs(_PROBES) ** 2) / (1.0 - abs(lags) ** 2)) - rows.mean(
            np.log(size)
        )
        for best in np.argsort(-heights, axis=None)[:2]:
            q, phi, lag = (
                (1.0, -1.0)[best // _PROBES.size],
                _PROBES[best % _PROBES.size],
                lags.flat[best],
            )
            start = [0.0, 0.0, 0.0, 0.0, abs(lag)]
            start[j], start[2 + j] = mu[j] + np.angle(phi), abs(phi)
            start[1 - j] = mu[1 - j] - q * np.angle(lag * phi.conj())
            start[0] *= q
            yield start, q


def _starts(rows: Rows, held: Real, free: Real) -> tuple[Real, Real]:
    """Return starting points and their signs of rho.

    The model ties the lag between the angles to their mean directions. Where the data disagree,
    either direction can give way, or both, and each way has a maximum of its own.
    """
    mu, xi, bound = _moments(rows, held, free)
    thorough = rows.effective_size < _FEW_ROWS or not free.all()
    starts, signs = [], []
    for q, resultant in zip((1.0, -1.0), bound, strict=True):
        if not free[4] and q * held[4] < 0.0:
            continue
        lag, r = np.angle(resultant), abs(resultant)
        turns = [(0.0, 0.0), (0.0, lag), (-lag, 0.0)]
        if thorough:
            turns += [(turn, lag + turn) for turn in np.arange(8) * (PI / 4) - 0.5 * lag]
            turns += [(0.0, PI), (PI, 0.0), (0.0, lag + PI / 2), (0.0, lag - PI / 2)]
        for turn in turns:
            kept = np.maximum(np.cos([*turn, lag - turn[1] + turn[0]]), 0.1)
            starts.append([q * mu[0] + turn[0], mu[1] + turn[1], *(kept * [*xi, r])])
            signs.append(q)
        if thorough:
            for lengths in (xi[0], xi[1], 0.9), (0.8, 0.8, 0.6), (0.9, 0.1, r), (0.1, 0.9, r):
                starts.append([q * mu[0], mu[1], *lengths])
                signs.append(q)
    for start, q in _edge_starts(rows, mu):
        if free[4] or q * held[4] >= 0.0:
            starts.append(start)
            signs.append(q)
    points, kinds = np.array(starts), np.array(signs)
    points[:, ~free] = np.array([*held[:4], abs(held[4])])[~free]
    if not free[0]:
        points[:, 0] *= kinds
    points[:, 2:] = _steepness(points[:, 2:])
    return points, kinds


def maximum_likelihood(rows: Rows, held: Real, free: Real) -> Real:
    if free.all() and np.sort(rows.weights)[-3:].sum() > 0.5 + 1e-12:
        raise no_maximum(
            "three rows hold over half the weight, and a ridge fits any three; use more rows"
        )
    if free[:2].all() and not free[2:4].any() and not held[2:4].any():
        free = free & [False, True, True, True, True]  # Only the lag counts; mu1 stays at 0.

    def climb(rows: Rows, starts: Real, kinds: Real) -> tuple[Real, Real]:
        signs = np.ones((len(kinds), 2, 1))
        signs[:, 0, 0] = kinds
        surface, hopeless = partial(_surface, rows, signs), 20.0 / rows.effective_size
        return ascend(surface, starts, _LOWER, _UPPER, free=free, longest=1.5, hopeless=hopeless)

    top, q = search(climb, rows, *_starts(rows.thinned(), held, free))
    _check_bounded(top[2:], free)
    lengths = np.tanh(0.5 * top[2:])
    return np.array([q * top[0], top[1], lengths[0], lengths[1], q * lengths[2] + 0.0])
