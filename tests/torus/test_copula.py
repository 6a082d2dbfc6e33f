"""The d-variate copula's normaliser, draws and limits."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

import scipy_circular as sc

from .table import grid, seeds, trivariate_from_weights, trivariate_weights


def tree(dim, seed):
    rng, rho = np.random.default_rng(seed), np.zeros((dim, dim))
    for j in range(1, dim):
        rho[rng.integers(j), j] = rng.uniform(0.1, 1) * rng.choice([-1, 1])
    return rho + rho.T


def tree_mean_reciprocal(rho, c1):
    """On a tree the lags are independent, so a Laplace transform separates them."""
    edges = 2 * abs(rho[np.triu(rho) != 0])

    def integrand(log_t):
        t = np.exp(log_t)
        return t * np.exp((edges.sum() - c1) * t) * special.i0e(edges * t).prod()

    return integrate.quad(integrand, -40, 20, epsabs=0, epsrel=1e-13, limit=200)[0]


def test_known_normalisers():
    chain, star = np.diag([-0.5, 0.3, -0.2, 0.4], 1), np.zeros((4, 4))
    star[0, 1:] = 1, -1, 1
    assert_allclose(sc.torus_copula(chain + chain.T, 3).mean_reciprocal, 0.3971532847088319, 1e-9)
    watson = sc.torus_copula(star + star.T, 6)
    assert_allclose(watson.mean_reciprocal, 1.516386059151978 / 6, 1e-8)


@pytest.mark.parametrize("dim", [2, 3, 4, 5, 6, 7, 12, 30])
def test_normaliser_and_its_error_estimate(dim):
    rho = tree(dim, seed=dim)
    c1 = 1.02 * abs(rho).sum()
    law = sc.torus_copula(rho, c1)
    error = abs(law.mean_reciprocal / tree_mean_reciprocal(rho, c1) - 1)
    assert error <= law.normaliser_error + 1e-13
    assert law.normaliser_error <= (1e-9 if dim <= 6 else 1e-3)
    assert sc.torus_copula(rho, c1).mean_reciprocal == law.mean_reciprocal


@given(trivariate_weights, seeds)
def test_it_agrees_with_the_trivariate_copula(weights, seed):
    rho = np.outer(weights, weights)
    law = sc.torus_copula(rho - np.diag(rho.diagonal()), rho.trace())
    closed, u = trivariate_from_weights(weights), np.random.default_rng(seed).uniform(0, 7, (9, 3))
    assert_allclose(law.pdf(u), closed.pdf(u), 1e-9)
    assert_allclose(law.marginal([2, 0]).pdf(u[:, :2]), closed.marginal([2, 0]).pdf(u[:, :2]), 1e-9)
    assert_allclose(law.entropy(), closed.entropy(), 1e-8)


@pytest.mark.parametrize("gap", [1e-2, 1e-6])
def test_it_accepts_trivariate_copulas_below_the_usual_bound(gap):
    weights = np.array([1, 0.45, -0.55 + gap])
    rho = np.outer(weights, weights) * (1 - np.eye(3))
    c1, u = weights @ weights, [0.1, 3.0, 0.3]
    assert c1 < abs(rho).sum()
    assert_allclose(sc.torus_copula(rho, c1).pdf(u), trivariate_from_weights(weights).pdf(u), 1e-3)


@pytest.mark.parametrize(("dim", "margin"), [(2, 1e-8), (3, 1e-6), (4, 0), (10, 0.02), (30, 0.02)])
def test_draws_are_exact_and_independent(dim, margin):
    rho = tree(dim, seed=1)
    law = sc.torus_copula(rho, (1 + margin) * abs(rho).sum())
    u = law.rvs(20000, random_state=np.random.default_rng(2))
    for j in 0, dim - 1:
        conditional = law.conditional({k: u[:, k] for k in range(dim) if k != j})
        assert conditional.dist.name == "circcauchy"
        assert stats.kstest(conditional.cdf(u[:, j]), "uniform").pvalue > 1e-3
        assert stats.kstest(u[:, j], law.marginal(j).cdf).pvalue > 1e-3
    # Under 1/D, the mean of D is the reciprocal of the normaliser. Near a pole it settles slowly.
    z = np.exp(1j * u)
    d = law.c1 + np.einsum("nj,jk,nk->n", z.conj(), rho, z).real
    assert dim < 4 or abs(d.mean() - 1 / tree_mean_reciprocal(rho, law.c1)) < 4 * stats.sem(d)
    assert abs(stats.spearmanr(d[1:], d[:-1]).statistic) < 4 / np.sqrt(len(d))


def test_pairs_have_probabilities_in_any_dimension():
    rho = tree(9, seed=3)
    law = sc.torus_copula.on(0, 360)(rho, 1.1 * abs(rho).sum())
    u = law.rvs(100_000, random_state=1)
    share = ((u[:, 0] < 90) & (u[:, 1] < 120)).mean()
    assert_allclose(law.cdf([90, 120, *[360] * 7]), share, atol=0.004)
    with pytest.raises(ValueError, match="integral over 9 angles.*limits"):
        law.cdf([90] * 9)


@pytest.mark.parametrize("dim", [7, 20])
def test_correlations_of_many_angles(dim):
    rho = np.zeros((dim, dim))
    rho[0, 1], rho[1, 2], rho[3, 4] = -1.0, 0.7, 0.02
    rho += rho.T
    c1 = 1.02 * abs(rho).sum()
    few = sc.torus_copula(rho[:5, :5], c1).corr("johnson-wehrly")
    assert_allclose(sc.torus_copula(rho, c1).corr("johnson-wehrly")[:5, :5], few, atol=2e-3)


@pytest.mark.parametrize("size", [1e-30, 1e-200, 5e-324])
def test_vanishing_couplings_that_pull_against_each_other(size):
    law = sc.torus_copula(size * (1 - np.eye(4)), 1.0)
    assert_allclose(law.pdf([*law.rvs(3, random_state=1), law.mode()]), (2 * np.pi) ** -4)


def test_the_mode_of_a_marginal_is_not_the_whole_laws():
    rho = [[0, 1, 0, 1], [1, 0, 1, 1], [0, 1, 0, 1], [1, 1, 1, 0]]
    law = sc.torus_copula(rho, 20.01).marginal([3, 0, 1])
    assert law.pdf(law.mode()) >= law.pdf(law.rvs(5000, random_state=1)).max()


def test_the_mode_on_a_nearly_level_ridge():
    rho = np.zeros((4, 4))
    rho[np.triu_indices(4, 1)] = 0, 0.5, 0, 0, 1e-9, 1e-9
    law = sc.torus_copula(rho + rho.T, 2.01).conditional({1: 1.0}).marginal([2, 0])
    assert law.pdf(law.mode()) >= law.pdf(grid(0, 2 * np.pi, 100, 2)[0]).max() * (1 - 1e-12)
