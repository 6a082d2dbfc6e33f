import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats

import scipy_circular as sc

from .test_estimate import deviance_cutoff

KATO = sc.kato_pewsey((3.1, -2.0), (0.4, 0.6), -0.5)
SINE = sc.bivariate_vonmises((3.1, -2.0), (2.0, 3.0), [[0, 0], [0, 1.5]])
BOUND = sc.wehrly_johnson_copula(sc.vonmises(2.0, 3.1), -1)
THREE = sc.trivariate_copula(-2.0, -1.25, 0.4)
CHAIN = np.diag([-0.15, 0.1, -0.12], 1)
FOUR = sc.torus_copula(CHAIN + CHAIN.T, 1.0)
WIND = sc.torus_joint(BOUND, [sc.vonmises(2.0, 3.1), stats.weibull_min(2, 0, 8)])
WIND_FIT = sc.wehrly_johnson_copula, [sc.vonmises, (stats.weibull_min, {"floc": 0})]
LAGGED = sc.torus_joint(THREE, [sc.circcauchy(0.5, 3.1)] * 3, (1, -1, 1), (0, 1.5, -1))
# A law, the family and arguments that fit it, and the count of free parameters.
MODELS = [
    (KATO, (sc.kato_pewsey,), 5),
    (SINE, (sc.bivariate_vonmises,), 5),
    (BOUND, (sc.wehrly_johnson_copula, sc.vonmises), 2),
    (THREE, (sc.trivariate_copula,), 2),
    (FOUR, (sc.torus_copula,), 6),
    (LAGGED, (sc.torus_joint, sc.trivariate_copula, sc.circcauchy), 10),
]
each_model = pytest.mark.parametrize(("law", "fit", "count"), MODELS, ids=lambda v: str(v)[:16])


def rounded(x, step):
    return step * np.round(x / step)


@each_model
def test_result_is_the_fit_with_its_scores(law, fit, count):
    family, *args = fit
    x = law.rvs(200, random_state=0)
    result = sc.estimate(family, pd.DataFrame(x), *args)
    loglik = family(*family.fit(x, *args)).logpdf(x).sum()
    assert_allclose(family(*result.params).logpdf(x).sum(), loglik)
    assert_allclose([result.aic, result.bic], count * np.array([2, np.log(200)]) - 2 * loglik)
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert result.confidence_interval()._fields == result.stderr._fields == result.params._fields


@pytest.mark.parametrize(
    ("law", "fit", "options"),
    [(law, fit, {}) for law, fit, _ in MODELS]
    + [
        (FOUR, (sc.torus_copula,), {"method": "PL"}),
        (WIND, (sc.torus_joint, *WIND_FIT), {"binding": sc.vonmises}),
    ],
    ids=lambda v: str(v)[:16],
)
def test_errors_match_the_scatter_of_refits(law, fit, options):
    result = sc.estimate(fit[0], law.rvs(1000, random_state=1), *fit[1:], **options)
    refits = result._model.refits(np.random.default_rng(2), 80)
    scatter = sc.wrap(refits - result._model.fitted.values).std(axis=0)
    assert_allclose(np.sqrt(np.diag(result.covariance)), scatter, rtol=0.3)


def test_the_first_stage_has_the_marginals_own_errors():
    x = WIND.rvs(500, random_state=16)
    fit = sc.estimate(sc.torus_joint, x, *WIND_FIT)
    direction, speed = fit.stderr.marginals
    assert fit.n_params == 6
    assert_allclose(direction, sc.estimate(sc.vonmises, x[:, 0]).stderr, rtol=0.03)
    shape = fit.params.marginals[1].args[0]
    assert_allclose(speed[:2], [shape * np.sqrt(6 / 500) / np.pi, 0], rtol=0.03)


def test_an_estimated_end_of_the_support_takes_the_bootstrap():
    x = WIND.rvs(40, random_state=17)
    fit = sc.estimate(sc.torus_joint, x, sc.wehrly_johnson_copula, [WIND.marginal(0), stats.expon])
    assert fit.labels[2:] == ("marginals[1].loc", "marginals[1].scale")
    assert "bootstrap" in repr(fit)
    assert_allclose(fit.stderr.marginals[1].loc, fit.params.marginals[1].std() / 40, rtol=0.25)


