"""Simulated samples in degrees whose rows are not independent draws from their law."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import signal, stats

import scipy_circular as sc

WRAPNORM, VONMISES = sc.wrapnorm.on(0, 360)(50.0, 0.0), sc.vonmises.on(0, 360)(1.0, 0.0)


class Sample(NamedTuple):
    """Angles, the law of each, and the options that tell how they were sampled."""

    x: np.ndarray
    law: Any
    options: dict[str, Any]


# Maps a size, the strength of the dependence and a generator to a sample.
Process = Callable[[int, float, np.random.Generator], Sample]


def autoregression(n: int, rho: float, rng: np.random.Generator) -> Sample:
    """Wrap a stationary normal autoregression."""
    shocks = rng.normal(size=n) * np.append(1.0, np.full(n - 1, (1.0 - rho * rho) ** 0.5))
    return Sample(50.0 * signal.lfilter([1.0], [1.0, -rho], shocks) % 360.0, WRAPNORM, {})


def chain(n: int, rho: float, rng: np.random.Generator) -> Sample:
    """Round Wehrly and Johnson's chain, with Cauchy steps, to 10 degrees."""
    turns = rng.random() + sc.circcauchy.rvs(rho, size=n, random_state=rng).cumsum() / (2 * np.pi)
    return Sample(VONMISES.ppf(turns % 1.0).round(-1) % 360.0, VONMISES, {})


def with_gaps(n: int, rho: float, rng: np.random.Generator) -> Sample:
    """Hide a fifth of an autoregression at random, and another fifth in one stretch."""
    x = autoregression(n, rho, rng).x
    x[rng.random(n) < 0.2] = x[n // 5 : 2 * n // 5] = np.nan
    return Sample(x, WRAPNORM, {"nan_policy": "omit"})


def weighted(n: int, rho: float, rng: np.random.Generator) -> Sample:
    """Weight an autoregression by the cube of a Weibull speed that is as persistent."""
    scores = sc.wrap(autoregression(n, rho, rng).x, low=-180, high=180) / 50.0
    speed = stats.weibull_min.ppf(stats.norm.cdf(scores), 2.5)
    return Sample(autoregression(n, rho, rng).x, WRAPNORM, {"weights": speed**3})


def clustered(n: int, rho: float, rng: np.random.Generator) -> Sample:
    """Deal rows at random into 40 groups, within which they have correlation `rho`."""
    groups = rng.integers(40, size=n)
    x = rho**0.5 * rng.normal(size=40)[groups] + (1.0 - rho) ** 0.5 * rng.normal(size=n)
    return Sample(50.0 * x % 360.0, WRAPNORM, {"groups": groups})


PROCESSES = chain, autoregression, with_gaps, weighted, clustered
