"""Speed on the torus, beside the papers' formulas in NumPy. Run ``python -m benchmarks.torus``."""

from collections.abc import Iterator
from functools import partial
from operator import methodcaller

import numpy as np
from scipy import stats

import scipy_circular as sc

from . import torus_plain as plain
from .timing import VECTOR_TAN, Row, goal_for, main

TAU = 2 * np.pi
SIZES = {"a point": None, "100 points": 100, "1e4 points": 10**4, "1e6 points": 10**6}
HEADLINES = [
    "kato_pewsey.pdf, 1e6 points",
    "kato_pewsey.fit, n = 700",
    "bivariate_vonmises.fit, n = 100,000",
]


def random_couplings(rng, dim, margin=0.02):
    """Return attracting couplings for which c1 = 1 is `margin` above the bound."""
    rho = -np.triu(rng.uniform(0.1, 1, (dim, dim)), 1)
    return (rho + rho.T) / (2 * (1 + margin) * abs(rho).sum())


def densities(
    name, family, parameters, build, rng, goal=2, log_formula=None, degree=TAU / 360
) -> Iterator[Row]:
    """`build` returns the peer's density. Both sides keep their normaliser, or neither does."""
    law, formula = family(*parameters), build()
    checked = partial(Row, peer_name="formula", rtol=1e-3)
    for label, size in SIZES.items():
        x, target = law.rvs(size, rng), goal if size == 10**6 and VECTOR_TAN else 2
        calls = partial(law.pdf, x), partial(formula, x)
        yield checked(f"{name}.pdf, {label}", *calls, goal=goal_for(size, "formula", target))
    x = law.rvs(10**5, rng)
    ours = partial(family.pdf, x, *parameters)
    yield checked(f"{name}.pdf, 1e5 points, not frozen", ours, lambda: build()(x))
    peer = partial(log_formula or (lambda x: np.log(formula(x))), x)
    yield checked(f"{name}.logpdf, 1e5 points", partial(law.logpdf, x), peer)
    degrees = law.on(0, 360)
    y = degrees.rvs(10**5, rng)
    calls = partial(degrees.pdf, y), lambda: formula(y * degree)
    yield Row(f"{name}.pdf, 1e5 points, degrees", *calls, "formula")


def draws(name, freeze, recipe, rng, goal=2, sizes=SIZES, floor=None) -> Iterator[Row]:
    for label, size in sizes.items():
        yield Row(
            f"{name}.rvs, {label}",
            lambda size=size: freeze().rvs(size, rng),
            partial(recipe, rng, size),
            "a recipe in NumPy",
            goal_for(size, "NumPy", goal if size == 10**6 else 2),
            floor=floor,
        )


def methods(name, freeze, build, low, rng) -> Iterator[Row]:
    """Time the other methods beside the coarsest grid whose mass is right to 8 digits.

    Both sides start from the parameters in every call. The calls are short, so they have no goal.
    """
    law = freeze()
    grids = (plain.OnAGrid(build(), law.dim, low, nodes) for nodes in range(16, 400, 8))
    nodes = next(len(g.axis) for g in grids if abs(g.trig_moment(np.zeros(law.dim)) - 1) < 1e-8)
    lower, x = low + rng.uniform(0, 3, law.dim), law.rvs(1000, rng)
    arguments = {"prob": (lower, lower + 2), "cdf": (lower + 2,), "entropy": (), "corr": ()}
    arguments["trig_moment"] = (np.array([1, -1, 0, 0][: law.dim]),)
    known = [*range(law.dim - 1)]
    calls = {method: [methodcaller(method, *args)] * 2 for method, args in arguments.items()}
    calls["cdf, 100 points"] = [methodcaller("cdf", x[:100]), lambda g: [*map(g.cdf, x[:100])]]
    calls["mode"] = [lambda either: either.pdf(either.mode())] * 2
    calls["marginal, with its pdf at 1000 points"] = [
        lambda law: law.marginal(known).pdf(x[:, :-1].squeeze()),
        methodcaller("marginal_pdf", x[:, :-1]),
    ]
    calls["conditional, with its pdf at 1000 points"] = [
        lambda law: law.conditional({j: x[:, j] for j in known}).pdf(x[:, -1]),
        methodcaller("conditional_pdf", x),
    ]
    if law.dim > 3:
        del calls["cdf, 100 points"]  # The grid would take seconds.
    for method, (ours, peer) in calls.items():
        yield Row(
            f"{name}.{method}",
            lambda ours=ours: ours(freeze()),
            lambda peer=peer: peer(plain.OnAGrid(build(), law.dim, low, nodes)),
            f"a grid of {nodes} nodes an axis",
            None,
            rtol=1e-3,
        )


def kato_pewsey(rng) -> Iterator[Row]:
    name, p = "kato_pewsey", (*rng.uniform(-3, 3, 2).tolist(), *rng.uniform(0.2, 0.7, 3).tolist())
    parameters, formula = (p[:2], p[2:4], p[4]), lambda x: plain.kato_pewsey_pdf(x, *p)
    freeze = partial(sc.kato_pewsey, *parameters)
    yield from densities(name, sc.kato_pewsey, parameters, lambda: formula, rng, 5)
    yield from draws(name, freeze, lambda *how: plain.kato_pewsey_draws(*how, *p), rng, 3)
    yield from methods(name, freeze, lambda: formula, -np.pi, rng)
    law = freeze()
    clusters = rng.uniform(-3, 3, (3, 2))[rng.integers(3, size=700)] + rng.normal(0, 0.5, (700, 2))
    samples = {"700": law.rvs(700, rng), "1e5": law.rvs(10**5, rng), "700 in clusters": clusters}
    for label, x in samples.items():
        ours, peer = partial(sc.kato_pewsey.fit, x), partial(plain.kato_pewsey_fit, x)
        yield Row(f"{name}.fit, n = {label}", ours, peer, "2 L-BFGS-B starts", 3)


