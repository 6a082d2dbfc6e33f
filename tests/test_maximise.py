"""The maximiser, against known answers and SciPy's constrained optimiser."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special

from scipy_circular._core.numerics.maximise import maximise
from scipy_circular._core.scales import Scale


def nearest_to(targets):
    return lambda points, rows: -0.5 * ((points - targets[rows]) ** 2).sum(axis=1)


def in_disc(points):
    return (points[:, :2] ** 2).sum(axis=1) <= 1


@pytest.mark.parametrize("oracle", [True, False])
def test_many_problems_on_a_curved_constraint_and_a_flat_one(oracle):
    targets = np.random.default_rng(0).normal(size=(40, 3))

    def valid(points):
        return in_disc(points) & (points[:, 2] >= 0)

    def height(points, rows):
        assert not oracle or valid(points).all()
        return np.where(valid(points), nearest_to(targets)(points, rows), np.nan)

    starts = np.tile([0, 0, 0.5], (40, 1))
    tops, _ = maximise(height, starts, [Scale()] * 3, valid=valid if oracle else None)
    radii = np.hypot(*targets[:, :2].T).clip(min=1)
    assert_allclose(tops[:, :2], targets[:, :2] / radii[:, None], atol=1e-6)
    assert_allclose(tops[:, 2], targets[:, 2].clip(min=0), atol=1e-9)
    assert valid(tops).all()


def test_a_curved_constraint_that_meets_a_bound():
    height, scales = nearest_to(np.array([[3.0, 1.0]])), [Scale(high=0.9), Scale()]
    tops, _ = maximise(height, [[0, 0]], scales, valid=in_disc)
    assert_allclose(tops, [[0.9, 0.19**0.5]], atol=1e-7)


def test_held_axes_and_invalid_starts():
    height = nearest_to(np.full((3, 2), 2.0))
    free = np.array([[False, True], [True, False], [True, True]])
    tops, heights = maximise(
        height, [[0.6, 0], [0, 0.6], [2, 2]], [Scale()] * 2, valid=in_disc, free=free
    )
    assert_allclose(tops[:2], [[0.6, 0.8], [0.8, 0.6]], atol=1e-12)
    assert heights[2] == -np.inf


@pytest.mark.parametrize("width", [1e-9, 1.0, 1e3])
def test_the_scale_of_an_axis_need_not_be_known(width):
    def height(points, _):
        return -np.log1p((points[:, 0] / width - 5) ** 2) - (points[:, 1] - 1) ** 2

    tops, _ = maximise(height, [[0, 0]], [Scale()] * 2)
    assert_allclose(tops, [[5 * width, 1]], rtol=1e-5)


@pytest.mark.parametrize(("size", "way"), [(40, "score"), (40, "plain"), (12, "constrained")])
def test_logistic_regression(size, way):
    rng = np.random.default_rng(size)
    x = rng.normal(size=(300, size)) @ (np.eye(size) + 0.2)
    y = rng.random(300) < special.expit(x @ rng.normal(size=size) * 0.2)

    def height(points, _=None):
        return (y * (points @ x.T) - np.logaddexp(0, points @ x.T)).mean(axis=-1)

    def score(points, _=None):
        return (y - special.expit(points @ x.T)) @ x / 300

    def room(points):
        return (0.05 if way == "constrained" else 1e6) - (points**2).sum(axis=-1)

    (top,), (peak,) = maximise(
        height,
        np.zeros((1, size)),
        [Scale()] * size,
        valid=lambda points: room(points) >= 0,
        score=score if way == "score" else None,
    )
    expected = optimize.minimize(
        lambda p: (-height(p), -score(p)),
        np.zeros(size),
        jac=True,
        constraints={"type": "ineq", "fun": room},
        tol=1e-14,
        options={"maxiter": 500},
    )
    assert_allclose(peak, -expected.fun, atol=1e-10)
    assert_allclose(top, expected.x, atol=1e-5)
