"""Families that a user writes as a density alone."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import scipy_circular as sc
from scipy_circular import testing

PI = np.pi


class cardioid_gen(sc.rv_circular):
    def _pdf(self, x, rho):
        return (1 + 2 * rho * np.cos(x)) / (2 * PI)

    def _argcheck(self, rho):
        return (rho >= 0) & (rho <= 0.5)


class skewed_gen(sc.rv_circular):
    def _logpdf(self, x, kappa, skew):
        return (
            kappa * (np.cos(x) - 1)
            - np.log(2 * PI * special.i0e(kappa))
            + np.log1p(skew * np.sin(x))
        )

    def _argcheck(self, kappa, skew):
        return (kappa > 0) & (abs(skew) < 1)


cardioid, skewed = cardioid_gen(name="cardioid"), skewed_gen(name="skewed")


def test_the_cardioid_gets_every_method():
    rho, x = np.array([[0], [0.2], [0.5]]), np.linspace(0, 360, 9)
    law, d = cardioid.on(0, 360)(rho, loc=350), np.radians(x - 350)
    assert_allclose(law.pdf(x), (1 + 2 * rho * np.cos(d)) / 360)
    assert_allclose(law.cdf(x), x / 360 + rho * (np.sin(d) - np.sin(d[0])) / PI, atol=1e-14)
    assert_allclose(law.ppf(law.cdf(x)), np.tile(x, (3, 1)), atol=1e-9)
    assert_allclose(law.trig_moment([1, 2]), rho * [np.exp(1j * np.radians(350)), 0], atol=1e-14)
    assert_allclose(cardioid.var(rho), PI**2 / 3 - 4 * rho)
    assert_allclose(law.mean(), 350)
    assert np.isnan(cardioid.cdf(1, [0.6, -1])).all()
    assert_allclose(pickle.loads(pickle.dumps(law)).sf(x), law.sf(x))
    with pytest.raises(ValueError, match=r"rho=0\.7"):
        cardioid.rvs(0.7)


@pytest.mark.parametrize(
    "law", [cardioid(0.5, 3), skewed.on(0, 24)(3, 0.8, 23), skewed(1e6, -0.5)], ids=repr
)
def test_laws_hold(law):
    for check in (
        testing.check_normalisation,
        testing.check_periodicity,
        testing.check_cdf,
        testing.check_quantiles,
        testing.check_draws,
    ):
        check(law)


def test_with_no_skew_it_is_von_mises():
    x = np.linspace(-3, 3, 7)
    for method in ("logpdf", "logcdf", "logsf"):
        found, expected = (
            getattr(law, method)(x) for law in (skewed(900, 0, 1), sc.vonmises(900, 1))
        )
        assert_allclose(found, expected, rtol=1e-11, atol=1e-12)
    data = sc.vonmises.rvs(4, 3, size=(2, 40), random_state=0)
    for options in [{"axis": 1}, {"floc": 3}, {"method": "MM"}, {"weights": abs(data)}]:
        kappa, _, loc, _ = skewed.fit(data, fskew=0, **options)
        assert_allclose([kappa, loc], sc.vonmises.fit(data, **options)[:2], rtol=1e-6)
    bins = stats.CensoredData.interval_censored(data[0] - 0.2, data[0] + 0.2)
    assert_allclose(skewed.fit(bins, fskew=0)[::2], sc.vonmises.fit(bins)[:2], rtol=1e-6)


def test_fits_recover_parameters():
    x = skewed.rvs(1.5, 0.8, -3, size=20_000, random_state=1)
    assert_allclose(skewed.fit(x), (1.5, 0.8, -3, 1), atol=0.08)
    x = cardioid.on(0, 360).rvs(0.3, 355, size=5000, random_state=1)
    assert_allclose(cardioid.on(0, 360).fit(x), (0.3, 355, 1), rtol=0.05)


def test_scipy_tools_and_the_algebra():
    assert_allclose(stats.make_distribution(cardioid)(rho=0.3).cdf(1.0), cardioid.cdf(1, 0.3))
    total = cardioid(0.4, 1) + cardioid(0.5, 2)
    assert_allclose(total.pdf([0, 3]), cardioid.pdf([0, 3], 0.2, 3), rtol=1e-12)


@pytest.mark.parametrize(
    ("density", "message"),
    [
        (lambda self, x: 1 + np.cos(x), "integrates to 6.283"),
        (lambda self, x: np.cos(x), "at least 0"),
    ],
)
def test_a_wrong_density_is_refused(density, message):
    family = type("wrong_gen", (sc.rv_circular,), {"_pdf": density})(name="wrong")
    with pytest.raises(ValueError, match=message):
        family.cdf(1)


def test_fit_refuses_a_density_that_is_not_normalised():
    class careless_gen(sc.rv_circular):
        def _logpdf(self, x, kappa):
            return kappa * (np.cos(x) - 1)

    with pytest.raises(ValueError, match="at the fitted shapes.*check its normaliser"):
        careless_gen().fit(sc.vonmises.rvs(2, size=50, random_state=1))
