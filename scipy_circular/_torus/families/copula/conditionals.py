"""The law of some angles of the d-variate copula, given the values of some others."""

import cmath
import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...._circle.families.uniform import circuniform
from ...._circle.rotated import Rotated
from ...._circle.unnamed import from_densities
from ...._core.elementwise import TAU, Real
from ...._core.numerics.cubature import (
    MAX_PRODUCT_DIMENSIONS,
    Product,
    Settled,
    integrate,
    node_counts,
    settle,
    torus_levels,
)
from ...._core.numerics.mode import highest_point
from ...._core.numerics.quadrature import unit_rule
from ...._core.window import FROM_ZERO
from ...base import rv_torus_frozen
from ...circular import arc_from, cauchy_at, on_circle
from ...correlation import PairMoments
from ..wehrly_johnson import WehrlyJohnson
from .couplings import conditionals
from .denominator import Circle, Denominator, Integral
from .envelope import Envelope

# The limits on one call: evaluations of D, and boxes by the number of angles to integrate.
_MAX_WORK = 4e9
_MAX_BOXES = {2: 100_000, 3: 10_000, 4: 1000, 5: 50}
_BOX_BUDGET = 6e6
_DRAWS, _DRAWS_AT_ONCE = 2**18, 2**12
_WORST_NORMALISER, _WORST_ERROR = 1e-3, 1e-2
_REMEDY = "raise c1, or average over draws from rvs"


def _stacked(*columns: Real) -> Real:
    if len({getattr(column, "shape", ()) for column in columns}) > 1:
        columns = tuple(np.broadcast_arrays(*columns))
    return np.array(columns).reshape(len(columns), -1)


def _mean_with(integral: Integral, known: Sequence[float], angles: Real) -> Real:
    return integral.mean(_stacked(*known, angles))


def _last_angle(integral: Integral, *known: Real) -> tuple[Any, Real]:
    """Return the Cauchy law of the one angle that is not kept, and the mean of 1/D over it."""
    shape, angles = np.broadcast_shapes(*map(np.shape, known)), _stacked(*known)
    circles = Circle(*(part.reshape(shape) for part in integral.circles(angles)))
    direction, length, deficit = circles.cauchy()
    turn = integral.origin(angles).reshape(shape) + integral.denominator.turns[integral.last]
    return cauchy_at(direction + turn, length, deficit), 1.0 / circles.harmonic_mean()


def section(denominator: Denominator, shown: tuple[int, ...], given: dict[int, Real]) -> Any:
    """Return the law of the angles `shown`, in the closed family where there is one."""
    if not given and len(shown) == 1:
        return circuniform()
    if not given and len(shown) == 2:
        return WehrlyJohnson(FROM_ZERO, section(denominator, shown[1:], {shown[0]: 0.0}))
    if len(shown) > 1:
        return Section(denominator, shown, given)
    if len(given) == len(denominator.rho) - 1:
        return _last_angle(denominator.over_all_but(tuple(given)), *given.values())[0]
    integral, values = denominator.over_all_but((*given, *shown)), list(given.values())
    # A common rotation changes nothing, so one given angle needs one law whatever its values.
    lags = [0.0, *(value - values[0] for value in values[1:])]
    density = np.frompyfunc(lambda *known: partial(_mean_with, integral, known), len(lags), 1)
    name = f"angle {shown[0]} of torus_copula"
    return from_densities(density(*lags), name, values[0], costly=bool(integral.outer))


