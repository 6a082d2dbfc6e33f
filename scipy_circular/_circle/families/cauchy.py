"""The circular (wrapped) Cauchy law.

The tangent of its half angle is a Cauchy variable on the line, of scale 1/k, and the formulas
work with that tangent: unlike the textbook cosine forms, they do not cancel as xi nears 1.
"""

from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from ..._core.data.sample import Sample
from ..._core.elementwise import (
    EPS,
    PI,
    TAU,
    Real,
    any_true,
    atan2,
    copysign,
    full_like,
    log,
    maximum,
    minimum,
    patch,
    sqrt,
    tan,
    where,
)
from ..._core.hints import LawArray
from ..._core.numerics.dilogarithm import real_dilogarithm
from ..._core.numerics.tangent import cos_sin, half_tan
from ..._core.parameters import resultant_length
from ..algebra.closure import Closure, Member
from ..algebra.mobius import Mobius, contracted_angle, contraction_slope, uniform_half_tangent
from ..algebra.operand import Operand
from ..base import rv_circular
from ..bell import BellLaw
from ..from_scipy import stand_for_family
from ..frozen import rv_circular_frozen
from ..seam import Seam

_LARGEST_XI = 1.0 - 0.5 * EPS
_MAX_NEWTON_STEPS = 500
_SHRINK = 2.0**-60


class CauchyClosure(Closure):
    uniform_shapes = (0.0,)

    def add(self, x: Operand, y: Operand) -> Member | None:
        return Member(x.family, [x.shapes[0] * y.shapes[0]]) if y.kind is x.kind else None

    def multiply(self, x: Operand, n: int) -> Member:
        return Member(x.family, [x.shapes[0] ** float(abs(n))])

    def transform(self, x: Operand, shrink: Real, shear: Real) -> Member:
        # The half angle's cotangent is Cauchy on the line, and the map is linear in it.
        scale = shrink * Cauchy(x.shapes[0]).k
        size = shear * shear + scale * scale
        xi, turn = from_half_plane(shear / size, scale / size)
        return Member(x.family, [xi], x.window.from_radians(turn))

    def divergence(self, x: Operand, y: Operand, gap: Real) -> Real | None:
        if x.kind is not y.kind:
            return None
        (a,), (b,) = x.shapes, y.shapes
        distance = (a - b) ** 2 + 4.0 * a * b * np.sin(0.5 * gap) ** 2
        return np.log1p(distance / ((1.0 - a) * (1.0 + a) * (1.0 - b) * (1.0 + b)))


