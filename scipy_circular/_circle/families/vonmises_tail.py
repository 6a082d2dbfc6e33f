"""The von Mises tail, by quadrature."""

import math
from functools import cache

import numpy as np

from ..._core.blocks import BLOCK
from ..._core.elementwise import (
    PI,
    Real,
    atan2,
    clip,
    extremes,
    minimum,
    sqrt,
    where,
)
from ..._core.numerics.quadrature import half_rule
from ..._core.numerics.tangent import cos_sin

# A tail is integrated until the log density has dropped this far.
_NEGLIGIBLE_DROP = 38.0
# Taylor's series of a sine and a cosine need this many terms together, over half a turn.
_TERMS = 24
_DOUBLINGS = [(slice(min(n, _TERMS - n)), slice(n, 2 * n)) for n in (2, 4, 8, 16)]


@cache
def _rule(order: int) -> tuple[Real, Real]:
    """Return the terms of sin(u) + 1 - cos(u) at each node u in [0, 1], and the weights.

    The integrand ends level, at the antimode or at zero, so it is half of an even function.
    """
    nodes, weights = half_rule(order)
    factors = [(-1) ** (k // 2) / math.factorial(k + 1) for k in range(_TERMS)]
    return factors * nodes[:, None] ** np.arange(1, _TERMS + 1), weights


def _mean_height(order: int, odd: Real, even: Real, width: Real) -> Real:
    """Average exp(odd sin(t) + even (1 - cos(t))) over t from 0 to `width`.

    As a power series, the exponent at all the nodes is one matrix product, with no sine.
    """
    at_nodes, weights = _rule(order)
    power = width * width
    terms = np.empty((_TERMS, *getattr(width, "shape", ())))
    terms[0], terms[1] = odd * width, even * power
    for known, unknown in _DOUBLINGS:
        np.multiply(terms[known], power, terms[unknown])
        power *= power
    exponents = at_nodes.dot(terms)
    return weights.dot(np.exp(exponents, out=exponents))


@np.errstate(all="ignore")
def mills_ratio(angle: Real, kappa: Real) -> Real:
    """Return the probability from an angle in [0, pi] to the antimode, over the density there."""
    if type(angle) is float and angle == PI:
        return 0.0
    cosine, sine = cos_sin(angle)
    drop = _NEGLIGIBLE_DROP / clip(kappa, 1.0, math.inf)
    discriminant = sine * sine + drop * (2.0 * cosine - drop)
    cut, rest = 2.0 * atan2(drop, sine + sqrt(abs(discriminant))), PI - angle
    width = where(discriminant > 0.0, minimum(cut, rest), rest)
    # Enough nodes to reach rounding at every angle, as found by trial.
    order = math.ceil(min(8.0 + 4.0 * sqrt(extremes(kappa)[1]), 26.0))
    odd, even = -kappa * sine, -kappa * cosine
    if type(width) is not np.ndarray:
        return width * float(_mean_height(order, odd, even, width))
    step = BLOCK // _TERMS
    for start in range(0, width.size, step):
        part = slice(start, start + step)
        width[part] *= _mean_height(order, odd[part], even[part], width[part])
    return width
