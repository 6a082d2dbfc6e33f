"""Time `regress` beside pycircstat2 and a plain optimiser, on simulated data."""

import importlib
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import optimize

import scipy_circular as sc

from .timing import Row, main

HEADLINES = ["regress, vector, 100,000 rows"]


def plain_mobius(y: Any, x: Any, starts: int) -> float:
    z, w = np.exp(1j * x), np.exp(-1j * y)

    def cost(p: Any) -> float:
        b = complex(*p)
        return -abs(np.mean(w * (z + b) / (1 + b.conjugate() * z)))

    points = np.random.default_rng(0).normal(size=(starts, 2))
    return min(optimize.minimize(cost, point).fun for point in points)


def rows(rng: np.random.Generator) -> Iterator[Row]:
    X = rng.normal(size=(100_000, 3))
    y = sc.vonmises.rvs(3.0, loc=1 + 2 * np.arctan(X @ [0.3, -0.2, 0.1]), random_state=rng)
    peer = partial(importlib.import_module("pycircstat2.regression").CLRegression, theta=y, X=X)
    for link, kind, goal in ("vector", "mixed", 2), ("fisher-lee", "mean", 1):
        calls = partial(sc.regress, sc.vonmises, y, X, link), partial(peer, model_type=kind)
        yield Row(f"regress, {link}, 100,000 rows", *calls, f"pycircstat2, {kind}", goal)
    x = rng.uniform(-np.pi, np.pi, 10_000)
    y = sc.vonmises.rvs(3.0, loc=1 + 2 * np.arctan(0.5 * np.tan(x / 2)), random_state=rng)
    calls = partial(sc.regress, sc.vonmises, y, x, "mobius"), partial(plain_mobius, y, x, 30)
    yield Row("regress, mobius, 10,000 rows", *calls, "BFGS from 30 starts", 10)


if __name__ == "__main__":
    main(rows)