class Cauchy(BellLaw):
    parameters = (resultant_length("xi"),)
    closure = CauchyClosure()
    heavy_tailed = True

    def __init__(self, xi: Real) -> None:
        self.xi = xi
        self.k = (1.0 + xi) / (1.0 - xi)

    @property
    def spread(self) -> Real:
        return -log(self.xi)

    def pdf(self, angle: Real) -> Real:
        # The cdf is an expansion of the angle, the contraction by 1/k, in turns.
        return contraction_slope(angle, 1.0 / self.k, TAU)

    def logpdf(self, angle: Real) -> Real:
        return log(self.pdf(angle))

    def arc(self, start: Real, end: Real, width: Real) -> Real:
        # The sine and the cosine below are both divided by the cosines of the ends' half angles.
        a, b, w = half_tan(start), half_tan(end), half_tan(width)
        # If `end` is a turn away from start + width, its half angle points the other way.
        # An end that has been rounded past pi turns it too, and has a tangent of the other sign.
        sign = copysign(1.0, (abs(abs(width - (end - start)) - TAU) - PI) * (a * start) * (b * end))
        cosine = sign * (1.0 + self.k * self.k * a * b)
        # The ends keep the sine consistent with the cosine, but cancel for a short arc.
        from_width = w * sqrt((1.0 + a * a) * (1.0 + b * b) / (1.0 + w * w))
        sine = where(width < 0.5 * abs(start), from_width, b - a)
        return atan2(self.k * abs(sine), cosine) / PI

    def second_integral(self, angle: Real) -> Real:
        return 2.0 * real_dilogarithm(self.xi, angle)

    def mobius_beta(self) -> Real:
        return self.xi

    def _matrix(self, seam: Seam) -> tuple[Real, Real, Real, Real]:
        """Return (a, b, c, d), which carry a probability p to the position x with that cdf.

        (sin(x/2), cos(x/2)) is a positive multiple of (a S + b C, c S + d C), where S and C are
        the sine and cosine of pi p.
        """
        cos_edge, sin_edge = seam.window.cos_half_bottom, seam.window.sin_half_bottom
        cos_s, sin_s = cos_sin(0.5 * seam.start)
        cos_m, sin_m = cos_sin(0.5 * seam.mean)
        # `start` and `mean` add up to the edge only modulo a turn, so this is 1 or -1.
        alignment = (cos_s * cos_m - sin_s * sin_m) * cos_edge
        alignment += (sin_s * cos_m + cos_s * sin_m) * sin_edge
        sign = copysign(1.0, alignment)
        narrow, wide = (sign * cos_s) / self.k, (sign * sin_s) * self.k
        return narrow * cos_m - wide * sin_m, sin_edge, wide * -cos_m - narrow * sin_m, cos_edge

    def cumulative(self, position: Real, seam: Seam, upper: bool) -> Real:
        a, b, c, d = self._matrix(seam)
        if upper:
            a, c = -a, -c
        # The half angle's sine and cosine are in the ratio of 2u to 1 - u**2.
        u = half_tan(0.5 * position)
        half_cosine = u * u
        half_cosine -= 1.0
        sine = half_cosine * b
        sine += u * (2.0 * d)
        half_cosine *= -a
        u *= 2.0 * c
        half_cosine -= u
        p = atan2(abs(sine), half_cosine)
        p *= 1.0 / PI
        return p

    def quantile(self, q: Real, seam: Seam, upper: bool) -> Real:
        a, b, c, d = self._matrix(seam)
        if upper:
            b, d = -b, -d
        tangent = tan(q * PI)  # With AVX-512, `half_tan` would cost this a fifth of its speed.
        position = atan2(_plus_cotangents(a, b, tangent), _plus_cotangents(c, d, tangent))
        position += position
        return position

    def draw(self, rng: Any, size: int | None) -> Real:
        return contracted_angle(uniform_half_tangent(rng, size), self.k)

    def trig_moment(self, order: Real) -> Real:
        return self.xi**order

    def entropy(self) -> Real:
        return log(TAU * (1.0 - self.xi) * (1.0 + self.xi))

    @staticmethod
    def shape_from_resultant(length: Real, variance: Real) -> Real:
        return minimum(length, _LARGEST_XI)

    @classmethod
    def maximum_likelihood(cls, sample: Sample, fixed_direction: bool) -> tuple[Real, Real]:
        tangents = half_tan(sample.angles)
        lower, median, upper = map(half_tan, sample.quantiles(0.25, 0.5, 0.75))
        centre = 0.0 * median if fixed_direction else median
        scale = 0.5 * (abs(upper - centre) + abs(lower - centre))
        if fixed_direction:
            # The maximum is at xi = 0 unless the data lean towards the direction.
            leaning = sample.versine_sine()[0] < 1.0
            args = (sample, tangents, centre, minimum(scale, 1.0), True)
            scale = patch(1.0 + centre, leaning, lambda *args: _fit_line(*args)[1], *args)
        else:
            centre, scale = _fit_line(sample, tangents, centre, scale, False)
        return from_half_plane(centre, scale)


def from_half_plane(centre: Real, scale: Real) -> tuple[Real, Real]:
    """Return xi and the direction, given the half angle's tangent as a Cauchy law on the line."""
    # xi exp(i direction) = (1 - scale + i centre) / (1 + scale - i centre)
    size = (1.0 + scale) ** 2 + centre * centre
    xi = sqrt(((1.0 - scale) ** 2 + centre * centre) / size)
    xi = where(xi > 0.5, 1.0 - 4.0 * scale / (size * (1.0 + xi)), xi)
    direction = atan2(2.0 * centre, (1.0 - scale) * (1.0 + scale) - centre * centre)
    return minimum(xi, _LARGEST_XI), direction


def _plus_cotangents(constant: Real, count: Real, tangent: Real) -> Real:
    """Return constant + count/tangent, shrunk so that it is finite for a subnormal tangent."""
    if type(count) is float and not count:
        return full_like(tangent, constant * _SHRINK)  # NumPy's vectorised atan2 takes no scalars.
    total = (count * _SHRINK) / tangent
    total += constant * _SHRINK
    return total


def _disc_terms(y: Real) -> tuple[Real, Real, Real, Real]:
    g = y * y
    g += 1.0
    np.reciprocal(g, out=g)
    h = y * g
    return g, h, h * h, g * h


