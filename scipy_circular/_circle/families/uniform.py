"""The uniform law on the circle."""

from typing import Any

import numpy as np

from ..._core.elementwise import INF, PI, TAU, Real, log
from ..._core.window import Window
from ..algebra.closure import Closure, Member
from ..algebra.operand import Operand
from ..base import rv_circular
from ..bell import BellLaw
from ..seam import Seam
from .cauchy import circcauchy


class UniformClosure(Closure):
    def add(self, x: Operand, y: Operand) -> Member:
        # The turn keeps the dimensions of the shapes that are lost.
        return Member(x.family, [], np.zeros(np.broadcast_shapes(*map(np.shape, y.shapes))))

    def multiply(self, x: Operand, n: int) -> Member:
        return Member(x.family, [])

    def transform(self, x: Operand, shrink: Real, shear: Real) -> Member | None:
        cauchy = Operand(circcauchy.on(*x.window.ends)(0.0))
        return cauchy.closure.transform(cauchy, shrink, shear)

    def divergence(self, x: Operand, y: Operand, gap: Real) -> Real | None:
        if x.kind is y.kind:
            return np.zeros_like(gap)[()]
        other = y if x.closure is self else x
        if (shapes := other.closure.uniform_shapes) is None:
            return None
        uniform = Operand(other.family(*shapes))
        return other.closure.divergence(*((uniform, y) if other is y else (x, uniform)), gap)


class Uniform(BellLaw):
    closure = UniformClosure()

    @property
    def spread(self) -> Real:
        return INF

    def pdf(self, angle: Real) -> Real:
        return 0.0 * angle + 1.0 / TAU  # The product passes NaN on.

    def logpdf(self, angle: Real) -> Real:
        return 0.0 * angle - log(TAU)

    def arc(self, start: Real, end: Real, width: Real) -> Real:
        return width / TAU

    def cumulative(self, position: Real, seam: Seam, upper: bool) -> Real:
        return (seam.window.top - position if upper else position - seam.window.bottom) / TAU

    def quantile(self, q: Real, seam: Seam, upper: bool) -> Real:
        return seam.window.top - TAU * q if upper else seam.window.bottom + TAU * q

    def draw_about(self, loc: Real, window: Window, rng: Any, size: int | None) -> Real:
        # Ignoring `loc` leaves nothing to wrap.
        return window.low + window.period * rng.random(size)

    def trig_moment(self, order: Real) -> Real:
        return 1.0 * (order == 0.0)

    def entropy(self) -> Real:
        return log(TAU)

    def centred_moment(self, order: int, unit: Real) -> Real:
        return 0.0 if order % 2 else np.power(PI / unit, order) / (order + 1)


class circuniform_gen(rv_circular):
    """The uniform distribution on the circle, on [-pi, pi).

    Parameters
    ----------
    loc : array_like, optional
        Leaves the law as it is, but centres the turn on which `mean`, `interval` and the like work.
    scale : array_like, optional
        A change of unit; see `rv_circular`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.circuniform.on(0, 24).prob(21, 3))
    0.25
    """

    _law = Uniform


circuniform = circuniform_gen(name="circuniform")
