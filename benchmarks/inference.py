"""Speed of summaries, estimates and tests. Run as ``python -m benchmarks.inference``."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from pycircstat2 import correlation, descriptive, hypothesis
from scipy import optimize, stats

import scipy_circular as sc

from .timing import Row, goal_for, main

MILLION = 1_000_000
NUMPY = "plain NumPy"
HEADLINES = [
    "circmean, n = 1,000,000",
    "estimate, vonmises, n = 100,000",
    "compare, vonmises and wrapcauchy, n = 100,000",
    "goodness_of_fit, vonmises, 999 resamples of 300",
]


def fisher_lee(a: np.ndarray, b: np.ndarray) -> float:
    """Return the correlation from mean products, in time linear in the number of pairs."""
    z = np.array([np.cos(a), np.sin(a), np.cos(b), np.sin(b)])
    c, det = z @ z.T, np.linalg.det
    return det(c[:2, 2:]) / np.sqrt(det(c[:2, :2]) * det(c[2:, 2:]))


def canonical_matrix(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return a matrix whose eigenvalues are the unit vectors' squared canonical correlations."""
    c = np.cov([np.cos(a), np.sin(a), np.cos(b), np.sin(b)])
    return np.linalg.solve(c[:2, :2], c[:2, 2:]) @ np.linalg.solve(c[2:, 2:], c[2:, :2])


def canonical_sum(a: np.ndarray, b: np.ndarray) -> float:
    return np.trace(canonical_matrix(a, b))


def canonical_largest(a: np.ndarray, b: np.ndarray) -> float:
    return np.linalg.eigvals(canonical_matrix(a, b)).real.max() ** 0.5


def chi_squared_test(a: np.ndarray, b: np.ndarray) -> float:
    return stats.chi2.sf((len(a) - 1) * canonical_sum(a, b), 4)


def shuffle_test(a: np.ndarray, b: np.ndarray, count: int, rng: np.random.Generator) -> float:
    """Whiten the unit vectors once, so that a shuffle costs one small product."""
    vectors = (np.column_stack([np.cos(x), np.sin(x)]) for x in (a, b))
    u, v = (np.linalg.qr(z - z.mean(axis=0))[0] for z in vectors)
    orders = rng.permuted(np.tile(np.arange(len(a)), (count, 1)), axis=1)
    shuffled = ((u.T @ v.take(orders, axis=0)) ** 2).sum(axis=(1, 2))
    return (1 + np.sum(shuffled >= ((u.T @ v) ** 2).sum())) / (1 + count)


def scipy_aic(family: stats.rv_continuous, x: np.ndarray) -> float:
    return 4.0 + 2.0 * family.nnlf(family.fit(x, fscale=1), x)


def scipy_profile(x: np.ndarray) -> list[float]:
    """Return the ends of both von Mises profile intervals, by refitting with one value fixed."""
    best = stats.vonmises.fit(x, fscale=1)
    limit = -stats.vonmises.logpdf(x, *best).sum() + 0.5 * stats.chi2.ppf(0.95, 1)

    def excess(name: str, value: float) -> float:
        held = stats.vonmises.fit(x, fscale=1, **{name: value})
        return -stats.vonmises.logpdf(x, *held).sum() - limit

    reach = 8.0 / np.sqrt(len(x))
    return [
        optimize.brentq(partial(excess, name), value, value + side, xtol=1e-5 * reach)
        for name, value in zip(("f0", "floc"), best, strict=False)
        for side in (-reach, reach)
    ]


def summaries(x: np.ndarray) -> Iterator[Row]:
    size = f"n = {len(x):,}"
    for name, goal in ("circmean", 3), ("circvar", 2), ("circstd", 2):
        calls = (partial(getattr(module, name), x) for module in (sc, stats))
        yield Row(f"{name}, {size}", *calls, goal=goal_for(len(x), long=goal))
    table = x.reshape(-1, 20)
    calls = (partial(module.circmean, table, axis=1) for module in (sc, stats))
    yield Row(f"circmean, {len(table):,} rows of 20", *calls, goal=goal_for(len(x)))
    for ours, peer in [
        (sc.circmean, descriptive.circ_mean),
        (sc.circvar, descriptive.circ_var),
        (sc.circstd, descriptive.circ_std),
        (sc.mean_resultant_length, descriptive.circ_r),
        (sc.trig_moment, descriptive.circ_moment),
        (sc.rayleigh_test, hypothesis.rayleigh_test),
    ]:
        work, calls = (
            f"{ours.__name__} beside pycircstat2, {size}",
            (partial(ours, x), partial(peer, x)),
        )
        yield Row(work, *calls, "pycircstat2", goal_for(len(x), "pycircstat2"))
    few = x[:2000]  # The peer's time grows as the square.
    calls = partial(sc.circmedian, few), partial(descriptive.circ_median, few)
    yield Row(f"circmedian, n = {len(few):,}", *calls, "pycircstat2", None)


