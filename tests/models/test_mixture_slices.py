"""A mixture fitted along an axis gives each slice its own single fit."""

import numpy as np
import pytest

import scipy_circular as sc

DEGREES = sc.vonmises.on(0, 360)
TWO = sc.mixture(DEGREES, 2)
ANGLES = np.linspace(0, 350, 8)
GRID = TWO([DEGREES(6, 20), DEGREES(4, 200)], [0.6, 0.4]).rvs((2, 2, 120), random_state=0)


@pytest.mark.parametrize(
    ("family", "options", "step"),
    [
        (TWO, {}, None),
        (TWO, {}, 0.3),
        (TWO, {"resolution": 10}, 1),
        (TWO, {"fkappa": 5}, None),
        (sc.mixture(sc.vonmises, 2), {"fscale": 180 / np.pi}, None),
        (sc.mixture([sc.circcauchy.on(-180, 180), sc.circuniform.on(0, 360)]), {}, 1),
    ],
)
def test_each_slice_equals_its_single_fit(family, options, step):
    x = np.round(GRID[0], -1)
    x[0, ::7] = np.nan
    weights = step and step * (np.arange(120) % 3)
    options = options | {"weights": weights, "nan_policy": "omit"}
    law = family(*family.fit(x.T, axis=0, **options))
    for i, row in enumerate(x):
        single = family(*family.fit(row, **options))
        np.testing.assert_allclose(law.weights[:, i], single.weights, rtol=1e-12)
        np.testing.assert_allclose(law.pdf(ANGLES[:, None])[:, i], single.pdf(ANGLES), rtol=1e-12)


def test_slices_without_an_estimate_are_nan_with_one_warning():
    x = GRID.copy()
    x[0, 0], x[1, 1] = np.nan, 40.0
    with pytest.warns(RuntimeWarning, match="2 of 4 slices.*no angle is left") as caught:
        components, weights = TWO.fit(x, axis=-1, nan_policy="omit")
    assert [warning.filename for warning in caught] == [__file__]
    for values in weights[0], components[1].mean(), TWO(components, weights).cdf(90):
        np.testing.assert_array_equal(np.isnan(values), np.eye(2, dtype=bool))


def test_the_policy_for_nan():
    x = GRID[0].copy()
    x[0, 0] = np.nan
    with pytest.raises(ValueError, match="nan_policy='omit'"):
        TWO.fit(x, axis=1)
    _, weights = TWO.fit(x, axis=1, nan_policy="propagate")
    np.testing.assert_array_equal(weights.T, [[np.nan] * 2, TWO.fit(x[1])[1]])


def test_several_axes_make_one_sample():
    np.testing.assert_array_equal(TWO.fit(GRID, axis=(0, 1, 2))[1], TWO.fit(GRID.ravel())[1])


@pytest.mark.parametrize(
    ("family", "remedy"),
    [(sc.mixture(DEGREES), "give k"), (sc.mixture(sc.bivariate_vonmises, 2), "in a loop")],
)
def test_axis_needs_a_fixed_size_on_the_circle(family, remedy):
    with pytest.raises(ValueError, match=remedy):
        family.fit(GRID, axis=-1)
