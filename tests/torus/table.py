"""One row for each kind of law on the torus, derived ones included: a strategy for frozen laws.

These are mild enough for a plain grid to integrate. `test_toolkit_torus.py` covers sharp ones.
"""

import numpy as np
from hypothesis import strategies as st

import scipy_circular as sc

angles = st.floats(-7, 7)
lengths = st.floats(0, 0.5)
pairs = st.tuples(angles, angles)
kappas = st.floats(0, 4)
pulls = st.tuples(st.floats(-2, 2), st.floats(-2, 2))
signs = st.sampled_from([1, -1])
windows = st.sampled_from([(-np.pi, np.pi), (0, 2 * np.pi), (0, 360), (-6, 18)])
seeds = st.integers(0, 2**32 - 1)


def trivariate_from_weights(w):
    return sc.trivariate_copula(w[0] * w[1], w[0] * w[2], w[1] * w[2])


spokes = st.builds(lambda size, sign: size * sign, st.floats(0.02, 0.3), signs)
trivariate_weights = st.tuples(st.just(1.0), spokes, spokes).flatmap(st.permutations)
bindings = st.one_of(
    st.builds(sc.circcauchy, lengths, angles),
    st.builds(sc.vonmises.on(0, 360), st.floats(0, 4), st.floats(0, 360)),
    st.builds(lambda loc: sc.vonmises(2, loc).transform(sc.Mobius(beta=0.2j)), angles),
)


@st.composite
def torus_copulas(draw, dim):
    rho = np.zeros((dim, dim))
    rho[np.triu_indices(dim, 1)] = draw(st.tuples(*[st.floats(-1, 1)] * (dim * (dim - 1) // 2)))
    return sc.torus_copula(rho + rho.T, 0.01 + 2 * abs(rho).sum() * draw(st.floats(1.3, 3)))


@st.composite
def trees(draw, edges, lags=bindings):
    """Each edge runs either way."""
    pairs = [sc.wehrly_johnson_copula(draw(lags), draw(signs)) for _ in edges]
    return sc.tree_copula([edge[:: draw(signs)] for edge in edges], pairs)


cauchy_lags = st.builds(sc.circcauchy, st.floats(0, 0.3), angles)
STAR = [(0, 1), (1, 2), (1, 3)]
COPULAS = {
    "torus_copula 2": torus_copulas(2),
    "torus_copula 3": torus_copulas(3),
    "torus_copula 4": torus_copulas(4),
    "marginal of torus_copula": torus_copulas(4).map(lambda law: law.marginal([3, 0, 1])),
    "wehrly_johnson": st.builds(sc.wehrly_johnson_copula, bindings, signs),
    "trivariate": trivariate_weights.map(trivariate_from_weights),
}
circular_marginals = st.one_of(
    st.builds(sc.circcauchy, st.floats(0, 0.25), angles),
    st.builds(sc.vonmises.on(0, 360), st.floats(0, 0.7), st.floats(0, 360)),
    st.builds(lambda loc: sc.vonmises(0.3, loc).transform(sc.Mobius(beta=0.1j)), angles),
)


def joints(copulas):
    def with_marginals(copula):
        parts = (st.tuples(*[part] * copula.dim) for part in (circular_marginals, signs, angles))
        return st.builds(sc.torus_joint, st.just(copula), *parts)

    return copulas.flatmap(with_marginals)


kato_pewseys = st.builds(sc.kato_pewsey, pairs, st.tuples(lengths, lengths), st.floats(-0.5, 0.5))
products = st.builds(sc.product, bindings, circular_marginals)


def mixtures(first, second):
    def mixed(a, b, share):
        return sc.mixture([a.on(0, 360), b.on(0, 360)], weights=[share, 1 - share])

    return st.builds(mixed, first, second, st.floats(0.05, 0.95))


LAWS = {
    "product 2": products,
    "product 3": st.builds(sc.product, circular_marginals, circular_marginals, circular_marginals),
    "mixture 2": mixtures(kato_pewseys, products),
    "mixture 3": mixtures(COPULAS["trivariate"], COPULAS["torus_copula 3"]),
    "tree 3": trees([(0, 2), (2, 1)]),
    "tree 4": trees(STAR, cauchy_lags),
    "leaves of a tree": trees(STAR, cauchy_lags).map(lambda law: law.marginal([3, 0, 2])),
    "conditional of a tree": st.builds(
        lambda law, u: law.conditional({0: u[0], 5: u[1]}).marginal([2, 1]),
        trees([*STAR, (3, 4), (4, 5)], cauchy_lags),
        pairs,
    ),
    "kde": st.builds(
        lambda rows, kappa: sc.kde(sc.wrap(rows), low=-np.pi, high=np.pi, bandwidth=kappa),
        st.lists(pairs, min_size=1, max_size=5),
        st.tuples(kappas, kappas),
    ),
    "joint 2": joints(COPULAS["wehrly_johnson"]),
    "joint 3": joints(COPULAS["trivariate"]),
    "conditional of a joint": st.builds(
        lambda law, x: law.conditional({1: x}), joints(COPULAS["trivariate"]), angles
    ),
    "kato_pewsey": kato_pewseys,
    "bivariate_vonmises": st.builds(
        sc.bivariate_vonmises, pairs, st.tuples(kappas, kappas), st.tuples(pulls, pulls)
    ),
    "conditional of torus_copula": st.builds(
        lambda law, u: law.conditional({0: u[0], 2: u[1]}), torus_copulas(4), pairs
    ),
    "marginal of a conditional": st.builds(
        lambda law, u: law.conditional({1: u}).marginal([2, 0]), torus_copulas(4), angles
    ),
    **COPULAS,
}


def grid(low, high, count, dim):
    """Return the midpoint rule's points, of shape (count, ..., count, dim), and a cell's size."""
    axis = low + (np.arange(count) + 0.5) * (high - low) / count
    return np.stack(np.meshgrid(*[axis] * dim, indexing="ij"), -1), ((high - low) / count) ** dim


def gauss_box(pdf, lower, upper, order):
    nodes, weights = np.polynomial.legendre.leggauss(order)
    half = 0.5 * (np.asarray(upper) - lower)
    axes = [start + h * (nodes + 1) for start, h in zip(lower, half, strict=True)]
    values = pdf(np.stack(np.meshgrid(*axes, indexing="ij"), -1))
    for h in half:
        values = h * (values @ weights)
    return values
