"""Kato and Jones's law, whose pth moment is gamma b**(p - 1), with b = rho exp(i lam).

Its density is a ratio of two sinusoids. Each is written as its least value and a rise above that,
since the textbook cosine forms cancel where the law is narrow or its density touches zero.
"""

from typing import Any

import numpy as np

from ..._core.data.sample import Sample
from ..._core.elementwise import (
    EPS,
    TAU,
    Real,
    atan2,
    copysign,
    log,
    log1p,
    maximum,
    minimum,
    patch,
    remainder,
    sqrt,
    where,
)
from ..._core.numerics.adaptive import ladder
from ..._core.numerics.quadrature import gauss
from ..._core.numerics.tangent import cos_sin, half_tan, versine_sine
from ..._core.parameters import direction, resultant_length
from ..algebra.closure import Closure, Member
from ..algebra.operand import Operand
from ..base import rv_circular
from ..law import Law
from .cauchy import Cauchy


class KatoJonesClosure(Closure):
    def add(self, x: Operand, y: Operand) -> Member | None:
        other = (*y.shapes, *y.shapes, 0.0) if y.kind is Cauchy else y.shapes
        if y.kind not in (x.kind, Cauchy):
            return None
        gamma, rho, lam = x.shapes
        lam = remainder(lam + other[2], x.window.period)
        return Member(x.family, [gamma * other[0], rho * other[1], lam])

    def multiply(self, x: Operand, n: int) -> Member:
        (gamma, rho, lam), count = x.shapes, float(abs(n))
        lam = lam if n > 0 else 0.0 - lam
        shapes = [gamma * rho ** (count - 1.0), rho**count, lam]
        return Member(x.family, shapes, (count - 1.0) * lam)


def _versine(angle: Real) -> Real:
    square = half_tan(angle) ** 2
    return 2.0 * square / (1.0 + square)


def _offset(gamma: Real, rho: Real, lam: Real) -> tuple[Real, Real, Real]:
    """Return the real part, the imaginary part and the length of b - gamma."""
    versine, sine = versine_sine(lam)
    x, y = (rho - gamma) - rho * versine, rho * sine
    return x, y, sqrt(x * x + y * y)


