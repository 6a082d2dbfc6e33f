import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal, stats

import scipy_circular as sc
from scipy_circular._inference.tests.chi_squares import chi_squares_sf

METHODS = ["rayleigh", "v", "kuiper", "watson", "rao", "hermans-rasson"]


def run(x, method, direction=20, **options):
    options = {"high": 360, "rng": 1} | options
    return sc.uniformity_test(x, method, direction=direction if method == "v" else None, **options)


def by_definition(x, method):
    n, a, u = len(x), np.radians(x), np.sort(x % 360) / 360
    gaps, d = u - (np.arange(n) + 0.5) / n, np.subtract.outer(2 * np.pi * u, 2 * np.pi * u)
    kernel = abs(abs(d) - np.pi) - np.pi / 2 - 2.895 * (abs(np.sin(d)) - 2 / np.pi)
    return {
        "rayleigh": abs(np.exp(1j * a).sum()) ** 2 / n,
        "v": np.cos(a - np.radians(20)).mean(),
        "kuiper": (np.ptp(gaps) + 1 / n) * (n**0.5 + 0.155 + 0.24 / n**0.5),
        "watson": n * gaps.var() + 1 / (12 * n),
        "rao": 180 * abs(np.diff(u, append=u[0] + 1) - 1 / n).sum(),
        "hermans-rasson": kernel.sum() / n,
    }[method]


def sample(n, step, seed=0):
    x = np.random.default_rng(seed).uniform(0, 360, n)
    return step * np.round(x / step) if step else x


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("n", "step"), [(12, 0), (80, 0), (40, 10), (200, 10), (60, 1)])
def test_statistics_counts_and_rotations(method, n, step):
    x, options = sample(n, step), {"n_resamples": 499 if n < 50 else None}
    result = run(x, method, **options)
    assert result.resolution == (step or None)
    assert_allclose(result.statistic, by_definition(x, method), rtol=1e-10)
    values, counts = np.unique(x, return_counts=True)
    assert_allclose(run(values, method, weights=counts, **options), result, rtol=1e-9)
    assert_allclose(run(x + 130, method, 150, **options), result, rtol=1e-9)
    assert_allclose(
        run(np.radians(x), method, np.radians(20), high=2 * np.pi, **options)[1], result[1]
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("step", [0, 10])
def test_formulas_agree_with_simulation(method, step):
    for seed in range(3):
        x = sample(50, step, seed)
        assert abs(run(x, method).pvalue - run(x, method, n_resamples=20_000).pvalue) < 0.02


@pytest.mark.parametrize("method", METHODS)
def test_huge_counts_on_a_grid(method):
    directions, rng = np.arange(0, 360, 22.5), np.random.default_rng(0)
    counts = rng.multinomial(10**12, np.full(16, 1 / 16))
    assert run(directions, method, weights=counts).pvalue > 0.01
    counts[1] += 10**8
    assert run(directions, method, weights=counts).pvalue < 0.001


@pytest.mark.parametrize("method", METHODS)
def test_a_step_that_does_not_divide_the_turn(method):
    x = np.random.default_rng(2).uniform(0, 2 * np.pi, 50_000).round(1)
    assert run(x, method, 0.0, high=2 * np.pi, n_resamples=199).pvalue > 0.01


@pytest.mark.parametrize("method", METHODS)
def test_a_wandering_series_is_not_a_preference(method):
    noise = np.random.default_rng(1).normal(size=(2, 2000))
    x = np.degrees(np.arctan2(*signal.lfilter([1], [1, -0.98], noise)))
    result = run(x, method)
    assert result.allowed_for == "series"
    assert result.effective_size < 700
    assert result.pvalue > 0.02
    assert run(np.sort(x), method).allowed_for == "nothing"
    assert_allclose(run(np.sort(x), method), run(x, method, dependence="none"), rtol=1e-8)


def test_groups_give_students_test_of_their_means():
    x = sample(60, 0)
    expected = stats.ttest_1samp(
        np.cos(np.radians(x - 20)).reshape(12, 5).mean(axis=1), 0, alternative="greater"
    )
    assert_allclose(run(x, "v", groups=np.arange(60) // 5).pvalue, expected.pvalue)


def test_rayleigh_test_treats_each_slice_as_uniformity_test_does():
    rng = np.random.default_rng(3)
    x = np.array([rng.uniform(0, 360, 400), rng.normal(0, 30, 400).cumsum() % 360])
    x[:, 5] = np.nan
    for options in {}, {"groups": np.arange(400) // 20}, {"weights": rng.random(400)}:
        found = sc.rayleigh_test(x, high=360, axis=1, nan_policy="omit", **options)
        alone = [run(row, "rayleigh", nan_policy="omit", **options) for row in x]
        assert_allclose(found, np.transpose(alone))
        assert found.allowed_for.tolist() == [result.allowed_for for result in alone]


@pytest.mark.parametrize("method", METHODS)
def test_the_scale_of_relative_weights_changes_nothing(method):
    x, weights = sample(90, 10), np.random.default_rng(4).random(90)
    assert_allclose(run(x, method, weights=weights), run(x, method, weights=1e6 * weights))


def test_turtles(real_data):
    x = real_data("turtles76").direction_deg
    found = [run(x, method, 0).statistic for method in ("rao", "kuiper", "v")]
    assert_allclose(found, [174.526316, 3.901050, 0.216574], atol=1e-6)


def test_bad_input():
    for x, options, message in [
        ([1, 2], {"method": "v"}, "direction=None"),
        ([1, 2], {"direction": 1}, "no other method"),
        ([1], {}, "at least 2"),
        (np.ones((3, 2)), {}, "one sample"),
        ([1, 2], {"weights": [1.5, 2], "weighting": "counts"}, "whole counts"),
    ]:
        with pytest.raises(ValueError, match=message):
            sc.uniformity_test(x, **options)
    assert np.isnan(sc.uniformity_test([1, 2, np.nan])).all()


@pytest.mark.parametrize("p", [0.999, 0.5, 0.05, 1e-30])
@pytest.mark.parametrize("degrees", [1, 2, 7, 60, 3000])
def test_sums_of_chi_squares(p, degrees):
    value = 3 * stats.chi2.isf(p, degrees)
    assert_allclose(chi_squares_sf(value, np.full(2, 3.0), degrees / 2), p, rtol=1e-6)


def test_equal_angles_cannot_show_the_error_of_groups():
    with pytest.warns(RuntimeWarning, match="do not vary"):
        assert np.isnan(run(np.full(8, 40.0), "rayleigh", groups=np.arange(8) // 2).pvalue)


@pytest.mark.parametrize("memory", [0.0, 0.3])
def test_a_long_sample_is_a_series_only_if_neighbours_are_alike(memory):
    noise = np.random.default_rng(5).normal(size=(2, 40_000))
    x = np.degrees(np.arctan2(*signal.lfilter([1], [1, -memory], noise)))
    found = [run(x, "watson"), sc.rayleigh_test(x, high=360)]
    assert {result.allowed_for for result in found} == {"series" if memory else "nothing"}
