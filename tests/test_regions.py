"""Modes, highest-density regions and enclosed probabilities, against closed cases and sums."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import scipy_circular as sc

from .families import each_member, gap


class _petals(sc.rv_circular):
    def _pdf(self, x, k):
        return (1 + np.cos(k * x)) / (2 * np.pi)


petals = _petals(name="petals")


@each_member
@pytest.mark.parametrize("p", [1e-3, 0.5, 0.999])
def test_a_region_holds_p_above_one_level(family, shapes, p):
    law = family(*shapes, loc=3.0).on(0, 360)
    arcs = law.region(p)
    assert_allclose(law.prob(*arcs.T).sum(), p, rtol=1e-9)
    assert_allclose(law.pdf(arcs), law.pdf(arcs[0, 0]), rtol=1e-7)
    if shapes:
        assert_allclose(law.enclosed(arcs), p, rtol=1e-6)
        assert gap(law.modes()[0], law.mode(), 360) < 1e-5


@each_member
def test_enclosed_is_the_sum_over_higher_cells(family, shapes):
    law, x = family(*shapes, loc=3.0), np.linspace(-7, 7, 15)
    heights = law.pdf(np.linspace(0, 2 * np.pi, 100_000, endpoint=False))
    expected = [heights[heights > h].sum() / heights.sum() for h in law.pdf(x)]
    assert_allclose(law.enclosed(x), expected, atol=2e-4)


@pytest.mark.parametrize("k", [2, 25])
def test_many_equal_peaks(k):
    law, x = petals(k, loc=np.pi), np.linspace(0.01, 3.1, 9)
    modes = np.sort(sc.wrap(law.modes() - np.pi + 0.01, high=2 * np.pi)) - 0.01
    assert_allclose(modes, 2 * np.pi * np.arange(k) / k, atol=1e-9)
    assert_allclose(law.enclosed(np.pi + x / k), (x + np.sin(x)) / np.pi, atol=1e-11)
    assert_allclose(np.diff(law.region((1 + np.sin(1)) / np.pi)), np.full((k, 1), 2 / k), 1e-9)


@pytest.mark.parametrize("scale", [1e-7, 0.1])
def test_a_narrow_skew_law_and_a_jump(scale):
    law = sc.wrapped(stats.gamma(3, scale=scale))
    assert_allclose(law.modes(), [2 * scale], rtol=1e-8)
    jump = sc.wrapped(stats.expon(scale=scale))
    assert_allclose(jump.region(0.9) / scale, [[0, np.log(10)]], atol=1e-8)
    assert_allclose(jump.enclosed(scale), 1 - np.exp(-1), rtol=1e-9)


def test_level_densities():
    for flat in sc.circuniform(), sc.vonmises(0.0), sc.cardioid(0.0):
        assert flat.modes().size == 0
        assert flat.enclosed(1.0) == 0
        assert_allclose(np.diff(flat.region(0.25)), np.pi / 2)
    box = sc.wrapped(stats.uniform(2.5, 1))
    assert_allclose(box.modes(), [3.0])
    assert_allclose(box.enclosed([2.7, 3.3, 0]), [0, 0, 1], atol=1e-12)
    assert_allclose(box.prob(*box.region(0.4).T).sum(), 0.4)
    assert_allclose(np.diff(box.region(0.4)).sum(), 0.4)


def test_arrays_gaps_and_mistakes():
    laws = sc.kato_jones([0.3, 0.4], 0.5, 0.6)
    each = [sc.kato_jones(gamma, 0.5, 0.6).enclosed(1.0) for gamma in (0.3, 0.4)]
    assert_allclose(laws.enclosed([[1.0], [np.nan]]), [each, [np.nan] * 2])
    with pytest.raises(ValueError, match="scalar parameters"):
        laws.modes()
    with pytest.raises(ValueError, match="between 0 and 1"):
        sc.vonmises(1).region(95)


def test_the_torus_against_a_grid():
    law = sc.kato_pewsey((3, -2), (0.3, 0.6), 0.55)
    axis = np.linspace(0, 2 * np.pi, 1000, endpoint=False)
    heights = law.pdf(np.stack(np.meshgrid(axis, axis), -1))
    x = law.rvs(10, random_state=1)
    expected = [heights[heights > h].sum() / heights.sum() for h in law.pdf(x)]
    assert_allclose(law.enclosed(x), expected, atol=5e-4)
    assert_allclose(law.on(0, 360).enclosed(np.degrees(x)), expected, atol=5e-4)
    region = pickle.loads(pickle.dumps(law.region(0.8)))
    assert_allclose(heights[heights >= region.level].sum() / heights.sum(), 0.8, atol=5e-4)
    assert (region.contains(x) == (law.enclosed(x) < 0.8)).all()
    assert_allclose(law.modes(), [[3, -2]], atol=1e-6)


@pytest.mark.parametrize("kappa", [2.0, 1e8])
def test_a_ridge_encloses_what_its_binding_does(kappa):
    binding = sc.vonmises(kappa, loc=1)
    law, gaps = sc.wehrly_johnson_copula(binding), binding.ppf([0.1, 0.3, 0.6, 0.95])
    (mode,) = law.modes()
    x = mode + np.column_stack([0 * gaps, gaps - 1])
    assert_allclose(law.enclosed(x), binding.enclosed(gaps), atol=3e-3)


@pytest.mark.parametrize("dim", [2, 3])
def test_a_product_on_the_line_is_chi_square(dim):
    law = sc.product(sc.wrapnorm.on(0, 360)(5, 359), *[stats.norm(1e3, 1e-3)] * (dim - 1))
    z = np.random.default_rng(0).normal(size=(8, dim))
    centre, units = np.array([359, 1e3, 1e3][:dim]), np.array([5, 1e-3, 1e-3][:dim])
    expected = stats.chi2.cdf((z**2).sum(axis=1), dim)
    assert_allclose(law.enclosed(centre + units * z), expected, atol=3e-4 if dim == 2 else 3e-3)
    assert_allclose((law.modes() - centre) / units, np.zeros((1, dim)), atol=1e-4)


def test_modes_of_mixtures_ridges_and_edges():
    centres = np.array([[3.1, -3.1], [0, 1], [-1.5, 0]])
    parts = [sc.product(*(sc.vonmises(60, loc) for loc in row)) for row in centres]
    assert_allclose(sc.mixture(parts, weights=[0.7, 0.29, 0.01]).modes(), centres, atol=1e-6)
    assert_allclose(sc.product(sc.vonmises(2, 1), stats.expon()).modes(), [[1, 0]], atol=1e-6)
    assert_allclose(sc.product(sc.vonmises(2, 1), sc.circuniform()).modes()[:, 0], [1], atol=1e-6)
    assert sc.product(sc.circuniform(), sc.circuniform()).modes().shape == (0, 2)
