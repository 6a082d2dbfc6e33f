"""Frozen mixtures and products, against their components and against quadrature."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

import scipy_circular as sc
from scipy_circular import testing

vm, cauchy = sc.vonmises.on(0, 360), sc.circcauchy.on(0, 360)
WIND = sc.mixture(
    [
        sc.product(vm(4, 50), stats.weibull_min(2, scale=5)),
        sc.product(vm(2, 230), stats.gamma(4, scale=2)),
    ],
    weights=[0.4, 0.6],
)


@st.composite
def circular_mixtures(draw, extreme=False):
    window = draw(testing.windows())
    laws = draw(
        st.lists(testing.circular_laws(extreme=extreme, window=window), min_size=1, max_size=3)
    )
    weights = np.array([draw(st.floats(0.05, 1)) for _ in laws])
    return sc.mixture(laws, weights=weights / weights.sum())


@pytest.mark.parametrize(
    "check",
    [testing.check_normalisation, testing.check_cdf, testing.check_quantiles, testing.check_draws],
)
@given(law=circular_mixtures())
def test_a_mixture_on_the_circle_is_a_law(check, law):
    assert isinstance(law, sc.rv_circular_frozen)
    check(law)


@given(law=circular_mixtures(), q=st.floats(0.01, 0.99))
def test_it_averages_its_components(law, q):
    x = law.ppf(q)
    for method, arguments in ("pdf", [x]), ("sf", [x]), ("trig_moment", [2]):
        own = [getattr(part, method)(*arguments) for part in law.components]
        assert_allclose(getattr(law, method)(*arguments), law.weights @ own, 1e-11, 1e-14)


def test_tails_keep_the_components_digits():
    parts = [sc.vonmises(3000, 0.3), sc.wrapnorm(0.01, -0.4)]
    law, x = sc.mixture(parts, weights=[0.3, 0.7]), np.array([-2.5, -0.7, 0.0, 0.6, 2.9])
    for method in "logpdf", "logcdf", "logsf":
        logs = [getattr(part, method)(x) for part in parts]
        expected = special.logsumexp(logs, b=[[0.3], [0.7]], axis=0)
        assert_allclose(getattr(law, method)(x), expected, rtol=1e-12, atol=1e-15)
    assert_allclose(law.sf(law.isf(1e-200)), 1e-200, rtol=1e-9)


def test_it_serves_as_an_operand_a_binding_and_a_marginal():
    law = sc.mixture([vm(4, 50), cauchy(0.6, 230)], weights=[0.4, 0.6])
    assert_allclose([part.mean() for part in (law + 30).components], [80, 260])
    assert_allclose((-law).pdf(100), law.pdf(260), rtol=1e-11)
    assert_allclose((law + vm(3)).trig_moment(1), law.trig_moment(1) * vm(3).trig_moment(1))
    assert_allclose(law.on(0, 24).prob(13, 17), law.prob(195, 255))
    joint = sc.torus_joint(sc.wehrly_johnson_copula(law), [law, law])
    assert_allclose(joint.prob([195, 0], [255, 360]), law.prob(195, 255))


def test_marginals_and_conditionals_are_mixtures():
    speed, given_direction = WIND.marginal(1), WIND.conditional({0: [50.0, 140.0, 230.0]})
    assert_allclose(speed.weights, [0.4, 0.6])
    assert_allclose(given_direction.weights.T, WIND.marginal(0).responsibilities([50, 140, 230]))
    assert_allclose(speed.mean(), 0.4 * 5 * special.gamma(1.5) + 0.6 * 8)
    assert_allclose(given_direction.cdf(given_direction.ppf(0.9)), 0.9)
    assert_allclose(speed.sf(speed.isf(1e-30)), 1e-30, rtol=1e-9)
    assert stats.kstest(speed.rvs(2000, random_state=0), speed.cdf).pvalue > 0.01
    ratio = WIND.pdf([100, 7]) / speed.pdf(7)
    assert_allclose(WIND.conditional({1: [3, 7]}).pdf(100)[1], ratio)


def test_boxes_draws_and_entropy_with_a_column_on_the_line():
    mass = integrate.dblquad(lambda v, d: WIND.pdf([d, v]), -20, 60, 4, 9, epsabs=1e-10)[0]
    assert_allclose(WIND.prob([340, 4], [60, 9]), mass, rtol=1e-8)
    x = WIND.rvs(40_000, random_state=0)
    inside = ((x[:, 0] - 340) % 360 < 80) & (abs(x[:, 1] - 6.5) < 2.5)
    assert abs(inside.mean() - mass) < 0.005
    assert abs(WIND.entropy() + WIND.logpdf(x).mean()) < 0.015
    assert WIND.logpdf(WIND.mode()) >= WIND.logpdf(x).max()


def test_classification():
    law = sc.mixture([vm(4, 50), vm(4, 230)], weights=[0.25, 0.75])
    assert_allclose(law.responsibilities(140), [0.25, 0.75])
    assert law.classify(np.ma.masked_equal([50, -999, 200], -999)).tolist() == [0, -1, 1]
    assert WIND.classify([[50, 4], [230, 9]]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sc.mixture([vm(1), vm(2)], weights=[1, 2]), "add up to 1"),
        (lambda: sc.mixture([vm(1), vm(2)], weights=[1]), "one weight for each"),
        (lambda: sc.mixture([vm(1), sc.vonmises(2)]), "units"),
        (lambda: sc.mixture([vm, sc.vonmises]), "units"),
        (lambda: sc.mixture([vm(1), vm(-2)]), "invalid parameters"),
        (lambda: sc.mixture(vm, 0), "whole number"),
        (lambda: sc.mixture([vm(1), vm(2)], [0.5, 0.5]), "by keyword"),
        (lambda: sc.product(vm), "two parts"),
        (lambda: WIND.trig_moment([1, 1]), "not an angle"),
        (lambda: WIND.conditional({1: -3.0}), "density is 0"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    "narrow", [sc.vonmises(1e18, 2), sc.circcauchy(1 - 1e-9, 2), sc.wrapnorm(1e-12, 2)]
)
def test_the_entropy_with_a_very_narrow_component(narrow):
    wide = sc.vonmises(2)
    apart = 0.5 * (wide.entropy() + narrow.entropy()) + np.log(2)
    assert -1e-4 < sc.mixture([wide, narrow]).entropy() - apart < 1e-8


@pytest.mark.parametrize(
    ("law", "order"),
    [
        (sc.abe_ley(1, 0.8, 0.3, 2, 5), [1, 0]),
        (sc.mixture([sc.abe_ley(mu, 0.8, 0.3, 2, 5) for mu in (0, 2)]), [1, 0]),
        (sc.product(sc.kato_pewsey((1, 2), (0.3, 0.6), 0.5), stats.gamma(3)), [1, 2, 0]),
    ],
)
def test_a_marginal_takes_any_order(law, order):
    law = law.named(list("abc"[: law.dim]))
    other = pickle.loads(pickle.dumps(law.marginal(order)))
    assert other.names == tuple("abc"[j] for j in order)
    x = law.rvs(5, random_state=0)
    assert_allclose(other.pdf(x[:, order]), law.pdf(x))
    assert_allclose(other.cdf(x[:, order]), law.cdf(x))
    assert_allclose(other.prob(x[:, order], x[:, order] + 1), law.prob(x, x + 1))
    assert_allclose(other.mode(), law.mode()[order], atol=1e-5)
    assert_allclose(other.marginal(np.argsort(order).tolist()).pdf(x), law.pdf(x))
    draws = other.rvs(500, random_state=1)
    assert stats.kstest(draws[:, 0], law.marginal(order[0]).cdf).pvalue > 0.01
    first, *rest = row = x[0, order]
    expected = other.pdf(row) / other.marginal(0).pdf(first)
    assert_allclose(other.conditional({0: first}).pdf(rest), expected)
    *rest, last = row
    expected = other.pdf(row) / other.marginal(law.dim - 1).pdf(last)
    assert_allclose(other.conditional({law.dim - 1: last}).pdf(rest), expected)