def test_a_rounded_column_on_the_line():
    x = rounded(WIND.rvs(200, random_state=18), np.array([np.pi / 18, 0.5])).clip([-9, 0.5])
    options = {"n_resamples": 199, "rng": 0, "binding": sc.vonmises}
    test = sc.goodness_of_fit(sc.torus_joint, x, *WIND_FIT, **options)
    assert_allclose(test.resolution, [np.pi / 18, 0.5])
    assert (test.pvalue > 0.05, len(test.null_distribution)) == (True, 199)
    assert test.null_distribution.mean() < 4 / 12  # Watson's mean for each of four known laws.
    half = 0.5 * np.array(test.resolution)
    cells = test.estimate.dist.prob(x - half, x + half)
    assert_allclose(test.estimate.loglik, np.log(cells).sum(), atol=2e-3)


def test_missed_lags_among_four_angles_are_rejected():
    x = FOUR.rvs(500, random_state=19)
    x[:, 2] = sc.wrap(x[:, 0] + sc.vonmises.rvs(0.6, np.pi / 2, size=500, random_state=20))
    assert sc.goodness_of_fit(sc.torus_copula, x, n_resamples=19, rng=0).pvalue == 0.05


@pytest.mark.parametrize(
    ("family", "options", "count"),
    [
        (KATO, {}, 0),
        (sc.kato_pewsey, {"frho": 0}, 4),
        (sc.kato_pewsey, {"fmu": (None, -2), "fxi": (0.4, None)}, 3),
        (sc.kato_pewsey, {"fxi": (0, 0)}, 2),
        (sc.kato_pewsey, {"fxi": (0, None), "frho": 0}, 2),
        (sc.kato_pewsey, {"method": "MM"}, 5),
        (sc.bivariate_vonmises, {"model": "cosine"}, 5),
        (sc.bivariate_vonmises, {"model": "full"}, 8),
        (sc.wehrly_johnson_copula, {"binding": sc.circuniform}, 0),
    ],
)
@pytest.mark.filterwarnings("ignore:.*are clustered, but a copula")
def test_free_parameters_are_counted(family, options, count):
    result = sc.estimate(family, KATO.rvs(100, random_state=3), **options)
    assert result.n_params == count
    assert np.all(np.diag(result.covariance) > 0)


def test_profile_ends_have_the_stated_deviance():
    x = KATO.rvs(150, random_state=4)
    fit = sc.estimate(sc.kato_pewsey, x)
    mu, xi, rho = fit.confidence_interval()
    for side in (0, 1):
        for held in {"fmu": (mu[side][0], None)}, {"fxi": (None, xi[side][1])}, {"frho": rho[side]}:
            lower = sc.kato_pewsey(*sc.kato_pewsey.fit(x, **held)).logpdf(x).sum()
            assert_allclose(2 * (fit.loglik - lower), deviance_cutoff(150, 5), rtol=1e-3)


def test_trivariate_profile_keeps_the_product_at_one():
    x = THREE.rvs(400, random_state=5)
    fit = sc.estimate(sc.trivariate_copula, x)
    for end in fit.confidence_interval().rho23:
        best = optimize.minimize_scalar(
            lambda a, c=end: -sc.trivariate_copula.logpdf(x, a, 1 / (a * c), c).sum(),
            bounds=(-2.4, -1.5),
        )
        assert_allclose(2 * (fit.loglik + best.fun), deviance_cutoff(400, 2), rtol=1e-3)


def test_a_weak_coupling_has_an_open_sign():
    x = sc.trivariate_copula(0.5, 0.01, 0.005).rvs(100, random_state=1)
    rho12, rho13, rho23 = sc.estimate(sc.trivariate_copula, x).confidence_interval()
    assert (rho12.high, 0 in rho13, 0 in rho23) == (np.inf, True, True)


@pytest.mark.parametrize("seed", range(6))
def test_trivariate_intervals_reach_every_hub_and_sign(seed):
    x = THREE.rvs(30, random_state=seed)
    fit = sc.estimate(sc.trivariate_copula, x)
    low, high = np.transpose(fit.confidence_interval())
    # A scan of the density 1/|1 + a e1 + b e2|**2, normalised on a grid.
    u, v = np.random.default_rng(0).uniform(-0.9, 0.9, (2, 400, 1))
    a, b = (u + v) / 2, (u - v) / 2
    e1, e2 = np.exp(2j * np.pi * np.indices((48, 48)).reshape(2, -1) / 48)
    totals = (2 * np.pi) ** 3 * np.mean(abs(1 + a * e1 + b * e2) ** -2, axis=1)
    for hub in range(3):
        e1, e2 = np.exp(1j * (np.delete(x, hub, axis=1).T - x[:, hub]))
        loglik = -2 * np.log(abs(1 + a * e1 + b * e2)).sum(axis=1) - 30 * np.log(totals)
        w = np.insert(np.c_[a, b], hub, 1, axis=1)
        w = w[2 * (fit.loglik - loglik) < 0.9 * deviance_cutoff(30, 2)]
        rho = w[:, [0, 0, 1]] * w[:, [1, 2, 2]] / np.cbrt(w.prod(axis=1, keepdims=True)) ** 2
        assert np.all((low <= rho) & (rho <= high))


