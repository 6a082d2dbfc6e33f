"""Hidden Markov models, against sums over all paths, differences and moveHMM."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logsumexp, softmax

import scipy_circular as sc
from scipy_circular._models.hidden import passes, surface

degrees = sc.vonmises.on(0, 360)
MOVES = np.array([[0.9, 0.1], [0.2, 0.8]])
WIND = sc.hidden_markov([degrees(4, 230), degrees(2, 50)], MOVES)
WALK = sc.hidden_markov(
    [
        sc.product(stats.gamma(2, scale=0.2), sc.vonmises(0.5, 3)),
        sc.product(stats.gamma(3, scale=1), sc.vonmises(2)),
    ],
    MOVES,
)
WALKS = sc.hidden_markov(sc.product(stats.gamma, sc.vonmises), 2)


@np.errstate(divide="ignore")
def every_path(terms, moves, initial):
    """Return all paths, and the log probability of each with the rows."""
    paths = np.array(list(itertools.product(range(len(moves)), repeat=terms.shape[1])))
    logs = np.log(initial)[paths[:, 0]] + np.log(moves)[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    return paths, logs + terms[paths, range(terms.shape[1])].sum(axis=1)


@settings(max_examples=settings().max_examples * 4 // 3)
@given(st.integers(0, 2**32), st.integers(1, 3), st.integers(1, 7), st.booleans(), st.booleans())
def test_every_pass_is_a_sum_over_all_paths(seed, k, n, sparse, sharp):
    rng = np.random.default_rng(seed)
    moves = rng.dirichlet(np.ones(k), k) * (np.triu(np.ones((k, k))) if sparse else 1)
    moves /= moves.sum(axis=1, keepdims=True)
    initial = rng.dirichlet(np.ones(k))
    laws = [degrees(3000 if sharp else 2, loc) for loc in rng.uniform(0, 360, k)]
    law = sc.hidden_markov(laws, moves, initial=initial)
    x = np.where(rng.random(2 * n) < 0.2, np.nan, rng.uniform(0, 360, 2 * n))
    groups = rng.permutation(["b", "a"] * n)
    found = [f(x, groups=groups) for f in (law.logpdf, law.states, law.responsibilities)]
    for own in (groups == "a", groups == "b"):
        terms = np.nan_to_num([state.logpdf(x[own]) for state in laws])
        paths, logs = every_path(terms, moves, initial)
        assert found[0][own].sum() == pytest.approx(logsumexp(logs), rel=1e-11, abs=1e-11)
        assert logs[(paths == found[1][own]).all(axis=1)] == pytest.approx(logs.max())
        shares = np.tensordot(softmax(logs), np.eye(k)[paths], 1)
        np.testing.assert_allclose(found[2][own], shares, atol=1e-9)


def test_long_passes_agree_with_a_loop(monkeypatch):
    monkeypatch.setattr(passes, "_ENTRIES", 400)
    x, groups = WIND.rvs(3001, random_state=1), np.arange(3001) // 701
    densities = np.array([law.pdf(x) for law in WIND.components]).T
    terms, best, path = [], 0.0, WIND.states(x, groups=groups)
    for t, row in enumerate(densities):
        if t % 701 == 0:
            shares, scores = WIND.initial, np.log(WIND.initial) + best
        terms.append(np.log(shares @ row))
        shares, scores = (shares * row / (shares @ row)) @ MOVES, scores + np.log(row)
        best, scores = scores.max(), (scores[:, None] + np.log(MOVES)).max(axis=0)
    np.testing.assert_allclose(WIND.logpdf(x, groups=groups), terms, rtol=1e-11)
    steps = np.where(np.arange(3001) % 701, MOVES[np.roll(path, 1), path], WIND.initial[path])
    assert np.log(steps * densities[range(3001), path]).sum() == pytest.approx(best, rel=1e-12)


def test_a_missing_column_counts_by_the_marginal_of_the_rest():
    laws = [sc.kato_pewsey((0, 1), (0.5, 0.3), 0.6), sc.kato_pewsey((3, 2), (0.2, 0.7), -0.3)]
    law, x = sc.hidden_markov(laws, MOVES), [[0.1, 1], [np.nan, 2], [3, np.nan]]
    terms = [[s.logpdf(x[0]), s.marginal(1).logpdf(2), s.marginal(0).logpdf(3)] for s in laws]
    _, logs = every_path(np.array(terms), MOVES, [2 / 3, 1 / 3])
    assert law.logpdf(x).sum() == pytest.approx(logsumexp(logs))


def test_a_rounded_value_has_the_probability_of_its_cell():
    x = np.array([0.0, 30, 240, 210, 60])
    terms = np.log([law.prob(x - 15, x + 15) for law in WIND.components])
    _, logs = every_path(terms, MOVES, WIND.initial)
    assert WIND.logpdf(x, resolution=30).sum() == pytest.approx(logsumexp(logs))


def test_a_forecast_is_the_term_of_a_later_row():
    x = WALK.rvs(20, random_state=2)
    later = np.vstack([x, np.full((2, 2), np.nan), [1.0, 0.5]])
    assert WALK.forecast(x, 3).logpdf([1.0, 0.5]) == pytest.approx(WALK.logpdf(later)[-1])
    np.testing.assert_allclose(WALK.forecast(x, 500).weights, WALK.stationary.weights)


def test_simulation_follows_the_chain():
    moves = [[0.7, 0.3, 0], [0.1, 0.5, 0.4], [0.25, 0.25, 0.5]]
    law = sc.hidden_markov([degrees(900, loc) for loc in (60, 180, 300)], moves)
    path = (law.rvs(100_000, random_state=1) // 120).astype(int)
    counts = np.bincount(3 * path[:-1] + path[1:]).reshape(3, 3)
    np.testing.assert_allclose(counts / counts.sum(axis=1, keepdims=True), moves, atol=0.01)
    assert counts[0, 2] == 0


@pytest.mark.parametrize("step", [0, 0.5])
def test_residuals_are_uniform_and_independent(step):
    x = WALK.rvs(5000, random_state=3)
    x[:, 0] = step * np.rint(x[:, 0] / step) if step else x[:, 0]
    x[::7, 0] = x[::11, 1] = np.nan
    turns = WALK.residuals(x, resolution=(step, 0))
    assert np.array_equal(np.isnan(turns), np.isnan(x))
    for u in *turns.T, (turns[1:, 0] - turns[:-1, 0]) % 1, (turns[:, 0] - turns[:, 1]) % 1:
        assert stats.kstest(u[~np.isnan(u)], "uniform").pvalue > 0.005


@pytest.mark.parametrize("initial", ["free", "stationary"])
def test_errors_come_from_the_curvature_of_the_likelihood(initial, monkeypatch):
    monkeypatch.setattr(surface, "_BLOCK", 250)
    monkeypatch.setattr(surface, "_ENTRIES", 3000)
    x = np.vstack([WALK.rvs(20, random_state=seed) for seed in range(30)])
    x[::9, 0] = x[::13, 1] = np.nan
    family = sc.hidden_markov(sc.product(stats.gamma, sc.vonmises), 2, initial=initial)
    fit = sc.estimate(family, x, groups=np.arange(600) // 20, dependence="none")
    chart = fit._model.chart()
    assert chart.height(chart.surface.summit(1e-9)[0][None])[0] - fit.loglik < 1e-6
    errors = np.sqrt([fit._model.plain_covariance.diagonal(), chart.surface.covariance.diagonal()])
    np.testing.assert_allclose(*errors, rtol=2e-3 if initial == "free" else 0.03)


@pytest.mark.parametrize(
    ("turning", "loglik"), [(sc.vonmises, -1885.645588), (sc.circcauchy, -1881.265740)]
)
def test_elk_match_movehmm(real_data, turning, loglik):
    elk = real_data("elk")
    x, family = elk[["step_km", "angle_rad"]], sc.hidden_markov(sc.product(stats.gamma, turning), 2)
    with pytest.raises(stats.FitError, match="1 exact zero.*resolution=.*NaN"):
        sc.estimate(family, x, groups=elk.ID)
    x = x.assign(step_km=x.step_km.mask(x.step_km == 0))
    fit = sc.estimate(family, x, groups=elk.ID)
    assert fit.loglik == pytest.approx(loglik, abs=1e-4)
    if turning is sc.vonmises:
        means = [state.parts[0].mean() for state in fit.dist.components]
        np.testing.assert_allclose(means, [0.374352, 3.250949], rtol=1e-3)
        np.testing.assert_allclose(fit.dist.transitions.flat[1:3], [0.089315, 0.202318], rtol=1e-3)
        assert np.bincount(fit.dist.states(x, groups=elk.ID)).tolist() == [520, 215]


@pytest.mark.parametrize(
    ("family", "laws"),
    [
        (sc.circcauchy, [sc.circcauchy(0.7), sc.circcauchy(0.4, 2)]),
        (stats.norm, [stats.norm(), stats.norm(3, 2)]),
        (sc.bivariate_vonmises, [sc.product(*[sc.vonmises(3, mu)] * 2) for mu in (0, 2)]),
        (sc.abe_ley, [sc.abe_ley(0, 1, 0.3, 2, 3), sc.abe_ley(3, 1, 0, 2, 6)]),
        (sc.vonmises_fisher, [sc.vonmises_fisher(mu, 8) for mu in np.eye(3)[:2]]),
    ],
)
def test_any_family_is_fitted_and_checked(family, laws):
    truth = sc.hidden_markov(laws, MOVES)
    x = truth.rvs(500, random_state=4)
    x[100:110] = np.nan
    x.flat[::97] = np.nan
    fit = sc.estimate(sc.hidden_markov(family, 2), x)
    assert 0 < fit.loglik - truth.logpdf(x).sum() < 15
    assert fit.loglik == pytest.approx(fit.dist.logpdf(x).sum())
    assert fit.check.pvalue > 0.005
    assert 0.1 in np.round(fit.dist.transitions, 1)


def test_one_state_is_the_family_itself():
    x = WIND.rvs(200, random_state=1)
    ours, plain = (sc.estimate(f, x) for f in (sc.hidden_markov(degrees, 1), degrees))
    assert (ours.loglik, ours.n_params) == (pytest.approx(plain.loglik), 2)


def test_a_stuck_vane_gives_no_spike():
    x = WIND.rvs(300, random_state=5)
    x[100:106] = x[100]
    law = sc.estimate(sc.hidden_markov(degrees, 3), x).dist
    assert max(state.args[0] for state in law.components) < 500


def test_zero_steps_count_by_their_cell():
    x = WALK.rvs(600, random_state=6)
    x[:, 0] = x[:, 0].round(1)
    x[x[:, 0] == 0, 1] = np.nan
    fit = sc.estimate(WALKS, x, resolution=(0.1, 0))
    assert (fit.n_obs, fit.calm) == (600, 0)
    assert fit.loglik == pytest.approx(fit.dist.logpdf(x, resolution=(0.1, 0)).sum())
    assert fit.loglik > WALK.logpdf(x, resolution=(0.1, 0)).sum()
    with pytest.raises(stats.FitError, match="exact zero"):
        sc.estimate(WALKS, x, resolution=0)
    with pytest.raises(ValueError, match="resolution="):
        fit.dist.states(x)


def test_compare_uses_one_likelihood_and_pickles():
    x = WALK.rvs(400, random_state=7)
    x[::10, 1] = np.nan
    plain = sc.product(stats.gamma, sc.vonmises)
    ranking = sc.compare(x, {"plain": plain, "one": sc.hidden_markov(plain, 1), "two": WALKS})
    assert ranking[0].name == "two"
    assert ranking["one"].loglik == pytest.approx(ranking["plain"].loglik)
    assert str(pickle.loads(pickle.dumps(ranking))) == str(ranking)


def test_tests_of_fit_pass_the_truth_and_catch_wrong_states():
    family, x = sc.hidden_markov(degrees, 2), WIND.rvs(600, random_state=8).round(-1)
    assert sc.goodness_of_fit(family, x, n_resamples=19, rng=1).pvalue > 0.05
    sharp = [sc.circcauchy.on(0, 360)(0.8, loc) for loc in (50, 230)]
    fit = sc.estimate(family, sc.hidden_markov(sharp, MOVES).rvs(600, random_state=8))
    assert fit.check.pvalue < 1e-3
    assert sc.goodness_of_fit(fit, n_resamples=19, rng=1).pvalue == 0.05


def test_a_frozen_law_is_tested_as_it_is():
    x = WIND.rvs(500, random_state=9)
    assert sc.estimate(WIND, x).loglik == pytest.approx(WIND.logpdf(x).sum())
    assert sc.goodness_of_fit(WIND, x, n_resamples=19, rng=1).pvalue > 0.05
    shuffled = np.random.default_rng(0).permutation(x)
    assert sc.estimate(WIND, shuffled, dependence="none").check.pvalue < 1e-6


def test_intervals_cover_the_chain_and_its_long_run():
    fit = sc.estimate(sc.hidden_markov(degrees, 2), WIND.rvs(1000, random_state=1))
    for method in "wald", "bootstrap":
        low, high = fit.confidence_interval(0.99, method=method, n_resamples=39, rng=1).transitions
        assert np.all((low < MOVES) & (high > MOVES) & (high - low < 0.2))
    share = fit.expect(np.ones_like, 180, 270)
    assert share.low < WIND.stationary.prob(180, 270) < share.high


def test_a_calm_has_no_direction():
    x = WALK.rvs(300, random_state=6)
    x[:, 0] = x[:, 0].round(1)
    x[:5, 0] = 0
    calm, logliks = x[:, 0] == 0, []
    for direction in np.nan, 0.0:
        x[calm, 1] = direction
        logliks.append(sc.estimate(WALKS, x, resolution=(0.1, 0)).loglik)
    assert logliks[0] == logliks[1]


def test_a_plot_shows_the_long_run_law():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    x = WIND.rvs(200, random_state=1)
    fit = sc.estimate(sc.hidden_markov(degrees, 2), x)
    lines = [one.plot().lines[0].get_ydata() for one in (fit, sc.estimate(fit.dist.stationary, x))]
    pyplot.close("all")
    np.testing.assert_array_equal(*lines)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sc.hidden_markov(degrees, 0), "from 1 to 20"),
        (lambda: sc.hidden_markov(degrees(2), 2), "list of laws"),
        (lambda: sc.hidden_markov([degrees] * 2, MOVES), "frozen law"),
        (lambda: sc.hidden_markov(WIND.components, MOVES.T), "add up to 1"),
        (lambda: sc.hidden_markov(WIND.components, np.eye(2)), "initial="),
        (lambda: sc.hidden_markov([degrees(1), sc.vonmises(1)], MOVES), "units"),
        (lambda: sc.mixture([WIND, WIND]), "whole series"),
        (lambda: sc.mixture(WALKS, 2), "whole series"),
        (lambda: sc.estimate(WALKS, WALK.rvs(50, 1), weights=np.ones(50)), "leave out weights"),
        (lambda: sc.estimate(WALKS, WALK.rvs(4, 1)), "lower k"),
        (lambda: WALK.states([1.0, 2.0]), r"\(n, 2\)"),
        (lambda: WIND.forecast([1.0], 0), "steps"),
    ],
)
def test_bad_input_is_refused_with_the_remedy(call, message):
    with pytest.raises((ValueError, TypeError, stats.FitError), match=message):
        call()


def test_a_fitted_law_reads_a_table_by_its_names():
    states = [sc.product(sc.vonmises(4, m), sc.vonmises(9, m + 1)) for m in (0, 3)]
    x = sc.hidden_markov(states, [[0.9, 0.1], [0.2, 0.8]]).rvs(200, random_state=1)
    table = pd.DataFrame(x, columns=["bay", "hill"])
    law = sc.estimate(sc.hidden_markov(sc.product(sc.vonmises, sc.vonmises), 2), table).dist
    for same in law, pickle.loads(pickle.dumps(law)), law.on(-np.pi, np.pi):
        np.testing.assert_allclose(same.logpdf(table[["hill", "bay"]]), law.logpdf(x))
    assert law.forecast(table).names == law.stationary.names == ("bay", "hill")


def test_a_fit_follows_the_constraint_of_kato_and_jones():
    def state(share, rho, lam, loc):
        return sc.kato_jones(share * (1 - rho**2) / (2 - 2 * rho * np.cos(lam)), rho, lam, loc=loc)

    states = [state(0.999, 0.6, 1.0, 0.0), state(0.999, 0.5, -0.7, 2.5)]
    x = sc.hidden_markov(states, [[0.9, 0.1], [0.2, 0.8]]).rvs(600, random_state=0)
    # SciPy's L-BFGS-B finds this height where the constraint is a bound, on `share`.
    assert sc.estimate(sc.hidden_markov(sc.kato_jones, 2), x).loglik > -1006.195
