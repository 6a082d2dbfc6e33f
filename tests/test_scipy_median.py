"""SciPy's conventions for the circular median, against their definitions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.optimize import minimize

import scipy_circular as sc

from .families import gap

CONVENTIONS = ["arc-distance", "bisecting", "geometric"]


def samples():
    """Yield degrees: continuous, and rounded so that they tie and face each other."""
    rng = np.random.default_rng(0)
    for size in [*range(3, 13), 40, 101] * 3:
        x = np.degrees(rng.vonmises(rng.uniform(0, 7), rng.choice([0.5, 4, 400]), size))
        yield x
        yield np.round(x / 10) * 10


def by_definition(x, convention):
    offsets = sc.wrap(x - x[:, None], -180, 180)
    points = np.exp(1j * np.radians(x))
    if convention == "arc-distance":
        totals = abs(offsets).sum(axis=1)
        return points[totals < totals.min() + 1e-9].mean()
    if convention == "bisecting":
        sides = (offsets <= 0).sum(axis=1), ((offsets >= 0) | (offsets == -180)).sum(axis=1)
        flip = (abs(offsets) > 90).sum(axis=1) >= (abs(offsets) < 90).sum(axis=1)
        return np.where(flip, -points, points)[np.minimum(*sides) >= len(x) / 2].mean()
    start, options = points.mean(), {"xatol": 1e-10, "fatol": 1e-15}
    found = minimize(
        lambda y: abs(points - complex(*y)).sum(),
        [start.real, start.imag],
        method="Nelder-Mead",
        options=options,
    )
    return complex(*found.x)


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_definitions(convention):
    for x in samples():
        if convention == "geometric" and len(set(x % 360)) == 2:
            continue  # A whole chord can tie.
        expected = np.angle(by_definition(x, convention), deg=True)
        found = sc.circmedian(sample=x, high=360, convention=convention)
        assert gap(found, expected, 360) < (1e-4 if convention == "geometric" else 1e-10), x


@pytest.mark.skipif(not hasattr(stats, "circmedian"), reason="needs SciPy 2.0")
@pytest.mark.parametrize("convention", CONVENTIONS)
def test_scipys_numbers(convention):
    x = np.random.default_rng(1).vonmises(2, 1, (5, 14))
    options = {"convention": convention, "low": -np.pi, "high": np.pi, "axis": 1}
    assert_allclose(sc.circmedian(x, **options), stats.circmedian(x, **options), atol=1e-9)


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_counts_gaps_and_slices(convention):
    x, counts = np.array([350, 10, 40, 95, 200, 300.0]), [2, 1, 3, 1, 1, 0]
    options = {"high": 360, "convention": convention}
    expected = sc.circmedian(np.repeat(x, counts), **options)
    assert sc.circmedian(x, weights=counts, **options) == pytest.approx(expected)
    rows = np.append(np.repeat(x, counts), np.nan) + np.array([[0], [30]])
    found = sc.circmedian(rows, axis=1, nan_policy="omit", **options)
    assert_allclose(gap(found, expected + np.array([0, 30]), 360), 0, atol=1e-9)
    assert np.isnan(sc.circmedian(rows, axis=1, **options)).all()
    with pytest.warns(RuntimeWarning, match="no median"):
        assert np.isnan(sc.circmedian([10, 130, 250], **options))


def test_where_our_default_differs():
    x = [10, 10, 20, 30]
    assert sc.circmedian(x, high=360) == 15
    scipys = sc.circmedian(x, high=360, convention="arc-distance")
    assert scipys == pytest.approx(sc.circmean([10, 10, 20], high=360))


def test_bad_requests():
    with pytest.raises(ValueError, match="bisecting"):
        sc.circmedian([1, 2], convention="mean")
    with pytest.raises(TypeError, match="once"):
        sc.circmedian([1, 2], sample=[1, 2])
