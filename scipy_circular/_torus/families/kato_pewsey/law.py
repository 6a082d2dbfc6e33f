"""Kato and Pewsey's bivariate wrapped Cauchy law.

It is the image of the copula BC(rho) under a Möbius contraction of each angle. As on the circle,
the formulas work with tangents of half angles, which do not cancel near the boundary.
"""

import cmath
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular, toeplitz

from ...._circle.algebra.mobius import contracted_angle, uniform_half_tangent
from ...._circle.families.cauchy import Cauchy, circcauchy
from ...._core.blocks import BLOCK
from ...._core.checks import check_choice, finite_numbers
from ...._core.components import Components
from ...._core.elementwise import INF, NAN, TAU, Real, remainder
from ...._core.hints import Array, FitMethod, NanPolicy, OptionalArray
from ...._core.numerics.tangent import cos_sin, half_tan
from ...._core.parameters import Parameter, correlation, direction, resultant_length
from ...._core.records import Record, record
from ...._core.window import CENTRED, FROM_ZERO, Window
from ...bivariate import BivariateLaw
from ...circular import arc_from, cauchy_at
from ...family import rv_torus
from ...fitting import read_rows
from ...specification import TorusSpecification
from ..wehrly_johnson import WehrlyJohnson
from .fit import match_moments, maximum_likelihood

_MAX_ORDER = 2000

type Form = tuple[Real, Real, Real, Real]


def half_angle_density(first: Real, second: Real, form: Form) -> Real:
    """Return (1 + s**2)(1 + t**2)/((a + b s t)**2 + d (c s + t)**2).

    Here s and t are the tangents of half of each angle.
    """
    a, b, c, d = form
    s, t = half_tan(first), half_tan(second)
    along = s * t
    along *= b
    along += a
    along *= along
    across = s * c
    across += t
    across *= across
    across *= d
    along += across
    s *= s
    s += 1.0
    t *= t
    t += 1.0
    s *= t
    s /= along
    return s


def _form_of(k1: Real, k2: Real, binding_k: Real, sign: Real) -> Form:
    """Each k is (1 + r)/(1 - r), where r is a marginal's xi or the size of rho."""
    scale = TAU / (binding_k * k1 * k2) ** 0.5
    return scale, sign * k1 * k2 * scale, -sign * k1 / k2, (binding_k * k2 * scale) ** 2


def _deficit(length: float) -> float:
    return (1.0 - length) * (1.0 + length)


def _opposed_moment(r: float, xi: float, power: int, other_xi: float, size: int) -> float:
    """Return E z**power conj(other z)**size, for rho = r >= 0 and both directions 0.

    Given the other angle the moment is f(other z) = phi**power, whose mean against the Cauchy
    kernel needs f's first Taylor coefficients and one divided difference, f[0, ..., 0, other_xi].
    They are the first row of f at a bidiagonal matrix, and a power of a contraction is stable.
    """
    if size > _MAX_ORDER:
        raise ValueError(f"the smaller of two orders is limited to {_MAX_ORDER}, not {size}")
    powers = other_xi ** np.arange(size + 1.0)
    taylor = np.concatenate([[-other_xi], _deficit(other_xi) * powers[:-1]])
    inner = np.triu(toeplitz(taylor))
    inner[:, -1] = np.append(powers[size - 1 :: -1], 0.0)
    inner *= r
    identity = np.eye(size + 1)
    phi = solve_triangular(identity + xi * inner, inner + xi * identity, check_finite=False)
    return float(np.linalg.matrix_power(phi, power)[0] @ powers[::-1])


