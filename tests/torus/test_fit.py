"""Fits on the torus: known answers, global maxima, options and degenerate data."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats

import scipy_circular as sc

from .table import LAWS, seeds, trivariate_from_weights

PI = np.pi
CHAIN = np.diag([-0.2, 0.1, -0.15], 1) + np.diag([-0.2, 0.1, -0.15], -1)
TRUTHS = {
    sc.kato_pewsey: ((3.0, -1.0), (0.4, 0.7), -0.5),
    sc.bivariate_vonmises: ((3.0, -1.0), (2.0, 1.0), [[0, 0], [0, 1.5]]),
    sc.trivariate_copula: (-2.0, -1.0, 0.5),
    sc.torus_copula: (CHAIN, 1.0),
    sc.wehrly_johnson_copula: (sc.circcauchy(0.6, 2.0), -1),
}
every_family = pytest.mark.parametrize("family", TRUTHS, ids=repr)
few_examples = settings(max_examples=settings().max_examples // 5)


def sample(family, size):
    return family(*TRUTHS[family]).rvs(size, random_state=1)


def fitted_logpdf(family, data, at, **options):
    return family(*family.fit(data, **options)).logpdf(at)


def many_starts(loglik, bounds, rng, count=12):
    def depth(point):
        return -loglik(*point)

    starts = rng.uniform(*np.transpose(bounds), (count, len(bounds)))
    return -min(optimize.minimize(depth, start, bounds=bounds).fun for start in starts)


def clusters(rng, dim):
    """Data that no family fits well, so that likelihoods have several maxima."""
    size = rng.integers(25, 300)
    centres = rng.uniform(-PI, PI, (3, dim))[rng.integers(3, size=size)]
    return centres + rng.normal(0, rng.uniform(0.3, 1.5), (size, dim))


@pytest.mark.parametrize(
    ("name", "mu", "xi", "rho", "loglik"),
    [
        ("texas_wind", (2.220383, 2.268352), (0.475838, 0.517919), 0.730127, -64.925124),
        ("milwaukee_wind", (-0.893384, 0.246771), (0.323858, 0), 0.516778, -69.607362),
        ("tim8", (-1.177634, -0.554534), (0.729243, 0.514583), -0.453608, -1221.052477),
    ],
)
def test_real_pairs(real_data, name, mu, xi, rho, loglik):
    x = in_radians(real_data(name))
    found = sc.kato_pewsey.fit(x)
    assert_allclose(np.hstack(found), [*mu, *xi, rho], atol=1e-5)
    assert_allclose(sc.kato_pewsey(*found).logpdf(x).sum(), loglik, atol=1e-6)


def in_radians(table):
    return np.radians(table) if table.columns[0].endswith("deg") else table


def test_real_currents_by_rank(real_data):
    x = real_data("santabarbara").iloc[:, :3]
    u = 2 * PI * stats.rankdata(x, axis=0) / (len(x) + 1)
    rho = sc.trivariate_copula.fit(u)
    assert_allclose(rho, (-1.250346, 0.191030, -4.186666), 1e-5)
    assert_allclose(sc.trivariate_copula(*rho).logpdf(u).sum(), -5992.970845, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "copula"),
    [
        ("noshiro_earthquake", sc.wehrly_johnson_copula),
        ("mexico_wind3", sc.trivariate_copula),
        ("mexico_wind3", sc.torus_copula),
        ("santabarbara", sc.torus_copula),
    ],
    ids=str,
)
def test_real_raw_angles(real_data, name, copula):
    x = in_radians(real_data(name))
    law = sc.torus_joint(*sc.torus_joint.fit(x, copula, sc.circcauchy))
    alone = sum(m.logpdf(x[column]).sum() for m, column in zip(law.marginals, x, strict=True))
    assert law.logpdf(x).sum() > alone + 20


@every_family
def test_fits_recover_the_law(family):
    x = sample(family, 20000)
    gain = (fitted_logpdf(family, x, x) - family(*TRUTHS[family]).logpdf(x)).sum()
    assert 0 <= 2 * gain < stats.chi2.isf(1e-4, 6)


@few_examples
@given(seeds)
def test_no_start_beats_the_kato_pewsey_fit(seed):
    rng = np.random.default_rng(seed)
    x = clusters(rng, 2)
    bounds = [(-5, 5)] * 2 + [(0, 0.97)] * 2 + [(-0.97, 0.97)]
    rival = many_starts(lambda *p: sc.kato_pewsey.logpdf(x, p[:2], p[2:4], p[4]).sum(), bounds, rng)
    assert fitted_logpdf(sc.kato_pewsey, x, x).sum() >= rival - 1e-6


def test_a_ridge_through_a_tiny_sample():
    first = [2.078, 2.358, 1.517, 2.98, 2.263, 1.443, 3.09, 2.748, 1.579, 2.005, 1.884, 2.862]
    second = [2.486, 1.044, 3.192, 0.895, 2.307, -0.556, 0.497, 0.579, -0.863, 2.747, 2.651, 0.56]
    x = np.transpose([first, second])
    ridge = sc.kato_pewsey.logpdf(x, (1.948, -2.988), (0.815, 0), -0.94).sum()
    assert fitted_logpdf(sc.kato_pewsey, x, x).sum() >= ridge


@few_examples
@given(seeds, st.sampled_from(["sine", "cosine", "full"]))
def test_no_start_beats_the_mardia_fit(seed, model):
    def loglik(mu1, mu2, kappa1, kappa2, *rest):
        form = {"sine": [[0, 0], [0, 1]], "cosine": np.eye(2)}.get(model)
        interaction = np.reshape(rest, (2, 2)) if form is None else np.multiply(form, rest[0])
        return sc.bivariate_vonmises.logpdf(x, (mu1, mu2), (kappa1, kappa2), interaction).sum()

    rng = np.random.default_rng(seed)
    x = clusters(rng, 2)
    bounds = [(-5, 5)] * 2 + [(0, 9)] * 2 + [(-9, 9)] * (4 if model == "full" else 1)
    rival = many_starts(loglik, bounds, rng, 4)
    assert fitted_logpdf(sc.bivariate_vonmises, x, x, model=model).sum() >= rival - 1e-6


@few_examples
@given(seeds)
@pytest.mark.filterwarnings("ignore:.*a copula's")
def test_no_start_beats_the_trivariate_fits(seed):
    def loglik(hub, total, difference):
        spokes = np.array([total + difference, total - difference]) + 1e-9
        return trivariate_from_weights(np.insert(spokes, hub, 2.0)).logpdf(u).sum()

    rng = np.random.default_rng(seed)
    u, bounds = clusters(rng, 3), [(-0.99, 0.99)] * 2
    rival = max(many_starts(lambda *p, h=hub: loglik(h, *p), bounds, rng, 4) for hub in range(3))
    rho = sc.trivariate_copula.fit(u)
    assert_allclose(np.prod(rho), 1, 1e-12)
    assert sc.trivariate_copula(*rho).logpdf(u).sum() >= rival - 1e-6
    # The d-variate copula contains the trivariate one.
    assert fitted_logpdf(sc.torus_copula, u, u).sum() >= rival - 1e-6


@few_examples
@pytest.mark.parametrize(
    ("name", "family"),
    [("torus_copula 2", sc.torus_copula), ("torus_copula 4", sc.torus_copula)]
    + [("kato_pewsey", sc.kato_pewsey), ("trivariate", sc.trivariate_copula)],
    ids=str,
)
@given(data=st.data(), seed=seeds)
def test_a_fit_is_at_least_as_likely_as_the_truth(name, family, data, seed):
    law = data.draw(LAWS[name])
    x = law.rvs(300, random_state=seed)
    assert fitted_logpdf(family, x, x).sum() >= law.logpdf(x).sum() - 1e-6


def test_pseudo_likelihood_recovers_many_couplings():
    rho = np.zeros((8, 8))
    rho[0, 1], rho[2, 5], rho[6, 7] = -0.2, 0.15, -0.1
    u = sc.torus_copula(rho + rho.T, 1.0).rvs(20000, random_state=1)
    assert_allclose(sc.torus_copula.fit(u)[0], rho + rho.T, atol=0.025)


def test_moments_recover_kato_pewsey():
    found = sc.kato_pewsey.fit(sample(sc.kato_pewsey, 50000), method="MM")
    assert_allclose(np.hstack(found), np.hstack(TRUTHS[sc.kato_pewsey]), atol=0.03)


@pytest.mark.parametrize(
    "held",
    [{"frho": 0.3}, {"frho": 0.0}, {"fmu": (0.5, None)}, {"fxi": (0, 0)}, {"fxi": (None, 0.2)}],
    ids=str,
)
def test_fixed_parameters(held):
    x = sample(sc.kato_pewsey, 200)
    values = [*held.get("fmu", [None] * 2), *held.get("fxi", [None] * 2), held.get("frho")]
    ranges = [(-5, 5)] * 2 + [(0, 0.97)] * 2 + [(-0.97, 0.97)]
    bounds = [r if v is None else (v, v) for r, v in zip(ranges, values, strict=True)]
    rng = np.random.default_rng(0)
    rival = many_starts(lambda *p: sc.kato_pewsey.logpdf(x, p[:2], p[2:4], p[4]).sum(), bounds, rng)
    found = sc.kato_pewsey.fit(x, **held)
    assert all(v in (None, estimate) for v, estimate in zip(values, np.hstack(found), strict=True))
    assert_allclose(sc.kato_pewsey(*found).logpdf(x).sum(), rival, atol=1e-4)


@every_family
def test_weights_units_and_missing_rows(family):
    x, counts = sample(family, 200), np.arange(200) % 3
    x.flags.writeable = False
    expected = fitted_logpdf(family, np.repeat(x, counts, axis=0), x)
    assert_allclose(fitted_logpdf(family, x, x, weights=counts * 1e-7), expected, atol=1e-5)

    degrees = pd.DataFrame(np.degrees(np.repeat(x, counts, axis=0)) + 720)
    degrees.loc[-1] = [np.nan, *[1.0] * (x.shape[1] - 1)]
    found = fitted_logpdf(family.on(0, 360), degrees, np.degrees(x), nan_policy="omit")
    assert_allclose(found + x.shape[1] * np.log(180 / PI), expected, atol=1e-5)
    with pytest.raises(ValueError, match="nan_policy"):
        family.on(0, 360).fit(degrees)
    assert np.isnan(family.on(0, 360).fit(degrees, nan_policy="propagate")[0]).all()
    with pytest.warns(UserWarning, match=r"\.on\(0, 360\)"):
        family.fit(np.degrees(x) % 360)


def test_nullable_columns():
    x = np.degrees(sample(sc.kato_pewsey, 50)).round()
    table, family = pd.DataFrame(x, dtype="Int64"), sc.kato_pewsey.on(0, 360)
    table.iloc[0, 0] = pd.NA
    assert_allclose(np.hstack(family.fit(table, nan_policy="omit")), np.hstack(family.fit(x[1:])))


@every_family
def test_fits_are_deterministic(family):
    x = sample(family, 5000)
    assert_array_equal(fitted_logpdf(family, x, x[:5]), fitted_logpdf(family, x, x[:5]))


@every_family
def test_a_copied_column_has_no_maximum(family):
    x = sample(family, 100)
    x[:, -1] = x[:, 0]
    with pytest.raises(stats.FitError, match="copy"):
        family.fit(x)


@every_family
def test_data_of_the_wrong_shape(family):
    x = sample(family, 20)
    with pytest.raises(ValueError, match=r"shape \(n, .*have shape \(20,\)"):
        family.fit(x[:, 0])
    with pytest.raises(ValueError, match="one weight for each row"):
        family.fit(x, weights=[1, 2])
    with pytest.raises(ValueError, match="empty|no observations|at least one"):
        family.fit(x[:0])
