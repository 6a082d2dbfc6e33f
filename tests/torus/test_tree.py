"""The tree copula: strong dependence, messages, and Chow and Liu's fit."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.sparse.csgraph import minimum_spanning_tree

import scipy_circular as sc
from scipy_circular._torus.joint import specification

from .table import gauss_box

BOUND = sc.wehrly_johnson_copula
TAU = 2 * np.pi
GRID = np.arange(1024) * (TAU / 1024)
# Two hubs, 4 and 5, with two leaves each.
EDGES = [(0, 4), (4, 1), (4, 5), (2, 5), (5, 3)]


def random_tree(dim, seed, lag=lambda rng: sc.circcauchy(rng.uniform(0.5, 0.9), rng.uniform(0, 6))):
    rng = np.random.default_rng(seed)
    edges = EDGES if dim == 6 else [(rng.integers(k), k) for k in range(1, dim)]
    return sc.tree_copula(edges, [BOUND(lag(rng), rng.choice([1, -1])) for _ in edges])


def light(rng):
    return sc.vonmises(rng.uniform(20, 60), rng.uniform(0, 6))


def skewed(rng):
    return sc.kato_jones(0.4, 0.5, 0.4, loc=rng.uniform(0, 6))


def edge_set(edges):
    return {frozenset(map(int, edge)) for edge in edges}


def over_the_hubs(law, leaves):
    """Return the density on a grid of both hubs, times its cell's size."""
    points = np.empty((GRID.size, GRID.size, 6))
    points[..., :4], points[..., 4], points[..., 5] = leaves, GRID[:, None], GRID
    return law.pdf(points) * GRID[1] ** 2


def test_density_is_the_product_of_the_pairs():
    law = random_tree(6, 1, skewed)
    u = law.rvs(5, random_state=1)
    pairs = [pair.pdf(u[:, edge]) * TAU**2 for edge, pair in zip(law.edges, law.pairs, strict=True)]
    assert_allclose(law.pdf(u), np.prod(pairs, axis=0) / TAU**6, 1e-12)


def test_the_ends_of_a_long_chain_have_a_cauchy_lag():
    pairs = [BOUND(sc.circcauchy(0.999, 0.01 * k), (-1) ** (k % 3)) for k in range(999)]
    law = sc.tree_copula([(k, k + 1) for k in range(999)], pairs)
    phi, q = 1.0, 1
    for pair in pairs:
        phi, q = pair.binding.phi * (phi if pair.q > 0 else np.conj(phi)), q * pair.q
    ends = law.marginal([0, 999])
    assert_allclose([ends.binding.phi, ends.q], [phi, q], 1e-10)
    assert_allclose(law.entropy(), np.log(TAU) + 999 * np.log(TAU * (1 - 0.999**2)))
    assert np.isfinite(law.logpdf(law.rvs(3, random_state=1))).all()


@pytest.mark.parametrize("options", [{}, {"lag": light}, {"lag": skewed}])
def test_messages_match_quadrature(options):
    law = random_tree(6, 2, **options)
    leaves = law.rvs(random_state=1)[:4] + [0, 1.5, 0, -1]  # The leaves disagree.
    mass = over_the_hubs(law, leaves)
    assert_allclose(law.marginal(range(4)).pdf(leaves), mass.sum(), 1e-9)
    hubs = law.conditional(dict(enumerate(leaves)))
    mass /= mass.sum()
    assert_allclose(hubs.marginal(0).pdf(GRID), mass.sum(axis=1) / GRID[1], 1e-8)
    waves = np.exp(1j * GRID)
    assert_allclose(hubs.trig_moment([1, -2]), waves @ mass @ waves**-2, 1e-9)
    corner = hubs.mode() - 0.2
    assert_allclose(
        hubs.prob(corner, corner + 1), gauss_box(hubs.pdf, corner, corner + 1, 80), 1e-9
    )


def test_missing_stations_are_filled_in_with_true_levels():
    law = random_tree(12, 3).on(0, 360)
    u, seen = law.rvs(400, random_state=1), [0, 3, 6, 7, 9, 10, 11]
    for missing in 1, 2, 5:
        part = law.marginal([missing, *seen])
        given = part.conditional(dict(enumerate(u.T[seen], start=1)))
        levels = given.cdf(u[:, missing])
        assert stats.kstest(levels, "uniform").pvalue > 1e-3
        assert_allclose(given.ppf(levels), u[:, missing], atol=1e-6)


def test_small_and_partial_boxes():
    law = random_tree(6, 4)
    x, step = law.rvs(random_state=1), 1e-7
    assert_allclose(law.prob(x, x + step), law.pdf(x + step / 2) * np.prod(x + step - x), 1e-9)
    lower, upper = np.array([1.0, 2.0, 6.0]), np.array([1.5, 3.0, 6.7])
    expected = gauss_box(law.marginal([0, 1, 2]).pdf, lower, upper, 24)
    assert_allclose(law.prob([*lower, 0, 0, 0], [*upper, TAU, TAU, TAU]), expected, 1e-8)


