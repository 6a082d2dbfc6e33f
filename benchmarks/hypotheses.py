"""Speed of the tests of uniformity and homogeneity. Run as ``python -m benchmarks.hypotheses``."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from pycircstat2 import correlation, hypothesis
from scipy import stats

import scipy_circular as sc
from scipy_circular._core.data.dataset import read
from scipy_circular._core.window import FROM_ZERO
from scipy_circular._inference.dependence.design import Design

from .timing import GOAL, Call, Row, main

PEER, SHUFFLES = "pycircstat2", "`scipy.stats.permutation_test`"
HEADLINES = ["homogeneity_test, watson, 9999 shuffles of 100"]


def watson_u2(a: np.ndarray, b: np.ndarray, axis: int) -> np.ndarray:
    m, n = a.shape[axis], b.shape[axis]
    order = np.concatenate([a, b], axis).argsort(axis)
    return m * n / (m + n) * np.where(order < m, 1 / m, -1 / n).cumsum(axis).var(axis)


def uniform_scores(a: np.ndarray, b: np.ndarray, axis: int) -> np.ndarray:
    return abs(a.sum(axis)) ** 2


def resultants(a: np.ndarray, b: np.ndarray, axis: int) -> np.ndarray:
    return abs(a.sum(axis)) + abs(b.sum(axis))


def mean_directions(a: np.ndarray, b: np.ndarray, axis: int) -> np.ndarray:
    pulls = []
    for z in a, b:
        mean = z.mean(axis)
        across = 0.5 - 0.5 * ((z * z).mean(axis) * (abs(mean) / mean) ** 2).real
        pulls.append((z.shape[axis] * abs(mean) - 1 / abs(mean)) * mean / across)
    return abs(pulls[0]) + abs(pulls[1]) - abs(pulls[0] + pulls[1])


def variances(a: np.ndarray, b: np.ndarray, axis: int) -> np.ndarray:
    return abs(abs(a.mean(axis)) - abs(b.mean(axis)))


def scipy_shuffles(method: str, a: np.ndarray, b: np.ndarray, count: int) -> float:
    """Whatever no shuffle changes is computed once."""
    data, kind = [np.exp(1j * x) for x in (a, b)], "independent"
    statistic = {"mean": mean_directions, "watson-williams": resultants}.get(method)
    if method == "watson":
        data, statistic = [a, b], watson_u2
    if method == "wheeler":
        scores = np.exp(2j * np.pi * stats.rankdata(np.append(a, b)) / (len(a) + len(b)))
        data, statistic = np.split(scores, [len(a)]), uniform_scores
    if method == "concentration":
        data, statistic = [z * np.exp(-1j * np.angle(z.sum())) for z in data], variances
    if method == "moore":
        d = data[0] - data[1]
        data, kind = [stats.rankdata(abs(d)) * d / abs(d)], "samples"
        statistic = lambda z, axis: abs(z.sum(axis))  # noqa: E731
    options = {"permutation_type": kind, "n_resamples": count, "alternative": "greater"}
    return stats.permutation_test(data, statistic, vectorized=True, **options).pvalue


def checks(dependence: str, *samples: np.ndarray) -> tuple[str, Call]:
    """Return the floor of a short call: what comes before any statistic, and no peer does."""
    name = "checking the data" + " and their dependence" * (dependence == "auto")
    return name, lambda: [
        Design(read(x, [FROM_ZERO]).rounded(), dependence).is_plain for x in samples
    ]


def formulas(n: int, rng: np.random.Generator) -> Iterator[Row]:
    """The peer takes its p-values from formulas, and does not test for dependence."""
    x, size = rng.uniform(0, 2 * np.pi, n), f"n = {n:,}"
    a, b = rng.vonmises(0, 3, (2, n // 2)) + np.pi
    for dependence in "auto", "none":
        size = f"n = {n:,}" + ", independent" * (dependence == "none")
        for method, peer in {
            "rayleigh": partial(hypothesis.rayleigh_test, x),
            "v": partial(hypothesis.V_test, 1.0, x),
            "kuiper": partial(hypothesis.kuiper_test, x, n_simulation=1),
            "watson": partial(hypothesis.watson_test, x, n_simulation=1),
        }.items():
            options = {"direction": 1.0 if method == "v" else None, "dependence": dependence}
            ours = partial(sc.uniformity_test, x, method, **options)
            sort = ("the sort", partial(np.sort, x)) if method in ("kuiper", "watson") else None
            floor = checks(dependence, x) if n < 1000 else sort
            yield Row(f"uniformity_test, {method}, {size}", ours, peer, PEER, floor=floor)
        for method, peer in {
            "wheeler": hypothesis.wheeler_watson_test,
            "watson-williams": hypothesis.watson_williams_test,
            "concentration": hypothesis.equal_kappa_test,
        }.items():
            ours = partial(sc.homogeneity_test, a, b, method=method, dependence=dependence)
            # Its ranks take quadratic time, and then fail on angles that are close together.
            theirs = None if method == "wheeler" and n > 1000 else partial(peer, [a, b])
            # Where we shuffle, the goal is against SciPy's shuffles, in `resampled`.
            goal = None if ours().n_resamples else GOAL
            floor = checks(dependence, a, b) if n < 1000 and method == "watson-williams" else None
            yield Row(f"homogeneity_test, {method}, {size}", ours, theirs, PEER, goal, floor=floor)
    size, speed = f"n = {n:,}", rng.weibull(2, n)
    ours = partial(sc.circcorr, x, speed, "circular-linear")
    yield Row(
        f"circcorr, circular-linear, {size}", ours, partial(correlation.circ_corrcl, x, speed), PEER
    )
    # Its Watson's test fails on such samples, and it has none like the other two.
    for method in "watson", "mean", "moore":
        yield Row(
            f"homogeneity_test, {method}, {size}", partial(sc.homogeneity_test, a, b, method=method)
        )
    for method in "rao", "hermans-rasson":
        yield Row(f"uniformity_test, {method}, {size}", partial(sc.uniformity_test, x, method))


def resampled(n: int, count: int, rng: np.random.Generator) -> Iterator[Row]:
    """The peers are timed on part of the resamples."""
    x, (a, b) = rng.uniform(0, 2 * np.pi, n), rng.vonmises(0, 3, (2, n // 2)) + np.pi
    part = 999 if n < 1000 else 19
    if n < 1000:
        for method, peer in {
            "kuiper": hypothesis.kuiper_test,
            "watson": hypothesis.watson_test,
            "rao": hypothesis.rao_spacing_test,
        }.items():
            ours = partial(sc.uniformity_test, x, method, n_resamples=count, rng=rng)
            work = f"uniformity_test, {method}, {count} resamples of {n:,}"
            yield Row(
                work, ours, partial(peer, x, n_simulation=part), PEER, peer_share=part / count
            )
    for method in "watson", "wheeler", "mean", "watson-williams", "concentration", "moore":
        ours = partial(sc.homogeneity_test, a, b, method=method, n_resamples=count, rng=rng)
        work = f"homogeneity_test, {method}, {count} shuffles of {n:,}"
        yield Row(
            work, ours, partial(scipy_shuffles, method, a, b, part), SHUFFLES, 10, part / count
        )


def rows(rng: np.random.Generator) -> Iterator[Row]:
    """Time the tests beside pycircstat2 and SciPy's permutation test."""
    for n, count in (100, 9999), (100_000, 999):
        yield from formulas(n, rng)
        yield from resampled(n, count, rng)


if __name__ == "__main__":
    main(rows)
