"""What every plot promises: it draws where it is told, alters nothing else, and fits its figure."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

import scipy_circular as sc
from scipy_circular import plot

from .test_plot_torus import PAIR, TRIPLE

ROWS = PAIR.rvs(40, random_state=1) + 360
ROWS.flags.writeable = False
ANGLES, LAW = ROWS[:, 0], PAIR.marginal(0)
UNIFORM = sc.circuniform.rvs(size=(40, 4), random_state=1)
PLOTS = {
    "rose": ("polar", lambda **ax: plot.rose(ANGLES, LAW, orientation="compass", **ax)),
    "dots": ("polar", lambda **ax: plot.dots(ANGLES, low=0, high=360, **ax)),
    "density": ("polar", lambda **ax: plot.density(LAW.on(0, 24), **ax)),
    "pp": (None, lambda **ax: plot.pp(ANGLES, LAW, **ax)),
    "fit": ("polar", lambda **ax: plot.fit(sc.estimate(LAW, ANGLES), **ax)),
    "torus": (None, lambda **ax: plot.torus(ROWS, PAIR, weights=ANGLES, **ax)),
    "torus3d": ("3d", lambda **ax: plot.torus3d(ROWS, PAIR, **ax)),
    "pairs": (None, lambda **ax: plot.pairs(ROWS, PAIR, **ax)),
    "wind_rose": ("polar", lambda **ax: plot.wind_rose(ROWS, high=360, **ax)),
    "series": (None, lambda **ax: plot.series(ANGLES, low=0, high=360, **ax)),
    "correlogram": (None, lambda **ax: plot.correlogram(ANGLES, sc.markov(LAW, LAW), **ax)),
    "sphere": (None, lambda **ax: plot.sphere(sc.from_latlon(ANGLES % 90, ROWS[:, 1]), **ax)),
    "tree": (None, lambda **ax: plot.tree(sc.tree_copula(*sc.tree_copula.fit(UNIFORM)), **ax)),
    "regression": (
        None,
        lambda **ax: plot.regression(sc.regress(LAW.dist, ANGLES, ROWS[:, 1]), **ax),
    ),
    "slices": (None, lambda **ax: plot.slices(TRIPLE, **ax)),
}


def assert_unclipped(pixels):
    """Ink on the outermost pixels means that something ran off the figure."""
    edges = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    assert (edges == pixels.max()).all()
    assert pixels.min() < 0.5 * pixels.max()


@pytest.mark.parametrize("name", plot.__all__)
def test_it_draws_on_the_axes_given_and_leaves_the_style_alone(name):
    projection, draw = PLOTS[name]
    ax, other = plt.figure().add_subplot(projection=projection), plt.figure()
    style = dict(plt.rcParams)
    assert draw(ax=ax) is ax
    assert ax.has_data() or ax.child_axes
    assert plt.gcf() is other
    assert not other.axes
    assert dict(plt.rcParams) == style


@pytest.mark.parametrize("name", plot.__all__)
@pytest.mark.parametrize("title", ["", "Light wind"])
def test_its_own_figure_holds_everything(name, title):
    canvas = PLOTS[name][1]().set_title(title).figure.canvas
    canvas.draw()
    assert_unclipped(np.asarray(canvas.buffer_rgba()))


@pytest.mark.parametrize("name", ["rose", "fit", "dots", "torus", "pairs"])
def test_short_names_style_the_data(name):
    ax = PLOTS[name][1](lw=3, ec="red", fc="blue")
    ax = ax.child_axes[1] if name == "pairs" else ax
    mark = (ax.patches or ax.collections)[0]
    assert np.ravel(mark.get_linewidth()).tolist() == [3]
    assert np.ravel(mark.get_edgecolor())[:3].tolist() == [1, 0, 0]
    assert np.ravel(mark.get_facecolor())[:3].tolist() == [0, 0, 1]


def test_short_names_style_markers_and_lines():
    points = PLOTS["pp"][1](ms=7, c="blue", ec="red").lines[0]
    assert (points.get_ms(), points.get_c(), points.get_mec()) == (7, "blue", "red")
    assert PLOTS["torus"][1](ms=7).collections[0].get_sizes().max() == pytest.approx(49)
    assert PLOTS["dots"][1](ms=7).collections[0].get_widths() == 7
    assert PLOTS["density"][1](lw=3).lines[0].get_lw() == 3
    assert plot.slices(PAIR, lw=3).lines[0].get_lw() == 3
    assert set(PLOTS["slices"][1](lw=3).child_axes[0].collections[-1].get_linewidth()) == {3}
