"""Fits: global maxima, options, extremes and refusals."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize
from scipy.stats import CensoredData, FitError

import scipy_circular as sc
from scipy_circular._circle.law import Law
from scipy_circular._core.parameters import between, concentration

from .families import each_family, each_shaped_family, each_shaped_member, gap

PI = np.pi


def awkward_sample(rng):
    """Simulate a few clusters, often nearly symmetric, sometimes with an antipodal outlier."""
    count, size = rng.integers(1, 5), rng.choice([5, 8, 20, 60])
    centres = rng.uniform(-PI, PI) + np.arange(count) * 2 * PI / count
    centres += rng.normal(size=count) * 10 ** rng.uniform(-3, 0)
    x = rng.choice(centres, size) + rng.normal(size=size) * 10 ** rng.uniform(-2.5, -0.3)
    x[0] += PI * (rng.random() < 0.4)
    return sc.wrap(x)


def brute_force(log_likelihood, shapes, locs):
    """Polish the best points of a dense grid with a simplex search, and return the top height."""
    heights = np.array([log_likelihood(shape, np.c_[locs]) for shape in shapes])
    best = heights.max()
    for j in np.argsort(-heights.max(axis=0))[:2]:
        start = np.array([shapes[heights[:, j].argmax()], locs[j]])
        free = np.array([len(shapes) > 1, len(locs) > 1])

        def loss(step, start=start, free=free):
            return np.nan_to_num(-log_likelihood(*(start + step * free)), nan=1e300)

        simplex = [[0, 0], [0.01 * start[0], 0], [0, 0.01]]
        options = {"initial_simplex": simplex, "xatol": 1e-7, "fatol": 1e-12}
        best = max(
            best, -optimize.minimize(loss, [0, 0], method="Nelder-Mead", options=options).fun
        )
    return best


GRIDS = {
    "circcauchy": 1 - np.geomspace(0.003, 0.99, 15),
    "wrapnorm": np.geomspace(0.02, 4, 30),
    "vonmises": np.geomspace(0.01, 500, 15),
}


@pytest.mark.parametrize("name", GRIDS)
@pytest.mark.parametrize("fixed", [None, "floc", "f0"])
@pytest.mark.parametrize("censored", [False, True])
def test_global_maximum(name, fixed, censored):
    family, rng = getattr(sc, name), np.random.default_rng(5)
    for _ in range(6 if censored else 25):
        x, half = awkward_sample(rng), rng.choice([1e-4, 0.002])
        weights = rng.uniform(1, 2, x.size)
        shapes = [rng.choice(GRIDS[name][5:] if censored else GRIDS[name])]
        shapes = shapes if fixed == "f0" else GRIDS[name]
        locs = [x[1] + rng.normal()] if fixed == "floc" else [*np.linspace(-PI, PI, 120), *x]

        def log_likelihood(shape, loc, x=x, half=half, weights=weights):
            if not censored:
                return family.logpdf(x, shape, loc) @ weights
            with np.errstate(divide="ignore"):
                return np.log(family.prob(x - half, x + half, shape, loc)) @ weights

        data = CensoredData(interval=np.c_[x - half, x + half]) if censored else x
        options = {} if fixed is None else {fixed: shapes[0] if fixed == "f0" else locs[0]}
        height = log_likelihood(*family.fit(data, weights=weights, **options)[:2])
        assert height >= brute_force(log_likelihood, shapes, locs) - 1e-9 * (1 + abs(height))


@pytest.mark.parametrize(
    ("family", "shape"), [(sc.circcauchy, 1 - 1e-13), (sc.wrapnorm, 1e-8), (sc.vonmises, 1e10)]
)
@pytest.mark.parametrize("loc", [0.0, 2.0, PI])
def test_extreme_concentration(family, shape, loc):
    x = family.rvs(shape, loc, size=4000, random_state=2)
    fitted, direction, _ = family.fit(x)
    offsets = sc.wrap(x - loc)
    if family is sc.circcauchy:
        assert 1 - fitted == pytest.approx(np.median(abs(offsets)), rel=0.06)
        assert gap(direction, loc) < 1e-14
    else:
        sigma = fitted if family is sc.wrapnorm else fitted**-0.5
        assert sigma == pytest.approx(offsets.std(), rel=1e-8)
        assert gap(direction, loc + offsets.mean()) < 1e-14


@each_shaped_member
@pytest.mark.parametrize("options", [{}, {"floc": 2.5}, {"f0": 0.5}, {"method": "MM"}], ids=str)
def test_axis_and_weights_agree_with_single_fits(family, shapes, options):
    rng = np.random.default_rng(3)
    x = family.rvs(*shapes, loc=3, size=(3, 25, 2), random_state=rng)
    counts = rng.integers(0, 4, 25)
    together = np.array(family.fit(x, axis=1, weights=counts, **options))
    assert together.shape == (3, 3, 2)
    for i, j in np.ndindex(3, 2):
        assert_allclose(
            together[:, i, j], family.fit(np.repeat(x[i, :, j], counts), **options), atol=1e-8
        )
    assert_allclose(
        family.fit(x, axis=(1, 0), **options)[0][1], family.fit(x[..., 1], **options)[0]
    )


@each_shaped_member
def test_moments_match(family, shapes):
    x = family.rvs(*shapes, loc=-3, size=50, random_state=4)
    assert_allclose(
        family(*family.fit(x, method="mm")).trig_moment(1), np.exp(1j * x).mean(), rtol=1e-13
    )
    law = family(*family.fit(x, method="MM", floc=-2.5))
    assert law.mean_resultant_length() == pytest.approx(np.cos(x + 2.5).mean(), rel=1e-13)


@each_shaped_member
def test_fixed_scale_is_a_change_of_unit(family, shapes):
    x = family.rvs(*shapes, loc=1, size=50, random_state=4)
    assert_allclose(
        family.fit(np.degrees(x), fscale=180 / PI),
        family.fit(x) * np.array([1, 180 / PI, 180 / PI]),
    )


@each_shaped_member
def test_gaps_are_left_out(family, shapes):
    x = family.rvs(*shapes, size=30, random_state=6)
    holed = np.insert(x, [0, 7], np.nan)
    for data, options in [
        (holed, {"nan_policy": "omit"}),
        (pd.Series(holed, dtype="Float64"), {"nan_policy": "omit"}),
        (np.ma.masked_invalid(np.append(holed, np.inf)), {}),
        (np.nan_to_num(holed, nan=300), {"weights": ~np.isnan(holed)}),
    ]:
        assert_allclose(family.fit(data, **options), family.fit(x), atol=1e-9)
    assert np.isnan(family.fit(holed, nan_policy="propagate")[:2]).all()


@each_shaped_family
def test_slices_without_an_estimate(family):
    rows = [[0.1, 0.5, 1.0], [2.0, 2.0, 2.0], [np.nan] * 3, [np.nan, 1.0, np.nan]]
    with pytest.warns(RuntimeWarning, match="3 of 4 slices.*too few.*identical") as caught:
        shape, loc, _ = family.fit(rows, axis=1, nan_policy="omit")
    assert len(caught) == 1
    assert_allclose([shape[0], loc[0]], family.fit(rows[0])[:2])
    assert np.isnan([shape[1:], loc[1:]]).all()


@each_shaped_member
def test_grouped_data_across_the_seam(family, shapes):
    family = family.on(0, 360)
    shape = np.degrees(shapes[0]) if family.name == "wrapnorm" else shapes[0]
    starts = np.arange(15, 375, 30)
    # With counts in exact proportion to the probabilities, the fit is the truth.
    counts = family.prob(starts, starts + 30, shape, 357)
    bins = CensoredData(interval=np.c_[starts, starts + 30])
    assert_allclose(family.fit(bins, weights=counts), (shape, 357, 1), rtol=1e-7)


@each_shaped_family
def test_mixed_censoring(family):
    family = family.on(0, 24)
    data = CensoredData([22.5, 1.0, 23.0, 4.0], left=[2.0], right=[20.0], interval=[[23, 26]])

    def loss(theta):
        law = family(*theta)
        arcs = law.cdf(2.0) * law.sf(20.0) * law.prob(23, 2)
        return -law.logpdf([22.5, 1.0, 23.0, 4.0]).sum() - np.log(arcs)

    fitted = family.fit(data)
    assert family.nnlf(fitted, data) == pytest.approx(loss(fitted), rel=1e-12)
    for stretch, turn in itertools.product([0.999, 1.001], [-0.01, 0.01]):
        assert loss((fitted[0] * stretch, fitted[1] + turn)) > loss(fitted)


@each_shaped_family
def test_intervals_that_share_a_point(family):
    with pytest.raises(FitError, match="share a point"):
        family.on(0, 360).fit(CensoredData(interval=[[340, 360], [0, 20], [0, 20]]))


def test_rounded_data_have_a_cauchy_estimate_as_intervals():
    x, family = np.array([10.0, 10, 10, 10, 20, 40, 350]), sc.circcauchy.on(0, 360)
    with pytest.raises(FitError, match="CensoredData"):
        family.fit(x)
    xi, loc, _ = family.fit(CensoredData.interval_censored(x - 5, x + 5))
    assert 0.9 < xi < 0.99
    assert 5 < loc < 15


@each_shaped_family
def test_data_opposite_a_fixed_direction_give_the_uniform_law(family):
    law = family(*family.fit([3.0, 3.1, -3.0], floc=0))
    assert_allclose(law.pdf([0, 1, 3]), 1 / (2 * PI))


@each_shaped_family
@pytest.mark.parametrize("x", [[10, 100, 190, 280], [0, 120, 240], [5, 185, 5, 185, 20, 200]])
@pytest.mark.parametrize("options", [{}, {"method": "MM"}, {"floc": 3}], ids=str)
def test_balanced_angles_give_exactly_the_uniform_law(family, x, options):
    family = family.on(0, 360)
    expected = np.inf if family.name == "wrapnorm" else 0, options.get("floc", 0)
    assert family.fit(x, **options)[:2] == expected
    shapes, locs, _ = family.fit([x, np.add(x, 1e-6 * np.eye(len(x))[0])], axis=1, **options)
    assert (shapes[0], locs[0]) == expected
    if options == {"method": "MM"}:
        length = family.mean_resultant_length(shapes[1])
        assert length == pytest.approx(np.radians(1e-6) / len(x), rel=1e-6, abs=0)


@each_family
@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([], {}, "empty"),
        ([1, 2, np.inf], {"nan_policy": "omit"}, "infinite"),
        ([1, 2, np.nan], {}, "nan_policy='omit'"),
        ([np.nan], {"nan_policy": "omit"}, "no angle is left"),
        ([1, 2, 3], {"weights": [1, -2, 1]}, "-2"),
        ([1, 2, 3], {"weights": [1, np.nan, 1]}, "nan"),
        ([1, 2, 3], {"weights": [0, 0, 0]}, "no angle is left"),
        ([1, 2, 3], {"weights": [1, 1]}, r"shape \(2,\)"),
        ([1, 2, 3], {"method": "best"}, "'MLE', 'MM'"),
        ([1, 2, 3], {"nan_policy": "skip"}, "'skip'"),
        ([1, 2, 3], {"axis": 1}, "axis 1"),
        ([1, 2, 3], {"fscale": 0}, "scale=0"),
        ([1, 2, 3], {"floc": np.nan}, "loc=nan"),
        (CensoredData([1, 2], left=[0]), {"method": "MM"}, "censored"),
        (CensoredData([1, 2], left=[0]), {"weights": [1, 1, 1]}, "regroups"),
        (CensoredData([1, 2], right=[7]), {}, "7 bounds no arc"),
    ],
)
def test_bad_input(family, data, options, message):
    with pytest.raises(ValueError, match=message):
        family.fit(data, **options)


def test_fixing_parameters():
    x = [0.1, 0.4, 1.0]
    assert sc.circcauchy.fit(x, f0=0.5) == sc.circcauchy.fit(x, fxi=0.5)
    assert sc.circcauchy.fit(x, f0=0.5) == sc.wrapcauchy.fit(x, fix_c=0.5)
    assert sc.vonmises.fit(x, 3.0, loc=1, optimizer=optimize.fmin) == sc.vonmises.fit(x)
    with pytest.raises(ValueError, match="f0 and fxi"):
        sc.circcauchy.fit(x, f0=0.5, fxi=0.5)
    with pytest.raises(ValueError, match=r"xi=1.5.*\[0, 1\)"):
        sc.circcauchy.fit(x, f0=1.5)
    with pytest.raises(TypeError, match="fkappa"):
        sc.vonmises.fit(x, fxi=0.5)


@pytest.mark.parametrize("xi", [0.3, 0.99, 0.99999])
def test_the_direction_of_a_fixed_shape_on_a_long_sample(xi):
    x = sc.circcauchy.rvs(0.2, size=1500, random_state=1)
    _, loc, _ = sc.circcauchy.fit(x, f0=xi)
    at_each_angle = sc.circcauchy.logpdf(x, xi, x[:, None]).sum(axis=1)
    assert sc.circcauchy.logpdf(x, xi, loc).sum() >= at_each_angle.max()


def test_a_law_with_a_score_and_starts():
    used = set()

    class Skewed(Law):
        parameters = concentration("kappa"), between("skew", -1, 1)
        symmetric = False

        def __init__(self, kappa, skew):
            self.kappa, self.skew = kappa, skew

        def logpdf(self, angle):
            return sc.vonmises.logpdf(angle, self.kappa) + np.log1p(self.skew * np.sin(angle))

    class Helped(Skewed):
        def score(self, angle):
            used.add("score")
            cosine, sine = np.cos(angle), np.sin(angle)
            tilt, length = 1 + self.skew * sine, sc.vonmises.mean_resultant_length(self.kappa)
            return cosine - length, sine / tilt, self.skew * cosine / tilt - self.kappa * sine

        @classmethod
        def starts(cls, sample):
            used.add("starts")
            return [(1.0, 0.5, sample.resultant().direction)]

    plain, helped = (
        type("gen", (sc.rv_circular,), {"_law": law})(name="skewed", shapes="kappa, skew")
        for law in (Skewed, Helped)
    )
    x = np.random.default_rng(1).gamma(4, 0.4, size=(2, 200))
    for options in {}, {"f0": 1.0}, {"floc": 1.0}:
        found = helped.fit(x, axis=1, **options)
        assert_allclose(found, plain.fit(x, axis=1, **options), atol=1e-6)
    assert used == {"score", "starts"}


def test_some_shapes_fixed():
    arcs = CensoredData(interval=[[-0.5, 0.5], [-0.3, 0.7]])
    with pytest.raises(FitError, match="share a point"):
        sc.jones_pewsey.fit(arcs, fpsi=0)
    # A cardioid cannot narrow, so it has an estimate.
    assert_allclose(sc.cardioid.fit(arcs), (0.5, 0.1, 1), atol=1e-7)
    with pytest.raises(ValueError, match=r"gamma cannot be fixed at 2.0.*\[0, 1\)"):
        sc.kato_jones.fit([0, 1, 2], fgamma=2)
