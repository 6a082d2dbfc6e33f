"""Time kernel densities beside the direct NumPy sum, and enclosed probabilities."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.special import i0e

import scipy_circular as sc

from .timing import Row, main

TAU = 2 * np.pi
HEADLINES = ["kde with its bandwidth, 10,000 values on 512 points"]


def direct_sum(points: np.ndarray, x: np.ndarray, kappa: float) -> np.ndarray:
    return np.exp(kappa * (np.cos(points[:, None] - x) - 1)).mean(axis=1) / (TAU * i0e(kappa))


def density(points: np.ndarray, x: np.ndarray) -> np.ndarray:
    return sc.kde(x).pdf(points)


def rows(rng: np.random.Generator) -> Iterator[Row]:
    """The direct sum is given the bandwidth, which our side must choose."""
    vm, points = sc.vonmises.on(0, TAU), np.linspace(0, TAU, 512)
    wind = sc.mixture([vm(4, 1), vm(2, 4)], weights=[0.4, 0.6])
    x = wind.rvs(size=1_000_000, random_state=rng)
    peer = partial(direct_sum, points, x[:10_000], sc.kde(x[:10_000]).bandwidth)
    ours = partial(density, points, x[:10_000])
    yield Row(HEADLINES[0], ours, peer, "the direct sum", 20, rtol=1e-10)
    for size in 100_000, 1_000_000:
        work = f"kde with its bandwidth, {size:,} values on 512 points"
        yield Row(work, partial(density, points, x[:size]))
    yield Row("enclosed, two modes, 100,000 values", partial(wind.enclosed, x[:100_000]))
    peaks = sc.mixture([vm(300, loc) for loc in np.linspace(0, 6, 20)])
    yield Row("enclosed, 20 modes, 10,000 values", partial(peaks.enclosed, x[:10_000]))
    pairs, triples = np.c_[x, rng.permutation(x)], x[:1500].reshape(-1, 3)
    yield Row("kde of 1,000,000 pairs, first pdf", partial(density, np.ones(2), pairs))
    yield Row("kde of 500 triples, entropy", lambda: sc.kde(triples).entropy())


if __name__ == "__main__":
    main(rows)
