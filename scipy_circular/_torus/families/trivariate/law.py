"""The trivariate wrapped Cauchy copula of Kato, Ley and Loizidou.

One angle, the hub, outweighs the others. With their lags e1 and e2 from the hub as points of the
unit circle, the density is proportional to 1/|1 + a1 e1 + a2 e2|**2, where |a1| + |a2| < 1.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...._circle.families.cauchy import circcauchy
from ...._circle.families.uniform import circuniform
from ...._core.checks import finite_numbers
from ...._core.elementwise import NAN, PI, TAU, Real, select
from ...._core.hints import Array, NanPolicy, OptionalArray
from ...._core.numerics.adaptive import integrate_arcs, ladder
from ...._core.parameters import Parameter, Tie
from ...._core.records import Record, record
from ...._core.scales import size
from ...._core.window import CENTRED, FROM_ZERO, Window
from ...base import rv_torus_frozen
from ...circular import cauchy_at
from ...family import rv_torus
from ...fitting import Rows, read_rows
from ...specification import TorusSpecification
from ..kato_pewsey.law import Form, KatoPewsey, half_angle_density
from ..wehrly_johnson import WehrlyJohnson
from .confidence_region import extremes
from .fit import SPOKES, maximum_likelihood


class Trivariate(rv_torus_frozen):
    """A frozen `trivariate_copula`."""

    dim = 3
    _name = "trivariate_copula"
    _parameters = ("rho12", "rho13", "rho23")
    _home = FROM_ZERO
    _is_copula = True
    _box_limit = 100_000

    def __init__(self, window: Window, rho12: float, rho13: float, rho23: float) -> None:
        self._window = window
        # Indexed by the angle that the pair leaves out.
        self._opposite = rho = [
            finite_numbers("rho23", rho23, ()),
            finite_numbers("rho13", rho13, ()),
            finite_numbers("rho12", rho12, ()),
        ]
        if 0.0 in rho or (rho[0] < 0.0) ^ (rho[1] < 0.0) ^ (rho[2] < 0.0):
            raise ValueError(
                f"rho12 * rho13 * rho23 must be positive, but the three are {rho[2]}, {rho[1]} "
                f"and {rho[0]}; use none or two negative values, and no zero"
            )
        sizes = abs(rho[0]), abs(rho[1]), abs(rho[2])
        self._hub = hub = sizes.index(min(sizes))
        self._spokes = j, k = SPOKES[hub]
        self._weights = a, b = rho[hub] / rho[j], rho[hub] / rho[k]
        gap = 1.0 - abs(a) - abs(b)
        if gap < 0.01:
            gap = float(1 - sum(Fraction(sizes[hub]) / Fraction(sizes[i]) for i in (j, k)))
        if not gap > 0.0:
            raise ValueError(
                f"the smallest |rho|, {sizes[hub]}, must be below the product of the other two "
                f"over their sum, {sizes[j]} * {sizes[k]} / ({sizes[j]} + {sizes[k]}) = "
                f"{1.0 / (1.0 / sizes[j] + 1.0 / sizes[k])}; make it smaller"
            )
        self._gap = gap
        self._heron = math.sqrt(gap * (2.0 - gap) * (gap + 2.0 * abs(a)) * (gap + 2.0 * abs(b)))

    @property
    def rho12(self) -> float:
        """The coupling of the angles 0 and 1."""
        return float(self._opposite[2])

    @property
    def rho13(self) -> float:
        """The coupling of the angles 0 and 2."""
        return float(self._opposite[1])

    @property
    def rho23(self) -> float:
        """The coupling of the angles 1 and 2."""
        return float(self._opposite[0])

    @property
    def constants(self) -> Record[float]:
        """The paper's `c1` and `c2`, as a named tuple.

        In radians, the density is ``c2 / (c1 + 2 sum(rho_jk cos(u_j - u_k)))``.
        """
        (a, b), (j, k), rho = self._weights, self._spokes, self._opposite
        hub = rho[j] * rho[k] / rho[self._hub]  # The square of the hub's weight.
        return record(("c1", "c2"), (hub * (1.0 + a * a + b * b), hub * self._heron / TAU**3))

    def _psi(self, left_out: int) -> tuple[float, float]:
        """Return the real Cauchy parameter of the other two angles' lag, and 1 - its square."""
        (a, b), gap = self._weights, self._gap
        if left_out == self._hub:
            top, base = 2.0 * a * b, gap * (2.0 - gap) + 2.0 * abs(a * b)
        else:
            a, b = (a, b) if left_out == self._spokes[1] else (b, a)
            top, base = -2.0 * a, a * a + (gap + abs(a)) * (1.0 + abs(b))
        return top / (base + self._heron), 2.0 * self._heron / (base + self._heron)

    def _pair_given(self, index: int, angle: float) -> KatoPewsey:
        first, second = (self._psi(other)[0] for other in SPOKES[index][::-1])
        rho = abs(self._psi(index)[0]) * (-1.0 if index == self._hub else 1.0)
        mu = angle + PI * (first < 0.0), angle + PI * (second < 0.0)
        return KatoPewsey(CENTRED, mu, (abs(first), abs(second)), rho)

    @cached_property
    def _lags(self) -> KatoPewsey:
        """The law of the two lags from the hub, which is independent of them."""
        return self._pair_given(self._hub, 0.0)

    @cached_property
    def _form(self) -> Form:
        """The density's coefficients, which are made of 1 +- a1 +- a2, each uncancelled."""
        (a, b), scale = self._weights, math.sqrt(TAU**3 / self._heron)
        both, neither, first, second = (
            scale * (self._gap + (abs(a) + j * a) + (abs(b) + k * b))
            for j, k in ((1, 1), (-1, -1), (1, -1), (-1, 1))
        )
        return both, -neither, second / first, first * first

    def _density(self, *columns: Real) -> Real:
        hub, (j, k) = columns[self._hub], self._spokes
        return half_angle_density(columns[j] - hub, columns[k] - hub, self._form)

    def _draw(self, rng: Any, count: int | None) -> Sequence[Real]:
        hub = rng.random(count)
        hub *= TAU
        columns = [lag + hub for lag in self._lags._draw(rng, count)]
        columns.insert(self._hub, hub)
        return columns

    @cached_property
    def _landmarks(self) -> list[Real]:
        return [ladder(mu, 16.0 / k) for mu, k in zip(self._lags._mu, self._lags._k, strict=True)]

    def _box(self, start: Sequence[Real], width: Sequence[Real]) -> Real:
        corner = [start[j] - start[self._hub] for j in self._spokes]
        sides = [width[j] for j in self._spokes]

        def given_hub(steps: Real, boxes: Real) -> Real:
            lags = [select(low, boxes) - steps for low in corner]
            return self._lags._box(lags, [select(side, boxes) for side in sides])

        marks = [
            np.subtract.outer(edge, peak)
            for low, side, peak in zip(corner, sides, self._landmarks, strict=True)
            for edge in (low, low + side)
        ]
        return integrate_arcs(given_hub, width[self._hub], np.concatenate(marks, -1), 1e-9) / TAU

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        if len(kept) == 1:
            return circuniform()
        if len(kept) == 3:
            return Trivariate(FROM_ZERO, *(self._opposite[index] for index in kept[::-1]))
        psi = self._psi(3 - sum(kept))[0]
        return WehrlyJohnson(FROM_ZERO, circcauchy(abs(psi), loc=PI * (psi < 0.0)))

    def _conditional(self, given: dict[int, Real]) -> Any:
        if len(given) == 1:
            return self._pair_given(*next(iter(given.items())))
        weights = list(self._weights)
        weights.insert(self._hub, 1.0)
        own = weights[3 - sum(given)]
        rest = sum(weights[index] * np.exp(1j * angle) for index, angle in given.items()) / -own
        length = np.minimum(abs(rest), np.reciprocal(abs(rest)))
        # The density integrates to the given pair's, which yields 1 - length**2 uncancelled.
        (first, second), (psi, deficit) = given.values(), self._psi(3 - sum(given))
        half = 0.5 * (first - second)
        distance = (deficit / (1.0 + abs(psi))) ** 2
        distance = distance + 4.0 * abs(psi) * (np.sin(half) if psi > 0.0 else np.cos(half)) ** 2
        larger = abs(own) * np.maximum(abs(rest), 1.0)
        return cauchy_at(np.angle(rest), length, self._heron * distance / (deficit * larger**2))

    def _moment(self, orders: tuple[int, ...]) -> complex:
        if sum(orders):
            return 0j
        return complex(self._lags._moment(tuple(orders[j] for j in self._spokes)).real)

    def _extreme(self, sign: float) -> Real:
        point = np.insert([PI * (sign * weight > 0.0) for weight in self._weights], self._hub, 0.0)
        return abs(point - point[0])

    def _mode(self) -> Sequence[float]:
        return list(self._extreme(1.0))

    def antimode(self) -> Array:
        """Return the point of lowest density whose first angle is 0.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> law = sc.trivariate_copula.on(0, 360)(0.3, 0.4, 0.12)
        >>> print(law.mode().round(9), law.antimode())
        [  0. 180. 180.] [0. 0. 0.]
        """
        return self._in_window(self._extreme(-1.0))

    def _entropy(self) -> float:
        return math.log(TAU**3 * self._heron * self._psi(self._hub)[1] ** 2)


