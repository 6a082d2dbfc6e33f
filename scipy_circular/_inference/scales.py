"""Working scales, on which a parameter's log-likelihood is close to a parabola."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from .._circle.base import rv_circular
from .._circle.law import UNIT_INTERVAL
from .._core.elementwise import INF, TAU, Real

# Its hyperbolic tangent is still below 1.
_NEAR_ONE = 18.0
_HUGE = 300.0
_LOG_SIZE = 30.0


def _same(x: Real) -> Real:
    return x


@dataclass(frozen=True)
class Scale:
    """A monotone map to a working value in [low, high], and back.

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

    @property
    def is_concentration(self) -> bool:
        """Whether the working value 0 is the uniform law."""
        return self.low == 0.0 and self.working is not _same


def direction(period: float) -> Scale:
    return Scale(reach=period / TAU, period=period)


# Near the uniform law, the three concentration scales all measure the mean resultant length.


def _from_kappa(kappa: Real) -> Real:
    return np.arcsinh(0.5 * kappa)


def _to_kappa(z: Real) -> Real:
    return 2.0 * np.sinh(z)


def _from_sigma(radians_per_unit: float, sigma: Real) -> Real:
    return -0.5 * np.log(np.tanh(0.25 * (sigma * radians_per_unit) ** 2))


def _to_sigma(radians_per_unit: float, z: Real) -> Real:
    return 2.0 * np.sqrt(np.arctanh(np.exp(-2.0 * z))) / radians_per_unit


LENGTH = Scale(np.arctanh, np.tanh, 0.0, _NEAR_ONE)
KAPPA = Scale(_from_kappa, _to_kappa, 0.0, _HUGE)
CORRELATION = Scale(np.arctanh, np.tanh, -_NEAR_ONE, _NEAR_ONE)
POSITIVE = Scale(np.log, np.exp, -_HUGE, _HUGE)
COUPLING = Scale(_from_kappa, _to_kappa, -_HUGE, _HUGE)


def _log_size(x: Real) -> Real:
    return np.log(abs(x))


def _signed_exp(sign: float, z: Real) -> Real:
    return sign * np.exp(z)


def size(value: float) -> Scale:
    maps = _log_size, partial(_signed_exp, np.sign(value))
    return Scale(*maps, -_LOG_SIZE, _LOG_SIZE, keeps_sign=True)


def sigma(radians_per_unit: float) -> Scale:
    maps = partial(_from_sigma, radians_per_unit), partial(_to_sigma, radians_per_unit)
    return Scale(*maps, 0.0, _HUGE)


def probed(valid: Callable[[float], bool], value: float) -> Scale:
    """Return a plain scale between the last valid numbers on either side of a valid value."""
    reach = max(abs(value), 1.0)

    def edge(sign: float) -> float:
        good = value
        for distance in reach * 4.0 ** np.arange(-2, 20):
            if not valid(bad := value + sign * float(distance)):
                break
            good = bad
        else:
            return good
        for _ in range(60):
            middle = 0.5 * (good + bad)
            good, bad = (middle, bad) if valid(middle) else (good, middle)
        rounder = round(good, 12) + 0.0
        return rounder if valid(rounder) and sign * (rounder - value) >= 0.0 else good

    return Scale(low=edge(-1.0), high=edge(1.0), reach=reach)


def probed_each(valid: Callable[..., bool], shapes: Sequence[float]) -> list[Scale]:
    def along(i: int) -> Scale:
        return probed(lambda x: valid(*shapes[:i], x, *shapes[i + 1 :]), shapes[i])

    return [along(i) for i in range(len(shapes))]


def of_shapes(family: rv_circular, shapes: Sequence[float]) -> list[Scale]:
    """Return the working scale of each shape of a family, near valid `shapes`."""
    law = family._law
    if law.shape_is_angle:
        return [sigma(family._window.radians_per_unit)]
    if isinstance(law, type):
        return [LENGTH if d == UNIT_INTERVAL else KAPPA for d in family._law.domains]
    return probed_each(law.valid, shapes)
