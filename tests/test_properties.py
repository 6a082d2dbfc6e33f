"""Properties of every circular family, over windows, directions and concentrations."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import scipy_circular as sc
from scipy_circular import testing

from .families import each_family, each_shaped_family, gap

CHECKS = [
    testing.check_normalisation,
    testing.check_periodicity,
    testing.check_cdf,
    testing.check_quantiles,
    partial(testing.check_draws, size=10_000),
]
NAMES = ["normalisation", "periodicity", "cdf", "quantiles", "draws"]


@each_family
@pytest.mark.parametrize("check", CHECKS, ids=NAMES)
@pytest.mark.parametrize("extreme", [False, True])
@given(data=st.data())
def test_law(family, check, extreme, data):
    check(data.draw(testing.circular_laws(family, extreme=extreme)))


@each_family
@pytest.mark.parametrize("extreme", [False, True])
@settings(max_examples=settings().max_examples // 6)
@given(data=st.data())
def test_derived_quantities_match_the_density(family, extreme, data):
    law = data.draw(testing.circular_laws(family, extreme=extreme))
    for name in ("logs", "complements", "boxes", "moments", "entropy"):
        getattr(testing, f"check_{name}")(law)


@pytest.mark.parametrize("extreme", [False, True])
@settings(max_examples=settings().max_examples // 3)
@given(data=st.data(), window=testing.windows(), share=st.floats(0.05, 0.95))
def test_a_mixture_obeys_every_law(extreme, data, window, share):
    parts = [data.draw(testing.circular_laws(extreme=extreme, window=window)) for _ in range(2)]
    law = sc.mixture(parts, weights=[share, 1 - share])
    for check in [*CHECKS, testing.check_logs, testing.check_complements, testing.check_boxes]:
        check(law)


@pytest.mark.parametrize("law", [sc.kato_jones(0.5, 0, 0), sc.circcauchy(0.3)], ids=repr)
def test_the_top_of_a_window_whose_ends_round_apart(law):
    low, high = 0.006081053474399481, 1.0060810534743996
    law = law.on(low, high) + low
    assert (law.cdf(high), law.sf(high)) == (1, 0)
    near = high + np.spacing(high) * np.array([-2, -1, 1, 2])
    assert_allclose(law.cdf(near), 1, 1e-14)


@pytest.mark.parametrize(
    "window", [(15.655308586717949, 21.013275161851364), (-1.6913900892564555, -0.689084851178556)]
)
@pytest.mark.parametrize("rho", [0.0, 0.875])
def test_a_mode_on_the_seam_of_a_window_far_from_zero(window, rho):
    law = sc.kato_jones.on(*window)(0.5, rho, 0.0, loc=window[0])
    testing.check_quantiles(law)
    testing.check_cdf(law)


def test_quantiles_of_a_peak_on_a_flat_floor():
    """From the floor, Newton's step returns exactly to the first guess."""
    parts = [sc.circuniform.on(0, 1)(), sc.vonmises.on(0, 1)(27.0, 0.375)]
    law, q = sc.mixture(parts, weights=[0.625, 0.375]), np.linspace(0.27, 0.29, 41)
    assert_allclose(law.cdf(law.ppf(q)), q, rtol=1e-12)
    testing.check_quantiles(law)


@each_family
@given(data=st.data())
def test_rotation_moves_everything(family, data):
    law = data.draw(testing.circular_laws(family))
    low, high = law.support()
    turn, a = (data.draw(testing.angles(low, high, turns=2)) for _ in range(2))
    b = a + (high - low) * data.draw(st.floats(0.01, 0.99))
    turned = law.dist(*law.args, loc=law.kwds["loc"] + turn)
    assert_allclose(turned.pdf(a + turn), law.pdf(a), rtol=1e-10)
    assert_allclose(turned.prob(a + turn, b + turn), law.prob(a, b), rtol=1e-10)
    assert_allclose(
        turned.interval(0.8), np.add(law.interval(0.8), turn), atol=1e-13 * (high - low)
    )
    phase = np.exp(2j * np.pi * turn / (high - low))
    assert_allclose(turned.trig_moment(2), law.trig_moment(2) * phase**2, atol=1e-12)


@each_family
@given(data=st.data(), window=testing.windows(), q=st.floats(0.01, 0.99))
def test_change_of_unit(family, data, window, q):
    law = data.draw(testing.circular_laws(family))
    low, high = law.support()
    factor = (window[1] - window[0]) / (high - low)
    a = data.draw(testing.angles(low, high))
    b = a + q * (high - low)
    scaled = law.dist(*law.args, loc=law.kwds["loc"] * factor, scale=factor)
    for other in law.on(*window), scaled, scaled.on(*window):
        assert_allclose(other.pdf(a * factor) * factor, law.pdf(a), rtol=1e-9)
        assert_allclose(other.prob(a * factor, b * factor), law.prob(a, b), rtol=1e-9)
        assert_allclose(other.std() / factor, law.std(), rtol=1e-12)
        assert_allclose(other.circstd() / factor, law.circstd(), rtol=1e-12)
        assert_allclose(other.entropy() - np.log(factor), law.entropy(), atol=1e-12)
    assert_allclose(scaled.support(), (low * factor, high * factor))
    assert_allclose(law.cdf(scaled.ppf(q) / factor), q, atol=1e-11)


@each_shaped_family
@pytest.mark.parametrize("fixed", [None, "floc", "f0"])
@given(data=st.data(), window=testing.windows())
def test_no_nearby_parameter_beats_a_fit(family, fixed, data, window):
    x = data.draw(testing.samples(*window))
    law = data.draw(testing.circular_laws(family, window=window))
    options = {} if fixed is None else {fixed: law.mean() if fixed == "floc" else law.args[0]}
    shape, loc, _ = law.dist.fit(x, **options)
    best = law.dist.logpdf(x, shape, loc).mean()
    reach = law.dist.interval(0.5, shape)[1]
    steps = np.array([-1e-1, -1e-3, -1e-5, 0, 1e-5, 1e-3, 1e-1])
    shapes = shape * (1 + steps * (fixed != "f0"))
    locs = loc + reach * steps * (fixed != "floc")
    rivals = law.dist.logpdf(x, shapes[:, None, None], locs[:, None]).mean(axis=-1)
    assert np.nanmax(rivals) <= best + 1e-11 * max(1, abs(best))
    assert law.dist.logpdf(x, *law.args, law.mean()).mean() <= best + 1e-11 * max(1, abs(best))


@each_shaped_family
@pytest.mark.parametrize("method", ["MLE", "MM"])
@given(data=st.data(), window=testing.windows(), turn=testing.angles(turns=0))
def test_fits_follow_rotation_and_unit(family, method, data, window, turn):
    seed = data.draw(st.integers(0, 10_000))
    x = family.rvs(0.7, size=20, random_state=seed)
    factor = (window[1] - window[0]) / (2 * np.pi)
    moved = family.on(*window)
    first = family(*family.fit(x, method=method))
    second = moved(*moved.fit(moved.wrap((x + turn) * factor), method=method))
    assert window[0] <= second.mean() < window[1]
    assert gap(second.mean() / factor, first.mean() + turn) < 1e-7
    assert_allclose(second.circvar(), first.circvar(), rtol=1e-8)
