"""Kato and Jones's law, whose pth moment is gamma b**(p - 1), with b = rho exp(i lam).

Its density is a ratio of two sinusoids. Each is written as its least value and a rise above that,
since the textbook cosine forms cancel where the law is narrow or its density touches zero.
"""

from collections.abc import Sequence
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
from ..._core.numerics.newton import Surface, ascend
from ..._core.numerics.quadrature import gauss
from ..._core.numerics.tangent import cos_sin, half_tan, versine_sine
from ..._core.parameters import direction, resultant_length
from ..algebra.closure import Closure, Member
from ..algebra.operand import Operand
from ..base import rv_circular
from ..fitting.reduction import binned, merged
from ..fitting.space import Space
from ..fitting.starts import grid_starts
from ..law import Law
from .cauchy import Cauchy

# Fewer angles than the first invite spikes. With more than the second, climbs begin in bins.
_FEWEST, _MOST = 30, 2500
# The bound on the size of w leaves room for the rounding of the shapes.
_BOX = np.array([0.999, np.inf, 1.0 - 1e-12, np.inf])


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
        # A large ratio would magnify the ends' rounding, and means that the poles are far away.
        lost |= ratio > 32.0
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

    @classmethod
    def maximum_likelihood(cls, sample: Sample, fixed_direction: bool) -> Sequence[Real] | None:
        """Climb in gamma, loc and w, where b = gamma + (1 - gamma) w and the bounds are a box."""
        if fixed_direction or sample.angles.ndim > 1 or len(sample.angles) < _FEWEST:
            return None
        batch, space = sample.as_batch(), Space(cls, [None] * 4)
        stages = [binned(merged(batch)), batch] if len(sample.angles) > _MOST else [batch]
        gamma, rho, lam, loc = space.natural(grid_starts(space, stages[0])[1])
        w = (rho * np.exp(1j * lam) - gamma) / (1.0 - gamma)
        tops = np.column_stack([gamma, loc, abs(w), np.angle(w) + loc]).clip(-_BOX, _BOX)
        for stage in stages:
            tops, heights = ascend(_surface(stage), tops, -_BOX, _BOX, longest=0.5)
            gamma, loc, size, turn = tops.T
            b = gamma + (1.0 - gamma) * size * np.exp(1j * (turn - loc))
            # The search knows how to tell a spike from a narrow law, and handles the uniform one.
            if not ((gamma > 1e-3) & (abs(b) < 0.99) & np.isfinite(heights)).all():
                return None
            tops = tops[[best := heights.argmax()]]
        return gamma[best], abs(b[best]), np.angle(b[best]), remainder(float(loc[best]))


def _surface(sample: Sample) -> Surface:
    """Return the mean log-likelihood in gamma, loc, and the size and direction of w exp(i loc).

    With z = exp(i angle), 2 pi times the density is 1 + 2 Re(first/(z - pole)). Here `first` is
    the first moment, and `pole` is b exp(i loc).
    """
    cosine, sine = cos_sin(sample.angles[:, 0])
    z = cosine + 1j * sine
    weights = np.full(z.size, 1.0 / z.size) if sample.weights is None else sample.weights[:, 0]

    def surface(points: Real, _: Real) -> tuple[Real, Real, Real]:
        gamma, loc, size, turn = points.T
        mean, side, zero = np.exp(1j * loc), np.exp(1j * turn), 0.0 * gamma
        first, offset = gamma * mean, (1.0 - gamma) * size * side
        u = 1.0 / (z - (first + offset)[:, None])
        term = 2.0 * first[:, None] * u
        density = 1.0 + term.real
        # Each angle's complex slopes by the first moment and the pole, and theirs by the point.
        slopes = np.stack([np.full_like(term, 2.0), term], axis=1) * (u / density)[:, None]
        chain = np.array(
            [
                [mean, 1j * first, zero, zero],
                [mean - size * side, 1j * first, (1.0 - gamma) * side, 1j * offset],
            ]
        ).transpose(2, 1, 0)
        scores = np.ascontiguousarray((chain @ slopes).real)
        by_first, by_pole = (slopes @ weights).T
        bends = chain @ (slopes @ (u * weights)[..., None])
        # Half of the Hessian's second-order terms; its transpose holds the rest.
        half = (bends * chain[:, None, :, 1]).real
        half[:, 0, 1] += (1j * mean * (by_first + by_pole)).real
        half[:, 1, 1] -= 0.5 * (first * (by_first + by_pole)).real
        half[:, 0, 2] -= (side * by_pole).real
        half[:, 0, 3] -= (1j * size * side * by_pole).real
        half[:, 2, 3] += (1j * (1.0 - gamma) * side * by_pole).real
        half[:, 3, 3] -= 0.5 * (offset * by_pole).real
        hessian = half + half.mT - (scores * weights) @ scores.mT
        return np.log(density) @ weights, scores @ weights, hessian

    return surface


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
