"""Fits and inference on the sphere, alone and in products and mixtures."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import scipy_circular as sc

NORTH, SIDE = np.array([0.0, 0.0, 1.0]), np.array([0.6, -0.8, 0.0])
LAWS = [(sc.spherical_cauchy, 0.7), (sc.poisson_kernel, 0.7), (sc.vonmises_fisher, 8.0)]
EACH = pytest.mark.parametrize(("family", "shape"), LAWS)
DEGREES = sc.vonmises.on(0, 360)
TWO_KINDS = sc.mixture(
    [
        sc.product(sc.spherical_cauchy(NORTH, 0.7), DEGREES(5, 40), stats.gamma(9)),
        sc.product(sc.spherical_cauchy(SIDE, 0.6), DEGREES(3, 200), stats.gamma(3)),
    ],
    weights=[0.6, 0.4],
)


def test_the_poles_match_the_published_fit(real_data):
    fit = sc.estimate(sc.spherical_cauchy, sc.from_latlon(*real_data("polar").to_numpy().T))
    assert (fit.loglik, fit.params.xi) == pytest.approx((-63.519630, 0.633886), abs=1e-6)
    assert fit.n_params == 3


@EACH
@pytest.mark.parametrize("size", [12, 5000])
def test_a_weighted_fit_is_the_maximum(family, shape, size):
    x = sc.mixture([family(NORTH, shape), family(SIDE, shape)]).rvs(size, random_state=1)
    weights = np.random.default_rng(1).integers(1, 4, size)
    mu, found = family.fit(x, weights=weights)
    assert_allclose(np.hstack(family.fit(x.repeat(weights, axis=0))), [*mu, found], atol=1e-7)

    def loss(v):
        length = np.linalg.norm(v)
        return -weights @ family.logpdf(x, v / length, length if shape > 1 else np.tanh(length))

    best = min(optimize.minimize(loss, start).fun for start in (NORTH, SIDE))
    assert -weights @ family.logpdf(x, mu, found) <= best + 1e-8


@pytest.mark.parametrize("family", [sc.spherical_cauchy, sc.poisson_kernel])
@pytest.mark.parametrize(("dim", "gap"), [(2, 0.3), (3, 1e-9), (60, 0.2), (60, 1e-6)])
def test_fits_recover_any_concentration(family, dim, gap):
    law = family(stats.uniform_direction(dim).rvs(random_state=0), 1 - gap)
    x = law.rvs(4500, random_state=0)
    fitted = family(*family.fit(x))
    assert 1 - fitted.xi == pytest.approx(gap, rel=0.1)
    assert 0 <= fitted.logpdf(x).sum() - law.logpdf(x).sum() < stats.chi2.isf(1e-4, dim) / 2


def test_scipys_family_gets_scipys_fit():
    x = stats.vonmises_fisher(SIDE, 5).rvs(100, random_state=0)
    fit, expected = sc.estimate(stats.vonmises_fisher, x), stats.vonmises_fisher.fit(x)
    assert_allclose(np.hstack(fit.params), np.hstack(expected), rtol=1e-9)
    frozen = stats.vonmises_fisher(SIDE, 5)
    assert_allclose(sc.mixture([frozen, frozen]).logpdf(x), frozen.logpdf(x), atol=1e-13)


@EACH
def test_too_heavy_a_point_has_no_estimate(family, shape):
    others = family(SIDE, shape).rvs(5, random_state=0)
    heavy = [[NORTH, SIDE], [*others, *[NORTH] * 5], [*others, *[NORTH] * 9]] * (shape < 1)
    for x in [NORTH], [SIDE] * 3, *heavy:
        with pytest.raises(stats.FitError):
            family.fit(x)


@EACH
def test_errors_are_those_of_the_numerical_curvature(family, shape):
    model = sc.estimate(family, family(SIDE, shape).rvs(200, random_state=0))._model
    assert_allclose(model.working_covariance(), model.chart().surface.covariance, atol=1e-8)


@pytest.mark.parametrize(("pole", "xi"), [(NORTH, 0.7), (SIDE, 0.3), (np.eye(12)[3], 0.5)])
def test_intervals_cover_on_an_axis_and_off_it(pole, xi):
    hits = []
    for x in sc.spherical_cauchy(pole, xi).rvs((150, 60), random_state=0):
        ends = sc.estimate(sc.spherical_cauchy, x).confidence_interval()
        hits.append([*ends.mu.contains(pole), xi in ends.xi])
    assert np.mean(hits, axis=0).min() > 0.89
    assert np.mean(hits) < 0.98


def test_uniform_data_rule_out_no_direction():
    x = stats.uniform_direction(3).rvs(100, random_state=0)
    ends = sc.estimate(sc.spherical_cauchy, x).confidence_interval()
    assert (ends.xi.low, *ends.mu.low, *ends.mu.high) == (0, -1, -1, -1, 1, 1, 1)


def test_tests_and_the_ranking_tell_the_families_apart():
    x = sc.spherical_cauchy(SIDE, 0.7).rvs(300, random_state=0)
    ranking = sc.compare(x, criterion="bic")
    assert ranking[0].name == "spherical_cauchy"
    assert (
        ranking.best.check.pvalue > 0.05 > 1e-4 > ranking["vonmises_fisher"].estimate.check.pvalue
    )
    assert sc.goodness_of_fit(sc.spherical_cauchy, x, n_resamples=49, rng=0).pvalue > 0.05
    assert sc.goodness_of_fit(stats.vonmises_fisher, x, n_resamples=49, rng=0).pvalue == 0.02


@EACH
def test_a_mixture_finds_its_size(family, shape):
    law = sc.mixture([family(NORTH, shape), family(SIDE, shape)], weights=[0.7, 0.3])
    fit = sc.estimate(sc.mixture(family), law.rvs(800, random_state=0))
    assert fit.n_params == 7
    assert_allclose([part.mu for part in fit.dist.components], [NORTH, SIDE], atol=0.12)
    assert np.isfinite(fit.covariance).all()
    assert fit.dist.mode() @ NORTH > 0.99


def test_a_sphere_a_circle_and_a_line_together():
    x = TWO_KINDS.rvs(600, random_state=0)
    x[:, 3] = x[:, 3].round(-1)
    parts = sc.product(sc.spherical_cauchy, DEGREES, stats.gamma)
    fit = sc.estimate(sc.mixture(parts, 2), x, resolution=[0, 0, 0, 10, 0])
    assert fit.check.pvalue > 0.01 > 1e-6 > sc.estimate(parts, x).check.pvalue
    assert fit.confidence_interval(0.999).components[0].parts[0].mu.contains(NORTH).all()
    assert (fit.dist.classify(x) == TWO_KINDS.classify(x)).mean() > 0.98


@pytest.mark.parametrize("other", [SIDE, -NORTH])
def test_a_mixture_has_a_mode_at_each_pole(other):
    law = sc.mixture([sc.vonmises_fisher(mu, 30) for mu in (NORTH, other)], weights=[0.6, 0.4])
    assert_allclose(law.modes(), [NORTH, other], atol=1e-5)


def test_marginals_and_conditionals_keep_a_vector_whole():
    x = TWO_KINDS.rvs(random_state=0)
    for given, free in ([0, 1, 2], [3, 4]), ([3, 4], [0, 1, 2]), ([2, 0, 1, 3], 4):
        rest = TWO_KINDS.conditional({j: x[j] for j in given})
        joint = TWO_KINDS.marginal(given).logpdf(x[given]) + rest.logpdf(x[free])
        assert joint == pytest.approx(TWO_KINDS.logpdf(x))
    for call in lambda: TWO_KINDS.marginal([0, 3]), lambda: TWO_KINDS.conditional({0: 0.5}):
        with pytest.raises(ValueError, match="stays whole"):
            call()
    with pytest.raises(ValueError, match="no boxes"):
        TWO_KINDS.cdf(x)
    with pytest.raises(ValueError, match="differ"):
        sc.mixture([sc.poisson_kernel([0, 1], 0.5), sc.product(stats.norm(), stats.norm())])


def test_the_check_holds_in_a_narrow_peak():
    x = sc.spherical_cauchy(SIDE, 1 - 1e-7).rvs((10, 200), random_state=0)
    assert np.median([sc.estimate(sc.spherical_cauchy, own).check.pvalue for own in x]) > 0.15


def test_rows_that_cancel_exactly_still_leave_doubt():
    x = sc.vonmises_fisher(SIDE, 3).rvs(10, random_state=0)
    fit = sc.estimate(sc.vonmises_fisher, np.vstack([x, -x]), dependence="none")
    low, high = fit.confidence_interval(rng=0).kappa
    assert low == 0
    assert 0.3 < high < 2
