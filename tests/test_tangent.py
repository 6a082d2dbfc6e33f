"""The tangent that stands in for NumPy's on processors without AVX-512, tested on any."""

import numpy as np
import pytest

from scipy_circular._core.tangent import rational_tan, tan_by_length

from .oracle import mp


@pytest.mark.parametrize("reach", [0.5, 2.49, 1e6])
def test_it_keeps_its_digits_at_poles_and_zeros(reach):
    rng = np.random.default_rng(0)
    steps = np.append(rng.choice([-1, 1], 200) * 10 ** rng.uniform(-17, 0, 200), [0, 1e-300])
    near = np.add.outer(np.arange(-4, 5) * (np.pi / 2), steps).ravel()
    x = np.append(near[abs(near) <= reach * np.pi], rng.uniform(-reach, reach, 2000) * np.pi)
    given = x.copy()
    exact = [float(mp.tan(value)) for value in x.tolist()]
    np.testing.assert_allclose(rational_tan(x), exact, rtol=1e-15)
    np.testing.assert_array_equal(x, given)


@pytest.mark.parametrize("size", [10, 1000, 20_000])
def test_any_length_and_layout(size):
    x = np.random.default_rng(0).uniform(-7, 7, (size, 2, 3))
    for view in x, x.T, x.transpose(1, 0, 2), x[::-1, :, ::2]:
        np.testing.assert_allclose(tan_by_length(view), np.tan(view), rtol=2e-15)


def test_nan_spoils_only_its_own_element():
    np.testing.assert_allclose(rational_tan(np.array([[np.nan, np.pi / 4]])), [[np.nan, 1]])
