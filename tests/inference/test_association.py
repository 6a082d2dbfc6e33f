import itertools

import mpmath
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import scipy_circular as sc

METHODS = ["fisher-lee", "jupp-mardia", "johnson-wehrly", "jammalamadaka-sarma"]


def by_definition(a, b, method):
    if method in ("fisher-lee", "jammalamadaka-sarma"):
        x, y = (
            np.sin(np.subtract.outer(v, v if method == "fisher-lee" else stats.circmean(v)))
            for v in (a, b)
        )
        return np.sum(x * y) / np.sqrt(np.sum(x * x) * np.sum(y * y))
    vectors = (np.c_[np.cos(v), np.sin(v)] for v in (a, b))
    x, y = (np.linalg.qr(v - v.mean(axis=0))[0] for v in vectors)
    canonical = np.linalg.svd(x.T @ y, compute_uv=False)
    return canonical[0] if method == "johnson-wehrly" else np.sum(canonical**2)


def pairs(seed, size):
    rng = np.random.default_rng(seed)
    a = rng.vonmises(3, 1, size)
    return a, sc.wrap(rng.vonmises(1, 2, size) - a)


@pytest.mark.parametrize("method", METHODS)
def test_correlation_follows_its_definition(method):
    a, b = pairs(0, (3, 40))
    expected = [by_definition(x, y, method) for x, y in zip(a, b, strict=True)]
    assert_allclose(sc.circcorr(a, b, method, axis=1), expected, rtol=1e-12)
    in_degrees = pd.Series(np.degrees(a[0]) + 100), np.degrees(b[0]) - 720
    assert_allclose(sc.circcorr(*in_degrees, method, high=360), expected[0], rtol=1e-12)


@pytest.mark.parametrize("method", METHODS)
def test_weights_and_gaps(method):
    a, b = pairs(1, 12)
    counts = np.arange(12) % 4
    expected = by_definition(np.repeat(a, counts), np.repeat(b, counts), method)
    assert_allclose(sc.circcorr(a, b, method, weights=counts), expected, rtol=1e-12)
    a[0] = b[1] = np.nan
    expected = by_definition(a[2:], b[2:], method)
    assert_allclose(sc.circcorr(a, b, method, nan_policy="omit"), expected, rtol=1e-12)
    assert np.isnan(sc.circcorr(a, b, method))


@pytest.mark.parametrize("rho", [0.55, -0.7])
def test_correlations_of_draws_converge_to_the_laws(rho):
    law = sc.kato_pewsey((3.1, -2.0), (0.3, 0.6), rho)
    a, b = law.rvs(200_000, random_state=0).T
    for method in "fisher-lee", "jupp-mardia", "johnson-wehrly", "jammalamadaka-sarma":
        assert_allclose(sc.circcorr(a, b, method), law.corr(method), atol=0.01)