class KatoPewsey(BivariateLaw):
    """A frozen `kato_pewsey`."""

    _name = "kato_pewsey"
    _parameters = ("mu", "xi", "rho")
    _home = CENTRED

    def __init__(self, window: Window, mu: ArrayLike, xi: ArrayLike, rho: float) -> None:
        self._locate(window, mu)
        self._xi = first, second = finite_numbers("xi", xi, (2,))
        self._rho = finite_numbers("rho", rho, ())
        if not (0.0 <= first < 1.0 and 0.0 <= second < 1.0):
            raise ValueError(f"each xi must be in [0, 1), but xi = ({first}, {second})")
        if not -1.0 < self._rho < 1.0:
            raise ValueError(f"rho must be in (-1, 1), not {self._rho}")
        self._r, self._q = r, _ = abs(self._rho), -1 if self._rho < 0.0 else 1
        self._k = (1.0 + first) / (1.0 - first), (1.0 + second) / (1.0 - second)
        self._is_copula = not (first or second)
        self._binding_k = (1.0 + r) / (1.0 - r)

    @property
    def xi(self) -> Array:
        """The mean resultant lengths of the two marginals."""
        return np.array(self._xi)

    @property
    def rho(self) -> float:
        """The strength and sign of the dependence."""
        return float(self._rho)

    @property
    def constants(self) -> Record[float]:
        """The paper's `c0` to `c4`, as a named tuple.

        With ``d = x - mu`` in radians, the density is ``(1 - rho**2)(1 - xi1**2)(1 - xi2**2)`` over
        ``4 pi**2 (c0 - c1 cos d1 - c2 cos d2 - c3 cos d1 cos d2 - c4 sin d1 sin d2)``. That form
        cancels near the boundary, so `pdf` does not use it.
        """
        (x, y), r = self._xi, self._r
        big_x, big_y, big_r = 1.0 + x * x, 1.0 + y * y, 1.0 + r * r
        values = (
            big_r * big_x * big_y - 8.0 * r * x * y,
            2.0 * big_r * x * big_y - 4.0 * r * big_x * y,
            2.0 * big_r * y * big_x - 4.0 * r * big_y * x,
            2.0 * r * big_x * big_y - 4.0 * big_r * x * y,
            2.0 * self._rho * (1.0 - x * x) * (1.0 - y * y),
        )
        return record(("c0", "c1", "c2", "c3", "c4"), values)

    @cached_property
    def _form(self) -> Form:
        return _form_of(*self._k, self._binding_k, self._q)

    def _density(self, *columns: Real) -> Real:
        return half_angle_density(columns[0] - self._mu[0], columns[1] - self._mu[1], self._form)

    def _draw(self, rng: Any, count: int | None) -> Sequence[Real]:
        u, step = uniform_half_tangent(rng, count), uniform_half_tangent(rng, count)
        step *= 1.0 / self._binding_k
        v = (u + step) / (1.0 - u * step)
        first = contracted_angle(u, self._k[0])
        second = contracted_angle(v, self._q * self._k[1])
        first += self._mu[0]
        second += self._mu[1]
        return first, second

    @cached_property
    def _copula(self) -> WehrlyJohnson:
        return WehrlyJohnson(FROM_ZERO, circcauchy(self._r), self._q)

    def _box(self, start: Sequence[Real], width: Sequence[Real]) -> Real:
        corner, sides = [], []
        for low, side, mu, xi in zip(start, width, self._mu, self._xi, strict=True):
            law, offset = Cauchy(xi), remainder(low - mu)
            corner.append(contracted_angle(half_tan(offset), 1.0 / law.k))
            sides.append(TAU * arc_from(law, offset, side))
        return self._copula._box(corner, sides)

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        if len(kept) == 2:
            return KatoPewsey(CENTRED, self._mu[::-1], self._xi[::-1], self._rho)
        return circcauchy(self._xi[kept[0]], loc=self._mu[kept[0]])

    def _conditional(self, given: dict[int, Real]) -> Any:
        ((index, angle),) = given.items()
        r, xi = self._r, self._xi[1 - index]
        # phi = (r w + xi)/(1 + xi r w), in terms of 1 + w, which is small where they cancel.
        uniform = contracted_angle(half_tan(angle - self._mu[index]), 1.0 / self._k[index])
        cosine, sine = cos_sin(0.5 * self._q * uniform)
        lifted = 2.0 * r * cosine * (cosine + 1j * sine)
        below = (1.0 - xi) + xi * (1.0 - r) + xi * lifted
        phi = (lifted + (xi - r)) / below
        deficit = _deficit(xi) * _deficit(r) / abs(below) ** 2
        return cauchy_at(self._mu[1 - index] + np.angle(phi), abs(phi), deficit)

    def _moment(self, orders: tuple[int, ...]) -> complex:
        (small, small_xi), (large, large_xi) = sorted(zip(map(abs, orders), self._xi, strict=True))
        if self._q * orders[0] * orders[1] >= 0:
            length = small_xi**small * large_xi**large
        else:
            length = _opposed_moment(self._r, large_xi, large, small_xi, small)
        return cmath.rect(length, orders[0] * self._mu[0] + orders[1] * self._mu[1])

    def _correlation(self, method: str, first: int, second: int) -> float:
        (xi1, xi2), r, q = self._xi, self._r, self._q
        root = math.sqrt(_deficit(xi1) * _deficit(xi2))
        canonical: float = r * root / ((1.0 - r) + r * (1.0 - xi1) + r * xi1 * (1.0 - xi2))
        if method == "fisher-lee":
            top: float = q * canonical * (canonical * root + 2.0 * xi1 * xi2)
            return top / math.sqrt((1.0 + xi1 * xi1) * (1.0 + xi2 * xi2))
        if method == "jupp-mardia":
            return 2.0 * canonical**2
        return canonical if method == "johnson-wehrly" else q * canonical

    def _mode(self) -> Sequence[float]:
        return self._mu

    def _entropy(self) -> float:
        return math.log(TAU**2 * math.prod(map(_deficit, (*self._xi, self._r))))


