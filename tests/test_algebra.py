"""Sums, multiples, Möbius images and divergences, against quadrature and identities."""

import pickle

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

import scipy_circular as sc
from scipy_circular import testing

from .families import each_family, gap

PI = np.pi


def grid(law, count=2000):
    """Return nodes and the step of the trapezoid rule, which is exact for smooth laws."""
    return np.linspace(*law.support(), count, endpoint=False, retstep=True)


@each_family
@given(data=st.data(), m=testing.mobius_maps())
def test_transform_is_a_change_of_variable(family, data, m):
    law = data.draw(testing.circular_laws(family))
    image = law.transform(m)
    testing.check_mobius_closure(law, m, image=image)
    assert image.support() == law.support()
    if family.name.endswith(("cauchy", "uniform")) and m.beta:
        assert image.dist.name.endswith("cauchy")


@given(law=testing.circular_laws("circcauchy", extreme=True), m=testing.mobius_maps(extreme=True))
@example(law=sc.circcauchy(0.9999999988597502), m=sc.Mobius(0.0, 0.999999978571094))
def test_cauchy_closure_at_the_extremes(law, m):
    testing.check_mobius_closure(law, m)
    assert abs(law.transform(m).phi - m.map_point(law.phi)) < 1e-13 / (1 - abs(m.beta))


@given(data=st.data(), window=testing.windows(), sign=st.sampled_from([1, -1]))
def test_sums_are_convolutions(data, window, sign):
    X, Y = (data.draw(testing.circular_laws(window=window)) for _ in range(2))
    total, (t, step) = X + Y if sign > 0 else X - Y, grid(X)
    x = t[::200]
    assert_allclose(total.pdf(x), X.pdf(x[:, None] - sign * t) @ Y.pdf(t) * step, rtol=1e-10)


@given(X=testing.circular_laws(), n=st.integers(1, 7) | st.integers(-7, -1))
def test_multiples_gather_their_preimages(X, n):
    x, period = grid(X, 11)[0], np.diff(X.support())[0]
    expected = X.pdf((x[:, None] + period * np.arange(abs(n))) / n).mean(axis=1)
    assert_allclose((n * X).pdf(x), expected, rtol=1e-10)


def test_closed_families_stay_closed():
    cauchy, normal, vm = sc.wrapcauchy(0.5, 1), sc.wrapnorm.on(0, 360)(30, 350), sc.vonmises(2, 1)
    for law, text in [
        (cauchy + sc.circcauchy(0.5, 2), "wrapcauchy(c=0.25, loc=3.0)"),
        (np.int64(3) * cauchy, "wrapcauchy(c=0.125, loc=3.0)"),
        (normal - normal.dist(40, 10), "wrapnorm.on(0, 360)(sigma=50.0, loc=340.0)"),
        (normal * -2.0, "wrapnorm.on(0, 360)(sigma=60.0, loc=20.0)"),
        (normal + 30, "wrapnorm.on(0, 360)(sigma=30.0, loc=20.0)"),
        (vm + sc.circuniform(), "circuniform(loc=1.0)"),
        (-vm, "vonmises(kappa=2.0, loc=-1.0)"),
        (np.float64(3) - vm, "vonmises(kappa=2.0, loc=2.0)"),
        (sum([vm]) - 0.5, "vonmises(kappa=2.0, loc=0.5)"),
    ]:
        assert repr(law) == text


NUMERICAL = {
    "sum": lambda: sc.vonmises(3, 1) + sc.circcauchy(0.7, 2),
    "sum of three": lambda: sum(sc.vonmises.on(0, 360)(k, 100) for k in (9, 20, 40)),
    "skewed difference": lambda: sc.wrapped(stats.expon(), 0, 24) - sc.wrapnorm.on(0, 24)(0.5),
    "multiple": lambda: 3 * sc.vonmises(30, 1),
    "reflection": lambda: -sc.wrapped(stats.gamma(2, loc=3, scale=0.3)),
    "image": lambda: sc.wrapnorm(0.5, 2).transform(sc.Mobius(1, 0.8 * np.exp(-1j))),
    "narrow image": lambda: sc.vonmises(1e6).transform(sc.Mobius(1, 0.999j)),
}


