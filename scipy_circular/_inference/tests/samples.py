"""Samples as the tests need them: in order, on their grids, and pooled."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..._core.data.dataset import Data, shape_of
from ..._core.data.grid import Grid
from ..._core.data.weights import scale_free
from ..._core.elementwise import EPS, TAU, Real
from ..._core.numerics.tangent import cos_sin
from ..dependence.order import features, lag_one
from ..summaries.slices import Slices

# A long sample is first glanced at in so many runs of so many rows, spread evenly over it.
_RUNS, _RUN = 64, 64
_WITHIN_RUNS = np.arange(1, _RUNS * _RUN) % _RUN > 0
# A lag-1 correlation below this in the glance cannot lift a 5% test much above 6%.
_HARMLESS = 0.04
_BLOCK = 8000
_LARGEST_TABLE = 100_000_000


def after_a_glance(rows: Data, dependence: str) -> str:
    """Turn "auto" into "none" for a long sample with a column that is clearly not a series."""
    if dependence != "auto" or rows.spoiled or len(rows.values) < 4 * _RUNS * _RUN:
        return dependence
    starts = np.arange(_RUNS) * (len(rows.values) - _RUN) // (_RUNS - 1)
    few = rows.exact(rows.values.take(np.add.outer(starts, np.arange(_RUN)).ravel(), axis=0))
    alike = lag_one(features(few), _WITHIN_RUNS)[0]
    return "none" if alike.reshape(rows.dim, -1).max(axis=1).min() < _HARMLESS else dependence


def sampled_rows(columns: Sequence[Slices], i: int, relative: bool) -> Data:
    """Return the rows that count in one slice of columns that were read with common weights."""
    first = columns[0]
    values = np.array([np.atleast_2d(column.angles)[i] for column in columns], float).T
    rows = Data(values, (first.window,) * len(columns))
    if first.weights is None:
        return rows
    weights = np.atleast_2d(first.weights)[i]
    kept = weights > 0.0
    weights = scale_free(weights[kept]) if relative else weights[kept]
    counts = None if np.all(weights == 1.0) else weights
    return replace(rows, values=values[kept], weights=counts, kept=kept, relative=relative)


def totals(terms: Callable[[Real], Sequence[Real]], angles: Real, counts: Real) -> Real:
    """Sum each term of the angles along their last axis, in blocks that fit the cache."""
    found: Real = 0.0
    for start in range(0, angles.shape[-1], _BLOCK):
        part = np.s_[..., start : start + _BLOCK]
        sums = [
            x.sum(axis=-1) if counts is None else np.vecdot(x, counts[part])
            for x in terms(angles[part])
        ]
        found = found + np.array(sums)
    return found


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
        angles = window.wrap(rows.values[:, 0])  # A copy.
        angles.sort()
        exact, tied = rows.exact(angles[:, None]), bool((angles[1:] == angles[:-1]).any())
    else:
        exact, tied = rows.in_order(), True
    if not tied and isinstance(resolution, str) and resolution == "auto":
        return exact
    data = rows.rounded(resolution, always=tied)
    return data.as_cells().in_order() if any(data.grids) else exact


def weighted_waves(turns: Real, factors: Real) -> Real:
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
    ranks = [(grid.step if grid else 0.0, x.size) for grid, x in zip(grids, samples, strict=True)]
    if (coarsest := grids[ranks.index(max(ranks))]) is None:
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
    def of(cls, samples: Sequence[Data]) -> Pool:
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
        if len(turns) * len(samples) > _LARGEST_TABLE:
            raise ValueError(
                f"the limit is {_LARGEST_TABLE:,} distinct angles times samples, not "
                f"{len(turns):,} times {len(samples)}; round the angles to a fine grid"
            )
        split = np.split(places, np.cumsum([len(part) for part in parts[:-1]]))
        table = [np.bincount(*pair, len(turns)) for pair in zip(split, counts, strict=True)]
        return cls(turns, np.array(table))

    def classes(self, most: int) -> Pool:
        """Return at most so many runs of angles, from a start that zero does not affect."""
        counts = self.table.sum(axis=0)
        cosine, sine = cos_sin(TAU * self.turns)
        antipode = np.arctan2(counts @ sine, counts @ cosine) / TAU + 0.5
        start = int(self.turns.searchsorted(antipode - 1e-9))
        turns = np.append(self.turns[start:], self.turns[:start] + 1.0)
        table, counts = np.roll(self.table, -start, axis=1), np.roll(counts, -start)
        if len(turns) <= most:
            return Pool(turns, table)
        # Runs are short both where angles are many and where they are heavy.
        ranks = np.arange(len(turns)) / len(turns) + (counts.cumsum() - counts) / counts.sum()
        firsts = np.flatnonzero(np.diff(np.floor(0.5 * most * ranks + 1e-9), prepend=-1.0))
        turns = np.add.reduceat(turns * counts, firsts) / np.add.reduceat(counts, firsts)
        return Pool(turns, np.add.reduceat(table, firsts, axis=1))