def association(a: np.ndarray, b: np.ndarray) -> Iterator[Row]:
    size, goal = f"n = {len(a):,}", goal_for(len(a), NUMPY)
    ours = partial(sc.circcorr, a, b, "jammalamadaka-sarma")
    peer = partial(correlation.circ_corrcc, a, b, "js")
    yield Row(f"circcorr, jammalamadaka-sarma, {size}", ours, peer, "pycircstat2", goal)
    for method, peer in [
        ("fisher-lee", fisher_lee),
        ("jupp-mardia", canonical_sum),
        ("johnson-wehrly", canonical_largest),
    ]:
        calls = partial(sc.circcorr, a, b, method), partial(peer, a, b)
        yield Row(f"circcorr, {method}, {size}", *calls, NUMPY, goal, rtol=1e-6)
    calls = (
        partial(sc.independence_test, a, b, method="asymptotic"),
        partial(chi_squared_test, a, b),
    )
    yield Row(f"independence_test, asymptotic, {size}", *calls, "NumPy and `chi2.sf`", goal)


def estimates(x: np.ndarray) -> Iterator[Row]:
    size = f"n = {len(x):,}"
    calls = partial(sc.estimate, sc.vonmises, x), partial(scipy_aic, stats.vonmises, x)
    yield Row(f"estimate, vonmises, {size}", *calls, "SciPy's `fit` and `nnlf`")
    yield Row(
        f"confidence_interval, vonmises, {size}",
        lambda: sc.estimate(sc.vonmises, x).confidence_interval(),
        partial(scipy_profile, x),
        "SciPy's `fit` in `brentq`",
    )
    yield Row(
        f"compare, vonmises and wrapcauchy, {size}",
        partial(sc.compare, x, [sc.vonmises, sc.wrapcauchy]),
        lambda: [scipy_aic(family, x) for family in (stats.vonmises, stats.wrapcauchy)],
        "SciPy's `fit` and `nnlf`",
    )


def resampling(rng: np.random.Generator) -> Iterator[Row]:
    for n, count, goal in (30, 999, 2), (300, 999, 8), (10_000, 99, 2):
        x = sc.vonmises.rvs(2.0, loc=0.3, size=n, random_state=rng)
        options = {"known_params": {"scale": 1}, "statistic": "ks", "n_mc_samples": count}
        yield Row(
            f"goodness_of_fit, vonmises, {count} resamples of {n:,}",
            partial(sc.goodness_of_fit, sc.vonmises, x, n_resamples=count, rng=rng),
            partial(stats.goodness_of_fit, stats.vonmises, x, rng=rng, **options),
            goal=goal,
        )
    four = rng.vonmises(0, 2, (500, 4)) + rng.vonmises(0, 2, (500, 1))
    test = partial(sc.goodness_of_fit, sc.torus_joint, four, sc.tree_copula, sc.vonmises, rng=rng)
    yield Row("goodness_of_fit, a tree of four angles, n = 500", test)
    fine = sc.vonmises.rvs(2.0, size=100_000, random_state=rng).round(4)
    yield Row(
        "estimate and its table, vonmises, n = 100,000 in steps of 1e-4",
        lambda: str(sc.estimate(sc.vonmises, fine, resolution=1e-4)),
    )
    for n in 30, 3000:
        a, b = sc.vonmises.rvs(2.0, size=(2, n), random_state=rng)
        ours = partial(sc.independence_test, a, b, method="permutation", n_resamples=999, rng=rng)
        peer = partial(shuffle_test, a, b, 999, rng)
        unshuffled = partial(sc.independence_test, a, b, method="asymptotic")
        floor = "the checks and the statistic", unshuffled
        yield Row(f"independence_test, 999 shuffles of {n:,}", ours, peer, NUMPY, floor=floor)


def rows(rng: np.random.Generator) -> Iterator[Row]:
    """Time the inference functions beside SciPy, pycircstat2 and plain NumPy."""
    for n in (100, MILLION):
        a, b = sc.vonmises.on(0, 2 * np.pi).rvs(2.0, loc=2.5, size=(2, n), random_state=rng)
        yield from summaries(a)
        yield from association(a, b)
        yield from estimates(a[:100_000])
    yield from resampling(rng)


if __name__ == "__main__":
    main(rows)