def test_a_small_sample_at_a_pole_has_quick_and_honest_errors():
    samples = (FOUR.rvs(30, random_state=seed) for seed in range(20))
    fits = (sc.estimate(sc.torus_copula, x) for x in samples)
    fit = next(fit for fit in fits if fit.dist._denominator.floor < 1e-3)
    assert "Wald" in repr(fit)
    # Under independence each error is 1/sqrt(2n), and weak couplings change that little.
    assert_allclose(np.sqrt(np.diag(fit.covariance)), 60**-0.5, rtol=0.2)


def test_a_test_takes_fewer_resamples_than_on_the_circle():
    x = sc.wehrly_johnson_copula(sc.circcauchy(0.5)).rvs(30, random_state=0)
    assert len(sc.goodness_of_fit(sc.wehrly_johnson_copula, x, rng=0).null_distribution) == 199


def test_a_kappa_that_may_be_zero_leaves_the_direction_and_sign_open():
    x = sc.bivariate_vonmises((0, 0), (0, 3), 2 * np.eye(2)).rvs(60, random_state=1)
    fit = sc.estimate(sc.bivariate_vonmises, x, "cosine")
    mu, kappa, interaction = fit.confidence_interval()
    assert kappa.low[0] == 0
    assert [np.pi, 0] in mu
    assert -2 * np.eye(2) in interaction


def test_a_pair_of_lags_is_a_sample_on_the_circle():
    x = BOUND.rvs(50, random_state=6)
    pair = sc.estimate(sc.wehrly_johnson_copula, x, sc.vonmises)
    lags = sc.estimate(sc.vonmises.on(0, 2 * np.pi), x.sum(axis=1) % (2 * np.pi))
    assert_allclose(pair.stderr.binding, lags.stderr, rtol=1e-5)
    assert_allclose(pair.confidence_interval().binding, lags.confidence_interval(), rtol=1e-4)


def test_rounded_data_maximise_the_probability_of_their_cells():
    family = sc.kato_pewsey.on(0, 360)
    x = rounded(KATO.on(0, 360).rvs(300, random_state=7), 45)
    fit = sc.estimate(family, x, resolution="auto")
    assert fit.resolution == (45, 45)

    def depth(p):
        return -np.log(family.prob(x - 22.5, x + 22.5, p[:2], p[2:4], p[4])).sum()

    top = np.hstack(fit.params)
    assert_allclose(-depth(top), fit.loglik, atol=2e-3)
    steps = 0.02 * np.diag(np.hstack(fit.stderr))
    assert all(depth(top + step) > depth(top) for step in [*steps, *-steps])


def test_weights_count_rows_and_gaps_drop_them():
    x, counts = KATO.rvs(40, random_state=8), np.arange(40) % 3
    x[1, 0] = np.nan
    weighted = sc.estimate(sc.kato_pewsey, x, weights=counts, nan_policy="omit")
    plain = sc.estimate(sc.kato_pewsey, np.ma.masked_invalid(np.repeat(x, counts, axis=0)))
    assert_allclose(weighted.bic, plain.bic)
    assert_allclose(weighted.covariance, plain.covariance, rtol=1e-3, atol=1e-7)


@each_model
def test_the_transform_is_uniform(law, fit, count):
    turns = np.array(law._uniform_turns(law.rvs(4000, random_state=9))) % 1
    assert stats.kstest(turns, "uniform", axis=1).pvalue.min() > 0.005 / len(turns)
    if law.dim <= 3:
        cells, _ = np.histogramdd(turns[: law.dim].T, bins=3, range=[(0, 1)] * law.dim)
        assert stats.chisquare(cells.ravel()).pvalue > 0.001


