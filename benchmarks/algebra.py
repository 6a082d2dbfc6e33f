"""Speed of Möbius maps and wrapped laws. Run as ``python -m benchmarks.algebra``."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import stats

import scipy_circular as sc

from .timing import Row, main


def plain_sum(line: Any, x: np.ndarray, turns: range) -> np.ndarray:
    return sum(line.pdf(x + 2 * np.pi * j) for j in turns)


def wrap_and_evaluate(line: Any, x: np.ndarray) -> np.ndarray:
    return sc.wrapped(line).pdf(x)


def fewest_turns(line: Any, x: np.ndarray) -> range:
    """Find the shortest plain sum that agrees with `wrapped` to 1e-11."""
    target, low, high = wrap_and_evaluate(line, x), 0, 0
    total = line.pdf(x)
    while np.max(abs(total / target - 1)) > 1e-11:
        below, above = line.pdf(x + 2 * np.pi * (low - 1)), line.pdf(x + 2 * np.pi * (high + 1))
        if np.max(below / target) > np.max(above / target):
            total, low = total + below, low - 1
        else:
            total, high = total + above, high + 1
    return range(low, high + 1)


def rows(rng: np.random.Generator) -> Iterator[Row]:
    """Time Möbius maps and wrapped laws beside plain NumPy. Wrapping includes its set-up."""
    x = rng.uniform(-np.pi, np.pi, 1_000_000)
    m = sc.Mobius(rng.uniform(-3, 3), 0.7 * np.exp(1j * rng.uniform(-3, 3)))

    def complex_formula(x: np.ndarray) -> np.ndarray:
        z = np.exp(1j * x)
        return np.angle(np.exp(1j * m.rotation) * (z + m.beta) / (np.conj(m.beta) * z + 1))

    yield Row(
        "Mobius, 1e6 angles", partial(m, x), partial(complex_formula, x), "complex formula", 4
    )
    for name, line in [
        ("normal", stats.norm(1, 0.8)),
        ("exponential", stats.expon(0, 2)),
        ("gamma", stats.gamma(2.5)),
        ("Student's t(5)", stats.t(5)),
    ]:
        turns = fewest_turns(line, x[:200])
        ours, peer = (
            partial(wrap_and_evaluate, line, x),
            partial(plain_sum, line, x[:100_000], turns),
        )
        yield Row(f"wrapped {name}, pdf of 1e6", ours, peer, f"sum of {len(turns)} turns", 2, 0.1)


if __name__ == "__main__":
    main(rows)
