"""Joint laws with any marginals, by Sklar's construction on the torus."""

import copy
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax

from ..._core.checks import finite_numbers
from ..._core.data.dataset import Data
from ..._core.elementwise import NAN, TAU, Real, exp
from ..._core.hints import AnyLaw, Array
from ..._core.likelihood import Likelihood
from ..._core.numerics.cubature import node_counts, settle
from ..._core.numerics.mode import highest_point
from ..._core.storage import exported
from ..._core.window import CENTRED, FROM_ZERO, Window
from ..base import rv_torus_frozen
from ..circular import on_circle
from ..correlation import PairMoments, lacks_direction
from .conditional import component_law
from .likelihood import JointLikelihood
from .margin import Margin

_MAX_MOMENT_DIM = 4
_NODE_BUDGET = 2.5e6


class Joint(rv_torus_frozen):
    """The components of a law of angles, each carried through a margin.

    The margins keep their own units, so the base class is given a window that converts nothing.
    """

    _name = "torus_joint"
    _home = _window = CENTRED

    def __init__(self, angles: rv_torus_frozen, margins: Sequence[Margin]) -> None:
        self._angles, self._margins, self.dim = angles.on(0.0, TAU), margins, angles.dim

    def __repr__(self) -> str:
        return f"<a conditional of a torus_joint, whose marginals were {list(self._margins)}>"

    def on(self, low: float, high: float) -> Self:
        """Return the same law with each circular component in the window [low, high)."""
        other, ends = copy.copy(self), Window.checked(low, high).ends
        other._margins = [margin.on(*ends) for margin in self._margins]
        return other

    def _image(self, maps: Sequence[Any]) -> Any:
        other = copy.copy(self)
        other._margins = list(map(Margin.transformed, self._margins, maps, strict=True))
        other._made_by = None
        return other

    def _windows(self) -> tuple[Window | None, ...]:
        return tuple(Window(m.low, m.high) if m.circular else None for m in self._margins)

    def _supports(self) -> list[tuple[float, float]]:
        return [(margin.low, margin.high) for margin in self._margins]

    def _likelihood(self, data: Data) -> Likelihood:
        return JointLikelihood(data, [kept for kept, _ in self._angles._factors()])

    def _uniform_turns(self, rows: Real) -> list[Real]:
        angles = np.transpose(list(map(Margin.angle, self._margins, rows.T, strict=True)))
        return self._angles._uniform_turns(angles)

    def _log_density(self, *columns: Real) -> Real:
        pairs = list(zip(self._margins, columns, strict=True))
        angles = np.transpose([margin.angle(x) for margin, x in pairs])
        result = self._angles.logpdf(angles) + self.dim * math.log(TAU)
        return sum((margin.law.logpdf(x) for margin, x in pairs), result)

    def _density(self, *columns: Real) -> Real:
        return exp(self._log_density(*columns))

    def _check_draws(self, count: int) -> None:
        self._angles._check_draws(count)

    def _draw(self, rng: Any, count: int | None) -> Sequence[Real]:
        return list(map(Margin.value, self._margins, self._angles._draw(rng, count), strict=True))

    def _place(self, index: int, values: Real) -> Real:
        return self._margins[index].unflatten(values)

    def _box(self, lower: Sequence[Real], masses: Sequence[Real]) -> Real:
        start, span = zip(*map(Margin.side, self._margins, lower, masses, strict=True), strict=True)
        return self._angles._integral(start, span)

    @property
    def _box_limit(self) -> float:  # type: ignore[override]
        return self._angles._box_limit

    def _between(self, *ends: Real) -> Real:
        lower, upper = ends[: self.dim], ends[self.dim :]
        return self._box(lower, list(map(Margin.mass, self._margins, lower, upper, strict=True)))

    def _cumulative(self, *columns: Real) -> Real:
        masses = list(map(Margin.cumulative, self._margins, columns, strict=True))
        return self._box([margin.low for margin in self._margins], masses)

    def _in_own_window(self, law: Any) -> Any:
        return law

    def _through_margins(self, angles: Any, indices: Sequence[int]) -> Any:
        margins = [self._margins[j] for j in indices]
        return component_law(margins[0], angles) if len(margins) == 1 else Joint(angles, margins)

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        return self._through_margins(self._angles.marginal(kept), kept)

    def _conditional(self, given: dict[int, Real]) -> Any:
        for j, values in given.items():
            margin = self._margins[j]
            if not margin.circular and np.any((values < margin.low) | (values > margin.high)):
                raise ValueError(
                    f"component {j} lies between {margin.low} and {margin.high}, so it cannot be "
                    f"given as {values}; give a value that it can take"
                )
        angles = self._angles.conditional({j: self._margins[j].angle(x) for j, x in given.items()})
        return self._through_margins(angles, [j for j in range(self.dim) if j not in given])

    def _average(self, kept: Sequence[int], summary: Callable[[Real, Real], Real]) -> Real:
        """Refine ``summary(values, weights)`` of some components. Angles come in radians."""
        law, margins = self._angles.marginal(kept), [self._margins[j] for j in kept]

        def estimate(count: int) -> Real:
            angles, values, weights = zip(*(m.nodes(count) for m in margins), strict=True)
            points = np.stack(np.meshgrid(*angles, indexing="ij"), axis=-1)
            # Normalising along the last axis keeps a ridge's weight, however narrow it is.
            shares = softmax(law.logpdf(points) + np.log(weights[-1]), axis=-1)
            rest = points[..., 0, :-1] if len(kept) > 2 else points[:, 0, 0]
            heights = law.marginal(range(len(kept) - 1)).pdf(rest)
            heights = heights * functools.reduce(np.multiply.outer, weights[:-1])
            shares *= (heights / heights.sum())[..., None]
            columns = [
                (x + m.centre) * (TAU / m.period) if m.circular else x
                for m, x in zip(margins, values, strict=True)
            ]
            return summary(
                [x.ravel() for x in np.meshgrid(*columns, indexing="ij")], shares.ravel()
            )

        levels = ([count] for count in node_counts(len(kept), _NODE_BUDGET, 26))
        found = settle(levels, estimate, 1e-8)
        return found.within(1e-2, "this mean", "average over draws from rvs instead")

    def _moment(self, orders: tuple[int, ...]) -> complex:
        kept = np.flatnonzero(orders).tolist()
        for j in kept:
            if not self._margins[j].circular:
                raise ValueError(f"component {j} is on the line, so its order must be 0")
        if len(kept) > _MAX_MOMENT_DIM:
            raise ValueError(
                f"a moment of a torus_joint is limited to {_MAX_MOMENT_DIM} non-zero orders, not "
                f"{len(kept)}; average over draws from rvs instead"
            )
        if len(kept) < 2:
            return complex(self._marginal((*kept,)).trig_moment(orders[kept[0]]) if kept else 1.0)

        def moment(columns: Real, weights: Real) -> Real:
            phase = sum(orders[j] * column for j, column in zip(kept, columns, strict=True))
            return (weights * on_circle(phase)).sum()

        return complex(self._average(kept, moment))

    def _correlation(self, method: str, first: int, second: int) -> float:
        margins = self._margins[first], self._margins[second]
        for margin in margins:
            if not (margin.circular or np.isfinite(margin.law.var())):
                raise ValueError(f"{margin!r} has no finite variance, and so no correlation")
        angles = (self._marginal((j,)) for j in (first, second) if self._margins[j].circular)
        if lacks_direction(method, (law.mean_resultant_length() for law in angles)):
            return NAN

        def correlation(columns: Real, weights: Real) -> float:
            kinds = [margin.circular for margin in margins]
            return PairMoments.from_nodes(columns, weights, kinds).correlation(method)

        return float(self._average([first, second], correlation))

    def _feature_counts(self) -> Real:
        return np.array([1.0 + margin.circular for margin in self._margins])

    def _mode(self) -> Sequence[float]:
        margins = self._margins
        scales, centres = np.transpose([(margin.scale, margin.centre) for margin in margins])
        bounds = [(-np.inf, np.inf) if m.circular else m.law.ppf([1e-15, 1.0]) for m in margins]
        candidates = np.transpose(self._draw(np.random.default_rng(0), 2000)) / scales

        def log_density(points: Real) -> Real:
            return self._log_density(*(points * scales + centres).T)

        return list(scales * highest_point(log_density, candidates, bounds / scales[:, None]))

    def _own_entropy(self, index: int) -> float:
        """Return minus the mean, under this law, of the log density of one margin."""
        margin = self._margins[index]
        angles, values, weights = margin.nodes(2000)
        weights = weights * self._angles.marginal(index).pdf(angles)
        logs = np.nan_to_num(margin.flat.logpdf(values), posinf=0.0, neginf=0.0)
        return float(-(weights @ logs) / weights.sum())

    def _entropy(self) -> float:
        total = self._angles._entropy() - self.dim * math.log(TAU)
        return total + sum(map(self._own_entropy, range(self.dim)))