@pytest.mark.parametrize("step", [1e-9, 10])
def test_zero_and_the_unit_do_not_matter(step):
    x = rounded(KATO.on(0, 360).rvs(80, random_state=10), step)
    degrees = sc.goodness_of_fit(sc.kato_pewsey.on(0, 360), x, n_resamples=1)
    radians = sc.goodness_of_fit(sc.kato_pewsey, sc.wrap(np.radians(x) + [2, 1]), n_resamples=1)
    assert_allclose(radians.statistic, degrees.statistic, rtol=1e-5)


def test_rounded_data_keep_the_size():
    family = sc.wehrly_johnson_copula.on(0, 360)
    samples = rounded(family(sc.circcauchy(0.7)).rvs((50, 200), random_state=11), 20)
    tests = [sc.goodness_of_fit(family, x, n_resamples=9, rng=i) for i, x in enumerate(samples)]
    assert {test.resolution for test in tests} == {(20, 20)}
    assert abs(np.mean([test.pvalue for test in tests]) - 0.55) < 0.12


@pytest.mark.parametrize(
    ("family", "options"), [(sc.bivariate_vonmises, {}), (sc.kato_pewsey, {"frho": 0})]
)
def test_wrong_shapes_and_missed_dependence_are_rejected(family, options):
    x = KATO.rvs(300, random_state=12)
    assert sc.goodness_of_fit(family, x, n_resamples=19, rng=0, **options).pvalue == 0.05


def test_a_seed_gives_one_result_for_any_workers():
    x = BOUND.rvs(40, random_state=13)

    def backwards(function, jobs):
        return [pickle.loads(pickle.dumps(function))(job) for job in jobs[::-1]][::-1]

    one, other = (
        sc.goodness_of_fit(sc.wehrly_johnson_copula, x, n_resamples=25, rng=1, workers=workers)
        for workers in (1, backwards)
    )
    assert_array_equal(one.null_distribution, other.null_distribution)


def test_compare_lists_variants():
    families = [sc.kato_pewsey, sc.bivariate_vonmises, (sc.bivariate_vonmises, "cosine")]
    families.append((sc.torus_joint, sc.wehrly_johnson_copula, sc.vonmises, {"fq": 1}))
    two_modes = sc.bivariate_vonmises((3.1, -2.0), (1.0, 1.0), [[0, 0], [0, 4.0]])
    ranking = sc.compare(two_modes.rvs(300, random_state=14), families)
    assert ranking[0].name == "bivariate_vonmises"
    assert ranking["bivariate_vonmises('cosine')"].n_params == 5
    assert ranking["torus_joint(wehrly_johnson_copula, vonmises, fq=1)"].n_params == 6


@pytest.mark.parametrize(
    ("change", "options", "error", "message"),
    [
        (np.transpose, {}, ValueError, r"shape \(n, 2\)"),
        (lambda x: np.where(x > 3, np.nan, x), {"nan_policy": "propagate"}, ValueError, "omit"),
        (np.asarray, {"resolution": [0.1] * 3}, ValueError, "each of the 2 columns"),
        (np.asarray, {"floc": 0}, TypeError, "frho"),
        (np.asarray, {"axis": 0}, ValueError, "on the circle"),
        (
            np.asarray,
            {"weights": np.full(30, 0.01), "weighting": "counts"},
            ValueError,
            "worth 0.3",
        ),
    ],
)
def test_bad_requests(change, options, error, message):
    with pytest.raises(error, match=message):
        sc.estimate(sc.kato_pewsey, change(KATO.rvs(30, random_state=15)), **options)


def test_endless_work_is_refused():
    with pytest.raises(ValueError, match="the limit for this model"):
        sc.goodness_of_fit(sc.kato_pewsey, KATO.rvs(30, random_state=15), weights=[1e9] * 30)


def test_a_bootstrap_interval_on_the_boundary_has_width(real_data):
    fit = sc.estimate(sc.kato_pewsey.on(0, 360), real_data("milwaukee_wind"))
    xi = fit.confidence_interval(method="bootstrap", n_resamples=39, rng=0).xi
    assert xi.low[1] == 0
    assert 0.5 < xi.high[1] / fit.confidence_interval().xi.high[1] < 3


def test_real_pairs(real_data):
    fit = sc.estimate(sc.kato_pewsey, np.radians(real_data("milwaukee_wind")))
    assert_allclose(fit.loglik, -69.607362, atol=1e-5)
    assert np.isnan(fit.stderr.xi[1])
    assert fit.confidence_interval().xi.low[1] == 0
