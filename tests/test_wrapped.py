"""Wrapped laws, against closed families and characteristic functions."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

import scipy_circular as sc
from scipy_circular import testing

PI = np.pi


@pytest.mark.parametrize(
    ("line", "closed"),
    [
        *[(stats.cauchy(1, s), sc.circcauchy(np.exp(-s), 1)) for s in (0.001, 0.5, 30)],
        *[(stats.norm(-3, s), sc.wrapnorm(s, -3)) for s in (1e-6, 0.1, 1, 1e5)],
        (stats.Normal(mu=350, sigma=20), sc.wrapnorm.on(0, 360)(20, 350)),
        (stats.norm, sc.wrapnorm(1)),
    ],
)
def test_closed_families(line, closed):
    law = sc.wrapped(line, *closed.support())
    x = np.concatenate([np.linspace(*closed.support(), 50), closed.ppf([1e-30, 0.01, 0.3, 0.9])])
    for method in ("pdf", "cdf", "sf", "logpdf", "logcdf"):
        expected = getattr(closed, method)(x)
        assert_allclose(
            getattr(law, method)(x), expected, rtol=1e-11, atol=1e-12 if "log" in method else 1e-280
        )
    assert_allclose(law.ppf([0.01, 0.7]), closed.ppf([0.01, 0.7]), rtol=1e-11)


CHARACTERISTIC = {
    "Lévy": (stats.levy(1, 0.5), lambda p: np.exp(1j * p - np.sqrt(-1j * p))),
    "t with 3": (stats.t(3), lambda p: (1 + 3**0.5 * p) * np.exp(-(3**0.5) * p)),
    "t with 0.5": (
        stats.t(0.5),
        lambda p: (
            special.kv(0.25, p / 2**0.5) * (p / 2**0.5) ** 0.25 * 2**0.75 / special.gamma(0.25)
        ),
    ),
    "exponential": (stats.expon(2, 3), lambda p: np.exp(2j * p) / (1 - 3j * p)),
    "slow exponential": (stats.expon(0, 1e5), lambda p: 1 / (1 - 1e5j * p)),
    "singular gamma": (stats.gamma(0.5), lambda p: (1 - 1j * p) ** -0.5),
    "gamma": (stats.gamma(2.5, -9, 3), lambda p: np.exp(-9j * p) * (1 - 3j * p) ** -2.5),
    "Laplace": (stats.laplace(1, 2), lambda p: np.exp(1j * p) / (1 + 4 * p**2)),
    "short uniform": (stats.uniform(2, 2), lambda p: np.exp(3j * p) * np.sin(p) / p),
    "long uniform": (stats.uniform(0, 1000), lambda p: (np.exp(1000j * p) - 1) / (1000j * p)),
    "far, narrow bump": (
        stats.Mixture([stats.Normal(), stats.Normal(mu=3000, sigma=0.3)], weights=[0.999, 0.001]),
        lambda p: 0.999 * np.exp(-(p**2) / 2) + 0.001 * np.exp(3000j * p - 0.045 * p**2),
    ),
}


@pytest.mark.parametrize("name", CHARACTERISTIC)
def test_moments_are_the_characteristic_function(name):
    line, characteristic = CHARACTERISTIC[name]
    law, p = sc.wrapped(line), np.array([1, 2, 7, 300])
    assert_allclose(law.trig_moment(p), characteristic(p), rtol=0, atol=1e-12)
    testing.check_cdf(law, tolerance=1e-12)
    testing.check_quantiles(law)
    testing.check_draws(law)


@pytest.mark.parametrize("name", CHARACTERISTIC)
def test_long_arrays_agree_with_short_ones(name):
    law = sc.wrapped(CHARACTERISTIC[name][0])
    edges = np.add.outer([-9, 0, 1, 2, 4, PI], [0, -1e-15, 1e-15, -1e-4, 1e-4]).ravel()
    x = np.concatenate([edges, [np.nan, np.inf], np.linspace(-7, 7, 9968)])
    for method, atol in (law.pdf, 0), (law.logpdf, 1e-12):
        short = np.concatenate([method(part) for part in np.split(x, 5)])
        assert_allclose(method(x), short, rtol=1e-12, atol=atol)


def test_the_wrapped_exponential_in_hours():
    law, x = sc.wrapped(stats.expon(22, 10), 0, 24), np.array([21.999, 22, 23, 0, 12])
    assert_allclose(law.pdf(x), np.exp(-((x - 22) % 24) / 10) / 10 / -np.expm1(-2.4), rtol=1e-12)
    assert law.mode() == 22


def test_a_wrapped_law_fits_its_rotation():
    law = sc.wrapped(stats.gumbel_r(3, 0.3))
    assert law.dist.fit(law.rvs(2000, random_state=0)) == pytest.approx((3, 1), abs=0.02)


@pytest.mark.parametrize(
    ("line", "error", "message"),
    [
        (stats.uniform(0, 1e9), ValueError, "limit is 20000"),
        (stats.norm([0, 1]), ValueError, "scalar"),
        (stats.norm(0, -1), ValueError, "valid"),
        (stats.poisson(3), TypeError, "continuous"),
        (stats.gamma, TypeError, "frozen"),
        (sc.vonmises.on(0, 24)(2), ValueError, "circular already"),
    ],
)
def test_refusals(line, error, message):
    with pytest.raises(error, match=message):
        sc.wrapped(line)


@pytest.mark.parametrize("window", [(-PI, PI), (0, 24)])
@pytest.mark.parametrize("line", [stats.beta(2, 0.3), stats.beta(0.3, 0.3)])
def test_a_singularity_away_from_zero(line, window):
    x = np.array([0.1, 0.7, 1 - 1e-6])
    assert_allclose(sc.wrapped(line, *window).prob(0, x), line.cdf(x), atol=1e-11)


def test_a_narrow_second_peak():
    parts = [stats.Normal(mu=8, sigma=3), stats.Normal(mu=17.3, sigma=0.001)]
    law = sc.wrapped(stats.Mixture(parts, weights=[0.9, 0.1]), 0, 24)
    assert_allclose(law.prob(17, 18), 0.1 + 0.9 * sc.wrapnorm.on(0, 24).prob(17, 18, 3, 8), 1e-10)


def test_copies_are_the_same_law():
    normal = stats.Normal(mu=8, sigma=0.1)
    plain, mixed = sc.wrapped(normal), sc.wrapped(stats.Mixture([normal, stats.Normal()]))
    assert pickle.loads(pickle.dumps(plain)).pdf(8) == plain.pdf(8)
    assert copy.deepcopy(mixed).pdf(8) == mixed.pdf(8)
    assert pickle.loads(pickle.dumps(mixed)).pdf(8) == mixed.pdf(8)


@pytest.mark.parametrize("line", [stats.t(3), stats.expon(0, 2), stats.uniform(-1, 8)])
def test_tiny_arcs_across_the_joints_of_the_table(line):
    law = sc.wrapped(line)
    for joint in 0.0, np.pi / 16, np.pi, -np.pi:
        for width in 1e-9, 1e-12, *[1e-100] * (joint == 0.0):
            a, b = joint - 0.3 * width, joint + 0.7 * width
            right = sum((y - x) * law.pdf(0.5 * (x + y)) for x, y in [(a, joint), (joint, b)])
            assert law.prob(a, b) == pytest.approx(right, rel=1e-10, abs=0)


@pytest.mark.parametrize(
    ("line", "high", "entropy"),
    [
        (stats.beta(2, 0.1), 24, -7.548355271),
        (stats.beta(0.2, 0.2, 3, 10), 24, 0.189786357),
        (stats.gamma(0.01, 10, 2), 360, stats.gamma(0.01, 10, 2).entropy()),
    ],
)
def test_entropy_with_a_pole(line, high, entropy):
    assert sc.wrapped(line, high=high).entropy() == pytest.approx(entropy, abs=1e-8)


@pytest.mark.parametrize("line", [stats.gamma(0.5, 0, 4), stats.betaprime(0.05, 1.5)])
def test_entropy_with_a_pole_and_many_turns(line):
    law = sc.wrapped(line)

    def integrand(t, side):  # The pole is at zero, where the substitution removes it.
        return special.entr(law.pdf(side * PI * t**20)) * 20 * PI * t**19

    expected = sum(integrate.quad(integrand, 1e-13, 1, (side,))[0] for side in (-1, 1))
    assert law.entropy() == pytest.approx(expected, abs=1e-7)


def test_a_pole_that_holds_most_of_the_mass():
    law = sc.wrapped(stats.gamma(0.05, 10, 20), 0, 360)
    assert law.prob(10, 11) == pytest.approx(0.8822435639, abs=1e-10)
    assert law.mean() == pytest.approx(10 + np.degrees(0.05 * np.arctan(np.radians(20))), 1e-11)
    x = 10.0 ** np.arange(-250, 0, 7)
    assert_allclose(
        sc.wrapped(stats.gamma(0.05), high=360).cdf(x), stats.gamma(0.05).cdf(x), 0, 1e-12
    )


@pytest.mark.parametrize("high", [2 * PI, 7, 24, 360])
@pytest.mark.parametrize("shapes", [(2, 0.5), (2, 0.1), (0.5, 0.5), (0.05, 0.7), (3, 0.9)])
def test_poles_in_any_unit(shapes, high):
    line, x = stats.beta(*shapes), [0.1, 0.9, 0.9999]
    assert_allclose(sc.wrapped(line, high=high).cdf(x), line.cdf(x), atol=1e-11)


@pytest.mark.parametrize("window", [(-PI, PI), (0, 24), (0, 360), (-180, 180)])
@pytest.mark.parametrize("shapes", [(2, 0.1), (0.2, 0.2), (0.05, 3)])
def test_arcs_that_end_on_a_pole(shapes, window):
    period = np.ptp(window)
    for start, length in (0, 0.3), (0.83, 0.41), (-2.2, 0.07):
        line = stats.beta(*shapes, start * period, length * period)
        law, (a, b) = sc.wrapped(line, *window), line.support()
        middle = 0.5 * (a + b)
        expected = [line.cdf(middle), line.sf(middle), 0]
        assert_allclose(law.prob([a, middle, b], [middle, b, a]), expected, atol=1e-11)
        assert np.diff(law.cdf(law.wrap([a, middle]))) % 1 == pytest.approx(expected[0], abs=1e-11)


def test_two_poles_that_meet():
    law = sc.wrapped(stats.arcsine(1, 24), high=24)
    assert law.prob(1, 13) == pytest.approx(0.5, abs=1e-11)
    assert law.entropy() == pytest.approx(np.log(6 * PI), abs=1e-9)
