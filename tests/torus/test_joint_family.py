"""The family that torus_joint makes of families, and its whole likelihood."""

import itertools
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import scipy_circular as sc

BOUND = sc.wehrly_johnson_copula
CAUCHY = sc.torus_joint(BOUND, sc.circcauchy)
COMPASS = sc.vonmises.on(0, 360)
WIND = sc.torus_joint(BOUND(sc.circcauchy(0.6, 1.0)), [COMPASS(1.5, 340), stats.gamma(3, 0, 2)])
WINDS = sc.torus_joint(BOUND, [COMPASS, stats.gamma])


def wind_at(p):
    marginals = [COMPASS(p[2], p[3]), stats.gamma(p[4], 0, p[5])]
    return sc.torus_joint(BOUND(sc.circcauchy(p[0], p[1])), marginals)


def curvature(function, point, steps):
    def second(a, b):
        return sum(s * t * function(point + s * a + t * b) for s in (1, -1) for t in (1, -1))

    moves = np.diag(steps)
    return np.array([[second(a, b) for a in moves] for b in moves]) / np.outer(steps, 4 * steps)


@pytest.mark.parametrize("step", [0, (30, 2)])
def test_the_fit_is_the_top_and_the_errors_its_curvature(step):
    x = WIND.rvs(300, random_state=1)
    half = np.divide(step, 2)
    # The lowest cell reaches below the support, but is not centred on 0, which is a calm.
    x = np.round((x - 0.5) / step) * step + 0.5 if step else x

    def loglik(p):
        law = wind_at(p)
        return (np.log(law.prob(x - half, x + half)) if step else law.logpdf(x)).sum()

    fit = sc.estimate(WINDS, x, resolution=step)
    top, errors = fit._model.fitted.values, np.sqrt(np.diag(fit.covariance))
    assert_allclose(fit.loglik, loglik(top), atol=2e-3)
    assert fit.loglik > sc.estimate(WINDS, x, resolution=step, two_stage=True).loglik + 0.05
    assert_allclose(optimize.approx_fprime(top, loglik, 1e-4 * errors) * errors, 0, atol=0.02)
    covariance = np.linalg.inv(-curvature(loglik, top, 0.02 * errors))
    assert_allclose(errors, np.sqrt(np.diag(covariance)), rtol=0.01)


@pytest.mark.parametrize("seed", range(8))
def test_never_below_kato_pewsey_on_awkward_samples(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-3, 3, (3, 2))[rng.integers(3, size=25)] + rng.normal(0, 0.5, (25, 2))
    assert sc.estimate(CAUCHY, x).loglik >= sc.estimate(sc.kato_pewsey, x).loglik - 1e-8


@pytest.mark.parametrize("name", ["tim8", "texas_wind", "noshiro_earthquake", "santabarbara"])
def test_never_below_kato_pewsey_on_real_angles(real_data, name):
    table = real_data(name).to_numpy()
    for pair in itertools.combinations(table.T, 2):
        ranking = sc.compare(np.transpose(pair), {"joint": CAUCHY, "part": sc.kato_pewsey})
        assert ranking["joint"].loglik >= ranking["part"].loglik


@pytest.mark.parametrize(
    ("copula", "dim"), [(sc.trivariate_copula, 3), (sc.torus_copula, 3), (sc.torus_copula, 4)]
)
def test_more_angles_gain_on_the_two_stages(copula, dim):
    rng = np.random.default_rng(1)
    x = rng.vonmises(0, 1, (200, 1)) * [1, -1, 1, 1][:dim] + rng.vonmises(1, 2, (200, dim))
    family = sc.torus_joint(copula, sc.circcauchy)
    whole, stages = sc.estimate(family, x), sc.estimate(family, x, two_stage=True)
    assert whole.loglik > stages.loglik + 0.1
    assert_allclose(whole.loglik, whole.dist.logpdf(x).sum())
    assert whole.params.signs.tolist() == [1, -1, 1, 1][:dim]


def test_weights_act_as_counts():
    x, counts = WIND.rvs(200, random_state=2), np.arange(200) % 4
    weighted, repeated = WINDS.fit(x, weights=counts), WINDS.fit(np.repeat(x, counts, axis=0))
    assert_allclose(WINDS(*weighted).logpdf(x), WINDS(*repeated).logpdf(x), atol=1e-5)


