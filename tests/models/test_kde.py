"""Kernel densities against the plain sum, and their default bandwidth on hard samples."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import i0e, logsumexp

import scipy_circular as sc

from ..test_properties import CHECKS

RNG = np.random.default_rng(0)
TWO = sc.wrap(np.append(RNG.vonmises(0, 30, 600), RNG.vonmises(np.pi, 30, 400)), high=2 * np.pi)
PAIRS = sc.wrap(np.column_stack([TWO, TWO + RNG.vonmises(1, 20, 1000)]), high=2 * np.pi)


def plain_logpdf(x, centres, kappa, weights):
    logs = -2 * np.sin((x[:, None] - centres) / 2) ** 2 * kappa - np.log(2 * np.pi * i0e(kappa))
    return logsumexp(logs if logs.ndim == 2 else logs.sum(axis=2), axis=1, b=weights / sum(weights))


@pytest.mark.parametrize("kappa", [1e-3, 3, 200, 1e5, 1e8])
def test_the_density_is_the_sum_in_the_tails_too(kappa):
    x, weights = np.append(np.linspace(-7, 7, 301), TWO[:50]), np.linspace(0.01, 3, 1000)
    law = sc.kde(TWO, bandwidth=kappa, weights=weights)
    rounding = 1e-12 + 2e-14 * np.sqrt(kappa)  # That of an angle, times the kernel's slope.
    assert_allclose(law.logpdf(x), plain_logpdf(x, TWO, kappa, weights), rtol=1e-12, atol=rounding)
    assert np.isnan(law.logpdf([np.nan, np.inf])).all()


@pytest.mark.parametrize("kappa", [0.0, 5, 500, 1e5])
def test_it_is_the_mixture_of_its_kernels(kappa):
    centres, clock = [23.5, 0.2, 1.0, 1.0, 7.0], sc.vonmises.on(0, 24)
    law = sc.kde(centres, high=24, bandwidth=kappa)
    mixed, x = sc.mixture([clock(kappa, c) for c in centres]), np.linspace(0.1, 23.9, 30)
    for method in "pdf", "cdf", "sf", "logcdf", "logsf":
        assert_allclose(getattr(law, method)(x), getattr(mixed, method)(x), 1e-9, 1e-280)
    assert_allclose(law.prob(x, x + 0.5), mixed.prob(x, x + 0.5), 1e-9, 1e-280)
    assert_allclose(law.trig_moment([-1, 3]), mixed.trig_moment([-1, 3]), atol=1e-14)
    assert_allclose(law.entropy(), mixed.entropy(), atol=1e-10)
    assert_allclose(np.sort(law.modes()), np.sort(mixed.modes()), atol=1e-7)


@pytest.mark.parametrize("check", CHECKS)
@settings(max_examples=settings().max_examples * 4 // 15)
@given(st.lists(st.floats(0, 360), min_size=1, max_size=12), st.floats(0, 300))
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_properties(check, x, kappa):
    check(sc.kde(x, high=360, bandwidth=kappa))


@pytest.mark.parametrize("kappas", [(8, 3), (300, 2000)])
def test_the_torus(kappas):
    law, ones = sc.kde(PAIRS, bandwidth=kappas), np.ones(1000)
    x = np.vstack([np.random.default_rng(1).uniform(-7, 7, (100, 2)), PAIRS[:50]])
    assert_allclose(law.logpdf(x), plain_logpdf(x, PAIRS, kappas, ones), rtol=1e-10, atol=1e-10)
    first = plain_logpdf(x[:5, 0], PAIRS[:, 0], kappas[0], ones)
    given = law.conditional({0: x[:5, 0]}).logpdf(x[:5, 1])
    assert_allclose(first + given, law.logpdf(x[:5]), rtol=1e-10, atol=1e-10)
    assert_allclose(law.marginal(0).logpdf(x[:5, 0]), first, rtol=1e-10, atol=1e-10)
    sides = (sc.vonmises(k, c).prob(6, 1) for k, c in zip(kappas, PAIRS.T, strict=True))
    assert_allclose(law.prob([6, 6], [1, 1]), np.mean(np.prod(list(sides), axis=0)), rtol=1e-10)


def test_each_lone_row_is_a_mode_on_the_torus():
    rows = [[359, 10], [120, 200], [240, 100]]
    law = sc.kde(rows, high=360, bandwidth=100, weights=[1e6, 1e3, 1])
    assert_allclose(law.modes(), rows, atol=1e-4)
    assert_allclose(law.mode(), rows[0], atol=1e-4)


def test_the_default_keeps_opposite_modes_whatever_the_unit_or_order():
    law = sc.kde(TWO)
    assert law.prob(-0.6, 0.6) > 0.59
    assert_allclose(
        sc.kde(np.degrees(TWO[::-1] - np.pi), low=-180, high=180).bandwidth, law.bandwidth
    )
    assert_allclose(sc.kde(PAIRS[::-1]).bandwidth, sc.kde(PAIRS).bandwidth)


@pytest.mark.parametrize("step", [1, 10, 45])
def test_rounding_makes_no_modes(step):
    x = sc.vonmises.on(0, 360).rvs(1, 100, size=50_000, random_state=1)
    x = step * np.rint(x / step) % 360
    law = sc.kde(x, high=360)
    assert len(law.region(0.8)) == 1
    values, counts = np.unique(x, return_counts=True)
    assert_allclose(sc.kde(values, high=360, weights=counts).bandwidth, law.bandwidth)


def test_copies_and_heaps_do_not_sharpen_it():
    for x in TWO, PAIRS:
        ratio = sc.kde(np.repeat(x, 3, axis=0)).bandwidth / sc.kde(x).bandwidth
        assert np.all((ratio > 0.5) & (ratio < 2))
    x = sc.vonmises.on(0, 360).rvs(2, 100, size=3000, random_state=1)
    heaped = np.append(10 * np.rint(x[:1500] / 10), np.rint(x[1500:])) % 360
    assert sc.kde(heaped, high=360).bandwidth < 2 * sc.kde(x, high=360).bandwidth


def test_a_narrow_sample():
    truth = sc.wrapnorm(1e-3, loc=3)
    assert sc.overlap(sc.kde(truth.rvs(size=2000, random_state=1)), truth) > 0.95


def test_it_serves_as_any_law_does():
    law, x = sc.kde(TWO[::20], bandwidth=5), np.array([0.3, 2.0])
    joint = sc.torus_joint(sc.wehrly_johnson_copula(law), [law, law])
    assert_allclose(joint.marginal(0).pdf(x), law.pdf(x))
    total = law + sc.circcauchy(0.5)
    assert_allclose(total.trig_moment(2), 0.25 * law.trig_moment(2))
    torus = sc.kde(PAIRS)
    for one in law, law.on(0, 24), law + 1, total, joint, torus.on(0, 24), torus.marginal(1):
        stored = pickle.dumps(one)
        assert b"scipy_circular._" not in stored
        assert_allclose(pickle.loads(stored).pdf(x), one.pdf(x), rtol=1e-12)


@pytest.mark.parametrize("x", [TWO, PAIRS])
def test_it_is_judged_only_on_other_data(x):
    law = sc.kde(x[::2])
    assert_allclose(sc.estimate(law, x[1::2]).loglik, law.logpdf(x[1::2]).sum())
    for judge in sc.estimate, sc.goodness_of_fit:
        with pytest.raises(ValueError, match="these same data"):
            judge(law, x[::2][::-1])


def test_a_marginal_from_the_same_data_brings_a_warning():
    family = sc.torus_joint(sc.wehrly_johnson_copula, [sc.kde(x) for x in PAIRS[:100].T])
    with pytest.warns(UserWarning, match="these same data"):
        sc.compare(PAIRS[:100], [family])
    assert np.isfinite(sc.estimate(family, PAIRS[100:200]).loglik)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([1.0, 1.0], {}, "no bandwidth"),
        ([1.0, 2.0], {"bandwidth": -1}, "kappa"),
        ([1.0, 2.0], {"bandwidth": [1, 2]}, "kappa"),
        ([1.0, np.nan], {}, "omit"),
        ([], {}, "empty"),
        (np.ones((2, 2, 2)), {}, "shape"),
    ],
)
def test_mistakes(x, options, message):
    with pytest.raises(ValueError, match=message):
        sc.kde(x, **options)


def test_overlap():
    gaps = np.array([0, 1e-4, 1e-3, 0.01])
    found = sc.overlap(sc.wrapnorm(1e-3, np.pi), sc.wrapnorm(1e-3, np.pi + gaps))
    assert_allclose(found, 2 * stats.norm.cdf(-gaps / 2e-3), rtol=1e-9)
    a, b, x = sc.kde(TWO), sc.circcauchy(0.3, 1), np.arange(100_000) * 2e-5 * np.pi
    assert_allclose(sc.overlap(a, b), 2 * np.pi * np.minimum(a.pdf(x), b.pdf(x)).mean(), 1e-8)
    assert_allclose(sc.overlap(sc.product(b, a), sc.product(b, b)), sc.overlap(a, b), atol=3e-4)
    with pytest.raises(ValueError, match="units"):
        sc.overlap(a, b.on(0, 360))
    with pytest.raises(TypeError, match="kde of each"):
        sc.overlap(TWO, TWO)


def test_published_values(real_data):
    turtles = sc.kde(real_data("turtles76").direction_deg, high=360, bandwidth=8.49437493)
    assert_allclose(np.degrees(turtles.pdf(60)), 0.45575427, atol=1e-8)
    zone = real_data("kerinci").query("zone == 3")
    pair = (sc.kde(zone.time_days[zone.species == name], high=1) for name in ("tiger", "tapir"))
    assert_allclose(sc.overlap(*pair), 0.48, atol=0.025)


def test_the_entropy_of_three_angles_matches_the_trapezoid_rule():
    x = np.random.default_rng(0).vonmises([0, 1, 3], 2, (12, 3))
    law, axis = sc.kde(x, bandwidth=[2, 3, 1]), np.arange(48) * (2 * np.pi / 48)
    logs = law.logpdf(np.stack(np.meshgrid(axis, axis, axis), axis=-1))
    assert law.entropy() == pytest.approx(-np.mean(np.exp(logs) * logs) * (2 * np.pi) ** 3, 1e-9)


def test_an_integral_over_too_many_kernels_is_refused():
    law = sc.kde(np.random.default_rng(0).vonmises(0, 2, (100_001, 3)), bandwidth=20)
    with pytest.raises(ValueError, match="limited to 100,000 rows, not 100,001"):
        law.entropy()
