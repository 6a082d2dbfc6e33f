import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal, stats

import scipy_circular as sc

METHODS = ["watson", "wheeler", "mean", "watson-williams", "concentration"]


def run(*samples, **options):
    return sc.homogeneity_test(*samples, **{"high": 360, "rng": 1} | options)


def draws(sizes, step=0, seed=0):
    rng = np.random.default_rng(seed)
    samples = [rng.normal(0, 45, n) for n in sizes]
    return [step * np.round(x / step) for x in samples] if step else samples


def series(seed, n=2000):
    return 12 * signal.lfilter([1], [1, -0.97], np.random.default_rng(seed).normal(size=(2, n)))


def test_textbook_values(real_data):
    samples = [x.direction_deg for _, x in real_data("zar_two_sample").groupby("sample")]
    found = [run(*samples, method=method).statistic for method in METHODS]
    assert_allclose(found[:2], [0.145743, 3.678270], atol=1e-6)
    # R's circular approximates the concentration in Stephens' factor, and we solve for it.
    pooled = np.radians(np.concatenate(samples))
    r, kappa = sc.mean_resultant_length(pooled), stats.vonmises.fit(pooled, fscale=1)[0]
    factors = (1 + 0.375 / (-0.4 + 1.39 * r + 0.43 / (1 - r))) / (1 + 0.375 / kappa)
    assert_allclose(found[3] * factors, 14.558458, atol=1e-6)


def test_statistics_follow_their_definitions():
    samples = [np.radians(x) for x in draws([9, 14, 11])]
    n, pooled = np.array([9, 14, 11]), np.concatenate(samples)
    gaps = np.array([(x[:, None] <= pooled).mean(0) for x in samples]) - stats.rankdata(pooled) / 34
    scores = np.split(np.exp(2j * np.pi * stats.rankdata(pooled) / 34), [9, 23])
    means = np.array([np.exp(1j * x).mean() for x in samples])
    offsets = [x - np.angle(m) for x, m in zip(samples, means, strict=True)]
    precisions = (n * abs(means) ** 2 - 1) / [np.mean(np.sin(x) ** 2) for x in offsets]
    expected = [
        n @ gaps.var(axis=1),
        2 * sum(abs(z.sum()) ** 2 / len(z) for z in scores),
        2 * (precisions.sum() - abs(precisions @ (means / abs(means)))),
    ]
    assert_allclose([sc.homogeneity_test(*samples, method=m)[0] for m in METHODS[:3]], expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("step", [0, 10])
@pytest.mark.parametrize("sizes", [(12, 17), (90, 150, 120), (6, 700)])
def test_zero_order_sense_and_counts_change_nothing(method, step, sizes):
    samples, options = draws(sizes, step), {"method": method, "resolution": step}
    options["n_resamples"] = 299 if min(sizes) < 20 else None
    result = run(*samples, **options)
    assert_allclose(run(*[(x + 170) % 360 for x in samples[::-1]], **options), result, rtol=1e-8)
    assert_allclose(run(*[-x for x in samples], **options)[0], result[0], rtol=1e-8)
    values, counts = zip(*(np.unique(x, return_counts=True) for x in samples), strict=True)
    assert_allclose(run(*values, weights=counts, **options), result, rtol=1e-8)


@pytest.mark.parametrize("method", METHODS[:4])
def test_shuffles_match_full_enumeration_with_ties(method):
    x = np.array([0, 20, 20, 50, 20, 50, 70, 100, 340.0])
    null = []
    for chosen in map(list, itertools.combinations(range(9), 4)):
        null.append(
            run(x[chosen], np.delete(x, chosen), method=method, n_resamples=1, resolution=0)[0]
        )
    found = run(x[:4], x[4:], method=method, n_resamples=40_000, resolution=0)
    assert abs(found.pvalue - np.mean(null >= null[0] * (1 - 1e-9))) < 0.01


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("sizes", "step"), [((100, 120), 0), ((200, 300, 150), 30)])
def test_formulas_agree_with_shuffles(method, sizes, step):
    samples = draws(sizes, step, 3)
    formula, shuffled = (run(*samples, method=method, n_resamples=n) for n in (None, 9999))
    assert formula.n_resamples == 0
    assert abs(formula.pvalue - shuffled.pvalue) < 0.025


@pytest.mark.parametrize("method", METHODS)
def test_each_method_sees_what_it_looks_for(method):
    a, b = draws([60, 60], 10)
    assert (run(a, b + 60, method=method).pvalue < 0.01) == (method != "concentration")
    if method != "watson-williams":
        assert (run(a, b / 5, method=method, resolution=0).pvalue < 0.01) == (method != "mean")


