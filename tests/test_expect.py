"""Expectations of functions that quadrature alone would miss."""

import numpy as np
import pytest
from scipy import special
from scipy.integrate import IntegrationWarning

import scipy_circular as sc

vm = sc.vonmises.on(0, 360)


def test_the_indicator_of_a_short_arc():
    found = vm.expect(lambda t: (t > 90) & (t < 91), (2,), loc=100)
    assert found == pytest.approx(0.008760081914, abs=1e-12)


@pytest.mark.parametrize("kappa", [0, 2, 1e6])
def test_short_arcs_anywhere_and_on_a_slope(kappa):
    law, rng = vm(kappa, loc=100), np.random.default_rng(0)
    for a in law.centred().ppf(rng.uniform(0.01, 0.99, 12)):
        b = a + min(0.3, 0.2 * law.std())
        found = law.expect(lambda t, a=a, b=b: t / 100 + (a < t < b))
        assert found == pytest.approx(1 + law.prob(a, b), abs=1e-10)


def test_a_narrow_smooth_bump():
    found = vm(0).expect(lambda t: np.exp(1e6 * (np.cos(np.radians(t - 33)) - 1)))
    assert found == pytest.approx(special.i0e(1e6), rel=1e-8)


def test_a_staircase():
    law, hours = sc.vonmises.on(0, 24)(2, loc=12), np.arange(24)
    assert law.expect(np.floor) == pytest.approx(hours @ law.prob(hours, hours + 1), abs=1e-10)


def test_a_feature_too_narrow_to_find():
    law, ends = vm(2, loc=100), (90.03, 90.03001)

    def inside(t):
        return ends[0] < t < ends[1]

    with pytest.warns(IntegrationWarning, match="unsure"):
        law.expect(inside)
    assert law.expect(inside, points=ends) == pytest.approx(law.prob(*ends), rel=1e-6)
