"""Gaps, masks, weights and precision, which every function reads alike."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import scipy_circular as sc

VM = sc.vonmises.on(0, 360)
NAN = np.nan
SLICED = {
    "circmean": sc.circmean,
    "circvar": sc.circvar,
    "circstd": sc.circstd,
    "circmedian": sc.circmedian,
    "mean_resultant_length": sc.mean_resultant_length,
    "trig_moment": sc.trig_moment,
    "rayleigh_test": lambda x, **options: sc.rayleigh_test(x, **options).pvalue,
    "circcorr": lambda x, **options: sc.circcorr(x, x, **options),
    "canonical": lambda x, **options: sc.circcorr(x, x, "jupp-mardia", **options),
    "sines": lambda x, **options: sc.circcorr(x, x, "jammalamadaka-sarma", **options),
}
WHOLE = SLICED | {"independence": lambda x, **options: sc.independence_test(x, x, **options).pvalue}
SLICED["fit"] = lambda x, **options: sc.vonmises.fit(x, **options)[0]


@pytest.mark.parametrize("function", WHOLE.values(), ids=WHOLE)
@pytest.mark.parametrize("x", [[], [NAN, NAN], np.ma.masked_all(3), np.empty((0, 4))])
def test_an_empty_sample_gives_nan_and_one_warning(function, x):
    with pytest.warns(RuntimeWarning, match="no angle is left") as caught:
        assert np.isnan(function(x, nan_policy="omit"))
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("function", SLICED.values(), ids=SLICED)
def test_empty_slices(function):
    x = np.array([[0.1, 0.5, 1.0, 0.7], [NAN] * 4])
    with pytest.warns(RuntimeWarning, match="1 of 2 slices"):
        found = function(x, axis=1, nan_policy="omit")
    assert_allclose(found, [function(x[0]), NAN])
    with pytest.warns(RuntimeWarning, match="3 of 3 slices"):
        assert_array_equal(np.isnan(function(np.empty((3, 0)), axis=1)), [True] * 3)
    assert function(np.empty((0, 5)), axis=1).shape == (0,)
    assert function(np.empty((2, 0, 0)), axis=2).shape == (2, 0)


def test_pairs_that_are_never_complete():
    with pytest.warns(RuntimeWarning, match="no angle is left"):
        assert np.isnan(sc.circcorr([1, NAN, 2], [NAN, 1, NAN], nan_policy="omit"))


def test_a_short_slice_does_not_stop_the_others():
    x = np.array([[0.1, 0.5, 1.0], [0.3, NAN, NAN]])
    for function in SLICED["rayleigh_test"], SLICED["circcorr"]:
        with pytest.warns(RuntimeWarning, match="1 of 2 slices .* at least"):
            assert_allclose(function(x, axis=1, nan_policy="omit"), [function(x[0]), NAN])


def test_resampling_over_a_missing_day():
    times = pd.to_datetime(["2024-01-01 01:00", "2024-01-01 02:00", "2024-01-03 05:00"])
    days = pd.Series([350.0, 20.0, 90.0], times).resample("D")
    with pytest.warns(RuntimeWarning, match="no angle is left"):
        assert_allclose(days.agg(lambda x: sc.circmean(x, high=360)), [5, NAN, 90])


def test_an_empty_dask_chunk():
    x = da.from_array(np.array([[350.0, 20.0], [80.0, 100.0]]), chunks=((1, 0, 1), (2,)))
    means = x.map_blocks(sc.circmean, high=360, axis=1, drop_axis=1, dtype=float)
    assert_allclose(means.compute(scheduler="synchronous"), [5, 90])


@pytest.mark.parametrize("last", [NAN, -999.0])
def test_the_weight_of_a_gap_is_ignored(last):
    options = {"weights": [1, 3, last], "nan_policy": "omit"}
    assert_allclose(sc.circmean([350, 10, NAN], high=360, **options), 5.038368773)
    assert_allclose(VM.fit([350, 10, NAN], **options)[1], 5.038368773)
    assert np.isnan(sc.circmean([350, 10, NAN], high=360, weights=[1, 3, last]))


def test_a_missing_weight_is_a_gap_only_if_gaps_are_omitted():
    options = {"high": 360, "weights": [1, 3, NAN]}
    assert_allclose(sc.circmean([350, 10, 90], nan_policy="omit", **options), 5.038368773)
    with pytest.raises(ValueError, match="weights must be finite"):
        sc.circmean([350, 10, 90], **options)


MASKED = np.ma.masked_equal([350, 10, 20, -999, -999], -999)


@pytest.mark.parametrize(
    "x",
    [
        da.from_array(MASKED, chunks=2, asarray=False),
        da.ma.masked_equal(da.from_array(MASKED.data, chunks=2), -999),
        list(MASKED),
        np.array(list(MASKED), dtype=object),
        [[350, 10, 20], np.ma.masked_equal([-999] * 3, -999)],
        [[np.array([350])], [[10]], [[20]], [MASKED[3:4]]],
        [[350, 10], (20, np.ma.masked)],
        [da.from_array(MASKED, chunks=2, asarray=False)],
    ],
    ids=range(8),
)
def test_masks_count_at_any_depth(x):
    expected = stats.circmean([350, 10, 20], high=360)
    assert_allclose([sc.circmean(x, high=360), VM.fit(x)[1]], expected)


def test_masked_rows_on_the_torus():
    x = sc.kato_pewsey((1, 2), (0.5, 0.5), 0.5).rvs(40, random_state=0)
    rows = [*x.tolist(), np.ma.masked_equal([1.0, -999.0], -999.0), [np.ma.masked, 2.0]]
    expected = sc.kato_pewsey.fit(x)[2]
    assert_allclose(sc.kato_pewsey.fit(rows)[2], expected)
    assert_allclose(sc.estimate(sc.kato_pewsey, rows).params.rho, expected)


def test_float32_copies_of_an_angle_are_ties():
    x = np.float32([0, 2 * np.pi, 0, 2 * np.pi, 1, 2])
    with pytest.raises(stats.FitError, match="half the weight"):
        sc.circcauchy.fit(x)
    with pytest.raises(stats.FitError, match="half the weight"):
        sc.estimate(sc.circcauchy, x, resolution=0)
    with pytest.raises(stats.FitError, match="identical"):
        sc.vonmises.fit(x[:4])


def test_a_table_has_the_precision_of_its_coarsest_column():
    first = sc.vonmises.rvs(1.0, size=50, random_state=0)
    table = pd.DataFrame({"a": first, "b": np.float32(first + 1)})
    with pytest.raises(stats.FitError, match="copy"):
        sc.kato_pewsey.fit(table)


def test_fits_and_summaries_agree_on_what_balances():
    x = np.float32(0.3 + np.arange(3) * 2 * np.pi / 3)
    assert sc.mean_resultant_length(x) == 0
    assert sc.vonmises.fit(x)[:2] == (0, 0)
