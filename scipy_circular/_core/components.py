"""Many laws of one family at once, on the same rows: the parts of a mixture or of a hidden chain.

A point is a row of working values, and stands for one law. Weights have a row for each point and a
column for each row of the data. `Specification.components` chooses the class for a family.
"""

from typing import Any

import numpy as np

from .data.dataset import Data
from .elementwise import INF, Real
from .likelihood import cell_rule
from .numerics.differences import stencil_of
from .numerics.maximise import box
from .parametrisation import Coordinates

# Of each axis's reach. A second difference then keeps about six digits.
_STEP = 2e-5
_STEPS_FROM_AFAR = 5


class Components:
    """Only `coefficients` need be quick. This default freezes each law in turn.

    An exponential family also sets `features`, with a column for each row. Its log density is then
    ``coefficients @ features``, and differences cost nothing for each row.

    Attributes
    ----------
    origin
        The point of the law that the coordinates are about.
    """

    features: Real = None

    def __init__(self, coordinates: Coordinates, data: Data) -> None:
        self.coordinates, self.data, self.origin = coordinates, data, coordinates.top
        self.low, self.high, self.reach = box(coordinates.scales)

    @property
    def size(self) -> int:
        return len(self.origin)

    def numbers(self, points: Real) -> Real:
        """Return a row for each of the law's numbers, with a column for each point."""
        return self.coordinates.fitted.numbers(self.coordinates.natural(points)).T.copy()

    def law(self, point: Real) -> Any:
        values = self.coordinates.natural(point[None])[0]
        return self.coordinates.fitted.law_at(
            self.coordinates.fitted.wrapped(values, self.data.windows)
        )

    def coefficients(self, points: Real) -> Real:
        """Without `features`, these are the rows' log densities; -inf for an invalid point."""
        terms = np.full((len(points), len(self.data.values)), -INF)
        rows = self.data.values if self.data.dim > 1 else self.data.values[:, 0]
        for i, values in enumerate(self.coordinates.natural(points)):
            try:
                terms[i] = self.coordinates.fitted.law_at(values).logpdf(rows)
            except ValueError:  # The family alone knows its parameter space.
                continue
        return terms

    def expand(self, coefficients: Real) -> Real:
        if self.features is None:
            return coefficients
        flat = coefficients.reshape(-1, len(self.features)) @ self.features
        return flat.reshape(*coefficients.shape[:-1], -1)

    def collect(self, weights: Real) -> Real:
        """Return what the coefficients multiply in the weighted log-likelihood."""
        return weights if self.features is None else weights @ self.features.T

    def log_terms(self, points: Real) -> Real:
        return self.expand(self.coefficients(points))

    def _around(self, points: Real, steps: Real) -> Real:
        """Return the coefficients at steps from each point, or from just inside a bound."""
        lengths = _STEP * self.reach
        probes = points.clip(self.low + lengths, self.high - lengths)[:, None] + steps * lengths
        found = self.coefficients(probes.reshape(-1, self.size))
        return found.reshape(len(points), len(steps), -1)

    def is_at_wall(self, point: Real) -> bool:
        """Tell whether a small step breaks a constraint that binds several parameters."""
        if not self.size:
            return False
        (around,) = self._around(point[None], np.vstack([np.eye(self.size), -np.eye(self.size)]))
        return bool((around == -INF).all(axis=1).any())

    def derivatives(self, points: Real, weights: Real) -> tuple[Real, Real]:
        """Return each row's score, as (points, axes, rows), and the weighted sum's Hessian."""
        size, lengths = self.size, _STEP * self.reach
        if not size:
            return np.empty((len(points), 0, weights.shape[1])), np.empty((len(points), 0, 0))
        steps, pairs = stencil_of(size)
        around = self._around(points, steps[1:])
        up, down = np.split(_finite(around[:, 1:] - around[:, :1]), 2, axis=1)
        slopes = (up[:, :size] - down[:, :size]) / (2.0 * lengths[:, None])
        bends = ((up + down) @ self.collect(weights)[..., None])[..., 0]
        along = bends[:, :size]
        hessians = 0.5 * (bends[:, pairs] - along[:, None] - along[..., None])
        hessians[:, range(size), range(size)] = along
        return self.expand(slopes), hessians / np.outer(lengths, lengths)

    def improve(self, points: Real, weights: Real) -> Real:
        """Raise each weighted log-likelihood, by a step of scoring on the outer products."""
        if not self.size:
            return points
        around = self._around(points, np.eye(self.size + 1, self.size, -1))
        scores, totals = _finite(around[:, 1:] - around[:, :1]) / _STEP, self.collect(weights)
        if self.features is None:
            weights = totals
        else:
            scores = self.expand(scores)
        weighted = scores * weights[:, None]
        gradient, information = weighted.sum(axis=2), weighted @ scores.mT
        ridge = 1e-3 * information.diagonal(axis1=1, axis2=2) + 1e-12
        pinned = np.where(gradient > 0.0, points >= self.high, points <= self.low)
        information += np.eye(self.size) * (ridge + 1e30 * pinned)[:, None]
        step = np.linalg.solve(information, gradient[..., None])[..., 0]
        step *= self.reach / np.maximum(abs(step).max(axis=1, keepdims=True), 1.0)
        before, better = np.vecdot(_finite(around[:, 0]), totals), points.copy()
        waiting = np.arange(len(points))
        for length in 1.0, 0.25:
            trials = (points[waiting] + length * step[waiting]).clip(self.low, self.high)
            after = np.vecdot(np.maximum(self.coefficients(trials), -1e300), totals[waiting])
            gained = after > before[waiting]
            better[waiting[gained]] = trials[gained]
            if not (waiting := waiting[~gained]).size:
                break
        return better

    def start(self, points: Real, weights: Real) -> Real:
        """Return rough fits to new weights, given laws that may lie far from them."""
        points = points.copy()
        turns = [i for i, scale in enumerate(self.coordinates.scales) if scale.period]
        columns = [j for j, period in enumerate(self.data.periods) if period]
        # The last directions of a family are those of its columns; any before are shapes.
        for axis, j in zip(turns[::-1], columns[::-1], strict=False):
            unit = self.data.periods[j] / (2.0 * np.pi)
            waves = np.exp(1j * self.data.values[:, j] / unit)
            points[:, axis] = unit * np.arctan2(weights @ waves.imag, weights @ waves.real)
        for _ in range(_STEPS_FROM_AFAR):
            points = self.improve(points, weights)
        return points


