"""Kato-Pewsey, the trivariate copula and Mardia's law against independent references."""

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import scipy_circular as sc

from .table import angles, grid, pairs, seeds, trivariate_from_weights, trivariate_weights

PI = np.pi
NEAR_ONE = [0.0, 0.3, 0.99, 1 - 1e-5, 1 - 1e-9]


def test_known_values():
    law = sc.kato_pewsey((0.4, -2), (0.3, 0.6), 0.55)
    mardia = sc.bivariate_vonmises((0, 0), (2, 3), [[0, 0], [0, -1.5]])
    for found, right in [
        (law.pdf([1, -1]), 0.02570826491395638),
        (law.prob([-PI, -1], [1, 2.5]), 0.1130005594247243),
        (law.entropy(), 2.7749035854324138),
        (law.corr("fisher-lee"), 0.2737696399322992),
        (sc.kato_pewsey((0, 0), (0.9999, 0.9999), 0.9).pdf([0, 0]), 192490998.37686777),
        (sc.trivariate_copula(0.3, 0.4, 0.12).entropy(), 5.117189056113745),
        (mardia.logpdf([0.4, -0.7]), -1.679712663647387),
    ]:
        assert_allclose(found, right, 1e-12)


def published_kato_pewsey(x, mu, xi, rho):
    (d1, d2), (xi1, xi2), rho = mp.matrix(x) - mp.matrix(mu), map(mp.mpf, xi), mp.mpf(rho)
    r, a, b, c = abs(rho), 1 + xi1**2, 1 + xi2**2, 1 + rho**2
    shrink = (1 - xi1**2) * (1 - xi2**2)
    below = (
        a * b * c - 8 * r * xi1 * xi2
        - (2 * c * xi1 * b - 4 * r * a * xi2) * mp.cos(d1)
        - (2 * c * xi2 * a - 4 * r * b * xi1) * mp.cos(d2)
        - (2 * r * a * b - 4 * c * xi1 * xi2) * mp.cos(d1) * mp.cos(d2)
        - 2 * rho * shrink * mp.sin(d1) * mp.sin(d2)
    )  # fmt: skip
    return (1 - rho**2) * shrink / (4 * mp.pi**2 * below)


def published_trivariate(u, *rho):
    (a, b, c), (u1, u2, u3) = map(mp.mpf, rho), map(mp.mpf, u)
    squares = a * b / c, a * c / b, b * c / a
    top = mp.sqrt(sum(s * s for s in squares) - 2 * (a * a + b * b + c * c)) / (2 * mp.pi) ** 3
    waves = a * mp.cos(u1 - u2) + b * mp.cos(u1 - u3) + c * mp.cos(u2 - u3)
    return top / (sum(squares) + 2 * waves)


@mp.workdps(120)
def assert_exact(law, formula, points, scale):
    """Allow 1e-12, and what 4 ulps in one angle, or in `scale` if that is larger, would change."""
    for x in points:
        right = formula(x.tolist())
        steps = np.diag(4 * np.spacing(np.maximum(abs(x), scale)))
        slack = 1e-12 + sum(
            max(abs(formula(y.tolist()) / right - 1) for y in (x + step, x - step))
            for step in steps
        )
        assert abs(law.pdf(x) / right - 1) <= slack
        assert abs(law.pdf([x])[0] / right - 1) <= slack
        assert abs(law.logpdf(x) - mp.log(right)) <= slack + 1e-15 * abs(mp.log(right))


@pytest.mark.parametrize("mu", [(0.0, 0.0), (3.0, -1.5)])
@pytest.mark.parametrize("rho", [-1 + 1e-9, -0.5, 0.0, 0.999, 1 - 1e-9])
@pytest.mark.parametrize("first", NEAR_ONE)
def test_kato_pewsey_density_is_exact_up_to_the_boundary(mu, first, rho):
    rng = np.random.default_rng(0)
    for second in NEAR_ONE:
        law = sc.kato_pewsey(mu, (first, second), rho)
        points = [*law.rvs(3, rng), *rng.uniform(-PI, PI, (2, 2)), np.add(mu, PI), np.array(mu)]
        assert_exact(law, lambda x, xi=law.xi: published_kato_pewsey(x, mu, xi, rho), points, mu)


@pytest.mark.parametrize("gap", [0.9, 0.1, 1e-4, 1e-9])
@pytest.mark.parametrize("shares", [(0.5, 0.5), (-0.3, 0.7), (-1e-6, -1 + 1e-6)])
@pytest.mark.parametrize("hub", range(3))
def test_trivariate_density_is_exact_up_to_the_boundary(gap, shares, hub):
    rng = np.random.default_rng(0)
    law = trivariate_from_weights(np.insert(np.multiply(shares, 1 - gap), hub, 1.0))
    points = [*law.rvs(6, rng), *rng.uniform(0, 7, (3, 3)), law.mode(), law.antimode()]
    rho = law.rho12, law.rho13, law.rho23
    assert_exact(law, lambda u: published_trivariate(u, *rho), points, 1.0)


@given(pairs, st.tuples(*[st.floats(0, 0.95)] * 2), st.floats(-0.95, 0.95), pairs)
def test_kato_pewsey_is_the_mobius_image_of_katos_copula(mu, xi, rho, u):
    maps = list(map(sc.Mobius, mu, xi, strict=True))
    lag = u[1] - np.copysign(1, rho) * u[0]
    copula = stats.wrapcauchy.pdf(lag % (2 * PI), max(abs(rho), 1e-300)) / (2 * PI)
    x = [m(angle) for m, angle in zip(maps, u, strict=True)]
    stretch = maps[0].derivative(u[0]) * maps[1].derivative(u[1])
    assert_allclose(sc.kato_pewsey(mu, xi, rho).pdf(x) * stretch, copula, 1e-10)
    assert_allclose(sc.kato_pewsey((0, 0), (0, 0), rho).pdf(u), copula, 1e-10)


