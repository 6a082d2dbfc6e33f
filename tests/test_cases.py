"""Known answers, each for a kind of fault that circular libraries are prone to."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import scipy_circular as sc
from scipy_circular import circcauchy, vonmises, wrapcauchy, wrapnorm

from .families import each_family, each_member, gap

PI = np.pi
ACROSS_THE_SEAM = [2.6, 2.9, 3.1, -3, -2.7, -2.2]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: wrapcauchy.pdf(0.5, 0.6, loc=2), 0.07988231256086271),
        (lambda: wrapcauchy.cdf(2, 0.6, loc=2), 0.4493361063631479),
        (lambda: vonmises.cdf(-2, 1.5, loc=2), 0.1008662889607637),
        (lambda: circcauchy.pdf(1e6, 0.5), 0.381059913923443),
        (
            lambda: wrapcauchy.cdf(1, [0.1, 0.5, 0.9]),
            [0.1873953171893034, 0.3256112262073363, 0.4694279148944338],
        ),
        (lambda: vonmises.on(0, 360).pdf(90, 2, loc=90), 0.009003899002739316),
        (lambda: circcauchy.on(0, 360)(0.7, loc=8).prob(350, 20), 0.4038110266835752),
        (lambda: wrapcauchy.pdf(1, 0), 1 / (2 * PI)),
        (lambda: vonmises.pdf(1, 0), 1 / (2 * PI)),
        (lambda: circcauchy.pdf(0, 1 - 1e-8), 31830988.29928107),
        (lambda: vonmises.pdf(0.02, 2000), 11.95875342114224),
        (lambda: vonmises.logpdf(3, 2000), -3977.103543019958),
        (lambda: wrapnorm.pdf(0, 0.05), 7.978845608028653),
        (lambda: wrapnorm.logpdf(3, 0.05), -1797.923206259651),
        (lambda: vonmises.cdf(-2.5, 40), 5.800240155691053e-33),
        (lambda: vonmises.cdf(-0.2, 60), 0.06137291713567579),
        (lambda: vonmises.sf(1, 100), 5.10167823261133e-22),
        (lambda: vonmises(4, loc=1).circvar(), 0.1364773889754494),
        (lambda: vonmises.entropy([5, 1000]), [0.6756431570114528, -2.03468891852547]),
    ],
)
def test_values(call, expected):
    assert_allclose(call(), expected, rtol=1e-13)


@each_member
@pytest.mark.parametrize(("window", "loc"), [((-PI, PI), 3.0), ((0, 360), 355), ((0, 24), -30)])
def test_draws_give_uniform_p_values(family, shapes, window, loc):
    law = family.on(*window)(*shapes, loc=loc)
    draws = law.rvs((200, 100), random_state=np.random.default_rng(1))
    p_values = stats.ks_1samp(draws, law.cdf, axis=1).pvalue
    assert stats.kstest(p_values, "uniform").pvalue > 1e-3


def test_scale_is_a_change_of_unit():
    x = vonmises.rvs(2, loc=90, scale=180 / PI, size=20_000, random_state=0)
    assert np.all(abs(x) <= 180)
    assert stats.circmean(x, 180, -180) == pytest.approx(90, abs=1.5)


@pytest.mark.parametrize("family", [wrapcauchy, vonmises])
def test_zero_concentration_draws_are_uniform(family):
    x = family.rvs(0, size=5000, random_state=0)
    assert stats.kstest(x, stats.uniform(family.a, 2 * PI).cdf).pvalue > 0.01


def test_concentrated_draws_keep_their_digits():
    x = vonmises(1e14).rvs(2000, random_state=0)
    assert len(set(x)) == 2000
    assert x.std() == pytest.approx(1e-7, rel=0.05)


def test_interval_holds_the_mode():
    low, high = wrapcauchy(0.6).interval(0.9)
    assert low < 0 < high
    assert wrapcauchy(0.6).prob(low, high) == pytest.approx(0.9, rel=1e-13)


@pytest.mark.parametrize(
    ("family", "data", "options", "expected"),
    [
        (circcauchy, ACROSS_THE_SEAM, {}, (0.7404818, -3.1234594)),
        (vonmises, ACROSS_THE_SEAM, {}, (4.8668463, -3.0326631)),
        (wrapcauchy.on(0, 360), [350, 355, 358, 5, 60], {}, (0.9138731, 356.61077)),
        (circcauchy, [1, 2, 4], {}, (0.4024780, 1.7069362)),
        (circcauchy, [1, 2, 4], {"weights": [1e-7] * 3}, (0.4024780, 1.7069362)),
        (vonmises, [0.1, 0.3, -0.2], {"floc": 3}, (0, 3)),
        (vonmises, [0.1, 0.3, -0.2], {"floc": 1}, (1.4477028, 1)),
        (vonmises.on(0, 360), [0, 90, 180], {"weights": [5, 3, 1]}, (1.3455001, 36.869898)),
    ],
)
def test_fits(family, data, options, expected):
    assert_allclose(family.fit(data, **options), (*expected, 1), rtol=1e-6)


@pytest.mark.parametrize(("data", "cause"), [([1, 1, 1, 2, 3], "half"), ([1, 2], "too few")])
def test_no_cauchy_estimate(data, cause):
    with pytest.raises(stats.FitError, match=cause):
        circcauchy.fit(data)


@each_family
@pytest.mark.parametrize("data", [[1.5] * 4, [1, 1 + 2 * PI, 1 - 2 * PI], [PI, -PI, PI]])
def test_identical_angles(family, data):
    with pytest.raises(stats.FitError, match="identical"):
        family.fit(data)


@each_family
def test_degrees_in_a_radian_window(family):
    with pytest.warns(UserWarning, match=r"look like degrees.*\.on\(0, 360\)") as caught:
        family.fit([10, 350, 200, 95, 310])
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("name", "family", "shape", "loc", "log_likelihood"),
    [
        ("col_de_la_roa_wind", circcauchy, 0.697162, 0.133731, -381.786538),
        ("col_de_la_roa_wind", vonmises, 1.767862, 0.292169, -417.068999),
        ("col_de_la_roa_wind", wrapnorm, 1.005015, 0.427376, -435.732506),
        ("mallards_grouped", circcauchy, 0.635640, -0.822756, -889.420981),
    ],
)
def test_real_data(real_data, name, family, shape, loc, log_likelihood):
    table = real_data(name)
    x = table["direction_rad"] if "direction_rad" in table else np.radians(table["direction_deg"])
    weights = table.get("count")
    fitted = family.fit(x, weights=weights)
    assert fitted[0] == pytest.approx(shape, abs=2e-6)
    assert gap(fitted[1], loc) < 2e-6
    total = np.sum(family.logpdf(x, *fitted) * (1 if weights is None else weights))
    assert total == pytest.approx(log_likelihood, abs=2e-6)


def test_wrap():
    x = np.array([0.0, 1e-300, np.nextafter(360, 0), 360, -1e-20, -10, 725, 1e17, np.inf])
    expected = [0, 1e-300, np.nextafter(360, 0), 0, 0, 350, 5, 10**17 % 360, np.nan]
    np.testing.assert_array_equal(sc.wrap(x, 0, 360), expected)
    np.testing.assert_array_equal([sc.wrap(value, 0, 360) for value in x], expected)
    with pytest.raises(ValueError, match="low=5, high=5"):
        sc.wrap(1, 5, 5)
