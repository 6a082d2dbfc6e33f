"""Plots of mixtures and of series."""

import numpy as np
from numpy.testing import assert_allclose

import scipy_circular as sc
from scipy_circular import plot

degrees = sc.vonmises.on(0, 360)
LAW = sc.mixture([sc.product(degrees(20, a), degrees(20, b)) for a, b in [(0, 90), (120, 250)]])


def test_components_add_up_to_the_density():
    whole, *parts = plot.density(LAW.marginal(0), unrolled=True).lines
    assert_allclose(sum(part.get_ydata() for part in parts), whole.get_ydata())


def test_8000_points_are_coloured_by_cluster_and_none_is_split():
    x = LAW.rvs(8000, random_state=1)
    ax = plot.torus(x, LAW)
    points, labels = ax.collections[0], LAW.classify(x)
    assert len(np.unique(np.c_[points.get_facecolors(), labels], axis=0)) == 2
    assert np.ptp(points.get_offsets()[labels == 0, 0]) < 180
    assert ax.get_ylim() == (0, 360)


def test_an_estimate_passes_on_a_resolution_of_zero():
    x = np.arange(0.0, 360.0, 10.0)
    bars = sc.estimate(degrees(1), x, resolution=0).plot().patches
    assert np.ptp([bar.get_height() for bar in bars]) > 0.05


def test_a_centred_law_has_ordinary_labels():
    labels = plot.density(degrees(2, 223.3).centred()).get_xticklabels()
    assert [label.get_text() for label in labels] == [f"{a}°" for a in range(0, 360, 45)]


def test_a_series_breaks_at_the_seam_a_gap_and_a_new_group():
    x, nan = [340, 355, 10, np.nan, 30, 20], np.nan
    (line,) = plot.series(x, groups=[0, 0, 0, 0, 0, 1], low=0, high=360).lines
    assert_allclose(line.get_ydata(), [340, 355, nan, 10, nan, 30, nan, 20])
