"""The von Mises-Fisher family, which stands for SciPy's in fits, products and mixtures."""

import math
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from ..._circle.from_scipy import stand_for_variable
from ..._core.elementwise import EPS, NAN, Real
from ..._core.numerics.roots import converge
from ..._core.parameters import concentration
from ..._core.scales import Scale
from ..colatitude import Colatitudes
from ..components import SphereComponents, as_shares, outer, polar
from ..family import SphereFamily
from ..law import SphereLaw

# The least mean versine that a search allows, when a component closes on one row.
_TIGHTEST = 1e-26


def _to_radius(kappa: Real) -> Real:
    """The peak is then about as wide as its point is deep in the ball, as for the kernels."""
    return np.tanh(0.25 * np.arcsinh(0.5 * kappa))


def _to_kappa(radius: Real) -> Real:
    return 2.0 * np.sinh(4.0 * np.arctanh(radius))


@lru_cache(maxsize=32)
def _rule(dim: int, octaves: int) -> Colatitudes:
    return Colatitudes(dim, 2.0**-octaves)


@np.errstate(under="ignore")
def _cumulants(dim: int, kappa: Real) -> tuple[Real, Real, Real]:
    """Return the log of the integral of exp(-kappa versine), and the versine's mean and variance.

    Bessel's functions would give them, but underflow in many dimensions and cancel in a peak.
    """
    largest = np.max(kappa, initial=1.0, where=np.isfinite(kappa))
    rule = _rule(dim, math.ceil(0.5 * math.log2(largest)))
    logs = rule.log_areas - np.multiply.outer(kappa, rule.versines)
    peaks = logs.max(axis=-1)
    masses = np.exp(np.maximum(logs - peaks[..., None], -300.0))
    total = masses.sum(axis=-1)
    mean = masses @ rule.versines / total
    return peaks + np.log(total), mean, masses @ rule.versines**2 / total - mean**2


def _solve(dim: int, versines: Real) -> Real:
    """Return the kappa that has each mean versine, by Newton's method on the reciprocal."""

    def step(kappa: Real) -> tuple[Real, Real]:
        _, mean, variance = _cumulants(dim, kappa)
        change = (mean - versines) * mean / (versines * variance)
        kappa = np.maximum(kappa + change, 0.0)
        return kappa, change / (kappa + 1.0)

    length = np.maximum(1.0 - versines, 0.0)
    return converge(step, length * (dim - length**2) / (versines * (2.0 - versines)), 1e-7)


class VonMisesFisher(SphereLaw):
    """A frozen von Mises-Fisher law."""

    _name = "vonmises_fisher"
    _shape = concentration("kappa", loses=())

    def __init__(self, mu: ArrayLike, kappa: float, seed: Any = None) -> None:
        super().__init__(mu, kappa, seed)

    @property
    def kappa(self) -> float:
        """The concentration, from 0 for the uniform law."""
        return self._concentration

    @property
    def _width(self) -> float:
        return 1.0 / math.sqrt(1.0 + self.kappa)

    @cached_property
    def _log_total(self) -> Real:
        return _cumulants(self.dim, np.array(self.kappa))[0]

    def _log_density(self, versines: Real) -> Real:
        return -self.kappa * versines - self._log_total

    def _draw(self, rng: Any, along: Real, across: Real) -> tuple[Real, Real]:
        """Wood's rejection from a spherical Cauchy law, in terms that do not cancel."""
        half, kappa = 0.5 * (self.dim - 1), self.kappa
        if self.dim == 3 and kappa > EPS:  # The versine is a truncated exponential variable.
            versines = np.log1p(rng.random(len(along)) * math.expm1(-2.0 * kappa)) / -kappa
            return 1.0 - versines, np.sqrt(versines * abs(2.0 - versines))
        b = half / (kappa + math.hypot(kappa, half))
        touch, versines = 2.0 * b / (1.0 + b), np.empty(0)
        while (missing := len(along) - len(versines)) > 0:
            odds = b * np.divide(*rng.standard_gamma(half, (2, missing + 8)))
            tried = 2.0 * odds / (1.0 + odds)
            ratios = (touch + (1.0 - touch) * tried) / (touch * (2.0 - touch))
            excess = kappa * (tried - touch) - 2.0 * half * np.log(ratios)
            kept = rng.standard_exponential(len(tried)) > excess
            versines = np.append(versines, tried[kept][:missing])
        return 1.0 - versines, np.sqrt(versines * (2.0 - versines))