class TorusJoint(Joint):
    """A frozen `torus_joint`."""

    _parameters = ("copula", "marginals", "signs", "offsets")

    def __init__(
        self,
        window: Window,
        copula: Any,
        marginals: Sequence[Any],
        signs: ArrayLike | None = None,
        offsets: ArrayLike | None = None,
    ) -> None:
        if not (isinstance(copula, rv_torus_frozen) and copula._is_copula):
            raise ValueError(
                "copula must be a frozen law on the torus with uniform marginals, such as "
                f"trivariate_copula(0.3, 0.4, 0.12), not {copula!r}"
            )
        dim = copula.dim
        if not isinstance(marginals, Sequence) or len(marginals) != dim:
            raise ValueError(f"the copula needs a list of {dim} marginals, not {marginals!r}")
        senses = finite_numbers("signs", np.ones(dim) if signs is None else signs, (dim,))
        lags = finite_numbers("offsets", np.zeros(dim) if offsets is None else offsets, (dim,))
        if not set(senses) <= {1.0, -1.0}:
            raise ValueError(f"each sign must be 1 or -1, but signs = {senses}")
        super().__init__(copula, list(map(Margin, marginals, map(int, senses), lags, strict=True)))
        self._copula = copula

    def _family(self) -> Any:
        return exported(self._name)  # The marginals have their own windows.

    @property
    def copula(self) -> rv_torus_frozen:
        """The frozen copula."""
        return self._copula

    @property
    def marginals(self) -> tuple[AnyLaw, ...]:
        """The frozen law of each component."""
        return tuple(margin.law for margin in self._margins)

    @property
    def signs(self) -> NDArray[np.int64]:
        """The sense, 1 or -1, in which each component turns the copula's angle."""
        return np.array([margin.sign for margin in self._margins])

    @property
    def offsets(self) -> Array:
        """What is taken from each of the copula's angles, in radians."""
        return np.array([margin.offset for margin in self._margins])

    def __repr__(self) -> str:
        return (
            f"torus_joint({self._copula!r}, {list(self._margins)}, signs={self.signs.tolist()}, "
            f"offsets={self.offsets.tolist()})"
        )

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        laws, places = [self.marginals[j] for j in kept], list(kept)
        if len(kept) == 1:
            return laws[0]
        copula = self._copula.marginal(kept)
        return TorusJoint(FROM_ZERO, copula, laws, self.signs[places], self.offsets[places])

    def _own_entropy(self, index: int) -> float:
        return float(self._margins[index].law.entropy())
