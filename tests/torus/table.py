"""One row for each kind of law on the torus: a Hypothesis strategy for frozen laws of that kind."""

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

COPULAS = {
    "wehrly_johnson": st.builds(sc.wehrly_johnson_copula, bindings, signs),
    "trivariate": trivariate_weights.map(trivariate_from_weights),
}
LAWS = {
    "kato_pewsey": st.builds(
        sc.kato_pewsey, pairs, st.tuples(lengths, lengths), st.floats(-0.5, 0.5)
    ),
    "bivariate_vonmises": st.builds(
        sc.bivariate_vonmises, pairs, st.tuples(kappas, kappas), st.tuples(pulls, pulls)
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