def _reciprocal_product(others: Real) -> Real:
    return 1.0 / others.prod(axis=-1)


class _Specification(TorusSpecification):
    def rivals(self, log_likelihood: Callable[[Real], Real], level: float) -> Real:
        return extremes(log_likelihood, level)


class trivariate_copula_gen(rv_torus):
    """The trivariate wrapped Cauchy copula, on [0, 2 pi) cubed.

    Its density is proportional to ``1 / (c1 + 2 sum(rho_jk cos(u_j - u_k)))``, with c1 set by the
    three couplings so that everything has a closed form. A negative coupling draws two angles
    together. See `rv_torus_frozen` for the methods; this law also has `antimode`.

    Parameters
    ----------
    rho12, rho13, rho23 : float
        Their product must be positive, and the smallest in size must be below the product of the
        other two sizes over their sum. Scaling all three by a positive number changes nothing.
    seed : int, Generator or RandomState, optional
        The frozen law's source of draws.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.trivariate_copula(0.3, 0.4, 0.12).entropy().round(6))
    5.117189
    """

    _frozen: type[Trivariate] = Trivariate
    _is_copula = True
    _specification = _Specification

    def _estimated(self, law: Any, **_: Any) -> list[Parameter]:
        tie = Tie("product", _reciprocal_product)
        return [Parameter(name, scale=size(x), tie=tie) for name, x in law._arguments().items()]

    def antimode(self, *args: Any, **kwds: Any) -> Array:
        """Return the point of lowest density whose first angle is 0."""
        return self(*args, **kwds).antimode()

    def fit(
        self, data: ArrayLike, *, weights: OptionalArray = None, nan_policy: NanPolicy = "raise"
    ) -> tuple[float, float, float]:
        """Estimate the couplings by maximum likelihood, scaled so that their product is 1.

        Parameters
        ----------
        data : array_like, shape (n, 3)
            Angles with uniform marginals. For raw angles, use `torus_joint.fit`.
        weights, nan_policy
            As for `kato_pewsey.fit`.

        Returns
        -------
        rho12, rho13, rho23

        Raises
        ------
        scipy.stats.FitError
            If the likelihood has no maximum, as when one column copies another.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> x = sc.trivariate_copula(-2, -1, 0.5).rvs(size=20000, random_state=1)
        >>> [round(rho, 1) for rho in sc.trivariate_copula.fit(x)]
        [-2.0, -1.0, 0.5]
        """
        rows = read_rows(data, 3, self._window, weights, nan_policy, copula=True)
        return (NAN, NAN, NAN) if rows is None else maximum_likelihood(rows, aligning=False)[0]

    def _fit_aligned(self, rows: Rows, **options: Any) -> tuple[Any, Real, Real]:
        rho, signs, offsets = maximum_likelihood(rows, aligning=True, **options)
        return self(*rho), signs, offsets


trivariate_copula = trivariate_copula_gen()
