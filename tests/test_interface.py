"""The convention in every method, and inputs as users hold them."""

import copy
import itertools
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats

import scipy_circular as sc

from .families import each_member, each_shaped_member, each_symmetric_member

PI = np.pi
POINTWISE = ["pdf", "logpdf", "cdf", "logcdf", "sf", "logsf", "ppf", "isf"]
SUMMARIES = [
    "mean",
    "median",
    "mode",
    "var",
    "std",
    "entropy",
    "mean_resultant_length",
    "circvar",
    "circstd",
]


@each_member
def test_true_scipy_objects(family, shapes):
    assert isinstance(family, stats.rv_continuous)
    assert isinstance(family(*shapes), type(stats.norm()))


@each_member
@pytest.mark.parametrize("method", POINTWISE)
def test_containers(family, shapes, method):
    function = getattr(family(*shapes, loc=1), method)
    x = np.arange(1, 9) / 16
    x.flags.writeable = False
    expected = np.array([function(float(value)) for value in x])
    for container in [
        x,
        list(x),
        x.astype("f4"),
        x.astype(">f8"),
        pd.Series(x),
        pd.Series(x, dtype="Float64"),
    ]:
        result = function(container)
        assert (type(result), result.dtype) == (np.ndarray, np.float64)
        assert_allclose(result, expected, rtol=1e-14)
    assert_allclose(function(x.reshape(2, 4).T[::-2]), expected.reshape(2, 4).T[::-2], rtol=1e-14)
    for scalar in [1, np.int8(1), np.float32(1), np.array(1.0)]:
        assert type(function(scalar)) is np.float64
        assert function(scalar) == pytest.approx(function(1.0), rel=1e-14)
    assert function(np.empty((0, 3))).shape == (0, 3)
    assert np.isnan(function(np.nan))
    assert_array_equal(np.isnan(function(np.tile([0.5, np.nan], 300))), [False, True] * 300)
    with pytest.raises(TypeError, match="complex"):
        function([1j])


each_call = pytest.mark.parametrize(
    ("method", "leading"),
    [
        *[(name, (0.3,)) for name in (*POINTWISE, "interval")],
        *[(name, ()) for name in (*SUMMARIES, "support")],
        ("prob", (5.0, 1.0)),
        ("moment", (3,)),
        ("trig_moment", (-2,)),
    ],
)


@each_shaped_member
@each_call
@pytest.mark.parametrize("loc", [0.01, 2.0, 3.13])
def test_any_mix_of_scalars_and_arrays(family, shapes, method, leading, loc):
    function = getattr(family.on(0, 2 * PI), method)
    # Six elements, like a short arc's nodes, so that mistaking one axis for the other is silent.
    factors, parameters = np.linspace(0.5, 1.0, 6), (*shapes, loc, 1.0)
    for varied in itertools.product([False, True], repeat=3):
        arrays = [
            value * factors if v else value for value, v in zip(parameters, varied, strict=True)
        ]
        alone = [function(*leading, *one) for one in np.broadcast(*arrays)]
        assert_allclose(function(*leading, *arrays), np.squeeze(alone).T, rtol=1e-12, atol=1e-15)


@each_shaped_member
@each_call
def test_parameters_broadcast_and_invalid_ones_give_nan(family, shapes, method, leading):
    function = getattr(family, method)
    parameters = np.array([shapes[0], 0.05, -1])[:, None, None], np.c_[[0, 7, np.inf]], [1, 2.5, 0]
    together = np.asarray(function(*leading, *parameters))
    for index in np.ndindex(3, 3, 3):
        one = [np.broadcast_to(values, (3, 3, 3))[index] for values in parameters]
        alone = function(*leading, *one)
        assert np.isnan(alone).all() == (2 in index)
        assert_allclose(together[(..., *index)], alone, rtol=1e-12, atol=1e-15)
        assert_array_equal(getattr(family(*one), method)(*leading), alone)


@each_member
def test_results_are_not_the_callers_arrays(family, shapes):
    loc = np.array([0.1, 0.2])
    for result in [*(getattr(family, name)(*shapes, loc) for name in SUMMARIES), family.wrap(loc)]:
        assert result.shape == (2,)
        assert not np.shares_memory(result, loc)


