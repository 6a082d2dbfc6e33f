"""Möbius maps, against the complex formula in mpmath."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

import scipy_circular as sc
from scipy_circular import testing

from .families import gap
from .oracle import mp

PI = np.pi


def exact(m, z):
    beta = mp.mpc(m.beta)
    return mp.expj(m.rotation) * (z + beta) / (beta.conjugate() * z + 1)


@given(m=testing.mobius_maps(extreme=True), x=testing.angles(turns=2))
def test_against_mpmath(m, x):
    def image(angle):
        return exact(m, mp.expj(angle))

    slope = float(abs(mp.diff(image, x)))
    # An ulp of beta moves the image as much as an ulp of the angle, times this.
    leverage = 1 + slope + 1 / float(abs(mp.conj(m.beta) * mp.expj(x) + 1))
    assert -PI <= m(x) < PI
    assert float(abs(mp.expj(m(x)) - image(x))) <= 5e-15 * leverage
    assert m.derivative(x) == pytest.approx(slope, rel=1e-14 / (1 - abs(m.beta)), abs=0)


def test_a_strong_map_keeps_relative_accuracy():
    m, x = sc.Mobius(beta=1 - 1e-14), [1e-200, 1e-5, 1.0, 3.0, 3.14159]
    with mp.workdps(300):
        expected = [float(mp.arg(exact(m, mp.expj(value)))) for value in x]
    assert_allclose(m(x), expected, rtol=1e-14)
    assert_allclose(m.inverse()(expected)[:4], x[:4], rtol=1e-14)


@given(a=testing.mobius_maps(), b=testing.mobius_maps(), x=testing.samples(distinct=False))
def test_group_laws(a, b, x):
    assert gap((a @ b)(x), a(b(x))).max() < 1e-12
    assert gap(a.inverse()(a(x)), x).max() < 1e-12
    assert abs((a @ a.inverse()).beta) < 1e-14
    assert_allclose((a @ b).derivative(x), a.derivative(b(x)) * b.derivative(x), rtol=1e-11)
    assert_allclose(
        (a @ b).map_point(0.3 - 0.4j), complex(exact(a, exact(b, 0.3 - 0.4j))), atol=1e-13
    )


def test_composition_keeps_what_beta_cannot_hold():
    m = sc.Mobius(beta=1 - 1e-7)
    assert (m @ m)(1.0) == pytest.approx(m(m(1.0)), rel=1e-14, abs=0)
    with pytest.raises(ValueError, match="rounds to 1"):
        m @ m @ m


@given(m=testing.mobius_maps(), window=testing.windows(), x=testing.samples())
def test_units_and_shapes(m, window, x):
    period = window[1] - window[0]
    y = m.on(*window)(np.tile(x * period / (2 * PI), (2, 1)))
    assert y.shape == (2, x.size)
    assert np.all((window[0] <= y) & (y < window[1]))
    assert gap(y * 2 * PI / period, m(x)).max() < 1e-12


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sc.Mobius(beta=1), r"\|beta\| < 1, not 1"),
        (lambda: sc.Mobius(beta=0.8 + 0.8j), r"0.8\+0.8j"),
        (lambda: sc.Mobius(beta=np.nan), "nan"),
        (lambda: sc.Mobius(np.inf), "inf"),
        (lambda: sc.Mobius().map_point(2.5), "call the map"),
        (lambda: sc.Mobius() @ sc.Mobius().on(0, 360), "units differ"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@given(m=testing.mobius_maps(), x=testing.samples(min_size=5))
def test_the_cauchy_fit_is_equivariant(m, x):
    before, after = (sc.circcauchy(*sc.circcauchy.fit(data)).phi for data in (x, m(x)))
    assert abs(after - m.map_point(before)) < 1e-6 * (1 - abs(after))


@pytest.mark.parametrize(("n", "power"), [(3, 3), (4, 2)])
@given(x=testing.samples(min_size=4, max_size=4))
def test_mccullaghs_small_samples(n, power, x):
    """Seen from the estimate, three points are 120 degrees apart, and four are antipodal pairs."""
    z, phi = np.exp(1j * np.sort(x[:n])), sc.circcauchy(*sc.circcauchy.fit(x[:n])).phi
    w = (z - phi) / (1 - np.conj(phi) * z)
    assert_allclose(np.roll(w, 2 - n) / w, np.exp(2j * PI / power), atol=1e-7)
