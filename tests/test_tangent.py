"""The tangent that long arrays read from a table, against mpmath."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import scipy_circular as sc
from scipy_circular._core.numerics.tangent import half_tan

from .oracle import mp

RNG, COUNT = np.random.default_rng(0), 3000
ANGLES = {
    "anywhere": RNG.uniform(-15.999, 15.999, COUNT),
    "tiny": RNG.choice([-1, 1], COUNT) * 10 ** RNG.uniform(-300, -2, COUNT),
    "between nodes": (RNG.integers(-9, 9, COUNT) + 0.5 - 1e-9) / 1024,
    "at a pole": np.pi + np.arange(-COUNT // 2, COUNT // 2) * 2.0**-51,
    "near a pole": -3 * np.pi + RNG.normal(0, 1e-3, COUNT),
    "beyond the table": RNG.uniform(-16.1, 16.1, COUNT),
}


@pytest.mark.parametrize("name", ANGLES)
def test_accuracy(name):
    for angle, value in zip(ANGLES[name], half_tan(ANGLES[name]), strict=True):
        exact = mp.tan(mp.mpf(angle) / 2)
        assert abs(value - exact) <= 6.7e-16 * abs(exact) + 2e-19 * exact**2


def test_layouts_and_missing_values():
    x = RNG.uniform(-7, 7, (400, 200))
    for view in x, x.T, x[::-1, ::2], x[:, ::-1], np.broadcast_to(x[:, :1], x.shape):
        assert_allclose(half_tan(view), np.tan(view / 2), rtol=1e-12)
    x[3, 4:6] = np.nan, np.inf
    assert np.argwhere(np.isnan(sc.vonmises.pdf(x, 2.0))).tolist() == [[3, 4], [3, 5]]
