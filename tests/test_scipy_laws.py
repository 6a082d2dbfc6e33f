"""SciPy's convention on our laws, and SciPy's circular laws in our functions."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import scipy_circular as sc
from scipy_circular import plot, testing

from .families import each_member

PI = np.pi
CUMULATIVE = ["cdf", "sf", "logcdf", "logsf"]


@pytest.mark.parametrize("loc", [0, 3, 5, -40, np.array([[1.0], [5.0]])])
@pytest.mark.parametrize("scale", [1, 2.5])
def test_centred_gives_scipys_von_mises_numbers(loc, scale):
    ours, theirs = sc.vonmises.centred()(4, loc, scale), stats.vonmises(4, loc, scale)
    x, q = loc + scale * np.linspace(-9, 9, 14), [0.025, 0.5, 0.975]
    for method, values in ("pdf", x), ("cdf", x), ("sf", x), ("ppf", q), ("isf", q):
        assert_allclose(getattr(ours, method)(values), getattr(theirs, method)(values), atol=1e-9)
    assert_allclose(ours.support(), [loc - PI * scale, loc + PI * scale])


@each_member
@pytest.mark.parametrize("window", [(-PI, PI), (0, 360)])
@pytest.mark.parametrize("loc", [0.3, 350.0, -1000.0])
def test_centred_is_a_shift_of_the_window_about_zero(family, shapes, window, loc):
    half = np.ptp(window) / 2
    law = family.on(*window)(*shapes, loc=loc).centred()
    at_zero, x = family.on(-half, half)(*shapes), half * np.array([-0.99, -0.02, 0, 0.001, 0.9])
    for method in CUMULATIVE:
        expected = getattr(at_zero, method)(x)
        assert_allclose(getattr(law, method)(loc + x), expected, rtol=1e-9, atol=1e-13)
    assert_allclose(law.ppf([0, 0.2, 0.9, 1]) - loc, at_zero.ppf([0, 0.2, 0.9, 1]), atol=1e-11)
    assert_allclose(law.wrap(loc + x + 14 * half), loc + x)
    testing.check_draws(law)


def test_centred_keeps_its_digits_in_the_tails():
    law = sc.vonmises.centred()(40, loc=5)
    assert_allclose([law.cdf(2.5), law.sf(7.5)], 5.800240155691053e-33, rtol=1e-12)


def test_centred_prints_pickles_and_is_undone_by_on():
    law = pickle.loads(pickle.dumps(sc.vonmises.on(0, 360).centred()(2, loc=350)))
    assert repr(law) == "vonmises.on(-180, 180).centred()(kappa=2, loc=350)"
    assert repr(sc.wrapcauchy.centred()) == "wrapcauchy.centred()"
    assert law.support() == (170, 530)
    assert law.on(0, 24).support() == (0, 24)
    assert sc.vonmises.support(2, loc=1) == (-PI, PI)


def test_centred_families_and_laws_work_everywhere():
    law = sc.vonmises(4, loc=5).centred()
    x = law.rvs(200, random_state=1)
    assert stats.kstest(x, law.cdf).pvalue > 0.01
    assert law.dist.fit(x) == sc.vonmises.fit(x)
    tests = [sc.goodness_of_fit(f, x, n_resamples=19, rng=0) for f in (law.dist, sc.vonmises)]
    assert tests[0].statistic == pytest.approx(tests[1].statistic)
    assert (law + 2).pdf(1) == pytest.approx(law.pdf(-1))
    assert sc.wrapped(stats.expon(1)).centred().cdf(2) == pytest.approx(
        sc.wrapped(stats.expon(1)).prob(1 - PI, 2)
    )
    sc.estimate(law.dist, x).plot()
    with pytest.raises(ValueError, match="one-sided"):
        law.dist.fit(stats.CensoredData(x, right=[6.0]))


@pytest.mark.parametrize("method", CUMULATIVE)
@pytest.mark.parametrize("kappa", [4, [4, 5]])
def test_an_angle_beyond_the_window_warns_once(method, kappa):
    many = np.full((20_000, 1), 5.5)
    for call in (
        lambda: getattr(sc.vonmises, method)(5.5, kappa, loc=5),
        lambda: getattr(sc.vonmises(kappa, loc=5), method)(many),
    ):
        with pytest.warns(RuntimeWarning, match=r"5.5 .*3.14159\].*\.on.*centred.*wrap") as caught:
            call()
        assert [warning.filename for warning in caught] == [__file__]
    getattr(sc.vonmises, method)(np.float32([[-PI], [PI], [np.nan]]), kappa)


def test_kstest_in_another_turn_warns():
    x = sc.vonmises.rvs(4, loc=5, size=100, random_state=1) % (2 * PI)
    with pytest.warns(RuntimeWarning, match="outside the window"):
        stats.kstest(x, sc.vonmises(4, loc=5).cdf)
    with pytest.warns(RuntimeWarning, match="outside the window"):
        assert sc.vonmises.sf(5.5, 4, loc=5) == pytest.approx(-0.828, abs=1e-3)


def test_high_alone_starts_at_zero():
    assert_array_equal(sc.wrap([-10, 370, 725], high=360), [350, 10, 5])
    law = sc.wrapped(stats.expon(loc=22, scale=3), high=24)
    assert law.prob(0, 6) == pytest.approx(0.4440826409, abs=1e-10)
    with pytest.raises(ValueError, match="needs a high"):
        sc.wrap(1.0, low=0)


# SciPy's family, its law, and the same law of ours.
CIRCULAR = [
    (stats.vonmises, stats.vonmises(3, loc=2), sc.vonmises(3, loc=2)),
    (stats.wrapcauchy, stats.wrapcauchy(0.6, loc=2), sc.wrapcauchy(0.6, loc=2)),
]
if hasattr(stats, "VonMises"):
    CIRCULAR += [(stats.VonMises, stats.VonMises(mu=5, kappa=3), sc.vonmises.on(0, 2 * PI)(3, 5))]


@pytest.mark.parametrize(("family", "theirs", "ours"), CIRCULAR)
def test_scipys_circular_laws_are_circular(family, theirs, ours):
    x = np.linspace(5.1, 6.2, 5)
    assert_allclose(ours.pdf(x), theirs.pdf(x))
    assert_allclose(sc.wrapped(theirs).pdf(x), ours.pdf(x))
    assert sc.wrapped(theirs, high=2 * PI).support() == (0, 2 * PI)
    assert sc.kl_divergence(theirs, ours) == pytest.approx(0, abs=1e-14)
    assert (ours - theirs).trig_moment(1) == pytest.approx(abs(ours.trig_moment(1)) ** 2)
    copula, same = map(sc.wehrly_johnson_copula, (theirs, ours))
    assert copula.pdf([1, 2]) == same.pdf([1, 2])
    joint, same = (sc.torus_joint(copula, [law, stats.expon()]) for law in (theirs, ours))
    assert joint.prob([-10, 0], [10, np.inf]) == pytest.approx(1)
    assert joint.pdf([1, 2]) == same.pdf([1, 2])

    sample = ours.rvs(50, random_state=0)
    for draw in plot.density, lambda law: plot.rose(sample, law), lambda law: plot.pp(sample, law):
        assert_array_equal(*(draw(law).lines[-1].get_ydata() for law in (theirs, ours)))
    assert repr(sc.estimate(family, sample).dist) == repr(sc.estimate(ours.dist, sample).dist)
    rows = sc.kato_pewsey((1, 2), (0.5, 0.5), 0.5).rvs(50, random_state=0)
    fits = [sc.torus_joint.fit(rows, sc.wehrly_johnson_copula, f) for f in (family, ours.dist)]
    assert repr(fits[0]) == repr(fits[1])


def test_von_mises_on_the_line_stays_there():
    assert sc.wrapped(stats.vonmises_line(2), high=24).prob(4, 20) == 0


def test_moved_private_names_cost_only_their_features():
    script = """
import pytest
from scipy import stats
del stats._distn_infrastructure._ShapeInfo, stats._continuous_distns.FitDataError
import scipy_circular as sc
x = sc.vonmises.rvs(2, size=20, random_state=1)
sc.estimate(sc.vonmises, x)
with pytest.raises(ImportError, match="make_distribution needs SciPy's private .*_ShapeInfo"):
    stats.make_distribution(sc.circcauchy)
data = stats.CensoredData(x, interval=[[0, 1]])
del data._interval
with pytest.raises(ImportError, match="censored data needs SciPy's private"):
    sc.vonmises.fit(data)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
