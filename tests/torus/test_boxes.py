"""Probabilities of boxes for sharp laws, thin sides and far tails."""

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

import scipy_circular as sc
from scipy_circular._core.numerics.dilogarithm import real_dilogarithm

from .table import gauss_box, trivariate_from_weights

PI = np.pi
CHAIN = np.diag([-0.2, 0.1, -0.1], 1)
MILD = [
    sc.kato_pewsey((0.4, -2), (0.3, 0.6), -0.55),
    sc.bivariate_vonmises((1, -2), (2, 3), [[0.5, 0], [1, -1.5]]),
    sc.wehrly_johnson_copula(sc.circcauchy(0.5, loc=1.0)),
    sc.wehrly_johnson_copula(sc.vonmises(2, loc=1.0), -1),
    sc.trivariate_copula(0.3, 0.4, 0.12),
    sc.torus_copula(CHAIN + CHAIN.T, 1.0),
]


@pytest.mark.parametrize("r", [0.0, 1e-9, 0.3, 0.5, 0.51, 0.9, 1 - 1e-12])
def test_the_dilogarithm(r):
    angles = np.append(np.linspace(-PI, PI, 25), [1e-13, 1e-5, 1.04, 1.05])
    with mp.workdps(30):
        right = [float(mp.polylog(2, r * mp.expj(angle)).real) for angle in angles]
    assert_allclose(real_dilogarithm(r, angles), right, 0, 1e-15)
    assert_allclose([real_dilogarithm(r, angle) for angle in angles.tolist()], right, 0, 1e-15)


@pytest.mark.parametrize("law", MILD, ids=lambda law: law._name)
def test_a_thin_side_keeps_its_digits(law):
    for thin in [*np.eye(law.dim, dtype=bool), np.ones(law.dim, dtype=bool)]:
        lower, upper = np.where(thin, 0.0, 1.0), np.where(thin, 1e-60, 2.0)
        right = gauss_box(law.pdf, lower, upper, 14)
        assert_allclose(law.prob(lower, upper), right, 1e-10)
        assert_allclose(law.prob([lower] * 2, upper), right, 1e-10)


@pytest.mark.parametrize("law", MILD, ids=lambda law: law._name)
def test_the_cdf_just_below_the_window(law):
    law, x = law.on(0, 2 * PI), np.array([-1e-30] + [1.0] * (law.dim - 1))
    assert_allclose(law.cdf(x), gauss_box(law.pdf, 0 * x, x, 14), 1e-10)


@pytest.mark.parametrize("q", [1, -1])
@pytest.mark.parametrize(
    "line", [stats.uniform(1, 1), stats.beta(0.4, 2, 1), stats.beta(3, 1, 1)], ids=["0", "1", "2"]
)
def test_a_binding_law_with_jumps_or_a_pole(line, q):
    law, rng = sc.wehrly_johnson_copula(sc.wrapped(line), q), np.random.default_rng(0)
    for (u, v), (across, up) in rng.uniform(0, 3, (12, 2, 2)):

        def given(t, v=v, up=up):
            ends = v - q * t + 2 * PI * np.arange(-1, 2)
            return (line.cdf(ends + up) - line.cdf(ends)).sum()

        kinks = (q * np.subtract.outer([v, v + up], [1, 2]).ravel() - u) % (2 * PI)
        points = u + kinks[kinks < across]
        right = integrate.quad(given, u, u + across, points=points, epsabs=1e-13, epsrel=1e-12)[0]
        assert_allclose(law.prob([u, v], [u + across, v + up]), right / (2 * PI), 1e-9, 1e-12)


