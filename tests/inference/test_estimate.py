import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special, stats

import scipy_circular as sc

from .custom import skewed

LAWS = [sc.circcauchy(0.6, 3.1), sc.vonmises(2.0, 3.1), sc.wrapnorm(0.9, 3.1)]
each_law = pytest.mark.parametrize("law", LAWS, ids=repr)


def deviance_cutoff(n, k, level=0.95):
    return n * np.log1p(stats.f.ppf(level, 1, n - k + 1) / (n - k + 1))


@each_law
def test_result_is_the_fit_with_its_scores(law):
    x = law.rvs(50, random_state=0)
    fit = sc.estimate(law.dist, pd.Series(x))
    assert fit.params == law.dist.fit(x)
    assert fit.params._fields == (law.dist.shapes, "loc", "scale")
    loglik = fit.dist.logpdf(x).sum()
    assert_allclose(
        [fit.loglik, fit.aic, fit.bic], [loglik, 4 - 2 * loglik, 2 * np.log(50) - 2 * loglik]
    )
    assert_array_equal(fit.data, x)
    assert not np.shares_memory(fit.data, x)
    assert fit.weights is None


@pytest.mark.parametrize("kappa", [0.8, 30.0, 1e6])
def test_von_mises_errors_match_the_closed_form(kappa):
    fit = sc.estimate(sc.vonmises, sc.vonmises.rvs(kappa, loc=3.1, size=200, random_state=1))
    k = fit.params.kappa
    a = special.i1e(k) / special.i0e(k)
    slope = 1 - a / k - a * a if k < 1e3 else 0.5 / k**2
    assert_allclose(fit.stderr, [(200 * slope) ** -0.5, (200 * k * a) ** -0.5, 0], rtol=1e-4)
    assert abs(fit.covariance[0, 1]) < 1e-4 * fit.stderr.kappa * fit.stderr.loc


@each_law
@pytest.mark.parametrize("resolution", [None, 30])
def test_profile_ends_have_the_stated_deviance(law, resolution):
    family = law.dist.on(0, 360)
    x = law.on(0, 360).rvs(400, random_state=2)
    if resolution:
        x = 30 * np.round(x / 30)
    data = stats.CensoredData(interval=np.c_[x - 15, x + 15]) if resolution else x
    fit = sc.estimate(family, x, resolution=resolution)
    assert_allclose(fit.loglik, -family.nnlf(family.fit(data), data), rtol=1e-11)
    for name, interval in zip(("f0", "floc"), fit.confidence_interval(0.9), strict=False):
        for end in interval:
            deviance = 2 * (fit.loglik + family.nnlf(family.fit(data, **{name: end}), data))
            assert_allclose(deviance, deviance_cutoff(400, 2, 0.9), rtol=2e-3)


@each_law
@pytest.mark.parametrize("n", [4, 8, 24, 100])
def test_a_profile_follows_the_best_direction(law, n):
    family, directions = law.dist, np.linspace(-np.pi, np.pi, 4001)[:, None]
    tiny = sc.circcauchy.rvs(0.3, size=(12, n), random_state=n)
    opposed = sc.wrapnorm.rvs(0.3, np.pi * np.arange(n), size=(20, n), random_state=n)
    for x in tiny if n < 10 else opposed:
        fit = sc.estimate(family, x, dependence="none")
        for end in (end for end in fit.confidence_interval()[0] if 0 < end < np.inf):
            near = directions[family.logpdf(x, end, directions).sum(axis=1).argmax()]
            best = family.logpdf(x, end, near + directions / 1000).sum(axis=1).max()
            deviance = 2 * (fit.loglik - best)
            # Near the uniform law, the cutoff holds 95% of Rice's law where a normal one would.
            is_kappa, length = family.name == "vonmises", family.mean_resultant_length(end)
            signal = np.sqrt(2 * n) * (np.arcsinh(end / 2) if is_kappa else np.arctanh(length))
            reach = stats.norm.ppf(0.975) * np.sqrt(deviance / deviance_cutoff(n, 2))
            held = np.diff(stats.rice.cdf([signal - reach, signal + reach], signal))
            assert_allclose(held, 0.95, atol=1e-4, rtol=0)


def test_intervals_of_a_vanishing_spread():
    x = np.array([-1.2, 0.3, 0.9, 2.0, 0.1])
    tiny, small = (sc.estimate(sc.wrapnorm, x * s).confidence_interval() for s in (1e-100, 1e-6))
    assert_allclose(np.multiply(tiny.sigma, 1e94), small.sigma, rtol=1e-4)
    assert_allclose(sc.estimate(sc.circcauchy, x * 1e-100).confidence_interval().xi, 1)


