"""Time `hidden_markov` beside hmmlearn's compiled passes, and its simulation beside a loop.

The rows against hmmlearn are left out unless it is installed. Its states are normal laws and ours
von Mises laws, on the same simulated series.
"""

import importlib
import importlib.util
import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import scipy_circular as sc

from .timing import Row, main

SIZE, DRAWS, LONGEST = 100_000, 1_000_000, 10_000_000
KAPPAS, LOCS, MOVES = (4.0, 2.0), (-1.0, 1.0), [[0.95, 0.05], [0.1, 0.9]]
LAW = sc.hidden_markov(list(map(sc.vonmises, KAPPAS, LOCS, strict=True)), MOVES)
HEADLINES = [
    f"hidden_markov fit, 2 states, {SIZE:,} steps",
    f"hidden_markov states, {SIZE:,} steps",
]


def loop_of_draws(rng: Any, count: int) -> list[float]:
    state, angles = 0, []
    for _ in range(count):
        state = int(rng.random() >= MOVES[state][0])
        angles.append(rng.vonmises(LOCS[state], KAPPAS[state]))
    return angles


def against_hmmlearn(x: Any) -> Iterator[Row]:
    gaussian = importlib.import_module("hmmlearn.hmm").GaussianHMM
    options = {"n_iter": 50, "tol": -math.inf, "implementation": "scaling", "random_state": 0}

    def fitted() -> Any:
        return gaussian(2, **options).fit(x[:, None])

    peer, ours = fitted(), partial(sc.hidden_markov(sc.vonmises, 2).fit, x)
    yield Row(f"hidden_markov fit, 2 states, {SIZE:,} steps", ours, fitted, "hmmlearn, 50 steps")
    for name, own, theirs in (
        ("logpdf", LAW.logpdf, peer.score),
        ("states", LAW.states, peer.decode),
    ):
        calls = partial(own, x), partial(theirs, x[:, None])
        yield Row(f"hidden_markov {name}, {SIZE:,} steps", *calls, "hmmlearn", 1 / 3)


def rows(rng: np.random.Generator) -> Iterator[Row]:
    x = LAW.rvs(SIZE, rng)
    if importlib.util.find_spec("hmmlearn"):
        yield from against_hmmlearn(x)
    calls = partial(LAW.rvs, DRAWS, rng), partial(loop_of_draws, rng, DRAWS // 10)
    yield Row(f"hidden_markov rvs, {DRAWS:,} steps", *calls, "a Python loop", 20, 0.1)
    # A ratio near 1 shows that the time is linear.
    calls = partial(LAW.logpdf, np.tile(x, LONGEST // SIZE)), partial(LAW.logpdf, np.tile(x, 10))
    work = f"hidden_markov logpdf, {LONGEST:,} steps"
    yield Row(work, *calls, "ten times a tenth of them", None, 10 * SIZE / LONGEST)


if __name__ == "__main__":
    main(rows)
