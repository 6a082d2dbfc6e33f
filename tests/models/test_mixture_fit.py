"""Fits of mixtures and products."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

import scipy_circular as sc
from scipy_circular._core.components import Components
from scipy_circular._core.data.dataset import read
from scipy_circular._core.window import CENTRED
from scipy_circular._inference.candidates import default_candidates

from ..inference.custom import skewed

vm, cauchy = sc.vonmises.on(0, 360), sc.circcauchy.on(0, 360)
TRUTH = sc.mixture([vm(6, 350), vm(3, 150)], weights=[0.65, 0.35])
X = TRUTH.rvs(600, random_state=0)
PAIRS = sc.mixture(
    [sc.kato_pewsey((0, 1), (0.8, 0.8), 0.4), sc.kato_pewsey((3, -2), (0.7, 0.8), -0.3)],
    weights=[0.6, 0.4],
)
WIND = sc.mixture(
    [sc.product(vm(5, 50), stats.gamma(4)), sc.product(vm(3, 230), stats.gamma(6, scale=2))],
    weights=[0.6, 0.4],
)


def gain_of_an_independent_climb(fit):
    chart = fit._model.chart()
    result = optimize.minimize(
        lambda z: -chart.height(z[None])[0], chart.top, method="Powell", options={"maxiter": 2}
    )
    return -result.fun - fit.loglik


@pytest.mark.parametrize(
    ("family", "truth", "step"),
    [
        (sc.mixture(vm, 2), TRUTH, 0),
        (sc.mixture(vm, 2), TRUTH, 22.5),
        (
            sc.mixture(cauchy, 2),
            sc.mixture([cauchy(0.8, 0), cauchy(0.7, 120)], weights=[0.7, 0.3]),
            10,
        ),
        (sc.mixture([vm, sc.circuniform.on(0, 360)]), sc.mixture([vm(9, 5), vm(0)]), 0),
        (
            sc.mixture(skewed, 2),
            sc.mixture([skewed(0.8, 0.5, 0), skewed(0.7, 0, 3)], weights=[0.7, 0.3]),
            0,
        ),
        (sc.mixture(sc.kato_pewsey, 2), PAIRS, 0),
        (sc.mixture(sc.product(vm, stats.gamma), 2), WIND, 0),
    ],
    ids=lambda value: getattr(value, "name", None) or str(value)[:4],
)
def test_the_fit_is_a_maximum_near_the_truth(family, truth, step):
    x = truth.rvs(500, random_state=1)
    x = step * np.round(x / step) % 360 if step else x
    fit = sc.estimate(family, x)
    assert fit.resolution == (step or None)
    assert 0 <= fit.loglik - sc.estimate(truth, x).loglik < 15
    assert gain_of_an_independent_climb(fit) < 1e-3
    assert_allclose(fit.dist.weights, truth.weights, atol=0.1)


def test_standard_errors_match_the_numerical_information():
    fit = sc.estimate(sc.mixture(sc.product(vm, stats.gamma), 2), WIND.rvs(400, random_state=2))
    model = fit._model
    assert_allclose(model.working_covariance(), model.chart().surface.covariance, 2e-3, 1e-5)
    assert fit.n_params == 9
    assert_allclose(*fit.stderr.weights)


def test_bic_chooses_the_size_and_shows_its_path():
    fit = sc.estimate(sc.mixture(vm), X)
    assert [step.k for step in fit.dist.path] == [1, 2, 3, 4]
    assert_allclose(min(step.bic for step in fit.dist.path), fit.bic, atol=0.01)
    assert "BIC chose k = 2" in repr(fit)
    many = sc.mixture([vm(400, loc) for loc in range(0, 360, 30)])
    assert len(sc.mixture(vm).fit(many.rvs(3000, random_state=0))[1]) == 12


def test_shrinkage_maximises_the_likelihood_with_its_prior():
    x = np.radians(X[:60])

    def loss(point):
        logits, kappas, locs = point.reshape(3, 2, 1)
        joint = special.log_softmax(logits) + stats.vonmises.logpdf(x, kappas, locs)
        return -special.logsumexp(joint, axis=0).sum() - 3 * joint.mean(axis=1).sum()

    _, kappas, locs = (best := optimize.minimize(loss, [0, 0, 3, 2, 0, 3]).x).reshape(3, 2)
    law = sc.estimate(sc.mixture(sc.vonmises, 2, shrinkage=3).on(0, 360), X[:60]).dist
    assert_allclose(law.weights, special.softmax(best[:2]), atol=1e-4)
    expected = [vm(*own).pdf(X[:5]) for own in zip(kappas, np.degrees(locs), strict=True)]
    assert_allclose([part.pdf(X[:5]) for part in law.components], expected, 1e-3)


def test_aic_chooses_the_size_and_a_pickle_keeps_the_settings():
    family = sc.mixture(vm, criterion="aic", shrinkage=1)
    fit = pickle.loads(pickle.dumps(sc.estimate(family, X)))
    assert_allclose(min(step.aic for step in fit.dist.path), fit.aic, atol=0.01)
    assert "criterion='aic', shrinkage=1)" in str(fit)
    assert "AIC chose k = 2" in str(fit)


@pytest.mark.parametrize(
    ("components", "settings"),
    [
        (vm, {"shrinkage": -1}),
        (vm, {"shrinkage": "1"}),
        (vm, {"criterion": "cv"}),
        ([vm(1), vm(2)], {"shrinkage": 1}),
    ],
)
def test_bad_settings_are_named(components, settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        sc.mixture(components, **settings)


def test_the_default_shrunk_mixture_predicts_three_wind_stations(real_data):
    x = np.asarray(real_data("mexico_wind3"))
    train, test = np.split(x[np.random.default_rng(0).permutation(len(x))], [int(0.8 * len(x))])
    candidates = default_candidates(read(train, [CENTRED] * 3))
    family = candidates["mixture(product(vonmises, ...), shrinkage=1)"]
    # The best of 2, 4, 8 and 20 products of von Mises laws, chosen on the test rows.
    assert family(*family.fit(train)).logpdf(test).mean() > -4.595


def test_counts_order_and_gaps_change_nothing():
    values, counts = np.unique(X.round(), return_counts=True)
    family = sc.mixture(vm, 2)
    expected = family(*family.fit(X.round())).pdf(values)
    gapped = np.append(X.round()[::-1], np.nan)
    for found in family.fit(values, weights=counts), family.fit(gapped, nan_policy="omit"):
        assert_allclose(family(*found).pdf(values), expected, rtol=1e-7)


def test_long_samples_are_finished_on_every_row():
    x = TRUTH.rvs(30_000, random_state=3)
    law = sc.estimate(sc.mixture(vm, 2), x).dist
    for part, shares in zip(law.components, law.responsibilities(x).T, strict=True):
        assert_allclose(part.args, vm.fit(x, weights=shares), rtol=1e-6)


@pytest.mark.parametrize("resolution", [0, "auto"])
def test_a_heap_on_one_value_is_not_a_component(resolution):
    x = np.append(vm.rvs(2, 200, size=150, random_state=4).round(-1), [40.0] * 12)
    law = sc.estimate(sc.mixture(vm, 3), x, resolution=resolution).dist
    assert max(part.prob(35, 45) for part in law.components) < 0.6


def test_a_long_table_is_searched_in_brief_and_finished_on_every_row():
    x = WIND.rvs(4000, random_state=3)
    family = sc.mixture(sc.product(vm, stats.gamma), 2)
    fit = sc.estimate(family, x)
    assert 0 <= fit.loglik - WIND.logpdf(x).sum() < 15
    assert gain_of_an_independent_climb(fit) < 1e-3


def test_a_heap_in_a_long_table_is_not_a_component():
    x = sc.product(vm(3, 0), vm(2, 60)).rvs(3000, random_state=0)
    x[:30, 0] = 300.0
    components, _ = sc.mixture(sc.product(vm, vm), 2).fit(x)
    assert min(law.marginal(0).std() for law in components) > 5


def test_too_few_distinct_rows():
    with pytest.raises(stats.FitError, match="4 distinct row"):
        sc.mixture(vm, 2).fit([10, 20, 200, 210] * 50)


def test_the_bootstrap_keeps_the_labels():
    x = sc.mixture([vm(6, 0), vm(6, 180)]).rvs(200, random_state=5)
    fit = sc.estimate(sc.mixture(vm, 2), x)
    ends = fit.confidence_interval(method="bootstrap", n_resamples=49, rng=0)
    assert all(own.loc.high - own.loc.low < 20 for own in ends.components)


def test_the_test_of_fit_tells_a_wrong_size():
    assert sc.goodness_of_fit(sc.mixture(vm, 2), X, n_resamples=39, rng=0).pvalue > 0.05
    three = sc.mixture([vm(9, loc) for loc in (0, 120, 240)]).rvs(400, random_state=6)
    assert sc.goodness_of_fit(sc.mixture(vm, 2), three, n_resamples=39, rng=0).pvalue == 0.025


def test_a_product_fits_each_part_alone():
    x = WIND.components[0].rvs(300, random_state=7)
    ((angle, speed),) = sc.product(vm, stats.gamma).fit(x)
    assert_allclose(angle.args, vm.fit(x[:, 0]))
    assert_allclose(speed.args, stats.gamma.fit(x[:, 1], floc=0), rtol=1e-6)
    assert (
        sc.goodness_of_fit(
            sc.product(vm, stats.gamma), WIND.rvs(300, random_state=7), n_resamples=19, rng=0
        ).pvalue
        == 0.05
    )


def test_a_mixture_as_a_binding_and_as_a_marginal():
    x = sc.wehrly_johnson_copula.on(0, 360)(TRUTH).rvs(500, random_state=8)
    fit = sc.estimate(sc.wehrly_johnson_copula.on(0, 360), x, sc.mixture(vm, 2))
    assert_allclose(fit.params.binding.weights, TRUTH.weights, atol=0.06)
    joint = sc.torus_joint(sc.wehrly_johnson_copula(sc.circcauchy(0.5)), [TRUTH, vm(2)])
    x = joint.rvs(500, random_state=9)
    fit = sc.estimate(sc.torus_joint(sc.wehrly_johnson_copula, [sc.mixture(vm, 2), vm]), x)
    assert fit.n_params == 9
    assert fit.loglik > joint.logpdf(x).sum()


def test_turtles(real_data):
    x = np.radians(real_data("turtles76").direction_deg)
    two, three = (sc.estimate(sc.mixture(sc.vonmises, k), x) for k in (2, 3))
    assert_allclose(two.loglik, -105.410441, atol=1e-6)
    assert three.loglik > -105.133204
    assert max(part.args[0] for part in three.dist.components) < 100
    assert_allclose(two.dist.weights, [0.836621, 0.163379], atol=1e-6)
    assert_allclose([part.args[0] for part in two.dist.components], [2.61865, 8.44702], atol=1e-5)


def test_the_buoy(real_data):
    x = np.radians(real_data("galicia_buoy_wind_hourly").direction_deg.dropna())
    found = [sc.estimate(sc.mixture(sc.vonmises, k), x).loglik for k in (2, 3)]
    assert_allclose(found, [-33096.421543, -32843.096209], atol=1e-5)


@pytest.mark.parametrize(("k", "best"), [(3, -851.99506), (4, -799.21198), (5, -771.23531)])
def test_protein_angles(real_data, k, best):
    fit = sc.estimate(sc.mixture(sc.bivariate_vonmises, k), real_data("tim8"))
    assert fit.loglik > best - 1e-4


def test_a_mixture_of_mixtures_is_fitted_as_one():
    x, flat = (X / 30).round() * 30, sc.circuniform.on(0, 360)
    nested = sc.estimate(sc.mixture([sc.mixture(vm, 2), flat]), x)
    assert_allclose(nested.loglik, sc.estimate(sc.mixture([vm, vm, flat]), x).loglik)
    with pytest.raises(ValueError, match="give each mixture its k"):
        sc.mixture([sc.mixture(vm), flat])


@pytest.mark.parametrize("held", [{}, {"frho": -0.3}])
def test_a_mixture_of_kato_and_pewseys_laws_reaches_a_maximum(held):
    degrees = sc.kato_pewsey.on(0, 360)
    laws = [degrees((10, 350), (0.7, 0.6), 0.5), degrees((140, 200), (0.8, 0.7), -0.4)]
    x = sc.mixture(laws).rvs(300, random_state=0)
    family = sc.mixture(degrees, 2)
    (first, second), weights = family.fit(x, **held)

    def loss(p):
        moved = degrees(first.mu + p[:2], first.xi + p[2:4], first.rho + (0 if held else p[4]))
        return -family([moved, second], weights).logpdf(x).sum()

    steps = 1e-3 * np.vstack([np.eye(5), -np.eye(5)])
    assert min(map(loss, steps)) >= loss(np.zeros(5))


def test_components_on_a_joint_constraint_reach_the_top():
    """The maximum is from L-BFGS-B on the plain formula, with gamma as a share of its bound."""
    x = sc.mixture([vm(8, 50), vm(4, 230)], weights=[0.4, 0.6]).rvs(1500, random_state=1)[:500]
    fit = sc.estimate(sc.mixture(sc.kato_jones, 2), np.radians(x))
    assert_allclose(fit.loglik, -686.879884, rtol=0, atol=1e-4)


@pytest.mark.parametrize("model", ["sine", "cosine", "full"])
def test_mardias_exact_derivatives_match_differences(model):
    family = sc.mixture((sc.bivariate_vonmises.on(0, 360), {"model": model}), 2)
    (part, _), rng = family._specify(2).parts, np.random.default_rng(0)
    data = read(np.degrees(PAIRS.rvs(50, random_state=0)), part.windows)
    kind = part.components(part.fit(data), data)
    points = kind.origin + kind.reach * rng.normal(size=(4, kind.size))
    expected = [kind.law(point).logpdf(data.values) for point in points]
    assert_allclose(kind.log_terms(points), expected, 1e-11)
    weights = rng.random((4, 50))
    differences = Components.derivatives(kind, points, weights)
    for exact, rough in zip(kind.derivatives(points, weights), differences, strict=True):
        assert_allclose(exact, rough, 1e-4, 1e-3)