@pytest.mark.parametrize("steps", [(10, 0), (10, 1), (45, 5)])
def test_different_grids_are_no_difference(steps):
    a, b = (draws([20_000], step, seed)[0] for seed, step in enumerate(steps))
    assert run(a, b).resolution == steps[0]
    assert run(a, b).pvalue > 0.01 > run(a, b, resolution=0).pvalue


@pytest.mark.parametrize("method", METHODS)
def test_series_groups_and_weights(method):
    labels, pvalues = np.arange(2000) // 100, []
    designs = [{}, {"groups": [labels] * 2}, {"groups": [labels, labels + 20]}]
    for seed in range(15):
        a, b = series(seed)
        results = [run(a, b, method=method, **x) for x in [*designs, {"dependence": "none"}]]
        assert [x.allowed_for for x in results] == ["series", "groups", "groups", "nothing"]
        pvalues.append([x.pvalue for x in results])
    *allowed, ignored = np.median(pvalues, axis=0)
    assert min(allowed) > 0.15 > 0.01 > ignored
    assert run(np.sort(a), np.sort(b), method=method).allowed_for == "nothing"
    w = np.random.default_rng(0).random((2, 2000))
    assert_allclose(run(a, b, method=method, weights=w), run(a, b, method=method, weights=w * 99))


def test_moores_test_matches_full_enumeration():
    a, b = np.radians(draws([9, 9], seed=5))
    d = np.exp(1j * a) - np.exp(1j * b)
    signs = np.array(list(itertools.product([1, -1], repeat=9)))
    null = abs(signs @ (stats.rankdata(abs(d)) * d / abs(d))) / 9**1.5
    result = sc.homogeneity_test(a, b, paired=True, rng=0, n_resamples=40_000)
    assert_allclose(result.statistic, null[0])
    assert abs(result.pvalue - np.mean(null >= null[0] * (1 - 1e-9))) < 0.01


@pytest.mark.parametrize("method", ["moore", *METHODS[:4]])
def test_pairing_shows_a_small_shift(method):
    a, noise = draws([300, 300])
    b = a + 3 + noise / 30
    assert run(a, b, paired=True, method=method).pvalue < 0.01 < run(a, b).pvalue


def test_pairs_with_ties_counts_and_gaps():
    a, b = draws([80, 80], 30)
    rows, counts = np.unique(np.c_[a, b], axis=0, return_counts=True)
    result = run(a, b, paired=True)
    assert_allclose(run(*rows.T, paired=True, weights=counts)[0], result[0])
    gapped = run([*b + 100, np.nan], [*a + 100, 5], paired=True, nan_policy="omit")
    assert_allclose(gapped[0], result[0])
    assert run(a, a + 360, paired=True) == (0, 1)


def test_independent_series_are_independent():
    pairs = [series(seed) for seed in range(40)]
    results = [sc.independence_test(a, b, high=360) for a, b in pairs]
    assert {result.allowed_for for result in results} == {"series"}
    assert stats.kstest([result.pvalue for result in results], "uniform").pvalue > 0.01
    a, b = pairs[0]
    assert sc.independence_test(a, b, high=360, dependence="none").pvalue < 1e-4
    assert sc.independence_test(a, a + b / 2, high=360).pvalue < 1e-3


@pytest.mark.parametrize("n", [12, 90])
def test_independence_of_a_table_of_counts(n):
    a, b = draws([n, n], 60)
    rows, counts = np.unique(np.c_[a, b], axis=0, return_counts=True)
    found = sc.independence_test(*rows.T, weights=counts, high=360, rng=0)
    assert_allclose(found, sc.independence_test(a, b, high=360, rng=0), atol=0.02)
    assert sc.independence_test(*rows.T, weights=counts * 10**10, high=360).pvalue == 0


def test_bad_input():
    for samples, options, message in [
        ([[1, 2, 3]], {}, "split one array"),
        ([[1, 2], [3]], {}, "at least 2"),
        ([[1, 2], [3, 4, 5]], {"paired": True}, "equally long"),
        ([[1, 2, 3], [3, 4, 5]], {"weights": [1, 2, 3]}, "each of the 2 samples"),
        ([[1, 1], [1, 1]], {}, "are the same"),
    ]:
        with pytest.raises(ValueError, match=message):
            sc.homogeneity_test(*samples, **options)
    assert np.isnan(sc.homogeneity_test([1, 2], [1, np.nan, 3])).all()
