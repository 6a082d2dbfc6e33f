"""The torus cut into boxes, on each of which Gauss's rule integrates a density."""

import itertools
from collections.abc import Callable, Iterator
from functools import cache, reduce
from typing import Any

import numpy as np
from numpy.polynomial.legendre import legvander

from ..._core.blocks import BLOCK
from ..._core.elementwise import INF, PI, TAU, Real, remainder
from ..._core.numerics.quadrature import unit_rule

# Takes a flat array of radians for each component.
type LogDensity = Callable[..., Real]

# By dimension: the first cells on an axis, and the most boxes in one call.
_FIRST_CELLS, _MAX_BOXES = {2: 8, 3: 4}, {2: 5000, 3: 200}
_ORDER = 16
_MAX_EVALUATIONS = 50_000_000
# Gauss's rule has twice the digits of the polynomial through its nodes, which needs only these.
_SMOOTH = 1e-6
# The error wanted, and the worst accepted, from cells that hold a kink, a jump or next to nothing.
_TOLERANCE, _WORST_ERROR = 1e-10, 1e-5
# In a smooth cell, the density between the nodes stays below this multiple of their highest.
_HEADROOM = 1.5


@cache
def _rule(dim: int) -> tuple[Real, Real, Real]:
    """Return nodes and weights on the unit cube, and a map to one axis's last Legendre terms."""
    nodes, weights = unit_rule(_ORDER)
    points = np.reshape(np.meshgrid(*[nodes] * dim, indexing="ij"), (dim, -1))
    last_terms = np.linalg.inv(legvander(2.0 * nodes - 1.0, _ORDER - 1))[-2:].T
    return points, reduce(np.multiply.outer, [weights] * dim).ravel(), last_terms


def _halved(lower: Real, width: Real, axes: Real) -> tuple[Real, Real]:
    steps = 0.5 * width * np.eye(width.shape[1])[axes]
    return np.vstack([lower, lower + steps]), np.vstack([width - steps] * 2)


def _pieces(start: float, width: float) -> list[tuple[float, float]]:
    """Cut an arc at the seam."""
    start = -PI if width >= TAU else remainder(start)
    room = PI - start
    return [(start, width)] if width <= room else [(start, room), (-PI, width - room)]


