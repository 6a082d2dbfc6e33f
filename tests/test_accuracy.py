"""Every evaluation against mpmath: 1e-13 relative, plus what four ulps of input would change."""

import math
import os
from functools import cache

import numpy as np
import pytest

import scipy_circular as sc

from .families import FAMILIES
from .hard_cases import SHAPES, angles, levels
from .oracle import RELATIVE, Exact, ExactRow, mp

PI = math.pi
WINDOWS = [(-PI, PI), (0.0, 2 * PI), (0.0, 360.0), (-6.0, 18.0), (-360.0, 0.0), (1000.0, 1024.0)]
# Set ACCURACY_SEED to draw another grid.
SEED = int(os.environ.get("ACCURACY_SEED", 0))

cases = pytest.mark.parametrize(
    ("name", "shape", "variant"),
    [(name, shape, variant) for name in SHAPES for shape in SHAPES[name] for variant in range(4)],
)


def build(name, shape, variant):
    """Return the family, its parameters, its oracle, and a generator for choosing points."""
    rng = np.random.default_rng([SEED, variant, SHAPES[name].index(shape), len(name)])
    low, high = WINDOWS[variant if variant < 3 else rng.integers(3, len(WINDOWS))]
    period = high - low
    tiny = period * 10 ** rng.uniform(-14, -3)
    locs = [0.0, low, high, low + period / 2, tiny, -tiny, *rng.uniform(low - period, high, 4)]
    loc = float(rng.choice(locs))
    if name == "wrapnorm":
        shape *= period / (2 * PI)
    return getattr(sc, name).on(low, high), shape, loc, Exact(name, shape, loc, low, high), rng


def every_route(family, method, shape, loc, *points):
    """Evaluate as scalars, in a short array, in a long one, and with array parameters."""
    function, count = getattr(family, method), len(points[0])
    return np.transpose(
        [
            [function(*point, shape, loc) for point in zip(*points, strict=True)],
            function(*points, shape, loc),
            function(*(np.tile(x, 300) for x in points), shape, loc)[:count],
            function(*points, np.full((300, 1), shape), np.full(count, loc))[0],
            function(*points, np.full(count, shape), loc),
        ]
    ).tolist()


@cases
def test_densities_and_probabilities(name, shape, variant):
    family, shape, loc, exact, rng = build(name, shape, variant)
    x = angles(family, shape, loc, rng)
    for method in ("pdf", "logpdf", "cdf", "sf", "logcdf", "logsf"):
        for point, values in zip(x, every_route(family, method, shape, loc, x), strict=True):
            assert exact.excess(method, values, point) <= 1, (method, point, exact.parameters)


@pytest.mark.parametrize(
    ("row", "shapes"),
    [
        pytest.param(row, shapes, id=f"{row.family.name}{shapes}")
        for row in FAMILIES
        if row.density
        for shapes in (row.shapes, *row.hard)
    ],
)
def test_against_the_textbook_density(row, shapes):
    rng = np.random.default_rng([SEED, (row.shapes, *row.hard).index(shapes), len(shapes)])
    low, high = WINDOWS[rng.integers(4)]
    period, family = high - low, row.family.on(low, high)
    loc = float(rng.choice([0.0, low + period / 2, *rng.uniform(low, high, 2)]))
    pairs = zip(family._law.parameters, shapes, strict=True)
    shapes = tuple(x * period / (2 * PI) if p.is_angle else x for p, x in pairs)
    exact = ExactRow(row, shapes, loc, low, high)

    def routes(method, *points):
        function, count = getattr(family, method), len(points[0])
        found = [
            [function(*point, *shapes, loc) for point in zip(*points, strict=True)],
            function(*(np.tile(x, 50) for x in points), *shapes, loc)[:count],
            function(*points, *(np.full(count, shape) for shape in shapes), loc),
        ]
        return zip(*points, np.transpose(found).tolist(), strict=True)

    x = angles(family, shapes, loc, rng)
    for method in ("pdf", "logpdf", "cdf", "sf", "logcdf", "logsf"):
        exact.relative = RELATIVE if "pdf" in method else row.tolerance
        for point, values in routes(method, x):
            assert exact.excess(method, values, point) <= 1, (method, point, exact.parameters)
    short = np.add(x[:-3], period * 10 ** rng.uniform(-13, -0.5, len(x) - 3))
    for *ends, values in routes("prob", x[:-3], short.tolist()):
        assert exact.excess("prob", values, *ends) <= 1, (ends, exact.parameters)
    for method in ("ppf", "isf"):
        for level, values in routes(method, levels(rng)):
            for value in {min(values), max(values)}:
                assert exact.brackets(method, value, level), (method, level, exact.parameters)