def _finite(values: Real) -> Real:
    """Outside a support or the parameter space there is no slope."""
    return values if np.isfinite(values.sum()) else np.where(np.isfinite(values), values, 0.0)


class TiedComponents(Components):
    """Its `coefficients` are the terms of the distinct rows alone."""

    def _tie(self, rows: Real) -> Real:
        """Find which rows are equal, and return the index of one of each kind."""
        _, distinct, places = np.unique(rows, True, True, axis=0)
        self._places = places.ravel()
        self._order = self._places.argsort()
        self._firsts = self._places[self._order].searchsorted(range(len(distinct)))
        return distinct

    def expand(self, coefficients: Real) -> Real:
        return coefficients.take(self._places, axis=-1)

    def collect(self, weights: Real) -> Real:
        return np.add.reduceat(weights.take(self._order, axis=1), self._firsts, axis=1)


class GroupedComponents(TiedComponents):
    """Laws on rounded rows. `build` makes them for exact ones, the nodes of Gauss's rule."""

    def __init__(self, build: Any, data: Data) -> None:
        cells = data.values[self._tie(data.values)]
        heaviest = np.bincount(self._places, data.counts).max() / data.size
        # The heavier a cell, the more the density changes across it.
        most = 12 if np.count_nonzero(data.steps) == 1 else 4
        order = min(3 + int(20.0 * heaviest ** (1.0 / data.dim)), most)
        nodes, weights = cell_rule(cells, data.steps, order)
        self._factors, rows = weights[:, None], nodes.reshape(-1, data.dim)
        self.exact: Components = build(data.exact(rows))
        self.data, self.coordinates, self.origin = data, self.exact.coordinates, self.exact.origin
        self.low, self.high, self.reach = self.exact.low, self.exact.high, self.exact.reach

    def law(self, point: Real) -> Any:
        return self.exact.law(point)

    def _masses(self, points: Real) -> tuple[Real, Real]:
        """Return each node's probability, as a multiple of the exponential of a cell's peak."""
        terms = self.exact.log_terms(points).reshape(len(points), len(self._factors), -1)
        peaks = terms.max(axis=1).clip(min=-1e300)
        terms -= peaks[:, None]
        return np.exp(terms, out=terms) * self._factors, peaks

    def coefficients(self, points: Real) -> Real:
        masses, peaks = self._masses(points)
        return peaks + np.log(masses.sum(axis=1))

    def _at_nodes(self, masses: Real, weights: Real) -> Real:
        shares = self.collect(weights) / (masses.sum(axis=-2) + 1e-300)
        return (masses * shares[:, None]).reshape(len(weights), -1)

    def derivatives(self, points: Real, weights: Real) -> tuple[Real, Real]:
        """A cell's score is the mean of its nodes', whose spread adds to the Hessian (Louis)."""
        masses, _ = self._masses(points)
        at_nodes = self._at_nodes(masses, weights)
        scores, hessians = self.exact.derivatives(points, at_nodes)
        masses /= masses.sum(axis=1, keepdims=True) + 1e-300
        by_cell = scores.reshape(len(points), self.size, *masses.shape[1:])
        means = np.einsum("panc,pnc->pac", by_cell, masses)
        spread = (by_cell - means[:, :, None]).reshape(scores.shape)
        return self.expand(means), hessians + (spread * at_nodes[:, None]) @ spread.mT

    def improve(self, points: Real, weights: Real) -> Real:
        return self.exact.improve(points, self._at_nodes(self._masses(points)[0], weights))

    def start(self, points: Real, weights: Real) -> Real:
        return self.exact.start(points, self._at_nodes(self._factors, weights))