def test_loc_on_the_half_line():
    x = WIND.rvs(300, random_state=3) + [0, 4]

    def loc(entry):
        return sc.torus_joint(BOUND, [COMPASS, entry]).fit(x)[1][1].support()[0]

    assert (loc(stats.gamma), loc((stats.gamma, {"floc": 3}))) == (0, 3)
    assert 3.5 < loc((stats.gamma, {"floc": None})) < x[:, 1].min()


@pytest.mark.parametrize("options", [{}, {"method": "MM"}, {"loc": -1.0}])
def test_the_call_with_families_after_the_data_has_two_stages(options):
    x = WIND.rvs(300, random_state=4)
    arguments = BOUND, [COMPASS, (stats.gamma, options)]
    direction, speed = sc.torus_joint.fit(x, *arguments)[1]
    assert_allclose(direction.args, COMPASS.fit(x[:, 0]))
    assert_allclose(speed.args, stats.gamma.fit(x[:, 1], **options), 1e-3)
    ranked = sc.compare(x, [(sc.torus_joint, *arguments)])[0]
    assert ranked.n_params == 7
    assert ranked.loglik > sc.estimate(sc.torus_joint, x, *arguments).loglik + 0.05


def test_frozen_parts_are_kept():
    x = WIND.rvs(200, random_state=5)
    fit = sc.estimate(sc.torus_joint(WIND.copula, [COMPASS, WIND.marginal(1)]), x)
    assert fit.labels == ("marginals[0].kappa", "marginals[0].loc")
    assert fit.loglik > WIND.logpdf(x).sum()


def test_options_and_windows():
    family = sc.torus_joint((BOUND, {"binding": sc.vonmises}), [sc.wrapnorm, stats.gamma])
    fit = sc.estimate(family.on(0, 360), WIND.rvs(200, random_state=6), fq=-1)
    assert (fit.dist.copula.binding.dist.name, fit.dist.copula.q) == ("vonmises", -1)
    assert fit.dist.marginal(0).support() == (0, 360)
    assert repr(pickle.loads(pickle.dumps(fit))) == repr(fit)


def test_goodness_of_fit_tells_right_from_wrong():
    x = WIND.rvs(400, random_state=7)
    wrong = sc.torus_joint(BOUND, [COMPASS, stats.expon])
    right, wrong = (sc.goodness_of_fit(f, x, n_resamples=19, rng=1).pvalue for f in (WINDS, wrong))
    assert wrong == 0.05 < right


def test_cells_too_wide_for_any_rule():
    law = sc.torus_joint(BOUND(sc.circcauchy(0.9999)), [COMPASS(1, 20), COMPASS(1, 40)])
    x = np.round(law.rvs(200, random_state=8) / 45) * 45
    cells = law.prob(x - 22.5, x + 22.5)
    assert_allclose(sc.estimate(law, x, resolution=45).loglik, np.log(cells).sum(), atol=2e-3)


def test_mistakes():
    x = WIND.rvs(100, random_state=9)
    with pytest.raises(ValueError, match="999"):
        WINDS.fit(np.vstack([x, [[999, 3]] * 5]))
    with pytest.raises(ValueError, match=r"shape \(n, 2\)"):
        WINDS.fit(x[:, [0, 1, 1]])
    with pytest.raises(ValueError, match="has 3 components"):
        sc.torus_joint(sc.trivariate_copula, [COMPASS] * 2)
    with pytest.raises(ValueError, match="freeze them all"):
        sc.torus_joint(BOUND, COMPASS, signs=[1, -1])
    with pytest.raises(ValueError, match="not a copula"):
        sc.torus_joint(sc.kato_pewsey, sc.vonmises).fit(np.radians(x))


def test_a_mixed_marginal_is_not_profiled():
    two = sc.mixture([COMPASS(8, 50), COMPASS(4, 230)])
    x = sc.torus_joint(BOUND(sc.circcauchy(0.6)), [two, COMPASS(2)]).rvs(200, random_state=1)
    assert "Wald" in str(sc.estimate(sc.torus_joint(BOUND, [sc.mixture(COMPASS, 2), COMPASS]), x))
