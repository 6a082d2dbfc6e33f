"""Working scales, on which a parameter's log-likelihood is close to a parabola."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit, logit

from .elementwise import INF, Real

# Its hyperbolic tangent is still below 1.
_NEAR_ONE = 18.0
_HUGE = 300.0
_LOG_SIZE = 30.0


def _same(x: Real) -> Real:
    return x


@dataclass(frozen=True)
class Scale:
    """A smooth, monotone map to a working value in [low, high], and back.

    Attributes
    ----------
    reach
        The longest first step that makes sense, however flat the likelihood.
    period
        One turn, for a direction, and otherwise 0.
    keeps_sign
        Whether the working value measures only the size of a number that may have either sign.
    """

    working: Callable[[Real], Real] = _same
    natural: Callable[[Real], Real] = _same
    low: float = -INF
    high: float = INF
    reach: float = 1.0
    period: float = 0.0
    keeps_sign: bool = False

    def stretched(self, factor: float) -> Scale:
        """Return the scale of the same parameter in a unit that makes it `factor` times as big."""
        if self.working is _same:
            lengths = (factor * x for x in (self.low, self.high, self.reach, self.period))
            return Scale(_same, _same, *lengths)  # type: ignore[arg-type]
        maps = partial(_divided, self.working, factor), partial(_multiplied, self.natural, factor)
        return Scale(*maps, self.low, self.high, self.reach)


def _divided(working: Callable[[Real], Real], factor: float, x: Real) -> Real:
    return working(x / factor)


def _multiplied(natural: Callable[[Real], Real], factor: float, z: Real) -> Real:
    return natural(z) * factor


# Near the uniform law, the scales of a length, a kappa and a sigma all measure the mean resultant
# length, so that law is the working value 0.


def _from_kappa(kappa: Real) -> Real:
    return np.arcsinh(0.5 * kappa)


def _to_kappa(z: Real) -> Real:
    return 2.0 * np.sinh(z)


def _from_sigma(sigma: Real) -> Real:
    return -0.5 * np.log(np.tanh(0.25 * sigma**2))


def _to_sigma(z: Real) -> Real:
    return 2.0 * np.sqrt(np.arctanh(np.exp(-2.0 * z)))


def _from_any_size(x: Real) -> Real:
    large = 2.0 + 2.0 * np.log(0.5 * np.maximum(abs(x), 2.0))
    return np.copysign(np.minimum(abs(x), large), x)


def _to_any_size(z: Real) -> Real:
    return np.where(abs(z) <= 2.0, z, np.copysign(2.0 * np.exp(0.5 * abs(z) - 1.0), z))


# For a number of which nothing is known: itself up to 2, and then in step with its logarithm.
ANY_SIZE = Scale(_from_any_size, _to_any_size, -_HUGE, _HUGE)
LENGTH = Scale(np.arctanh, np.tanh, 0.0, _NEAR_ONE)
KAPPA = Scale(_from_kappa, _to_kappa, 0.0, _HUGE)
SIGMA = Scale(_from_sigma, _to_sigma, 0.0, _HUGE)
CORRELATION = Scale(np.arctanh, np.tanh, -_NEAR_ONE, _NEAR_ONE)
POSITIVE = Scale(np.log, np.exp, -_HUGE, _HUGE)
COUPLING = Scale(_from_kappa, _to_kappa, -_HUGE, _HUGE)
PROBABILITY = Scale(logit, expit, -2.0 * _NEAR_ONE, 2.0 * _NEAR_ONE)


def _log_size(x: Real) -> Real:
    return np.log(abs(x))


def _signed_exp(sign: float, z: Real) -> Real:
    return sign * np.exp(z)


def size(value: float) -> Scale:
    """Return the log scale of the numbers that have this one's sign."""
    maps = _log_size, partial(_signed_exp, np.sign(value))
    return Scale(*maps, -_LOG_SIZE, _LOG_SIZE, keeps_sign=True)
