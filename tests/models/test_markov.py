"""Markov processes, against Kato and Pewsey's law, quadrature and simulation."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import scipy_circular as sc

degrees = sc.vonmises.on(0, 360)
TWO = sc.mixture([sc.vonmises(20, 0.1), sc.vonmises(2, -0.4)], weights=[0.7, 0.3])
LAWS = [
    sc.markov(sc.circcauchy.on(0, 360)(0.4, 100), sc.circcauchy(0.7, 0.3), q=-1),
    sc.markov(degrees(1, 350), sc.vonmises(4, 0.3), q=-1),
    sc.markov(sc.mixture([degrees(3, 40), degrees(2, 220)], weights=[0.3, 0.7]), TWO),
]
each_law = pytest.mark.parametrize("law", LAWS, ids=["cauchy", "von Mises", "mixtures"])
GRID = np.arange(0.0, 360.0, 0.5)


@pytest.mark.parametrize("q", [1, -1])
def test_consecutive_cauchy_values_are_kato_pewsey(q):
    law = sc.markov(sc.circcauchy(0.4, 1.0), sc.circcauchy(0.7), q=q)
    pair, x = sc.kato_pewsey((1.0, 1.0), (0.4, 0.4), 0.7 * q), law.rvs(20, 1)
    terms = law.logpdf(x, groups=np.arange(20) // 2).reshape(10, 2)
    assert_allclose(terms.sum(axis=1), pair.logpdf(x.reshape(10, 2)))
    assert law.forecast(x, 5).dist.name == "circcauchy"


@each_law
@pytest.mark.parametrize("gap", [1, 2, 4])
def test_a_gap_is_integrated_out_and_agrees_with_the_forecast(law, gap):
    rows = np.c_[np.full(720, 30.0), np.full((720, gap - 1), np.nan), GRID, np.full(720, 80.0)]
    terms = law.logpdf(rows.ravel(), groups=np.arange(720).repeat(gap + 2)).reshape(720, -1)
    direct = law.logpdf([30.0, *[np.nan] * gap, 80.0]).sum()
    assert_allclose(0.5 * np.exp(terms.sum(axis=1)).sum(), np.exp(direct), rtol=1e-7)
    assert_allclose(law.forecast([30.0], gap).logpdf(GRID[::90]), terms[::90, -2], atol=1e-7)


@each_law
def test_rounded_values_have_the_probability_of_their_box(law):
    nodes, weights = np.polynomial.legendre.leggauss(12)
    x = np.array([0.0, 30.0, 30.0])
    rows = x + 15.0 * np.stack(np.meshgrid(nodes, nodes, nodes), axis=-1).reshape(-1, 3)
    terms = law.logpdf(rows.ravel() % 360, groups=np.arange(12**3).repeat(3))
    mass = 15.0**3 * np.exp(terms.reshape(12, 12, 12, 3).sum(axis=-1)) @ weights @ weights @ weights
    assert law.logpdf(x, resolution=30).sum() == pytest.approx(np.log(mass), abs=2e-3)


@each_law
@pytest.mark.parametrize("step", [0, 20])
def test_residuals_of_draws_are_uniform(law, step):
    x = law.rvs(3000, 2)
    x = (x / step).round() * step % 360 if step else x
    x[::70] = np.nan
    turns = law.residuals(x, resolution=step)
    assert stats.kstest(turns[~np.isnan(x)], "uniform").pvalue > 0.001


@each_law
def test_units_and_pickles_keep_the_law(law):
    x = law.rvs(9, 3)
    assert_allclose(law.on(-12, 12).logpdf(x / 15), law.logpdf(x) + np.log(15))
    assert_allclose(pickle.loads(pickle.dumps(law)).logpdf(x), law.logpdf(x))
    forecast = law.forecast(x)
    assert_allclose(pickle.loads(pickle.dumps(forecast)).pdf(x), forecast.pdf(x))


@pytest.mark.parametrize(("q", "step"), [(1, 10), (-1, 0)])
def test_a_fit_finds_the_sign_and_beats_the_truth(q, step):
    law, groups = sc.markov(degrees(1, 350), sc.circcauchy(0.7), q=q), np.arange(600) // 200
    x = law.rvs(600, 4)
    x = (x / step).round() * step % 360 if step else x
    x[::50] = np.nan
    fit = sc.estimate(sc.markov(degrees, sc.circcauchy), x, groups=groups)
    assert fit.dist.q == q
    assert 0 < fit.loglik - law.logpdf(x, groups=groups, resolution=step).sum() < 9
    assert fit.check.pvalue > 0.001
    assert pickle.loads(pickle.dumps(fit)).loglik == fit.loglik


def test_a_slow_chain_is_not_left_at_the_maximum_nearest_its_histogram():
    marginal = sc.mixture([sc.vonmises(2), sc.vonmises(6, 2.5)], weights=[0.6, 0.4])
    law = sc.markov(marginal, sc.circcauchy(0.97))
    x = law.rvs(300, 0)
    fit = sc.estimate(sc.markov(sc.mixture(sc.vonmises, 2), sc.circcauchy, q=1), x)
    assert fit.loglik > law.logpdf(x).sum()


def test_a_long_rounded_series_agrees_with_a_filter_that_takes_one_step_at_a_time():
    law = sc.markov(degrees(1, 180), sc.vonmises(30))
    x = (law.rvs(500, 7) / 20).round() * 20 % 360
    nodes, weights = np.polynomial.legendre.leggauss(12)
    points = (x[:, None] + 10.0 * nodes) % 360
    angles, masses = 2 * np.pi * law.marginal.cdf(points), 10.0 * weights * law.marginal.pdf(points)
    expected, joint = [np.log(masses[0].sum())], masses[0]
    for before, after, mass in zip(angles, angles[1:], masses[1:], strict=False):
        joint = joint / joint.sum() @ law.binding.pdf(after - before[:, None]) * 2 * np.pi * mass
        expected.append(np.log(joint.sum()))
    assert law.logpdf(x, resolution=20).sum() == pytest.approx(sum(expected), abs=2e-3)


def test_a_chain_is_ranked_beside_independent_rows_and_tested():
    x, family = LAWS[1].rvs(150, 5), sc.markov(degrees, sc.vonmises)
    best = sc.compare(x, [degrees, family]).best
    assert best.dist.q == -1
    assert sc.goodness_of_fit(best, n_resamples=9, rng=1).pvalue > 0.1


def test_a_marginal_may_lie_on_the_line():
    law = sc.markov(stats.gamma(3), sc.vonmises(3))
    assert_allclose(law.forecast([2.0]).logpdf(4.0), law.logpdf([2.0, 4.0])[1])


def test_autocorrelation_keeps_gaps_and_groups_apart():
    x = LAWS[2].rvs(200, 6)
    x[7] = np.nan
    t = np.setdiff1d(np.arange(198), [5, 7, 98, 99])
    sines = [np.sin(np.radians(np.subtract.outer(a, a))) for a in (x[t], x[t + 2])]
    expected = (sines[0] * sines[1]).sum() / np.prod([np.linalg.norm(s) for s in sines])
    found = sc.autocorrelation(x, [0, 2, 150], high=360, groups=np.arange(200) // 100)
    assert_allclose(found, [1.0, expected, np.nan])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sc.markov(degrees, stats.norm), "one angle"),
        (lambda: sc.markov(degrees(1), sc.vonmises([1, 2])), "scalar"),
        (lambda: sc.markov(degrees, degrees, q=0), "1 or -1"),
        (lambda: LAWS[0].forecast([1.0], 0), "at least 1"),
        (lambda: sc.autocorrelation([1.0, 2.0, 3.0], -1), "whole numbers"),
    ],
)
def test_mistakes_name_the_remedy(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_mixed_marginal_is_not_profiled():
    x = sc.markov(TWO, sc.circcauchy(0.6)).rvs(300, random_state=1)
    assert "Wald" in str(sc.estimate(sc.markov(sc.mixture(sc.vonmises, 2), sc.circcauchy), x))
