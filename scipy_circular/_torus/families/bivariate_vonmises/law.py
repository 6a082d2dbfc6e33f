"""Mardia's bivariate von Mises law."""

import cmath
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ...._circle.families.vonmises import vonmises
from ...._circle.numerical.tabulated import DensityLaw
from ...._circle.unnamed import frozen_from_laws
from ...._core.blocks import BLOCK
from ...._core.checks import check_choice, finite_numbers
from ...._core.elementwise import NAN, TAU, Real, exp, maximum, remainder
from ...._core.hints import Array, NanPolicy, OptionalArray
from ...._core.numerics import bessel
from ...._core.numerics.adaptive import ladder
from ...._core.numerics.tangent import versine_sine
from ...._core.parameters import Parameter, concentration, direction
from ...._core.scales import COUPLING
from ...._core.window import CENTRED, Window
from ...bivariate import BivariateLaw
from ...correlation import PairMoments
from ...family import rv_torus
from ...fitting import read_rows
from ...specification import TorusSpecification
from .boxes import MardiaBoxes
from .components import MardiaComponents
from .draws import Sampler
from .exponent import MAX_CONCENTRATION, Conditionals, Rule, Slices, bandwidth, trapezoid_rule
from .fit import MODELS, maximum_likelihood

_MAX_PEAKS = 4
# Steps about a peak's best point so far, which comes first so that it wins a tie.
_ZOOM = np.roll(np.linspace(-1.0, 1.0, 129), -64)
_MAX_RIDGE_NODES = 10**8
# The rule that is kept serves the moments up to this order.
_LOW_ORDER = 4


def _log_marginal(theta: Real, log_total: float, angles: Real) -> Real:
    return Slices.at(theta, angles).log_integral() - log_total


