"""Abe and Ley's law against its formula and quadrature, and its fits against known answers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats

import scipy_circular as sc

DEGREES = sc.abe_ley.on(0, 360)
TRUTH = (350.0, 1.2, 0.6, 2.2, 5.0)
WIND = DEGREES(*TRUTH)
LAWS = [WIND, DEGREES(20, 0.0, -1.0, 0.7, 0.01), DEGREES(100, 4.0, 1.0, 5.0, 300.0)]


def formula(angle, x, mu, kappa, skew, shape, scale):
    d, y = np.radians(angle - mu), (x / scale) ** shape
    kernel = (1 + skew * np.sin(d)) * np.exp(-y * (1 - np.tanh(kappa) * np.cos(d)))
    return shape * y * kernel / (360 * x * np.cosh(kappa))


@pytest.mark.parametrize("law", LAWS)
def test_density_draws_and_summaries(law):
    x = law.rvs(20000, random_state=1)
    values = law.mu, law.kappa, law.skew, law.shape, law.scale
    assert_allclose(law.pdf(x), formula(*x.T, *values), 1e-8)
    assert law.pdf(x[0].tolist()) == pytest.approx(law.pdf(x)[0])
    speed = law.marginal(1)
    for turns in law.marginal(0).cdf(x[:, 0]), law.conditional({0: x[:, 0]}).cdf(x[:, 1]):
        assert stats.kstest(turns, "uniform").pvalue > 0.001
    assert stats.kstest(speed.rvs(2000, random_state=1), speed.cdf).pvalue > 0.001
    assert law.pdf(law.mode()) >= law.pdf(x).max()
    assert_allclose(law.entropy(), -law.expect(law.logpdf), 1e-7)
    assert_allclose(speed.moment(3), law.expect(lambda x: x[:, 1] ** 3), 1e-8)
    levels = np.array([1e-12, 0.01, 0.5, 0.9])
    assert_allclose(speed.cdf(speed.ppf(levels)), levels, 1e-9)
    assert_allclose(speed.sf(speed.isf(levels)), levels, 1e-9)
    assert_allclose(law.prob([0, 0], np.c_[[360] * 4, speed.ppf(levels)]), levels, 1e-9)
    assert_allclose(law.prob(np.c_[[0] * 4, speed.isf(levels)], [360, np.inf]), levels, 1e-9)


@pytest.mark.filterwarnings("ignore:.*outside the window")
def test_boxes_and_edges():
    box = integrate.dblquad(formula, 2, 9, -30, 40, args=TRUTH, epsabs=1e-12)[0]
    assert_allclose(WIND.prob([330, 2], [40, 9]), box, 1e-10)
    assert_allclose(WIND.cdf([400, 9]), WIND.prob([0, 0], [[360, 9], [40, 9]]).sum(), 1e-10)
    assert_allclose(WIND.pdf([[0, -1], [0, 0], [0, np.inf], [0, np.nan]]), [0, 0, 0, np.nan])
    assert_allclose(WIND.prob([[0, 5], [9, 0], [np.nan, 0]], [9, 3]), [0, 0, np.nan])
    assert_allclose(WIND.on(0, 24).pdf([1, 4]), 15 * WIND.pdf([15, 4]))
    with pytest.raises(ValueError, match="skew must lie in"):
        DEGREES(0, 1, 2, 1, 1)


def test_periwinkles(real_data):
    table = real_data("periwinkles")
    fit = sc.estimate(sc.abe_ley, np.c_[np.radians(table.direction_deg), table.distance_cm])
    assert_allclose(fit.loglik, -168.465828, atol=1e-6)
    assert_allclose(fit.params, [1.242078, 1.681889, 1, 2.010286, 1 / 0.049542], 1e-5)


@pytest.mark.parametrize("held", [{}, {"fskew": 0.0}, {"fmu": 10.0, "fscale": 4.0}])
def test_no_optimiser_improves_a_weighted_fit(held):
    x, counts = WIND.rvs(300, random_state=2), np.arange(300) % 3
    top = np.array(DEGREES.fit(x, weights=counts, **held))
    assert_allclose(top, DEGREES.fit(np.repeat(x, counts, axis=0), **held), 1e-6)
    free = np.array([f"f{name}" not in held for name in ("mu", "kappa", "skew", "shape", "scale")])
    assert top[~free].tolist() == list(held.values())

    def loss(step):
        return -counts @ np.log(formula(*x.T, *(top + 0.01 * step * free)))

    assert optimize.minimize(loss, np.zeros(5)).fun > loss(0.0) - 1e-7


def test_rounded_rows_count_by_their_cells():
    x = WIND.rvs(4000, random_state=3)
    rounded = np.c_[(x[:, 0] / 45).round() * 45 % 360, np.floor(x[:, 1] / 3) * 3 + 1.5]
    fit = sc.estimate(DEGREES, rounded)
    assert fit.resolution == (45, 3)
    assert (abs(np.subtract(fit.params, DEGREES.fit(x))) < 1.5 * np.array(fit.stderr)).all()
    cells, counts = np.unique(rounded, axis=0, return_counts=True)
    masses = fit.dist.prob(cells - [22.5, 1.5], cells + [22.5, 1.5])
    assert_allclose(fit.loglik, counts @ np.log(masses), atol=0.01)


def test_the_test_of_fit_tells_true_from_false():
    x = WIND.rvs(600, random_state=4)
    assert sc.goodness_of_fit(DEGREES, x.round(), n_resamples=39, rng=1).pvalue > 0.05
    x[::2, 0] += 180
    assert sc.goodness_of_fit(DEGREES, x % 360, n_resamples=39, rng=1).pvalue == 1 / 40


@pytest.mark.parametrize("rows", [[[10, 1], [10, 2], [10, 4]], [[10, 2], [80, 2], [200, 2]]])
def test_degenerate_rows_have_no_estimate(rows):
    with pytest.raises(stats.FitError, match="no maximum"):
        DEGREES.fit(rows)


def test_a_mixture_recovers_its_components():
    truth = sc.mixture([WIND, DEGREES(170, 1.5, -0.4, 3.0, 3.0)], weights=[0.6, 0.4])
    x = truth.rvs(1500, random_state=5)
    fit = sc.estimate(sc.mixture(DEGREES, 2), x)
    assert 0 < fit.loglik - truth.logpdf(x).sum() < 15
    # The covariance comes from exact derivatives, which differences of the density must confirm.
    single, one = sc.estimate(DEGREES, x[:500]), sc.estimate(sc.mixture(DEGREES, 1), x[:500])
    assert_allclose(one.covariance.diagonal(), single.covariance.diagonal(), 1e-3)


def test_each_sector_has_its_energy_on_the_buoy(real_data):
    x = real_data("galicia_buoy_wind_hourly").iloc[:, 1:].dropna().to_numpy()
    family = sc.mixture(DEGREES)
    law = family(*family.fit(x))
    assert max(part.shape for part in law.components) < 50
    for first in 0, -15:
        starts = first + np.arange(0, 360, 30)
        ends = np.c_[starts, [0] * 12], np.c_[starts + 30, [np.inf] * 12]
        energy = law.expect(lambda x: x[:, 1] ** 3, *ends)
        seen = np.bincount(((x[:, 0] - first) % 360 // 30).astype(int), x[:, 1] ** 3)
        assert_allclose(energy / energy.sum(), seen / seen.sum(), atol=0.02)
