"""Histograms in which a rounded value is spread over its cell, so that no false comb appears."""

import math
from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from .._core.checks import finite_numbers
from .._core.data.dataset import Data
from .._core.elementwise import Real

# In bins. It puts a value on a boundary in the upper bin, whatever its unit's rounding.
_NUDGE = 1e-9
_MOST_SECTORS = 10_000


def sectors(
    data: Data, bins: int | None, offset: float | None, usual: int, most: int
) -> tuple[Real, Real]:
    """Return the centres of equal sectors, and the share of the weight in each.

    By default there are `usual` sectors, or one for each cell of a grid of up to `most` cells.
    """
    (period,), (grid,) = data.periods, data.grids or [None]
    centre = 0.0 if offset is None else finite_numbers("offset", offset, ())
    if bins is None:
        bins = usual
        if (
            grid
            and math.isclose(cells := period / grid.step, round(cells))
            and round(cells) <= most
        ):
            bins = round(cells)
            centre = math.remainder(grid.origin, grid.step) if offset is None else centre
    if not (isinstance(bins, Integral) and 1 <= bins <= _MOST_SECTORS):
        raise ValueError(f"bins must be a whole number from 1 to {_MOST_SECTORS}, not {bins!r}")
    places = (data.values[:, 0] - centre) * bins / period + 0.5
    weights = data.counts / data.counts.max()
    reach = np.zeros(len(places)) if data.half_widths is None else data.half_widths[:, 0]
    reach = np.minimum(reach / period, 0.5) * bins
    arcs = reach > 1e-6
    totals = np.bincount(
        (np.floor(places[~arcs] + _NUDGE) % bins).astype(np.intp), weights[~arcs], bins
    )
    totals = totals + _spread(places[arcs] - reach[arcs], 2.0 * reach[arcs], weights[arcs], bins)
    return centre + np.arange(bins) * (period / bins), totals / totals.sum()


def _spread(starts: Real, lengths: Real, weights: Real, bins: int) -> Real:
    """Share each weight evenly along its arc, which is measured in sectors."""
    # The density steps up at an arc's start and down at its end, within two turns.
    starts, heights = starts % bins, weights / lengths
    sectors, parts = np.divmod(np.concatenate([starts, starts + lengths]), 1.0)
    sectors, steps = sectors.astype(np.intp), np.concatenate([heights, -heights])
    totals = np.cumsum(np.bincount(sectors, steps, 3 * bins), dtype=float)
    totals -= np.bincount(sectors, steps * parts, 3 * bins)
    # An empty sector can come out a rounding error below zero.
    return np.maximum(totals.reshape(3, bins).sum(axis=0), 0.0)


def bin_shares(values: Real, step: float, edges: Real, periodic: bool) -> Any:
    """Return a sparse table of the share of each value's cell that lies in each of even bins."""
    bins, width = len(edges) - 1, edges[1] - edges[0]
    length = step / width
    starts = (values[:, None] - edges[0]) / width - 0.5 * length + _NUDGE
    touched = np.floor(starts) + np.arange(math.ceil(length) + 1)
    shares = np.ones(touched.shape)
    if length:
        shares = np.diff(np.minimum((touched + 1.0 - starts) / length, 1.0), prepend=0.0)
    columns = touched % bins if periodic else touched.clip(0, bins - 1)
    rows = np.arange(0, shares.size + 1, shares.shape[1])
    return csr_array((shares.ravel(), columns.astype(np.intp).ravel(), rows), (len(values), bins))
