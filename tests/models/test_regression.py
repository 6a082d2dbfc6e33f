"""Regression, against published maxima, plain optimisers and identities."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import scipy_circular as sc

VM = sc.vonmises.on(0, 360)
LINKS = ["vector", "fisher-lee", "mobius"]
RNG = np.random.default_rng(3)
X = RNG.uniform(-100, 100, 120)
Y = VM.rvs(6, loc=350 + 0.6 * X, random_state=RNG)
TABLE = pd.DataFrame(
    {"x": X, "site": pd.Categorical(RNG.choice(["b", "a", "c"], 120), ["c", "b", "a", "unused"])}
)


@pytest.mark.parametrize(
    ("name", "family", "link", "expected"),
    [
        ("periwinkles", sc.vonmises, "fisher-lee", -29.181581),
        ("periwinkles", sc.vonmises, "vector", -22.290988),
        ("periwinkles", sc.circcauchy, "vector", -24.849858),
        ("noshiro_earthquake", sc.circcauchy, "mobius", -1049.218022),
        ("noshiro_earthquake", sc.vonmises, "mobius", -1067.533312),
        ("milwaukee_wind", sc.circcauchy, "mobius", -32.256680),
        ("milwaukee_wind", sc.vonmises, "mobius", -33.269308),
    ],
)
def test_known_maxima(real_data, name, family, link, expected):
    table = real_data(name)
    x, y = (np.radians(table[key]) if key.endswith("deg") else table[key] for key in table)
    assert sc.regress(family, y, x, link, resolution=0).loglik == pytest.approx(expected, abs=2e-6)


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("family", [sc.vonmises, sc.circcauchy, sc.wrapnorm])
@pytest.mark.parametrize("step", [0, 20])
def test_the_fit_is_a_top_with_the_right_curvature(family, link, step):
    y = step * np.round(Y / step) if step else Y
    fit = sc.regress(family.on(0, 360), y, X, link, resolution=step, dependence="none")

    def height(values):
        law = fit._model.fitted.law_at(values).predict(X)
        return (np.log(law.prob(y - 10, y + 10)) if step else law.logpdf(y)).sum()

    top = fit._model.fitted.values
    assert height(top) == pytest.approx(fit.loglik)
    for axis in 0.01 * np.linalg.cholesky(fit.covariance).T:
        falls = fit.loglik - np.array([height(top + axis), height(top - axis)])
        np.testing.assert_allclose(falls, 0.5e-4, rtol=0.03)


def test_the_vector_link_agrees_with_scipy():
    def cost(b):
        v = b[0] + 1j * b[2] + (b[1] + 1j * b[3]) * X / 100
        return -stats.vonmises.logpdf(np.radians(Y), abs(v), np.angle(v)).sum()

    best = optimize.minimize(cost, np.ones(4))
    assert sc.regress(sc.vonmises, np.radians(Y), X).loglik == pytest.approx(-best.fun)


def test_covariates_need_no_scaling():
    plain, shifted = (sc.regress(VM, Y, x) for x in (X, 1e9 + 1e3 * X))
    assert shifted.loglik == pytest.approx(plain.loglik)
    assert shifted.stderr.sin[1] * 1e3 == pytest.approx(plain.stderr.sin[1], rel=1e-4)
    assert np.isfinite(shifted.to_frame()).all(axis=None)


def test_categories_alone_give_each_its_own_fit():
    fit = sc.regress(VM, Y, TABLE[["site"]])
    assert fit.labels[:3] == ("cos[intercept]", "cos[site=b]", "cos[site=a]")
    apart = sum(sc.estimate(VM, Y[TABLE.site == site]).loglik for site in "abc")
    assert fit.loglik == pytest.approx(apart)


def test_counts_are_repeated_rows_and_gaps_are_left_out():
    counts = np.arange(120) % 3
    repeated = sc.regress(VM, Y.repeat(counts), X.repeat(counts), dependence="none")
    weighted = sc.regress(VM, Y, X, weights=counts, dependence="none")
    np.testing.assert_allclose(weighted.covariance, repeated.covariance, rtol=1e-4)
    holed = sc.regress(VM, Y, np.where(counts, X, np.nan), nan_policy="omit")
    assert holed.loglik == pytest.approx(sc.regress(VM, Y[counts > 0], X[counts > 0]).loglik)


def test_copies_within_groups_add_nothing():
    copies = sc.regress(VM, Y.repeat(4), X.repeat(4), groups=np.arange(480) // 4)
    np.testing.assert_allclose(copies.stderr, sc.regress(VM, Y, X).stderr, rtol=0.3)
    assert copies.test_terms()["x0"].pvalue < 1e-6


@pytest.mark.parametrize("link", LINKS)
def test_it_is_an_estimate_like_any_other(link):
    table = TABLE[["x"]] if link == "mobius" else TABLE
    fit = sc.regress(VM, Y, table, link)
    tests = fit.test_terms()
    assert tests.pop("x").pvalue < 1e-9
    assert all(test.pvalue > 0.01 for test in tests.values())
    assert fit.check.pvalue > 0.01
    assert sc.goodness_of_fit(fit, n_resamples=9, rng=1).null_distribution.shape == (9,)
    share = fit.derived(lambda law: law.predict(table[:1]).prob(0, 180))
    assert share.low < share.value < share.high
    stored = pickle.dumps(fit)
    assert b"scipy_circular._" not in stored
    assert pickle.loads(stored).labels == fit.labels
    np.testing.assert_allclose(pickle.loads(stored).covariance, fit.covariance)
    ranking = sc.compare(Y, [VM, (VM, {"X": table, "link": link})])
    assert ranking.best.loglik == pytest.approx(fit.loglik)


def test_the_check_finds_the_wrong_errors():
    x = np.random.default_rng(1).normal(size=600)
    y = sc.circcauchy.rvs(0.8, loc=2 * np.arctan(x), random_state=1)
    assert sc.regress(sc.vonmises, y, x, "fisher-lee").check.pvalue < 1e-4
    assert sc.regress(sc.circcauchy, y, x, "fisher-lee").check.pvalue > 0.01


@pytest.mark.parametrize("part", ["direction", "concentration"])
def test_the_check_finds_a_missing_harmonic(part):
    hour = np.random.default_rng(1).integers(24, size=600)
    first, both = (sc.harmonics(hour, high=24, order=order) for order in (1, 2))
    wave = both[:, 3]
    vector = 4 + 2 * first[:, 1] * 1j + (1.5j if part == "direction" else 2.5) * wave
    y = VM.rvs(abs(vector), loc=np.angle(vector, deg=True), random_state=1)
    check = sc.regress(VM, y, first).check
    assert check.pvalue < 1e-3
    assert f"{part} follows the covariates" in check.gap
    assert sc.regress(VM, y, both).check.pvalue > 0.01


def test_the_check_finds_a_wrong_link():
    y = VM.rvs(10, loc=0.5 * X + 0.008 * X**2, random_state=1)
    assert sc.regress(VM, y, X, "fisher-lee").check.pvalue < 1e-3


@pytest.mark.parametrize("link", LINKS)
def test_narrow_cells_give_the_top_of_their_own_likelihood(link):
    y = 10 * np.round(Y / 10)
    fit, exact = (sc.regress(VM, y, X, link, resolution=step) for step in (10, 0))
    assert fit.loglik > np.log(exact.predict(X).prob(y - 5, y + 5)).sum()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sc.regress(VM, Y, {"a": X, "b": 2 * X + 1}), "collinear: 'b' follows from"),
        (lambda: sc.regress(VM, Y, {"hour": np.ones((120, 2, 2))}), "at most 2 axes"),
        (lambda: sc.regress(VM, Y, X).plot(along=(X[:24], abs)), "each of 120 rows"),
        (lambda: sc.regress(VM, Y, X[1:]), "120 angles but X has 119"),
        (lambda: sc.regress(VM, Y, TABLE).predict({"z": X}), "was fitted to"),
        (lambda: sc.regress(VM, Y, TABLE).predict({"x": 1, "site": "z"}), "not one of"),
        (lambda: sc.regress(sc.vonmises, np.arctan(X / 50), X), "perfect"),
        (lambda: sc.regress(sc.vonmises, 2 * np.arctan(X / 50), X, "fisher-lee"), "perfect"),
        (lambda: sc.regress(VM, X + 20, X, "mobius"), "perfect"),
        (lambda: sc.regress(VM, Y, ["a"] + ["b"] * 119), "perfect"),
        (lambda: sc.regress(sc.cardioid, Y, X), "errors must be"),
    ],
)
def test_errors_name_their_cause(call, cause):
    with pytest.raises((ValueError, TypeError, stats.FitError), match=cause):
        call()


def test_the_curve_is_unbroken_at_the_seam():
    ax = sc.regress(VM, Y, X).plot()
    assert max(abs(np.diff(line.get_ydata())).max() for line in ax.lines) < 5
    inside = sum((line.get_ydata() >= 0) & (line.get_ydata() < 360) for line in ax.lines)
    assert np.all(inside == 1)
    plt.close(ax.figure)


def test_harmonics():
    np.testing.assert_allclose(sc.harmonics([6], high=24, order=2), [[0, 1, -1, 0]], atol=1e-15)


def test_rows_that_pandas_shows_to_be_shuffled_are_refused():
    pd = pytest.importorskip("pandas")
    X = pd.DataFrame({"t": np.linspace(0, 1, 40)})
    y = pd.Series(sc.vonmises.rvs(5, loc=X.t, random_state=1))
    with pytest.raises(ValueError, match="same index in different orders"):
        sc.regress(sc.vonmises, y, X[::-1])
    right = sc.regress(sc.vonmises, y, X).loglik
    assert sc.regress(sc.vonmises, y, X.set_axis(X.index + 5)).loglik == right


def test_harmonics_doubt_hours_with_no_cycle():
    with pytest.warns(UserWarning, match="24 in place of 360 for hours"):
        sc.harmonics(np.arange(24))
