"""What the plots of one angle draw."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import scipy_circular as sc
from scipy_circular import plot

WIND = sc.vonmises.on(0, 360)(2.0, loc=340)
DEGREES = {"low": 0, "high": 360}


def areas(ax):
    return np.array([0.5 * bar.get_width() * bar.get_height() ** 2 for bar in ax.patches])


def on_page(ax, angle):
    """The direction on the page, as (right, up), of an angle in radians."""
    centre, point = ax.transData.transform([[0, 0], [angle, ax.get_rmax()]])
    return (point - centre) / np.hypot(*(point - centre))


def test_sectors_are_centred_on_the_compass_points():
    ax = plot.rose([0, 360, 350, 44, 46, 180], bins=4, orientation="compass", **DEGREES)
    assert_allclose(6 * areas(ax), [4, 1, 1, 0])
    directions = [on_page(ax, bar.get_center()[0]) for bar in ax.patches]
    assert_allclose(directions, [[0, 1], [1, 0], [0, -1], [-1, 0]], atol=1e-9)


@pytest.mark.parametrize("turn", [360, 24, 2 * np.pi])
def test_a_boundary_goes_to_the_upper_sector_in_any_unit(turn):
    boundaries = (np.arange(-16, 32) + 0.5) * turn / 16
    ax = plot.rose(sc.wrap(boundaries, 0, turn), bins=16, low=0, high=turn)
    assert_allclose(areas(ax), 1 / 16)


def test_weights_count_and_gaps_do_not():
    x = np.ma.array([0, 90, np.nan, 180, 270], mask=[0, 0, 0, 0, 1])
    ax = plot.rose(x, weights=[1, 3, 5, 4, 7], bins=4, **DEGREES)
    assert_allclose(areas(ax), [1 / 8, 3 / 8, 4 / 8, 0])


def test_rounding_leaves_no_comb():
    x = np.arange(0, 360, 10)
    assert np.ptp(areas(plot.rose(x, resolution=0, **DEGREES))) == pytest.approx(1 / 36)
    assert_allclose(areas(plot.rose(x, resolution=10, **DEGREES)), 1 / 16)
    assert_allclose(areas(plot.rose(x, **DEGREES)), 1 / 16)


def test_a_fit_that_took_a_fine_grid_as_exact_has_no_comb_either():
    fit = sc.estimate(sc.circuniform.on(0, 360), np.tile(np.arange(0, 360, 10), 3))
    assert fit.resolution is None
    assert_allclose(areas(fit.plot()), 1 / 16)
    assert len(fit.plot(kind="pp").lines[0].get_xdata()) == 36


def test_a_coarse_grid_gives_the_sectors_and_the_stacks():
    x = np.repeat(np.arange(10, 360, 20), np.arange(1, 19) % 5 + 5)
    ax = plot.rose(x, **DEGREES)
    drawn = np.degrees([bar.get_center()[0] for bar in ax.patches]).round() % 360
    assert_allclose(len(x) * areas(ax), (x == drawn[:, None]).sum(axis=1))
    dots = plot.dots(x, **DEGREES).collections[0].get_offsets()[:, 0]
    assert_allclose(np.sort(np.degrees(dots) % 360), x)


def test_stacks_are_level_on_a_grid_that_does_not_divide_them():
    ax = plot.dots(np.tile(np.arange(0, 360, 2), 2), **DEGREES)
    assert set(np.unique(ax.collections[0].get_offsets()[:, 0], return_counts=True)[1]) == {5}


@pytest.mark.parametrize("loc", [0, 10, 22.5, 340])
def test_pp_of_rounded_angles_has_no_steps(loc):
    law = sc.vonmises.on(0, 360)(1.0, loc=loc)
    x = (law.ppf((np.arange(4000) + 0.5) / 4000) / 45).round() * 45
    fitted, observed = plot.pp(x, law).lines[0].get_data()
    assert len(fitted) == 8
    assert_allclose(fitted, observed, atol=5e-4)


def test_a_censored_angle_is_spread_over_its_arc():
    x = stats.CensoredData([180], interval=[[270, 405]])
    assert_allclose(areas(plot.rose(x, bins=4, **DEGREES)), [1 / 3, 0, 1 / 2, 1 / 6], atol=1e-8)


@pytest.mark.parametrize("law", [WIND, sc.circcauchy(0.999, loc=3), sc.wrapnorm.on(0, 24)(2, 23)])
def test_the_density_is_on_the_scale_of_the_sectors(law):
    ax = plot.rose(law.ppf((np.arange(20_000) + 0.5) / 20_000), law, bins=8)
    angle, radius = ax.lines[0].get_data()
    sector = np.floor(0.5 * (angle[1:] + angle[:-1]) * 8 / (2 * np.pi) + 0.5).astype(int) % 8
    swept = np.bincount(sector, 0.5 * radius[1:] * radius[:-1] * np.diff(angle))
    assert_allclose(swept, areas(ax), atol=5e-3)
    assert radius.max() < ax.get_rmax()


@pytest.mark.parametrize("law", [WIND, sc.circuniform()])
def test_rings_say_what_a_sector_reaching_them_holds(law):
    ax = plot.rose(law.rvs(2000, random_state=1), law)
    assert len(ax.get_yticks()) >= 2
    assert ax.yaxis.get_zorder() > ax.patches[0].get_zorder()
    said = [float(label.get_text().rstrip("%")) / 100 for label in ax.get_yticklabels()]
    assert_allclose(said, 0.5 * (2 * np.pi / 16) * np.square(ax.get_yticks()))


@pytest.mark.parametrize(
    ("turn", "orientation", "zero", "quarter", "label"),
    [
        (2 * np.pi, None, [1, 0], [0, 1], "π/2"),
        (360, "math", [1, 0], [0, 1], "90°"),
        (360, "compass", [0, 1], [1, 0], "E\n90°"),
        (24, None, [0, 1], [1, 0], "06:00"),
    ],
)
def test_orientations(turn, orientation, zero, quarter, label):
    ax = plot.dots([1], low=0, high=turn, orientation=orientation)
    plot.density(WIND.on(0, turn), ax=ax)
    assert_allclose([on_page(ax, 0), on_page(ax, np.pi / 2)], [zero, quarter], atol=1e-9)
    assert ax.get_xticklabels()[2].get_text() == label


def test_unrolled_densities_are_per_unit_and_told_apart():
    ax = plot.density(WIND, unrolled=True)
    plot.density(sc.circcauchy.on(0, 360)(0.9), unrolled=True, ax=ax)
    assert ax.get_xlim() == (0, 360)
    for x, y in (line.get_data() for line in ax.lines):
        assert np.trapezoid(y, x) == pytest.approx(1, abs=1e-3)
        assert y.max() < ax.get_ylim()[1]
    assert ax.lines[0].get_linestyle() != ax.lines[1].get_linestyle()


def test_dots_stack_and_the_arrow_is_the_mean_resultant():
    x = np.array([350, 350, 350, 20, 90])
    ax = plot.dots(x, **DEGREES)
    angle, radius = ax.collections[0].get_offsets().T
    assert_allclose(np.degrees(angle), np.sort(x))
    assert 1 < radius[0] == radius[2] < radius[3] < radius[4] < ax.get_rmax()
    direction, length = ax.texts[0].xy
    assert length * np.exp(1j * direction) == pytest.approx(np.exp(1j * np.radians(x)).mean())


def test_a_density_over_dots_cuts_none_off():
    ax = plot.density(WIND, ax=plot.dots([0] * 12, **DEGREES))
    assert ax.collections[0].get_offsets()[:, 1].max() < ax.get_rmax()


def test_tall_stacks_are_thinned_and_keep_an_outlier():
    ax = plot.dots([0] * 1400 + [180], **DEGREES)
    assert len(ax.collections[0].get_offsets()) == 15
    assert "100 angles" in ax.get_xlabel()


@pytest.mark.parametrize("law", [WIND, sc.circuniform.on(0, 360)()])
def test_pp_does_not_depend_on_zero(law):
    x = WIND.rvs(50, random_state=2)
    points = plot.pp(x, law).lines[0].get_xydata()
    assert_allclose(plot.pp(x + 123, law + 123).lines[0].get_xydata(), points, atol=1e-9)


def test_pp_follows_the_diagonal_only_for_the_right_law():
    x = WIND.ppf((np.arange(500) + 0.5) / 500)
    assert_allclose(*plot.pp(x, WIND).lines[0].get_data(), atol=2e-3)
    assert abs(np.subtract(*plot.pp(x, WIND + 30).lines[0].get_data())).max() > 0.1


def test_a_million_angles_make_few_marks():
    x = sc.wrapnorm.on(0, 360).rvs(40, size=10**6, random_state=1)
    assert len(plot.rose(x, WIND).patches) == 16
    assert len(plot.dots(x, **DEGREES).collections[0].get_offsets()) <= 72 * 14
    assert len(plot.pp(x, WIND).lines[0].get_xdata()) == 2000


def test_an_estimate_draws_its_weights_resolution_and_law():
    fit = sc.estimate(sc.vonmises.on(0, 360), [0, 45, 90], weights=[5, 2, 1], resolution=45)
    ax = fit.plot(bins=4, orientation="compass")
    assert_allclose(areas(ax), [6 / 8, 2 / 8, 0, 0], atol=1e-8)
    angle, radius = ax.lines[0].get_data()
    assert np.degrees(angle[radius.argmax()]) == pytest.approx(fit.params.loc, abs=0.5)
    assert len(fit.plot(kind="pp").lines[0].get_xdata()) == 3


def test_real_grouped_counts(real_data):
    angles, counts = real_data("mallards_grouped").to_numpy().T
    ax = plot.rose(angles - 10, weights=counts, bins=18, **DEGREES)
    assert_allclose(714 * areas(ax), counts)


def test_degrees_in_a_radian_window_warn_at_the_callers_line():
    with pytest.warns(UserWarning, match="low=0, high=360") as caught:
        plot.rose([10, 200, 350])
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot.rose([]), "empty"),
        (lambda: plot.rose([np.nan]), "pass at least one"),
        (lambda: plot.rose([1], bins=2.5), "bins.*2.5"),
        (lambda: plot.rose([1], bins=0), "bins.*0"),
        (lambda: plot.rose([1], resolution=-1), "resolution"),
        (lambda: plot.rose([1], weights=[-1]), "weights"),
        (lambda: plot.rose([1], low=0), "needs a high"),
        (lambda: plot.rose([1], orientation="north"), "'north'.*compass"),
        (lambda: plot.rose([1], sc.vonmises(1), **DEGREES), r"\.on\(0, 360\)"),
        (lambda: plot.rose([1], ax=plt.gca()), "projection='polar'"),
        (lambda: plot.density(sc.vonmises), "frozen circular law"),
        (lambda: plot.density(stats.norm()), "wrapped"),
        (lambda: plot.density(sc.vonmises([1, 2])), "scalar parameters"),
        (lambda: plot.density(sc.vonmises(-1)), "valid"),
        (lambda: plot.pp(stats.CensoredData(interval=[[0, 9]]), WIND), "use rose"),
        (lambda: sc.estimate(WIND, [1, 2]).plot(kind="torus"), "'rose', 'pp'"),
    ],
)
def test_mistakes_name_the_remedy(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_fit_takes_an_estimate():
    with pytest.raises(TypeError, match=r"\.best"):
        plot.fit(WIND)


def test_a_table_is_not_pooled():
    with pytest.raises(ValueError, match="pass one column"):
        plot.rose(pd.DataFrame({"phi": [1.0, 2.0], "psi": [0.0, 3.0]}))


def test_unrolled_densities_in_two_units():
    with pytest.warns(UserWarning, match="one unit"):
        plot.density(sc.vonmises(1), unrolled=True, ax=plot.density(WIND, unrolled=True))


@pytest.mark.parametrize("half", [180, np.pi])
def test_an_axial_rose_has_petals_at_both_ends(half):
    x = np.array([88, 90, 92]) * half / 180
    ax = plot.rose(x, low=0, high=half, orientation="compass", resolution=0)
    petals = [on_page(ax, bar.get_center()[0]) for bar in ax.patches if bar.get_height()]
    assert_allclose(petals, [[1, 0], [-1, 0]], atol=1e-9)
    assert_allclose(areas(ax).max(), 1)
    labels = [label.get_text() for label in ax.get_xticklabels()]
    assert labels[2::4] == (["E\n90°", "W\n270°"] if half == 180 else ["E\nπ/2", "W\n3π/2"])


def test_axial_dots_and_densities_have_both_ends():
    ax = plot.dots([30, 30], low=-90, high=90)
    assert_allclose(np.degrees(ax.collections[0].get_offsets()[:, 0]), [30, 30, 210, 210])
    assert_allclose([np.degrees(arrow.xy[0]) for arrow in ax.texts], [30, 210])
    law = sc.vonmises.on(0, 180)(3, loc=30)
    angle, radius = plot.density(law).lines[0].get_data()
    assert_allclose(np.degrees(angle[radius == radius.max()]), [30, 210], atol=0.3)
    assert np.trapezoid(0.5 * radius**2, angle) == pytest.approx(2, abs=1e-3)
    assert len(plot.rose([30], law, axial=False).patches) == 16


def test_an_offset_moves_the_sectors_and_16_ticks_name_the_points():
    options = {"bins": 4, "offset": 45, "ticks": 16, "orientation": "compass", **DEGREES}
    ax = plot.rose([1, 89.3, 91.7, 359.1], **options)
    assert_allclose(4 * areas(ax), [2, 1, 0, 1])
    assert_allclose([np.degrees(bar.get_x()) for bar in ax.patches], [0, 90, 180, 270])
    assert [label.get_text() for label in ax.get_xticklabels()][13:] == ["WNW", "NW\n315°", "NNW"]


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: plot.rose([1], WIND, ax=ax),
        lambda ax: plot.dots([1], high=24, ax=ax),
        lambda ax: plot.density(WIND, ax=ax),
    ],
)
def test_what_the_user_set_on_the_axes_stays(draw):
    ax = plt.figure().add_subplot(projection="polar", theta_offset=np.pi, theta_direction=-1)
    ax.set_thetalim(-np.pi / 2, np.pi / 2)
    draw(ax)
    assert (ax.get_theta_offset(), ax.get_theta_direction()) == (np.pi, -1)
    assert_allclose(ax.get_xlim(), [-np.pi / 2, np.pi / 2])
    ax = plt.figure().add_subplot(projection="polar")
    ax.set_xticks([0, np.pi], ["home", "away"])
    assert [label.get_text() for label in draw(ax).get_xticklabels()] == ["home", "away"]


@pytest.mark.parametrize("turn", [2 * np.pi, 360, 180, 24])
def test_the_rings_of_a_density_alone_say_its_height(turn):
    law = sc.vonmises.on(0, turn)(2, loc=turn / 4)
    ax = plot.density(law)
    said = [float(label.get_text()) for label in ax.get_yticklabels()]
    peak = ax.lines[0].get_ydata().max()
    assert len(said) >= 2
    assert_allclose(said, law.pdf(turn / 4) * np.square(ax.get_yticks() / peak), rtol=1e-3)
