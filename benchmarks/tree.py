"""Speed of tree copulas and joint laws, on simulated data. Run ``python -m benchmarks.tree``."""

import itertools
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import minimize

import scipy_circular as sc

from .timing import Row, main
from .torus_plain import lags

TAU = 2 * np.pi
BOUND = sc.wehrly_johnson_copula
HEADLINES = ["tree_copula.fit, d = 100, n = 10,000"]


def random_links(rng, dim):
    """Return (parent, child, q, xi, loc) for each edge, with parents first."""
    return [
        (
            int(rng.integers(k)),
            k,
            int(rng.choice([1, -1])),
            rng.uniform(0.5, 0.9),
            rng.uniform(0, 6),
        )
        for k in range(1, dim)
    ]


def frozen(links):
    pairs = [BOUND(sc.circcauchy(xi, loc), q) for _, _, q, xi, loc in links]
    return sc.tree_copula([link[:2] for link in links], pairs)


def cauchy_pdf(x, xi, loc):
    return (1 - xi * xi) / TAU / (1 + xi * xi - 2 * xi * np.cos(x - loc))


def plain_pdf(links, u):
    density = np.full(len(u), 1 / TAU)
    for j, k, q, xi, loc in links:
        density *= cauchy_pdf(u[:, k] - q * u[:, j], xi, loc)
    return density


def plain_draws(links, rng, size):
    u = np.empty((len(links) + 1, size))
    u[0] = rng.uniform(0, TAU, size)
    for j, k, q, xi, loc in links:
        lag = 2 * np.arctan((1 - xi) / (1 + xi) * np.tan(rng.uniform(-np.pi / 2, np.pi / 2, size)))
        u[k] = (q * u[j] + loc + lag) % TAU
    return u.T


def plain_joint_fit(x):
    """Maximise the whole likelihood of two Cauchy marginals and a Cauchy lag, for each sign."""

    def depth(p, q):
        xi, loc = np.tanh(p[:3]), p[3:]
        u = 2 * np.arctan((1 + xi[:2]) / (1 - xi[:2]) * np.tan((x - loc[:2]) / 2))
        lag = cauchy_pdf(u[:, 1] - q * u[:, 0], xi[2], loc[2])
        return -np.log(TAU * lag * cauchy_pdf(x, xi[:2], loc[:2]).prod(axis=1)).mean()

    means = np.exp(1j * x).mean(axis=0)
    start = [*np.arctanh(abs(means)), 0.3, *np.angle(means), 0.0]
    return min(minimize(depth, start, (q,), "L-BFGS-B").fun for q in (1, -1))


def rows(rng: np.random.Generator) -> Iterator[Row]:
    """Time tree copulas and joint laws beside plain NumPy, and beside loops over our pairs."""
    for dim, size in (100, 10**4), (50, 10**4), (100, 5000):
        u = frozen(random_links(rng, dim)).rvs(size, rng)
        edges = list(itertools.combinations(range(dim), 2))
        yield Row(
            f"tree_copula.fit, d = {dim}, n = {size:,}",
            partial(sc.tree_copula.fit, u),
            lambda u=u, edges=edges: [BOUND.fit(u[:, edge]) for edge in edges[::25]],
            "a loop of pair fits",
            10 if (dim, size) == (100, 10**4) else 2,
            peer_share=len(edges[::25]) / len(edges),
        )

    links = random_links(rng, 10)
    u, name = frozen(links).rvs(10**6, rng), "d = 10, 1e6 points"
    calls = lambda: frozen(links).pdf(u), partial(plain_pdf, links, u)
    yield Row(f"tree_copula.pdf, {name}", *calls, "formula", rtol=1e-9)
    calls = lambda: frozen(links).rvs(10**6, rng), partial(plain_draws, links, rng, 10**6)
    yield Row(f"tree_copula.rvs, {name}", *calls, "a recipe in NumPy", floor=lags(rng, 9, 10**6))

    pair = sc.kato_pewsey((1, -2), (0.5, 0.7), -0.6).rvs(1000, rng)
    calls = partial(sc.torus_joint(BOUND, sc.circcauchy).fit, pair), partial(plain_joint_fit, pair)
    yield Row("torus_joint, whole likelihood, d = 2, n = 1000", *calls, "2 L-BFGS-B starts")

    law = sc.torus_joint(frozen(random_links(rng, 12)), [sc.vonmises(1.5, j) for j in range(12)])
    x = law.rvs(1092, rng)
    family = sc.torus_joint(sc.tree_copula, sc.vonmises)
    yield Row("torus_joint of a tree, whole likelihood, d = 12, n = 1092", partial(family.fit, x))

    def intervals(table):
        return law.conditional({j: table[..., j] for j in range(1, 12)}).interval(0.9)

    calls = partial(intervals, x), lambda: [intervals(row) for row in x[:12]]
    yield Row("its conditional intervals, 1092 rows", *calls, "one by one", peer_share=12 / 1092)


if __name__ == "__main__":
    main(rows)