@pytest.mark.parametrize("orders", [(7, -5), (-30, 31), (1, -40), (12, 9)])
@pytest.mark.parametrize("rho", [0.9, -0.9])
def test_high_moments_match_a_fourier_transform(orders, rho):
    law = sc.kato_pewsey((1, -2), (0.5, 0.4), rho)
    axis = np.arange(1024) * (2 * PI / 1024)
    density = law.pdf(np.stack(np.meshgrid(axis, axis, indexing="ij"), -1))
    assert_allclose(law.trig_moment(orders), np.fft.ifft2(density)[orders] * 4 * PI**2, atol=1e-12)


@pytest.mark.parametrize("rho", [0.6, -0.999])
def test_small_boxes_keep_their_digits(rho):
    law, centre = sc.kato_pewsey((0, 0), (0.999, 0.7), rho), np.array([2.0, -2.5])
    box = law.prob(centre - 2.0**-17, centre + 2.0**-17)
    assert_allclose(box, law.pdf(centre) * 2.0**-32, 1e-7)


@pytest.mark.parametrize("rho", [1 - 1e-9, -0.9])
def test_draws_keep_their_digits_at_the_boundary(rho):
    law = sc.kato_pewsey((0, 0), (1 - 1e-9, 0.999), rho)
    x = law.rvs(3000, random_state=1)
    for levels in law.marginal(0).cdf(x[:, 0]), law.conditional({0: x[:, 0]}).cdf(x[:, 1]):
        assert stats.kstest(levels, "uniform").pvalue > 1e-3


@given(trivariate_weights, st.integers(0, 2), angles, seeds)
def test_the_trivariate_copula_stays_in_closed_families(weights, index, angle, seed):
    law, others = trivariate_from_weights(weights), [j for j in range(3) if j != index]
    assert repr(law.conditional({index: angle})).startswith("kato_pewsey")
    assert law.conditional(dict.fromkeys(others, angle)).dist.name == "circcauchy"
    assert law.marginal(others).conditional({0: angle}).dist.name == "circcauchy"
    assert law.marginal(index).dist.name == "circuniform"
    points = np.random.default_rng(seed).uniform(0, 7, (1000, 3))
    assert law.pdf(law.antimode()) <= law.pdf(points).min()


@pytest.mark.parametrize("kappa", [1e3, 1e8])
def test_a_concentrated_mardia_law_is_normal(kappa):
    law = sc.bivariate_vonmises((0, 0), (kappa, 2 * kappa), [[0, 0], [0, kappa]])
    normal = stats.multivariate_normal(cov=np.linalg.inv([[kappa, -kappa], [-kappa, 2 * kappa]]))
    x = law.rvs(2000, random_state=1)
    assert_allclose(law.logpdf(x[:20]), normal.logpdf(x[:20]), atol=100 / kappa)
    assert_allclose(law.entropy(), normal.entropy(), atol=100 / kappa)
    assert_allclose(law.corr(), np.sqrt(0.5), atol=100 / kappa)
    assert_allclose(np.cov(x.T), normal.cov, 0.15)


def test_a_mardia_law_with_two_modes():
    law = sc.bivariate_vonmises((0, 0), (1, 1), [[0, 0], [0, 30]])
    points, cell = grid(-PI, PI, 300, 2)
    assert_allclose(law.pdf(points).sum() * cell, 1, 1e-12)
    assert_allclose(abs(law.mode()), np.arccos(1 / 30), 1e-7)
    assert_allclose(law.prob([0, 0], [PI, PI]), law.prob([-PI, -PI], [0, 0]), 1e-9)
    assert abs(np.mean(law.rvs(4000, random_state=1)[:, 0] > 0) - 0.5) < 0.03


def test_a_table_of_given_angles_with_mu_in_another_turn():
    law = sc.bivariate_vonmises((0, 20), (1, 2), np.zeros((2, 2)))
    assert_allclose(law.conditional({0: np.eye(2)}).mean(), sc.wrap(20))


@pytest.mark.parametrize("kappa", [50.0, 9e3, 2e4, 1e9])
def test_canonical_correlations_of_a_concentrated_mardia_law(kappa):
    law = sc.bivariate_vonmises((0, 0), (kappa, 2 * kappa), [[0, 0.1 * kappa**0.5], [0, kappa]])
    reach = min(PI, 16 / kappa**0.5)
    points = grid(-reach, reach, 150, 2)[0].reshape(-1, 2)
    # These span the same space as the cosines and sines.
    features = np.stack([kappa * np.sin(points.T / 2) ** 2, kappa**0.5 * np.sin(points.T)], axis=1)
    cov = np.cov(features.reshape(4, -1), aweights=law.pdf(points))
    product = np.linalg.solve(cov[:2, :2], cov[:2, 2:]) @ np.linalg.solve(cov[2:, 2:], cov[2:, :2])
    assert_allclose(law.corr("jupp-mardia"), np.trace(product), 1e-10)


@pytest.mark.parametrize(
    ("kappa", "pull"), [((0, 0), 0), ((0.5, 1), 6), ((3e4, 1e4), 2.5e4), ((1e9, 2), 1e3)]
)
def test_sine_model_draws_follow_both_marginals(kappa, pull):
    law = sc.bivariate_vonmises((0.5, -1), kappa, [[0, 0], [0, pull]])
    x = law.rvs(100_000, random_state=1)
    for j in 0, 1:
        levels = law.marginal(j).cdf(x[:, j])
        assert stats.kstest(levels, "uniform").pvalue > 1e-3
        assert abs(np.corrcoef(levels[1:], levels[:-1])[0, 1]) < 0.015
