"""Numerical defaults for a declared family, and the families that have several shapes."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import scipy_circular as sc
from scipy_circular._circle.law import Law
from scipy_circular._core.parameters import between

PI = np.pi
GRID, STEP = np.linspace(-PI, PI, 4000, endpoint=False, retstep=True)


class Lopsided(Law):
    """A cardioid that peaks at a quarter turn, given by its log density alone."""

    parameters = (between("rho", 0.0, 0.5),)

    def logpdf(self, angle):
        return np.log1p(2 * self.rho * np.sin(angle)) - np.log(2 * PI)


class LopsidedWithArcs(Lopsided):
    def arc(self, start, end, width):
        return (width + 4 * self.rho * np.sin(start + width / 2) * np.sin(width / 2)) / (2 * PI)


@pytest.mark.parametrize("law", [Lopsided, LopsidedWithArcs])
@pytest.mark.parametrize("rho", [0.3, np.array([[0.1], [0.4], [0.1]])], ids=["one", "array"])
def test_each_method_has_a_default(law, rho):
    family = type("lopsided_gen", (sc.rv_circular,), {"_law": law})(name="lopsided", shapes="rho")
    ours, exact = family(rho, loc=1), sc.cardioid(rho, loc=1 + PI / 2)
    x, q = np.linspace(-3, 3, 300), np.linspace(0.001, 0.999, 300)
    for method, points in ("pdf", x), ("cdf", x), ("logsf", x), ("ppf", q), ("isf", q):
        assert_allclose(getattr(ours, method)(points), getattr(exact, method)(points), 0, 1e-12)
    for method in "mean", "median", "circvar", "var", "entropy":
        assert_allclose(getattr(ours, method)(), getattr(exact, method)(), 0, 1e-12)
    assert_allclose(ours.mode(), exact.mode(), atol=1e-6)
    assert_allclose(ours.trig_moment(1), exact.trig_moment(1), 0, 1e-14)
    assert_allclose((-ours).pdf(x), ours.pdf(-x), rtol=1e-13)
    levels = exact.cdf(ours.rvs(size=(3, 500), random_state=0))
    assert stats.kstest(levels.ravel(), "uniform").pvalue > 0.01


LAWS = [
    sc.cardioid(0.45, loc=1),
    sc.kato_jones(0.4, 0.5, 0.6, loc=0.3),
    sc.kato_jones(0.2, 0.4, -2.5, loc=-3),
    sc.jones_pewsey(2, -1.6, loc=2),
    sc.sine_skewed(sc.vonmises)(2, -0.7, loc=1),
    sc.sine_skewed(sc.jones_pewsey(1.5, 0.5, loc=3), 0.4),
    sc.sine_skewed(sc.circuniform)(0.8),
]
each_law = pytest.mark.parametrize("law", LAWS, ids=repr)


@each_law
def test_summaries_against_the_trapezoid_rule(law):
    density, orders = law.pdf(GRID), np.arange(-3, 4)
    moments = np.exp(1j * np.outer(orders, GRID)) @ density * STEP
    assert_allclose(law.trig_moment(orders), moments, rtol=0, atol=1e-13)
    assert_allclose([law.trig_moment(p) for p in orders], moments, rtol=0, atol=1e-13)
    assert_allclose(np.exp(1j * law.mean()) * (1 - law.circvar()), moments[4], 0, 1e-13)
    assert law.entropy() == pytest.approx(-density @ np.log(density) * STEP, rel=1e-12)
    assert law.pdf(law.mode()) >= density.max()
    assert law.prob(law.mean() - PI, law.median()) == pytest.approx(0.5, abs=1e-13)
    assert pickle.loads(pickle.dumps(law)).cdf(1) == law.cdf(1)


@each_law
@pytest.mark.parametrize("n", [-3, -1, 2])
def test_multiples(law, n):
    x = GRID[::400]
    expected = law.pdf((x[:, None] + 2 * PI * np.arange(abs(n))) / n).mean(axis=1)
    multiple = n * law.on(0, 360)
    assert_allclose(multiple.on(-PI, PI).pdf(x), expected, rtol=1e-11)
    if n == -1 or law.dist.name in ("cardioid", "kato_jones"):
        assert multiple.dist.name == law.dist.name


@pytest.mark.parametrize(
    ("X", "Y", "name"),
    [
        (LAWS[1], LAWS[2], "kato_jones"),
        (sc.circcauchy(0.7, loc=2), LAWS[1], "kato_jones"),
        (LAWS[4], LAWS[0], "cardioid"),
        (LAWS[0], LAWS[1], "cardioid"),
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_closed_sums(X, Y, name, sign):
    total, x = X.on(0, 24) + sign * Y.on(0, 24), GRID[::400]
    assert total.dist.name == name
    expected = X.pdf(x[:, None] - sign * GRID) @ Y.pdf(GRID) * STEP
    assert_allclose(total.on(-PI, PI).pdf(x), expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("law", "same"),
    [
        (sc.jones_pewsey(3, 0), sc.vonmises(3)),
        (sc.jones_pewsey(1e10, 0), sc.vonmises(1e10)),
        (sc.jones_pewsey(2 * np.arctanh(0.75), -1), sc.circcauchy(0.75)),
        (sc.jones_pewsey(np.arctanh(0.6), 1), sc.cardioid(0.3)),
        (sc.jones_pewsey(0, -2), sc.circuniform()),
        (sc.kato_jones(0.8, 0.8, 0), sc.circcauchy(0.8)),
        (sc.kato_jones(0.3, 0, 2), sc.cardioid(0.3)),
        (sc.sine_skewed(sc.wrapnorm)(0.5, 0), sc.wrapnorm(0.5)),
    ],
    ids=repr,
)
def test_special_cases(law, same):
    x = same.ppf([1e-4, 0.01, 0.3, 0.5, 0.9])
    assert_allclose(law.pdf(x), same.pdf(x), rtol=1e-13)
    assert_allclose(law.cdf(x), same.cdf(x), rtol=1e-11)


def test_a_users_family_is_skewed_once_it_is_declared_symmetric():
    class bump_gen(sc.rv_circular):
        def _pdf(self, x, spread):
            return (1 + np.cos(x) / (1 + spread)) / (2 * PI)

    with pytest.raises(ValueError, match="symmetric = True"):
        sc.sine_skewed(bump_gen(name="bump"))
    bump_gen.symmetric = True
    skewed, exact = sc.sine_skewed(bump_gen(name="bump")), sc.sine_skewed(sc.cardioid)
    assert_allclose(skewed.cdf(1, [1, 4], 0.5), exact.cdf(1, [0.25, 0.1], 0.5), rtol=1e-12)


def test_known_densities():
    assert sc.kato_jones.pdf(1, 0.4, 0.5, 0.6, loc=0.3) == pytest.approx(0.335001873113553, 1e-14)
    assert sc.jones_pewsey.pdf(0.5, 2, -1.6) == pytest.approx(0.19860714136947691, 1e-14)


@pytest.mark.parametrize(
    ("family", "log_likelihood", "estimates"),
    [
        (sc.kato_jones, -369.103058, [0.671269, 0.739965, -0.230463, 0.259223]),
        (sc.jones_pewsey, -377.615088, [1.654715, -1.467334, 0.109732]),
        (sc.sine_skewed(sc.jones_pewsey), -365.715705, [1.637546, -1.497687, 0.615443, 0.043236]),
    ],
)
def test_fits_to_wind(family, log_likelihood, estimates, real_data):
    x = np.ravel(real_data("col_de_la_roa_wind"))
    fitted = family.fit(x)
    assert -family.nnlf(fitted, x) == pytest.approx(log_likelihood, abs=1e-6)
    assert_allclose(fitted[:-1], estimates, atol=5e-6)


@pytest.mark.parametrize("law", [LAWS[1], sc.vonmises(3, loc=1)], ids=["inside", "on the edge"])
@pytest.mark.parametrize("size", [200, 4000])
def test_kato_jones_own_fit_agrees_with_the_search(law, size):
    x, weights = law.rvs(size, random_state=0), np.arange(size) % 3
    searched = np.ravel(sc.kato_jones.fit([x, x], axis=1, weights=weights))[::2]
    assert_allclose(sc.kato_jones.fit(x, weights=weights), searched, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_a_narrow_jones_pewsey_fit_beats_its_special_cases(seed):
    x = sc.vonmises.rvs(1e4, loc=2, size=200, random_state=seed)
    family, losses = sc.jones_pewsey, [f.nnlf(f.fit(x), x) for f in (sc.vonmises, sc.circcauchy)]
    assert family.nnlf(family.fit(x), x) <= min(losses) + 1e-9


@each_law
def test_grouped_counts_in_exact_proportion_give_the_truth(law):
    law, starts = law.on(0, 360), np.arange(15, 375, 30)
    bins = stats.CensoredData(interval=np.c_[starts, starts + 30])
    fitted = law.dist(*law.dist.fit(bins, weights=law.prob(starts, starts + 30)))
    assert_allclose(fitted.pdf(starts), law.pdf(starts), rtol=1e-5)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: sc.kato_jones.rvs(0.9, 0.5, 0), ValueError, "<= 1 - gamma"),
        (lambda: sc.jones_pewsey.rvs(400, -1), ValueError, "kappa psi >= -300"),
        (lambda: sc.sine_skewed(sc.kato_jones), ValueError, "symmetric.*not kato_jones"),
        (lambda: sc.sine_skewed(sc.vonmises(2)), TypeError, "its skew"),
        (lambda: sc.sine_skewed(sc.vonmises).rvs(2, 1.5), ValueError, r"skew in \[-1, 1\]"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_lesser_top_beside_a_slope_to_a_spike_is_no_estimate():
    # The only top is less likely than the von Mises fit, which the family contains.
    law, rng = sc.jones_pewsey(1.5, -0.5), np.random.default_rng(1)
    sample = [law.rvs(30, random_state=rng) for _ in range(6)][-1]
    with pytest.raises(stats.FitError, match="close in on one angle"):
        sc.jones_pewsey.fit(sample)


def test_a_small_samples_interval_ends_on_the_highest_ridge():
    rng = np.random.default_rng(1)
    # Its kappa is so large that the likelihood is flat in it.
    _, sample = (sc.jones_pewsey.rvs(1.5, -0.5, size=30, random_state=rng) for _ in range(2))
    fit = sc.estimate(sc.jones_pewsey, sample)
    held = sc.estimate(sc.jones_pewsey, sample, fpsi=fit.confidence_interval().psi.low)
    cutoff = stats.chi2(2).isf(0.05)
    assert_allclose(2 * (fit.loglik - held.loglik), cutoff, rtol=0.01)


@pytest.mark.parametrize("family", [sc.jones_pewsey, sc.sine_skewed(sc.jones_pewsey)])
def test_short_arcs_under_many_laws_match_each_laws_table(family):
    rng = np.random.default_rng(0)
    shapes = np.exp(rng.uniform(-2, 4, 30)), rng.normal(size=30), rng.uniform(-1, 1, 30)
    shapes = shapes[: family.numargs]
    low = rng.normal(size=30) * rng.choice([0.05, 1.5], 30)
    high = low + rng.uniform(0, 0.9, 30)
    each = [family.prob(*row) for row in zip(low, high, *shapes, strict=True)]
    assert_allclose(family.prob(low, high, *shapes), each, rtol=1e-11)


def test_a_narrow_top_on_a_few_angles_does_not_rule_out_the_broad_law():
    law = sc.kato_jones(0.3, 0.3, 1.0)
    quantiles = law.ppf((np.arange(27) + 0.5) / 27)
    sample = np.append(quantiles, [1.0, 1.004, 1.009])
    fit = sc.estimate(sc.kato_jones, sample, dependence="none")
    held = sc.estimate(sc.kato_jones, sample, frho=0.3, dependence="none")
    assert fit.params.rho > 0.97
    assert 2 * (fit.loglik - held.loglik) > 5
    assert 0.3 in fit.confidence_interval().rho
