"""Copies of built-in families, from their densities alone, against the closed forms."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import scipy_circular as sc

TAU = 2 * np.pi


class Copy(sc.rv_torus):
    """Kato and Pewsey's density, as their paper writes it."""

    dim = 2
    parameters = {
        "mu1": "direction",
        "mu2": "direction",
        "xi1": "length",
        "xi2": "length",
        "rho": "correlation",
    }

    def _pdf(self, x, mu1, mu2, xi1, xi2, rho):
        r, a, b, c = abs(rho), 1 + xi1**2, 1 + xi2**2, 1 + rho**2
        d1, d2 = x[:, 0] - mu1, x[:, 1] - mu2
        cos1, cos2, shrink = np.cos(d1), np.cos(d2), (1 - xi1**2) * (1 - xi2**2)
        return (1 - rho**2) * shrink / TAU**2 / (
            a * b * c - 8 * r * xi1 * xi2
            - (2 * c * xi1 * b - 4 * r * a * xi2) * cos1
            - (2 * c * xi2 * a - 4 * r * b * xi1) * cos2
            - (2 * r * a * b - 4 * c * xi1 * xi2) * cos1 * cos2
            - 2 * rho * shrink * np.sin(d1) * np.sin(d2)
        )  # fmt: skip


class Lagged(sc.rv_torus):
    dim, parameters = 2, {"a": (-1, 1), "b": (-1, 1)}

    def _pdf(self, x, a, b):
        lag = x[:, 1] - x[:, 0]
        return (1 + a * np.cos(lag) + b * np.sin(lag)) / TAU**2

    def _argcheck(self, a, b):
        return a * a + b * b <= 1


def from_density(law):
    class Bare(sc.rv_torus):
        dim, parameters = law.dim, {}

        def _logpdf(self, x):
            return law.logpdf(x)

    return Bare()()


copy, built_in = Copy(name="copy").on(0, 360), sc.kato_pewsey.on(0, 360)
TRIVARIATE = sc.trivariate_copula(0.3, 0.4, 0.09).on(-np.pi, np.pi)
PAIRS = {
    "mild": (copy(350, 20, 0.5, 0.6, 0.7), built_in((350, 20), (0.5, 0.6), 0.7)),
    "sharp": (copy(100, 250, 0.95, 0.2, -0.9), built_in((100, 250), (0.95, 0.2), -0.9)),
}
each_pair = pytest.mark.parametrize(("ours", "exact"), PAIRS.values(), ids=PAIRS)


def flat(parameters):
    return np.hstack(parameters)


@each_pair
@pytest.mark.filterwarnings("ignore:.*outside the window")
def test_boxes_and_summaries(ours, exact):
    lower, upper = np.random.default_rng(0).uniform(0, 360, (2, 20, 2))
    upper[0] = lower[0] + 1e-7
    assert_allclose(ours.prob(lower, upper), exact.prob(lower, upper), rtol=1e-9)
    assert_allclose(ours.cdf([400, 30]), exact.cdf([400, 30]), rtol=1e-9)
    orders = [[1, 0], [1, -1], [2, 3], [30, -31]]
    assert_allclose(ours.trig_moment(orders), exact.trig_moment(orders), atol=1e-10)
    assert_allclose([ours.corr(), ours.entropy()], [exact.corr(), exact.entropy()], rtol=1e-9)
    assert_allclose(ours.mode(), exact.mode(), atol=1e-4)


@each_pair
def test_marginals_and_conditionals(ours, exact):
    x = exact.rvs(30, 1)
    assert_allclose(ours.marginal([1, 0]).pdf(x), exact.marginal([1, 0]).pdf(x), rtol=1e-9)
    for derive in (
        lambda law: law.marginal(1),
        lambda law: law.conditional({0: 80}),
        lambda law: law.conditional({1: x[:, 0]}),
    ):
        found, wanted = derive(ours), derive(exact)
        for method, args in ("pdf", [x[:, 1]]), ("sf", [x[:, 1]]), ("mean", []), ("entropy", []):
            assert_allclose(getattr(found, method)(*args), getattr(wanted, method)(*args), 1e-8)
        assert_allclose([found.ppf(0.2), found.isf(0.1)], [wanted.ppf(0.2), wanted.isf(0.1)], 1e-8)


@each_pair
def test_draws(ours, exact):
    u, v = ours.rvs(20_000, 1).T
    levels = exact.marginal(0).cdf(u), exact.conditional({0: u}).cdf(v)
    counts = np.histogram2d(*levels, 12, [(0, 1)] * 2)[0]
    assert stats.chisquare(counts.ravel()).pvalue > 0.001
    given = ours.conditional({0: u[:500]}).rvs(random_state=2)
    assert stats.kstest(exact.conditional({0: u[:500]}).cdf(given), "uniform").pvalue > 0.001
    assert ours.rvs(random_state=1).shape == (2,)


def test_three_angles():
    ours, x = from_density(TRIVARIATE), TRIVARIATE.rvs(5, 1)
    for measure in (
        lambda law: law.prob(x[0], x[1]),
        lambda law: law.entropy(),
        lambda law: law.marginal([2, 0]).pdf(x[:, :2]),
        lambda law: law.marginal([2, 0]).prob(x[0, :2], x[1, :2]),
        lambda law: law.marginal([2, 0]).trig_moment([1, -1]),
        lambda law: law.conditional({1: 0.5}).pdf(x[:, :2]),
        lambda law: law.conditional({1: 0.5}).marginal(1).cdf(x[:, 0]),
        lambda law: law.conditional({0: x[:, 0], 2: x[:, 2]}).cdf(x[:, 1]),
    ):
        assert_allclose(measure(ours), measure(TRIVARIATE), rtol=1e-8)


