"""The cardioid law, whose density is a constant and one cosine."""

import math
from typing import Any

import numpy as np

from ..._core.elementwise import PI, TAU, Real, copysign, log, minimum, sqrt, where
from ..._core.numerics.tangent import cos_sin, half_tan
from ..._core.parameters import between
from ..algebra.closure import Closure, Member
from ..algebra.operand import Operand
from ..base import rv_circular
from ..law import Law

# The series of (x - sin x)/x**3 in x**2, highest power first, for x up to pi.
_SINE_DEFICIT = [(-1) ** n / math.factorial(2 * n + 3) for n in reversed(range(13))]


class CardioidClosure(Closure):
    def add(self, x: Operand, y: Operand) -> Member:
        # Moments multiply, and this law has only a first one.
        moment = y.family.trig_moment(1, *y.shapes)
        return Member(
            x.family, [x.shapes[0] * abs(moment)], x.window.from_radians(np.angle(moment))
        )

    def multiply(self, x: Operand, n: int) -> Member:
        return Member(x.family, [0.0 * x.shapes[0]])


class Cardioid(Law):
    parameters = (between("rho", 0.0, 0.5, loses=("loc",)),)
    symmetric = True
    closure = CardioidClosure()
    rho: Real

    def pdf(self, angle: Real) -> Real:
        # The least density and the rise above it, so that nothing cancels at the antimode.
        return (0.5 - self.rho) / PI + (2.0 * self.rho / PI) / (1.0 + half_tan(angle) ** 2)

    def logpdf(self, angle: Real) -> Real:
        return log(self.pdf(angle))

    def arc(self, start: Real, end: Real, width: Real) -> Real:
        half = 0.5 * width
        square, deficit = half * half, 0.0
        for coefficient in _SINE_DEFICIT:
            deficit = deficit * square + coefficient
        rise = deficit * square * half + 2.0 * cos_sin(half)[1] / (
            1.0 + half_tan(start + half) ** 2
        )
        return minimum(((0.5 - self.rho) * width + 2.0 * self.rho * rise) / PI, 1.0)

    def draw(self, rng: Any, size: int | None) -> Real:
        angle = TAU * (rng.random(size) - 0.5)
        kept = rng.random(size) < PI * self.pdf(angle)
        return where(kept, angle, angle - copysign(PI, angle))

    def trig_moment(self, order: Real) -> Real:
        return (order == 0.0) + self.rho * (order == 1.0)

    def mode(self) -> Real:
        return 0.0

    def entropy(self) -> Real:
        root = sqrt((1.0 - 2.0 * self.rho) * (1.0 + 2.0 * self.rho))
        return log(2.0 * TAU / (1.0 + root)) - (1.0 - root)

    @staticmethod
    def shape_from_resultant(length: Real, variance: Real) -> Real:
        return minimum(length, 0.5)


class cardioid_gen(rv_circular):
    """The cardioid distribution on [-pi, pi).

    Its density is ``(1 + 2 rho cos(x - loc)) / (2 pi)``: a gentle departure from the uniform law.

    Parameters
    ----------
    rho : array_like
        The mean resultant length, in [0, 1/2]. Zero is the uniform law.
    loc : array_like, optional
        The mean direction.
    scale : array_like, optional
        A change of unit; see `rv_circular`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.cardioid.on(0, 360).prob(270, 90, 0.4).round(6))
    0.754648
    """

    _law = Cardioid


cardioid = cardioid_gen(name="cardioid", shapes="rho")
