"""The toolkit on the torus: valid laws pass every check, and every check can fail."""

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st
from scipy import special, stats

import scipy_circular as sc
from scipy_circular import testing

from .test_toolkit import SEARCH, Faulty

CHECKS = [
    testing.check_normalisation,
    testing.check_periodicity,
    testing.check_marginals,
    testing.check_conditionals,
]
FAMILIES = [family for family in vars(sc).values() if isinstance(family, sc.rv_torus)]
PAIR = sc.kato_pewsey((0.4, -2), (0.3, 0.6), 0.55)
SHARP = sc.bivariate_vonmises((1, 2), (9000, 5000), [[0, 0], [0, 3000]])
TRIPLE = sc.trivariate_copula(0.3, 0.4, 0.12)
WIND = sc.torus_joint(
    TRIPLE, [sc.vonmises.on(0, 360)(2, 270), stats.weibull_min(2, scale=8), sc.circcauchy(0.4)]
)


def inflated(law):
    return Faulty(law, pdf=lambda x: law.pdf(x) * (1 + 1e-6))


def shifted_marginal(law, index):
    def marginal(kept):
        return law.marginal(kept) + 1e-5 if kept == index else law.marginal(kept)

    return Faulty(law, marginal=marginal)


def lost_conjugate(law):
    return Faulty(law, conditional=lambda given: -law.conditional(given))


def wrong_pairs(given):
    law = TRIPLE.conditional(given)
    return law if len(given) == 2 else sc.kato_pewsey(law.mu, law.xi, -law.rho)


@pytest.mark.parametrize("extreme", [False, True])
@pytest.mark.parametrize("family", FAMILIES, ids=repr)
@settings(max_examples=settings().max_examples // 3)
@given(data=st.data())
def test_every_family_obeys_every_law(family, extreme, data):
    law = data.draw(testing.torus_laws(family, extreme=extreme, linear=True))
    for check in CHECKS:
        check(law)


@pytest.mark.parametrize(
    ("check", "law", "message"),
    [
        (testing.check_normalisation, inflated(PAIR), "torus.*1.000001.*off by 1e-06"),
        (testing.check_normalisation, inflated(SHARP), "torus.*off by 1e-06"),
        (testing.check_normalisation, inflated(TRIPLE), "Normalisation fails at"),
        (testing.check_normalisation, inflated(WIND), "Normalisation fails at"),
        (testing.check_normalisation, inflated(WIND.marginal([1, 0])), "off by 1e-06"),
        (testing.check_normalisation, Faulty(PAIR, pdf=lambda x: PAIR.pdf(x) - 0.01), "Positivity"),
        (
            testing.check_periodicity,
            Faulty(PAIR, pdf=lambda x: PAIR.pdf(x * [1, 1 + 1e-6])),
            "Periodicity.*along axis 1",
        ),
        (testing.check_marginals, shifted_marginal(PAIR, 0), r"marginal of \[0\]"),
        (testing.check_marginals, shifted_marginal(PAIR, 1), r"marginal of \[1\]"),
        (testing.check_marginals, shifted_marginal(WIND, 2), r"marginal of \[2\]"),
        (testing.check_marginals, inflated(SHARP), "Marginal against pdf"),
        (testing.check_conditionals, lost_conjugate(PAIR), "Conditional against pdf fails at"),
        (testing.check_conditionals, Faulty(TRIPLE, conditional=wrong_pairs), r"\[0, 1\] given"),
        (
            testing.check_conditionals,
            Faulty(PAIR, conditional=lambda given: inflated(PAIR.conditional(given))),
            r"\[0\] given \[1\]",
        ),
    ],
)
def test_checks_catch_wrong_laws(check, law, message):
    with pytest.raises(testing.LawViolation, match=message):
        check(law)


class Chain:
    """Someone else's law, with a density alone: each angle is von Mises about the one before."""

    def __init__(self, kappa, error=0.0):
        self.kappa, self.error = kappa, error

    def pdf(self, x):
        steps = np.diff(np.radians(x), prepend=0)
        factors = np.exp(self.kappa * (np.cos(steps) - 1)) / (360 * special.i0e(self.kappa))
        return factors.prod(axis=-1) * (1 + self.error)


@pytest.mark.parametrize("dim", [2, 3])
def test_a_density_alone_is_enough(dim):
    window = [(0, 360)] * dim
    testing.check_normalisation(Chain(2), window=window)
    testing.check_periodicity(Chain(2), window=window)
    with pytest.raises(testing.LawViolation, match="off by 1e-06"):
        testing.check_normalisation(Chain(2, 1e-6), window=window)


def test_a_grid_that_cannot_decide_does_not_pass(monkeypatch):
    monkeypatch.setattr(testing._torus_checks, "_GRID_BUDGET", 1e4)
    with pytest.raises(ValueError, match="raise the tolerance"):
        testing.check_normalisation(Chain(60), window=[(0, 360)] * 3)


def test_laws_reach_the_extremes_and_the_wider_condition():
    def search(family, wanted, **options):
        unshrunk = settings(SEARCH, phases=[Phase.generate])
        return find(testing.torus_laws(family, **options), wanted, settings=unshrunk)

    assert search("kato_pewsey", lambda law: law.rho < -0.999, extreme=True)
    assert search("torus_copula", lambda law: abs(law.rho).sum() > law.c1, dim=4, extreme=True)
    assert search("torus_joint", lambda law: law.marginal(0).support()[1] == np.inf, linear=True)


@given(testing.torus_laws(dim=3, window=(0, 24)))
def test_laws_have_the_dimension_and_window_asked_for(law):
    assert [law.marginal(j).support() for j in range(law.dim)] == [(0, 24)] * 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: testing.torus_laws("vonmises"), "kato_pewsey"),
        (lambda: testing.torus_laws("kato_pewsey", dim=3), r"dim=3.*\[2\]"),
        (lambda: testing.check_marginals(sc.vonmises(1)), "pass a window for each"),
        (lambda: testing.check_marginals(TRIPLE, window=[(0, 1)] * 2), "2 entries"),
        (lambda: testing.check_cdf(PAIR), r"marginal\(0\)"),
    ],
)
def test_mistakes_name_the_remedy(call, message):
    with pytest.raises(ValueError, match=message):
        call()
