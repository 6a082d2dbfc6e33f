"""The marginal law of Abe and Ley's length.

Its power ``y = (x/scale)**shape`` is an exponential variable times ``cosh(kappa)**2 (1 +
tanh(kappa) cos(angle))``, for a uniform angle. The cdf is a difference of Marcum's Q functions.
"""

from typing import Any

import numpy as np
from scipy.optimize.elementwise import find_root
from scipy.special import expit, gamma, hyp2f1, i0e, xlogy
from scipy.stats import ncx2, rv_continuous

from ..._core.elementwise import INF, PI, Real
from ..._core.storage import Call, Stored, exported


def least_rate(kappa: Real) -> Real:
    """Return 1 - tanh(kappa), with all its digits."""
    return 2.0 * expit(-2.0 * kappa)


def _marcum_arguments(y: Real, kappa: Real) -> tuple[Real, Real]:
    # So far out, the upper tail has underflowed, and SciPy's series would not end.
    y = np.minimum(y, 800.0 / least_rate(kappa))
    larger = 1.0 + 1.0 / np.cosh(kappa)
    return y * larger, y * np.tanh(kappa) ** 2 / larger


def _below(y: Real, kappa: Real) -> Real:
    larger, smaller = _marcum_arguments(y, kappa)
    return ncx2.cdf(larger, 2, smaller) - ncx2.cdf(smaller, 2, larger)


def _above(y: Real, kappa: Real) -> Real:
    larger, smaller = _marcum_arguments(y, kappa)
    return ncx2.sf(larger, 2, smaller) + ncx2.cdf(smaller, 2, larger)


def _solve(tail: Any, q: Real, exponential: Real, kappa: Real) -> Real:
    """Invert a tail of the power, given the same quantile of the exponential law."""
    bracket = np.log(0.49 * exponential), np.log(1.01 * exponential / least_rate(kappa))
    found = find_root(
        lambda z, q, kappa: tail(np.exp(z), kappa) / q - 1.0, bracket, args=(q, kappa)
    )
    return np.exp(found.x)


class _length_gen(Stored, rv_continuous):  # type: ignore[misc]
    def _call(self) -> Call:
        return exported("abe_ley")(0.0, 1.0, 0.0, 1.0, 1.0).marginal(1).dist

    def _needs_call(self) -> bool:
        return False

    def __getstate__(self) -> dict[str, Any]:
        return {}

    def _argcheck(self, kappa: Real, shape: Real) -> Real:
        return (kappa >= 0.0) & (shape > 0.0)

    @np.errstate(all="ignore")
    def _logpdf(self, x: Real, kappa: Real, shape: Real) -> Real:
        y = x**shape
        bessel = np.log(i0e(y * np.tanh(kappa))) - y * least_rate(kappa)
        logs = np.log(shape / np.cosh(kappa)) + xlogy(shape - 1.0, x) + bessel
        return np.where(y < INF, logs, -INF)

    def _pdf(self, x: Real, kappa: Real, shape: Real) -> Real:
        return np.exp(self._logpdf(x, kappa, shape))

    def _cdf(self, x: Real, kappa: Real, shape: Real) -> Real:
        return _below(x**shape, kappa)

    def _sf(self, x: Real, kappa: Real, shape: Real) -> Real:
        return _above(x**shape, kappa)

    def _ppf(self, q: Real, kappa: Real, shape: Real) -> Real:
        return _solve(_below, q, -np.log1p(-q), kappa) ** (1.0 / shape)

    def _isf(self, q: Real, kappa: Real, shape: Real) -> Real:
        return _solve(_above, q, -np.log(q), kappa) ** (1.0 / shape)

    def _munp(self, order: int, kappa: Real, shape: Real) -> Real:
        p = order / shape
        round_the_circle = hyp2f1(-0.5 * p, 0.5 - 0.5 * p, 1.0, np.tanh(kappa) ** 2)
        return gamma(1.0 + p) * np.cosh(kappa) ** (2.0 * p) * round_the_circle

    def _rvs(self, kappa: Real, shape: Real, size: Any = None, random_state: Any = None) -> Real:
        half_cosine = np.cos(PI * random_state.random(size))
        mean = np.cosh(kappa) ** 2 * (least_rate(kappa) + 2.0 * np.tanh(kappa) * half_cosine**2)
        return (mean * random_state.standard_exponential(size)) ** (1.0 / shape)


length = _length_gen(a=0.0, name="abe_ley_length", shapes="kappa, shape")
