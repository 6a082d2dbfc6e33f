"""The trivariate copula's confidence region, which may span several of its parameter regions.

Each choice of a hub and of signs is a separate region of couplings, and a profile stays in one.
In the weights of a hub's two spokes the likelihood is smooth, through zero too.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...._core.elementwise import INF, TAU, Real
from ...._core.numerics.surface import Surface
from ...._core.scales import Scale

_WEIGHTS = [Scale(low=-1.0, high=1.0)] * 2
_RAYS = np.array([[np.cos(t), np.sin(t)] for t in np.arange(24) * (TAU / 24)])
_RAY_STEPS = 3
# It stands for a weight of zero, which couplings can only approach.
_TINY = 1e-60
_HUGE = 1e15


def _couplings(hub: int, weights: Real) -> Real:
    w = np.insert(np.where(weights == 0.0, _TINY, weights), hub, 1.0, axis=1)
    w /= np.cbrt(w.prod(axis=1, keepdims=True))
    return w[:, [0, 0, 1]] * w[:, [1, 2, 2]]


def _height(log_likelihood: Callable[[Real], Real], hub: int, weights: Real) -> Real:
    # Beyond the diamond, the couplings would be valid again, but with another hub.
    inside = abs(weights).sum(axis=1) < 1.0
    return np.where(inside, log_likelihood(_couplings(hub, weights)), -INF)


def _outline(height: Callable[[Real], Real], level: float) -> Real:
    """Return weights round the edge of the region in which `height` is above `level`."""
    start = np.array([0.02, 0.01])
    top, peak = Surface(height, start, _WEIGHTS).summit(1e-4)
    if not peak > level:
        return np.empty((0, 2))
    covariance = Surface(height, top, _WEIGHTS).covariance
    if np.isnan(covariance).any():
        return top[None]
    rays = np.sqrt(2.0 * (peak - level)) * _RAYS @ np.linalg.cholesky(covariance).T
    for _ in range(_RAY_STEPS):
        falls = (peak - height(top + rays)) / (peak - level)
        rays /= np.sqrt(falls.clip(0.25, 4.0))[:, None]
    # Drawn in a little, so that a point is never beyond the exact end of a profile.
    points = top + 0.98 * rays
    return np.vstack([points[height(points) >= level], top])


def extremes(log_likelihood: Callable[[Real], Real], level: float) -> Real:
    """Return rows of couplings above a log-likelihood of `level`, out to its edge, for any hub."""
    found = []
    for hub in range(3):
        weights = _outline(partial(_height, log_likelihood, hub), level)
        for j in (0, 1):
            if weights.size and weights[:, j].min() < 0.0 < weights[:, j].max():
                crossing = weights[abs(weights[:, j]).argmin()] * (np.arange(2) != j)
                weights = np.vstack([weights, crossing])
        found.append(_couplings(hub, weights))
    couplings = np.vstack(found)
    return np.where(abs(couplings) > _HUGE, couplings * INF, couplings)