def trivariate(rng) -> Iterator[Row]:
    name, w = "trivariate_copula", np.array([1.0, *rng.uniform(-0.4, -0.2, 2)])
    rho = (w[[0, 0, 1]] * w[[1, 2, 2]]).tolist()
    freeze = partial(sc.trivariate_copula, *rho)
    law = freeze()
    psi = law.trig_moment([1, -1, 0]).real

    def formula(u):
        return plain.trivariate_pdf(plain.lag_cosines(u), *rho)

    yield from densities(name, sc.trivariate_copula, rho, lambda: formula, rng, 5)
    yield from draws(name, freeze, lambda *how: plain.trivariate_draws(*how, w, psi), rng, 3)
    yield from methods(name, freeze, lambda: formula, 0.0, rng)
    u = law.rvs(1000, rng)
    ours, peer = partial(sc.trivariate_copula.fit, u), partial(plain.trivariate_fit, u)
    yield Row(f"{name}.fit, n = 1000", ours, peer, "15 L-BFGS-B starts", 10)


def torus_copula(rng) -> Iterator[Row]:
    ten = partial(sc.torus_copula, random_couplings(rng, 10), 1.0)
    yield Row("torus_copula (d = 10), normaliser", lambda: ten().pdf(np.zeros(10)))
    yield Row("torus_copula (d = 10).rvs, 1e4 points", lambda: ten().rvs(10_000, rng))

    name, rho = "torus_copula (d = 4)", random_couplings(rng, 4, margin=0.2)
    freeze, build = partial(sc.torus_copula, rho, 1.0), partial(plain.copula_pdf, rho)

    def rejection(rng, size):
        density = build()
        top = density(np.zeros(4))  # The couplings attract.
        return plain.by_rejection(rng, size, 4, lambda u: density(u) / top)

    yield from densities(name, sc.torus_copula, (rho, 1.0), build, rng)
    yield from methods(name, freeze, build, 0.0, rng)
    yield from draws(name, freeze, rejection, rng, sizes={"1e4 points": 10**4})
    u = freeze().rvs(1000, rng)
    ours, peer = partial(sc.torus_copula.fit, u), partial(plain.copula_fit, u)
    yield Row(f"{name}.fit, n = 1000", ours, peer, "SLSQP")


def bivariate_vonmises(rng) -> Iterator[Row]:
    name, family = "bivariate_vonmises", sc.bivariate_vonmises
    p = (*rng.uniform(-3, 3, 2).tolist(), *rng.uniform(1, 4, 3).tolist())
    parameters = p[:2], p[2:4], [[0, 0], [0, p[4]]]
    freeze = partial(family, *parameters)

    def build():
        logpdf = plain.sine_model_logpdf(*p)
        return lambda x: np.exp(logpdf(x))

    def recipe(rng, size):
        return plain.sine_model_draws(rng, size, *p)

    yield from densities(name, family, parameters, build, rng, 2, plain.sine_model_logpdf(*p))
    yield from methods(name, freeze, build, -np.pi, rng)
    yield from draws(name, freeze, recipe, rng, sizes={"1e4 points": 10**4})
    for size in 700, 100_000:
        x = freeze().rvs(size, rng)
        ours, peer = partial(family.fit, x), partial(plain.sine_model_fit, x)
        yield Row(f"{name}.fit, n = {size:,}", ours, peer, "2 L-BFGS-B starts")


def copula_and_joint(rng) -> Iterator[Row]:
    xi, kappa = rng.uniform(0.3, 0.7), rng.uniform(1, 3)
    copula, speed = sc.wehrly_johnson_copula(sc.wrapcauchy(xi)), stats.weibull_min(2, scale=8)
    direction = stats.vonmises(kappa)

    def binding_pdf(lag):
        return (1 - xi**2) / TAU / (1 + xi**2 - 2 * xi * np.cos(lag))

    def copula_pdf(u):
        return binding_pdf(u[..., 1] - u[..., 0]) / TAU

    def joint_pdf(x):
        angle, v = x.T
        lag = TAU * (speed.cdf(v) - direction.cdf(angle) + 0.5)
        return TAU * binding_pdf(lag) * direction.pdf(angle) * speed.pdf(v)

    def joint_fit(x):
        (kappa, mu, _), weibull = (
            stats.vonmises.fit(x[:, 0]),
            stats.weibull_min.fit(x[:, 1], floc=0),
        )
        u, v = stats.vonmises.cdf(x[:, 0], kappa, mu), stats.weibull_min.cdf(x[:, 1], *weibull)
        return [stats.wrapcauchy.fit(TAU * ((v - q * u) % 1), fscale=1) for q in (1, -1)]

    name, parameters = "wehrly_johnson_copula", (copula, [sc.vonmises(kappa), speed])
    family = sc.wehrly_johnson_copula

    def freeze():
        return family(sc.wrapcauchy(xi))

    def recipe(rng, size):
        u, t = TAU * rng.random(size), np.tan(np.pi * rng.random(size))
        return np.column_stack([u, (u + 2 * np.arctan((1 - xi) / (1 + xi) * t)) % TAU])

    yield from densities(name, family, [copula.binding], lambda: copula_pdf, rng)
    yield from methods(name, freeze, lambda: copula_pdf, 0.0, rng)
    floor = plain.lags(rng, 1, 10**4)
    yield from draws(name, freeze, recipe, rng, sizes={"1e4 points": 10**4}, floor=floor)
    yield from densities(
        "torus_joint", sc.torus_joint, parameters, lambda: joint_pdf, rng, degree=[TAU / 360, 1]
    )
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