class _Components(Components):
    """Many laws at once, for a mixture or a hidden chain."""

    def coefficients(self, points: Real) -> Real:
        window, numbers = self.coordinates.fitted.law._window, self.numbers(points)[..., None]
        rho, lengths = numbers[4], np.array([*numbers[2:4], abs(numbers[4])])
        ks, signs = (1.0 + lengths) / (1.0 - lengths), np.where(rho < 0.0, -1.0, 1.0)
        angles, mu = window.to_radians(self.data.values.T.copy()), window.to_radians(numbers[:2])
        terms = np.empty((len(points), angles.shape[1]))
        step = max(1, BLOCK // terms.shape[1])
        for part in (slice(i, i + step) for i in range(0, len(points), step)):
            (k1, k2, binding_k), (first, second) = ks[:, part], angles[:, None] - mu[:, part]
            form = _form_of(k1, k2, binding_k, signs[part])
            terms[part] = np.log(half_angle_density(first, second, form))
        terms -= 2.0 * math.log(window.units_per_radian)
        terms[~((lengths >= 0.0) & (lengths < 1.0)).all(axis=(0, 2))] = -INF
        return terms


class _Specification(TorusSpecification):
    components_class = _Components


class kato_pewsey_gen(rv_torus):
    """Kato and Pewsey's bivariate wrapped Cauchy distribution, on [-pi, pi) squared.

    Its marginals and conditionals are all `circcauchy`. With both `xi` zero it is Kato's copula
    BC(rho). See `rv_torus_frozen` for the methods.

    Parameters
    ----------
    mu : array_like, shape (2,)
        The mean directions.
    xi : array_like, shape (2,)
        The mean resultant lengths, each in [0, 1).
    rho : float
        The dependence, in (-1, 1). Zero is independence.
    seed : int, Generator or RandomState, optional
        The frozen law's source of draws.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> law = sc.kato_pewsey((0.4, -2), (0.3, 0.6), 0.55)
    >>> print(law.pdf([1, -1]).round(6))
    0.025708
    """

    _frozen: type[KatoPewsey] = KatoPewsey
    _specification = _Specification

    def _estimated(self, law: Any, **options: Any) -> list[Parameter]:
        free_mu, free_xi = (
            [j for j in (0, 1) if held is None or held[j] is None]
            for held in (options.get("fmu"), options.get("fxi"))
        )
        rho = [correlation("rho")] * (options.get("frho") is None)
        # A marginal that is held uniform has no direction, except as a lag behind the other.
        uniform = [j for j in (0, 1) if j not in free_xi and not law.xi[j]]
        if not rho and not law.rho:
            free_mu = [j for j in free_mu if j not in uniform]
        elif len(uniform) == len(free_mu) == 2:
            free_mu = [1]
        mu = [direction(f"mu[{j}]", self._window.period) for j in free_mu]
        return mu + [resultant_length(f"xi[{j}]", loses=()) for j in free_xi] + rho

    def fit(
        self,
        data: ArrayLike,
        *,
        method: FitMethod = "MLE",
        weights: OptionalArray = None,
        nan_policy: NanPolicy = "raise",
        fmu: Sequence[float | None] | None = None,
        fxi: Sequence[float | None] | None = None,
        frho: float | None = None,
    ) -> tuple[Array, Array, float]:
        """Estimate the parameters, at the highest of the likelihood's maxima.

        Parameters
        ----------
        data : array_like, shape (n, 2)
            Angles in the window's unit, in any turn.
        method : {"MLE", "MM"}, optional
            Maximum likelihood, or matching moments.
        weights : array_like, shape (n,), optional
            Weights or counts.
        nan_policy : {"raise", "omit", "propagate"}, optional
            Whether NaN is an error, leaves its row out, or makes the estimates NaN.
        fmu, fxi : pair of float or None, optional
            Hold both members of a parameter, or the one that is not None, at these values.
        frho : float, optional
            Hold `rho` at this value.

        Returns
        -------
        mu, xi, rho

        Raises
        ------
        scipy.stats.FitError
            If the likelihood has no maximum, as when one column copies the other.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> x = sc.kato_pewsey((0.4, -2), (0.3, 0.6), -0.5).rvs(size=20000, random_state=1)
        >>> mu, xi, rho = sc.kato_pewsey.fit(x)
        >>> print(mu.round(1), xi.round(1), round(rho, 1))
        [ 0.4 -2. ] [0.3 0.6] -0.5
        """
        check_choice("method", str(method).upper(), ("MLE", "MM"))
        held: list[Any] = []
        for name, pair in ("fmu", fmu), ("fxi", fxi):
            if pair is not None and np.asarray(pair).shape != (2,):
                raise ValueError(f"{name} must be a pair, with None for a free member, not {pair}")
            held += [None, None] if pair is None else list(pair)
        held.append(frho)
        free = np.array([value is None for value in held])
        given = [0.0 if value is None else value for value in held]
        law = self(given[:2], given[2:4], given[4])
        rows = read_rows(data, 2, self._window, weights, nan_policy)
        if rows is None:
            return np.full(2, NAN), np.full(2, NAN), NAN
        estimator = match_moments if method.upper() == "MM" else maximum_likelihood
        found = estimator(rows, np.array([*law._mu, *law._xi, law._rho]), free)
        found[:2] = law._in_window(found[:2])
        found = np.where(free, found, given)
        return found[:2], found[2:4], float(found[4])


kato_pewsey = kato_pewsey_gen()
