"""Fill codes, calms and wrong units are caught, and honest data pass."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import scipy_circular as sc
from scipy_circular import plot

VM, PAIR = sc.vonmises.on(0, 360), sc.kato_pewsey.on(0, 360)
WJ = sc.wehrly_johnson_copula


def paired(x):
    return np.column_stack([np.linspace(1.5, 300, len(x)), x])


TAKES_DATA = {
    "circmean": lambda x: sc.circmean(x, high=360),
    "circmedian": lambda x: sc.circmedian(x, high=360),
    "circstd": lambda x: sc.circstd([x, x], high=360, axis=1),
    "gaps": lambda x: sc.circvar(np.append(x, np.nan), high=360, nan_policy="omit"),
    "circcorr": lambda x: sc.circcorr(*paired(x).T, high=360),
    "rayleigh": lambda x: sc.rayleigh_test(x, high=360),
    "independence": lambda x: sc.independence_test(*paired(x).T, high=360),
    "fit": VM.fit,
    "fit_loc_scale": VM.fit_loc_scale,
    "estimate": lambda x: sc.estimate(VM, x),
    "slices": lambda x: sc.estimate(VM, [x, x], axis=1),
    "compare": lambda x: sc.compare(x, [VM]),
    "goodness": lambda x: sc.goodness_of_fit(VM, x),
    "torus": lambda x: PAIR.fit(paired(x)),
    "joint": lambda x: sc.torus_joint.fit(paired(x), WJ, VM),
    "joint estimate": lambda x: sc.estimate(sc.torus_joint, paired(x), WJ, VM),
    "rose": lambda x: plot.rose(x, high=360),
    "torus plot": lambda x: plot.torus(paired(x), high=360),
}


def station(step=10, kappa=2, loc=300, size=1000, calms=150):
    """Simulated wind, with north written 360 and calms 0."""
    x = np.round(VM.rvs(kappa, loc=loc, size=size, random_state=1) / step) * step
    return np.append(np.where(x == 0, 360, x), np.zeros(calms))


@pytest.mark.parametrize("function", TAKES_DATA.values(), ids=TAKES_DATA)
def test_every_function_refuses_codes_and_calms(function):
    with pytest.raises(ValueError, match=r"hold 999 .*to_angles\(.*missing=\[999\].*wrap"):
        function(np.array([80, 90, 100, 999, 999]))
    with pytest.raises(ValueError, match=r"calms.*to_angles\(.*missing=0.*wrap"):
        function(station())


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "code", [990, 999, 999.9, -999, -9999, 99999, -32768, -9.99e8, 1e15, 1e20, 9.96921e36]
)
@pytest.mark.parametrize(("low", "high"), [(0, 360), (-180, 180), (0, 24), (-np.pi, np.pi), (0, 1)])
def test_codes_in_any_window(code, low, high, dtype):
    x = np.append(low + (high - low) * np.array([0.1, 0.2, 0.9]), code).astype(dtype)
    with pytest.raises(ValueError, match="fill code") as caught:
        sc.circmean(x, high, low)
    assert f"{code:.7g}" in str(caught.value)
    declared = sc.to_angles(x, high=high, low=low, missing=[float(f"{code:.7g}")])
    expected = sc.circmean(x[:3], high, low)
    assert_allclose(sc.circmean(declared, high, low, nan_policy="omit"), expected, 1e-6)


@pytest.mark.parametrize(
    ("x", "high", "named"),
    [
        ([10, 200, -99], 360, "-99"),
        ([10, 200, 999, -999, 9999], 360, "-999, 999, 9999"),
        ([-999, -999], 360, "-999"),
        ([22, 23, 99], 24, "99"),
        ([100, 6000, 9999], 6400, "9999"),
        ([*range(0, 2000, 50), -9999], 360, "-9999"),
    ],
)
def test_other_codes(x, high, named):
    with pytest.raises(ValueError, match=f"hold {named} "):
        sc.circmean(x, high)


def test_a_code_on_the_line():
    x = paired(np.append(np.linspace(0.5, 12, 30), -999))
    with pytest.raises(ValueError, match="-999"):
        sc.torus_joint.fit(x, WJ, [VM, stats.norm])


@pytest.mark.parametrize(
    "x",
    [
        [10, 370, 725, -350],
        [10, 20, -99],
        np.arange(100, 1000),
        np.arange(-999, 0, 9),
        np.append(np.arange(0, 3000, 7), [999] * 5),
        np.ma.masked_equal([80, 90, 999], 999),
    ],
)
def test_angles_over_several_turns_pass(x):
    kept = np.ma.compressed(x)
    assert_allclose(sc.circvar(x, 360), stats.circvar(kept, 360))


def test_densities_take_any_number():
    assert_allclose(VM.pdf(999, 2), VM.pdf(279, 2))


@pytest.mark.parametrize(
    "x",
    [
        station(1),
        station(22.5, calms=250),
        station(10, loc=350, kappa=8, calms=300),
        station(10, loc=180, kappa=1, calms=40),
    ],
)
def test_calms_and_their_remedies(x):
    with pytest.raises(ValueError, match="calms"):
        VM.fit(x)
    with pytest.raises(ValueError, match="calms"):
        sc.circmean(np.radians(x).astype(np.float32))
    values, counts = np.unique(x, return_counts=True)
    with pytest.raises(ValueError, match="calms"):
        VM.fit(values, weights=counts)
    assert_allclose(
        VM.fit(sc.to_angles(x, high=360, missing=0), nan_policy="omit"), VM.fit(x[x > 0])
    )
    assert_allclose(sc.circvar(sc.wrap(x, 0, 360), 360), stats.circvar(x, 360))


def test_calms_in_a_short_record_of_northerly_wind():
    points = [0, 22.5, 45, 67.5, 112.5, 225, 270, 292.5, 315, 337.5, 360]
    with pytest.raises(ValueError, match="22 of the 152 values are exactly 0"):
        VM.fit(np.repeat(points, [22, 17, 6, 3, 1, 1, 9, 12, 27, 25, 29]))


def test_zeros_far_from_all_other_angles_get_a_warning():
    with pytest.warns(UserWarning, match="calms"):
        VM.fit(station(loc=180, kappa=5))


@pytest.mark.parametrize("step", [1, 10, 22.5, 45])
@pytest.mark.parametrize("loc", [0, 4, 20, 350])
def test_a_true_peak_at_north_passes(step, loc):
    cauchy = sc.circcauchy.on(0, 360)
    for law in *(VM(k, loc) for k in (1, 8, 200)), *(cauchy(xi, loc) for xi in (0.7, 0.9, 0.99)):
        x = np.round(law.rvs(3000, random_state=0) / step) * step
        assert_allclose(sc.circvar(x, 360), stats.circvar(x, 360), atol=1e-14)


def test_real_stations(real_data):
    for name in "marylebone_wind_hourly", "galicia_buoy_wind_hourly":
        x = real_data(name).direction_deg.dropna()
        assert_allclose(sc.circmean(x, 360), stats.circmean(x, 360))
    wind = real_data("marylebone_wind_hourly").dropna()
    with pytest.raises(ValueError, match="calms"):
        VM.fit(wind.direction_deg.where(wind.speed_m_per_s > 1.2, 0))


@pytest.mark.parametrize("loc", [1, 3, 6])
@pytest.mark.parametrize("name", ["circmean", "fit", "estimate", "compare"])
def test_radians_in_a_window_of_degrees(name, loc):
    x = sc.vonmises.rvs(8, loc=loc, size=100, random_state=0)
    for radians in x, x % (2 * np.pi):
        with pytest.warns(UserWarning, match="look like radians") as caught:
            TAKES_DATA[name](radians)
        assert [warning.filename for warning in caught] == [__file__]


RAW = sc.kato_pewsey((1, -2), (0.5, 0.6), 0.5).rvs(200, random_state=0)
RAW = np.column_stack([RAW, sc.vonmises.rvs(1, size=200, random_state=1)])
RANKS = stats.rankdata(RAW, axis=0) / 201


@pytest.mark.parametrize(
    ("family", "dim"), [(WJ, 2), (sc.trivariate_copula, 3), (sc.torus_copula, 3)]
)
def test_a_copula_needs_uniform_angles(family, dim):
    for fit in family.fit, lambda x: sc.estimate(family, x), lambda x: sc.compare(x, [family]):
        for x, cause in (RAW, "clustered"), (RANKS, "ranks"):
            with pytest.warns(UserWarning, match=f"{cause}.*torus_joint") as caught:
                fit(x[:, :dim])
            assert [warning.filename for warning in caught] == [__file__]
        fit(2 * np.pi * RANKS[:, :dim])
    # Even where its marginals fit badly, a joint law's own stages say nothing.
    sc.torus_joint.fit(RAW[:, :dim], family, sc.circuniform)


def test_resamples_are_not_screened():
    x = sc.torus_joint(WJ(sc.vonmises(2)), [VM(3000, 3)] * 2).rvs(30, random_state=0)
    with pytest.warns(UserWarning, match="look like radians") as caught:
        sc.goodness_of_fit(sc.torus_joint, x, WJ, VM, n_resamples=9, rng=0)
    assert len(caught) == 1


def test_signed_directions_are_not_silently_taken_for_axes():
    x = sc.vonmises.on(-180, 180).rvs(1, 30, size=200, random_state=1)
    with pytest.warns(UserWarning, match="opposite directions count as one.*low=-180"):
        sc.circmean(x, high=180)
    assert abs(sc.circmean(x, low=-180, high=180) - 30) < 15