@each_member
@pytest.mark.filterwarnings("ignore:.*outside the window")
def test_cdf_gains_one_a_turn(family, shapes):
    law = family.on(0, 360)(*shapes, loc=350)
    ends = np.array([-720, 0, 360, 1080, np.inf])
    assert_array_equal(law.cdf(ends), ends / 360)
    assert_array_equal(law.sf(ends), 1 - ends / 360)
    assert_allclose(law.cdf([-340, 380]), law.cdf(20) + np.array([-1, 1]))
    assert_array_equal(law.ppf([0, 1, -0.1, 1.1]), [0, 360, np.nan, np.nan])
    assert_array_equal(law.isf([0, 1]), [360, 0])
    assert_array_equal(law.prob([10, 10, 10, 0], [10, 370, 800, 360]), [0, 1, 1, 1])
    assert law.prob(350, 20) == pytest.approx(law.cdf(380) - law.cdf(350))


@each_symmetric_member
def test_summaries_use_the_centred_turn(family, shapes):
    law = family.on(0, 6)(*shapes, loc=5.5)

    def mean_of(function, low=2.5, high=8.5):
        return integrate.quad(lambda x: function(x) * law.pdf(x), low, high, points=[5.5])[0]

    assert law.mean() == law.median() == law.mode() == 5.5
    assert law.support() == (0, 6)
    assert_allclose(law.interval(1), (2.5, 8.5))
    assert law.prob(*law.interval(0.7)) == pytest.approx(0.7)
    assert np.diff(law.interval(1e-6)) == pytest.approx(1e-6 / law.pdf(5.5))
    variance, fourth = (mean_of(lambda x, n=n: (x - 5.5) ** n) for n in (2, 4))
    assert_allclose(law.stats("mvsk"), (5.5, variance, 0, fourth / variance**2 - 3))
    assert law.moment(3) == pytest.approx(mean_of(lambda x: x**3))
    assert law.expect() == pytest.approx(5.5)
    assert law.expect(np.sin, lb=5, ub=20) == pytest.approx(mean_of(np.sin, 5, 20))
    assert law.expect(lb=5, ub=7, conditional=True) == pytest.approx(
        mean_of(float, 5, 7) / law.prob(5, 1)
    )
    assert family.fit_loc_scale([3.0, -3.1], *shapes) == pytest.approx((PI - 0.05, 1))
    assert law.dist.nnlf((*shapes, 5.5, 1), [-40, 1]) == pytest.approx(-law.logpdf([2, 1]).sum())


def test_expect_finds_narrow_peaks_and_far_tails():
    assert sc.vonmises(1e10, loc=1).expect(lambda x: 1e10 * (x - 1) ** 2) == pytest.approx(
        1, rel=1e-8
    )
    assert sc.circcauchy(1 - 1e-12).expect(lambda x: 1) == pytest.approx(1, rel=1e-10)
    far = sc.wrapnorm(0.01).expect(lb=1, ub=2, conditional=True)
    assert far == pytest.approx(stats.truncnorm(100, 200, scale=0.01).mean(), rel=1e-11)


@each_shaped_member
def test_draw_shapes_and_seeds(family, shapes):
    assert type(family.rvs(*shapes)) is np.float64
    assert family.rvs(*shapes, size=0).shape == (0,)
    assert family.rvs(*shapes, 0, 1, 4).shape == (4,)
    x = family.on(0, 1).rvs([0.2, 0.8], loc=[[0.1], [0.9]], size=(3000, 2, 2), random_state=1)
    u = family.on(0, 1).cdf(x, [0.2, 0.8], loc=[[0.1], [0.9]])
    assert stats.ks_1samp(u, stats.uniform.cdf).pvalue.min() > 1e-3
    singles = [family.rvs(*shapes, random_state=np.random.default_rng(i)) for i in range(500)]
    assert stats.kstest(singles, family(*shapes).cdf).pvalue > 1e-3
    first, second = family(*shapes), family(*shapes)
    first.random_state = 3
    assert second.random_state is family.random_state is not first.random_state
    assert_array_equal(first.rvs(5), family.rvs(*shapes, size=5, random_state=3))
    with pytest.raises(ValueError, match=f"{family.shapes}=-1"):
        family.rvs([0.5, -1])


@each_member
def test_pickle_and_repr(family, shapes):
    law = family.on(0, 24)(*shapes, loc=23)
    for twin in pickle.loads(pickle.dumps(law)), copy.deepcopy(law), eval(repr(law), vars(sc)):
        assert (twin.cdf(3), twin.support(), repr(twin)) == (law.cdf(3), (0, 24), repr(law))
    assert pickle.loads(pickle.dumps(law.dist)).pdf(1, *shapes, 23) == law.pdf(1)


