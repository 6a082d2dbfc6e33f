"""Speed on the torus, beside the papers' formulas in NumPy. Run ``python -m benchmarks.torus``."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

import numpy as np
from scipy import special, stats
from scipy.optimize import minimize

import scipy_circular as sc

from .timing import Row, main

TAU = 2 * np.pi
SIZES = {"a point": None, "100 points": 100, "1e6 points": 1_000_000}


def kato_pewsey_pdf(x, mu1, mu2, xi1, xi2, rho):
    r, a, b, c = abs(rho), 1 + xi1**2, 1 + xi2**2, 1 + rho**2
    d1, d2 = x[..., 0] - mu1, x[..., 1] - mu2
    cos1, cos2, shrink = np.cos(d1), np.cos(d2), (1 - xi1**2) * (1 - xi2**2)
    return (1 - rho**2) * shrink / TAU**2 / (
        a * b * c - 8 * r * xi1 * xi2
        - (2 * c * xi1 * b - 4 * r * a * xi2) * cos1
        - (2 * c * xi2 * a - 4 * r * b * xi1) * cos2
        - (2 * r * a * b - 4 * c * xi1 * xi2) * cos1 * cos2
        - 2 * rho * shrink * np.sin(d1) * np.sin(d2)
    )  # fmt: skip


def cauchy_from_uniform(z, phi):
    return (z + phi) / (1 + np.conj(phi) * z)


def kato_pewsey_draws(rng, size, mu1, mu2, xi1, xi2, rho):
    u, w = np.exp(1j * rng.uniform(0, TAU, (2, size or 1)))
    v = (u if rho > 0 else u.conj()) * cauchy_from_uniform(w, abs(rho))
    pair = (
        cauchy_from_uniform(u, xi1) * np.exp(1j * mu1),
        cauchy_from_uniform(v, xi2) * np.exp(1j * mu2),
    )
    return np.angle(np.column_stack(pair))


def best_of(depth: Callable, starts, bounds) -> float:
    return min(minimize(depth, start, method="L-BFGS-B", bounds=bounds).fun for start in starts)


def kato_pewsey_fit(x):
    first = np.exp(1j * x).mean(axis=0)
    starts = [[*np.angle(first), *abs(first), rho] for rho in (0.5, -0.5)]
    bounds = [(None, None)] * 2 + [(0, 0.999)] * 2 + [(-0.999, 0.999)]
    return best_of(lambda p: -np.log(kato_pewsey_pdf(x, *p)).sum(), starts, bounds)


def trivariate_pdf(u, a, b, c):
    squares = a * b / c, a * c / b, b * c / a
    top = np.sqrt(sum(s * s for s in squares) - 2 * (a * a + b * b + c * c)) / TAU**3
    u1, u2, u3 = u.T
    return top / (
        sum(squares) + 2 * (a * np.cos(u1 - u2) + b * np.cos(u1 - u3) + c * np.cos(u2 - u3))
    )


def trivariate_draws(rng, size, w, psi):
    z1, z2, z3 = np.exp(1j * rng.uniform(0, TAU, (3, size or 1)))
    z2 = cauchy_from_uniform(z2, psi * z1)
    phi = -(w[0] * z1 + w[1] * z2) / w[2]
    z3 = cauchy_from_uniform(z3, np.where(abs(phi) < 1, phi, 1 / phi.conj()))
    return np.angle(np.column_stack([z1, z2, z3])) % TAU


@np.errstate(invalid="ignore")  # The search passes through couplings of zero.
def trivariate_fit(u):
    def depth(hub, edges):
        w = np.insert([edges[0] + edges[1], edges[0] - edges[1]], hub, 2.0)
        return -np.log(trivariate_pdf(u, w[0] * w[1], w[0] * w[2], w[1] * w[2])).sum()

    starts = [(0.5, 0.1), (-0.5, 0.1), (0.1, 0.5), (0.1, -0.5), (0.2, 0.1)]
    return min(best_of(partial(depth, hub), starts, [(-0.99, 0.98)] * 2) for hub in range(3))


def denominator(u, rho, c1=1.0):
    pairs = combinations(range(len(rho)), 2)
    return c1 + 2 * sum(rho[j, k] * np.cos(u[..., j] - u[..., k]) for j, k in pairs)


def sine_model_pdf(x, mu1, mu2, kappa1, kappa2, lam):
    t = np.arange(64) * (TAU / 64)
    total = np.mean(np.exp(kappa1 * np.cos(t)) * special.i0(np.hypot(kappa2, lam * np.sin(t))))
    d1, d2 = x[..., 0] - mu1, x[..., 1] - mu2
    exponent = kappa1 * np.cos(d1) + kappa2 * np.cos(d2) + lam * np.sin(d1) * np.sin(d2)
    return np.exp(exponent) / (TAU**2 * total)


def sine_model_fit(x):
    starts = [[*np.angle(np.exp(1j * x).mean(axis=0)), 1, 1, lam] for lam in (1, -1)]
    bounds = [(None, None)] * 2 + [(0, 200)] * 2 + [(-200, 200)]
    return best_of(lambda p: -np.log(sine_model_pdf(x, *p)).sum(), starts, bounds)


def by_rejection(rng, size, dim, relative_density):
    kept, count = [], 0
    while count < size:
        u = rng.uniform(0, TAU, (min(10 * size, 100_000), dim))
        kept.append(u[rng.random(len(u)) < relative_density(u)])
        count += len(kept[-1])
    return np.vstack(kept)[:size]


def grid_normaliser(rho):
    axis = np.arange(64) * (TAU / 64)
    return np.mean(1 / denominator(np.stack(np.meshgrid(0, axis, axis, axis), axis=-1), rho))


def random_couplings(rng, dim):
    """Attracting couplings with c1 = 1 only 2% above the bound, the hardest case for draws."""
    rho = -np.triu(rng.uniform(0.1, 1, (dim, dim)), 1)
    return (rho + rho.T) / (2.04 * abs(rho).sum())


def densities(name, law, formula, rng, goal=2) -> Iterator[Row]:
    for label, size in SIZES.items():
        x = law.rvs(size, rng)
        np.testing.assert_allclose(law.pdf(x), formula(x), rtol=1e-3)
        target = goal if size == 1_000_000 else 2
        yield Row(
            f"{name}.pdf, {label}", partial(law.pdf, x), partial(formula, x), "formula", target
        )


def draws(name, law, recipe, rng) -> Iterator[Row]:
    for label, size in SIZES.items():
        ours, peer = partial(law.rvs, size, rng), partial(recipe, rng, size)
        yield Row(f"{name}.rvs, {label}", ours, peer, "complex recipe", 3 if size == 10**6 else 2)


def rows(rng: np.random.Generator) -> Iterator[Row]:
    """Time the laws on the torus beside the papers' formulas in plain NumPy."""
    p = (*rng.uniform(-3, 3, 2).tolist(), *rng.uniform(0.2, 0.7, 3).tolist())
    law = sc.kato_pewsey(p[:2], p[2:4], p[4])
    yield from densities("kato_pewsey", law, lambda x: kato_pewsey_pdf(x, *p), rng, 5)
    yield from draws("kato_pewsey", law, lambda *how: kato_pewsey_draws(*how, *p), rng)
    clusters = rng.uniform(-3, 3, (3, 2))[rng.integers(3, size=700)] + rng.normal(0, 0.5, (700, 2))
    samples = {"700": law.rvs(700, rng), "1e5": law.rvs(10**5, rng), "700 in clusters": clusters}
    for label, x in samples.items():
        ours, peer = partial(sc.kato_pewsey.fit, x), partial(kato_pewsey_fit, x)
        yield Row(f"kato_pewsey.fit, n = {label}", ours, peer, "2 L-BFGS-B starts", 3)

    w = np.array([1.0, *rng.uniform(-0.45, -0.2, 2)])
    rho = (w[[0, 0, 1]] * w[[1, 2, 2]]).tolist()
    law = sc.trivariate_copula(*rho)
    psi = law.trig_moment([1, -1, 0]).real
    yield from densities("trivariate_copula", law, lambda u: trivariate_pdf(u, *rho), rng, 5)
    yield from draws("trivariate_copula", law, lambda *how: trivariate_draws(*how, w, psi), rng)
    u = law.rvs(1000, rng)
    ours, peer = partial(sc.trivariate_copula.fit, u), partial(trivariate_fit, u)
    yield Row("trivariate_copula.fit, n = 1000", ours, peer, "15 L-BFGS-B starts", 10)

    ten, points = random_couplings(rng, 10), rng.uniform(0, TAU, (65_536, 10))
    for work, ours in [
        ("freezing", lambda: sc.torus_copula(ten, 1.0)),
        ("10,000 draws", partial(sc.torus_copula(ten, 1.0).rvs, 10_000, rng)),
    ]:
        peer = partial(denominator, points, ten)
        yield Row(f"torus_copula, d = 10, {work}", ours, peer, "10 times D on 65,536", 1, 0.1)
    four = random_couplings(rng, 4)
    law, total = sc.torus_copula(four, 1.0), TAU**4 * grid_normaliser(four)
    yield from densities(
        "torus_copula (d = 4)", law, lambda u: 1 / (total * denominator(u, four)), rng
    )
    ours, peer = partial(sc.torus_copula, four, 1.0), partial(grid_normaliser, four)
    yield Row("torus_copula, d = 4, freezing", ours, peer, "trapezoid rule")
    peer = partial(by_rejection, rng, 10_000, 4, lambda u: 0.0196 / denominator(u, four))
    yield Row("torus_copula, d = 4, 10,000 draws", partial(law.rvs, 10_000, rng), peer, "rejection")

    q = (*p[:2], *rng.uniform(1, 4, 3).tolist())
    law = sc.bivariate_vonmises(q[:2], q[2:4], [[0, 0], [0, q[4]]])
    yield from densities("bivariate_vonmises", law, lambda x: sine_model_pdf(x, *q), rng)
    top = law.pdf(law.mode())
    peer = partial(by_rejection, rng, 10_000, 2, lambda x: sine_model_pdf(x, *q) / top)
    yield Row("bivariate_vonmises, 10,000 draws", partial(law.rvs, 10_000, rng), peer, "rejection")
    for size in 700, 100_000:
        x = law.rvs(size, rng)
        ours, peer = partial(sc.bivariate_vonmises.fit, x), partial(sine_model_fit, x)
        yield Row(f"bivariate_vonmises.fit, n = {size:,}", ours, peer, "2 L-BFGS-B starts")

    copula, speed = sc.wehrly_johnson_copula(sc.wrapcauchy(0.5)), stats.weibull_min(2, scale=8)
    binding, direction = stats.wrapcauchy(0.5), stats.vonmises(2)

    def copula_pdf(u):
        return binding.pdf((u[..., 1] - u[..., 0]) % TAU) / TAU

    def joint_pdf(x):
        angle, v = x.T
        lag = TAU * ((speed.cdf(v) - direction.cdf(angle) + 0.5) % 1)
        return TAU * binding.pdf(lag) * direction.pdf(angle) * speed.pdf(v)

    yield from densities("wehrly_johnson_copula", copula, copula_pdf, rng)
    yield from densities(
        "torus_joint", sc.torus_joint(copula, [sc.vonmises(2), speed]), joint_pdf, rng
    )


if __name__ == "__main__":
    main(rows)
