"""Families that a user writes as a density alone."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import scipy_circular as sc
from scipy_circular import testing
from scipy_circular._core.scipy_private import ShapeInfo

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


def family_with(**hooks):
    return type("own_gen", (sc.rv_circular,), hooks)(name="own")


def test_own_formulas_are_used_in_any_window():
    calls = []

    class cauchy_gen(sc.rv_circular):
        def _pdf(self, x, k):
            calls.append("pdf")
            return k / (2 * PI * (np.cos(x / 2) ** 2 + (k * np.sin(x / 2)) ** 2))

        def _logpdf(self, x, k):
            return np.log(self._pdf(x, k))

        def _cdf(self, x, k):
            return 0.5 + np.arctan(k * np.tan(x / 2)) / PI

        def _sf(self, x, k):
            return self._cdf(-x, k)

        def _ppf(self, q, k):
            return 2 * np.arctan(np.tan(PI * (q - 0.5)) / k)

        def _rvs(self, k, size=None, random_state=None):
            calls.append("rvs")
            return self._ppf(random_state.uniform(size=size), k)

    own, x, q = cauchy_gen().on(0, 360), np.linspace(5, 355, 8), np.linspace(0.05, 0.95, 7)
    for loc in (0, 100, 180, 350):
        law, known = own(3, loc), sc.circcauchy.on(0, 360)(0.5, loc)
        for method, at in ("cdf", x), ("sf", x), ("ppf", q), ("isf", q), ("cdf", 9), ("ppf", 0.3):
            assert_allclose(getattr(law, method)(at), getattr(known, method)(at), rtol=1e-12)
        assert_allclose(law.prob(x, x + 200), known.prob(x, x + 200), rtol=1e-12)
    assert stats.kstest(law.rvs(500, random_state=0), known.cdf).pvalue > 0.01
    assert calls == ["rvs"]
    # Differences of the formulas would cancel here.
    assert_allclose(law.prob(40, 40 + 1e-9), known.prob(40, 40 + 1e-9), rtol=1e-11)
    assert_allclose(law.ppf(1e-7), known.ppf(1e-7), rtol=1e-7)
    assert_allclose(law.logpdf(x), known.logpdf(x))
    assert_allclose(stats.make_distribution(own)(k=3).cdf(x), own.cdf(x, 3))

    class doubled_gen(cauchy_gen):
        def _pdf(self, x, k):
            return super()._pdf(x, 2 * k)

    assert_allclose(doubled_gen().on(0, 360).cdf(x, 1.5, 350), known.cdf(x), rtol=1e-11)


def test_formulas_in_another_convention_are_refused():
    def flat(self, x):
        return 1 / (2 * PI)

    with pytest.raises(ValueError, match="_cdf must run from 0 at -pi"):
        family_with(_pdf=flat, _cdf=lambda self, x: x / (2 * PI)).cdf(1)
    with pytest.raises(ValueError, match=r"_ppf must give radians"):
        family_with(_pdf=flat, _ppf=lambda self, q: 2 * PI * q).ppf(0.9)
    with pytest.raises(TypeError, match="no density"):
        family_with(_cdf=lambda self, x: 0.5 + x / (2 * PI))


def plain_vonmises(self, x, k):
    return np.exp(k * np.cos(x)) / (2 * PI * special.i0(k))


def test_shapes_are_positive_unless_they_are_declared():
    assert np.isnan(family_with(_pdf=plain_vonmises).pdf(0, [0, -1])).all()
    info = [ShapeInfo("k", False, (-1, 2), (True, True))]
    family = family_with(_pdf=plain_vonmises, _shape_info=lambda self: info)
    assert np.isnan(family.pdf(0, [-1.1, -1, 2, 2.1])).tolist() == [True, False, False, True]
    x = sc.vonmises.rvs(5, size=50, random_state=1)
    assert family.fit(x)[0] == 2
    assert family.fit(x, floc=3)[0] == -1


def test_code_for_one_value_at_a_time():
    family = family_with(
        _pdf=lambda self, x, k: np.exp(k * np.cos(x)) / (2 * PI * float(special.i0(k))),
        _argcheck=lambda self, k: 0 <= k < 50,
    )
    x = sc.vonmises.rvs(3, 1, size=50, random_state=1)
    assert_allclose(family.fit(x), sc.vonmises.fit(x), rtol=1e-7)


def test_starts_and_optimizer():
    hooks = {"_pdf": plain_vonmises, "_argcheck": lambda self, k: abs(k - 123) < 0.01}
    x = sc.vonmises.rvs(500, 1, size=50, random_state=1)
    with pytest.raises(stats.FitError, match="pass a guess"):
        family_with(**hooks).fit(x)
    started = family_with(**hooks, _fitstart=lambda self, data: (123, data[0], 1))
    for fitted in family_with(**hooks).fit(x, 123), started.fit(x):
        assert_allclose(fitted, (123.01, sc.circmean(x), 1))

    def lazy(func, x0, args=(), disp=0):
        assert func(x0, *args) < func(x0 + [0, 90], *args)
        return x0 + 1

    family, x = family_with(_pdf=plain_vonmises).on(0, 360), np.degrees(x)
    assert_allclose(family.fit(x, 7, loc=50, optimizer=lazy), (8, 51, 1))
    assert_allclose(family.fit(x, optimizer="powell"), family.fit(x), rtol=1e-3)
    with pytest.raises(ValueError, match="'best' is not a valid optimizer"):
        family.fit(x, optimizer="best")


def test_an_overflow_is_no_estimate():
    x = sc.vonmises.rvs(2000, size=100, random_state=1)
    with pytest.raises(stats.FitError, match="overflows"):
        family_with(_pdf=plain_vonmises).fit(x)
    assert_allclose(skewed.fit(x, fskew=0)[::2], sc.vonmises.fit(x)[:2], rtol=1e-6)


def test_an_unbounded_likelihood_is_no_estimate():
    cauchy = family_with(
        _pdf=lambda self, x, xi: (1 - xi**2) / (2 * PI * (1 + xi**2 - 2 * xi * np.cos(x))),
        _argcheck=lambda self, xi: (xi >= 0) & (xi < 1),
    )
    with pytest.raises(stats.FitError, match="rises for ever"):
        cauchy.fit([1, 1, 1, 2, 3])
    with pytest.warns(RuntimeWarning, match="1 of 2 slices"):
        xi = cauchy.fit([[1, 1, 1, 2, 3], [0, 1, 1, 2, 3]], axis=1)[0]
    assert_allclose(xi, [np.nan, sc.circcauchy.fit([0, 1, 1, 2, 3])[0]], rtol=1e-7)


def test_a_long_sample_is_fitted_exactly():
    x = sc.vonmises.rvs(40, 3, size=20_000, random_state=1)
    assert_allclose(skewed.fit(x, fskew=0)[::2], sc.vonmises.fit(x)[:2], rtol=1e-8)
