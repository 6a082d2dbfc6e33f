"""SciPy's own generic tests and tools, run on our families."""

import inspect
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.optimize import differential_evolution
from scipy.stats import sampling

import scipy_circular as sc

from .families import each_member, each_shaped_member, each_symmetric_member, gap

with warnings.catch_warnings(action="ignore", category=pytest.PytestUnknownMarkWarning):
    from scipy.stats.tests import test_continuous_basic as generic

EXEMPT = {
    "check_retrieving_support": "it wants loc to move the support, and here loc rotates the law",
    "check_cmplx_deriv": "angles are real; SciPy exempts its own vonmises",
}
EXEMPT_OFF_CENTRE = {
    "check_sample_meanvar_": "draws lie in [0, 2 pi), while moments use the turn centred on loc",
}


@pytest.fixture
def name(family, monkeypatch):
    """Lodge the family in SciPy, where the generic tests look it up."""
    name = f"circular_{family.name}"
    for module in stats, stats.distributions:
        monkeypatch.setattr(module, name, family, raising=False)
    monkeypatch.setattr(family, "random_state", family.random_state)  # They leave it seeded.
    for check in EXEMPT | (EXEMPT_OFF_CENTRE if family.a == 0 else {}):
        monkeypatch.setattr(generic, check, lambda *args: None)
    return name


@each_member
def test_generic_basics(family, shapes, name):
    # Which of these it takes depends on the release.
    options = {"sn": 500, "n_fit_samples": 200, "num_parallel_threads": 1}
    taken = inspect.signature(generic.test_cont_basic).parameters
    generic.test_cont_basic(name, shapes, **{k: v for k, v in options.items() if k in taken})
    generic.test_rvs_scalar(name, shapes)


@each_symmetric_member  # The mean direction of a skewed law is not its first moment.
def test_generic_moments(family, shapes, name):
    generic.test_moments(name, shapes, True, True, True, False)


@each_member
@pytest.mark.parametrize("method", ["MLE", "MM"])
def test_generic_fits(family, shapes, method):
    x = family.rvs(*shapes, size=200, random_state=1)
    generic.check_fit_args(family, shapes, x, method)
    generic.check_fit_args_fix(family, shapes, x, method)


@each_member
def test_generic_broadcasting(family, shapes, name):
    for method in ["pdf", "logpdf", "cdf", "logcdf", "sf", "logsf", "ppf", "isf"]:
        generic.test_methods_with_lists(method, name, shapes)
    parameters = [*(shape * np.ones((4, 1, 1)) for shape in shapes), np.zeros(2), np.ones((3, 1))]
    # Rejection takes random numbers in another order for arrays; SciPy exempts such samplers too.
    short, long = (family.rvs(*shapes, size=size, random_state=0) for size in (50, 100))
    shape_only = not np.allclose(short, long[:50])
    generic.check_rvs_broadcast(
        family, name, parameters, [4] * bool(shapes) + [3, 2], shape_only, "d"
    )


@each_shaped_member
def test_kstest_and_probplot(family, shapes):
    x = family.rvs(*shapes, loc=3, size=500, random_state=0)
    assert stats.kstest(x, family.cdf, args=(*shapes, 3)).pvalue > 0.01
    assert stats.kstest(x, family.cdf, args=(*shapes, 2)).pvalue < 1e-4
    assert stats.probplot(x, dist=family(*shapes, loc=3))[1][2] > 0.99


@each_shaped_member
@pytest.mark.parametrize("statistic", ["ad", "ks", "cvm", "filliben"])
def test_goodness_of_fit(family, shapes, statistic):
    rng = np.random.default_rng(1)
    options = {"known_params": {"scale": 1}, "statistic": statistic, "n_mc_samples": 99, "rng": rng}
    x = family.rvs(*shapes, loc=2, size=200, random_state=rng)
    assert stats.goodness_of_fit(family, x, **options).pvalue > 0.02
    clumped = family.wrap(rng.choice([0.5, 2.0, 3.0], 200) + rng.normal(0, 0.05, 200))
    assert stats.goodness_of_fit(family, clumped, **options).pvalue <= 0.02


