"""Arcs and quantiles of light-tailed laws, from their scaled tails.

The tail at an angle is the probability beyond it, up to the antimode. Divided by the height of the
law's bell there, it neither underflows nor cancels, so arcs built from it keep their digits.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, cast

import numpy as np
from scipy.special import ndtri

from .._core.elementwise import (
    INF,
    PI,
    TAU,
    Real,
    branch,
    clip,
    copysign,
    exp,
    full_like,
    log,
    maximum,
    minimum,
    patch,
    rint,
    special,
    where,
)
from .._core.numerics.interpolation import WORTH_A_TABLE, Interpolant
from .._core.numerics.quadrature import gauss, half_rule
from .._core.numerics.roots import converge
from .bell import BellLaw
from .law import UNDERFLOW, Law
from .seam import Seam

_CELLS_PER_E_FOLD = 80


def below_peak(peak: Real, half_exponent: Real) -> Real:
    """Return peak * exp(2 * half_exponent), in an order that cannot underflow early."""
    root = exp(half_exponent)
    root *= root * peak
    return root


def _mode_crossings(start: Real, end: Real, width: Real) -> Real:
    """Count an arc's passes over the mode, which are negative if its width is."""
    turns = width - end
    turns += start
    turns *= 1.0 / TAU
    crossings = copysign(0.5, end) - copysign(0.5, start)
    crossings += rint(turns)
    return crossings