@pytest.mark.parametrize("binding", [sc.circcauchy, sc.vonmises])
@pytest.mark.parametrize(("count", "spread"), [(40, 0.7), (600, 0.02), (600, 0.3), (3000, 5.0)])
def test_the_tree_is_the_best_of_all_the_pairs(binding, count, spread):
    """Every angle follows one hidden angle, so that all the pairs are close rivals."""
    rng = np.random.default_rng(count)
    u = rng.uniform(0, TAU, (count, 1)) * rng.choice([1, -1], 7)
    u, weights = (u + spread * rng.standard_t(2, (count, 7))) % TAU, rng.integers(1, 4, count)
    scores = np.zeros((7, 7))
    for edge in itertools.combinations(range(7), 2):
        pair = BOUND(*BOUND.fit(u[:, edge], binding, weights=weights))
        scores[edge] = weights @ (pair.logpdf(u[:, edge]) + 2 * np.log(TAU))
    best = -minimum_spanning_tree(-scores).sum() - 7 * np.log(TAU) * weights.sum()
    law = sc.tree_copula(*sc.tree_copula.fit(u, binding, weights=weights))
    assert_allclose(weights @ law.logpdf(u), best, 1e-10)


def test_estimates_recover_a_tree_with_each_edges_own_errors():
    law = random_tree(30, 5).on(0, 360)
    u = law.rvs(500, random_state=1)
    fit = sc.estimate(sc.tree_copula.on(0, 360), u)
    assert (edge_set(fit.params.edges), fit.n_params) == (edge_set(law.edges), 58)
    assert_allclose(fit.loglik, fit.dist.logpdf(u).sum())
    pair = sc.estimate(BOUND.on(0, 360), u[:, fit.params.edges[7]])
    assert_allclose(fit.stderr.pairs[7].binding, pair.stderr.binding, 1e-4)


def test_held_edges_and_signs():
    u = random_tree(4, 6).rvs(100, random_state=1)
    edges, pairs = sc.tree_copula.fit(u, fedges=[(3, 0), (3, 1), (2, 1)], fq=-1)
    assert_array_equal(edges, [(3, 0), (3, 1), (2, 1)])
    assert_allclose(pairs[2].binding.args, BOUND.fit(u[:, [2, 1]], fq=-1)[0].args)


def test_rounding_does_not_weaken_the_bindings():
    law = sc.tree_copula.on(0, 360)([(0, 1), (1, 2), (2, 3)], [BOUND(sc.circcauchy(0.85))] * 3)
    u = np.round(law.rvs(2000, random_state=1) / 22.5) * 22.5
    fit = sc.estimate(sc.tree_copula.on(0, 360), u, resolution=22.5)
    assert_allclose([pair.binding.args[0] for pair in fit.params.pairs], 0.85, atol=0.015)
    cells = [fit.dist.marginal(e).prob(u[:, e] - 11.25, u[:, e] + 11.25) for e in fit.params.edges]
    assert_allclose(fit.loglik, np.log(cells).sum() + 2 * 2000 * np.log(16), atol=0.02)


def test_goodness_of_fit_sees_a_hidden_common_cause():
    star = sc.tree_copula([(k, 4) for k in range(4)], [BOUND(sc.circcauchy(0.8))] * 4)
    u = star.rvs(400, random_state=1)
    right, wrong = (
        sc.goodness_of_fit(sc.tree_copula, x, n_resamples=19, rng=1) for x in (u, u[:, :4])
    )
    assert wrong.pvalue == 0.05 < right.pvalue


@pytest.mark.parametrize("most_by_newton", [0, 100])
def test_inside_a_joint_law_the_fit_is_a_top(monkeypatch, most_by_newton):
    monkeypatch.setattr(specification, "_BY_NEWTON", most_by_newton)
    dim = 5
    law = sc.torus_joint(random_tree(dim, 7), [sc.circcauchy(0.4, j) for j in range(dim)])
    x = law.rvs(200, random_state=1)
    fit = sc.estimate(sc.torus_joint(sc.tree_copula, sc.circcauchy), x)
    assert_allclose(fit.loglik, fit.dist.logpdf(x).sum())
    assert 0 < fit.loglik - law.logpdf(x).sum() < fit.n_params
    fitted = fit._model.fitted
    for step in 1e-3 * np.random.default_rng(1).normal(size=(4, fit.n_params)):
        up, down = (fitted.law_at(fitted.values + s).logpdf(x).sum() for s in (step, -step))
        assert max(up, down) < fit.loglik


@pytest.mark.parametrize("name", ["santabarbara", "mexico_wind3"])
def test_real_stations_prefer_the_tree(real_data, name):
    copulas = {"tree": sc.tree_copula, "all pairs": sc.torus_copula}
    families = {name: sc.torus_joint(copula, sc.circcauchy) for name, copula in copulas.items()}
    assert sc.compare(real_data(name), families)[0].name == "tree"


@pytest.mark.parametrize(
    "edges", [[(0, 1), (1, 0)], [(0, 1), (1, 3)], [(0, 1.5), (1, 2)], [0, 1], []]
)
def test_edges_must_make_a_tree(edges):
    with pytest.raises(ValueError, match="no cycle"):
        sc.tree_copula(edges, [BOUND(sc.vonmises(1))] * 2)


def test_other_mistakes():
    with pytest.raises(ValueError, match="one an edge"):
        sc.tree_copula([(0, 1)], [])
    with pytest.raises(ValueError, match="each pair must be"):
        sc.tree_copula([(0, 1)], [sc.vonmises(1)])
    u = np.random.default_rng(1).uniform(0, TAU, (50, 1001))
    with pytest.raises(ValueError, match="up to 1000 angles"):
        sc.tree_copula.fit(u)
    with pytest.raises(stats.FitError, match="columns 2 and 3"):
        sc.tree_copula.fit(np.c_[u[:, :3], 1 - u[:, 2]])
