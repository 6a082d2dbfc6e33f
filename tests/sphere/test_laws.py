"""Densities, draws and maps on the sphere, against independent references."""

import mpmath as mp
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

import scipy_circular as sc
from scipy_circular.testing import sphere_laws, sphere_mobius_maps, unit_vectors

KERNELS = [sc.spherical_cauchy, sc.poisson_kernel]
NORTH = [0.0, 0.0, 1.0]


def uniform(dim, size, seed=0):
    return stats.uniform_direction(dim).rvs(size, random_state=seed)


def exact_logpdf(law, x):
    with mp.workdps(60):
        x, mu = (mp.matrix(v.tolist()) / mp.norm(mp.matrix(v.tolist())) for v in (x, law.mu))
        half = mp.mpf(law.dim) / 2
        if hasattr(law, "kappa"):
            k = mp.mpf(law.kappa)
            total = (2 * mp.pi) ** half * mp.besseli(half - 1, k) / k ** (half - 1)
            return float(k * mp.fdot(x, mu) - mp.log(total))
        depth, square = 1 - mp.mpf(law.xi) ** 2, mp.norm(x - law.xi * mu) ** 2
        cauchy = repr(law).startswith("spherical_cauchy")
        kernel = (depth / square) ** (law.dim - 1) if cauchy else depth / square**half
        return float(mp.log(kernel * mp.gamma(half) / (2 * mp.pi**half)))


@pytest.mark.parametrize("dim", [2, 3, 10, 1000])
@pytest.mark.parametrize(
    ("family", "shape"),
    [(f, xi) for f in KERNELS for xi in (0.0, 0.6, 1 - 1e-9)]
    + [(sc.vonmises_fisher, kappa) for kappa in (1e-3, 30.0, 1e12)],
)
def test_densities_match_mpmath(family, shape, dim):
    law = family(uniform(dim, 1)[0], shape)
    x = np.vstack([law.rvs(3, 1), uniform(dim, 1, 2), law.mu, -law.mu, law.mu * (1 + 5e-14)])
    expected = np.array([exact_logpdf(law, row) for row in x])
    assert_allclose(law.logpdf(x), expected, rtol=1e-15 if dim < 1000 else 1e-12, atol=1e-12)
    if dim < 1000:
        assert_allclose(law.pdf(x), np.exp(expected), rtol=1e-12)


@given(sphere_laws())
def test_densities_integrate_to_one(law):
    across = np.linalg.svd(law.mu[None])[2][1]
    ring = 2 * np.pi ** ((law.dim - 1) / 2) / special.gamma((law.dim - 1) / 2)

    def density(angles):
        x = np.cos(angles)[..., None] * law.mu + np.sin(angles)[..., None] * across
        return ring * np.sin(angles) ** (law.dim - 2) * law.pdf(x)

    def integral(function, end=np.pi):
        return integrate.fixed_quad(function, 0, end, n=300)[0]

    assert integral(density) == pytest.approx(1, abs=1e-10)
    rim = np.cos(0.7) * law.mu + np.sin(0.7) * across
    assert law.enclosed(rim) == pytest.approx(integral(density, 0.7), abs=1e-10)
    assert_allclose(law.mean(), integral(lambda t: np.cos(t) * density(t)) * law.mu, atol=1e-10)


@given(sphere_laws(extreme=True))
@example(sc.vonmises_fisher([1, 0, 0], 5e-324))
def test_draws_follow_the_law(law):
    x = law.rvs(2000, random_state=0)
    assert_allclose(np.linalg.norm(x, axis=1), 1, rtol=0, atol=4e-15)
    for turns in law._uniform_turns(x):
        assert stats.kstest(turns % 1, "uniform").pvalue > 1e-5
    logs = law.logpdf(x)
    assert abs(logs.mean() + law.entropy()) < 5 * logs.std() / 2000**0.5 + 1e-12


@pytest.mark.parametrize("dim", [2, 3, 1000])
def test_cauchy_caps_are_a_beta_law(dim):
    law = sc.spherical_cauchy(np.eye(dim)[0], 0.9)
    x = law.rvs(50, random_state=0)
    odds = ((x[:, 1:] ** 2).sum(axis=1) / (1 + x[:, 0]) ** 2) * 19**2
    expected = special.betainc((dim - 1) / 2, (dim - 1) / 2, odds / (1 + odds))
    assert_allclose(law.enclosed(x), expected, atol=1e-11)


@given(sphere_laws(dim=4), sphere_mobius_maps(4))
def test_a_rotation_moves_only_the_pole(law, mobius):
    turn, x = sc.SphereMobius(np.zeros(4), mobius.rotation), uniform(4, 20)
    assert_allclose(law.transform(turn).logpdf(x @ mobius.rotation.T), law.logpdf(x), atol=1e-11)


@given(st.data(), st.sampled_from([2, 3, 7]))
def test_the_cauchy_family_is_closed_under_mobius_maps(data, dim):
    law = data.draw(sphere_laws("spherical_cauchy", dim=dim))
    mobius, x = data.draw(sphere_mobius_maps(dim)), uniform(dim, 20)
    expected = law.logpdf(x) - (dim - 1) * np.log(mobius.derivative(x))
    assert_allclose(law.transform(mobius).logpdf(mobius(x)), expected, atol=1e-10)


