"""Speed of maps, wrapped laws and the algebra. Run as ``python -m benchmarks.algebra``."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import integrate, special, stats

import scipy_circular as sc

from .timing import Row, main

PI, TAU = np.pi, 2 * np.pi
HEADLINES = ["wrapped gamma, pdf of 1e6"]


def plain_sum(function: Any, x: Any, turns: range) -> np.ndarray:
    return sum(function(x + TAU * j) for j in turns)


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


def checked(work: str, ours: Any, peer: Any, peer_name: str, goal: float = 2) -> Row:
    return Row(work, ours, peer, peer_name, goal, rtol=1e-9)


def maps(x: np.ndarray, m: sc.Mobius) -> Iterator[Row]:
    def complex_formula() -> np.ndarray:
        z = np.exp(1j * x)
        return np.angle(np.exp(1j * m.rotation) * (z + m.beta) / (np.conj(m.beta) * z + 1))

    def slope() -> np.ndarray:
        return (1 - abs(m.beta) ** 2) / abs(np.conj(m.beta) * np.exp(1j * x) + 1) ** 2

    yield checked("Mobius, 1e6 angles", partial(m, x), complex_formula, "complex formula", 4)
    derivative = partial(m.derivative, x)
    yield checked("Mobius.derivative, 1e6 angles", derivative, slope, "complex formula")
    turns = 3 * x
    ours = partial(sc.wrap, turns)
    yield checked("wrap, 1e6 angles", ours, lambda: (turns + PI) % TAU - PI, "NumPy's `%`")


def wrapped_laws(x: np.ndarray) -> Iterator[Row]:
    for name, line in [
        ("normal", stats.norm(1, 0.8)),
        ("exponential", stats.expon(0, 2)),
        ("gamma", stats.gamma(2.5)),
        ("Student's t(5)", stats.t(5)),
    ]:
        turns = fewest_turns(line, x[:200])
        ours = partial(wrap_and_evaluate, line, x)
        count = len(x) if len(turns) <= 10 else 10_000  # A long sum would take seconds.
        peer = partial(plain_sum, line.pdf, x[:count], turns)
        yield Row(
            f"wrapped {name}, pdf of 1e6",
            ours,
            peer,
            f"sum of {len(turns)} turns",
            2,
            count / len(x),
        )
    line, turns = stats.gamma(2.5), range(6)
    yield checked(
        "wrapped gamma, cdf of 1e5",
        lambda: sc.wrapped(line).cdf(x[:100_000]),
        lambda: plain_sum(line.cdf, x[:100_000], turns) - plain_sum(line.cdf, -PI, turns),
        f"sum of {len(turns)} turns",
    )


def operations(x: np.ndarray, m: sc.Mobius) -> Iterator[Row]:
    """Yield the algebra, set-up included, beside the same steps taken by hand with SciPy's laws."""
    X, Y = sc.wrapcauchy(0.6, 1.0), sc.wrapcauchy(0.5, 2.0)

    def image() -> Any:
        phi = m.map_point(0.6 * np.exp(1j))
        return stats.wrapcauchy(abs(phi), np.angle(phi))

    for work, ours, peer in [
        ("X + Y", lambda: X + Y, lambda: stats.wrapcauchy(0.6 * 0.5, 1.0 + 2.0)),
        ("3 * X", lambda: 3 * X, lambda: stats.wrapcauchy(0.6**3, 3 * 1.0)),
        ("X.transform(m)", lambda: X.transform(m), image),
    ]:
        yield Row(f"`{work}`, Cauchy", ours, peer, "freezing SciPy's law", 1)

    def series() -> np.ndarray:
        p = np.arange(1, 13)
        lengths = special.iv(p, 2) * special.iv(p, 3) / (special.i0(2) * special.i0(3))
        return (0.5 + np.cos(np.outer(x, p)) @ lengths) / PI

    def pushed_forward() -> np.ndarray:
        return stats.vonmises.pdf(back(x), 2) * back.derivative(x)

    back = m.inverse()
    work = f"von Mises, pdf of {len(x):,}"
    yield checked(
        f"`X + Y`, {work}",
        lambda: (sc.vonmises(2) + sc.vonmises(3)).pdf(x),
        series,
        "Fourier series",
    )
    yield checked(
        f"`X.transform(m)`, {work}",
        lambda: sc.vonmises(2).transform(m).pdf(x),
        pushed_forward,
        "SciPy's `pdf` and `Mobius`",
    )


def divergences(rng: np.random.Generator) -> Iterator[Row]:
    (a, b), gap = rng.uniform(0.1, 20, (2, 100_000)), rng.uniform(-PI, PI, 100_000)

    def formula() -> np.ndarray:
        scaled = special.i0e(a)
        log_ratio = np.log(special.i0e(b) / scaled) + b - a
        return log_ratio + special.i1e(a) / scaled * (a - b * np.cos(gap))

    def integrand(x: float) -> float:
        return special.rel_entr(stats.vonmises.pdf(x, 2), stats.wrapcauchy.pdf(x, 0.5))

    def pairs() -> np.ndarray:
        return sc.kl_divergence(sc.vonmises(a, gap), sc.vonmises(b))

    def ours() -> float:
        return sc.kl_divergence(sc.vonmises(2), sc.wrapcauchy(0.5))

    yield checked("kl_divergence, 1e5 von Mises pairs", pairs, formula, "formula")
    work = "kl_divergence, von Mises and Cauchy"
    yield checked(work, ours, lambda: integrate.quad(integrand, 0, TAU)[0], "SciPy in `quad`", 1)


def rows(rng: np.random.Generator) -> Iterator[Row]:
    """Time maps, wrapped laws and the algebra beside plain NumPy. New laws include their set-up."""
    x = rng.uniform(-PI, PI, 1_000_000)
    m = sc.Mobius(rng.uniform(-3, 3), 0.7 * np.exp(1j * rng.uniform(-3, 3)))
    yield from maps(x, m)
    yield from wrapped_laws(x)
    yield from operations(x[:100_000], m)
    yield from divergences(rng)


if __name__ == "__main__":
    main(rows)
