"""Jones and Pewsey's law, with density proportional to ((1 + a t**2)/(1 + t**2))**(1/psi).

Here t is the tangent of the half angle, and a = exp(-2 kappa psi).
"""

from functools import cache
from typing import Any

import numpy as np

from ..._core.data.sample import Sample
from ..._core.elementwise import (
    Real,
    branch,
    clip,
    exp,
    expm1,
    extremes,
    log,
    log1p,
    maximum,
    minimum,
    where,
)
from ..._core.numerics import bessel
from ..._core.numerics.adaptive import ladder
from ..._core.numerics.quadrature import gauss
from ..._core.numerics.tangent import cos_sin, half_tan
from ..._core.parameters import concentration, unbounded
from ..base import rv_circular
from ..law import Law
from ..numerical.short_arcs import arc_by_quadrature

# Beyond this, the peak would be narrower than exp(-300) radians, and a t**2 would overflow.
_LEAST_PRODUCT = -300.0
# In log t, the trapezoid rule with this step is right to rounding. So is a geometric series for
# the terms that lie this far beyond the last bend.
_STEP, _MARGIN = 0.125, 13.0
# Faster waves are too fast for that step.
_LOW_ORDER = 4.0


def _log_height(square: Real, kappa: Real, psi: Real) -> Real:
    """Return the log of the density over its peak, given t**2."""
    psi = where(abs(psi) < 1e-100, 1e-100, psi)  # No float tells this from the von Mises limit.
    exponent = -2.0 * kappa * psi
    # Whichever way the ratio leans from 1, its excess is a product of positive terms.
    below = minimum(exp(exponent), 1.0) * square
    below += 1.0
    return log1p(abs(expm1(exponent)) * square / below) * (-1.0 / abs(psi))


@cache
def _trapezoid_rule(count: int) -> tuple[Real, Real]:
    return np.arange(count) / count, np.full(count, 1.0 / count)


def _log_width(kappa: Real, psi: Real) -> Real:
    """Return the log of a value of t, at most 1, below which the density is level."""
    sharpness = kappa / maximum(kappa * abs(psi), 1.0)
    return minimum(kappa * psi, 0.0) - 0.5 * log1p(2.0 * sharpness)


def _integral(kappa: Real, psi: Real, order: float = 0.0) -> Real:
    """Integrate the height times cos(order angle) over u = log t; d angle is du/cosh(u)."""

    def integrand(steps: Real, low: Real, kappa: Real, psi: Real) -> Real:
        t = np.exp(low + steps)
        square = t * t
        terms = np.exp(_log_height(square, kappa, psi)) * t / (1.0 + square)
        if order:
            terms *= cos_sin(2.0 * order * np.arctan(t))[0]
        terms[[0, -1]] /= -np.expm1(-steps[1])
        return terms

    low = _log_width(kappa, psi) - _MARGIN
    length = _MARGIN + clip(kappa * psi, 0.0, 24.0) - low
    shortest, longest = extremes(length)
    if longest > 1.5 * shortest:  # One very narrow law must not cost the others its many nodes.
        return branch(length**2 < shortest * longest, _integral, _integral, kappa, psi, order)
    count = 32 * int(longest / (32 * _STEP) + 1.0)
    return 4.0 * gauss(integrand, length, count, low, kappa, psi, rule=_trapezoid_rule)


class JonesPewsey(Law):
    parameters = (concentration("kappa", loses=("loc", "psi")), unbounded("psi"))
    constraint = f"kappa psi >= {_LEAST_PRODUCT:g}"
    symmetric = True

    def __init__(self, kappa: Real, psi: Real) -> None:
        self.kappa, self.psi = kappa, psi
        if self.is_single:
            self._log_total = log(_integral(kappa, psi))
        else:  # Shapes that were broadcast against angles repeat.
            distinct, places = np.unique(kappa + 1j * psi, return_inverse=True)
            self._log_total = log(_integral(distinct.real, distinct.imag))[places]

    @classmethod
    def valid(cls, *shapes: Real) -> Any:
        kappa, psi = shapes
        with np.errstate(all="ignore"):
            return super().valid(*shapes) & (kappa * psi >= _LEAST_PRODUCT)

    def logpdf(self, angle: Real) -> Real:
        result = _log_height(half_tan(angle) ** 2, self.kappa, self.psi)
        result -= self._log_total
        return result

    arc = arc_by_quadrature

    def landmarks(self) -> Real:
        return ladder(0.0, exp(_log_width(self.kappa, self.psi)))

    def trig_moment(self, order: Real) -> Real:
        if type(order) is not float or not 0.0 < order <= _LOW_ORDER:
            return super().trig_moment(order)
        return _integral(self.kappa, self.psi, order) * exp(-self._log_total)

    def centre(self) -> Real:
        return 0.0

    def mode(self) -> Real:
        return 0.0

    @classmethod
    def starts(cls, sample: Sample) -> list[tuple[Real, ...]]:
        """Start with the von Mises fit's curvature at the peak, and with ever heavier tails.

        For a narrow law these lie far apart, along a ridge on which kappa psi changes little.
        """
        direction, length, variance = sample.resultant()
        kappa = bessel.invert_first_ratio(length, variance)
        heavier = [(np.log1p(2.0 * kappa * p) / (2.0 * p), -p, direction) for p in (0.02, 0.3)]
        return [(kappa, 0.0, direction), *heavier]


class jones_pewsey_gen(rv_circular):
    """Jones and Pewsey's symmetric distribution on [-pi, pi).

    Its density is proportional to ``(cosh(kappa psi) + sinh(kappa psi) cos(x - loc))**(1/psi)``.

    Parameters
    ----------
    kappa : array_like
        The concentration, at least 0. Zero is the uniform law.
    psi : array_like
        The form, from a sharp peak with heavy tails to a flat top: -1 is the circular Cauchy law,
        0 the von Mises and 1 the cardioid. ``kappa * psi`` is at least -300.
    loc : array_like, optional
        The mean direction.
    scale : array_like, optional
        A change of unit; see `rv_circular`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.jones_pewsey.pdf(0.5, 2, -1.6).round(6))
    0.198607
    """

    _law = JonesPewsey


jones_pewsey = jones_pewsey_gen(name="jones_pewsey", shapes="kappa, psi")