@pytest.mark.parametrize("weights", [(1, 0.5, 0.5 - 1e-6), (0.0005, -0.999, 1), (-0.4, 1, 0.55)])
def test_the_parts_of_a_sharp_trivariate_box_add_up_to_a_pairs(weights):
    law, rng = trivariate_from_weights(weights), np.random.default_rng(0)
    lower = rng.uniform(0, 6, (40, 3))
    upper = lower + rng.uniform(0, 6, (40, 3))
    for j, others in enumerate([[1, 2], [0, 2], [0, 1]]):
        low, high = lower.copy(), upper.copy()
        low[:, j], high[:, j] = upper[:, j], lower[:, j]
        pair = law.marginal(others).prob(lower[:, others], upper[:, others])
        assert_allclose(law.prob(lower, upper) + law.prob(low, high), pair, 1e-9)


@pytest.mark.parametrize("kappa", [(0.0, 5.0), (40.0, 300.0), (3000.0, 0.1), (1e7, 1e9)])
def test_independent_von_mises_angles_far_into_the_tails(kappa):
    law, rng = sc.bivariate_vonmises((0, 0), kappa, np.zeros((2, 2))), np.random.default_rng(0)
    scale = np.minimum(25 / np.sqrt(np.add(kappa, 1)), PI)
    lower = scale * rng.uniform(-1, 1, (60, 2))
    upper = lower + scale * 2 * rng.random((60, 2)) ** 3
    upper[::5] = lower[::5] + rng.uniform(0, 6, (12, 2))
    right = sc.vonmises(kappa).prob(lower, upper).prod(axis=1)
    assert_allclose(law.prob(lower, upper), right, 1e-10)
    assert_allclose(list(map(law.prob, lower, upper, strict=True)), right, 1e-10)


@pytest.mark.parametrize("k", [30.0, 1e4, 1e8])
def test_a_box_across_a_von_mises_ridge(k):
    law = sc.bivariate_vonmises((0, 0), (0, 0), k * np.eye(2))
    same = sc.wehrly_johnson_copula(sc.vonmises(k))
    lower = np.array([[0, 1], [0, 1 + 9 / k**0.5], [-2, -2]])
    upper = np.array([[3, 1.001], [1, 3], [-1.9, 1]])
    assert_allclose(law.prob(lower, upper), same.prob(lower, upper), 1e-11 + 3e-16 * k)


def conditional_binding():
    copula = sc.wehrly_johnson_copula(sc.circcauchy(0.7))
    return sc.torus_joint(copula, [sc.vonmises(2), sc.vonmises(3, 1)]).conditional({0: 1.0})


@pytest.mark.parametrize("offset", [0.0, 1.0, PI])
@pytest.mark.parametrize(
    "make",
    [
        lambda: sc.wrapped(stats.t(3)),
        lambda: sc.wrapped(stats.laplace()),
        lambda: sc.vonmises(2) + sc.circcauchy(0.5),
        lambda: sc.vonmises(2).transform(sc.Mobius(beta=0.3j)),
        conditional_binding,
    ],
)
def test_joint_tails_with_a_numerical_binding_law(make, offset):
    binding, z = make(), np.c_[[7.5, 9.0, 20.0]].repeat(2, axis=1)
    law = sc.torus_joint(sc.wehrly_johnson_copula(binding), [stats.norm()] * 2, None, [0, offset])
    # The copula is level across so small a box.
    right = stats.norm.sf(z[:, 0]) ** 2 * 2 * PI * binding.pdf(-offset)
    assert_allclose(law.cdf(-z), right, 1e-10)
    assert_allclose(law.prob(z, [np.inf] * 2), right, 1e-10)


def test_only_wide_boxes_on_a_ridge_are_limited():
    law = sc.bivariate_vonmises((0, 0), (0, 0), 1e6 * np.eye(2))
    x = law.rvs(10_000, random_state=1)
    same = sc.wehrly_johnson_copula(sc.vonmises(1e6))
    assert_allclose(law.prob(x, x + 1e-3)[:50], same.prob(x[:50], x[:50] + 1e-3), 1e-9)
    with pytest.raises(ValueError, match="turns in all"):
        law.prob(x, x + 6)