class KatoJones(Law):
    parameters = (
        resultant_length("gamma", loses=("loc", "rho", "lam")),
        resultant_length("rho", loses=("lam",)),
        direction("lam"),
    )
    constraint = "|rho exp(i lam) - gamma| <= 1 - gamma"
    closure = KatoJonesClosure()
    heavy_tailed = True

    def __init__(self, gamma: Real, rho: Real, lam: Real) -> None:
        self.gamma, self.rho, self.lam = gamma, rho, remainder(lam)
        x, y, self._radius = _offset(gamma, rho, lam)
        # The numerator is least at this angle, and the denominator at lam.
        self._dip = atan2(y, x)
        slack = maximum((1.0 - gamma) - self._radius, 0.0)  # `valid` allows for rounding.
        self._least = slack * (slack + 2.0 * gamma)

    @classmethod
    def valid(cls, *shapes: Real) -> Any:
        gamma, rho, lam = shapes
        with np.errstate(all="ignore"):
            radius = _offset(gamma, rho, remainder(lam))[2]
        return super().valid(*shapes) & (radius <= (1.0 - gamma) + 2.0 * EPS)

    def _denominator(self, versine: Real) -> Real:
        return (1.0 - self.rho) ** 2 + 2.0 * self.rho * versine

    def pdf(self, angle: Real) -> Real:
        numerator = self._least / TAU + (2.0 * self._radius / TAU) * _versine(angle - self._dip)
        return numerator / self._denominator(_versine(angle - self.lam))

    def logpdf(self, angle: Real) -> Real:
        return log(self.pdf(angle))

    def landmarks(self) -> Real:
        return remainder(np.append(ladder(self.lam, 1.0 - self.rho), self._dip))

    def arc(self, start: Real, end: Real, width: Real) -> Real:
        """Add a uniform law's share, a Cauchy law's about lam, and an odd part."""
        rho = maximum(self.rho, 1e-100)
        versine, sine = versine_sine(self.lam)
        a, b = remainder(start - self.lam), remainder(end - self.lam)
        first, last = _versine(a), _versine(b)
        # The difference of the two versines cancels for a short arc.
        from_width = 2.0 * cos_sin(0.5 * width)[1] * cos_sin(a + 0.5 * width)[1]
        rise = where(width < 0.5 * abs(a), from_width, last - first)
        growth = log1p(2.0 * rho * abs(rise) / self._denominator(minimum(first, last)))
        ratio = self.gamma / rho
        flat = ((rho - self.gamma) / rho + ratio * versine) / TAU * width
        even = ratio * (1.0 - versine) * Cauchy(rho).arc(a, b, width)
        odd = ratio * sine / TAU * copysign(growth, rise)
        mass = flat + even - odd
        # These cancel only on an arc that is short beside its distance from the density's poles.
        lost = 32.0 * mass < abs(flat) + abs(even) + abs(odd)
        mass = patch(mass, lost, KatoJones._integral, self, start, width + 0.0 * mass)
        return minimum(mass, 1.0)

    def _integral(self, start: Real, width: Real) -> Real:
        return gauss(lambda t, law, start: law.pdf(start + t), width, 24, self, start)

    def trig_moment(self, order: Real) -> Real:
        steps = maximum(order - 1.0, 0.0)
        cosine, sine = cos_sin(steps * self.lam)
        return where(order == 0.0, 1.0 + 0j, self.gamma * self.rho**steps * (cosine + 1j * sine))

    def centre(self) -> Real:
        return 0.0

    def mode(self) -> Real:
        versine, sine = versine_sine(self.lam)
        return 2.0 * atan2(self.rho * sine, 1.0 + self.rho * (1.0 - versine))

    def circvar(self) -> Real:
        return 1.0 - self.gamma

    @classmethod
    def starts(cls, sample: Sample) -> list[tuple[Real, ...]]:
        """Start from the first two moments, with b drawn well inside its disc."""
        mean, gamma, _ = sample.resultant()
        cosine, sine = sample.means(lambda x, mean: cos_sin(2.0 * (x - mean)), mean)
        w = ((cosine + 1j * sine) / gamma - gamma) / (1.0 - gamma)
        b = gamma + (1.0 - gamma) * w / maximum(abs(w) / 0.9, 1.0)
        return [(gamma, abs(b), np.angle(b), mean)]


class kato_jones_gen(rv_circular):
    """Kato and Jones's four-parameter distribution on [-pi, pi).

    With ``d = x - loc``, its density is
    ``(1 + 2 gamma (cos(d) - rho cos(lam)) / (1 + rho**2 - 2 rho cos(d - lam))) / (2 pi)``.
    It has one mode, and a wide range of skewness and peakedness. With ``b = rho exp(i lam)``, the
    shapes need ``|b - gamma| <= 1 - gamma``. ``b = gamma`` is the circular Cauchy law, and
    ``b = 0`` the cardioid.

    Parameters
    ----------
    gamma : array_like
        The mean resultant length, in [0, 1). Zero is the uniform law.
    rho : array_like
        The sharpness of the peak, in [0, 1).
    lam : array_like
        An angle in the window's unit, which draws the peak to its side of the mean direction.
    loc : array_like, optional
        The mean direction.
    scale : array_like, optional
        A change of unit; see `rv_circular`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.kato_jones.pdf(1, 0.4, 0.5, 0.6, loc=0.3).round(6))
    0.335002
    >>> 2 * sc.kato_jones.on(0, 360)(0.4, 0.5, 30, loc=100)
    kato_jones.on(0, 360)(gamma=0.2, rho=0.25, lam=30.0, loc=230.0)
    """

    _law = KatoJones


kato_jones = kato_jones_gen(name="kato_jones", shapes="gamma, rho, lam")
