import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import scipy_circular as sc

SUMMARIES = [
    sc.circmean,
    sc.circvar,
    sc.circstd,
    sc.circmedian,
    sc.mean_resultant_length,
    sc.trig_moment,
]
WINDOWS = [(0, 2 * np.pi), (-np.pi, np.pi), (0, 360), (-180, 180), (1, 13)]


def test_known_values():
    assert sc.circstd([1 - 1e-8, 1, 1 + 1e-8]) == pytest.approx(8.164965805e-9, rel=1e-9, abs=0)
    assert sc.circmean([350, 10], high=360) == 0
    assert 0 <= sc.circmean(np.radians([350, 10])) < 1e-15
    assert_allclose(sc.circvar([0, 30, 90], high=360), 0.2019432763428907, rtol=1e-14)
    assert_allclose(sc.circstd([0, 30, 90], 360, normalize=True), 0.6716779016485124, rtol=1e-14)
    assert sc.circmedian([350, 355, 5, 20, 40], high=360) == 5


def test_sea_stars(real_data):
    stars = real_data("sea_stars").direction_deg
    assert round(sc.circmean(stars, high=360), 2) == 3.10
    assert round(sc.mean_resultant_length(stars, high=360), 2) == 0.83


@pytest.mark.parametrize("name", ["circmean", "circvar", "circstd"])
@pytest.mark.parametrize(("low", "high"), WINDOWS)
@pytest.mark.parametrize("axis", [None, 0, -1, (0, 2), (0, 1, 2)])
@pytest.mark.parametrize("keepdims", [False, True])
def test_agrees_with_scipy(name, low, high, axis, keepdims):
    x = np.random.default_rng(0).uniform(low, high, (4, 3, 5))
    ours, theirs = (getattr(m, name)(x, high, low, axis, keepdims=keepdims) for m in (sc, stats))
    assert np.shape(ours) == np.shape(theirs)
    assert_allclose(ours, theirs, rtol=1e-11)


@pytest.mark.parametrize("shape", [(3000, 20), (2, 40_000)])
@pytest.mark.parametrize("weighted", [False, True])
def test_batches_larger_than_a_block(shape, weighted):
    rng = np.random.default_rng(5)
    x = rng.vonmises(rng.uniform(-3, 3, (shape[0], 1)), np.c_[np.resize([1, 500], shape[0])], shape)
    weights = rng.random(shape) if weighted else None
    expected = 1 - abs(np.average(np.exp(1j * x), axis=1, weights=weights))
    assert_allclose(sc.circvar(x, axis=1, weights=weights), expected, atol=1e-14, rtol=0)


@pytest.mark.parametrize(("high", "centre"), [(2 * np.pi, 5.0), (360, 200.0), (24, 0.0)])
@pytest.mark.parametrize("spread", [1e-2, 1e-6, 1e-11])
def test_tiny_spreads_keep_their_digits(high, centre, spread):
    x = centre + spread * np.random.default_rng(1).normal(size=9)
    with mp.workdps(60):
        unit = 1 if high == 2 * np.pi else 2 * mp.pi / high
        length = abs(mp.fsum(mp.expj(mp.mpf(value) * unit) for value in x)) / len(x)
        variance, deviation = float(1 - length), float(mp.sqrt(-2 * mp.log(length)) / unit)
    assert_allclose(sc.circvar(x, high), variance, rtol=1e-12)
    assert_allclose(sc.circstd(x, high), deviation, rtol=1e-12)


@pytest.mark.parametrize(
    ("x", "high"),
    [
        ([10, 100, 190, 280], 360),
        (np.float32([0.1, 0.1 + np.pi]), 2 * np.pi),
        (np.arange(1000) * (2 * np.pi / 1000) + 2000 * np.pi, 2 * np.pi),
    ],
)
def test_balanced_angles_have_no_direction(x, high):
    for summary in sc.circmean, sc.circmedian:
        with pytest.warns(RuntimeWarning, match="no mean direction|no median"):
            assert np.isnan(summary(x, high))
    assert (sc.circvar(x, high), sc.circstd(x, high)) == (1, np.inf)


def test_a_faint_direction_is_still_a_direction():
    assert_allclose(sc.circmean([0, 180 - 1e-7], high=360), 90, rtol=1e-5)


