"""Time the simulation of a Markov process beside a Python loop."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import scipy_circular as sc

from .timing import Row, main

DRAWS, XI, KAPPA = 1_000_000, 0.4, 8.0


def loop_of_draws(draw: Any, quantile: Any, count: int) -> list[float]:
    angle, values = 0.0, []
    for _ in range(count):
        angle = (angle + draw()) % math.tau
        values.append(quantile(angle / math.tau))
    return values


def rows(rng: np.random.Generator) -> Iterator[Row]:
    def cauchy(level: float) -> float:
        return 2.0 * math.atan((1.0 - XI) / (1.0 + XI) * math.tan(math.pi * (level - 0.5)))

    draw, von_mises = partial(rng.vonmises, 0.0, KAPPA), sc.vonmises(1.0)
    for name, marginal, quantile, share in (
        ("Cauchy", sc.circcauchy(XI), cauchy, 0.1),
        ("von Mises", von_mises, von_mises.ppf, 0.001),
    ):
        ours = partial(sc.markov(marginal, sc.vonmises(KAPPA)).rvs, DRAWS, rng)
        loop = partial(loop_of_draws, draw, quantile, round(share * DRAWS))
        yield Row(f"markov rvs, {name}, {DRAWS:,} steps", ours, loop, "a Python loop", 20, share)


if __name__ == "__main__":
    main(rows)
