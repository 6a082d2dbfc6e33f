"""What holds for every law on the torus, in every window."""

import pickle
from functools import reduce

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from scipy_circular import testing

from .table import COPULAS, LAWS, angles, gauss_box, grid, seeds, windows

NODES = {2: 200, 3: 64, 4: 26}
TOLERANCE = {2: 1e-9, 3: 1e-8, 4: 1e-6}


def for_every_law(test):
    def run(name, data):
        window = data.draw(windows)
        law = data.draw(LAWS[name]).on(*window)
        test(law, *window, np.random.default_rng(data.draw(seeds)))

    few = settings(max_examples=settings().max_examples // 5)
    return pytest.mark.parametrize("name", LAWS)(few(given(data=st.data())(run)))


def density(law, x):
    return law.pdf(x[..., 0] if x.shape[-1] == 1 else x)


@for_every_law
def test_mass_entropy_moments_mode_and_correlations_match_quadrature(law, low, high, rng):
    points, cell = grid(low, high, NODES[law.dim], law.dim)
    mass, tolerance = law.pdf(points) * cell, TOLERANCE[law.dim]
    assert_allclose(mass.sum(), 1, tolerance)
    assert_allclose(law.entropy(), -(mass * np.log(mass / cell)).sum(), atol=30 * tolerance)
    radians = grid(low, high, len(mass), 1)[0].ravel() * (2 * np.pi / (high - low))
    orders = rng.integers(-2, 3, (4, law.dim))
    orders[:2, 0] -= orders[:2].sum(axis=1)
    expected = [reduce(np.matmul, np.exp(1j * np.outer(p[::-1], radians)), mass) for p in orders]
    assert_allclose(law.trig_moment(orders), expected, atol=300 * tolerance)
    mode = law.mode()
    assert ((low <= mode) & (mode < high)).all()
    assert law.pdf(mode) >= mass.max() / cell * (1 - 1e-12)
    assert_correlations(law, radians, mass.sum(axis=tuple(range(1, law.dim - 1))).ravel())


def assert_correlations(law, radians, mass):
    """`mass` is that of the first and the last angle, on the square grid of these angles."""
    pairs = np.meshgrid(radians, radians, indexing="ij")
    a, b = (np.array([np.cos(x.ravel()), np.sin(x.ravel())]) for x in pairs)
    det = [np.linalg.det(np.einsum("in,jn", x * mass, y)) for x, y in [(a, b), (a, a), (b, b)]]
    cov = np.cov(np.vstack([a, b]), aweights=mass)
    product = np.linalg.solve(cov[:2, :2], cov[:2, 2:]) @ np.linalg.solve(cov[2:, 2:], cov[2:, :2])
    expected = {
        "fisher-lee": det[0] / np.sqrt(det[1] * det[2]),
        "jupp-mardia": np.trace(product),
        "johnson-wehrly": np.sqrt(abs(np.linalg.eigvals(product)).max()),
    }
    means = [(mass * x).sum(axis=1) for x in (a, b)]
    if min(np.hypot(*mean) for mean in means) > 1e-2:
        s, t = (m[0] * x[1] - m[1] * x[0] for m, x in zip(means, (a, b), strict=True))
        spread = np.sqrt((mass * s * s).sum() * (mass * t * t).sum())
        expected["jammalamadaka-sarma"] = (mass * s * t).sum() / spread
    for method, value in expected.items():
        # Another component may have no mean direction, which one method needs.
        pair = law.marginal([0, law.dim - 1]) if method == "jammalamadaka-sarma" else law
        found = pair.corr(method) if pair.dim == 2 else pair.corr(method)[0, -1]
        assert_allclose(found, value, atol=300 * TOLERANCE[law.dim], err_msg=method)


@for_every_law
def test_marginals_and_conditionals_match_the_density(law, low, high, rng):
    testing.check_marginals(law)
    testing.check_conditionals(law)


@for_every_law
def test_arrays_of_given_angles_give_one_law(law, low, high, rng):
    free = rng.integers(law.dim)
    known = [j for j in range(law.dim) if j != free]
    x = rng.uniform(low, high, (2, 2, law.dim))
    conditional = law.conditional({j: x[..., j] for j in known})
    expected = law.pdf(x) / density(law.marginal(known), x[..., known])
    assert_allclose(conditional.pdf(x[..., free]), expected, 1e-8)
    assert_allclose(np.ravel(conditional.support()), np.repeat([low, high], 4))


@for_every_law
def test_permuting_the_components_permutes_the_law(law, low, high, rng):
    order, x = rng.permutation(law.dim), rng.uniform(low, high, (5, law.dim))
    assert_allclose(law.marginal(order).pdf(x[:, order]), law.pdf(x), 1e-9)


@pytest.mark.filterwarnings("ignore:.* lies outside the window")  # The last check does so.
@for_every_law
def test_probabilities_match_quadrature(law, low, high, rng):
    period = high - low
    lower = rng.uniform(low, high, law.dim)
    upper = lower + rng.uniform(0.01, 0.5, law.dim) * period
    order = {2: 120, 3: 48, 4: 20}[law.dim]
    wrapped = (upper - low) % period + low
    assert_allclose(law.prob(lower, wrapped), gauss_box(law.pdf, lower, upper, order), 1e-7)
    corner = low + upper - lower
    assert_allclose(law.cdf(corner), gauss_box(law.pdf, [low] * law.dim, corner, order), 1e-7)
    assert_array_equal(law.cdf([[low] * law.dim, [high] * law.dim]), [0, 1])
    side = [corner[0]] + [high] * (law.dim - 2) + [high + period]
    assert_allclose(law.cdf(side), 2 * law.marginal(0).cdf(corner[0]), 1e-7)


@for_every_law
def test_draws_match_the_moments(law, low, high, rng):
    x = law.rvs(20000, random_state=rng)
    assert ((low <= x) & (x < high)).all()
    unit = np.eye(law.dim, dtype=int)
    orders = [*unit, unit[0] - unit[1], unit[0] + unit[1], unit[-1] - unit[0], unit[-1] - unit[-2]]
    orders.append(unit[0] + unit[1] - 2 * unit[-1])
    found = np.exp(2j * np.pi / (high - low) * np.inner(orders, x)).mean(axis=1)
    assert_allclose(found, law.trig_moment(orders), atol=4.5 / np.sqrt(len(x)))


@for_every_law
def test_shapes_seeds_and_pickling(law, low, high, rng):
    assert law.rvs().shape == (law.dim,)
    assert law.pdf(law.rvs(0)).shape == (0,)
    x = law.rvs((2, 3), random_state=np.random.RandomState(5))
    law.random_state = 5
    twin = pickle.loads(pickle.dumps(law))
    assert_array_equal(law.rvs((2, 3)), x)
    assert_array_equal(twin.rvs((2, 3)), x)
    x.flags.writeable = False
    assert_allclose(np.exp(twin.logpdf(x)), law.pdf(x), 1e-12)
    assert_allclose(law.pdf(x[0, 0] + 3 * (high - low)), law.pdf(pd.DataFrame(x[0]))[0], 1e-11)
    for bad in np.nan, np.inf:
        assert np.isnan(law.pdf([bad] * law.dim))
        assert np.isnan(law.cdf([np.nan] * law.dim))
    with pytest.raises(ValueError, match=f"{law.dim} components on its last axis"):
        law.pdf(np.zeros((law.dim, 7)))


@pytest.mark.parametrize("name", COPULAS)
@given(data=st.data(), turn=angles, seed=seeds)
def test_copulas_are_invariant_to_a_common_rotation(name, data, turn, seed):
    law = data.draw(COPULAS[name])
    x = np.random.default_rng(seed).uniform(0, 7, (5, law.dim))
    turns = [turn, law.q * turn] if name == "wehrly_johnson" else turn
    assert_allclose(law.pdf(x + turns), law.pdf(x), 1e-11)
