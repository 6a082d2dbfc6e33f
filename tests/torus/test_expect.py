"""Expectations under joint laws, against closed moments and probabilities."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.integrate import IntegrationWarning

import scipy_circular as sc

VONMISES = sc.vonmises.on(0, 360)
WIND = sc.abe_ley.on(0, 360)(350, 1.2, 0.6, 2.2, 5.0)
CALM = sc.product(VONMISES(3000, 100), stats.gamma(0.6, scale=0.01))
TORUS = [
    sc.kato_pewsey((0.4, -2), (0.3, 0.99), 0.9),
    sc.bivariate_vonmises((1, 2), (9000, 5000), [[0, 0], [0, 3000]]),
    sc.wehrly_johnson_copula(sc.vonmises(300)),
    sc.trivariate_copula(0.3, 0.4, 0.12),
]
CYLINDER = [
    WIND,
    sc.mixture([WIND, CALM]),
    sc.product(VONMISES(2), stats.t(3, 10)),
    sc.product(VONMISES(2), stats.beta(2, 3, scale=12)),
    sc.torus_joint(sc.wehrly_johnson_copula(sc.circcauchy(0.6)), [VONMISES(2), stats.gamma(3)]),
]


@pytest.mark.parametrize("law", TORUS, ids=repr)
def test_trigonometric_moments(law):
    orders = np.array([[1, -1, 0], [2, 1, -3]])[:, : law.dim]
    assert_allclose(
        law.expect(lambda x: np.exp(1j * x @ orders.T)), law.trig_moment(orders), atol=1e-7
    )


@pytest.mark.parametrize("law", CYLINDER, ids=repr)
def test_boxes_jumps_and_means(law):
    lower, upper = [[330, 2], [90, -np.inf], [10, 5]], [[40, 9], [450, 4], [10, 9]]
    masses = law.prob(lower, upper)
    assert_allclose(law.expect(lambda x: 1, lower, upper), masses, 1e-7)
    assert_allclose(law.expect(lambda x: x[:, 1] < 4), masses[1], 1e-6)
    assert_allclose(law.expect(lambda x: x[:, 1]), law.marginal(1).mean(), 1e-7)
    below = law.expect(lambda x: x[:, 1], lower[1], upper[1], conditional=True)
    assert_allclose(below, law.marginal(1).expect(ub=4, conditional=True), 1e-6)


def test_many_components_take_draws():
    law = sc.product(*[VONMISES(2, 10)] * 3, stats.expon())
    found = law.expect(lambda x: x[:, 3], [330, 0, 0, 1], [40, 360, 360, np.inf])
    assert_allclose(found, VONMISES(2, 10).prob(330, 40) * 2 / np.e, 0.01)


def test_so_does_a_sphere():
    law = sc.mixture([sc.poisson_kernel([0, 0, 1], 0.6), sc.poisson_kernel([1, 0, 0], 0.4)])
    assert_allclose(law.expect(lambda x: x), [0.2, 0, 0.3], atol=0.003)


def test_an_infinite_mean_warns_and_bad_input_raises():
    with pytest.warns(IntegrationWarning, match="may be infinite"):
        sc.product(VONMISES(2), stats.halfcauchy()).expect(lambda x: x[:, 1])
    with pytest.raises(ValueError, match=r"write x\[:, 1\]"):
        WIND.expect(lambda x: x[1] ** 3)
    with pytest.raises(ValueError, match="no NaN"):
        WIND.expect(np.sin, [np.nan, 0])


@pytest.mark.parametrize("law", CYLINDER[:2], ids=repr)
def test_correlation_with_a_length(law):
    angle, speed = law.rvs(200_000, random_state=1).T
    design = np.c_[np.ones(len(angle)), np.cos(np.radians(angle)), np.sin(np.radians(angle))]
    explained = (design @ np.linalg.lstsq(design, speed)[0]).var() / speed.var()
    assert_allclose(law.corr("jupp-mardia"), explained, atol=0.005)
    with pytest.raises(ValueError, match="needs two angles"):
        law.corr()