@pytest.mark.parametrize("name", ["vonmises", "wrapnorm"])
def test_a_row_of_angles_for_each_law(name):
    family, rng = getattr(sc, name), np.random.default_rng(SEED)
    shapes, locs = rng.choice([0.3, 1.2, 4.0], (20, 1)), rng.choice([0.0, 2.0], (20, 1))
    x = rng.uniform(-PI, PI, (20, 30))
    for method, loc in (family.cdf, locs), (family.sf, locs), (family.cdf, 2.0):
        rows = zip(x, shapes[:, 0], np.broadcast_to(loc, (20, 1))[:, 0], strict=True)
        expected = [method(*row) for row in rows]
        np.testing.assert_allclose(method(x, shapes, loc), expected, rtol=1e-13)


@cases
@pytest.mark.filterwarnings("ignore:.*outside the window")
def test_beyond_the_window(name, shape, variant):
    family, shape, loc, exact, rng = build(name, shape, variant)
    low, high = family.support(shape)
    steps = (high - low) * np.array([10 ** rng.uniform(-13, -1), rng.uniform(0, 3)])
    x = [*map(float, low - steps), *map(float, high + steps)]
    for method in ("pdf", "cdf", "sf"):
        for point, values in zip(x, every_route(family, method, shape, loc, x), strict=True):
            assert exact.excess(method, values, point) <= 1, (method, point, exact.parameters)


@cases
def test_arcs(name, shape, variant):
    family, shape, loc, exact, rng = build(name, shape, variant)
    starts = np.array(angles(family, shape, loc, rng)[:-3])
    short = starts + float(exact.period) * 10 ** rng.uniform(-13, -0.5, starts.size)
    a, b = np.tile(starts, 2).tolist(), [*rng.permutation(starts).tolist(), *short.tolist()]
    for *ends, values in zip(a, b, every_route(family, "prob", shape, loc, a, b), strict=True):
        assert exact.excess("prob", values, *ends) <= 1, (ends, exact.parameters)


@cases
def test_quantiles(name, shape, variant):
    family, shape, loc, exact, rng = build(name, shape, variant)
    q = levels(rng)
    for method in ("ppf", "isf"):
        for level, values in zip(q, every_route(family, method, shape, loc, q), strict=True):
            assert exact.low <= min(values)
            assert max(values) <= exact.high
            for value in {min(values), max(values)}:
                assert exact.brackets(method, value, level), (method, level, exact.parameters)


@pytest.mark.parametrize(("name", "shape"), [(n, s) for n in SHAPES for s in SHAPES[n]])
def test_summaries(name, shape):
    frozen, law = getattr(sc, name)(shape), Exact(name, shape, 0, -PI, PI).law
    points = [0, *frozen.interval(0.5)[1] * 4.0 ** np.arange(25)]
    points = [x for x in points if x < PI] + [mp.pi]

    pdf = cache(law.pdf)  # Every integral has the same nodes.

    def mean_of(function):
        with mp.workdps(35):
            return 2 * mp.quad(lambda x: function(x) * pdf(x), points, method="gauss-legendre")

    variance = mean_of(lambda x: 2 * mp.sin(x / 2) ** 2)
    second, fourth = (mean_of(lambda x, n=n: (x / points[1]) ** n) * points[1] ** n for n in (2, 4))
    assert frozen.circvar() == pytest.approx(float(variance), rel=1e-13, abs=0)
    assert frozen.mean_resultant_length() == pytest.approx(
        float(1 - variance), rel=1e-13, abs=1e-25
    )
    if variance < 1 - 1e-12:
        assert frozen.circstd() == pytest.approx(
            float(mp.sqrt(-2 * mp.log1p(-variance))), rel=1e-13, abs=0
        )
    assert frozen.var() == pytest.approx(float(second), rel=1e-13, abs=0)
    assert frozen.stats("k") + 3 == pytest.approx(float(fourth / second**2), rel=1e-13)
    assert frozen.trig_moment(3) == pytest.approx(
        float(mean_of(lambda x: mp.cos(3 * x))), rel=1e-13, abs=1e-25
    )
    assert frozen.entropy() == pytest.approx(float(mean_of(lambda x: -mp.log(pdf(x)))), rel=1e-13)


@pytest.mark.parametrize("order", [1, 2, 3, 4, 5])
def test_trig_moments_of_many_laws(order):
    kappa = np.geomspace(1e-9, 1e12, 400)
    exact = [float(mp.besseli(order, k) / mp.besseli(0, k)) for k in kappa]
    np.testing.assert_allclose(sc.vonmises.trig_moment(order, kappa), exact, rtol=1e-13)


@pytest.mark.parametrize(
    ("name", "shape"), [("vonmises", 20.0), ("vonmises", 100.0), ("wrapnorm", 0.3)]
)
@pytest.mark.parametrize("order", [10, 50, 200])
def test_high_moments(name, shape, order):
    law, unit = Exact(name, shape, 0, -PI, PI).law, mp.mpf(getattr(sc, name).moment(order, shape))
    with mp.workdps(20):
        ratio = 2 * mp.quad(lambda x: x**order * law.pdf(x) / unit, mp.linspace(0, PI, 17))
    assert float(ratio) == pytest.approx(1, rel=1e-13)
