"""The arc or box on which a law's probability and the data's share differ most, in plain terms."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from .._core.data.dataset import Data
from .._core.elementwise import INF, Real

# For one column, and for a pair: its bins, and the most of them in a gap.
_BINS, _WIDEST = (24, 8), (6, 3)
_MAX_COLUMNS = 12
_SYMBOLS = {360.0: "°", 180.0: "°", 24.0: " h"}


class _Gap(NamedTuple):
    size: float
    place: str
    model: float
    data: float


class _Axis:
    """One column's bins, which hold about equal shares of the data and end on round numbers."""

    def __init__(self, data: Data, j: int, count: int) -> None:
        self.j, self.window = j, data.windows[j]
        self.name = "" if data.dim == 1 else f"{data.names[j] if data.names else f'column {j}'} "
        levels, x = np.arange(count) / count, self._placed(data)
        edges = np.quantile(x, levels, weights=data.counts, method="inverted_cdf")
        width = np.median(np.diff(edges)) or np.ptp(x) / count or 1.0
        unit = 10.0 ** math.floor(math.log10(2.0 * width))
        unit *= 0.5 if unit > 0.7 * width else 1.0
        edges = unit * np.rint(edges / unit)
        grid = data.grids[j] if data.grids else None
        if grid and grid.step > 0.3 * unit:
            edges, unit = grid.rounded(edges) - 0.5 * grid.step, 0.25 * grid.step
        self.decimals = -math.floor(math.log10(unit))
        self.edges = np.unique(self.window.wrap(edges) if self.window else [-INF, *edges[1:]])

    def _placed(self, data: Data) -> Real:
        x = data.values[:, self.j]
        return self.window.wrap(x) if self.window else x

    def bins(self, data: Data) -> Real:
        return (self.edges.searchsorted(self._placed(data), "right") - 1) % len(self.edges)

    def runs(self, widest: int) -> list[tuple[int, int]]:
        """Return the first bin and the length of each run; one on the line cannot wrap round."""
        count = len(self.edges)
        every = itertools.product(range(count), range(1, min(widest, max(count // 2, 1)) + 1))
        return [(first, n) for first, n in every if self.window or first + n <= count]

    def members(self, runs: list[tuple[int, int]]) -> Real:
        first, length = np.transpose(runs)[..., None]
        return 1.0 * ((np.arange(len(self.edges)) - first) % len(self.edges) < length)

    def text(self, first: int, length: int) -> str:
        low, high = self.edges[[first, (first + length) % len(self.edges)]].round(self.decimals)
        if not self.window and -INF in (low, high):
            return f"{self.name}{f'under {high:.6g}' if low == -INF else f'over {low:.6g}'}"
        dash = " to " if min(low, high) < 0.0 else "–"
        symbol = _SYMBOLS.get(self.window.period, "") if self.window else ""
        return f"{self.name}{low + 0.0:.6g}{dash}{high + 0.0:.6g}{symbol}"


def _largest(axes: tuple[_Axis, ...], data: Data, reference: Data) -> _Gap:
    runs, shape = [axis.runs(_WIDEST[len(axes) - 1]) for axis in axes], [len(a.edges) for a in axes]
    shares = []
    for rows in reference, data:
        cells = np.ravel_multi_index([axis.bins(rows) for axis in axes], shape)
        table = np.bincount(cells, rows.counts / rows.size, math.prod(shape)).reshape(shape)
        for axis, own in zip(axes, runs, strict=True):
            table = (axis.members(own) @ table).T
        shares.append(table)
    gaps = abs(shares[0] - shares[1])
    best = np.unravel_index(gaps.argmax(), gaps.shape)
    place = " with ".join(a.text(*own[i]) for a, own, i in zip(axes, runs, best, strict=True))
    return _Gap(gaps[best], place, shares[0][best], shares[1][best])


def largest_gap(data: Data, reference: Data) -> str:
    """Compare the data with rows that stand for the law, on each column and each pair of them."""
    columns = range(min(data.dim, _MAX_COLUMNS))
    singles = [(_Axis(data, j, _BINS[0]),) for j in columns]
    pairs = itertools.combinations(
        [_Axis(data, j, _BINS[1]) for j in columns[: _MAX_COLUMNS * (data.dim > 1)]], 2
    )
    gap = max(_largest(axes, data, reference) for axes in (*singles, *pairs))
    digits = int(gap.size < 0.02)
    return f"{gap.place}: {gap.model:.{digits}%} by the model, {gap.data:.{digits}%} in the data"
