"""Samples as the tests need them: in order, on their grids, and pooled."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..._core.data.dataset import Data, shape_of
from ..._core.data.grid import Grid
from ..._core.elementwise import EPS, TAU, Real
from ..._core.numerics.tangent import cos_sin


def require_one_sample(x: Any, name: str) -> None:
    if not hasattr(x, "__len__") or hasattr(x, "num_censored"):
        raise ValueError(f"{name} must be a sample of angles, not censored, but is {x!r}")
    if sum(length > 1 for length in shape_of(x)) > 1:
        raise ValueError(
            f"{name} must be one sample of angles, but has shape {shape_of(x)}; "
            "pass its columns one by one, or ravel() it"
        )


def require_whole(rows: Data) -> None:
    if rows.weights is not None and np.any(broken := rows.weights % 1.0 > 0.0):
        raise ValueError(
            f"resampling needs whole counts, but one weight is {rows.weights[broken][0]}; "
            "pass weighting='relative' if only their ratios matter"
        )


def with_grid(rows: Data, resolution: Any, ordered: bool) -> Data:
    """Return a sample with its grid, if it has one; if `ordered`, sorted within one turn.

    Statistics of the order feel even a fine grid, as soon as it gives ties.
    """
    if not ordered:
        return rows.rounded(resolution)
    window = rows.windows[0]
    assert window is not None
    if rows.weights is None:
        angles = np.sort(window.wrap(rows.values[:, 0]))
        exact, tied = rows.exact(angles[:, None]), bool((angles[1:] == angles[:-1]).any())
    else:
        exact, tied = rows.in_order(), True
    data = rows.rounded(resolution, always=tied)
    return data.as_cells().in_order() if any(data.grids) else exact


def harmonics(turns: Real, factors: Real) -> Real:
    """Return the cosine and the sine of each multiple of the angles, times its factor."""
    cosine, sine = cos_sin(TAU * turns)
    first = power = cosine + 1j * sine
    found = np.empty((2 * len(factors), len(turns)))
    for j, factor in enumerate(factors):
        found[2 * j], found[2 * j + 1] = factor * power.real, factor * power.imag
        power = power * first
    return found


def on_one_grid(samples: Sequence[Data], rounded: Sequence[Data]) -> tuple[list[Data], Grid | None]:
    """Put samples on the coarsest of their grids, so that their rounding cannot tell them apart."""
    grids = [data.grids[0] if data.grids else None for data in rounded]
    coarsest = max(filter(None, grids), key=lambda grid: grid.step, default=None)
    if coarsest is None:
        return list(samples), None
    triples = zip(samples, rounded, grids, strict=True)
    return [_regridded(*triple, coarsest) for triple in triples], coarsest


def _regridded(rows: Data, data: Data, own: Grid | None, grid: Grid) -> Data:
    """Share each of a sample's own cells among those of a grid, in whole counts if it had them."""
    places = (rows.values[:, 0] - grid.origin) / grid.step
    if own is None or abs(places - np.rint(places)).max() < 1e-3:
        return replace(rows, values=grid.rounded(rows.values))
    angles = grid.turn.wrap(data.values[:, 0])
    below = grid.rounded(angles - 0.5 * own.step * (1.0 - 1e-9))
    reach = (below + 0.5 * grid.step - angles + 0.5 * own.step) % grid.turn.period
    first = data.counts * np.minimum(reach / own.step, 1.0)
    values = np.append(below, grid.rounded(below + grid.step))
    shared = replace(rows, values=values[:, None], weights=np.append(first, data.counts - first))
    shared = shared.merged()
    if not rows.relative:
        shared = replace(shared, weights=np.diff(np.rint(shared.weights.cumsum()), prepend=0.0))
    return shared.rows(shared.weights > 0.0)


class Pool(NamedTuple):
    """The distinct angles of several samples, in turns and in order, and each sample's counts."""

    turns: Real
    table: Real

    @classmethod
    def of(cls, samples: Sequence[Data]) -> "Pool":
        period = samples[0].periods[0]
        # Copies of an angle in another turn or type differ by rounding, and are still ties.
        slack = max(data.rounding for data in samples) / period + 4.0 * EPS
        parts, counts = [], []
        for data in samples:
            data = data if data.weights is None else data.merged()
            turns = data.values[:, 0] / period
            turns -= np.floor(turns + slack)
            # Sorted parts make the joint sort a merge.
            parts.append(np.sort(turns) if data.weights is None else turns)
            counts.append(data.counts)
        turns = np.concatenate(parts)
        order = turns.argsort(kind="stable")
        turns = turns[order]
        new = np.append(True, np.diff(turns) > slack)
        if not new.all() and (turns[np.append(new[1:], True)] - turns[new]).max() > 4.0 * slack:
            new = np.append(True, np.diff(turns) > 0.0)  # The data really are that dense.
        places = np.empty(len(turns), np.intp)
        places[order] = new.cumsum() - 1
        turns = turns[new]
        split = np.split(places, np.cumsum([len(part) for part in parts[:-1]]))
        table = [np.bincount(*pair, len(turns)) for pair in zip(split, counts, strict=True)]
        return cls(turns, np.array(table))

    def classes(self, most: int) -> "Pool":
        """Return at most so many runs of angles, from a start that zero does not affect."""
        totals = self.table.sum(axis=0)
        cosine, sine = cos_sin(TAU * self.turns)
        antipode = np.arctan2(totals @ sine, totals @ cosine) / TAU + 0.5
        start = int(self.turns.searchsorted(antipode - 1e-9))
        turns = np.append(self.turns[start:], self.turns[:start] + 1.0)
        table, totals = np.roll(self.table, -start, axis=1), np.roll(totals, -start)
        if len(turns) <= most:
            return Pool(turns, table)
        # Runs are short both where angles are many and where they are heavy.
        ranks = np.arange(len(turns)) / len(turns) + (totals.cumsum() - totals) / totals.sum()
        firsts = np.flatnonzero(np.diff(np.floor(0.5 * most * ranks + 1e-9), prepend=-1.0))
        turns = np.add.reduceat(turns * totals, firsts) / np.add.reduceat(totals, firsts)
        return Pool(turns, np.add.reduceat(table, firsts, axis=1))
