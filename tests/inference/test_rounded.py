"""Rounded data as stations really keep them: coarse, with strays, and with calms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import scipy_circular as sc

VONMISES, CAUCHY, PAIR = (f.on(0, 360) for f in (sc.vonmises, sc.circcauchy, sc.kato_pewsey))
JOINT = sc.torus_joint, sc.wehrly_johnson_copula


def rounded(x, step):
    return np.round(x / step) * step


def test_data_outside_the_familys_window():
    x = np.radians([300, 310, 320, 330, 330, 330, 340, 350, 0, 20])
    tests = [sc.goodness_of_fit(sc.vonmises, y, n_resamples=99, rng=1) for y in (x, sc.wrap(x))]
    assert_allclose(*map(tuple, tests))


@pytest.mark.parametrize(
    ("spoil", "step"),
    [
        (lambda x: np.append(rounded(x[1:], 10), 123), 10),
        (lambda x: np.where(rounded(x, 10) % 360 == 0, 359, rounded(x, 10)), 10),
        (lambda x: rounded(rounded(x, 22.5), 10), 22.5),
        (lambda x: np.append(rounded(x[60:], 10), x[:60].round()), 10),
    ],
)
def test_strays_do_not_hide_the_grid(spoil, step):
    x = spoil(VONMISES.rvs(2, loc=350, size=600, random_state=0))
    test = sc.goodness_of_fit(VONMISES, x, n_resamples=99, rng=1)
    assert test.resolution == step
    assert test.pvalue > 0.05


def test_a_coarse_grid_is_used_by_default():
    x = rounded(VONMISES.rvs(8, loc=350, size=1000, random_state=0), 22.5)
    pairs = rounded(PAIR((350, 20), (0.8, 0.8), 0.8).rvs(300, random_state=1), 22.5)
    assert {row.estimate.resolution for row in sc.compare(x, [VONMISES, CAUCHY])} == {22.5}
    given = sc.estimate(VONMISES, x, resolution=22.5)
    assert_allclose(sc.estimate(VONMISES, x).params, given.params)
    assert sc.estimate(PAIR, pairs).resolution == (22.5, 22.5)
    assert sc.estimate(VONMISES, x, resolution=0).params == VONMISES.fit(x)


@pytest.mark.parametrize("seed", range(3))
def test_sharp_pairs_on_compass_points(seed):
    x = rounded(PAIR((350, 20), (0.8, 0.8), 0.8).rvs(300, random_state=seed), 22.5)
    assert_allclose(sc.estimate(PAIR, x, resolution=22.5).params.rho, 0.8, atol=0.07)


def test_a_joint_law_is_not_biased_by_compass_points():
    law = sc.torus_joint(JOINT[1](sc.circcauchy(0.6)), [CAUCHY(0.7, 350), CAUCHY(0.7, 20)])
    x = law.rvs(3000, random_state=1)
    exact, coarse = (
        sc.estimate(JOINT[0], y, JOINT[1], CAUCHY, resolution=step)
        for y, step in [(x, 0), (rounded(x, 22.5), 22.5)]
    )
    assert_allclose(*(fit.dist.copula.binding.args[0] for fit in (exact, coarse)), atol=0.015)
    assert 1.02 < coarse.stderr.copula.binding.xi / exact.stderr.copula.binding.xi < 1.5


def test_calms():
    speeds = stats.weibull_min(1.5, scale=4).rvs(400, random_state=2)
    x = np.column_stack([VONMISES.rvs(2, 350, size=400, random_state=1).round(-1), speeds.round()])
    lines = {"spike": stats.lognorm, "edge": (stats.gamma, {"floc": 0}), "sound": stats.norm}
    models = {name: (*JOINT, [VONMISES, line]) for name, line in lines.items()}
    ranking = sc.compare(x, models, resolution=0)
    assert set(ranking.failures) == {"spike"}
    assert ranking["edge"].estimate.calm == pytest.approx(np.mean(x[:, 1] == 0))

    x[:, 1] = np.maximum(x[:, 1], 1e-9)  # These are slow winds, rounded, and have a direction.
    arguments = JOINT[0], x, JOINT[1], [VONMISES, (stats.weibull_min, {"floc": 0})]
    fit = sc.estimate(*arguments, resolution=(10, 1))
    assert_allclose(fit.dist.marginals[1].args, stats.weibull_min.fit(speeds, floc=0), 0.03)
    assert 0.04 < fit.stderr.marginals[1].c < 0.09
    assert sc.goodness_of_fit(*arguments, n_resamples=19, rng=1).resolution == (10, 1)