def test_a_narrow_wrapped_normal_has_students_interval():
    x = np.array([-1.2, 0.3, 0.9, 2.0, 0.1]) * 1e-6
    arc = sc.estimate(sc.wrapnorm, x + 3).confidence_interval().loc
    assert_allclose(np.subtract(arc, 3), stats.ttest_1samp(x, 0).confidence_interval(), rtol=1e-4)


@each_law
def test_results_follow_the_unit_and_the_seam(law):
    x = law.rvs(40, random_state=3)
    fit = sc.estimate(law.dist, x)
    turned = sc.estimate(law.dist.on(0, 360), np.degrees(x - fit.params.loc) % 360 + 1)
    arc = turned.confidence_interval().loc
    expected = np.degrees(np.subtract(fit.confidence_interval().loc, fit.params.loc)) + 1
    assert_allclose(arc, expected, rtol=1e-4)
    assert 359 in arc
    assert 180 not in arc
    assert_allclose(turned.stderr.loc, np.degrees(fit.stderr.loc), rtol=1e-5)
    assert_allclose(turned.loglik, fit.loglik + 40 * np.log(np.pi / 180))


@each_law
def test_the_three_methods_agree_on_a_large_sample(law):
    fit = sc.estimate(law.dist, law.rvs(1500, random_state=4))
    profile = np.array(fit.confidence_interval()[:2])
    for method, tolerance in ("wald", 0.1), ("bootstrap", 0.4):
        other = fit.confidence_interval(method=method, n_resamples=399, rng=0)
        assert np.all(abs(other[:2] - profile) < tolerance * np.c_[list(fit.stderr[:2])])


@each_law
def test_uniform_data_rule_out_no_direction(law):
    fit = sc.estimate(law.dist, np.arange(12) * np.pi / 6 + 0.05 * np.cos(np.arange(12)))
    shape, arc, _ = fit.confidence_interval()
    assert (shape.high == np.inf) if law.dist.name == "wrapnorm" else (shape.low == 0)
    assert_allclose(arc.high - arc.low, 2 * np.pi)


def test_coverage_at_the_uniform_law():
    samples = sc.circuniform.rvs(size=(400, 40), random_state=5)
    covered = sum(0 in sc.estimate(sc.vonmises, x).confidence_interval().kappa for x in samples)
    assert stats.binomtest(covered, 400, 0.95).pvalue > 0.01


def test_an_estimate_on_the_boundary():
    x = [0.1, 0.3, -0.2]
    fit = sc.estimate(sc.vonmises, x, floc=3)
    assert (fit.params.kappa, fit.n_params, fit.stderr.loc) == (0, 1, 0)
    assert np.isnan(fit.stderr.kappa)

    def excess(kappa):
        return 2 * (fit.loglik - stats.vonmises.logpdf(x, kappa, 3).sum()) - deviance_cutoff(3, 1)

    kappa, loc, _ = fit.confidence_interval()
    assert_allclose([*kappa, *loc], [0, optimize.brentq(excess, 1e-9, 9), 3, 3], rtol=1e-4)
    with pytest.raises(ValueError, match="boundary"):
        fit.confidence_interval(method="wald")


@pytest.mark.parametrize(
    ("family", "options", "count"),
    [
        (sc.circuniform, {}, 0),
        (sc.vonmises(2.0, 1.0), {}, 0),
        (sc.vonmises(2.0, 1.0) + sc.circcauchy(0.9), {}, 0),
        (sc.vonmises, {"fkappa": 0}, 0),
        (sc.circcauchy, {"fxi": 0.5}, 1),
        (sc.wrapnorm, {"floc": 1, "fscale": 2}, 1),
        (sc.wrapcauchy, {"method": "MM"}, 2),
        (skewed, {"fskew": 0.2}, 2),
    ],
)
def test_free_parameters_are_counted(family, options, count):
    x = sc.vonmises.rvs(2.0, loc=1, size=30, random_state=6)
    fit = sc.estimate(family, x, **options)
    assert_allclose(fit.aic, 2 * count - 2 * fit.dist.logpdf(x).sum())
    assert repr(fit).splitlines()[count + 2].startswith("log-likelihood")
    assert all(p in i for p, i in zip(fit.params, fit.confidence_interval(rng=0), strict=True))


