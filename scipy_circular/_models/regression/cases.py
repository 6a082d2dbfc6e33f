"""Angles in the caller's order, each with its covariates."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from ..._core.data.dataset import Data
from ..._core.elementwise import Real


@dataclass(frozen=True)
class Cases(Data):
    """Rows that are never merged or sorted. The samples of a batch share one `design`."""

    design: Real = None

    @classmethod
    def of(cls, rows: Data, design: Real) -> Cases:
        return cls(**{f.name: getattr(rows, f.name) for f in fields(Data)}, design=design)

    def rows(self, index: Any) -> Cases:
        return Cases.of(super().rows(index), self.design[index])

    def merged(self) -> Cases:
        return self

    def in_order(self) -> Cases:
        return self

    def unweighted(self, count: int) -> Cases:
        """Return so many rows, each as often as its weight asks."""
        places = (np.arange(count) + 0.5) * (self.size / count)
        return replace(self.rows(self.counts.cumsum().searchsorted(places)), weights=None)

    def thinned(self, count: int) -> Cases:
        """Return at most so many rows, drawn at random so that no cycle in them is missed."""
        if len(self.values) <= count:
            return self
        shares = None if self.weights is None else self.weights / self.size
        index = np.random.default_rng(0).choice(len(self.values), count, p=shares)
        return replace(self.rows(index), weights=None)

    def scattered(self) -> Cases:
        """Return a point at random in each cell. Midpoints would be tied."""
        offsets = np.random.default_rng(0).uniform(-1.0, 1.0, self.values.shape) * self.half_widths
        return replace(self, values=self.values + offsets, half_widths=None)

    def simulated(self, law: Any, rng: Any, count: int, size: int | None = None) -> Cases:
        """Return a batch of samples with the same covariates and rounding."""
        rows = self.unweighted(size or round(self.size))
        draws = law._given(rows.design).rvs(size=(count, len(rows.values)), random_state=rng)
        if self.half_widths is None:
            return replace(rows, values=draws[..., None])
        return Cases.of(
            replace(rows, values=self.on_grids(draws[..., None])).as_cells(), rows.design
        )
