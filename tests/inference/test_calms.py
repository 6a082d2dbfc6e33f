"""Calms are a share beside the law, and never a direction."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import scipy_circular as sc

DEGREES, VONMISES = sc.abe_ley.on(0, 360), sc.vonmises.on(0, 360)
WINDY = DEGREES(240, 1.0, 0.3, 2.0, 6.0).rvs(400, random_state=1)
PRODUCT = sc.product(VONMISES, stats.weibull_min)


def with_calms(direction):
    x = np.vstack([[[direction, 0.0]] * 100, WINDY])
    x.flags.writeable = False
    return x


@pytest.mark.parametrize("direction", [0.0, np.nan, 999.0, 135.0])
@pytest.mark.parametrize(
    "family",
    [
        DEGREES,
        PRODUCT,
        sc.mixture(PRODUCT, 1),
        sc.torus_joint(sc.wehrly_johnson_copula, [VONMISES, stats.weibull_min]),
    ],
    ids=repr,
)
def test_they_leave_the_law_alone(family, direction):
    fit = sc.estimate(family, with_calms(direction))
    assert (fit.calm, fit.n_obs) == (0.2, 400)
    assert_allclose(fit.loglik, sc.estimate(family, WINDY).loglik)
    assert_allclose(family(*family.fit(with_calms(direction))).pdf(WINDY), fit.dist.pdf(WINDY))


def test_the_share_is_of_the_known_speeds_and_is_printed():
    x = np.vstack([with_calms(0.0), [[np.nan, 3.0], [10.0, np.nan]]])
    weights = [2] * 100 + [1] * 400 + [200, 500]
    assert "beside 25% calms" in str(sc.estimate(DEGREES, x, weights=weights, nan_policy="omit"))
    with pytest.raises(ValueError, match="NaN"):
        sc.estimate(DEGREES, x)
    with pytest.raises(ValueError, match="every speed is 0"):
        sc.estimate(DEGREES, x[:100])


def test_zero_is_no_calm_on_the_whole_line():
    assert sc.estimate(sc.product(VONMISES, stats.norm), with_calms(135.0)).n_obs == 500


def test_compare_finds_the_family():
    table = pd.DataFrame(with_calms(np.nan), columns=["direction", "speed"])
    ranking = sc.compare(table, high=360, linear=["speed"], criterion="bic")
    assert ranking[0].name == "abe_ley"
    assert {row.estimate.calm for row in ranking} == {0.2}
    assert "20% calms" in str(ranking)
    for linear in [2], [0, 1], ["gust"]:
        with pytest.raises(ValueError, match="linear must name"):
            sc.compare(table, high=360, linear=linear)


def test_means_count_them():
    fit = sc.estimate(DEGREES, with_calms(0.0), dependence="none")
    power = fit.expect(lambda x: x[:, 1] ** 3)
    windy = fit.derived(lambda law: law.marginal(1).moment(3))
    assert_allclose(power.value, 0.8 * windy.value)
    assert power.low < 0.8 * windy.low < 0.8 * windy.high < power.high
    halves = [[0, 0], [180, 0]], [[180, np.inf], [360, np.inf]]
    assert_allclose(fit.expect(lambda x: 1.0, *halves).value.sum(), 0.8)
    still = fit.expect(lambda x: x[:, 1] == 0.0)
    assert_allclose(still.interval, 0.2 + np.array([-1.96, 1.96]) * (0.16 / 500) ** 0.5, 1e-3)
    spells = np.insert(WINDY, np.repeat(np.arange(10) ** 2 * 4, 10), 0.0, axis=0)
    assert sc.estimate(DEGREES, spells).expect(lambda x: x[:, 1] == 0.0).high > still.high + 0.02
    mean = fit.expect(lambda x: x[:, 1], conditional=True).value
    assert_allclose(mean, 0.8 * fit.dist.marginal(1).mean())
    with pytest.raises(ValueError, match="a calm has none"):
        fit.expect(lambda x: x[:, 0])
