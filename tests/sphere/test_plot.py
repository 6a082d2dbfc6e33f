"""The map of the sphere has equal areas, and its contours enclose what they say."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import scipy_circular as sc
from scipy_circular import plot


def test_the_map_keeps_areas():
    x = stats.uniform_direction(3).rvs(5000, random_state=0)
    east, north = plot.sphere(x, centre=(40, 100)).collections[0].get_offsets().T
    assert stats.kstest((east**2 + north**2) / 4, "uniform").pvalue > 0.01
    points = plot.sphere(sc.from_latlon([0, 60], [90, 0]), centre=(0, 0)).collections[0]
    assert_allclose(points.get_offsets(), [[2**0.5, 0], [0, 1]], atol=1e-12)


@pytest.mark.parametrize("xi", [0.5, 0.9999])
def test_contours_enclose_their_shares(xi):
    law = sc.spherical_cauchy(sc.from_latlon(90, 0), xi)
    lines = plot.sphere(dist=law, centre=(90, 0), shares=(0.5, 0.9)).collections[-1]
    for path, share in zip(lines.get_paths(), (0.9, 0.5), strict=True):
        colatitudes = 2 * np.degrees(np.arcsin(np.hypot(*path.vertices.T) / 2))
        assert_allclose(law.enclosed(sc.from_latlon(90 - colatitudes, 0)), share, atol=0.006)


def test_every_fit_has_a_plot():
    x = sc.poisson_kernel([0, 0.6, 0.8], 0.5).rvs(60, random_state=0)
    hours = sc.vonmises.on(0, 24).rvs(2, size=60, random_state=0)
    fit = sc.estimate(sc.product(sc.vonmises.on(0, 24), sc.poisson_kernel), np.c_[hours, x])
    assert len(fit.plot().collections[0].get_offsets()) == 60
    assert fit.plot(kind="rose").name == "polar"
    for dim in 2, 5:
        x = sc.spherical_cauchy(np.eye(dim)[0], 0.5).rvs(400, random_state=0).astype("f")
        assert_allclose(*sc.estimate(sc.spherical_cauchy, x).plot().lines[1].get_data(), atol=0.08)
    with pytest.raises(ValueError, match="in 3 dimensions"):
        plot.sphere(dist=fit.dist)
