"""A few weighted rows that stand for a long sample, for a search to work on."""

import math
from dataclasses import replace

import numpy as np

from ..._core.data.dataset import Data
from ..._core.data.unit_vectors import spheres_in
from ..._core.elementwise import TAU, Real

# The most rows that are left as they are, for one column and for more.
_MOST_ROWS = (400, 3000)
_BINS, _MOST_POINTS = 96, 3 * 1024
_GOLDEN_ANGLE = math.pi * (3.0 - math.sqrt(5.0))
_CELLS_A_COMPONENT, _USUAL_COMPONENTS = 64, 16
# A column on a coarser grid needs its own cells' likelihood.
_FEWEST_STEPS = 30


def _binned(data: Data) -> Data:
    """Bins of equal weight follow a peak, and those of equal width a tail."""
    x, counts, levels = data.values[:, 0], data.counts, np.arange(_BINS) / _BINS
    by_weight = np.cumsum(counts).searchsorted(levels * data.size)
    firsts = np.union1d(by_weight, x.searchsorted(x[0] + levels * (x[-1] - x[0])))
    weights = np.add.reduceat(counts, firsts)
    return data.exact((np.add.reduceat(x * counts, firsts) / weights)[:, None], weights)


def _triangles(data: Data, halvings: int) -> Data:
    """Return three points for each cell of the plane, with its rows' mean and covariance.

    Cells come of cutting at the mean, across the wider column, again and again. Their means alone
    would lie in lines, which a narrow component would take for ridges.
    """
    pairs = zip(data.values.T, data.windows, strict=True)
    columns = np.array([window.wrap(x) if window else x for x, window in pairs])
    # A length's cube root is nearly symmetric, and keeps the smallest ones apart.
    lengths = [j for j, window in enumerate(data.windows) if not window and columns[j].min() >= 0.0]
    columns[lengths] = np.cbrt(columns[lengths])
    counts, cells = data.counts, np.zeros(len(data.values), dtype=np.intp)

    def means_of(rows: Real) -> Real:
        totals = np.array([np.bincount(cells, counts * x) for x in rows])
        return totals / (np.bincount(cells, counts) + 1e-300)

    spreads = columns.var(axis=1, keepdims=True)
    for _ in range(halvings):
        offsets = columns - means_of(columns)[:, cells]
        wider = (means_of(offsets**2) / spreads).argmax(axis=0)
        cells = 2 * cells + (np.choose(wider[cells], offsets) > 0.0)
    cells = np.unique(cells, return_inverse=True)[1]
    means = means_of(columns)
    x, y = columns - means[:, cells]
    xx, xy, yy = means_of([x * x, x * y, y * y])
    slope = xy / (xx + 1e-300)
    turns = _GOLDEN_ANGLE * np.arange(len(xx)) + np.arange(3)[:, None] * (TAU / 3.0)
    x = np.sqrt(2.0 * xx) * np.cos(turns)
    y = slope * x + np.sqrt(2.0 * abs(yy - slope * xy)) * np.sin(turns)
    points = (means[:, None] + [x, y]).reshape(2, -1).T
    points = points.clip(columns.min(axis=1), columns.max(axis=1))
    points[:, lengths] **= 3
    for j in lengths:  # Keep the column's ties, which spare a law on the line most of its work.
        seen = np.unique(data.values[:, j])
        points[:, j] = seen[(0.5 * (seen[1:] + seen[:-1])).searchsorted(points[:, j])]
    return data.exact(points, np.tile(np.bincount(cells, counts) / 3.0, 3))


def _sampled(data: Data) -> Data:
    """The rows are in order, so evenly spaced ranks make a stratified sample."""
    each = data.size / _MOST_ROWS[1]
    levels = (np.arange(_MOST_ROWS[1]) + 0.5) * each
    rows, repeats = np.unique(np.cumsum(data.counts).searchsorted(levels), return_counts=True)
    return replace(data.rows(rows), weights=repeats * each)


def reduced(data: Data) -> Data:
    """Return a few rows that stand for merged data: bins of one column, or else a sample."""
    if len(data.values) <= _MOST_ROWS[data.dim > 1]:
        return data
    return _binned(data) if data.dim == 1 else _sampled(data)


def condensed(data: Data, components: int | None) -> Data | None:
    """Return still fewer points that serve a mixture of this size, if the data have two columns."""
    halvings = round(math.log2(_CELLS_A_COMPONENT * max(components or _USUAL_COMPONENTS, 4)))
    points = 3 * 2**halvings
    if (
        data.dim != 2
        or spheres_in(data.windows)
        or points > min(len(data.values) / 2, _MOST_POINTS)
    ):
        return None
    is_fine = min(len(np.unique(x)) for x in data.values.T) >= _FEWEST_STEPS
    return _triangles(data, halvings) if is_fine else None
