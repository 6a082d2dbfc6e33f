"""What the plots of several components draw."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.colors import to_rgba
from matplotlib.contour import ContourSet
from numpy.testing import assert_allclose
from scipy import stats

import scipy_circular as sc
from scipy_circular import plot

PAIR = sc.kato_pewsey.on(0, 360)((350, 100), (0.5, 0.3), -0.6)
TRIPLE = sc.trivariate_copula(-2, -1, 0.5)
LAG = sc.wehrly_johnson_copula(sc.circcauchy(0.5, loc=1.0))
WIND = sc.torus_joint(LAG, [sc.vonmises.on(0, 360)(2, 270), stats.weibull_min(2, scale=8)])
CHAIN = np.diag([-0.2, 0.1, -0.1], 1)
FOUR = sc.torus_copula(CHAIN + CHAIN.T, 1.0)


def drawn(ax, kind):
    return [artist for artist in ax.collections if isinstance(artist, kind)][-1]


def assert_contours_of(law, ax, shares=(0.9, 0.75, 0.5, 0.25)):
    """Each line keeps to one height of the density, and encloses its share of the draws."""
    contours, heights = drawn(ax, ContourSet), law.pdf(law.rvs(20_000, random_state=1))
    assert_allclose([(heights > level).mean() for level in contours.levels], shares, atol=0.015)
    for level, path in zip(contours.levels, contours.get_paths(), strict=True):
        assert np.median(abs(law.pdf(path.vertices) / level - 1)) < 0.03


@pytest.mark.parametrize(
    "law",
    [
        PAIR,
        WIND,
        LAG,
        sc.kato_pewsey((3, 0), (0.99, 0.995), 0.5),
        sc.bivariate_vonmises((1, 2), (900, 500), [[0, 0], [0, 300]]),
        sc.torus_joint(LAG, [stats.weibull_min(0.8), sc.circcauchy(0.3)]),
    ],
    ids=["pair", "speed", "copula", "narrow Cauchy", "narrow von Mises", "pole"],
)
def test_contours_enclose_their_shares(law):
    ax = plot.torus(dist=law, shares=[0.5, 0.8])
    assert_contours_of(law, ax, [0.8, 0.5])
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["50%", "80%"]


def test_a_uniform_law_has_no_contours():
    ax = plot.torus(dist=sc.kato_pewsey((0, 0), (0, 0), 0))
    assert not ax.collections
    assert ax.texts[0].get_text() == "uniform law"


def test_points_are_wrapped_weighted_and_named():
    x = pd.DataFrame({"dawn": [350, 20, np.nan], "noon": [725, 190, 3]})
    ax = plot.torus(x, PAIR, weights=[1, 4, 9], low=-180, high=180)
    points = drawn(ax, PathCollection)
    assert_allclose(points.get_offsets(), [[-10, 5], [20, -170]])
    assert points.get_sizes()[1] == pytest.approx(4 * points.get_sizes()[0])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("dawn", "noon")
    assert ax.get_xlim() == ax.get_ylim() == (-180, 180)
    assert_contours_of(PAIR, ax)


@pytest.mark.parametrize("law", [PAIR, WIND], ids=["pair", "speed"])
def test_marginals_share_a_scale_with_their_histograms(law):
    top, right = plot.torus(law.rvs(50_000, random_state=1), law, low=0, high=360).child_axes
    for j, (x, y) in enumerate([top.lines[0].get_data(), right.lines[0].get_data()[::-1]]):
        assert_allclose(y, law.marginal(j).pdf(x))
        heights, edges, _ = (top, right)[j].patches[0].get_data()
        assert_allclose(heights * np.diff(edges), np.diff(law.marginal(j).cdf(edges)), atol=5e-3)


def test_a_second_plot_shares_the_marginals():
    ax = plot.torus(dist=PAIR, ax=plot.torus([[1, 2]], low=0, high=360))
    assert [(len(strip.patches), len(strip.lines)) for strip in ax.child_axes] == [(1, 1)] * 2
    assert not plot.torus(dist=PAIR, marginals=False).child_axes


@pytest.mark.parametrize("options", [{"dist": WIND}, {"linear": [1], "low": 0, "high": 360}])
def test_a_component_on_the_line_is_not_wrapped_or_cut_off(options):
    ax = plot.torus([[370, 2], [20, 400]], **options)
    assert_allclose(drawn(ax, PathCollection).get_offsets(), [[10, 2], [20, 400]])
    assert ax.get_ylim()[0] < 2 < 400 < ax.get_ylim()[1]


def test_a_million_points_are_binned_to_the_density():
    x = PAIR.rvs(10**6, random_state=1)
    ax = plot.torus(x, PAIR)
    mesh = drawn(ax, QuadMesh)
    corners = mesh.get_coordinates()
    density = PAIR.pdf(0.5 * (corners[1:, 1:] + corners[:-1, :-1]))
    assert_allclose(mesh.get_array(), density, atol=0.06 * density.max())
    assert not any(isinstance(artist, PathCollection) for artist in ax.collections)
    assert len(plot.torus3d(x, low=0, high=360).collections[0].get_facecolor()) == 180 * 90


@pytest.mark.parametrize("law", [TRIPLE, FOUR], ids=["three", "four"])
def test_pairs_put_each_pair_in_its_place(law):
    x = law.rvs(30, random_state=1)
    panels = plot.pairs(x, law, labels=list("abcd")[: law.dim]).child_axes
    for row, column, panel in zip(*np.tril_indices(law.dim), panels, strict=True):
        assert panel.get_xlabel() == ("abcd"[column] if row == law.dim - 1 else "")
        if row == column:
            assert_allclose(panel.lines[0].get_ydata(), 1 / (2 * np.pi))
        else:
            assert_allclose(drawn(panel, PathCollection).get_offsets(), x[:, [column, row]])
    assert_contours_of(law.marginal([0, 1]), panels[1])


def test_slices_of_three_components_are_the_conditionals():
    panels = plot.slices(TRIPLE, 1, [np.pi / 2, 4], labels=["a", "b", "c"]).child_axes
    assert [panel.get_title() for panel in panels] == ["b = π/2", "b = 4"]
    assert (panels[0].get_xlabel(), panels[0].get_ylabel()) == ("a", "c")
    for panel, value in zip(panels, [np.pi / 2, 4], strict=True):
        assert_contours_of(TRIPLE.conditional({1: value}), panel)


@pytest.mark.parametrize("given", [0, 1])
def test_slices_of_two_components_are_cuts_through_the_density(given):
    values = WIND.marginal(given).ppf([1 / 8, 3 / 8, 5 / 8, 7 / 8])
    for line, value in zip(plot.slices(WIND, given).lines, values, strict=True):
        x, y = line.get_data()
        joint = WIND.pdf(np.insert(x[:, None], given, value, axis=1))
        assert_allclose(y, joint / WIND.marginal(given).pdf(value), atol=1e-12)


def painted(ax):
    """The centre on the page and the colour of each face, from back to front."""
    ax.figure.canvas.draw()
    (faces,) = ax.collections
    return np.array([p.vertices[:8].mean(axis=0) for p in faces.get_paths()]), faces.get_facecolor()


def test_the_solid_torus_turns_its_peak_to_the_reader_and_hides_its_underside():
    law = sc.kato_pewsey.on(0, 360)((200, 135), (0.7, 0.7), 0.3)
    counts = []
    for point in [200, 135], [200, 315]:
        ax = plot.torus3d([point], law, color="#00FF00")
        ax.figure.canvas.draw()
        pixels = np.asarray(ax.figure.canvas.buffer_rgba())
        counts.append((pixels == [0, 255, 0, 255]).all(axis=-1).sum())
    assert counts[0] > 20
    assert counts[1] == 0
    assert ax.azim == pytest.approx(200, abs=2)
    assert "rising through 90°" in ax.texts[-1].get_text()


def test_a_point_at_the_mode_lies_on_the_darkest_face():
    places, colours = painted(plot.torus3d([PAIR.mode()], PAIR, shares=[0.99], color="white"))
    (point,) = places[(colours == to_rgba("white")).all(axis=1)]
    darkest = places[colours[:, :3].sum(axis=1).argmin()]
    assert np.hypot(*(point - darkest)) < 0.02 * np.ptp(places)


def test_estimates_choose_their_plot():
    x = WIND.rvs(200, random_state=1)
    marginals = [sc.vonmises.on(0, 360), (stats.weibull_min, {"floc": 0})]
    fit = sc.estimate(sc.torus_joint, x, sc.wehrly_johnson_copula, marginals)
    ax = fit.plot(labels=["direction", "speed"])
    assert_allclose(drawn(ax, PathCollection).get_offsets(), x)
    assert_contours_of(fit.dist, ax)
    assert sc.estimate(PAIR, x).plot(kind="torus3d").name == "3d"
    assert len(sc.estimate(TRIPLE, TRIPLE.rvs(20, random_state=1)).plot().child_axes) == 6


def test_real_dihedral_angles(real_data):
    fit = sc.estimate(sc.bivariate_vonmises, real_data("tim8"))
    ax = fit.plot()
    assert len(drawn(ax, PathCollection).get_offsets()) == 490
    assert_contours_of(fit.dist, ax)


def test_degrees_in_a_radian_window_warn_at_the_callers_line():
    with pytest.warns(UserWarning, match="low=0, high=360") as caught:
        plot.torus([[10, 200], [350, 40]])
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot.torus(), "dist="),
        (lambda: plot.torus(PAIR), "dist="),
        (lambda: plot.torus(dist=sc.kato_pewsey), "call a family"),
        (lambda: plot.torus(dist=TRIPLE), "not 3; use pairs"),
        (lambda: plot.torus([1, 2, 3]), r"shape \(3,\)"),
        (lambda: plot.torus(np.ones((4, 3)), PAIR), r"\(n, 2\)"),
        (lambda: plot.torus([[1, np.nan]]), "no row is complete"),
        (lambda: plot.torus([[1, 2]], linear=[2]), r"linear=\[2\]"),
        (lambda: plot.torus(dist=PAIR, labels=["one"]), "2 names"),
        (lambda: plot.torus(dist=PAIR, shares=[50]), r"between 0 and 1.*\[50\]"),
        (lambda: plot.torus(dist=PAIR, low=0, high=24), "different units"),
        (lambda: plot.torus3d(dist=WIND), "on the line"),
        (lambda: plot.torus3d(dist=PAIR, ax=plt.gca()), "projection='3d'"),
        (lambda: plot.pairs(np.ones((2, 50))), "each observation is a row"),
        (lambda: plot.slices(FOUR), "marginal"),
        (lambda: plot.slices(TRIPLE, 3), "given=3"),
        (lambda: plot.slices(TRIPLE, at=[]), "from 1 to 12"),
    ],
)
def test_mistakes_name_the_remedy(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("step", [22.5, 15, 5])
def test_rounded_pairs_leave_no_stripes(step):
    points = np.arange(0, 360, step)
    x = np.stack(np.meshgrid(points, points), axis=-1).reshape(-1, 2)
    x = np.tile(x, (1 + 20_000 // len(x), 1))
    ax = plot.torus(x, low=0, high=360)
    assert_allclose(ax.collections[0].get_array(), 1 / 360**2)
    assert_allclose(ax.child_axes[0].patches[0].get_data().values, 1 / 360)
    exact = plot.torus(x, low=0, high=360, resolution=0).collections[0].get_array()
    assert np.ptp(exact) > 0.5 / 360**2


def test_rounded_points_are_scattered_within_their_cells():
    x = (PAIR.rvs(500, random_state=1) / 30).round() * 30 % 360
    points = drawn(plot.torus(x, PAIR), PathCollection).get_offsets()
    assert len(np.unique(points, axis=0)) == 500
    assert abs(sc.wrap(points - x, -180, 180)).max() <= 15
    assert_allclose(
        drawn(plot.torus(x, PAIR, resolution=0, low=0, high=360), PathCollection).get_offsets(), x
    )
