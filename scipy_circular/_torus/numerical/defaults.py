"""The formulas of a law on the torus, each with a default that needs only the log density."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.special import entr

from ..._circle.numerical.tabulated import DensityLaw
from ..._circle.unnamed import frozen_from_laws
from ..._core.blocks import BLOCK
from ..._core.elementwise import INF, PI, TAU, Real, exp, log
from ..._core.numerics.mode import highest_point
from ..._core.window import CENTRED
from ..circular import on_circle
from .cells import Cells, LogDensity
from .circles import Circles

_MAX_GIVEN = 1_000_000
_NORMALISED = 1e-8


def _scattered(dim: int) -> Real:
    """Return rows at which to look for the highest density."""
    return np.random.default_rng(0).uniform(-PI, PI, (4 * BLOCK, dim))


def _without(log_density: LogDensity, kept: Sequence[int], *columns: Real) -> Real:
    """Integrate out the one angle that is not kept."""
    return Circles(log_density, dict(zip(kept, columns, strict=True))).log_totals


def _reordered(log_density: LogDensity, order: Sequence[int], *columns: Real) -> Real:
    return log_density(*(columns[i] for i in np.argsort(order)))


def _given(log_density: LogDensity, given: dict[int, float], level: float, *free: Real) -> Real:
    columns = list(free)
    for j in sorted(given):
        columns.insert(j, np.full(free[0].shape, given[j]))
    return log_density(*columns) - level


class Formulas:
    """What a family supplies, in radians. Columns are floats, or flat arrays of one length.

    It must replace `_density` or `_log_density`, and may replace any of the rest.
    """

    dim: int
    _name: str

    def _density(self, *columns: Real) -> Real:
        return exp(self._log_density(*columns))

    def _log_density(self, *columns: Real) -> Real:
        return log(self._density(*columns))

    def _of_density(self, name: str, dim: int, log_density: LogDensity, kept: Any = ()) -> Any:
        """Return the law on the torus with this density; the marginal of any that are `kept`."""
        raise NotImplementedError

    @property
    def _on_grid(self) -> Callable[[Real], Real] | None:
        """A quicker way to the density on a grid, for `Cells`, if the law has one."""
        return None

    @cached_property
    def _cells(self) -> Cells:
        cells = Cells(self._log_density, self.dim, self._on_grid)
        if not abs(cells.total - 1.0) <= _NORMALISED + cells.error:
            raise ValueError(
                f"the density of {self._name} integrates to {cells.total:.10g} over the torus, in "
                "radians, and must give 1; check its normaliser, or widen a very narrow peak"
            )
        return cells

    def _draw(self, rng: Any, count: int | None) -> Sequence[Real]:
        """Return a column of draws for each component, in any turn; floats if `count` is None."""
        points = self._cells.draw(rng, count or 1)
        return list(points[0].tolist() if count is None else points.T)

    def _box(self, start: Sequence[Real], width: Sequence[Real]) -> Real:
        """Return the probabilities of boxes. A side of 2 pi is whole; a tiny one has its digits."""
        columns = np.array(np.broadcast_arrays(*start, *width))
        masses = self._cells.boxes(*np.hsplit(np.atleast_2d(columns.T), 2))
        return masses if columns.ndim > 1 else masses.item()

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        """Return the law of some components, or of all in another order, in any window."""
        if self.dim > 3 and self.dim - len(kept) > 1:
            raise ValueError(
                f"a numerical marginal of {self.dim} angles can leave out only one, not "
                f"{self.dim - len(kept)}; take those columns of draws from rvs instead"
            )
        function: LogDensity = self._log_density
        left, name = list(range(self.dim)), f"marginal({self._name})"
        for dropped in set(left) - set(kept):
            function = partial(_without, function, [i for i, j in enumerate(left) if j != dropped])
            left.remove(dropped)
        if len(kept) > 1:
            return self._of_density(name, len(kept), partial(_reordered, function, kept), kept)
        law = DensityLaw(function, True, np.zeros(1))
        law.interpolate = True
        return frozen_from_laws(law, name, CENTRED)

    def _conditional(self, given: dict[int, Real]) -> Any:
        """Return the law of the other components, in any window. Arrays come if one is left."""
        dim, name = self.dim - len(given), f"conditional({self._name})"
        if dim > 1:
            unscaled = partial(_given, self._log_density, given)
            level = self._possible(unscaled(0.0, *_scattered(dim).T).max(), given)
            level += log(Cells(partial(unscaled, level), dim).total)
            return self._of_density(name, dim, partial(unscaled, level))
        values = next(iter(given.values()))
        if np.size(values) > _MAX_GIVEN:
            raise ValueError(
                f"a numerical conditional is limited to {_MAX_GIVEN:,} given points, not "
                f"{np.size(values):,}; take them in parts"
            )
        circles = Circles(self._log_density, {j: np.ravel(x) for j, x in given.items()})
        self._possible(circles.log_totals, given)
        return circles.frozen(name, np.shape(values))

    def _possible(self, log_density: Real, given: dict[int, Real]) -> Real:
        if not np.all(abs(log_density) < INF):
            raise ValueError(
                f"{self._name} has no density at {given} radians, so nothing can be conditioned "
                "on that; give values that it can take"
            )
        return log_density

    def _moment(self, orders: tuple[int, ...]) -> complex:
        def wave(points: Real, density: Real) -> Real:
            return on_circle(np.tensordot(orders, points, 1)) * density

        return complex(self._cells.integral(wave, orders))

    def _mode(self) -> Sequence[float]:
        return list(highest_point(lambda rows: self._log_density(*rows.T), _scattered(self.dim)))

    def _entropy(self) -> float:
        return float(self._cells.integral(lambda _, density: entr(density)))


class MarginalFormulas(Formulas):
    """Each value of a marginal's density is an integral, so the whole law answers where it can."""

    def __init__(self, whole: Formulas, kept: tuple[int, ...]) -> None:
        self._whole, self._kept = whole, kept

    def _padded(self, values: Sequence[Any], rest: float) -> tuple[Any, ...]:
        by_index = dict(zip(self._kept, values, strict=True))
        return tuple(by_index.get(j, rest) for j in range(self._whole.dim))

    def _draw(self, rng: Any, count: int | None) -> Sequence[Real]:
        columns = self._whole._draw(rng, count)
        return [columns[j] for j in self._kept]

    def _box(self, start: Sequence[Real], width: Sequence[Real]) -> Real:
        return self._whole._box(self._padded(start, 0.0), self._padded(width, TAU))

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        return self._whole._marginal(tuple(self._kept[j] for j in kept))

    def _moment(self, orders: tuple[int, ...]) -> complex:
        return self._whole._moment(self._padded(orders, 0))