@given(sphere_mobius_maps(), sphere_mobius_maps(), unit_vectors())
def test_maps_form_a_group(a, b, x):
    assert_allclose((a @ b)(x), a(b(x)), atol=1e-10)
    assert_allclose((a @ b).map_point(x / 2), a.map_point(b.map_point(x / 2)), atol=1e-10)
    assert_allclose(a.inverse()(a(x)), x, atol=1e-12)


@pytest.mark.parametrize("family", KERNELS)
@given(st.floats(0, 0.99), st.floats(-3, 3))
def test_the_circle_gives_circcauchy(family, xi, loc):
    def vectors(angles):
        return np.stack([np.cos(angles), np.sin(angles)], axis=-1)

    angles, law, expected = np.linspace(-3, 3, 7), family(vectors(loc), xi), sc.circcauchy(xi, loc)
    assert_allclose(law.pdf(vectors(angles)), expected.pdf(angles), rtol=1e-12)
    ours = sc.SphereMobius([0.3, 0.4], vectors(np.array([1, 1 + np.pi / 2])).T)
    image = expected.transform(sc.Mobius(1.0, 0.3 + 0.4j))
    assert_allclose(law.transform(ours).pdf(vectors(angles)), image.pdf(angles), rtol=1e-10)


@pytest.mark.parametrize("dim", [3, 5])
def test_brownian_exits_follow_the_poisson_kernel(dim):
    """Each step goes to a uniform point of the largest sphere that fits, as the motion does."""
    rng, pole = np.random.default_rng(0), uniform(dim, 1)[0]
    x = np.tile(0.6 * pole, (3000, 1))
    for _ in range(200):
        x += (1 - np.linalg.norm(x, axis=1, keepdims=True)) * uniform(dim, len(x), rng)
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    assert stats.kstest(sc.poisson_kernel(pole, 0.6).enclosed(x), "uniform").pvalue > 0.01
    assert stats.kstest(sc.spherical_cauchy(pole, 0.6).enclosed(x), "uniform").pvalue < 1e-9


def test_only_the_cauchy_family_takes_a_strong_map():
    with pytest.raises(ValueError, match="none of our families"):
        sc.poisson_kernel(NORTH, 0.5).transform(sc.SphereMobius([0.1, 0, 0]))


@pytest.mark.parametrize("row", [[0, 0, 1 + 1e-9], [0, 0, 0], [np.inf, 0, 0], [0.577] * 3])
def test_rows_that_are_not_unit_vectors_raise(row):
    law, x = sc.spherical_cauchy(NORTH, 0.5), np.vstack([uniform(3, 9), row])
    joint = sc.mixture([law, law])
    for call in law.pdf, joint.pdf, sc.SphereMobius([0.1, 0, 0]), sc.to_latlon:
        with pytest.raises(ValueError, match="unit vectors"):
            call(x)
    for call in sc.poisson_kernel.fit, lambda x: sc.estimate(sc.spherical_cauchy, x):
        with pytest.raises(ValueError, match="unit vectors|inf"):
            call(x)


def test_single_precision_and_gaps_pass():
    law, x = sc.spherical_cauchy(NORTH, 0.5), uniform(3, 50)
    for each in law, sc.mixture([law, law]):
        assert_allclose(each.pdf(x.astype("f")), law.pdf(x), rtol=1e-6)
        assert np.isnan(each.logpdf([np.nan, 0, 1]))
    fit = sc.estimate(sc.spherical_cauchy, x.astype("f"))
    assert fit.params.xi == pytest.approx(sc.spherical_cauchy.fit(x)[1], abs=1e-6)


def test_shapes_and_parameters():
    assert sc.poisson_kernel.rvs(NORTH, 0.5).shape == (3,)
    assert sc.poisson_kernel.rvs(NORTH, 0.5, (4, 2), 1).shape == (4, 2, 3)
    assert sc.poisson_kernel.pdf(np.empty((0, 3)), mu=NORTH, xi=0.5).shape == (0,)
    for mu, xi in (NORTH, 1.0), (NORTH, -0.1), ([0, 0, 2], 0.5), ([1], 0.5), ([NORTH], 0.5):
        with pytest.raises(ValueError, match="mu|xi"):
            sc.spherical_cauchy(mu, xi)


def test_latitude_and_longitude():
    latitude, longitude = [89.9999999, -30, 0, np.nan], [10, -170, 180, 5]
    found = sc.to_latlon(sc.from_latlon(latitude, longitude))
    assert_allclose(found, [latitude, [10, -170, 180, np.nan]], rtol=1e-14)
    assert_allclose(sc.from_latlon(0, np.pi / 2, degrees=False), [0, 1, 0], atol=1e-16)
    for wrong in (120, 40), (40, -9999):
        with pytest.raises(ValueError, match="must lie between"):
            sc.from_latlon(*wrong)