@pytest.mark.parametrize("name", NUMERICAL)
def test_numerical_results_are_full_distributions(name):
    law = NUMERICAL[name]()
    testing.check_normalisation(law, tolerance=1e-12)
    testing.check_cdf(law, tolerance=1e-12)
    testing.check_periodicity(law)
    testing.check_quantiles(law)
    testing.check_draws(law)
    period, mean = np.diff(law.support())[0], law.mean()
    moment = law.expect(lambda x: np.exp(2j * PI * x / period).real) + 1j * law.expect(
        lambda x: np.sin(2 * PI * x / period)
    )
    assert_allclose(law.trig_moment([1, -1]), [moment, np.conj(moment)], atol=1e-10)
    assert gap(mean * 2 * PI / period, np.angle(moment)) < 1e-9
    assert law.circvar() == pytest.approx(1 - abs(moment), abs=1e-10)
    centre = law.expect()
    variance, third = (
        law.expect(lambda x, n=n: (x - centre) ** n, epsabs=1e-12 * law.std() ** n, epsrel=1e-8)
        for n in (2, 3)
    )
    assert_allclose([law.moment(1), law.var()], [centre, variance], rtol=1e-7)
    assert law.stats("s") == pytest.approx(third / variance**1.5, abs=1e-6)
    tails = law.prob(mean - period / 2, [*law.interval(0.8), law.median()])
    assert_allclose(tails, [0.1, 0.9, 0.5], rtol=1e-9)
    assert law.pdf(law.mode()) >= law.pdf(law.ppf(np.linspace(0, 1, 2001))).max() * (1 - 1e-11)
    assert law.entropy() == pytest.approx(-law.expect(law.logpdf), abs=1e-9)
    assert pickle.loads(pickle.dumps(law)).cdf(1) == law.cdf(1)
    assert law.on(0, 1).pdf(0.3) == pytest.approx(law.pdf(0.3 * period) * period, rel=1e-9)


def test_a_sum_keeps_its_tails():
    """The sum of two von Mises angles has a Bessel function for its density."""
    a, b, x = 300, 500, np.linspace(0, PI, 12)
    resultant = abs(a + b * np.exp(1j * x))
    scaled = special.i0e(resultant) / (2 * PI * special.i0e(a) * special.i0e(b))
    assert_allclose(
        (sc.vonmises(a) + sc.vonmises(b)).logpdf(x), np.log(scaled) + resultant - a - b, atol=1e-11
    )


def test_array_parameters():
    kappa, loc, m = np.array([[1.0], [8.0]]), np.array([0.0, 1.0, 3.0]), sc.Mobius(1, 0.5j)
    for operation in [lambda X: X + sc.wrapnorm(0.5), lambda X: 2 * X, lambda X: X.transform(m)]:
        together = operation(sc.vonmises(kappa, loc))
        assert together.rvs(random_state=0).shape == (2, 3)
        for i, j in np.ndindex(2, 3):
            alone = operation(sc.vonmises(kappa[i, 0], loc[j]))
            for method, args in [
                ("cdf", [1]),
                ("ppf", [0.3]),
                ("logpdf", [2]),
                ("var", []),
                ("median", []),
                ("interval", [0.5]),
            ]:
                found = np.array(getattr(together, method)(*args))[..., i, j]
                assert_allclose(found, getattr(alone, method)(*args), rtol=1e-12, atol=1e-14)
    phi = np.array([0.5j, -0.2])
    assert_allclose(sc.wrapcauchy.on(0, 360).from_phi(phi).transform(m).phi, m.map_point(phi))


@given(data=st.data(), window=testing.windows())
def test_divergence_against_quadrature(data, window):
    X, Y = (data.draw(testing.circular_laws(window=window)) for _ in range(2))
    t, step = grid(X, 20_000)
    expected = X.pdf(t) @ (X.logpdf(t) - Y.logpdf(t)) * step
    assert sc.kl_divergence(X, Y) == pytest.approx(expected, rel=1e-10, abs=1e-12)


def test_divergence_at_the_edges():
    assert_allclose(
        sc.kl_divergence(sc.vonmises(1e12), sc.vonmises([1e12, 4e12], 1e-6)), [0.5, 3.5 - np.log(2)]
    )
    narrow, wide = sc.wrapped(stats.uniform(0, 1)), sc.wrapped(stats.uniform(-1, 2))
    assert sc.kl_divergence(narrow, wide) == pytest.approx(np.log(2), rel=1e-12)
    assert sc.kl_divergence(wide, narrow) == np.inf


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda X: X + X.on(0, 360), ValueError, "different units"),
        (lambda X: X - sc.vonmises(2, scale=2), ValueError, "different units"),
        (lambda X: sc.kl_divergence(X, X.on(0, 24)), ValueError, "different units"),
        (lambda X: 1.5 * X, ValueError, "whole number.*1.5"),
        (lambda X: 0 * X, ValueError, "other than 0"),
        (lambda X: X * X, ValueError, "whole number"),
        (lambda X: 10**6 * X, ValueError, "limited to 1000"),
        (lambda X: X + np.nan, ValueError, "finite"),
        (lambda X: X + sc.vonmises(-1), ValueError, "kappa=-1"),
        (lambda X: X + stats.norm(), TypeError, "wrapped"),
        (lambda X: X.transform(np.sin), TypeError, "Mobius"),
        (lambda X: sc.circcauchy.from_phi(1j), ValueError, r"\|phi\| < 1"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call(sc.vonmises(2))
