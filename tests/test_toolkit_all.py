"""`check_all` passes right laws, however they are written, and names each fault of a wrong one."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from scipy import special, stats

import scipy_circular as sc
from scipy_circular import testing

from .test_toolkit import Faulty
from .test_toolkit_torus import PAIR, TRIPLE, WIND, inflated

LAW = sc.vonmises(2.0, loc=1.0)
GLOBE = sc.vonmises_fisher([0, 0.6, 0.8], 5.0)
APART = sc.product(LAW, sc.circcauchy(0.4))
RIGHT = {
    "narrow": sc.vonmises(1e10, loc=1.0),
    "scaled": sc.vonmises(2.0, loc=30, scale=180 / np.pi),
    "skewed": sc.sine_skewed(sc.vonmises)(2.0, 0.7),
    "mixture": sc.mixture([LAW, sc.wrapnorm(0.2, loc=3.0)]),
    "kde": sc.kde([0.1, 0.2, 1.0, 2.0]),
    "sum": LAW + sc.circcauchy(0.2),
    "wrapped": sc.wrapped(stats.expon()),
    "SciPy's wrapcauchy": stats.wrapcauchy(0.4),
    "SciPy's variable": stats.truncate(stats.Normal(), -3, 3),
    "trivariate": TRIPLE,
    "joint": WIND,
    "abe_ley": sc.abe_ley(1, 1, 0.5, 2, 1),
    "mixture on the torus": sc.mixture([PAIR, APART]),
    "kde on the torus": sc.kde(PAIR.rvs(5, random_state=1), low=-np.pi, high=np.pi),
    "product with a length": sc.product(LAW.on(0, 360), stats.weibull_min(2, scale=8)),
    "product with a copula": sc.product(TRIPLE, LAW),
    "product with a vector": sc.product(LAW, GLOBE),
    "narrow on the globe": sc.vonmises_fisher([0, 0.6, 0.8], 1e12),
    "mixture on the globe": sc.mixture([GLOBE, sc.spherical_cauchy([1, 0, 0], 0.5)]),
    "poisson_kernel": sc.poisson_kernel([0, 0, 0, 1], 0.5),
    "SciPy's on the globe": stats.vonmises_fisher([0, 0, 1], 5),
}


@pytest.mark.parametrize("name", RIGHT)
def test_right_laws_pass(name):
    assert {"check_logs", "check_entropy", "check_draws"} <= set(testing.check_all(RIGHT[name]))


def test_every_failure_is_reported():
    def crash():
        raise RuntimeError("unwritten")

    faults = {"logpdf": lambda x: LAW.logpdf(x) + 1, "sf": LAW.cdf, "entropy": crash}
    with pytest.raises(testing.LawViolation) as caught:
        testing.check_all(Faulty(LAW, rvs=sc.vonmises(2.5, loc=1.0).rvs, **faults))
    heading, *lines = str(caught.value).splitlines()
    assert heading == "6 of 11 checks fail:"
    names = [line.split(":")[0].removeprefix("check_") for line in lines]
    assert names == ["logs", "complements", "quantiles", "entropy", "draws", "fit"]
    assert isinstance(caught.value.__cause__, RuntimeError)


def off(law, name, error):
    return Faulty(law, **{name: lambda *args: getattr(law, name)(*args) + error})


def independent(law):
    return sc.product(*map(law.marginal, range(law.dim)))


def twins(size, random_state):
    return np.repeat(random_state.uniform(-np.pi, np.pi, (size, 1)), 2, axis=1)


class RoughFit:
    __call__ = staticmethod(sc.vonmises)

    def fit(self, x):
        return 2 * sc.mean_resultant_length(x), sc.circmean(x)


@pytest.mark.parametrize(
    ("check", "law", "message"),
    [
        *(("logs", off(LAW, name, 1e-6), name) for name in ("logpdf", "logcdf", "logsf")),
        ("logs", off(PAIR, "logpdf", 1e-6), "logpdf"),
        ("logs", off(GLOBE, "logpdf", 1e-6), "logpdf"),
        ("complements", off(LAW, "sf", 1e-6), "Complements"),
        *(
            ("moments", off(LAW, name, 1e-4), name)
            for name in ("trig_moment", "mean_resultant_length", "circvar", "mean", "var")
        ),
        ("moments", off(LAW, "mean", np.pi), "mean"),
        ("moments", Faulty(PAIR, trig_moment=independent(PAIR).trig_moment), r"\[-1, 1\]"),
        ("moments", Faulty(GLOBE, mean=GLOBE.mode), "mean"),
        ("entropy", off(LAW, "entropy", 1e-5), "Entropy"),
        ("entropy", off(PAIR, "entropy", 0.05), "Entropy"),
        ("fit", Faulty(LAW, dist=RoughFit()), "Fit fails"),
        ("normalisation", inflated(GLOBE), "sphere.*off by 1e-06"),
        ("boxes", Faulty(LAW, prob=lambda a, b: LAW.cdf(b) - LAW.cdf(a)), "prob is -"),
        ("boxes", off(PAIR, "prob", 1e-6), "prob is"),
        ("boxes", Faulty(PAIR, cdf=independent(PAIR).cdf), "cdf is"),
        ("boxes", Faulty(TRIPLE, prob=independent(TRIPLE).prob), "Boxes"),
        ("boxes", off(WIND, "prob", 0.02), "against draws"),
        ("draws", Faulty(PAIR, rvs=independent(PAIR).rvs), "Draws against pdf"),
        ("draws", Faulty(TRIPLE, rvs=independent(TRIPLE).rvs), "Draws against pdf"),
        ("draws", Faulty(sc.product(*[sc.circuniform()] * 2), rvs=twins), "depends on the rest"),
        ("draws", Faulty(PAIR, rvs=PAIR.on(0, 2 * np.pi).rvs), "in the window"),
        ("draws", Faulty(GLOBE, rvs=sc.vonmises_fisher(GLOBE.mu, 5.5).rvs), "spread"),
    ],
)
def test_checks_catch_wrong_laws(check, law, message):
    with pytest.raises(testing.LawViolation, match=message):
        getattr(testing, f"check_{check}")(law)


@pytest.mark.parametrize("kappa", [0.5, 2, 50, 1e10])
@pytest.mark.parametrize("factor", [0.9, 1.1])
def test_draws_show_a_tenth_too_much_or_little_concentration(kappa, factor):
    with pytest.raises(testing.LawViolation, match="draws lie there"):
        testing.check_draws(Faulty(sc.vonmises(kappa), rvs=sc.vonmises(kappa * factor).rvs))


@pytest.mark.parametrize("law", [LAW, PAIR, GLOBE], ids=repr)
def test_false_alarms_stay_below_the_level(law):
    alarms = 0
    for seed in range(60):
        try:
            testing.check_draws(law, size=1000, rng=seed, level=0.1)
        except testing.LawViolation:
            alarms += 1
    assert alarms <= 6


class OneAtATime:
    """A textbook von Mises law. At kappa = 1e10, rounding the cosine leaves it six digits."""

    def __init__(self, kappa, loc, error=0.0):
        self.kappa, self.loc = kappa, loc
        self.height = (1 + error) / (2 * math.pi * special.i0e(kappa))

    def pdf(self, x):
        return self.height * math.exp(self.kappa * (math.cos(x - self.loc) - 1))

    def rvs(self, rng):
        return rng.vonmises(self.loc, self.kappa)


@pytest.mark.parametrize("loc", [0, 1, np.pi])
def test_a_narrow_density_alone_is_judged_fairly(loc):
    testing.check_normalisation(OneAtATime(1e10, loc))
    testing.check_periodicity(OneAtATime(1e10, loc))
    with pytest.raises(testing.LawViolation, match=r"off by 0\.000"):
        testing.check_normalisation(OneAtATime(1e10, loc, error=2e-4))


def test_the_flanks_of_a_narrow_peak_on_the_seam_are_found():
    testing.check_cdf(sc.jones_pewsey(3.2e5, -7e-5, loc=-np.pi))


def test_scipys_von_mises_passes():
    testing.check_periodicity(stats.vonmises(1e10))
    testing.check_logs(stats.vonmises(2.0, loc=1.0))


def test_scalar_methods_on_the_torus():
    lagged = SimpleNamespace(pdf=lambda x: (1 + math.cos(x[1] - x[0])) / (2 * math.pi) ** 2)
    ran = testing.check_all(lagged, window=[(0, 2 * np.pi)] * 2)
    assert ran == ["check_normalisation", "check_periodicity"]


def test_a_sampler_may_take_rng():
    law = SimpleNamespace(pdf=LAW.pdf, rvs=lambda size, rng: LAW.rvs(size, random_state=rng))
    assert testing.check_all(law)[-1] == "check_draws"


@pytest.mark.parametrize("law", [LAW.on(0, 360), PAIR.on(0, 360)], ids=repr)
def test_a_failure_says_if_the_window_was_assumed(law):
    bare = SimpleNamespace(pdf=law.pdf, dim=getattr(law, "dim", 1))
    with pytest.raises(testing.LawViolation, match=r"\(-pi, pi\) was assumed; pass `window`"):
        testing.check_normalisation(bare)
    with pytest.raises(testing.LawViolation, match=r"allowed$"):
        testing.check_normalisation(bare, window=(0, 100))


@pytest.mark.parametrize(("law", "family"), [(PAIR, sc.kato_pewsey), (GLOBE, sc.vonmises_fisher)])
def test_a_family_can_be_named(law, family):
    assert testing.check_all(law, family=family)[-1] == "check_fit"


class bump_gen(sc.rv_circular):
    def _pdf(self, x, rho):
        return (1 + 2 * rho * np.cos(x)) / (2 * np.pi)

    def _argcheck(self, rho):
        return (rho >= 0) & (rho <= 0.5)


@pytest.mark.parametrize(
    "laws",
    [
        testing.circular_laws(bump_gen),
        testing.circular_laws(bump_gen(name="bump"), shapes=[st.floats(0.1, 0.5)]),
        testing.circular_laws(OneAtATime, shapes=[st.floats(0, 50)]),
        testing.torus_laws(
            lambda rho: sc.kato_pewsey((0, 1), (0.2, 0.3), rho), parameters=[st.floats(0, 0.5)]
        ),
    ],
)
@settings(max_examples=settings().max_examples * 2 // 15)
@given(data=st.data())
def test_strategies_take_a_users_family(laws, data):
    law = data.draw(laws)
    testing.check_normalisation(law)
    testing.check_draws(law, size=500)


def test_given_shapes_set_the_range():
    laws = testing.circular_laws("wrapnorm", shapes=[st.just(np.pi)], window=(0, 360))
    assert find(laws, lambda law: True).args == (180,)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: testing.check_all(object()), TypeError, "no methods to check"),
        (lambda: testing.check_all(sc.vonmises), TypeError, r"vonmises is a family"),
        (lambda: testing.check_entropy(OneAtATime(1, 0)), TypeError, "`entropy`"),
        (lambda: testing.check_fit(PAIR), TypeError, "pass one as `family`"),
        (lambda: testing.check_marginals(GLOBE), ValueError, "no unit vectors"),
        (lambda: testing.circular_laws(OneAtATime), ValueError, "shapes="),
        (lambda: testing.circular_laws("vonmises", shapes=[]), ValueError, "0 strategies"),
        (lambda: testing.torus_laws(OneAtATime), ValueError, "parameters="),
    ],
)
def test_mistakes_name_the_remedy(call, error, message):
    with pytest.raises(error, match=message):
        call()