class TailLaw(BellLaw):
    """A law with one shape, whose peak is close to a normal's of deviation `spread`."""

    parameter: Real

    @property
    def arguments(self) -> tuple[Real, ...]:
        return (self.parameter,)

    def log_height(self, angle: Real) -> Real:
        """Return the log of a bell that is 1 at the mode, and falls about as the density does."""
        raise NotImplementedError

    def scaled_tail(self, angle: Real) -> Real:
        """Return the tail over the height, on [0, pi], to rounding in units of `reach`."""
        raise NotImplementedError

    def scaled_density(self, angle: Real, log_height: Real) -> Real:
        return exp(self.logpdf(angle) - log_height)

    def reach(self, angle: Real) -> Real:
        """Return a distance from `angle` over which the density changes at most e-fold."""
        raise NotImplementedError

    def _scaled_tail(self, angle: Real) -> Real:
        shape, family = self.parameter, cast(Any, type(self))
        elements = shape if type(shape) is np.ndarray else angle
        if type(elements) is not np.ndarray or elements.size < WORTH_A_TABLE:
            return self.scaled_tail(angle)
        if type(shape) is not np.ndarray:
            return _tail_table(family, float(shape))(angle)
        # Parameters that were broadcast along the last axis repeat their seam in long runs.
        angles = np.broadcast_to(angle, shape.shape)
        fresh = np.append(True, (angles[1:] != angles[:-1]) | (shape[1:] != shape[:-1]))
        if fresh.all():
            return self.scaled_tail(angle)
        return family(shape[fresh]).scaled_tail(angles[fresh])[fresh.cumsum() - 1]

    def _tail(self, angle: Real, log_unit: Real = None) -> Real:
        """Return the probability between `angle` and the antimode, with the sign of `angle`."""
        distance = abs(angle)
        log_height = self.log_height(distance)
        tail = exp(log_height if log_unit is None else log_height - log_unit)
        tail *= self._scaled_tail(distance)
        return copysign(tail, angle)

    def _short_arc(self, start: Real, width: Real, log_unit: Real = None) -> Real:
        def density(t: Real, law: TailLaw, start: Real, log_unit: Real) -> Real:
            return law.pdf(start + t) if log_unit is None else exp(law.logpdf(start + t) - log_unit)

        # `gauss` sees the elements only through the width.
        return gauss(density, full_like(self.parameter, width), 6, self, start, log_unit)

    def _mended(self, mass: Real, start: Real, width: Real) -> Real:
        """Integrate the short arcs afresh, since their tails cancel. Widths may be negative."""
        short = abs(width) < 0.5 * self.reach(start)
        return patch(mass, short, TailLaw._short_arc, self, start, width)

    def arc(self, start: Real, end: Real, width: Real) -> Real:
        mass = self._tail(start) - self._tail(end)
        mass += _mode_crossings(start, end, width)
        return clip(self._mended(mass, start, width), -INF, 1.0)

    def _from_seam(self, position: Real, seam: Seam, upper: bool) -> tuple[Real, Real, Real]:
        """Return the signed width of the arc from an edge, and its signed mass in two terms."""
        if seam.tail is None:
            seam.tail = self._tail(seam.start)
        angle, width = seam.angle(position), position - seam.edge(upper)
        return width, _mode_crossings(seam.start, angle, width), seam.tail - self._tail(angle)

    def cumulative(self, position: Real, seam: Seam, upper: bool) -> Real:
        width, mass, tails = self._from_seam(position, seam, upper)
        mass += tails
        return clip(abs(self._mended(mass, seam.start, width)), 0.0, 1.0)

    def log_cumulative(self, position: Real, seam: Seam, upper: bool) -> Real:
        # The same two tails give the arc from either edge. The lighter arc has the digits.
        _, whole, light = self._from_seam(position, seam, False)
        from_top = rint(whole + light)
        light += whole - from_top
        edge = from_top * seam.window.top + (1.0 - from_top) * seam.window.bottom
        light = self._mended(light, seam.start, position - edge)
        whole, light = (1.0 - from_top, -light) if upper else (from_top, light)
        p = whole + light
        result = log(p)
        result += light - (p - whole)  # What rounding took from p, which matters only near 1.
        return patch(result, p < UNDERFLOW, Law.log_tiny_cumulative, self, position, seam, upper)

    def log_tiny_arc(self, start: Real, end: Real, width: Real) -> Real:
        def long_arc(law: TailLaw, start: Real, end: Real, _: Real, log_unit: Real) -> Real:
            return law._tail(start, log_unit) - law._tail(end, log_unit)

        def short_arc(law: TailLaw, start: Real, _: Real, width: Real, log_unit: Real) -> Real:
            return law._short_arc(start, width, log_unit)

        nearest = minimum(abs(start), abs(end))
        log_unit, reach = self.logpdf(nearest), self.reach(nearest)
        mass = branch(width < 0.5 * reach, short_arc, long_arc, self, start, end, width, log_unit)
        # Out here one ulp of the angle outruns `reach`, and only the size of the mass counts.
        return log_unit + log(where(log_unit < -1e14, minimum(width, reach), mass))

    def centred_moment(self, order: int, unit: Real) -> Real:
        def integrand(t: Real, law: TailLaw, width: Real, unit: Real) -> Real:
            angle = width - t
            density = law.pdf(angle)
            angle /= unit
            return np.where(density > 0.0, density * angle**order, 0.0)

        if order % 2:
            return 0.0
        # A normal integrand is spent 9 deviations past its peak. The factor covers a wider tail.
        deviations = math.sqrt(order) + 9.0
        width = minimum(0.5 * PI * deviations * self.spread, PI)
        nodes = 16 * math.ceil(0.27 * deviations)
        return 2.0 * gauss(integrand, width, nodes, self, width, unit, rule=half_rule)

    def quantile(self, q: Real, seam: Seam, upper: bool) -> Real:
        mass = -q if upper else q
        start_tail = self._exact_tail(seam.start)
        mode_crossings = rint(mass - start_tail)
        tail = start_tail - (mass - mode_crossings)
        angle = copysign(self._invert_tail(abs(tail)), tail)

        edge = seam.edge(upper)
        turns = rint((edge - seam.start - seam.mean) * (1.0 / TAU)) + mode_crossings
        turns += copysign(0.5, seam.start) - copysign(0.5, angle)
        position = (seam.mean + TAU * turns) + angle

        def near_edge(law: TailLaw, edge: Real, start: Real, mass: Real) -> Real:
            return edge + law._short_step(start, mass)

        for side, step in (edge, mass), (seam.edge(not upper), mass - (-1.0 if upper else 1.0)):
            short = self._is_short(seam.start, abs(step))
            position = patch(position, short, near_edge, self, side, seam.start, step)
        return position

    def _exact_tail(self, angle: Real) -> Real:
        """Do as `_tail` does, but to the last bit near the mode, where a quantile feels it."""

        def near_mode(law: TailLaw, angle: Real) -> Real:
            return copysign(0.5 - law._short_arc(0.0, abs(angle)), angle)

        return branch(abs(angle) < 0.5 * self.reach(0.0), near_mode, TailLaw._tail, self, angle)

    def _is_short(self, start: Real, mass: Real) -> Real:
        return mass < 0.125 * self.pdf(start) * self.reach(start)

    def _short_step(self, start: Real, mass: Real) -> Real:
        """Return the signed width of the short arc from `start` that holds a signed mass."""
        width = mass / self.pdf(start)
        for _ in range(3):
            width = width + (mass - self._short_arc(start, width)) / self.pdf(start + width)
        return width

    def _invert_tail(self, tail: Real) -> Real:
        def near_mode(law: TailLaw, tail: Real) -> Real:
            return law._short_step(0.0, 0.5 - tail)

        return branch(self._is_short(0.0, 0.5 - tail), near_mode, TailLaw._solve_tail, self, tail)

    def _solve_tail(self, tail: Real) -> Real:
        """Apply Newton's method to log(tail + floor); the floor keeps it smooth at the antimode."""
        log_floor = self.logpdf(PI) + log(self.reach(PI))
        solvable = tail > 0.0
        tail = where(solvable, tail, 0.25)
        target = log(tail + exp(log_floor))

        def step(angle: Real) -> tuple[Real, Real]:
            log_height = self.log_height(angle)
            scaled = self._scaled_tail(angle) + exp(log_floor - log_height)
            error = log(scaled) + log_height - target
            change = error * scaled / self.scaled_density(angle, log_height)
            return clip(angle + change, 0.0, PI), error

        # The smaller of the normal law's answer and the uniform law's.
        guess = minimum(-special(ndtri, tail) * self.spread, PI - TAU * tail)
        return where(solvable, converge(step, guess, 1e-8), PI)


class _TailTable:
    """One law's scaled tail, on a grid that is finest at the mode and the antimode."""

    def __init__(self, law: TailLaw) -> None:
        self._near = near = law.reach(0.0)
        self._far = far = maximum(law.reach(PI), 1e-15)

        def ratio(u: Real) -> Real:
            odds = np.exp(u)
            return law.scaled_tail(np.minimum((odds * (PI + far) - near) / (1.0 + odds), PI))

        low, high = math.log(near / (PI + far)), math.log((PI + near) / far)
        cells = math.ceil(_CELLS_PER_E_FOLD * (high - low))
        self._table = Interpolant(ratio, low, high, cells, costly=True)

    def __call__(self, angle: Real) -> Real:
        remaining = PI - angle
        remaining += self._far
        odds = angle + self._near
        odds /= remaining
        return self._table(np.log(odds, out=odds))


@lru_cache(maxsize=32)
def _tail_table(family: Callable[[float], TailLaw], shape: float) -> _TailTable:
    return _TailTable(family(shape))
