"""The toolkit itself: every check can fail, and the strategies give what they promise."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from scipy import stats

import scipy_circular as sc
from scipy_circular import testing

LAW = sc.circcauchy(0.7, loc=2.0)
MAP = sc.Mobius(0.5, 0.3 + 0.1j)
SEARCH = settings(max_examples=2000)


class Faulty:
    """A law with some methods replaced."""

    def __init__(self, law, **methods):
        self.law = law
        vars(self).update(methods)

    def __getattr__(self, name):
        return getattr(self.law, name)


def lost_conjugate(phi):
    return np.exp(1j * MAP.rotation) * (phi + MAP.beta) / (MAP.beta * phi + 1)


@pytest.mark.parametrize(
    ("check", "law", "message"),
    [
        (
            testing.check_normalisation,
            Faulty(LAW, pdf=lambda x: LAW.pdf(x) * (1 + 1e-6)),
            "Normalisation.*1.000001.*off by 1e-06",
        ),
        (
            testing.check_normalisation,
            Faulty(LAW, pdf=lambda x: LAW.pdf(x) + 0.1 * np.cos(x)),
            "Positivity fails at",
        ),
        (testing.check_normalisation, Faulty(LAW, pdf=lambda x: x * np.nan), "Positivity.*nan"),
        (testing.check_periodicity, stats.wrapcauchy(0.5), "Periodicity fails at"),
        (testing.check_cdf, Faulty(LAW, cdf=sc.circcauchy(0.7, 2.000001).cdf), "cdf against pdf"),
        (testing.check_cdf, Faulty(LAW, cdf=lambda x: LAW.cdf(x) + 1e-6), "cdf against pdf"),
        (testing.check_quantiles, Faulty(LAW, ppf=lambda q: LAW.ppf(q) + 1e-7), r"cdf\(ppf"),
        (testing.check_quantiles, Faulty(LAW, isf=LAW.ppf), r"sf\(isf"),
        (testing.check_draws, Faulty(LAW, rvs=sc.circcauchy(0.7, 2.1).rvs), "Draws against cdf"),
        (testing.check_draws, Faulty(LAW, rvs=LAW.on(0, 2 * np.pi).rvs), "Draws in the window"),
        (lambda law: testing.check_mobius_closure(law, MAP), sc.vonmises(2.0), "Möbius closure"),
        (lambda law: testing.check_mobius_closure(law, MAP), sc.vonmises(0.01), "Möbius closure"),
        (
            lambda law: testing.check_mobius_closure(LAW, MAP, image=law),
            sc.circcauchy.from_phi(lost_conjugate(LAW.phi)),
            "Möbius closure",
        ),
    ],
)
def test_checks_catch_wrong_laws(check, law, message):
    with pytest.raises(testing.LawViolation, match=message):
        check(law)


@pytest.mark.parametrize("law", [stats.vonmises(2.0), stats.wrapcauchy(0.4)])
def test_checks_pass_other_peoples_laws(law):
    testing.check_normalisation(law)
    testing.check_cdf(law)
    testing.check_draws(law)


def test_a_narrow_law_placed_a_turn_from_zero_passes():
    law = sc.wrapcauchy(1 - 1.2e-8, loc=2 * np.pi)
    testing.check_cdf(law)
    testing.check_mobius_closure(law, MAP)


def test_a_density_alone_is_enough():
    class Hourly:
        def pdf(self, x):
            return (1 + np.cos(np.pi * x / 12)) / 24

    testing.check_normalisation(Hourly(), window=(0, 24))
    with pytest.raises(testing.LawViolation):
        testing.check_normalisation(Hourly())


@given(data=st.data(), window=testing.windows())
def test_angles_and_samples_stay_in_the_window(data, window):
    x = data.draw(testing.samples(*window, min_size=4, max_size=9))
    assert 4 <= len(set(x)) == len(x) <= 9
    for angle in [*x, data.draw(testing.angles(*window, turns=0))]:
        assert window[0] <= angle < window[1]


@pytest.mark.parametrize(
    "wanted", [lambda x: x == 360, lambda x: 0 < 360 - x < 1e-9, lambda x: x < -3600]
)
def test_angles_reach_the_seam_and_far_turns(wanted):
    assert wanted(find(testing.angles(0, 360), wanted, settings=SEARCH))


def test_laws_reach_the_extremes_and_shrink():
    narrow = find(
        testing.circular_laws(extreme=True), lambda law: law.circvar() < 1e-9, settings=SEARCH
    )
    assert (narrow.mean(), narrow.support()) == (0, (-np.pi, np.pi))


@pytest.mark.parametrize(("module", "needs"), [("testing", "hypothesis"), ("plot", "matplotlib")])
def test_a_missing_extra_says_how_to_install_it(module, needs):
    code = f"import sys; sys.modules['{needs}'] = None; import scipy_circular.{module}"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stderr.endswith(f"pip install {needs}\n")


@pytest.mark.parametrize("check", ["normalisation", "periodicity", "cdf", "quantiles"])
def test_nan_breaks_a_law(check):
    with pytest.raises(testing.LawViolation):
        getattr(testing, f"check_{check}")(sc.vonmises(-1))


@pytest.mark.parametrize("loc", [0.0, 1.0])
def test_a_cusp_narrower_than_rounding_is_no_fault(loc):
    testing.check_cdf(sc.jones_pewsey(11.0, -3.0, loc))
