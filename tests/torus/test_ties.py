"""A likelihood with no maximum raises `FitError`, whether ties or rounding cause it."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import FitError

import scipy_circular as sc

TAU = 2 * np.pi
# The same raw angles serve every family, and ties would cluster uniform ones anyway.
pytestmark = pytest.mark.filterwarnings("ignore:the angles of column . are clustered")


def sample(dim, size=500):
    rng = np.random.default_rng(1)
    steps = sc.circcauchy.rvs(0.6, size=(size, dim), random_state=rng)
    return (rng.vonmises(0, 1, (size, 1)) + steps) % TAU


def with_ties(dim, *counts, points=((0, 0), (1, 2.5), (4, 1))):
    x = sample(dim)
    x[: sum(counts)] = np.repeat([np.resize(p, dim) for p in points[: len(counts)]], counts, axis=0)
    return x


def with_copy(dim, count, turn, dtype=np.float32):
    x = sample(dim)
    x[:count, 1] = turn(x[:count, 0]) % TAU
    return x.astype(dtype)


def test_a_quarter_on_one_row_is_where_the_kato_pewsey_likelihood_becomes_unbounded():
    def rise(x):
        laws = (sc.kato_pewsey((0, 0), (r, r), r) for r in (1 - 1e-5, 1 - 1e-6))
        return np.diff([law.logpdf(x).sum() for law in laws]).item()

    light, heavy = with_ties(2, 120), with_ties(2, 130)
    assert rise(light) < 0 < rise(heavy)
    assert max(sc.kato_pewsey.fit(light)[1]) < 0.9
    for held in {}, {"fmu": (0, 0)}:
        with pytest.raises(FitError, match="26% of the rows are equal"):
            sc.kato_pewsey.fit(heavy, **held)
    for held in {"frho": 0.3}, {"fmu": (1, None)}, {"fxi": (0.5, None)}:
        assert max(sc.kato_pewsey.fit(heavy, **held)[1]) < 0.9


def test_a_count_is_a_tie():
    weights = np.append(200, np.ones(499))
    with pytest.raises(FitError, match="29% of the rows"):
        sc.kato_pewsey.fit(sample(2), weights=weights)


def test_a_ridge_passes_through_three_ties_unless_two_share_an_angle():
    with pytest.raises(FitError, match="three distinct rows hold 54%"):
        sc.kato_pewsey.fit(with_ties(2, 90, 90, 90))
    x = with_ties(2, 90, 90, 90, points=[(0, 0), (0, 2.5), (4, 1)])
    assert abs(sc.kato_pewsey.fit(x)[2]) < 0.9


def test_a_tied_column():
    x = sample(2)
    x[:260, 1] = np.resize([0, TAU], 260)
    with pytest.raises(FitError, match="52% of column 1"):
        sc.kato_pewsey.fit(x.astype(np.float32))


@pytest.mark.parametrize(
    ("family", "dim", "count"),
    [
        (sc.wehrly_johnson_copula, 2, 260),
        (sc.trivariate_copula, 3, 130),
        (sc.torus_copula, 2, 260),
        (sc.torus_copula, 3, 50),
        (sc.torus_copula, 4, 50),
        (sc.torus_copula, 8, 130),
    ],
)
def test_a_heavy_row_in_a_copula(family, dim, count):
    with pytest.raises(FitError):
        family.fit(with_ties(dim, count))


@pytest.mark.parametrize(
    ("fit", "dim", "count"),
    [
        (sc.kato_pewsey.fit, 2, 280),
        (partial(sc.kato_pewsey.fit, method="MM"), 2, 500),
        (sc.bivariate_vonmises.fit, 2, 500),
        (sc.wehrly_johnson_copula.fit, 2, 280),
        (partial(sc.wehrly_johnson_copula.fit, binding=sc.vonmises), 2, 500),
        (lambda x: sc.torus_joint.fit(x, sc.wehrly_johnson_copula, sc.vonmises), 2, 500),
        (lambda x: sc.torus_joint.fit(x, sc.trivariate_copula, sc.circcauchy), 3, 500),
        (lambda x: sc.torus_joint.fit(x, sc.torus_copula, sc.vonmises), 4, 500),
        (sc.trivariate_copula.fit, 3, 280),
        (sc.torus_copula.fit, 4, 280),
    ],
)
def test_a_copy_in_single_precision(fit, dim, count):
    with pytest.raises(FitError, match="cop"):
        fit(with_copy(dim, count, lambda x: x + np.pi))
    fit(sample(dim).astype(np.float32))


@pytest.mark.parametrize("dtype", [np.float32, float])
@pytest.mark.parametrize(
    "fit", [sc.kato_pewsey.fit, partial(sc.bivariate_vonmises.fit, model="full")]
)
def test_a_mobius_copy(fit, dtype):
    with pytest.raises(FitError, match="Möbius"):
        fit(with_copy(2, 500, sc.Mobius(0.3, 0.4j), dtype))


def test_repeats_do_not_count_as_more_rows():
    with pytest.raises(FitError, match="3 distinct rows"):
        sc.bivariate_vonmises.fit(np.repeat(sample(2, 3), 100, axis=0), "full")


@pytest.mark.parametrize(
    ("family", "dim"), [(sc.kato_pewsey, 2), (sc.trivariate_copula, 3), (sc.torus_copula, 3)]
)
def test_merging_compass_points_leaves_the_fit_as_it_is(family, dim):
    x = np.round(sample(dim, 2000) * (8 / TAU)) * (TAU / 8)
    apart = x + np.random.default_rng(2).normal(0, 1e-9, x.shape)
    fitted, unmerged = (family(*family.fit(rows)) for rows in (x, apart))
    assert_allclose(fitted.logpdf(x).sum(), unmerged.logpdf(x).sum(), atol=1e-3)


@pytest.mark.parametrize("counts", [(200,), (90, 90, 90)])
def test_the_whole_likelihood_of_a_joint_law(counts):
    family = sc.torus_joint(sc.wehrly_johnson_copula, [sc.circcauchy] * 2)
    with pytest.raises(FitError, match="closes in on tied rows"):
        family.fit(with_ties(2, *counts))