class _Components(SphereComponents):
    def coefficients(self, points: Real) -> Real:
        poles, radii = polar(points)
        kappa = np.where(radii < 1.0, _to_kappa(radii), NAN)
        return (
            -0.5 * kappa[:, None] * self.squares(poles) - _cumulants(self.size, kappa)[0][:, None]
        )

    def derivatives(self, points: Real, weights: Real) -> tuple[Real, Real]:
        poles, radii = polar(points)
        radii = np.maximum(radii, 1e-5)  # The polar form has no limit of its own at the centre.
        kappa, rate = _to_kappa(radii), 4.0 / (1.0 - radii**2)
        slope = rate * np.hypot(2.0, kappa)
        bend = rate * (rate * kappa + 0.5 * radii * slope)
        _, mean, variance = _cumulants(self.size, kappa)
        versines, totals = 0.5 * self.squares(poles), weights.sum(axis=1)
        tangents = self.data.values.T - poles[..., None] * (1.0 - versines[:, None])
        shortfalls = mean[:, None] - versines
        scores = (kappa / radii)[:, None, None] * tangents
        scores += outer(slope[:, None] * poles, shortfalls)
        shortfall, cosine = np.vecdot(weights, shortfalls), np.vecdot(weights, 1.0 - versines)
        along = bend * shortfall - slope**2 * variance * totals
        across = (slope * shortfall - kappa * cosine / radii) / radii
        pull = np.vecdot(tangents, weights[:, None]) * ((slope - kappa / radii) / radii)[:, None]
        hessians = outer((along - across)[:, None] * poles + pull, poles) + outer(poles, pull)
        return scores, hessians + across[:, None, None] * np.eye(self.size)

    def improve(self, points: Real, weights: Real) -> Real:
        shares = as_shares(weights)
        poles, _ = polar(shares @ self.data.values)
        versines = np.maximum(0.5 * np.vecdot(shares, self.squares(poles)), _TIGHTEST)
        return poles * _to_radius(_solve(self.size, versines))[:, None]

    start = improve


class vonmises_fisher_gen(SphereFamily):
    """The von Mises-Fisher family, with the parameters of `scipy.stats.vonmises_fisher`.

    The density is proportional to ``exp(kappa * mu @ x)``. SciPy's family and its frozen laws
    become these in `estimate`, `compare`, `product` and `mixture`. The fit takes weights, and the
    density stays finite in thousands of dimensions.

    Parameters
    ----------
    mu : array_like
        The pole, a unit vector.
    kappa : float
        The concentration, at least 0.
    seed : int, Generator or RandomState, optional
        The source of a frozen law's draws.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.vonmises_fisher([0, 0, 1], 2.0).pdf([0, 0, 1]).round(4))
    0.3242
    """

    _frozen: type[VonMisesFisher] = VonMisesFisher
    _components, _radius = _Components, Scale(_to_radius, _to_kappa)

    def _maximum(self, rows: Real, shares: Real) -> tuple[Real, float]:
        pole, length = polar(shares @ rows)
        versine = 1.0 - length
        if versine < 1e-3:  # It has cancelled, so the rows are measured from the pole.
            versine = shares @ self(pole, 0.0)._by_versine(np.positive, rows)
        if versine < (8.0 * EPS) ** 2:
            raise stats.FitError("the rows are all one point, so kappa is infinite; add others")
        return pole, float(_solve(len(pole), np.array(versine)))


vonmises_fisher = vonmises_fisher_gen()
stand_for_variable(type(stats.vonmises_fisher), lambda: vonmises_fisher, lambda _: ())
stand_for_variable(
    type(stats.vonmises_fisher([0.0, 1.0], 1.0)), vonmises_fisher, lambda law: (law.mu, law.kappa)
)