def _fit_line(
    sample: Sample, tangents: Real, centre: Real, scale: Real, fixed_centre: bool
) -> tuple[Real, Real]:
    """Fit a Cauchy law on the line by Newton's method in the disc.

    The standardised values y map to w = (1 + iy)/(1 - iy), and the estimate makes their mean zero.
    The likelihood is concave along geodesics, and its third derivative is at most its second, so
    shortening a step s to s/(1 + |s|) always gains: there is no line search.
    """
    y = (tangents - centre) / scale
    for _ in range(_MAX_NEWTON_STEPS):
        g, h, hh, gh = sample.means(_disc_terms, of=y)
        real_1, real_2 = 2.0 * g - 1.0, 1.0 - 8.0 * hh
        imag_1, imag_2 = (0.0, 0.0) if fixed_centre else (2.0 * h, 8.0 * gh - 4.0 * h)
        # Two tight clusters of equal weight leave a ridge that is flat to rounding.
        flatness = maximum(1.0 - real_2 * real_2 - imag_2 * imag_2, 1e-14)
        real = (real_1 * (1.0 + real_2) + imag_1 * imag_2) / flatness
        imag = (imag_1 * (1.0 - real_2) + real_1 * imag_2) / flatness
        length = sqrt(real * real + imag * imag)
        size = (1.0 + length + real) ** 2 + imag * imag
        shift, stretch = 2.0 * imag * (1.0 + length) / size, (1.0 + 2.0 * length) / size
        centre, scale = centre + scale * shift, scale * stretch
        if not any_true((length > 1e-8) & (abs(real_1) + abs(imag_1) > 4.0 * EPS)):
            break
        # Updating y, not recomputing it, keeps the rounding of `centre` out of the iteration.
        y -= shift
        y /= stretch
    return centre, scale


class cauchy_frozen(rv_circular_frozen):
    """A frozen circular Cauchy law, which also knows its complex parameter."""

    @property
    def phi(self) -> np.complex128:
        """The point xi exp(i loc) of the unit disc, with `loc` in radians."""
        return self.trig_moment(1)

    if TYPE_CHECKING:  # The family is closed under Möbius maps.

        def transform(self, mobius: Mobius) -> Self: ...


class _cauchy_gen(rv_circular):
    _law = Cauchy
    _frozen: type[cauchy_frozen] = cauchy_frozen

    @overload
    def from_phi(self, phi: complex) -> cauchy_frozen: ...
    @overload
    def from_phi(self, phi: ArrayLike) -> LawArray: ...
    def from_phi(self, phi: ArrayLike) -> cauchy_frozen | LawArray:
        """Freeze the law with the complex parameter phi = xi exp(i loc).

        Parameters
        ----------
        phi : complex or array_like
            Inside the unit disc. The frozen law reports it as its attribute `phi`.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.circcauchy.on(0, 360).from_phi(0.5j)
        circcauchy.on(0, 360)(xi=0.5, loc=90.0)
        """
        points = np.asarray(phi, dtype=complex)
        outside = points[~(abs(points) < 1.0)]
        if outside.size:
            raise ValueError(
                f"phi must have |phi| < 1, not {outside[0]}; for a Poisson kernel with a point "
                "outside the disc, pass 1/conj(phi)"
            )
        return self(abs(points), loc=self.wrap(self._window.from_radians(np.angle(points))))


class circcauchy_gen(_cauchy_gen):
    """The circular (wrapped) Cauchy distribution on [-pi, pi).

    Its density is ``(1 - xi**2) / (2 pi (1 + xi**2 - 2 xi cos(x - loc)))``. It has heavy tails,
    so its fit resists outliers.

    Parameters
    ----------
    xi : array_like
        The mean resultant length, in [0, 1). Zero is the uniform law.
    loc : array_like, optional
        The mean direction.
    scale : array_like, optional
        A change of unit; see `rv_circular`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.circcauchy.on(0, 360)(0.7, loc=8).prob(350, 20).round(4))
    0.4038
    """


class wrapcauchy_gen(_cauchy_gen):
    """The circular Cauchy distribution, with SciPy's name, shape name and window [0, 2 pi).

    Parameters
    ----------
    c : array_like
        The mean resultant length, in [0, 1): the `xi` of `circcauchy`.
    loc : array_like, optional
        The mean direction. Unlike SciPy's, it rotates the law within the window.
    scale : array_like, optional
        A change of unit; see `rv_circular`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.wrapcauchy.cdf(2, 0.6, loc=2).round(4))
    0.4493
    """


circcauchy = circcauchy_gen(name="circcauchy", shapes="xi")
wrapcauchy = wrapcauchy_gen(name="wrapcauchy", shapes="c", a=0.0, b=TAU)

stand_for_family(stats.wrapcauchy, wrapcauchy)