class Cells:
    """Cells are halved, along their roughest axis, until the density is smooth on each.

    Attributes
    ----------
    lower, width
        A row for each cell, in radians within [-pi, pi].
    masses, peaks
        Each cell's integral, and the highest density at its nodes.
    total
        The whole integral, by which all results are divided.
    on_grid
        If given, it takes a row of nodes for each axis, and returns the density at all their
        combinations, as a flat array. A sum of products finds that far sooner than point by point.
    """

    @np.errstate(all="ignore")
    def __init__(
        self, log_density: LogDensity, dim: int, on_grid: Callable[[Real], Real] | None = None
    ) -> None:
        if dim not in _FIRST_CELLS:
            raise ValueError(
                f"a density is integrated numerically in at most {max(_FIRST_CELLS)} angles, not "
                f"{dim}; condition on some of them, or give the family _rvs and average its draws"
            )
        self.log_density, self.dim, self.on_grid = log_density, dim, on_grid
        step = TAU / _FIRST_CELLS[dim]
        lower = np.array(list(np.ndindex((_FIRST_CELLS[dim],) * dim))) * step - PI
        cells = self._measured(lower, np.full(lower.shape, step))
        spent = len(lower)
        while True:
            self.lower, self.width, self.masses, self.peaks, by_axis = cells
            self.total = float(self.masses.sum())
            errors = by_axis.max(axis=1)
            errors[errors <= _SMOOTH * self.masses] = 0.0
            split = errors * np.count_nonzero(errors) > _TOLERANCE * self.total
            spent += 2 * int(split.sum())
            if errors.sum() <= _TOLERANCE * self.total or spent * _ORDER**dim > _MAX_EVALUATIONS:
                break
            axes = by_axis[split].argmax(axis=1)
            halves = self._measured(*_halved(self.lower[split], self.width[split], axes))
            cells = [np.concatenate([a[~split], b]) for a, b in zip(cells, halves, strict=True)]
        if not errors.sum() <= _WORST_ERROR * self.total:
            raise ValueError(
                f"the density is too sharp or rough to integrate with {_MAX_EVALUATIONS:,} values: "
                f"the error is {errors.sum() / self.total:.1g}, and the limit {_WORST_ERROR:g}"
            )
        self.error = float(errors.sum())

    def _at_nodes(self, lower: Real, width: Real) -> Iterator[tuple[Real, Real, Real]]:
        """Yield, for blocks of cells, their nodes, the density there, and their volumes."""
        nodes = _rule(self.dim)[0]
        step = max(1, BLOCK // nodes.shape[1])
        for first in range(0, len(lower), step):
            corners, sides = lower[first : first + step], width[first : first + step]
            points = corners.T[..., None] + sides.T[..., None] * nodes[:, None]
            columns = points.reshape(self.dim, -1)
            if self.on_grid is None:
                density = np.exp(self.log_density(*columns))
            else:
                axes = corners[..., None] + sides[..., None] * unit_rule(_ORDER)[0]
                density = np.concatenate(list(map(self.on_grid, axes)))
            for i in np.flatnonzero(~(density < INF))[:1]:
                raise ValueError(
                    f"the density is {density[i]} at {columns[:, i]} radians; it must be finite "
                    "and at least 0 on the whole torus, so restrict the parameters"
                )
            yield points, density.reshape(len(corners), -1), sides.prod(axis=1)

    def _measured(self, lower: Real, width: Real) -> list[Real]:
        """Return the cells with their masses, their peaks, and their errors along each axis."""
        _, weights, last_terms = _rule(self.dim)
        parts = []
        for _, density, volumes in self._at_nodes(lower, width):
            cubes = density.reshape(-1, *[_ORDER] * self.dim)
            lines = (np.moveaxis(cubes, 1 + j, -1).reshape(-1, _ORDER) for j in range(self.dim))
            errors = [abs(x @ last_terms).reshape(len(cubes), -1).mean(axis=1) for x in lines]
            parts.append((volumes * (density @ weights), density.max(axis=1), (volumes * errors).T))
        return [lower, width, *map(np.concatenate, zip(*parts, strict=True))]

    def _integral(self, lower: Real, width: Real, function: Callable[[Real, Real], Real]) -> Any:
        """Integrate ``function(points, density)`` over some cells."""
        weights = _rule(self.dim)[1]
        blocks = self._at_nodes(lower, width)
        return sum(volumes @ (function(x, density) @ weights) for x, density, volumes in blocks)

    @np.errstate(all="ignore")
    def integral(self, function: Callable[[Real, Real], Real], orders: Real = 0.0) -> Any:
        """Integrate a ``function(points, density)`` that waves so often on each axis."""
        lower, width = self.lower, self.width
        while (wide := (phases := width * np.abs(orders)).max(axis=1) > 2.0 * TAU).any():
            if (len(lower) + wide.sum()) * _ORDER**self.dim > _MAX_EVALUATIONS:
                raise ValueError(
                    f"orders {orders} need over {_MAX_EVALUATIONS:,} values of the density, "
                    "which is the limit; use lower ones"
                )
            halves = _halved(lower[wide], width[wide], phases[wide].argmax(axis=1))
            lower, width = (
                np.vstack([lower[~wide], halves[0]]),
                np.vstack([width[~wide], halves[1]]),
            )
        return self._integral(lower, width, lambda x, density: function(x, density / self.total))

    def _box(self, start: Real, width: Real) -> float:
        """Return the mass of a box that does not cross the seam."""
        lower = self.lower - start
        inner, outer = np.maximum(lower, 0.0), np.minimum(lower + self.width, width)
        whole = ((inner == lower) & (outer == lower + self.width)).all(axis=1)
        cut = (inner < outer).all(axis=1) & ~whole
        rest = self._integral(start + inner[cut], (outer - inner)[cut], lambda _, density: density)
        return float(self.masses[whole].sum() + rest)

    def boxes(self, starts: Real, widths: Real) -> Real:
        """Return the probabilities of boxes, given as rows."""
        if len(starts) > (limit := _MAX_BOXES[self.dim]):
            raise ValueError(
                f"each probability is integrated numerically, and one call is limited to "
                f"{limit:,} of them; count draws from rvs instead"
            )
        masses = [
            sum(
                self._box(*np.transpose(box))
                for box in itertools.product(*map(_pieces, *sides, strict=True))
            )
            for sides in zip(starts.tolist(), widths.tolist(), strict=True)
        ]
        return np.array(masses) / self.total

    def draw(self, rng: Any, count: int) -> Real:
        """Draw rows by rejection, under an envelope that is level on each cell."""
        ceilings = _HEADROOM * self.peaks
        edges = np.cumsum(ceilings * self.width.prod(axis=1))
        kept, missing = [], count
        while missing > 0:
            tries = min(int(1.1 * missing * edges[-1] / self.total) + 8, 4 * BLOCK)
            cells = np.searchsorted(edges[:-1], edges[-1] * rng.random(tries), side="right")
            points = self.lower[cells] + self.width[cells] * rng.random((tries, self.dim))
            density = np.exp(self.log_density(*points.T))
            kept.append(points[rng.random(tries) * ceilings[cells] < density])
            missing -= len(kept[-1])
        return np.vstack(kept)[:count]
