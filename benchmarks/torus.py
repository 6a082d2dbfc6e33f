"""Speed on the torus, beside the papers' formulas in NumPy. Run ``python -m benchmarks.torus``."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import stats

import scipy_circular as sc

from . import torus_plain as plain
from .timing import VECTOR_TAN, Row, main

TAU = 2 * np.pi
SIZES = {"a point": None, "100 points": 100, "1e4 points": 10**4, "1e6 points": 10**6}


def random_couplings(rng, dim, margin=0.02):
    """Return attracting couplings for which c1 = 1 is `margin` above the bound."""
    rho = -np.triu(rng.uniform(0.1, 1, (dim, dim)), 1)
    return (rho + rho.T) / (2 * (1 + margin) * abs(rho).sum())


def checked(work, ours, peer, peer_name, goal=2.0) -> Row:
    np.testing.assert_allclose(ours(), peer(), rtol=1e-3, atol=1e-9, err_msg=work)
    return Row(work, ours, peer, peer_name, goal)


def densities(name, family, parameters, formula, rng, goal=2) -> Iterator[Row]:
    law = family(*parameters)
    for label, size in SIZES.items():
        x, target = law.rvs(size, rng), goal if size == 10**6 and VECTOR_TAN else 2
        ours, peer = partial(law.pdf, x), partial(formula, x)
        yield checked(f"{name}.pdf, {label}", ours, peer, "formula", target)
    x = law.rvs(10**5, rng)
    peer = partial(formula, x)
    ours = partial(family.pdf, x, *parameters)
    yield checked(f"{name}.pdf, 1e5 points, not frozen", ours, peer, "formula")
    ours = partial(law.logpdf, x)
    yield checked(f"{name}.logpdf, 1e5 points", ours, lambda: np.log(peer()), "formula")
    degrees = law.on(0, 360)
    ours = partial(degrees.pdf, degrees.rvs(10**5, rng))
    yield Row(f"{name}.pdf, 1e5 points, degrees", ours, peer, "formula")


def draws(name, law, recipe, rng) -> Iterator[Row]:
    for label, size in SIZES.items():
        ours, peer = partial(law.rvs, size, rng), partial(recipe, rng, size)
        yield Row(f"{name}.rvs, {label}", ours, peer, "complex recipe", 3 if size == 10**6 else 2)


def methods(name, law, formula, low, rng) -> Iterator[Row]:
    """Time the other methods beside the coarsest grid whose mass is right to 8 digits."""
    grids = (plain.OnAGrid(formula, law.dim, low, nodes) for nodes in range(16, 400, 8))
    grid = next(g for g in grids if abs(g.trig_moment(np.zeros(law.dim)) - 1) < 1e-8)
    lower, x = low + rng.uniform(0, 3, law.dim), law.rvs(1000, rng)
    arguments = {"prob": (lower, lower + 2), "cdf": (lower + 2,), "entropy": (), "corr": ()}
    arguments["trig_moment"] = (np.array([1, -1, 0, 0][: law.dim]),)
    known = [*range(law.dim - 1)]
    calls = {m: [partial(getattr(o, m), *a) for o in (law, grid)] for m, a in arguments.items()}
    calls["cdf, 100 points"] = [partial(law.cdf, x[:100]), lambda: [*map(grid.cdf, x[:100])]]
    calls["mode"] = [lambda o=o: law.pdf(o.mode()) for o in (law, grid)]
    calls["marginal, with its pdf at 1000 points"] = [
        lambda: law.marginal(known).pdf(x[:, :-1].squeeze()),
        partial(grid.marginal_pdf, x[:, :-1]),
    ]
    calls["conditional, with its pdf at 1000 points"] = [
        lambda: law.conditional({j: x[:, j] for j in known}).pdf(x[:, -1]),
        partial(grid.conditional_pdf, x),
    ]
    if law.dim > 3:
        del calls["cdf, 100 points"]  # The grid would take seconds.
    for method, pair in calls.items():
        yield checked(f"{name}.{method}", *pair, f"a grid of {len(grid.axis)} nodes an axis")


def kato_pewsey(rng) -> Iterator[Row]:
    name, p = "kato_pewsey", (*rng.uniform(-3, 3, 2).tolist(), *rng.uniform(0.2, 0.7, 3).tolist())
    parameters, formula = (p[:2], p[2:4], p[4]), lambda x: plain.kato_pewsey_pdf(x, *p)
    law = sc.kato_pewsey(*parameters)
    yield from densities(name, sc.kato_pewsey, parameters, formula, rng, 5)
    yield from draws(name, law, lambda *how: plain.kato_pewsey_draws(*how, *p), rng)
    yield from methods(name, law, formula, -np.pi, rng)
    clusters = rng.uniform(-3, 3, (3, 2))[rng.integers(3, size=700)] + rng.normal(0, 0.5, (700, 2))
    samples = {"700": law.rvs(700, rng), "1e5": law.rvs(10**5, rng), "700 in clusters": clusters}
    for label, x in samples.items():
        ours, peer = partial(sc.kato_pewsey.fit, x), partial(plain.kato_pewsey_fit, x)
        yield Row(f"{name}.fit, n = {label}", ours, peer, "2 L-BFGS-B starts", 3)


def trivariate(rng) -> Iterator[Row]:
    name, w = "trivariate_copula", np.array([1.0, *rng.uniform(-0.4, -0.2, 2)])
    rho = (w[[0, 0, 1]] * w[[1, 2, 2]]).tolist()
    law, formula = sc.trivariate_copula(*rho), lambda u: plain.trivariate_pdf(u, *rho)
    psi = law.trig_moment([1, -1, 0]).real
    yield from densities(name, sc.trivariate_copula, rho, formula, rng, 5)
    yield from draws(name, law, lambda *how: plain.trivariate_draws(*how, w, psi), rng)
    yield from methods(name, law, formula, 0.0, rng)
    u = law.rvs(1000, rng)
    ours, peer = partial(sc.trivariate_copula.fit, u), partial(plain.trivariate_fit, u)
    yield Row(f"{name}.fit, n = 1000", ours, peer, "15 L-BFGS-B starts", 10)


def torus_copula(rng) -> Iterator[Row]:
    ten, points = random_couplings(rng, 10), rng.uniform(0, TAU, (65_536, 10))
    for work, ours in [
        ("freezing", lambda: sc.torus_copula(ten, 1.0)),
        ("10,000 draws", partial(sc.torus_copula(ten, 1.0).rvs, 10_000, rng)),
    ]:
        peer = partial(plain.denominator, points, ten)
        yield Row(f"torus_copula, d = 10, {work}", ours, peer, "10 times D on 65,536", 1, 0.1)

    name, rho = "torus_copula (d = 4)", random_couplings(rng, 4, margin=0.2)
    law, total = sc.torus_copula(rho, 1.0), TAU**4 * plain.grid_normaliser(rho)

    def formula(u):
        return 1 / (total * plain.denominator(u, rho))

    yield from densities(name, sc.torus_copula, (rho, 1.0), formula, rng)
    yield from methods(name, law, formula, 0.0, rng)
    ours, peer = partial(sc.torus_copula, rho, 1.0), partial(plain.grid_normaliser, rho)
    yield Row(f"{name}, freezing", ours, peer, "trapezoid rule")
    yield rejection(name, law, formula, rng)
    u = law.rvs(1000, rng)
    ours, peer = partial(sc.torus_copula.fit, u), partial(plain.copula_fit, u)
    yield Row(f"{name}.fit, n = 1000", ours, peer, "SLSQP")


def rejection(name, law, formula, rng) -> Row:
    top = law.pdf(law.mode())
    peer = partial(plain.by_rejection, rng, 10_000, law.dim, lambda x: formula(x) / top)
    return Row(f"{name}.rvs, 1e4 points", partial(law.rvs, 10_000, rng), peer, "rejection")


def bivariate_vonmises(rng) -> Iterator[Row]:
    name, p = (
        "bivariate_vonmises",
        (*rng.uniform(-3, 3, 2).tolist(), *rng.uniform(1, 4, 3).tolist()),
    )
    parameters = p[:2], p[2:4], [[0, 0], [0, p[4]]]
    law, formula = sc.bivariate_vonmises(*parameters), lambda x: plain.sine_model_pdf(x, *p)
    yield from densities(name, sc.bivariate_vonmises, parameters, formula, rng)
    yield from methods(name, law, formula, -np.pi, rng)
    yield rejection(name, law, formula, rng)
    for size in 700, 100_000:
        x = law.rvs(size, rng)
        ours, peer = partial(sc.bivariate_vonmises.fit, x), partial(plain.sine_model_fit, x)
        yield Row(f"{name}.fit, n = {size:,}", ours, peer, "2 L-BFGS-B starts")


def copula_and_joint(rng) -> Iterator[Row]:
    xi, kappa = rng.uniform(0.3, 0.7), rng.uniform(1, 3)
    copula, speed = sc.wehrly_johnson_copula(sc.wrapcauchy(xi)), stats.weibull_min(2, scale=8)
    binding, direction = stats.wrapcauchy(xi), stats.vonmises(kappa)

    def copula_pdf(u):
        return binding.pdf((u[..., 1] - u[..., 0]) % TAU) / TAU

    def joint_pdf(x):
        angle, v = x.T
        lag = TAU * ((speed.cdf(v) - direction.cdf(angle) + 0.5) % 1)
        return TAU * binding.pdf(lag) * direction.pdf(angle) * speed.pdf(v)

    def joint_fit(x):
        (kappa, mu, _), weibull = (
            stats.vonmises.fit(x[:, 0]),
            stats.weibull_min.fit(x[:, 1], floc=0),
        )
        u, v = stats.vonmises.cdf(x[:, 0], kappa, mu), stats.weibull_min.cdf(x[:, 1], *weibull)
        return [stats.wrapcauchy.fit(TAU * ((v - q * u) % 1), fscale=1) for q in (1, -1)]

    name, parameters = "wehrly_johnson_copula", (copula, [sc.vonmises(kappa), speed])
    yield from densities(name, sc.wehrly_johnson_copula, [copula.binding], copula_pdf, rng)
    yield from methods(name, copula, copula_pdf, 0.0, rng)
    yield rejection(name, copula, copula_pdf, rng)
    yield from densities("torus_joint", sc.torus_joint, parameters, joint_pdf, rng)
    x, marginals = (
        sc.torus_joint(*parameters).rvs(1000, rng),
        [sc.vonmises, (speed.dist, {"floc": 0})],
    )
    ours = partial(sc.torus_joint.fit, x, sc.wehrly_johnson_copula, marginals)
    yield Row("torus_joint.fit, n = 1000", ours, partial(joint_fit, x), "SciPy, in two stages")


def rows(rng: np.random.Generator) -> Iterator[Row]:
    """Time the laws on the torus beside the papers' formulas in plain NumPy."""
    for family in kato_pewsey, trivariate, torus_copula, bivariate_vonmises, copula_and_joint:
        yield from family(rng)


if __name__ == "__main__":
    main(rows)
