"""Quantiles, skewness, kurtosis, and the correlation of an angle with a magnitude."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import scipy_circular as sc

LEVELS = [0, 0.1, 0.25, 0.5, 0.9, 1]


@pytest.mark.parametrize("shift", [0, 170, 355])
@pytest.mark.parametrize("n", [1, 2, 21, 40])
def test_quantiles_are_numpys_on_the_turn_about_the_median(shift, n):
    x = np.random.default_rng(n).normal(0, 30, n)
    found = sc.circquantile((x + shift) % 360, LEVELS, high=360)
    assert_allclose(sc.wrap(found - shift, -180, 180), np.quantile(x, LEVELS), atol=1e-11)


def test_quantiles_of_counts_slices_and_gaps():
    x = np.random.default_rng(0).normal(3, 0.5, (3, 9))
    counts = np.arange(9) % 4
    expected = np.quantile(x.repeat(counts, axis=1), LEVELS, axis=1)
    assert_allclose(sc.circquantile(x, LEVELS, axis=1, weights=counts), expected)
    assert sc.circquantile(x, 0.5, axis=1, keepdims=True).shape == (3, 1)
    assert_allclose(sc.circquantile([1, 2, 3], 0.9, weights=[1e12, 1e12, 1e12]), 3)
    small, large = (sc.circquantile(x[0], LEVELS, weights=s * x[1]) for s in (1e-3, 1e3))
    assert_allclose(small, large)
    x[0, 0] = np.nan
    assert np.isnan(sc.circquantile(x[0], 0.3))
    assert_allclose(sc.circquantile(x[0], 0.3, nan_policy="omit"), np.nanquantile(x[0], 0.3))


def test_quantiles_share_the_antipode_and_need_a_median():
    x = [0, 0, 0, 0, 0, 10, 350, 180, 180]
    assert_allclose(sc.circquantile(x, [0.125, 0.5, 0.875], high=360), [350, 0, 10])
    with pytest.warns(RuntimeWarning, match="no median"):
        assert np.isnan(sc.circquantile([0, 90, 180, 270], 0.3, high=360))
    with pytest.raises(ValueError, match="from 0 to 1, such as 0.25, not 25"):
        sc.circquantile(x, [25, 75], high=360)


def exact_shape(x):
    with mpmath.workdps(80):
        first, second = (sum(mpmath.expj(p * mpmath.mpf(v)) for v in x) / len(x) for p in (1, 2))
        r = abs(first)
        second *= (r / first) ** 2
        return float(second.imag / (1 - r) ** 1.5), float((second.real - r**4) / (1 - r) ** 2)


@pytest.mark.parametrize("width", [1.0, 1e-3, 1e-9])
def test_shape_of_samples(width):
    x = 2 + width * np.random.default_rng(1).gamma(2, size=(2, 25))
    counts = np.arange(25) % 3
    found = [f(x, axis=1, weights=counts) for f in (sc.circskew, sc.circkurtosis)]
    expected = [exact_shape(row.repeat(counts)) for row in x]
    assert_allclose(np.transpose(found), expected, rtol=1e-10)
    assert_allclose([sc.circskew(x[0]), sc.circkurtosis(x[0])], exact_shape(x[0]), rtol=1e-10)


@pytest.mark.parametrize("x", [[0, 120, 240], [10, 10, 370]])
def test_some_samples_have_no_shape(x):
    with pytest.warns(RuntimeWarning, match="no shape"):
        assert np.isnan(sc.circskew(x, high=360))


def test_shape_of_laws():
    xi = np.array([0.0, 0.5, 0.995, 1 - 1e-7])
    assert_allclose(sc.circcauchy.circkurtosis(xi, loc=2), xi**2 * (1 + xi) / (1 - xi), rtol=1e-8)
    assert_allclose(sc.wrapnorm.on(0, 360).circkurtosis([1e-4, 3, 80]), 0, atol=1e-11)
    assert_allclose(sc.vonmises.circskew([1, 1e6], loc=1), 0, atol=1e-14)
    law = sc.kato_jones(0.5, 0.4, 1.0, loc=2.0)
    assert_allclose(law.circskew(), 0.5 * 0.4 * np.sin(1.0) / 0.5**1.5)
    assert_allclose((-law).circskew(), -law.circskew())
    # On a short arc, they become multiples of the skewness and the kurtosis on the line.
    narrow = sc.wrapped(stats.gamma(9, scale=1e-4))
    assert_allclose([narrow.circskew(), narrow.circkurtosis()], [-(8**0.5) * 2 / 3, 4 / 3], 1e-4)


def by_least_squares(a, x):
    columns = np.c_[np.ones(len(a)), np.cos(a), np.sin(a)]
    return np.corrcoef(columns @ np.linalg.lstsq(columns, x)[0], x)[0, 1]


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (-1e200, 0), (1e-200, 0), (1, 1e6)])
@pytest.mark.parametrize("kappa", [0.5, 500])
def test_circular_linear_correlation(scale, shift, kappa):
    rng = np.random.default_rng(2)
    a = rng.vonmises(3, kappa, (2, 30))
    x, counts = np.sin(a) + rng.normal(size=a.shape), np.arange(30) % 3
    found = sc.circcorr(a, scale * x + shift, "circular-linear", axis=1, weights=counts)
    expected = [by_least_squares(*np.repeat(p, counts, axis=1)) for p in zip(a, x, strict=True)]
    assert_allclose(found, expected, rtol=1e-8)
    result = sc.independence_test(a[0], scale * x[0] + shift, linear=True, method="asymptotic")
    statistic = 29 * by_least_squares(a[0], x[0]) ** 2
    assert_allclose(result, [statistic, stats.chi2.sf(statistic, 2)], rtol=1e-7)


def test_a_constant_magnitude_has_no_correlation():
    with pytest.warns(RuntimeWarning, match="does not vary"):
        assert np.isnan(sc.circcorr([1, 2, 3, 5], [0.1] * 4, "circular-linear"))


@pytest.mark.parametrize("function", [sc.circcorr, sc.independence_test])
@pytest.mark.parametrize("unit", [1, 100])
def test_a_speed_is_not_silently_an_angle(function, unit):
    rng = np.random.default_rng(3)
    direction, speed = rng.uniform(0, 360, 200), 8 * unit * rng.weibull(2, 200)
    with pytest.warns(UserWarning, match="b runs from .* 'circular-linear'"):
        function(direction, speed, high=360)
    function(direction, speed, method="circular-linear", high=360)
    function(direction, rng.normal(40, 8, 200), high=360)


def test_direction_and_speed_at_a_buoy(real_data):
    wind = real_data("galicia_buoy_wind_hourly")
    pair, options = (wind.direction_deg, wind.speed_m_per_s), {"high": 360, "nan_policy": "omit"}
    assert_allclose(sc.circcorr(*pair, "circular-linear", **options), 0.0787211879, atol=1e-10)
    assert sc.independence_test(*pair, linear=True, **options).allowed_for == "series"