@pytest.mark.parametrize("summary", SUMMARIES)
def test_weights_masks_and_gaps_mean_repetition(summary):
    x, counts = np.array([350.0, 20, 100, 5, 310]), np.array([3, 1, 0, 2, 1])
    expected = summary(np.repeat(x, counts), high=360)
    for weights in counts, counts * 1e-300, counts * 5e307, pd.Series(counts):
        assert_allclose(summary(x, high=360, weights=weights), expected, rtol=1e-13)
    gappy = np.append(np.repeat(x, counts), np.nan)
    for data in gappy, np.ma.masked_invalid(gappy), pd.Series(gappy, dtype="Float64"):
        assert_allclose(summary(data, high=360, nan_policy="omit"), expected, rtol=1e-13)
    assert np.isnan(summary(gappy, high=360))


@pytest.mark.parametrize("summary", SUMMARIES)
def test_slices_are_summarised_one_by_one(summary):
    x = np.random.default_rng(2).vonmises(3, 2, (7, 4))
    x[0, 1] = x[:, 2] = np.nan
    before = x.copy()
    assert_array_equal(np.isnan(summary(pd.DataFrame(x), axis=0)), [False, True, True, False])
    with pytest.warns(RuntimeWarning, match="1 of 4 slices .*no angle is left"):
        result = summary(x, axis=0, nan_policy="omit", keepdims=True)
    assert_allclose(result, [[summary(x[:, 0]), summary(x[1:, 1]), np.nan, summary(x[:, 3])]])
    assert_array_equal(x, before)


@pytest.mark.parametrize("summary", SUMMARIES)
@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([1, np.inf], {}, "infinite"),
        ([1, np.nan], {"nan_policy": "raise"}, "NaN"),
        ([1, 2], {"nan_policy": "skip"}, "'omit'"),
        ([1, 2], {"weights": [1, 2, 3]}, "one weight for each"),
        ([1, 2], {"high": 0}, "low < high"),
    ],
)
def test_bad_input(summary, x, options, message):
    with pytest.raises(ValueError, match=message):
        summary(x, **options)


def test_degrees_taken_for_radians_draw_a_warning():
    with pytest.warns(UserWarning, match="high=360") as caught:
        sc.circmean([10, 350, 200])
    assert caught[0].filename == __file__


@pytest.mark.parametrize("p", [-2, 0, 1, 3])
def test_trig_moment(p):
    x = np.random.default_rng(3).uniform(1, 13, 20)
    expected = np.exp(1j * p * x * np.pi / 6).mean()
    assert_allclose(sc.trig_moment(x, p, low=1, high=13), expected, atol=1e-14)
    with pytest.raises(ValueError, match="whole number"):
        sc.trig_moment(x / 3, p + 0.5)


@given(st.lists(st.integers(0, 23), min_size=1, max_size=12), st.integers(0, 23))
@pytest.mark.filterwarnings("ignore:several directions")
def test_median_is_a_best_direction_in_any_unit_and_rotation(hours, turn):
    hours = np.array(hours)

    def total_distance(direction):
        return abs(sc.wrap(np.subtract.outer(direction, hours), -12, 12)).sum(axis=-1)

    totals = total_distance(np.arange(0, 24, 0.5))
    median = sc.circmedian(hours, high=24)
    turned = sc.circmedian((hours + turn) % 24 * np.pi / 12) * 12 / np.pi
    if np.isnan(median):
        assert np.isnan(turned)
        assert np.count_nonzero(totals == totals.min()) > 1
    else:
        assert total_distance(median) == totals.min()
        assert abs(sc.wrap(turned - turn - median, -12, 12)) < 1e-12


def test_median_ties():
    assert sc.circmedian([340, 350, 20, 50], high=360) == 5
    assert sc.circmedian([170, 200], high=360) == 185
    # 0 and 100 tie, with worse directions between them; the mean is nearer to 0.
    x = [0, 0, 100, 100, 230]
    assert sc.circmedian([*x, 320, 120], high=360) in (0, 100)
    with pytest.warns(RuntimeWarning, match="no median"):
        assert np.isnan(sc.circmedian(x, high=360))


def test_median_of_many_close_angles_is_the_ordinary_one():
    x = 1 + 1e-9 * np.random.default_rng(4).normal(size=100_001)
    assert sc.circmedian(x) == np.median(x)


def test_the_median_of_copies_that_differ_by_rounding():
    x = [372.3, 12.3, 12.3, 282.3, 192.3, 282.3, 372.3, 147.3, 147.3]
    assert_allclose(sc.circmedian(x, high=360), 12.3)
    assert_allclose(sc.circmedian([-0.1, 359.9, 359.9, 179.9, 179.9], high=360), 359.9)
