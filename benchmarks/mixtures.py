"""Time mixtures and the default `compare` beside pycircstat2's `MovM` and a plain EM."""

import itertools
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pycircstat2.clustering import MovM
from scipy import optimize, special

import scipy_circular as sc

from .timing import Row, main

DATA = Path(os.environ.get("SCIPY_CIRCULAR_DATA", ""))
DEGREES, SIZE = sc.vonmises.on(0, 360), 100_000
HEADLINES = [
    "3 von Mises components, n = 100,000",
    "3 von Mises components, buoy record",
    "default compare and its table, buoy record",
    "4 sine-model components, tim8",
]
_NODES = np.arange(256) * (2 * np.pi / 256)


def movm(degrees: Any) -> None:
    MovM(n_clusters=3).fit(degrees)


def _sine_loss(point: Any, moments: Any) -> float:
    """Return minus a sine model's mean log density, from the rows' moments."""
    a, b, k1, k2, coupling = point
    first, second = np.array([[1, 1j]]) * np.exp(-1j * np.array([[a], [b]]))
    exponent = k1 * first.real @ moments[0, 1:] + k2 * second.real @ moments[1:, 0]
    exponent += coupling * first.imag @ moments[1:, 1:].T @ second.imag
    inner = np.hypot(k2, coupling * np.sin(_NODES))
    return special.logsumexp(k1 * np.cos(_NODES) + inner, b=special.i0e(inner)) - exponent


def plain_em(x: Any, k: int, rng: np.random.Generator) -> float:
    """Run EM from the rows nearest to k random ones, and return the log-likelihood."""
    left, right = (np.c_[np.ones(len(x)), np.cos(c), np.sin(c)] for c in x.T[::-1])
    points = np.c_[x[rng.choice(len(x), k, replace=False)], np.full((k, 2), 5.0), np.zeros(k)]
    weights, last = np.full(k, 1 / k), -np.inf
    while True:
        d = x[:, None] - points[:, :2]
        logs = (np.cos(d) * points[:, 2:4]).sum(axis=2) + points[:, 4] * np.sin(d).prod(axis=2)
        logs += np.log(weights * 256 / (2 * np.pi) ** 2)
        logs -= [_sine_loss(point, np.zeros((3, 3))) for point in points]
        total = special.logsumexp(logs, axis=1)
        if not total.sum() > last + 1e-4:
            return float(total.sum())
        shares, last = np.exp(logs - total[:, None]), total.sum()
        weights = shares.mean(axis=0)
        for j, share in enumerate((shares / shares.sum(axis=0)).T):
            moments = (left.T * share) @ right
            bounds = [(None, None)] * 2 + [(0, 500)] * 2 + [(-500, 500)]
            points[j] = optimize.minimize(_sine_loss, points[j], (moments,), bounds=bounds).x


def protein_row(x: Any) -> Row:
    family = sc.mixture(sc.bivariate_vonmises, 4)
    top = family(*family.fit(x)).logpdf(x).sum()

    def peer() -> None:
        # The second maximum, 1.42 lower, will do: EM finds that one in a few starts.
        rng = np.random.default_rng(0)
        next(start for start in itertools.count() if plain_em(x, 4, rng) > top - 1.43)

    return Row(
        HEADLINES[3],
        partial(family.fit, x),
        peer,
        "EM, until it finds either of the two best maxima",
        10,
    )


def rows(rng: np.random.Generator) -> Iterator[Row]:
    three = sc.mixture(DEGREES, 3)
    law = three([DEGREES(6, 40), DEGREES(3, 200), DEGREES(15, 290)], [0.3, 0.5, 0.2])
    x = law.rvs(SIZE, random_state=rng)
    yield Row(HEADLINES[0], partial(three.fit, x), partial(movm, x), "pycircstat2", 40)
    cells = partial(sc.mixture(DEGREES, 2).fit, x[:14_400].reshape(20, 720), axis=1)
    yield Row("2 von Mises components, 20 cells of 720", cells)
    laws = [sc.kato_pewsey((0, 0), (0.7, 0.6), 0.5), sc.kato_pewsey((2, -2), (0.8, 0.7), -0.4)]
    pairs = sc.mixture(laws).rvs(1000, random_state=rng)
    yield Row(
        "2 kato_pewsey components, n = 1000", partial(sc.mixture(sc.kato_pewsey, 2).fit, pairs)
    )
    if (path := DATA / "galicia_buoy_wind_hourly.csv").exists():
        buoy = pd.read_csv(path)["direction_deg"].dropna().to_numpy(float)
        peer = partial(movm, buoy), "pycircstat2"
        yield Row(HEADLINES[1], partial(three.fit, buoy, resolution=0), *peer, 20)
        yield Row(HEADLINES[2], lambda: str(sc.compare(buoy, high=360)), *peer, 1 / 3)
    if (path := DATA / "tim8.csv").exists():
        yield protein_row(pd.read_csv(path).to_numpy())


if __name__ == "__main__":
    main(rows)
