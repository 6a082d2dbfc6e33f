"""The cost of allowing for dependence. Run as ``python -m benchmarks.dependence``."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import scipy_circular as sc

from .designs import VONMISES, autoregression
from .timing import Row, main

HEADLINES = ["estimate, a series, n = 10,000"]
# At most 30% may be added to `estimate`. The work is put off, so it shows in what follows.
USES = {
    "estimate": (lambda fit: fit, 1 / 1.3),
    "estimate and its stderr": (lambda fit: fit.stderr, None),
    "estimate and its printed table": (str, None),
}


def use(then: Callable[[Any], Any], x: np.ndarray, dependence: str) -> Any:
    return then(sc.estimate(VONMISES.dist, x, dependence=dependence))


def rows(rng: np.random.Generator) -> Iterator[Row]:
    """Time the default beside ``dependence="none"``."""
    for name, rho in ("independent rows", 0.0), ("a series", 0.9):
        x = autoregression(10_000, rho, rng).x
        for work, (then, goal) in USES.items():
            calls = (partial(use, then, x, dependence) for dependence in ("auto", "none"))
            yield Row(f"{work}, {name}, n = {len(x):,}", *calls, '`dependence="none"`', goal)


if __name__ == "__main__":
    main(rows)