def test_a_narrow_peak_and_a_kink():
    narrow = sc.bivariate_vonmises((1, -2), (1e4, 3e3), [[0, 0], [0, 2e3]])
    kinked = sc.wehrly_johnson_copula(sc.wrapped(stats.laplace(1, 0.5))).on(-np.pi, np.pi)
    for law, error in (narrow, 1e-9), (kinked, 1e-6):
        box = [0.995, -3], [2, -1.99]
        assert_allclose(from_density(law).prob(*box), law.prob(*box), atol=error)


def test_limits_on_dimension():
    chain = np.diag([-0.2, 0.1, -0.1], 1)
    exact = sc.torus_copula(chain + chain.T, 1.0).on(-np.pi, np.pi)
    ours, given = from_density(exact), {0: 1.0, 1: 2.0, 3: 0.5}
    assert_allclose(ours.conditional(given).cdf(1.0), exact.conditional(given).cdf(1.0))
    assert_allclose(ours.pdf(ours.mode()), exact.pdf(exact.mode()))
    with pytest.raises(ValueError, match="at most 3 angles"):
        ours.rvs()
    with pytest.raises(ValueError, match="only one"):
        ours.marginal(0)


@pytest.mark.parametrize("seed", range(3))
def test_the_fit_reaches_the_built_in_maximum(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 360, (3, 2))[rng.integers(3, size=150)] + rng.normal(0, 35, (150, 2))
    x, weights = x % 360, rng.integers(1, 4, 150)
    assert_allclose(copy.fit(x, weights=weights), flat(built_in.fit(x, weights=weights)), atol=1e-3)
    held = flat(built_in.fit(x, fmu=(40, None), frho=0.3))
    assert_allclose(copy.fit(x, fmu1=40, frho=0.3), held, atol=1e-3)


def test_inference_agrees_with_the_built_in_family():
    x = PAIRS["mild"][1].rvs(200, 1)
    ours, exact = sc.estimate(copy, x), sc.estimate(built_in, x)
    assert_allclose(ours.aic, exact.aic)
    ends = [np.sort(np.hstack([*map(np.ravel, e.confidence_interval())])) for e in (ours, exact)]
    assert_allclose(*ends, rtol=1e-4)
    assert "copy" in str(sc.compare(x, [copy, sc.bivariate_vonmises.on(0, 360)]))
    tests = [sc.goodness_of_fit(f, x, n_resamples=3, rng=1) for f in (copy, built_in)]
    assert_allclose(tests[0].statistic, tests[1].statistic, rtol=1e-4)


def test_a_joint_constraint_holds():
    x = sc.wehrly_johnson_copula(sc.vonmises(4, 0.8)).rvs(200, 1)
    a, b = Lagged().fit(x)
    assert 1 - 1e-6 < np.hypot(a, b) <= 1
    assert_allclose(np.arctan2(b, a), 0.8, atol=0.15)
    with pytest.raises(ValueError, match="_argcheck"):
        Lagged()(0.8, 0.8)


def test_an_unbounded_likelihood():
    x = PAIRS["mild"][1].rvs(300, 1)
    for rows in np.vstack([x, np.full((200, 2), 10.0)]), np.float32((x[:, [0, 0]] + [0, 50]) % 360):
        with pytest.raises(stats.FitError):
            copy.fit(rows)


def test_own_draws_and_starts_are_used():
    class Helped(Lagged):
        def _rvs(self, a, b, size, random_state):
            return np.full((size, 2), a)

        def _fitstart(self, x):
            return 2.0, 2.0

    assert_allclose(Helped()(0.5, 0).rvs(3), 0.5)
    x = Lagged()(0.5, 0).rvs(100, 1)
    with pytest.raises(stats.FitError, match="no start is valid"):
        Helped().fit(x)
    assert_allclose(Helped().fit(x, start=(0, 0)), Lagged().fit(x), atol=1e-5)


def test_a_law_keeps_its_parameters():
    law = pickle.loads(pickle.dumps(PAIRS["mild"][0])).on(0, 24)
    assert_allclose([law.mu1, law.xi2], [350 / 15, 0.6])
    assert (
        repr(copy(1, 2, 0, 0, rho=0))
        == "copy.on(0, 360)(mu1=1.0, mu2=2.0, xi1=0.0, xi2=0.0, rho=0.0)"
    )


def test_mistakes_are_named():
    class Unnormalised(Lagged):
        def _pdf(self, x, a, b):
            return 2 * super()._pdf(x, a, b)

    class Misspelt(Lagged):
        parameters = {"a": "angle"}

    x = Lagged()(0.5, 0).rvs(50, 1)
    for error, message, call in [
        (ValueError, "integrates to 2", lambda: Unnormalised().fit(x)),
        (ValueError, "integrates to 2", lambda: Unnormalised()(0, 0).entropy()),
        (ValueError, "kind of a must be", Misspelt),
        (ValueError, r"xi1 must be in \[0, 1\)", lambda: copy(0, 0, 1, 0, 0)),
        (TypeError, "needs `dim`", sc.rv_torus),
        (TypeError, r"not \['fc'\]", lambda: Lagged().fit(x, fc=1)),
    ]:
        with pytest.raises(error, match=message):
            call()
