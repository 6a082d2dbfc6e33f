"""The wrapped normal law: a sum over turns when narrow, a Fourier series when wide."""

import math
from typing import Any

import numpy as np
from scipy.special import erfcx

from ..._core.data.sample import Sample
from ..._core.elementwise import (
    PI,
    TAU,
    Real,
    any_true,
    branch,
    clenshaw,
    clip,
    exp,
    expm1,
    log,
    log1p,
    minimum,
    remainder,
    sqrt,
    where,
)
from ..._core.numerics.interpolation import on_half_line
from ..._core.numerics.tangent import cos_sin
from ..._core.parameters import angular_spread
from ..algebra.closure import Closure, Member
from ..algebra.operand import Operand
from ..base import rv_circular
from ..tails import TailLaw, below_peak
from . import wrapnorm_fit

# On either side of this sigma, the turns or the harmonics below leave out less than 1e-17.
WIDE_SIGMA = 1.4
TURNS = {1: 0.0, -1: 0.7, 2: 1.0}  # Beside the nearest, each with the sigma from which it counts.
HARMONICS = (1, 2, 3, 4, 5, 6)
# From here on, no float tells the law from the uniform one.
UNIFORM_SIGMA = 10.0

_erfcx = on_half_line(erfcx, lambda x: 1.0 / (1.0 + x))


class WrappedNormalClosure(Closure):
    def add(self, x: Operand, y: Operand) -> Member | None:
        return Member(x.family, [np.hypot(*x.shapes, *y.shapes)]) if y.kind is x.kind else None

    def multiply(self, x: Operand, n: int) -> Member:
        return Member(x.family, [x.shapes[0] * float(abs(n))])


class WrappedNormal(TailLaw):
    parameters = (angular_spread("sigma"),)
    closure = WrappedNormalClosure()

    def __init__(self, sigma: Real) -> None:
        self.parameter = sigma

    @property
    def spread(self) -> Real:
        return self.parameter

    def pdf(self, angle: Real) -> Real:
        return branch(self.parameter < WIDE_SIGMA, _narrow_pdf, _wide_pdf, angle, self.parameter)

    def logpdf(self, angle: Real) -> Real:
        return branch(
            self.parameter < WIDE_SIGMA, _narrow_logpdf, _wide_logpdf, angle, self.parameter
        )

    def reach(self, angle: Real) -> Real:
        sigma = minimum(self.parameter, UNIFORM_SIGMA)
        return sigma / (sigma + 1.0 + abs(angle) / sigma)

    def log_height(self, angle: Real) -> Real:
        return _normal_exponent(angle, self.parameter)

    def scaled_tail(self, angle: Real) -> Real:
        return branch(self.parameter < WIDE_SIGMA, _narrow_tail, _wide_tail, angle, self.parameter)

    def draw(self, rng: Any, size: int | None) -> Real:
        return remainder(rng.standard_normal(size) * minimum(self.parameter, UNIFORM_SIGMA))

    def trig_moment(self, order: Real) -> Real:
        z = order * minimum(self.parameter, 1e100)
        return exp(-0.5 * z * z)

    def circvar(self) -> Real:
        return -expm1(-0.5 * self.parameter * self.parameter)

    def circstd(self) -> Real:
        return self.parameter

    @staticmethod
    def shape_from_resultant(length: Real, variance: Real) -> Real:
        return sqrt(-2.0 * where(variance < 0.5, log1p(-variance), log(length)))

    @classmethod
    def maximum_likelihood(cls, sample: Sample, fixed_direction: bool) -> tuple[Real, Real]:
        return wrapnorm_fit.maximum_likelihood(cls, sample.as_batch(), fixed_direction)


def _normal_exponent(angle: Real, sigma: Real) -> Real:
    exponent = angle / sigma
    exponent *= exponent
    exponent *= -0.5
    return exponent


def _nearest_turn(angle: Real, sigma: Real) -> tuple[Real, Real]:
    """Return the nearest turn's normal exponent, and the other turns' density relative to it."""
    distance = abs(remainder(angle))
    rate = minimum(TAU / sigma / sigma, 1e300)
    # Stopping at exp(-300) changes nothing, and keeps the division below finite.
    second = exp(clip((distance - PI) * rate, -300.0, 0.0))
    coupling = exp(-TAU * rate)
    others = second * second
    others += 1.0 / second
    others *= coupling
    others += second
    return _normal_exponent(distance, sigma), others


def _narrow_pdf(angle: Real, sigma: Real) -> Real:
    exponent, others = _nearest_turn(angle, sigma)
    exponent *= 0.5
    others += 1.0
    others *= below_peak(1.0 / (math.sqrt(TAU) * sigma), exponent)
    return others


def _narrow_logpdf(angle: Real, sigma: Real) -> Real:
    exponent, others = _nearest_turn(angle, sigma)
    exponent += log1p(others)
    exponent -= log(math.sqrt(TAU) * sigma)
    return exponent


def _narrow_tail(angle: Real, sigma: Real) -> Real:
    """Each turn adds the normal tail beyond it; their tails beyond the antimode cancel in pairs."""
    rate = math.sqrt(0.5) / sigma
    tails = _erfcx(angle * rate)
    for turn, least_sigma in TURNS.items():
        if not any_true(sigma > least_sigma):
            break
        weight = exp(-TAU * turn * (PI * turn - angle) / sigma / sigma)
        tail = _erfcx(abs(angle - TAU * turn) * rate)
        tails += weight * tail if turn < 0 else -weight * tail
    return 0.5 * tails


def _fourier(cosine: Real, sigma: Real, integrated: bool) -> tuple[Real, Real]:
    """Return the last two terms of Clenshaw's recurrence for the Fourier series or its integral."""
    terms = (exp(-0.5 * p * p * sigma * sigma) / (PI * p**integrated) for p in reversed(HARMONICS))
    return clenshaw(terms, cosine)


def _wide_pdf(angle: Real, sigma: Real) -> Real:
    cosine = cos_sin(angle)[0]
    first, second = _fourier(cosine, sigma, False)
    return (first * cosine - second) + 1.0 / TAU


def _wide_logpdf(angle: Real, sigma: Real) -> Real:
    return log(_wide_pdf(angle, sigma))


def _wide_tail(angle: Real, sigma: Real) -> Real:
    cosine, sine = cos_sin(angle)
    tail = (PI - angle) / TAU - _fourier(cosine, sigma, True)[0] * sine
    return tail * exp(-_normal_exponent(angle, sigma))


class wrapnorm_gen(rv_circular):
    """The wrapped normal distribution on [-pi, pi): a normal variable, modulo a turn.

    Parameters
    ----------
    sigma : array_like
        The normal's standard deviation, above 0. It is an angle, in the window's unit.
        Infinity is the uniform law.
    loc : array_like, optional
        The mean direction.
    scale : array_like, optional
        A change of unit; see `rv_circular`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> wind = sc.wrapnorm.on(0, 360)(25, loc=350)
    >>> print(wind.prob(350, 20).round(4))
    0.3849
    """

    _law = WrappedNormal


wrapnorm = wrapnorm_gen(name="wrapnorm", shapes="sigma")
