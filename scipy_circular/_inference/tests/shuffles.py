"""P-values by resampling: how many resamples to take, and quick ways to shuffle."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._core.elementwise import Real
from ..resampling import Task, Workers, monte_carlo_pvalue, resample

# Maps the sums of features, of shape (resamples, samples, features), and the samples' sizes to a
# statistic for each resample.
type OfSums = Callable[[Real, Real], Real]

# Up to so many observations, it is quicker to shuffle them than to draw tables of counts.
_FEW = 500
# The resamples to take by default: the second number where each costs more than so many values.
USUAL_COUNTS, _COSTLY = (9999, 999), 500


class Resampling(NamedTuple):
    """The user's options. An `n_resamples` of None leaves the choice of method to the test."""

    n_resamples: int | None
    rng: Any
    workers: Workers

    def pvalue(
        self, observed: float, task: Task, cost: int, most: int = 2500, least: int = 1
    ) -> tuple[float, int]:
        """Return the p-value and the number of resamples, each of which costs `cost` values."""
        count = USUAL_COUNTS[cost > _COSTLY] if self.n_resamples is None else self.n_resamples
        null = resample(task, count, max(cost, 1), self.rng, self.workers, most, least)
        # Ties must count at zero and below it too, where rounding is not relative.
        slack = 2e-9 * abs(observed) + 1e-12 * abs(null[0]) + 1e-12 * abs(null[-1])
        return monte_carlo_pvalue(observed - slack, null), count


def crossed_orders(
    size: int, rng: np.random.Generator, count: int, ratio: int = 1
) -> tuple[Real, Real]:
    """Return two sets of random orders, whose pairs number at least `count`.

    Putting one side of the data in an order from each set shuffles it against the other. Any two
    such shuffles are independent, so a p-value is as precise as from `count` separate ones. Only
    2 sqrt(count) orders are drawn, and one matrix product gives the sums for all the pairs.
    The first set is `ratio` times as large, for a side that is quicker to put in order.
    """
    first = min(math.isqrt(ratio * count - 1) + 1, count)
    orders = np.arange(size)[None].repeat(first + math.ceil(count / first), axis=0)
    rng.permuted(orders, axis=1, out=orders)
    return orders[:first], orders[first:]


def random_tables(down: Real, across: Real, rng: np.random.Generator, count: int) -> Real:
    """Return the tables of counts that shuffles would give, with these totals."""
    left = np.tile(across.astype(np.int64), (count, 1))
    if (total := int(across.sum())) >= 10**9:
        raise ValueError(f"the limit for shuffles is 1e9 observations, not {total:,}")
    tables = np.empty((count, len(down), len(across)))
    for i, size in enumerate(down[:-1].astype(np.int64)):
        rest, wanted = left.sum(axis=1), np.full(count, size)
        for j, column in enumerate(left.T):
            rest -= column
            tables[:, i, j] = drawn = rng.hypergeometric(column, rest, wanted)
            column -= drawn
            wanted -= drawn
    tables[:, -1] = left
    return tables


def between_samples(sums: Real, sizes: Real) -> Real:
    """Return the sum of squares between samples, of features that add up to 0.

    Of two samples, the first one's sums are enough.
    """
    squares = np.vecdot(sums, sums)
    return squares[:, 0] * np.sum(1.0 / sizes) if len(sizes) == 2 else squares @ (1.0 / sizes)


def regrouping_pvalue(
    statistic: OfSums, features: Real, table: Real, resampling: Resampling
) -> tuple[float, int]:
    """Deal the observations out afresh to the samples.

    `table` counts each sample's observations at each point, and `features` has a row for a point.
    """
    sizes, totals = table.sum(axis=1), table.sum(axis=0).astype(np.int64)
    observed = statistic((table @ features)[None], sizes)[0]
    sizes = np.sort(sizes)
    if totals.sum() > _FEW:
        task = partial(_from_tables, statistic, features, sizes, totals)
        return resampling.pvalue(
            observed, task, table.size, least=min(1000, 1 + 4_000_000 // table.size)
        )
    task = partial(_from_orders, statistic, features.repeat(totals, axis=0), sizes)
    return resampling.pvalue(observed, task, (len(sizes) - 1) * features.shape[1] // 8, most=5000)


def _from_orders(
    statistic: OfSums, features: Real, sizes: Real, rng: np.random.Generator, count: int
) -> Real:
    first, second = crossed_orders(len(features), rng, count, 1 + features.shape[1] // 8)
    samples = np.arange(len(sizes))
    needed = samples[: 1 if statistic is between_samples and len(sizes) == 2 else None]
    members = samples.repeat(sizes.astype(np.intp))[first][:, None] == needed[:, None]
    indicators = members.reshape(-1, len(features)).astype(float)
    # Wide sums are reduced a part at a time, while they are in the cache.
    parts = np.array_split(second, min(len(second), 1 + features.shape[1] // 8))
    sums = (indicators @ features[part] for part in parts)
    shape = -1, len(needed), features.shape[1]
    return np.concatenate([statistic(part.reshape(shape), sizes) for part in sums])[:count]


def _from_tables(
    statistic: OfSums,
    features: Real,
    sizes: Real,
    totals: Real,
    rng: np.random.Generator,
    count: int,
) -> Real:
    sums = random_tables(sizes, totals, rng, count).reshape(-1, len(totals)) @ features
    return statistic(sums.reshape(count, len(sizes), -1), sizes)


def flipped_squares(vectors: Real, counts: Real, rng: np.random.Generator, count: int) -> Real:
    """Return the squared length of the sum of rows, with a random sign for each observation."""
    shape = count, len(vectors)
    heads: Real
    if counts.max() > 1.0:
        heads = rng.binomial(counts.astype(np.int64), 0.5, shape)
    else:
        bits = np.frombuffer(rng.bytes(math.prod(shape) // 8 + 1), np.uint8)
        heads = np.unpackbits(bits, count=math.prod(shape)).reshape(shape)
    sums = heads.astype(float) @ (2.0 * vectors) - counts @ vectors
    return np.einsum("ij,ij->i", sums, sums)