def test_moment_estimates_have_their_own_errors():
    fit = sc.estimate(sc.circcauchy, sc.circcauchy.rvs(0.8, size=500, random_state=7), method="MM")
    assert_allclose(fit.stderr.xi, np.sqrt((1 - fit.params.xi**2) / 1000), rtol=0.15)
    with pytest.raises(ValueError, match="maximum-likelihood"):
        fit.confidence_interval(method="profile")


def test_a_users_family():
    x = skewed.rvs(0.5, 0.6, loc=3, size=300, random_state=8)
    fit = sc.estimate(skewed, x)
    intervals = fit.confidence_interval()
    assert fit.n_params == 3
    assert -1 < intervals.skew.low < fit.params.skew < intervals.skew.high <= 1
    at_end = skewed.fit(x, fskew=intervals.skew.low)
    assert_allclose(2 * (fit.loglik + skewed.nnlf(at_end, x)), deviance_cutoff(300, 3), rtol=1e-3)


def test_weights_count_observations():
    x, counts = np.array([350.0, 20, 100, 5, 310, np.nan]), np.array([3, 4, 0, 2, 1, 9])
    family = sc.circcauchy.on(0, 360)
    fit = sc.estimate(family, x, weights=counts, nan_policy="omit")
    plain = sc.estimate(family, np.repeat(x[:-1], counts[:-1]))
    assert_allclose([fit.bic, *fit.stderr], [plain.bic, *plain.stderr], rtol=1e-6)
    with pytest.raises(ValueError, match="worth 0.1 observations"):
        sc.estimate(family, x[:-1], weights=counts[:-1] / 100, weighting="counts")


def test_axis_and_propagated_nan():
    x = sc.vonmises.rvs(2.0, size=(20, 3), random_state=9)
    x[0, 1] = np.nan
    fits = sc.estimate(sc.vonmises, x, axis=0, nan_policy="propagate")
    expected = sc.vonmises.fit(x, axis=0, nan_policy="propagate")
    assert_allclose([fit.params for fit in fits], np.transpose(expected))
    assert np.isnan([fits[1].aic, fits[1].stderr.loc, *fits[1].confidence_interval().loc]).all()


def test_results_print_and_pickle():
    fit = sc.estimate(sc.wrapnorm.on(0, 24), [23, 23.5, 0.2, 1, 2.5])
    text = repr(fit)
    assert f"{fit.confidence_interval().sigma.high:.3f}" in text
    assert fit._repr_html_().count("<tr>") == 3
    copy, intervals = pickle.loads(pickle.dumps((fit, fit.confidence_interval())))
    assert (repr(copy), copy.params.sigma) == (text, fit.params.sigma)
    assert 24.5 in intervals.loc


def test_bad_requests():
    x = [0.1, 0.5, 0.7, 2.0]
    with pytest.raises(TypeError, match="scipy_circular.vonmises"):
        sc.estimate(stats.vonmises_line, x)
    with pytest.raises(ValueError, match="half a turn"):
        sc.estimate(sc.vonmises, x, resolution=10)
    with pytest.raises(stats.FitError, match="resolution="):
        sc.estimate(sc.circcauchy, [1, 1, 1, 2, 3], resolution=0)
    with pytest.raises(ValueError, match="such as 0.95"):
        sc.estimate(sc.vonmises, x).confidence_interval(95)
    with pytest.raises(ValueError, match="'profile', 'wald', 'bootstrap'"):
        sc.estimate(sc.vonmises, x).confidence_interval(method="bca")
    with pytest.warns(UserWarning, match="look like degrees") as caught:
        sc.estimate(sc.vonmises, [10, 350, 200, 95, 310])
    assert caught[0].filename == __file__


def test_mallards(real_data):
    ducks = real_data("mallards_grouped")
    angles = np.radians(ducks.direction_deg)
    fit = sc.estimate(sc.circcauchy, angles, weights=ducks["count"], resolution=0)
    assert_allclose([fit.loglik, fit.n_obs], [-889.420981, 714], atol=1e-5)


def test_a_slice_with_no_estimate_does_not_lose_the_others():
    x = np.array([[0.1, 0.5, 1.2], [1.0, 1.0, 1.0], [np.nan] * 3])
    with pytest.warns(RuntimeWarning, match="2 of 3 slices.*identical"):
        first, *rest = sc.estimate(sc.vonmises, x, axis=1, nan_policy="omit")
    assert_allclose(first.params, sc.vonmises.fit(x[0]))
    assert rest == [None, None]
