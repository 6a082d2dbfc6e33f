"""Samples from a law that are like the data: as large, and rounded to the same grids."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import softmax

from .._core.data.dataset import Data
from .._core.elementwise import Real
from .._models.regression.cases import Cases
from .._models.series import Series


class Simulator:
    """Draws batches. Where observations outnumber the cells, it draws the cells' counts.

    Attributes
    ----------
    rows
        The most rows in a sample.
    """

    def __init__(self, law: Any, data: Data) -> None:
        if data.censored:
            raise ValueError("censored data cannot be resampled; use method='profile'")
        self.law, self.data, self.size = law, data, round(data.size)
        self.rounded = data.half_widths is not None
        pairs = zip(data.periods, data.steps.tolist(), strict=True)
        cells = [period / step if period and step else math.inf for period, step in pairs]
        self.rows, self.cells = self.size, None
        if isinstance(data, Series | Cases):
            return
        if self.rounded and math.prod(cells) <= self.size and all(n == round(n) for n in cells):
            self.cells = self._every_cell([round(n) for n in cells])
            self.rows = len(self.cells.values)

    def _every_cell(self, counts: list[int]) -> Data:
        """Return the cells in order, with their expected counts."""
        axes = [step * np.arange(n) for step, n in zip(self.data.steps, counts, strict=True)]
        centres = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))
        cells = replace(self.data, values=self.data.values[0] + centres, weights=None)
        cells = cells.as_cells().in_order()
        # The first, rough counts tell the likelihood which cells it must integrate well.
        for refined in False, True:
            likelihood = self.law._likelihood(cells)
            if refined:
                likelihood.refine(self.law)
            cells = replace(cells, weights=self.size * softmax(likelihood.terms(self.law)))
        return cells

    def __call__(self, rng: np.random.Generator, count: int) -> Data:
        """Return a batch of samples. Those of one angle are in order round the circle."""
        if isinstance(self.data, Series | Cases):
            return self.data.simulated(self.law, rng, count)
        if self.cells is not None:
            weights: Real = rng.multinomial(self.size, self.cells.weights / self.cells.size, count)
            (seen,) = weights.any(axis=0).nonzero()
            values, weights = (
                np.tile(self.cells.values[seen], (count, 1, 1)),
                1.0 * weights[:, seen],
            )
            return replace(self.data, values=values, weights=weights).as_cells()
        draws = self.law.rvs(size=(count, self.size), random_state=rng)
        values = draws.reshape(count, self.size, -1)
        if not self.rounded:
            return self.data.exact(np.sort(values, axis=1) if self.data.dim == 1 else values)
        values, weights = _tally(self.data.on_grids(values))
        return replace(self.data, values=values, weights=weights).as_cells()


def _tally(samples: Real) -> tuple[Real, Real]:
    """Return each sample's distinct rows in order, and their counts, padded with counts of 0."""
    order = np.lexsort(np.moveaxis(samples, -1, 0)[::-1])
    samples = np.take_along_axis(samples, order[..., None], axis=1)
    places = np.zeros(order.shape, dtype=np.intp)
    np.cumsum((samples[:, 1:] != samples[:, :-1]).any(axis=2), axis=1, out=places[:, 1:])
    width = int(places[:, -1].max()) + 1
    places += width * np.arange(len(samples))[:, None]
    values = np.repeat(samples[:, -1], width, axis=0)
    values[places] = samples
    counts = np.bincount(places.ravel(), minlength=len(values))
    return values.reshape(len(samples), width, -1), counts.reshape(-1, width).astype(float)
