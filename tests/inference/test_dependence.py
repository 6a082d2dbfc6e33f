"""Series, groups and relative weights."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import signal, stats

import scipy_circular as sc
from scipy_circular._core.data.dataset import read
from scipy_circular._core.window import FROM_ZERO
from scipy_circular._inference.dependence.design import Design

VM, WN = sc.vonmises.on(0, 360), sc.wrapnorm.on(0, 360)


def normal_series(n, rho, seed=0):
    shocks = np.random.default_rng(seed).normal(size=n + 200)
    return signal.lfilter([(1 - rho**2) ** 0.5], [1, -rho], shocks)[200:]


def series(n, rho, seed=0, sigma=20.0):
    return sigma * normal_series(n, rho, seed) % 360


def width(interval):
    return interval.high - interval.low


@pytest.mark.parametrize("rho", [-0.5, 0.5, 0.9])
def test_errors_match_an_autoregressions(rho):
    x = series(50_000, rho)
    fit, plain = sc.estimate(WN, x), sc.estimate(WN, x, dependence="none")
    effects = np.array([(1 + rho**2) / (1 - rho**2), (1 + rho) / (1 - rho)])
    assert (fit.params, fit.aic) == (plain.params, plain.aic)
    assert (fit.dependence, plain.dependence, plain.n_effective) == ("serial", "none", 50_000)
    assert_allclose(fit.stderr[:2], np.sqrt(effects) * plain.stderr[:2], rtol=0.12)
    assert_allclose(fit.n_effective, 50_000 / effects.mean(), rtol=0.2)


@pytest.mark.parametrize("step", [0, 10])
@pytest.mark.parametrize("method", ["profile", "wald", "bootstrap"])
def test_every_interval_follows_the_errors(method, step):
    x = series(2000, 0.7)
    fit = sc.estimate(VM, x.round(-1) if step else x, resolution=step)
    intervals = fit.confidence_interval(method=method, n_resamples=399, rng=0)
    assert_allclose([*map(width, intervals[:2])], 4.1 * np.array(fit.stderr[:2]), rtol=0.13)
    assert_allclose(width(fit.derived(lambda law: law.args[0])), width(intervals.kappa), rtol=0.15)
    assert "serial dependence" in str(fit)
    assert f"effective sample size {fit.n_effective:.0f}" in str(fit)


PAIR, CAUCHY = sc.bivariate_vonmises.on(0, 360), sc.circcauchy.on(0, 360)
COPULA = sc.wehrly_johnson_copula


@pytest.mark.parametrize(
    ("law", "family", "args", "options"),
    [
        (sc.mixture([VM(8, 50), VM(8, 200)]), sc.mixture(VM, 2), (), {}),
        (CAUCHY(0.6, 50), CAUCHY, (), {"method": "MM"}),
        (PAIR((0, 50), (2, 3), [[0, 0], [0, 1.5]]), PAIR, (), {}),
        (
            sc.torus_joint(COPULA(sc.circcauchy(0.5)), [VM(2, 50)] * 2),
            sc.torus_joint,
            (COPULA, [VM, VM]),
            {},
        ),
    ],
    ids=["mixture", "moments", "torus", "two stages"],
)
def test_copies_of_a_row_add_nothing(law, family, args, options):
    x = law.rvs(400, random_state=1)
    once = np.diag(sc.estimate(family, x, *args, **options).covariance) ** 0.5
    for design, rtol in ({"groups": np.arange(2400) // 6}, 0.25), ({}, 0.4):
        fit = sc.estimate(family, np.repeat(x, 6, axis=0), *args, resolution=0, **options, **design)
        assert_allclose(np.diag(fit.covariance) ** 0.5, once, rtol=rtol)


def test_rows_on_the_sphere_can_be_a_series():
    x = np.c_[normal_series(3000, 0.8, 1), normal_series(3000, 0.8, 2), np.full(3000, 4.0)]
    fit = sc.estimate(sc.spherical_cauchy, x / np.linalg.norm(x, axis=1, keepdims=True))
    assert fit.dependence == "serial"
    assert 250 < fit.n_effective < 800


def test_independent_rows_are_seldom_taken_for_a_series():
    for law, n in (sc.circcauchy(0.95), 30), (sc.circuniform(), 100), (sc.vonmises(2), 1000):
        samples = law.rvs(size=(400, n), random_state=n)
        assert sum(not Design(read(x, [FROM_ZERO])).is_plain for x in samples) <= 10


ARRANGEMENTS = {
    "ascending": np.sort,
    "descending": lambda x: np.sort(x)[::-1],
    "cut elsewhere": lambda x: np.roll(np.sort(x), 77),
    "in another turn": lambda x: sc.wrap(np.sort(x), low=-180, high=180),
    "in two blocks": lambda x: np.sort(x.reshape(2, -1)).ravel(),
    "in blocks of five": lambda x: np.sort(x.reshape(-1, 5)).ravel(),
    "only in part": lambda x: np.r_[x[:100], np.sort(x[100:180]), x[180:]],
    "with a slip": lambda x: np.sort(x)[np.r_[:50, 60, 51:60, 50, 61:300]],
}


@pytest.mark.parametrize("decimals", [9, -1])
@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_sorted_rows_are_no_series(name, decimals):
    x = VM.rvs(2, loc=10, size=300, random_state=2).round(decimals)
    fit = sc.estimate(VM, ARRANGEMENTS[name](x))
    assert fit.dependence == "none"
    assert_allclose(fit.stderr, sc.estimate(VM, x).stderr, rtol=1e-4)


def test_a_smooth_series_is_not_sorted():
    smooth = np.convolve(normal_series(3000, 0.99), np.hanning(40) / 20, "valid")
    assert sc.estimate(VM, 40 * smooth % 360).dependence == "serial"


def test_two_groups_that_agree_by_chance_do_not_narrow_an_interval():
    x = np.tile(series(50, 0.0), 2)
    fit = sc.estimate(VM, x, groups=np.arange(100) // 50, resolution=0)
    assert_allclose(
        fit.stderr, sc.estimate(VM, x, resolution=0, dependence="none").stderr, rtol=1e-4
    )
    assert fit.n_effective == 100


def test_tables_of_counts_are_no_series():
    cells = np.r_[0:180:10, 350:170:-10]
    counts = np.ceil(3000 * VM.pdf(cells, 1, 40)).astype(int)
    assert sc.estimate(VM, cells, weights=counts).dependence == "none"
    assert sc.estimate(VM, np.repeat(cells, counts)).dependence == "none"
    # Rows that recur are no table, whatever their weights.
    assert sc.estimate(VM, series(900, 0.8).round(-1), weights=[2] * 900).dependence == "serial"


def test_a_sorted_column_may_be_a_key_or_a_clock():
    family = sc.product(VM, VM)
    x = sc.kato_pewsey((0, 0), (0.5, 0.5), 0.8).on(0, 360).rvs(600, random_state=1)
    assert sc.estimate(family, x[x[:, 1].argsort()]).dependence == "none"
    hourly = np.c_[np.arange(600) % 24 * 15, series(600, 0.8)]
    assert sc.estimate(family, hourly).dependence == "serial"


def test_gaps_keep_their_place():
    # Only rows on the two sides of a gap are alike, and they are not neighbours.
    rows = np.full((300, 5), np.nan)
    rows[:, :4] = VM.rvs(2, size=(300, 4), random_state=3)
    rows[1:, 0] = rows[:-1, 3]
    x = rows.ravel()
    assert sc.estimate(VM, x, nan_policy="omit").dependence == "none"
    assert sc.estimate(VM, x[~np.isnan(x)]).dependence == "serial"
    x = series(3000, 0.9)
    sparse = np.ma.masked_array(x, np.arange(3000) % 3 > 0)
    assert_allclose(sc.estimate(VM, sparse).stderr, sc.estimate(VM, x[::3]).stderr, rtol=0.01)


def sandwich_error(x, weights, groups):
    """Return the mean direction's, with each group's sum corrected for its leverage."""
    turned = np.radians(x - sc.circmean(x, high=360, weights=weights))
    sums, shares = np.bincount(groups, weights * np.sin(turned)), np.bincount(groups, weights)
    squares = sums**2 / (1 - shares / shares.sum())
    return np.degrees(squares.sum() ** 0.5 / (weights @ np.cos(turned)))


def test_groups_give_cluster_robust_errors_in_any_order_and_by_any_label():
    rng = np.random.default_rng(4)
    groups = rng.integers(25, size=600)
    x = (30 * rng.normal(size=25)[groups] + 20 * rng.normal(size=600)) % 360
    expected, order = sandwich_error(x, np.ones(600), groups), x.argsort()
    names = pd.Series([f"bird {g}" for g in groups])
    for labels in groups.tolist(), names, names.astype("category"):
        assert_allclose(sc.estimate(VM, x, groups=labels).stderr.loc, expected, rtol=1e-4)
    fit = sc.estimate(VM, x[order], groups=groups[order], dependence="none")
    assert_allclose(fit.stderr.loc, expected, rtol=1e-4)
    assert fit.dependence == "groups"
    assert "within 25 groups" in str(fit)


def test_groups_separate_series():
    tracks = np.array([series(1000, 0.9, seed) for seed in range(3)])
    mingled = sc.estimate(VM, tracks.T.ravel(), groups=np.arange(3000) % 3, dependence="serial")
    assert_allclose(mingled.stderr, sc.estimate(VM, tracks.ravel()).stderr, rtol=0.02)


def test_a_model_of_a_series_is_judged_by_what_it_leaves():
    z = normal_series(2000, 0.9)
    design = Design(read(z[1:] % (2 * np.pi), [FROM_ZERO]), groups=np.arange(1999) // 700)
    assert design.kind == "groups"
    assert design.for_model(lambda: (z[1:] - 0.9 * z[:-1])[None], True).is_plain
    assert design.for_model(lambda: (z[1:] - 0.3 * z[:-1])[None], True).kind == "series"


def test_relative_weights_get_sandwich_errors():
    x, weights = series(500, 0.0, sigma=50), stats.weibull_min.rvs(2, size=500, random_state=5) ** 3
    fit = sc.estimate(VM, x, weights=weights)
    assert_allclose(fit.stderr.loc, sandwich_error(x, weights, np.arange(500)), rtol=1e-4)
    assert fit.n_effective < fit.n_obs == 500
    assert "relative weights" in str(fit)
    whole = np.ceil(1e7 * weights)
    assert sc.estimate(VM, x, weights=whole).n_obs == whole.sum()
    relative = sc.estimate(VM, x, weights=whole, weighting="relative")
    assert_allclose(relative.stderr, fit.stderr, rtol=1e-4)


@pytest.mark.parametrize("scale", [1e-9, 1e5 * np.pi])
def test_the_scale_of_relative_weights_changes_nothing(scale):
    x = sc.mixture([VM(4, 50), VM(4, 200)]).rvs(300, random_state=6).round()
    weights = np.random.default_rng(6).exponential(size=300)

    def numbers(weights):
        fit, mixed = (sc.estimate(f, x, weights=weights) for f in (VM, sc.mixture(VM)))
        assert fit.resolution is None
        assert len(mixed.params.weights) == len(sc.mixture(VM).fit(x, weights=weights)[1]) == 2
        test = sc.goodness_of_fit(VM, x, weights=weights, n_resamples=19, rng=0)
        ranking = sc.compare(x, [VM, WN], weights=weights)
        ends = fit.confidence_interval().kappa
        return [*fit.stderr, *ends, mixed.bic, *mixed.check, *test, ranking[1].delta]

    assert_allclose(numbers(scale * weights), numbers(weights), rtol=1e-4)


def test_tests_of_fit_keep_their_size_and_some_power():
    def rejections(family, seeds, **options):
        fits = [sc.estimate(family, series(1000, 0.9, s, 50).round(-1), **options) for s in seeds]
        tests = [sc.goodness_of_fit(fit, n_resamples=19, rng=0).pvalue for fit in fits]
        return np.mean(np.array([tests, [fit.check.pvalue for fit in fits]]) <= 0.05, axis=1)

    assert rejections(WN, range(40)).max() <= 0.125
    assert rejections(WN, range(20), dependence="none").min() >= 0.3
    assert rejections(CAUCHY, range(10)).min() >= 0.8


@pytest.mark.parametrize("criterion", ["aic", "bic"])
def test_copies_of_a_row_do_not_sharpen_a_ranking(criterion):
    x, families = VM.rvs(1.5, size=300, random_state=7), [VM, WN, sc.circuniform.on(0, 360)]
    options = {"criterion": criterion, "resolution": 0}
    once = sc.compare(x, families, **options)
    copied = sc.compare(np.repeat(x, 8), families, groups=np.arange(2400) // 8, **options)
    assert_allclose([row.delta for row in copied], [row.delta for row in once], rtol=0.02)
    assert_allclose([row.weight for row in copied], [row.weight for row in once], atol=0.01)
    assert f"Q{criterion.upper()}" in str(copied)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"dependence": "none"},
        {"groups": pd.Series(list("abcdefghij") * 30)},
        {"weights": np.arange(300) % 4, "weighting": "relative"},
    ],
    ids=["auto", "none", "groups", "weights"],
)
def test_options_are_stored(options):
    x = series(300, 0.6)
    x[7] = np.nan
    for result in sc.estimate, lambda family, x, **rest: sc.compare(x, [family, WN], **rest):
        stored = pickle.dumps(fresh := result(VM, x, nan_policy="omit", **options))
        assert str(pickle.loads(stored)) == str(fresh)
    fit = sc.estimate(VM, x, nan_policy="omit", **options)
    direct = sc.goodness_of_fit(VM, x, nan_policy="omit", n_resamples=19, rng=0, **options)
    found = sc.goodness_of_fit(fit, n_resamples=19, rng=0)
    assert_allclose(found.null_distribution, direct.null_distribution, rtol=1e-5)


def test_each_slice_is_judged_by_itself():
    fits = sc.estimate(VM, np.c_[series(500, 0.0), series(500, 0.8)], axis=0)
    assert [fit.dependence for fit in fits] == ["none", "serial"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dependence": True}, "dependence=True is unknown"),
        ({"weighting": "sampling"}, "weighting='sampling' is unknown"),
        ({"groups": [1, 2]}, "one label for each row"),
        ({"groups": [1, 1, 2, np.nan]}, "missing label"),
        ({"groups": ["a", None, "b", "b"]}, "missing label"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        sc.estimate(VM, [10, 25, 31, 350], **options)


def test_hourly_wind_against_a_weekly_block_bootstrap(real_data):
    table = real_data("marylebone_wind_hourly")
    x = table.direction_deg[table.time_utc.str.startswith("2003")].to_numpy()
    fit = sc.estimate(VM, x, nan_policy="omit")
    weeks = np.nansum(np.exp(1j * np.radians(x[: 52 * 168])).reshape(52, 168), axis=1)
    resampled = np.random.default_rng(0).choice(weeks, (4000, 52)).sum(axis=1)
    error = np.degrees(np.angle(resampled / weeks.sum()).std())
    assert error / 1.5 < fit.stderr.loc < 1.5 * error