@each_member
def test_sharing_between_threads(family, shapes):
    law, q = family(*shapes, loc=2), np.random.default_rng(0).random((16, 20_000))

    def work(i):
        return law.cdf(law.ppf(q[i])), law.rvs(20_000, random_state=i)

    with ThreadPoolExecutor(8) as pool:
        assert_array_equal(list(pool.map(work, range(16))), [work(i) for i in range(16)])


@each_shaped_member
@pytest.mark.parametrize("method", ["pdf", "logcdf", "ppf"])
def test_memory_does_not_grow_with_the_input(family, shapes, method):
    x = np.linspace(0.001, 0.999, 10**7 if method == "pdf" else 10**6, dtype="f4")
    tracemalloc.start()
    result = getattr(family, method)(x, *shapes, loc=x if method == "pdf" else 1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak - result.nbytes < 6e6


@pytest.mark.parametrize(
    ("family", "shapes"),
    [
        (sc.circcauchy, [0.0, 5e-324, 1 - 2**-53]),
        (sc.vonmises, [0.0, 5e-324, 1e18, 1e150]),
        (sc.wrapnorm, [1e-100, 1e-15, 1e200, np.inf]),
    ],
)
def test_the_edges_of_the_domain_raise_nothing(family, shapes):
    x = [5e-324, 1e-300, 1e-9, 0.5, 1 - 2**-53]
    with np.errstate(all="raise"):
        for shape in shapes:
            for law in family(shape), family.on(0, 2 * PI)(shape, 2.0), family([shape] * 5):
                values = [getattr(law, name)(point) for name in POINTWISE for point in (x, *x)]
                values += [getattr(law, name)() for name in SUMMARIES]
                values += [law.trig_moment(2), law.rvs(), law.rvs(5), *law.stats("sk")]
                assert not np.isnan(np.hstack(values)).any(), (shape, law)


def test_a_masked_fill_value_never_counts():
    x, family = np.ma.masked_equal([350, 10, 20, -999, -999], -999), sc.vonmises.on(0, 360)
    fit = family.fit(x.compressed())
    assert_allclose(family.fit(sc.wrap(x, 0, 360)), fit)
    assert_allclose(family.fit(sc.Mobius().on(0, 360)(x)), fit)
    assert_allclose(family.fit([x, x], axis=1, nan_policy="omit")[0], fit[0])
    assert_allclose(family.nnlf(fit, x), family.nnlf(fit, x.compressed()))
    assert_array_equal(family.pdf(x, 2.0).mask, x.mask)
    pair = sc.kato_pewsey((0, 0), (0.5, 0.5), 0.5)
    assert_array_equal(np.isnan(pair.pdf(np.ma.column_stack([x, x]))), x.mask)


def test_a_code_for_missing_values_does_not_hide_degrees():
    x = np.array([10, 350, 200, 95, 310, -999])
    with pytest.raises(ValueError, match="-999"):
        sc.vonmises.fit(x)
    with pytest.warns(UserWarning, match="look like degrees"):
        sc.vonmises.fit(np.ma.masked_equal(x, -999))


def test_expect_over_an_arc():
    law = sc.vonmises.on(0, 360)(2, 350)
    assert_allclose(law.expect(lambda x: 1, lb=350, ub=20), law.prob(350, 20))
    assert 350 < law.expect(lb=350, ub=20, conditional=True) < 365
    assert_allclose(law.expect(lambda x: 1, lb=350), 0.5)
    for bound in {"lb": 20}, {"ub": 20}:
        with pytest.raises(ValueError, match="from 170 to 530; give both ends"):
            law.expect(lambda x: 1, **bound)


def test_a_moment_of_enormous_order():
    assert sc.vonmises.trig_moment(2 * 10**9, 2.0) == 0


def test_one_extreme_scale_leaves_the_other_moments_alone():
    scales = np.array([1e-100, 1.0, 1e100])
    assert_allclose(sc.vonmises.moment(2, 2.0, 0, scales), sc.vonmises.var(2.0) * scales**2)


@each_member
def test_arcs_from_the_antimode_in_any_unit(family, shapes):
    # In some units, half a turn converts to a hair more than pi.
    for period in np.random.default_rng(0).uniform(0.1, 400, 60):
        law = family(*shapes).on(0, period)
        ends = period * np.array([0.5, -0.5, 0.25])
        quarter = family.prob(PI / 2, PI, *shapes)
        expected = [[0, 0, 1 - quarter], [1, 0, 1 - quarter], [quarter, quarter, 0]]
        assert_allclose(law.prob(ends[:, None], ends), expected, atol=1e-14)
        assert_allclose(law.prob(ends[0], ends[2]), 1 - quarter)
