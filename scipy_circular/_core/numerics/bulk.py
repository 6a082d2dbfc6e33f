"""How far the top of a likelihood stands above the bulk of its mass.

Take the likelihood, times a vague prior, as a density. If it is normal, the deviance of a draw from
it is chi-squared. A top that owes its height to a few observations is narrow and holds little of
the mass, so the deviances are then larger, by about as much as that top is too high.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import chdtri, gammaln, logsumexp, ndtri, softmax
from scipy.stats import qmc

from ..elementwise import INF, PI, Real, remainder
from .surface import Surface

# The deviances are compared at this quantile. Higher ones feel the tails more than the top.
_SHARE = 0.25
_DRAWS, _ROUNDS = 1024, 4
_FREEDOM = 4.0
# Weights are flattened until they are worth this many draws, before a proposal is fitted to them.
_FEWEST = 40.0


@cache
def _uniforms(size: int) -> Real:
    """Return evenly spread points for each round: the same on every call, so results repeat."""
    return qmc.Sobol(size, rng=0).random(_DRAWS * _ROUNDS).reshape(_ROUNDS, _DRAWS, size)


class _Prior:
    """Cauchy's law on each working scale, cut to its bounds; uniform for a direction."""

    def __init__(self, surface: Surface) -> None:
        self.periods = np.array([scale.period for scale in surface.scales])
        self._top, self._reach = surface.top, surface.reach
        self._origin = np.clip(0.0, surface.low, surface.high)
        self._first, last = np.arctan(([surface.low, surface.high] - self._origin) / self._reach)
        self._span = last - self._first

    def draw(self, uniforms: Real) -> Real:
        shares = uniforms[:, :-1]
        lines = self._origin + self._reach * np.tan(self._first + self._span * shares)
        return np.where(self.periods > 0.0, self._top + self.periods * (shares - 0.5), lines)

    def logpdf(self, points: Real) -> Real:
        widths = self._reach * self._span * (1.0 + ((points - self._origin) / self._reach) ** 2)
        return -np.log(np.where(self.periods > 0.0, self.periods, widths)).sum(axis=1)


def _offsets(points: Real, centre: Real, periods: Real) -> Real:
    """Return the differences, the short way round for a direction."""
    offsets = points - centre
    for axis in periods.nonzero()[0]:
        offsets[:, axis] = remainder(offsets[:, axis], periods.item(axis))
    return offsets


class _Student:
    """A multivariate t law. A draw that lands more than half a turn away is NaN."""

    def __init__(self, centre: Real, covariance: Real, periods: Real) -> None:
        self._centre, self._periods = centre, periods
        self._root = np.linalg.cholesky(covariance + 1e-9 * np.diag(covariance.diagonal()))

    def draw(self, uniforms: Real) -> Real:
        spreads = np.sqrt(_FREEDOM / chdtri(_FREEDOM, uniforms[:, -1:]))
        offsets = spreads * ndtri(uniforms[:, :-1]) @ self._root.T
        offsets[(abs(offsets) > np.where(self._periods, 0.5 * self._periods, INF)).any(1)] = np.nan
        return self._centre + offsets

    def logpdf(self, points: Real) -> Real:
        offsets = _offsets(points, self._centre, self._periods)
        squares = ((offsets @ np.linalg.inv(self._root).T) ** 2).sum(axis=1)
        half, power = 0.5 * len(self._centre), 0.5 * (_FREEDOM + len(self._centre))
        scale = gammaln(power) - gammaln(0.5 * _FREEDOM) - half * np.log(_FREEDOM * PI)
        return scale - np.log(self._root.diagonal()).sum() - power * np.log1p(squares / _FREEDOM)


def _fitted(points: Real, logs: Real, surface: Surface, periods: Real) -> _Student:
    """Return a proposal with the mean and covariance of points that have these log weights."""
    for power in 0.7 ** np.arange(40.0):
        weights = softmax(power * logs)
        if weights @ weights < 1.0 / _FEWEST:
            break
    offsets = _offsets(points, points[logs.argmax()], periods)
    mean = weights @ offsets
    offsets -= mean
    covariance = (offsets.T * weights) @ offsets + np.diag(1e-4 * surface.errors**2)
    return _Student(points[logs.argmax()] + mean, covariance, periods)


def prominence(surface: Surface, height: Callable[[Real], Real]) -> float:
    """Return the deviance by which the top is higher than that of a normal likelihood would be.

    The mass is found by importance sampling: from the prior, from about the top, and then from
    proposals that are fitted to all the draws so far. `height` may be rougher than the surface.
    """
    prior, size = _Prior(surface), len(surface.top)
    known = np.outer(*[np.isfinite(surface.covariance.diagonal())] * 2)
    # A parameter on a bound has no variance, and one along a constraint has a singular matrix.
    covariance = np.where(known, surface.covariance, 0.0) + np.diag(surface.errors**2)
    proposals: list[_Prior | _Student] = [prior, _Student(surface.top, covariance, prior.periods)]
    points, falls, logs = np.empty((0, size)), np.empty(0), np.empty(0)
    for count, uniforms in enumerate(_uniforms(size + 1), 1):
        if count > len(proposals):
            if not len(points):
                return 0.0
            proposals.append(_fitted(points, logs, surface, prior.periods))
        draws = proposals[count - 1].draw(uniforms)
        draws = draws[((draws >= surface.low) & (draws <= surface.high)).all(axis=1)]
        heights = height(draws) if len(draws) else np.empty(0)
        # What is well above the top lies on a spike, or is an error of a rough height.
        sound = (heights > -INF) & (heights < surface.peak + 0.1)
        points = np.vstack([points, draws[sound]])
        falls = np.append(falls, surface.peak - heights[sound])
        drawn = logsumexp([proposal.logpdf(points) for proposal in proposals[:count]], axis=0)
        logs = prior.logpdf(points) - falls - drawn
    fall = np.quantile(falls, _SHARE, weights=softmax(logs), method="inverted_cdf")
    return float(2.0 * fall - chdtri(size, 1.0 - _SHARE))
