"""Where to start climbing the Kato-Pewsey likelihood, so that no kind of maximum is missed."""

import itertools
from collections.abc import Iterator

import numpy as np

from ...._circle.algebra.mobius import contracted_angle
from ...._core.elementwise import INF, PI, Real
from ...._core.numerics.tangent import half_tan
from ...circular import on_circle
from ...fitting import Rows

# Small samples have more maxima, and cheap climbs.
_FEW_ROWS, _TINY = 200, 40
_MAX_TRIPLES, _RIDGES = 600, (0.85, 0.98)
_PROBES = np.outer([0.2, 0.7], np.exp(0.25j * PI * np.arange(8))).ravel()


def steepness_of(length: Real) -> Real:
    return 2.0 * np.arctanh(np.minimum(length, 1.0 - 1e-15))


def moments(rows: Rows, held: Real, free: Real) -> tuple[Real, Real, Real]:
    """Return mu, xi, and the resultants of v - u and v + u for the uniformised angles."""
    first = rows.resultant()
    mu = np.where(free[:2], np.angle(first), held[:2])
    xi = np.where(free[2:4], np.maximum((first * np.exp(-1j * mu)).real, 0.0), held[2:4])
    tangents = half_tan(rows.columns - mu[:, None])
    u, v = contracted_angle(tangents, np.exp(-steepness_of(xi))[:, None])
    return mu, xi, rows.resultant(np.array([v - u, v + u]))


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
        heights = np.log((1.0 - abs(_PROBES) ** 2) / (1.0 - abs(lags) ** 2))
        heights -= rows.mean(np.log(size))
        for best in np.argsort(-heights, axis=None)[:2]:
            sign, probe = divmod(best, _PROBES.size)
            q, phi, lag = (1.0, -1.0)[sign], _PROBES[probe], lags[sign, probe]
            start = [0.0, 0.0, 0.0, 0.0, abs(lag)]
            start[j], start[2 + j] = mu[j] + np.angle(phi), abs(phi)
            start[1 - j] = mu[1 - j] - q * np.angle(lag * phi.conj())
            start[0] *= q
            yield start, q


def _ridge_starts(rows: Rows) -> Iterator[tuple[list[float], float]]:
    """Yield the likeliest ridges through three rows, which rival the broad fit in a tiny sample.

    A ridge is a Möbius map from one angle to the other, and three rows fix it.
    """
    z = on_circle(rows.columns)
    triples = np.reshape([*itertools.combinations(range(z.shape[1]), 3)], (-1, 3)).astype(int)
    triples = triples[:: 1 + len(triples) // _MAX_TRIPLES].T
    for j, q, r in itertools.product((0, 1), (1.0, -1.0), _RIDGES):
        own, other = z[j], z[1 - j] if q > 0.0 else z[1 - j].conj()
        (a, b, c), (u, v, w) = own[triples], other[triples]
        # The point that the map sends to the disc's centre, by equal cross ratios.
        ratio = u * (v - w) * (b - a) / (w * (v - u) * (b - c))
        phi = ((a - ratio * c) / (1.0 - ratio))[:, None]
        below = 1.0 - phi.conj() * own
        lags = other * below / (own - phi)
        lag = np.take_along_axis(lags, triples[:1].T, axis=1)
        spreads = abs(below) * abs(lags - r * lag)
        heights = np.log(1.0 - abs(phi[:, 0]) ** 2) - 2.0 * rows.mean(np.log(spreads))
        for best in np.argsort(-heights)[:2]:
            if heights[best] > -INF:
                start = [0.0, 0.0, 0.0, 0.0, r]
                start[j], start[2 + j] = np.angle(phi[best, 0]), abs(phi[best, 0])
                start[1 - j] = q * np.angle(lag[best, 0] * phi[best, 0])
                start[0] *= q
                yield start, q


@np.errstate(all="ignore")
def starting_points(rows: Rows, held: Real, free: Real) -> tuple[Real, Real]:
    """Return starting points and their signs of rho.

    The model ties the lag between the angles to their mean directions. Where the data disagree,
    either direction can give way, or both, and each way has a maximum of its own.
    """
    mu, xi, bound = moments(rows, held, free)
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
    ridges = _ridge_starts(rows) if rows.weights.size <= _TINY else ()
    for start, q in (*_edge_starts(rows, mu), *ridges):
        if free[4] or q * held[4] >= 0.0:
            starts.append(start)
            signs.append(q)
    points, kinds = np.array(starts), np.array(signs)
    points[:, ~free] = np.array([*held[:4], abs(held[4])])[~free]
    if not free[0]:
        points[:, 0] *= kinds
    points[:, 2:] = steepness_of(points[:, 2:])
    return points, kinds
