"""Speed of the circular families. Run as ``python -m benchmarks.circle``."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from pycircstat2 import distributions as pycircstat2
from scipy import stats

import scipy_circular as sc

from .plain import WrappedNormal
from .timing import VECTOR_TAN, Row, main

MILLION = 1_000_000
HEADLINES = [
    "wrapcauchy.pdf, 1e6 values",
    "wrapcauchy.pdf, scalar",
    "vonmises.pdf, 1e6 values",
    "vonmises.cdf, 1e6 values",
    "vonmises.cdf, 1e5 shapes",
    "vonmises.ppf, 1e4 values",
    "vonmises.rvs, 1e6 draws",
    "wrapnorm.pdf, 1e6 values, σ = 2",
    "wrapcauchy.fit, n = 10,000",
    "vonmises.fit, n = 10,000",
    "wrapcauchy.fit, 10,000 fits of 50",
]


def against_scipy(
    work: str, goal: float, name: str, method: str, *args: object, **kwds: object
) -> Row:
    ours, peer = (partial(getattr(getattr(m, name), method), *args, **kwds) for m in (sc, stats))
    return Row(f"{name}.{method}, {work}", ours, peer, goal=goal)


def evaluations(rng: np.random.Generator) -> Iterator[Row]:
    q, xi, kappa = rng.random(MILLION), rng.uniform(0.2, 0.9), rng.uniform(1, 8)
    turn, centred = 2 * np.pi * q, 2 * np.pi * q - np.pi
    for work, goal, part in [
        ("1e6 values", 6 if VECTOR_TAN else 2, ...),
        ("1000 values", 1, slice(1000)),
        ("scalar", 1, 0),
    ]:
        for method in ("pdf", "logpdf", "cdf", "sf", "ppf"):
            x = (q if method == "ppf" else turn)[part]
            yield against_scipy(work, goal, "wrapcauchy", method, x, xi)
    yield against_scipy("scalar", 1, "wrapcauchy", "freeze", xi)
    shapes = rng.uniform(0.01, 0.99, MILLION)
    yield against_scipy("1e6 shapes", 3, "wrapcauchy", "pdf", turn, shapes)
    yield against_scipy("1e6 shapes", 3, "vonmises", "pdf", centred, 20 * shapes)
    # SciPy's series has absolute accuracy only; ours keeps its digits in the tails, by quadrature.
    row = against_scipy("1e5 shapes", 2, "vonmises", "cdf", centred[::10], 20 * shapes[::10])
    nodes = "the exponentials at its 26 nodes", lambda: [np.exp(q[:10_000]) for _ in range(260)]
    yield replace(row, floor=nodes)
    for method, goal in ("pdf", 12), ("logpdf", 12), ("cdf", 3):
        yield against_scipy("1e6 values", goal, "vonmises", method, centred, kappa)
        yield against_scipy("1000 values", 1, "vonmises", method, centred[:1000], kappa)
    calls = partial(sc.vonmises.ppf, q[:10_000], kappa), partial(stats.vonmises.ppf, q[:100], kappa)
    yield Row("vonmises.ppf, 1e4 values", *calls, goal=300, peer_share=0.01)
    yield against_scipy("1e6 values", 2, "vonmises", "nnlf", (kappa, 0.0, 1.0), centred)
    draws = {"size": MILLION, "random_state": rng}
    yield against_scipy("1e6 draws", 2.5, "wrapcauchy", "rvs", xi, **draws)
    yield against_scipy("1e6 draws", 2, "vonmises", "rvs", kappa, **draws)

    for sigma in (0.5, 2.0):
        ours, peer = sc.wrapnorm.on(0, 2 * np.pi), pycircstat2.wrapnorm
        work, rho = f"1e6 values, σ = {sigma:g}", np.exp(-(sigma**2) / 2)
        for method, x, goal in ("pdf", turn, 30), ("ppf", q, 10):
            yield Row(
                f"wrapnorm.{method}, {work}",
                partial(getattr(ours, method), x, sigma, 1),
                partial(getattr(peer, method), x[:50_000], 1, rho),
                "pycircstat2",
                goal,
                0.05,
            )
        calls = partial(sc.wrapnorm.cdf, centred, sigma), partial(WrappedNormal(sigma).cdf, centred)
        yield Row(f"wrapnorm.cdf, {work}", *calls, "a sum of `ndtr`", rtol=1e-6)


def fits(rng: np.random.Generator) -> Iterator[Row]:
    for n in (100, 10_000, MILLION):
        x = sc.wrapcauchy.rvs(0.6, size=n, random_state=rng)
        yield against_scipy(f"n = {n:,}", 8, "wrapcauchy", "fit", x, fscale=1)
        yield against_scipy(f"n = {n:,}", 2, "vonmises", "fit", x)
    calls = partial(sc.vonmises.fit_loc_scale, x, 2.0), partial(stats.circmean, x)
    yield Row("vonmises.fit_loc_scale, n = 1,000,000", *calls, "SciPy's `circmean`")
    yield Row(
        "circcauchy.fit, fixed shape, n = 30,000", partial(sc.circcauchy.fit, x[:30_000], f0=0.6)
    )
    sectors = np.floor(x[:1000] * (8 / np.pi)) * (np.pi / 8)
    arcs = stats.CensoredData.interval_censored(sectors, sectors + np.pi / 8)
    yield against_scipy("1000 intervals", 2, "wrapcauchy", "fit", arcs, floc=0, fscale=1)
    table = sc.wrapcauchy.rvs(0.6, size=(10_000, 50), random_state=rng)
    for name, goal in ("wrapcauchy", 100), ("vonmises", 2):
        yield Row(
            f"{name}.fit, 10,000 fits of 50",
            partial(getattr(sc, name).fit, table, axis=1),
            lambda name=name: [getattr(stats, name).fit(x, fscale=1) for x in table[:100]],
            "a loop over SciPy",
            goal,
            0.01,
        )
    for sigma in (0.4, 0.9, 1.6):
        x = sc.wrapnorm.on(0, 2 * np.pi).rvs(sigma, 1, size=10_000, random_state=rng)
        calls = partial(sc.wrapnorm.fit, x), partial(pycircstat2.wrapnorm.fit, x)
        yield Row(f"wrapnorm.fit, n = 10,000, σ = {sigma}", *calls, "pycircstat2", 20)


def rows(rng: np.random.Generator) -> Iterator[Row]:
    """Time the circular families beside SciPy and pycircstat2."""
    yield from evaluations(rng)
    yield from fits(rng)


if __name__ == "__main__":
    main(rows)
