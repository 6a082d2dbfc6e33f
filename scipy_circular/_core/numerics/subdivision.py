"""Adaptive cubature of many integrals at once, by halving cells along their worst axis.

The rule is Lobatto's, so that a jump or a steep tail next to a cell's edge is seen. Its error on an
axis is judged by the last two of Legendre's coefficients, which is cautious for a smooth integrand.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from scipy.special import roots_jacobi

from ..blocks import BLOCK
from ..elementwise import Real

MAX_DIMENSIONS = 3
# For each dimension: the nodes on an axis, and the relative tolerance.
_SETTINGS = {1: (12, 1e-9), 2: (12, 3e-7), 3: (10, 3e-5)}
_BUDGET, _BUDGET_A_BOX = 2e7, 2e5
_MOST_ROUNDS = 80


@cache
def _rule(dim: int) -> tuple[Real, Real]:
    """Return the nodes in the unit cube, and weights for the mean and for each axis's errors."""
    count = _SETTINGS[dim][0]
    # The ends lie just inside, so that a jump on a cell's edge is not counted in both cells.
    nodes = np.r_[-1.0 + 1e-11, roots_jacobi(count - 2, 1.0, 1.0)[0], 1.0 - 1e-11]
    coefficients = np.linalg.inv(legendre.legvander(nodes, count - 1))
    places = np.indices([count] * dim).reshape(dim, -1)
    orders = np.vstack([np.zeros(dim, int), *(np.eye(dim, dtype=int) * -k for k in (1, 2))])
    return 0.5 + 0.5 * nodes[places], coefficients[orders[..., None], places].prod(axis=1).T


def _by_owner(values: Real, owners: Real, count: int) -> Real:
    totals = np.zeros((len(values), count), values.dtype)
    np.add.at(totals.T, owners, values.T)
    return totals


class Subdivision(NamedTuple):
    """Cells as (cells, axes, ends), and for each its owner, and its integrals and their sizes."""

    cells: Real
    owners: Real
    parts: Real
    sizes: Real
    misses: Real
    boxes: int

    @property
    def integrals(self) -> Real:
        """A row for each function, with a column for each box."""
        return _by_owner(self.parts, self.owners, self.boxes)

    @property
    def scales(self) -> Real:
        return _by_owner(self.sizes, self.owners, self.boxes) + 1e-300

    @property
    def errors(self) -> Real:
        """Relative to the integral of each function's size."""
        return _by_owner(self.misses.sum(axis=2), self.owners, self.boxes) / self.scales

    def share_in(self, chosen: Real) -> Real:
        return _by_owner(self.sizes * chosen, self.owners, self.boxes) / self.scales


def _apply(integrand: Callable[[Real], Real], cells: Real) -> tuple[Real, Real, Real]:
    dim = cells.shape[1]
    nodes, weights = _rule(dim)
    step, sums, sizes = max(BLOCK // len(weights), 1), [], []
    for first in range(0, len(cells), step):
        low, high = cells[first : first + step].T[..., None]
        values = integrand((low + (high - low) * nodes[:, None]).reshape(dim, -1))
        values = values.reshape(len(values), -1, len(weights))
        sums.append(values @ weights)
        sizes.append(abs(values) @ weights[:, 0])
    volumes = np.diff(cells)[..., 0].prod(axis=1)
    found = np.concatenate(sums, axis=1) * volumes[:, None]
    misses = abs(found[..., 1 : 1 + dim]) + abs(found[..., 1 + dim :])
    return found[..., 0], np.concatenate(sizes, axis=1) * volumes, misses


def integrate_cells(
    integrand: Callable[[Real], Real], cells: Real, owners: Real, boxes: int
) -> Subdivision:
    """Integrate over boxes, each made of the cells that it owns.

    ``integrand(points)`` takes a row for each axis, and returns a row for each function.
    """
    dim = cells.shape[1]
    count, tolerance = _SETTINGS[dim]
    found = Subdivision(cells, owners, *_apply(integrand, cells), boxes)
    budget = (_BUDGET + _BUDGET_A_BOX * boxes) / count**dim
    for _ in range(_MOST_ROUNDS):
        cells, owners = found.cells, found.owners
        misses = (found.misses / found.scales[:, owners, None]).max(axis=0)
        total = np.bincount(owners, misses.sum(axis=1), boxes)
        allowed = np.where(total > tolerance, tolerance, np.inf) / np.bincount(owners, None, boxes)
        split = misses.sum(axis=1) > allowed[owners]
        if not split.any() or (budget := budget - 2 * np.count_nonzero(split)) < 0:
            break
        axes, halves = misses[split].argmax(axis=1), np.array([cells[split]] * 2)
        each = np.arange(len(axes))
        halves[0, each, axes, 1] = halves[1, each, axes, 0] = halves[0, each, axes].mean(axis=1)
        halves = halves.reshape(-1, dim, 2)
        pairs = zip(found[2:5], _apply(integrand, halves), strict=True)
        parts, sizes, misses = (np.concatenate([old[:, ~split], new], axis=1) for old, new in pairs)
        owners = np.concatenate([owners[~split], owners[split], owners[split]])
        cells = np.concatenate([cells[~split], halves])
        found = Subdivision(cells, owners, parts, sizes, misses, boxes)
    return found
