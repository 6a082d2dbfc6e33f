"""Profile intervals on log-likelihoods whose ends are known exactly."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from scipy_circular._core.numerics.bulk import prominence
from scipy_circular._core.numerics.profile import Profile
from scipy_circular._core.numerics.roots import Crossing
from scipy_circular._core.numerics.surface import Surface
from scipy_circular._core.scales import Scale


def ends_of(surface, axes, cutoff=2.0, forks=(), rugged=False):
    def others(axis, point):
        return np.where(np.arange(len(point)) == axis, point, np.reshape(forks, (-1, len(point))))

    return Profile(surface, lambda *_: cutoff, others, rugged).ends(axes)


def plane(height):
    return Surface(lambda p: height(*p.T), np.zeros(2), [Scale(low=-300.0, high=300.0)] * 2)


def normal(x, y):
    return -0.5 * (x**2 + (y - 0.5 * x) ** 2)


ROOT_5 = np.sqrt(5)
# A log-likelihood with its top at zero, and its ends in x and in y at a root deviance of 2.
CASES = {
    "normal": (normal, [-2, 2, -ROOT_5, ROOT_5]),
    "wall": (lambda x, y: np.where(x < 1, normal(x, y), -np.inf), [-2, 1, -ROOT_5, ROOT_5]),
    "cliff": (lambda x, y: normal(x, y) - 9 * (x > 1), [-2, 1, -ROOT_5, ROOT_5]),
    "flat": (lambda x, y: -0.5 * x**2, [-2, 2, -300, 300]),
    "levelling off": (lambda x, y: np.tanh(normal(x, y)), [-300, 300, -300, 300]),
    "quartic": (lambda x, y: -(x**4) - y**4, 2**0.25 * np.array([-1, 1, -1, 1])),
    "forked": (lambda x, y: -0.5 * (x**2 + 25 * (y - x**2) ** 2), [-2, 2, -0.4, 4.01]),
}


@pytest.mark.parametrize("name", CASES)
@np.errstate(all="ignore")
def test_profile_ends(name):
    height, expected = CASES[name]
    assert_allclose(ends_of(plane(height), [0, 1]).ravel(), expected, atol=2e-5)


@pytest.mark.parametrize("rugged", [False, True])
def test_a_walk_goes_on_along_a_higher_ridge(rugged):
    surface = plane(lambda x, y: np.maximum(normal(x, y), -1 + normal(x - 2, y - 20)))
    ends = ends_of(surface, [0], forks=[0.0, 19.0], rugged=rugged)
    assert_allclose(ends, [[-2, 2 + 2**0.5]], atol=2e-5)


def test_a_ridge_that_leads_up_a_spike_has_no_end():
    surface = plane(lambda x, y: np.maximum(normal(x, y), 50 * (x - 1) - y**2))
    assert_allclose(ends_of(surface, [0], rugged=True), [[-2, 300]], atol=2e-5)


@pytest.mark.parametrize("error", [1e-3, 0.1])
@pytest.mark.parametrize("excess", [0.0, 6.0])
def test_prominence_is_the_deviance_that_a_needle_adds(error, excess):
    def height(x, y):
        x, y = x / error, y / error
        return np.maximum(normal(x - 1, y), 0.5 * excess + normal(1e3 * x, 1e3 * y))

    surface = plane(height)
    assert_allclose(prominence(surface, surface.height), excess, atol=0.1)


@pytest.mark.parametrize("unit", [1e-30, 1e-3, 1.0, 50.0])
@pytest.mark.parametrize("beyond", [0.0, 1.0, np.inf])
def test_a_crossing_is_found_whatever_the_guess_at_its_scale(unit, beyond):
    search, steps = Crossing(-2.0, unit, 300.0), 0
    while not search.found and (steps := steps + 1) < 1000:
        d = search.distance
        search.tell(beyond + d - 0.7 if d > 0.7 else -2.0)
    assert search.found
    assert_allclose(search.distance, 0.7, atol=1e-5 * max(unit, 1e-3))


@pytest.mark.parametrize("oracle", [True, False])
@np.errstate(all="ignore")
def test_a_top_on_a_circle(oracle):
    """The data's mean is at (1.2, 0) with errors of 0.1, but the parameters are in the disc."""

    def valid(p):
        return (p[:, :2] ** 2).sum(axis=1) <= 1

    def height(p):
        return np.where(valid(p), -50 * ((p - [1.2, 0, -1]) ** 2).sum(axis=1), -np.inf)

    turn, scales = np.array([[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 1]]), [Scale()] * 2
    surface = Surface(
        lambda p: height(p @ turn), turn[:, 0], [*scales, Scale(low=0.0)], valid if oracle else None
    )
    # Along the circle, the deviance at an angle t from the top is 240 (1 - cos t).
    errors = np.sqrt(surface.covariance.diagonal())
    assert_allclose(errors, np.array([0.6, 0.8, np.nan]) / 120**0.5, rtol=1e-4)
    ends = ends_of(surface, [0, 1, 2])
    for (low, high), centre, across in zip(ends, (0.96, 0.72), (0.72, 0.96), strict=False):
        for end in low, high:
            gap = max(across - np.sqrt(1 - end**2), 0)
            assert_allclose(100 * ((end - centre) ** 2 + gap**2) - 4, 4, atol=2e-3)
    assert_allclose(ends[2], [0, 1.04**0.5 - 1], atol=1e-6)


@np.errstate(all="ignore")
def test_a_profile_of_noise_ends():
    rng = np.random.default_rng(0)
    surface = Surface(lambda p: -rng.exponential(size=len(p)), np.zeros(1), [Scale()])
    ((low, high),) = ends_of(surface, [0], 30.0)
    assert low < 0 < high