def test_tiny_spreads_give_the_linear_correlations():
    x, y = np.random.default_rng(2).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 50).T
    a, b = 2 + 1e-9 * x, 5 + 1e-9 * y
    for method in "fisher-lee", "jammalamadaka-sarma":
        assert_allclose(sc.circcorr(a, b, method), np.corrcoef(a - 2, b - 5)[0, 1], rtol=1e-10)
    wider = by_definition(1e-3 * x, 1e-3 * y, "jupp-mardia")
    assert_allclose(sc.circcorr(a, b, "jupp-mardia"), wider, rtol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_a_weightless_first_pair_far_from_the_rest_costs_no_digits(method):
    x, y = 1e-7 * np.random.default_rng(6).normal(size=(2, 30))
    a, b = np.append(2.0, x), np.append(np.nan, x + y)
    expected = sc.circcorr(x, x + y, method)
    assert_allclose(sc.circcorr(a, b, method, nan_policy="omit"), expected, rtol=1e-12)


def test_uniform_margins():
    a = np.radians(np.arange(0, 360, 45))
    assert_allclose([sc.circcorr(a, a + 1, m) for m in METHODS[:3]], [1, 2, 1], rtol=1e-14)
    with pytest.warns(RuntimeWarning, match="no mean direction"):
        assert np.isnan(sc.circcorr(a, a + 1, "jammalamadaka-sarma"))


@pytest.mark.parametrize("method", METHODS)
def test_a_constant_has_no_correlation(method):
    with pytest.warns(RuntimeWarning, match="does not vary"):
        assert np.isnan(sc.circcorr([0.7, 0.7, 0.7 - 2 * np.pi, 0.7], [1, 2, 3, 5], method))


def test_textbook_values(real_data):
    wind = real_data("milwaukee_wind")
    a, b = wind.am6_deg, wind.noon_deg
    assert round(sc.circcorr(a, b, high=360), 3) == 0.191
    value = sc.circcorr(a, b, "jammalamadaka-sarma", high=360)
    assert 0.2704648 <= value < 0.2704649  # The quoted digits are cut short, not rounded.
    u, v = (np.sin(x - stats.circmean(x)) for x in np.radians([a, b]))
    assert_allclose(value, u @ v / np.sqrt((u @ u) * (v @ v)), rtol=1e-13)


@pytest.mark.parametrize("function", [sc.circcorr, sc.independence_test])
def test_bad_pairs(function):
    with pytest.raises(ValueError, match=r"\(4,\) and \(3,\)"):
        function([1, 2, 3, 4], [1, 2, 3])
    with pytest.raises(ValueError, match="at least . complete pairs, not 2"):
        function([1, 2], [1, 3])
    with pytest.raises(ValueError, match="'pearson' is unknown; use one of"):
        function(*pairs(0, 9), method="pearson")


def test_permutation_pvalue_matches_full_enumeration():
    a, b = pairs(3, 6)
    null = np.array(
        [by_definition(a, np.array(p), "jupp-mardia") for p in itertools.permutations(b)]
    )
    result = sc.independence_test(a, b, rng=0, n_resamples=40_000)
    assert_allclose(result.statistic, 5 * null[0], rtol=1e-12)
    assert abs(result.pvalue - np.mean(null >= null[0])) < 0.01


@pytest.mark.parametrize("xi", [0.0, 0.6, 0.97])
def test_independence_keeps_its_size(xi):
    x = sc.circcauchy.rvs(xi, loc=3, size=(400, 2, 120), random_state=4)
    pvalues = [
        sc.independence_test(*pair, n_resamples=99, rng=i).pvalue for i, pair in enumerate(x)
    ]
    assert stats.binomtest(sum(p <= 0.05 for p in pvalues), 400, 0.05).pvalue > 0.01


def test_a_long_sample_with_gaps_gives_the_canonical_correlations():
    a, b = sc.vonmises.rvs(2.0, size=(2, 20_000), random_state=3)
    c = np.cov([f(x[1:]) for x in (a, b) for f in (np.cos, np.sin)])
    product = np.linalg.solve(c[:2, :2], c[:2, 2:]) @ np.linalg.solve(c[2:, 2:], c[2:, :2])
    expected = (len(a) - 2) * np.trace(product)
    a[0] = np.nan
    result = sc.independence_test(a, b, nan_policy="omit")
    assert_allclose(result, (expected, stats.chi2.sf(expected, 4)))


def test_two_valued_angles_give_pearsons_test():
    rng = np.random.default_rng(5)
    a, b = rng.integers(2, size=(2, 500))
    pearson = stats.chi2_contingency(pd.crosstab(a, b), correction=False).statistic * 499 / 500
    result = sc.independence_test(10 + 70 * a, 180 * b, high=360)
    assert_allclose(result, [pearson, stats.chi2.sf(pearson, 1)], rtol=1e-9)
    with pytest.raises(ValueError, match="b are all the same"):
        sc.independence_test(a, np.ones(500))


@pytest.mark.parametrize("n", [10, 25, 200])
@pytest.mark.parametrize("kappa", [0.1, 0.5, 1.0])
def test_rayleigh_is_close_to_kluyvers_integral(n, kappa):
    x = np.random.default_rng(n).vonmises(3, kappa, n)
    length = abs(np.exp(1j * x).sum())
    t = np.linspace(0, 100, 400_001)
    exact = 1 - length * np.trapezoid(special.j1(length * t) * special.j0(t) ** n, t)
    statistic, pvalue = sc.rayleigh_test(x)
    assert_allclose(statistic, length**2 / n, rtol=1e-12)
    assert abs(pvalue - exact) < 0.004


def test_rayleigh_counts_weights_and_slices():
    x, counts = np.array([[10, 50, 300], [0, 120, 240]]), np.array([2, 5, 1])
    result = sc.rayleigh_test(x, high=360, axis=1, weights=counts)
    expected = [sc.rayleigh_test(np.repeat(row, counts), high=360) for row in x]
    assert_allclose(result, np.transpose(expected), rtol=1e-12)
    assert sc.rayleigh_test(x[1], high=360) == (0, 1)
    with pytest.raises(ValueError, match="at least 2 observations, not 1"):
        sc.rayleigh_test([1.0])


@pytest.mark.parametrize("count", [5, 50])
def test_two_opposite_directions_in_a_balanced_design(count):
    a, b = [0, 180] * 2 * count, [0, 0, 180, 180] * count
    assert sc.independence_test(a, b, high=360, rng=1).pvalue > 0.99
    assert abs(sc.circcorr(a, b, "johnson-wehrly", high=360)) < 1e-9


@pytest.mark.parametrize("weights", [None, np.arange(1.0, 13.0), np.arange(1.0, 61).reshape(5, 12)])
@pytest.mark.parametrize("method", ["fisher-lee", "jupp-mardia", "jammalamadaka-sarma"])
def test_only_some_slices_start_with_an_outlier(method, weights):
    a, b = np.random.default_rng(0).normal(1, 0.01, (2, 5, 12))
    a[[1, 4], 0] += 2
    rows = [None] * 5 if weights is None else np.broadcast_to(weights, a.shape)
    alone = [sc.circcorr(x, y, method, weights=w) for x, y, w in zip(a, b, rows, strict=True)]
    assert_allclose(sc.circcorr(a, b, method, axis=1, weights=weights), alone, rtol=1e-9)


def exact_canonical_squares(a, b):
    with mpmath.workdps(80):
        rows = [[f(mpmath.mpf(x)) for x in s] for s in (a, b) for f in (mpmath.cos, mpmath.sin)]
        centred = mpmath.matrix([[x - sum(row) / len(row) for x in row] for row in rows])
        c = centred * centred.T
        k = c[:2, :2] ** -1 * c[:2, 2:] * c[2:, 2:] ** -1 * c[2:, :2]
        return [float(mpmath.re(root)) for root in mpmath.eig(k, right=False)]


@pytest.mark.parametrize("width", [1e-2, 1e-5, 1e-7, 1e-10])
@pytest.mark.parametrize(("apart", "gap"), [(1, 2.0), (1, 0.1), (1, np.pi), (12, 1.0), (29, 3.0)])
def test_canonical_correlations_of_narrow_clusters(width, apart, gap):
    rng = np.random.default_rng(0)
    a = rng.normal(size=30)
    a, b = 1 + width * a, 4 + width * (a + rng.normal(size=30))
    a[:apart] += gap
    b[-apart:] -= gap
    squares, tolerance = exact_canonical_squares(a, b), 1e-13 + 1e-14 / width
    assert_allclose(sc.circcorr(a, b, "jupp-mardia"), sum(squares), tolerance)
    assert_allclose(sc.circcorr(a, b, "johnson-wehrly") ** 2, max(squares), tolerance)
    assert_allclose(sc.independence_test(a, b, n_resamples=9)[0], 29 * sum(squares), tolerance)
    wide = rng.normal(size=(2, 30))
    both = sc.circcorr([a, wide[0]], [b, wide[1]], "jupp-mardia", axis=1)
    assert_allclose(both, [sum(squares), sum(exact_canonical_squares(*wide))], tolerance)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("share", [0.5, 0.002])
@pytest.mark.parametrize("gap", [0.01, 1.0, 3.1, np.pi])
def test_two_angles_written_in_several_turns_are_still_two(dtype, share, gap):
    rng = np.random.default_rng(0)
    which, turns = rng.random((2, 3000)) < share, rng.integers(-1, 1, 3000)
    a, b = (0.7 + gap * which + 2 * np.pi * turns).astype(dtype)
    expected = np.corrcoef(which)[0, 1] ** 2
    assert_allclose(sc.circcorr(a, b, "jupp-mardia"), expected, atol=1e3 * np.finfo(dtype).eps)
