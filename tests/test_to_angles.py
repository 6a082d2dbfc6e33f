"""Numbers with codes, compass points and times become the right angles."""

import datetime as dt
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

import scipy_circular as sc

ROME = ZoneInfo("Europe/Rome")
# Either side of the change to summer time.
STAMPS = [dt.datetime(2024, 3, 30, 7, 30), dt.datetime(2024, 3, 31, 23), None]
ZONED = [stamp and stamp.replace(tzinfo=ROME) for stamp in STAMPS]
POLARS_ZONED = pl.Series(STAMPS).dt.replace_time_zone("Europe/Rome")
DURATIONS = [dt.timedelta(hours=31.5), dt.timedelta(hours=-1), None]
TIMES = [dt.time(7, 30), dt.time(23), None]


@pytest.mark.parametrize("kind", [list, np.array, np.float32, pd.Series, pl.Series])
def test_codes_are_matched_before_wrapping(kind):
    values = kind([90.0, 360.0, 0.0, -10.0, -999.9, 9.96921e36, nan])
    angles = sc.to_angles(values, high=360, missing=[0, "-999.9", 9.96921e36])
    assert_array_equal(angles, [90, 0, nan, 350, nan, nan, nan])
    assert values[2] == 0


def test_text_and_numbers_may_be_mixed():
    values = [" 22.5", "n", 0, "0.0", " CALM ", "", None, pd.NA, Decimal(5), b"E", "−90"]
    angles = sc.to_angles(values, high=360, missing=[0, "calm"])
    assert_array_equal(angles, [22.5, 0, nan, nan, nan, nan, nan, nan, 5, 90, 270])


def test_all_32_points():
    quarter = "{a} {a}b{b} {a}{m} {m}b{a} {m} {m}b{b} {b}{m} {b}b{a} "
    corners = [("N", "NE", "E"), ("E", "SE", "S"), ("S", "SW", "W"), ("W", "NW", "N")]
    names = "".join(quarter.format(a=a, m=m, b=b) for a, m, b in corners).split()
    assert_array_equal(sc.to_angles(names, high=360), np.arange(32) * 11.25)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_a_series_keeps_its_labels(dtype):
    points = pd.Series(["West", None, "north-east by north"], [7, 5, 3], dtype, name="wind")
    expected = pd.Series([-90, nan, 33.75], [7, 5, 3], name="wind")
    pd.testing.assert_series_equal(sc.to_angles(points, low=-180, high=180), expected)


def test_shapes_and_masks():
    assert sc.to_angles("S") == np.pi
    assert sc.to_angles([]).shape == (0,)
    rows = [[10, 20], np.ma.masked_equal([30, -999], -999), np.ma.masked_equal(["?", "E"], "?")]
    assert_array_equal(sc.to_angles(rows, high=360), [[10, 20], [30, nan], [nan, 90]])
    assert_array_equal(sc.to_angles([1, np.ma.masked]), [1, nan])


@pytest.mark.parametrize(
    "values",
    [
        *(
            kind(values)
            for values in (STAMPS, DURATIONS, TIMES)
            for kind in (list, pd.Series, pd.Index, pl.Series)
        ),
        np.array(STAMPS, "datetime64[m]"),
        list(np.array(STAMPS, "datetime64[ns]")),
        list(np.array(DURATIONS, "timedelta64[s]")),
        *(kind(ZONED) for kind in (list, pd.Series, pd.Index)),
        POLARS_ZONED,
        list(pd.Series(ZONED)),
        pd.Series(ZONED, dtype="category"),
        ["7:30", "23:00:00", ""],
        ["1931-03-30T07:30+02:00", "2024-03-31 23:00", ""],
    ],
)
def test_times_are_read_on_the_local_clock(values):
    assert_array_equal(sc.to_angles(values, high=24), [7.5, 23, nan])


@pytest.mark.parametrize(("table", "times"), [(pd.DataFrame, ZONED), (pl.DataFrame, POLARS_ZONED)])
def test_each_column_of_a_table_has_its_own_type(table, times):
    angles = sc.to_angles(table({"time": times, "wind": ["E", "S", None]}), high=24)
    assert_array_equal(angles, [[7.5, 6], [23, 12], [nan, nan]])


def test_weeks_and_years_agree_with_the_calendar():
    stamps = pd.date_range("1967-12-25", "1973-01-05", freq="31h")
    day = stamps.hour / 24
    assert_allclose(sc.to_angles(stamps, high=7, cycle="week"), stamps.day_of_week + day)
    share = (stamps.day_of_year - 1 + day) / (365 + stamps.is_leap_year)
    assert_allclose(sc.to_angles(stamps, high=1, cycle="year"), share)
    assert_array_equal(sc.to_angles(["2024-07-02", None], high=360, cycle="year"), [180, nan])
    assert np.isnan(sc.to_angles(np.datetime64("NaT", "D"), cycle="year"))


def test_half_a_step_undoes_the_cut_of_whole_hours():
    clock = sc.vonmises.on(0, 24)
    hours = np.floor(clock.ppf((np.arange(2000) + 0.5) / 2000, 6, loc=23.2))
    fit = sc.estimate(clock, sc.to_angles(hours, high=24) + 0.5, resolution="auto")
    assert_allclose(fit.params[:2], (6, 23.2), atol=0.03)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (["N", "VRB", "Calm", "VRB"], {}, "'VRB', 'Calm' as.*missing="),
        (list("abcdfgh"), {}, "'f' and 2 more"),
        (["01/02/2024", "25:00"], {}, "'01/02/2024', '25:00'"),
        ([80, 90, 999, -999], {"high": 360, "missing": -999}, "hold 999 "),
        (["80", "E", "-9999"], {"high": 360}, "-9999"),
        ([0] * 60 + [*range(10, 361, 10)] * 3, {"high": 360}, "calms"),
        ([True], {}, "True"),
        ([np.inf], {}, "inf is no angle"),
        ([dt.date(2024, 1, 1)], {}, "cycle='year'"),
        (TIMES, {"cycle": "week"}, "07:30:00 has no date"),
        (DURATIONS, {"cycle": "year"}, "start date"),
        ([1], {"cycle": "month"}, "'month'"),
        ([1], {"high": 0}, "low < high"),
    ],
)
def test_mistakes_are_named(values, options, message):
    with pytest.raises(ValueError, match=message):
        sc.to_angles(values, **options)


def test_degrees_are_not_wrapped_as_radians_in_silence():
    with pytest.warns(UserWarning, match="high=360") as caught:
        sc.to_angles([10, 350, 200])
    assert caught[0].filename == __file__


def test_a_whole_turn_in_float32_is_north():
    assert_array_equal(sc.to_angles(np.float32([0, 2 * np.pi, 1])), [0, 0, 1])


def test_a_grid_in_float32_is_still_found():
    x = sc.vonmises.rvs(8, loc=-0.2, size=2000, random_state=1)
    points = np.float32((x / (np.pi / 4)).round() * (np.pi / 4))
    assert sc.estimate(sc.vonmises, sc.to_angles(points)).resolution == pytest.approx(np.pi / 4)
