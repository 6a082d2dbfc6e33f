"""The grid that data lie on is found however they were stored, and only if there is one."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import scipy_circular as sc
from scipy_circular._core.data.dataset import read
from scipy_circular._core.window import Window

VM = sc.vonmises.on(0, 360)
TAU = 2 * np.pi


def rounded(x, step):
    return np.round(x / step) * step


def heaped(x, share, step=10):
    return np.where(np.arange(len(x)) < share * len(x), rounded(x, step), x.round())


def grid_of(x, period=360.0, weights=None):
    data = read(x, [Window(0.0, period) if period else None], weights).rounded(always=True)
    return data.grids[0] if data.grids else None


@pytest.mark.parametrize(("kappa", "size"), [(0.5, 40), (20, 40), (0.5, 3000), (20, 3000)])
@pytest.mark.parametrize(
    ("store", "period", "step", "origin"),
    [
        (lambda x: x.round().astype(int), 360, 1, 0),
        (lambda x: x.round(1), 360, 0.1, 0),
        (lambda x: rounded(x, 45), 360, 45, 0),
        (lambda x: np.append(rounded(x, 45), 12), 360, 45, 0),
        (lambda x: 20 * (x // 20) + 10, 360, 20, 10),
        (lambda x: rounded(x - 3, 10) + 3, 360, 10, 3),
        (lambda x: rounded(x, 360 / 35), 360, 360 / 35, 0),
        (lambda x: rounded(x, 22.5).round(), 360, 22.5, 0),
        (lambda x: np.floor(rounded(x, 22.5) + 0.5), 360, 22.5, 0),
        (lambda x: heaped(x, 0.7), 360, 10, 0),
        (lambda x: np.round(x * 4) / 60, 24, 1 / 60, 0),
        (lambda x: np.radians(x).round(1), TAU, 0.1, 0),
        (lambda x: np.radians(x.round(-1)), TAU, TAU / 36, 0),
        (lambda x: np.radians(x.round(-1)).astype(np.float32), TAU, TAU / 36, 0),
        (lambda x: np.radians(x.round(-1)).round(4), TAU, TAU / 36, 0),
        (lambda x: np.radians(x.round(-1)).round(2), TAU, TAU / 36, 0),
        (lambda x: np.radians(x.round(-1)).astype(np.float16), TAU, TAU / 36, 0),
        (lambda x: np.radians(x.round(-1)).astype(np.float16).astype(float), TAU, TAU / 36, 0),
        (lambda x: x.round().astype(np.float16), 360, 1, 0),
        (lambda x: x.round(-1) * 3.14 / 180, TAU, TAU / 36, 0),
        (lambda x: x.round() * 3.14 / 180, TAU, TAU / 360, 0),
        (lambda x: x.round(-1) / 57.3, TAU, TAU / 36, 0),
    ],
)
def test_grids_are_found(store, period, step, origin, kappa, size):
    grid = grid_of(store(VM.rvs(kappa, loc=345, size=size, random_state=6)), float(period))
    assert_allclose(grid.step, step)
    assert_allclose(sc.wrap(grid.origin - origin, -step / 2, step / 2), 0, atol=1e-9)


@pytest.mark.parametrize(
    ("store", "step"),
    [
        (lambda x: rounded(rounded(x, 22.5), 10), 22.5),
        (lambda x: heaped(x, 0.1), 10),
        (lambda x: heaped(x, 0.5, 45), 45),
        (lambda x: np.append(x[1000:], rounded(x[:1000], 10)), 10),
        (lambda x: np.where(rounded(x, 10) % 360 == 0, 359, rounded(x, 10)), 10),
    ],
)
def test_grids_that_take_many_rows_to_see(store, step):
    assert grid_of(store(VM.rvs(2, loc=355, size=3000, random_state=6))).step == step


@pytest.mark.parametrize("weights", [[530, 1340, 130], [26.5, 67.0, 6.5]])
def test_a_table_of_three_compass_points(weights):
    assert grid_of([315, 0, 45], weights=weights).step == 45
    assert grid_of([338, 0, 22], weights=weights).step == 22.5


def test_columns_on_the_line():
    speeds = 6 * np.random.default_rng(0).weibull(2, 2000)
    assert grid_of(speeds, 0) is None
    assert grid_of(rounded(speeds, 0.5), 0).step == 0.5
    knots = rounded(speeds, 0.5144)
    assert_allclose(grid_of(knots, 0).step, 0.5144)
    assert_allclose(grid_of(knots.round(1), 0).step, 0.5144, rtol=0.01)
    for stored in speeds.round(1), knots.round(1):
        assert grid_of(stored, 0).rounded(np.zeros(1)) == 0


@pytest.mark.parametrize("kappa", [0.1, 8, 1e4, 1e12])
@pytest.mark.parametrize("size", [2, 3, 5, 30, 3000])
def test_continuous_data_have_no_grid(kappa, size):
    rng = np.random.default_rng(0)
    for _ in range(10):
        x = VM.rvs(kappa, loc=rng.uniform(20, 340), size=size, random_state=rng)
        for sample in x, rng.choice(x, 500), x.astype(np.float32):
            assert grid_of(sample) is None


@pytest.mark.parametrize(("modes", "kappa", "step"), [(3, 30, 10), (2, 15, 45), (4, 3000, 1)])
def test_narrow_modes_are_not_heaps(modes, kappa, step):
    x = VM.rvs(kappa, size=2400, random_state=0) + np.arange(2400) % modes * 360 / modes
    assert grid_of(rounded(x, step) % 360).step == step


def test_nearly_all_at_one_compass_point():
    assert grid_of([0, 315], weights=[39, 1]).step == 45


def test_a_few_heaps_on_a_narrow_peak():
    for loc in range(10):
        assert grid_of(heaped(VM.rvs(20, loc, size=3000, random_state=loc), 0.1)).step == 10


def test_a_few_whole_degrees_are_not_a_coarse_grid():
    assert grid_of([10, 50, 130]).step == 1


def test_a_grid_that_is_coarse_only_for_a_ridge():
    pair = sc.kato_pewsey.on(0, 360)
    x = pair((350, 20), (0.1, 0.1), 0.93).rvs(300, random_state=0)
    coarse = sc.estimate(pair, rounded(x, 10))
    assert "rounded to" in str(coarse)
    assert_allclose(coarse.params.rho, 0.93, atol=2 * coarse.stderr.rho)


def test_the_estimate_allows_for_compass_points():
    x = rounded(VM.rvs(8, loc=350, size=2000, random_state=1), 45) % 360
    values, counts = np.unique(x, return_counts=True)
    fits = sc.estimate(VM, x), sc.estimate(VM, values, weights=counts), sc.estimate(VM, [*x, 12])
    assert_allclose([fit.params.kappa for fit in fits], 8.27, atol=0.02)
    whole = rounded(VM.rvs(20, loc=350, size=2000, random_state=1), 22.5).round()
    for resolution in "auto", 22.5:
        assert_allclose(sc.estimate(VM, whole, resolution=resolution).params.kappa, 20, atol=1)
        assert (
            sc.goodness_of_fit(VM, whole, resolution=resolution, n_resamples=99, rng=0).pvalue
            > 0.05
        )


@pytest.mark.parametrize(
    ("name", "column", "period", "step"),
    [
        ("ants", "direction_deg", 360, 10),
        ("marylebone_wind_hourly", "direction_deg", 360, 10),
        # The buoy's vane has 128 positions, which the archive cut to whole degrees.
        ("galicia_buoy_wind_hourly", "direction_deg", 360, 360 / 128),
        ("mallards_grouped", "direction_deg", 360, 20),
        ("tim8", "phi_rad", TAU, TAU / 3600),
        ("santabarbara", "A_rad", TAU, 0),
        ("elk", "angle_rad", TAU, 0),
    ],
)
def test_real_columns(real_data, name, column, period, step):
    grid = grid_of(real_data(name)[column].dropna(), float(period))
    assert_allclose(grid.step if grid else 0, step)


@pytest.mark.parametrize("step", [10, 22.5, 45])
@pytest.mark.parametrize(
    "store",
    [
        lambda x: x.astype(np.float32).astype(float),
        lambda x: x.round(8),
        lambda x: np.char.mod("%g", x).astype(float),
        lambda x: x / np.pi * 3.14159,
    ],
    ids=["float32", "8 decimals", "%g", "short pi"],
)
def test_doubles_that_have_lost_their_last_digits(store, step):
    x = VM.rvs(8, loc=350, size=500, random_state=1)
    assert_allclose(grid_of(store(np.radians(rounded(x, step))), TAU).step, np.radians(step))
    assert_allclose(grid_of(np.degrees(store(np.radians(rounded(x, step))))).step, step)