@each_shaped_member
@pytest.mark.parametrize(("method", "tolerance"), [("mle", 1e-3), ("mse", 0.1)])
def test_stats_fit(family, shapes, method, tolerance):
    x = family.rvs(*shapes, loc=3, size=300, random_state=0)
    bounds = {family.shapes: (0.05, 2 * shapes[0] if shapes[0] > 0.7 else 0.95), "loc": (0, 6)}

    def optimizer(*args, **kwds):
        return differential_evolution(*args, **kwds, rng=0, tol=1e-6)

    result = stats.fit(family, x, bounds, method=method, optimizer=optimizer)
    shape, loc, _ = family.fit(x)
    assert result.params[0] == pytest.approx(shape, rel=tolerance)
    assert gap(result.params[1], loc) < tolerance
    assert result.nllf() == pytest.approx(family.nnlf(result.params, x))


@each_member
@pytest.mark.parametrize("window", [(-np.pi, np.pi), (-180, 180)])
def test_make_distribution(family, shapes, window):
    family = family.on(*window)
    named = dict(zip(family._shape_names, shapes, strict=True))
    variable = stats.make_distribution(family)(**named)
    law, x, q = family(*shapes), np.linspace(*window, 7)[1:-1], [0.1, 0.7]
    assert_allclose(variable.pdf(x), law.pdf(x))
    assert_allclose(variable.logccdf(x), law.logsf(x))
    assert_allclose(variable.icdf(q), law.ppf(q))
    first, second = (law.expect(lambda x, n=n: x**n, *window) for n in (1, 2))
    assert_allclose([variable.variance(), variable.entropy()], [second - first**2, law.entropy()])
    assert stats.kstest(variable.sample(500, rng=np.random.default_rng(0)), law.cdf).pvalue > 0.01


@pytest.mark.parametrize(
    ("family", "shapes"),
    [
        (sc.wrapcauchy, {"c": 0.5}),
        (sc.vonmises.on(-90, 270), {"kappa": np.array([0.5, 3])}),
        (sc.circuniform.on(1, 25), {}),
    ],
)
def test_make_distribution_off_centre(family, shapes):
    variable = stats.make_distribution(family)(**shapes)
    draws = variable.sample(40_000, rng=np.random.default_rng(0))
    assert_allclose(variable.mean(), draws.mean(axis=0), atol=0.02 * draws.std())
    assert_allclose(variable.variance(), draws.var(axis=0), rtol=0.05)
    for order in 1, 2, 3:
        assert_allclose(variable.moment(order), variable.moment(order, method="quadrature"), 1e-8)


def test_make_distribution_of_a_narrow_law():
    variable = stats.make_distribution(sc.vonmises)(kappa=1e14)
    assert variable.variance() == pytest.approx(1e-14, rel=1e-9, abs=0)


def test_numerical_inversion_is_right_or_refused():
    law, q = sc.vonmises.on(0, 360)(3, loc=350), [0.1, 0.3, 0.7]
    with pytest.raises(ValueError, match="centred"):
        sampling.NumericalInverseHermite(law)
    for same in law.centred(), law.dist(3):
        assert_allclose(sampling.NumericalInverseHermite(same).ppf(q), same.ppf(q))
    assert_allclose(sampling.NumericalInversePolynomial(law, center=10).ppf(q), law.ppf(q))


@each_shaped_member
def test_bootstrap_through_axis(family, shapes):
    x = family.rvs(*shapes, loc=3, size=200, random_state=0)
    result = stats.bootstrap(
        (x,), lambda x, axis: family.fit(x, axis=axis)[0], n_resamples=499, rng=0
    )
    assert result.confidence_interval.low < shapes[0] < result.confidence_interval.high


def test_same_as_scipy_where_its_convention_is_ours():
    x = np.linspace(0.1, 3, 9)
    for method in ["pdf", "cdf"]:
        for name, shape in ("vonmises", 2.0), ("wrapcauchy", 0.4):
            ours, theirs = (getattr(getattr(module, name), method) for module in (sc, stats))
            assert_allclose(ours(x, shape), theirs(x, shape), rtol=1e-11)
