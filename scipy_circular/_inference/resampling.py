"""Seeded resampling, whose results do not depend on how the work is shared out."""

from collections.abc import Callable, Iterable
from functools import partial
from numbers import Integral
from typing import Any
lazy import multiprocessing
lazy from concurrent.futures import ProcessPoolExecutor

import numpy as np

from .._core.elementwise import Real
from .._core.progress import tracked

type Workers = int | Callable[..., Iterable[Any]]
# Maps a generator and a count to that many results, along the first axis. It must pickle.
type Task = Callable[[np.random.Generator, int], Real]

MAX_VALUES = 10**10
MAX_SAMPLE = 10**8
_VALUES_PER_TASK = 96_000


def resample(
    task: Task, count: int, size: int, rng: Any, workers: Workers, most: int = 500, least: int = 1
) -> Real:
    """Run `task` for `count` resamples of `size` values each, from `least` to `most` a call."""
    if not isinstance(count, Integral) or count < 1:
        raise ValueError(f"n_resamples must be a whole number of at least 1, not {count!r}")
    if count > (allowed := MAX_VALUES // max(size, 100) * (size <= MAX_SAMPLE)):
        raise ValueError(
            f"the limit for this model and sample is {allowed:,} resamples, about ten minutes' "
            f"work, not {count:,}; lower n_resamples, or use part of the data"
        )
    step = min(max(least, _VALUES_PER_TASK // size), most)
    source = rng if isinstance(rng, np.random.RandomState) else np.random.default_rng(rng)
    entropy = int.from_bytes(source.bytes(16))
    jobs = [(start, min(step, count - start)) for start in range(0, count, step)]
    return np.concatenate(_map(partial(_run, task, entropy), jobs, workers))


def _run(task: Task, entropy: int, job: tuple[int, int]) -> Real:
    start, count = job
    return task(np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=[start])), count)


def _map(function: Callable[[Any], Real], jobs: list[Any], workers: Workers) -> list[Real]:
    if callable(workers):
        # A cluster's map returns futures.
        return [x.result() if hasattr(x, "result") else x for x in list(workers(function, jobs))]
    if not isinstance(workers, Integral) or (workers < 1 and workers != -1):
        raise ValueError(
            f"workers must be a positive count, -1 for every core, or a map-like callable, "
            f"not {workers!r}"
        )
    if workers == 1 or len(jobs) == 1:
        return list(map(function, tracked(jobs, "resamples", len(jobs))))
    # Forking a process whose BLAS has threads can deadlock.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(None if workers == -1 else int(workers), context) as pool:
        results = pool.map(function, jobs, chunksize=1 + len(jobs) // 256)
        return list(tracked(results, "resamples", len(jobs)))


def monte_carlo_pvalue(observed: float, null: Real) -> np.float64:
    """Count the data as one more resample, and a tie to within rounding as at least as large."""
    return np.float64((1 + np.count_nonzero(null >= observed * (1.0 - 1e-9))) / (1 + len(null)))