class BivariateVonMises(BivariateLaw):
    """A frozen `bivariate_vonmises`."""

    _name = "bivariate_vonmises"
    _parameters = ("mu", "kappa", "interaction")
    _home = CENTRED
    _box_limit = 100_000

    def __init__(
        self, window: Window, mu: ArrayLike, kappa: ArrayLike, interaction: ArrayLike
    ) -> None:
        self._locate(window, mu)
        self._kappa = first, second = finite_numbers("kappa", kappa, (2,))
        self._interaction = (a, b), (c, d) = finite_numbers("interaction", interaction, (2, 2))
        if first < 0.0 or second < 0.0:
            raise ValueError(
                f"each kappa must be at least 0, but kappa = ({first}, {second}); "
                "to reverse a direction, add half a turn to mu"
            )
        if (total := sum(map(abs, (first, second, a, b, c, d)))) > MAX_CONCENTRATION:
            raise ValueError(
                f"kappa and |interaction| add up to {total:g}, and the limit is "
                f"{MAX_CONCENTRATION:g}; so narrow a law is a scipy.stats.multivariate_normal"
            )
        self._rows = (0.0, -second - a, b), (-first - a, a, -b), (c, -c, d)
        self._theta = np.array(self._rows)

    @property
    def kappa(self) -> Array:
        """The two concentrations."""
        return np.array(self._kappa)

    @property
    def interaction(self) -> Array:
        """The matrix between the first angle's (cos, sin) and the second's."""
        return np.array(self._interaction)

    @cached_property
    def _rule(self) -> Rule:
        return trapezoid_rule(self._theta, _LOW_ORDER)

    @cached_property
    def _at_nodes(self) -> Conditionals:
        return Conditionals.of(self._rule.slices)

    @cached_property
    def _swapped(self) -> BivariateVonMises:
        return BivariateVonMises(CENTRED, self._mu[::-1], self._kappa[::-1], self.interaction.T)

    def _peaks(self, heights: Real) -> Real:
        """Return the nodes at the highest local maxima of some heights."""
        (tops,) = ((heights >= np.roll(heights, 1)) & (heights >= np.roll(heights, -1))).nonzero()
        return self._rule.angles[tops[np.argsort(-heights[tops])[:_MAX_PEAKS]]]

    @cached_property
    def _first(self) -> DensityLaw:
        """The law of the first angle, measured from its `mu`."""
        density = partial(_log_marginal, self._theta, float(self._rule.log_total))
        marks = [ladder(peak, 8.0 * self._rule.step) for peak in self._peaks(self._rule.weights)]
        return DensityLaw(density, True, remainder(np.concatenate(marks)))

    def _second_given(self, offsets: Real) -> Any:
        """Return the law of the second angle, given the first's offsets from its `mu`."""
        _, x, y, kappa = np.reshape(
            Slices.at(self._theta, np.ravel(offsets)), (4, *np.shape(offsets))
        )
        return vonmises(kappa, loc=CENTRED.wrap(np.arctan2(y, x) + self._mu[1]))

    def _log_density(self, *columns: Real) -> Real:
        (_, v2, s2), (v1, vv, vs), (s1, sv, ss) = self._rows
        versine, sine = versine_sine(columns[0] - self._mu[0])
        result = v1 * versine - float(self._rule.log_total)
        by_versine, by_sine = v2 + vv * versine, s2 + ss * sine
        if s1 or vs:
            result += s1 * sine
            by_versine += sv * sine
            by_sine += vs * versine
        versine, sine = versine_sine(columns[1] - self._mu[1])
        by_versine *= versine
        by_sine *= sine
        result += by_versine
        result += by_sine
        return result

    def _density(self, *columns: Real) -> Real:
        return exp(self._log_density(*columns))

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self._theta, self._rule)

    def _draw(self, rng: Any, count: int | None) -> Sequence[Real]:
        offsets = np.array(self._sampler.draw(rng, 1 if count is None else count))
        first, second = offsets[:, 0].tolist() if count is None else offsets
        return first + self._mu[0], second + self._mu[1]

    @cached_property
    def _box_rule(self) -> MardiaBoxes:
        theta = self._theta.copy()
        theta[0, 0] -= self._rule.log_total
        return MardiaBoxes(theta, (self.kappa + np.linalg.norm(self._interaction, 2)).tolist())

    def _box(self, start: Sequence[Real], width: Sequence[Real]) -> Real:
        offsets = [remainder(low - mu) for low, mu in zip(start, self._mu, strict=True)]
        # A long, narrow ridge takes many cells, as it takes many nodes.
        turns = np.sum(maximum(*width)) / TAU if type(width[0]) is not float else 0.0
        if turns > (limit := _MAX_RIDGE_NODES // self._rule.angles.size):
            raise ValueError(
                f"on so narrow a ridge, the longer sides of up to {BLOCK:,} boxes are limited to "
                f"{limit:,} turns in all, not {turns:,.0f}; count draws from rvs instead"
            )
        masses = self._box_rule(offsets, width)
        return masses.item() if type(width[0]) is float else masses

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        law = self._swapped if kept[0] else self
        if len(kept) == 2:
            return law
        if not self.interaction.any():
            return vonmises(law._kappa[0], loc=law._mu[0])
        return frozen_from_laws(law._first, f"marginal({self._name})", CENTRED, law._mu[0])

    def _conditional(self, given: dict[int, Real]) -> Any:
        ((index, angle),) = given.items()
        return (self._swapped if index else self)._second_given(angle - self._mu[index])

    def _moment(self, orders: tuple[int, ...]) -> complex:
        p, q = orders
        if (order := max(abs(p), abs(q))) <= _LOW_ORDER:
            rule = self._rule
        elif order <= bandwidth(self._theta):
            rule = trapezoid_rule(self._theta, abs(p))
        else:
            return 0j
        _, x, y, kappa = rule.slices
        waves = np.exp(1j * (p * rule.angles + q * np.arctan2(y, x)))
        mean = complex((rule.weights * bessel.ratio(float(abs(q)), kappa)).dot(waves))
        return cmath.rect(1.0, p * self._mu[0] + q * self._mu[1]) * mean

    def _correlation(self, method: str, first: int, second: int) -> float:
        # Trigonometric moments would cancel for a concentrated law.
        weights, given = self._rule.weights, self._at_nodes
        angles = np.array([self._rule.angles, given.direction])
        z = np.exp(1j * angles)
        means = z[0].dot(weights), z[1].dot(weights * given.length)
        angles -= [[cmath.phase(mean)] for mean in means]
        (v1, v2), (s1, s2) = versine_sine(angles)
        # The products of the means given the first angle, and then the covariances given it.
        rows = np.array([v1, s1, v2 * given.length + given.mean_versine, s2 * given.length])
        rows *= 0.5
        centres, products = rows.dot(weights).tolist(), (rows * weights).dot(rows.T).tolist()
        along, across = weights.dot(given.versine_variance), weights.dot(given.sine_variance)
        turned = weights * s2 * (given.sine_variance - given.versine_variance)
        swapped, mixed = turned.dot(s2), turned.dot(1.0 - v2)
        products[2][2] += 0.25 * float(along + swapped)
        products[3][3] += 0.25 * float(across - swapped)
        products[2][3] = products[3][2] = products[2][3] + 0.25 * float(mixed)
        table = [[1.0, *centres], *([c, *row] for c, row in zip(centres, products, strict=True))]
        return PairMoments(table, [abs(mean) for mean in means]).correlation(method)

    def _mode(self) -> Sequence[float]:
        tops = self._peaks(self._rule.slices.peak)
        for zoom in range(6):
            angles = tops[:, None] + _ZOOM * (self._rule.step / 64.0**zoom)
            heights = Slices.at(self._theta, angles.ravel()).peak.reshape(angles.shape)
            tops = angles[np.arange(len(tops)), heights.argmax(axis=1)]
        offset = angles.item(heights.argmax())
        return offset + self._mu[0], self._second_given(offset).mode()

    def _entropy(self) -> float:
        _, _, weights, slices, log_total = self._rule
        return float(
            weights.dot(log_total - slices.peak + slices.kappa * self._at_nodes.mean_versine)
        )


class _Specification(TorusSpecification):
    components_class = MardiaComponents


class bivariate_vonmises_gen(rv_torus):
    """Mardia's bivariate von Mises distribution, on [-pi, pi) squared.

    With ``d = x - mu``, its log density is a constant plus ``kappa @ cos(d)`` plus
    ``(cos d[0], sin d[0]) @ interaction @ (cos d[1], sin d[1])``. Its conditionals are von Mises,
    and it can have two modes. See `rv_torus_frozen` for the methods.

    Parameters
    ----------
    mu : array_like, shape (2,)
        The directions.
    kappa : array_like, shape (2,)
        The concentrations, each at least 0.
    interaction : array_like, shape (2, 2)
        The sine model has ``[[0, 0], [0, lam]]``, and the cosine model ``[[k, 0], [0, k]]``.
    seed : int, Generator or RandomState, optional
        The frozen law's source of draws.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> law = sc.bivariate_vonmises((0, 0), (2, 3), [[0, 0], [0, -1.5]])
    >>> print(law.logpdf([0.4, -0.7]).round(6))
    -1.679713
    """

    _frozen: type[BivariateVonMises] = BivariateVonMises
    _specification = _Specification

    def _estimated(self, law: Any, model: str = "sine", **_: Any) -> list[Parameter]:
        places = np.ndindex(2, 2) if model == "full" else [(1, 1)]
        terms = [f"interaction{list(place)}" for place in places]
        copies = ("interaction[0, 0]",) * (model == "cosine")
        # Half a turn of mu[j] is the same as a change of sign in kappa[j] and the interaction.
        return [
            *(direction(f"mu[{j}]", self._window.period) for j in (0, 1)),
            *(concentration(f"kappa[{j}]", loses=(f"mu[{j}]", *terms)) for j in (0, 1)),
            *(Parameter(term, scale=COUPLING, copies=copies) for term in terms),
        ]

    def fit(
        self,
        data: ArrayLike,
        model: Literal["sine", "cosine", "full"] = "sine",
        *,
        weights: OptionalArray = None,
        nan_policy: NanPolicy = "raise",
    ) -> tuple[Array, Array, Array]:
        """Estimate the parameters, at the highest of the likelihood's maxima.

        Parameters
        ----------
        data : array_like, shape (n, 2)
            Angles in the window's unit, in any turn.
        model : {"sine", "cosine", "full"}, optional
            The form of the interaction. They have 5, 5 and 8 free parameters.
        weights, nan_policy
            As for `kato_pewsey.fit`.

        Returns
        -------
        mu, kappa, interaction

        Raises
        ------
        scipy.stats.FitError
            If the likelihood has no maximum, or one column copies the other.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> law = sc.bivariate_vonmises((1, -2), (2, 3), [[0, 0], [0, -1.5]])
        >>> mu, kappa, interaction = sc.bivariate_vonmises.fit(law.rvs(100000, random_state=1))
        >>> print(mu.round(1), kappa.round(1), interaction[1, 1].round(1))
        [ 1. -2.] [2. 3.] -1.5
        """
        check_choice("model", model, MODELS)
        rows = read_rows(data, 2, self._window, weights, nan_policy)
        if rows is None:
            return np.full(2, NAN), np.full(2, NAN), np.full((2, 2), NAN)
        mu, kappa, interaction = maximum_likelihood(rows, model)
        return self._window.wrap(self._window.from_radians(mu)), kappa, interaction


bivariate_vonmises = bivariate_vonmises_gen()