class Section(rv_torus_frozen):
    _name = "torus_copula"
    _home = FROM_ZERO

    def __init__(
        self, denominator: Denominator, shown: tuple[int, ...], given: dict[int, float]
    ) -> None:
        self._window, self.dim, self._is_copula = FROM_ZERO, len(shown), not given
        self._denominator, self._shown, self._given = denominator, shown, given
        self._free = [j for j in range(len(denominator.rho)) if j not in given]
        self._pointwise = denominator.over_all_but((*given, *shown))
        # With nothing given, fixing one angle loses nothing.
        self._whole = denominator.over_all_but(tuple(given) or (0,))
        self._anchor = _stacked(*given.values() or [0.0])

    def __repr__(self) -> str:
        if self._parameters:
            return super().__repr__()
        given = f" given {list(self._given)}" if self._given else ""
        return f"<angles {list(self._shown)}{given} of a torus_copula, on {self._window!r}>"

    @cached_property
    def _log_total(self) -> Settled:
        if self._given:
            return self._whole.log_mean(self._anchor)
        return self._denominator.log_normaliser

    @cached_property
    def _total(self) -> float:
        """The mean of 1/D over the free angles."""
        return math.exp(
            self._log_total.within(_WORST_NORMALISER, "the normaliser", "raise c1").item()
        )

    def _check_work(self, count: float, cost: float, what: str) -> None:
        if count * cost > _MAX_WORK:
            raise ValueError(
                f"one call on this law is limited to {int(_MAX_WORK / cost):,} {what}, not "
                f"{count:,}, because each takes {cost:.0f} evaluations; ask for fewer"
            )

    def _evaluate(self, formula: Any, x: ArrayLike) -> Real:
        self._check_work(np.size(x) // self.dim, self._pointwise.cost, "points")
        return super()._evaluate(formula, x)

    def _density(self, *columns: Real) -> Real:
        density = self._pointwise.mean(_stacked(*self._given.values(), *columns))
        density *= 1.0 / (self._total * TAU**self.dim)
        return density.item() if type(columns[0]) is float else density

    @cached_property
    def _envelope(self) -> Envelope:
        rho, free = self._denominator.rho, self._free
        if not self._given:
            return Envelope(rho, 1.0, self._denominator.rounding)
        # The given angles act as one, at zero, with complex couplings.
        basis = np.eye(len(rho), dtype=complex)[:, [0, *free]]
        basis[:, 0] = 0.0
        basis[list(self._given), 0] = np.exp(1j * self._anchor[:, 0])
        couplings = basis.conj().T @ rho @ basis
        constant, couplings[0, 0] = 1.0 + couplings[0, 0].real, 0.0
        return Envelope(couplings, constant, self._denominator.rounding)

    @property
    def _acceptance(self) -> float:
        return self._total / self._envelope.mass

    def _check_draws(self, count: int) -> None:
        self._check_work(count, 4.0 * len(self._free) / self._acceptance, "draws")

    def _draw(self, rng: Any, count: int | None) -> Sequence[Real]:
        angles = self._envelope.draw(rng, count or 1, self._acceptance)
        angles = angles if count else angles[:, 0]
        angles = angles[1:] if self._given else angles + TAU * rng.random(count)
        return [angles[self._free.index(j)] for j in self._shown]

    def _box(self, start: Sequence[Real], width: Sequence[Real]) -> Real:
        result = self._many_boxes(_stacked(*start), _stacked(*width))
        return result.item() if type(start[0]) is float else result

    def _many_boxes(self, start: Real, width: Real) -> Real:
        bounded = width < TAU
        paired = (bounded.sum(axis=0) <= 2) & self._is_copula
        if (count := np.count_nonzero(~paired)) > _MAX_BOXES.get(len(self._free), 0):
            raise ValueError(
                f"{count:,} box(es) would each need an integral over {len(self._free)} angles, and "
                f"the limits on boxes a call, by that number, are {_MAX_BOXES}; bound only two "
                "angles, or count draws from rvs"
            )
        result = np.empty(start.shape[1])
        for box in np.flatnonzero(~paired):
            result[box] = self._one_box(start[:, box], width[:, box])
        pairs = np.argsort(~bounded, axis=0, kind="stable")[:2]
        for pair in np.unique(pairs[:, paired], axis=1).T:
            boxes = paired & (pair == pairs.T).all(axis=1)
            law = section(self._denominator, tuple(self._shown[j] for j in pair), {})
            result[boxes] = law._box(start[pair][:, boxes], width[pair][:, boxes])
        return result

    def _one_box(self, start: Real, width: Real) -> float:
        exact = int(width.argmax())
        rest = [j for j in self._free if j != self._shown[exact]]
        sides = dict(zip(self._shown, zip(start, width, strict=True), strict=True))
        lower, span = np.array([sides.get(j, (0.0, TAU)) for j in rest]).T[..., None]
        integral = self._denominator.over_all_but((*self._given, *rest))

        # The widths are factored out, since a product of tiny ones would underflow in the log.
        def share(rotated: Rotated) -> Real:
            first, side = start[exact] - rotated.loc, float(width[exact])
            return arc_from(rotated.law, first, side) * (TAU / side)

        def integrand(points: Real) -> Real:
            law, mean = _last_angle(integral, *self._given.values(), *points)
            return mean if width[exact] >= TAU else mean * law._bound.compute(share)

        def product(count: int) -> list[Product]:
            panels = 1 + count // 65
            nodes, weights = unit_rule(count // panels)
            nodes = np.add.outer(np.arange(panels), nodes).ravel() / panels
            return [Product(lower + span * nodes, np.tile(weights / panels, (len(rest), panels)))]

        levels = map(product, node_counts(len(rest), _BOX_BUDGET))
        found = settle(levels, lambda rule: np.log(integrate(rule, integrand)), 1e-8)
        mean = math.exp(found.within(_WORST_ERROR, "a probability", _REMEDY))
        return float(mean / self._total * np.prod(width / TAU))

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        return section(self._denominator, tuple(self._shown[j] for j in kept), self._given)

    def _conditional(self, given: dict[int, Real]) -> Any:
        shown = tuple(angle for j, angle in enumerate(self._shown) if j not in given)
        known = {self._shown[j]: value for j, value in given.items()}
        return section(self._denominator, shown, {**self._given, **known})

    def _moment(self, orders: tuple[int, ...]) -> complex:
        if self._is_copula and sum(orders) != 0:
            return 0j
        whole, every = self._whole, np.zeros(len(self._denominator.rho))
        every[list(self._shown)] = orders
        by_last, by_outer = every[whole.last], every[whole.outer]

        def wave(outer: Real, circles: Circle, masses: Real) -> Real:
            direction, length, _ = circles.cauchy()
            phases = on_circle(by_outer @ outer + by_last * direction)
            return (masses * length ** abs(by_last) * phases).sum()

        mean = whole.expect(self._anchor, wave).within(_WORST_ERROR, "a moment", _REMEDY)
        turn = every @ (self._denominator.turns + whole.origin(self._anchor))
        moment = complex(mean) * cmath.rect(1.0, turn)
        return complex(moment.real) if self._is_copula else moment

    @cached_property
    def _lag_cosines(self) -> Real:
        """E cos(u_j - u_k) for j != k, for every pair in one pass."""
        whole, signs = self._whole, np.cos(self._denominator.turns)
        if len(whole.outer) > MAX_PRODUCT_DIMENSIONS:
            return self._lag_cosines_of_draws()

        def products(outer: Real, circles: Circle, masses: Real) -> Real:
            direction, length, _ = circles.cauchy()
            z = np.ones((len(signs), masses.size), dtype=complex)
            z[whole.outer], z[whole.last] = on_circle(outer), length * on_circle(direction)
            return (z * masses).view(float) @ z.view(float).T

        found = whole.expect(self._anchor, products)
        return found.within(_WORST_ERROR, "a correlation", _REMEDY) * np.outer(signs, signs)

    def _lag_cosines_of_draws(self) -> Real:
        """Quasi-random points are poor for some pair among many, so average over seeded draws."""
        self._check_draws(_DRAWS)
        rng, total = np.random.default_rng(0), np.zeros(self._denominator.rho.shape)
        for _ in range(_DRAWS // _DRAWS_AT_ONCE):
            z = on_circle(self._envelope.draw(rng, _DRAWS_AT_ONCE, self._acceptance))
            _, a, b = conditionals(self._denominator.rho, z, slice(None))
            # Each angle's mean given the others varies far less than the angle.
            means = -2.0 * b / (a + np.sqrt(abs(a * a - 4.0 * abs(b) ** 2)))
            total += (means @ z.conj().T).real
        return (total + total.T) / (2.0 * _DRAWS)

    def _correlation(self, method: str, first: int, second: int) -> float:
        if not self._is_copula:
            return super()._correlation(method, first, second)
        cosine = self._lag_cosines.item(self._shown[first], self._shown[second])
        return PairMoments.from_trig_moments(lambda p: cosine * (p == (1, -1))).correlation(method)

    def _mode(self) -> Sequence[float]:
        form, shown = self._denominator, list(self._shown)
        # Integrating an angle out moves the mode, unless all the couplings agree.
        whole = self.dim == len(form.rho)
        if self._is_copula and (form.lowest_when_aligned if whole else (form.pulls >= 0.0).all()):
            return list(abs(form.turns[shown] - form.turns[shown[0]]))
        candidates = np.transpose(self._draw(np.random.default_rng(0), 500))
        top = highest_point(lambda points: self._log_density(*points.T), candidates)
        return list(top - top[0] * self._is_copula)

    def _entropy(self) -> float:
        def log_denominator(_: Real, circles: Circle, masses: Real) -> Real:
            return (masses * np.log(circles.cauchy()[2] * circles.harmonic_mean())).sum()

        def of_marginal(rule: Any) -> Real:
            def both(points: Real) -> Real:
                mean = self._pointwise.mean(_stacked(*self._anchor[:, 0], *points))
                return np.array([mean, mean * np.log(mean)])

            total, weighted = integrate(rule, both)
            return np.log(total) - weighted / total

        if len(self._free) == self.dim:
            found, offset = self._whole.expect(self._anchor, log_denominator), math.log(self._total)
        else:
            slopes = np.ones(self.dim - self._is_copula)
            levels = torus_levels(slopes, min(_BOX_BUDGET, 0.1 * _MAX_WORK / self._pointwise.cost))
            found, offset = settle(levels, of_marginal, 1e-7, 3e-4), 0.0
        value = found.within(_WORST_ERROR, "the entropy", _REMEDY)
        return float(value) + offset + self.dim * math.log(TAU)
